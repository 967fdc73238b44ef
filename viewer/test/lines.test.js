// Going to any line, to each violation, and back to where one was.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  clickLine,
  labels,
  open,
  replay,
  root,
  screenshot,
  selectedLine,
  typeLine,
  visit,
  written,
} from "./browser.js";

function building(count) {
  const edit = (at) => ({ block: { cell: [at % 7, 3, 0], solid: at % 3 === 0 } });
  return [
    { world: { chunk: 4 } },
    ...Array.from({ length: count - 1 }, (_, at) => (at % 2 ? { frame: {} } : edit(at))),
  ];
}

const lines = building(6000);
lines.splice(1501, 2, { probe: { cell: [0, 9, 0] } }, { expect: { solid: true } });
lines.splice(4506, 2, { probe: { cell: [2, 11, 0] } }, { expect: { solid: true } });
const longLog = written("long.jsonl", lines);
const long = replay(longLog, ["--checks=expect"]).file;

test("a log of 456 lines has a step for each", () =>
  visit(written("short.jsonl", building(456)), ["--checks=expect"], async (page) => {
    assert.equal(await page.getAttribute("#slider", "max"), "456");
    await typeLine(201);
    assert.match(await page.textContent("#moment"), /^line 201,/);
  }));

test("a line that is left out stays selected, and the page says how to get its picture", async () => {
  const command = await open(long, async (page) => {
    assert.match(await page.textContent("#notes"), /shows \d+ of \d+ operations/);
    await typeLine(3005);
    const scrolled = await page.$eval("#log", (log) => log.scrollTop);
    await clickLine(3008);
    assert.equal(await selectedLine(), 3008);
    assert.equal(await page.$eval("#log", (log) => log.scrollTop), scrolled);
    assert.match(await page.textContent("#missing"), /no picture of line 3008/);
    return page.textContent("#missing code");
  });
  assert.equal(command, "redig replay long.jsonl --checks expect --until 3008 --html line-3008.html");
  const look = async (page) => {
    assert.match(await page.textContent("#moment"), /^line 3008,/);
    assert.equal(await page.textContent("#missing"), "");
  };
  await visit(longLog, ["--checks=expect", "--until=3008"], look, { hash: "#line=3008" });
});

test("each violation has its own step, and those around it", () =>
  open(long, async (page) => {
    assert.equal(await selectedLine(), 1503);
    await page.click("#violations button:nth-child(2)");
    assert.equal(await selectedLine(), 4508);
    assert.match(await page.textContent("#step h2"), /Line 4508: expect, for the probe on line 4507/);
    assert.match(await page.textContent("#slice h2"), /\[2, 11, 0\]/);
    assert.equal((await labels()).length, 1);
    await page.keyboard.press("ArrowLeft");
    assert.equal(await selectedLine(), 4506);
  }));

test("the address keeps the step, the line and the violation", () =>
  open(long, async (page) => {
    const place = async () => [
      await selectedLine(),
      ...(await page.locator("#moment, #violations article").allTextContents()),
    ];
    await page.click("#violations button:nth-child(2)");
    await page.keyboard.press("Shift+ArrowRight");
    const before = await place();
    await page.reload();
    await page.waitForSelector("body[data-drawn]");
    assert.deepEqual(await place(), before);
    await page.evaluate(() => Object.assign(location, { hash: "#line=1490" }));
    await page.waitForSelector('.row[aria-selected][data-line="1490"]');
    await page.evaluate(() => Object.assign(location, { hash: "#step=x&violation=99" }));
    await page.waitForSelector('.row[aria-selected][data-line="1503"]');
  }));

test("the keys, the slider, the log and the charts all step", () =>
  visit("corpora/border-block.jsonl", ["--fault", "mark-skips-neighbour"], async (page) => {
    const lines = [];
    for (const key of ["ArrowRight", "Home", "End", "v", "ArrowLeft", "]"]) {
      await page.keyboard.press(key);
      lines.push(await selectedLine());
    }
    assert.deepEqual(lines, [6, 1, 10, 5, 4, 5]);
    await clickLine(7);
    assert.match(await page.textContent("#step"), /Line 7: ray.*answer.*expect.*reference/);
    await page.fill("#slider", "3");
    assert.match(await page.textContent("#moment"), /line 4, frame 2 /);
    await page.click("#charts canvas", { position: { x: 2, y: 20 } });
    assert.match(await page.textContent("#charts"), /^backlog: 64/);
  }));

const town = join(root, "../shared/recordings/town.jsonl");
test("a town's page is under 20 MB", { skip: !existsSync(town) && "there is no ../shared" }, () =>
  visit(town, ["--checks=expect"], async (_page, _report, file) => {
    await screenshot("town");
    assert.ok(statSync(file).size < 20e6);
  }),
);
