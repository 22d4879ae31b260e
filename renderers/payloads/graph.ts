/** A graph that the kernel has laid out: a CFG, a region graph or a VPlan. Renderers only draw it. */
import { z } from "zod";
import { position } from "./text.js";

const box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

/** A run of text. `value` ties a definition to its uses. */
const span = z.object({ text: z.string(), value: z.string().optional(), defines: z.boolean().optional() });
const row = z.object({ spans: z.array(span), at: position.optional() });

const node = box.extend({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  rows: z.array(row),
  cluster: z.string().optional(),
});
const cluster = box.extend({ id: z.string(), kind: z.string(), title: z.string(), cluster: z.string().optional() });
const edge = z.object({
  id: z.string(),
  kind: z.string(),
  from: z.string(),
  to: z.string(),
  points: z.array(z.tuple([z.number(), z.number()])),
  label: box.extend({ text: z.string() }).optional(),
});

const layout = z.object({
  width: z.number(),
  height: z.number(),
  nodes: z.array(node),
  clusters: z.array(cluster),
  edges: z.array(edge),
});

/** One picture. A payload with several, such as a plan after each transform, is stepped through. */
const frame = z.object({ title: z.string(), expanded: layout.optional(), collapsed: layout.optional() });

export const graphPayload = z.object({
  version: z.literal(1),
  view: z.enum(["cfg", "regions", "vplan"]),
  title: z.string(),
  frames: z.array(frame).min(1),
});

export type GraphLayout = z.infer<typeof layout>;
export type GraphPayload = z.infer<typeof graphPayload>;
