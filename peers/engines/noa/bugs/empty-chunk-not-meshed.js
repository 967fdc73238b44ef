import assert from "node:assert/strict";
import { Game } from "../game.js";

/** The ground's top is at y = 0. @param {number[]} heights of the chunks, in the order of loading */
function facesOfGround(heights) {
  const game = new Game(16, (y) => Number(y < 0));
  for (const y of heights) {
    game.noa.world.manuallyLoadChunk(0, y, 0);
    game.settle();
  }
  return game.faces();
}

assert.deepEqual([facesOfGround([0, -16]) > 0, facesOfGround([-16, 0])], [true, 0]);
console.log("the ground is not drawn if the air above it is loaded last");
