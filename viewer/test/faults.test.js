// The page of every seeded fault shows what was expected beside what happened.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colours, labels, redig, screenshot, selectedLine, visit, visitFault, written } from "./browser.js";

/** What some pages must say: the labels on the actual and the expected side, and the figure's text. */
const SHOWN = {
  "bvh-leaf-not-grown": { actual: /the node's box/, expected: /the node's box/ },
  "diff-undo-keeps-material": { figure: /materials.*dirt.*stone/ },
  "drain-drops-remainder": { actual: /missing/, figure: /never taken\s*waiting/ },
  "drain-insertion-ties": { figure: /\[-1, 0, 0\]waitingtaken, number 1/ },
  "drain-stale-job-wins": { figure: /job 0 deliverednothing/ },
  "hex-edge-walk-loops": { figure: /walked over/ },
  "mark-skips-halo": { actual: /wrong normals/, expected: /right normals/ },
  "mark-skips-neighbour": { actual: /missing/, figure: /\[-1, 0, 0\]not markedmarked/ },
  "mesh-border-face-twice": { actual: /drawn twice/, expected: /drawn once/ },
  "pick-normal-inward": { actual: /normal \[0, -1, 0\]/, expected: /normal \[0, 1, 0\]/ },
  "pool-draws-early": { actual: /missing/ },
  "pool-free-overlaps": { figure: /meshes overlap/ },
  "pool-leaks-group": { figure: /1 in no mesh/ },
  "pool-leaks-old-mesh": { figure: /\d B in no mesh/ },
};

/** The faults that neither a mark nor a figure can show. Their pages only state what differs. */
const ONLY_STATED = ["diff-refusal-spends", "mark-counts-queued", "mark-extent-overflow", "pool-drops-materials"];

for (const fault of redig(["list", "faults"]).match(/^\S+/gm)) {
  test(`the page of ${fault} opens on its violation`, () =>
    visitFault(fault, async (page, { violations: [first] }) => {
      await screenshot(fault);
      assert.deepEqual(await page.locator("#captions p").allTextContents(), [first.actual, first.expected]);
      assert.equal(await selectedLine(), first.line);
      assert.match(await page.textContent("#moment"), new RegExp(`frame ${first.frame} `));

      const isMarked = (await colours()).red > 20;
      const isStated = (await page.textContent("#figure")).startsWith("What differs");
      assert.equal(isStated, ONLY_STATED.includes(fault), "whether the page only states what differs");
      const wrongCells = await page.locator("#figure td.actual, #figure .wrong").count();
      assert.ok(isMarked || wrongCells > 0, "neither the view nor a figure shows what is wrong");
      for (const [part, pattern] of Object.entries(SHOWN[fault] ?? {})) {
        assert.match(part === "figure" ? await page.textContent("#figure") : String(await labels(part)), pattern);
      }
    }));
}

test("a crack is drawn along its open edges, close up", () =>
  visit(
    "corpora/faults/mark-skips-neighbour.jsonl",
    ["--fault", "mark-skips-neighbour", "--checks=seams"],
    async (page, report) => {
      await screenshot("crack");
      assert.equal(report.violations[0].code, "seams.crack");
      assert.deepEqual(
        [await labels("actual"), await labels("expected")],
        [["crack: these edges are open"], ["closed"]],
      );
      assert.match(await page.getAttribute("#view", "aria-label"), /\[0, [45], [45]\]/);
      // The inside of the ground shows through it.
      assert.ok((await colours("actual")).back > 1000 + (await colours("expected")).back);
    },
  ));

test("an overlap shows even if the other mesh is freed in the same frame", () => {
  const dig = { block: { cell: [0, 0, 0], solid: false } };
  const log = written("overlap.jsonl", [{ world: { surface: "cubes" } }, dig, { settle: {} }, { undo: {} }]);
  return visit(log, ["--fault", "pool-free-overlaps"], async (page) => {
    assert.match(await page.textContent("#figure"), /meshes overlap/);
  });
});

test("a wrong face is shown from its front", () =>
  visitFault("mesh-mirrored-winding", async () => {
    assert.deepEqual(await labels(), ["clockwise"]);
    assert.ok((await colours()).back > 1000);
  }));
