/** `llvm.minimum` and `llvm.maximum`, spelled out for an LLVM that cannot compile them. A NaN wins, and -0 is below +0. */
import { i1, integerType, laneWidth, withLaneType } from "../../../ir/types.js";
import type { Emitter, Operand } from "./emitter.js";

export type Extreme = "minimum" | "maximum";

export function isExtreme(name: string): name is Extreme {
  return name === "minimum" || name === "maximum";
}

export function spellExtreme(out: Emitter, name: Extreme, a: Operand, b: Operand): string {
  const { type } = a;
  const bits = withLaneType(type, integerType(laneWidth(type)));
  const where = (predicate: string, chosen: Operand, otherwise: Operand): string => {
    const holds = out.temporary(withLaneType(type, i1), out.binary(`fcmp ${predicate}`, a, b));
    return `select ${out.list([holds, chosen, otherwise])}`;
  };
  const unequal = out.temporary(type, where(name === "maximum" ? "ogt" : "olt", a, b));
  // Equal values differ at most in the sign of a zero.
  const [x, y] = [a, b].map((operand) => out.temporary(bits, out.cast("bitcast", operand, bits)));
  const merged = out.temporary(bits, out.binary(name === "maximum" ? "and" : "or", x, y));
  const ordered = out.temporary(type, where("oeq", out.temporary(type, out.cast("bitcast", merged, type)), unequal));
  return where("uno", out.temporary(type, out.binary("fadd", a, b)), ordered);
}
