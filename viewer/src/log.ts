// The log, with the current line lit. Of a long one, only the rows in sight exist.

import type { Data } from "./data";
import { make } from "./dom";

const ROW = 18;
const SHORT = 1000;

export class Log {
  private current = 0;
  private readonly long: boolean;
  private readonly shown: Set<number>;

  constructor(
    private readonly pane: HTMLElement,
    private readonly rows: HTMLElement,
    private readonly data: Data,
    private readonly go: (line: number) => void,
  ) {
    this.long = data.lines.length > SHORT;
    this.shown = new Set(data.actual.steps.map(({ line }) => line));
    if (!this.long) return;
    rows.style.height = `${data.lines.length * ROW}px`;
    pane.addEventListener("scroll", () => this.fill());
    new ResizeObserver(() => this.fill()).observe(pane);
  }

  light(line: number): void {
    this.current = line;
    const top = this.data.lines.findIndex(([own]) => own === line) * ROW;
    const { scrollTop, clientHeight } = this.pane;
    if (this.long && (top < scrollTop || top + ROW > scrollTop + clientHeight))
      this.pane.scrollTop = top - clientHeight / 2;
    this.fill();
    const row = this.rows.querySelector<HTMLElement>("[aria-current]");
    if (
      row &&
      !this.long &&
      (row.offsetTop < scrollTop || row.offsetTop + row.offsetHeight > scrollTop + clientHeight)
    ) {
      this.pane.scrollTop = row.offsetTop - clientHeight / 2;
    }
  }

  private fill(): void {
    const first = this.long ? Math.floor(this.pane.scrollTop / ROW) : 0;
    const lines = this.data.lines.slice(first, first + (this.long ? this.pane.clientHeight / ROW + 2 : SHORT));
    const rows = lines.map(([line, text], at) => {
      const row = make("div", "row", make("b", "", String(line)), make("span", "", text));
      row.classList.toggle("long", this.long);
      row.classList.toggle("out", !this.shown.has(line));
      row.classList.toggle(
        "bad",
        this.data.violations.some((fault) => fault.line === line),
      );
      if (this.long) row.style.top = `${(first + at) * ROW}px`;
      if (line === this.current) row.ariaCurrent = "true";
      row.addEventListener("click", () => this.go(line));
      return row;
    });
    this.rows.replaceChildren(...rows);
  }
}
