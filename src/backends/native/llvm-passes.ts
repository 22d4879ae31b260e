/**
 * Which of LLVM's passes run on our code.
 *
 * Lanebook has already decided what happens across the iterations of each loop, and has told the user. A pass that
 * decides it again can only contradict that, or bring a fault of its own. Only `opt` takes a list of passes, and users
 * need not have it, so we start from clang's `-O2` and switch passes off with options that all of its versions have.
 *
 * Left out:
 *
 *   loop-vectorize, slp-vectorizer  The vectors are ours. A hint would overrule the flags, so none is printed.
 *   loop-load-elim                  Repeats `forward-stores`, and LLVM 22's forwards a word past a store to one of its bytes.
 *   loop-distribute                 Repeats `distribute`. Only a hint starts it, and none is printed.
 *   loop-interchange                Repeats `interchange`, and would undo our choice of the innermost loop.
 *   unroll-and-jam, fusion, flattening and versioning for LICM are not part of `-O2`.
 *
 * Kept:
 *
 *   loop-rotate, indvars, loop-simplifycfg,  Our loops test at the top and keep the source's counters, and instruction
 *   loop-instsimplify, loop-sink             selection expects them in LLVM's shape.
 *   licm, simple-loop-unswitch,              Lowering and LLVM's inliner leave new invariants and dead loops behind, and
 *   loop-deletion                            loops that are not counted get little from our passes.
 *   loop-unroll, loop-unroll-full            We unroll no scalar loop for native code. `tuneLoops` exempts some loops.
 *   loop-idiom                               We have no pass that turns a loop into `memset` or `memcpy`.
 *   vector-combine and the scalar passes     They work within an iteration. GVN also keeps a value that the next
 *                                            iteration would load again, by the same reasoning as in straight code.
 */

import { type Operation, typesOf } from "../../ir/operation.js";
import { calleeName } from "../../ir/symbols.js";
import { laneCount, laneWidth, type Type } from "../../ir/types.js";

/** Before it, clang has no flag for interchange and never runs it. */
const FIRST_WITH_INTERCHANGE = 21;

export function passFlags(llvm: number): string[] {
  return [
    "-O2",
    "-fno-vectorize",
    "-fno-slp-vectorize",
    // loop-load-elim has no switch. It works from a list of the loop's dependences, and gives up without one.
    ...["-mllvm", "-max-dependences=0"],
    ...(llvm >= FIRST_WITH_INTERCHANGE ? ["-fno-loop-interchange"] : []),
  ];
}

/** LLVM 19 is known to be free of the fault. */
const FIRST_WITH_ENDLESS_SHUFFLES = 20;
export const VBMI_INTRINSIC = /\bllvm\.x86\.avx512\.[\w.]*\.(qi|qb)\.\d+\b/;

function hasBytesBeyondAvx2(type: Type): boolean {
  return type.kind === "vector" && laneCount(type) > 32 && type.element.kind === "integer" && laneWidth(type) <= 8;
}

/**
 * On a processor with AVX-512 VBMI, LLVM 22 rewrites many shuffles of 64 bytes back and forth for ever. Its own passes
 * make such shuffles out of harmless code, so the only sure way around is to do without VBMI, as Skylake does.
 */
export function hasEndlessShuffles(module: Operation, llvm: number): boolean {
  return (
    llvm >= FIRST_WITH_ENDLESS_SHUFFLES &&
    module.nested().some(({ results }) => typesOf(results).some(hasBytesBeyondAvx2))
  );
}

/** For x86. */
export function selectionFlags(module: Operation, llvm: number): string[] {
  const needsVbmi = module.nested().some((op) => VBMI_INTRINSIC.test(calleeName(op) ?? ""));
  return hasEndlessShuffles(module, llvm) && !needsVbmi ? ["-mno-avx512vbmi"] : [];
}
