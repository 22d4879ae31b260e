import { lower } from "../../src/api/emit.js";
import { Interpreter } from "../../src/backends/interpreter/index.js";
import type { Operation } from "../../src/ir/operation.js";
import { linkLibc } from "../../src/runtime/libc/index.js";
import { cfgView } from "../views/index.js";
import type { Watchers } from "../views/run-counts.js";
import type { Invocation } from "../workspace/invocation.js";
import { Call, readSubject } from "../workspace/subject.js";
import { titleAfter } from "./ir.js";

/** Makes the call on the interpreter, so that the view can count how often each block and edge runs. */
function tracer(call: Call) {
  return async (module: Operation, watchers: Watchers): Promise<void> => {
    await linkLibc(module, "interp");
    const interpreter = new Interpreter(lower(module, "interp"), { ...watchers, write: () => {} });
    interpreter.call(call.subject.name, call.inputs().args);
  };
}

export default async function cfg(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const at = operands.rest;
  const subject = await readSubject(invocation);
  const run = operands.sees("(") ? tracer(Call.read(subject, at, invocation)) : undefined;
  operands.expectEnd();
  const after = options.text("after") ?? "none";
  const { fn } = subject.optimize(options.tuning(), { after });
  workspace.show(await cfgView(fn, { language: subject.language, title: titleAfter(subject, after), run }));
}
