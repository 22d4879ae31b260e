/** The ops of `arith` and `math`. */

import { floatPredicate, integerPredicate } from "../../../dialects/accessors.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { f32, i1, i32, laneCount, laneType, laneWidth, type Type } from "../../../ir/types.js";
import { type Emitter, flagsOf, type Operand, type OpPrinter, poison } from "./emitter.js";
import { isExtreme, spellExtreme } from "./extremes.js";
import { spaced } from "./spelling.js";
import { flagsFor } from "./versions.js";

const librarySuffixes: Record<string, string | undefined> = { f32: "f", f64: "", f80: "l", f128: "f128" };

/** Applies `scalar` to each lane in turn. */
function perLane(out: Emitter, operands: readonly Operand[], scalar: (lanes: Operand[]) => string): string {
  const { type } = operands[0];
  if (type.kind !== "vector") return scalar([...operands]);
  if (type.scalable[0]) out.printer.refuse("this op on a scalable vector");
  let instruction = "";
  for (let lane = 0; lane < laneCount(type); lane++) {
    const built = lane === 0 ? poison(type) : out.temporary(type, instruction);
    const lanes = operands.map((operand) =>
      out.temporary(laneType(operand.type), `extractelement ${out.typed(operand)}, i64 ${lane}`),
    );
    instruction = `insertelement ${out.list([built, out.temporary(type.element, scalar(lanes))])}, i64 ${lane}`;
  }
  return instruction;
}

function callLibrary(out: Emitter, name: string, args: readonly Operand[]): string {
  const { type } = args[0];
  const suffix = type.kind === "float" ? librarySuffixes[type.name] : undefined;
  if (suffix !== undefined)
    return out.callExternal(name + suffix, type, args, { suffix: "nounwind readnone willreturn" });
  const widened = args.map((arg) => out.temporary(f32, out.cast("fpext", arg, f32)));
  return out.cast("fptrunc", out.temporary(f32, callLibrary(out, name, widened)), type);
}

/** An intrinsic whose result has the type of its operands, or what stands in for it on an older LLVM. */
export function lanewise(out: Emitter, name: string, args: readonly Operand[], flags = ""): string {
  if (out.printer.hasIntrinsic(name)) return out.intrinsic(name, [args[0].type], args, args[0].type, flags);
  if (isExtreme(name)) return spellExtreme(out, name, args[0], args[1]);
  return perLane(out, args, (lanes) => callLibrary(out, name, lanes));
}

/** The opcode with those of the op's flags that the reader knows. */
function flagged(out: Emitter, opcode: string, op: Operation): string {
  return spaced(opcode, ...flagsFor(out.printer.llvm, opcode, flagsOf(op).split(" ")));
}

function resize(out: Emitter, value: Operand, to: Type, extension: "sext" | "zext"): string {
  const growth = laneWidth(to) - laneWidth(value.type);
  return out.cast(growth === 0 ? "bitcast" : growth < 0 ? "trunc" : extension, value, to);
}

const printFloatPower: OpPrinter = (op, out) => {
  const [base, exponent] = op.operands;
  if (laneWidth(exponent.type) <= 32) {
    return perLane(out, op.operands, ([x, n]) => {
      const count = n.type === i32 ? n : out.temporary(i32, resize(out, n, i32, "sext"));
      return out.intrinsic("powi", [x.type, i32], [x, count], x.type, flagsOf(op));
    });
  }
  return lanewise(out, "pow", [base, out.temporary(base.type, out.cast("sitofp", exponent, base.type))], flagsOf(op));
};

/** By squaring. With a negative exponent only 1 and -1 give anything but 0, and for those the same loop is right. */
function integerPowerHelper(name: string, type: string): string {
  return `define internal ${type} @${name}(${type} %base, ${type} %exponent) {
entry:
  br label %loop
loop:
  %product = phi ${type} [ 1, %entry ], [ %next, %loop ]
  %power = phi ${type} [ %base, %entry ], [ %square, %loop ]
  %bits = phi ${type} [ %exponent, %entry ], [ %rest, %loop ]
  %odd = trunc ${type} %bits to i1
  %factor = select i1 %odd, ${type} %power, ${type} 1
  %next = mul ${type} %product, %factor
  %square = mul ${type} %power, %power
  %rest = lshr ${type} %bits, 1
  %done = icmp eq ${type} %rest, 0
  br i1 %done, label %exit, label %loop
exit:
  %negative = icmp slt ${type} %exponent, 0
  %shifted = add ${type} %base, 1
  %large = icmp ugt ${type} %shifted, 2
  %vanishes = and i1 %negative, %large
  %result = select i1 %vanishes, ${type} 0, ${type} %next
  ret ${type} %result
}`;
}

const printIntegerPower: OpPrinter = (op, out) => {
  const type = out.type(laneType(op.result.type));
  const name = `lanebook.ipowi.${type}`;
  const callee = out.printer.provide(name, integerPowerHelper(name, type));
  return perLane(out, op.operands, (lanes) => `call ${type} ${callee}(${out.list(lanes)})`);
};

const comparison =
  (opcode: string, predicate: (op: Operation) => string): OpPrinter =>
  (op, out) =>
    out.binary(spaced(flagged(out, opcode, op), predicate(op)), op.operands[0], op.operands[1]);

const IS_NORMAL = 0x108;

/** The op as its entry spells it. */
export const printByEntry: OpPrinter = (op, out) => {
  const { instruction, intrinsic, hasPoisonOperand, libm } = op.definition ?? {};
  const { operands } = op;
  if ((op.integer("roundingmode") ?? 0) !== 0) out.printer.refuse("a rounding mode");
  if (instruction && op.has("cast")) return out.cast(flagged(out, instruction, op), operands[0], op.result.type);
  if (instruction && operands.length === 2) return out.binary(flagged(out, instruction, op), operands[0], operands[1]);
  if (instruction) return spaced(instruction, flagsOf(op), out.list(operands));
  if (intrinsic && hasPoisonOperand) return lanewise(out, intrinsic, [operands[0], out.constant(0, i1)]);
  if (intrinsic) return lanewise(out, intrinsic, operands, flagsOf(op));
  return libm ? perLane(out, operands, (lanes) => callLibrary(out, libm, lanes)) : out.printer.refuse(`'${op.name}'`);
};

export const arithmeticPrinters: ByOp<OpPrinter> = {
  "arith.index_cast": (op, out) => resize(out, op.operands[0], op.result.type, "sext"),
  "arith.index_castui": (op, out) => resize(out, op.operands[0], op.result.type, "zext"),
  "arith.cmpi": comparison("icmp", integerPredicate),
  "llvm.icmp": comparison("icmp", integerPredicate),
  "arith.cmpf": comparison("fcmp", floatPredicate),
  "math.fpowi": printFloatPower,
  "math.ipowi": printIntegerPower,
  // Only for the types whose smallest normal value is no number here, which `expand-arith` leaves.
  "math.isnormal": ({ operands: [x], result }, out) =>
    out.intrinsic("is.fpclass", [x.type], [x, out.constant(IS_NORMAL, i32)], result.type),
};
