// Exact places. Only their offsets from a nearby cell ever become floats, so the picture is the same anywhere in i64.

import { Vector3 } from "three";
import type { World } from "./data";

/** Each axis times 2^40. */
export type Place = [bigint, bigint, bigint];
export type Box = [min: Place, max: Place];

const BITS = 40n;
const ONE = 2 ** 40;
/** Stands for any number too large to matter. */
const FAR = 1e30;

function fixed(value: number): bigint {
  return BigInt(Math.round(Math.max(-FAR, Math.min(FAR, value)) * ONE));
}

function axis(text: string): bigint | null {
  const [, sign, whole, fraction] = /^(-?)(\d+)(\.\d+)?$/.exec(text) ?? [];
  if (whole === undefined) {
    const value = Number(text.replace("inf", "Infinity"));
    return Number.isNaN(value) ? null : fixed(value);
  }
  const size = (BigInt(whole) << BITS) + fixed(Number(fraction ?? 0));
  return sign ? -size : size;
}

/** The numbers of each bracketed list in a text that has `length` of them, none NaN. */
function lists(text: string, length: number): bigint[][] {
  const all = [...text.matchAll(/\[([^[\]]*)\]/g)].map(([, list]) =>
    (list ?? "").split(",").map((n) => axis(n.trim())),
  );
  return all.filter((list): list is bigint[] => list.length === length && !list.includes(null));
}

export function place(text: string): Place | null {
  return (lists(text, 3)[0] as Place | undefined) ?? null;
}

export function box(text: string): Box | null {
  const [min, max] = lists(text, 3) as Place[];
  return min && max ? [min, max] : null;
}

export function plus([x, y, z]: Place, offset: Vector3): Place {
  return [x + fixed(offset.x || 0), y + fixed(offset.y || 0), z + fixed(offset.z || 0)];
}

export function moved(at: Place, by: Place | null, times: bigint): Place {
  return at.map((value, axis) => value + times * (by?.[axis] ?? 0n)) as Place;
}

export function minus(a: Place, b: Place): Vector3 {
  return new Vector3(Number(a[0] - b[0]), Number(a[1] - b[1]), Number(a[2] - b[2])).divideScalar(ONE);
}

/** The lower of two places on each axis. */
export function lowest(a: Place, b: Place): Place {
  return a.map((value, axis) => (value > (b[axis] ?? value) ? b[axis] : value)) as Place;
}

export function highest(a: Place, b: Place): Place {
  return a.map((value, axis) => (value < (b[axis] ?? value) ? b[axis] : value)) as Place;
}

export function middle([a, b]: Box): Place {
  return [(a[0] + b[0]) / 2n, (a[1] + b[1]) / 2n, (a[2] + b[2]) / 2n];
}

/** The box around some places, of which there must be one. */
export function hull(places: Place[]): Box {
  return [places.reduce(lowest), places.reduce(highest)];
}

/** The middle of a box's top. */
export function top(bounds: Box): Place {
  const [x, , z] = middle(bounds);
  return [x, bounds[1][1], z];
}

/** The cell that holds a place. */
export function coordinates([x, y, z]: Place): [bigint, bigint, bigint] {
  return [x >> BITS, y >> BITS, z >> BITS];
}

/** The same, as a log writes it. */
export function cellText(at: Place): string {
  return `[${coordinates(at).join(", ")}]`;
}

export function chunkBox(text: string, world: World): Box | null {
  const min = place(text)?.map((value) => value * BigInt(world.chunk)) as Place | undefined;
  return min ? [min, plus(min, new Vector3().setScalar(world.chunk))] : null;
}

export type Hex = [q: bigint, r: bigint];

/** The first hex in a text. */
export function hexOf(text: string): Hex | null {
  const [q, r] = (lists(text, 2)[0] ?? []).map((value) => value >> BITS);
  return q === undefined || r === undefined ? null : [q, r];
}

/** The centre of the first hex in a text, level with `level`. */
export function hexCentre(text: string, world: World, level: Place): Place | null {
  const [q, r] = hexOf(text) ?? [];
  const origin = place(world.origin);
  if (q === undefined || r === undefined || !origin) return null;
  return [origin[0] + fixed(world.hex[0]) * q, level[1], origin[2] + (fixed(world.hex[1]) * (2n * r + q)) / 2n];
}

/** For each axis, whether a place lies on a border of chunks. */
export function onBorders(at: Place, world: World): boolean[] {
  return at.map((value) => value % fixed(world.chunk) === 0n);
}

/** The lowest corner of the cell that holds a place. */
export function wholeCell(at: Place): Place {
  return coordinates(at).map((value) => value << BITS) as Place;
}
