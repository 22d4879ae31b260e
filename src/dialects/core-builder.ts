/** Builds the ops of the core, which is what the vectorizer reads and the compiled backends take. */

import {
  type Attribute,
  DYNAMIC_ENTRY,
  denseAttr,
  enumAttr,
  integerAttr,
  integersAttr,
  numberAttr,
  typeAttr,
} from "../ir/attributes.js";
import { Builder } from "../ir/builder.js";
import type { OpDefinition } from "../ir/definition.js";
import { range } from "../ir/lists.js";
import type { OpName } from "../ir/names.js";
import { Block, type Operation, type OpState, Region, type Value } from "../ir/operation.js";
import type { ElementCount } from "../ir/types.js";
import {
  countedVector,
  i1,
  i8,
  i32,
  isInteger,
  laneCount,
  laneType,
  laneWidth,
  type Type,
  vectorType,
  withLaneType,
} from "../ir/types.js";
import {
  DYNAMIC_GEP_INDEX,
  type FloatPredicate,
  floatPredicates,
  gepFlags,
  type IntegerPredicate,
  integerPredicates,
  type OverflowFlag,
} from "./accessors.js";
import type { CombiningKind } from "./facts.js";

type Attributes = OpState["attributes"];
type BodyBuilder = (builder: CoreBuilder, args: readonly Value[]) => readonly Value[];

export function overflowFlags(...flags: OverflowFlag[]): Attributes {
  return { overflowFlags: enumAttr("arith.overflow", flags) };
}

const typesOf = (values: readonly Value[]): Type[] => values.map((value) => value.type);

export class CoreBuilder extends Builder {
  static before(op: Operation): CoreBuilder {
    return new CoreBuilder(op, op.block, op);
  }

  static after(op: Operation): CoreBuilder {
    return new CoreBuilder(op, op.block, op.next);
  }

  /** Any op with one result. */
  value(name: OpName, operands: readonly Value[], type: Type, attributes?: Attributes): Value {
    return this.create(name, { operands, resultTypes: [type], attributes }).result;
  }

  /** An op whose result has the type of its first operand: `arith.addi`, `math.sqrt`, `llvm.freeze`. */
  apply(name: OpName, operands: readonly Value[], attributes?: Attributes): Value {
    return this.value(name, operands, operands[0].type, attributes);
  }

  constantFrom(value: Attribute, type: Type): Value {
    return this.value("arith.constant", [], type, { value });
  }

  /** A scalar, or a vector with the number in every lane. */
  constant(value: bigint | number, type: Type): Value {
    const lane = numberAttr(value, laneType(type));
    return this.constantFrom(type.kind === "vector" ? denseAttr(type, [lane]) : lane, type);
  }

  constantVector(values: readonly (bigint | number)[], lane: Type): Value {
    const type = vectorType([values.length], lane);
    const elements = values.map((value) => numberAttr(value, lane));
    return this.constantFrom(denseAttr(type, elements), type);
  }

  poison(type: Type): Value {
    return this.value("ub.poison", [], type);
  }

  add(a: Value, b: Value): Value {
    return this.apply("arith.addi", [a, b]);
  }

  sub(a: Value, b: Value): Value {
    return this.apply("arith.subi", [a, b]);
  }

  mul(a: Value, b: Value): Value {
    return this.apply("arith.muli", [a, b]);
  }

  and(a: Value, b: Value): Value {
    return this.apply("arith.andi", [a, b]);
  }

  or(a: Value, b: Value): Value {
    return this.apply("arith.ori", [a, b]);
  }

  not(a: Value): Value {
    return this.apply("arith.xori", [a, this.constant(-1, a.type)]);
  }

  /** With no op, the new value replaces the old. */
  combine(combiner: OpDefinition | undefined, old: Value, value: Value): Value {
    return combiner ? this.apply(combiner.name, [old, value]) : value;
  }

  /** The later float if it compares so with the earlier, and otherwise the earlier. */
  keepIf(predicate: FloatPredicate, earlier: Value, later: Value): Value {
    return this.select(this.cmpf(predicate, later, earlier), later, earlier);
  }

  /** Compares integers or pointers. */
  cmpi(predicate: IntegerPredicate, a: Value, b: Value): Value {
    const name = isInteger(laneType(a.type)) ? "arith.cmpi" : "llvm.icmp";
    const attributes = { predicate: integerAttr(integerPredicates.indexOf(predicate)) };
    return this.value(name, [a, b], withLaneType(a.type, i1), attributes);
  }

  cmpf(predicate: FloatPredicate, a: Value, b: Value): Value {
    const attributes = { predicate: integerAttr(floatPredicates.indexOf(predicate)) };
    return this.value("arith.cmpf", [a, b], withLaneType(a.type, i1), attributes);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value): Value {
    return this.value("arith.select", [condition, ifTrue, ifFalse], ifTrue.type);
  }

  /** A cast to lanes of type `lane`. */
  cast(name: OpName, value: Value, lane: Type): Value {
    return this.value(name, [value], withLaneType(value.type, lane));
  }

  /** Extends, truncates or keeps an integer or index, whichever gives lanes of type `lane`. */
  resize(value: Value, lane: Type, extension: "signed" | "unsigned"): Value {
    const from = laneType(value.type);
    const isSigned = extension === "signed";
    if (from === lane) return value;
    if (from.kind === "index" || lane.kind === "index") {
      return this.cast(isSigned ? "arith.index_cast" : "arith.index_castui", value, lane);
    }
    if (laneWidth(from) > laneWidth(lane)) return this.cast("arith.trunci", value, lane);
    return this.cast(isSigned ? "arith.extsi" : "arith.extui", value, lane);
  }

  gep(base: Value, element: Type, indices: readonly (Value | number)[], { inbounds = false } = {}): Value {
    const dynamic = indices.filter((index) => typeof index !== "number");
    const raw = indices.map((index) => (typeof index === "number" ? index : DYNAMIC_GEP_INDEX));
    const wide = dynamic.find((index) => index.type.kind === "vector");
    const type = wide ? withLaneType(wide.type, laneType(base.type)) : base.type;
    return this.value("llvm.getelementptr", [base, ...dynamic], type, {
      elem_type: typeAttr(element),
      rawConstantIndices: integersAttr(raw, i32),
      noWrapFlags: inbounds ? integerAttr(gepFlags.inbounds, i32) : undefined,
    });
  }

  offsetBytes(base: Value, bytes: Value | number): Value {
    return bytes === 0 ? base : this.gep(base, i8, [bytes]);
  }

  /** Without `alignment`, the address has the ABI alignment of the type: for a vector, its whole size. */
  load(type: Type, address: Value, alignment?: number): Value {
    return this.value("llvm.load", [address], type, { alignment: alignment ? integerAttr(alignment) : undefined });
  }

  store(value: Value, address: Value, alignment?: number): Operation {
    const attributes = { alignment: alignment ? integerAttr(alignment) : undefined };
    return this.create("llvm.store", { operands: [value, address], attributes });
  }

  broadcast(scalar: Value, count: number | ElementCount): Value {
    const type = typeof count === "number" ? vectorType([count], scalar.type) : countedVector(count, scalar.type);
    return this.value("vector.broadcast", [scalar], type);
  }

  fromElements(lanes: readonly Value[]): Value {
    return this.value("vector.from_elements", lanes, vectorType([lanes.length], lanes[0].type));
  }

  /** A lane that is a value has type `index`. */
  extractLane(vector: Value, lane: number | Value): Value {
    const [dynamic, position] = typeof lane === "number" ? [[], lane] : [[lane], DYNAMIC_ENTRY];
    const attributes = { static_position: integersAttr([position]) };
    return this.value("vector.extract", [vector, ...dynamic], laneType(vector.type), attributes);
  }

  insertLane(scalar: Value, vector: Value, lane: number | Value): Value {
    const [dynamic, position] = typeof lane === "number" ? [[], lane] : [[lane], DYNAMIC_ENTRY];
    const attributes = { static_position: integersAttr([position]) };
    return this.value("vector.insert", [scalar, vector, ...dynamic], vector.type, attributes);
  }

  /** Picks lanes from `a` followed by `b`. Lane -1 is poison. */
  shuffle(a: Value, b: Value, lanes: readonly number[]): Value {
    const isIdentity = lanes.length === laneCount(a.type) && lanes.every((lane, index) => lane === index);
    if (isIdentity) return a;
    const type = vectorType([lanes.length], laneType(a.type));
    return this.value("vector.shuffle", [a, b], type, { mask: integersAttr(lanes) });
  }

  /** Each lane takes the lane of `a` followed by `b` that `from` names. */
  permute(a: Value, b: Value, from: (lane: number) => number, count = laneCount(a.type)): Value {
    return this.shuffle(a, b, range(count).map(from));
  }

  /** `kind` is a case of `#vector.kind`. A float `add` or `mul` runs in lane order unless it has `reassoc`. */
  reduce(kind: CombiningKind, vector: Value, { start, reassoc }: { start?: Value; reassoc?: boolean } = {}): Value {
    return this.value("vector.reduction", start ? [vector, start] : [vector], laneType(vector.type), {
      kind: enumAttr("vector.kind", [kind]),
      fastmath: reassoc ? enumAttr("arith.fastmath", ["reassoc"]) : undefined,
    });
  }

  /** The region is attached before `build` runs, so that its ops can find their function and module. */
  private addRegion(
    owner: Operation,
    types: readonly Type[],
    terminator: OpName,
    build: BodyBuilder,
  ): readonly Value[] {
    const block = new Block(types);
    owner.addRegion(new Region([block]));
    const inner = new CoreBuilder(this.source, block);
    const operands = build(inner, block.args);
    inner.create(terminator, { operands });
    return operands;
  }

  /** `body` gets the induction variable, then the carried values, and returns their next values. */
  forLoop(lower: Value, upper: Value, step: Value, inits: readonly Value[], body: BodyBuilder): Operation {
    const loop = this.create("scf.for", { operands: [lower, upper, step, ...inits], resultTypes: typesOf(inits) });
    this.addRegion(loop, typesOf([lower, ...inits]), "scf.yield", body);
    return loop;
  }

  /** `before` returns the condition, then the values for `after` or the results. */
  whileLoop(inits: readonly Value[], before: BodyBuilder, after: BodyBuilder): Operation {
    const loop = this.create("scf.while", { operands: inits });
    const [, ...forwarded] = this.addRegion(loop, typesOf(inits), "scf.condition", before);
    for (const value of forwarded) loop.addResult(value.type);
    this.addRegion(loop, typesOf(forwarded), "scf.yield", after);
    return loop;
  }

  /** Each branch returns the op's results. */
  ifThen(condition: Value, then: BodyBuilder, otherwise?: BodyBuilder): Operation {
    const branch = this.create("scf.if", { operands: [condition] });
    for (const value of this.addRegion(branch, [], "scf.yield", then)) branch.addResult(value.type);
    if (otherwise) this.addRegion(branch, [], "scf.yield", otherwise);
    else branch.addRegion();
    return branch;
  }
}

/** Makes an `scf.for` carry one more value, and gives it as the body sees it. */
export function appendCarried(
  loop: Operation,
  first: Value,
  advance: (builder: CoreBuilder, current: Value) => Value,
): Value {
  const { terminator } = loop.body;
  const current = loop.body.addArgument(first.type);
  loop.setOperands([...loop.operands, first]);
  loop.addResult(first.type);
  const next = advance(CoreBuilder.before(terminator), current);
  terminator.setOperands([...terminator.operands, next]);
  return current;
}
