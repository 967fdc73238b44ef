// The terrain, and the chunks by state.

import { type Intersection, type Material, MeshBasicMaterial, Vector3 } from "three";
import { boxOfChunk } from "../chunks";
import type { Side } from "../data";
import { COLOUR } from "../dom";
import { ground, type TerrainMesh } from "../meshes";
import type { Moment } from "../moment";
import { cellText, middle, plus } from "../place";
import { drawnMesh, flagsOf, STATES } from "../timeline";
import type { Picked, Sketch } from "../view/sketch";
import { faceCorners } from "./shapes";
import type { Switches } from "./switches";

/** Only the nearest chunks are outlined, or the lines would hide the ground. */
const MAX_OUTLINED = 300;
const MAX_CHUNKS = 6000;

const looks = (cubes: boolean) => ({
  solid: ground(null, 1, cubes),
  faint: ground(null, 0.35, cubes),
  coming: ground(COLOUR.inFlight, 0.4, cubes),
});
const SMOOTH = looks(false);
const CUBES = looks(true);
const GHOST = new MeshBasicMaterial({ color: "#0a8f45", wireframe: true });
const WALLS = [new Vector3(1, 0, 0), new Vector3(-1, 0, 0), new Vector3(0, 0, 1), new Vector3(0, 0, -1)];

/** The cube or the cell under the pointer. */
function identify(
  sketch: Sketch,
  { data, meshes }: Moment,
  chunk: number,
  mesh: TerrainMesh,
  hit: Intersection,
): Picked {
  const min = hit.point.clone().addScaledVector(hit.face?.normal ?? new Vector3(), -0.01);
  // The anchor need not be a whole cell, but the mesh's origin is.
  min.sub(hit.object.position).floor().add(hit.object.position);
  const material = mesh.materials[hit.face?.a ?? -1];
  const words = [
    `${data.world.cubes ? "cube" : "cell"} ${cellText(plus(sketch.anchor, min.clone().addScalar(0.5)))}`,
    ...(material === undefined ? [] : [meshes.palette.name(material)]),
    `in chunk ${data.chunks[chunk]}`,
  ];
  return { name: words.join(", "), outline: WALLS.map((out) => faceCorners(min, out)) };
}

export function drawChunks(
  sketch: Sketch,
  moment: Moment,
  side: Side,
  switches: Switches,
  centre: Vector3,
  range: number,
): void {
  const { data, meshes, states, terrain } = moment;
  const all = [states[side], terrain.actual, terrain.expected].flatMap(({ chunks }) => [...chunks.keys()]);
  const near = [...new Set(all)].flatMap((id) => {
    const bounds = boxOfChunk(data, id);
    const distance = bounds ? sketch.at(middle(bounds)).distanceTo(centre) : Infinity;
    return bounds && distance < range + data.world.chunk ? [{ id, bounds, distance }] : [];
  });
  near.sort((a, b) => a.distance - b.distance);

  const look = data.world.cubes ? CUBES : SMOOTH;
  for (const [rank, { id, bounds }] of near.slice(0, MAX_CHUNKS).entries()) {
    const origin = sketch.at(bounds[0]);
    const overlay = (other: number | null, material: Material) => {
      const mesh = other === drawn ? null : meshes.get(other);
      if (mesh) sketch.surface(mesh.geometry, material, origin);
    };
    const drawn = drawnMesh(terrain[side], id);
    const flags = flagsOf(states[side], id);
    const mesh = switches.on("terrain") ? meshes.get(drawn) : null;
    if (mesh) {
      const material = switches.on("through") ? look.faint : look.solid;
      sketch.surface(mesh.geometry, material, origin, (hit) => identify(sketch, moment, id, mesh, hit));
    }
    if (switches.on(flags & STATES.inFlight ? "inFlight" : "uploading"))
      overlay(states[side].chunks.get(id)?.[3] ?? null, look.coming);
    if (switches.on("reference")) overlay(drawnMesh(terrain.expected, id), GHOST);

    if (rank >= MAX_OUTLINED || flags === 0) continue;
    if (switches.on("borders")) sketch.box({ colour: COLOUR.dim, width: 1, opacity: 0.6 }, bounds);
    if (switches.on("drawn") && drawn !== null)
      sketch.box({ colour: COLOUR.drawn, width: 2 }, bounds, 0.01 * data.world.chunk);
    for (const [nth, name] of (["dirty", "inFlight", "uploading"] as const).entries()) {
      if (!switches.on(name) || !(flags & STATES[name])) continue;
      const inset = 0.015 * (nth + 2) * data.world.chunk;
      sketch.box({ colour: COLOUR[name], width: 2 }, bounds, inset);
      sketch.box({ colour: COLOUR[name], width: 1.5, over: true, opacity: 0.4 }, bounds, inset);
    }
  }
}
