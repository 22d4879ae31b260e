import { checkAgainst, checkFunction, checkOutsideRun } from "../../src/api/check.js";
import { runOutside } from "../../src/api/outside-passes.js";
import { type CheckReport, detailsOf, faultsOf, headlineOf } from "../../src/check/report.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { compileInSandbox } from "../sandbox/index.js";
import { tableView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { Call, readSubject } from "../workspace/subject.js";

export default async function check(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const at = operands.rest;
  const asRead = await readSubject(invocation);
  const { emulated, note } = await asRead.siteFor(options.tuning(), options.chosenBackend ?? "native");
  const subject = await asRead.on(emulated, workspace.state);
  const args = operands.sees("(") ? Call.read(subject, at, invocation).inputs().args : undefined;
  const rewrite = operands.atEnd ? undefined : await (await readSubject(invocation)).on(emulated, workspace.state);
  operands.expectEnd();

  const { module, name } = subject;
  // Each backend has its own target, unless one is asked for.
  const { target } = options;
  const settings = {
    ...options.tuning(),
    target,
    backend: options.chosenBackend,
    emulated,
    note,
    args,
    compileNative: compileInSandbox,
  };
  const show = (report: CheckReport, headline = headlineOf(report)): void => {
    const faults = faultsOf(report);
    if (faults.length > 0) throw new DiagnosticError(faults);
    workspace.show(tableView({ title: headline, columns: ["", "finding"], rows: detailsOf(report), notes: [] }));
  };
  if (rewrite) return show(await checkAgainst([module, name], [rewrite.module, rewrite.name], settings));
  const { origin } = subject.unit;
  if (origin?.name === name) {
    const run = await runOutside(origin.tool, origin.pipeline, origin.input, workspace.location);
    const report = await checkOutsideRun(origin.tool, run, name, settings);
    show(report, headlineOf(report).replace("no pass", `no pass of ${origin.tool}`));
  }
  show(await checkFunction(module, name, settings));
}
