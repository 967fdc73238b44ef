// A step's ray, as far as its hit.

import { Vector3 } from "three";
import type { RayShape, Said, Side, World } from "../data";
import { COLOUR } from "../dom";
import type { Moment } from "../moment";
import type { Sketch } from "../view/sketch";
import { along, drawShape } from "./shapes";

export interface Cast {
  ray: RayShape;
  /** Null for a miss. */
  distance: number | null;
  normal: Vector3 | null;
}

function answerOf({ states }: Moment, side: Side): Said | undefined {
  return states[side].step.said.find(({ by }) => by === "answer");
}

export function castOf(moment: Moment, side: Side): Cast | null {
  const ray = moment.states[side].step.ray ?? moment.states.actual.step.ray;
  const { distance = null, normal = null } = answerOf(moment, side) ?? {};
  return ray && { ray, distance, normal: normal && new Vector3(...normal.map(Number)) };
}

export function drawCast(sketch: Sketch, { ray, distance, normal }: Cast, colour: string, world: World): void {
  const flown = { ...ray, max: distance ?? ray.max };
  drawShape(sketch, { colour: COLOUR.lit, width: 1.5, over: true, opacity: 0.6 }, flown, world);
  drawShape(sketch, { colour: COLOUR.lit, width: 2 }, flown, world);
  const hit = distance === null ? null : along(ray, distance);
  if (!hit) return;
  const pen = { colour, width: 3, over: true };
  sketch.dot(pen, sketch.at(hit));
  if (normal) sketch.arrow(pen, sketch.at(hit), normal.clone().multiplyScalar(world.cubes ? 1 : 2));
}

export function drawRay(sketch: Sketch, moment: Moment, side: Side): void {
  const cast = castOf(moment, side);
  if (!cast) return;
  drawCast(sketch, cast, COLOUR.lit, moment.data.world);
  for (const { by, distance, part, hex } of moment.states[side].step.said) {
    const hit = distance === null || by === "reference" ? null : along(cast.ray, distance);
    if (!hit) continue;
    const what = by !== "answer" ? by : part ? `${part} of hex ${hex}` : "hit";
    const colour = by === "answer" ? COLOUR.lit : COLOUR.plain;
    if (by !== "answer") sketch.dot({ colour, width: 1.5, over: true }, sketch.at(hit));
    sketch.label(sketch.at(hit), `${what} at ${distance?.toFixed(3)}`, colour);
  }
}
