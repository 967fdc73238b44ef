// A voxel engine in stages (field, marker, queue, jobs) behind redig's line protocol.
// `node engine.mjs` is right; `node engine.mjs BUG-NAME` switches on one bug of bugs.txt.
import { readSync, writeSync } from "node:fs";

/** @typedef {number[]} Cell */
/** @typedef {{min: Cell, max: Cell}} Region */
/** @typedef {{cell: Cell, frac: number[]}} Position Whole cells and the rest, so far places stay exact. */
/** @typedef {{density: Float64Array, material: Uint16Array, applied: number, box: Region}} Brick */

/** The stage of each bug. */
const BUGS = {
  "brick-edit-list-128": "field",
  "undo-refunds-shape": "field",
  "save-run-u8": "field",
  "capsule-zero-length": "field",
  "mark-ignores-material": "marker",
  "mark-change-epsilon": "marker",
  "queue-key-10-bits": "queue",
  "queue-ring-4096": "queue",
  "jobs-wheel-32": "jobs",
  "jobs-cancel-newest-only": "jobs",
};
const BUG = process.argv[2];
if (BUG && !BUGS[BUG]) throw new Error(`unknown bug ${BUG}`);

const ONE = 65536; // Densities are multiples of 2^-16, so sums are exact in any order.
const B = 16; // Samples along a cached brick.
const MAX_BRICKS = 2048;
const AXES = [0, 1, 2];
let scratch = new Float64Array(4096);

class Refusal {
  constructor(reason) {
    this.reason = reason;
  }
}
const clamp8 = (v) => (v > 8 ? 8 : Math.max(v, -8));
const fall = (t) => (t < 1 ? 1 - t * t * (3 - 2 * t) : 0);
const fix = (v) => Math.round(v * ONE) / ONE;
/** Rounds a stored density, keeping its sign. */
const store = (v) => Math.max(-1e9, Math.min(1e9, fix(v) || Math.sign(v) / ONE));
const sizeOf = (r) => AXES.map((a) => Math.max(0, r.max[a] - r.min[a] + 1));
const cellsIn = (r) => sizeOf(r).reduce((p, n) => (p && n ? p * n : 0));
const grow = (r, n) => ({ min: r.min.map((v) => v - n), max: r.max.map((v) => v + n) });
const meet = (p, q) => ({
  min: AXES.map((a) => Math.max(p.min[a], q.min[a])),
  max: AXES.map((a) => Math.min(p.max[a], q.max[a])),
});
const touch = (p, q) => AXES.every((a) => p.min[a] <= q.max[a] && q.min[a] <= p.max[a]);
const coarse = (r, n) => ({ min: r.min.map((v) => Math.floor(v / n)), max: r.max.map((v) => Math.floor(v / n)) });
const boxOf = (c, n) => ({ min: c.map((v) => v * n), max: c.map((v) => v * n + n - 1) });

/** Calls `visit` for each point of a region, x fastest. @param {Region} r */
function each(r, visit) {
  const [x0, y0, z0] = r.min,
    [x1, y1, z1] = r.max;
  if (x0 > x1 || y0 > y1) return;
  for (let z = z0; z <= z1; z++) for (let y = y0; y <= y1; y++) for (let x = x0; x <= x1; x++) visit(x, y, z);
}

/** Gives the function from a point to its place in a region's list. @param {Region} r */
function indexer(r) {
  const [w, h] = sizeOf(r),
    [x0, y0, z0] = r.min;
  return (x, y, z) => x - x0 + w * (y - y0 + h * (z - z0));
}

/** Reads decimal digits without losing the fraction. @param {string[]} texts @returns {Position} */
function position(texts) {
  const parts = texts.map((text) => {
    const m = /^(-?)(\d+)(\.\d+)?$/.exec(text),
      v = Number(text);
    if (!m) return [Math.trunc(v), v - Math.trunc(v)];
    return [Number(m[1] + m[2]), Number(`${m[1]}0${m[3] ?? ""}`)];
  });
  return { cell: parts.map((p) => p[0]), frac: parts.map((p) => p[1]) };
}

// ---- Terrain ----

function hash(seed, x, y, z) {
  let h = Math.imul(seed ^ x, 0x9e3779b1);
  h = Math.imul(h ^ (h >>> 15) ^ y, 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13) ^ z, 0xc2b2ae35);
  return ((h ^ (h >>> 16)) & 0xffff) / 32768 - 1;
}

/** Value noise within ±1, with a node every `spacing` cells. */
function noise(seed, spacing, x, y, z) {
  const i = Math.floor(x / spacing),
    j = Math.floor(y / spacing),
    k = Math.floor(z / spacing);
  const u = fall(x / spacing - i),
    v = fall(y / spacing - j),
    w = fall(z / spacing - k);
  let sum = 0;
  for (let c = 0; c < 8; c++) {
    const weight = (c & 1 ? 1 - u : u) * (c & 2 ? 1 - v : v) * (c & 4 ? 1 - w : w);
    if (weight) sum += weight * hash(seed, i + (c & 1), j + ((c >> 1) & 1), k + (c >> 2));
  }
  return sum;
}

/** @returns {(x: number, y: number, z: number) => number} */
function terrainOf(world) {
  const [ox, oy, oz] = world.origin,
    seed = world.seed % 2 ** 31,
    height = Number(world.height);
  if (world.terrain === "empty") return () => -8;
  if (world.terrain === "flat") return (_x, y) => store(clamp8(height - (y - oy)));
  return (x, y, z) => {
    x -= ox;
    y -= oy;
    z -= oz;
    const depth = height - y;
    let d = clamp8(
      Math.abs(depth) > 16 ? depth : depth + 5 * noise(seed, 32, x, 0, z) + 2 * noise(seed + 1, 8, x, 0, z),
    );
    if (world.terrain === "caves" && d > -7) d = Math.min(d, 10 * noise(seed + 2, 8, x, y, z) + 3);
    return fix(d);
  };
}

// ---- Edits: plain data, so that they can be saved ----

/** Checks a brush, and works out its bounds and its cost. */
function brushOf(kind, e, material) {
  const at = position(e.at),
    to = kind === "capsule" ? position(e.to) : at;
  const half = kind === "box" ? e.half.map(Number) : AXES.map(() => Number(e.radius));
  const strength = Number(e.strength),
    falloff = Number(e.falloff);
  if (![...at.frac, ...to.frac, ...half, falloff].every(Number.isFinite)) throw new Refusal("invalid");
  if (!(Math.abs(strength) <= 1e4) || falloff <= 0 || half.some((h) => h <= 0)) throw new Refusal("invalid");
  const axis = AXES.map((a) => to.cell[a] - at.cell[a] + (to.frac[a] - at.frac[a]));
  const pad = kind === "sphere" && e.mode === "add" ? 0 : falloff,
    slack = 2 ** -40;
  const low = (p, a) => p.cell[a] + Math.floor(p.frac[a] - half[a] - pad + slack) - 1;
  const high = (p, a) => p.cell[a] + Math.ceil(p.frac[a] + half[a] + pad - slack) + 1;
  const box = {
    min: AXES.map((a) => Math.min(low(at, a), low(to, a))),
    max: AXES.map((a) => Math.max(high(at, a), high(to, a))),
  };
  const brush = { kind, mode: e.mode, at, axis, half, strength, falloff, material, box, radius: Math.max(...half) };
  return { ...brush, volume: volumeOf(brush, kind === "sphere" ? 0 : falloff) };
}

/** The volume of a brush's shape, grown by `pad`. */
function volumeOf({ kind, half, axis }, pad) {
  if (kind === "box") return half.reduce((p, h) => p * 2 * (h + pad), 1);
  const r = half[0] + pad;
  return (4 / 3) * Math.PI * r ** 3 + Math.PI * r * r * Math.hypot(...axis);
}

/** The signed distance from a brush to a point, given from its `at`. */
function distance(e, x, y, z) {
  if (e.kind === "box") {
    const a = Math.abs(x) - e.half[0],
      b = Math.abs(y) - e.half[1],
      c = Math.abs(z) - e.half[2];
    return Math.sqrt(Math.max(a, 0) ** 2 + Math.max(b, 0) ** 2 + Math.max(c, 0) ** 2) + Math.min(Math.max(a, b, c), 0);
  }
  if (e.kind === "capsule") {
    const a = e.axis[0],
      b = e.axis[1],
      c = e.axis[2],
      length2 = a * a + b * b + c * c;
    const t =
      length2 > 0 || BUG === "capsule-zero-length" ? Math.max(0, Math.min(1, (x * a + y * b + z * c) / length2)) : 0;
    x -= t * a;
    y -= t * b;
    z -= t * c;
  }
  return Math.sqrt(x * x + y * y + z * z) - e.half[0];
}

/** Applies an edit, or a patch of base terrain, to a brick. @param {Brick} brick */
function stamp(e, brick) {
  const { density, material } = brick,
    place = indexer(brick.box),
    part = meet(grow(e.box, -1), brick.box);
  if (e.kind === "samples") {
    const from = indexer(grow(e.box, -1));
    return each(part, (x, y, z) => {
      const i = place(x, y, z),
        j = from(x, y, z);
      density[i] = e.density[j];
      if (e.materials?.[j]) material[i] = e.materials[j];
    });
  }
  if (e.kind === "fill") {
    return each(part, (x, y, z) => {
      const i = place(x, y, z);
      density[i] = e.material ? 8 : -8;
      if (e.material) material[i] = e.material;
    });
  }
  const [cx, cy, cz] = e.at.cell,
    [fx, fy, fz] = e.at.frac;
  each(part, (x, y, z) => {
    const sd = distance(e, x - cx - fx, y - cy - fy, z - cz - fz),
      i = place(x, y, z);
    if (e.mode === "add") {
      density[i] += fix(e.strength * fall(e.kind === "sphere" ? 1 + sd / e.radius : Math.max(sd, 0) / e.falloff));
    } else if (sd < e.falloff) {
      if (e.mode === "subtract") density[i] = Math.min(density[i], store(clamp8(sd)));
      else if (e.mode === "union") density[i] = Math.max(density[i], store(clamp8(-sd)));
      if (sd < 0 && e.mode !== "subtract") material[i] = e.material;
    }
  });
}

/** Packs a list as count, value, count, value... @param {number[]} list */
function pack(list) {
  const runs = [];
  for (let i = 0, j = 0; i < list.length; i = j) {
    while (j < list.length && list[j] === list[i]) j++;
    runs.push(BUG === "save-run-u8" ? (j - i) & 255 : j - i, list[i]);
  }
  return { length: list.length, runs };
}

function unpack({ length, runs }) {
  const list = new Array(length).fill(0);
  for (let r = 0, i = 0; r < runs.length; i += runs[r], r += 2) list.fill(runs[r + 1], i, i + runs[r]);
  return list;
}

// ---- Field: a list of edits, baked on demand into cached bricks ----

class Field {
  constructor(world) {
    this.chunk = world.chunk;
    this.terrain = terrainOf(world);
    this.palette = new Map([["air", 0], ...(world.materials ?? []).map((m, i) => [m.name, i + 1])]);
    this.bases = [];
    this.edits = [];
    this.volume = 0;
    this.limits = { edits: 0, radius: 0, volume: 0 };
    /** @type {Map<string, Brick>} */
    this.bricks = new Map();
  }

  number(name) {
    return this.palette.get(name) ?? 1;
  }

  /** The terrain of a region, with its base. @returns {Brick} */
  ground(box) {
    const n = cellsIn(box),
      brick = { box, density: new Float64Array(n), material: new Uint16Array(n).fill(1), applied: 0, held: 0 };
    let i = 0;
    each(box, (x, y, z) => {
      brick.density[i++] = this.terrain(x, y, z);
    });
    for (const base of this.bases) if (touch(base.box, box)) stamp(base, brick);
    return brick;
  }

  /** A brick with every edit applied. @param {Cell} at */
  brick(at) {
    const key = at.join();
    let brick = this.bricks.get(key);
    if (!brick) {
      if (this.bricks.size >= MAX_BRICKS) this.bricks.clear();
      brick = this.ground(boxOf(at, B));
      this.bricks.set(key, brick);
    }
    while (brick.applied < this.edits.length) {
      const edit = this.edits[brick.applied++];
      if (!touch(edit.box, brick.box)) continue;
      if (BUG === "brick-edit-list-128" && ++brick.held > 128) continue;
      stamp(edit, brick);
    }
    return brick;
  }

  /** Drops the cached bricks of a region. */
  evict(region) {
    for (const [key, brick] of this.bricks) if (touch(brick.box, region)) this.bricks.delete(key);
  }

  /** Copies one list of a region's samples into a buffer that the next call reuses. */
  gather(region, list) {
    const [w, h, d] = sizeOf(region),
      [x0, y0, z0] = region.min;
    if (scratch.length < w * h * d) scratch = new Float64Array(w * h * d);
    const out = scratch.subarray(0, w * h * d);
    if (out.length)
      each(coarse(region, B), (i, j, k) => {
        const values = this.brick([i, j, k])[list],
          dx = (i * B - x0) | 0,
          dy = (j * B - y0) | 0,
          dz = (k * B - z0) | 0;
        const xa = Math.max(0, -dx),
          xb = Math.min(B, w - dx) | 0,
          yb = Math.min(B, h - dy) | 0,
          zb = Math.min(B, d - dz) | 0;
        for (let z = Math.max(0, -dz); z < zb; z++)
          for (let y = Math.max(0, -dy); y < yb; y++) {
            const to = (dx + w * (y + dy + h * (z + dz))) | 0,
              from = B * (y + B * z);
            for (let x = xa; x < xb; x++) out[to + x] = values[from + x];
          }
      });
    return out;
  }

  read({ region }) {
    return this.gather(region, "density");
  }
  materials({ region }) {
    return this.gather(region, "material");
  }

  probe({ cell }) {
    const box = { min: cell, max: cell },
      [density] = this.gather(box, "density");
    return { density, offset: density - this.ground(box).density[0] };
  }

  /** Turns a `base` or a `write` into an edit. */
  patch({ min, size, density, material }) {
    const values = density.map(Number),
      cells = { min, max: AXES.map((a) => min[a] + size[a] - 1) };
    if (!values.every(Number.isFinite) || size.some((n) => n <= 0)) throw new Refusal("invalid");
    const materials = material?.length ? material.map((name) => this.number(name)) : undefined;
    return {
      kind: "samples",
      box: grow(cells, 1),
      density: values.map(store),
      materials,
      radius: 0,
      volume: values.length,
    };
  }

  apply({ edit }) {
    const [[kind, e]] = Object.entries(edit),
      material = this.number(e.material);
    if (kind !== "block" && kind !== "fill") return this.accept(brushOf(kind, e, material));
    const cells = kind === "fill" ? e : { min: e.cell, max: e.cell },
      volume = cellsIn(cells);
    this.accept({ kind: "fill", box: grow(cells, 1), material: e.solid === false ? 0 : material, radius: 0, volume });
  }

  write({ samples }) {
    this.accept(this.patch(samples));
  }

  accept(edit) {
    const { edits, radius, volume } = this.limits;
    if ((edit.kind !== "fill" || edit.volume) && cellsIn(edit.box) > 2 ** 26) throw new Refusal("too_large");
    if (edits && this.edits.length >= edits) throw new Refusal("edit_limit");
    if (radius && edit.radius > radius) throw new Refusal("radius_limit");
    if (volume && this.volume + edit.volume > volume) throw new Refusal("volume_limit");
    this.edits.push({ ...edit, spentBefore: this.volume });
    this.volume += edit.volume;
  }

  base({ base }) {
    const patch = this.patch(base);
    this.bases.push(patch);
    this.evict(patch.box);
  }

  limit({ limits }) {
    const [edits, radius, volume] = [limits.edits, limits.radius, limits.volume].map(Number);
    if (![edits, radius, volume].every((v) => Number.isFinite(v) && v >= 0)) throw new Refusal("invalid");
    this.limits = { edits, radius, volume };
  }

  spent() {
    return { edits: this.edits.length, volume: this.volume };
  }

  undo() {
    const edit = this.edits.pop();
    if (!edit) return;
    this.volume =
      BUG === "undo-refunds-shape" ? this.volume - (edit.half ? volumeOf(edit, 0) : edit.volume) : edit.spentBefore;
    this.evict(edit.box);
    for (const brick of this.bricks.values()) brick.applied = Math.min(brick.applied, this.edits.length);
  }

  clear() {
    this.edits = [];
    this.volume = 0;
    this.bricks.clear();
  }

  reopen() {
    const code = (f) => (e) =>
      e.kind === "samples" ? { ...e, density: f(e.density), materials: e.materials && f(e.materials) } : e;
    const saved = JSON.parse(JSON.stringify({ bases: this.bases.map(code(pack)), edits: this.edits.map(code(pack)) }));
    this.bases = saved.bases.map(code(unpack));
    this.edits = saved.edits.map(code(unpack));
    this.bricks.clear();
  }

  unload({ chunks }) {
    for (const c of chunks) this.bricks.delete(c.map((v) => Math.floor((v * this.chunk) / B)).join());
  }
}

// ---- Marker ----

class Marker {
  constructor(world) {
    this.chunk = world.chunk;
    this.cubes = world.surface === "cubes";
  }

  cover({ region }) {
    if (cellsIn(region) > 2 ** 26) throw new Refusal("too_large");
    const chunks = [];
    if (cellsIn(region)) each(coarse(region, this.chunk), (x, y, z) => chunks.push([x, y, z]));
    return chunks;
  }

  /** Marks a chunk when one of its cells reads a changed sample and, if smooth, holds surface before or after. */
  compare({ cells, before, after, halo }) {
    const was = before.values,
      now = after.values,
      place = indexer(before),
      [w, h] = sizeOf(before);
    const changed = new Uint8Array(was.length),
      epsilon = BUG === "mark-change-epsilon" ? 0.01 : 0;
    const painted = before.material && BUG !== "mark-ignores-material";
    for (let i = 0; i < was.length; i++) {
      changed[i] =
        was[i] > 0 !== now[i] > 0 ||
        (!this.cubes && Math.abs(was[i] - now[i]) > epsilon) ||
        (painted && before.material[i] !== after.material[i])
          ? 1
          : 0;
    }
    const chunks = [];
    if (!changed.includes(1) || !cellsIn(cells)) return { chunks };
    const corners = [1, w, w + 1, w * h, w * h + 1, w * h + w, w * h + w + 1];
    const crossed = (values, i) => corners.some((c) => values[i + c] > 0 !== values[i] > 0);
    const reads = (r) => {
      const { min, max } = meet(grow({ min: r.min, max: r.max.map((v) => v + (this.cubes ? 0 : 1)) }, halo), before);
      for (let z = min[2]; z <= max[2]; z++)
        for (let y = min[1]; y <= max[1]; y++) {
          for (let x = min[0]; x <= max[0]; x++) if (changed[place(x, y, z)]) return true;
        }
      return false;
    };
    each(coarse(cells, this.chunk), (...chunk) => {
      const part = meet(cells, boxOf(chunk, this.chunk));
      if (!reads(part)) return;
      let dirty = this.cubes;
      if (!dirty)
        each(part, (x, y, z) => {
          const i = place(x, y, z);
          dirty ||= (crossed(was, i) || crossed(now, i)) && reads({ min: [x, y, z], max: [x, y, z] });
        });
      if (dirty) chunks.push(chunk);
    });
    return { chunks };
  }
}

// ---- Queue: sorted when the camera or the contents have changed ----

class Queue {
  constructor(world) {
    this.chunk = world.chunk;
    /** @type {Map<string, Cell>} */
    this.dirty = new Map();
    this.order = null; // Farthest first.
    this.camera = "";
  }

  key(chunk) {
    return (BUG === "queue-key-10-bits" ? chunk.map((v) => v & 1023) : chunk).join();
  }

  push({ chunks }) {
    for (const chunk of chunks) {
      const key = this.key(chunk);
      if (this.dirty.has(key)) continue;
      if (BUG === "queue-ring-4096" && this.dirty.size === 4096) this.dirty.delete(this.dirty.keys().next().value);
      this.dirty.set(key, chunk);
      this.order = null;
    }
  }

  remove({ chunks }) {
    for (const chunk of chunks) if (this.dirty.delete(this.key(chunk))) this.order = null;
  }

  /** Distances are whole numbers of 2^-52 cells, so ties are true ties. @param {Position} eye */
  sort(eye) {
    const size = BigInt(this.chunk),
      from = AXES.map((a) => (BigInt(eye.cell[a]) << 52n) + BigInt(Math.round(eye.frac[a] * 2 ** 52)));
    const far = (c) => AXES.reduce((sum, a) => sum + ((((2n * BigInt(c[a]) + 1n) * size) << 51n) - from[a]) ** 2n, 0n);
    return [...this.dirty.values()]
      .map((c) => ({ c, d: far(c) }))
      .sort((p, q) => (p.d === q.d ? q.c[0] - p.c[0] || q.c[1] - p.c[1] || q.c[2] - p.c[2] : p.d < q.d ? 1 : -1));
  }

  take({ camera, budget }) {
    if (!this.order || this.camera !== camera.join()) this.order = this.sort(position(camera));
    this.camera = camera.join();
    const taken = this.order
      .splice(Math.max(0, this.order.length - Math.max(1, budget)))
      .reverse()
      .map((e) => e.c);
    for (const chunk of taken) this.dirty.delete(this.key(chunk));
    return taken;
  }

  waiting() {
    return this.dirty.size;
  }
}

// ---- Jobs: a worker cannot be stopped, so a stale job runs to its end and is then thrown away ----

class Jobs {
  constructor() {
    /** @type {{job: {serial: number, chunk: Cell}, key: string, left: number, stale: boolean}[]} oldest first */
    this.running = [];
  }

  start({ jobs, delay }) {
    const left = BUG === "jobs-wheel-32" ? delay % 32 : delay;
    for (const job of jobs) this.running.push({ job, key: job.chunk.join(), left, stale: false });
  }

  cancel({ chunks }) {
    const keys = new Set(chunks.map((c) => c.join()));
    for (const run of this.running.toReversed()) {
      if (!keys.has(run.key)) continue;
      run.stale = true;
      if (BUG === "jobs-cancel-newest-only") keys.delete(run.key);
    }
  }

  tick() {
    const done = [],
      newest = new Map();
    this.running = this.running.filter((run) => {
      if (run.left-- > 0) return true;
      if (!run.stale) {
        done.push(run.job);
        newest.set(run.key, run.job.serial);
      }
      return false;
    });
    for (const run of this.running) if (newest.get(run.key) > run.job.serial) run.stale = true;
    return done;
  }

  in_flight() {
    return this.running.length;
  }
}

// ---- Protocol ----

const STAGES = { field: Field, marker: Marker, queue: Queue, jobs: Jobs };
const CALLS = new Set(
  Object.entries({
    field: "apply read materials probe base write limit spent undo clear reopen unload",
    marker: "cover compare",
    queue: "push remove take waiting",
    jobs: "start cancel tick in_flight",
  }).flatMap(([stage, names]) => names.split(" ").map((name) => `${stage}.${name}`)),
);
const DECLARES = {
  ops: (
    "limits sphere box capsule block fill write base undo clear reopen mark load unload camera frame " +
    "probe ray hex_ray pick leaf overlap cull tile"
  ).split(" "),
  modes: ["add", "union", "subtract", "paint"],
  surface: "any",
  any_material: true,
  chunks: [4, 8, 16, 32],
  range: 2 ** 40,
  region: 2 ** 20,
};
const instances = new Map();

function answer(call, args) {
  if (call === "hello")
    return { ok: { protocol: 1, stages: BUG ? [BUGS[BUG]] : Object.keys(STAGES), declares: DECLARES } };
  if (CALLS.has(call)) return { ok: instances.get(args.id)[call.split(".")[1]](args) ?? null };
  if (call === "reset") instances.clear();
  else if (call === "new") instances.set(args.id, new STAGES[args.stage](args.world));
  else if (call === "drop") for (const id of args.ids) instances.delete(id);
  else return { unsupported: true };
  return { ok: null };
}

/** Quotes the numbers of positions, which JSON.parse would round. */
const quote = (line) =>
  line.replace(
    /"(at|to|camera)":\[([^\]]*)\]/g,
    (_, name, list) => `"${name}":${JSON.stringify(list.replace(/["\s]/g, "").split(","))}`,
  );

/** Spells samples a run at a time, since most are plain air or rock. @param {Float64Array} values */
function spell(values) {
  let text = "";
  for (let i = 0, j = 1; i < values.length; i = j++) {
    const v = values[i];
    while (j < values.length && values[j] === v) j++;
    text += `${Number.isNaN(v) ? null : v},`.repeat(j - i);
  }
  return `{"ok":[${text.slice(0, -1)}]}`;
}

function serve(line) {
  try {
    const reply = answer(...Object.entries(JSON.parse(quote(line)))[0]);
    return reply.ok instanceof Float64Array ? spell(reply.ok) : JSON.stringify(reply);
  } catch (error) {
    return JSON.stringify(error instanceof Refusal ? { refused: error.reason } : { panic: String(error.stack) });
  }
}

const input = Buffer.alloc(1 << 16);
for (let pending = [], n = readSync(0, input); n > 0; n = readSync(0, input)) {
  let rest = input.subarray(0, n);
  for (let end = rest.indexOf(10); end >= 0; rest = rest.subarray(end + 1), pending = [], end = rest.indexOf(10)) {
    const out = Buffer.from(`${serve(Buffer.concat([...pending, rest.subarray(0, end)]).toString())}\n`);
    for (let sent = 0; sent < out.length; ) sent += writeSync(1, out, sent);
  }
  if (rest.length) pending.push(Buffer.from(rest));
}
