import { host } from "../../src/host/index.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { locate } from "../language/cursor.js";
import { fragmentText } from "../language/state.js";
import { readContender } from "../workspace/contenders.js";
import type { Invocation } from "../workspace/invocation.js";
import { judgeCall } from "./claims/calls.js";
import { type Finding, readText } from "./claims/claim.js";
import { judgeCode } from "./claims/loops.js";
import { judgeSpeed } from "./claims/speed.js";

class FailedExpectation extends DiagnosticError {
  override readonly name = "FailedExpectation";
}

function judgeError({ operands, previousError, workspace }: Invocation): Finding {
  const wanted = readText(operands);
  if (!previousError) return { holds: false, found: "nothing just before it in the cell failed" };
  workspace.print(`${previousError.message}\n`);
  const holds = previousError.diagnostics.some(({ message }) => message.includes(wanted));
  return { holds, found: `the error is '${previousError.diagnostics[0].message}'` };
}

async function judge(claim: string, invocation: Invocation): Promise<Finding> {
  const { operands } = invocation;
  if (operands.take("error")) return judgeError(invocation);
  if (operands.atEnd) operands.fail("expected a claim, such as '@f vectorized'; %help expect lists the kinds");
  const written = await readContender(invocation);
  const [named, second] = invocation.options.compilers ?? [];
  if (second) operands.fail("a claim is about one compiler");
  const contender = { ...written, compiler: written.compiler ?? named };
  const { call, hasArguments, compiler, options } = contender;
  const own = { ...invocation, options };
  const comparisons = () => import("./claims/comparisons.js");
  if (operands.take("same as")) return (await comparisons()).judgeDifference(contender, true, invocation);
  if (operands.take("differs from")) return (await comparisons()).judgeDifference(contender, false, invocation);
  if (!hasArguments)
    return compiler ? (await comparisons()).judgeOtherCompiler(contender, own) : judgeCode(call.subject, own);
  if (operands.take("speedup")) return judgeSpeed(contender, claim, invocation);
  if (compiler) operands.fail(`of a call that ${compiler} compiles, only a speedup can be claimed`);
  if (operands.take("line")) return (await comparisons()).judgeProfile(contender, own);
  if (operands.take("roofline")) return (await comparisons()).judgeRoofline(contender, own);
  const amount = (["operations", "bytes"] as const).find((word) => operands.take(word));
  return amount ? (await comparisons()).judgeWork(contender, amount, own) : judgeCall(call, own);
}

export default async function expect(invocation: Invocation): Promise<void> {
  const { at, operands, workspace } = invocation;
  const claim = fragmentText({ ...at, start: operands.rest.start });
  const { holds, found, isAboutSpeed } = await judge(claim, invocation);
  const diagnostic = { message: `expected ${claim}, but ${found}`, location: locate(at) };
  if (holds) {
    // A measurement has shown itself, and whether it holds is no part of a notebook's repeatable text.
    if (!isAboutSpeed) workspace.print(`holds: ${claim}\n`);
  } else if (isAboutSpeed && host.variable("LANEBOOK_SPEED") === "report") {
    workspace.warn({ severity: "warning", ...diagnostic });
  } else {
    throw new FailedExpectation([{ severity: "error", ...diagnostic }]);
  }
}
