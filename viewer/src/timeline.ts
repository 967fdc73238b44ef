// The state of the world at a step, from the changes that the steps up to it hold.

import type { ChunkRow, Frustum, Shape, Step, Tile, Track, Violation } from "./data";

/** A chunk is `due` if a whole engine has been read there, and must draw it. */
export const STATES = { loaded: 1, dirty: 2, inFlight: 4, uploading: 8, due: 16 } as const;

export interface State {
  step: Step;
  chunks: Map<number, ChunkRow>;
  frustum: Frustum | null;
  nodes: [box: number, depth: number][];
  objects: [box: number, name: string][];
  fixed: Map<string, Tile>;
  /** The last step that has a slice. */
  sliced: Step | null;
}

/** `index` must be that of a step. */
export function stateAt(track: Track, index: number): State {
  const step = track.steps[index];
  if (!step) throw new Error(`there is no step ${index}`);
  const state: State = {
    step,
    chunks: new Map(),
    frustum: null,
    nodes: [],
    objects: [],
    fixed: new Map(),
    sliced: null,
  };
  for (const earlier of track.steps.slice(0, index + 1)) {
    const { chunks, frustum, nodes, objects, fixed } = earlier;
    if (earlier.slice) state.sliced = earlier;
    for (const row of chunks) {
      if (row[1] === 0 && row[2] === null) state.chunks.delete(row[0]);
      else state.chunks.set(row[0], row);
    }
    for (const tile of fixed) state.fixed.set(tile.hex, tile);
    state.frustum = frustum ?? state.frustum;
    state.nodes = nodes ?? state.nodes;
    state.objects = objects ?? state.objects;
  }
  return state;
}

/** The step of another replay of the same log that goes with `step`. Its settles may take other frames. */
export function counterpart(track: Track, step: Step): number {
  return track.steps.findIndex((other, at) => {
    const last = track.steps[at + 1]?.ordinal !== other.ordinal;
    return other.ordinal === step.ordinal && (last || (other.part ?? 0) >= (step.part ?? Infinity));
  });
}

/** The last step of an operation, or of the nearest one before it that the page shows. */
export function stepOfOrdinal(track: Track, ordinal: number): number {
  return Math.max(
    0,
    track.steps.findLastIndex((step) => step.ordinal <= ordinal && !step.is_implied),
  );
}

/** A violation's ray may end sooner than the one that was cast. */
function casts({ ray }: Step, shape: Shape | null): boolean {
  if (!ray || shape?.kind !== "ray") return false;
  const isParallel = ray.dir.every((axis, at) => Math.abs(axis - (shape.dir[at] ?? 0)) < 1e-9);
  return isParallel && ray.from === shape.from && ray.max >= shape.max * (1 - 1e-9);
}

/** The step at which a violation showed. On the last line, that may be a settle or a query that the replay adds. */
export function stepOfViolation({ steps }: Track, { line, ordinal, op, frame, shape }: Violation): number {
  const isOwn = (step: Step) => step.line === line || step.ordinal === ordinal;
  const tests = [
    (step: Step) => isOwn(step) && step.op === op && step.frame >= frame && casts(step, shape),
    (step: Step) => isOwn(step) && step.op === op && step.frame >= frame,
    (step: Step) => isOwn(step) && step.frame >= frame,
  ];
  const found = tests.map((test) => steps.findIndex(test)).find((index) => index >= 0);
  return (
    found ??
    Math.max(
      0,
      steps.findLastIndex((step) => step.line <= line),
    )
  );
}

export function drawnMesh(state: State, chunk: number): number | null {
  return state.chunks.get(chunk)?.[2] ?? null;
}

export function flagsOf(state: State, chunk: number): number {
  return state.chunks.get(chunk)?.[1] ?? 0;
}
