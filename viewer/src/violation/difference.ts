// Where two surfaces differ, however each is split into triangles.

import { Box3, Triangle, Vector3 } from "three";
import type { Side } from "../data";
import { faceCorners } from "../layers/shapes";
import { areaNormal, type Facet, pointKey } from "./surface";

type Polygon = Vector3[];

export interface Difference {
  /** Only on the expected side, only on the actual side, and on both with another material or shade. */
  missing: Polygon[];
  extra: Polygon[];
  changed: Polygon[];
}

/** Where a cube's face is sampled: near each corner, and on neither diagonal. */
const SAMPLES = [
  [0.2, 0.13],
  [0.87, 0.2],
  [0.8, 0.87],
  [0.13, 0.8],
] as const;
/** A wider triangle is not in any chunk. */
const MAX_WIDTH = 70;

interface Face {
  min: Vector3;
  out: Vector3;
  material: number | undefined;
  /** The ambient occlusion at each sample, if the mesh has any. */
  shades: number[];
}

/** The sides of single cubes that some triangles cover. */
function cubeFaces(facets: Facet[]): Map<string, Face> {
  const faces = new Map<string, Face>();
  for (const { mesh, vertices, corners } of facets) {
    const out = areaNormal(corners).normalize().round().addScalar(0);
    const { min, max } = new Box3().setFromPoints(corners);
    if (out.lengthSq() !== 1 || min.distanceTo(max) > 2 * MAX_WIDTH) continue;
    const axis = [...out].findIndex((step) => step !== 0);
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    const triangle = new Triangle(...corners);
    const occlusion = new Vector3(...vertices.map((vertex) => mesh.occlusion[vertex] ?? 0));
    for (let i = Math.floor(min.getComponent(u)); i < max.getComponent(u); i++) {
      for (let j = Math.floor(min.getComponent(v)); j < max.getComponent(v); j++) {
        for (const [nth, [alongU, alongV]] of SAMPLES.entries()) {
          const point = min
            .clone()
            .setComponent(u, i + alongU)
            .setComponent(v, j + alongV);
          const weights = triangle.getBarycoord(point, new Vector3());
          if (!weights || Math.min(...weights) < -1e-9) continue;
          const cube = point.addScaledVector(out, -0.5).floor();
          const key = `${pointKey(cube)} ${pointKey(out)}`;
          const face = faces.get(key) ?? { min: cube, out, material: mesh.materials[vertices[0]], shades: [] };
          faces.set(key, face);
          if (mesh.occlusion.length > 0) face.shades[nth] = weights.dot(occlusion);
        }
      }
    }
  }
  return faces;
}

/** What one side does not give is not compared. */
function looksAlike(a: Face, b: Face): boolean {
  const isSameShade = a.shades.every((shade, nth) => Math.abs(shade - (b.shades[nth] ?? shade)) < 0.5);
  return isSameShade && (a.material ?? b.material) === (b.material ?? a.material);
}

export function cubeDifference(facets: Record<Side, Facet[]>): Difference {
  const actual = cubeFaces(facets.actual);
  const expected = cubeFaces(facets.expected);
  const select = (faces: Map<string, Face>, isWanted: (key: string, face: Face) => boolean) =>
    [...faces]
      .filter((entry) => isWanted(...entry))
      .map(([, { min, out }]) => faceCorners(min, out).map((corner) => corner.round()));
  return {
    missing: select(expected, (key) => !actual.has(key)),
    extra: select(actual, (key) => !expected.has(key)),
    changed: select(actual, (key, face) => !looksAlike(face, expected.get(key) ?? face)),
  };
}

/** A triangle differs if the other side lacks one of its vertices. */
export function smoothDifference({ actual, expected }: Record<Side, Facet[]>): Difference {
  const lacking = (own: Facet[], other: Facet[]) => {
    const known = new Set(other.flatMap(({ corners }) => corners.map(pointKey)));
    return own
      .map(({ corners }) => corners)
      .filter(
        (corners) => areaNormal(corners).lengthSq() > 0 && corners.some((corner) => !known.has(pointKey(corner))),
      );
  };
  return { missing: lacking(expected, actual), extra: lacking(actual, expected), changed: [] };
}

export type NormalPair = { at: Vector3 } & Record<Side, Vector3>;

/** The vertices that both sides have, with normals that differ. */
export function normalDifference(facets: Record<Side, Facet[]>): NormalPair[] {
  const normals = (all: Facet[]) => {
    const found = new Map<string, [at: Vector3, normal: Vector3]>();
    for (const { mesh, vertices, corners } of all) {
      for (const [k, at] of corners.entries()) {
        const normal = mesh.normal(vertices[k] ?? 0);
        if (normal) found.set(pointKey(at), [at, normal]);
      }
    }
    return found;
  };
  const right = normals(facets.expected);
  return [...normals(facets.actual)].flatMap(([key, [at, actual]]) => {
    const expected = right.get(key)?.[1];
    return expected && expected.distanceTo(actual) > 0.02 ? [{ at, actual, expected }] : [];
  });
}
