// Which layers are on.

import { COLOUR, make } from "../dom";

const LAYERS = {
  terrain: ["terrain", "#9aa88c"],
  through: ["see through it", "#9aa88c"],
  reference: ["the reference, where it differs", COLOUR.good],
  violation: ["violation", COLOUR.bad],
  borders: ["chunk borders", COLOUR.dim],
  dirty: ["dirty chunks", COLOUR.dirty],
  inFlight: ["chunks in flight", COLOUR.inFlight],
  uploading: ["uploading chunks", COLOUR.uploading],
  drawn: ["drawn chunks", COLOUR.drawn],
  brush: ["brush or region", COLOUR.lit],
  rays: ["rays and hits", COLOUR.lit],
  hexes: ["hex tiles", COLOUR.hex],
  frustum: ["frustum", COLOUR.plain],
  tree: ["tree boxes", COLOUR.inFlight],
} as const;

export type Layer = keyof typeof LAYERS;

export class Switches {
  private readonly boxes = new Map<string, HTMLInputElement>();
  private readonly slider = Object.assign(make("input", ""), {
    type: "range",
    min: "-1",
    max: "0",
    value: "-1",
    name: "depth",
  });

  constructor(panel: HTMLElement, deepest: number, off: Layer[], changed: () => void) {
    for (const [name, [text, colour]] of Object.entries(LAYERS)) {
      const box = Object.assign(make("input", ""), { type: "checkbox", name, checked: !off.includes(name as Layer) });
      box.style.accentColor = colour;
      this.boxes.set(name, box);
      panel.append(make("label", "", box, text));
    }
    const caption = make("span", "", "every depth");
    this.slider.max = String(deepest);
    panel.append(make("label", "", this.slider, caption));
    this.slider.addEventListener("input", () => {
      caption.textContent = this.depth() === null ? "every depth" : `depth ${this.depth()}`;
      Object.assign(this.boxes.get("tree") ?? {}, { checked: true });
    });
    panel.addEventListener("input", changed);
  }

  on(layer: Layer): boolean {
    return this.boxes.get(layer)?.checked ?? false;
  }

  /** The one depth of the tree to show, or null for all. */
  depth(): number | null {
    return this.slider.valueAsNumber < 0 ? null : this.slider.valueAsNumber;
  }
}
