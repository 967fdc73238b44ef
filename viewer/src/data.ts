// What `src/report/page/` puts in the page. A place is text, such as "[1, 2.5, 3]", and a box is two with " to " between.

export type Triple = [number, number, number];

/** The two halves of the page: what the engine did, and what it should have done. */
export const SIDES = ["actual", "expected"] as const;
export type Side = (typeof SIDES)[number];

export type Shape =
  | { kind: "point"; at: string }
  | { kind: "chunk"; chunk: string }
  | { kind: "box"; bounds: string }
  | { kind: "face"; bounds: string; side: string }
  | { kind: "capsule"; at: string; to: string; radius: number }
  | RayShape;

export interface RayShape {
  kind: "ray";
  from: string;
  dir: Triple;
  max: number;
}

export interface Said {
  by: "answer" | "reference" | "expect" | "saw";
  text: string;
  distance: number | null;
  normal: (number | null)[] | null;
  hex: string | null;
  part: string | null;
}

export interface Tile {
  hex: string;
  top: string;
  slope: [number, number];
  plant: [radius: number, height: number] | null;
}

/** A value that is not finite, or that a whole engine has not loaded, is null. */
export interface Slice {
  min: string;
  middle: string;
  width: number;
  before: (number | null)[] | null;
  after: (number | null)[];
  /** Of `after`. Empty in a world without materials. */
  materials: number[];
}

export interface Frustum {
  eye: string;
  corners: Triple[];
}

export type ChunkRow = [chunk: number, flags: number, drawn: number | null, coming: number | null];

/** One thing that the marker, the queue or the jobs did with a chunk. */
export interface Work {
  action: "marked" | "covered" | "unloaded" | "taken" | "started" | "delivered";
  chunk: number;
  job: number | null;
}

export interface Span {
  group: number;
  buffer: number;
  offset: number;
  len: number;
}

export interface PoolLayout {
  spans: [chunk: number, span: Span][];
  /** Whether `spans` has every live mesh. */
  is_complete: boolean;
  usage: { groups: number; bytes: number } | null;
}

export interface Step {
  line: number;
  ordinal: number;
  op: string;
  /** Whether the replay has added its operation after the log's last. */
  is_implied: boolean;
  frame: number;
  part: number | null;
  chunks: ChunkRow[];
  tool: Shape | null;
  ray: RayShape | null;
  said: Said[];
  slice: Slice | null;
  frustum: Frustum | null;
  nodes: [box: number, depth: number][] | null;
  objects: [box: number, name: string][] | null;
  fixed: Tile[];
  tiles: Tile[];
  walk: string[];
  /** The edges of the prism that a hex pick chose. */
  outline: [string, string][];
  work: Work[];
  has_more_work: boolean;
  pool: PoolLayout | null;
}

export interface Track {
  steps: Step[];
  /** A point stands for 2 to the power of `doublings` frames. */
  charts: { doublings: number; points: number[][] };
  /** Where its meshes come from: the stages, a whole engine's voxels, a whole engine's own meshes, or nowhere. */
  terrain: "stages" | "voxels" | "drawn" | "unknown";
}

/** What a violation expected or found. A hit without a distance is a miss. */
export type Value =
  | Shape
  | { kind: "hit"; distance: number | null }
  | { kind: "hex"; hex: string }
  | { kind: "cell"; cell: string; bounds: string };

export interface Violation {
  invariant: string;
  code: string;
  stage: string;
  line: number;
  ordinal: number;
  /** The operation at which it showed. */
  op: string | null;
  frame: number;
  message: string;
  place: string;
  shape: Shape | null;
  expected: string;
  actual: string;
  /** The expected and the actual. */
  values: [Value | null, Value | null];
  /** What else has a part in it, by its noun. */
  related: [string, Shape][];
  /** How far the run that its places are of was moved from the log. */
  moved_by: string | null;
  more: string[];
  holds_when: string;
}

export interface Material {
  name: string;
  opaque: boolean;
  cube: boolean;
}

export interface World {
  chunk: number;
  origin: string;
  hex: [number, number];
  inset: number;
  tile_depth: number;
  cubes: boolean;
  /** Their numbers count from 1. Empty in a world without any. */
  materials: Material[];
}

export interface Reproduction {
  name: string;
  /** It replays the file `name`, and lacks `--until`. */
  command: string;
  until: number | null;
  /** The engine's command without its folders, if `command` has `ENGINE` in its place. */
  engine: string | null;
  /** Whether the log came from a stream that was not read to its end. */
  is_partial: boolean;
}

/** A remark has the ordinal of the operation above it. */
export type Line = [line: number, ordinal: number, text: string];

export interface Data {
  verdict: "pass" | "fail" | "incomplete";
  reproduction: Reproduction;
  is_whole: boolean;
  /** Whether the expected side has the engine's own voxels, since the reference engine does not know them. */
  has_own_ground: boolean;
  /** Whether the two sides mesh a smooth surface differently even where both are right. */
  has_other_mesher: boolean;
  notes: string[];
  world: World;
  lines: Line[];
  has_all_lines: boolean;
  last_line: number;
  violations: Violation[];
  actual: Track;
  reference: Track | null;
  chunks: string[];
  boxes: string[];
  meshes: (number | null)[];
}

/** The bytes that an element holds as base64 of zlib. */
export async function unpack(element: HTMLElement): Promise<Blob> {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).blob();
}
