// Tables of what the marker, the queue, the jobs and a hex walk did.

import type { Data, Side, Step, Track, Work } from "../data";
import type { Moment } from "../moment";
import { flagsOf, STATES, type State, stateAt } from "../timeline";
import { comparisonTable, MAX_ROWS, type Row } from "./table";

/** How many operations before a violation a chunk's history starts. */
const HISTORY = 8;

function chunksOf({ step }: State, action: Work["action"]): number[] {
  return step.work.filter((work) => work.action === action).map(({ chunk }) => chunk);
}

function trackOf({ actual, reference }: Data, side: Side): Track {
  return side === "actual" ? actual : (reference ?? actual);
}

function byChunk({ data }: Moment, chunks: number[], say: (side: Side, chunk: number) => string): Row[] {
  return [...new Set(chunks)].map((chunk) => ({
    name: data.chunks[chunk] ?? "",
    actual: say("actual", chunk),
    expected: say("expected", chunk),
  }));
}

/** The chunks that an edit marked, or that the marker gave for a region. */
export function markedTable(moment: Moment, action: "marked" | "covered", named: number[]): HTMLElement[] {
  const { actual, expected } = moment.states;
  const isCut = actual.step.has_more_work || expected.step.has_more_work;
  const chunks = isCut ? named : [...named, ...chunksOf(expected, action), ...chunksOf(actual, action)];
  const rows = byChunk(moment, chunks, (side, chunk) =>
    chunksOf(moment.states[side], action).includes(chunk) ? "marked" : "not marked",
  );
  if (rows.length === 0) return [];
  return comparisonTable(`The chunks that line ${actual.step.line} marked for remeshing`, "chunk", rows);
}

/** Whether a chunk stays dirty in every step after one. */
function staysDirty({ steps }: Track, after: Step, chunk: number): boolean {
  const later = steps.slice(steps.indexOf(after) + 1);
  return later.every(({ chunks }) => chunks.every(([id, flags]) => id !== chunk || flags & STATES.dirty));
}

/** The reference's state in the same frame. Its settle may go on for longer. */
function inSameFrame({ data: { reference }, states }: Moment): State {
  const { ordinal, frame } = states.actual.step;
  const index = reference?.steps.findIndex((step) => step.ordinal === ordinal && step.frame === frame) ?? -1;
  return reference && index >= 0 ? stateAt(reference, index) : states.expected;
}

export function queueTable(moment: Moment): HTMLElement[] {
  const states = { ...moment.states, expected: inSameFrame(moment) };
  const { actual, expected } = states;
  const waiting = (state: State) => [...state.chunks.keys()].filter((chunk) => flagsOf(state, chunk) & STATES.dirty);
  const chunks = [expected, actual].flatMap((state) => [...chunksOf(state, "taken"), ...waiting(state)]);
  const rows = byChunk(moment, chunks, (side, chunk) => {
    const state = states[side];
    const turn = chunksOf(state, "taken").indexOf(chunk);
    if (turn >= 0) return `taken, number ${turn + 1}`;
    if (!(flagsOf(state, chunk) & STATES.dirty)) return state.step.has_more_work ? "taken" : "not queued";
    return staysDirty(trackOf(moment.data, side), state.step, chunk) ? "never taken" : "waiting";
  });
  return comparisonTable(`The chunks that the queue gave in frame ${actual.step.frame}`, "chunk", rows);
}

function workText({ action, job }: Work): string {
  return job === null ? action : `job ${job} ${action}`;
}

/** What became of one chunk in each operation up to the violation's. */
export function historyTable({ data, states }: Moment, chunk: number): HTMLElement[] {
  const last = states.actual.step.ordinal;
  const say = (side: Side, ordinal: number) => {
    const work = trackOf(data, side)
      .steps.filter((step) => step.ordinal === ordinal)
      .flatMap((step) => step.work);
    const own = work.filter((each) => each.chunk === chunk && !["taken", "covered"].includes(each.action));
    return [...new Set(own.map(workText))].join(", ") || "nothing";
  };
  const recent = data.actual.steps.filter(
    ({ ordinal, part }) => ordinal <= last && ordinal > last - HISTORY && part === null,
  );
  const name = ({ is_implied, line, op }: Step) => (is_implied ? `final ${op}` : `line ${line}: ${op}`);
  const rows = recent
    .map((step) => ({ name: name(step), actual: say("actual", step.ordinal), expected: say("expected", step.ordinal) }))
    .filter((row) => row.actual !== "nothing" || row.expected !== "nothing");
  return rows.length > 0 ? comparisonTable(`What became of chunk ${data.chunks[chunk]}`, "operation", rows) : [];
}

export function walkTable({ states: { actual, expected } }: Moment): HTMLElement[] {
  const length = Math.min(MAX_ROWS, Math.max(actual.step.walk.length, expected.step.walk.length));
  const rows = Array.from({ length }, (_, at) => ({
    name: String(at + 1),
    actual: actual.step.walk[at] ?? "the walk has ended",
    expected: expected.step.walk[at] ?? "the walk has ended",
  }));
  return comparisonTable("The first hexes that the ray walked over", "step", rows);
}
