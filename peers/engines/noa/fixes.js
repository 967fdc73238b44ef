// A fix for each finding. It proves the cause, and lets a campaign look past the bug without a waiver that would hide others.

/** @type {Record<string, (noa: import("noa-engine").Engine) => void>} */
export const FIXES = {
  "tick-with-no-chunks"({ world }) {
    const tick = world.tick.bind(world);
    world.tick = () => {
      const isEmpty = world._chunksKnown.isEmpty();
      tick();
      if (isEmpty) resetScans();
    };
  },

  "border-face-stale"({ world }) {
    const set = world.setBlockID.bind(world);
    world.setBlockID = (id = 0, x = 0, y = 0, z = 0) => {
      set(id, x, y, z);
      remesh(world._getChunkByCoords(x + 1, y, z));
      remesh(world._getChunkByCoords(x, y + 1, z));
      remesh(world._getChunkByCoords(x, y, z + 1));
    };
  },

  "empty-chunk-not-meshed"({ world }) {
    const set = world.setChunkData.bind(world);
    world.setChunkData = (id, ...rest) => {
      set(id, ...rest);
      const [i = 0, j = 0, k = 0] = id.split("|").map(Number);
      remesh(world._storage.getChunkByIndexes(i, j, k));
    };
  },

  "load-after-unload-lost"({ world }) {
    const load = world.manuallyLoadChunk.bind(world);
    world.manuallyLoadChunk = (x = 0, y = 0, z = 0) => {
      const [i = 0, j = 0, k = 0] = world._coordsToChunkIndexes(x, y, z);
      world._chunksToRemove.remove(i, j, k);
      load(x, y, z);
    };
  },

  "indices-wrap"(noa) {
    noa.on("addingTerrainMesh", (/** @type {import("@babylonjs/core").Mesh} */ mesh) => {
      const first = (/** @type {number} */ at) => 4 * Math.floor(at / 6);
      mesh.setIndices(Uint32Array.from(mesh.getIndices() ?? [], (index, at) => first(at) + (index % 4)));
    });
  },

  "target-beside-block"(noa) {
    const [pick, get] = [noa._localPick.bind(noa), noa.world.getBlockID.bind(noa.world)];
    let last = [0, 0, 0];
    noa.world.getBlockID = (x = 0, y = 0, z = 0) => {
      last = [x, y, z];
      return get(x, y, z);
    };
    noa._localPick = (...ray) => {
      const hit = pick(...ray);
      const within = (/** @type {number} */ at, low = 0) => Math.min(Math.max(at, low), low + 1 - 1e-6);
      if (hit) hit.position = hit.position.map((at, axis) => (hit.normal[axis] ? at : within(at, last[axis])));
      return hit;
    };
  },
};

/** @param {import("noa-engine/dist/src/lib/chunk").Chunk | null} chunk */
function remesh(chunk) {
  if (!chunk) return;
  chunk._terrainDirty = true;
  chunk.noa.world._queueChunkForRemesh(chunk);
}
