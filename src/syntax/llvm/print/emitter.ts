/** Writes the instructions of one function. */

import { fastMathFlagsOf } from "../../../dialects/accessors.js";
import { byValueType } from "../../../dialects/llvm/functions.js";
import { constantOfOp } from "../../../dialects/llvm/globals.js";
import { mangle } from "../../../dialects/llvm/overloads.js";
import { denseAttr, numberAttr } from "../../../ir/attributes.js";
import { type Block, type Operation, typesOf, Value } from "../../../ir/operation.js";
import { laneType, type Type } from "../../../ir/types.js";
import { unitFlags, voidType } from "../vocabulary.js";
import { bracketed, spellConstant } from "./constants.js";
import type { ModulePrinter } from "./context.js";
import type { MetadataPrinter } from "./metadata.js";
import { isInlined, isRenaming, type LocalNames } from "./names.js";
import { spaced } from "./spelling.js";

/** A value of the IR, or one that exists only in the text. `attributes` stand between an argument's type and name. */
export type Operand = Value | { readonly type: Type; readonly text: string; readonly attributes?: string };

/**
 * Gives one instruction for each result, without the `%name =`; or the one instruction of an op without results.
 * What those instructions need first, it emits with `temporary`.
 */
export type OpPrinter = (op: Operation, out: Emitter) => string | readonly string[];

export function flagsOf(op: Operation): string {
  const units = Array.from(unitFlags).flatMap(([flag, name]) => (op.attributes.has(name) ? flag : []));
  const overflow = ["nuw", "nsw"].filter((flag) => op.cases("overflowFlags").includes(flag));
  return [...overflow, ...units, ...fastMathFlagsOf(op)].join(" ");
}

export abstract class Emitter {
  readonly names: LocalNames;
  readonly hasStackSlots: boolean;

  constructor(
    readonly printer: ModulePrinter,
    readonly metadata: MetadataPrinter,
    readonly fn: Operation,
  ) {
    this.names = printer.namesIn(fn);
    this.hasStackSlots =
      fn.nested().some((op) => op.name === "llvm.alloca") || fn.body.args.some(({ index }) => byValueType(fn, index));
  }

  abstract emit(instruction: string): void;

  /** `label %name` for the edge, which may have been given a block of its own. */
  abstract label(op: Operation, successor: number): string;

  type(type: Type): string {
    return this.printer.type(type);
  }

  name(operand: Operand | Block): string {
    if ("text" in operand) return operand.text;
    if (!(operand instanceof Value) || !operand.op || !isInlined(operand.op)) return `%${this.names.of(operand)}`;
    const { type, op } = operand;
    if (isRenaming(op)) return this.name(op.operands[0]);
    const value = constantOfOp(op);
    return value ? spellConstant(this.printer, { type, value }) : bracketed(type, op.operands.map(this.typed, this));
  }

  typed(operand: Operand): string {
    return spaced(this.type(operand.type), "text" in operand && operand.attributes, this.name(operand));
  }

  list(operands: readonly Operand[]): string {
    return operands.map(this.typed, this).join(", ");
  }

  temporary(type: Type, instruction: string): Operand {
    const text = `%${this.names.fresh("tmp")}`;
    this.emit(`${text} = ${instruction}`);
    return { type, text };
  }

  /** A scalar, or a vector with the number in every lane. */
  constant(number: bigint | number, type: Type): Operand {
    const lane = numberAttr(number, laneType(type));
    const value = type.kind === "vector" ? denseAttr(type, [lane]) : lane;
    return { type, text: spellConstant(this.printer, { type, value }) };
  }

  /** `add i32 %a, %b`; also a comparison, with the predicate as part of the opcode. */
  binary(opcode: string, a: Operand, b: Operand): string {
    return `${opcode} ${this.typed(a)}, ${this.name(b)}`;
  }

  cast(opcode: string, from: Operand, to: Type): string {
    return `${opcode} ${this.typed(from)} to ${this.type(to)}`;
  }

  /** Calls a function that the module need not have; `suffix` follows its declaration. */
  callExternal(name: string, result: Type, args: readonly Operand[], { flags = "", suffix = "" } = {}): string {
    const inputs = this.printer.types.list(typesOf(args));
    const callee = this.printer.provide(name, spaced(`declare ${this.type(result)} @${name}(${inputs})`, suffix));
    return spaced("call", flags, this.type(result), `${callee}(${this.list(args)})`);
  }

  /** `overloads` are the types that are part of the intrinsic's name. */
  intrinsic(name: string, overloads: Type[], args: readonly Operand[], result: Type = voidType, flags = ""): string {
    return this.callExternal(["llvm", name, ...overloads.map(mangle)].join("."), result, args, { flags });
  }
}

export const poison = (type: Type): Operand => ({ type, text: "poison" });
