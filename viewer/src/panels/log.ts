// The log, with the current line selected. Of a long one, only the rows in sight exist.

import type { Data, Line } from "../data";
import { make } from "../dom";

const ROW = 18;
/** A log with more lines has rows of one height, which scroll sideways and do not wrap. */
const SHORT = 2000;
/** Rows kept beyond each end of the pane. */
const SPARE = 40;

export class Log {
  private selected = -1;
  private readonly isLong: boolean;
  private readonly shown: Set<number>;
  private readonly violated: Set<number>;
  /** By their place in the list of lines. */
  private readonly made = new Map<number, HTMLElement>();

  constructor(
    private readonly pane: HTMLElement,
    private readonly rows: HTMLElement,
    private readonly data: Data,
    private readonly go: (line: number) => void,
  ) {
    this.isLong = data.lines.length > SHORT;
    this.shown = new Set([0, ...data.actual.steps.map(({ ordinal }) => ordinal)]);
    this.violated = new Set(data.violations.map(({ line }) => line));
    rows.style.setProperty("--digits", `${String(data.last_line).length}ch`);
    pane.addEventListener("keydown", (event) => this.press(event));
    if (this.isLong) {
      rows.classList.add("long");
      rows.style.height = `${data.lines.length * ROW}px`;
      pane.addEventListener("scroll", () => this.fill());
      new ResizeObserver(() => this.fill()).observe(pane);
    }
    this.fill();
  }

  /** Scrolls only if the line is out of sight. */
  select(line: number): void {
    const { lines } = this.data;
    const nearest = lines.findLast(([own]) => own <= line)?.[0];
    this.made.get(this.selected)?.removeAttribute("aria-selected");
    this.selected = Math.max(
      0,
      lines.findIndex(([own]) => own === nearest),
    );
    const top = this.isLong ? this.selected * ROW : (this.made.get(this.selected)?.offsetTop ?? 0);
    const { scrollTop, clientHeight } = this.pane;
    if (top + ROW / 2 < scrollTop || top + ROW / 2 > scrollTop + clientHeight)
      this.pane.scrollTop = top - clientHeight / 2;
    this.fill();
    this.pane.setAttribute("aria-activedescendant", `row-${this.selected}`);
  }

  private press(event: KeyboardEvent): void {
    const page = Math.max(1, Math.floor(this.pane.clientHeight / ROW) - 1);
    const moves: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page };
    const move = moves[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const { lines } = this.data;
    const own = lines[this.selected]?.[0] ?? 0;
    const wanted = lines[Math.max(0, Math.min(lines.length - 1, this.selected + move))]?.[0] ?? own;
    // Several operations may share a line.
    this.go(wanted === own && move > 0 ? (lines.find(([line]) => line > own)?.[0] ?? own) : wanted);
  }

  private row(at: number, [line, ordinal, text]: Line): HTMLElement {
    const row = Object.assign(make("div", "row", text), { id: `row-${at}`, role: "option" });
    row.dataset.line = String(line);
    row.classList.toggle("out", !this.shown.has(ordinal));
    row.classList.toggle("bad", this.violated.has(line));
    if (this.isLong) row.style.top = `${at * ROW}px`;
    row.addEventListener("click", () => {
      // A drag that selects text ends in a click too.
      const selection = getSelection();
      if (!selection || selection.isCollapsed || !selection.containsNode(row, true)) this.go(line);
    });
    return row;
  }

  /** Rows that stay are not made again, so that text stays selected. */
  private fill(): void {
    const { scrollTop, clientHeight } = this.pane;
    const first = this.isLong ? Math.max(0, Math.floor(scrollTop / ROW) - SPARE) : 0;
    const end = this.isLong ? Math.ceil((scrollTop + clientHeight) / ROW) + SPARE : SHORT;
    for (const [at, row] of this.made) {
      if (at >= first && at < end) continue;
      row.remove();
      this.made.delete(at);
    }
    let previous: HTMLElement | undefined;
    for (const [nth, line] of this.data.lines.slice(first, end).entries()) {
      const row = this.made.get(first + nth) ?? this.row(first + nth, line);
      if (!row.isConnected) this.rows.insertBefore(row, previous ? previous.nextSibling : this.rows.firstChild);
      this.made.set(first + nth, row);
      previous = row;
    }
    this.made.get(this.selected)?.setAttribute("aria-selected", "true");
  }
}
