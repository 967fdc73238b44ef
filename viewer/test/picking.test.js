// Hex tiles, and naming what the pointer is on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { clickLine, colours, screenshot, visit, written } from "./browser.js";

const hexes = written("hexes.jsonl", [
  { world: { terrain: "empty", inset: 0.4 } },
  { tile: { hex: [0, 0], height: 2 } },
  { tile: { hex: [1, 0], height: 1, slope: [0.1, 0] } },
  { tile: { hex: [0, 1], height: 0, plant: { radius: 0.5, height: 1 } } },
  { hex_ray: { from: [2.3, 9, 4], dir: [0, -1, 0] } },
  { expect: { part: "corner" } },
]);

/** The names of all that lies under a grid of points around the middle of the view. */
function sweep(page) {
  return page.$eval("#view", (view) => {
    const { left, top, width, height } = view.getBoundingClientRect();
    const names = new Set();
    for (let x = -150; x <= 150; x += 10) {
      for (let y = -150; y <= 150; y += 10) {
        view.dispatchEvent(
          new PointerEvent("pointermove", { clientX: left + width / 2 + x, clientY: top + height / 2 + y }),
        );
        names.add(document.getElementById("picked").textContent);
      }
    }
    return [...names].filter(Boolean).sort();
  });
}

async function hoverMiddle(page) {
  const { x, y, width, height } = await page.locator("[data-side=actual]").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
}

test("strips and corners are drawn, and the pointer outlines and names each part", () =>
  visit(hexes, [], async (page) => {
    const bare = await colours();
    assert.ok(bare.strip > 2000 && bare.corner > 300 && bare.white === 0);
    await hoverMiddle(page);
    assert.match(await page.textContent("#picked"), /^corner between/);
    assert.ok((await colours()).white > 40);
    await screenshot("hexes");
    assert.deepEqual(await sweep(page), [
      "corner between tiles [0, 0], [0, 1] and [1, 0]",
      "plant on tile [0, 1]",
      "strip between tiles [0, 0] and [0, 1]",
      "strip between tiles [0, 0] and [1, 0]",
      "strip between tiles [1, 0] and [0, 1]",
      "tile [0, 0]",
      "tile [0, 1]",
      "tile [1, 0]",
    ]);
    await page.mouse.move(5, 5);
    assert.deepEqual([await page.textContent("#picked"), (await colours()).white], ["", 0]);
  }));

test("the prism that a pick chose is outlined", () =>
  visit(hexes, [], async () => {
    await clickLine(5);
    // The ray and its hit are yellow too, and take under half of this.
    assert.ok((await colours()).yellow > 650);
  }));

test("the pointer and the Enter key name a cube", () => {
  const log = written("cube.jsonl", [
    { world: { surface: "cubes", materials: [{ name: "stone" }, { name: "dirt" }] } },
    { block: { cell: [-3, 4, 5], material: "dirt" } },
  ]);
  return visit(log, [], async (page) => {
    await page.press("#view", "Enter");
    assert.equal(await page.textContent("#picked"), "cube [-3, 4, 5], dirt, in chunk [-1, 0, 0]");
    assert.ok((await colours()).white > 50);
    assert.ok((await sweep(page)).includes("cube [-3, 0, 5], stone, in chunk [-1, 0, 0]"));
  });
});
