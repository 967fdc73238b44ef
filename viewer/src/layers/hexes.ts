// Hex tiles, and what a hex pick walked over and chose.

import { BufferGeometry, Color, DoubleSide, Float32BufferAttribute, MeshBasicMaterial, Triangle, Vector3 } from "three";
import type { Step, World } from "../data";
import { COLOUR } from "../dom";
import { hexCentre, type Place, place } from "../place";
import { rim, type TilePart, tileParts } from "../tiles";
import type { State } from "../timeline";
import type { Pen, Sketch } from "../view/sketch";
import { along } from "./shapes";

const MAX_TILES = 1000;
const SUN = new Vector3(0.45, 0.8, 0.25).normalize();
/** Tiles lie in the ground, and must win over it. Lines must win over them. */
const PAINT = new MeshBasicMaterial({
  vertexColors: true,
  side: DoubleSide,
  polygonOffset: true,
  polygonOffsetFactor: 0.8,
});
const COLOURS: Record<TilePart["kind"], string> = {
  tile: "#d8c9a0",
  plant: "#3f8f4a",
  strip: "#4f9fb0",
  corner: "#9a6fd0",
};
/** A tile's top may lie exactly in the ground. Lifted by this much, it is what the pointer finds there. */
const LIFT = new Vector3(0, 0.004, 0);

/** The outline of the hex that a text names, level with a place. */
export function drawHex(sketch: Sketch, pen: Pen, hex: string, world: World, level: Place): void {
  const centre = hexCentre(hex, world, level);
  if (centre) sketch.loop(pen, rim(sketch.at(centre), world, 0, [0, 0]));
}

/** The tiles that the log has fixed, and those that the step's pick looked at. */
export function drawTiles(sketch: Sketch, { fixed, step }: State, world: World, centre: Vector3): void {
  const known = new Map([...fixed, ...step.tiles.map((tile) => [tile.hex, tile] as const)]);
  const placed = [...known.values()].flatMap((tile) => {
    const top = place(tile.top);
    return top ? [{ ...tile, top: sketch.at(top) }] : [];
  });
  if (placed.length === 0) return;
  placed.sort((a, b) => a.top.distanceTo(centre) - b.top.distanceTo(centre));

  const positions: number[] = [];
  const colours: number[] = [];
  const owners: TilePart[] = [];
  for (const part of tileParts(placed.slice(0, MAX_TILES), world)) {
    sketch.loop(
      { colour: COLOUR.dim, width: 1 },
      (part.faces[0] ?? []).map((corner) => corner.clone().add(LIFT)),
    );
    for (const [nth, [first, ...rest]] of part.faces.entries()) {
      for (const [k, third] of rest.slice(1).entries()) {
        const corners = [first ?? third, rest[k] ?? third, third] as const;
        const light = 0.4 + 0.6 * Math.abs(new Triangle(...corners).getNormal(new Vector3()).dot(SUN));
        const colour = new Color(COLOURS[part.kind]).multiplyScalar(nth === 0 ? light : 0.5 * light);
        for (const corner of corners) {
          positions.push(...corner);
          colours.push(...colour);
        }
        owners.push(part);
      }
    }
  }
  const geometry = new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("color", new Float32BufferAttribute(colours, 3));
  sketch.surface(sketch.own(geometry), PAINT, LIFT, ({ faceIndex }) => {
    const part = owners[faceIndex ?? -1];
    return part ? { name: part.name, outline: part.faces } : null;
  });
}

export function drawHexPick(sketch: Sketch, { tiles, walk, said, ray, outline }: Step, world: World): void {
  for (const ends of outline) {
    const points = ends.map(place).flatMap((end) => (end ? [sketch.at(end)] : []));
    sketch.line({ colour: COLOUR.lit, width: 2.5, over: true }, ...points);
  }
  const level = ray && along(ray, said.find(({ by }) => by === "answer")?.distance ?? 0);
  if (!level) return;
  for (const hex of walk.filter((hex) => !tiles.some((tile) => tile.hex === hex))) {
    drawHex(sketch, { colour: COLOUR.dim, width: 1, over: true, opacity: 0.6 }, hex, world, level);
  }
}
