// A smooth digging game behind redig's line protocol: density brushes, surface nets, budgeted frames.
import { createInterface } from "node:readline";

/** @typedef {number[]} Vec */
/** @typedef {{min: Vec, max: Vec}} Box */
/** @typedef {Box & {kind: string, volume: number, [field: string]: any}} Edit `min` and `max` are its bounds. */
/** @typedef {{positions: Float32Array, normals: Float32Array, material: Uint8Array, indices: Uint32Array}} Mesh */
/** @typedef {{at: Vec, origin: Vec, started: number, finished: number, mesh: Mesh?, box: Box?}} Chunk */
/** @typedef {{key: string, chunk: Chunk, version: number, wait: number, mesh: Mesh, bytes: number}} Job */

const BUGS = [
  "undo-depth",
  "job-slots",
  "reload-race",
  "stale-box",
  "capsule-refund",
  "evaluate-trunc",
  "normal-faces-ray",
];
const BUG = process.argv[2];
if (BUG && !BUGS.includes(BUG)) throw new Error(`unknown bug ${BUG}`);

const DECLARES = {
  ops: [
    "limits",
    "sphere",
    "box",
    "capsule",
    "block",
    "fill",
    "write",
    "base",
    "undo",
    "clear",
    "reopen",
    "mark",
    "load",
    "unload",
    "camera",
    "frame",
    "probe",
    "evaluate",
    "ray",
    "pick",
    "leaf",
    "overlap",
    "cull",
  ],
  modes: ["add", "union", "subtract", "paint"],
  terrains: ["flat", "empty", "hills", "caves"],
  materials: [{ name: "stone" }, { name: "dirt" }, { name: "ore" }],
  chunks: [8, 16, 32],
  surface: "dual",
  halo: 1,
  range: 1 << 20,
  region: 1 << 18,
  tolerance: { density: 1e-5, distance: 1e-4 },
};

const add = (a, b) => a.map((v, i) => v + b[i]);
const sub = (a, b) => a.map((v, i) => v - b[i]);
const mul = (a, k) => a.map((v) => v * k);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const vec = (a) => a.map(num);
const finite = (...all) => all.flat().every(Number.isFinite);
const clamp8 = (v) => (v > 8 ? 8 : Math.max(v, -8));
const fall = (t) => (t < 1 ? 1 - t * t * (3 - 2 * t) : 0);
const inverted = (b) => b.min.some((v, i) => v > b.max[i]);
const grow = (b, n) => (inverted(b) ? b : { min: b.min.map((v) => v - n), max: b.max.map((v) => v + n) });
const cellsIn = (b) => (inverted(b) ? 0 : b.min.reduce((n, v, i) => n * (b.max[i] - v + 1), 1));
const touches = (a, b) => a.min.every((v, i) => v <= b.max[i] && b.min[i] <= a.max[i]);
const clip = (a, b) => ({
  min: a.min.map((v, i) => Math.max(v, b.min[i])),
  max: a.max.map((v, i) => Math.min(v, b.max[i])),
});
/** Densities are multiples of 2^-24, so that sums are exact in any order. */
const fixed = (v) => Math.round(v * 16777216) / 16777216;
/** Rounds a pasted density to 2^-16, keeping its sign. */
const pasted = (v) => Math.sign(v) * Math.min(1e9, Math.max(1, Math.round(Math.abs(v) * 65536)) / 65536);
function num(v) {
  return v === "inf" ? Infinity : v === "-inf" ? -Infinity : Number(v);
}
/** The unit vector along `a`, or null for zero. */
function unit(a) {
  const most = Math.max(...a.map(Math.abs));
  if (!(most > 0)) return null;
  const b = a.map((v) => v / most);
  return mul(b, 1 / Math.sqrt(dot(b, b)));
}
class Refusal {
  constructor(reason) {
    this.reason = reason;
  }
}
function need(ok, reason = "invalid") {
  if (!ok) throw new Refusal(reason);
}

/** Value noise in -1..1. */
function noise(seed, x, y, z) {
  const i = Math.floor(x),
    j = Math.floor(y),
    k = Math.floor(z),
    u = fall(x - i),
    v = fall(y - j),
    w = fall(z - k);
  let sum = 0;
  for (let c = 0; c < 8; c++) {
    let h =
      seed ^
      Math.imul(i + (c & 1), 0x27d4eb2f) ^
      Math.imul(j + ((c >> 1) & 1), 0x165667b1) ^
      Math.imul(k + (c >> 2), 0x9e3779b1);
    h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
    sum += (((h ^ (h >>> 13)) >> 16) / 32768) * (c & 1 ? 1 - u : u) * (c & 2 ? 1 - v : v) * (c & 4 ? 1 - w : w);
  }
  return sum;
}

/** Signed distance from a point to a brush. @param {Edit} e */
function distanceTo(e, x, y, z) {
  x -= e.at[0];
  y -= e.at[1];
  z -= e.at[2];
  if (e.kind === "box") {
    const a = Math.abs(x) - e.half[0],
      b = Math.abs(y) - e.half[1],
      c = Math.abs(z) - e.half[2];
    return Math.sqrt(Math.max(a, 0) ** 2 + Math.max(b, 0) ** 2 + Math.max(c, 0) ** 2) + Math.min(Math.max(a, b, c), 0);
  }
  if (e.span > 0) {
    const d = e.axis,
      t = Math.max(0, Math.min(1, (x * d[0] + y * d[1] + z * d[2]) / e.span));
    x -= d[0] * t;
    y -= d[1] * t;
    z -= d[2] * t;
  }
  return Math.sqrt(x * x + y * y + z * z) - e.radius;
}

/** What a brush makes of a density at signed distance `sd`. @param {Edit} e */
function brushed(e, density, sd) {
  if (e.mode === "add")
    return density + fixed(e.strength * fall(e.kind === "sphere" ? sd / e.radius + 1 : Math.max(sd, 0) / e.falloff));
  if (e.mode === "paint" || sd >= e.falloff) return density;
  return e.mode === "union" ? Math.max(density, fixed(clamp8(-sd))) : Math.min(density, fixed(clamp8(sd)));
}

/** The place of a cell in the lists of a paste. */
const placeIn = (b, x, y, z) =>
  x - b.min[0] + (b.max[0] - b.min[0] + 1) * (y - b.min[1] + (b.max[1] - b.min[1] + 1) * (z - b.min[2]));

/** The terrain and its edits, indexed by chunk, with a cache of each chunk's samples. */
class Field {
  constructor(world) {
    this.world = world;
    this.n = world.chunk;
    this.seed = (Number(world.seed) % 2147483647) | 0;
    this.height = num(world.height);
    /** @type {Map<string, Edit[]>} */ this.index = new Map();
    /** @type {Edit[]} */ this.bases = [];
    /** @type {Map<string, Box & {density: Float64Array, material: Uint8Array}>} */ this.cache = new Map();
  }

  chunkOf(cell) {
    return cell.map((v) => Math.floor(v / this.n) + 0);
  }

  /** @param {Box} box @returns {Vec[]} */
  chunksOf(box) {
    if (inverted(box)) return [];
    const lo = this.chunkOf(box.min),
      hi = this.chunkOf(box.max),
      all = [];
    for (let x = lo[0]; x <= hi[0]; x++)
      for (let y = lo[1]; y <= hi[1]; y++) for (let z = lo[2]; z <= hi[2]; z++) all.push([x, y, z]);
    return all;
  }

  generate(x, y, z) {
    const { terrain, origin } = this.world;
    if (terrain === "empty") return -8;
    x -= origin[0];
    y -= origin[1];
    z -= origin[2];
    let d = this.height - y;
    if (terrain !== "flat" && Math.abs(d) < 14) d += 6 * noise(this.seed, x / 20, 0, z / 20);
    if (terrain === "caves" && d > -7) d = Math.min(d, 11 * noise(this.seed + 1, x / 9, y / 9, z / 9) + 4);
    return fixed(clamp8(d));
  }

  /** The terrain of a sample, with any base. */
  ground(cell) {
    const base = this.bases.findLast((b) => touches(b.cells, { min: cell, max: cell }));
    return base ? base.values[placeIn(base.cells, ...cell)] : this.generate(...cell);
  }

  /** Applies an edit to a cached chunk. @param {Edit} e */
  stamp(block, e) {
    const { min, max } = clip(block, e.cells ?? e),
      { density, material } = block;
    const paints = e.mode === "union" || e.mode === "paint";
    for (let z = min[2]; z <= max[2]; z++)
      for (let y = min[1]; y <= max[1]; y++) {
        for (let x = min[0], i = placeIn(block, x, y, z); x <= max[0]; x++, i++) {
          if (e.cells) {
            const j = e.values ? placeIn(e.cells, x, y, z) : 0;
            density[i] = e.values ? e.values[j] : e.value;
            material[i] = (e.materials ? e.materials[j] : e.material) || material[i];
          } else {
            const sd = distanceTo(e, x, y, z);
            density[i] = brushed(e, density[i], sd);
            if (paints && sd < 0) material[i] = e.material;
          }
        }
      }
  }

  block(at) {
    const key = at.join(),
      n = this.n;
    let block = this.cache.get(key);
    if (block) return block;
    const min = mul(at, n),
      density = new Float64Array(n ** 3);
    block = { min, max: min.map((v) => v + n - 1), density, material: new Uint8Array(n ** 3).fill(1) };
    for (let z = 0, i = 0; z < n; z++)
      for (let y = 0; y < n; y++)
        for (let x = 0; x < n; x++) density[i++] = this.generate(min[0] + x, min[1] + y, min[2] + z);
    for (const e of [...this.bases, ...(this.index.get(key) ?? [])]) this.stamp(block, e);
    if (this.cache.size * n ** 3 > 3e7) this.cache.delete(this.cache.keys().next().value);
    this.cache.set(key, block);
    return block;
  }

  /** Copies the samples of a region, from the chunks that `wanted` accepts. */
  copy(box, density, material, wanted = (_at) => true) {
    for (const at of this.chunksOf(box).filter(wanted)) {
      const block = this.block(at),
        { min, max } = clip(block, box);
      for (let z = min[2]; z <= max[2]; z++)
        for (let y = min[1]; y <= max[1]; y++) {
          for (let x = min[0], i = placeIn(block, x, y, z), j = placeIn(box, x, y, z); x <= max[0]; x++, i++, j++) {
            density[j] = block.density[i];
            material[j] = block.material[i];
          }
        }
    }
  }

  push(e) {
    for (const key of this.chunksOf(e).map(String)) {
      if (!this.index.has(key)) this.index.set(key, []);
      this.index.get(key).push(e);
      if (this.cache.has(key)) this.stamp(this.cache.get(key), e);
    }
  }

  pop(e) {
    for (const key of this.chunksOf(e).map(String)) {
      this.index.get(key).pop();
      this.cache.delete(key);
    }
  }

  /** The density between samples. */
  evaluate(p) {
    const cell = p.map(BUG === "evaluate-trunc" ? Math.trunc : Math.floor),
      t = sub(p, cell);
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((c) => add(cell, [c & 1, (c >> 1) & 1, c >> 2]));
    const blend = (values) =>
      values.reduce((sum, v, c) => sum + v * t.reduce((w, f, a) => w * ((c >> a) & 1 ? f : 1 - f), 1), 0);
    const formula = (q) => (this.world.terrain === "flat" ? this.generate(...q) : 0);
    const ground = formula(p) + blend(corners.map((q) => this.ground(q) - formula(q)));
    let values = corners.map(() => ground);
    for (const e of this.index.get(this.chunkOf(cell).join()) ?? []) {
      values = values.map((v, c) => {
        if (!e.cells) return brushed(e, v, distanceTo(e, ...p));
        if (!touches(e.cells, { min: corners[c], max: corners[c] })) return v;
        return e.values ? e.values[placeIn(e.cells, ...corners[c])] : e.value;
      });
    }
    const density = blend(values);
    return { density, solid: density > 0, offset: density - ground };
  }
}

/** Surface nets: a vertex in each crossed cell, and a quad for each crossed edge that starts in the chunk. @returns {Mesh} */
function buildMesh(field, origin) {
  const n = field.n,
    w = n + 2,
    step = [1, w, w * w];
  const d = new Float64Array(w ** 3),
    m = new Uint8Array(w ** 3),
    vertexOf = new Int32Array(w ** 3).fill(-1);
  field.copy({ min: origin.map((v) => v - 1), max: origin.map((v) => v + n) }, d, m);
  const positions = [],
    normals = [],
    material = [],
    indices = [];
  const corner = [0, 1, 2, 3, 4, 5, 6, 7].map((c) => (c & 1) + ((c >> 1) & 1) * w + (c >> 2) * w * w);
  const vertex = (i) => {
    if (vertexOf[i] >= 0) return vertexOf[i];
    const sum = [0, 0, 0],
      slope = [0, 0, 0];
    let crossings = 0,
      solid = 0;
    for (let c = 0; c < 8; c++)
      for (let a = 0; a < 3; a++) {
        if ((c >> a) & 1) continue;
        const from = i + corner[c],
          to = from + step[a];
        slope[a] += d[from] - d[to];
        if (d[from] > 0 === d[to] > 0) continue;
        for (let b = 0; b < 3; b++) sum[b] += b === a ? d[from] / (d[from] - d[to]) : (c >> b) & 1;
        solid = d[from] > 0 ? from : to;
        crossings++;
      }
    positions.push(
      (i % w) - 1 + sum[0] / crossings,
      (((i / w) | 0) % w) - 1 + sum[1] / crossings,
      ((i / w / w) | 0) - 1 + sum[2] / crossings,
    );
    normals.push(...(unit(slope) ?? [0, 1, 0]));
    vertexOf[i] = material.push(m[solid]) - 1;
    return vertexOf[i];
  };
  for (let z = 1; z <= n; z++)
    for (let y = 1; y <= n; y++)
      for (let x = 1, i = 1 + w * (y + w * z); x <= n; x++, i++) {
        const solid = d[i] > 0;
        for (let a = 0; a < 3; a++) {
          if (d[i + step[a]] > 0 === solid) continue;
          const u = step[(a + 1) % 3],
            v = step[(a + 2) % 3];
          const p = vertex(i - u - v),
            q = vertex(i - v),
            r = vertex(i),
            s = vertex(i - u);
          if (solid) indices.push(p, q, r, p, r, s);
          else indices.push(p, r, q, p, s, r);
        }
      }
  return {
    positions: Float32Array.from(positions),
    normals: Float32Array.from(normals),
    material: Uint8Array.from(material),
    indices: Uint32Array.from(indices),
  };
}

/** The box of a mesh in the world, or null if it is empty. */
function boxOf({ positions }, origin) {
  if (!positions.length) return null;
  const min = [Infinity, Infinity, Infinity],
    max = mul(min, -1);
  positions.forEach((v, i) => {
    min[i % 3] = Math.min(min[i % 3], v);
    max[i % 3] = Math.max(max[i % 3], v);
  });
  return { min: add(min, origin), max: add(max, origin) };
}

/** Whether a ray reaches a box within `far`. */
function reaches(box, from, dir, far) {
  let near = 0;
  for (let a = 0; a < 3; a++) {
    const p = (box.min[a] - 1e-6 - from[a]) / dir[a],
      q = (box.max[a] + 1e-6 - from[a]) / dir[a];
    if (Math.min(p, q) > near) near = Math.min(p, q);
    if (Math.max(p, q) < far) far = Math.max(p, q);
  }
  return near <= far;
}

/** The nearest triangle of a mesh, from either side. @param {Mesh} mesh */
function castMesh({ positions: p, indices }, from, dir, far) {
  let best = null;
  for (let i = 0; i < indices.length; i += 3) {
    const a = indices[i] * 3,
      b = indices[i + 1] * 3,
      c = indices[i + 2] * 3;
    const e = [p[b] - p[a], p[b + 1] - p[a + 1], p[b + 2] - p[a + 2]],
      f = [p[c] - p[a], p[c + 1] - p[a + 1], p[c + 2] - p[a + 2]];
    const normal = cross(e, f),
      det = -dot(normal, dir);
    if (det * det <= 1e-24 * dot(normal, normal)) continue;
    const s = [from[0] - p[a], from[1] - p[a + 1], from[2] - p[a + 2]],
      k = cross(s, dir);
    const u = dot(f, k) / det,
      v = -dot(e, k) / det,
      t = dot(s, normal) / det;
    if (u < -1e-9 || v < -1e-9 || u + v > 1 + 1e-9 || t < 0 || t > far) continue;
    far = t;
    best = { distance: t, normal: unit(normal) };
  }
  return best;
}

class Game {
  constructor(world) {
    this.field = new Field(world);
    this.world = world;
    this.names = ["air", ...(world.materials ?? [{ name: "stone" }]).map((m) => m.name)];
    /** @type {Edit[]} */ this.edits = [];
    this.undoable = 0;
    this.spent = 0;
    this.limit = { edits: 0, radius: 0, volume: 0 };
    /** @type {Map<string, Chunk>} */ this.chunks = new Map();
    /** @type {Set<string>} */ this.dirty = new Set();
    /** @type {Job[]} */ this.jobs = [];
    /** @type {Map<string, Job>} */ this.uploads = new Map();
    /** @type {Map<string | number, Box>} */ this.objects = new Map();
    this.camera({
      at: world.origin,
      look: [0, 0, -1],
      up: [0, 1, 0],
      fov: 60,
      size: [1280, 720],
      near: 0.1,
      far: 1000,
    });
  }

  materialOf(name) {
    return name == null ? 1 : this.names.indexOf(name);
  }

  /** Turns an operation into an edit, or refuses it. @returns {Edit} */
  parse(kind, op) {
    if (kind === "block" || kind === "fill") {
      const cells = { min: op.cell ?? op.min, max: op.cell ?? op.max },
        material = op.solid === false ? 0 : this.materialOf(op.material);
      return { kind, ...grow(cells, 1), cells, material, value: material ? 8 : -8, volume: cellsIn(cells) };
    }
    if (kind === "write" || kind === "base") {
      const cells = { min: op.min, max: add(op.min, op.size).map((v) => v - 1) },
        values = vec(op.density);
      need(values.every(Number.isFinite) && !inverted(cells));
      const materials = op.material?.length ? op.material.map((name) => this.materialOf(name)) : null;
      return {
        kind,
        ...grow(cells, 1),
        cells,
        values: values.map(pasted),
        materials,
        material: 0,
        volume: values.length,
      };
    }
    const at = vec(op.at),
      to = vec(op.to ?? op.at),
      half = vec(op.half ?? [op.radius, op.radius, op.radius]);
    const strength = num(op.strength),
      falloff = num(op.falloff),
      radius = Math.max(...half);
    need(
      finite(at, to, half, strength, falloff) && half.every((v) => v > 0) && falloff > 0 && Math.abs(strength) <= 1e4,
    );
    const pad = kind === "sphere" && op.mode === "add" ? 0 : falloff,
      axis = sub(to, at),
      span = dot(axis, axis);
    const min = at.map((v, i) => Math.floor(Math.min(v, to[i]) - half[i] - pad + 2 ** -40) - 1);
    const max = at.map((v, i) => Math.ceil(Math.max(v, to[i]) + half[i] + pad - 2 ** -40) + 1);
    const volume =
      kind === "box"
        ? half.reduce((v, h) => v * 2 * (h + falloff), 1)
        : pill(kind === "sphere" ? radius : radius + falloff, span);
    return {
      kind,
      min,
      max,
      at,
      axis,
      span,
      half,
      radius,
      strength,
      falloff,
      volume,
      mode: op.mode,
      material: this.materialOf(op.material),
    };
  }

  edit(kind, op) {
    const e = this.parse(kind, op),
      { edits, radius, volume } = this.limit;
    need(cellsIn(e) <= 2 ** 26, "too_large");
    need(!edits || this.edits.length < edits, "edit_limit");
    need(!radius || !(e.radius > radius), "radius_limit");
    need(!volume || this.spent + e.volume <= volume, "volume_limit");
    e.spentBefore = this.spent;
    this.spent += e.volume;
    this.edits.push(e);
    this.undoable = Math.min(this.undoable + 1, BUG === "undo-depth" ? 64 : Infinity);
    this.field.push(e);
    if (this.world.autoload) this.load(e);
    return this.mark(grow(e, 1));
  }

  base(op) {
    const e = this.parse("base", op);
    this.field.bases.push(e);
    for (const at of this.field.chunksOf(e)) this.field.cache.delete(at.join());
    return this.mark(grow(e, 1));
  }

  undo() {
    if (!this.undoable) return { dirty: [] };
    this.undoable--;
    const e = this.edits.pop();
    this.spent =
      BUG === "capsule-refund"
        ? this.spent - (e.kind === "capsule" ? pill(e.radius, e.span) : e.volume)
        : e.spentBefore;
    this.field.pop(e);
    return this.mark(grow(e, 1));
  }

  clear() {
    const dirty = new Map();
    for (const e of this.edits.splice(0).reverse()) {
      this.field.pop(e);
      for (const at of this.mark(grow(e, 1)).dirty) dirty.set(at.join(), at);
    }
    this.undoable = this.spent = 0;
    return { dirty: [...dirty.values()] };
  }

  reopen() {
    const saved = JSON.parse(JSON.stringify({ edits: this.edits, bases: this.field.bases }));
    this.field = new Field(this.world);
    this.field.bases = saved.bases;
    this.edits = saved.edits;
    for (const e of this.edits) this.field.push(e);
  }

  limits(op) {
    const [edits, radius, volume] = vec([op.edits, op.radius, op.volume]);
    need(finite(edits, radius, volume) && Math.min(edits, radius, volume) >= 0);
    this.limit = { edits, radius, volume };
  }

  mark(box) {
    const dirty = this.field.chunksOf(box).filter((at) => this.chunks.has(at.join()));
    for (const at of dirty) this.dirty.add(at.join());
    return { dirty };
  }

  load(box) {
    for (const at of this.field.chunksOf(box)) {
      if (!this.chunks.has(at.join()))
        this.chunks.set(at.join(), {
          at,
          origin: mul(at, this.field.n),
          started: 0,
          finished: 0,
          mesh: null,
          box: null,
        });
    }
    return this.mark(box);
  }

  /** Running jobs are left to finish; `deliver` drops them. */
  unload(box) {
    for (const key of this.field.chunksOf(box).map(String))
      for (const table of [this.chunks, this.dirty, this.uploads, this.field.cache]) table.delete(key);
    return { dirty: [] };
  }

  /** Starts jobs for the dirty chunks nearest the camera. */
  start(budget, wait) {
    const eye = this.view.at.map((v) => v - this.field.n / 2);
    const queue = [...this.dirty].map((key) => {
      const chunk = this.chunks.get(key),
        d = sub(chunk.origin, eye);
      return { key, chunk, far: dot(d, d) };
    });
    queue.sort((a, b) => a.far - b.far || sub(a.chunk.at, b.chunk.at).find(Boolean));
    for (const { key, chunk } of queue.slice(0, Math.max(1, budget))) {
      this.dirty.delete(key);
      if (BUG === "job-slots" && this.jobs.length >= 128) continue;
      const mesh = buildMesh(this.field, chunk.origin);
      this.jobs.push({
        key,
        chunk,
        version: ++chunk.started,
        wait,
        mesh,
        bytes: mesh.material.length * 25 + mesh.indices.byteLength,
      });
    }
  }

  /** Queues a finished mesh for upload, unless it is out of date. @param {Job} job */
  deliver(job) {
    const chunk = this.chunks.get(job.key);
    if (!chunk || (chunk !== job.chunk && BUG !== "reload-race") || job.version <= chunk.finished) return;
    chunk.finished = job.version;
    this.uploads.set(job.key, job);
  }

  upload(budget) {
    for (const [key, job] of this.uploads) {
      const sent = Math.min(budget, job.bytes);
      budget -= sent;
      job.bytes -= sent;
      if (job.bytes > 0) break;
      this.uploads.delete(key);
      const chunk = this.chunks.get(key),
        inPlace = chunk.mesh?.indices.length === job.mesh.indices.length;
      if (!(BUG === "stale-box" && inPlace)) chunk.box = boxOf(job.mesh, chunk.origin);
      chunk.mesh = job.mesh;
    }
  }

  frame({ chunks, delay, upload }) {
    this.start(Number(chunks), Number(delay));
    this.jobs = this.jobs.filter((job) => job.wait-- > 0 || this.deliver(job));
    this.upload(Math.max(1, Number(upload)));
  }

  settle() {
    while (this.dirty.size) this.frame({ chunks: 8, delay: 0, upload: 1e6 });
    for (const job of this.jobs.splice(0).sort((a, b) => a.wait - b.wait)) this.deliver(job);
    this.upload(Infinity);
  }

  probe({ cell }) {
    const block = this.field.block(this.field.chunkOf(cell)),
      i = placeIn(block, ...cell),
      density = block.density[i];
    const material = this.world.materials && this.names[density > 0 ? block.material[i] : 0];
    return { density, solid: density > 0, offset: density - this.field.ground(cell), material: material ?? undefined };
  }

  evaluate(op) {
    need(finite(vec(op.at)));
    return this.field.evaluate(vec(op.at));
  }

  camera(op) {
    const at = vec(op.at),
      size = vec(op.size),
      [fov, near, far] = vec([op.fov, op.near, op.far]);
    const look = unit(vec(op.look)),
      top = unit(vec(op.up));
    need(finite(at, vec(op.look), vec(op.up), size, fov, near, far) && look && top);
    need(Math.min(fov, near, ...size) > 0 && fov < 180 && far > near);
    const right = unit([top, [0, 0, -1], [0, 1, 0]].map((v) => cross(look, v)).find((v) => dot(v, v) > 1e-18));
    const tall = Math.tan((fov * Math.PI) / 360);
    this.view = { at, look, right, up: cross(right, look), tall, wide: (tall * size[0]) / size[1], size, near, far };
  }

  ray(op) {
    const from = vec(op.from),
      dir = unit(vec(op.dir));
    let far = num(op.max),
      best = { hit: false };
    need(finite(from, vec(op.dir), far) && dir && far > 0);
    for (const chunk of this.chunks.values()) {
      const hit =
        chunk.box && reaches(chunk.box, from, dir, far) && castMesh(chunk.mesh, sub(from, chunk.origin), dir, far);
      if (!hit) continue;
      far = hit.distance;
      if (BUG === "normal-faces-ray" && dot(hit.normal, dir) > 0) hit.normal = mul(hit.normal, -1);
      best = { hit: true, ...hit, point: add(from, mul(dir, far)), chunk: chunk.at };
    }
    return best;
  }

  pick(op) {
    const [x, y] = vec(op.pixel),
      { at, look, right, up, tall, wide, size, far } = this.view;
    need(finite(x, y));
    if (op.target === "hex") return {};
    const dir = add(look, add(mul(right, ((2 * x) / size[0] - 1) * wide), mul(up, (1 - (2 * y) / size[1]) * tall)));
    return this.ray({ from: at, dir, max: Math.min(far * Math.hypot(...dir), Number.MAX_VALUE) });
  }

  leaf({ key, min, max }) {
    const box = min && max && { min: vec(min), max: vec(max) };
    if (box && finite(box.min, box.max) && !inverted(box)) this.objects.set(key, box);
    else this.objects.delete(key);
  }

  /** The drawn chunks and the objects whose boxes pass a test. */
  query(test) {
    return {
      chunks: [...this.chunks.values()].filter((c) => c.box && test(c.box)).map((c) => c.at),
      keys: [...this.objects].filter(([, box]) => test(box)).map(([key]) => key),
    };
  }

  overlap(op) {
    const box = { min: vec(op.min), max: vec(op.max) };
    need(finite(box.min, box.max));
    return this.query((other) => !inverted(box) && touches(box, other));
  }

  cull() {
    const { at, look, right, up, tall, wide, near, far } = this.view;
    const sides = [1, -1].flatMap((s) => [add(mul(look, wide), mul(right, s)), add(mul(look, tall), mul(up, s))]);
    const planes = [[look, -near], [mul(look, -1), far], ...sides.map((n) => [unit(n), 0])];
    return this.query((box) =>
      planes.every(
        ([n, w]) =>
          dot(
            n,
            sub(
              n.map((v, a) => (v > 0 ? box.max : box.min)[a]),
              at,
            ),
          ) +
            w >=
          -1e-6,
      ),
    );
  }

  apply(op) {
    const [[kind, args]] = Object.entries(op);
    if (kind === "custom") return {};
    return (
      (["sphere", "box", "capsule", "block", "fill", "write"].includes(kind)
        ? this.edit(kind, args)
        : this[kind](args)) ?? {}
    );
  }

  read(region) {
    const density = new Array(cellsIn(region)).fill(null),
      material = density.slice();
    this.field.copy(region, density, material, (at) => this.chunks.has(at.join()));
    return this.world.materials ? { density, material } : { density };
  }

  drawn(region) {
    const triples = (a) => Array.from({ length: a.length / 3 }, (_, i) => [a[3 * i], a[3 * i + 1], a[3 * i + 2]]);
    const near = grow(region, 2),
      n = this.field.n;
    return [...this.chunks.values()]
      .filter((c) => c.box && touches(near, { min: c.origin, max: c.origin.map((v) => v + n) }))
      .map(({ origin, mesh }) => ({
        origin,
        positions: triples(mesh.positions),
        normals: triples(mesh.normals),
        indices: [...mesh.indices],
        material: this.world.materials ? [...mesh.material] : undefined,
      }));
  }
}

/** The volume of a capsule whose axis has the squared length `span`. */
function pill(radius, span) {
  return Math.PI * radius ** 2 * Math.sqrt(span) + (4 / 3) * Math.PI * radius ** 3;
}

/** @type {Game?} */
let game = null;
const CALLS = {
  hello: () => ({ protocol: 1, stages: ["whole"], declares: DECLARES }),
  reset: () => (game = null),
  drop: () => null,
  new: ({ world }) => {
    game = new Game(world);
    return null;
  },
  "whole.apply": ({ op }) => game.apply(op),
  "whole.read": ({ region }) => game.read(region),
  "whole.drawn": ({ region }) => game.drawn(region),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  let reply;
  try {
    // Keys past 2^53 travel as tagged strings.
    const [[call, args]] = Object.entries(JSON.parse(line.replace(/"key":(-?\d{16,})/, '"key":"#big$1"')));
    reply = CALLS[call] ? { ok: CALLS[call](args) } : { unsupported: true };
  } catch (error) {
    reply = error instanceof Refusal ? { refused: error.reason } : { panic: String(error.stack) };
  }
  process.stdout.write(`${JSON.stringify(reply).replace(/"#big(-?\d+)"/g, "$1")}\n`);
});
