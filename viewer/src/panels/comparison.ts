// The words around the view: what each side shows, and what the violation says of it.

import type { Data, Side } from "../data";
import { byId, make } from "../dom";
import { figure } from "../figures";
import type { Moment } from "../moment";
import type { State } from "../timeline";
import type { Marks } from "../violation/mark";

function source({ actual, reference, is_whole, has_own_ground }: Data, side: Side): string {
  if (actual.terrain === "unknown") return "the engine's answers, without its terrain";
  if (side === "expected") {
    if (!reference) return "the same terrain";
    return has_own_ground ? "its voxels, meshed by redig" : "what it should draw";
  }
  if (actual.terrain === "voxels") return "the engine's voxels, meshed by redig";
  if (is_whole && actual.terrain === "stages") return "the engine's answers, on redig's terrain";
  return reference ? "what the engine draws" : "what the reference engine draws";
}

function isEmpty({ chunks, fixed, objects, step }: State): boolean {
  return (
    fixed.size + objects.length + step.tiles.length === 0 && [...chunks.values()].every(([, , mesh]) => mesh === null)
  );
}

export function showComparison(moment: Moment, marks: Marks | null, sides: readonly Side[]): void {
  const { data, states, terrain, violation } = moment;
  const later = terrain.actual.step;
  const when = later === states.actual.step ? "" : later.is_implied ? ", once settled" : `, after line ${later.line}`;
  const isBlank = (side: Side) => data.actual.terrain !== "unknown" && isEmpty(terrain[side]);
  const heading = (side: Side) => {
    const name = sides.length === 1 ? "Terrain" : side === "actual" ? "Actual" : "Expected";
    const words = `${source(data, side)}${when}${isBlank(side) ? ": nothing" : ""}`;
    return make("h2", sides.length === 1 ? "" : side, `${name} `, make("small", "", words));
  };
  byId("headings").replaceChildren(...sides.map(heading));
  byId("captions").replaceChildren(...(violation ? sides.map((side) => make("p", side, violation[side])) : []));
  byId("figure").replaceChildren(...(violation && marks ? figure(moment, violation, marks) : []));
}
