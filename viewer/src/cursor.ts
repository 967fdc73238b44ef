// Where the reader is: a step, a line and a violation. The page's address keeps them.

import type { Data, Line } from "./data";
import { stepOfOrdinal, stepOfViolation } from "./timeline";

export interface Cursor {
  index: number;
  /** It differs from the step's own line for a remark, and for an operation that the page leaves out. */
  line: number;
  /** The number of the chosen violation, from 0. */
  chosen: number;
}

/** The listed line that has a number, or else the nearest above it. */
export function listedLine({ lines }: Data, line: number): Line | undefined {
  return lines.findLast(([own]) => own <= line);
}

export function atStep(data: Data, wanted: number, chosen: number): Cursor {
  const index = Math.max(0, Math.min(data.actual.steps.length - 1, wanted));
  const step = data.actual.steps[index];
  return { index, line: step?.line ?? 1, chosen };
}

export function atViolation(data: Data, chosen: number): Cursor {
  const violation = data.violations[chosen];
  if (!violation) return atStep(data, Infinity, 0);
  return { index: stepOfViolation(data.actual, violation), line: violation.line, chosen };
}

/** A line that has a violation shows that. */
export function atLine(data: Data, wanted: number, chosen: number): Cursor {
  const line = Math.max(1, Math.min(data.last_line, wanted));
  const index = stepOfOrdinal(data.actual, listedLine(data, line)?.[1] ?? 0);
  const isHere = (number: number) => data.violations[number]?.line === line;
  const own = [chosen, ...data.violations.keys()].find(isHere);
  const violation = own === undefined ? null : atViolation(data, own);
  return violation && !data.actual.steps[violation.index]?.is_implied ? violation : { index, line, chosen };
}

export function toAddress({ index, line, chosen }: Cursor): string {
  return `#line=${line}&step=${index + 1}${chosen > 0 ? `&violation=${chosen + 1}` : ""}`;
}

/** Any of the three may be left out. With none, the page opens on its first violation. */
export function fromAddress(data: Data, hash: string): Cursor {
  const fields = new URLSearchParams(hash.slice(1));
  const [line, step, violation] = ["line", "step", "violation"].map((name) => {
    const text = fields.get(name) ?? "";
    return /^[1-9]\d*$/.test(text) ? Number(text) : undefined;
  });
  const chosen = violation && violation <= data.violations.length ? violation - 1 : 0;
  if (!step) return line ? atLine(data, line, chosen) : atViolation(data, chosen);
  const cursor = atStep(data, step - 1, chosen);
  return line ? { ...cursor, line: Math.min(line, data.last_line) } : cursor;
}
