// The words of the page: its header, its violations, and what the current step answered.

import type { Data, Fault } from "./data";
import { byId, make, terms } from "./dom";
import type { Moment } from "./layers/moment";
import { STATES, type State } from "./timeline";

export function showHeader(data: Data): void {
  byId("verdict").classList.toggle("bad", data.verdict !== "pass");
  byId("title").textContent = data.title;
  byId("command").textContent = data.command;
  byId("copy").addEventListener("click", () => {
    // Where the clipboard is denied, the command is at least selected.
    getSelection()?.selectAllChildren(byId("command"));
    navigator.clipboard?.writeText(data.command).catch(() => undefined);
  });
  byId("notes").append(...data.notes.map((note) => make("p", "", note)));
  byId("report").toggleAttribute("open", data.verdict !== "fail");
}

export function showViolations(faults: Fault[], open: (fault: Fault) => void): void {
  for (const fault of faults) {
    const button = make("button", "", `Show line ${fault.line}, frame ${fault.frame}`);
    button.addEventListener("click", () => open(fault));
    const article = make(
      "article",
      "",
      make(
        "h2",
        "",
        `${fault.invariant} is violated by the ${fault.stage === "engine" ? "engine" : `${fault.stage} stage`}`,
      ),
      make("p", "", fault.message),
      terms([
        ["place", fault.place],
        ["expected", fault.expected],
        ["actual", fault.actual],
      ]),
      ...[`It holds when ${fault.holds_when}.`, ...fault.more].map((text) => make("p", "dim", text)),
      button,
    );
    byId("violations").append(article);
  }
}

function census({ chunks }: State): string {
  const rows = [...chunks.values()];
  const count = (flag: number) => rows.filter(([, flags]) => flags & flag).length;
  const drawn = rows.filter(([, , mesh]) => mesh !== null).length;
  return `${count(STATES.dirty)} dirty, ${count(STATES.inFlight)} in flight, ${count(STATES.uploading)} uploading, ${drawn} drawn`;
}

/** Cut to four decimals, since the report has every digit. */
function brief(answer: string): string {
  return answer.replace(/"(?:[^"\\]|\\.)*"|(\.\d{4})\d+/g, (whole, kept?: string) => kept ?? whole);
}

export function showStep({ data, state, reference }: Moment): void {
  const { line, ordinal, op, said } = state.step;
  const implied = data.actual.steps.some((other) => other.line === line && other.ordinal < ordinal);
  const rows: [string, string][] = [...said.map(({ by, text }): [string, string] => [by, brief(text)])];
  const right = reference?.step.said.find(({ by }) => by === "answer")?.text;
  if (right && !said.some(({ text }) => text === right)) rows.push(["reference", brief(right)]);
  rows.push(["chunks", census(state)]);
  if (reference && census(reference) !== census(state)) rows.push(["reference", census(reference)]);
  byId("step").replaceChildren(
    make("h2", "", implied ? `After the last line: ${op}` : `Line ${line}: ${op}`),
    terms(rows),
  );
}
