/** Claims about what the passes decided, and about the code that they left. */
import { withConsequences } from "../../../src/analysis/blocker.js";
import { fail } from "../../../src/ir/diagnostics.js";
import type { LoopVerdict, Remarks } from "../../../src/passes/remarks.js";
import { type Cursor, locate } from "../../language/cursor.js";
import { summarize } from "../../views/loops.js";
import type { Invocation } from "../../workspace/invocation.js";
import { readForTarget, type Subject } from "../../workspace/subject.js";
import { listing } from "../ir.js";
import { type Finding, readBound, readNumber, readText } from "./claim.js";

type LoopClaim = (loops: readonly LoopVerdict[], invocation: Invocation, remarks: Remarks) => Finding;

function describe(loops: readonly LoopVerdict[], detail: (loop: LoopVerdict) => string = summarize): string {
  return loops.map((loop) => `the loop on line ${loop.location.line}: ${detail(loop)}`).join("; ");
}

/** About each vectorized loop, so that an outer loop does not spoil it; about all of them when none is. */
function countClaim(field: "vf" | "uf" | "runtimeChecks"): LoopClaim {
  return (loops, invocation) => {
    const isWithin = readBound(invocation);
    const vectorized = loops.filter((loop) => loop.vectorized);
    // A scalar loop has no checks, but that is not what a claim of none means.
    const judged = vectorized.length > 0 || field === "runtimeChecks" ? vectorized : loops;
    return { holds: judged.length > 0 && judged.every((loop) => isWithin(loop[field])), found: describe(loops) };
  };
}

const loopClaims: Record<string, LoopClaim> = {
  vectorized: (loops) => ({ holds: loops.some((loop) => loop.vectorized), found: describe(loops) }),
  not(loops, { operands }) {
    operands.expect("vectorized");
    return { holds: !loops.some((loop) => loop.vectorized), found: describe(loops) };
  },
  vf: countClaim("vf"),
  uf: countClaim("uf"),
  checks: countClaim("runtimeChecks"),
  blocked(loops, { operands }) {
    operands.expect("by");
    const code = operands.word("a blocker's code, such as dependence");
    const codesOf = (loop: LoopVerdict): string[] => [
      ...new Set(withConsequences(loop.blockers).map((blocker) => blocker.code)),
    ];
    const found = describe(loops, (loop) => codesOf(loop).join(", ") || "no blocker");
    return { holds: loops.some((loop) => codesOf(loop).includes(code)), found };
  },
  hint(loops, { operands }) {
    const name = operands.word("a hint's name, such as unroll.count");
    const fate = operands.oneOf(["applied", "refused", "superseded"]);
    const found = describe(
      loops,
      ({ hints }) => hints.map((hint) => `${hint.name} ${hint.fate}`).join(", ") || "no hint",
    );
    return { holds: loops.some(({ hints }) => hints.some((hint) => hint.name === name && hint.fate === fate)), found };
  },
  remark(loops, { operands }, remarks) {
    const code = operands.word("a remark's code");
    const codesOf = ({ id }: LoopVerdict): string[] =>
      remarks.all.flatMap((remark) => (remark.loop === id ? [remark.code] : []));
    const found = describe(loops, (loop) => codesOf(loop).join(", ") || "no remark");
    return { holds: loops.some((loop) => codesOf(loop).includes(code)), found };
  },
};

/** The function's own loops, or its callees' if it has none; or the one that `loop N` or `line N` names. */
export function selectLoops<Loop extends Pick<LoopVerdict, "function" | "location">>(
  subject: Subject,
  all: readonly Loop[],
  invocation: Invocation,
): readonly Loop[] {
  const { operands } = invocation;
  const at = locate(operands.rest);
  const own = all.filter((loop) => loop.function === subject.name);
  const loops = own.length > 0 ? own : all;
  if (loops.length === 0) fail(at, `@${subject.name} has no loop`);
  const by = ["loop", "line"].find((word) => operands.take(word));
  if (!by) return loops;
  const number = Number(readNumber(invocation));
  const selected = loops.filter((loop, position) => number === (by === "loop" ? position + 1 : loop.location.line));
  const lines = loops.map((loop) => loop.location.line).join(", ");
  return selected.length > 0
    ? selected
    : fail(at, `there is no such loop; those of @${subject.name} are on lines ${lines}`);
}

/** Undefined unless the claim is `contains` or `lacks`. */
export async function judgeText(operands: Cursor, textOf: () => Promise<string>): Promise<Finding | undefined> {
  const search = ["contains", "lacks"].find((word) => operands.take(word));
  if (!search) return undefined;
  const wanted = readText(operands);
  const line = (await textOf()).split("\n").find((text) => text.includes(wanted));
  const found = line === undefined ? "no line has that text" : `there is the line '${line.trim()}'`;
  return { holds: (line !== undefined) === (search === "contains"), found };
}

export async function judgeCode(asRead: Subject, invocation: Invocation): Promise<Finding> {
  const subject = await readForTarget(asRead, invocation);
  const { operands, options } = invocation;
  const aboutText = await judgeText(operands, async () => (await listing(subject, options)).text);
  if (aboutText) return aboutText;
  const { remarks, loops: reached } = subject.optimize(options.tuning(), { after: options.text("after") });
  const loops = selectLoops(subject, reached, invocation);
  const finding = loopClaims[operands.oneOf(Object.keys(loopClaims))](loops, invocation, remarks);
  operands.expectEnd();
  return finding;
}
