// The least that a game on noa supplies: blocks, and the voxels of each chunk that noa asks for.

import { Mesh } from "@babylonjs/core/Meshes/mesh";
import { Engine } from "noa-engine";

export const BLOCKS = [
  { name: "stone" },
  { name: "dirt" },
  { name: "glass", opaque: false },
  { name: "ice", opaque: false },
  { name: "water", opaque: false, pickable: false },
  { name: "plant", opaque: false, pickable: false, cube: false },
];

export class Game {
  /** Ticks until a chunk's voxels arrive, as from a worker or a server. */
  delay = 0;
  /** @type {{ticks: number, send: () => void}[]} */
  requests = [];

  /**
   * @param {number} chunkSize
   * @param {(y: number) => number} terrain the block at each height
   */
  constructor(chunkSize, terrain) {
    resetScans();
    const options = { silent: true, silentBabylon: true, skipDefaultHighlighting: true, playerShadowComponent: false };
    const noa = new Engine({ ...options, chunkSize, manuallyControlChunkLoading: true });
    this.noa = noa;
    // The player stays where it is put.
    noa.entities.removeComponent(noa.playerEntity, "receivesInputs");
    noa.entities.removeComponent(noa.playerEntity, "movement");
    noa.entities.removeComponent(noa.playerEntity, "physics");
    BLOCKS.forEach(({ name, opaque = true, pickable = true, cube = true }, at) => {
      // A vertex's colour is this times its occlusion, so it tells both.
      noa.registry.registerMaterial(name, { color: [(at + 1) / 8, 1, 0, opaque ? 1 : 0.5] });
      const look = cube ? { material: name } : { blockMesh: new Mesh(name, noa.rendering.getScene()) };
      noa.registry.registerBlock(at + 1, { ...look, opaque, solid: pickable, fluid: name === "water" });
    });

    /** noa edits these in place. @type {Map<string, Uint16Array>} */
    const stored = new Map();
    noa.world.on("worldDataNeeded", (id, voxels, _x, y) => {
      const send = () => {
        const made = () =>
          voxels.data.map((/** @type {number} */ _, /** @type {number} */ at) =>
            terrain(y + (Math.floor(at / chunkSize) % chunkSize)),
          );
        voxels.data = stored.get(id) ?? made();
        stored.set(id, voxels.data);
        noa.world.setChunkData(id, voxels);
      };
      this.requests.push({ ticks: this.delay, send });
    });
  }

  /** noa would ask again for a chunk that it has. @param {[number, number, number]} cell */
  load(cell) {
    const world = this.noa.world;
    const [i, j, k] = world._coordsToChunkIndexes(...cell);
    if (!world._chunksKnown.includes(i, j, k) || world._chunksToRemove.includes(i, j, k))
      world.manuallyLoadChunk(...cell);
  }

  tick() {
    this.noa.tick(33);
    const due = this.requests.filter((request) => request.ticks-- === 0);
    this.requests = this.requests.filter((request) => request.ticks >= 0);
    for (const request of due) request.send();
    this.noa.world.render();
  }

  /** The meshes of the terrain in Babylon's scene. */
  meshes() {
    return this.noa.rendering.getScene().meshes.filter((mesh) => mesh.metadata?.noa_chunk_terrain_mesh);
  }

  faces() {
    return this.meshes().reduce((count, mesh) => count + mesh.getTotalIndices() / 6, 0);
  }

  /** noa finds its work by scanning a part of its chunks each tick, so it is idle only when a whole scan finds none. */
  settle() {
    const world = this.noa.world;
    const queues = [world._chunksToRequest, world._chunksToRemove, world._chunksToMesh, world._chunksToMeshFirst];
    this.delay = 0;
    for (const request of this.requests) request.ticks = 0;
    let idle = 0;
    const note = () => (idle = 0);
    const events = ["worldDataNeeded", "chunkBeingRemoved"];
    for (const event of events) world.on(event, note);
    while (idle < 12 + Math.max(world._chunksKnown.count() / 50, world._chunksSortedLocs.count() / 20)) {
      idle = this.requests.length || queues.some((queue) => !queue.isEmpty()) ? 0 : idle + 1;
      this.tick();
    }
    for (const event of events) world.off(event, note);
  }
}
