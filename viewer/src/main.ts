// Puts the page together, and moves it from step to step.

import { atLine, atStep, atViolation, type Cursor, fromAddress, toAddress } from "./cursor";
import { type Data, SIDES, unpack } from "./data";
import { byId, make } from "./dom";
import { stepFocus } from "./focus";
import { bindKeys } from "./keys";
import { drawScene, type Scene } from "./layers";
import { Switches } from "./layers/switches";
import { Palette } from "./materials";
import { Meshes } from "./meshes";
import { type Moment, statesAt } from "./moment";
import { charts } from "./panels/charts";
import { showComparison } from "./panels/comparison";
import { Log } from "./panels/log";
import { showReplay } from "./panels/replay";
import { showSlice } from "./panels/slice";
import { showStep } from "./panels/step";
import { violationPanel } from "./panels/violations";
import { stepOfViolation } from "./timeline";
import { View } from "./view/view";
import { marksFocus, violationMarks } from "./violation/marks";
import { outcome } from "./violation/outcome";

const [json, packed] = await Promise.all([unpack(byId("data")), unpack(byId("meshes"))]);
const data: Data = JSON.parse(await json.text());
const { steps } = data.actual;
const meshes = new Meshes(new Uint8Array(await packed.arrayBuffer()), data.meshes, new Palette(data.world));
const sides = data.reference || data.violations.length > 0 ? SIDES : (["actual"] as const);
const violationSteps = data.violations.map((violation) => stepOfViolation(data.actual, violation));
const slider = byId("slider") as HTMLInputElement;
const lineField = byId("line") as HTMLInputElement;

let cursor = fromAddress(data, location.hash);
let scene: Scene | null = null;

function openView(): View | null {
  try {
    return new View(
      byId("view"),
      byId("picked"),
      sides,
      (sketch, ...where) => scene && drawScene(sketch, scene, ...where),
    );
  } catch {
    byId("view").append(
      make("p", "", "This browser has no WebGL, so there is no 3D view. The rest of the page works."),
    );
    return null;
  }
}

const deepest = steps.flatMap(({ nodes }) => nodes ?? []).reduce((most, [, depth]) => Math.max(most, depth), 0);
const switches = new Switches(byId("layers"), deepest, () => go(cursor, "stay"));
const view = openView();
const log = new Log(byId("log"), byId("rows"), data, (line) => go(atLine(data, line, cursor.chosen)));
const showViolation = violationPanel(byId("violations"), data.violations, (chosen) =>
  go(atViolation(data, chosen), "frame"),
);
const paintCharts = charts(byId("charts"), data, (frame) => {
  const first = steps.findIndex((step) => step.frame >= frame);
  goToStep(first < 0 ? Infinity : first);
});

function momentAt({ index, chosen }: Cursor): Moment {
  const states = statesAt(data, index);
  const violation = violationSteps[chosen] === index ? (data.violations[chosen] ?? null) : null;
  const terrain = violation && switches.on("outcome") ? outcome(data, violation, index, states) : states;
  return { data, meshes, index, states, terrain, violation };
}

function go(wanted: Cursor, camera: "frame" | "follow" | "stay" = "follow"): void {
  // Stepping onto another violation chooses it.
  const here = violationSteps[wanted.chosen] === wanted.index ? -1 : violationSteps.indexOf(wanted.index);
  cursor = here < 0 ? wanted : { ...wanted, chosen: here };
  const moment = momentAt(cursor);
  const marks = moment.violation && violationMarks(moment, moment.violation);
  scene = { moment, marks, switches };
  if (camera !== "stay") view?.camera[camera]((marks && marksFocus(moment, marks)) ?? stepFocus(moment));
  view?.rebuild();

  const { line, frame, is_implied } = moment.states.actual.step;
  const where = is_implied ? "the end" : `line ${line}`;
  byId("moment").textContent = `${where}, frame ${frame} (step ${cursor.index + 1} of ${steps.length})`;
  slider.value = String(cursor.index);
  showViolation(cursor.chosen);
  showComparison(moment, marks, sides);
  showStep(moment, cursor.line);
  showSlice(byId("slice"), moment);
  log.select(cursor.line);
  paintCharts(frame);
  try {
    history.replaceState(null, "", toAddress(cursor));
  } catch {
    // A preview in a sandbox has no address of its own, and Safari limits how often one changes.
  }
}

function goToStep(index: number): void {
  go(atStep(data, index, cursor.chosen));
}

byId("verdict").classList.toggle("bad", data.verdict !== "pass");
byId("title").textContent = data.reproduction.name;
byId("notes").append(...data.notes.map((note) => make("p", "", note)));
showReplay(data.reproduction);
meshes.palette.showLegend(byId("materials"));
slider.max = String(steps.length - 1);
lineField.max = String(data.last_line);
for (const index of violationSteps) {
  const tick = byId("track").appendChild(make("i", ""));
  tick.style.left = `calc(6px + (100% - 16px) * ${index / Math.max(1, steps.length - 1)})`;
}

slider.addEventListener("input", () => goToStep(slider.valueAsNumber));
byId("back").addEventListener("click", () => goToStep(cursor.index - 1));
byId("forward").addEventListener("click", () => goToStep(cursor.index + 1));
byId("goto").addEventListener("submit", (event) => {
  event.preventDefault();
  go(atLine(data, lineField.valueAsNumber, cursor.chosen));
  byId("log").focus({ preventScroll: true });
});
addEventListener("hashchange", () => go(fromAddress(data, location.hash), "frame"));
addEventListener("resize", () => paintCharts(steps[cursor.index]?.frame ?? 0));
bindKeys({
  step: (by) => goToStep(cursor.index + by),
  showViolation: () => go(atViolation(data, cursor.chosen), "frame"),
  centre: () => go(cursor, "frame"),
  askForLine() {
    lineField.focus();
    lineField.select();
  },
});
go(cursor, "frame");
