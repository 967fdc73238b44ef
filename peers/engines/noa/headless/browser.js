// As much of a browser as noa touches.

export class MicroGameShell {}

export class GameInputs {
  state = {};
  pointerState = {};
  bind() {}
}

const element = () => ({ style: {}, querySelector() {}, appendChild() {}, insertBefore() {} });
const events = { addEventListener() {}, removeEventListener() {} };
const page = { ...events, hasFocus: () => true, createElement: element, body: element() };
const host = { ...events, global: globalThis };

/** noa gives a tick a budget of time. This clock makes that a few steps, the same on every run. */
let now = 0;
const clock = { now: () => (now += 0.25) };

export { clock as performance, host as window, page as document };
