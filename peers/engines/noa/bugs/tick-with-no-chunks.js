import assert from "node:assert/strict";
import { Game } from "../game.js";

const { noa } = new Game(16, () => 0);
noa.tick(33);
noa.world.manuallyLoadChunk(0, 0, 0);
assert.throws(() => noa.tick(33), TypeError);
console.log("after one tick with no chunk, every tick with one throws");
