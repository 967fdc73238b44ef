// The page, in headless Chromium. REDIG and CHROMIUM name the programs, and screenshots go to screenshots/.
import assert from "node:assert/strict";
import { execSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = resolve(import.meta.dirname, "../..");
const redig = process.env.REDIG ?? join(root, "target/release/redig");
const folder = mkdtempSync(join(tmpdir(), "redig-page-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
mkdirSync(join(root, "viewer/screenshots"), { recursive: true });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Replays a log, opens its page, and fails if that reports an error or asks for anything but itself. */
async function visit(log, flags, look) {
  const file = join(folder, "page.html");
  const run = spawnSync(redig, ["replay", log, "--json", "--html", file, ...flags], { cwd: root, maxBuffer: 1 << 28 });
  assert.ok(run.status < 2, String(run.stderr));
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, offline: true });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("request", (request) => request.url() !== pathToFileURL(file).href && trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("body[data-drawn]");
  const result = await look(page, JSON.parse(run.stdout), file);
  await page.close();
  assert.deepEqual(trouble, []);
  return result;
}

function written(name, lines) {
  writeFileSync(
    join(folder, name),
    lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n"),
  );
  return join(folder, name);
}

async function picture(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page.$eval("#view canvas", (canvas) => canvas.toDataURL());
}

/** How many pixels of the view have the violation's red. */
function red(page) {
  return page.$eval("#view canvas", (canvas) => {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, at) => at % 4 === 0 && value > 240 && data[at + 1] < 110).length;
  });
}

const lit = async (page) => Number(await page.textContent("[aria-current] b"));

const faults = String(spawnSync(redig, ["list", "faults"]).stdout).match(/^\S+/gm);
for (const fault of faults) {
  test(`the page of ${fault} opens on its violation`, () =>
    visit(`corpora/faults/${fault}.jsonl`, ["--fault", fault], async (page, { violations: [first] }) => {
      await page.screenshot({ path: join(root, `viewer/screenshots/${fault}.png`) });
      const said = await Promise.all(["dd.expected", "dd.actual", "#command"].map((part) => page.textContent(part)));
      assert.deepEqual(said, [
        first.expected,
        first.actual,
        `redig replay corpora/faults/${fault}.jsonl --fault ${fault}`,
      ]);
      assert.equal(await lit(page), first.line);
      assert.match(await page.textContent("#moment"), new RegExp(`frame ${first.frame} `));
      assert.ok((await red(page)) > 40, "the place is not in the picture");
    }));
}

test("the keys, the slider, the log and the charts all step", () =>
  visit("corpora/border-block.jsonl", ["--fault", "mark-skips-neighbour"], async (page) => {
    const lines = [];
    for (const key of ["ArrowRight", "Home", "End", "v", "ArrowLeft"]) {
      await page.keyboard.press(key);
      lines.push(await lit(page));
    }
    assert.deepEqual(lines, [6, 1, 10, 5, 4]);
    await page.click(".row:nth-child(7)");
    assert.match(await page.textContent("#step"), /Line 7: ray.*answer.*expect.*reference/);
    await page.fill("#slider", "3");
    assert.match(await page.textContent("#moment"), /line 4, frame 2 /);
    await page.click("#charts canvas", { position: { x: 2, y: 20 } });
    assert.match(await page.textContent("#charts"), /^backlog: 64/);
  }));

test("each layer, an orbit and a zoom change the picture", async () => {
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
  await visit(log, [], async (page) => {
    const changes = async (what, act) => {
      const before = await picture(page);
      await act();
      assert.notEqual(await picture(page), before, what);
    };
    await page.click(".row:nth-child(4)");
    await changes("brush", () => page.click("[name=brush]"));
    await page.click(".row:nth-child(8)");
    for (const layer of [
      "through",
      "terrain",
      "borders",
      "dirty",
      "inFlight",
      "uploading",
      "drawn",
      "rays",
      "hexes",
      "frustum",
      "tree",
    ]) {
      await changes(layer, () => page.click(`[name=${layer}]`));
    }
    await changes("depth", () => page.fill("[name=depth]", "1"));
    await page.mouse.move(800, 400);
    await changes("zoom", () => page.mouse.wheel(0, 400));
    await page.mouse.down();
    await changes("orbit", () => page.mouse.move(900, 420));
  });
});

/** How many pixels of the view pass a test of their red, green and blue. */
async function pixels(page, passes) {
  const data = await page.$eval("#view canvas", (canvas) => {
    const pen = new OffscreenCanvas(200, 150).getContext("2d");
    pen.drawImage(canvas, 0, 0, 200, 150);
    return [...pen.getImageData(0, 0, 200, 150).data];
  });
  return data.filter((_, at) => at % 4 === 0 && passes(data[at], data[at + 1], data[at + 2])).length;
}

test("cubes have their materials' colours, and the legend names them as text", async () => {
  const materials = [{ name: "stone" }, { name: "grass" }, { name: "dirt" }, { name: "<img src=x>" }];
  const seen = {};
  for (const material of ["stone", "grass", "dirt"]) {
    const log = written("cubes.jsonl", [
      { world: { surface: "cubes", materials } },
      { fill: { min: [2, 1, 2], max: [12, 8, 12], material } },
    ]);
    await visit(log, [], async (page) => {
      await picture(page);
      const green = await pixels(page, (r, g, b) => g > 1.5 * r && g > 1.5 * b);
      const brown = await pixels(page, (r, g, b) => r > 1.25 * g && g > 1.25 * b);
      seen[material] = [green > 1000, brown > 1000];
      assert.equal(await page.textContent("#materials"), "Materialsstonegrassdirt<img src=x>");
      assert.match(await page.textContent("#slice p"), new RegExp(`: ${material}, 8`));
    });
  }
  assert.deepEqual(seen, { stone: [false, false], grass: [true, false], dirt: [false, true] });
});

test("a wrong face is marked with its side, and shown from its front", () =>
  visit("corpora/faults/mesh-mirrored-winding.jsonl", ["--fault", "mesh-mirrored-winding"], async (page) => {
    assert.equal(await page.textContent("#labels"), "the -z face: clockwise");
    // Only from there does the back of its triangles show, in dark red.
    assert.ok((await pixels(page, (r, g) => r > 30 && r < 140 && r > 2 * g)) > 100);
  }));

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
      await page.click(".row:nth-child(4)");
      await page.click("[name=tree]");
      assert.match(await page.textContent("#slice h2"), new RegExp(`\\[${x + 3n}, ${x}, `));
      seen.push(await picture(page));
    });
  }
  assert.ok(seen[0].length > 20_000 && seen.every((each) => each === seen[0]));
});

test("text from a log stays text", async () => {
  const text = "</script></pre><img src=x onerror=alert(1)><!-- @@ $& \u001b[2J";
  const log = written("<img>.jsonl", [
    { note: { text } },
    { leaf: { key: text, min: [0, 0, 0], max: [1, 1, 1] } },
    { tile: { hex: [0, 0], height: 0, label: text } },
    { hex_ray: { from: [0, 5, 0], dir: [0, -1, 0] } },
    { expect: { label: "<b>" } },
  ]);
  await visit(log, [], async (page) => {
    await page.click("[name=tree]");
    assert.equal(await page.locator("img").count(), 0);
    for (const part of ["#rows", "#violations", "#report"])
      assert.match(await page.textContent(part), /<img src=x onerror/);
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

test("a whole engine's page has its own meshes, and marks its wrong face", async () => {
  const log = "corpora/faults/mesh-culls-behind-glass.jsonl";
  const look = (fault) =>
    visit(log, ["--engine", `"${redig}" serve --whole ${fault}`], async (page) => {
      if (fault) await page.screenshot({ path: join(root, "viewer/screenshots/whole.png") });
      return { red: await red(page), text: await page.textContent("#violations") };
    });
  const [right, wrong] = [await look(""), await look("--fault mesh-culls-behind-glass")];
  assert.ok(right.red === 0 && wrong.red > 0);
  assert.match(wrong.text, /faces.*the engine/);
});

test("a long log's page says what it leaves out, and keeps its violation", async () => {
  const lines = Array.from({ length: 3000 }, (_, at) =>
    at % 2 ? { frame: {} } : { block: { cell: [at % 7, 3, 0], solid: at % 3 === 0 } },
  );
  lines.splice(1501, 0, { probe: { cell: [0, 9, 0] } }, { expect: { solid: true } });
  await visit(written("long.jsonl", lines), ["--checks=expect"], async (page) => {
    assert.match(await page.textContent("#notes"), /leaves frames out\. It shows \d+ of 1500 frames/);
    assert.equal(await lit(page), 1502);
    assert.ok(await page.isVisible(".row.bad"));
  });
});

const town = join(root, "../shared/recordings/town.jsonl");
test("a town's page is under 20 MB", { skip: !existsSync(town) && "there is no ../shared" }, () =>
  visit(town, ["--checks=expect"], async (page, _, file) => {
    await page.screenshot({ path: join(root, "viewer/screenshots/town.png") });
    assert.ok(statSync(file).size < 20e6 && readFileSync(file, "utf8").includes("three.js authors"));
  }),
);
