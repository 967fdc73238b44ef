// All that the page shows of one step, on both sides.

import type { Data, Side, Violation } from "./data";
import type { Meshes } from "./meshes";
import { counterpart, type State, stateAt } from "./timeline";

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

/** Where no reference has replayed the log, both sides have the same state. */
export function statesAt({ actual, reference }: Data, index: number): States {
  const state = stateAt(actual, index);
  const other = reference ? counterpart(reference, state.step) : -1;
  return { actual: state, expected: reference && other >= 0 ? stateAt(reference, other) : state };
}

export function opposite(side: Side): Side {
  return side === "actual" ? "expected" : "actual";
}
