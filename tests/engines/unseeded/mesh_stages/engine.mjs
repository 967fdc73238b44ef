// A voxel engine in stages for redig: mesher, pool, tree and picker. Usage: node engine.mjs [BUG]
import { createInterface } from "node:readline";

/** @typedef {number[]} Vec */
/** @typedef {{min: Vec, max: Vec}} Box */
/** @typedef {{from: Vec, dir: Vec, max: number}} Ray */
/** @typedef {{positions: Vec[], normals?: Vec[], indices: number[], material?: number[], attributes?: Object<string, number[]>}} Mesh */

const BUGS = {
  "mask-is-bytes": "mesher",
  "slivers-dropped": "mesher",
  "cursor-outlives-free": "pool",
  "merge-keeps-right": "pool",
  "upload-ring-256": "pool",
  "results-cap-512": "tree",
  "slab-negative-zero": "tree",
  "steps-cap-256": "picker",
  "aspect-stale": "picker",
  "wall-ignores-slope": "picker",
};
const BUG = process.argv[2];
if (BUG && !BUGS[BUG]) {
  console.error(`unknown bug; try ${Object.keys(BUGS).join(", ")}`);
  process.exit(2);
}

const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const step = (p, d, t) => [p[0] + d[0] * t, p[1] + d[1] * t, p[2] + d[2] * t];
/** A unit vector, or null for zero. Scaled first, so that no square overflows. */
function unit(v) {
  const big = Math.max(...v.map(Math.abs));
  if (!(big > 0)) return null;
  const w = v.map((x) => x / big),
    length = Math.hypot(...w);
  return w.map((x) => x / length);
}
class Refusal {
  constructor(reason) {
    this.reason = reason;
  }
}

// ---- Mesher

/** Marching cubes' triangles for each sign pattern. An edge is its low corner * 3 + its axis. */
const CASES = Array.from({ length: 256 }, (_, signs) => {
  const edge = (a, b) => (a & b) * 3 + ((a ^ b) >> 1),
    next = new Map(),
    facesOf = new Map();
  for (let face = 0; face < 6; face++) {
    const axis = face >> 1,
      o = (face & 1) << axis,
      u = 1 << ((axis + 1) % 3),
      v = 1 << ((axis + 2) % 3);
    const ring = face & 1 ? [o, o | u, o | u | v, o | v] : [o, o | v, o | u | v, o | u];
    const at = (i) => ring[i & 3],
      solid = (i) => (signs >> at(i)) & 1;
    for (let i = 0; i < 4; i++) {
      const e = edge(at(i), at(i + 1));
      facesOf.set(e, facesOf.get(e) | (1 << face));
      if (solid(i) || !solid(i + 1)) continue;
      let j = i + 1;
      while (solid(j + 1)) j++;
      next.set(e, edge(at(j), at(j + 1)));
    }
  }
  const triangles = [];
  while (next.size) {
    const loop = [];
    for (let e = next.keys().next().value; next.has(e); ) {
      loop.push(e);
      const to = next.get(e);
      next.delete(e);
      e = to;
    }
    // Fan from a vertex none of whose diagonals lies in a face of the cell.
    const flat = () => loop.slice(2, -1).some((e) => facesOf.get(e) & facesOf.get(loop[0]));
    for (let turns = 0; turns < loop.length && flat(); turns++) loop.push(loop.shift());
    for (let i = 2; i < loop.length; i++) triangles.push(loop[0], loop[i - 1], loop[i]);
  }
  return triangles;
});

class Mesher {
  constructor(world) {
    this.size = world.chunk;
    this.cubes = world.surface === "cubes";
    this.opaque = [false, ...(world.materials ?? [{ opaque: true, cube: true }]).map((m) => m.opaque && m.cube)];
  }
  halo() {
    return 1;
  }
  /** @returns {Mesh} */
  mesh({ samples }) {
    return this.cubes ? this.greedy(samples) : this.march(samples);
  }

  march({ values, material }) {
    const n = this.size,
      w = n + 3,
      stride = [1, w, w * w],
      d = Float32Array.from(values);
    const corner = Array.from({ length: 8 }, (_, c) => (c & 1) + ((c >> 1) & 1) * w + (c >> 2) * w * w);
    const mesh = { positions: [], normals: [], indices: [], material: material && [] };
    const made = new Int32Array(d.length * 3).fill(-1);
    const vertex = (a, axis) => {
      if (made[a * 3 + axis] >= 0) return made[a * 3 + axis];
      const b = a + stride[axis],
        t = d[a] / (d[a] - d[b]);
      const p = stride.map((s) => (Math.floor(a / s) % w) - 1);
      p[axis] += t;
      // Across the edge the slope is a central difference; along it, the edge's own, which is never zero.
      const g = stride.map((s) => ((d[a - s] - d[a + s]) * (1 - t) + (d[b - s] - d[b + s]) * t) / 2);
      g[axis] = d[a] - d[b];
      mesh.normals.push(unit(g).map(Math.fround));
      mesh.material?.push(material[d[a] > 0 ? a : b]);
      made[a * 3 + axis] = mesh.positions.push(p.map(Math.fround)) - 1;
      return made[a * 3 + axis];
    };
    for (let z = 1; z <= n; z++)
      for (let y = 1; y <= n; y++)
        for (let x = 1; x <= n; x++) {
          const at = x + (y + z * w) * w;
          let signs = 0;
          for (let c = 0; c < 8; c++) if (d[at + corner[c]] > 0) signs |= 1 << c;
          const edges = CASES[signs];
          for (let i = 0; i < edges.length; i += 3) {
            const triangle = edges.slice(i, i + 3).map((e) => vertex(at + corner[(e / 3) | 0], e % 3));
            if (BUG === "slivers-dropped") {
              const [a, b, c] = triangle.map((v) => mesh.positions[v]);
              if (Math.hypot(...cross(sub(b, a), sub(c, a))) < 1e-4) continue;
            }
            mesh.indices.push(...triangle);
          }
        }
    return mesh;
  }

  greedy({ values, material }) {
    const n = this.size,
      w = n + 2,
      stride = [1, w, w * w],
      cells = new Uint16Array(values.length);
    for (let i = 0; i < cells.length; i++) if (values[i] > 0) cells[i] = material ? material[i] : 1;
    const mesh = { positions: [], normals: [], indices: [], material: [] };
    const mask = new (BUG === "mask-is-bytes" ? Uint8Array : Uint16Array)(n * n);
    for (let axis = 0; axis < 3; axis++)
      for (const sign of [-1, 1])
        for (let layer = 0; layer < n; layer++) {
          const u = (axis + 1) % 3,
            v = (axis + 2) % 3;
          for (let j = 0; j < n; j++)
            for (let i = 0; i < n; i++) {
              const at = (layer + 1) * stride[axis] + (i + 1) * stride[u] + (j + 1) * stride[v];
              const own = cells[at],
                other = cells[at + sign * stride[axis]];
              mask[i + j * n] = own === other || this.opaque[other] ? 0 : own;
            }
          for (let j = 0; j < n; j++)
            for (let i = 0; i < n; i++) {
              const at = i + j * n,
                own = mask[at];
              if (!own) continue;
              let wide = 1,
                tall = 1;
              while (i + wide < n && mask[at + wide] === own) wide++;
              while (j + tall < n && mask.subarray(at + tall * n, at + tall * n + wide).every((m) => m === own)) tall++;
              for (let k = 0; k < tall; k++) mask.fill(0, at + k * n, at + k * n + wide);
              const first = mesh.positions.length,
                normal = [0, 0, 0];
              normal[axis] = sign;
              for (const [du, dv] of [
                [0, 0],
                [wide, 0],
                [wide, tall],
                [0, tall],
              ]) {
                const p = [0, 0, 0];
                p[axis] = layer + (sign > 0);
                p[u] = i + du;
                p[v] = j + dv;
                mesh.positions.push(p);
                mesh.normals.push(normal);
                mesh.material.push(own);
              }
              for (const k of sign > 0 ? [0, 1, 2, 0, 2, 3] : [0, 2, 1, 0, 3, 2]) mesh.indices.push(first + k);
            }
        }
    return mesh;
  }
}

// ---- Pool

const PAGE = 1 << 20,
  HEADER = 4;

/** First fit in pages of 1 MiB. A mesh is one block of 32-bit words; a larger one gets a page to itself. */
class Pool {
  pages = [];
  meshes = new Map();
  waiting = [];
  serial = 0;
  /** How many bytes of the first waiting mesh have been sent. */
  cursor = 0;

  allocate(len) {
    for (const [group, page] of this.pages.entries()) {
      const i = page ? page.holes.findIndex((hole) => hole.len >= len) : -1;
      if (i < 0) continue;
      const hole = page.holes[i],
        offset = hole.offset;
      hole.offset += len;
      hole.len -= len;
      page.used++;
      if (!hole.len) page.holes.splice(i, 1);
      return { group, offset, len };
    }
    const size = Math.max(PAGE, len),
      slot = this.pages.indexOf(null);
    this.pages[slot < 0 ? this.pages.length : slot] = {
      bytes: new Uint8Array(size),
      holes: [{ offset: 0, len: size }],
      used: 0,
    };
    return this.allocate(len);
  }
  release({ group, offset, len }) {
    const page = this.pages[group],
      holes = page.holes;
    if (!--page.used) {
      this.pages[group] = null;
      return;
    }
    let i = holes.findIndex((hole) => hole.offset > offset);
    if (i < 0) i = holes.length;
    const left = holes[i - 1],
      right = holes[i];
    const joinsLeft = left && left.offset + left.len === offset,
      joinsRight = right?.offset === offset + len;
    if (joinsLeft && joinsRight) {
      left.len += len + right.len;
      if (BUG !== "merge-keeps-right") holes.splice(i, 1);
    } else if (joinsLeft) left.len += len;
    else if (joinsRight) {
      right.offset = offset;
      right.len += len;
    } else holes.splice(i, 0, { offset, len });
  }
  /** @param {{mesh: Mesh}} request */
  load({ mesh }) {
    const names = Object.keys(mesh.attributes ?? {});
    const lists = [
      mesh.positions.flat(),
      mesh.normals?.flat() ?? [],
      mesh.indices,
      mesh.material ?? [],
      ...names.map((k) => mesh.attributes[k]),
    ];
    const counts = lists.map((list) => list.length),
      words = new Uint32Array(counts.reduce((a, b) => a + b, HEADER));
    const floats = new Float32Array(words.buffer);
    words.set(counts.slice(0, HEADER));
    let at = HEADER;
    lists.forEach((list, k) => {
      (k === 2 || k === 3 ? words : floats).set(list, at);
      at += list.length;
    });
    const entry = {
      handle: ++this.serial,
      ...this.allocate(words.byteLength),
      staged: new Uint8Array(words.buffer),
      counts,
      names,
    };
    this.meshes.set(entry.handle, entry);
    if (this.waiting.push(entry) > 256 && BUG === "upload-ring-256") {
      this.waiting.shift();
      this.cursor = 0;
    }
    return entry.handle;
  }
  upload({ budget }) {
    const limit = Math.max(1, budget),
      arrived = [];
    let bytes = 0;
    while (this.waiting.length && bytes < limit) {
      const entry = this.waiting[0],
        from = Math.min(this.cursor, entry.len),
        to = Math.min(entry.len, from + limit - bytes);
      this.pages[entry.group].bytes.set(entry.staged.subarray(from, to), entry.offset + from);
      bytes += to - from;
      this.cursor = to;
      if (to === entry.len) {
        arrived.push(entry.handle);
        entry.staged = null;
        this.waiting.shift();
        this.cursor = 0;
      }
    }
    return { bytes, arrived };
  }
  free({ handle }) {
    const entry = this.meshes.get(handle);
    if (!entry) return new Refusal("invalid_handle");
    const i = this.waiting.indexOf(entry);
    if (i >= 0) this.waiting.splice(i, 1);
    if (i === 0 && BUG !== "cursor-outlives-free") this.cursor = 0;
    this.meshes.delete(handle);
    this.release(entry);
    return null;
  }
  spans({ handle }) {
    const entry = this.meshes.get(handle);
    return entry ? [{ group: entry.group, buffer: 0, offset: entry.offset, len: entry.len }] : [];
  }
  read({ handle }) {
    const entry = this.meshes.get(handle);
    if (!entry) return null;
    let at = entry.offset + HEADER * 4;
    const [positions, normals, indices, material, ...rest] = entry.counts.map((count, k) => {
      const view = new (k === 2 || k === 3 ? Uint32Array : Float32Array)(
        this.pages[entry.group].bytes.buffer,
        at,
        count,
      );
      at += count * 4;
      return k < 2
        ? Array.from({ length: count / 3 }, (_, i) => [view[i * 3], view[i * 3 + 1], view[i * 3 + 2]])
        : Array.from(view);
    });
    return {
      positions,
      normals,
      indices,
      material,
      attributes: Object.fromEntries(entry.names.map((name, k) => [name, rest[k]])),
    };
  }
  usage() {
    let bytes = 0;
    for (const entry of this.meshes.values()) bytes += entry.len;
    return { groups: this.pages.filter(Boolean).length, bytes };
  }
}

// ---- Tree

const MARGIN = 0.25,
  SLACK = 1,
  AXES = [0, 1, 2];
const union = (a, b) => ({
  min: a.min.map((x, i) => Math.min(x, b.min[i])),
  max: a.max.map((x, i) => Math.max(x, b.max[i])),
});
const grown = (box, by) => ({ min: box.min.map((x) => x - by), max: box.max.map((x) => x + by) });
const holds = (a, b) => AXES.every((i) => a.min[i] <= b.min[i] && b.max[i] <= a.max[i]);
const area = (box) => {
  const [x, y, z] = sub(box.max, box.min);
  return x * y + y * z + z * x;
};

/** A dynamic tree of fat boxes, balanced as an AVL tree is. */
class Tree {
  root = null;
  leaves = new Map();

  replace(old, node) {
    node.parent = old.parent;
    if (old.parent) old.parent.kids[old.parent.kids.indexOf(old)] = node;
    else this.root = node;
  }
  join(node, a, b) {
    node.kids = [a, b];
    a.parent = b.parent = node;
    node.box = union(a.box, b.box);
    node.height = 1 + Math.max(a.height, b.height);
  }
  /** Refits and rotates from a node up to the root. */
  repair(node) {
    const byHeight = ([a, b]) => (a.height <= b.height ? [a, b] : [b, a]);
    for (; node; node = node.parent) {
      const [low, high] = byHeight(node.kids);
      if (high.height - low.height < 2) {
        this.join(node, low, high);
        continue;
      }
      const [down, up] = byHeight(high.kids);
      this.replace(node, high);
      this.join(node, low, down);
      this.join(high, node, up);
      node = high;
    }
  }
  insert(leaf, box) {
    const node = { leaf, box, height: 0, parent: null, kids: null };
    this.leaves.set(leaf, node);
    if (!this.root) {
      this.root = node;
      return;
    }
    const cost = (other) => area(union(other.box, box)) - area(other.box);
    let sibling = this.root;
    while (sibling.kids) sibling = sibling.kids[+(cost(sibling.kids[1]) < cost(sibling.kids[0]))];
    const fork = {};
    this.replace(sibling, fork);
    this.join(fork, sibling, node);
    this.repair(fork.parent);
  }
  erase(leaf) {
    const node = this.leaves.get(leaf);
    if (!node) return;
    this.leaves.delete(leaf);
    if (!node.parent) {
      this.root = null;
      return;
    }
    const sibling = node.parent.kids.find((kid) => kid !== node);
    this.replace(node.parent, sibling);
    this.repair(sibling.parent);
  }
  put({ leaves }) {
    for (const box of leaves) {
      const sound = AXES.every(
        (i) => Number.isFinite(box.min[i]) && Number.isFinite(box.max[i]) && box.min[i] <= box.max[i],
      );
      const old = this.leaves.get(box.leaf);
      if (sound && old && holds(old.box, box) && holds(grown(box, 2 * MARGIN), old.box)) continue;
      this.erase(box.leaf);
      if (sound) this.insert(box.leaf, grown(box, MARGIN));
    }
  }
  remove({ leaves }) {
    for (const leaf of leaves) this.erase(leaf);
  }
  /** @param {(box: Box) => boolean} test */
  query(test) {
    const found = [],
      stack = this.root ? [this.root] : [],
      cap = BUG === "results-cap-512" ? 512 : Infinity;
    while (stack.length && found.length < cap) {
      const node = stack.pop();
      if (test(node.box)) {
        if (node.kids) stack.push(...node.kids);
        else found.push(node.leaf);
      }
    }
    return found;
  }
  overlap({ bounds }) {
    return this.query((box) => AXES.every((i) => box.min[i] <= bounds.max[i] && bounds.min[i] <= box.max[i]));
  }
  cull({ frustum: { eye, planes } }) {
    return this.query((box) =>
      planes.every(
        (p) =>
          !(
            dot(
              p,
              AXES.map((i) => (p[i] > 0 ? box.max : box.min)[i] - eye[i]),
            ) +
              p[3] <
            0
          ),
      ),
    );
  }
  along({ ray: { from, dir, max } }) {
    const inverse = dir.map((x) => 1 / x),
      back = (BUG === "slab-negative-zero" ? dir : inverse).map((x) => x < 0);
    return this.query((box) => {
      let enter = 0,
        exit = max;
      for (let i = 0; i < 3; i++) {
        const near = ((back[i] ? box.max : box.min)[i] - from[i]) * inverse[i],
          far = ((back[i] ? box.min : box.max)[i] - from[i]) * inverse[i];
        if (near > enter) enter = near;
        if (far < exit) exit = far;
      }
      return enter <= exit;
    });
  }
  nodes() {
    const order = this.root ? [this.root] : [],
      list = [];
    for (const node of order)
      list.push({
        bounds: node.box,
        children: (node.kids ?? []).map((kid) => order.push(kid) - 1),
        leaves: node.kids ? [] : [node.leaf],
      });
    return list;
  }
  bounds() {
    return { height: 1.5, slack: SLACK };
  }
}

// ---- Picker

/** How far along the ray it meets either face of a triangle, or Infinity. Edges count, with a hair to spare. */
function triangle(from, dir, a, b, c) {
  const e1 = sub(b, a),
    e2 = sub(c, a),
    p = cross(dir, e2),
    det = dot(e1, p),
    hair = 1e-9;
  if (det * det <= 1e-28 * dot(e1, e1) * dot(e2, e2)) return Infinity;
  const s = sub(from, a),
    u = dot(s, p) / det;
  if (u < -hair || u > 1 + hair) return Infinity;
  const q = cross(s, e1),
    v = dot(dir, q) / det,
    t = dot(e2, q) / det;
  return v < -hair || u + v > 1 + hair || t < -hair ? Infinity : Math.max(t, 0);
}

/** The stretch of a ray that is left after cutting it by half-spaces. */
class Span {
  enter = 0;
  exit = Infinity;
  by = null;
  /** Keeps where `value + rate * t <= 0`. */
  cut(value, rate, name) {
    const t = -value / rate;
    if (rate === 0) {
      if (value > 0) this.exit = -1;
    } else if (rate > 0) this.exit = Math.min(this.exit, t);
    else if (t > this.enter) {
      this.enter = t;
      this.by = name;
    }
  }
  get first() {
    return this.enter <= this.exit ? this.enter : Infinity;
  }
}

/** Side k of a hex, turning from +x towards +z, looks at NEIGHBOURS[k] and runs from CORNERS[k] to the next. */
const NEIGHBOURS = [
  [1, 0],
  [0, 1],
  [-1, 1],
  [-1, 0],
  [0, -1],
  [1, -1],
];
const CORNERS = [
  [2 / 3, 0],
  [1 / 3, 0.5],
  [-1 / 3, 0.5],
  [-2 / 3, 0],
  [-1 / 3, -0.5],
  [1 / 3, -0.5],
];
/** How far an axial offset lies towards side k, which is at 1. */
const towards = (k, q, r) => {
  const [a, b] = NEIGHBOURS[k];
  return a * q + b * r + (a + b) * (q + r);
};

class Picker {
  constructor(world) {
    this.size = world.chunk;
    this.origin = world.origin;
    this.inset = world.inset;
    [this.dx, this.dz] = world.hex.map((x) => Math.round(x * 2 ** 32) / 2 ** 32);
    this.pickable = [false, ...(world.materials ?? [{ pickable: true }]).map((m) => m.pickable)];
    this.lens = null;
  }
  cast({ ray, candidates }) {
    let best = null;
    for (const {
      chunk,
      origin,
      mesh: { positions: p, indices },
    } of candidates) {
      const from = sub(ray.from, origin);
      for (let i = 0; i < indices.length; i += 3) {
        const a = p[indices[i]],
          b = p[indices[i + 1]],
          c = p[indices[i + 2]];
        const distance = triangle(from, ray.dir, a.map(Math.fround), b.map(Math.fround), c.map(Math.fround));
        if (distance === Infinity || distance > ray.max || (best && distance >= best.distance)) continue;
        best = { distance, point: step(ray.from, ray.dir, distance), normal: unit(cross(sub(b, a), sub(c, a))), chunk };
      }
    }
    return best;
  }
  cast_cubes({ ray: { from, dir, max }, chunks }) {
    if (!chunks.length) return null;
    const n = this.size,
      byKey = new Map(chunks.map((c) => [c.chunk.join(), c])),
      all = chunks.reduce(union);
    const length = Math.hypot(...dir),
      cell = from.map(Math.floor),
      cap = BUG === "steps-cap-256" ? 256 : Infinity;
    let before,
      chunk,
      distance = 0;
    for (let steps = 0; steps < cap && distance <= max; steps++) {
      if (!chunk || !holds(chunk, { min: cell, max: cell }))
        chunk = byKey.get(cell.map((x) => Math.floor(x / n)).join());
      if (chunk) {
        const [x, y, z] = sub(cell, chunk.min);
        if (this.pickable[chunk.material[x + (y + z * n) * n]]) return { distance, cell, before };
      } else if (AXES.some((i) => (cell[i] < all.min[i] && dir[i] <= 0) || (cell[i] > all.max[i] && dir[i] >= 0)))
        break;
      const times = AXES.map((i) => (dir[i] ? (cell[i] + (dir[i] > 0) - from[i]) / dir[i] : Infinity));
      const soonest = Math.min(...times),
        axis = times.indexOf(soonest);
      before = [...cell];
      cell[axis] += Math.sign(dir[axis]);
      distance = soonest * length;
    }
    return null;
  }
  unproject({ camera: { look, up, fov, size }, pixel }) {
    const aspect = size[0] / size[1],
      old = this.lens;
    if (!old || old.fov !== fov || (old.aspect !== aspect && BUG !== "aspect-stale"))
      this.lens = { fov, aspect, half: Math.tan((fov * Math.PI) / 360) };
    const ahead = unit(look),
      { half } = this.lens;
    const right = unit(
      [unit(up) ?? ahead, [0, 0, -1], [0, 1, 0]].map((v) => cross(ahead, v)).find((v) => Math.hypot(...v) > 1e-9),
    );
    const x = ((2 * pixel[0]) / size[0] - 1) * half * this.lens.aspect,
      y = (1 - (2 * pixel[1]) / size[1]) * half;
    return unit(step(step(ahead, right, x), cross(right, ahead), y));
  }
  /** Fractional axial coordinates of an offset. */
  axial([x, , z]) {
    const q = x / this.dx;
    return [q, z / this.dz - q / 2];
  }
  hex_at({ point }) {
    const [q, r] = this.axial(sub(point, this.origin)),
      s = -q - r,
      [a, b, c] = [q, r, s].map(Math.round);
    const dq = Math.abs(a - q),
      dr = Math.abs(b - r),
      ds = Math.abs(c - s);
    return dq > dr && dq > ds ? [-b - c, b] : dr > ds ? [a, -a - c] : [a, b];
  }
  walk({ ray: { from, dir, max }, limit }) {
    const [q, r] = this.axial(sub(from, this.origin)),
      rates = NEIGHBOURS.map((_, k) => towards(k, ...this.axial(dir))),
      steps = [];
    for (let hex = this.hex_at({ point: from }), enter = 0; steps.length < limit; ) {
      let exit = max,
        side = -1;
      for (let k = 0; k < 6; k++) {
        const t = (1 - towards(k, q - hex[0], r - hex[1])) / rates[k];
        if (rates[k] > 1e-18 && t < exit) {
          exit = t;
          side = k;
        }
      }
      exit = Math.max(exit, enter);
      steps.push({ hex, enter, exit });
      if (side < 0) break;
      hex = hex.map((x, i) => x + NEIGHBOURS[side][i]);
      enter = exit;
    }
    return steps;
  }
  cast_tiles({ ray: { from, dir, max }, columns }) {
    const keep = 1 - this.inset,
      byKey = new Map(columns.map((c) => [c.hex.join(), c])),
      rate = this.axial(dir);
    let best = null;
    const offer = (distance, hex, part) => {
      if (distance === Infinity || distance > max || (best && distance >= best.distance)) return;
      best = { distance, hex: hex ?? this.hex_at({ point: step(from, dir, distance) }), part };
    };
    // A corner of a top, as an offset from the ray's start.
    const corner = ({ top, slope }, k) => {
      const x = CORNERS[k % 6][0] * this.dx * keep,
        z = CORNERS[k % 6][1] * this.dz * keep;
      return step(sub(top, from), [x, slope[0] * x + slope[1] * z, z], 1);
    };
    for (const column of columns) {
      const { hex, top, slope, plant } = column,
        o = sub(from, top),
        at = this.axial(o),
        body = new Span();
      for (let k = 0; k < 6; k++) body.cut(towards(k, ...at) - keep - 1e-12, towards(k, ...rate), "side");
      const tooHigh = BUG === "wall-ignores-slope" && body.enter > 0 && o[1] + dir[1] * body.enter > 0;
      const up = [-slope[0], 1, -slope[1]];
      body.cut(dot(up, o), dot(up, dir), "top");
      if (!(tooHigh && body.by === "side")) offer(body.first, hex, body.by ?? "side");
      if (plant) offer(this.cylinder(o, dir, plant), hex, "plant");
      if (!this.inset) continue;
      const beside = (k) => byKey.get(hex.map((x, i) => x + NEIGHBOURS[k][i]).join());
      const face = (part, a, b, c) => offer(triangle([0, 0, 0], dir, a, b, c), null, part);
      for (let k = 0; k < 3; k++) {
        const other = beside(k),
          third = k < 2 && beside(k + 1);
        if (!other) continue;
        face("edge", corner(column, k), corner(column, k + 1), corner(other, k + 3));
        face("edge", corner(column, k), corner(other, k + 3), corner(other, k + 4));
        if (third) face("corner", corner(column, k + 1), corner(other, k + 3), corner(third, k + 5));
      }
    }
    return best;
  }
  /** Where a ray from `o` first meets an upright cylinder that stands on zero. */
  cylinder(o, dir, { radius, height }) {
    const span = new Span(),
      flat = Math.hypot(dir[0], dir[2]);
    span.cut(-o[1], -dir[1]);
    span.cut(o[1] - height, dir[1]);
    if (flat === 0) return Math.hypot(o[0], o[2]) <= radius ? span.first : Infinity;
    const miss = (o[0] * dir[2] - o[2] * dir[0]) / flat,
      ahead = -(o[0] * dir[0] + o[2] * dir[2]) / flat;
    if (Math.abs(miss) > radius) return Infinity;
    const half = Math.sqrt(radius * radius - miss * miss);
    span.cut(ahead - half, -flat);
    span.cut(-ahead - half, flat);
    return span.first;
  }
}

// ---- Protocol

const STAGES = { mesher: Mesher, pool: Pool, tree: Tree, picker: Picker };
const CALLS = new Set(
  Object.entries({
    mesher: "halo mesh",
    pool: "load upload free spans read usage",
    tree: "put remove overlap cull along nodes bounds",
    picker: "cast cast_cubes unproject hex_at walk cast_tiles",
  }).flatMap(([stage, calls]) => calls.split(" ").map((call) => `${stage}.${call}`)),
);
const DECLARES = {
  ops: (
    "sphere box capsule block fill write base limits undo clear reopen mark load unload view save crash " +
    "camera frame probe evaluate ray hex_ray pick leaf overlap cull tile"
  ).split(" "),
  modes: ["add", "union", "subtract", "paint"],
  surface: "any",
  any_material: true,
  chunks: [8, 16, 32],
  range: 30_000_000,
  bad_numbers: false,
  tolerance: { distance: 1e-4, vertex: 1e-5, angle: 1e-6 },
};
const instances = new Map();

function answer(call, args) {
  if (call === "hello")
    return { ok: { protocol: 1, stages: BUG ? [BUGS[BUG]] : Object.keys(STAGES), declares: DECLARES } };
  let result;
  if (call === "reset") instances.clear();
  else if (call === "new") instances.set(args.id, new STAGES[args.stage](args.world));
  else if (call === "drop") for (const id of args.ids) instances.delete(id);
  else if (CALLS.has(call)) result = instances.get(args.id)[call.split(".")[1]](args);
  else return { unsupported: true };
  return result instanceof Refusal ? { refused: result.reason } : { ok: result ?? null };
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
