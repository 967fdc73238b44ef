// Brushes, regions and rays, the frustum, and the tree.

import { Color, Vector3 } from "three";
import type { RayShape, Said, Shape, World } from "../data";
import { COLOUR } from "../dom";
import { type Box, box, chunkBox, highest, lowest, type Place, place, plus } from "../place";
import { type Pen, REACH, type Sketch } from "../sketch";
import type { Moment } from "./moment";

/** How much of a ray that hits nothing is framed. */
const MISS = 24;

export function along(ray: RayShape, distance: number): Place | null {
  const from = place(ray.from);
  return from && plus(from, new Vector3(...ray.dir).multiplyScalar(distance));
}

/** The box around a shape. */
export function extent(shape: Shape, world: World): Box | null {
  const around = (a: Place | null, b: Place | null, radius: number): Box | null => {
    const reach = new Vector3().setScalar(radius);
    return a && b && [plus(lowest(a, b), reach.clone().negate()), plus(highest(a, b), reach)];
  };
  switch (shape.kind) {
    case "point":
      return around(place(shape.at), place(shape.at), 0);
    case "chunk":
      return chunkBox(shape.chunk, world);
    case "box":
    case "face":
      return box(shape.bounds);
    case "capsule":
      return around(place(shape.at), place(shape.to), shape.radius);
    case "ray":
      return around(place(shape.from), along(shape, Math.min(shape.max, MISS)), 0);
  }
}

/** The unit vector of a side such as "-z". */
export function outward(side: string): Vector3 {
  return new Vector3().setComponent(Math.max(0, "xyz".indexOf(side.slice(1))), side.startsWith("-") ? -1 : 1);
}

/** A crossed square with a line out of it, on a faint cube. */
function drawFace(sketch: Sketch, pen: Pen, bounds: Box, out: Vector3): void {
  const centre = sketch.at(bounds[0]).addScalar(0.5).addScaledVector(out, 0.5);
  const across = new Vector3(out.y, out.z, out.x).multiplyScalar(0.5);
  const corners = [0, 1, 2, 3].map((turn) =>
    across
      .clone()
      .add(across.clone().cross(out))
      .applyAxisAngle(out, (turn * Math.PI) / 2)
      .add(centre),
  );
  const thin = { ...pen, width: Math.min(pen.width, 2) };
  sketch.loop(pen, corners);
  for (const first of [0, 1]) sketch.line(thin, ...corners.filter((_, nth) => nth % 2 === first));
  sketch.line(thin, centre, centre.clone().addScaledVector(out, 0.7));
  sketch.box({ ...pen, width: 1, opacity: 0.5 }, bounds);
}

export function drawShape(sketch: Sketch, pen: Pen, shape: Shape, world: World): void {
  if (shape.kind === "ray") {
    const from = place(shape.from);
    if (!from) return;
    // The part of it that is near the anchor.
    const [start, dir] = [sketch.at(from), new Vector3(...shape.dir)];
    const ends = [-REACH, REACH].map((side) => Math.max(0, Math.min(shape.max, side - start.dot(dir))));
    sketch.line(pen, ...ends.map((distance) => start.clone().addScaledVector(dir, distance)));
    sketch.ball(pen, start, 0.12);
  } else if (shape.kind === "capsule") {
    const [a, b] = [place(shape.at), place(shape.to)].map((end) => end && sketch.at(end));
    if (!a || !b) return;
    for (const end of [a, b]) sketch.ball(pen, end, shape.radius);
    for (const axis of [0, 1, 2]) {
      for (const side of [-shape.radius, shape.radius]) {
        if (!a.equals(b)) sketch.line(pen, ...[a, b].map((end) => new Vector3().setComponent(axis, side).add(end)));
      }
    }
  } else {
    const bounds = extent(shape, world);
    if (bounds && shape.kind === "point") sketch.dot(pen, sketch.at(bounds[0]));
    else if (bounds && shape.kind === "face") drawFace(sketch, pen, bounds, outward(shape.side));
    else if (bounds) sketch.box(pen, bounds);
  }
}

const VOICES: Record<Said["by"], string> = {
  answer: COLOUR.lit,
  reference: COLOUR.good,
  expect: COLOUR.good,
  saw: COLOUR.bad,
};

/** With `quiet`, the violation labels the hits. */
export function drawRay(sketch: Sketch, { data, state, reference }: Moment, quiet: boolean): void {
  const { ray, said } = state.step;
  const right = reference?.step.ray;
  if (right && new Vector3(...right.dir).distanceTo(new Vector3(...(ray?.dir ?? []))) > 1e-4) {
    drawShape(sketch, { colour: COLOUR.good, width: 2, over: true }, right, data.world);
  }
  if (!ray) return;
  drawShape(sketch, { colour: COLOUR.lit, width: 1.5, over: true, opacity: 0.35 }, ray, data.world);
  drawShape(sketch, { colour: COLOUR.lit, width: 2 }, ray, data.world);
  for (const { by, distance, normal, part } of said) {
    const hit = distance === null ? null : along(ray, distance);
    if (!hit) continue;
    const [at, pen] = [sketch.at(hit), { colour: VOICES[by], width: 2, over: true }];
    if (!quiet) sketch.dot(pen, at);
    if (normal) sketch.line(pen, at, new Vector3(...normal.map(Number)).multiplyScalar(1.5).add(at));
    if (!quiet) sketch.label(at, `${by === "answer" ? (part ?? "hit") : by} at ${distance?.toFixed(3)}`, pen.colour);
  }
}

export function drawFrustum(sketch: Sketch, { state: { frustum } }: Moment): void {
  const eye = frustum && place(frustum.eye);
  if (!frustum || !eye) return;
  const [at, pen] = [sketch.at(eye), { colour: COLOUR.plain, width: 1.2, over: true, opacity: 0.7 }];
  const corners = frustum.corners.map((corner) => new Vector3(...corner).clampLength(0, REACH).add(at));
  sketch.prism(pen, corners.slice(0, 4), corners.slice(4));
  // The far end is seldom in the picture.
  const screen = corners.slice(4).map((corner) => corner.clone().sub(at).clampLength(0, 6).add(at));
  sketch.loop(pen, screen);
  sketch.label(at, "camera", COLOUR.plain);
}

export function drawTree(sketch: Sketch, { data, state }: Moment, only: number | null): void {
  for (const [id, depth] of state.nodes) {
    const [bounds, colour] = [
      box(data.boxes[id] ?? ""),
      new Color().setHSL(0.52 + 0.06 * (depth % 7), 0.9, 0.6).getStyle(),
    ];
    if (bounds && (only ?? depth) === depth) sketch.box({ colour, width: 1.3, over: true, opacity: 0.75 }, bounds);
  }
  for (const [id, name] of state.objects) {
    const bounds = box(data.boxes[id] ?? "");
    if (bounds) sketch.box({ colour: COLOUR.plain, width: 1.5, over: true }, bounds);
    if (bounds && state.objects.length <= 16) sketch.label(sketch.at(bounds[0]), name, COLOUR.plain);
  }
}
