// Where the page's chunks are.

import { Vector3 } from "three";
import type { Data } from "./data";
import { type Box, chunkBox, middle, minus, type Place } from "./place";

const boxes = new Map<number, Box | null>();

export function boxOfChunk(data: Data, id: number): Box | null {
  if (!boxes.has(id)) boxes.set(id, chunkBox(data.chunks[id] ?? "", data.world));
  return boxes.get(id) ?? null;
}

/** The chunk that holds a place, and those around it. */
export function chunksAround(data: Data, at: Place): number[] {
  const reach = new Vector3().setScalar(1.5 * data.world.chunk);
  return [...data.chunks.keys()].filter((id) => {
    const bounds = boxOfChunk(data, id);
    const offset = bounds && minus(middle(bounds), at);
    return offset?.clone().clamp(reach.clone().negate(), reach).equals(offset);
  });
}
