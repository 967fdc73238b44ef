// three-mesh-bvh as the picker.

import { createInterface } from "node:readline";
import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Vector3 } from "three";
import { MeshBVH } from "three-mesh-bvh";

/** @typedef {[number, number, number]} Vector */
/** @typedef {{chunk: Vector, origin: Vector, mesh: {positions: Vector[], indices: number[]}}} Candidate */

const DECLARES = { range: 1 << 20, bad_numbers: false, tolerance: { distance: 1e-6 } };

/** @param {{ray: {from: Vector, dir: Vector, max: number}, candidates: Candidate[]}} args */
function cast({ ray, candidates }) {
  const hits = candidates.flatMap(({ chunk, origin, mesh }) => {
    const geometry = new BufferGeometry().setIndex(mesh.indices);
    geometry.setAttribute("position", new BufferAttribute(new Float32Array(mesh.positions.flat()), 3));
    const offset = new Vector3(...origin);
    const local = new Ray(new Vector3(...ray.from).sub(offset), new Vector3(...ray.dir));
    const hit = new MeshBVH(geometry).raycastFirst(local, DoubleSide, 0, ray.max);
    if (!hit) return [];
    return {
      distance: hit.distance,
      point: hit.point.add(offset).toArray(),
      normal: hit.face?.normal.toArray(),
      chunk,
    };
  });
  return hits.sort((a, b) => a.distance - b.distance)[0] ?? null;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { hello, "picker.cast": args } = JSON.parse(line);
  if (hello) console.log(JSON.stringify({ ok: { protocol: 1, stages: ["picker"], declares: DECLARES } }));
  else console.log(JSON.stringify(args ? { ok: cast(args) } : { unsupported: true }));
}
