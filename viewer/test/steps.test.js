// What each step shows, and logs that could break one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { clickLine, colours, labels, visit, written } from "./browser.js";

test("the density panel follows an undo, a clear and a probe", () => {
  const block = { block: { cell: [3, 4, 3], solid: true } };
  const other = { block: { cell: [40, 2, 3], solid: true } };
  const log = written("undo.jsonl", [
    block,
    other,
    { undo: {} },
    { undo: {} },
    block,
    { clear: {} },
    { probe: { cell: [9, 1, 3] } },
  ]);
  return visit(log, [], async (page) => {
    const readings = [];
    for (const line of [1, 3, 4, 6, 7]) {
      await clickLine(line);
      readings.push(await page.textContent("#slice .readout"));
    }
    assert.deepEqual(readings, [
      "[3, 4, 3]: 8, was -3.5",
      "[40, 2, 3]: -1.5, was 8",
      "[3, 4, 3]: -3.5, was 8",
      "[3, 4, 3]: -3.5, was 8",
      "[9, 1, 3]: -0.5",
    ]);
  });
});

test("a last line that is an expect has its own title and its ray", async () => {
  for (const [surface, hit] of [
    ["smooth", "hit at 8.5"],
    ["cubes", "hit at 8"],
  ]) {
    const log = written("last.jsonl", [
      { world: { surface } },
      { load: { min: [0, 0, 0], max: [1, 1, 1] } },
      { settle: {} },
      { ray: { from: [4.5, 9, 4.5], dir: [0, -1, 0] } },
      { expect: { distance: 6 } },
    ]);
    await visit(log, [], async (page) => {
      assert.equal(await page.textContent("#step h2"), "Line 5: expect, for the ray on line 4");
      assert.deepEqual([await labels("actual"), await labels("expected")], [[hit], ["hit at 6"]]);
      assert.ok((await colours()).yellow > 100);
      await page.keyboard.press("End");
      assert.match(await page.textContent("#step h2"), /After the last line/);
    });
  }
});

test("stepping back brings the camera along", () => {
  const dig = (x) => [{ sphere: { at: [x, 0, 8] } }, { settle: {} }];
  return visit(written("two.jsonl", [...dig(8), ...dig(500)]), [], async (page) => {
    await clickLine(3);
    assert.match(await page.getAttribute("#view", "aria-label"), /\[500, 0, 8\]/);
    await page.click("#back");
    assert.match(await page.getAttribute("#view", "aria-label"), /\[8, 0, 8\]/);
  });
});

test("text from a log stays text", () => {
  const text = "</script></pre><img src=x onerror=alert(1)><!-- @@ $& \u001b[2J";
  const log = written("<img>.jsonl", [
    { note: { text } },
    { leaf: { key: text, min: [0, 0, 0], max: [1, 1, 1] } },
    { tile: { hex: [0, 0], height: 0, label: text } },
    { hex_ray: { from: [0, 5, 0], dir: [0, -1, 0] } },
    { expect: { label: "<b>" } },
  ]);
  return visit(log, [], async (page, _, file) => {
    for (const part of ["#rows", "#captions", "#report"])
      assert.match(await page.textContent(part), /<img src=x onerror/);
    await clickLine(2);
    assert.match(String(await labels()), /<img/);
    assert.equal(await page.locator("img").count(), 0);
    assert.ok(readFileSync(file, "utf8").includes("three.js authors"));
  });
});

test("bad numbers and whole-range regions break no step", async () => {
  for (const log of ["corpora/nan-brush.jsonl", "corpora/whole-range-region.jsonl"]) {
    await visit(log, [], async (page) => {
      for (let step = Number(await page.getAttribute("#slider", "max")); step > 0; step--)
        await page.keyboard.press("ArrowLeft");
      assert.match(await page.textContent("#moment"), /step 1 of/);
      assert.equal(await page.textContent("#notes"), "");
    });
  }
});
