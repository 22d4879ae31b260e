/** Payloads that come from running a function. */
import * as z from "zod";

export const common = { version: z.literal(1), title: z.string(), notes: z.array(z.string()) };

/** What it takes to repeat a measurement. */
export const record = z.object({
  cpu: z.string(),
  /** Empty in a browser. */
  node: z.string(),
  browser: z.string().optional(),
  /** How the times were taken, where the clock or the engine asks for another method than Node's. */
  timer: z.string().optional(),
  lanebook: z.string(),
  clang: z.string().optional(),
  target: z.string(),
  pipeline: z.array(z.string()),
  seeds: z.record(z.string(), z.number()),
  irHash: z.string(),
  clangPath: z.string().optional(),
  /** The operating system and the architecture. */
  platform: z.string().optional(),
  /** The variables that were set, of those that change what is compiled or how it runs. */
  environment: z.record(z.string(), z.string()).optional(),
  /** Where the cost model's table for each target comes from. */
  costs: z.string().optional(),
  /** Those for data, the smallest first. */
  caches: z.array(z.object({ name: z.string(), bytes: z.number() })).optional(),
  /** The versions of the compilers that have a row, other than `clang`. */
  compilers: z.array(z.string()).optional(),
});

/** What one row measured, and how it was compiled. An option that is missing was left to Lanebook. */
const setup = z.object({
  call: z.string(),
  /** Their values, or for arrays their types and shapes. */
  arguments: z.array(z.string()),
  /** The recipe of each name that the arguments use. */
  bindings: z.record(z.string(), z.string()),
  elements: z.number(),
  bytes: z.number(),
  /** The variant that its speedup is over. */
  baseline: z.string().optional(),
  /** Missing for clang's own code, which no option of Lanebook's changes. */
  target: z.string().optional(),
  vf: z.number().optional(),
  uf: z.number().optional(),
  aliasChecks: z.string().optional(),
  /** What clang was given, natively. */
  flags: z.array(z.string()).optional(),
  /** Those that the source was read with. */
  sourceFlags: z.array(z.string()).optional(),
  /** Where it is not the record's. */
  pipeline: z.array(z.string()).optional(),
  /** Of the iterations of innermost loops, the share that vector loops did. Only where a loop was vectorized. */
  vectorShare: z.number().optional(),
  /** Why the time is not what it seems. */
  warnings: z.array(z.string()),
});

/** Nanoseconds for each call. `ratio` is the speedup over the row's baseline, with its 95% interval. */
export const timing = z.object({
  median: z.number(),
  q1: z.number(),
  q3: z.number(),
  ratio: z.object({ value: z.number(), low: z.number(), high: z.number(), withinNoise: z.boolean() }).optional(),
});

/** Whatever varies from run to run is under `timings`, which, like `setups`, has one entry for each row or point. */
const measured = { ...common, record, timings: z.array(timing), setups: z.array(setup).optional() };

/** `%bench`. `elements` and `bytes` are those of one call. */
export const benchPayload = z
  .object({
    ...measured,
    elements: z.number(),
    bytes: z.number(),
    rows: z.array(z.object({ backend: z.string(), variant: z.string(), verdict: z.string() })),
  })
  .refine(({ rows, timings }) => rows.length === timings.length);

/** `%sweep`. `predicted` is the speedup by the cost model or by a simulation, and `chosen` marks the cost model's pick. */
export const sweepPayload = z
  .object({
    ...measured,
    backend: z.string(),
    axis: z.string(),
    /** The series that the speedups are over, unless it is the scalar code. */
    baseline: z.string().optional(),
    points: z.array(
      z.object({
        x: z.number(),
        series: z.string(),
        elements: z.number(),
        predicted: z.number().optional(),
        chosen: z.boolean(),
        note: z.string().optional(),
      }),
    ),
    /** The points that were asked for, but that the loop cannot have. */
    omitted: z.array(z.object({ x: z.number(), series: z.string(), reason: z.string() })).optional(),
  })
  .refine(({ points, timings }) => points.length === timings.length);

/** `%roofline`. `timings` has an entry for each row, and then one for each roof. */
export const rooflinePayload = z
  .object({
    ...measured,
    backend: z.string(),
    rows: z.array(
      z.object({
        variant: z.string(),
        verdict: z.string(),
        /** In one call: the operations on the type that has the most, and the bytes that it loads and stores. */
        operations: z.number(),
        bytes: z.number(),
        /** The bytes of the cache lines that it touches. */
        footprint: z.number(),
        /** The names of its roofs: the peak for its type, and the level of memory that holds its data. */
        peak: z.string(),
        level: z.string(),
      }),
    ),
    /** Loops that run at a limit, and the operations or bytes of each. Of two with one name, the faster counts. */
    roofs: z.array(z.object({ kind: z.enum(["peak", "bandwidth"]), name: z.string(), amount: z.number() })),
  })
  .refine(({ rows, roofs, timings }) => rows.length + roofs.length === timings.length);

/** `%lanes`: one vector iteration. A `uniform` or `scalar` row may hold one value for all lanes. */
export const lanesPayload = z.object({
  ...common,
  lanes: z.int().min(1).max(1024),
  rows: z.array(
    z.object({
      text: z.string(),
      form: z.enum(["vector", "uniform", "scalar", "mask"]),
      values: z.array(z.string()),
      /** False for each lane that is masked off. */
      active: z.array(z.boolean()).optional(),
      line: z.int().optional(),
    }),
  ),
});

export type RunRecord = z.infer<typeof record>;
export type Setup = z.infer<typeof setup>;
export type Timing = z.infer<typeof timing>;
export type BenchPayload = z.infer<typeof benchPayload>;
export type SweepPayload = z.infer<typeof sweepPayload>;
export type LanesPayload = z.infer<typeof lanesPayload>;
export type RooflinePayload = z.infer<typeof rooflinePayload>;
