import { type Format, formats, targetOfFormat } from "../../src/api/choices.js";
import { emitPlans, emitText } from "../../src/api/emit.js";
import { adoptOwnMachine, namedMachine } from "../../src/api/machines.js";
import { passesUpTo, passOptions, resolvePasses } from "../../src/api/optimize.js";
import { cloneOp } from "../../src/ir/clone.js";
import { checkLimit } from "../../src/ir/limits.js";
import { listingView } from "../views/index.js";
import type { Invocation, Options } from "../workspace/invocation.js";
import { readOnlySubject, type Subject } from "../workspace/subject.js";

/** The code as `--after` and `--as` ask for it. */
export async function listing(
  subject: Subject,
  options: Options,
  language = options.choice("as", [...formats, "c", "vplan"] as const) ?? subject.language,
): Promise<{ language: Format | "c" | "vplan"; text: string }> {
  if (language === "c") {
    const tuning = options.tuning("native");
    const passes = passesUpTo(resolvePasses(tuning.passes), options.text("after") ?? "all");
    const { emitC } = await import("../../src/api/emit-c.js");
    return { language, text: (await emitC(subject.module, { ...tuning, passes }, subject.name)).text };
  }
  const asked = options.tuning(language === "vplan" ? undefined : targetOfFormat(language));
  const named = language === "wat" ? undefined : namedMachine(asked);
  const read = await subject.on(named, options.state);
  const input = cloneOp(read.module);
  const isLeftToInput = language !== "wat" && options.target === undefined && options.chosenBackend === undefined;
  const machine = isLeftToInput ? adoptOwnMachine(input, subject.unit.language) : named;
  const tuning = { ...asked, target: machine?.name ?? asked.target };
  const { module, remarks } = read.optimize(tuning, { after: options.text("after"), module: input });
  const text =
    language === "vplan"
      ? emitPlans(remarks.loops)
      : await emitText(module, language, { target: passOptions(tuning, module).target, machine });
  return { language, text };
}

export function titleAfter(subject: Subject, after: string): string {
  const stages: Record<string, string | undefined> = { none: "as read", all: "after the pipeline" };
  return `@${subject.name} ${stages[after] ?? `after ${after}`}`;
}

export default async function ir(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const subject = await readOnlySubject(invocation);
  const { language, text } = await listing(subject, options);
  checkLimit("outputSize", text.length, workspace.location);
  workspace.show(listingView({ title: titleAfter(subject, options.text("after") ?? "all"), language, text }));
}
