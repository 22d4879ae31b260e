/** Claims about a speedup: over the scalar code, over clang's, or over another call. The median ratio decides. */
import { DiagnosticError, required } from "../../../src/ir/diagnostics.js";
import { type Entry, withTrial } from "../../measure/trial.js";
import type { Invocation } from "../../workspace/invocation.js";
import { type Call, readCall } from "../../workspace/subject.js";
import { reasonOf, trialView } from "../bench.js";
import { type Finding, readBound } from "./claim.js";

async function readRival(invocation: Invocation): Promise<Call | "scalar" | "clang"> {
  const { operands } = invocation;
  if (!operands.take("over")) return "scalar";
  return operands.sees("@") ? readCall(invocation) : operands.oneOf(["scalar", "clang"] as const);
}

export async function judgeSpeed(call: Call, claim: string, invocation: Invocation): Promise<Finding> {
  const { options, workspace } = invocation;
  const rival = await readRival(invocation);
  const isWithin = readBound(invocation);
  const backend = rival === "clang" ? "native" : options.backend;
  const tuning = options.tuning(backend);
  const isSameCall = typeof rival === "string";
  const progress = workspace.progress();

  return withTrial(progress, async (trial) => {
    const compileRival = () => {
      if (rival === "scalar") return trial.compileScalar(call, backend, tuning);
      return rival === "clang" ? trial.compileWithClang(call) : trial.compile(rival, rival.text, backend, tuning);
    };
    const ours = await trial.compile(call, isSameCall ? "lanebook" : call.text, backend, tuning);
    let baseline: Entry;
    try {
      baseline = trial.add(await compileRival());
    } catch (error) {
      if (rival !== "clang" || !(error instanceof DiagnosticError)) throw error;
      const found = `there is no row for clang: ${reasonOf(error)}`;
      progress.finish({ "text/plain": `expected: ${claim}\n${found}` });
      return { holds: false, found, isAboutSpeed: true };
    }
    const { reach } = trial.add(ours, { baseline, mustAgree: isSameCall });
    const entries = trial.time();
    progress.finish(await trialView(`expected: ${claim}`, { entries, notes: [] }));

    const ratio = required(entries[1].timing.ratio, "ratio");
    const [value, low, high] = [ratio.value, ratio.low, ratio.high].map((number) => number.toFixed(2));
    const found = [`it is ${value} (${low} to ${high})`, ...(reach?.warnings ?? [])].join("; ");
    return { holds: isWithin(ratio.value), found, isAboutSpeed: true };
  });
}
