/** Each command of `language/command-table.ts` is loaded when it is first used. */
import type { Command } from "../workspace/invocation.js";

export const loaders: Record<string, () => Promise<{ default: Command }>> = {
  run: () => import("./run.js"),
  ir: () => import("./ir.js"),
  passes: () => import("./passes.js"),
  cfg: () => import("./cfg.js"),
  regions: () => import("./regions.js"),
  vplan: () => import("./vplan.js"),
  why: () => import("./why.js"),
  deps: () => import("./deps.js"),
  hints: () => import("./hints.js"),
  gep: () => import("./gep.js"),
  lanes: () => import("./lanes.js"),
  bench: () => import("./bench.js"),
  sweep: () => import("./sweep.js"),
  check: () => import("./check.js"),
  expect: () => import("./expect.js"),
  pipeline: () => import("./pipeline.js"),
  backend: () => import("./backend.js"),
  load: () => import("./load.js"),
  project: () => import("./project.js"),
  help: () => import("./help.js"),
};
