import type { Processor } from "../host/host.js";
import { host } from "../host/index.js";
import { neon, sve } from "./arm.js";
import { calibrated } from "./calibration.js";
import { rvv } from "./riscv.js";
import type { Target, TargetFamily, TargetName } from "./target.js";
import { wasm } from "./wasm.js";
import { avx2, avx512, sse } from "./x86.js";

/** Of one architecture, the later has more. */
const families: readonly TargetFamily[] = [wasm, sse, avx2, avx512, neon, sve, rvv];

function onCpu({ cpus, ...family }: TargetFamily, model = ""): Target {
  return { ...family, cpu: cpus.findLast(({ models }) => models.test(model)) ?? cpus[0] };
}

export const targets = Object.fromEntries(families.map((family) => [family.name, onCpu(family)])) as Record<
  TargetName,
  Target
>;

/** The target with the costs of a processor, by the name that clang has for it. */
export function targetOnCpu(name: TargetName, cpuName: string): Target {
  const [family] = families.filter((each) => each.name === name);
  return { ...onCpu(family, cpuName), cpuName };
}

/** As the first part of a triple spells it. */
export const architectureOf = (triple: string): string => triple.split("-")[0].replace(/^arm64$/, "aarch64");

/** Whether this machine cannot run code for the triple. */
export const isForeign = (triple: string): boolean => architectureOf(triple) !== host.processor().architecture;

/** Undefined for an architecture that has no target. */
export function targetFor({ architecture, features, model }: Processor): Target | undefined {
  const runsThere = (family: TargetFamily): boolean =>
    family.triple.startsWith(architecture) && family.features.every((feature) => features.has(feature));
  const family = families.findLast(runsThere);
  return family && onCpu(family, model);
}

export const builtInHostTarget = (processor = host.processor()): Target => targetFor(processor) ?? targets.wasm;

/** The target of the native backend. */
export const hostTarget = (processor?: Processor): Target => calibrated(builtInHostTarget(processor));
