/** `lanebook draw` */

import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { OptionError } from "../../src/api/choices.js";
import { expose } from "../../src/api/emit.js";
import { machineToReadFor } from "../../src/api/machines.js";
import { symbolIn } from "../../src/api/source-names.js";
import { definedFunctions, symbolName } from "../../src/ir/symbols.js";
import { findFunction } from "../../src/runtime/signature.js";
import type { Plan } from "../../src/vectorizer/plan/plan.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { cfgView, regionsView, vplanView } from "../views/index.js";
import { summarize } from "../views/loops.js";
import { InputError } from "./errors.js";
import { type CompilerFlags, type Input, optimizeAndWarn, readInput, readModule, writeText } from "./input.js";

interface DrawFlags extends CompilerFlags {
  readonly view: "cfg" | "regions" | "vplan";
  readonly function?: string;
}

async function firstPlan(input: Input, named: string | undefined, flags: DrawFlags): Promise<Plan> {
  if (input.kind === "vplan") {
    const plans = parsePlans(input.source);
    if (plans.length > 1) console.error(`lanebook: drew the first of ${plans.length} plans; %load shows them all`);
    return plans[0];
  }
  const module = await readModule(input, machineToReadFor(flags));
  const name = named && symbolIn(module, named);
  if (name !== undefined) expose(module, name);
  const loops = optimizeAndWarn(module, flags, "plans").loops.filter(
    (loop) => name === undefined || loop.function === name,
  );
  const record = loops.find((loop) => loop.plan)?.plan;
  if (record) return record.plan;
  const reasons = loops.map((loop) => `\n  @${loop.function}, line ${loop.location.line}: ${summarize(loop)}`);
  throw new InputError(`no loop has a plan to draw${reasons.join("")}`);
}

async function picture(input: Input, flags: DrawFlags): Promise<MimeBundle> {
  const named = flags.function;
  if (flags.view === "vplan") {
    const plan = await firstPlan(input, named, flags);
    return vplanView(plan.title, [{ title: plan.title, plan }]);
  }
  if (input.kind === "vplan") throw new OptionError("a VPlan dump is drawn with --view vplan");
  const module = await readModule(input, machineToReadFor(flags));
  const name = named ? symbolIn(module, named) : definedFunctions(module).map(symbolName).at(0);
  if (name === undefined) throw new InputError(`${input.source.name} defines no function`);
  if (flags.passes) {
    expose(module, name);
    optimizeAndWarn(module, flags);
  }
  const fn = findFunction(module, name);
  return flags.view === "regions"
    ? regionsView(fn, {})
    : cfgView(fn, { language: input.kind === "mlir" ? "mlir" : "llvm" });
}

export async function draw(file: string, flags: DrawFlags): Promise<void> {
  const bundle = await picture(await readInput(file, flags), flags);
  await writeText(String(bundle["image/svg+xml"]), flags);
}
