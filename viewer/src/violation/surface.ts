// The triangles that are drawn near a place, and the edges around a set of polygons.

import { Vector3 } from "three";
import { boxOfChunk } from "../chunks";
import type { Side } from "../data";
import type { TerrainMesh } from "../meshes";
import type { Moment } from "../moment";
import { minus, type Place } from "../place";
import { drawnMesh } from "../timeline";

/** More would take the browser seconds to compare. */
const MAX_TRIANGLES = 60_000;

export type Edge = [Vector3, Vector3];

export interface Facet {
  mesh: TerrainMesh;
  vertices: [number, number, number];
  corners: [Vector3, Vector3, Vector3];
}

export function pointKey({ x, y, z }: Vector3): string {
  return `${x},${y},${z}`;
}

export function edgeKey(edge: Edge): string {
  return edge.map(pointKey).sort().join(" ");
}

/** As offsets from `origin`, which is a whole cell. Null if there are too many, or the page has left a mesh out. */
export function facets({ data, meshes, terrain }: Moment, side: Side, chunks: number[], origin: Place): Facet[] | null {
  const all: Facet[] = [];
  for (const chunk of chunks) {
    const id = drawnMesh(terrain[side], chunk);
    const bounds = boxOfChunk(data, chunk);
    if (id === null || !bounds) continue;
    const mesh = meshes.get(id);
    if (!mesh || all.length + mesh.indices.length / 3 > MAX_TRIANGLES) return null;
    const offset = minus(bounds[0], origin);
    const corner = (vertex: number) => mesh.position(vertex).add(offset);
    for (let at = 0; at + 2 < mesh.indices.length; at += 3) {
      const [a = 0, b = 0, c = 0] = mesh.indices.subarray(at, at + 3);
      all.push({ mesh, vertices: [a, b, c], corners: [corner(a), corner(b), corner(c)] });
    }
  }
  return all;
}

/** Its length is the area. */
export function areaNormal([a, ...rest]: Vector3[]): Vector3 {
  const sum = new Vector3();
  for (const [k, c] of rest.slice(1).entries()) {
    const b = rest[k];
    if (a && b) sum.add(b.clone().sub(a).cross(c.clone().sub(a)));
  }
  return sum.divideScalar(2);
}

/** The edges that only one of the polygons has. */
export function openEdges(polygons: Vector3[][]): Edge[] {
  const open = new Map<string, Edge>();
  for (const polygon of polygons) {
    for (const [k, from] of polygon.entries()) {
      const edge: Edge = [from, polygon[(k + 1) % polygon.length] ?? from];
      const key = edgeKey(edge);
      if (!from.equals(edge[1]) && !open.delete(key)) open.set(key, edge);
    }
  }
  return [...open.values()];
}
