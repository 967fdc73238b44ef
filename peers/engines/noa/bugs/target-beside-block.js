import assert from "node:assert/strict";
import { Game } from "../game.js";

const game = new Game(16, () => 0);
const { noa } = game;
noa.world.manuallyLoadChunk(0, 0, 0);
game.settle();
noa.setBlock(1, 0, 0, 0);
noa.entities.setPosition(noa.playerEntity, [2, 2, 2]);
// The eye looks down across the block's edge.
noa.entities.removeComponent(noa.camera.cameraTarget, "followsEntity");
noa.entities.setPosition(noa.camera.cameraTarget, [2, 2, 0.5]);
Object.assign(noa.camera.getDirection(), [-1, -1, 0]);
noa.tick(33);
assert.deepEqual([noa.targetedBlock?.blockID, ...(noa.targetedBlock?.position ?? [])], [0, 0, 1, 0]);
console.log("the targeted block is the air beside the one that was hit");
