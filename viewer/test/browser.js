// Pages in headless Chromium. REDIG and CHROMIUM name the programs. With SCREENSHOTS set, pictures go to screenshots/.
import assert from "node:assert/strict";
import { execSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const root = resolve(import.meta.dirname, "../..");
export const program = process.env.REDIG ?? join(root, "target/release/redig");
export const folder = mkdtempSync(join(tmpdir(), "redig-page-"));
export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 390, height: 844 };

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
const page = await browser.newPage({ offline: true });
let trouble = [];
let pages = 0;
page.on("pageerror", (error) => trouble.push(error.message));
page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function redig(words, options = {}) {
  const run = spawnSync(program, words, { cwd: root, maxBuffer: 1 << 28, ...options });
  assert.ok(run.status === 0 || run.status === 1, String(run.stderr));
  return String(run.stdout);
}

export function written(name, lines) {
  const text = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
  writeFileSync(join(folder, name), `${text}\n`);
  return join(folder, name);
}

/** The shell command of an engine that exits on the first request with a word in it. */
export function exitingOn(word, flags = "") {
  const passOn = `while read -r line; do case "$line" in *${word}*) break;; esac; printf '%s\\n' "$line"; done`;
  return `${passOn} | "${program}" serve --plain ${flags}`;
}

/** Opens a page, and fails if that reports an error or asks for anything but itself. */
export async function open(file, look, { viewport = DESKTOP, hash = "" } = {}) {
  trouble = [];
  await page.goto("about:blank");
  await page.setViewportSize(viewport);
  await page.goto(pathToFileURL(file).href + hash);
  await page.waitForSelector("body[data-drawn]");
  const result = await look(page);
  assert.deepEqual(trouble, []);
  return result;
}

/** Gives the page's file and the JSON report. */
export function replay(log, flags, options) {
  const file = join(folder, `page-${pages++}.html`);
  return { file, report: JSON.parse(redig(["replay", log, "--json", "--html", file, ...flags], options)) };
}

export function visit(log, flags, look, options) {
  const { file, report } = replay(log, flags);
  return open(file, (page) => look(page, report, file), options);
}

export function visitFault(fault, look, options) {
  return visit(`corpora/faults/${fault}.jsonl`, ["--fault", fault], look, options);
}

export async function screenshot(name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(root, `viewer/screenshots/${name}.png`) });
}

function drawn() {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

export async function picture(side = "actual") {
  await drawn();
  return page.$eval(`[data-side=${side}] canvas`, (canvas) => canvas.toDataURL());
}

export async function changesPicture(what, act) {
  const before = await picture();
  await act();
  assert.ok((await picture()) !== before, `${what} changes nothing`);
}

/** How many pixels of a side have each of some colours. */
export async function colours(side = "actual") {
  await drawn();
  return page.$eval(`[data-side=${side}] canvas`, (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const tests = Object.entries({
      red: (r, g) => r > 240 && g < 110,
      green: (r, g, b) => r < 100 && g > 210 && b < 160,
      yellow: (r, g, b) => r > 240 && g > 200 && b < 120,
      white: (r, g, b) => r > 250 && g > 250 && b > 250,
      sky: (r, g, b) => r === 0xa9 && g === 0xcd && b === 0xec,
      grass: (r, g, b) => g > 1.5 * r && g > 1.5 * b && g < 200,
      dirt: (r, g, b) => r > 1.25 * g && g > 1.25 * b && r < 200,
      back: (r, g) => r > 30 && r < 140 && r > 2 * g,
      strip: (r, g, b) => g > 1.7 * r && b > g && r > 40,
      corner: (r, g, b) => r > 1.25 * g && b > 1.25 * r,
    });
    const counts = Object.fromEntries(tests.map(([name]) => [name, 0]));
    for (let at = 0; at < data.length; at += 4) {
      for (const [name, passes] of tests) if (passes(data[at], data[at + 1], data[at + 2])) counts[name]++;
    }
    return counts;
  });
}

export async function labels(side = "actual") {
  await drawn();
  return page.locator(`[data-side=${side}] .labels span`).allTextContents();
}

export async function selectedLine() {
  return Number(await page.getAttribute(".row[aria-selected]", "data-line"));
}

export function clickLine(line) {
  return page.click(`.row[data-line="${line}"]`, { position: { x: 60, y: 8 } });
}

export async function typeLine(line) {
  await page.fill("#line", String(line));
  await page.keyboard.press("Enter");
}

export function toggle(layer) {
  return page.$eval(`[name=${layer}]`, (box) => box.click());
}
