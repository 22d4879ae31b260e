import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { locate } from "../language/cursor.js";
import { fragmentText } from "../language/state.js";
import type { Invocation } from "../workspace/invocation.js";
import { Call, readSubject } from "../workspace/subject.js";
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
  const at = operands.rest;
  const subject = await readSubject(invocation);
  if (!operands.sees("(")) return judgeCode(subject, invocation);
  const call = new Call(subject, at, invocation);
  return operands.take("speedup") ? judgeSpeed(call, claim, invocation) : judgeCall(call, invocation);
}

export default async function expect(invocation: Invocation): Promise<void> {
  const { at, operands, workspace } = invocation;
  const claim = fragmentText({ ...at, start: operands.rest.start });
  const { holds, found, isAboutSpeed } = await judge(claim, invocation);
  const diagnostic = { message: `expected ${claim}, but ${found}`, location: locate(at) };
  if (holds) {
    // A measurement has shown itself, and whether it holds is no part of a notebook's repeatable text.
    if (!isAboutSpeed) workspace.print(`holds: ${claim}\n`);
  } else if (isAboutSpeed && process.env.LANEBOOK_SPEED === "report") {
    workspace.warn({ severity: "warning", ...diagnostic });
  } else {
    throw new FailedExpectation([{ severity: "error", ...diagnostic }]);
  }
}
