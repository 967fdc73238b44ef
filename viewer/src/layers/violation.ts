// A violation's place, and its evidence: the hits, boxes, chunks and hexes that it expected and found.

import type { Fault, Shape, Value } from "../data";
import { COLOUR } from "../dom";
import { type Box, highest, lowest, middle, minus, moved, type Place, place, plus } from "../place";
import type { Sketch } from "../sketch";
import { stateWords } from "../timeline";
import type { Focus } from "../view";
import { drawHex } from "./hexes";
import type { Moment } from "./moment";
import { along, drawShape, extent, outward } from "./shapes";

/** A mark with a place and no shape is a hit. */
interface Mark {
  shape: Shape | null;
  bounds: Box;
  text: string;
  colour: string;
}

/** Marks further apart than this are not framed together. */
const TOGETHER = 150;

/** Each side's name, its colour, and its value. */
function sides({ values }: Fault): ["expected" | "actual", string, Value | null][] {
  return [
    ["expected", COLOUR.good, values[0]],
    ["actual", COLOUR.bad, values[1]],
  ];
}

function shift(fault: Fault): Place | null {
  return fault.moved_by === null ? null : place(fault.moved_by);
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
  for (const [side, colour, value] of sides(fault)) {
    const at = ray && value?.kind === "hit" && value.distance !== null ? along(ray, value.distance) : null;
    if (value?.kind === "cell") add({ kind: "box", bounds: value.bounds }, `${side}: cell ${value.cell}`, colour);
    if (at) found.push({ shape: null, bounds: [at, at], text: `${side}: ${fault[side]}`, colour });
  }
  if (shape?.kind === "chunk" && !shift(fault)) {
    const [own, right] = [state, reference].map(
      (side) => side && stateWords(side.chunks.get(data.chunks.indexOf(shape.chunk))),
    );
    add(shape, `${fault.place}: ${own}${right && right !== own ? `; on the reference, ${right}` : ""}`, COLOUR.bad);
  } else if (shape?.kind === "ray") {
    const actual = fault.values[1];
    if ((actual?.kind === "hit" && actual.distance === null) || found.length === 0)
      add(shape, `actual: ${fault.actual}`.slice(0, 60), COLOUR.bad);
  } else if (shape?.kind === "face") {
    add(shape, `the ${shape.side} face: ${fault.actual}`.slice(0, 60), COLOUR.bad);
  } else if (shape) {
    add(shape, fault.place.length > 48 ? (fault.place.split(" ")[0] ?? "") : fault.place, COLOUR.bad);
  } else if (state.step.tool) {
    add(
      state.step.tool,
      state.step.tool.kind === "chunk" ? "the chunk being meshed" : `the ${state.step.op}`,
      COLOUR.bad,
    );
  }
  for (const [side, colour, value] of sides(fault)) {
    if (value?.kind === "box") add(value, `${side}: a box around this`, colour);
    if (value?.kind === "chunk") add(value, `${side}: chunk ${value.chunk}`, colour);
  }
  for (const [noun, other] of fault.related) {
    const where =
      other.kind === "chunk"
        ? other.chunk
        : other.kind === "point"
          ? other.at
          : other.kind === "box"
            ? other.bounds.split(" to ")[0]
            : "";
    add(other, `${noun} ${where}`, COLOUR.lit);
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
  if (!focus) return null;
  const at = moved(focus.at, shift(fault), -1n);
  return fault.shape?.kind === "face" ? { at, radius: 3.5, facing: outward(fault.shape.side) } : { ...focus, at };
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
  for (const [side, colour, value] of sides(fault)) {
    const hex = value?.kind === "hex" && !shift(fault) ? value.hex : null;
    const level = all[0]?.bounds[0];
    const centre = hex && level && drawHex(sketch, { colour, width: 3, over: true }, hex, world, level);
    if (centre) sketch.label(centre, `${side}: ${fault[side]}`, colour);
  }
}
