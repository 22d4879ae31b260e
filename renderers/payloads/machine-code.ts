/** Payloads about where compiled code spends its time. */
import * as z from "zod";
import { common, record, timing } from "./measurements.js";
import { pane, position } from "./text.js";

const machineLoop = z.object({
  label: z.string(),
  /** The loop of the source that it stands for, such as `line 4`, and which version of it this is. */
  place: z.string(),
  version: z.string(),
  instructions: z.int(),
  isHot: z.boolean(),
  /** In one call, and its share of all the instructions that the call runs. */
  trips: z.number().optional(),
  share: z.number().optional(),
  /** What llvm-mca says: the cycles of a trip, and those for which each port is busy. */
  cycles: z.number().optional(),
  ports: z.array(z.object({ name: z.string(), cycles: z.number() })).optional(),
});

/** `%asm`: the source and its assembly. The items of both panes are lines of the source. */
export const asmPayload = z.object({
  ...common,
  panes: z.tuple([pane, pane]),
  loops: z.array(machineLoop),
  /** Cycles for each iteration of the loop that `timings` names, or else of the hot loop's source, by who says so. */
  estimates: z.array(z.object({ by: z.string(), cycles: z.number(), basis: z.string() })),
  /** One call, the busiest loop in the hot loop's source with its iterations, and one cycle of the processor. */
  timings: z
    .object({ call: timing, loop: z.string().optional(), iterations: z.number(), cycle: z.number() })
    .optional(),
  record: record.optional(),
});

const profiledLoop = z.object({
  function: z.string(),
  at: position,
  file: z.string().optional(),
  /** Its first line. */
  text: z.string(),
  vectorized: z.boolean(),
  verdict: z.string(),
  /** How often it started. Missing where only iterations were counted. */
  runs: z.number().optional(),
  versions: z.array(z.object({ name: z.string(), iterations: z.number() })),
});

/** `%profile`. The loops are in the order of the source, and the items of `source` are their positions. */
export const profilePayload = z
  .object({
    ...common,
    loops: z.array(profiledLoop),
    source: pane,
    /** Missing where no time could be measured. */
    timings: z
      .object({
        /** Of one call, or of the whole program. */
        nanoseconds: z.number(),
        /** In all, and in each version of each loop without its inner loops. */
        samples: z.number(),
        loops: z.array(z.array(z.number())),
        /** The time with the probes over that without, and its 95% interval. */
        overhead: timing.shape.ratio,
      })
      .optional(),
    record: record.optional(),
  })
  .refine(({ loops, timings }) => !timings || timings.loops.length === loops.length);

export type AsmPayload = z.infer<typeof asmPayload>;
export type ProfilePayload = z.infer<typeof profilePayload>;
