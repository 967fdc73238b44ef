// One side's picture, from the layers that are on.

import type { Vector3 } from "three";
import type { Side } from "../data";
import { COLOUR } from "../dom";
import type { Moment } from "../moment";
import type { Sketch } from "../view/sketch";
import { drawMarks, type Marks } from "../violation/mark";
import { drawChunks } from "./chunks";
import { drawFrustum, drawObjects, drawTree } from "./culling";
import { drawHexPick, drawTiles } from "./hexes";
import { drawRay } from "./rays";
import { drawShape } from "./shapes";
import type { Switches } from "./switches";

export interface Scene {
  moment: Moment;
  marks: Marks | null;
  switches: Switches;
}

/** Draws what lies within a range of a centre. */
export function drawScene(
  sketch: Sketch,
  { moment, marks, switches }: Scene,
  side: Side,
  centre: Vector3,
  range: number,
): void {
  const { data } = moment;
  const state = moment.states[side];
  drawChunks(sketch, moment, side, switches, centre, range);
  if (switches.on("hexes")) drawTiles(sketch, state, data.world, centre);
  // A violation's marks say all that matters of its operation, and more lines would hide them.
  const isMarked = marks && switches.on("violation");
  if (isMarked) {
    drawMarks(sketch, marks, side);
  } else if (switches.on("operation")) {
    const { tool } = state.step;
    if (tool) drawShape(sketch, { colour: COLOUR.lit, width: 2, over: true }, tool, data.world);
    drawRay(sketch, moment, side);
    drawHexPick(sketch, state.step, data.world);
  }
  if (!isMarked && switches.on("terrain")) drawObjects(sketch, data, state);
  if (switches.on("frustum")) drawFrustum(sketch, state);
  if (switches.on("tree")) drawTree(sketch, data, state, switches.depth());
}
