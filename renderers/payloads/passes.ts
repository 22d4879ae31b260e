/** `%passes`: a function after each pass that changed it. Each step holds only its edits to the step before. */
import * as z from "zod";
import { language, sourceLines } from "./text.js";

const line = z.object({
  text: z.string(),
  /** Lines of any step with one `origin` stem from one op of the input. */
  origin: z.int().optional(),
  /** A position in `sources`. */
  source: z.int().optional(),
});

const count = z.int().min(0);

/** Lines are kept, with `indent` more spaces in front, or dropped, or one is added. */
const edit = z.union([
  z.object({ keep: count, indent: z.int().min(-1024).max(1024).optional() }),
  z.object({ drop: count }),
  line,
]);

export const passesPayload = z.object({
  version: z.literal(1),
  title: z.string(),
  language,
  /** The first is the input. */
  steps: z.array(z.object({ pass: z.string(), edits: z.array(edit) })).min(1),
  /** Whether a number such as `%4` stands for one value in all steps. */
  keepsNumbers: z.boolean().optional(),
  /** The passes that changed nothing. */
  unchanged: z.array(z.string()),
  /** In milliseconds, for each step. The passes of another tool have none. */
  timings: z.array(z.number()),
  sources: sourceLines,
});

export type PassLine = z.infer<typeof line>;
export type PassesPayload = z.infer<typeof passesPayload>;
