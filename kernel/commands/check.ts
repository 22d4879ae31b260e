import { checkAgainst, checkFunction } from "../../src/api/check.js";
import { targetNames } from "../../src/api/choices.js";
import { detailsOf, faultsOf, headlineOf } from "../../src/check/report.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { compileInSandbox } from "../sandbox/index.js";
import { tableView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { Call, readSubject } from "../workspace/subject.js";

export default async function check(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const at = operands.rest;
  const subject = await readSubject(invocation);
  const args = operands.sees("(") ? new Call(subject, at, invocation).inputs().args : undefined;
  const rewrite = operands.atEnd ? undefined : await readSubject(invocation);
  operands.expectEnd();

  const { module, name } = subject;
  // Each backend has its own target, unless one is asked for.
  const target = options.choice("target", targetNames);
  const settings = {
    ...options.tuning(),
    target,
    backend: options.chosenBackend,
    args,
    compileNative: compileInSandbox,
  };
  const report = rewrite
    ? await checkAgainst([module, name], [rewrite.module, rewrite.name], settings)
    : await checkFunction(module, name, settings);
  const faults = faultsOf(report);
  if (faults.length > 0) throw new DiagnosticError(faults);
  workspace.show(
    tableView({ title: headlineOf(report), columns: ["", "finding"], rows: detailsOf(report), notes: [] }),
  );
}
