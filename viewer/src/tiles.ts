// The surfaces of hex tiles: columns, plants, and the strips and corner triangles between inset tops.

import { Vector3 } from "three";
import type { Tile, World } from "./data";
import { hexOf } from "./place";

/** The neighbour across each side. Side `k` runs from corner `k` to `k + 1`. */
const NEIGHBOURS = [
  [1n, 0n],
  [0n, 1n],
  [-1n, 1n],
  [-1n, 0n],
  [0n, -1n],
  [1n, -1n],
] as const;
/** In thirds of the spacing along x, and in whole spacings along z. */
const CORNERS = [
  [2, 0],
  [1, 0.5],
  [-1, 0.5],
  [-2, 0],
  [-1, -0.5],
  [1, -0.5],
] as const;
const PLANT_SIDES = 16;

/** A tile whose top has been placed in a picture. */
export type PlacedTile = Omit<Tile, "top"> & { top: Vector3 };

export interface TilePart {
  kind: "tile" | "plant" | "strip" | "corner";
  name: string;
  /** Convex polygons, each to be drawn as a fan from its first corner. The first is the one on top. */
  faces: Vector3[][];
}

export function rim(centre: Vector3, world: World, inset: number, slope: readonly [number, number]): Vector3[] {
  return CORNERS.map(([across, down]) => {
    const x = (across * world.hex[0]) / 3;
    const z = down * world.hex[1];
    return new Vector3(x, x * slope[0] + z * slope[1], z).multiplyScalar(1 - inset).add(centre);
  });
}

/** A top, and the walls from it down to a level floor. */
function prism(top: Vector3[], floor: number): Vector3[][] {
  const walls = top.map((corner, k) => {
    const next = top[(k + 1) % top.length] ?? corner;
    return [corner, next, next.clone().setY(floor), corner.clone().setY(floor)];
  });
  return [top, ...walls];
}

function plantFaces(foot: Vector3, radius: number, height: number): Vector3[][] {
  const top = Array.from({ length: PLANT_SIDES }, (_, k) => {
    const angle = (2 * Math.PI * k) / PLANT_SIDES;
    return new Vector3(radius * Math.cos(angle), height, radius * Math.sin(angle)).add(foot);
  });
  return prism(top, foot.y);
}

function neighbour(hex: string, side: number): string {
  const [q = 0n, r = 0n] = hexOf(hex) ?? [];
  const [alongQ, alongR] = NEIGHBOURS[side % 6] ?? NEIGHBOURS[0];
  return `[${q + alongQ}, ${r + alongR}]`;
}

/** Strips and corners exist only between tiles that are given. They are split into triangles as the picker's are. */
export function tileParts(tiles: PlacedTile[], world: World): TilePart[] {
  const rims = new Map(tiles.map(({ hex, top, slope }) => [hex, rim(top, world, world.inset, slope)]));
  const parts: TilePart[] = [];
  const join = (kind: TilePart["kind"], name: string, corners: [hex: string, k: number][]) => {
    const face = corners.flatMap(([hex, k]) => rims.get(hex)?.[k % 6] ?? []);
    if (face.length === corners.length) parts.push({ kind, name, faces: [face] });
  };
  for (const { hex, top, plant } of tiles) {
    const own = rims.get(hex) ?? [];
    const floor = Math.min(...own.map(({ y }) => y)) - world.tile_depth;
    parts.push({ kind: "tile", name: `tile ${hex}`, faces: prism(own, floor) });
    if (plant) parts.push({ kind: "plant", name: `plant on tile ${hex}`, faces: plantFaces(top, ...plant) });
    if (world.inset === 0) continue;
    for (const k of [0, 1, 2]) {
      const next = neighbour(hex, k);
      join("strip", `strip between tiles ${hex} and ${next}`, [
        [hex, k],
        [hex, k + 1],
        [next, k + 3],
        [next, k + 4],
      ]);
    }
    for (const k of [0, 1]) {
      const after = neighbour(hex, k);
      const before = neighbour(hex, k + 5);
      join("corner", `corner between tiles ${hex}, ${after} and ${before}`, [
        [hex, k],
        [after, k + 4],
        [before, k + 2],
      ]);
    }
  }
  return parts;
}
