/**
 * What a pattern builds a loop body from: arrays, accesses and random expressions. Nothing here is undefined for any
 * input, and no result depends on the sign or payload of a NaN.
 */
import { isFloat, widthOf } from "./writer.js";

export const integerTypes = ["i8", "i16", "i32", "i32", "i64"];
export const floatTypes = ["f32", "f32", "f64"];

/** The number of elements that a masked index can reach. */
const TABLE = 16;

const integerOps = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"];
const saturatingOps = ["sadd", "uadd", "ssub", "usub"].map((name) => `llvm.intr.${name}.sat`);
const floatOps = ["addf", "subf", "mulf", "addf", "mulf", "divf", "maximumf", "minimumf"];
const floatFunctions = ["negf", "math.absf", "math.sqrt", "math.floor", "math.ceil", "math.trunc", "math.roundeven"];
const integerPredicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const floatPredicates = [
  "oeq",
  "ogt",
  "oge",
  "olt",
  "ole",
  "one",
  "ord",
  "ueq",
  "ugt",
  "uge",
  "ult",
  "ule",
  "une",
  "uno",
];

export class Body {
  /**
   * `loop` is `{ position, end, carry, reorders, depth }`: `position` is the induction variable, always in
   * `[0, end(sizes))`, and `reorders` says that float sums may be reordered, so that they must be exact.
   */
  constructor(w, random, loop) {
    Object.assign(this, loop, { w, random });
  }

  anyType() {
    return this.random.pick([...integerTypes, ...floatTypes]);
  }

  /** Sometimes one that the loop already uses, which makes dependences. */
  array(type, reuse = 0.15) {
    const known = this.w.parameters.filter((parameter) => parameter.element === type);
    return known.length > 0 && this.random.chance(reuse) ? this.random.pick(known) : this.w.array(type);
  }

  invariant(type) {
    if (this.random.chance(0.5)) return this.w.parameter(type, "s", { role: "scalar" });
    return this.w.constant(
      this.random.pick(isFloat(type) ? [0, -0, 1, -1, 0.5, 2, 3.25] : [0, 1, -1, 2, 3, 7, 100]),
      type,
    );
  }

  /** A small size from outside, in `[0, most]`. `sizes[name]` is its value. */
  size(most) {
    return this.w.parameter(this.w.style.indexType, "k", { role: "size", most });
  }

  /** `scale * position + offset`, which the array is made long enough for. */
  at(array, scale = 1, offset = 0) {
    const { w, position, end } = this;
    array.lengths.push((sizes) => (end(sizes) === 0 ? 0 : scale * (end(sizes) - 1) + offset + 1));
    const scaled = scale === 1 ? position : w.indexOp("muli", position, scale);
    return offset === 0 ? scaled : w.indexOp("addi", scaled, offset);
  }

  /** A data-dependent index. */
  anywhereIn(array, value = this.load(this.random.pick(integerTypes))) {
    array.lengths.push(() => TABLE);
    return this.w.resize(this.w.op("andi", [value, TABLE - 1]), this.w.style.indexType);
  }

  load(type, array = this.array(type)) {
    return this.w.load(array, this.at(array, 1, this.random.pick([0, 0, 0, 0, 1, 2])));
  }

  store(value, array = this.array(value.type)) {
    this.w.store(value, array, this.at(array));
  }

  leaf(type) {
    if (this.random.chance(0.75)) return this.load(type);
    if (this.random.chance(0.7)) return this.invariant(type);
    return this.convert(this.w.resize(this.position, "i32"), type);
  }

  convert(value, type) {
    const { w, random } = this;
    if (value.type === type) return value;
    if (!isFloat(value.type)) {
      return isFloat(type)
        ? w.cast(random.pick(["sitofp", "uitofp"]), value, type)
        : w.resize(value, type, random.chance(0.5));
    }
    if (isFloat(type)) return w.cast(type === "f64" ? "extf" : "truncf", value, type);
    // Out of range is poison, which the select must keep out of the result.
    const fits = w.compare("olt", w.op("math.absf", [value]), 100);
    return w.select(fits, w.cast("fptosi", value, type), w.constant(0, type));
  }

  condition(depth = this.depth - 1) {
    const { w, random } = this;
    if (depth > 0 && random.chance(0.2)) {
      return w.op(random.pick(["andi", "ori", "xori"]), [this.condition(depth - 1), this.condition(depth - 1)]);
    }
    const type = this.anyType();
    const left = random.chance(0.1) ? this.invariant(type) : this.expression(type, depth - 1);
    const right = random.chance(0.6) ? this.invariant(type) : this.leaf(type);
    return w.compare(random.pick(isFloat(type) ? floatPredicates : integerPredicates), left, right);
  }

  expression(type, depth = this.depth) {
    const { w, random } = this;
    if (depth <= 0 || random.chance(0.2)) return this.leaf(type);
    const operand = (of = type) => this.expression(of, depth - 1);
    if (random.chance(0.15)) return this.convert(operand(this.anyType()), type);
    if (random.chance(0.1)) return w.select(this.condition(depth - 1), operand(), operand());
    return isFloat(type) ? this.floatOp(operand) : this.integerOp(type, operand);
  }

  floatOp(operand) {
    const { w, random } = this;
    if (random.chance(0.2)) return w.op(random.pick(floatFunctions), [operand()]);
    if (random.chance(0.04))
      return w.op(random.pick(["math.fma", "llvm.intr.fmuladd"]), [operand(), operand(), operand()]);
    if (random.chance(0.05))
      return this.withoutNegativeZero(w.op(random.pick(["maxnumf", "minnumf"]), [operand(), operand()]));
    return w.op(random.pick(floatOps), [operand(), operand()]);
  }

  /** `maxnumf` and `minnumf` may give either zero. */
  withoutNegativeZero(value) {
    return this.w.op("addf", [value, 0]);
  }

  integerOp(type, operand) {
    const { w, random } = this;
    const bits = widthOf(type);
    if (random.chance(0.15)) {
      const amount = random.chance(0.7) ? random.between(0, bits - 1) : w.op("andi", [operand(), bits - 1]);
      return w.op(random.pick(["shli", "shrsi", "shrui"]), [operand(), amount]);
    }
    if (random.chance(0.08))
      return w.op(random.pick(["divsi", "divui", "remsi", "remui"]), [operand(), random.pick([2, 3, 7, 8, 10])]);
    if (random.chance(0.08))
      return w.op(random.pick(["math.absi", "math.absi", "math.ctpop", "math.ctlz", "math.cttz"]), [operand()]);
    if (random.chance(0.05)) return w.op(random.pick(saturatingOps), [operand(), operand()]);
    if (random.chance(0.02))
      return w.op(random.pick(["llvm.intr.fshl", "llvm.intr.fshr"]), [operand(), operand(), operand()]);
    return w.op(random.pick(integerOps), [operand(), operand()]);
  }

  /** A float that any order of additions sums exactly. */
  exactFloat(type) {
    return this.w.cast("sitofp", this.expression("i8", this.depth - 1), type);
  }

  /** `ifTrue()` under a condition and `otherwise` if not, as a select or as a branch. */
  choose(condition, ifTrue, otherwise) {
    if (this.random.chance(0.5)) return this.w.select(condition, ifTrue(), otherwise);
    return this.w.branch(
      condition,
      () => [ifTrue()],
      () => [otherwise],
    )[0];
  }
}
