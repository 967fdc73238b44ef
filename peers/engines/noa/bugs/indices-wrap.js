import assert from "node:assert/strict";
import { Game } from "../game.js";

const game = new Game(24, () => 0);
game.noa.world.manuallyLoadChunk(0, 0, 0);
game.settle();
for (let x = 0; x < 24; x++)
  for (let y = 0; y < 24; y++) for (let z = 0; z < 24; z++) game.noa.setBlock((x + y + z) % 2, x, y, z);
game.settle();
const [mesh] = game.meshes();
const used = new Set(mesh?.getIndices()).size;
assert(used === 65536 && used < (mesh?.getTotalVertices() ?? 0));
console.log(`the triangles use ${used} of the mesh's ${mesh?.getTotalVertices()} vertices`);
