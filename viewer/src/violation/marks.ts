// Chooses the marks that show a violation, and frames them.

import { boxOfChunk } from "../chunks";
import { type Shape, SIDES, type Side, type Violation } from "../data";
import { type Focus, frame } from "../focus";
import { faceCorners, outward } from "../layers/shapes";
import type { Moment } from "../moment";
import { type Box, hull, moved, place, plus } from "../place";
import { drawnMesh } from "../timeline";
import { labelMark, type Mark, type Marks, shapeMark } from "./mark";
import { hexMarks, nodeMarks, rayMarks, sideValue } from "./queries";
import { crackMarks, differenceMarks } from "./terrain";

/** The longest text that fits in a label. The captions under the views have it whole. */
const MAX_LABEL = 34;

/** The place, labelled on each side with what that side has. */
function placeMarks({ data }: Moment, violation: Violation, shape: Shape): Mark[] {
  const text = (side: Side) => (violation[side].length <= MAX_LABEL ? violation[side] : violation.place);
  return SIDES.flatMap((side) => shapeMark(side, shape, text(side), data.world));
}

function faceMarks(moment: Moment, violation: Violation, face: Shape & { kind: "face" }): Mark[] {
  const facing = outward(face.side);
  const patches = /missing|forbidden/.test(violation.code) ? differenceMarks(moment, face) : [];
  if (patches.length > 0) return patches.map((mark) => ({ ...mark, facing }));
  const marks = placeMarks(moment, violation, face).map((mark) => ({ ...mark, facing }));
  const [first] = marks;
  if (!first || violation.code !== "faces.doubled") return marks;
  // Two faces in one plane look like one, so the second is lifted off it.
  const second: Mark = {
    ...first,
    text: "drawn twice",
    draw: (sketch, pen) =>
      sketch.loop(pen, faceCorners(sketch.at(first.bounds[0]).addScaledVector(facing, 0.3), facing)),
  };
  return [...marks.map((mark) => ({ ...mark, text: mark.side === "expected" ? "drawn once" : "" })), second];
}

/** The box around a chunk's mesh, which is often much smaller than the chunk. */
function meshBounds({ data, meshes, terrain }: Moment, chunk: string): Box | null {
  const id = data.chunks.indexOf(chunk);
  const [origin] = boxOfChunk(data, id) ?? [];
  const geometry = meshes.get(drawnMesh(terrain.expected, id) ?? drawnMesh(terrain.actual, id))?.geometry;
  geometry?.computeBoundingBox();
  const local = geometry?.boundingBox;
  return origin && local ? hull([plus(origin, local.min), plus(origin, local.max)]) : null;
}

function chunkMarks(moment: Moment, violation: Violation, shape: Shape & { kind: "chunk" }): Mark[] {
  const { world } = moment.data;
  const right = sideValue(violation, "expected");
  if (right?.kind === "chunk") {
    return [
      ...shapeMark("actual", shape, "this chunk comes first", world),
      ...shapeMark("expected", right, "this chunk comes first", world),
      ...violation.related.flatMap(([noun, other]) => (noun === "camera" ? shapeMark("both", other, noun, world) : [])),
    ];
  }
  if (violation.moved_by !== null) return shapeMark("both", shape, "this chunk differs when moved", world);
  const patches = differenceMarks(moment, shape);
  if (patches.length > 0) return patches;
  // Nothing looks wrong, so the chunks are only named, and the figure tells the rest.
  const others = violation.related.map(([, other]) => other);
  const named = [shape, ...others.filter((other) => other.kind !== "chunk" || other.chunk !== shape.chunk)];
  return named.flatMap((other) => {
    if (other.kind !== "chunk") return [];
    const bounds = meshBounds(moment, other.chunk);
    const text = `chunk ${other.chunk}`;
    return bounds ? [labelMark("both", bounds, text)] : shapeMark("both", other, text, world);
  });
}

/** For a violation that has no place of its own, or whose place is the operation's. */
function operationMarks(moment: Moment, shape: Shape | null): Mark[] {
  const { tool, op } = moment.states.actual.step;
  const own = tool ?? shape;
  if (!own) return [];
  const { world } = moment.data;
  if (own.kind === "chunk") return shapeMark("actual", own, "stopped while meshing this chunk", world);
  return [...shapeMark("both", own, `the ${op}`, world), ...differenceMarks(moment, own)];
}

function choose(moment: Moment, violation: Violation): Mark[] {
  const { shape, invariant, code } = violation;
  const crack = /^seams\.(crack|hole)/.test(code) ? crackMarks(moment, violation) : [];
  if (crack.length > 0) return crack;
  const point = shape?.kind === "point" ? place(shape.at) : null;
  const hexes = point ? hexMarks(moment, violation, point) : [];
  if (shape && hexes.length > 0) return [...hexes, ...shapeMark("both", shape, "the point", moment.data.world)];
  if (shape?.kind === "ray" || (moment.states.actual.step.ray && invariant === "expect")) {
    const rays = rayMarks(moment, violation);
    const level = rays[0]?.bounds[0];
    return level ? [...rays, ...hexMarks(moment, violation, level)] : [];
  }
  if (shape?.kind === "chunk") return chunkMarks(moment, violation, shape);
  if (shape?.kind === "face") return faceMarks(moment, violation, shape);
  if (shape && (invariant === "bvh-enclosure" || invariant === "culling")) return nodeMarks(moment, violation, shape);
  if (!shape || ["refusal", "marking", "extreme-regions"].includes(invariant)) return operationMarks(moment, shape);
  const normals = code.includes("normal") ? differenceMarks(moment, shape) : [];
  return [...placeMarks(moment, violation, shape), ...normals];
}

export function violationMarks(moment: Moment, violation: Violation): Marks {
  return { all: choose(moment, violation), shift: place(violation.moved_by ?? "") };
}

export function marksFocus({ data: { world } }: Moment, { all, shift }: Marks): Focus | null {
  const [first, ...others] = all.map(({ bounds }) => bounds);
  if (!first) return null;
  const { at, radius } = frame(first, others, world.origin, 1.6);
  // A margin shows the ground around the marks.
  return {
    at: moved(at, shift, -1n),
    radius: radius + 1,
    facing: all.find(({ facing }) => facing?.lengthSq())?.facing,
  };
}
