// A whole engine of smooth terrain, written from the docs alone: node smooth_game.mjs [WORD...]
// Without words it is right. CHOICES are ways in which shipped games differ, and MISTAKES are bugs that they ship.
// With `shorts` or `floats` the order of brushes shows.
import { createHash } from "node:crypto";
import { readSync, writeSync } from "node:fs";

const CHOICES = {
  nets: "surface nets, in place of marching tetrahedra",
  relaxed: "surface nets, with each vertex drawn towards its neighbours",
  contour: "dual contouring",
  flat: "a normal for each triangle, and no shared vertices",
  "no-normals": "leaves normals to the shader",
  levels: "three levels of detail, with skirts",
  empties: "with `levels`: lists a coarse chunk that has no triangles, for its level",
  own: "a generator of its own",
  margin: "meshes a chunk only among loaded neighbours",
  bytes: "densities of 8 bits, and so no `add`",
  shorts: "densities of 16 bits, which saturate",
  floats: "densities that are summed in f32",
  materials: "a palette, on the vertices too",
  occlusion: "a vertex attribute",
  tool: "a smoothing tool",
  more: "loads more than it is asked to",
  server: "no `whole.drawn`",
  answers: "no `whole.drawn` or `whole.read`",
};
const MISTAKES = {
  "no-skirts": "with `levels`: nothing hides the cracks",
  "half-skirts": "with `levels`: skirts are declared, but hang only in the faces across x",
  "both-levels": "with `levels`: the mesh of the old level stays after a switch",
  "stale-coarse": "with `levels`: edits remesh only the finest level",
  "early-drop": "a mesh is dropped as soon as it is dirty",
  "stale-neighbour": "an edit remeshes only the chunks that hold its samples",
  "stale-shading": "an edit remeshes for positions, but not for normals and occlusion",
  "inward-normals": "normals follow the gradient, into the solid",
  "stale-collider": "rays meet the first mesh that a chunk had",
  "lazy-save": "a save is skipped if the number of edits is as it was",
};
const words = new Set(process.argv.slice(2));
for (const word of words) if (!(word in CHOICES || word in MISTAKES)) throw new Error(`unknown word: ${word}`);
const has = (word) => words.has(word);

const DUAL = has("nets") || has("relaxed") || has("contour");
const SKIRTS = has("levels") && !has("no-skirts");
const HALO = has("relaxed") ? 3 : DUAL ? 2 : 1; // lattice points that a mesh reads past its chunk's corners
const COARSEST = has("levels") ? 4 : 1; // cells between lattice points
// Densities are whole numbers of 1 / SCALE, so that sums do not depend on their order.
const [Densities, SCALE, LIMIT] =
  (has("bytes") && [Int8Array, 127 / 8, 127]) ||
  (has("shorts") && [Int16Array, 512, 32767]) ||
  (has("floats") ? [Float32Array, 1, Infinity] : [Float64Array, 4096, Infinity]);

const DECLARES = {
  ops: "sphere box capsule block fill undo clear load unload view camera frame save crash reopen probe ray".split(" "),
  modes: ["union", "subtract", ...(has("bytes") ? [] : ["add"]), ...(has("materials") ? ["paint"] : [])],
  terrains: ["flat", "empty", ...(has("own") ? ["own"] : [])],
  chunks: has("levels") ? [8, 16] : [4, 8],
  surface: DUAL ? "dual" : "smooth",
  range: 100000,
  region: 16384,
  bad_numbers: false,
  skirts: SKIRTS,
  margin: has("margin") ? 1 : 0,
  own_field: has("shorts"),
};
if (has("bytes")) DECLARES.tolerance = { density: 0.5 / SCALE };
// Where redig sees no meshes, it cannot know that a hit is on a coarse one.
if (has("levels") && (has("server") || has("answers")))
  DECLARES.tolerance = { ...DECLARES.tolerance, distance: 1.75 * COARSEST };
if (has("materials")) DECLARES.materials = [{ name: "rock" }, { name: "soil" }, { name: "sand" }];
if (has("tool")) DECLARES.tools = [{ name: "smooth", reach: 2 }];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const pack = has("floats") ? Math.fround : (density) => clamp(Math.round(density * SCALE), -LIMIT, LIMIT);
const xyz = (make) => [make(0), make(1), make(2)];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const along = (a, b, t) => [a[0] + b[0] * t, a[1] + b[1] * t, a[2] + b[2] * t];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const length = (a) => Math.sqrt(dot(a, a));
const unit = (a, otherwise = [0, 1, 0]) => (length(a) > 0 ? along([0, 0, 0], a, 1 / length(a)) : otherwise);
const mean = (points) => points.reduce((sum, point) => along(sum, point, 1 / points.length), [0, 0, 0]);
const facing = (a, b, c) => cross(minus(b, a), minus(c, a));
const ONES = [1, 1, 1];
const grow = ({ min, max }, low, high = low) => ({ min: along(min, ONES, -low), max: along(max, ONES, high) });
const point = (at) => ({ min: at, max: at });
const meet = (a, b) => ({
  min: xyz((i) => Math.max(a.min[i], b.min[i])),
  max: xyz((i) => Math.min(a.max[i], b.max[i])),
});
const touch = (a, b) => a.min.every((low, i) => low <= b.max[i] && a.max[i] >= b.min[i]);
const once = (cache, key, make) => cache.get(key) ?? cache.set(key, make()).get(key);
const keyOf = (x, y, z) => (x * 2 ** 17 + y) * 2 ** 17 + z;
function each({ min, max }, visit) {
  for (let z = min[2]; z <= max[2]; z++)
    for (let y = min[1]; y <= max[1]; y++) for (let x = min[0]; x <= max[0]; x++) visit(x, y, z);
}

// ---- Voxels: the terrain and a list of edits, from which any chunk can be made again.

let world, size, edits, saved, voxels, loaded, wanted, dirty, view, camera, moved;
const terrainCache = new Map();

const chunksOf = ({ min, max }) => ({
  min: min.map((v) => Math.floor(v / size)),
  max: max.map((v) => Math.floor(v / size)),
});
const cellsOf = (x, y, z) => grow(point([x * size, y * size, z * size]), 0, size - 1);
const indexIn = ({ min }, x, y, z) => x - min[0] + size * (y - min[1] + size * (z - min[2]));

function generate(x, y, z) {
  const phase = world.seed % 1000;
  const hills = world.height - y + 4 * Math.sin(x / 7 + phase) * Math.cos(z / 9) + Math.sin((x + z) / 2.5);
  return Math.min(hills, 3 * (Math.sin(x / 4) + Math.sin(y / 3 + phase) + Math.sin(z / 5)) + 4);
}

// `sign` is 1 for all solid and -1 for all air, which need no mesh.
function terrainOf(cx, cy, cz) {
  const [density, material] = [new Densities(size ** 3), new Uint8Array(size ** 3).fill(1)];
  const [[ox, oy, oz], own] = [world.origin, world.terrain === "own"];
  let [i, solid] = [0, 0];
  each(cellsOf(cx, cy, cz), (x, y, z) => {
    const flat = world.terrain === "flat" ? clamp(world.height - (y - oy), -8, 8) : -8;
    density[i] = pack(own ? generate(x - ox, y - oy, z - oz) : flat);
    if (own && world.materials?.[1] && density[i] < 2 * SCALE) material[i] = 2;
    if (density[i++] > 0) solid++;
  });
  return { density, material, sign: Math.trunc((2 * solid) / i - 1) };
}

// Chunks share their terrain's arrays until an edit reaches them.
function voxelsOf(cx, cy, cz) {
  return once(voxels, keyOf(cx, cy, cz), () => {
    const key = world.terrain === "own" ? keyOf(cx, cy, cz) : cy;
    const { density, material, sign } = once(terrainCache, key, () => terrainOf(cx, cy, cz));
    const { min, max } = cellsOf(cx, cy, cz);
    const chunk = { min, max, density, material, sign, edited: false };
    for (const edit of edits) if (touch(edit, chunk)) stamp(edit, chunk);
    return chunk;
  });
}

function stamp(edit, chunk) {
  if (!chunk.edited) [chunk.density, chunk.material] = [chunk.density.slice(), chunk.material.slice()];
  [chunk.edited, chunk.sign] = [true, 0];
  each(meet(edit, chunk), (x, y, z) => edit.change(chunk, indexIn(chunk, x, y, z), x, y, z));
}

function sample(x, y, z) {
  const chunk = voxelsOf(Math.floor(x / size), Math.floor(y / size), Math.floor(z / size));
  return { density: chunk.density[indexIn(chunk, x, y, z)], material: chunk.material[indexIn(chunk, x, y, z)] };
}

const numberOf = (name) => (world.materials?.findIndex((material) => material.name === name) ?? 0) + 1 || 1;
const nameOf = (number) => world.materials && (number ? world.materials[number - 1].name : "air");

function brush(shape, { at, to = at, half, radius, strength, falloff, mode, material }) {
  const [axis, number] = [minus(to, at), numberOf(material)];
  const soft = shape === "sphere" && mode === "add";
  const reach = xyz((i) => (half ? half[i] : radius) + (soft ? 0 : falloff));
  const norm = (x, y, z) => Math.sqrt(x * x + y * y + z * z);
  const [[ax, ay, az], span] = [axis, dot(axis, axis) || 1];
  const distance = (x, y, z) => {
    const t = clamp((x * ax + y * ay + z * az) / span, 0, 1);
    if (!half) return norm(x - ax * t, y - ay * t, z - az * t) - radius;
    const [dx, dy, dz] = [Math.abs(x) - half[0], Math.abs(y) - half[1], Math.abs(z) - half[2]];
    return norm(Math.max(dx, 0), Math.max(dy, 0), Math.max(dz, 0)) + Math.min(Math.max(dx, dy, dz), 0);
  };
  const change = ({ density, material }, i, x, y, z) => {
    const sd = distance(x - at[0], y - at[1], z - at[2]);
    const t = soft ? 1 + sd / radius : Math.max(sd, 0) / falloff;
    if (t >= 1) return;
    if (mode === "add") density[i] = clamp(density[i] + pack(strength * (1 - t * t * (3 - 2 * t))), -LIMIT, LIMIT);
    if (mode === "union") density[i] = Math.max(density[i], pack(clamp(-sd, -8, 8)));
    if (mode === "subtract") density[i] = Math.min(density[i], pack(clamp(sd, -8, 8)));
    if (sd < 0 && (mode === "union" || mode === "paint")) material[i] = number;
  };
  const min = xyz((i) => Math.floor(Math.min(at[i], to[i]) - reach[i]));
  const max = xyz((i) => Math.ceil(Math.max(at[i], to[i]) + reach[i]));
  return commit({ min, max, change }, point(at));
}

function fill({ min, max }, solid, name) {
  const number = numberOf(name);
  const change = ({ density, material }, i) => {
    density[i] = pack(solid ? 8 : -8);
    if (solid) material[i] = number;
  };
  return commit({ min, max, change });
}

// The result is kept, since making a chunk again must not need its neighbours.
function smooth({ at, reach }) {
  const [region, result] = [grow(point(at), reach), new Map()];
  each(region, (x, y, z) => {
    let sum = 0;
    each(grow(point([x, y, z]), 1), (...near) => {
      sum += sample(...near).density;
    });
    result.set(keyOf(x, y, z), pack(sum / 27 / SCALE));
  });
  return commit({ ...region, change: ({ density }, i, x, y, z) => density.fill(result.get(keyOf(x, y, z)), i, i + 1) });
}

function commit(edit, needed = edit) {
  edits.push(edit);
  each(chunksOf(edit), (x, y, z) => voxels.has(keyOf(x, y, z)) && stamp(edit, voxelsOf(x, y, z)));
  remesh(edit);
  if (world.autoload) load(has("answers") ? grow(edit, 1) : needed);
}

function revert(edit) {
  each(chunksOf(edit), (x, y, z) => voxels.delete(keyOf(x, y, z)));
  remesh(edit);
}

// ---- Meshing

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((corner) => xyz((i) => (corner >> i) & 1));
const EDGES = CORNERS.flatMap((_, a) => [1, 2, 4].filter((bit) => !(a & bit)).map((bit) => [a, a | bit]));
// For each set of solid corners, the triangles of six tetrahedra round the diagonal, as [solid, air] edges.
const TRIANGLES = Array.from({ length: 256 }, (_, mask) =>
  [1, 3, 2, 6, 4, 5].flatMap((corner, i, ring) => {
    const [solid, air] = [1, 0].map((bit) =>
      [0, corner, ring[(i + 1) % 6], 7].filter((c) => ((mask >> c) & 1) === bit),
    );
    const edges = solid.flatMap((a) => air.map((b) => [a, b]));
    return [edges.slice(0, 3), edges.slice(1)]
      .filter((triangle) => triangle.length === 3)
      .map((triangle) => {
        const normal = facing(...triangle.map(([a, b]) => mean([CORNERS[a], CORNERS[b]])));
        return dot(normal, minus(CORNERS[air[0]], CORNERS[solid[0]])) > 0 ? triangle : triangle.reverse();
      });
  }),
);

// Every `step`th sample of a chunk and its halo. Those that are not loaded come from the generator and the edits.
const scratch = new Map();
function lattice(min, step) {
  const side = size / step + 1 + 2 * HALO;
  const region = grow(point(min), HALO * step, size + HALO * step);
  const [density, material] = once(scratch, side, () => [new Float32Array(side ** 3), new Uint8Array(side ** 3)]);
  const [lx, ly, lz] = region.min;
  const chunks = [];
  each(chunksOf(region), (x, y, z) => chunks.push(voxelsOf(x, y, z)));
  if (chunks.every(({ sign }) => sign && sign === chunks[0].sign)) return null;
  let solid = 0;
  for (const chunk of chunks) {
    const { min, max } = meet(region, chunk);
    for (let z = min[2]; z <= max[2]; z += step)
      for (let y = min[1]; y <= max[1]; y += step) {
        let to = (min[0] - lx + side * (y - ly + side * (z - lz))) / step;
        for (let x = min[0], from = indexIn(chunk, x, y, z); x <= max[0]; x += step, from += step, to++) {
          density[to] = chunk.density[from];
          material[to] = chunk.material[from];
          if (density[to] > 0) solid++;
        }
      }
  }
  return solid % side ** 3 ? { density, material, strides: [1, side, side * side] } : null;
}

// Triangles, as triples of shared vertices. Cells and positions are in steps of the lattice.
function surface({ density, material, strides }, cells) {
  const [triangles, shared, raw] = [[], new Map(), new Map()];
  const offsets = CORNERS.map((corner) => dot(corner, strides));
  const indexOf = (cell) => dot(cell, strides) + HALO * offsets[7];
  const slope = (i) => xyz((axis) => density[i - strides[axis]] - density[i + strides[axis]]);
  const look = (i) => {
    let open = 0;
    if (has("occlusion")) each(grow(point([0, 0, 0]), 1), (...by) => density[i + dot(by, strides)] > 0 || open++);
    return { material: material[i], shade: open / 32 };
  };
  const crossing = (cell, a, b) => {
    const [i, j] = [indexOf(cell) + offsets[a], indexOf(cell) + offsets[b]];
    const [from, by] = [along(cell, CORNERS[a], 1), minus(CORNERS[b], CORNERS[a])];
    const t = density[i] / (density[i] - density[j]);
    const normal = unit(along(slope(i), minus(slope(j), slope(i)), t));
    const walls = xyz((axis) => !by[axis] && from[axis] % cells === 0);
    return { at: along(from, by, t), normal, walls, solid: density[i] > 0 ? i : j };
  };
  const crossed = (i, a, b) => density[i + offsets[a]] > 0 !== density[i + offsets[b]] > 0;
  const crossings = (cell, i = indexOf(cell)) =>
    once(raw, i, () => EDGES.filter(([a, b]) => crossed(i, a, b)).map(([a, b]) => crossing(cell, a, b)));
  const middle = (cell) => mean(crossings(cell).map(({ at }) => at));
  const dualVertex = (cell) => {
    const found = crossings(cell);
    let at = middle(cell);
    if (has("relaxed")) {
      const beside = [1, 2, 4].flatMap((bit) => [-1, 1].map((way) => along(cell, CORNERS[bit], way)));
      at = mean([at, mean(beside.filter((next) => crossings(next).length).map(middle))]);
    }
    // Descend towards the point nearest to all the tangent planes.
    for (let round = 0; has("contour") && round < 8; round++)
      at = mean(found.map((plane) => along(at, plane.normal, dot(plane.normal, minus(plane.at, at)))));
    const normal = unit(mean(found.map(({ normal }) => normal)));
    return { at: xyz((i) => clamp(at[i], cell[i], cell[i] + 1)), normal, walls: [], ...look(found[0].solid) };
  };
  const edgeVertex = (cell, i, a, b) =>
    once(shared, (i + offsets[a & b]) * 8 + (a ^ b), () => {
      const vertex = crossing(cell, a, b);
      return Object.assign(vertex, look(vertex.solid));
    });
  each(grow(point([0, 0, 0]), 0, cells - 1), (x, y, z) => {
    const cell = [x, y, z];
    const i = indexOf(cell);
    let mask = 0;
    for (let corner = 0; corner < 8; corner++) if (density[i + offsets[corner]] > 0) mask |= 1 << corner;
    if (mask === 0 || mask === 255) return;
    if (!DUAL) for (const edges of TRIANGLES[mask]) triangles.push(edges.map(([a, b]) => edgeVertex(cell, i, a, b)));
    for (let axis = 0; DUAL && axis < 3; axis++) {
      if (!crossed(i, 0, 1 << axis)) continue;
      const [u, v] = [1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3)];
      const round = (mask & 1 ? [0, u, u | v, v] : [0, v, u | v, u]).map((back) => minus(cell, CORNERS[back]));
      const [a, b, c, d] = round.map((next) => once(shared, indexOf(next), () => dualVertex(next)));
      triangles.push([a, b, c], [a, c, d]);
    }
  });
  return triangles;
}

// Every open edge gets a skirt into the solid, so that no mesh depends on its neighbours' levels.
function skirts(triangles, depth) {
  const [next, hems] = [new Map(), new Map()];
  for (const triangle of triangles)
    for (const [i, a] of triangle.entries()) once(next, a, () => []).push(triangle[(i + 1) % 3]);
  const hem = (top) => {
    const up = xyz((i) => (top.walls[i] ? 0 : top.normal[i]));
    return once(hems, top, () => ({ ...top, at: along(top.at, unit(up, up), -depth) }));
  };
  const result = [];
  for (const [a, ends] of next)
    for (const b of ends) {
      if (next.get(b).includes(a) || (has("half-skirts") && !(a.walls[0] && b.walls[0]))) continue;
      result.push([b, a, hem(a)], [b, hem(a), hem(b)]);
    }
  return result;
}

function triangulate(samples, step) {
  let triangles = surface(samples, size / step);
  if (SKIRTS) triangles = triangles.concat(skirts(triangles, COARSEST / step));
  const place = ({ at }) => at.map((v) => Math.round(v * step * 1e6) / 1e6); // few digits keep replies short
  if (has("flat"))
    triangles = triangles.flatMap((triangle) => {
      const normal = unit(facing(...triangle.map(place)), null);
      return normal ? [triangle.map((vertex) => ({ ...vertex, normal }))] : [];
    });
  const [vertices, indices] = [[], []];
  for (const triangle of triangles)
    for (const vertex of triangle) {
      vertex.index ??= vertices.push(vertex) - 1;
      indices.push(vertex.index);
    }
  const mesh = { positions: vertices.map(place), indices };
  const scale = has("inward-normals") ? -1e4 : 1e4;
  if (!has("no-normals")) mesh.normals = vertices.map(({ normal }) => normal.map((v) => Math.round(v * scale) / 1e4));
  if (has("materials") && world.materials) mesh.material = vertices.map(({ material }) => material);
  if (has("occlusion")) mesh.attributes = { shade: vertices.map(({ shade }) => shade) };
  const [min, max] = [Math.min, Math.max].map((pick) =>
    xyz((i) => mesh.positions.reduce((so, at) => pick(so, at[i]), mesh.positions[0]?.[i])),
  );
  return { ...mesh, bounds: grow({ min, max }, 0.01), text: JSON.stringify(mesh).slice(1) };
}

// Equal samples give equal meshes, and redig runs each log several times.
const meshCache = new Map();
function meshesOf({ min, level }) {
  const samples = lattice(min, 1 << level);
  if (!samples) return [];
  if (meshCache.size > 4000) meshCache.clear();
  const hash = createHash("sha1").update(samples.density).update(samples.material).digest("latin1");
  const mesh = once(meshCache, `${level}${!world.materials}${hash}`, () => triangulate(samples, 1 << level));
  return mesh.indices.length
    ? [{ level, mesh, min: along(min, mesh.bounds.min, 1), max: along(min, mesh.bounds.max, 1) }]
    : [];
}

// ---- Streaming

const awayFrom = ({ min }) => length(xyz((i) => min[i] + size / 2 - camera[i]));
const around = ({ min }, visit) => each(grow(chunksOf(point(min)), 1), (x, y, z) => visit(loaded.get(keyOf(x, y, z))));

function levelOf(chunk) {
  const level = (slack) => (has("levels") ? clamp(Math.floor((awayFrom(chunk) + slack) / (1.5 * size)), 0, 2) : 0);
  // The slack keeps a camera on a boundary from remeshing in every frame.
  return clamp(chunk.level ?? level(0), level(-1), level(1));
}

function mark(chunk) {
  dirty.add(chunk);
  if (has("early-drop")) chunk.meshes = [];
}

function remesh(edit) {
  const halo = has("stale-shading") ? HALO - 1 : HALO;
  each(chunksOf(grow(edit, (HALO + 1) * COARSEST)), (x, y, z) => {
    const chunk = loaded.get(keyOf(x, y, z));
    if (!chunk || (has("stale-coarse") && chunk.level)) return;
    const reads = has("stale-neighbour") ? chunk : grow(chunk, halo << chunk.level, 1 + (halo << chunk.level));
    if (touch(reads, edit)) mark(chunk);
  });
}

function want(x, y, z) {
  if (!loaded.has(keyOf(x, y, z))) wanted.set(keyOf(x, y, z), cellsOf(x, y, z));
}

function load(region) {
  if (!view) each(grow(chunksOf(region), has("more") ? 1 : 0), want);
}

function unload(key) {
  dirty.delete(loaded.get(key));
  for (const table of [loaded, wanted, voxels]) table.delete(key);
}

function follow() {
  moved = false;
  if (view) {
    const kept = grow(point(camera), view.keep);
    for (const [key, chunk] of loaded) if (!touch(grow(chunk, 0, 1), kept)) unload(key);
    wanted.clear();
    each(chunksOf(grow(point(camera), view.radius)), (x, y, z) => {
      if (has("more") || awayFrom(cellsOf(x, y, z)) <= view.radius) want(x, y, z);
    });
  }
  for (const chunk of loaded.values()) {
    if (levelOf(chunk) === chunk.level) continue;
    chunk.level = levelOf(chunk);
    mark(chunk);
  }
}

function build(chunk) {
  let ready = true;
  if (has("margin")) around(chunk, (next) => (ready &&= next !== undefined));
  const old = has("both-levels") ? chunk.meshes.filter(({ level }) => level !== chunk.level) : [];
  chunk.meshes = ready ? [...old, ...meshesOf(chunk)] : [];
  chunk.waits = !ready;
  if (!has("stale-collider") || !chunk.collider) chunk.collider = chunk.meshes.at(-1);
}

function work(budget) {
  if (moved) follow();
  for (const [key, cells] of wanted) {
    if (budget-- <= 0) return;
    const chunk = { min: cells.min, max: cells.max, level: levelOf(cells), meshes: [], collider: null };
    wanted.delete(key);
    loaded.set(key, chunk);
    dirty.add(chunk);
    if (has("margin")) around(chunk, (next) => next?.waits && dirty.add(next));
  }
  for (const chunk of dirty) {
    if (budget-- <= 0) return;
    dirty.delete(chunk);
    build(chunk);
  }
}

function start() {
  [edits, voxels, loaded, wanted, dirty] = [[...saved], new Map(), new Map(), new Map(), new Set()];
}

function save() {
  if (!has("lazy-save") || saved.length !== edits.length) saved = [...edits];
}

// ---- Rays

function reaches({ min, max }, from, dir, far) {
  let near = 0;
  for (let i = 0; i < 3; i++) {
    const [a, b] = [(min[i] - from[i]) / dir[i], (max[i] - from[i]) / dir[i]];
    if (!Number.isNaN(a * b)) [near, far] = [Math.max(near, Math.min(a, b)), Math.min(far, Math.max(a, b))];
  }
  return near <= far;
}

function ray({ from, dir: given, max }) {
  const longest = Math.max(...given.map(Math.abs)); // scaled first, as its square may not fit
  const dir = unit(given.map((v) => v / longest));
  let best = { hit: false };
  for (const chunk of loaded.values()) {
    if (!chunk.collider || !reaches(chunk.collider, from, dir, max)) continue;
    const { positions, indices, material } = chunk.collider.mesh;
    const eye = minus(from, chunk.min);
    for (let i = 0; i < indices.length; i += 3) {
      const [a, b, c] = xyz((k) => positions[indices[i + k]].map(Math.fround));
      const normal = facing(a, b, c);
      const [det, turn] = [dot(normal, dir), cross(dir, minus(eye, a))];
      if (Math.abs(det) <= 1e-12 * length(normal)) continue;
      const [u, v] = [dot(minus(c, a), turn) / det, -dot(minus(b, a), turn) / det];
      const distance = dot(minus(a, eye), normal) / det;
      // The slack keeps a ray from slipping between two triangles.
      if (Math.min(u, v, 1 - u - v, distance) < -1e-9 || distance > (best.distance ?? max)) continue;
      const weights = [1 - u - v, u, v];
      best = { hit: true, distance: Math.max(distance, 0), point: along(from, dir, distance), normal: unit(normal) };
      if (material) best.material = nameOf(material[indices[i + weights.indexOf(Math.max(...weights))]]);
    }
  }
  return best;
}

// ---- The protocol

const OPS = {
  sphere: (op) => brush("sphere", op),
  box: (op) => brush("box", op),
  capsule: (op) => brush("capsule", op),
  block: ({ cell, solid, material }) => fill(point(cell), solid, material),
  fill: (op) => fill(op, op.material !== "air", op.material),
  tool: smooth,
  undo: () => edits.splice(-1).forEach(revert),
  clear: () => edits.splice(0).forEach(revert),
  load,
  unload(region) {
    if (!view) each(chunksOf(region), (x, y, z) => unload(keyOf(x, y, z)));
  },
  view(op) {
    [view, moved] = [op.radius > 0 ? op : null, true];
  },
  camera({ at }) {
    [camera, moved] = [at, true];
  },
  frame: ({ chunks }) => work(Math.max(chunks, 1)),
  settle: () => work(Infinity),
  save,
  reopen() {
    const again = [...loaded, ...wanted];
    save();
    start();
    for (const [key, { min, max }] of again) wanted.set(key, { min, max });
  },
  crash() {
    [view, camera] = [null, world.origin];
    start();
  },
  probe({ cell }) {
    const { density, material } = sample(...cell);
    return { density: density / SCALE, solid: density > 0, material: nameOf(density > 0 ? material : 0) };
  },
  ray,
};

function read({ region }) {
  const [nx, ny, nz] = xyz((i) => region.max[i] - region.min[i] + 1);
  const [density, material] = [new Array(nx * ny * nz).fill(null), new Array(nx * ny * nz).fill(null)];
  each(chunksOf(region), (cx, cy, cz) => {
    if (!loaded.has(keyOf(cx, cy, cz))) return;
    const chunk = voxelsOf(cx, cy, cz);
    each(meet(region, chunk), (x, y, z) => {
      const from = indexIn(chunk, x, y, z);
      const to = x - region.min[0] + nx * (y - region.min[1] + ny * (z - region.min[2]));
      density[to] = chunk.density[from] / SCALE;
      material[to] = density[to] > 0 ? chunk.material[from] : 0;
    });
  });
  return has("materials") && world.materials ? { density, material } : { density };
}

// As JSON text already, since most of it is cached.
function drawn({ region }) {
  const [near, meshes] = [grow(region, 0, 1), []];
  for (const chunk of loaded.values()) {
    const add = (level, text) => meshes.push(`{"origin":[${chunk.min}],"level":${level},${text}`);
    for (const shown of chunk.meshes) if (touch(shown, near)) add(shown.level, shown.mesh.text);
    if (has("empties") && chunk.level && !chunk.meshes.length) add(chunk.level, '"positions":[],"indices":[]}');
  }
  return `[${meshes}]`;
}

const CALLS = {
  hello: () => ({ protocol: 1, stages: ["whole"], declares: DECLARES }),
  reset() {},
  drop() {},
  new(request) {
    if (JSON.stringify(world) !== JSON.stringify(request.world) || terrainCache.size > 4000) terrainCache.clear();
    [world, size, saved] = [request.world, request.world.chunk, []];
    OPS.crash();
  },
  "whole.apply"({ op }) {
    const [[name, fields]] = Object.entries(op);
    return OPS[name]?.(fields);
  },
};
if (!has("answers")) CALLS["whole.read"] = read;
if (!has("answers") && !has("server")) CALLS["whole.drawn"] = drawn;

const buffer = Buffer.alloc(1 << 16);
for (let rest = "", count = readSync(0, buffer); count > 0; count = readSync(0, buffer)) {
  const lines = (rest + buffer.latin1Slice(0, count)).split("\n");
  rest = lines.pop();
  for (const line of lines) {
    const [[name, request]] = Object.entries(JSON.parse(line));
    const ok = CALLS[name]?.(request) ?? {};
    const text = name in CALLS ? `{"ok":${typeof ok === "string" ? ok : JSON.stringify(ok)}}` : '{"unsupported":true}';
    const reply = Buffer.from(`${text}\n`, "latin1");
    for (let sent = 0; sent < reply.length; ) sent += writeSync(1, reply, sent);
  }
}
