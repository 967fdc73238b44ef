// Marks for a wrong answer: a ray's hit, a hex, or a box of the tree.

import { Vector3 } from "three";
import { type Shape, SIDES, type Side, type Value, type Violation } from "../data";
import { COLOUR } from "../dom";
import { drawFrustum } from "../layers/culling";
import { drawHex } from "../layers/hexes";
import { type Cast, castOf, drawCast } from "../layers/rays";
import { along, drawShape, extent } from "../layers/shapes";
import { knowsAnswers, type Moment, opposite } from "../moment";
import { type Box, box, hexCentre, hull, type Place, place, plus } from "../place";
import { labelMark, type Mark, shapeMark } from "./mark";

/** How much of a ray before its hit is framed, and how much of one that misses. */
const APPROACH = 3;
const MISS = 10;
/** A box that fills another is drawn this much smaller, so that both show. */
const INNER_INSET = 0.2;

export function sideValue({ values: [expected, actual] }: Violation, side: Side): Value | null {
  return side === "actual" ? actual : expected;
}

/** Whether it is the expected side, and has only the engine's answer to go by. */
function isEngines({ data }: Moment, side: Side): boolean {
  return side === "expected" && !knowsAnswers(data);
}

/** The violation's own distance goes before that of an answer. */
function judgedCast(moment: Moment, violation: Violation, side: Side): Cast | null {
  const { shape } = violation;
  const own = shape?.kind === "ray" ? { ray: shape, distance: null, normal: null } : null;
  const answered = castOf(moment, side) ?? own;
  const cast = answered && isEngines(moment, side) ? { ...answered, normal: null } : answered;
  const value = sideValue(violation, side);
  if (!cast || value?.kind !== "hit") return cast;
  const isAnswer = Math.abs((cast.distance ?? Number.NaN) - (value.distance ?? Number.NaN)) < 0.01;
  return { ray: cast.ray, distance: value.distance, normal: isAnswer ? cast.normal : null };
}

function castText(violation: Violation, { distance, normal }: Cast): string {
  if (violation.code.includes("normal") && normal)
    return `normal [${[...normal].map((axis) => Number(axis.toFixed(2))).join(", ")}]`;
  return distance === null ? "no hit" : `hit at ${Number(distance.toFixed(3))}`;
}

export function rayMarks(moment: Moment, violation: Violation): Mark[] {
  const { world } = moment.data;
  return SIDES.flatMap((side): Mark[] => {
    const cast = judgedCast(moment, violation, side);
    const other = judgedCast(moment, violation, opposite(side));
    if (!cast || !other) return [];
    // A miss is shown where the other side hits.
    const reach = cast.distance ?? other.distance ?? Math.min(cast.ray.max, MISS);
    const isMiss = (cast.distance ?? other.distance) === null;
    const [start, end] = [isMiss ? 0 : Math.max(0, reach - APPROACH), reach].map((distance) =>
      along(cast.ray, distance),
    );
    if (!start || !end) return [];
    const isAstray = new Vector3(...cast.ray.dir).distanceTo(new Vector3(...other.ray.dir)) > 1e-4;
    const ray: Mark = {
      side,
      bounds: hull([start, end]),
      text: "",
      draw(sketch, pen) {
        // An arrow would only hide the hit, unless the normal is in question.
        const normal = /normal|picking\.face|expect/.test(violation.code) ? cast.normal : null;
        if (cast.distance !== null) drawCast(sketch, { ...cast, normal }, pen.colour, world);
        if (isAstray) drawShape(sketch, { colour: COLOUR.dim, width: 1, over: true }, other.ray, world);
        if (cast.distance === null) drawShape(sketch, pen, cast.ray, world);
      },
    };
    const value = sideValue(violation, side);
    const cell =
      value?.kind === "cell" ? shapeMark(side, { kind: "box", bounds: value.bounds }, `cell ${value.cell}`, world) : [];
    const isPassed = side === "actual" && violation.code.endsWith(".missed") && cast.distance !== null;
    const passed = isPassed && other.distance !== null ? along(cast.ray, other.distance) : null;
    if (passed) cell.push(labelMark(side, [passed, passed], "passes through here"));
    const isUnknown = isEngines(moment, side) && (value?.kind !== "hit" || violation.code.includes("normal"));
    const text = isAstray || isUnknown ? violation[side] : castText(violation, cast);
    return [ray, labelMark(side, [end, end], text), ...cell];
  });
}

/** Each side's hex, level with a place, beside the other side's. */
export function hexMarks({ data: { world } }: Moment, violation: Violation, level: Place): Mark[] {
  const reach = new Vector3(world.hex[0] / 2, 0, world.hex[1] / 2);
  return SIDES.flatMap((side): Mark[] => {
    const value = sideValue(violation, side);
    const other = sideValue(violation, opposite(side));
    const centre = value?.kind === "hex" ? hexCentre(value.hex, world, level) : null;
    if (value?.kind !== "hex" || !centre) return [];
    const mark: Mark = {
      side,
      bounds: [plus(centre, reach.clone().negate()), plus(centre, reach)],
      text: `hex ${value.hex}`,
      facing: new Vector3(0, 1, 0),
      draw(sketch, pen) {
        if (other?.kind === "hex")
          drawHex(sketch, { colour: COLOUR.dim, width: 1, over: true }, other.hex, world, level);
        drawHex(sketch, pen, value.hex, world, level);
      },
    };
    return [mark];
  });
}

function boxMark(side: Mark["side"], bounds: Box, text: string): Mark {
  return { side, bounds, text, draw: (sketch, pen) => sketch.box(pen, bounds) };
}

/** A box of the tree, and no other, so that nothing covers it. */
export function nodeMarks({ data, states }: Moment, violation: Violation, node: Shape): Mark[] {
  const bounds = extent(node, data.world);
  if (!bounds) return [];
  const expected = sideValue(violation, "expected");
  const inner = expected?.kind === "box" ? box(expected.bounds) : null;
  if (inner) {
    return [
      boxMark("actual", bounds, "the node's box"),
      boxMark("expected", hull([...bounds, ...inner]), "the node's box"),
      { ...boxMark("both", inner, ""), draw: (sketch, pen) => sketch.box(pen, inner, INNER_INSET) },
      labelMark("both", [inner[1], inner[1]], "must be inside it"),
    ];
  }
  if (/spare|removed/.test(violation.code))
    return [boxMark("actual", bounds, "still in the tree"), labelMark("expected", bounds, "no box here")];
  if (violation.invariant !== "culling") return SIDES.map((side) => boxMark(side, bounds, violation[side]));
  const marks = [boxMark("actual", bounds, "not returned"), boxMark("expected", bounds, "returned")];
  const eye = states.actual.step.op === "cull" ? place(states.actual.frustum?.eye ?? "") : null;
  if (eye)
    marks.push({ side: "both", bounds: [eye, eye], text: "", draw: (sketch) => drawFrustum(sketch, states.actual) });
  return marks;
}
