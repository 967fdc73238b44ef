// Marks on the terrain itself: around what is missing or wrongly drawn, along a crack, and on wrong normals.

import { Box3, Vector3 } from "three";
import { chunksAround } from "../chunks";
import { type Shape, SIDES, type Side, type Violation } from "../data";
import { extent, outward } from "../layers/shapes";
import { isSpare, type Moment } from "../moment";
import { type Box, middle, minus, type Place, plus, wholeCell } from "../place";
import { drawnMesh } from "../timeline";
import { cubeDifference, normalDifference, smoothDifference } from "./difference";
import { labelMark, type Mark } from "./mark";
import { areaNormal, type Edge, edgeKey, type Facet, facets, openEdges } from "./surface";

const MAX_NORMALS = 64;
/** How far from a violation's point an open edge is taken for its crack. */
const CRACK_REACH = 4;

/** Both sides' triangles around a shape, as offsets from `origin`. */
interface Nearby extends Record<Side, Facet[]> {
  origin: Place;
}

function nearby(moment: Moment, bounds: Box, onlyDiffering: boolean): Nearby | null {
  const { data, terrain } = moment;
  const differs = (id: number) =>
    !isSpare(moment, id) && drawnMesh(terrain.actual, id) !== drawnMesh(terrain.expected, id);
  const chunks = chunksAround(data, middle(bounds)).filter((id) => !onlyDiffering || differs(id));
  const origin = wholeCell(bounds[0]);
  const [actual, expected] = SIDES.map((side) => facets(moment, side, chunks, origin));
  return actual && expected ? { origin, actual, expected } : null;
}

function boundsOf(points: Vector3[], origin: Place): Box {
  const { min, max } = new Box3().setFromPoints(points);
  return [plus(origin, min), plus(origin, max)];
}

function edgesMark(side: Side, edges: Edge[], origin: Place, text: string, isBold = true): Mark {
  return {
    side,
    bounds: boundsOf(edges.flat(), origin),
    text,
    draw(sketch, pen) {
      for (const edge of edges) {
        const ends = edge.map((end) => sketch.at(origin).add(end));
        // What is behind the ground is thin, so that the outline keeps its depth.
        sketch.line({ ...pen, width: 1.2 }, ...ends);
        if (isBold) sketch.line({ ...pen, width: 3.5, over: false }, ...ends);
      }
    },
  };
}

function patchMark(side: Side, polygons: Vector3[][], origin: Place, text: string): Mark[] {
  if (polygons.length === 0) return [];
  const rim = openEdges(polygons);
  // A closed surface, such as a floating block, has no rim.
  const edges = rim.length > 0 ? rim : polygons.flatMap((polygon) => openEdges([polygon]));
  if (edges.length === 0) return [];
  const facing = polygons.reduce((sum, polygon) => sum.add(areaNormal(polygon)), new Vector3());
  // Lifted a little, the outline does not sink into the surface that it lies on.
  const lifted = plus(origin, facing.normalize().clone().multiplyScalar(0.03));
  return [{ ...edgesMark(side, edges, lifted, text, rim.length > 0), facing }];
}

function normalMarks(near: Nearby): Mark[] {
  const pairs = normalDifference(near).slice(0, MAX_NORMALS);
  if (pairs.length === 0) return [];
  const points = pairs.flatMap(({ at, expected }) => [at, at.clone().addScaledVector(expected, 1.5)]);
  return SIDES.map((side) => ({
    side,
    bounds: boundsOf(points, near.origin),
    text: side === "actual" ? "wrong normals" : "right normals",
    draw(sketch, pen) {
      for (const pair of pairs)
        sketch.arrow(pen, sketch.at(near.origin).add(pair.at), pair[side].clone().multiplyScalar(1.5));
    },
  }));
}

/** Outlines how the two sides differ around a shape. Around a face, only its own plane counts. */
export function differenceMarks(moment: Moment, shape: Shape): Mark[] {
  const { world, has_other_mesher } = moment.data;
  // All the ground would differ, and hide what is wrong.
  if (has_other_mesher) return [];
  const bounds = extent(shape, world);
  const near = bounds && nearby(moment, bounds, true);
  if (!near) return [];
  const out = shape.kind === "face" ? outward(shape.side) : null;
  const isInPlane = (polygon: Vector3[]) =>
    !out || polygon.every((corner) => Math.abs(corner.clone().subScalar(0.5).dot(out) - 0.5) < 0.01);
  const difference = world.cubes ? cubeDifference(near) : smoothDifference(near);
  const missing = difference.missing.filter(isInPlane);
  const extra = difference.extra.filter(isInPlane);
  const changed = difference.changed.filter(isInPlane);
  const patch = (side: Side, polygons: Vector3[][], text: string) => patchMark(side, polygons, near.origin, text);
  // In a smooth world, a surface that has moved is both missing and extra.
  if (!world.cubes && missing.length > 0 && extra.length > 0)
    return [...patch("actual", extra, "wrong shape"), ...patch("expected", missing, "right shape")];
  const marks = [
    ...patch("actual", missing, "missing"),
    ...patch("actual", extra, "should not be drawn"),
    ...(missing.length > 0 ? patch("expected", missing, "should be drawn") : patch("expected", extra, "nothing here")),
  ];
  if (marks.length > 0) return marks;
  return [
    ...patch("actual", changed, "wrong colour or shade"),
    ...patch("expected", changed, "as it should look"),
    ...normalMarks(near),
  ];
}

/** The open edges in the face between two chunks, or else near the violation's point. */
export function crackMarks(moment: Moment, { shape, related }: Violation): Mark[] {
  const { data } = moment;
  const bounds = shape && extent(shape, data.world);
  const near = bounds && nearby(moment, bounds, false);
  if (!bounds || !near) return [];
  const local = (box: Box) => new Box3(minus(box[0], near.origin), minus(box[1], near.origin));
  const zone = local(bounds).expandByScalar(shape.kind === "chunk" ? 0 : CRACK_REACH);
  const neighbour = related.find(([noun]) => noun === "chunk")?.[1];
  const other = neighbour && shape.kind === "chunk" ? extent(neighbour, data.world) : null;
  if (other) zone.intersect(local(other));
  zone.expandByScalar(0.01);
  const open = (side: Side) =>
    openEdges(near[side].map(({ corners }) => corners)).filter((edge) => edge.every((end) => zone.containsPoint(end)));
  // The rim of the loaded world is open on both sides, and is no crack.
  const rim = new Set(data.reference ? open("expected").map(edgeKey) : []);
  const crack = open("actual").filter((edge) => !rim.has(edgeKey(edge)));
  if (crack.length === 0) return [];
  const mark = edgesMark("actual", crack, near.origin, "crack: these edges are open");
  const facing = differenceMarks(moment, shape).find(({ side }) => side === "expected")?.facing;
  return [{ ...mark, facing }, labelMark("expected", mark.bounds, "closed")];
}
