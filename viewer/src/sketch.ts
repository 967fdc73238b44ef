// Lines and labels around an anchor: all that the layers draw but for the terrain.

import { Group, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { type Box, minus, type Place } from "./place";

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

const materials = new Map<string, LineMaterial>();

export class Sketch {
  readonly group = new Group();
  readonly labels: Label[] = [];
  private readonly strokes = new Map<string, [Pen, number[]]>();

  /** `distance` is the camera's, from what it looks at. */
  constructor(
    public anchor: Place,
    private readonly distance: number,
  ) {}

  at(place: Place): Vector3 {
    return minus(place, this.anchor);
  }

  line(pen: Pen, ...points: Vector3[]): void {
    if (!points.every((point) => point.length() <= 4 * REACH)) return;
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
      const lines = new LineSegments2(new LineSegmentsGeometry().setPositions(positions), material);
      // Where lines coincide, the wider shows around the thinner.
      lines.renderOrder = 10 - linewidth;
      this.group.add(lines);
    }
  }

  dispose(): void {
    for (const child of this.group.children) if (child instanceof LineSegments2) child.geometry.dispose();
  }
}
