import type { Processor } from "../host/host.js";
import { host } from "../host/index.js";
import { neon } from "./arm.js";
import type { Target, TargetFamily, TargetName } from "./target.js";
import { wasm } from "./wasm.js";
import { avx2, avx512, sse } from "./x86.js";

/** Of one architecture, the later has more. */
const families: readonly TargetFamily[] = [wasm, sse, avx2, avx512, neon];

function onCpu({ cpus, ...family }: TargetFamily, model = ""): Target {
  return { ...family, cpu: cpus.findLast(({ models }) => models.test(model)) ?? cpus[0] };
}

export const targets = Object.fromEntries(families.map((family) => [family.name, onCpu(family)])) as Record<
  TargetName,
  Target
>;

/** Undefined for an architecture that has no target. */
export function targetFor({ architecture, features, model }: Processor): Target | undefined {
  const runsThere = (family: TargetFamily): boolean =>
    family.triple.startsWith(architecture) && family.features.every((feature) => features.has(feature));
  const family = families.findLast(runsThere);
  return family && onCpu(family, model);
}

/** The target of the native backend. */
export const hostTarget = (processor = host.processor()): Target => targetFor(processor) ?? targets.wasm;
