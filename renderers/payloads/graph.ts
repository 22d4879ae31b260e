/**
 * A graph that the kernel has laid out. Renderers draw it and fold its clusters, but never place a node.
 * Nodes and clusters are one list, each cluster in front of what it holds, and everything refers to them by position.
 */
import * as z from "zod";
import { language, sourceLines } from "./text.js";

const index = z.int().min(0);
const coordinate = z.number().min(-1e8).max(1e8);

/** The letters of the uniformity facts that hold, such as `SU`; then those under LLVM's rule, where they differ. */
const facts = z.array(z.string()).min(1).max(2);

const row = z.object({
  text: z.string(),
  /** A position in the payload's `sources`. */
  source: index.optional(),
  note: z.string().optional(),
  facts: facts.optional(),
  marked: z.boolean().optional(),
  /** A line of C, C++ or Rust, in front of the code that it became. */
  isQuote: z.boolean().optional(),
});

const node = z.object({
  kind: z.string(),
  title: z.string(),
  /** What it is called from afar, where the title says too little. */
  gist: z.string().optional(),
  /** A cluster has none. */
  rows: z.array(row).optional(),
  parent: index.optional(),
  /** A count, a cost or a fate, at the right of the title. */
  note: z.string().optional(),
  facts: facts.optional(),
  /** How often a block ran. */
  runs: z.number().min(0).optional(),
  /** The immediate dominator. */
  dominator: index.optional(),
  /** For a cluster that starts out folded. */
  folded: z.boolean().optional(),
  /** x, y, width and height. */
  box: z.tuple([coordinate, coordinate, coordinate, coordinate]),
});

const point = z.tuple([coordinate, coordinate]);

const edge = z.object({
  kind: z.string(),
  from: index,
  to: index,
  /** The name of the value that flows along it. */
  value: z.string().optional(),
  /** How often it was taken. */
  runs: z.number().min(0).optional(),
  /** One or more lines, centred on `at`. */
  label: z.object({ text: z.string(), at: point }).optional(),
  points: z.array(point).min(2),
});

const layout = z
  .object({ width: coordinate, height: coordinate, nodes: z.array(node), edges: z.array(edge) })
  .refine(({ nodes }) => nodes.every(({ parent = -1, dominator = 0 }, at) => parent < at && dominator < nodes.length))
  .refine(({ nodes, edges }) => edges.every(({ from, to }) => from < nodes.length && to < nodes.length));

/** One picture. A payload with several, such as a plan after each transform, is stepped through. */
const frame = z.object({ title: z.string(), group: z.string().optional(), note: z.string().optional(), layout });

export const graphPayload = z
  .object({
    version: z.literal(1),
    /** `cfg`, `regions`, `vplan`, `hints` or `gep`. */
    view: z.string(),
    title: z.string(),
    language,
    frames: z.array(frame),
    /** The frame that shows first, and in the static forms. */
    selected: index,
    /** Whether the facts that show first are those under LLVM's rule for broadcasts. */
    llvmRule: z.boolean().optional(),
    /** Its parts stand side by side to be compared, so it first shows whole, however small that is. */
    showsWhole: z.boolean().optional(),
    sources: sourceLines,
  })
  .refine(({ frames, selected }) => selected < frames.length);

export type Point = z.infer<typeof point>;
export type GraphRow = z.infer<typeof row>;
export type GraphNode = z.infer<typeof node>;
export type GraphEdge = z.infer<typeof edge>;
export type GraphLayout = z.infer<typeof layout>;
export type GraphPayload = z.infer<typeof graphPayload>;
