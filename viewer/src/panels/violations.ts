// The chosen violation in words, and a button for each violation.

import type { Violation } from "../data";
import { button, make } from "../dom";

function article({ invariant, stage, message, place, code, moved_by, holds_when, more }: Violation): HTMLElement[] {
  const details = [
    `The place is ${place}.`,
    `The code is ${code}.`,
    `The invariant holds when ${holds_when}.`,
    ...more,
  ];
  const moved = "It shows only in a moved copy of the log. The marks are drawn where they lie in the log itself.";
  const ofRuns = "It shows only between two runs of the log, so the two views may look the same.";
  const isOfRuns = invariant === "determinism" || invariant === "order-independence";
  return [
    make("h2", "", `${invariant} is violated by the ${stage === "engine" ? "engine" : `${stage} stage`}`),
    make("p", "", message),
    ...(moved_by === null ? [] : [make("p", "dim", moved)]),
    ...(isOfRuns ? [make("p", "dim", ofRuns)] : []),
    make("details", "", make("summary", "", "Details"), ...details.map((text) => make("p", "dim", text))),
  ];
}

/** Gives the function that shows the violation with a number. */
export function violationPanel(
  panel: HTMLElement,
  violations: Violation[],
  open: (chosen: number) => void,
): (chosen: number) => void {
  const words = make("article", "");
  const buttons = violations.map(({ line, invariant }, chosen) =>
    button(`Line ${line}: ${invariant}`, () => open(chosen)),
  );
  if (violations.length > 0) panel.append(words, make("nav", "", ...buttons));
  let shown: Violation | undefined;
  return (chosen) => {
    if (shown === violations[chosen]) return;
    shown = violations[chosen];
    words.replaceChildren(...(shown ? article(shown) : []));
    for (const [number, each] of buttons.entries()) each.ariaPressed = String(number === chosen);
  };
}
