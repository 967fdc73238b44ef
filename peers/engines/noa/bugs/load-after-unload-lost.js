import assert from "node:assert/strict";
import { Game } from "../game.js";

const game = new Game(16, () => 1);
game.noa.world.manuallyLoadChunk(0, 0, 0);
game.settle();
assert.equal(game.noa.getBlock(0, 0, 0), 1);

game.noa.world.manuallyLoadChunk(32, 0, 0);
game.noa.world.manuallyUnloadChunk(0, 0, 0);
game.noa.world.manuallyLoadChunk(0, 0, 0);
game.settle();
assert.equal(game.noa.getBlock(0, 0, 0), 0);
console.log("the chunk that was asked for last is not loaded");
