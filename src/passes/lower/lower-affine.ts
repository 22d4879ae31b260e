/**
 * Turns the `affine` dialect into `scf`, `memref`, `vector` and `arith`.
 *
 *   affine.for %i = 0 to %n { affine.load %a[2 * %i] }   =>   scf.for %i ... { memref.load %a[%i * 2] }
 *
 * Loops keep their attributes and accesses their groups. An `affine.parallel` becomes an `scf.parallel`.
 */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { mixedEntries } from "../../dialects/declaration/mixed-lists.js";
import type { Rewrite } from "../../dialects/facts.js";
import { copyLoopAttributes } from "../../dialects/loop-attributes.js";
import { atomicCombiner, emptyReduction } from "../../dialects/memref/atomics.js";
import type { AffineExpr, AffineMap } from "../../ir/affine.js";
import { segmentSizes } from "../../ir/attributes.js";
import type { AttributeName, OpName } from "../../ir/names.js";
import { Block, type Operation, Region, typesOf, type Value } from "../../ir/operation.js";
import { i1, index } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { type Extent, ExtentMath } from "./extents.js";
import { inheritTags, type Rewrites, rewriteOps, takeRegion } from "./rewrite.js";

const indexMath = (builder: CoreBuilder): ExtentMath => new ExtentMath(builder, index);
const mapOf = (op: Operation, name: AttributeName): AffineMap => op.required(name, "affineMap").map;

/** `inputs` are the dimensions, then the symbols. */
function evaluate(math: ExtentMath, expr: AffineExpr, dims: number, inputs: readonly Value[]): Extent {
  if (expr.kind === "constant") return expr.value;
  if (!("lhs" in expr)) return math.of(inputs[expr.position + (expr.kind === "symbol" ? dims : 0)]);
  const lhs = evaluate(math, expr.lhs, dims, inputs);
  const rhs = evaluate(math, expr.rhs, dims, inputs);
  switch (expr.kind) {
    case "add":
      return math.add(lhs, rhs);
    case "mul":
      return math.mul(lhs, rhs);
    case "mod":
      return math.mod(lhs, rhs);
    case "floordiv":
      return math.floorDiv(lhs, rhs);
    case "ceildiv":
      return math.apply("arith.ceildivsi", lhs, rhs);
  }
}

function applyMap(builder: CoreBuilder, map: AffineMap, inputs: readonly Value[]): Value[] {
  const math = indexMath(builder);
  return map.results.map((expr) => math.value(evaluate(math, expr, map.dims, inputs)));
}

function extreme(builder: CoreBuilder, which: "min" | "max", values: readonly Value[]): Value {
  return values.reduce((a, b) => builder.apply(`arith.${which}si`, [a, b]));
}

function withRegionsOf(op: Operation, builder: CoreBuilder, name: OpName, operands: readonly Value[]): Operation {
  return builder.create(name, { operands, resultTypes: typesOf(op.results), regions: op.regions.map(takeRegion) });
}

function lowerFor(op: Operation, builder: CoreBuilder): readonly Value[] {
  const [lowerInputs, upperInputs, inits] = op.segments();
  const lower = extreme(builder, "max", applyMap(builder, mapOf(op, "lowerBoundMap"), lowerInputs));
  const upper = extreme(builder, "min", applyMap(builder, mapOf(op, "upperBoundMap"), upperInputs));
  const step = builder.constant(op.required("step", "integer").value, index);
  const loop = withRegionsOf(op, builder, "scf.for", [lower, upper, step, ...inits]);
  copyLoopAttributes(op, loop);
  return loop.results;
}

function lowerIf(op: Operation, builder: CoreBuilder): readonly Value[] {
  const { dims, constraints } = op.required("condition", "integerSet").set;
  const math = indexMath(builder);
  const tests = constraints.map(({ expr, equality }) =>
    math.compare(equality ? "eq" : "sge", evaluate(math, expr, dims, op.operands), 0n),
  );
  return withRegionsOf(op, builder, "scf.if", [builder.all(tests) ?? builder.constant(1, i1)]).results;
}

/** One bound for each dimension: the extreme of its group of the map's results. */
function parallelBounds(op: Operation, builder: CoreBuilder, side: "lower" | "upper", inputs: Value[]): Value[] {
  const candidates = applyMap(builder, mapOf(op, `${side}BoundsMap`), inputs);
  const groups = op.numbers(`${side}BoundsGroups`);
  const which = side === "lower" ? "max" : "min";
  return op.body.args.map((_, dim) => extreme(builder, which, candidates.splice(0, groups[dim] ?? groups[0])));
}

function reductionRegion(source: Operation, kind: number, { type }: Value): Region {
  const block = new Block([type, type]);
  const builder = new CoreBuilder(source, block);
  const combined = builder.combine(atomicCombiner(kind), block.args[0], block.args[1]);
  builder.create("scf.reduce.return", { operands: [combined] });
  return new Region([block]);
}

function lowerParallel(op: Operation, builder: CoreBuilder): readonly Value[] {
  const { dims, symbols } = mapOf(op, "lowerBoundsMap");
  const lowers = parallelBounds(op, builder, "lower", op.operands.slice(0, dims + symbols));
  const uppers = parallelBounds(op, builder, "upper", op.operands.slice(dims + symbols));
  const steps = op.numbers("steps").map((step) => builder.constant(step, index));
  // An scf.parallel needs a dimension, so a body without one gets a single trip.
  if (steps.length === 0) {
    op.body.addArgument(index);
    lowers.push(builder.constant(0, index));
    uppers.push(builder.constant(1, index));
    steps.push(uppers[0]);
  }

  const kinds = op.numbers("reductions");
  const inits = op.results.map(({ type }, at) => builder.constant(emptyReduction(kinds[at], type), type));
  const { terminator } = op.body;
  const regions = terminator.operands.map((value, at) => reductionRegion(terminator, kinds[at], value));
  CoreBuilder.before(terminator).create("scf.reduce", { operands: terminator.operands, regions });
  terminator.erase();

  const groups = [lowers, uppers, steps, inits];
  const loop = withRegionsOf(op, builder, "scf.parallel", groups.flat());
  loop.attributes.set("operandSegmentSizes", segmentSizes(groups));
  copyLoopAttributes(op, loop);
  return loop.results;
}

/** `leading` operands, which end with the memref, stand in front of the map's inputs. */
function access(name: OpName, leading: number): Rewrite {
  return (op, builder) => {
    const subscripts = applyMap(builder, mapOf(op, "map"), op.operands.slice(leading));
    const operands = [...op.operands.slice(0, leading), ...subscripts];
    const lowered = builder.create(name, { operands, resultTypes: typesOf(op.results) });
    inheritTags(op, lowered);
    return lowered.results;
  };
}

/** The strides of the last `count` entries of the basis. The outermost size, if it is given, has no part in them. */
function basisStrides(math: ExtentMath, op: Operation, dynamics: readonly Value[], count: number): Extent[] {
  const basis = mixedEntries(op, "static_basis", dynamics);
  return math.rowMajorStrides(basis.length < count ? [0n, ...basis] : basis);
}

function delinearize(op: Operation, builder: CoreBuilder): Value[] {
  const math = indexMath(builder);
  const [linear, ...dynamics] = op.operands;
  const strides = basisStrides(math, op, dynamics, op.results.length);
  return strides.map((stride, dim) => {
    const within = dim === 0 ? linear : math.mod(linear, strides[dim - 1]);
    return math.value(math.floorDiv(within, stride));
  });
}

function linearize(op: Operation, builder: CoreBuilder): Value {
  const math = indexMath(builder);
  const [subscripts, dynamics] = op.segments();
  return math.value(math.dot(subscripts, basisStrides(math, op, dynamics, subscripts.length)));
}

function dmaStart(op: Operation, builder: CoreBuilder): Value[] {
  const rest = [...op.operands];
  const [source, target, tag] = (["src_map", "dst_map", "tag_map"] as const).map((name) => {
    const map = mapOf(op, name);
    const [memref, ...inputs] = rest.splice(0, 1 + map.dims + map.symbols);
    return [memref, ...applyMap(builder, map, inputs)];
  });
  const [count, ...strides] = rest;
  builder.create("memref.dma_start", { operands: [...source, ...target, count, ...tag, ...strides] });
  return [];
}

const rewrites: Rewrites = {
  "affine.for": lowerFor,
  "affine.if": lowerIf,
  "affine.parallel": lowerParallel,
  "affine.yield": (op, builder) => builder.create("scf.yield", { operands: op.operands }).results,
  "affine.apply": (op, builder) => applyMap(builder, mapOf(op, "map"), op.operands),
  "affine.min": (op, builder) => extreme(builder, "min", applyMap(builder, mapOf(op, "map"), op.operands)),
  "affine.max": (op, builder) => extreme(builder, "max", applyMap(builder, mapOf(op, "map"), op.operands)),
  "affine.load": access("memref.load", 1),
  "affine.store": access("memref.store", 2),
  "affine.vector_load": access("vector.load", 1),
  "affine.vector_store": access("vector.store", 2),
  "affine.delinearize_index": delinearize,
  "affine.linearize_index": linearize,
  "affine.dma_start": dmaStart,
  "affine.dma_wait": () => [],
  "affine.prefetch": () => [],
};

/** A pass that nests top-level values calls this, since MLIR takes only those as the symbols of an affine op. */
export function lowerAffineOps(fn: Operation): void {
  rewriteOps(fn, rewrites);
}

export const lowerAffine = definePass(
  "lower-affine",
  "Turns affine ops into scf, memref and arith ops.",
  lowerAffineOps,
);
