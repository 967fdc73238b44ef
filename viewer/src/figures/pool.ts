// The pool's buffers as bars, with the meshes in them and the room that no mesh accounts for.

import { type PoolLayout, SIDES, type Span } from "../data";
import { make } from "../dom";
import type { Moment } from "../moment";
import { pair } from "./table";

const MAX_BUFFERS = 3;
const LANE = 19;

interface Block {
  from: number;
  to: number;
  text: string;
  isWrong: boolean;
}

const bytes = (count: number) => `${count.toLocaleString("en")} B`;
/** The reference keeps its indices in the buffer with the highest number of all, which no JavaScript number holds. */
const bufferName = ({ group, buffer }: Span) =>
  `group ${group}, ${buffer < 2 ** 64 ? `buffer ${buffer}` : "last buffer"}`;

/** Blocks that overlap go on separate lanes. */
function bar(caption: string, blocks: Block[], scale: number): HTMLElement[] {
  const laneEnds: number[] = [];
  const element = make("div", "bar");
  for (const { from, to, text, isWrong } of blocks.toSorted((a, b) => a.from - b.from)) {
    const free = laneEnds.findIndex((end) => end <= from);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = to;
    const block = element.appendChild(Object.assign(make("span", isWrong ? "wrong" : "", text), { title: text }));
    Object.assign(block.style, {
      left: `${(100 * from) / scale}%`,
      width: `${(100 * (to - from)) / scale}%`,
      top: `${lane * LANE}px`,
    });
  }
  element.style.height = `${Math.max(1, laneEnds.length) * LANE}px`;
  return [make("div", "dim", caption), element];
}

function overlaps(span: Span, { spans }: PoolLayout): boolean {
  const meets = (other: Span) => other.offset < span.offset + span.len && span.offset < other.offset + other.len;
  return spans.some(([, other]) => other !== span && bufferName(other) === bufferName(span) && meets(other));
}

/** What live meshes account for, and then the rest of what the pool says that it holds. */
function totals({ spans, usage, is_complete }: PoolLayout, most: { bytes: number; groups: number }): HTMLElement[] {
  if (!usage || !is_complete) return [];
  const split = (live: number, total: number, say: (count: number) => string): Block[] =>
    [
      { from: 0, to: live, text: `${say(live)} in live meshes`, isWrong: false },
      { from: live, to: total, text: `${say(total - live)} in no mesh`, isWrong: true },
    ].filter(({ from, to }) => to > from);
  const liveBytes = spans.reduce((sum, [, { len }]) => sum + len, 0);
  const liveGroups = new Set(spans.map(([, { group }]) => group)).size;
  return [
    ...bar(`allocated: ${bytes(usage.bytes)}`, split(liveBytes, usage.bytes, bytes), Math.max(most.bytes, liveBytes)),
    ...bar(`groups: ${usage.groups}`, split(liveGroups, usage.groups, String), Math.max(most.groups, liveGroups)),
  ];
}

export function poolFigure({ data, states }: Moment): HTMLElement[] {
  const layouts = SIDES.flatMap((side) => states[side].step.pool ?? []);
  if (layouts.length === 0) return [];
  const largest = (measure: (layout: PoolLayout) => number) => Math.max(1, ...layouts.map(measure));
  const most = { bytes: largest(({ usage }) => usage?.bytes ?? 0), groups: largest(({ usage }) => usage?.groups ?? 0) };
  const overlapping = layouts.flatMap((layout) => layout.spans.filter(([, span]) => overlaps(span, layout)));
  const shownBuffers = Math.min(MAX_BUFFERS, new Set(overlapping.map(([, span]) => bufferName(span))).size);
  const hasOverlap = shownBuffers > 0;

  const buffers = (layout: PoolLayout) => {
    const spans = layout.spans.toSorted(([, a], [, b]) => Number(overlaps(b, layout)) - Number(overlaps(a, layout)));
    const names = [...new Set(spans.map(([, span]) => bufferName(span)))].slice(0, shownBuffers);
    return names.flatMap((name) => {
      const blocks = spans
        .filter(([, span]) => bufferName(span) === name)
        .map(([chunk, span]) => ({
          from: span.offset,
          to: span.offset + span.len,
          text: `chunk ${data.chunks[chunk]}`,
          isWrong: overlaps(span, layout),
        }));
      const end = Math.max(1, ...blocks.map(({ to }) => to));
      const note = blocks.some(({ isWrong }) => isWrong) ? ": meshes overlap" : "";
      return bar(`${name}, bytes 0 to ${end}${note}`, blocks, end);
    });
  };
  const figure = pair((side) => {
    const layout = states[side].step.pool;
    if (!layout) return [];
    return hasOverlap ? buffers(layout) : totals(layout, most);
  });
  return [make("h2", "", hasOverlap ? "Where the meshes lie in the pool" : "What the pool holds"), figure];
}
