// A whole block game behind the line protocol: node cube_game.mjs [WORD...]
// It is right with any of the choices, and wrong with any of the mistakes.
import { readSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

const CHOICES = {
  big: "has chunks of 16 too",
  columns: "loads and unloads whole columns",
  margin: "waits for neighbours before it plants trees, lights and meshes",
  bare_rim: "with margin, hides a chunk that loses a neighbour, in place of keeping its old mesh",
  needs_load: "drops edits, and stops rays, where nothing is loaded",
  workers: "works on a timer, between requests",
  millis: "gives a frame a time, and passes over its fields",
  one_world: "makes one world in the life of a process",
  one_process: "holds a fixed port",
  eager: "loads more than it is asked to",
  lazy: "unloads in later frames",
  hysteresis: "keeps chunks between a view's radius and its keep",
  no_normals: "leaves normals to the shader",
  greedy: "merges faces",
  upper: "gives a border face to the upper chunk",
  batch: "draws eight chunks as one mesh",
  walls: "draws faces against cells that are not loaded",
  shapes: "has plants and slabs",
  water: "has water that runs downhill",
  light: "floods light from lamps",
  ao: "shades the corners of faces",
  blast: "has an explosion, which rock weakens",
  paste: "takes `write`",
  write_behind: "stores a chunk when it unloads, and one more in each tick",
  no_undo: "has no undo or clear",
  terse: "answers as little as it can",
  headless: "draws nothing",
};
const MISTAKES = {
  stale_corner: "with ao, an edit does not remesh across a chunk's edges and corners",
  light_stays: "with light, a cell never gets darker",
  trees_overwrite: "with margin, trees grow through what the player built",
  tree_dice: "trees come from one running random sequence",
  save_loaded: "a save passes over chunks that are not loaded",
  sparse_save: "storage leaves out air, so holes fill in again",
  blink: "a chunk's mesh is freed when its new one is started",
  no_wake: "a new chunk does not remesh its neighbours",
  teleport_leak: "only the ring just beyond keep is unloaded",
  blast_scratch: "with blast, an explosion keeps its scratch map for the next",
};
const words = process.argv.slice(2);
const on = Object.fromEntries(Object.keys({ ...CHOICES, ...MISTAKES }).map((word) => [word, words.includes(word)]));
for (const word of words) if (!on[word]) throw new Error(`unknown word: ${word}`);

const [FLOOR, ROOF, BLAST, FAR, PORT, UNLOADED] = [-16, 31, 3, 4096, 24817, 255];
const declares = {
  surface: "cubes",
  ops: "block fill load unload view camera frame probe ray save reopen crash".split(" "),
  terrains: ["flat", "empty", "own"],
  chunks: on.big ? [4, 8, 16] : [4, 8],
  range: 100000,
  region: 16384,
  bad_numbers: false,
  materials: [{ name: "stone" }, { name: "wood" }, { name: "lamp" }, { name: "leaves", opaque: false }],
  margin: on.margin ? 1 : 0,
  needs_load: on.needs_load,
  workers: on.workers,
  ...(on.columns && { columns: [FLOOR, ROOF] }),
  ...(on.one_world && { instances: 1 }),
  ...(on.one_process && { processes: 1 }),
  ...(on.blast && { tools: [{ name: "blast", reach: BLAST }] }),
};
if (!on.no_undo) declares.ops.push("undo", "clear");
if (on.blast) declares.ops.push("tool");
if (on.paste) declares.ops.push("write");
if (on.shapes) declares.materials.push(...["plant", "slab"].map((name) => ({ name, opaque: false, cube: false })));
if (on.water) declares.materials.push({ name: "water", opaque: false, pickable: false, moves: true });

// The world, its chunk size and the palette's tables.
let world, n, bits, ground, kinds, ids, cube, hides;
// Edits are a map of cells for each chunk. Those in `unsaved` stand in front of those on `disk`.
let disk, unsaved, history;
// What is loaded, and the work that waits.
let chunks, coming, leaving, dirty, wet, jobs, ticks, camera, view, plots, scratch;

const key = (x, y, z) => (x * 65536 + y) * 65536 + z;
const keyOf = (x, y, z) => key(x >> bits, y >> bits, z >> bits);
const indexOf = (x, y, z) => (x & (n - 1)) + ((y & (n - 1)) + (z & (n - 1)) * n) * n;
const placeOf = (min, i) => [min[0] + (i % n), min[1] + ((i >> bits) % n), min[2] + (i >> (2 * bits))];
const plus = (at, by) => at.map((v) => v + by);
const chunkOf = (cell) => cell.map((v) => Math.floor(v / n));
const cellAt = (x, y, z) => chunks.get(keyOf(x, y, z))?.cells[indexOf(x, y, z)] ?? UNLOADED;
const editsOf = (k) => unsaved.get(k) ?? disk.get(k);
const voxel = (x, y, z) => editsOf(keyOf(x, y, z))?.get(indexOf(x, y, z)) ?? terrain(x, y, z, true);
const pastColumn = (y) => on.columns && (y < FLOOR >> bits || y > ROOF >> bits);
const SIDES = [0, 1, 2].flatMap((axis) => [1, -1].map((side) => [0, 1, 2].map((a) => (a === axis ? side : 0))));

const DIAGONALS = [0, 1, 2, 3, 4, 5, 6, 7].map((corner) => [1, 2, 4].map((bit) => (corner & bit ? 1 : -1)));

function each(min, max, visit) {
  for (let z = min[2]; z <= max[2]; z++)
    for (let y = min[1]; y <= max[1]; y++) for (let x = min[0]; x <= max[0]; x++) visit(x, y, z);
}

function create(given) {
  if (on.one_world && world) throw new Error("this process has had its world");
  [world, n, bits] = [given, given.chunk, Math.log2(given.chunk)];
  ground = world.origin[1] + Math.ceil(world.height);
  kinds = [{ name: "air", opaque: false, pickable: false, cube: false }, ...(world.materials ?? [{ name: "stone" }])];
  ids = Object.fromEntries(kinds.map((kind, id) => [kind.name, id]));
  cube = new Uint8Array(256).map((_, id) => id < kinds.length && kinds[id].cube !== false);
  hides = cube.map((is, id) => is && kinds[id].opaque !== false);
  disk = new Map();
  start();
}

// All but the disk begins anew, as after a crash.
function start() {
  [unsaved, chunks, coming, leaving, jobs, plots, scratch] = Array.from({ length: 7 }, () => new Map());
  [dirty, wet, history, ticks, camera, view] = [new Set(), new Set(), [], 0, world.origin, null];
}

function hash(x, z) {
  const h = Math.imul(Math.imul(x, 73856093) ^ Math.imul(z, 19349663) ^ world.seed, 0x9e3779b1);
  return Math.imul(h ^ (h >>> 15), 0x85ebca6b) >>> 16;
}
const heightAt = (x, z) => ground + (hash(x >> 2, z >> 2) % 3) - 1;
const nearGround = (y) => y + n > ground - 2 && y < ground + 6;

// Trees stand five cells apart, so their crowns cross the borders of chunks of every size.
function terrain(x, y, z, trees) {
  if (world.terrain !== "own") return world.terrain === "flat" && y < ground ? 1 : 0;
  if (y < heightAt(x, z)) return 1;
  const [tx, tz] = [Math.round(x / 5) * 5, Math.round(z / 5) * 5];
  const away = Math.max(Math.abs(x - tx), Math.abs(z - tz));
  if (!trees || away > 1) return 0;
  if (on.tree_dice && !plots.has(key(tx, 0, tz))) plots.set(key(tx, 0, tz), hash(plots.size, 0));
  if ((on.tree_dice ? plots.get(key(tx, 0, tz)) : hash(tx, tz)) % 2) return 0;
  const up = y - heightAt(tx, tz);
  if (away === 0 && up < 3) return ids.wood ?? 1;
  return up === 2 || up === 3 ? (ids.leaves ?? 1) : 0;
}

// Plants the box around a corner of eight chunks. So a chunk with all its neighbours is finished, and half of each.
function decorate(...corner) {
  const min = corner.map((v) => v * n - n / 2);
  const there = (at) => chunks.has(key(...at)) || pastColumn(at[1]);
  if (!nearGround(min[1]) || !DIAGONALS.every((by) => there(corner.map((v, a) => v - (by[a] < 0))))) return;
  each(min, plus(min, n - 1), (x, y, z) => {
    const id = y >= heightAt(x, z) && terrain(x, y, z, true);
    if (!id || !chunks.has(keyOf(x, y, z))) return;
    const [k, i] = [keyOf(x, y, z), indexOf(x, y, z)];
    if (on.trees_overwrite || !editsOf(k)?.has(i)) chunks.get(k).cells[i] = id;
  });
}

function touch(chunk) {
  if (chunk) dirty.add(chunk);
  if (chunk && on.water) wet.add(chunk);
}

// Sets a cell, or with no `id` gives it back to the terrain. Returns the change that takes this back.
function put(x, y, z, id) {
  const [k, i, reach] = [keyOf(x, y, z), indexOf(x, y, z), on.light ? n / 2 : 1];
  if (!unsaved.has(k)) unsaved.set(k, new Map(disk.get(k)));
  const before = unsaved.get(k).get(i);
  if (id === undefined) unsaved.get(k).delete(i);
  else unsaved.get(k).set(i, id);
  if (chunks.has(k)) {
    chunks.get(k).cells[i] = id ?? terrain(x, y, z, true);
    for (const by of on.stale_corner ? SIDES : DIAGONALS)
      touch(chunks.get(keyOf(x + by[0] * reach, y + by[1] * reach, z + by[2] * reach)));
  }
  return [x, y, z, before];
}

const change = (cells) => cells.filter((c) => !on.needs_load || cellAt(...c) !== UNLOADED).map((c) => put(...c));

function edit(min, max, material) {
  const cells = [];
  each(min, max, (x, y, z) => cells.push([x, y, z, material(cells.length, x, y, z)]));
  history.push(change(cells.filter((cell) => cell[3] !== undefined)));
  if (world.autoload && !view) units(min, max, request);
}

function blast({ at }) {
  if (!on.blast_scratch) scratch.clear();
  const spread = (cell, power) => {
    if (power <= (scratch.get(key(...cell)) ?? 0)) return;
    scratch.set(key(...cell), power);
    const left = power - 1 - hides[voxel(...cell)];
    for (const side of SIDES) spread([cell[0] + side[0], cell[1] + side[1], cell[2] + side[2]], left);
  };
  spread(at, BLAST + 1);
  const breaks = (id) => id !== 0 && id !== ids.water;
  edit(plus(at, -BLAST), plus(at, BLAST), (_, ...c) => (scratch.has(key(...c)) && breaks(voxel(...c)) ? 0 : undefined));
}

function store(k) {
  if (unsaved.has(k)) disk.set(k, new Map([...unsaved.get(k)].filter(([, id]) => id || !on.sparse_save)));
  unsaved.delete(k);
}

// Water only ever goes down, and only among loaded cells, so it comes to rest.
function flow() {
  const drops = [];
  for (const { min, cells } of wet) {
    for (let i = cells.indexOf(ids.water); i >= 0; i = cells.indexOf(ids.water, i + 1)) drops.push(placeOf(min, i));
  }
  wet.clear();
  const open = (x, y, z) => cellAt(x, y, z) === 0 && voxel(x, y, z) === 0;
  for (const [x, y, z] of drops) {
    const way = SIDES.find(([dx, dy, dz]) => dy < 1 && open(x + dx, y + dy, z + dz) && open(x + dx, y - 1, z + dz));
    if (!way) continue;
    put(x, y, z, 0);
    put(x + way[0], y - 1, z + way[2], ids.water);
  }
}

// A unit is what loads at once: a chunk, or a column, which goes by its chunk at y = 0.
function units(min, max, visit, more = 0) {
  const unit = ([x, y, z], by) => [x + by, on.columns ? 0 : y, z + by];
  each(unit(chunkOf(min), -more), unit(chunkOf(max), more), visit);
}

const eachChunk = ([x, y, z], visit) =>
  each([x, on.columns ? FLOOR >> bits : y, z], [x, on.columns ? ROOF >> bits : y, z], visit);

function request(...at) {
  leaving.delete(key(...at));
  if (!chunks.has(key(...at))) coming.set(key(...at), at);
}

function release(...at) {
  coming.delete(key(...at));
  if (!chunks.has(key(...at))) return;
  if (on.lazy) leaving.set(key(...at), at);
  else eachChunk(at, unload);
}

function load(...at) {
  const [k, min, cells] = [key(...at), at.map((v) => v * n), new Uint8Array(n ** 3)];
  if (!nearGround(min[1])) cells.fill(terrain(...min, false));
  else each(min, plus(min, n - 1), (x, y, z) => (cells[indexOf(x, y, z)] = terrain(x, y, z, !on.margin)));
  for (const [i, id] of editsOf(k) ?? []) cells[i] = id;
  const chunk = { at, min, cells, near: new Set(), light: null, mesh: null };
  chunks.set(k, chunk);
  each(plus(at, -1), plus(at, 1), (x, y, z) => {
    const other = chunks.get(key(x, y, z));
    if (other) chunk.near.add(other);
    other?.near.add(chunk);
    touch(on.no_wake ? chunk : other);
  });
  if (on.margin && world.terrain === "own") each(at, plus(at, 1), decorate);
}

function unload(...at) {
  const chunk = chunks.get(key(...at));
  for (const other of chunk.near) if (other.near.delete(chunk)) touch(other);
  for (const queue of [dirty, wet, jobs]) queue.delete(chunk);
  chunks.delete(key(...at));
  if (on.write_behind) store(key(...at));
}

function follow() {
  if (!view) return;
  const gapTo = (v, a) => (on.columns && a === 1 ? 0 : Math.max(Math.abs((v + 0.5) * n - camera[a]) - n / 2, 0));
  const wanted = (at) => (on.eager ? Math.max : Math.hypot)(...at.map(gapTo)) < view.radius;
  coming.clear();
  units(plus(camera, -view.radius), plus(camera, view.radius), (...at) => wanted(at) && request(...at));
  for (const { at } of chunks.values()) {
    const gap = Math.max(...at.map(gapTo));
    if (wanted(at) || (on.columns && at[1] !== 0) || (on.teleport_leak && gap > view.keep + 2 * n)) continue;
    if (!on.hysteresis || gap >= view.keep) release(...at);
  }
}

// Copies the cells or the light of a region out of those chunks, x fastest.
function gather(min, max, sources, list) {
  const [w, h, d] = max.map((v, a) => v - min[a] + 1);
  const out = new Uint8Array(w * h * d).fill(UNLOADED);
  for (const { [list]: from, min: low } of sources) {
    const [dx, dy, dz, size] = [low[0] - min[0], low[1] - min[1], low[2] - min[2], n];
    if (dx >= w || dy >= h || dx <= -size || dy <= -size) continue;
    for (let z = Math.max(-dz, 0); z < size && z + dz < d; z++)
      for (let y = Math.max(-dy, 0); y < size && y + dy < h; y++)
        for (let x = Math.max(-dx, 0); x < size && x + dx < w; x++)
          out[x + dx + (y + dy + (z + dz) * h) * w] = from ? from[x + (y + z * size) * size] : 0;
  }
  return out;
}
const around = ({ min, near }, pad) => gather(plus(min, -pad), plus(min, n - 1 + pad), near, "cells");

// A lamp reaches half a chunk, which is as far as the neighbours are sure to have their trees.
function shine(chunk) {
  const old = on.light_stays && chunk.light;
  if (![...chunk.near].some(({ cells }) => cells.includes(ids.lamp))) return old;
  const [pad, w, box, queue] = [n / 2, 2 * n, around(chunk, n / 2), []];
  for (let i = box.indexOf(ids.lamp); i >= 0; i = box.indexOf(ids.lamp, i + 1)) queue.push(i);
  const level = new Uint8Array(box.length);
  for (const i of queue) level[i] = pad + 1;
  for (const i of queue) {
    for (const stride of level[i] > 1 ? [1, w, w * w] : []) {
      const along = Math.floor(i / stride) % w;
      for (const next of [along > 0 ? i - stride : i, along < w - 1 ? i + stride : i]) {
        if (level[next] || hides[box[next]] || box[next] === UNLOADED) continue;
        level[next] = level[i] - 1;
        queue.push(next);
      }
    }
  }
  const light = new Uint8Array(n ** 3);
  let to = 0;
  each([pad, pad, pad], plus([pad, pad, pad], n - 1), (x, y, z) => (light[to++] = level[x + (y + z * w) * w]));
  return old ? light.map((now, i) => Math.max(now, old[i])) : light;
}

// A face is its material, and above that two bits of shade for each corner.
const CORNERS = [0, 1, 3, 2].map((c) => [c & 1, c >> 1]);
function shade(box, i, su, sv) {
  return CORNERS.reduce((all, [u, v], corner) => {
    const [du, dv] = [u ? su : -su, v ? sv : -sv];
    const [a, b] = [hides[box[i + du]], hides[box[i + dv]]];
    return all | ((a && b ? 0 : 3 - a - b - hides[box[i + du + dv]]) << (8 + 2 * corner));
  }, 0);
}

// Puts the faces of one layer in `mask`, and returns the place of the first.
function expose(box, mask, corner, ahead, su, sv) {
  let first = mask.length;
  for (let size = n, v = size - 1; v >= 0; v--) {
    for (let u = size - 1, i = corner + u * su + v * sv; u >= 0; u--, i -= su) {
      const other = box[i + ahead];
      if (other === box[i] || !cube[box[i]] || (other === UNLOADED ? !on.walls : hides[other])) continue;
      first = u + v * size;
      mask[first] = box[i] | (on.ao ? shade(box, i + ahead, su, sv) : 0);
    }
  }
  return first;
}

function mesh(chunk) {
  const [box, w, quads, mask] = [around(chunk, 1), n + 2, [], new Uint16Array(n * n)];
  const add = (face, axis, side, layer, u, v, du, dv) => quads.push({ face, axis, side, layer, u, v, du, dv });
  // Most chunks are all air or all rock, with nothing else around.
  const plain = !(on.walls && box.includes(UNLOADED)) && kinds.filter((_, id) => box.includes(id)).length === 1;
  for (let s = plain ? 6 : 0; s < 6; s++) {
    const [axis, side] = [s >> 1, s & 1 ? -1 : 1];
    const [sa, su, sv] = [1, w, w * w, 1, w].slice(axis);
    const first = on.upper && side > 0 ? -1 : 0;
    for (let layer = first; layer < first + n; layer++) {
      for (let m = expose(box, mask, (layer + 1) * sa + su + sv, side * sa, su, sv); m < n * n; m++) {
        if (!mask[m]) continue;
        const [face, u, v] = [mask[m], m % n, m >> bits];
        let [du, dv] = [1, 1];
        while (on.greedy && u + du < n && mask[m + du] === face) du++;
        while (on.greedy && v + dv < n && mask.subarray(m + dv * n, m + dv * n + du).every((f) => f === face)) dv++;
        for (let i = 0; i < du * dv; i++) mask[m + (i % du) + Math.floor(i / du) * n] = 0;
        add(face, axis, side, layer + (side > 0), u, v, du, dv);
      }
    }
  }
  // A slab is the lower half of its cell. A plant is two crossed sheets, each seen from both sides.
  for (let i = 0; on.shapes && i < n ** 3; i++) {
    const id = chunk.cells[i];
    if (id === 0 || cube[id]) continue;
    const [[x, y, z], slab] = [placeOf([0, 0, 0], i), id === ids.slab];
    for (const side of [1, -1]) {
      add(id | 0xff00, 0, side, x + (slab ? side > 0 : 0.5), y, z, slab ? 0.5 : 1, 1);
      add(id | 0xff00, 2, side, z + (slab ? side > 0 : 0.5), x, y, 1, slab ? 0.5 : 1);
      if (slab) add(id | 0xff00, 1, side, y + (side > 0) / 2, z, x, 1, 1);
    }
  }
  return quads;
}

function build(chunk, delay) {
  if (on.margin && chunk.near.size < (pastColumn(chunk.at[1] - 1) || pastColumn(chunk.at[1] + 1) ? 18 : 27)) {
    if (on.bare_rim) jobs.set(chunk, { quads: null, due: ticks });
    return;
  }
  if (on.light) chunk.light = shine(chunk);
  if (on.blink) chunk.mesh = null;
  if (!on.headless) jobs.set(chunk, { quads: mesh(chunk), due: ticks + delay });
}

function drawn({ min, max }) {
  const [size, meshes] = [on.batch ? 2 * n : n, new Map()];
  for (const chunk of chunks.values()) {
    if (!chunk.mesh?.length) continue;
    const origin = chunk.min.map((v) => v & -size);
    if (origin.some((v, a) => v > max[a] + 1 || v + size < min[a])) continue;
    const extras = { ...(!on.no_normals && { normals: [] }), ...(on.ao && { attributes: { ao: [] } }) };
    const out = meshes.get(key(...origin)) ?? { origin, positions: [], indices: [], material: [], ...extras };
    meshes.set(key(...origin), out);
    const offset = chunk.min.map((v, a) => v - origin[a]);
    for (const { face, axis, side, layer, u, v, du, dv } of chunk.mesh) {
      const i = out.positions.length;
      out.indices.push(i, i + 2 - side, i + 2, i, i + 2, i + 2 + side);
      for (let corner = 0; corner < 4; corner++) {
        const at = offset.slice();
        at[axis] += layer;
        at[(axis + 1) % 3] += u + CORNERS[corner][0] * du;
        at[(axis + 2) % 3] += v + CORNERS[corner][1] * dv;
        out.positions.push(at);
        out.material.push(face & 255);
        out.normals?.push(SIDES[2 * axis + (side < 0)]);
        out.attributes?.ao.push((face >> (8 + 2 * corner)) & 3);
      }
    }
  }
  return [...meshes.values()];
}

// Every value has one digit, and writing those directly is far quicker than JSON.stringify.
const NULL = Buffer.from("null").readUInt32BE();
function read({ min, max }, list) {
  const values = gather(min, max, chunks.values(), list);
  const text = Buffer.allocUnsafe(values.length * 5);
  let end = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] === UNLOADED) end = text.writeUInt32BE(NULL, end);
    else text[end++] = 48 + values[i];
    text[end++] = 44;
  }
  return `[${text.toString("latin1", 0, end - 1)}]`;
}

function take(queue, budget, visit) {
  for (const [k, item] of queue.entries()) {
    if (budget-- <= 0) break;
    queue.delete(k);
    visit(item);
  }
}

function work(budget, delay, builds = budget) {
  take(leaving, budget, (at) => eachChunk(at, unload));
  take(coming, budget, (at) => eachChunk(at, load));
  take(dirty, builds, (chunk) => build(chunk, delay));
}

function tick() {
  for (const [chunk, job] of jobs) if (job.due <= ticks && jobs.delete(chunk)) chunk.mesh = job.quads;
  ticks++;
  flow();
  if (on.write_behind) store(unsaved.keys().next().value);
}

function frame({ chunks: budget, delay }) {
  const end = performance.now() + 0.2;
  work(...(on.millis || on.workers ? [1, 0] : [Math.max(budget, 1), delay]));
  while (on.millis && coming.size + dirty.size && performance.now() < end) work(1, 0);
  tick();
}

function ray({ from, dir, max }) {
  const d = dir.map((v) => v / Math.hypot(...dir));
  const cell = from.map(Math.floor);
  const exitOf = (a) => (d[a] ? (cell[a] + (d[a] > 0) - from[a]) / d[a] : Infinity);
  const exits = [0, 1, 2].map(exitOf);
  for (let distance = 0, normal; distance <= Math.min(max, FAR); ) {
    const id = cellAt(cell[0], cell[1], cell[2]);
    const exit = Math.min(exits[0], exits[1], exits[2]);
    if (id === UNLOADED && on.needs_load) break;
    let hit = id !== UNLOADED && kinds[id].pickable !== false && id !== ids.plant;
    if (id === ids.slab && from[1] + d[1] * distance > cell[1] + 0.5) {
      [distance, normal] = [(cell[1] + 0.5 - from[1]) / d[1], [0, 1, 0]];
      hit = d[1] < 0 && distance <= Math.min(exit, max);
    }
    if (hit) {
      const [before, point] = [normal?.map((v, a) => cell[a] + v), from.map((v, a) => v + d[a] * distance)];
      return on.terse ? { hit, cell } : { hit, distance, point, cell, before, normal, material: kinds[id].name };
    }
    const axis = exits.indexOf(exit);
    cell[axis] += Math.sign(d[axis]);
    exits[axis] = exitOf(axis);
    distance = exit;
    normal = SIDES[2 * axis + (d[axis] > 0)];
  }
  return { hit: false };
}

const ops = {
  block: ({ cell, solid, material }) => edit(cell, cell, () => (solid ? (ids[material] ?? 1) : 0)),
  fill: ({ min, max, material }) => edit(min, max, () => ids[material] ?? 1),
  write({ min, size, density, material }) {
    const max = min.map((v, a) => v + size[a] - 1);
    edit(min, max, (i, x, y, z) => (density[i] > 0 ? ids[material?.[i]] || voxel(x, y, z) || 1 : 0));
  },
  tool: blast,
  undo: () => void change(history.pop() ?? []),
  clear() {
    history = [];
    for (const k of new Set([...disk.keys(), ...unsaved.keys()])) {
      const [edits, chunk] = [[...editsOf(k).keys()], chunks.get(k)];
      if (chunk) for (const i of edits) put(...placeOf(chunk.min, i));
      else unsaved.set(k, new Map());
    }
  },
  load: ({ min, max }) => void (view || units(min, max, request, on.eager ? 1 : 0)),
  unload: ({ min, max }) => void (view || units(min, max, release)),
  view(given) {
    view = given.radius > 0 ? given : null;
    follow();
  },
  camera({ at }) {
    camera = at;
    follow();
  },
  frame,
  settle() {
    work(Infinity, 0, 0);
    while (wet.size) flow();
    work(Infinity, 0);
    while (jobs.size) tick();
  },
  probe({ cell }) {
    const id = on.needs_load ? cellAt(...cell) : voxel(...cell);
    return { solid: id !== 0, ...(!on.terse && { material: kinds[id].name }) };
  },
  ray,
  save() {
    for (const k of unsaved.keys()) if (!on.save_loaded || chunks.has(k)) store(k);
  },
  reopen() {
    ops.save();
    const loaded = [...chunks.values()];
    for (const state of [chunks, dirty, wet, jobs]) state.clear();
    for (const { at } of loaded) load(...at);
  },
  crash: start,
};

const calls = {
  hello: () => JSON.stringify({ protocol: 1, stages: ["whole"], declares }),
  new: (given) => create(given.world),
  "whole.apply": ({ op }) => JSON.stringify(ops[Object.keys(op)[0]]?.(Object.values(op)[0])),
  "whole.read": ({ region }) =>
    `{"material":${read(region, "cells")}${on.light ? `,"light":${read(region, "light")}` : ""}}`,
  "whole.drawn": !on.headless && (({ region }) => JSON.stringify(drawn(region))),
};

function answer(line) {
  const [[name, given]] = Object.entries(JSON.parse(line));
  const bytes = Buffer.from(calls[name] ? `{"ok":${calls[name](given) ?? "{}"}}\n` : '{"unsupported":true}\n');
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(1, bytes, sent);
}

if (on.one_process) await new Promise((ready) => createServer().listen(PORT, "127.0.0.1", ready).unref());
if (on.workers) {
  setInterval(() => world && [work(4, 2), tick()], 1).unref();
  createInterface({ input: process.stdin }).on("line", answer);
} else {
  // Blocking reads save a turn of the event loop for each request.
  const buffer = Buffer.alloc(65536);
  for (let rest = "", count = readSync(0, buffer); count > 0; count = readSync(0, buffer)) {
    const lines = (rest + buffer.toString("latin1", 0, count)).split("\n");
    rest = lines.pop();
    lines.forEach(answer);
  }
}
