/** Integer ops on a scalar or on one part. */

import { isPowerOfTwo } from "../../analysis/patterns.js";
import { integerPredicate } from "../../dialects/accessors.js";
import { range } from "../../ir/lists.js";
import type { ByOp } from "../../ir/names.js";
import type { Node } from "./code.js";
import { splatSource } from "./lanes.js";
import { rearrange } from "./shuffle.js";
import { instructions, type Rule, Unit } from "./unit.js";
import { integerShape, type Shape, type Sign } from "./values.js";

const uniform = (unit: Unit, part: Node): Node | undefined => splatSource(unit.code, unit.prefix as Shape, part);

/** The number in a constant scalar, or in every lane of a constant part, unsigned. */
function constantIn(unit: Unit, node: Node): bigint | undefined {
  return (unit.isVector ? uniform(unit, node) : node)?.constant;
}

function exactLog2(value: bigint | undefined): number | undefined {
  return value && isPowerOfTwo(value) ? value.toString(2).length - 1 : undefined;
}

function multiply(unit: Unit, [a, b]: readonly Node[]): Node {
  const places = unit.isVector ? exactLog2(constantIn(unit, b)) : undefined;
  if (places !== undefined) return unit.shift("shl", a, places);
  if (unit.prefix !== "i8x16") return unit.op("mul", a, b);
  const pairs = Unit.vector(unit.code, "i16x8");
  const even = pairs.op("and", pairs.op("mul", a, b), pairs.constant(0xff));
  const odd = pairs.op("mul", pairs.shift("shr_u", a, 8), pairs.op("and", b, 0xff00));
  return pairs.op("or", even, odd);
}

function shift(name: "shl" | "shr_s" | "shr_u"): Rule {
  return (unit, [value, places]) => {
    if (!unit.isVector) {
      const shifted = name === "shl" ? value : unit.extended(value, name === "shr_s" ? "s" : "u");
      return unit.op(name, shifted, unit.unsigned(places));
    }
    const count = uniform(unit, places);
    if (count?.constant !== undefined) return unit.shift(name, value, Number(count.constant % 64n));
    return count && unit.op(name, value, unit.bits === 64 ? unit.code.pure("i32.wrap_i64", [count]) : count);
  };
}

/** The high halves of the products of the lanes with `factor`. */
function multiplyHigh(unit: Unit, value: Node, factor: bigint, sign: Sign): Node {
  const shape = unit.prefix as Shape;
  const wide = Unit.vector(unit.code, integerShape(2 * unit.bits));
  const products = ["low", "high"].map((half) =>
    wide.op(`extmul_${half}_${shape}_${sign}`, value, unit.constant(factor)),
  );
  const size = unit.bits / 8;
  const highHalf = (lane: number) => ({ part: products[(2 * size * lane) >> 4], byte: (2 * size * lane + size) & 15 });
  return rearrange(unit.code, shape, 128 / unit.bits, highHalf).parts[0];
}

/** Division by multiplication, after Granlund and Montgomery. The divisor is at least 2. */
function divideLanes(unit: Unit, value: Node, divisor: bigint, sign: Sign): Node {
  const { bits } = unit;
  const log = (divisor - 1n).toString(2).length;

  if (sign === "u") {
    if (isPowerOfTwo(divisor)) return unit.shift("shr_u", value, log);
    const high = multiplyHigh(unit, value, (1n << BigInt(bits + log)) / divisor + 1n, sign);
    return unit.shift("shr_u", unit.op("add", high, unit.shift("shr_u", unit.op("sub", value, high), 1)), log - 1);
  }
  const isNegative = unit.shift("shr_s", value, bits - 1);
  if (isPowerOfTwo(divisor))
    return unit.shift("shr_s", unit.op("add", value, unit.shift("shr_u", isNegative, bits - log)), log);
  const high = multiplyHigh(unit, value, (1n << BigInt(bits + log - 1)) / divisor + 1n, sign);
  return unit.op("sub", unit.shift("shr_s", unit.op("add", high, value), log - 1), isNegative);
}

/** As one product of 64 bits, where a factor of 32 bits is exact. V8's own product ties up two fixed registers. */
function divideWord({ code }: Unit, value: Node, divisor: bigint): Node | undefined {
  const places = 31 + divisor.toString(2).length;
  const factor = (1n << BigInt(places)) / divisor + 1n;
  const error = factor * divisor - (1n << BigInt(places));
  if (isPowerOfTwo(divisor) || error << 32n > 1n << BigInt(places)) return undefined;
  const product = code.pure("i64.mul", [code.pure("i64.extend_i32_u", [value]), code.integer(factor, "i64")]);
  return code.pure("i32.wrap_i64", [code.pure("i64.shr_u", [product, code.integer(places, "i64")])]);
}

function divideScalar(unit: Unit, name: "div" | "rem", sign: Sign, [a, b]: readonly Node[]): Node {
  const quotient = sign === "u" && unit.prefix === "i32" && b.constant ? divideWord(unit, a, b.constant) : undefined;
  if (!quotient) return unit.code.read(`${unit.prefix}.${name}_${sign}`, [a, b]);
  return name === "div" ? quotient : unit.op("sub", a, unit.op("mul", quotient, b));
}

function divide(name: "div" | "rem", sign: Sign): Rule {
  return (unit, [a, b]) => {
    if (!unit.isVector) return divideScalar(unit, name, sign, [unit.extended(a, sign), unit.extended(b, sign)]);
    const divisor = constantIn(unit, b) ?? 0n;
    const isNegative = sign === "s" && divisor >> BigInt(unit.bits - 1) === 1n;
    if (divisor < 2n || isNegative || (unit.bits === 64 && exactLog2(divisor) === undefined)) return undefined;
    const quotient = divideLanes(unit, a, divisor, sign);
    return name === "div" ? quotient : unit.op("sub", a, multiply(unit, [quotient, b]));
  };
}

function extremum(name: "min" | "max", sign: Sign): Rule {
  return (unit, [a, b]) => {
    if (unit.isVector && unit.bits < 64) return unit.op(`${name}_${sign}`, a, b);
    return unit.select(unit.compare(`${sign}${name === "min" ? "lt" : "gt"}`, a, b), a, b);
  };
}

function saturating(name: "add" | "sub", sign: Sign): Rule {
  return (unit, [a, b]) => {
    if (unit.isVector && unit.bits <= 16) return unit.op(`${name}_sat_${sign}`, a, b);
    const wrapped = unit.op(name, a, b);
    if (sign === "u" && name === "sub") return unit.select(unit.compare("uge", a, b), wrapped, unit.constant(0));
    if (sign === "u") return unit.select(unit.compare("ult", wrapped, a), unit.constant(-1), wrapped);
    const zero = unit.constant(0);
    const wentDown = unit.compare("slt", wrapped, a);
    const overflows = unit.conditions.op("xor", wentDown, unit.compare(name === "add" ? "slt" : "sgt", b, zero));
    const largest = unit.constant((1n << BigInt(unit.bits - 1)) - 1n);
    const limit = unit.op("xor", unit.shift("shr_s", unit.signed(a), unit.bits - 1), largest);
    return unit.select(overflows, limit, wrapped);
  };
}

function funnel(direction: "l" | "r"): Rule {
  return (unit, [high, low, amount]) => {
    const { bits } = unit;
    if (!unit.isVector && high === low && unit.spareBits === 0) return unit.op(`rot${direction}`, high, amount);
    const known = constantIn(unit, amount);
    if (known !== undefined) {
      const places = Number(BigInt.asUintN(bits, known) % BigInt(bits));
      if (places === 0) return direction === "l" ? high : low;
      const up = direction === "l" ? places : bits - places;
      return unit.op("or", unit.shift("shl", high, up), unit.shift("shr_u", unit.unsigned(low), bits - up));
    }
    if (unit.isVector) return undefined;
    const places = unit.code.read(`${unit.prefix}.rem_u`, [unit.unsigned(amount), unit.constant(bits)]);
    const rest = unit.op("sub", unit.constant(bits - 1), places);
    const [top, bottom] =
      direction === "l"
        ? [unit.op("shl", high, places), unit.op("shr_u", unit.shift("shr_u", unit.unsigned(low), 1), rest)]
        : [unit.op("shl", unit.shift("shl", high, 1), rest), unit.op("shr_u", unit.unsigned(low), places)];
    return unit.op("or", top, bottom);
  };
}

/** Reverses the order of the groups of `size` bits, by swapping neighbours of ever larger sizes. */
function reverse(size: number): Rule {
  return (unit, [value]) => {
    const whole = unit.bits + unit.spareBits;
    let reversed = unit.shift("shl", value, unit.spareBits);
    for (let group = size; group < whole; group *= 2) {
      const lows = range(whole).reduce((mask, bit) => (bit & group ? mask : mask | (1n << BigInt(bit))), 0n);
      const mask = unit.isVector ? unit.constant(lows) : unit.code.integer(lows, whole === 64 ? "i64" : "i32");
      const down = unit.op("and", unit.shift("shr_u", reversed, group), mask);
      reversed = unit.op("or", down, unit.shift("shl", unit.op("and", reversed, mask), group));
    }
    return reversed;
  };
}

function countOnes(unit: Unit, [value]: readonly Node[]): Node | undefined {
  if (!unit.isVector) return unit.op("popcnt", unit.unsigned(value));
  if (unit.bits === 64) return undefined;
  let counts = unit.code.pure("i8x16.popcnt", [value]);
  for (let bits = 8; bits < unit.bits; bits *= 2) {
    counts = unit.code.pure(`${integerShape(2 * bits)}.extadd_pairwise_${integerShape(bits)}_u`, [counts]);
  }
  return counts;
}

function leadingZeros(unit: Unit, [value]: readonly Node[]): Node | undefined {
  if (unit.isVector) return undefined;
  const count = unit.op("clz", unit.unsigned(value));
  return unit.spareBits === 0 ? count : unit.op("sub", count, unit.spareBits);
}

function trailingZeros(unit: Unit, [value]: readonly Node[]): Node | undefined {
  if (unit.isVector) return undefined;
  const stop = unit.shift("shl", unit.constant(1), unit.bits);
  return unit.op("ctz", unit.spareBits === 0 ? value : unit.op("or", value, stop));
}

function absolute(unit: Unit, [value]: readonly Node[]): Node {
  if (unit.isVector) return unit.op("abs", value);
  const zero = unit.constant(0);
  return unit.select(unit.compare("slt", value, zero), unit.op("sub", zero, value), value);
}

function and(unit: Unit, [a, b]: readonly Node[]): Node {
  if (b.opcode === "v128.not") return unit.op("andnot", a, b.args[0]);
  return a.opcode === "v128.not" ? unit.op("andnot", b, a.args[0]) : unit.op("and", a, b);
}

/** A mask becomes ones by negation, which a count need not do. */
function add(unit: Unit, [a, b]: readonly Node[]): Node {
  return b.opcode === `${unit.prefix}.neg` ? unit.op("sub", a, b.args[0]) : unit.op("add", a, b);
}

const compare: Rule = (unit, [a, b], op) => unit.compare(integerPredicate(op), a, b);

export const integerRules: ByOp<Rule> = {
  ...instructions({ "arith.subi": "sub" }),
  "arith.addi": add,
  // As a sum, it can become part of an address.
  "arith.ori": (unit, [a, b], op) =>
    unit.op(!unit.isVector && op.attributes.has("lanebook.disjoint") ? "add" : "or", a, b),
  "arith.andi": and,
  "arith.xori": (unit, [a, b]) => (b === unit.constant(-1) ? unit.not(a) : unit.op("xor", a, b)),
  "arith.muli": multiply,
  "arith.divsi": divide("div", "s"),
  "arith.divui": divide("div", "u"),
  "arith.remsi": divide("rem", "s"),
  "arith.remui": divide("rem", "u"),
  "arith.shli": shift("shl"),
  "arith.shrsi": shift("shr_s"),
  "arith.shrui": shift("shr_u"),
  "arith.minsi": extremum("min", "s"),
  "arith.minui": extremum("min", "u"),
  "arith.maxsi": extremum("max", "s"),
  "arith.maxui": extremum("max", "u"),
  "arith.cmpi": compare,
  "llvm.icmp": compare,
  "math.absi": absolute,
  "math.ctpop": countOnes,
  "math.ctlz": leadingZeros,
  "math.cttz": trailingZeros,
  "llvm.intr.sadd.sat": saturating("add", "s"),
  "llvm.intr.uadd.sat": saturating("add", "u"),
  "llvm.intr.ssub.sat": saturating("sub", "s"),
  "llvm.intr.usub.sat": saturating("sub", "u"),
  "llvm.intr.fshl": funnel("l"),
  "llvm.intr.fshr": funnel("r"),
  "llvm.intr.bswap": reverse(8),
  "llvm.intr.bitreverse": reverse(1),
};
