// A block game behind redig's line protocol. Usage: node engine.mjs [BUG-NAME]
import { createInterface } from "node:readline";

const BUGS = [
  "save-packs-nibbles",
  "undo-depth-cap",
  "greedy-rows-ignore-ao",
  "ticket-restarts-on-reload",
  "ray-cache-outlives-chunk",
  "full-fill-not-saved",
  "ray-start-truncates",
];
const BUG = process.argv[2];
if (BUG && !BUGS.includes(BUG)) {
  console.error(`unknown bug; one of: ${BUGS.join(" ")}`);
  process.exit(2);
}

/** @typedef {number[]} Vec */
/** @typedef {{min: Vec, max: Vec}} Region */
/** @typedef {{positions: Vec[], normals: Vec[], indices: number[], material: number[], attributes: {ao: number[]}}} Mesh */
/** @typedef {{at: Vec, key: string, blocks: Section, unsaved: boolean, mesh: Mesh|null, issued: number, shown: number}} Chunk */
/** @typedef {{at: Vec, cells: Uint16Array, old: Uint8Array}} Patch What an edit replaced in one chunk. */

const MATERIALS = [
  ...[
    "stone",
    "dirt",
    "grass",
    "sand",
    "gravel",
    "cobblestone",
    "log",
    "planks",
    "bricks",
    "coal_ore",
    "iron_ore",
    "gold_ore",
    "obsidian",
    "snow",
    "clay",
    "wool",
    "sandstone",
    "bookshelf",
  ].map((name) => ({ name })),
  { name: "glass", opaque: false },
  { name: "leaves", opaque: false },
  { name: "ice", opaque: false },
  { name: "water", opaque: false, pickable: false },
  { name: "fern", opaque: false, cube: false, pickable: false },
  { name: "flower", opaque: false, cube: false },
];
// A block state is 0 for air, a material from 1, or that with DUG set: air that recalls what stood there.
const DUG = 128,
  UNLOADED = 255,
  N = 16,
  VOLUME = 4096,
  P = 18;
const ID = new Map(MATERIALS.map((m, i) => [m.name, i + 1]));
const OPAQUE = new Uint8Array(256),
  CUBE = new Uint8Array(256),
  PLANT = new Uint8Array(256),
  PICKABLE = new Uint8Array(256);
MATERIALS.forEach((m, i) => {
  OPAQUE[i + 1] = +(m.opaque !== false);
  CUBE[i + 1] = +(m.cube !== false);
  PLANT[i + 1] = +(m.cube === false);
  PICKABLE[i + 1] = +(m.pickable !== false);
});
const isSolid = (s) => s > 0 && s < DUG;
const dig = (s) => (s ? s | DUG : 0);
const keyOf = (x, y, z) => `${x},${y},${z}`;
const indexOf = (x, y, z) => (x & 15) | ((y & 15) << 4) | ((z & 15) << 8);
const grow = (r, n) => ({ min: r.min.map((v) => v - n), max: r.max.map((v) => v + n) });
const inverted = (r) => r.min.some((v, a) => v > r.max[a]);
const finite = (...values) => values.flat().every(Number.isFinite);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** Scales first, so that tiny and huge vectors survive. @param {Vec} v */
function unit(v) {
  const big = Math.max(...v.map(Math.abs)),
    s = v.map((c) => c / big),
    length = Math.hypot(...s);
  return s.map((c) => c / length);
}
/** @param {Region} r @returns {Vec[]} the chunks that it touches */
function chunksOf(r) {
  const out = [];
  if (inverted(r)) return out;
  for (let z = r.min[2] >> 4; z <= r.max[2] >> 4; z++)
    for (let y = r.min[1] >> 4; y <= r.max[1] >> 4; y++)
      for (let x = r.min[0] >> 4; x <= r.max[0] >> 4; x++) out.push([x, y, z]);
  return out;
}
/** Visits the cells of a region that lie in one chunk. @param {Region} r @param {Vec} at */
function eachCell(r, at, visit) {
  const lo = at.map((c, a) => Math.max(r.min[a], c * N)),
    hi = at.map((c, a) => Math.min(r.max[a], c * N + 15));
  for (let z = lo[2]; z <= hi[2]; z++)
    for (let y = lo[1]; y <= hi[1]; y++) for (let x = lo[0]; x <= hi[0]; x++) visit(x, y, z, indexOf(x, y, z));
}

/** 16³ states, as a palette and packed indices of 0, 1, 2, 4 or 8 bits. */
class Section {
  constructor(state = 0) {
    this.fill(state);
  }
  fill(state) {
    this.palette = [state];
    this.bits = 0;
    this.data = new Uint8Array(1);
  }
  slot(i) {
    const bit = i * this.bits;
    return (this.data[bit >> 3] >> (bit & 7)) & ((1 << this.bits) - 1);
  }
  put(i, slot) {
    const bit = i * this.bits,
      mask = (1 << this.bits) - 1;
    this.data[bit >> 3] = (this.data[bit >> 3] & ~(mask << (bit & 7))) | ((slot & mask) << (bit & 7));
  }
  get(i) {
    return this.palette[this.slot(i)];
  }
  set(i, state) {
    let slot = this.palette.indexOf(state);
    if (slot < 0) {
      slot = this.palette.push(state) - 1;
      if (slot >> this.bits) this.repack(this.bits * 2 || 1);
    }
    this.put(i, slot);
  }
  repack(bits) {
    const slots = new Uint8Array(VOLUME);
    for (let i = 0; i < VOLUME; i++) slots[i] = this.slot(i);
    this.bits = bits;
    this.data = new Uint8Array((VOLUME * bits) / 8);
    for (let i = 0; i < VOLUME; i++) this.put(i, slots[i]);
  }
  /** Bits, palette length, palette, indices. Unused entries are dropped. @returns {Uint8Array} */
  encode() {
    const tight = new Section(this.get(0));
    if (this.bits) for (let i = 1; i < VOLUME; i++) tight.set(i, this.get(i));
    if (BUG === "save-packs-nibbles" && tight.bits > 4) tight.repack(4);
    return Buffer.concat([Uint8Array.of(tight.bits, tight.palette.length, ...tight.palette), tight.data]);
  }
  /** @param {Uint8Array} bytes */
  static decode(bytes) {
    const s = new Section();
    s.bits = bytes[0];
    s.palette = [...bytes.subarray(2, 2 + bytes[1])];
    s.data = Uint8Array.from(bytes.subarray(2 + bytes[1]));
    return s;
  }
}

/** A number in [0, 1) for a point of the plane. */
function hash(seed, x, z) {
  let h = Math.imul(x, 0x27d4eb2d) ^ Math.imul(z, 0x165667b1) ^ seed;
  h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32;
}
function noise(seed, x, z) {
  const i = Math.floor(x),
    k = Math.floor(z),
    u = x - i,
    v = z - k;
  const row = (n) => hash(seed, i, n) * (1 - u) + hash(seed, i + 1, n) * u;
  return row(k) * (1 - v) + row(k + 1) * v;
}

const STRIDE = [1, P, P * P],
  CORNERS = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ],
  mask = new Int32Array(N * N);
/**
 * Greedy meshing: faces merge when their material and four corner shades agree.
 * @param {Uint8Array} pad a chunk with a cell more on every side
 * @param {Uint8Array} number the world's number for each state
 * @returns {Mesh|null}
 */
function buildMesh(pad, number) {
  /** @type {Mesh} */
  const mesh = { positions: [], normals: [], indices: [], material: [], attributes: { ao: [] } };
  const quad = (points, normal, state, ao, front) => {
    const first = mesh.positions.length,
      turn = +(ao[0] + ao[2] < ao[1] + ao[3]);
    points.forEach((p, k) => {
      mesh.positions.push(p);
      mesh.normals.push(normal);
      mesh.material.push(number[state]);
      mesh.attributes.ao.push(ao[k]);
    });
    for (const k of front ? [0, 1, 2, 0, 2, 3] : [0, 2, 1, 0, 3, 2]) mesh.indices.push(first + ((k + turn) & 3));
  };
  const shade = (b, du, dv) =>
    OPAQUE[pad[b + du]] && OPAQUE[pad[b + dv]]
      ? 0
      : 3 - OPAQUE[pad[b + du]] - OPAQUE[pad[b + dv]] - OPAQUE[pad[b + du + dv]];
  const rowBits = BUG === "greedy-rows-ignore-ao" ? 0xff : 0xffff;
  for (let d = 0; d < 3; d++)
    for (const step of [-1, 1])
      for (let layer = 0; layer < N; layer++) {
        const u = (d + 1) % 3,
          v = (d + 2) % 3,
          su = STRIDE[u],
          sv = STRIDE[v],
          ahead = step * STRIDE[d];
        let any = false;
        for (let j = 0; j < N; j++)
          for (let i = 0, a = (layer + 1) * STRIDE[d] + (j + 1) * sv + su; i < N; i++, a += su) {
            const own = pad[a],
              b = a + ahead,
              other = pad[b];
            if (!CUBE[own] || OPAQUE[other] || other === own || other === UNLOADED) continue;
            mask[j * N + i] =
              own |
              (shade(b, -su, -sv) << 8) |
              (shade(b, su, -sv) << 10) |
              (shade(b, su, sv) << 12) |
              (shade(b, -su, sv) << 14);
            any = true;
          }
        if (!any) continue;
        const normal = [0, 0, 0];
        normal[d] = step;
        for (let j = 0; j < N; j++)
          for (let i = 0; i < N; i++) {
            const face = mask[j * N + i];
            if (!face) continue;
            let w = 1,
              h = 1;
            while (i + w < N && mask[j * N + i + w] === face) w++;
            rows: for (; j + h < N; h++)
              for (let k = 0; k < w; k++) if ((mask[(j + h) * N + i + k] ^ face) & rowBits) break rows;
            for (let k = 0; k < h; k++) mask.fill(0, (j + k) * N + i, (j + k) * N + i + w);
            const points = CORNERS.map(([cu, cv]) => {
              const p = [0, 0, 0];
              p[d] = layer + +(step > 0);
              p[u] = i + cu * w;
              p[v] = j + cv * h;
              return p;
            });
            quad(
              points,
              normal,
              face & 255,
              [8, 10, 12, 14].map((shift) => (face >> shift) & 3),
              step > 0,
            );
          }
      }
  // A plant is two crossed quads.
  for (let z = 0; z < N; z++)
    for (let y = 0; y < N; y++)
      for (let x = 0; x < N; x++) {
        const state = pad[x + 1 + (y + 1) * P + (z + 1) * P * P];
        if (PLANT[state])
          for (const [z0, z1] of [
            [0.125, 0.875],
            [0.875, 0.125],
          ]) {
            const points = CORNERS.map(([cu, cv]) => [x + (cu ? 0.875 : 0.125), y + cv * 0.875, z + (cu ? z1 : z0)]);
            quad(points, unit([z0 - z1, 0, 0.75]), state, [3, 3, 3, 3], true);
          }
      }
  return mesh.indices.length ? mesh : null;
}

const INVALID = { refused: "invalid" };

class Game {
  constructor(world) {
    this.world = world;
    this.seed = (world.seed % 2 ** 31) | 0;
    this.number = new Uint8Array(256);
    const listed = world.materials ?? [{ name: "stone" }];
    listed.forEach((m, i) => {
      this.number[ID.get(m.name)] = i + 1;
    });
    this.first = ID.get(listed[0].name);
    /** @type {Map<string, Chunk>} */ this.chunks = new Map();
    /** @type {Map<string, Uint8Array>} The save file: edited chunks only. */ this.disk = new Map();
    /** @type {Patch[][]} */ this.history = [];
    /** @type {Set<Chunk>} */ this.dirty = new Set();
    /** @type {{key: string, ticket: number, due: number, pad: Uint8Array|null}[]} */ this.jobs = [];
    /** @type {Chunk|undefined} The chunk that a ray last looked in. */ this.recent = undefined;
    this.tick = 0;
    this.tickets = 0;
    this.camera = { at: world.origin, look: [0, 0, -1], up: [0, 1, 0], fov: 60, size: [1280, 720], far: 1000 };
  }

  /** @param {Vec} at @returns {Section} */
  generate(at) {
    const { terrain, origin, height } = this.world,
      own = terrain === "own";
    const y0 = at[1] * N - origin[1],
      ground = Math.ceil(height) - 1;
    if (terrain === "empty" || y0 > ground + (own ? 8 : 0)) return new Section(0);
    if (y0 + 15 <= ground - (own ? 10 : 0)) return new Section(this.first);
    const s = new Section(0),
      listed = (name, or) => (this.number[ID.get(name)] ? ID.get(name) : or);
    const grass = listed("grass", this.first),
      dirt = listed("dirt", this.first),
      fern = listed("fern", 0);
    for (let z = 0; z < N; z++)
      for (let x = 0; x < N; x++) {
        const wx = at[0] * N + x - origin[0],
          wz = at[2] * N + z - origin[2];
        const top = own ? ground + Math.floor(noise(this.seed, wx / 24, wz / 24) * 10) - 5 : ground;
        for (let y = 0; y < N; y++) {
          const depth = top - y0 - y;
          if (depth >= 0) s.set(indexOf(x, y, z), !own || depth > 3 ? this.first : depth ? dirt : grass);
          else if (own && depth === -1 && hash(this.seed + 1, wx, wz) < 0.02) s.set(indexOf(x, y, z), fern);
        }
      }
    return s;
  }

  /** A chunk from the save file or the generator, not yet in the world. @param {Vec} at @returns {Chunk} */
  fetch(at) {
    const key = keyOf(...at),
      bytes = this.disk.get(key);
    return {
      at,
      key,
      blocks: bytes ? Section.decode(bytes) : this.generate(at),
      unsaved: false,
      mesh: null,
      issued: 0,
      shown: 0,
    };
  }
  /** @param {Chunk} chunk */
  store(chunk) {
    if (chunk.unsaved) this.disk.set(chunk.key, chunk.blocks.encode());
    chunk.unsaved = false;
  }
  /** @param {Region} region */
  mark(region) {
    for (const at of chunksOf(region)) {
      const c = this.chunks.get(keyOf(...at));
      if (c) this.dirty.add(c);
    }
  }
  /** @param {Vec} at */
  markAround(at) {
    this.mark({ min: at.map((c) => c * N - 1), max: at.map((c) => c * N + N) });
  }
  /** @param {Vec} at */
  load(at) {
    if (this.chunks.has(keyOf(...at))) return;
    const chunk = this.fetch(at);
    // Jobs from an earlier life of this chunk have older tickets, and are dropped.
    if (BUG !== "ticket-restarts-on-reload") chunk.shown = this.tickets;
    this.chunks.set(chunk.key, chunk);
    this.markAround(at);
  }
  /** @param {Vec} at */
  unload(at) {
    const chunk = this.chunks.get(keyOf(...at));
    if (!chunk) return;
    this.store(chunk);
    this.chunks.delete(chunk.key);
    this.dirty.delete(chunk);
    if (BUG !== "ray-cache-outlives-chunk") this.recent = undefined;
    this.markAround(at);
  }

  /** Runs a change on a chunk, loaded or not, and dirties what can see the cells that it reports. */
  change(at, run) {
    const live = this.chunks.get(keyOf(...at)),
      chunk = live ?? this.fetch(at),
      cells = run(chunk);
    if (!live) return this.store(chunk);
    if (!cells.length) return;
    const min = [N, N, N],
      max = [0, 0, 0];
    for (const i of cells)
      for (let a = 0; a < 3; a++) {
        const c = (i >> (4 * a)) & 15;
        if (c < min[a]) min[a] = c;
        if (c > max[a]) max[a] = c;
      }
    this.mark({ min: min.map((c, a) => at[a] * N + c - 1), max: max.map((c, a) => at[a] * N + c + 1) });
  }
  /**
   * One undoable edit.
   * @param {Region} region
   * @param {(old: number, x: number, y: number, z: number) => number} next the new state of a cell
   * @param {number} [uniform] the state that `next` always gives, if it has one
   */
  edit(region, next, uniform) {
    /** @type {Patch[]} */ const patches = [];
    if (this.world.autoload && !inverted(region)) for (const at of chunksOf(grow(region, 1))) this.load(at);
    for (const at of chunksOf(region))
      this.change(at, (chunk) => {
        const cells = [],
          old = [];
        const whole = uniform && at.every((c, a) => region.min[a] <= c * N && region.max[a] >= c * N + 15);
        eachCell(region, at, (x, y, z, i) => {
          const was = chunk.blocks.get(i),
            now = next(was, x, y, z);
          if (now === was) return;
          cells.push(i);
          old.push(was);
          if (!whole) chunk.blocks.set(i, now);
        });
        if (whole) chunk.blocks.fill(uniform);
        if (cells.length) {
          patches.push({ at, cells: Uint16Array.from(cells), old: Uint8Array.from(old) });
          if (!(whole && BUG === "full-fill-not-saved")) chunk.unsaved = true;
        }
        return cells;
      });
    this.history.push(patches);
    if (BUG === "undo-depth-cap" && this.history.length > 64) this.history.shift();
    return {};
  }
  /** @param {Region} region @param {string|undefined} name */
  fill(region, name) {
    const state = ID.get(name) ?? this.first;
    return name === "air" ? this.edit(region, dig) : this.edit(region, () => state, state);
  }
  undo() {
    for (const { at, cells, old } of this.history.pop() ?? [])
      this.change(at, (chunk) => {
        for (const [k, i] of cells.entries()) chunk.blocks.set(i, old[k]);
        chunk.unsaved = true;
        return cells;
      });
  }
  clear() {
    for (const chunk of this.chunks.values())
      if (chunk.unsaved || this.disk.has(chunk.key) || this.touched(chunk)) {
        chunk.blocks = this.generate(chunk.at);
        chunk.unsaved = false;
        this.markAround(chunk.at);
      }
    this.disk.clear();
    this.history = [];
  }
  /** Whether an active edit has changed a chunk. @param {Chunk} chunk */
  touched(chunk) {
    return this.history.some((edit) => edit.some((p) => p.at.every((c, a) => c === chunk.at[a])));
  }
  reopen() {
    const places = [...this.chunks.values()].map((chunk) => {
      this.store(chunk);
      return chunk.at;
    });
    this.chunks.clear();
    this.dirty.clear();
    this.jobs = [];
    this.recent = undefined;
    for (const at of places) this.load(at);
  }

  /** What a mesh job reads, or null where there can be no faces. @param {Chunk} chunk */
  snapshot(chunk) {
    const { palette } = chunk.blocks;
    if (!palette.some(isSolid)) return null;
    const low = chunk.at.map((c) => c * N - 1),
      region = { min: low, max: low.map((c) => c + P - 1) };
    const around = chunksOf(region)
      .map((at) => this.chunks.get(keyOf(...at)))
      .filter(Boolean);
    if (around.every((c) => c.blocks.palette.every((s) => OPAQUE[s]))) return null;
    const pad = new Uint8Array(P * P * P).fill(UNLOADED);
    for (const { at, blocks } of around)
      eachCell(region, at, (x, y, z, i) => {
        pad[x - low[0] + (y - low[1]) * P + (z - low[2]) * P * P] = blocks.get(i);
      });
    return pad;
  }
  /** Starts jobs for the nearest dirty chunks, and shows those that are due. */
  frame(budget, delay) {
    const eye = this.camera.at,
      far = (c) => Math.hypot(...c.at.map((v, a) => v * N + 8 - eye[a]));
    const nearest = [...this.dirty]
      .map((c) => [far(c), c])
      .sort((a, b) => a[0] - b[0])
      .slice(0, Math.max(1, budget));
    for (const [, chunk] of nearest) {
      this.dirty.delete(chunk);
      const ticket = BUG === "ticket-restarts-on-reload" ? ++chunk.issued : ++this.tickets;
      this.jobs.push({ key: chunk.key, ticket, due: this.tick + Math.min(delay, 1e6), pad: this.snapshot(chunk) });
    }
    this.jobs = this.jobs.filter((job) => {
      if (job.due > this.tick) return true;
      const chunk = this.chunks.get(job.key);
      if (chunk && job.ticket > chunk.shown) {
        chunk.shown = job.ticket;
        chunk.mesh = job.pad && buildMesh(job.pad, this.number);
      }
      return false;
    });
    this.tick++;
  }
  settle() {
    this.frame(Infinity, 0);
    while (this.jobs.length) {
      this.tick = this.jobs.reduce((t, job) => Math.min(t, job.due), Infinity);
      this.frame(Infinity, 0);
    }
  }

  /** The state of a cell for a ray, which mostly stays in one chunk. */
  peek(x, y, z) {
    const at = this.recent?.at;
    if (!at || at[0] !== x >> 4 || at[1] !== y >> 4 || at[2] !== z >> 4)
      this.recent = this.chunks.get(keyOf(x >> 4, y >> 4, z >> 4));
    return this.recent ? this.recent.blocks.get(indexOf(x, y, z)) : UNLOADED;
  }
  /** Walks the grid. What is not loaded is air, for up to 512 cells. @param {Vec} from @param {Vec} toward */
  ray(from, toward, max) {
    if (!finite(from, toward, max) || max <= 0 || toward.every((c) => c === 0)) return INVALID;
    const dir = unit(toward),
      cell = from.map(BUG === "ray-start-truncates" ? Math.trunc : Math.floor);
    let distance = 0,
      axis = -1;
    for (let blind = 0; distance <= max && blind < 512; ) {
      const state = this.peek(cell[0], cell[1], cell[2]);
      if (state === UNLOADED) blind++;
      if (PICKABLE[state]) {
        const hit = {
          hit: true,
          distance,
          point: from.map((c, a) => c + dir[a] * distance),
          cell,
          chunk: cell.map((c) => c >> 4),
          material: MATERIALS[state - 1].name,
        };
        if (axis < 0) return hit;
        const normal = [0, 0, 0];
        normal[axis] = -Math.sign(dir[axis]);
        return { ...hit, normal, before: cell.map((c, a) => c + normal[a]) };
      }
      distance = Infinity;
      for (let a = 0; a < 3; a++) {
        const t = dir[a] ? (cell[a] + +(dir[a] > 0) - from[a]) / dir[a] : Infinity;
        if (t < distance) {
          distance = t;
          axis = a;
        }
      }
      cell[axis] += Math.sign(dir[axis]);
    }
    return { hit: false };
  }
  /** @param {number[]} pixel */
  pick(pixel) {
    if (!finite(pixel)) return INVALID;
    const { at, look, up, fov, size, far } = this.camera,
      ahead = unit(look);
    let side = cross(ahead, unit(up));
    if (Math.hypot(...side) < 1e-9) side = cross(ahead, Math.hypot(ahead[0], ahead[1]) < 1e-9 ? [0, 1, 0] : [0, 0, -1]);
    const right = unit(side),
      top = cross(right, ahead),
      half = Math.tan((fov * Math.PI) / 360);
    const x = (((2 * pixel[0]) / size[0] - 1) * half * size[0]) / size[1],
      y = (1 - (2 * pixel[1]) / size[1]) * half;
    const dir = ahead.map((c, a) => c + right[a] * x + top[a] * y);
    return this.ray(at, dir, far * Math.hypot(...dir));
  }

  /** One operation of a log. @returns {object|undefined} its answer */
  apply(kind, op) {
    switch (kind) {
      case "block":
        return this.fill({ min: op.cell, max: op.cell }, op.solid ? op.material : "air");
      case "fill":
        return this.fill(op, op.material);
      case "write": {
        if (!finite(op.density) || op.size.some((n) => n <= 0)) return INVALID;
        const { min, size } = op;
        return this.edit({ min, max: min.map((c, a) => c + size[a] - 1) }, (old, x, y, z) => {
          const i = x - min[0] + size[0] * (y - min[1] + size[1] * (z - min[2]));
          const state = ID.get(op.material?.[i]) ?? old & ~DUG;
          return op.density[i] > 0 ? state || this.first : dig(state);
        });
      }
      case "tool": {
        // TNT: a ball of air, which spares obsidian.
        const [cx, cy, cz] = op.at,
          spared = ID.get("obsidian");
        return this.edit(grow({ min: op.at, max: op.at }, op.reach), (old, x, y, z) =>
          old !== spared && (x - cx) ** 2 + (y - cy) ** 2 + (z - cz) ** 2 <= op.reach ** 2 ? dig(old) : old,
        );
      }
      case "undo":
        this.undo();
        return {};
      case "clear":
        this.clear();
        return {};
      case "reopen":
        this.reopen();
        return {};
      case "mark":
        this.mark(op);
        return {};
      case "load":
        for (const at of chunksOf(op)) this.load(at);
        return {};
      case "unload":
        for (const at of chunksOf(op)) this.unload(at);
        return {};
      case "frame":
        this.frame(op.chunks, op.delay);
        return {};
      case "settle":
        this.settle();
        return {};
      case "camera":
        if (
          !finite(op.at, op.look, op.up, op.fov, op.size, op.near, op.far) ||
          op.fov <= 0 ||
          op.fov >= 180 ||
          op.near <= 0 ||
          op.far <= op.near ||
          op.size.some((n) => n <= 0) ||
          [op.look, op.up].some((v) => v.every((c) => c === 0))
        )
          return INVALID;
        this.camera = op;
        return {};
      case "probe": {
        const at = op.cell.map((c) => c >> 4),
          state = (this.chunks.get(keyOf(...at)) ?? this.fetch(at)).blocks.get(indexOf(...op.cell));
        return { solid: isSolid(state), material: isSolid(state) ? MATERIALS[state - 1].name : "air" };
      }
      case "ray":
        return this.ray(op.from, op.dir, op.max);
      case "pick":
        return op.target === "hex" ? {} : this.pick(op.pixel);
      case "custom":
        return {};
      default:
        return undefined;
    }
  }

  /** @param {Region} r */
  read(r) {
    const [w, h, d] = r.max.map((c, a) => Math.max(0, c - r.min[a] + 1)),
      material = new Array(w * h * d).fill(null);
    for (const at of chunksOf(r)) {
      const blocks = this.chunks.get(keyOf(...at))?.blocks;
      if (blocks)
        eachCell(r, at, (x, y, z, i) => {
          material[x - r.min[0] + w * (y - r.min[1] + h * (z - r.min[2]))] = this.number[blocks.get(i)];
        });
    }
    return { material };
  }
  /** @param {Region} r */
  drawn(r) {
    return [...this.chunks.values()]
      .filter((c) => c.mesh && c.at.every((v, a) => v * N <= r.max[a] + 1 && v * N + N >= r.min[a]))
      .map((c) => ({ origin: c.at.map((v) => v * N), ...c.mesh }));
  }
}

const DECLARES = {
  surface: "cubes",
  materials: MATERIALS,
  chunks: [N],
  terrains: ["flat", "empty", "own"],
  ops: [
    "block",
    "fill",
    "write",
    "tool",
    "undo",
    "clear",
    "reopen",
    "mark",
    "load",
    "unload",
    "camera",
    "frame",
    "probe",
    "ray",
    "pick",
  ],
  tools: [{ name: "tnt", reach: 4 }],
  range: 30_000_000,
  region: 2 ** 18,
  tolerance: { distance: 1e-6 },
};

/** @type {Game|null} */
let game = null;
/** @returns {object} the reply to one request */
function serve(call, args) {
  switch (call) {
    case "hello":
      return { ok: { protocol: 1, stages: ["whole"], declares: DECLARES } };
    case "reset":
    case "drop":
      game = null;
      return { ok: null };
    case "new":
      game = new Game(args.world);
      return { ok: null };
    case "whole.read":
      return { ok: game.read(args.region) };
    case "whole.drawn":
      return { ok: game.drawn(args.region) };
    case "whole.apply": {
      const answer = game.apply(...Object.entries(args.op)[0]);
      return !answer ? { unsupported: true } : answer.refused ? answer : { ok: answer };
    }
    default:
      return { unsupported: true };
  }
}
createInterface({ input: process.stdin }).on("line", (line) => {
  let reply;
  try {
    reply = serve(...Object.entries(JSON.parse(line))[0]);
  } catch (error) {
    reply = { panic: String(error.stack) };
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
});
