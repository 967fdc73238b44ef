// What a page shows before anything is touched, and the layers that can be added.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  changesPicture,
  clickLine,
  colours,
  folder,
  labels,
  open,
  picture,
  redig,
  screenshot,
  toggle,
  visit,
  visitFault,
  written,
} from "./browser.js";

test("the demo shows ground, a pit, and the sky through its missing wall", () => {
  redig(["demo", "--out", folder]);
  return open(join(folder, "mark-skips-neighbour.html"), async (page) => {
    await screenshot("demo");
    const actual = await colours("actual");
    const expected = await colours("expected");
    assert.ok(actual.grass > 30_000 && expected.grass > 30_000);
    assert.ok(actual.sky - expected.sky > 5000 && expected.dirt - actual.dirt > 2000);
    assert.deepEqual([await labels("actual"), await labels("expected")], [["missing"], ["should be drawn"]]);
    assert.match(await page.textContent("#figure"), /\[-1, -1, 0\]not markedmarked/);
  });
});

test("chunk states and the tree are off until asked for", () =>
  visitFault("bvh-no-refit", async (page) => {
    const on = await page.$$eval("#layers :checked", (boxes) => boxes.map(({ name }) => name));
    assert.deepEqual(on, ["terrain", "hexes", "violation", "outcome", "operation"]);
  }));

test("each layer, an orbit and a zoom change the picture", () => {
  const log = written("layers.jsonl", [
    { world: { chunk: 4 } },
    { load: { min: [-4, 0, -4], max: [3, 0, 3] } },
    { settle: {} },
    { sphere: { at: [0, 0, 0], radius: 2, strength: 5 } },
    { frame: { chunks: 2, delay: 9 } },
    { frame: { chunks: 2, upload: 1 } },
    { camera: { at: [0, 5, 4], look: [0, -1, -1] } },
    { pick: { pixel: [640, 360], target: "hex" } },
  ]);
  return visit(log, [], async (page) => {
    await clickLine(8);
    await page.click("#menu summary");
    for (const layer of "hexes operation through terrain borders dirty inFlight uploading drawn frustum tree".split(
      " ",
    )) {
      await changesPicture(layer, () => page.click(`[name=${layer}]`));
    }
    await changesPicture("depth", () => page.fill("[name=depth]", "1"));
    await page.mouse.move(600, 400);
    await changesPicture("zoom", () => page.mouse.wheel(0, 400));
    await page.mouse.down();
    await changesPicture("orbit", () => page.mouse.move(700, 420));
    await page.mouse.up();
  });
});

test("a violation's layers change the picture", () =>
  visitFault("mark-skips-neighbour", async () => {
    for (const layer of ["reference", "violation", "outcome"]) await changesPicture(layer, () => toggle(layer));
  }));

test("cubes have their materials' colours, and the legend names them as text", () => {
  const materials = [{ name: "stone" }, { name: "grass" }, { name: "dirt" }, { name: "<img src=x>" }];
  const fill = (material) => [{ fill: { min: [2, 1, 2], max: [12, 8, 12], material } }, { settle: {} }];
  const log = written("cubes.jsonl", [
    { world: { surface: "cubes", materials } },
    ...["stone", "grass", "dirt"].flatMap(fill),
  ]);
  return visit(log, [], async (page) => {
    const seen = [];
    for (const line of [3, 5, 7]) {
      await clickLine(line);
      const { grass, dirt } = await colours();
      seen.push([grass > 5000, dirt > 5000, /: (\w+), 8/.exec(await page.textContent("#slice .readout"))[1]]);
    }
    assert.deepEqual(seen, [
      [false, false, "stone"],
      [true, false, "grass"],
      [false, true, "dirt"],
    ]);
    assert.equal(await page.textContent("#materials"), "Materialsstonegrassdirt<img src=x>");
  });
});

test("a dig looks the same at the end of i64 as at zero", async () => {
  const seen = [];
  for (const x of [0n, 9223372036854775000n - 8n, -9223372036854775008n]) {
    const log = written("far.jsonl", [
      `{"world": {"origin": [${x}, ${x}, 0]}}`,
      `{"sphere": {"at": [${x + 3n}, ${x}, 0.25]}}`,
      `{"settle": {}}`,
      `{"ray": {"from": [${x + 4n}, ${x + 9n}, 0.5], "dir": [0, -1, 0]}}`,
    ]);
    await visit(log, [], async (page) => {
      await clickLine(4);
      assert.match(await page.textContent("#slice h2"), new RegExp(`\\[${x + 3n}, ${x}, `));
      seen.push(await picture());
    });
  }
  assert.ok(seen[0].length > 20_000 && seen.every((each) => each === seen[0]));
});
