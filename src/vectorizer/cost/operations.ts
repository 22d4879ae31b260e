/** The cost and the latency of one lanewise operation, by LLVM's opcode. */
import { isInteger, type Type } from "../../ir/types.js";
import type { CostTable } from "../../targets/target.js";

export interface Operand {
  /** Of the values that the operation works on: for a comparison, of its operands. */
  readonly type: Type | undefined;
  readonly hasConstantDivisor: boolean;
}

const set = (words: string): ReadonlySet<string> => new Set(words.split(" "));

const FREE = set(
  "last-scalar freeze bitcast ptrtoint inttoptr addrspacecast arith.constant ub.poison llvm.mlir.addressof",
);
const FREE_AS_SCALAR = set("getelementptr lanebook.structured_gep sext zext trunc arith.index_cast arith.index_castui");
const INTEGER_DIVISIONS = set("sdiv udiv srem urem arith.ceildivsi arith.ceildivui arith.floordivsi");
const POLYNOMIALS = set("math.exp math.log math.sin math.cos math.tanh");
const CHEAP_MATH = set("math.floor math.ceil math.trunc math.roundeven math.copysign math.ctpop math.isnan");
const BIT_COUNTS = set("math.ctlz math.cttz math.round llvm.intr.bitreverse llvm.intr.fshl llvm.intr.fshr");
const SLOW_AT_64_BITS = set("mul ashr llvm.smin llvm.smax llvm.umin llvm.umax llvm.abs");
const CONVERSIONS = set("sitofp uitofp fptosi fptoui");

export function bitsOf(type: Type | undefined): number {
  return type && (isInteger(type) || type.kind === "float") ? type.width : 64;
}

export const isPolynomial = (opcode: string): boolean => POLYNOMIALS.has(opcode);

function isLibraryCall(opcode: string): boolean {
  if (POLYNOMIALS.has(opcode) || CHEAP_MATH.has(opcode) || BIT_COUNTS.has(opcode)) return false;
  return opcode === "call" || opcode === "frem" || opcode.startsWith("math.");
}

function sharedCost(opcode: string, { type, hasConstantDivisor }: Operand, costs: CostTable): number | undefined {
  const doubling = bitsOf(type) > 32 ? 1.5 : 1;
  if (FREE.has(opcode)) return 0;
  if (opcode === "fdiv" || opcode === "llvm.sqrt") return costs.floatDivision * doubling;
  if (POLYNOMIALS.has(opcode)) return costs.polynomial * doubling;
  return INTEGER_DIVISIONS.has(opcode) && hasConstantDivisor && bitsOf(type) <= 32 ? 2 : undefined;
}

export function scalarCost(opcode: string, operand: Operand, costs: CostTable): number {
  if (FREE_AS_SCALAR.has(opcode)) return 0;
  if (opcode === "load" || opcode === "store") return costs[opcode];
  if (isLibraryCall(opcode)) return costs.call;
  const division = operand.hasConstantDivisor ? 2 : costs.integerDivision;
  return sharedCost(opcode, operand, costs) ?? (INTEGER_DIVISIONS.has(opcode) ? division : costs.scalarOp);
}

/** For one register; undefined where no instruction exists, so that it runs lane by lane. */
export function vectorCost(opcode: string, operand: Operand, costs: CostTable): number | undefined {
  const bits = bitsOf(operand.type);
  const isOdd = operand.type?.kind === "float" ? bits !== 32 && bits !== 64 : bits > 64;
  if (isOdd) return undefined;
  const shared = sharedCost(opcode, operand, costs);
  if (shared !== undefined) return shared;
  if (INTEGER_DIVISIONS.has(opcode) || isLibraryCall(opcode)) return undefined;
  if (CONVERSIONS.has(opcode) && operand.type?.kind !== "float" && bits === 64) return undefined;
  if (opcode === "select") return costs.select;
  const takesSeveral =
    BIT_COUNTS.has(opcode) || (bits === 64 && SLOW_AT_64_BITS.has(opcode)) || (bits === 8 && opcode === "mul");
  return costs.vectorOp * (takesSeveral ? 5 : 1);
}

export function latencyOf(opcode: string): number {
  if (FREE.has(opcode) || FREE_AS_SCALAR.has(opcode)) return 0;
  if (opcode === "fdiv" || opcode === "llvm.sqrt" || INTEGER_DIVISIONS.has(opcode)) return 12;
  if (isPolynomial(opcode)) return 70;
  if (isLibraryCall(opcode)) return 30;
  return opcode === "mul" || opcode === "llvm.fma" || ["fadd", "fsub", "fmul"].includes(opcode) ? 3 : 1;
}
