// Getting the log out of a page, and replaying it with the page's command.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync, inflateSync } from "node:zlib";
import { exitingOn, folder, open, program, redig, replay, visit, written } from "./browser.js";

const FAULT = ["--fault", "mark-skips-neighbour"];
const LINES = [
  "# A comment and a blank line count as lines.",
  "",
  { note: { text: `${"long ".repeat(300)}end` } },
  { load: { min: [-16, 0, 0], max: [15, 15, 15] } },
  { settle: {} },
  { block: { cell: [0, 5, 5], solid: true } },
  { probe: { cell: [0, 5, 5] } },
];
const log = written("it's $(a) log.jsonl", LINES);
const bin = join(folder, "bin");
mkdirSync(bin);
symlinkSync(program, join(bin, "redig"));

/** Downloads the log into an empty folder, and pastes the page's command there. */
async function receive(page, edit = (command) => command) {
  const cwd = mkdtempSync(join(folder, "reader-"));
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const file = join(cwd, download.suggestedFilename());
  await download.saveAs(file);
  const command = await page.textContent("#replay .command code");
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
  const run = spawnSync("sh", ["-c", `${edit(command)} --json`], { cwd, env });
  assert.ok(run.status < 2, `${command}: ${run.stderr}`);
  return { command, bytes: readFileSync(file), report: JSON.parse(run.stdout) };
}

/** All of a page's text, with its data unpacked. */
function everything(file) {
  const html = readFileSync(file, "utf8");
  return html + inflateSync(Buffer.from(/id="data"[^>]*>([^<]*)/.exec(html)[1], "base64"));
}

test("the download is the log itself, and the command replays it to the same violation", async () => {
  const binary = join(folder, "packed.redig");
  redig(["convert", log, binary]);
  const gzip = join(folder, "-packed.jsonl.gz");
  writeFileSync(gzip, gzipSync(readFileSync(log)));
  for (const [source, argument, flags, name] of [
    [log, log, [], "it_s___a__log.jsonl"],
    [log, log, ["--until", "6"], "it_s___a__log.jsonl"],
    [binary, binary, [], "packed.redig"],
    [gzip, gzip, [], "packed.jsonl.gz"],
    [binary, "-", [], "log.redig"],
  ]) {
    const sent = replay(argument, [...FAULT, ...flags], { input: argument === "-" ? readFileSync(source) : "" });
    const got = await open(sent.file, receive);
    assert.equal(got.command, ["redig replay", name, ...FAULT, ...flags].join(" "));
    assert.deepEqual(got.bytes, readFileSync(source));
    assert.equal(got.report.violations.length, 1);
    assert.deepEqual(got.report.violations, sent.report.violations);
    assert.ok(!everything(sent.file).includes(folder), "the page names the sender's folder");
  }
});

test("an engine's folders are left out, and the reader names their own copy", async () => {
  const secret = join(folder, "secret place");
  mkdirSync(secret);
  symlinkSync(program, join(secret, "engine"));
  const sent = replay(log, ["--engine", `'${secret}/engine' serve ${FAULT.join(" ")}`]);
  assert.equal(/secret place|redig-page-/.exec(everything(sent.file))?.[0], undefined);
  await open(sent.file, async (page) => {
    assert.match(await page.textContent("#replay"), /The sender ran '…\/engine' serve --fault/);
    const got = await receive(page, (command) => command.replace(/ENGINE$/, `'redig serve ${FAULT.join(" ")}'`));
    assert.deepEqual(got.report.violations, sent.report.violations);
  });
});

test("the paths in a crashed engine's output are left out", () => {
  const script = written("crash.sh", [
    exitingOn("mesher.mesh"),
    `printf '%s\\n' 'File "/home/jo smith/game/mesher.py", at C:\\Users\\jo\\a.js:3 and ../jo/b.rs' >&2`,
  ]);
  const sent = replay(log, ["--engine", `sh ${script}`]);
  assert.match(JSON.stringify(sent.report.violations), /jo smith/);
  const text = everything(sent.file);
  assert.ok(/…\/mesher\.py.*…\/a\.js:3 and …\/b\.rs/.test(text), "the files' names are lost");
  assert.equal(/jo smith|Users|\/jo\//.exec(text)?.[0], undefined);
});

test("a path is left out whatever stands before it, and so is the name of a home folder", () => {
  const lines = [
    ["\t/home/jo/game/main.go:12 +0x1d", "…/main.go:12 +0x1d"],
    ["at\t/home/jo/tab.go", "…/tab.go"],
    ["\x1b[1m/home/jo/game/bold.cpp:3: error", "…/bold.cpp:3: error"],
    ["cc -I/home/jo/include @/home/jo/flags </home/jo/in|/home/jo/tee", "cc -I…/include @…/flags <…/tee"],
    ["file:///home/jo/a.mjs:3 ~jo/b.js a/../../jo/c.js", "file:…/a.mjs:3 …/b.js a…/c.js"],
    ["in /home/jo, /Users/jo/ and /srv/jo: no", "in …/ …/ and …/ no"],
    ["src/mesh.rs:4 is off by 1/1024 (3/4)", "src/mesh.rs:4 is off by 1/1024 (3/4)"],
  ];
  const output = written(
    "output.txt",
    lines.map(([line]) => line),
  );
  const script = written("complain.sh", [exitingOn("new"), `cat "${output}" >&2`]);
  const sent = replay(log, ["--engine", `sh ${script}`], { env: { ...process.env, HOME: "/srv/jo" } });
  assert.equal(/.*\bjo\b.*/.exec(everything(sent.file).replace(/<script.*<\/script>/s, ""))?.[0], undefined);
  return open(sent.file, async (page) => {
    const report = await page.textContent("#report pre");
    for (const [, shown] of lines) assert.ok(report.includes(shown), `${shown} is not in ${report}`);
  });
});

test("a command is offered only if its paths stay in the current folder", async () => {
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
  for (const [engine, offered] of [
    [`redig serve 2>${folder}/err.log`, /--engine ENGINE.*The sender ran redig serve 2>…\/err\.log$/],
    ["./bin/redig serve", /--engine '\.\/bin\/redig serve'/],
  ]) {
    const sent = replay(log, ["--engine", engine, "--checks=none"], { cwd: folder, env });
    await open(sent.file, async (page) => assert.match(await page.textContent("#replay"), offered));
  }
});

test("the engine and the waivers of redig.toml are spelled out", async () => {
  const cwd = mkdtempSync(join(folder, "project-"));
  const waiver = `[[waivers]]\nname = "marking"\nreason = "it's $(known)"`;
  writeFileSync(join(cwd, "redig.toml"), `engine = "redig serve ${FAULT.join(" ")}"\n${waiver}\n`);
  const sent = replay(log, [], { cwd, env: { ...process.env, PATH: `${bin}:${process.env.PATH}` } });
  const got = await open(sent.file, receive);
  assert.equal(got.report.waived[0].reason, "it's $(known)");
  assert.deepEqual(got.report.waived, sent.report.waived);
});

test("selected lines are whole, have no numbers, and are a log", () =>
  visit(log, FAULT, async (page) => {
    const text = await page.evaluate(() => {
      getSelection().selectAllChildren(document.getElementById("rows"));
      return String(getSelection());
    });
    const lines = text.trim().split("\n");
    assert.deepEqual(
      lines.map((line) => JSON.parse(line)),
      LINES.slice(2),
    );
  }));
