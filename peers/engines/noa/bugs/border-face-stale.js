import assert from "node:assert/strict";
import { Game } from "../game.js";

const WATER = 5;

/** @param {number} x */
function facesOfWaterAt(x) {
  const game = new Game(16, () => 0);
  for (const chunk of [0, 16]) game.noa.world.manuallyLoadChunk(chunk, 0, 0);
  game.settle();
  game.noa.setBlock(WATER, x, 8, 8);
  game.settle();
  return game.faces();
}

assert.deepEqual([facesOfWaterAt(14), facesOfWaterAt(15)], [6, 5]);
console.log("a block of water in a chunk's last layer has 5 faces");
