// A violation's place, and whatever its words name: the hits, boxes, chunks and hexes that it expected and found.

import type { Fault, Shape } from "../data";
import { COLOUR } from "../dom";
import { type Box, highest, lowest, middle, minus, moved, type Place, place, plus } from "../place";
import type { Sketch } from "../sketch";
import { stateWords } from "../timeline";
import type { Focus } from "../view";
import { drawHex } from "./hexes";
import type { Moment } from "./moment";
import { along, drawShape, extent } from "./shapes";

/** A mark with a place and no shape is a hit. */
interface Mark {
  shape: Shape | null;
  bounds: Box;
  text: string;
  colour: string;
}

const LIST = String.raw`\[[^\]]*\]`;
/** Marks further apart than this are not framed together. */
const TOGETHER = 150;

const SIDES = [
  ["expected", COLOUR.good],
  ["actual", COLOUR.bad],
] as const;

/** How far the run whose places a violation names was moved from the log, if it was. */
function shift(fault: Fault): Place | null {
  return place(new RegExp(`moved by (${LIST}).*: in that run`).exec(fault.message)?.[1] ?? "");
}

function marks(fault: Fault, { data, state, reference }: Moment): Mark[] {
  const found: Mark[] = [];
  const add = (shape: Shape, text: string, colour: string) => {
    const bounds = extent(shape, data.world);
    if (bounds && !found.some((mark) => JSON.stringify(mark.shape) === JSON.stringify(shape)))
      found.push({ shape, bounds, text, colour });
  };
  const { shape } = fault;
  const ray = shape?.kind === "ray" ? shape : state.step.ray;
  for (const [side, colour] of SIDES) {
    const distance = /^(?:a hit at|distance) (-?[\d.]+)/.exec(fault[side])?.[1];
    const at = ray && distance !== undefined ? along(ray, Number(distance)) : null;
    if (at) found.push({ shape: null, bounds: [at, at], text: `${side}: ${fault[side]}`, colour });
  }
  if (shape?.kind === "chunk" && !shift(fault)) {
    const [own, right] = [state, reference].map(
      (side) => side && stateWords(side.chunks.get(data.chunks.indexOf(shape.chunk))),
    );
    add(shape, `${fault.place}: ${own}${right && right !== own ? `; on the reference, ${right}` : ""}`, COLOUR.bad);
  } else if (shape?.kind === "ray") {
    if (fault.actual === "a miss" || found.length === 0) add(shape, `actual: ${fault.actual}`.slice(0, 60), COLOUR.bad);
  } else if (shape) {
    add(shape, fault.place.length > 48 ? (fault.place.split(" ")[0] ?? "") : fault.place, COLOUR.bad);
  } else if (state.step.tool) {
    add(
      state.step.tool,
      state.step.tool.kind === "chunk" ? "the chunk being meshed" : `the ${state.step.op}`,
      COLOUR.bad,
    );
  }
  const bounds = new RegExp(`^a box around (${LIST} to ${LIST})`).exec(fault.expected)?.[1];
  if (bounds) add({ kind: "box", bounds }, "expected: a box around this", COLOUR.good);
  const chunk = new RegExp(`^(${LIST})(?:, at a distance| next)`).exec(fault.expected)?.[1];
  if (chunk) add({ kind: "chunk", chunk }, `expected: chunk ${chunk}`, COLOUR.good);
  for (const [text, noun, list = ""] of fault.message.matchAll(new RegExp(`(chunk|sample|camera at) (${LIST})`, "g"))) {
    add(noun === "chunk" ? { kind: "chunk", chunk: list } : { kind: "point", at: list }, text, COLOUR.lit);
  }
  return found;
}

/** Frames a box, with those of the others that are near it. A huge one is seen from its part nearest the origin. */
export function frame(first: Box, others: Box[], origin: string): Focus {
  const home = place(origin) ?? first[0];
  const nearest = highest(first[0], lowest(home, first[1]));
  const start = minus(first[1], first[0]).length() > 2 * TOGETHER ? nearest : middle(first);
  const offsets = [start, ...first, ...others.flat()]
    .map((corner) => minus(corner, start))
    .filter((offset) => offset.length() <= TOGETHER);
  const low = offsets.reduce((all, offset) => all.min(offset), minus(start, start));
  const high = offsets.reduce((all, offset) => all.max(offset), minus(start, start));
  return {
    at: plus(start, low.clone().add(high).divideScalar(2)),
    radius: start === nearest ? 32 : Math.max(6, 0.6 * low.distanceTo(high)),
  };
}

export function faultFocus(fault: Fault, moment: Moment): Focus | null {
  const [first, ...others] = marks(fault, moment).map(({ bounds }) => bounds);
  const focus = first && frame(first, others, moment.data.world.origin);
  return focus ? { ...focus, at: moved(focus.at, shift(fault), -1n) } : null;
}

/** Away from its own step, a violation is only hinted at. */
export function drawViolation(sketch: Sketch, fault: Fault, moment: Moment, now: boolean): void {
  const anchor = sketch.anchor;
  // A moved run's places are drawn where they lie in the log.
  sketch.anchor = moved(anchor, shift(fault), 1n);
  drawMarks(sketch, fault, moment, now);
  sketch.anchor = anchor;
}

function drawMarks(sketch: Sketch, fault: Fault, moment: Moment, now: boolean): void {
  const { world } = moment.data;
  if (!now) {
    if (fault.shape)
      drawShape(sketch, { colour: COLOUR.bad, width: 1.5, over: true, opacity: 0.5 }, fault.shape, world);
    return;
  }
  const all = marks(fault, moment);
  for (const { shape, bounds, text, colour } of all) {
    const pen = { colour, width: colour === COLOUR.bad ? 4.5 : 2, over: true };
    if (shape) drawShape(sketch, pen, shape, world);
    else sketch.dot(pen, sketch.at(bounds[0]));
    const corner =
      shape?.kind === "ray"
        ? (place(shape.from) ?? bounds[0])
        : ([middle(bounds)[0], bounds[1][1], middle(bounds)[2]] as Place);
    sketch.label(sketch.at(corner).clampLength(0, TOGETHER), text, colour);
  }
  for (const [side, colour] of SIDES) {
    const [hex, level] = [new RegExp(`^hex ${LIST}`).exec(shift(fault) ? "" : fault[side])?.[0], all[0]?.bounds[0]];
    const centre = hex && level && drawHex(sketch, { colour, width: 3, over: true }, hex, world, level);
    if (centre) sketch.label(centre, `${side}: ${fault[side]}`, colour);
  }
}
