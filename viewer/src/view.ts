// The 3D view: its camera, and the labels over it. It draws only when something has changed.

import { PerspectiveCamera, Scene, type Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { make } from "./dom";
import { minus, type Place, plus } from "./place";
import { REACH, Sketch } from "./sketch";

/** A place to look at, and how much around it to show. */
export interface Focus {
  at: Place;
  radius: number;
  /** The normal of a face that must be seen from its front. */
  facing?: Vector3;
}

export class View {
  private readonly renderer = new WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
  private readonly camera = new PerspectiveCamera(40);
  private readonly controls = new OrbitControls(this.camera, this.renderer.domElement);
  private sketch = new Sketch([0n, 0n, 0n], 1);
  private anchor: Place = [0n, 0n, 0n];
  private pending = false;

  /** `draw` fills a sketch with what lies within a range of a centre. */
  constructor(
    private readonly frame: HTMLElement,
    private readonly labels: HTMLElement,
    private readonly draw: (sketch: Sketch, centre: Vector3, range: number) => void,
  ) {
    this.renderer.setClearColor("#0d1117");
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    frame.prepend(this.renderer.domElement);
    this.camera.position.set(0.52, 0.55, 0.78);
    this.controls.maxDistance = REACH;
    this.controls.minDistance = 0.05;
    this.controls.addEventListener("change", () => this.soon());
    this.controls.addEventListener("end", () => this.rebuild());
    new ResizeObserver(() => this.soon()).observe(frame);
  }

  /** Whether a place is near the middle of the picture. */
  sees(at: Place): boolean {
    return minus(at, this.anchor).distanceTo(this.controls.target) < 0.4 * this.controls.getDistance();
  }

  /** Keeps the direction of view, unless that shows the back of a face, and with `keepZoom` its distance. */
  look({ at, radius, facing }: Focus, keepZoom: boolean): void {
    const back = this.camera.position.clone().sub(this.controls.target);
    if (facing && back.dot(facing) < 0) back.reflect(facing);
    this.anchor = at;
    this.controls.target.set(0, 0, 0);
    this.camera.position.copy(keepZoom ? back : back.setLength(Math.min(REACH, 3.2 * radius)));
    this.controls.update();
  }

  centre(): Place {
    return plus(this.anchor, this.controls.target);
  }

  rebuild(): void {
    this.sketch.dispose();
    this.sketch = new Sketch(this.anchor, this.controls.getDistance());
    this.draw(this.sketch, this.controls.target, Math.max(72, 1.8 * this.controls.getDistance()));
    this.sketch.finish();
    this.soon();
  }

  private soon(): void {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.render();
    });
  }

  private render(): void {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const distance = this.controls.getDistance();
    Object.assign(this.camera, { aspect: width / height, near: distance / 50, far: 40 * distance + 1000 });
    this.camera.updateProjectionMatrix();
    this.renderer.setSize(width, height);
    this.renderer.render(new Scene().add(this.sketch.group), this.camera);

    this.labels.replaceChildren();
    const taken: DOMRect[] = [];
    for (const { at, text, colour } of this.sketch.labels) {
      const { x, y, z } = at.clone().project(this.camera);
      if (!(Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1)) continue;
      const label = this.labels.appendChild(make("span", "", text));
      const spot = new DOMRect(
        Math.min(((x + 1) * width) / 2 + 10, width - label.offsetWidth),
        Math.max(0, ((1 - y) * height) / 2 - 22),
        label.offsetWidth,
        18,
      );
      const covers = (other: DOMRect) =>
        other.left < spot.right && spot.left < other.right && Math.abs(other.y - spot.y) < 18;
      while (taken.some(covers)) spot.y += 6;
      taken.push(spot);
      Object.assign(label.style, { left: `${spot.x}px`, top: `${spot.y}px`, color: colour });
    }
    document.body.dataset.drawn = String(Number(document.body.dataset.drawn ?? 0) + 1);
  }
}
