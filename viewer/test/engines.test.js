// Pages of engines that differ from the reference: in their ground, their chunks or their mesher.
import assert from "node:assert/strict";
import { test } from "node:test";
import { clickLine, colours, exitingOn, labels, picture, program, screenshot, visit, written } from "./browser.js";

const SMOOTH = "node tests/engines/smooth_game.mjs";
const CUBES = "node tests/engines/cube_game.mjs";
const WHOLE = `"${program}" serve --whole`;
const LOAD = { load: { min: [-8, -16, -8], max: [7, 15, 7] } };
const SETTLE = { settle: {} };
const DOWN = { ray: { from: [4.5, 14, 4.5], dir: [0, -1, 0] } };

function visitEngine(engine, lines, flags, look) {
  return visit(written("engine.jsonl", lines), ["--engine", engine, ...flags], look);
}

/** The two sides may be meshed differently, so only their outlines against the sky are compared. */
async function assertSameGround() {
  const [actual, expected] = [await colours("actual"), await colours("expected")];
  assert.ok(Math.abs(actual.sky - expected.sky) < 1500, `${actual.sky} and ${expected.sky} pixels of sky`);
}

test("a whole engine's own meshes stand beside the reference's", () => {
  const engine = `${WHOLE} --fault mesh-4-bit-quad-size`;
  return visit("corpora/faults/mesh-4-bit-quad-size.jsonl", ["--engine", engine], async (page) => {
    await screenshot("whole");
    assert.match(await page.textContent("#violations"), /faces.*the engine/);
    assert.ok((await colours("actual")).sky - (await colours("expected")).sky > 20_000);
  });
});

test("an engine's own terrain is on both sides, with no densities or answers from the reference's", async () => {
  for (const [engine, surface] of [
    [`${SMOOTH} own`, "smooth"],
    [CUBES, "cubes"],
  ]) {
    const world = { world: { chunk: 8, terrain: "own", seed: 3, surface } };
    const lines = [world, LOAD, { probe: { cell: [1, 0, 1] } }, SETTLE, DOWN];
    await visitEngine(engine, lines, ["--checks=none"], async (page) => {
      await clickLine(5);
      assert.match(await page.textContent("#headings"), /what the engine draws.*its voxels, meshed by redig$/);
      assert.match(await page.textContent("#notes"), /the terrain is the engine's own/);
      assert.doesNotMatch(await page.textContent("#step"), /reference/);
      assert.deepEqual(await page.locator("#slice figcaption").allTextContents(), ["actual"]);
      await assertSameGround();
    });
  }
});

test("the reference's ground is shown only where it is the engine's", async () => {
  const dig = { block: { cell: [1, -1, 1], solid: false } };
  const own = /what the engine draws.*its voxels, meshed by redig$/;
  const known = /what the engine draws.*what it should draw$/;
  const otherSeed = `sed -u 's/"seed":3/"seed":4/' | "${program}" serve --plain`;
  for (const [engine, world, lines, headings] of [
    [`${SMOOTH} shorts`, {}, [], own],
    [`${SMOOTH} server`, {}, [], /the engine's voxels, meshed by redig.*what it should draw$/],
    [`${SMOOTH} own answers`, { terrain: "own" }, [], /the engine's answers, without its terrain$/],
    [`${SMOOTH} tool`, {}, [{ tool: { name: "smooth", at: [0, 0, 0], reach: 2 } }], own],
    [SMOOTH, {}, [dig, { crash: {} }, LOAD], own],
    [SMOOTH, {}, [dig, { save: {} }, { crash: {} }, LOAD], known],
    [WHOLE, { terrain: "hills" }, [], known],
    [`${otherSeed} --whole`, { terrain: "hills" }, [], own],
    [`"${program}" serve`, { terrain: "caves" }, [], known],
    [otherSeed, { terrain: "caves" }, [], own],
  ]) {
    const log = [{ world: { chunk: 8, seed: 3, ...world } }, LOAD, SETTLE, ...lines];
    await visitEngine(engine, log, ["--checks=none"], async (page) => {
      assert.match(await page.textContent("#headings"), headings, `${engine}: ${JSON.stringify(log)}`);
    });
  }
});

test("an edit that is lost on an engine's own terrain is shown at its cell", () => {
  const world = { world: { chunk: 8, terrain: "own", seed: 3, surface: "cubes" } };
  const lines = [world, LOAD, SETTLE, { block: { cell: [1, -12, 1], solid: false } }, { reopen: {} }, SETTLE];
  return visitEngine(`${CUBES} sparse_save`, lines, [], async (page, { violations: [{ actual, expected }] }) => {
    await screenshot("lost-edit");
    assert.match(await page.textContent("#figure"), /^The wrong voxel.*\[1, -12, 1\]/);
    assert.deepEqual(await page.locator("#figure td:is(.actual, .expected)").allTextContents(), [actual, expected]);
    assert.ok((await colours("actual")).red > 20 && (await colours("expected")).green > 20);
  });
});

test("both sides have the same chunks of a view", async () => {
  for (const radius of [24, 40]) {
    const lines = [{ world: { surface: "cubes" } }, { view: { radius } }, SETTLE];
    await visitEngine(WHOLE, lines, ["--checks=none"], async (page) => {
      await page.mouse.move(600, 300);
      await page.mouse.wheel(0, 1000);
      await assertSameGround();
      assert.match(await page.textContent("#notes"), /wholly within its radius/);
    });
  }
});

test("the rim that an engine's margin leaves undrawn is not expected", () => {
  const lines = [{ world: { chunk: 4 } }, { load: { min: [-8, -8, -8], max: [7, 7, 7] } }, SETTLE];
  return visitEngine(`${SMOOTH} margin`, lines, ["--checks=none"], assertSameGround);
});

test("a ray that is asked again after the log's end is the one that is drawn", async () => {
  const up = { ray: { from: [12, 9, 12], dir: [0, 1, 0] } };
  const pictures = [];
  for (const rays of [[DOWN, up], [DOWN]]) {
    const lines = [{ load: { min: [0, 0, 0], max: [1, 1, 1] } }, ...rays];
    await visitEngine(`${WHOLE} --fault pick-normal-inward`, lines, [], async () => {
      assert.match(String(await labels("actual")), /normal \[0, -1, 0\]/);
      assert.match(String(await labels("expected")), /normal \[0, 1, 0\]/);
      pictures.push(await picture());
    });
  }
  assert.ok(pictures[0] === pictures[1]);
});

test("a stale chunk is outlined only if the mesher is the reference's", async () => {
  const lines = [
    { load: { min: [-16, -16, -16], max: [15, 15, 15] } },
    { sphere: { at: [-8, 0, -8] } },
    SETTLE,
    { block: { cell: [0, 5, 5], solid: true } },
  ];
  const flags = ["--fault", "mark-skips-neighbour", "--checks", "marking,freshness"];
  for (const [engine, more, label] of [
    ["python3 tests/engines/nets.py low", flags, /^chunk \[-1, 0, 0\]$/],
    [`"${program}" serve --fault mark-skips-neighbour`, flags.slice(2), /^missing$/],
  ]) {
    await visitEngine(engine, lines, more, async () => assert.match(String(await labels()), label, engine));
  }
});

test("an engine that exits before its first operation has a page", async () => {
  for (const words of ["", "--whole"]) {
    const engine = exitingOn("new", words);
    await visitEngine(engine, [LOAD, SETTLE], [], async (page, { violations: [first] }) => {
      assert.ok((await page.textContent("#violations")).includes(first.message));
      await clickLine(2);
      assert.match(await page.textContent("#missing"), /The replay stopped before line 2/);
    });
  }
});

test("the ground in front of a buried face is cut away", () => {
  const lines = [
    { world: { surface: "cubes" } },
    { load: { min: [0, -16, 0], max: [31, 15, 15] } },
    SETTLE,
    { block: { cell: [16, -2, 8], solid: false } },
  ];
  return visitEngine(`${WHOLE} --fault mark-skips-neighbour`, lines, ["--checks=faces"], async () => {
    const [actual, expected] = [await colours("actual"), await colours("expected")];
    assert.ok(actual.sky + actual.back - expected.sky - expected.back > 1500);
  });
});
