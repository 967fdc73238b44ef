// The two layouts of a figure: a table with a column for each side, and two pictures side by side.

import { SIDES, type Side } from "../data";
import { make } from "../dom";

export const MAX_ROWS = 6;

export type Row = { name: string } & Record<Side, string>;

/** Where there are too many rows, those that differ are kept. */
export function comparisonTable(title: string, heading: string, rows: Row[]): HTMLElement[] {
  const differs = (row: Row) => row.actual !== row.expected;
  const kept = new Set([...rows.filter(differs), ...rows.filter((row) => !differs(row))].slice(0, MAX_ROWS));
  const body = rows
    .filter((row) => kept.has(row))
    .map((row) =>
      make("tr", "", make("td", "", row.name), ...SIDES.map((side) => make("td", differs(row) ? side : "", row[side]))),
    );
  const head = make("tr", "", ...[heading, ...SIDES].map((text) => make("th", "", text)));
  const more = rows.length > kept.size ? [make("p", "dim", `${rows.length - kept.size} more rows are left out.`)] : [];
  return [make("h2", "", title), make("table", "rows", head, ...body), ...more];
}

export function pair(draw: (side: Side) => HTMLElement[]): HTMLElement {
  const half = (side: Side) => make("figure", "", make("figcaption", side, side), ...draw(side));
  return make("div", "pair", ...SIDES.map(half));
}
