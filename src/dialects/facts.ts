/**
 * What an op's entry says beyond its syntax and meaning. The LLVM reader and printer, the range analysis, the vectorizer
 * and the backends all look here, so none of them has a list of ops of its own.
 */

import type { Scalar } from "../ir/definition.js";
import type { Operation, Value } from "../ir/operation.js";
import type { CostClass } from "../targets/target.js";
import type { CombiningKind } from "./accessors.js";
import type { Typing } from "./arith/forms.js";
import type { Meaning } from "./arith/meaning.js";
import type { RangeRule } from "./arith/range-rules.js";
import type { CoreBuilder } from "./core-builder.js";

/** What stands for the op's results; undefined, with nothing built, leaves the op as it is. */
export type Replacement = Value | readonly Value[] | undefined;

/** The builder stands in front of the op. */
export type Rewrite = (op: Operation, builder: CoreBuilder) => Replacement;

export interface Reduction {
  /** Its case of `#vector.kind`. */
  readonly kind: CombiningKind;
  /** What follows `llvm.vector.reduce.`, where that is not the op's own name in LLVM. */
  readonly intrinsic?: string;
  /** The value that leaves any other as it is. */
  identity(bits: number): Scalar;
  /** Whether the low bits of the result depend only on the low bits of the operands. */
  readonly isModular?: boolean;
}

declare module "../ir/definition.js" {
  interface OpDefinition {
    readonly typing?: Typing;
    readonly meaning?: Meaning;
    /** LLVM's opcode, and the flags that it takes apart from those for fast math. */
    readonly instruction?: string;
    readonly flags?: readonly ("nsw" | "nuw" | "exact" | "disjoint" | "nneg" | "samesign")[];
    /** LLVM's intrinsic, between `llvm.` and the types. */
    readonly intrinsic?: string;
    /** Whether a last operand of the intrinsic asks for poison in one case. The op gives a value, which refines both. */
    readonly hasPoisonOperand?: boolean;
    /** The function of C's math library on doubles, and what it computes. */
    readonly libm?: string;
    readonly compute?: (a: number, b: number, c: number) => number;
    /** Other names of the intrinsic and the function. */
    readonly synonyms?: readonly string[];
    /** Whether two right implementations may differ in the last bits. */
    readonly isInexact?: boolean;
    /** Its twin in the `index` dialect. */
    readonly onIndex?: string;
    readonly reduction?: Reduction;
    readonly range?: RangeRule;
    /** Without one, the op costs as much as a plain instruction. */
    readonly cost?: CostClass;
    /** Spells the op with plainer ones, for a backend that has no instruction for it. */
    readonly expand?: Rewrite;
  }
}
