/** Gathers the cells that a call needs, for clang or gcc to compile as a user of that compiler alone would. */

import { lower } from "../../src/api/emit.js";
import {
  type Baseline,
  type BaselineSource,
  compileBaseline,
  type SourceUnit,
} from "../../src/backends/native/baseline/index.js";
import { replaceByDeclaration } from "../../src/backends/native/baseline/link.js";
import { numberPlaces } from "../../src/backends/native/places.js";
import { checkPortable } from "../../src/backends/native/portability.js";
import { byValueType, linkageOf } from "../../src/dialects/llvm/functions.js";
import { DIRECTIVES, isDefinition } from "../../src/dialects/llvm/linking.js";
import { allListedEntries, setListedEntries } from "../../src/dialects/llvm/startup.js";
import type { Compiler } from "../../src/host/host.js";
import { host } from "../../src/host/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { fail } from "../../src/ir/diagnostics.js";
import { memoized } from "../../src/ir/lists.js";
import type { Operation } from "../../src/ir/operation.js";
import { signatureOf, symbolName, symbolTable } from "../../src/ir/symbols.js";
import { runPasses } from "../../src/passes/driver.js";
import { lowerStructuredGep } from "../../src/passes/structured-gep/lower.js";
import { hostLayout } from "../../src/runtime/arrays.js";
import { findFunction } from "../../src/runtime/signature.js";
import { dataLayoutOf } from "../../src/targets/data-layout.js";
import { hostTarget } from "../../src/targets/index.js";
import { locate } from "../language/cursor.js";
import type { Contender } from "../workspace/contenders.js";
import type { Member } from "../workspace/link.js";
import type { Subject } from "../workspace/subject.js";
import type { ParsedUnit } from "../workspace/units.js";

const LOWERED =
  "clang cannot read MLIR, so Lanebook lowers it to LLVM IR, without optimizing it or expanding its math.";
const FROM_RUST = "clang cannot read Rust, so it is given the LLVM IR that rustc gave Lanebook.";
const APART = "compiles each cell apart, as it would files, and so inlines no call from one to another.";

/** The function that is called, and what a unit uses of another. */
function sharedMembers(members: readonly Member[], subject: Subject): Set<Member> {
  const foreign = members.flatMap((user) => [...user.references.values()].filter(({ unit }) => unit !== user.unit));
  return new Set([...members.filter(({ name }) => name === subject.name), ...foreign]);
}

function sourceUnit(unit: ParsedUnit, members: readonly Member[], shared: ReadonlySet<Member>): SourceUnit[] {
  const { source, language, symbols } = unit;
  if (language === "mlir" || language === "rust") return [];
  const own = members.filter((member) => member.unit === unit);
  const needed = new Set(own.map(({ op }) => op));
  const isReplaced = (op: Operation): boolean =>
    own.length < members.length && !needed.has(op) && isDefinition(op) && linkageOf(op) === "external";
  const definedElsewhere = new Set(members.filter(({ op }) => isDefinition(op)).map(({ op }) => symbolName(op)));
  return [
    {
      source,
      language,
      exported: own.filter((member) => shared.has(member) && isDefinition(member.op)).map(({ op }) => op),
      replaced: [...symbols.values()].filter(isReplaced),
      imported: [...symbols.values()].filter((op) => !isDefinition(op) && definedElsewhere.has(symbolName(op))),
    },
  ];
}

/** What was written in MLIR or Rust, as `%ir --as llvm --passes none` shows it. What was not is only declared. */
function lowerForeign(
  subject: Subject,
  members: readonly Member[],
  shared: ReadonlySet<Member>,
): BaselineSource["lowered"] {
  const isForeign = ({ unit }: Member): boolean => unit.language === "mlir" || unit.language === "rust";
  if (!members.some(isForeign)) return undefined;
  const module = cloneOp(subject.module);
  const symbols = symbolTable(module);
  const exported: string[] = [];
  for (const member of members) {
    const symbol = symbols.get(member.name);
    if (!symbol || !isDefinition(symbol)) continue;
    if (!isForeign(member)) replaceByDeclaration(symbol);
    else if (shared.has(member)) {
      for (const name of ["sym_visibility", "linkage"] as const) symbol.attributes.delete(name);
      exported.push(member.name);
    }
  }
  // The other cells bring their own constructors and assembly.
  const own = new Set(members.filter(isForeign).map(({ name }) => name));
  setListedEntries(
    module,
    allListedEntries(module).filter(({ name }) => own.has(name)),
  );
  module.attributes.delete(DIRECTIVES);
  const places = numberPlaces(module);
  lower(module, "llvm", exported);
  runPasses(module, [lowerStructuredGep], { target: hostTarget() });
  return { module, places };
}

/** Lanebook calls the function as it read it, which clang's code for this machine must agree with. */
function checkCallable({ module, fn }: Subject): void {
  if (dataLayoutOf(module).pointerBits() !== hostLayout.pointerBits())
    fail(fn.location, "the code is for a machine with pointers of another size");
  if (signatureOf(fn).inputs.some((_, position) => byValueType(fn, position)?.kind === "vector"))
    fail(fn.location, "a wide vector is passed by value, which this machine's flags do in another way");
}

async function compileElsewhere(subject: Subject, compiler: Compiler, flags: readonly string[]): Promise<Baseline> {
  checkCallable(subject);
  const members = await subject.members();
  if (compiler.family === "gcc" && members.some(({ unit }) => !["c", "cpp"].includes(unit.language)))
    fail(subject.fn.location, `${compiler.name} reads only C and C++`);
  const shared = sharedMembers(members, subject);
  const cells = new Set(members.filter(({ op }) => isDefinition(op)).map(({ unit }) => unit));
  const units = [...cells].flatMap((unit) => sourceUnit(unit, members, shared));
  const lowered = lowerForeign(subject, members, shared);
  checkPortable(lowered?.module ?? subject.module);
  const fn = lowered && subject.language === "mlir" ? findFunction(lowered.module, subject.name) : subject.fn;
  const functions = [...subject.calledFunctions()];

  const baseline = await compileBaseline({ fn, functions, units, lowered }, compiler, flags);
  const isRust = members.some(({ unit }) => unit.language === "rust");
  const isApart = units.length + (lowered ? 1 : 0) > 1;
  return {
    ...baseline,
    notes: [
      ...(lowered ? [isRust ? FROM_RUST : LOWERED] : []),
      ...(isApart ? [`${compiler.name} ${APART}`] : []),
      ...baseline.notes,
    ],
  };
}

/** The contender has a compiler, which runs once however often this is asked. */
export const baselineOf = memoized(
  async ({ call, compiler = "clang", flags }: Contender): Promise<Baseline> =>
    compileElsewhere(call.subject, host.compiler(compiler, locate(call.at)), flags),
);
