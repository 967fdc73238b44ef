// One side's half of the view: its picture, and the labels over it.

import type { Camera } from "three";
import type { Side } from "../data";
import { make } from "../dom";
import { Sketch } from "./sketch";

const LABEL_HEIGHT = 20;

export class Pane {
  readonly canvas = make("canvas", "");
  private readonly labels = make("div", "labels");
  readonly element = make("div", "pane", this.canvas, this.labels);
  sketch = new Sketch([0n, 0n, 0n], 1);

  constructor(readonly side: Side) {
    this.element.dataset.side = side;
  }

  /** Copies the picture that has just been rendered with `camera`. */
  show(picture: HTMLCanvasElement, camera: Camera): void {
    Object.assign(this.canvas, { width: picture.width, height: picture.height });
    this.canvas.getContext("2d")?.drawImage(picture, 0, 0);

    const { clientWidth: width, clientHeight: height } = this.element;
    const taken: DOMRect[] = [];
    this.labels.replaceChildren();
    for (const { at, text, colour } of this.sketch.labels) {
      const { x, y, z } = at.clone().project(camera);
      if (!(Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1)) continue;
      const label = this.labels.appendChild(make("span", "", text));
      const left = Math.max(0, Math.min(((x + 1) * width) / 2 + 12, width - label.offsetWidth));
      const spot = new DOMRect(left, Math.max(0, ((1 - y) * height) / 2 - 32), label.offsetWidth, LABEL_HEIGHT);
      const covers = (other: DOMRect) =>
        other.left < spot.right && spot.left < other.right && Math.abs(other.y - spot.y) < LABEL_HEIGHT;
      while (taken.some(covers)) spot.y += 5;
      taken.push(spot);
      Object.assign(label.style, { left: `${spot.x}px`, top: `${spot.y}px`, color: colour });
    }
  }
}
