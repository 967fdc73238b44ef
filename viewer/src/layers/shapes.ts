// Brushes, regions, faces and rays: their extents and their outlines.

import { Vector3 } from "three";
import type { RayShape, Shape, World } from "../data";
import { type Box, box, chunkBox, highest, lowest, type Place, place, plus } from "../place";
import { type Pen, REACH, type Sketch } from "../view/sketch";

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

/** The corners of one side of the cube that starts at `min`. */
export function faceCorners(min: Vector3, out: Vector3): Vector3[] {
  const centre = min.clone().addScalar(0.5).addScaledVector(out, 0.5);
  const across = new Vector3(out.y, out.z, out.x).multiplyScalar(0.5);
  const corner = across.clone().cross(out).add(across);
  return [0, 1, 2, 3].map((turn) =>
    corner
      .clone()
      .applyAxisAngle(out, (turn * Math.PI) / 2)
      .add(centre),
  );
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
    else if (bounds && shape.kind === "face") sketch.loop(pen, faceCorners(sketch.at(bounds[0]), outward(shape.side)));
    else if (bounds) sketch.box(pen, bounds);
  }
}
