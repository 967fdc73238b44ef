// One picture: surfaces, lines and labels, placed around an anchor.

import {
  type BufferGeometry,
  Group,
  type Intersection,
  type Material,
  Mesh,
  type Object3D,
  type Raycaster,
  Vector3,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { COLOUR } from "../dom";
import { type Box, minus, type Place } from "../place";

/** Boxes and rays are cut off this far from the anchor, where f32 still holds them. */
export const REACH = 5000;

export interface Pen {
  colour: string;
  width: number;
  /** Whether it shows through the terrain. */
  over?: boolean;
  opacity?: number;
}

export interface Label {
  at: Vector3;
  text: string;
  colour: string;
}

/** What the pointer is on. */
export interface Picked {
  name: string;
  /** Closed loops around it. */
  outline: Vector3[][];
}

type Identify = (hit: Intersection) => Picked | null;

const materials = new Map<string, LineMaterial>();

export class Sketch {
  readonly group = new Group();
  readonly labels: Label[] = [];
  private readonly pickable = new Map<Object3D, Identify>();
  private readonly owned: BufferGeometry[] = [];
  private readonly strokes = new Map<string, [Pen, number[]]>();

  /** `distance` is the camera's, from what it looks at. */
  constructor(
    public anchor: Place,
    private readonly distance: number,
  ) {}

  at(place: Place): Vector3 {
    return minus(place, this.anchor);
  }

  /** With `identify`, the pointer can pick it. */
  surface(geometry: BufferGeometry, material: Material, at: Vector3, identify?: Identify): void {
    const mesh = new Mesh(geometry, material);
    mesh.position.copy(at);
    mesh.updateMatrixWorld();
    this.group.add(mesh);
    if (identify) this.pickable.set(mesh, identify);
  }

  /** Has a geometry disposed with this sketch. */
  own(geometry: BufferGeometry): BufferGeometry {
    this.owned.push(geometry);
    return geometry;
  }

  pick(raycaster: Raycaster): Picked | null {
    const [hit] = raycaster.intersectObjects([...this.pickable.keys()], false);
    return (hit && this.pickable.get(hit.object)?.(hit)) ?? null;
  }

  distanceToTerrain(raycaster: Raycaster): number {
    this.group.updateMatrixWorld();
    return raycaster.intersectObjects([...this.pickable.keys()], false)[0]?.distance ?? Infinity;
  }

  line(pen: Pen, ...points: Vector3[]): void {
    if (!points.every((point) => point.length() <= 4 * REACH)) return;
    // A dark edge keeps a bright line visible against both the sky and the ground.
    if (pen.width >= 2 && pen.colour !== COLOUR.casing)
      this.line({ ...pen, colour: COLOUR.casing, width: pen.width + 1.5 }, ...points);
    const key = JSON.stringify(pen);
    const stroke = this.strokes.get(key) ?? [pen, []];
    this.strokes.set(key, stroke);
    for (const [at, to] of points.slice(1).entries()) stroke[1].push(...(points[at] ?? to), ...to);
  }

  loop(pen: Pen, points: Vector3[]): void {
    this.line(pen, ...points, ...points.slice(0, 1));
  }

  /** Two loops, and the lines between their corners. */
  prism(pen: Pen, top: Vector3[], bottom: Vector3[]): void {
    this.loop(pen, top);
    this.loop(pen, bottom);
    for (const [at, corner] of top.entries()) this.line(pen, corner, bottom[at] ?? corner);
  }

  box(pen: Pen, bounds: Box, inset = 0): void {
    const [a, b] = [this.at(bounds[0]).addScalar(inset), this.at(bounds[1]).subScalar(inset)];
    if (Math.max(...a.clone().min(b)) > REACH || Math.min(...a.clone().max(b)) < -REACH) return;
    for (const corner of [a, b]) corner.clampScalar(-REACH, REACH);
    const level = (y: number) => [
      new Vector3(a.x, y, a.z),
      new Vector3(b.x, y, a.z),
      new Vector3(b.x, y, b.z),
      new Vector3(a.x, y, b.z),
    ];
    this.prism(pen, level(b.y), level(a.y));
  }

  circle(pen: Pen, centre: Vector3, normal: Vector3, radius: number): void {
    const u = new Vector3().crossVectors(
      normal,
      Math.abs(normal.y) > 0.9 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0),
    );
    const around = (k: number) =>
      u
        .clone()
        .setLength(radius)
        .applyAxisAngle(normal, (k * Math.PI) / 16)
        .add(centre);
    this.loop(
      pen,
      Array.from({ length: 32 }, (_, k) => around(k)),
    );
  }

  ball(pen: Pen, centre: Vector3, radius: number): void {
    for (const axis of [0, 1, 2]) this.circle(pen, centre, new Vector3().setComponent(axis, 1), radius);
  }

  /** A point, at a size that can be seen. */
  dot(pen: Pen, centre: Vector3): void {
    this.ball({ ...pen, width: Math.min(pen.width, 2.5) }, centre, this.distance / 90);
  }

  arrow(pen: Pen, from: Vector3, offset: Vector3): void {
    const tip = from.clone().add(offset);
    const back = tip.clone().addScaledVector(offset, -0.25);
    const across = new Vector3(offset.y - offset.z, offset.z - offset.x, offset.x - offset.y).setLength(
      0.1 * offset.length(),
    );
    this.line(pen, from, tip);
    for (const turn of [0, 1, 2, 3]) {
      this.line(
        pen,
        tip,
        across
          .clone()
          .applyAxisAngle(offset.clone().normalize(), (turn * Math.PI) / 2)
          .add(back),
      );
    }
  }

  label(at: Vector3, text: string, colour: string): void {
    this.labels.push({ at, text, colour });
  }

  finish(): void {
    for (const [key, [pen, positions]] of this.strokes) {
      const { colour: color, width: linewidth, over = false, opacity = 1 } = pen;
      const material =
        materials.get(key) ??
        new LineMaterial({ color, linewidth, depthTest: !over, depthWrite: false, transparent: true, opacity });
      materials.set(key, material);
      const geometry = new LineSegmentsGeometry().setPositions(positions);
      this.own(geometry);
      const lines = new LineSegments2(geometry, material);
      // Dark lines go under bright ones. Where those coincide, the wider shows around the thinner.
      lines.renderOrder = color === COLOUR.casing || color === COLOUR.dim ? 1 : 10 - linewidth;
      this.group.add(lines);
    }
  }

  dispose(): void {
    for (const geometry of this.owned) geometry.dispose();
  }
}
