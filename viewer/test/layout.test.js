// Small and large screens, and the keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { changesPicture, open, PHONE, replay, screenshot, selectedLine } from "./browser.js";

const { file } = replay("corpora/border-block.jsonl", ["--fault", "mark-skips-neighbour"]);

function overflows(page, selector) {
  return page.$eval(selector, (element) => element.scrollWidth > element.clientWidth);
}

async function tabTo(page, selector) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    if (await page.$eval(selector, (element) => element === document.activeElement)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

test("a phone's first screen has the violation, a usable slider, the view and the log", () =>
  open(
    file,
    async (page) => {
      await screenshot("phone");
      const box = (selector) => page.locator(selector).boundingBox();
      const [violation, slider, view, log] = await Promise.all(["#violations", "#slider", "#view", "#log"].map(box));
      assert.ok(violation.y + violation.height <= view.y);
      assert.ok(slider.width > 250);
      assert.ok(log.y - (view.y + view.height) < 130 && log.y + 54 < PHONE.height);
      assert.equal(await overflows(page, "html"), false);
    },
    { viewport: PHONE },
  ));

test("the keyboard scrolls a phone's report sideways", () =>
  open(
    file,
    async (page) => {
      await tabTo(page, "#report pre");
      await page.keyboard.press("ArrowRight");
      await page.waitForFunction(() => document.querySelector("#report pre").scrollLeft > 0);
      assert.equal(await selectedLine(), 5);
    },
    { viewport: PHONE },
  ));

test("at 1280 px nothing of the report is clipped", () =>
  open(file, async (page) => {
    assert.ok(await page.isVisible("#report pre"));
    assert.deepEqual([await overflows(page, "#report pre"), await overflows(page, "html")], [false, false]);
  }));

test("the keyboard chooses a line and moves the camera", () =>
  open(file, async (page) => {
    await tabTo(page, "#log");
    const lines = [];
    for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "PageUp", "g", "5", "Enter"]) {
      await page.keyboard.press(key);
      lines.push(await selectedLine());
    }
    assert.deepEqual(lines, [6, 7, 8, 7, 1, 1, 1, 5]);
    await tabTo(page, "#view");
    for (const key of ["ArrowLeft", "ArrowUp", "Shift+ArrowRight", "+", "-", "f"])
      await changesPicture(key, () => page.keyboard.press(key));
    assert.equal(await selectedLine(), 5);
  }));
