// The camera's frustum, and the tree of boxes.

import { Color, Vector3 } from "three";
import type { Data } from "../data";
import { COLOUR } from "../dom";
import { box, place } from "../place";
import type { State } from "../timeline";
import { REACH, type Sketch } from "../view/sketch";

export function drawFrustum(sketch: Sketch, { frustum }: State): void {
  const eye = frustum && place(frustum.eye);
  if (!frustum || !eye) return;
  const at = sketch.at(eye);
  const pen = { colour: COLOUR.dim, width: 1.2, over: true };
  const corners = frustum.corners.map((corner) => new Vector3(...corner).clampLength(0, REACH).add(at));
  sketch.prism(pen, corners.slice(0, 4), corners.slice(4));
  // The far end is seldom in the picture.
  const screen = corners.slice(4).map((corner) => corner.clone().sub(at).clampLength(0, 6).add(at));
  sketch.loop(pen, screen);
  sketch.label(at, "camera", COLOUR.plain);
}

export function drawTree(sketch: Sketch, data: Data, { nodes }: State, only: number | null): void {
  for (const [id, depth] of nodes) {
    const bounds = box(data.boxes[id] ?? "");
    const colour = new Color().setHSL(0.62 + 0.05 * (depth % 7), 0.9, 0.25).getStyle();
    if (bounds && (only ?? depth) === depth) sketch.box({ colour, width: 1.3, over: true, opacity: 0.75 }, bounds);
  }
}

/** The boxes that `leaf` lines have placed. They stand for a game's objects. */
export function drawObjects(sketch: Sketch, data: Data, { objects }: State): void {
  for (const [id, name] of objects) {
    const bounds = box(data.boxes[id] ?? "");
    if (!bounds) continue;
    sketch.box({ colour: COLOUR.dim, width: 1.5 }, bounds);
    if (objects.length <= 16) sketch.label(sketch.at(bounds[0]), name, COLOUR.plain);
  }
}
