// The colours of materials, and their legend. A log gives only names, so the colours come from those.

import { Color } from "three";
import type { World } from "./data";
import { make } from "./dom";

export const PLAIN = "#9aa88c";
/** Of a number that the world lacks. */
const UNKNOWN = "#ff00ff";
const MAX_LISTED = 40;

/** The first of these words that a name holds decides. */
const FAMILIAR: [RegExp, string][] = [
  [/glass/, "#bfe6f2"],
  [/water/, "#3f7fe0"],
  [/\bice\b/, "#8fc3ee"],
  [/lava/, "#e88a1a"],
  [/snow/, "#eef2f6"],
  [/grass|leaves|fern|moss/, "#5fae4a"],
  [/sand/, "#dccb8a"],
  [/dirt|soil/, "#946a43"],
  [/wood|tree|plank/, "#bb9157"],
  [/stone|rock|cobble/, "#9ea3ab"],
];

function colourOf(name: string, nth: number): string {
  const familiar = FAMILIAR.find(([words]) => words.test(name.toLowerCase().replaceAll("_", " ")))?.[1];
  // Hues go round by the golden angle, and keep clear of a violation's red.
  return familiar ?? `#${new Color(`hsl(${Math.round(30 + ((nth * 185.4) % 300))}, 50%, 60%)`).getHexString()}`;
}

export class Palette {
  private readonly colours: string[];

  constructor(private readonly world: World) {
    const uses = new Map<string, number>();
    this.colours = world.materials.map(({ name }, nth) => {
      const colour = colourOf(name, nth);
      // Two kinds of stone must still be told apart.
      const earlier = uses.get(colour) ?? 0;
      uses.set(colour, earlier + 1);
      return `#${new Color(colour).multiplyScalar(1 - 0.8 * ((earlier * 0.618) % 1)).getHexString()}`;
    });
  }

  colour(number: number): string {
    return this.colours[number - 1] ?? UNKNOWN;
  }

  name(number: number): string {
    return number === 0 ? "air" : (this.world.materials[number - 1]?.name ?? `material ${number}`);
  }

  /** Whether what lies behind it is drawn, and so should show. */
  isClear(number: number): boolean {
    const material = this.world.materials[number - 1];
    return material !== undefined && !(material.opaque && material.cube);
  }

  showLegend(panel: HTMLElement): void {
    const { materials } = this.world;
    if (materials.length === 0) return;
    panel.append(make("h2", "", "Materials"));
    for (const [nth, { name }] of materials.slice(0, MAX_LISTED).entries()) {
      const swatch = make("i", "");
      swatch.style.background = this.colour(nth + 1);
      panel.append(make("span", "", swatch, name));
    }
    if (materials.length > MAX_LISTED) panel.append(make("span", "dim", `and ${materials.length - MAX_LISTED} more`));
  }
}
