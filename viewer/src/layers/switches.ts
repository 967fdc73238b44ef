// Which layers are on.

import { COLOUR, make } from "../dom";

/** Each layer's caption, its colour, and whether it starts on. Those that do are what a player sees, and the marks. */
const LAYERS = {
  terrain: ["terrain", "#9aa88c", true],
  hexes: ["hex tiles", COLOUR.hex, true],
  violation: ["the violation", COLOUR.bad, true],
  outcome: ["at a violation, skip ahead to its remesh", COLOUR.bad, true],
  operation: ["the current brush or ray", COLOUR.lit, true],
  through: ["see through the terrain", "#9aa88c", false],
  reference: ["the expected mesh over the actual", COLOUR.good, false],
  borders: ["chunk borders", COLOUR.dim, false],
  dirty: ["dirty chunks", COLOUR.dirty, false],
  inFlight: ["chunks in flight", COLOUR.inFlight, false],
  uploading: ["uploading chunks", COLOUR.uploading, false],
  drawn: ["drawn chunks", COLOUR.drawn, false],
  frustum: ["frustum", COLOUR.plain, false],
  tree: ["tree boxes", COLOUR.inFlight, false],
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

  constructor(panel: HTMLElement, deepest: number, changed: () => void) {
    for (const [name, [text, colour, checked]] of Object.entries(LAYERS)) {
      const box = Object.assign(make("input", ""), { type: "checkbox", name, checked });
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
