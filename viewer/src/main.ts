// Puts the page together, and moves it from step to step.

import { charts } from "./charts";
import { type Data, type Fault, unpack } from "./data";
import { byId, COLOUR, make } from "./dom";
import { drawChunks } from "./layers/chunks";
import { drawHexes } from "./layers/hexes";
import type { Moment } from "./layers/moment";
import { along, drawFrustum, drawRay, drawShape, drawTree, extent } from "./layers/shapes";
import { type Layer, Switches } from "./layers/switches";
import { drawViolation, faultFocus, frame } from "./layers/violation";
import { Log } from "./log";
import { Palette } from "./materials";
import { Meshes } from "./meshes";
import { showHeader, showStep, showViolations } from "./panels";
import { cellText, place } from "./place";
import { showSlice } from "./slice";
import { counterpart, faultStep, stateAt, stepOf } from "./timeline";
import { type Focus, View } from "./view";

const [json, bytes] = await Promise.all([unpack(byId("data")), unpack(byId("meshes"))]);
const data: Data = JSON.parse(new TextDecoder().decode(json));
const { actual, world } = data;
const palette = new Palette(world);
const meshes = new Meshes(bytes, data.meshes, palette);
const slider = byId("slider") as HTMLInputElement;

let index = 0;
let moment: Moment | null = null;
let fault: Fault | null = data.violations[0] ?? null;

const isFaultStep = () => fault !== null && faultStep(actual, fault) === index;

/** What the nearest step up to the current one works on. */
function stepFocus(): Focus {
  for (const { ray, said, tool } of actual.steps.slice(0, index + 1).reverse()) {
    const distance = said[0]?.distance ?? null;
    const hit = ray && distance !== null ? along(ray, distance) : null;
    const shape = ray ?? tool;
    const bounds = hit ? ([hit, hit] satisfies [unknown, unknown]) : shape && extent(shape, world);
    if (bounds) return frame(bounds, [], world.origin);
  }
  return { at: place(world.origin) ?? [0n, 0n, 0n], radius: world.chunk };
}

function layersOff(): Layer[] {
  const op = fault && actual.steps[faultStep(actual, fault)]?.op;
  const wanted: [Layer, boolean][] = [
    ["through", false],
    ["drawn", false],
    ["tree", fault?.stage === "bvh"],
    ["frustum", op === "cull" || op === "pick"],
  ];
  return wanted.filter(([, on]) => !on).map(([layer]) => layer);
}

const deepest = actual.steps.flatMap(({ nodes }) => nodes ?? []).reduce((most, [, depth]) => Math.max(most, depth), 0);
const switches = new Switches(byId("layers"), deepest, layersOff(), () => view?.rebuild());

function openView(): View | null {
  try {
    return new View(byId("view"), byId("labels"), (sketch, centre, range) => {
      if (!moment) return;
      const { tool } = moment.state.step;
      drawChunks(sketch, moment, meshes, switches, centre, range);
      if (fault && switches.on("violation")) drawViolation(sketch, fault, moment, isFaultStep());
      if (tool && switches.on("brush")) drawShape(sketch, { colour: COLOUR.lit, width: 1.5, over: true }, tool, world);
      if (switches.on("rays")) drawRay(sketch, moment, isFaultStep() && switches.on("violation"));
      if (switches.on("hexes")) drawHexes(sketch, moment, centre);
      if (switches.on("frustum")) drawFrustum(sketch, moment);
      if (switches.on("tree")) drawTree(sketch, moment, switches.depth());
    });
  } catch {
    byId("view").append(
      make("p", "", "This browser gives no WebGL, so there is no 3D view. The rest of the page works."),
    );
    return null;
  }
}

const view = openView();
const log = new Log(byId("log"), byId("rows"), data, (line) => go(stepOf(actual, line, 0)));
const paintCharts = charts(byId("charts"), data, (wanted) => {
  const first = actual.steps.findIndex((step) => step.frame >= wanted);
  go(first < 0 ? Infinity : first);
});

/** With `centred`, the camera is set anew. Otherwise it follows only what has left the picture. */
function go(wanted: number, centred = false): void {
  index = Math.max(0, Math.min(actual.steps.length - 1, wanted));
  const state = stateAt(actual, index);
  if (!state) return;
  const { step } = state;
  moment = { data, state, reference: data.reference && stateAt(data.reference, counterpart(data.reference, step)) };

  const focus = (fault && isFaultStep() ? faultFocus(fault, moment) : null) ?? stepFocus();
  const moves = centred || ((step.tool ?? step.ray) !== null && !view?.sees(focus.at));
  if (moves) view?.look(fault ? focus : { ...focus, radius: Math.max(focus.radius, 12) }, !centred);
  view?.rebuild();
  if (view) byId("view").title = `Looking at ${cellText(view.centre())}`;

  slider.value = String(index);
  byId("moment").textContent = `line ${step.line}, frame ${step.frame} (step ${index + 1} of ${actual.steps.length})`;
  log.light(step.line);
  paintCharts(step.frame);
  showStep(moment);
  const sliced = actual.steps.slice(0, index + 1).findLast(({ slice }) => slice);
  const right = sliced && data.reference?.steps[counterpart(data.reference, sliced)]?.slice;
  showSlice(byId("slice"), sliced?.slice ?? null, right ?? null, isFaultStep() ? fault : null, world, palette);
}

function open(chosen: Fault | null): void {
  fault = chosen;
  go(chosen ? faultStep(actual, chosen) : Infinity, true);
}

showHeader(data);
palette.showLegend(byId("materials"));
showViolations(data.violations, open);
slider.max = String(actual.steps.length - 1);
for (const each of data.violations) {
  const tick = byId("track").appendChild(make("i", ""));
  tick.style.left = `calc(6px + (100% - 16px) * ${faultStep(actual, each) / Math.max(1, actual.steps.length - 1)})`;
}
slider.addEventListener("input", () => go(slider.valueAsNumber));
byId("back").addEventListener("click", () => go(index - 1));
byId("forward").addEventListener("click", () => go(index + 1));
addEventListener("resize", () => paintCharts(moment?.state.step.frame ?? 0));
addEventListener("keydown", (event) => {
  const stride = event.shiftKey ? 10 : 1;
  const keys: Record<string, () => void> = {
    ArrowLeft: () => go(index - stride),
    ArrowRight: () => go(index + stride),
    Home: () => go(0),
    End: () => go(Infinity),
    f: () => go(index, true),
    v: () => open(fault),
  };
  const act = keys[event.key] ?? keys[event.key.toLowerCase()];
  const ownKeys = event.target instanceof HTMLInputElement && event.target.name === "depth";
  if (!act || ownKeys || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
open(fault);
