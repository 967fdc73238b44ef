// Terrain meshes: decoded when first shown, and shaded flat with a line at every cell.

import { BufferAttribute, BufferGeometry, Color, DoubleSide, ShaderMaterial, Vector3 } from "three";
import { type Palette, PLAIN } from "./materials";

const STEPS = 512;
const NORMAL_STEPS = 63;

/** Each list has an item for each vertex, or is empty. */
export interface TerrainMesh {
  geometry: BufferGeometry;
  indices: Uint32Array;
  materials: number[];
  occlusion: number[];
  position(vertex: number): Vector3;
  /** The page holds normals only if a violation is about them. */
  normal(vertex: number): Vector3 | null;
}

export class Meshes {
  private readonly decoded = new Map<number, TerrainMesh>();

  constructor(
    private readonly bytes: Uint8Array,
    private readonly starts: (number | null)[],
    readonly palette: Palette,
  ) {}

  /** Null for one that the page leaves out. */
  get(id: number | null): TerrainMesh | null {
    if (id === null) return null;
    const start = this.starts[id] ?? null;
    if (start !== null && !this.decoded.has(id)) this.decoded.set(id, this.decode(start));
    return this.decoded.get(id) ?? null;
  }

  private decode(start: number): TerrainMesh {
    let at = start;
    const next = (): number => {
      let value = 0;
      for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
        byte = this.bytes[at++] ?? 0;
        value += (byte & 127) * scale;
      }
      return value % 2 ? -(value + 1) / 2 : value / 2;
    };
    const [positions, indices] = [new Float32Array(3 * next()), new Uint32Array(next())];
    for (let k = 0; k < positions.length; k++) positions[k] = (positions[k - 3] ?? 0) + next() / STEPS;
    for (let k = 0, index = 0; k < indices.length; k++) {
      index += next();
      indices[k] = index < positions.length / 3 ? index : 0;
    }
    const list = () => Array.from({ length: next() }, next);
    const materials = list();
    const occlusion = list();
    const given = list();
    const normals = Float32Array.from(positions, (_, k) => (given[k] ?? 0) / NORMAL_STEPS);
    // A colour, and whether it can be seen through.
    const looks = new Float32Array((4 * positions.length) / 3);
    for (let vertex = 0; 4 * vertex < looks.length; vertex++) {
      const material = materials[vertex];
      const colour = new Color(material === undefined ? PLAIN : this.palette.colour(material)).convertLinearToSRGB();
      colour.multiplyScalar(0.55 + 0.15 * (occlusion[vertex] ?? 3));
      looks.set([...colour, Number(this.palette.isClear(material ?? 0))], 4 * vertex);
    }
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(positions, 3))
      .setAttribute("look", new BufferAttribute(looks, 4))
      .setAttribute("given", new BufferAttribute(normals, 3))
      .setIndex(new BufferAttribute(indices, 1));
    return {
      geometry,
      indices,
      materials,
      occlusion,
      position: (vertex) => new Vector3().fromArray(positions, 3 * vertex),
      normal: (vertex) => (given.length > 0 ? new Vector3().fromArray(normals, 3 * vertex) : null),
    };
  }
}

/**
 * Without a colour, each vertex has its material's. The back of a triangle, which a right mesh shows only from inside the
 * ground, is dark red. What can be seen through leaves out every other pixel, which needs no sorting.
 */
export function ground(colour: string | null, opacity: number, cubes: boolean): ShaderMaterial {
  return new ShaderMaterial({
    side: DoubleSide,
    forceSinglePass: true,
    transparent: opacity < 1,
    depthWrite: opacity === 1,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
    uniforms: {
      colour: { value: new Color(colour ?? PLAIN).convertLinearToSRGB() },
      own: { value: colour === null },
      opacity: { value: opacity },
      cubes: { value: cubes },
    },
    vertexShader: `
      attribute vec4 look;
      attribute vec3 given;
      varying vec3 shading;
      varying vec3 local;
      varying vec4 tint;
      void main() {
        local = position;
        tint = look;
        shading = given;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: `
      uniform vec3 colour;
      uniform bool own;
      uniform float opacity;
      uniform bool cubes;
      varying vec3 shading;
      varying vec3 local;
      varying vec4 tint;
      void main() {
        vec3 normal = normalize(cross(dFdx(local), dFdy(local)));
        vec3 lit = length(shading) > 0.1 ? normalize(shading) : normal;
        float light = 0.62 + 0.38 * dot(lit, normalize(vec3(0.45, 0.8, 0.25)));
        vec2 plane = !cubes || abs(normal.y) > 0.5 ? local.xz : abs(normal.x) > 0.5 ? local.yz : local.xy;
        vec2 width = fwidth(plane) + 1e-5;
        vec2 apart = abs(fract(plane + 0.5) - 0.5) / width;
        float line = (1.0 - min(1.0, min(apart.x, apart.y))) * (1.0 - smoothstep(0.1, 0.3, max(width.x, width.y)));
        bool is_gap = mod(floor(gl_FragCoord.x) + floor(gl_FragCoord.y), 2.0) < 0.5;
        if (cubes && tint.a > 0.5 && (is_gap || !gl_FrontFacing)) discard;
        vec3 face = gl_FrontFacing ? (own ? tint.rgb : colour) : vec3(0.5, 0.2, 0.27);
        gl_FragColor = vec4(face * light * (1.0 - 0.18 * line), opacity);
      }`,
  });
}
