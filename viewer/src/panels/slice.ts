// The densities in one plane of z, through the last edit, probe or violation.

import { Vector3 } from "three";
import { type Data, SIDES, type Side, type Slice } from "../data";
import { COLOUR, make } from "../dom";
import type { Moment } from "../moment";
import { cellText, onBorders, type Place, place, plus } from "../place";

const SIZE = 372;
/** Two right fields may differ by their rounding of each edit. */
const ALIKE = 0.02;

/** A side has none if its last slice is of other samples, or older than the other side's. */
export function slicesOf({ data, states }: Moment): Record<Side, Slice | null> {
  const actual = states.actual.sliced;
  // The engine's own samples are no guide to what they should be.
  const expected = data.reference && !data.has_own_ground ? states.expected.sliced : null;
  if (!actual?.slice || !expected?.slice) return { actual: actual?.slice ?? null, expected: expected?.slice ?? null };
  // A whole engine's samples are read only now and then.
  if (actual.ordinal < expected.ordinal && data.is_whole) return { actual: null, expected: expected.slice };
  const isAligned = actual.slice.min === expected.slice.min && actual.slice.width === expected.slice.width;
  return { actual: actual.slice, expected: isAligned ? expected.slice : null };
}

/** A whole engine of cubes is judged by its materials alone. */
function hasDensities({ is_whole, world }: Data): boolean {
  return !(is_whole && world.cubes);
}

export function differsAt(data: Data, a: Slice, b: Slice, at: number, tolerance = ALIKE): boolean {
  const [one = null, other = null] = [a.after[at], b.after[at]];
  if (one === null || other === null) return false;
  return (
    (a.materials[at] ?? b.materials[at]) !== (b.materials[at] ?? a.materials[at]) ||
    (hasDensities(data) && Math.abs(one - other) > tolerance)
  );
}

function shade(value: number | null): string {
  if (value === null) return "#555";
  const depth = Math.min(1, Math.abs(value) / 8);
  return value > 0 ? `hsl(32 45% ${58 - 28 * depth}%)` : `hsl(212 45% ${36 - 24 * depth}%)`;
}

function paint({ data, meshes }: Moment, slice: Slice, min: Place, right: Slice | null): HTMLCanvasElement {
  const { world } = data;
  const { width, before, after, materials } = slice;
  const side = Math.floor(SIZE / width);
  const canvas = Object.assign(make("canvas", ""), { width: side * width, height: side * width });
  const pen = canvas.getContext("2d");
  if (!pen) return canvas;
  const square = (at: number, size: number, fillStyle: string) => {
    const margin = (side - size) / 2;
    const x = (at % width) * side + margin;
    const y = (width - 1 - Math.floor(at / width)) * side + margin;
    Object.assign(pen, { fillStyle }).fillRect(x, y, size, size);
  };
  for (const [at, value] of after.entries()) {
    const material = materials[at];
    const density = value === null || hasDensities(data) ? value : Math.sign(value);
    square(at, side, material ? meshes.palette.colour(material) : shade(density));
    if (right && differsAt(data, slice, right, at)) square(at, side / 2, COLOUR.bad);
    else if (before && before[at] !== value) square(at, side / 4, COLOUR.plain);
  }
  // Chunk borders run through samples, and between cubes.
  const inset = world.cubes ? 0 : 0.5;
  pen.fillStyle = "#ffffff60";
  for (let k = 0; k < width; k++) {
    const [onX, onY] = onBorders(plus(min, new Vector3(k, k, 0)), world);
    if (onX) pen.fillRect((k + inset) * side, 0, 2, canvas.height);
    if (onY) pen.fillRect(0, (width - k - inset) * side, canvas.width, 2);
  }
  return canvas;
}

function reading({ data, meshes }: Moment, { before, after, materials }: Slice, at: number): string {
  const material = materials[at];
  if (!hasDensities(data) && after[at] !== null) return meshes.palette.name(material ?? 0);
  const name = material === undefined ? "" : `${meshes.palette.name(material)}, `;
  const was = before && before[at] !== after[at] ? `, was ${before[at]}` : "";
  return after[at] === null ? "not loaded, or not finite" : `${name}${after[at]}${was}`;
}

export function showSlice(panel: HTMLElement, moment: Moment): void {
  const slices = slicesOf(moment);
  const first = slices.actual ?? slices.expected;
  const min = first && place(first.min);
  panel.replaceChildren();
  if (!first || !min) return;
  const { width } = first;
  const readout = make("p", "readout");
  const read = (at: number) => {
    const cell = cellText(plus(min, new Vector3(at % width, Math.floor(at / width), 0)));
    const [actual, expected] = SIDES.map((side) => slices[side] && reading(moment, slices[side], at));
    const texts = [
      actual ?? "not read from the engine",
      ...(expected && expected !== actual ? [`expected ${expected}`] : []),
    ];
    readout.textContent = `${cell}: ${texts.join("; ")}`;
  };
  read(Math.floor(first.after.length / 2));
  const figures = SIDES.flatMap((side) => {
    const slice = slices[side];
    if (!slice) return [];
    const canvas = paint(moment, slice, min, side === "actual" ? slices.expected : null);
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      const index = (offset: number) =>
        Math.max(0, Math.min(width - 1, Math.floor((offset / canvas.clientWidth) * width)));
      read((width - 1 - index(offsetY)) * width + index(offsetX));
    });
    return [make("figure", "", make("figcaption", "", moment.data.reference ? side : ""), canvas)];
  });
  const legend = `x runs across and y up. Blue is air, grey is not loaded, and lines are chunk borders. A white dot has just changed${figures.length > 1 ? ", and a red dot is wrong" : ""}.`;
  panel.append(
    make("h2", "", `Slice through ${first.middle}`),
    readout,
    make("div", "pair", ...figures),
    make("p", "dim", legend),
  );
}
