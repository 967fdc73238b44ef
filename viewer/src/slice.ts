// The densities in one plane of z, through the current edit or the violation.

import { Vector3 } from "three";
import type { Fault, Slice, World } from "./data";
import { COLOUR, make } from "./dom";
import type { Palette } from "./materials";
import { box, cellText, onBorders, type Place, place, plus } from "./place";

const SIZE = 300;
/** Two right fields may differ by their rounding of each edit. */
const ALIKE = 0.02;

function shade(value: number | null): string {
  if (value === null) return "#ff00ff";
  const depth = Math.min(1, Math.abs(value) / 8);
  return value > 0 ? `hsl(32 45% ${58 - 28 * depth}%)` : `hsl(212 45% ${36 - 24 * depth}%)`;
}

function namedCell(fault: Fault | null, world: World): Place | null {
  const shape = fault?.shape;
  if (shape?.kind === "point") return place(shape.at);
  return world.cubes && (shape?.kind === "face" || shape?.kind === "box") ? (box(shape.bounds)?.[0] ?? null) : null;
}

export function showSlice(
  panel: HTMLElement,
  slice: Slice | null,
  reference: Slice | null,
  fault: Fault | null,
  world: World,
  palette: Palette,
): void {
  panel.replaceChildren();
  const min = slice && place(slice.min);
  if (!slice || !min) return;
  const { width, before, after, materials } = slice;
  const right = reference?.min === slice.min && reference.width === width ? reference.after : null;
  const side = Math.floor(SIZE / width);
  const canvas = Object.assign(make("canvas", ""), { width: side * width, height: side * width });
  const pen = canvas.getContext("2d");
  if (!pen) return;

  const corner = (at: number) => [(at % width) * side, (width - 1 - Math.floor(at / width)) * side] as const;
  const cell = (at: number) => plus(min, new Vector3(at % width, Math.floor(at / width), 0));
  const wrong = (at: number) =>
    right !== null &&
    (!(Math.abs((right[at] ?? Number.NaN) - (after[at] ?? Number.NaN)) <= ALIKE) ||
      reference?.materials[at] !== materials[at]);
  const named = namedCell(fault, world);
  let pointed = Math.floor(after.length / 2);
  for (const [at, value] of after.entries()) {
    const [x, y] = corner(at);
    const material = materials[at];
    Object.assign(pen, { fillStyle: material ? palette.colour(material) : shade(value) }).fillRect(x, y, side, side);
    if (wrong(at) || (before && before[at] !== value)) {
      const dot = wrong(at) ? side / 2.5 : side / 6;
      Object.assign(pen, { fillStyle: wrong(at) ? COLOUR.bad : COLOUR.plain }).fillRect(
        x + (side - dot) / 2,
        y + (side - dot) / 2,
        dot,
        dot,
      );
    }
    if (named && cellText(named) === cellText(cell(at))) pointed = at;
  }
  // Chunk borders run through samples, and between cubes.
  const inset = world.cubes ? 0 : 0.5;
  for (let k = 0; k < width; k++) {
    const [onX, onY] = onBorders(plus(min, new Vector3(k, k, 0)), world);
    pen.fillStyle = "#ffffff50";
    if (onX) pen.fillRect((k + inset) * side, 0, 1, canvas.height);
    if (onY) pen.fillRect(0, (width - k - inset) * side, canvas.width, 1);
  }
  Object.assign(pen, { strokeStyle: named ? COLOUR.bad : COLOUR.lit, lineWidth: 2 }).strokeRect(
    ...corner(pointed),
    side,
    side,
  );

  const readout = make("p", "dim");
  const read = (at: number) => {
    const was = before && before[at] !== after[at] ? `, was ${before[at]}` : "";
    const material = materials[at];
    const name = material === undefined ? "" : `${palette.name(material)}, `;
    readout.textContent = `${cellText(cell(at))}: ${name}${after[at] ?? "not finite"}${was}${right && right[at] !== after[at] ? `; reference ${right[at]}` : ""}`;
  };
  read(pointed);
  canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
    const [x = 0, y = 0] = [offsetX, offsetY].map((offset) =>
      Math.max(0, Math.min(width - 1, Math.floor((offset / canvas.clientWidth) * width))),
    );
    read((width - 1 - y) * width + x);
  });
  const legend = `x across, y up. ${materials.length > 0 ? "Blue is air" : "Brown is solid"}, and lines are chunk borders. A white dot has changed${right ? "; a red one is not the reference's" : ""}.`;
  panel.append(make("h2", "", `Density through ${slice.middle}`), canvas, readout, make("p", "dim", legend));
}
