// The terrain, the reference's where that differs, and the chunks by state.

import { type Material, Mesh, MeshBasicMaterial, type Vector3 } from "three";
import { COLOUR } from "../dom";
import { ground, type Meshes } from "../meshes";
import { type Box, chunkBox, middle } from "../place";
import type { Sketch } from "../sketch";
import { STATES } from "../timeline";
import type { Moment } from "./moment";
import type { Switches } from "./switches";

/** Only the nearest chunks are outlined, or the lines would hide the ground. */
const MAX_OUTLINED = 300;
const MAX_MESHES = 6000;

const looks = (cubes: boolean) => ({
  solid: ground(null, 1, cubes),
  faint: ground(null, 0.35, cubes),
  coming: ground(COLOUR.inFlight, 0.4, cubes),
});
const SMOOTH = looks(false);
const CUBES = looks(true);
const GHOST = new MeshBasicMaterial({ color: COLOUR.good, wireframe: true, transparent: true, opacity: 0.45 });

const boxes = new Map<number, Box | null>();

export function drawChunks(
  sketch: Sketch,
  { data, state, reference }: Moment,
  meshes: Meshes,
  switches: Switches,
  centre: Vector3,
  range: number,
): void {
  const near = [...new Set([...state.chunks.keys(), ...(reference?.chunks.keys() ?? [])])].flatMap((id) => {
    const bounds = boxes.get(id) ?? chunkBox(data.chunks[id] ?? "", data.world);
    boxes.set(id, bounds);
    const distance = bounds ? sketch.at(middle(bounds)).distanceTo(centre) : Infinity;
    return bounds && distance < range + data.world.chunk ? [{ id, bounds, distance }] : [];
  });
  near.sort((a, b) => a.distance - b.distance);

  const look = data.world.cubes ? CUBES : SMOOTH;
  let placed = 0;
  for (const [rank, { id, bounds }] of near.entries()) {
    const [, flags = 0, drawn = null, coming = null] = state.chunks.get(id) ?? [];
    const show = (mesh: number | null, material: Material) => {
      const geometry = mesh === null || placed >= MAX_MESHES ? null : meshes.get(mesh);
      if (!geometry) return;
      const object = new Mesh(geometry, material);
      object.position.copy(sketch.at(bounds[0]));
      sketch.group.add(object);
      placed++;
    };
    if (switches.on("terrain")) show(drawn, switches.on("through") ? look.faint : look.solid);
    if (switches.on(flags & STATES.inFlight ? "inFlight" : "uploading") && coming !== drawn) show(coming, look.coming);
    const right = reference?.chunks.get(id)?.[2] ?? null;
    if (switches.on("reference") && right !== drawn) show(right, GHOST);

    if (rank >= MAX_OUTLINED || flags === 0) continue;
    if (switches.on("borders")) sketch.box({ colour: COLOUR.dim, width: 1, opacity: 0.35 }, bounds);
    if (switches.on("drawn") && drawn !== null)
      sketch.box({ colour: COLOUR.drawn, width: 1.5 }, bounds, 0.01 * data.world.chunk);
    for (const [nth, name] of (["dirty", "inFlight", "uploading"] as const).entries()) {
      if (!switches.on(name) || !(flags & STATES[name])) continue;
      // Once more through the ground, and faintly.
      for (const over of [false, true]) {
        sketch.box(
          { colour: COLOUR[name], width: 1.5, over, opacity: over ? 0.3 : 1 },
          bounds,
          0.015 * (nth + 2) * data.world.chunk,
        );
      }
    }
  }
}
