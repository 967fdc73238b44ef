// The samples around a violation's cell, as numbers.

import { Vector3 } from "three";
import type { Side, Slice } from "../data";
import { make } from "../dom";
import type { Moment } from "../moment";
import { differsAt, slicesOf } from "../panels/slice";
import { coordinates, minus, type Place, place, plus } from "../place";
import { pair } from "./table";

const COLUMNS = [-3, -2, -1, 0, 1, 2, 3];
const ROWS = [2, 1, 0, -1, -2];

export function samplesFigure(moment: Moment, cell: Place): HTMLElement[] {
  const { actual, expected } = slicesOf(moment);
  const min = actual && place(actual.min);
  if (!actual || !expected || !min) return [];
  const slices: Record<Side, Slice> = { actual, expected };
  const offset = minus(cell, min).floor();
  const indexOf = (right: number, up: number) => (offset.y + up) * actual.width + offset.x + right;
  const isInside = offset.z === 0 && [offset.x, offset.y].every((at) => at >= 3 && at < actual.width - 3);
  // The violation's own sample counts as wrong however little it differs.
  const isWrong = (at: number) => differsAt(moment.data, actual, expected, at, at === indexOf(0, 0) ? 0 : undefined);
  if (!isInside || !isWrong(indexOf(0, 0))) return [];

  const namesMaterials = actual.materials[indexOf(0, 0)] !== expected.materials[indexOf(0, 0)];
  const sample = (side: Side, at: number) => {
    const density = slices[side].after[at] ?? null;
    const material = namesMaterials ? slices[side].materials[at] : undefined;
    const number =
      density === null
        ? "none"
        : String(Math.abs(density) < 1000 ? Number(density.toPrecision(4)) : Math.round(density));
    const element = make(
      "td",
      "",
      material === undefined || density === null ? number : moment.meshes.palette.name(material),
    );
    element.classList.toggle("solid", (density ?? 0) > 0);
    element.classList.toggle(side, isWrong(at));
    element.classList.toggle("named", at === indexOf(0, 0));
    return element;
  };
  const coordinate = (right: number, up: number) => coordinates(plus(cell, new Vector3(right, up, 0)));
  const heading = (axis: string, value: bigint) => {
    const text = String(value);
    return make("th", "", text.length > 5 ? `…${text.slice(-4)}` : `${axis} ${text}`);
  };
  const table = (side: Side) => {
    const head = make("tr", "", make("th", ""), ...COLUMNS.map((right) => heading("x", coordinate(right, 0)[0])));
    const rows = ROWS.map((up) =>
      make("tr", "", heading("y", coordinate(0, up)[1]), ...COLUMNS.map((right) => sample(side, indexOf(right, up)))),
    );
    return [make("table", "samples", head, ...rows)];
  };
  return [
    make("h2", "", `The ${namesMaterials ? "materials" : "densities"} at z = ${coordinate(0, 0)[2]}`),
    pair(table),
  ];
}
