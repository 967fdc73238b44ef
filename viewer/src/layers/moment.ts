// What every layer draws from.

import type { Data } from "../data";
import type { State } from "../timeline";

export interface Moment {
  data: Data;
  state: State;
  /** The reference at the same step, if that is another engine. */
  reference: State | null;
}
