// noa-engine as a whole engine. Each argument names a fix to apply.

import { createInterface } from "node:readline";
import { FIXES } from "./fixes.js";
import { BLOCKS, Game } from "./game.js";

/** @typedef {[number, number, number]} Vector */
/** @typedef {{min: Vector, max: Vector}} Region */
/** @typedef {{chunk: number, terrain: string, height: number, origin: Vector, materials: {name: string}[]}} World */

const NOT_LOADED = 0xffff;
const NAMES = ["air", ...BLOCKS.map((block) => block.name)];
const DECLARES = {
  surface: "cubes",
  materials: BLOCKS,
  ops: ["block", "fill", "write", "load", "unload", "view", "camera", "frame", "probe", "ray"],
  terrains: ["flat", "empty"],
  chunks: [4, 6, 8, 16, 24, 32],
  needs_load: true,
  // It unloads at least a chunk further out than it loads.
  keep_slack: 1,
  bad_numbers: false,
  region: 1 << 17,
  // Its source says that two chunks 1,024 apart cannot both be loaded. Rays start from a position in f32.
  range: 2000,
  tolerance: { distance: 0.001 },
};

/** @param {Region} region @param {number} step @returns {Generator<Vector>} */
function* cells({ min, max }, step = 1) {
  const [x0 = 0, y0 = 0, z0 = 0] = min.map((low) => Math.floor(low / step) * step);
  for (let z = z0; z <= max[2]; z += step)
    for (let y = y0; y <= max[1]; y += step) for (let x = x0; x <= max[0]; x += step) yield [x, y, z];
}

class Adapter {
  /** @param {World} world */
  constructor({ chunk, terrain, height, origin, materials }) {
    this.size = chunk;
    this.first = materials[0]?.name ?? "stone";
    this.game = new Game(chunk, (y) => (terrain === "flat" && y - origin[1] < height ? NAMES.indexOf(this.first) : 0));
    this.noa = this.game.noa;
    for (const [name, fix] of Object.entries(FIXES)) if (process.argv.includes(name)) fix(this.noa);
    this.noa.entities.setPosition(this.noa.playerEntity, origin);
    // A log may have any part of the palette, and redig numbers it in the log's order.
    this.numbers = NAMES.map((name) => materials.findIndex((material) => material.name === name) + 1);
  }

  /** @param {string} name @param {any} op its fields, as the log format gives them */
  apply(name, op) {
    const { noa, game, size } = this;
    const byHand = noa.world.manuallyControlChunkLoading;
    if (name === "block") noa.setBlock(NAMES.indexOf(op.material), op.cell);
    if (name === "fill") for (const cell of cells(op)) noa.setBlock(NAMES.indexOf(op.material), cell);
    if (name === "write") {
      const max = op.min.map((/** @type {number} */ low, /** @type {number} */ axis) => low + op.size[axis] - 1);
      [...cells({ min: op.min, max })].forEach((cell, at) => {
        noa.setBlock(op.density[at] > 0 ? NAMES.indexOf(op.material?.[at] ?? this.first) : 0, cell);
      });
    }
    if (name === "load" && byHand) for (const cell of cells(op, size)) game.load(cell);
    if (name === "unload" && byHand) for (const cell of cells(op, size)) noa.world.manuallyUnloadChunk(...cell);
    if (name === "view") {
      noa.world.manuallyControlChunkLoading = op.radius === 0;
      noa.world.setAddRemoveDistance(op.radius / size, op.keep / size);
    }
    if (name === "camera") noa.entities.setPosition(noa.playerEntity, op.at);
    if (name === "frame") {
      game.delay = op.delay;
      game.tick();
    }
    if (name === "settle") game.settle();
    if (name === "probe") return { material: NAMES[noa.getBlock(op.cell)] };
    return name === "ray" ? this.pick(op) : {};
  }

  /** The cell is found as noa finds its `targetedBlock`. @param {{from: Vector, dir: Vector, max: number}} ray */
  pick({ from, dir, max }) {
    const longest = Math.max(...dir.map(Math.abs));
    const hit = this.noa.pick(
      from,
      dir.map((part) => part / longest),
      max,
    );
    if (!hit) return { hit: false };
    const before = hit.position.map(Math.floor);
    const cell = before.map((at, axis) => at - (hit.normal[axis] ?? 0));
    // noa moves the hit a hundredth of a cell off its face.
    const point = hit.position.map((at, axis) => at - 0.01 * (hit.normal[axis] ?? 0));
    const distance = Math.hypot(...point.map((at, axis) => at - (from[axis] ?? 0)));
    return { hit: true, distance, point, cell, before, normal: hit.normal };
  }

  /** @param {Region} region */
  read({ min, max }) {
    const world = this.noa.world;
    const material = [];
    for (let z = min[2]; z <= max[2]; z++)
      for (let y = min[1]; y <= max[1]; y++)
        for (let x = min[0]; x <= max[0]; x++)
          material.push(world._getChunkByCoords(x, y, z) ? (this.numbers[world.getBlockID(x, y, z)] ?? 0) : NOT_LOADED);
    return { material: packed(new Uint16Array(material)) };
  }

  /** @param {Region} region */
  drawn({ min, max }) {
    const offset = this.noa.worldOriginOffset;
    return this.game.meshes().flatMap((mesh) => {
      const origin = mesh.position.asArray().map((at, axis) => at + (offset[axis] ?? 0));
      const isNear = origin.every((at, axis) => at <= (max[axis] ?? 0) + 1 && at + this.size >= (min[axis] ?? 0));
      if (!isNear) return [];
      const floats = (/** @type {string} */ kind) => new Float32Array(mesh.getVerticesData(kind) ?? []);
      const colours = floats("color");
      const greens = new Float32Array(colours.length / 4).map((_, at) => colours[4 * at + 1] ?? 1);
      const block = (/** @type {number} */ at) => Math.round((8 * (colours[4 * at] ?? 0)) / (greens[at] ?? 1));
      return {
        origin,
        positions: packed(floats("position")),
        normals: packed(floats("normal")),
        // Babylon's front faces are clockwise.
        indices: packed(new Uint32Array(mesh.getIndices() ?? []).reverse()),
        material: packed(new Uint16Array(greens.length).map((_, at) => this.numbers[block(at)] ?? 0)),
        attributes: { ao: packed(greens) },
      };
    });
  }
}

/** @param {Float32Array | Uint16Array | Uint32Array} list */
const packed = (list) => Buffer.from(list.buffer).toString("base64");

/** @type {Adapter | undefined} */
let adapter;

/** @param {string} call @param {any} args */
function answer(call, args) {
  if (call === "hello") return { ok: { protocol: 1, stages: ["whole"], declares: DECLARES, batches: true } };
  if (call === "whole.apply") return { ok: adapter?.apply(...only(args.op)) };
  if (call === "whole.read") return { ok: adapter?.read(args.region) };
  if (call === "whole.drawn") return { ok: adapter?.drawn(args.region) };
  if (call !== "new") return { unsupported: true };
  adapter?.noa.rendering.engine.dispose();
  adapter = new Adapter(args.world);
  return {};
}

/** @param {object} object @returns {[string, any]} */
const only = (object) => Object.entries(object)[0] ?? ["", {}];

for await (const line of createInterface({ input: process.stdin })) {
  try {
    // Answers are ASCII, and encoding them as UTF-8 would scan every mesh once more.
    process.stdout.write(`${JSON.stringify(answer(...only(JSON.parse(line))))}\n`, "latin1");
  } catch (error) {
    console.error(error);
    console.log(JSON.stringify({ panic: String(error) }));
  }
}
