// The current line in words: its text, its answers, and how to get its picture if the page has none.

import { listedLine } from "../cursor";
import type { Data, Line, Step } from "../data";
import { byId, make, terms } from "../dom";
import { knowsAnswers, type Moment } from "../moment";
import { STATES, type State } from "../timeline";
import { commandUpTo } from "./replay";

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

function answers({ data, states: { actual, expected } }: Moment): HTMLElement {
  const { said } = actual.step;
  const rows = said.map(({ by, text }): [string, string] => [by, brief(text)]);
  const right = expected.step.said.find(({ by }) => by === "answer")?.text;
  if (right && knowsAnswers(data) && !said.some(({ text }) => text === right)) rows.push(["reference", brief(right)]);
  // A whole engine does not tell what work it has pending.
  if (!data.is_whole) rows.push(["chunks", census(actual)]);
  if (!data.is_whole && census(expected) !== census(actual)) rows.push(["reference", census(expected)]);
  return terms(rows);
}

function operationName([, , text]: Line): string {
  return /\w+/.exec(text)?.[0] ?? "";
}

/** Whether a step shows the state at a line. A remark or a blank line has the state of the operation above it. */
function isStateAt(data: Data, step: Step, line: number): boolean {
  if (step.line === line || step.is_implied) return true;
  const [listed = 0, ordinal = 0] = listedLine(data, line) ?? [];
  return ordinal <= step.ordinal && (listed === line || data.has_all_lines);
}

export function showStep(moment: Moment, line: number): void {
  const { data } = moment;
  const { step } = moment.states.actual;
  const own = data.lines.find(
    ([number, ordinal]) => number === line && (line !== step.line || ordinal === step.ordinal),
  );
  const text = own ? [make("code", "", own[2])] : [];
  const name = own ? operationName(own) : "no operation starts here";

  if (!isStateAt(data, step, line)) {
    const isPastEnd = step === data.actual.steps.at(-1);
    const why = isPastEnd
      ? `The replay stopped before line ${line}. The view shows line ${step.line}, where it stopped.`
      : `This page has no picture of line ${line}, so the view shows line ${step.line}. For a page that has it, download the log and run:`;
    byId("missing").replaceChildren(make("p", "", why), ...(isPastEnd ? [] : [commandUpTo(data.reproduction, line)]));
    byId("step").replaceChildren(make("h2", "", own ? `Line ${line}: ${name}` : `Line ${line}`), ...text);
    return;
  }
  byId("missing").replaceChildren();
  if (step.is_implied) {
    byId("step").replaceChildren(make("h2", "", `After the last line, redig runs a ${step.op}`), answers(moment));
    return;
  }
  const subject = name === "expect" || name === "saw" ? `, for the ${step.op} on line ${step.line}` : "";
  byId("step").replaceChildren(make("h2", "", `Line ${line}: ${name}${subject}`), ...text, answers(moment));
}
