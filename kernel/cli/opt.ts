/** `lanebook opt` */

import { type Format, OptionError, targetOfFormat } from "../../src/api/choices.js";
import { emitPlans, emitText } from "../../src/api/emit.js";
import { isSourceLanguage } from "../../src/api/languages.js";
import { passOptions, resolvePasses } from "../../src/api/optimize.js";
import { readAsWritten } from "../../src/api/read.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { printPlan } from "../../src/vectorizer/text/print.js";
import {
  type CompilerFlags,
  type Input,
  optimizeAndWarn,
  readForMachine,
  readInput,
  readModule,
  warn,
  warnOfOtherTriple,
  writeText,
} from "./input.js";

interface OptFlags extends CompilerFlags {
  readonly emit?: Format | "c" | "vplan";
  readonly splitInputFile?: boolean;
}

const SPLIT_MARKER = "// -----";

async function split({ source, kind }: Input): Promise<Input[]> {
  const { splitMlir } = await import("../../src/syntax/mlir/index.js");
  return splitMlir(source).map((part) => ({ source: part, kind }));
}

async function translate(input: Input, flags: OptFlags): Promise<string> {
  const { emit = isSourceLanguage(input.kind) ? "llvm" : input.kind } = flags;
  if (input.kind === "vplan") {
    if (emit !== "vplan") throw new OptionError("a VPlan dump can only be printed as a VPlan");
    const { parsePlans } = await import("../../src/vectorizer/text/parse.js");
    return parsePlans(input.source)
      .map((plan) => printPlan(plan))
      .join("\n");
  }
  const isUntouched = input.kind === "mlir" && emit === "mlir" && resolvePasses(flags.passes).length === 0;
  const asWritten = (isUntouched && (await readAsWritten(input.source))) || undefined;
  // Wasm and portable C are for no one machine.
  const isPortable = emit === "wat" || emit === "c";
  const { module, machine } =
    asWritten || isPortable ? { module: asWritten ?? (await readModule(input)) } : await readForMachine(input, flags);
  if (emit === "c") {
    const { text, warnings } = await (await import("../../src/api/emit-c.js")).emitC(module, flags);
    warnings.forEach(warn);
    return text;
  }
  if (emit === "asm") warnOfOtherTriple(module, flags, machine);
  const target = flags.target ?? machine?.name ?? (emit === "vplan" ? undefined : targetOfFormat(emit));
  const { loops } = optimizeAndWarn(module, { ...flags, target }, emit === "vplan" ? "plans" : "code");
  return emit === "vplan"
    ? emitPlans(loops)
    : emitText(module, emit, { target: passOptions({ target }, module).target, machine });
}

export async function opt(file: string, flags: OptFlags): Promise<void> {
  const input = await readInput(file, flags);
  const outputs: string[] = [];
  const faults: DiagnosticError[] = [];
  for (const part of flags.splitInputFile ? await split(input) : [input]) {
    try {
      outputs.push((await translate(part, flags)).trimEnd());
    } catch (error) {
      if (!(error instanceof DiagnosticError)) throw error;
      faults.push(error);
    }
  }
  if (outputs.length > 0) await writeText(outputs.join(`\n\n${SPLIT_MARKER}\n`), flags);
  if (faults.length > 0) throw new DiagnosticError(faults.flatMap((fault) => fault.diagnostics));
}
