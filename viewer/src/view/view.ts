// The 3D view: a pane for each side, and what the pointer is on. It draws only when something has changed.

import { Raycaster, Scene, Vector2, type Vector3, WebGLRenderer } from "three";
import type { Side } from "../data";
import { COLOUR } from "../dom";
import { cellText } from "../place";
import { OrbitCamera } from "./camera";
import { Pane } from "./pane";
import { Sketch } from "./sketch";

/** Fills a sketch with what lies within a range of a centre. */
type Draw = (sketch: Sketch, side: Side, centre: Vector3, range: number) => void;

export class View {
  /** One renderer draws every pane, so that each mesh is uploaded once. */
  private readonly renderer = new WebGLRenderer({ antialias: true });
  readonly camera: OrbitCamera;
  private readonly panes: Pane[];
  private highlight: { pane: Pane; sketch: Sketch } | null = null;
  private isPending = false;

  constructor(
    private readonly frame: HTMLElement,
    private readonly readout: HTMLElement,
    sides: readonly Side[],
    private readonly draw: Draw,
  ) {
    this.renderer.setClearColor(COLOUR.sky);
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.panes = sides.map((side) => new Pane(side));
    frame.prepend(...this.panes.map(({ element }) => element));
    this.camera = new OrbitCamera(frame);
    this.camera.controls.addEventListener("change", () => this.soon());
    this.camera.controls.addEventListener("end", () => this.rebuild());
    new ResizeObserver(() => this.soon()).observe(frame);

    frame.addEventListener("keydown", (event) => this.press(event));
    frame.addEventListener("pointermove", (event) => event.buttons === 0 && this.point(event));
    // A finger cannot hover, so a tap picks too.
    frame.addEventListener("click", (event) => this.point(event));
    frame.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.pick(undefined));
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") this.pick(this.panes[0]);
    else if (this.camera.press(event)) this.rebuild();
    else return;
    event.preventDefault();
  }

  private point({ clientX, clientY }: MouseEvent): void {
    const pane = this.panes.findLast(({ element }) => element.getBoundingClientRect().left <= clientX);
    const { left, top, width, height } = (pane?.element ?? this.frame).getBoundingClientRect();
    this.pick(pane, new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height));
  }

  /** Outlines and names what a pane shows at a point, which runs from -1 to 1. */
  private pick(pane: Pane | undefined, point = new Vector2()): void {
    const raycaster = new Raycaster();
    raycaster.setFromCamera(point, this.camera.lens);
    const picked = pane?.sketch.pick(raycaster);
    const name = picked?.name ?? "";
    if (name === this.readout.textContent && (!picked || pane === this.highlight?.pane)) return;
    this.readout.textContent = name;
    this.highlight?.sketch.dispose();
    this.highlight = null;
    if (pane && picked) {
      const sketch = new Sketch(this.camera.anchor, 1);
      for (const loop of picked.outline) sketch.loop({ colour: "#ffffff", width: 2.5, over: true }, loop);
      sketch.finish();
      this.highlight = { pane, sketch };
      this.readout.style.left = `${pane.element.offsetLeft + 6}px`;
    }
    this.soon();
  }

  rebuild(): void {
    const { anchor, controls } = this.camera;
    this.pick(undefined);
    for (const pane of this.panes) {
      pane.sketch.dispose();
      pane.sketch = new Sketch(anchor, controls.getDistance());
      this.draw(pane.sketch, pane.side, controls.target, Math.max(72, 1.8 * controls.getDistance()));
      pane.sketch.finish();
    }
    this.camera.uncover((raycaster) =>
      Math.min(...this.panes.map(({ sketch }) => sketch.distanceToTerrain(raycaster))),
    );
    this.frame.ariaLabel = `The terrain around ${cellText(this.camera.centre())}`;
    this.soon();
  }

  private soon(): void {
    if (this.isPending) return;
    this.isPending = true;
    requestAnimationFrame(() => {
      this.isPending = false;
      this.render();
    });
  }

  private render(): void {
    const { clientWidth: width = 0, clientHeight: height = 0 } = this.panes[0]?.element ?? {};
    if (width === 0 || height === 0) return;
    this.camera.fit(width, height);
    if (!this.renderer.getSize(new Vector2()).equals(new Vector2(width, height))) this.renderer.setSize(width, height);
    for (const pane of this.panes) {
      const scene = new Scene().add(pane.sketch.group);
      if (this.highlight?.pane === pane) scene.add(this.highlight.sketch.group);
      this.renderer.render(scene, this.camera.lens);
      pane.show(this.renderer.domElement, this.camera.lens);
    }
    document.body.dataset.drawn = "";
  }
}
