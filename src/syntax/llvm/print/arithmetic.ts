/** The ops of `arith` and `math`. Those that LLVM lacks are spelled out. */
import { floatPredicate, integerPredicate } from "../../../dialects/accessors.js";
import { binaryOps, castOps, flaggedIntrinsics, lanewiseIntrinsics } from "../../../dialects/llvm/equivalents.js";
import type { Operation } from "../../../ir/operation.js";
import {
  f32,
  i1,
  i32,
  integerType,
  laneCount,
  laneType,
  laneWidth,
  type Type,
  withLaneType,
} from "../../../ir/types.js";
import { inverse, libraryOps } from "../vocabulary.js";
import { type Emitter, flagsOf, type Operand, type OpPrinter, poison } from "./emitter.js";
import { isExtreme, spellExtreme } from "./extremes.js";
import { spaced } from "./spelling.js";
import { flagsFor } from "./versions.js";

const librarySuffixes: Record<string, string | undefined> = { f32: "f", f64: "", f80: "l", f128: "f128" };

function table(opcodes: ReadonlyMap<string, string>, print: (opcode: string) => OpPrinter): [string, OpPrinter][] {
  return Array.from(inverse(opcodes), ([name, opcode]) => [name, print(opcode)]);
}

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

const libraryCall =
  (name: string): OpPrinter =>
  (op, out) =>
    perLane(out, op.operands, (lanes) => callLibrary(out, name, lanes));

/** An intrinsic whose result has the type of its operands, or what stands in for it on an older LLVM. */
export function lanewise(out: Emitter, name: string, args: readonly Operand[], flags = ""): string {
  if (out.printer.hasIntrinsic(name)) return out.intrinsic(name, [args[0].type], args, args[0].type, flags);
  if (isExtreme(name)) return spellExtreme(out, name, args[0], args[1]);
  return perLane(out, args, (lanes) => callLibrary(out, name, lanes));
}

const lanewiseIntrinsic =
  (name: string): OpPrinter =>
  (op, out) =>
    lanewise(out, name, op.operands, flagsOf(op));

/** The opcode with those of the op's flags that the reader knows. */
function flagged(out: Emitter, opcode: string, op: Operation): string {
  return spaced(opcode, ...flagsFor(out.printer.llvm, opcode, flagsOf(op).split(" ")));
}

function compute(out: Emitter, opcode: string, a: Operand, b: Operand | number): Operand {
  const type = /^[if]cmp/.test(opcode) ? withLaneType(a.type, i1) : a.type;
  return out.temporary(type, out.binary(opcode, a, typeof b === "number" ? out.constant(b, a.type) : b));
}

function resize(out: Emitter, value: Operand, to: Type, extension: "sext" | "zext"): string {
  const growth = laneWidth(to) - laneWidth(value.type);
  return out.cast(growth === 0 ? "bitcast" : growth < 0 ? "trunc" : extension, value, to);
}

/** The truncated quotient, moved by one when there is a remainder and the exact quotient lies on that side. */
const roundedDivision =
  (sign: "s" | "u", direction: "up" | "down"): OpPrinter =>
  ({ operands: [a, b] }, out) => {
    const quotient = compute(out, `${sign}div`, a, b);
    let moves = compute(out, "icmp ne", compute(out, `${sign}rem`, a, b), 0);
    if (sign === "s") {
      const isOnThatSide = compute(out, direction === "up" ? "icmp sge" : "icmp slt", compute(out, "xor", a, b), 0);
      moves = compute(out, "and", moves, isOnThatSide);
    }
    const step = out.temporary(a.type, resize(out, moves, a.type, "zext"));
    return out.binary(direction === "up" ? "add" : "sub", quotient, step);
  };

const extendedProduct =
  (extension: "sext" | "zext"): OpPrinter =>
  ({ operands }, out) => {
    const { type } = operands[0];
    const wide = withLaneType(type, integerType(2 * laneWidth(type)));
    const [a, b] = operands.map((operand) => out.temporary(wide, out.cast(extension, operand, wide)));
    const product = compute(out, "mul", a, b);
    return [product, compute(out, "lshr", product, laneWidth(type))].map((half) => out.cast("trunc", half, type));
  };

const extendedSum: OpPrinter = ({ operands: [a, b], result }, out) => [
  out.binary("add", a, b),
  out.binary("icmp ult", result, a),
];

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

/** The masks are those of `llvm.is.fpclass`. */
const classTest =
  (mask: number): OpPrinter =>
  ({ operands: [value], result }, out) =>
    out.intrinsic("is.fpclass", [value.type], [value, out.constant(mask, i32)], result.type);

function step(out: Emitter, op: Operation, name: string, args: readonly Operand[]): Operand {
  return out.temporary(op.result.type, lanewise(out, name, args, flagsOf(op)));
}

const comparison =
  (opcode: string, predicate: (op: Operation) => string): OpPrinter =>
  (op, out) =>
    out.binary(spaced(flagged(out, opcode, op), predicate(op)), op.operands[0], op.operands[1]);

const conversion =
  (opcode: string): OpPrinter =>
  (op, out) => {
    if ((op.integer("roundingmode") ?? 0) !== 0) out.printer.refuse("a rounding mode");
    return out.cast(flagged(out, opcode, op), op.operands[0], op.result.type);
  };

export const arithmeticPrinters: [string, OpPrinter][] = [
  ...table(binaryOps, (opcode) => (op, out) => out.binary(flagged(out, opcode, op), op.operands[0], op.operands[1])),
  ...table(castOps, conversion),
  ...table(lanewiseIntrinsics, lanewiseIntrinsic),
  ...table(flaggedIntrinsics, (name) => (op, out) => lanewise(out, name, [op.operands[0], out.constant(0, i1)])),
  ...table(libraryOps, libraryCall),
  ["arith.bitcast", conversion("bitcast")],
  ["arith.index_cast", (op, out) => resize(out, op.operands[0], op.result.type, "sext")],
  ["arith.index_castui", (op, out) => resize(out, op.operands[0], op.result.type, "zext")],
  ["arith.cmpi", comparison("icmp", integerPredicate)],
  ["llvm.icmp", comparison("icmp", integerPredicate)],
  ["arith.cmpf", comparison("fcmp", floatPredicate)],
  ["arith.negf", (op, out) => spaced("fneg", flagsOf(op), out.list(op.operands))],
  ["arith.select", (op, out) => spaced("select", flagsOf(op), out.list(op.operands))],
  ["llvm.freeze", (op, out) => `freeze ${out.list(op.operands)}`],
  ["arith.ceildivsi", roundedDivision("s", "up")],
  ["arith.ceildivui", roundedDivision("u", "up")],
  ["arith.floordivsi", roundedDivision("s", "down")],
  ["arith.addui_extended", extendedSum],
  ["arith.mulsi_extended", extendedProduct("sext")],
  ["arith.mului_extended", extendedProduct("zext")],
  ["math.fpowi", printFloatPower],
  ["math.ipowi", printIntegerPower],
  ["math.isnan", classTest(0x3)],
  ["math.isinf", classTest(0x204)],
  ["math.isfinite", classTest(0x1f8)],
  ["math.isnormal", classTest(0x108)],
  ["math.sincos", (op, out) => ["sin", "cos"].map((name) => lanewise(out, name, op.operands, flagsOf(op)))],
  ["math.rsqrt", (op, out) => out.binary("fdiv", out.constant(1, op.result.type), step(out, op, "sqrt", op.operands))],
  [
    "math.clampf",
    (op, out) => {
      const [value, least, most] = op.operands;
      return lanewise(out, "maximum", [step(out, op, "minimum", [value, most]), least], flagsOf(op));
    },
  ],
];
