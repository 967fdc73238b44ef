// Four numbers over the frames, with the reference's as a dashed line.

import type { Data, Track } from "../data";
import { COLOUR, make } from "../dom";

const whole = (value: number) => value.toLocaleString("en");
const SERIES: [name: string, colour: string, say: (value: number) => string][] = [
  ["backlog", COLOUR.dirty, whole],
  ["chunks meshed", COLOUR.inFlight, whole],
  ["pool use", COLOUR.uploading, (bytes) => (bytes < 1e6 ? `${whole(bytes)} B` : `${(bytes / 1e6).toFixed(1)} MB`)],
  ["changed fraction", COLOUR.lit, (share) => `${(100 * share).toFixed(1)}%`],
];

function frames({ charts }: Track): number {
  return charts.points.length * 2 ** charts.doublings;
}

/** Gives the function that draws them at a frame. */
export function charts(panel: HTMLElement, data: Data, go: (frame: number) => void): (frame: number) => void {
  const total = Math.max(1, frames(data.actual));
  const painters = SERIES.map(([name, colour, say], series) => {
    const [caption, canvas] = [make("figcaption", ""), make("canvas", "")];
    panel.append(make("figure", "", caption, canvas));
    canvas.addEventListener("click", (event) => go(1 + Math.floor((event.offsetX / canvas.clientWidth) * total)));
    const values = (track: Track | null) => track?.charts.points.map((point) => point[series] ?? 0) ?? [];
    const [own, right] = [values(data.actual), values(data.reference)];
    const most = Math.max(0, ...own, ...right);

    return (frame: number) => {
      const at = (track: Track | null, all: number[]) =>
        all[Math.floor((frame - 1) / 2 ** (track?.charts.doublings ?? 0))];
      const [now, then] = [at(data.actual, own) ?? 0, at(data.reference, right)];
      caption.textContent = `${name}: ${say(now)}\n${then !== undefined && then !== now ? `reference ${say(then)}` : `most ${say(most)}`}`;
      const [width, height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
      const pen = Object.assign(canvas, { width, height }).getContext("2d");
      if (!pen) return;
      const trace = (track: Track, all: number[]) => {
        const step = (width * 2 ** track.charts.doublings) / total;
        pen.beginPath();
        pen.moveTo(0, height);
        for (const [nth, value] of all.entries()) {
          for (const side of [0, 1]) pen.lineTo((nth + side) * step, height - (value / (most || 1)) * (height - 6));
        }
        pen.lineTo(all.length * step, height);
      };
      trace(data.actual, own);
      pen.fillStyle = `${colour}b0`;
      pen.fill();
      if (data.reference && String(own) !== String(right)) {
        trace(data.reference, right);
        pen.setLineDash([4, 3]);
        Object.assign(pen, { strokeStyle: COLOUR.good, lineWidth: 2 }).stroke();
      }
      const marks = [
        ...data.violations.map(({ frame }) => [frame, COLOUR.bad, 4] as const),
        [frame, COLOUR.plain, 1.5] as const,
      ];
      for (const [marked, fillStyle, thick] of marks) {
        Object.assign(pen, { fillStyle }).fillRect(
          (Math.max(0, marked - 0.5) / total) * width - thick / 2,
          0,
          thick,
          height,
        );
      }
    };
  });
  return (frame) => {
    for (const paint of painters) paint(frame);
  };
}
