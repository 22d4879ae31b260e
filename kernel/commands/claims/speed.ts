/** Claims about a speedup: over the scalar code, over clang's, or over another call. The median ratio decides. */
import { required } from "../../../src/ir/diagnostics.js";
import { withTrial } from "../../measure/trial.js";
import { trialView } from "../bench.js";
import type { Invocation } from "../invocation.js";
import { type Call, readCall } from "../subject.js";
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
    const baseline = trial.add(await compileRival());
    const ours = await trial.compile(call, isSameCall ? "lanebook" : call.text, backend, tuning);
    trial.add(ours, { baseline, mustAgree: isSameCall });
    const timings = trial.time();
    progress.finish(trialView(trial, `expected: ${claim}`, timings));

    const ratio = required(timings[1].ratio, "ratio");
    const [value, low, high] = [ratio.value, ratio.low, ratio.high].map((number) => number.toFixed(2));
    return { holds: isWithin(ratio.value), found: `it is ${value} (${low} to ${high})`, isAboutSpeed: true };
  });
}
