// The camera that both sides share, and the ways to move it.

import { MathUtils, PerspectiveCamera, Raycaster, Spherical, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Focus } from "../focus";
import { minus, type Place, plus } from "../place";
import { REACH } from "./sketch";

/** In degrees, across the shorter side of the picture. */
const FIELD_OF_VIEW = 40;
/** The distance from which a ball of radius 1 fills the picture. */
const FRAMING = 3;
const START = new Vector3(0.52, 0.55, 0.78).normalize();
/** A focus with a smaller radius may lie in a pit or a cave. */
const SMALL = 4;
/** How many cells are kept in front of a surface that is cut free. */
const CUTAWAY = 0.7;
const KEY_TURN = Math.PI / 16;
const KEY_ZOOM = 1.25;
const ARROWS: Record<string, [right: number, up: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const ZOOMS: Record<string, number> = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM };

export class OrbitCamera {
  readonly lens = new PerspectiveCamera();
  readonly controls: OrbitControls;
  /** The place that the picture's coordinates count from. */
  anchor: Place = [0n, 0n, 0n];
  private isOnSmallSurface = false;
  private isCutAway = false;

  constructor(frame: HTMLElement) {
    this.lens.position.copy(START);
    this.controls = Object.assign(new OrbitControls(this.lens, frame), { minDistance: 0.05, maxDistance: REACH });
  }

  private back(): Vector3 {
    return this.lens.position.clone().sub(this.controls.target);
  }

  centre(): Place {
    return plus(this.anchor, this.controls.target);
  }

  /** Frames a focus anew, from its front. */
  frame({ at, radius, facing }: Focus): void {
    const back = START.clone();
    if (facing && back.dot(facing) < 0) back.reflect(facing);
    // A small surface is seen more squarely.
    if (facing) back.addScaledVector(facing, radius < SMALL ? 1.3 : 0.5).setY(back.y + 0.2 * (1 - Math.abs(facing.y)));
    this.move(at, back.setLength(Math.min(REACH, FRAMING * radius)));
    this.isOnSmallSurface = Boolean(facing) && radius < SMALL;
  }

  /** Cuts away the terrain in front of a small surface, if that would hide the surface. */
  uncover(distanceToTerrain: (raycaster: Raycaster) => number): void {
    const raycaster = new Raycaster(this.lens.position, this.back().negate().normalize());
    this.isCutAway = this.isOnSmallSurface && distanceToTerrain(raycaster) < this.controls.getDistance() - CUTAWAY;
  }

  /** Moves only if the focus has left the middle of the picture, or has a very different size. */
  follow({ at, radius }: Focus): void {
    const distance = this.controls.getDistance();
    const wanted = Math.min(REACH, FRAMING * radius);
    const isSeen = minus(at, this.centre()).length() < 0.25 * distance;
    const isFitting = distance > wanted / 3 && distance < wanted * 4;
    if (!isSeen || !isFitting) this.move(at, this.back().setLength(isFitting ? distance : wanted));
  }

  private move(at: Place, back: Vector3): void {
    this.anchor = at;
    this.isOnSmallSurface = false;
    this.controls.target.set(0, 0, 0);
    this.lens.position.copy(back);
    this.controls.update();
  }

  /** Gives whether the key moves the camera. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const zoom = ZOOMS[key];
    const arrow = ARROWS[key];
    if (!zoom && !arrow) return false;
    const [right, up] = arrow ?? [0, 0];
    const back = new Spherical().setFromVector3(this.back());
    back.radius *= zoom ?? 1;
    if (shiftKey) {
      const step = new Vector3(right, up, 0).applyQuaternion(this.lens.quaternion);
      this.controls.target.addScaledVector(step, back.radius / 15);
    } else {
      back.theta += right * KEY_TURN;
      back.phi -= up * KEY_TURN;
    }
    this.lens.position.setFromSpherical(back.makeSafe()).add(this.controls.target);
    this.controls.update();
    return true;
  }

  fit(width: number, height: number): void {
    const distance = this.controls.getDistance();
    const half = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) * Math.max(1, height / width);
    const fov = MathUtils.radToDeg(2 * Math.atan(half));
    const near = Math.max(distance / 50, this.isCutAway ? distance - CUTAWAY : 0);
    Object.assign(this.lens, { fov, aspect: width / height, near, far: 40 * distance + 1000 });
    this.lens.updateProjectionMatrix();
  }
}
