/** Payloads that are mostly text. A saved notebook is untrusted, so each type is a schema. */
import * as z from "zod";

export const position = z.object({ source: z.string(), line: z.int(), column: z.int() });

/** Lines of the user's text, each with the name of its file or cell. */
export const sourceLines = z.array(z.object({ source: z.string(), line: z.int(), text: z.string() }));

export const language = z.enum(["mlir", "llvm", "c", "wat", "asm", "vplan", "text"]);

/** Highlighted text: `%ir`. */
export const listingPayload = z.object({
  version: z.literal(1),
  title: z.string(),
  language,
  text: z.string(),
});

/** Rows of results: `%run`, `%help`. Numbers stay numbers, so a table can be exported and compared. */
export const tablePayload = z.object({
  version: z.literal(1),
  title: z.string(),
  columns: z.array(z.string()),
  rows: z.array(z.array(z.union([z.string(), z.number()]))),
  notes: z.array(z.string()),
  /** With it, the rows can be downloaded, in a file of this name. */
  filename: z.string().optional(),
});

const paneLine = z.object({
  text: z.string(),
  /** A line number, or a sign. */
  gutter: z.string().optional(),
  /** Lines of any pane that share an item light up together. */
  item: z.int().min(0).optional(),
  tone: z.enum(["added", "removed", "loop", "hot"]).optional(),
  /** It is about the lines below it, and no code. */
  isHeading: z.boolean().optional(),
});

/** A column of code that stands beside another. */
export const pane = z.object({ title: z.string(), language, lines: z.array(paneLine) });

/** `%diff`: two texts, with empty lines put in so that what they share stands side by side. */
export const diffPayload = z
  .object({ version: z.literal(1), title: z.string(), panes: z.tuple([pane, pane]), notes: z.array(z.string()) })
  .refine(({ panes: [first, second] }) => first.lines.length === second.lines.length);

const access = z.object({ text: z.string(), at: position });

const loopVerdict = z.object({
  function: z.string(),
  at: position,
  /** The file that the loop is in. Absent for a cell. */
  file: z.string().optional(),
  vectorized: z.boolean(),
  /** The loop was vector code when it was read. */
  isVectorInput: z.boolean().optional(),
  /** The verdict in one line. */
  summary: z.string(),
  /** The source lines that the positions below point into. */
  excerpt: sourceLines,
  language,
  notes: z.array(z.string()),
  blockers: z.array(
    z.object({
      code: z.string(),
      message: z.string(),
      at: position,
      other: position.optional(),
      remedy: z.string().optional(),
      /** What follows from it. */
      consequences: z.array(z.object({ code: z.string(), message: z.string(), at: position })).optional(),
    }),
  ),
  pairs: z.array(
    z.object({
      first: access,
      second: access,
      status: z.enum(["safe", "promised", "checked", "blocking"]),
      distance: z.number().optional(),
      /** That of its blocker in `%why`, or one that no blocker has. Without it, pairs are counted. */
      number: z.int().optional(),
      reason: z.string(),
    }),
  ),
  /** What `pairs` leaves out. */
  unexamined: z.array(z.string()).optional(),
});

const index = z.number().int().nonnegative();

/** A small plane of a nest. The points are in the order of the source; those with one `step` run as one vector. */
const iterationSpace = z
  .object({
    function: z.string(),
    line: z.number(),
    /** The loops of the rows and of the columns. */
    axes: z.tuple([z.string(), z.string()]),
    points: z.array(z.object({ row: index, column: index, step: index, tile: index.optional() })),
    arrows: z.array(z.object({ from: index, to: index, kind: z.enum(["flow", "order"]) })),
    changes: z.array(z.string()),
    notes: z.array(z.string()),
  })
  .refine(({ points, arrows }) => arrows.every(({ from, to }) => Math.max(from, to) < points.length));

/** Verdicts: under a cell that defines functions, `%why` and `%deps`. */
export const loopsPayload = z.object({
  version: z.literal(1),
  view: z.enum(["verdicts", "why", "deps"]),
  loops: z.array(loopVerdict),
  spaces: z.array(iterationSpace).optional(),
});

export type SourceLine = z.infer<typeof sourceLines>[number];
export type Language = z.infer<typeof language>;
export type LoopReport = z.infer<typeof loopVerdict>;
export type IterationSpace = z.infer<typeof iterationSpace>;
export type Position = z.infer<typeof position>;
export type ListingPayload = z.infer<typeof listingPayload>;
export type TablePayload = z.infer<typeof tablePayload>;
export type LoopsPayload = z.infer<typeof loopsPayload>;
export type Pane = z.infer<typeof pane>;
export type PaneLine = z.infer<typeof paneLine>;
export type DiffPayload = z.infer<typeof diffPayload>;
