import { type Format, formats, targetOfFormat } from "../../src/api/choices.js";
import { emitPlans, emitText } from "../../src/api/emit.js";
import { passesUpTo, passOptions, resolvePasses } from "../../src/api/optimize.js";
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
  const target = language === "vplan" ? undefined : targetOfFormat(language);
  const tuning = options.tuning(target);
  const { module, remarks } = subject.optimize(tuning, { after: options.text("after") });
  const text =
    language === "vplan"
      ? emitPlans(remarks.loops)
      : await emitText(module, language, passOptions(tuning, module).target);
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
