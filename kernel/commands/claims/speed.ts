/** Claims about a speedup: over the scalar code, over another compiler's, or over another call. The median ratio decides. */
import { DiagnosticError, required } from "../../../src/ir/diagnostics.js";
import { reasonOf } from "../../measure/line-up.js";
import { type Entry, withTrial } from "../../measure/trial.js";
import { type Contender, readContender, rivalsOf } from "../../workspace/contenders.js";
import type { Invocation } from "../../workspace/invocation.js";
import { trialView } from "../bench.js";
import { type Finding, readBound } from "./claim.js";

const spelled = ({ call, set }: Contender): string => (set ? `${call.text} {${set}}` : call.text);

async function readRival(own: Contender, invocation: Invocation): Promise<Contender> {
  const { operands } = invocation;
  if (!operands.take("over") || operands.take("scalar"))
    return { ...own, name: "scalar", compiler: undefined, isScalar: true };
  if (operands.sees("@")) {
    const other = await readContender(invocation);
    return { ...other, name: spelled(other) };
  }
  const name =
    operands.string() ?? operands.match(/[\w./+-]+/y) ?? operands.fail("expected scalar, a compiler or a call");
  return { ...rivalsOf([own], [name])[0], name };
}

export async function judgeSpeed(own: Contender, claim: string, invocation: Invocation): Promise<Finding> {
  const rival = await readRival(own, invocation);
  const isWithin = readBound(invocation);
  const backendOf = ({ options }: Contender) => (own.compiler || rival.compiler ? "native" : options.backend);
  const isSameCall = rival.call === own.call;
  const progress = invocation.workspace.progress();

  return withTrial(progress, async (trial) => {
    const name = isSameCall ? (own.compiler ?? "lanebook") : spelled(own);
    const ours = await trial.compileContender({ ...own, name }, backendOf(own));
    let baseline: Entry;
    try {
      baseline = trial.add(await trial.compileContender(rival, backendOf(rival)));
    } catch (error) {
      if (!rival.compiler || !(error instanceof DiagnosticError)) throw error;
      const found = `there is no row for ${rival.compiler}: ${reasonOf(error)}`;
      progress.finish({ "text/plain": `expected: ${claim}\n${found}` });
      return { holds: false, found, isAboutSpeed: true };
    }
    const { reach } = trial.add(ours, { baseline, agreement: isSameCall ? "required" : "ignored" });
    const entries = trial.time();
    progress.finish(await trialView(`expected: ${claim}`, { entries, notes: [] }));

    const ratio = required(entries[1].timing.ratio, "ratio");
    const [value, low, high] = [ratio.value, ratio.low, ratio.high].map((number) => number.toFixed(2));
    const found = [`it is ${value} (${low} to ${high})`, ...(reach?.warnings ?? [])].join("; ");
    return { holds: isWithin(ratio.value), found, isAboutSpeed: true };
  });
}
