/** A command sees a function without its callers. The verdict of its cell or file also covers the copies that they inlined. */
import { expose } from "../../src/api/emit.js";
import { examineLoops } from "../../src/api/explain.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import { referencedSymbols } from "../../src/dialects/llvm/constants.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { reachable } from "../../src/ir/lists.js";
import type { LoopVerdict, Remark } from "../../src/passes/remarks.js";
import type { SessionState } from "../language/state.js";
import { summarize } from "../views/loops.js";
import { link } from "../workspace/link.js";
import type { Subject } from "../workspace/subject.js";
import { parseUnit } from "../workspace/units.js";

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
    const { id, location } = own[index];
    if (summarize(verdict) === summarize(own[index])) return [];
    const message = `with the copies that its callers inline: ${summarize(verdict)}`;
    return { pass: "inline", kind: "applied", code: "inlined-copies", message, location, loop: id };
  });
}
