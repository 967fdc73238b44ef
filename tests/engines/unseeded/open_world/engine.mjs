// An open-world game of cubes, speaking redig's line protocol as a whole engine.
// Usage: node engine.mjs [BUG-NAME]
import { createInterface } from "node:readline";

const BUGS = [
  "rle-run-wraps",
  "light-queue-full",
  "load-overtakes-write",
  "region-truncates",
  "shadow-stays-home",
  "before-skips-water",
];
const BUG = process.argv[2];
if (BUG && !BUGS.includes(BUG)) throw new Error(`unknown bug ${BUG}`);

/** @typedef {number[]} Vec Three numbers: x, y, z. */
/** @typedef {{origin: Vec, positions: Vec[], indices: number[], material: number[], attributes: {light: number[]}}} Mesh */
/** @typedef {{at: Vec, cells: Uint8Array, lamps: number[], light: ?Uint8Array, mesh: ?Mesh, unsaved: boolean, shown: number}} Chunk */

const N = 16,
  VOLUME = N ** 3,
  LAMP_LIGHT = 14;
const PALETTE = [
  { name: "stone" },
  { name: "dirt" },
  { name: "grass" },
  { name: "sand" },
  { name: "wood" },
  { name: "lamp" },
  { name: "leaves", opaque: false },
  { name: "glass", opaque: false },
  { name: "water", opaque: false, pickable: false },
  { name: "flower", opaque: false, pickable: false, cube: false },
];
const DECLARES = {
  surface: "cubes",
  materials: PALETTE,
  chunks: [N],
  terrains: ["own", "flat", "empty"],
  ops: [
    "block",
    "fill",
    "write",
    "sphere",
    "tool",
    "undo",
    "clear",
    "reopen",
    "save",
    "crash",
    "mark",
    "load",
    "unload",
    "view",
    "camera",
    "frame",
    "probe",
    "ray",
  ],
  modes: ["union", "subtract", "paint"],
  tools: [{ name: "blast", reach: 4 }],
  range: 30_000_000,
  region: 1 << 18,
  bad_numbers: false,
  tolerance: { distance: 1e-4 },
  fades: { light: 1 },
};
const SIDES = [
  [-1, 0, 0],
  [1, 0, 0],
  [0, -1, 0],
  [0, 1, 0],
  [0, 0, -1],
  [0, 0, 1],
];
const AROUND = [];
each([-1, -1, -1], [1, 1, 1], (x, y, z) => AROUND.push([x, y, z]));

const keyOf = (/** @type {Vec} */ c) => `${c[0]},${c[1]},${c[2]}`;
const plus = (/** @type {Vec} */ a, /** @type {Vec} */ b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const grow = (/** @type {Vec} */ a, /** @type {number} */ n) => a.map((v) => v + n);
const chunkOf = (/** @type {Vec} */ cell) => cell.map((v) => v >> 4);
const indexOf = (x, y, z) => (x & 15) | ((y & 15) << 4) | ((z & 15) << 8);
const inverted = (min, max) => min.some((v, a) => v > max[a]);

/** Visits an inclusive box, x fastest. */
function each(min, max, visit) {
  for (let z = min[2]; z <= max[2]; z++)
    for (let y = min[1]; y <= max[1]; y++) for (let x = min[0]; x <= max[0]; x++) visit(x, y, z);
}

/** Visits each chunk of a region of cells, with the part of the region that it holds. */
function eachChunk(min, max, visit) {
  if (inverted(min, max)) return;
  each(chunkOf(min), chunkOf(max), (...at) =>
    visit(
      at,
      at.map((c, a) => Math.max(c * N, min[a])),
      at.map((c, a) => Math.min(c * N + 15, max[a])),
    ),
  );
}

// Terrain

/** A number in [0, 1) for a lattice point. */
function hash(seed, x, y, z) {
  let h = seed ^ Math.imul(x, 0x27d4eb2f) ^ Math.imul(y, 0x165667b1) ^ Math.imul(z, 0x9e3779b1);
  h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32;
}

/** Value noise in [-1, 1), with a node at each whole x and z. */
function noise(seed, x, z) {
  const i = Math.floor(x),
    k = Math.floor(z),
    ease = (t) => t * t * (3 - 2 * t),
    u = ease(x - i),
    v = ease(z - k);
  const row = (r) => hash(seed, i, 0, r) * (1 - u) + hash(seed, i + 1, 0, r) * u;
  return (row(k) * (1 - v) + row(k + 1) * v) * 2 - 1;
}

/** Hills, lakes, caverns with lamps, trees and flowers: a pure function of the place. */
class Generator {
  constructor(world, id) {
    this.kind = world.terrain;
    this.seed = Number(BigInt(world.seed) % 4294967291n) | 0;
    this.level = world.origin[1] + Math.ceil(world.height) - 1; // top cell of flat ground
    this.id = id;
  }

  ground(x, z) {
    return this.level + Math.round(7 * noise(this.seed, x / 40, z / 40) + 1.5 * noise(this.seed + 1, x / 11, z / 11));
  }

  /** @param {Vec} at @returns {Uint8Array} */
  make(at) {
    const cells = new Uint8Array(VOLUME),
      [x0, y0, z0] = at.map((c) => c * N),
      { id, seed, level } = this;
    if (this.kind === "flat") for (let i = 0; i < VOLUME; i++) cells[i] = y0 + ((i >> 4) & 15) <= level ? 1 : 0;
    if (this.kind !== "own" || y0 > level + 18) return cells;
    const sea = level - 3;
    for (let z = z0; z < z0 + N; z++)
      for (let x = x0; x < x0 + N; x++) {
        const top = this.ground(x, z),
          cavern = Math.floor(8 * noise(seed + 2, x / 14, z / 14) - 2),
          middle = level - 22;
        for (let y = y0; y < y0 + N; y++) {
          let m = 0;
          if (y > top)
            m = y <= sea ? id.water : y === top + 1 && top > sea && hash(seed + 3, x, 0, z) < 0.02 ? id.flower : 0;
          else if (Math.abs(y - middle) < cavern)
            m = y === middle + cavern - 1 && hash(seed + 4, x, 0, z) < 0.004 ? id.lamp : 0;
          else m = y < top - 3 ? id.stone : top <= sea ? id.sand : y === top ? id.grass : id.dirt;
          cells[indexOf(x, y, z)] = m;
        }
      }
    // Trees rooted in a neighbour reach in here too.
    for (let z = z0 - 2; z < z0 + N + 2; z++)
      for (let x = x0 - 2; x < x0 + N + 2; x++) {
        if (hash(seed + 5, x, 0, z) > 0.005) continue;
        const top = this.ground(x, z);
        if (top <= sea) continue;
        each([x - 2, top + 1, z - 2], [x + 2, top + 7, z + 2], (a, b, c) => {
          if (a >> 4 !== at[0] || b >> 4 !== at[1] || c >> 4 !== at[2]) return;
          const i = indexOf(a, b, c);
          if (a === x && c === z && b <= top + 5) cells[i] = id.wood;
          else if (!cells[i] && (a - x) ** 2 + (b - top - 5) ** 2 + (c - z) ** 2 <= 5) cells[i] = id.leaves;
        });
      }
    return cells;
  }
}

// Saves

/** Packs each run in 16 bits: 12 of length and 4 of material. @param {Uint8Array} cells */
function encode(cells) {
  const runs = [],
    longest = BUG === "rle-run-wraps" ? Infinity : 4095;
  for (let i = 0, n; i < VOLUME; i += n) {
    for (n = 1; n < longest && cells[i + n] === cells[i]; ) n++;
    runs.push((n << 4) | cells[i]);
  }
  return Uint16Array.from(runs);
}

/** @param {Uint16Array} runs */
function decode(runs) {
  const cells = new Uint8Array(VOLUME);
  let i = 0;
  for (const run of runs) {
    cells.fill(run & 15, i, i + (run >> 4));
    i += run >> 4;
  }
  return cells;
}

/** Region files of 8 x 8 x 8 chunks, behind a queue of writes that a crash loses. */
class Store {
  /** @type {Map<string, Uint16Array[]>} */ files = new Map();
  /** @type {Map<string, {at: Vec, runs: Uint16Array}>} */ queue = new Map();

  static place(at) {
    const file = at.map((c) => (BUG === "region-truncates" ? (c / 8) | 0 : c >> 3));
    return [keyOf(file), (at[0] & 7) | ((at[1] & 7) << 3) | ((at[2] & 7) << 6)];
  }

  put(at, cells) {
    this.queue.set(keyOf(at), { at, runs: encode(cells) });
  }

  /** @returns {?Uint8Array} */
  get(at) {
    const [file, slot] = Store.place(at),
      written = this.files.get(file)?.[slot],
      queued = this.queue.get(keyOf(at))?.runs;
    const runs = BUG === "load-overtakes-write" ? (written ?? queued) : (queued ?? written);
    return runs ? decode(runs) : null;
  }

  flush(most = Infinity) {
    for (const [key, { at, runs }] of this.queue) {
      if (most-- <= 0) break;
      const [file, slot] = Store.place(at);
      if (!this.files.has(file)) this.files.set(file, []);
      this.files.get(file)[slot] = runs;
      this.queue.delete(key);
    }
  }
}

// Light and meshes

// Scratch space for a chunk, its 26 neighbours, and a wall of unloaded cells around them.
const W = 3 * N + 2,
  UNLOADED = 255,
  STEPS = [-1, 1, -W, W, -W * W, W * W];
const near = new Uint8Array(W ** 3).fill(UNLOADED),
  glow = new Uint8Array(W ** 3);
const flood = new Int32Array(BUG === "light-queue-full" ? 8192 : W ** 3);
const nearIndex = (x, y, z) => x + 17 + (y + 17) * W + (z + 17) * W * W;
const QUADS = SIDES.map((_, side) => {
  const axis = side >> 1,
    corners = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
    ].map(([u, v]) => {
      const p = [0, 0, 0];
      p[axis] = side & 1;
      p[(axis + 1) % 3] = u;
      p[(axis + 2) % 3] = v;
      return p;
    });
  return side & 1 ? corners : corners.reverse();
});
const CROSS = [
  [
    [0.25, 0, 0.25],
    [0.75, 0, 0.75],
    [0.75, 0.75, 0.75],
    [0.25, 0.75, 0.25],
  ],
  [
    [0.75, 0, 0.25],
    [0.25, 0, 0.75],
    [0.25, 0.75, 0.75],
    [0.75, 0.75, 0.25],
  ],
];

/** Lights and meshes one chunk from what is loaded now. @param {Game} game @param {Chunk} chunk */
function build(game, chunk) {
  const { opaque, cube } = game,
    others = AROUND.map((d) => game.chunks.get(keyOf(plus(chunk.at, d))));
  const lit = others.some((other) => other?.lamps.length);
  if (!lit && !chunk.cells.some(Boolean)) return { light: null, mesh: null };
  let end = 0;
  glow.fill(0);
  AROUND.forEach((d, n) => {
    // In the dark, only the cells next to the chunk matter.
    const [x0, y0, z0] = d.map((v) => (!lit && v < 0 ? 15 : 0)),
      [x1, y1, z1] = d.map((v) => (!lit && v > 0 ? 0 : 15));
    const base = nearIndex(d[0] * N, d[1] * N, d[2] * N),
      cells = others[n]?.cells;
    for (let z = z0; z <= z1; z++)
      for (let y = y0; y <= y1; y++)
        for (let x = x0; x <= x1; x++) {
          near[base + x + y * W + z * W * W] = cells ? cells[x | (y << 4) | (z << 8)] : UNLOADED;
        }
    for (const i of others[n]?.lamps ?? []) {
      const p = base + (i & 15) + ((i >> 4) & 15) * W + (i >> 8) * W * W;
      glow[p] = LAMP_LIGHT;
      if (end < flood.length) flood[end++] = p;
    }
  });
  for (let head = 0; head < end; head++) {
    const p = flood[head],
      level = glow[p] - 1;
    for (let side = 0; side < 6; side++) {
      const q = p + STEPS[side];
      if (glow[q] >= level || opaque[near[q]]) continue;
      glow[q] = level;
      if (end < flood.length) flood[end++] = q;
    }
  }
  const light = lit ? new Uint8Array(VOLUME) : null;
  /** @type {Mesh} */
  const mesh = {
    origin: chunk.at.map((c) => c * N),
    positions: [],
    indices: [],
    material: [],
    attributes: { light: [] },
  };
  const quad = (corners, x, y, z, m, level) => {
    const v = mesh.positions.length;
    for (const c of corners) {
      mesh.positions.push([x + c[0], y + c[1], z + c[2]]);
      mesh.material.push(m);
      mesh.attributes.light.push(level);
    }
    mesh.indices.push(v, v + 1, v + 2, v, v + 2, v + 3);
  };
  for (let i = 0; i < VOLUME; i++) {
    const x = i & 15,
      y = (i >> 4) & 15,
      z = i >> 8,
      p = nearIndex(x, y, z),
      m = near[p];
    if (light) light[i] = glow[p];
    if (!m) continue;
    if (!cube[m]) for (const corners of CROSS) quad(corners, x, y, z, m, glow[p]);
    else
      for (let side = 0; side < 6; side++) {
        const q = p + STEPS[side];
        if (!opaque[near[q]] && near[q] !== m) quad(QUADS[side], x, y, z, m, glow[q]);
      }
  }
  return { light, mesh: mesh.indices.length ? mesh : null };
}

// The game

class Game {
  constructor(world) {
    const materials = world.materials ?? [{ name: "stone" }];
    this.world = world;
    this.names = ["air", ...materials.map((m) => m.name)];
    const flags = (test) =>
      Uint8Array.from({ length: 256 }, (_, n) =>
        n === UNLOADED || (materials[n - 1] && test(materials[n - 1])) ? 1 : 0,
      );
    this.cube = flags((m) => m.cube !== false);
    this.opaque = flags((m) => m.cube !== false && m.opaque !== false);
    this.pickable = flags((m) => m.pickable !== false);
    this.lamp = this.names.indexOf("lamp");
    // Where a world lacks a material, its terrain uses the first.
    this.generator = new Generator(
      world,
      Object.fromEntries(PALETTE.map(({ name }) => [name, Math.max(1, this.names.indexOf(name))])),
    );
    this.store = new Store();
    this.boot();
  }

  /** Starts with nothing but the files. */
  boot() {
    /** @type {Map<string, Chunk>} */ this.chunks = new Map();
    /** @type {Map<string, Vec>} */ this.wanted = new Map();
    /** @type {Set<Chunk>} */ this.dirty = new Set();
    this.jobs = [];
    this.history = [];
    this.store.queue.clear();
    this.view = null;
    this.moved = false;
    this.camera = this.world.origin;
    this.tick = this.serial = 0;
  }

  number(name) {
    return name === undefined ? 1 : this.names.indexOf(name);
  }

  /** A chunk's cells, loaded or not. */
  cellsOf(at) {
    return this.chunks.get(keyOf(at))?.cells ?? this.store.get(at) ?? this.generator.make(at);
  }

  lampsIn(cells) {
    const lamps = [];
    if (this.lamp > 0)
      for (let i = cells.indexOf(this.lamp); i >= 0; i = cells.indexOf(this.lamp, i + 1)) lamps.push(i);
    return lamps;
  }

  /** Dirties what a change in one chunk can reach: its sides, or all around if there is light about. */
  touch(at, hadLamps, edited = false) {
    const others = AROUND.map((d) => this.chunks.get(keyOf(plus(at, d))));
    const sources = edited && BUG === "shadow-stays-home" ? [others[13]] : others;
    const lit = hadLamps || sources.some((other) => other?.lamps.length);
    AROUND.forEach(([x, y, z], n) => {
      if (others[n] && (lit || x * x + y * y + z * z <= 1)) this.dirty.add(others[n]);
    });
  }

  /** Puts new cells in a chunk, or straight in the store if it is not loaded. */
  commit(at, cells) {
    const chunk = this.chunks.get(keyOf(at));
    if (!chunk) return this.store.put(at, cells);
    const hadLamps = chunk.lamps.length > 0;
    Object.assign(chunk, { cells, lamps: this.lampsIn(cells), unsaved: true });
    this.touch(at, hadLamps, true);
  }

  /** One edit: `paint(x, y, z, old)` gives each cell of the region its material. */
  edit(min, max, paint) {
    const record = [];
    eachChunk(min, max, (at, lo, hi) => {
      const old = this.cellsOf(at),
        cells = old.slice(),
        changes = [];
      each(lo, hi, (x, y, z) => {
        const i = indexOf(x, y, z);
        cells[i] = paint(x, y, z, old[i]);
        if (cells[i] !== old[i]) changes.push((i << 4) | old[i]);
      });
      if (changes.length) {
        record.push({ at, changes: Uint16Array.from(changes) });
        this.commit(at, cells);
      }
      if (this.world.autoload && !this.view) this.want(at);
    });
    this.history.push(record);
  }

  undo() {
    for (const { at, changes } of this.history.pop() ?? []) {
      const cells = this.cellsOf(at).slice();
      for (const change of changes) cells[change >> 4] = change & 15;
      this.commit(at, cells);
    }
  }

  clear() {
    this.history = [];
    this.store = new Store();
    for (const chunk of this.chunks.values()) {
      const cells = this.generator.make(chunk.at);
      if (Buffer.compare(cells, chunk.cells)) this.commit(chunk.at, cells);
      chunk.unsaved = false;
    }
  }

  want(at) {
    if (!this.chunks.has(keyOf(at))) this.wanted.set(keyOf(at), at);
  }

  load(at) {
    const cells = this.cellsOf(at);
    this.wanted.delete(keyOf(at));
    this.chunks.set(keyOf(at), {
      at,
      cells,
      lamps: this.lampsIn(cells),
      light: null,
      mesh: null,
      unsaved: false,
      shown: 0,
    });
    this.touch(at, false);
  }

  unload(at) {
    const chunk = this.chunks.get(keyOf(at));
    this.wanted.delete(keyOf(at));
    if (!chunk) return;
    if (chunk.unsaved) this.store.put(at, chunk.cells);
    this.chunks.delete(keyOf(at));
    this.dirty.delete(chunk);
    this.touch(at, chunk.lamps.length > 0);
  }

  save() {
    for (const chunk of this.chunks.values()) {
      if (chunk.unsaved) this.store.put(chunk.at, chunk.cells);
      chunk.unsaved = false;
    }
    this.store.flush();
  }

  reopen() {
    this.save();
    const places = [...this.chunks.values()].map((chunk) => chunk.at);
    this.chunks.clear();
    this.dirty.clear();
    this.jobs = [];
    for (const at of places) this.load(at);
  }

  /** How far a chunk is from the camera along each axis. */
  gaps(at) {
    return at.map((c, a) => Math.max(0, c * N - this.camera[a], this.camera[a] - (c + 1) * N));
  }

  /** Drops what lies beyond `keep`, and asks for what reaches within `radius`. */
  stream() {
    const { radius, keep } = this.view,
      cell = this.camera.map(Math.floor),
      reach = Math.ceil(radius);
    for (const { at } of [...this.chunks.values()]) if (Math.max(...this.gaps(at)) >= keep) this.unload(at);
    this.wanted.clear();
    eachChunk(grow(cell, -reach), grow(cell, reach), (at) => {
      const inside = at.every((c) => c * N <= DECLARES.range && c * N + 15 >= -DECLARES.range);
      if (inside && Math.hypot(...this.gaps(at)) < radius) this.want(at);
    });
  }

  nearest(items, place, count) {
    const far = (at) => at.reduce((sum, c, a) => sum + (c * N + 8 - this.camera[a]) ** 2, 0);
    return Array.from(items, (item) => [far(place(item)), item])
      .sort((a, b) => a[0] - b[0])
      .slice(0, count)
      .map((pair) => pair[1]);
  }

  /** Spends the budget on loading first, and then on meshes, which arrive `delay` frames later. */
  frame(budget, delay) {
    if (this.view && this.moved) this.stream();
    this.moved = false;
    budget = Math.max(1, budget);
    const loads = this.nearest(this.wanted.values(), (at) => at, budget);
    for (const at of loads) this.load(at);
    for (const chunk of this.nearest(this.dirty, (c) => c.at, budget - loads.length)) {
      this.dirty.delete(chunk);
      this.jobs.push({ chunk, serial: ++this.serial, due: this.tick + delay, ...build(this, chunk) });
    }
    this.deliver(this.tick++);
    this.store.flush(2);
  }

  deliver(now) {
    this.jobs = this.jobs.filter(({ chunk, serial, due, light, mesh }) => {
      if (due <= now && serial > chunk.shown) Object.assign(chunk, { shown: serial, light, mesh });
      return due > now;
    });
  }

  settle() {
    this.frame(Infinity, 0);
    this.deliver(Infinity);
    this.store.flush();
  }

  /** Walks the lattice to the first pickable cube. */
  ray({ from, dir, max }) {
    const longest = Math.max(...dir.map(Math.abs)),
      scaled = dir.map((v) => v / longest),
      length = Math.hypot(...scaled);
    const d = scaled.map((v) => v / length),
      cell = from.map(Math.floor);
    for (let t = 0, before = null, m = 0; t <= max; ) {
      const chunk = this.chunks.get(keyOf(chunkOf(cell)));
      if (!chunk && t > 512) break;
      m = chunk ? chunk.cells[indexOf(...cell)] : 0;
      if (this.pickable[m]) {
        const hit = {
          hit: true,
          distance: t,
          point: from.map((v, a) => v + d[a] * t),
          cell,
          chunk: chunk.at,
          material: this.names[m],
        };
        return before ? { ...hit, before, normal: before.map((v, a) => Math.sign(v - cell[a])) } : hit;
      }
      const exits = d.map((v, a) => (v ? Math.abs((cell[a] + (v > 0 ? 1 : 0) - from[a]) / v) : Infinity));
      t = Math.min(...exits);
      if (!m || BUG !== "before-skips-water") before = cell.slice();
      const axis = exits.indexOf(t);
      cell[axis] += Math.sign(d[axis]);
    }
    return { hit: false };
  }

  sphere({ at, radius, mode, material }) {
    const m = this.number(material);
    this.edit(
      at.map((v) => Math.floor(v - radius)),
      at.map((v) => Math.ceil(v + radius)),
      (x, y, z, old) => {
        const sd = Math.sqrt((x - at[0]) ** 2 + (y - at[1]) ** 2 + (z - at[2]) ** 2) - radius;
        if (mode === "subtract") return sd <= 0 ? 0 : old;
        return sd < 0 && (old || mode === "union") ? m : old;
      },
    );
  }

  write({ min, size, density, material }) {
    this.edit(min, grow(plus(min, size), -1), (x, y, z, old) => {
      const i = x - min[0] + size[0] * (y - min[1] + size[1] * (z - min[2]));
      if (!(density[i] > 0)) return 0;
      return material?.[i] && material[i] !== "air" ? this.number(material[i]) : old || 1;
    });
  }

  /** An explosion, which spares water and digs less far into stone. */
  blast({ at, reach }) {
    this.edit(grow(at, -reach), grow(at, reach), (x, y, z, old) => {
      const name = this.names[old],
        power = name === "stone" ? reach - 1 : reach;
      return name !== "water" && Math.hypot(x - at[0], y - at[1], z - at[2]) <= power ? 0 : old;
    });
  }

  /** Runs one operation, and gives the reply. */
  apply(op) {
    const [[name, a]] = Object.entries(op),
      invalid = { refused: "invalid" };
    switch (name) {
      case "block":
        this.edit(a.cell, a.cell, () => (a.solid ? this.number(a.material) : 0));
        break;
      case "fill": {
        const m = this.number(a.material);
        this.edit(a.min, a.max, () => m);
        break;
      }
      case "sphere":
        if (!(a.radius > 0)) return invalid;
        this.sphere(a);
        break;
      case "write":
        this.write(a);
        break;
      case "tool":
        this.blast(a);
        break;
      case "undo":
      case "clear":
      case "save":
      case "reopen":
      case "settle":
        this[name]();
        break;
      case "crash":
        this.boot();
        break;
      case "load":
        if (!this.view) eachChunk(a.min, a.max, (at) => this.want(at));
        break;
      case "unload":
        if (!this.view) eachChunk(a.min, a.max, (at) => this.unload(at));
        break;
      case "mark":
        eachChunk(a.min, a.max, (at) => this.chunks.has(keyOf(at)) && this.dirty.add(this.chunks.get(keyOf(at))));
        break;
      case "view": {
        const keep = a.keep ?? a.radius;
        if (!(a.radius >= 0 && keep >= a.radius)) return invalid;
        this.view = a.radius ? { radius: a.radius, keep } : null;
        this.moved = true;
        break;
      }
      case "camera":
        if (!a.look.some(Boolean) || !a.up.some(Boolean) || !(a.fov > 0 && a.fov < 180 && a.far > a.near))
          return invalid;
        this.camera = a.at;
        this.moved = true;
        break;
      case "frame":
        this.frame(a.chunks, a.delay);
        break;
      case "probe": {
        const m = this.cellsOf(chunkOf(a.cell))[indexOf(...a.cell)];
        return { ok: { solid: m > 0, material: this.names[m] } };
      }
      case "ray":
        return a.dir.some(Boolean) && a.max > 0 ? { ok: this.ray(a) } : invalid;
      case "custom":
        break;
      default:
        return { unsupported: true };
    }
    return { ok: {} };
  }

  read({ min, max }) {
    const size = max.map((v, a) => Math.max(0, v - min[a] + 1)),
      count = size[0] * size[1] * size[2];
    const material = new Array(count).fill(null),
      light = material.slice();
    eachChunk(min, max, (at, lo, hi) => {
      const chunk = this.chunks.get(keyOf(at));
      if (chunk)
        each(lo, hi, (x, y, z) => {
          const to = x - min[0] + size[0] * (y - min[1] + size[1] * (z - min[2])),
            i = indexOf(x, y, z);
          material[to] = chunk.cells[i];
          light[to] = chunk.light ? chunk.light[i] : 0;
        });
    });
    return { material, light };
  }

  drawn({ min, max }) {
    const reaches = ({ origin }) => origin.every((v, a) => v <= max[a] + 1 && v + N >= min[a]);
    return [...this.chunks.values()].map((chunk) => chunk.mesh).filter((mesh) => mesh && reaches(mesh));
  }
}

// The protocol

/** @type {Map<number, Game>} */
const games = new Map();

function answer(call, args) {
  switch (call) {
    case "hello":
      return { ok: { protocol: 1, stages: ["whole"], declares: DECLARES } };
    case "reset":
      games.clear();
      return { ok: null };
    case "new":
      games.set(args.id, new Game(args.world));
      return { ok: null };
    case "drop":
      for (const id of args.ids) games.delete(id);
      return { ok: null };
    case "whole.apply":
      return games.get(args.id).apply(args.op);
    case "whole.read":
      return { ok: games.get(args.id).read(args.region) };
    case "whole.drawn":
      return { ok: games.get(args.id).drawn(args.region) };
    default:
      return { unsupported: true };
  }
}

createInterface({ input: process.stdin }).on("line", (line) => {
  let reply;
  try {
    reply = answer(...Object.entries(JSON.parse(line))[0]);
  } catch (error) {
    reply = { panic: String(error.stack) };
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
});
