/** Payloads that come from running a function. */
import * as z from "zod";

const common = { version: z.literal(1), title: z.string(), notes: z.array(z.string()) };

/** What it takes to repeat a measurement. */
const record = z.object({
  cpu: z.string(),
  node: z.string(),
  lanebook: z.string(),
  clang: z.string().optional(),
  target: z.string(),
  pipeline: z.array(z.string()),
  seeds: z.record(z.string(), z.number()),
  irHash: z.string(),
});

/** Nanoseconds for each call. `ratio` is the speedup over the scalar code of that backend, with its 95% interval. */
const timing = z.object({
  median: z.number(),
  q1: z.number(),
  q3: z.number(),
  ratio: z.object({ value: z.number(), low: z.number(), high: z.number(), withinNoise: z.boolean() }).optional(),
});

/** Whatever varies from run to run is under `timings`, which has one entry for each row or point. */
const measured = { ...common, record, timings: z.array(timing) };

/** `%bench`. `elements` and `bytes` are those of one call. */
export const benchPayload = z
  .object({
    ...measured,
    elements: z.number(),
    bytes: z.number(),
    rows: z.array(z.object({ backend: z.string(), variant: z.string(), verdict: z.string() })),
  })
  .refine(({ rows, timings }) => rows.length === timings.length);

/** `%sweep`. `predicted` is the cost model's speedup over scalar code, and `chosen` marks its pick. */
export const sweepPayload = z
  .object({
    ...measured,
    backend: z.string(),
    axis: z.string(),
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
  })
  .refine(({ points, timings }) => points.length === timings.length);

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
export type Timing = z.infer<typeof timing>;
export type BenchPayload = z.infer<typeof benchPayload>;
export type SweepPayload = z.infer<typeof sweepPayload>;
export type LanesPayload = z.infer<typeof lanesPayload>;
