// Attaches a block game to redig. Make the functions of `Game` call your engine, and run `redig doctor`.

import { createInterface } from "node:readline";

/** @typedef {[number, number, number]} Cell */
/** @typedef {{min: Cell, max: Cell}} Region */
/** @typedef {{terrain: string, seed: number, materials: {name: string}[]}} World */
/** Four corners, anticlockwise as seen from the air. @typedef {{corners: Cell[], material: string}} Quad */

const CHUNK = 16;
const DECLARES = {
  surface: "cubes",
  materials: [{ name: "stone" }, { name: "glass", opaque: false }],
  chunks: [CHUNK],
  // Add "own" for your generator's terrain.
  terrains: ["empty"],
  ops: ["block", "fill", "load", "unload"],
  // redig loads a chunk before it edits there.
  needs_load: true,
  bad_numbers: false,
  range: 1_000_000,
  region: 8192,
};

/** A stand-in for your engine. y is up, and cell c is the cube from c to c + 1. */
class Game {
  /** @type {Map<string, Map<string, [Cell, string]>>} */
  blocks = new Map();
  /** @type {Set<string>} */
  loaded = new Set();

  /** Makes a new world, which shares nothing with the last. @param {World} world has the terrain and the seed */
  constructor(world) {
    this.world = world;
  }

  /** It may be loaded already. @param {Cell} chunk */
  load(chunk) {
    this.loaded.add(`${chunk}`);
  }

  /** It may not be loaded. Its edits must come back with it. @param {Cell} chunk */
  unload(chunk) {
    this.loaded.delete(`${chunk}`);
  }

  /** @param {Cell} cell @param {string} material */
  setBlock(cell, material) {
    const key = `${chunkOf(cell)}`;
    this.blocks.set(key, (this.blocks.get(key) ?? new Map()).set(`${cell}`, [cell, material]));
  }

  /** Runs frames until nothing waits to be loaded or meshed. It may be async. */
  settle() {}

  /** It must not load anything. @param {Cell} cell @returns {string | null} null where nothing is loaded */
  getBlock(cell) {
    const key = `${chunkOf(cell)}`;
    return this.loaded.has(key) ? (this.blocks.get(key)?.get(`${cell}`)?.[1] ?? "air") : null;
  }

  /**
   * What is drawn of a chunk now, in the world's coordinates. Give the mesh that you have, and make no new one.
   * @param {Cell} chunk @returns {Generator<Quad>}
   */
  *quads(chunk) {
    if (!this.loaded.has(`${chunk}`)) return;
    for (const [cell, material] of this.blocks.get(`${chunk}`)?.values() ?? []) {
      for (const [step, ...corners] of material === "air" ? [] : SIDES) {
        if (this.getBlock(plus(cell, step)) !== "stone")
          yield { corners: corners.map((at) => plus(cell, at)), material };
      }
    }
  }
}

/** @type {[Cell, ...Cell[]][]} */
// biome-ignore format: a side to a row
const SIDES = [
  [[1, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]],
  [[-1, 0, 0], [0, 0, 0], [0, 0, 1], [0, 1, 1], [0, 1, 0]],
  [[0, 1, 0], [0, 1, 0], [0, 1, 1], [1, 1, 1], [1, 1, 0]],
  [[0, -1, 0], [0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]],
  [[0, 0, 1], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]],
  [[0, 0, -1], [0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]],
];

// The rest speaks redig's protocol: one line of JSON in, and one out. So print all else to standard error.

/** @param {Cell} a @param {Cell} b @returns {Cell} */
const plus = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]];
/** @param {Cell} cell @returns {Cell} */
const chunkOf = ([x, y, z]) => [Math.floor(x / CHUNK), Math.floor(y / CHUNK), Math.floor(z / CHUNK)];
/** @param {Region} region */
const chunks = ({ min, max }, pad = 0) =>
  cells({ min: chunkOf(plus(min, [1, 1, 1], -pad)), max: chunkOf(plus(max, [1, 1, 1], pad)) });

/** x fastest. @param {Region} region @returns {Generator<Cell>} */
function* cells({ min, max }) {
  for (let z = min[2]; z <= max[2]; z++)
    for (let y = min[1]; y <= max[1]; y++) for (let x = min[0]; x <= max[0]; x++) yield [x, y, z];
}

/**
 * Runs one operation. To take another, such as `ray`, add it here and to `ops`.
 * @param {Game} game
 * @param {{block?: {cell: Cell, material: string}, fill?: Region & {material: string}, load?: Region, unload?: Region, settle?: object}} op
 */
async function apply(game, { block, fill, load, unload, settle }) {
  if (block) game.setBlock(block.cell, block.material);
  if (fill) for (const cell of cells(fill)) game.setBlock(cell, fill.material);
  if (load) for (const chunk of chunks(load)) game.load(chunk);
  if (unload) for (const chunk of chunks(unload)) game.unload(chunk);
  if (settle) await game.settle();
  return {};
}

/** @type {Game | undefined} */
let game;
/** Air is 0, and the world's materials count from 1. */
let names = ["air"];

/** @param {string | null} material */
function number(material) {
  if (material !== null && !names.includes(material)) throw new Error(`${material} is no material's name`);
  return material === null ? null : names.indexOf(material);
}

/** @param {Game} game @param {Cell} chunk */
function mesh(game, chunk) {
  const quads = [...game.quads(chunk)];
  return {
    origin: plus([0, 0, 0], chunk, CHUNK),
    positions: quads.flatMap((quad) => quad.corners.map((corner) => plus(corner, chunk, -CHUNK))),
    indices: quads.flatMap((_, quad) => [0, 1, 2, 0, 2, 3].map((corner) => 4 * quad + corner)),
    material: quads.flatMap((quad) => quad.corners.map(() => number(quad.material))),
  };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { hello, new: start, "whole.apply": step, "whole.read": read, "whole.drawn": drawn } = JSON.parse(line);
  if (start) {
    /** @type {World} */
    const world = start.world;
    game = new Game(world);
    names = ["air", ...world.materials.map((material) => material.name)];
  }
  const own = game;
  let ok;
  if (hello) ok = { protocol: 1, stages: ["whole"], declares: DECLARES };
  else if (own && step) ok = await apply(own, step.op);
  else if (own && read) ok = { material: Array.from(cells(read.region), (cell) => number(own.getBlock(cell))) };
  else if (own && drawn) ok = Array.from(chunks(drawn.region, 1), (chunk) => mesh(own, chunk));
  console.log(JSON.stringify(ok || start ? { ok } : { unsupported: true }));
}
