// The step at which a player would see a violation. A chunk that was not marked looks wrong only after the remesh.

import { chunksAround } from "../chunks";
import type { Data, Track, Violation } from "../data";
import { extent } from "../layers/shapes";
import { type States, statesAt } from "../moment";
import { middle } from "../place";
import { counterpart, drawnMesh, STATES } from "../timeline";

const PENDING = STATES.dirty | STATES.inFlight | STATES.uploading;

/** For each step, whether none of some chunks has work pending. */
function idleSteps({ steps }: Track, chunks: Set<number>): boolean[] {
  const pending = new Set<number>();
  return steps.map((step) => {
    for (const [chunk, flags] of step.chunks) {
      if (flags & PENDING && chunks.has(chunk)) pending.add(chunk);
      else pending.delete(chunk);
    }
    return pending.size === 0;
  });
}

/** `now` holds the states at the violation's own step, which has that index. */
export function outcome(data: Data, violation: Violation, index: number, now: States): States {
  const { actual, reference } = data;
  const { ray, tool } = now.actual.step;
  // A ray is judged against the meshes of its own moment.
  if (ray) return now;
  const shape = violation.moved_by === null ? (violation.shape ?? tool) : tool;
  const bounds = shape && extent(shape, data.world);
  const near = new Set(bounds ? chunksAround(data, middle(bounds)) : data.chunks.keys());
  const isIdle = idleSteps(actual, near);
  const isOtherIdle = reference && idleSteps(reference, near);
  const idle = actual.steps.findIndex((step, at) => {
    // A settle counts even if it leaves chunks dirty, since the queue may have lost them.
    const isSettled = step.op === "settle" && step.part === null;
    // A whole engine does not tell what work it has pending.
    const isDone = !data.is_whole && isIdle[at] && (!reference || isOtherIdle?.[counterpart(reference, step)]);
    return at >= index && (isSettled || isDone);
  });
  if (idle <= index) return now;
  const later = statesAt(data, idle);
  const differ = ({ actual, expected }: States) =>
    [...near].some((id) => drawnMesh(actual, id) !== drawnMesh(expected, id));
  // Some faults, such as a wrong order of work, show only until the work is done.
  return !data.is_whole && differ(now) && !differ(later) ? now : later;
}
