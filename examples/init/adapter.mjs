// Connects a block game to redig. Make the functions of `Game` call your engine, and run `redig doctor`.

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
  // Add "own" to test the terrain that your engine generates.
  terrains: ["empty"],
  ops: ["block", "fill", "load", "unload"],
  // redig loads a chunk before editing it.
  needs_load: true,
  bad_numbers: false,
  range: 1_000_000,
  region: 8192,
};

/** A placeholder for your engine. y is up, and cell c is the cube from c to c + 1. */
class Game {
  /** @type {Map<string, Map<string, [Cell, string]>>} */
  blocks = new Map();
  /** @type {Set<string>} */
  loaded = new Set();

  /** Creates a world that shares no state with the last one. @param {World} world has the terrain and the seed */
  constructor(world) {
    this.world = world;
  }

  /** The chunk may already be loaded. @param {Cell} chunk */
  load(chunk) {
    this.loaded.add(`${chunk}`);
  }

  /** The chunk might not be loaded. Its edits must survive until it is loaded again. @param {Cell} chunk */
  unload(chunk) {
    this.loaded.delete(`${chunk}`);
  }

  /** @param {Cell} cell @param {string} material */
  setBlock(cell, material) {
    const key = `${chunkOf(cell)}`;
    this.blocks.set(key, (this.blocks.get(key) ?? new Map()).set(`${cell}`, [cell, material]));
  }

  /** Runs frames until no chunk is waiting to be loaded or meshed. It may be async. */
  settle() {}

  /** Must not load any chunk. @param {Cell} cell @returns {string | null} null if the cell is not loaded */
  getBlock(cell) {
    const key = `${chunkOf(cell)}`;
    return this.loaded.has(key) ? (this.blocks.get(key)?.get(`${cell}`)?.[1] ?? "air") : null;
  }

  /**
   * The quads now drawn for a chunk, in world coordinates. Return your existing mesh, and do not remesh.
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

// The rest is redig's protocol: one JSON line per request and response. Print other output to standard error.

/** @param {Cell} a @param {Cell} b @returns {Cell} */
const plus = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]];
/** @param {Cell} cell @returns {Cell} */
const chunkOf = ([x, y, z]) => [Math.floor(x / CHUNK), Math.floor(y / CHUNK), Math.floor(z / CHUNK)];
/** @param {Region} region */
const chunks = ({ min, max }, pad = 0) =>
  cells({ min: chunkOf(plus(min, [1, 1, 1], -pad)), max: chunkOf(plus(max, [1, 1, 1], pad)) });

/** x varies fastest. @param {Region} region @returns {Generator<Cell>} */
function* cells({ min, max }) {
  for (let z = min[2]; z <= max[2]; z++)
    for (let y = min[1]; y <= max[1]; y++) for (let x = min[0]; x <= max[0]; x++) yield [x, y, z];
}

/**
 * Runs one operation. To support another, such as `ray`, add it here and to `ops`.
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
/** Air is 0, and the world's materials are numbered from 1. */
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
