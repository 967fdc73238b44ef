// A mark: one thing that is drawn and labelled to show a violation.

import type { Vector3 } from "three";
import type { Shape, Side, World } from "../data";
import { COLOUR } from "../dom";
import { TOGETHER } from "../focus";
import { drawShape, extent } from "../layers/shapes";
import { type Box, moved, type Place, top } from "../place";
import type { Pen, Sketch } from "../view/sketch";

export interface Mark {
  /** Red on the actual side, green on the expected, or yellow on both. */
  side: Side | "both";
  /** The camera frames the first mark's bounds, and those of the others that are near. */
  bounds: Box;
  text: string;
  draw(sketch: Sketch, pen: Pen): void;
  /** The normal of a surface that must be seen from its front. */
  facing?: Vector3;
}

export interface Marks {
  all: Mark[];
  /** How far the run that their places are of was moved from the log. */
  shift: Place | null;
}

const PENS: Record<Mark["side"], Pen> = {
  actual: { colour: COLOUR.bad, width: 2.5, over: true },
  expected: { colour: COLOUR.good, width: 2.5, over: true },
  both: { colour: COLOUR.lit, width: 2, over: true },
};

/** No mark, if the shape has no place. */
export function shapeMark(side: Mark["side"], shape: Shape, text: string, world: World): Mark[] {
  const bounds = extent(shape, world);
  return bounds ? [{ side, bounds, text, draw: (sketch, pen) => drawShape(sketch, pen, shape, world) }] : [];
}

export function labelMark(side: Mark["side"], bounds: Box, text: string): Mark {
  return { side, bounds, text, draw: () => undefined };
}

export function drawMarks(sketch: Sketch, { all, shift }: Marks, side: Side): void {
  const { anchor } = sketch;
  // A moved run's places are drawn where they lie in the log.
  sketch.anchor = moved(anchor, shift, 1n);
  for (const mark of all.filter((mark) => mark.side === side || mark.side === "both")) {
    const pen = PENS[mark.side];
    mark.draw(sketch, pen);
    if (mark.text) sketch.label(sketch.at(top(mark.bounds)).clampLength(0, TOGETHER), mark.text, pen.colour);
  }
  sketch.anchor = anchor;
}
