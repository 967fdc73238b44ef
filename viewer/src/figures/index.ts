// The figure under the view, for what a picture of the terrain cannot show.

import type { Violation } from "../data";
import { extent } from "../layers/shapes";
import type { Moment } from "../moment";
import type { Marks } from "../violation/mark";
import { poolFigure } from "./pool";
import { samplesFigure } from "./samples";
import { comparisonTable } from "./table";
import { historyTable, markedTable, queueTable, walkTable } from "./work";

const OF_VOXELS = ["field", "round-trip", "generation", "durability"];

function detailed(moment: Moment, violation: Violation): HTMLElement[] {
  const { code, invariant, stage, shape, moved_by, place, actual, expected } = violation;
  const { data } = moment;
  // These compare runs of a moved or reordered log, and the page has only the log's own.
  if (moved_by !== null || invariant === "order-independence") return [];
  const cell = shape && shape.kind !== "chunk" && shape.kind !== "ray" ? extent(shape, data.world)?.[0] : null;
  // Only the violation knows what this cell should hold.
  if (cell && data.has_own_ground && OF_VOXELS.includes(invariant))
    return comparisonTable("The wrong voxel", "place", [{ name: place, actual, expected }]);
  if (cell && (stage === "diff" || data.is_whole)) return samplesFigure(moment, cell);
  if (data.is_whole || !data.reference) return [];
  const chunk = shape?.kind === "chunk" ? data.chunks.indexOf(shape.chunk) : -1;
  if (/^pool\.(overlap|overwritten|bytes|groups|refused)/.test(code)) return poolFigure(moment);
  if (code.startsWith("hex-picking.walk")) return walkTable(moment);
  const named = chunk < 0 ? [] : [chunk];
  if (code === "marking.region" || invariant === "extreme-regions") return markedTable(moment, "covered", named);
  if (invariant === "marking" && code !== "marking.count") return markedTable(moment, "marked", named);
  if (invariant === "nearest-first" || code === "no-livelock.queue") return queueTable(moment);
  return chunk >= 0 && (stage === "drain" || stage === "mark") ? historyTable(moment, chunk) : [];
}

/** Where neither a figure nor the marks can show a difference, it is stated in a table. */
export function figure(moment: Moment, violation: Violation, marks: Marks): HTMLElement[] {
  const elements = detailed(moment, violation);
  if (elements.length > 0 || marks.all.some(({ side }) => side !== "both")) return elements;
  const { code, actual, expected } = violation;
  return comparisonTable("What differs", "check", [{ name: code, actual, expected }]);
}
