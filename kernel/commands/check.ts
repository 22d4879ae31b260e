import { checkRewrite } from "../../src/check/index.js";
import { detailsOf, faultsOf, headlineOf } from "../../src/check/report.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { checkFunction } from "../../src/library/check.js";
import { passOptions } from "../../src/library/optimize.js";
import { tableView } from "../views/index.js";
import type { Invocation } from "./invocation.js";
import { Call, readSubject } from "./subject.js";

export default async function check(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const at = operands.rest;
  const subject = await readSubject(invocation);
  const args = operands.sees("(") ? new Call(subject, at, invocation).inputs().args : undefined;
  const rewrite = operands.atEnd ? undefined : await readSubject(invocation);
  operands.expectEnd();

  const { module, name } = subject;
  const report = rewrite
    ? checkRewrite([module, name], [rewrite.module, rewrite.name], { ...passOptions(options.tuning()), args })
    : await checkFunction(module, name, { ...options.tuning(), backend: options.backend, args });
  const faults = faultsOf(report);
  if (faults.length > 0) throw new DiagnosticError(faults);
  workspace.show(
    tableView({ title: headlineOf(report), columns: ["", "finding"], rows: detailsOf(report), notes: [] }),
  );
}
