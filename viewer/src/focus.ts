// What the camera looks at.

import { Vector3 } from "three";
import { boxOfChunk } from "./chunks";
import { along, extent } from "./layers/shapes";
import type { Moment } from "./moment";
import { type Box, highest, lowest, middle, minus, type Place, place, plus } from "./place";

/** A place to look at, and how much around it to show. */
export interface Focus {
  at: Place;
  radius: number;
  /** The normal of a surface that must be seen from its front. */
  facing?: Vector3;
}

/** Boxes further apart than this are not framed together. */
export const TOGETHER = 150;

/** Frames a box, with those of the others that are near it. A huge one is seen from its part nearest the origin. */
export function frame(first: Box, others: Box[], origin: string, least: number): Focus {
  const isHuge = minus(first[1], first[0]).length() > 2 * TOGETHER;
  const start = isHuge ? highest(first[0], lowest(place(origin) ?? first[0], first[1])) : middle(first);
  const low = new Vector3();
  const high = new Vector3();
  for (const corner of [...first, ...others.flat()]) {
    const offset = minus(corner, start);
    if (offset.length() > TOGETHER) continue;
    low.min(offset);
    high.max(offset);
  }
  const radius = isHuge ? 32 : Math.max(least, 0.52 * low.distanceTo(high));
  return { at: plus(start, low.add(high).divideScalar(2)), radius };
}

/** What the nearest step up to the current one works on, or else the first chunk that is drawn. */
export function stepFocus({ data, index, states }: Moment): Focus {
  const { world } = data;
  for (const { ray, said, tool, fixed } of data.actual.steps.slice(0, index + 1).reverse()) {
    const distance = said[0]?.distance ?? null;
    const hit = ray && distance !== null ? along(ray, distance) : null;
    const shape = ray ?? tool;
    const point = hit ?? (shape ? null : place(fixed.at(-1)?.top ?? ""));
    const bounds: Box | null = point ? [point, point] : shape && extent(shape, world);
    if (bounds) return frame(bounds, [], world.origin, 12);
  }
  const [drawn] = states.actual.chunks.keys();
  const bounds = drawn === undefined ? null : boxOfChunk(data, drawn);
  return { at: bounds ? middle(bounds) : (place(world.origin) ?? [0n, 0n, 0n]), radius: world.chunk };
}
