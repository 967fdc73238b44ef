// The state of the world at a step, from the changes that the steps up to it hold.

import type { ChunkRow, Fault, Frustum, Step, Tile, Track } from "./data";

export const STATES = { dirty: 2, inFlight: 4, uploading: 8 } as const;

export interface State {
  step: Step;
  chunks: Map<number, ChunkRow>;
  frustum: Frustum | null;
  nodes: [box: number, depth: number][];
  objects: [box: number, name: string][];
  fixed: Map<string, Tile>;
}

export function stateAt(track: Track, index: number): State | null {
  const step = track.steps[index];
  if (!step) return null;
  const state: State = { step, chunks: new Map(), frustum: null, nodes: [], objects: [], fixed: new Map() };
  for (const { chunks, frustum, nodes, objects, fixed } of track.steps.slice(0, index + 1)) {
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

/** The first step of a line, or of the nearest line above it that is shown, from a frame on. */
export function stepOf(track: Track, line: number, frame: number): number {
  const last = Math.max(
    0,
    track.steps.findLastIndex((step) => step.line <= line),
  );
  const first = track.steps.findIndex((step) => step.line === track.steps[last]?.line && step.frame >= frame);
  return first < 0 ? last : first;
}

export function faultStep(track: Track, fault: Fault): number {
  return stepOf(track, fault.line, fault.frame);
}

export function stateWords(row: ChunkRow | undefined): string {
  if (!row) return "not loaded";
  const [, flags, drawn] = row;
  const words = [
    flags & 1 ? "" : "not loaded",
    flags & STATES.dirty ? "dirty" : "",
    flags & STATES.inFlight ? "in flight" : "",
    flags & STATES.uploading ? "uploading" : "",
  ].filter(Boolean);
  return words.join(", ") || (drawn === null ? "clean and empty" : "clean");
}
