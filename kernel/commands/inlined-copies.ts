/** Notes for `%why` on a loop whose inlined copies fare differently. A command sees a function without its callers. */
import { expose } from "../../src/api/emit.js";
import { examineLoops } from "../../src/api/explain.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import { referencedSymbols } from "../../src/dialects/llvm/constants.js";
import { stringAttr } from "../../src/ir/attributes.js";
import { cloneOp } from "../../src/ir/clone.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { reachable } from "../../src/ir/lists.js";
import { symbolTable } from "../../src/ir/symbols.js";
import type { LoopVerdict, Remark } from "../../src/passes/remarks.js";
import type { SessionState } from "../language/state.js";
import { summarize } from "../views/loops.js";
import { link } from "../workspace/link.js";
import type { Subject } from "../workspace/subject.js";
import { parseUnit } from "../workspace/units.js";

function remarkOn({ id, location }: LoopVerdict, message: string): Remark {
  return { pass: "inline", kind: "applied", code: "inlined-copies", message, location, loop: id };
}

/** Of the subject's own loops, in their order. There are none if nothing in its cell or file calls it. */
async function verdictsWithCallers(
  subject: Subject,
  tuning: OptimizeOptions,
  state: SessionState,
): Promise<LoopVerdict[]> {
  // It was translated anew for another machine, and its callers were not.
  if (!state.units.includes(subject.unit)) return [];
  const unit = await parseUnit(subject.unit, state);
  const functions = subject.unit.symbols.flatMap(({ name, isFunction }) => {
    const op = unit.symbols.get(name);
    return isFunction && op ? { name, op, callees: new Set(referencedSymbols(op)) } : [];
  });
  const own = functions.filter(({ name }) => name === subject.name);
  const family = [...reachable(own, ({ name }) => functions.filter(({ callees }) => callees.has(name)))];
  if (family.length < 2) return [];
  try {
    const module = await link(
      state,
      unit,
      family.map(({ op }) => op),
    );
    for (const { name } of family) expose(module, name);
    return examineLoops(module, tuning).loops.filter((loop) => loop.function === subject.name);
  } catch (error) {
    // A fault in a caller is no reason to leave the subject unexplained.
    if (error instanceof DiagnosticError) return [];
    throw error;
  }
}

/** One for each loop of the subject that has another verdict with its callers. `loops` are all those of its module. */
export async function remarksOnCallers(
  subject: Subject,
  loops: readonly LoopVerdict[],
  tuning: OptimizeOptions,
  state: SessionState,
): Promise<Remark[]> {
  const own = loops.filter((loop) => loop.function === subject.name);
  const together = own.length > 0 ? await verdictsWithCallers(subject, tuning, state) : [];
  return together.flatMap((verdict, index): Remark | [] => {
    if (summarize(verdict) === summarize(own[index])) return [];
    return remarkOn(own[index], `with the copies that its callers inline: ${summarize(verdict)}`);
  });
}

/** A verdict describes a vectorized copy if there is one, so it does not say why the subject's own copy stays scalar. */
export function remarksOnOwnCopies(subject: Subject, loops: readonly LoopVerdict[], tuning: OptimizeOptions): Remark[] {
  const scalarHere = loops.filter(
    ({ vectorized, host, copies }) =>
      vectorized && host !== subject.name && copies.some((copy) => copy.function === subject.name && !copy.vectorized),
  );
  if (scalarHere.length === 0) return [];
  // Private callees are dropped once they are inlined, and their copies with them.
  const module = cloneOp(subject.module);
  for (const [name, op] of symbolTable(module)) {
    if (op.has("function") && name !== subject.name) op.attributes.set("sym_visibility", stringAttr("private"));
  }
  const alone = examineLoops(module, tuning).loops;
  return scalarHere.flatMap(({ id }) =>
    alone[id].vectorized ? [] : remarkOn(alone[id], `the copy in @${subject.name} is ${summarize(alone[id])}`),
  );
}
