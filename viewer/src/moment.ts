// All that the page shows of one step, on both sides.

import type { Data, Said, Side, Step, Track, Violation } from "./data";
import type { Meshes } from "./meshes";
import { counterpart, drawnMesh, flagsOf, STATES, type State, stateAt } from "./timeline";

export type States = Record<Side, State>;

export interface Moment {
  data: Data;
  meshes: Meshes;
  index: number;
  states: States;
  /** The states whose meshes are drawn. At a violation they may be later, when its chunks have been remeshed. */
  terrain: States;
  /** The chosen violation, if this is its step. */
  violation: Violation | null;
}

/** Whether the actual side has only the chunks that redig has read from a whole engine. */
function isRead({ actual }: Data): boolean {
  return actual.terrain === "drawn" || actual.terrain === "voxels";
}

function referenceState(reference: Track, step: Step): State | null {
  const index = counterpart(reference, step);
  if (index >= 0) return stateAt(reference, index);
  if (!step.is_implied || !reference.steps.at(-1)?.is_implied) return null;
  // Only a whole engine is asked again after the log's end. The reference's answer is then in that engine's step.
  const said = step.said.filter(({ by }) => by === "reference").map((each): Said => ({ ...each, by: "answer" }));
  return { ...stateAt(reference, reference.steps.length - 1), step: { ...step, said } };
}

/** Where no reference has replayed the log, both sides have the same state. */
export function statesAt(data: Data, index: number): States {
  const actual = stateAt(data.actual, index);
  const expected = data.reference && referenceState(data.reference, actual.step);
  if (!expected || !isRead(data)) return { actual, expected: expected ?? actual };
  const isCovered = (id: number) => flagsOf(actual, id) & STATES.due || drawnMesh(actual, id) !== null;
  return { actual, expected: { ...expected, chunks: new Map([...expected.chunks].filter(([id]) => isCovered(id))) } };
}

/** A whole engine is free to load more than the reference does, and nothing is expected of those chunks. */
export function isSpare({ data, terrain }: Moment, chunk: number): boolean {
  const isLoaded = (side: Side) => (flagsOf(terrain[side], chunk) & STATES.loaded) !== 0;
  return isRead(data) && isLoaded("actual") && !isLoaded("expected");
}

/** Whether the expected side's answers come from somewhere other than the engine. */
export function knowsAnswers({ is_whole, has_own_ground }: Data): boolean {
  return !(is_whole && has_own_ground);
}

export function opposite(side: Side): Side {
  return side === "actual" ? "expected" : "actual";
}
