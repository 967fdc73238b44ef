// Hex tiles, the hexes that a ray walked, and the prism that it picked.

import { Vector3 } from "three";
import type { World } from "../data";
import { COLOUR } from "../dom";
import { hexCentre, type Place, place } from "../place";
import type { Pen, Sketch } from "../sketch";
import type { Moment } from "./moment";
import { along } from "./shapes";

const CORNERS = [
  [2, 0],
  [1, 0.5],
  [-1, 0.5],
  [-2, 0],
  [-1, -0.5],
  [1, -0.5],
] as const;
/** A column has no bottom, and is drawn this deep. */
const DEPTH = 3;
const MAX_TILES = 1000;

function rim(centre: Vector3, world: World, inset: number, slope: readonly [number, number]): Vector3[] {
  return CORNERS.map(([across, down]) => {
    const [x, z] = [(across * world.hex[0]) / 3, down * world.hex[1]];
    return new Vector3(x, x * slope[0] + z * slope[1], z).multiplyScalar(1 - inset).add(centre);
  });
}

/** The outline of the hex that a text names, level with a place. Gives its centre. */
export function drawHex(sketch: Sketch, pen: Pen, hex: string, world: World, level: Place): Vector3 | null {
  const centre = hexCentre(hex, world, level);
  if (centre) sketch.loop(pen, rim(sketch.at(centre), world, 0, [0, 0]));
  return centre && sketch.at(centre);
}

export function drawHexes(sketch: Sketch, { data: { world }, state }: Moment, centre: Vector3): void {
  const { tiles, walk, said, ray } = state.step;
  const answer = said.find(({ by }) => by === "answer");
  const all = [...new Map([...state.fixed, ...tiles.map((tile) => [tile.hex, tile] as const)]).values()].flatMap(
    (tile) => {
      const top = place(tile.top);
      return top ? [{ ...tile, top: sketch.at(top) }] : [];
    },
  );
  all.sort((a, b) => a.top.distanceTo(centre) - b.top.distanceTo(centre));
  for (const { hex, top, slope, plant } of all.slice(0, MAX_TILES)) {
    const picked = answer?.part && answer.hex === hex;
    const pen = picked
      ? { colour: COLOUR.lit, width: 3, over: true }
      : { colour: COLOUR.hex, width: walk.includes(hex) ? 2 : 1 };
    const corners = rim(top, world, world.inset, slope);
    const floor = Math.min(...corners.map((corner) => corner.y)) - DEPTH;
    sketch.prism(
      pen,
      corners,
      corners.map((corner) => corner.clone().setY(floor)),
    );
    if (picked) sketch.label(corners[3] ?? top, `hex ${hex}`, COLOUR.lit);
    for (const share of plant ? [0, 0.5, 1] : []) {
      const [radius = 0, height = 0] = plant ?? [];
      sketch.circle(pen, top.clone().setY(top.y + share * height), new Vector3(0, 1, 0), radius);
    }
  }
  const level = ray && along(ray, answer?.distance ?? 0);
  if (!level) return;
  const bare = walk.filter((hex) => !all.some((tile) => tile.hex === hex));
  for (const hex of [...bare, ...(answer?.hex && !answer.part ? [answer.hex] : [])]) {
    drawHex(sketch, { colour: COLOUR.hex, width: 1, over: true, opacity: 0.5 }, hex, world, level);
  }
}
