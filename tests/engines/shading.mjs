// A mesher or a picker for redig that shades as games do, rightly or with a mistake. Written from the docs alone.
//   redig fuzz --checks seams --engine "node shading.mjs mesher nets sobel [PACKING] [MISTAKE]"
//   redig fuzz --checks picking --engine "node shading.mjs picker blended [PACKING] [MISTAKE]"
// Run it without words to see them all.
import { createInterface } from "node:readline";

const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const mul = (a, k) => [a[0] * k, a[1] * k, a[2] * k];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const sum = (list) => list.reduce(add, [0, 0, 0]);
const unit = (a, otherwise = [0, 0, 0]) => (dot(a, a) > 1e-60 ? mul(a, 1 / Math.sqrt(dot(a, a))) : otherwise);
const f32 = (a) => a.map(Math.fround);
const UP = [0, 1, 0];
// Just over 60 degrees. A grid has many angles of exactly 60, which rounding would decide differently in each chunk.
const CREASE = 0.5 - 1e-6;
const AXES = [[1, 0, 0], UP, [0, 0, 1]];
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => [i & 1, (i >> 1) & 1, i >> 2]);
const EDGES = CORNERS.flatMap((_, i) => [1, 2, 4].filter((bit) => !(i & bit)).map((bit) => [i, i | bit]));
const AROUND = [-1, 0, 1].flatMap((x) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => [x, y, z])));
// Faces run anticlockwise from outside. The tetrahedra share one diagonal, so that next cells split a face alike.
const CUBE = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];
const TETS = [
  [1, 3],
  [3, 2],
  [2, 6],
  [6, 4],
  [4, 5],
  [5, 1],
].map(([a, b]) => [
  [0, b, a],
  [0, a, 7],
  [0, 7, b],
  [a, b, 7],
]);

// How the density `d` falls at the sample `p`.
const central = (d, p, k = 1) => AXES.map((a) => d(sub(p, mul(a, k))) - d(add(p, mul(a, k))));
const forward = (d, p) => AXES.map((a) => d(p) - d(add(p, a)));
const sobel = (d, p) => sum(AROUND.map((o) => mul(o, -d(add(p, o)) / 2 ** dot(o, o))));
const weight = (corner, t) => corner.reduce((w, high, i) => w * (high ? t[i] : 1 - t[i]), 1);
const trilinear = (d, p) => {
  const cell = p.map(Math.floor);
  return CORNERS.reduce((total, c) => total + weight(c, sub(p, cell)) * d(add(cell, c)), 0);
};
const cellFall = (d, cell, t) =>
  sum(
    CORNERS.map((c) =>
      mul(
        c.map((high, i) => (high ? -1 : 1) * weight(c, t.with(i, high))),
        d(add(cell, c)),
      ),
    ),
  );
const along = (fall) => (v, _t, d) => sum(v.taps.map(([p, w]) => mul(fall(d, p), w)));
const sides = (t, v) => t.vertices.filter((o) => o !== v).map((o) => sub(o.at, v.at));
const angle = (t, v) => Math.atan2(Math.hypot(...t.area), dot(...sides(t, v)));
const mean = (weigh) => (v, t) => sum(v.triangles.map((o) => mul(o.normal, weigh(o, v, t))));
const byArea = mean((o) => Math.hypot(...o.area));

// `reach` is how many samples it reads past the vertex's cell. With `split`, triangles do not share vertices.
const SHADINGS = {
  central: { reach: 1, normal: along(central) },
  "unit-central": { reach: 1, normal: along((d, p) => unit(central(d, p))) },
  wide: { reach: 2, normal: along((d, p) => central(d, p, 2)) },
  forward: { reach: 1, normal: along(forward) },
  sobel: { reach: 1, least: 2, normal: along(sobel) },
  nearest: { reach: 1, normal: (v, _t, d) => central(d, v.at.map(Math.round)) },
  sampled: { reach: 1, normal: (v, _t, d) => central((p) => trilinear(d, p), v.at, 0.1) },
  trilinear: { reach: 0, perCell: true, normal: (v, _t, d) => cellFall(d, v.cell, sub(v.at, v.cell)) },
  centre: { reach: 0, perCell: true, normal: (v, _t, d) => cellFall(d, v.cell, [0.5, 0.5, 0.5]) },
  flat: { reach: 0, split: true, normal: (_v, t) => t.normal },
  polygon: { reach: 0, split: true, normal: (_v, t) => sum(t.polygon.map((o) => o.area)) },
  area: { reach: 1, normal: byArea },
  angle: { reach: 1, normal: mean(angle) },
  equal: { reach: 1, normal: mean(() => 1) },
  crease: { reach: 1, split: true, normal: mean((o, v, t) => (dot(o.normal, t.normal) > CREASE ? angle(o, v) : 0)) },
  blurred: { reach: 2, normal: (v) => sum(v.triangles.flatMap((t) => t.vertices).map((o) => unit(byArea(o)))) },
  "no-halo": { reach: 0, normal: along(central) },
  "no-halo-area": { reach: 0, normal: byArea },
};

const round = (n, steps) => n.map((x) => Math.round(x * steps) / steps);
const fold = ([x, y]) => [(1 - Math.abs(y)) * (x < 0 ? -1 : 1), (1 - Math.abs(x)) * (y < 0 ? -1 : 1)];
const PACKINGS = {
  bytes: (n) => unit(round(n, 127)),
  "raw-bytes": (n) => round(n, 127),
  nibbles: (n) => unit(round(n, 7)),
  octahedral: (n) => {
    const p = mul(n, 1 / n.reduce((total, x) => total + Math.abs(x), 0));
    const [x, y] = round(p[2] < 0 ? fold(p) : p, 127);
    const z = 1 - Math.abs(x) - Math.abs(y);
    return unit([...(z < 0 ? fold([x, y]) : [x, y]), z]);
  },
};

// `face` is the triangle's normal, `at` its vertices, `normals` theirs, and `weights` the hit's barycentric ones.
const blend = (h, weights) => sum(h.normals.map((n, i) => mul(n, weights[i])));
const PICKS = {
  triangle: (h) => h.face,
  blended: (h) => blend(h, h.weights),
  nearest: (h) => h.normals[h.weights.indexOf(Math.max(...h.weights))],
  first: (h) => h.normals[0],
  mean: (h) => sum(h.normals),
  "blended-f32": (h) => h.normals.map((n, i) => f32(mul(n, f32(h.weights)[i]))).reduce((a, b) => f32(add(a, b))),
  "triangle-f32": ({ at }) => {
    const [a, b] = [f32(sub(at[1], at[0])), f32(sub(at[2], at[0]))];
    return f32(
      [
        [1, 2],
        [2, 0],
        [0, 1],
      ].map(([i, j]) => Math.fround(a[i] * b[j]) - Math.fround(a[j] * b[i])),
    );
  },
};

const MISTAKES = {
  mesher: [
    "reversed",
    "z-up",
    "mirrored-x",
    "ignores-neighbour",
    "next-vertex",
    "stale",
    "uncleared",
    "last-wins",
    "swapped-weights",
    "byte-wraps",
    "twice",
  ],
  picker: ["snaps", "as-point", "faces-ray", "rotated-weights", "unindexed"],
};

const [stage, ...words] = process.argv.slice(2);
const take = (names) => (names.includes(words[0]) ? words.shift() : undefined);
const surface = stage === "mesher" ? take(["nets", "cubes", "tets"]) : undefined;
const style = take(Object.keys(surface ? SHADINGS : stage === "picker" ? PICKS : {}));
const pack = PACKINGS[take(Object.keys(PACKINGS))] ?? ((n) => n);
const mistake = style && take(MISTAKES[stage]);
if (!style || words.length > 0) {
  console.error(`usage: node shading.mjs mesher nets|cubes|tets SHADING [PACKING] [MISTAKE]
       node shading.mjs picker NORMAL [PACKING] [MISTAKE]
SHADING: ${Object.keys(SHADINGS).join(" ")}\nNORMAL: ${Object.keys(PICKS).join(" ")}
PACKING: ${Object.keys(PACKINGS).join(" ")}
MISTAKE of a mesher: ${MISTAKES.mesher.join(" ")}\nMISTAKE of a picker: ${MISTAKES.picker.join(" ")}`);
  process.exit(2);
}
const shading = SHADINGS[style];
// A net's quads at the low faces end in the neighbour's cells, so it reads one sample more.
const halo = surface && Math.max(shading.reach + (surface === "nets" ? 1 : 0), shading.least ?? 0);

// The triangles of the chunk and of its halo. Those of the halo are not `own`, and serve only for normals.
function triangulate(d, size) {
  const [vertices, triangles] = [new Map(), []];
  const shared = (key, make) => vertices.get(key) ?? vertices.set(key, make()).get(key);
  const vertex = (taps, cell) => ({ at: sum(taps.map(([p, w]) => mul(p, w))), taps, cell, triangles: [] });
  const middle = (all, cell) =>
    vertex(
      all.flat().map(([p, w]) => [p, w / all.length]),
      cell,
    );
  const crossing = (a, b) => [
    [a, d(b) / (d(b) - d(a))],
    [b, d(a) / (d(a) - d(b))],
  ];
  const emit = (triples, cell) => {
    const [own, polygon] = [cell.every((x) => x >= 0 && x < size), []];
    for (const three of triples) {
      const area = cross(sub(three[1].at, three[0].at), sub(three[2].at, three[0].at));
      // What rounding leaves of a triangle without area has no direction, and must not count in a mean.
      const t = { vertices: three, area, normal: dot(area, area) > 1e-24 ? unit(area) : [0, 0, 0], own, cell, polygon };
      for (const list of [polygon, triangles, ...three.map((v) => v.triangles)]) list.push(t);
    }
  };
  const fan = (loop) => loop.slice(2).map((v, i) => [loop[0], loop[i + 1], v]);
  const netVertex = (cell) =>
    shared(`${cell}`, () =>
      middle(
        EDGES.map((e) => e.map((i) => add(cell, CORNERS[i])))
          .filter(([a, b]) => d(a) > 0 !== d(b) > 0)
          .map(([a, b]) => crossing(a, b)),
        cell,
      ),
    );
  const net = (cell, solid) =>
    AXES.forEach((_, i) => {
      const [u, v] = [AXES[(i + 1) % 3], AXES[(i + 2) % 3]];
      const cells = [cell, sub(cell, u), sub(sub(cell, u), v), sub(cell, v)];
      if (solid(0) === solid(1 << i) || Math.min(...cells[2]) < -halo) return;
      emit(fan((solid(0) ? cells : [cell, cells[3], cells[2], cells[1]]).map(netVertex)), cell);
    });
  const trace = (cell, solid, faces) => {
    const edgeVertex = (i, j) => {
      const [a, b] = [add(cell, CORNERS[Math.min(i, j)]), add(cell, CORNERS[Math.max(i, j)])];
      return shared(`${a} ${b} ${shading.perCell ? cell : ""}`, () => vertex(crossing(a, b), cell));
    };
    // Each run of solid corners is cut off alone, which both cells of a face agree on.
    const next = new Map();
    for (const face of faces) {
      const corner = (i) => face[i % face.length];
      for (let i = 0; i < face.length; i++) {
        if (solid(corner(i)) || !solid(corner(i + 1))) continue;
        let j = i + 1;
        while (solid(corner(j + 1))) j++;
        next.set(edgeVertex(corner(i), corner(i + 1)), [edgeVertex(corner(j), corner(j + 1)), face]);
      }
    }
    for (const [start] of next) {
      const [loop, crossed] = [[], new Set()];
      for (let v = start; next.has(v); next.delete(loop.at(-1))) {
        loop.push(v);
        crossed.add(next.get(v)[1]);
        v = next.get(v)[0];
      }
      // A plain fan of a loop that crosses a face twice could lay a triangle in that face.
      const hub =
        crossed.size < loop.length &&
        middle(
          loop.map((v) => v.taps),
          cell,
        );
      emit(hub ? loop.map((v, i) => [hub, v, loop[(i + 1) % loop.length]]) : fan(loop), cell);
    }
  };
  const ring = shading.reach + (surface === "nets" ? 1 : 0);
  const column = (x, y, z) =>
    (d([x, y, z]) > 0) |
    ((d([x, y + 1, z]) > 0) << 2) |
    ((d([x, y, z + 1]) > 0) << 4) |
    ((d([x, y + 1, z + 1]) > 0) << 6);
  for (let z = 0 - ring; z < size + ring; z++) {
    for (let y = 0 - ring; y < size + ring; y++) {
      for (let x = 0 - ring, bits = column(x, y, z) << 1; x < size + ring; x++) {
        bits = ((bits >> 1) & 0x55) | (column(x + 1, y, z) << 1);
        if (bits === 0 || bits === 255) continue;
        const solid = (i) => (bits >> i) & 1;
        if (surface === "nets") net([x, y, z], solid);
        else for (const faces of surface === "tets" ? TETS : [CUBE]) trace([x, y, z], solid, faces);
      }
    }
  }
  return triangles;
}

function mesh({ chunk, samples: { values } }, memory) {
  const side = Math.round(Math.cbrt(values.length));
  const size = side - 1 - 2 * halo;
  const reader = (low, high) => {
    const index = (x) => Math.min(Math.max(x, low), high) + halo;
    return (p) => values[index(p[0]) + side * (index(p[1]) + side * index(p[2]))];
  };
  const d = reader(-halo, size + halo);
  const seen = mistake === "ignores-neighbour" ? reader(0, size) : d;
  const [positions, indices, placed] = [[], [], new Map()];
  let normals = [];
  const place = (v, t) => {
    if (placed.has(v) && !shading.split) return placed.get(v);
    if (mistake === "ignores-neighbour") v.triangles = v.triangles.filter((o) => o.own);
    if (mistake === "last-wins") v.triangles = v.triangles.slice(-1);
    if (mistake === "swapped-weights") v.taps = v.taps.map(([p], i, taps) => [p, taps[i ^ 1][1]]);
    // Where the shading cancels out, the crossed edges still say where the air is, and both chunks see the same ones.
    const toAir = sum(v.taps.map(([p]) => mul(p, d(p) > 0 ? -1 : 1)));
    const normal = shading.normal(v, t, seen);
    normals.push(dot(normal, normal) > 1e-20 ? unit(normal) : unit(toAir, UP));
    positions.push(v.at);
    return placed.set(v, positions.length - 1).get(v);
  };
  for (const t of triangulate(d, size).filter((o) => o.own)) {
    const three = t.vertices.map((v) => place(v, t));
    indices.push(...three);
    // The slabs of two worker threads overlap by one layer.
    if (mistake === "twice" && t.cell[2] === size >> 1) indices.push(...three);
  }
  const key = mistake === "stale" ? `${chunk}` : "scratch";
  const old = memory.get(key) ?? [];
  const spoil = {
    reversed: (n) => mul(n, -1),
    "z-up": ([x, y, z]) => [x, z, y],
    "mirrored-x": ([x, y, z]) => [-x, y, z],
    "next-vertex": (_n, i, all) => all[(i + 1) % all.length],
    stale: (n, i) => (old.length === normals.length ? old[i] : n),
    uncleared: (n, i) => unit(add(n, old[i] ?? n), n),
    "byte-wraps": (n) => unit(n.map((x) => (Math.round(x * 128) << 24) >> 24)),
  }[mistake];
  if (spoil) {
    normals = normals.map(spoil);
    memory.set(key, normals);
  }
  return { positions, normals: normals.map(pack), indices };
}

function cast({ ray, candidates }) {
  let best = null;
  for (const {
    chunk,
    origin,
    mesh: { positions, normals, indices },
  } of candidates) {
    const from = sub(ray.from, origin);
    for (let i = 0; i < indices.length; i += 3) {
      const three = indices.slice(i, i + 3);
      const at = three.map((k) => f32(positions[k]));
      const [a, b, s] = [sub(at[1], at[0]), sub(at[2], at[0]), sub(from, at[0])];
      const face = cross(a, b);
      const det = -dot(face, ray.dir);
      if (Math.abs(det) <= 1e-12 * Math.hypot(...face)) continue;
      const q = cross(s, ray.dir);
      const [u, v, distance] = [dot(b, q) / det, -dot(a, q) / det, dot(s, face) / det];
      // The slack keeps a ray from slipping between two triangles.
      if (Math.min(u, v, 1 - u - v, distance) < -1e-9 || distance > (best?.distance ?? ray.max)) continue;
      const used = mistake === "unindexed" ? [i, i + 1, i + 2].map((k) => k % normals.length) : three;
      const weights = mistake === "rotated-weights" ? [u, v, 1 - u - v] : [1 - u - v, u, v];
      best = { distance, chunk, origin, at, face, weights, normals: used.map((k) => normals[k]) };
    }
  }
  if (!best) return null;
  let normal = unit(PICKS[style](best), unit(best.face));
  const longest = Math.max(...normal.map(Math.abs));
  if (mistake === "snaps")
    normal = mul(AXES[normal.findIndex((x) => Math.abs(x) === longest)], normal.includes(longest) ? 1 : -1);
  if (mistake === "as-point") normal = unit(add(normal, best.origin), normal);
  if (mistake === "faces-ray" && dot(normal, ray.dir) > 0) normal = mul(normal, -1);
  const distance = Math.max(best.distance, 0);
  return { distance, point: add(ray.from, mul(ray.dir, distance)), normal: pack(normal), chunk: best.chunk };
}

const instances = new Map();
// A mesher works in its chunk's own coordinates. A picker reads positions as f64, so it needs a range.
const declares = surface ? { surface: surface === "nets" ? "dual" : "marching_cubes", halo } : { range: 100000 };
const CALLS = {
  hello: () => ({ protocol: 1, stages: [stage], declares }),
  reset: () => instances.clear(),
  new: ({ id }) => void instances.set(id, new Map()),
  drop: ({ ids }) => {
    for (const id of ids) instances.delete(id);
  },
  "mesher.mesh": (args) => mesh(args, instances.get(args.id)),
  "picker.cast": cast,
};
for await (const line of createInterface({ input: process.stdin })) {
  const [[name, args]] = Object.entries(JSON.parse(line));
  console.log(JSON.stringify(CALLS[name] ? { ok: CALLS[name](args) ?? null } : { unsupported: true }));
}
