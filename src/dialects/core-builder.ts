/** Builds the ops of the core, which is what the vectorizer reads and the compiled backends take. */

import {
  type Attribute,
  DYNAMIC_ENTRY,
  denseAttr,
  enumAttr,
  integerAttr,
  integersAttr,
  numberAttr,
  stringAttr,
  typeAttr,
} from "../ir/attributes.js";
import { Builder } from "../ir/builder.js";
import type { OpDefinition } from "../ir/definition.js";
import { required } from "../ir/diagnostics.js";
import { range } from "../ir/lists.js";
import type { OpName } from "../ir/names.js";
import { Block, type Operation, type OpState, Region, type Successor, typesOf, type Value } from "../ir/operation.js";
import type { Signedness } from "../ir/ranges.js";
import {
  countedVector,
  type ElementCount,
  functionType,
  i1,
  i8,
  i32,
  i64,
  isInteger,
  laneCount,
  laneType,
  laneWidth,
  type Type,
  vectorType,
  withLaneType,
} from "../ir/types.js";
import {
  type CombiningKind,
  DYNAMIC_GEP_INDEX,
  type FloatPredicate,
  floatPredicates,
  gepFlags,
  type IntegerPredicate,
  integerPredicates,
  type OverflowFlag,
} from "./accessors.js";

type Attributes = OpState["attributes"];
/** Gives the operands of the block's terminator, if it has any. */
// biome-ignore lint/suspicious/noConfusingVoidType: a body that yields nothing need not return
export type BodyBuilder = (builder: CoreBuilder, args: readonly Value[]) => readonly Value[] | void;
/** A number stands for a constant of the type of the value beside it. */
export type Operand = Value | number | bigint;

export function overflowFlags(...flags: OverflowFlag[]): Attributes {
  return { overflowFlags: enumAttr("arith.overflow", flags) };
}

export class CoreBuilder extends Builder {
  static before(op: Operation): CoreBuilder {
    return new CoreBuilder(op, op.block, op);
  }

  /** At the start of a block. */
  static atStart(block: Block, source: Operation): CoreBuilder {
    return new CoreBuilder(source, block, block.first);
  }

  static after(op: Operation): CoreBuilder {
    return new CoreBuilder(op, op.block, op.next);
  }

  /** Any op with one result. */
  value(name: OpName, operands: readonly Value[], type: Type, attributes?: Attributes): Value {
    return this.create(name, { operands, resultTypes: [type], attributes }).result;
  }

  /** An op whose result has the type of its first operand: `arith.addi`, `math.sqrt`, `llvm.freeze`. */
  apply(name: OpName, operands: readonly Operand[], attributes?: Attributes): Value {
    const values = this.alike(operands);
    return this.value(name, values, values[0].type, attributes);
  }

  private alike(operands: readonly Operand[]): Value[] {
    const { type } = operands.find((operand) => typeof operand === "object") as Value;
    return operands.map((operand) => (typeof operand === "object" ? operand : this.constant(operand, type)));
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

  add(a: Operand, b: Operand): Value {
    return this.apply("arith.addi", [a, b]);
  }

  sub(a: Operand, b: Operand): Value {
    return this.apply("arith.subi", [a, b]);
  }

  mul(a: Operand, b: Operand): Value {
    return this.apply("arith.muli", [a, b]);
  }

  and(a: Operand, b: Operand): Value {
    return this.apply("arith.andi", [a, b]);
  }

  or(a: Operand, b: Operand): Value {
    return this.apply("arith.ori", [a, b]);
  }

  not(a: Value): Value {
    return this.apply("arith.xori", [a, -1]);
  }

  freeze(value: Value): Value {
    return this.apply("llvm.freeze", [value]);
  }

  /** Undefined for no conditions. */
  all(conditions: readonly Value[]): Value | undefined {
    return conditions.length > 0 ? conditions.reduce((a, b) => this.and(a, b)) : undefined;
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
  cmpi(predicate: IntegerPredicate, a: Value, b: Operand): Value {
    const name = isInteger(laneType(a.type)) ? "arith.cmpi" : "llvm.icmp";
    const attributes = { predicate: integerAttr(integerPredicates.indexOf(predicate)) };
    return this.value(name, this.alike([a, b]), withLaneType(a.type, i1), attributes);
  }

  cmpf(predicate: FloatPredicate, a: Value, b: Operand): Value {
    const attributes = { predicate: integerAttr(floatPredicates.indexOf(predicate)) };
    return this.value("arith.cmpf", this.alike([a, b]), withLaneType(a.type, i1), attributes);
  }

  select(condition: Value, ifTrue: Operand, ifFalse: Operand): Value {
    const arms = this.alike([ifTrue, ifFalse]);
    return this.value("arith.select", [condition, ...arms], arms[0].type);
  }

  /** A cast to lanes of type `lane`. */
  cast(name: OpName, value: Value, lane: Type): Value {
    return this.value(name, [value], withLaneType(value.type, lane));
  }

  /** Extends, truncates or keeps an integer or index, whichever gives lanes of type `lane`. */
  resize(value: Value, lane: Type, extension: Signedness): Value {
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

  /** The number of lanes, as an i64. */
  laneTotal({ lanes, isScalable }: ElementCount): Value {
    return isScalable ? this.mul(this.value("lanes.vscale", [], i64), lanes) : this.constant(lanes, i64);
  }

  broadcast(scalar: Value, count: number | ElementCount): Value {
    const type = typeof count === "number" ? vectorType([count], scalar.type) : countedVector(count, scalar.type);
    return this.value("vector.broadcast", [scalar], type);
  }

  fromElements(lanes: readonly Value[]): Value {
    return this.value("vector.from_elements", lanes, vectorType([lanes.length], lanes[0].type));
  }

  /** A struct or an array. */
  aggregate(type: Type, members: readonly Value[]): Value {
    const insert = (whole: Value, member: Value, at: number): Value =>
      this.apply("llvm.insertvalue", [whole, member], { position: integersAttr([at]) });
    return members.reduce(insert, this.value("llvm.mlir.undef", [], type));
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
  private addRegion(owner: Operation, types: readonly Type[], end: OpName, build: BodyBuilder): readonly Value[] {
    const inner = new CoreBuilder(this.source, owner.addRegion().append(new Block(types)));
    const operands = build(inner, inner.block.args) ?? [];
    inner.create(end, { operands });
    return operands;
  }

  /** `body` gets the induction variable, then the carried values, and returns their next values. */
  forLoop(lower: Operand, upper: Operand, step: Operand, inits: readonly Value[], body: BodyBuilder): Operation {
    const bounds = this.alike([lower, upper, step]);
    const loop = this.create("scf.for", { operands: [...bounds, ...inits], resultTypes: typesOf(inits) });
    this.addRegion(loop, typesOf([bounds[0], ...inits]), "scf.yield", body);
    return loop;
  }

  jump(block: Block, args: readonly Value[] = []): Operation {
    return this.create("cf.br", { successors: [{ block, args }] });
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

/** Adds a `func.func` to the module. Without `build`, it is a declaration. */
export function addFunction(module: Operation, name: string, inputs: readonly Type[], build?: BodyBuilder): Operation {
  const attributes = { sym_name: stringAttr(name), function_type: typeAttr(functionType(inputs, [])) };
  const fn = new Builder(module, module.body).create("func.func", { attributes, regions: [new Region()] });
  if (!build) {
    fn.attributes.set("sym_visibility", stringAttr("private"));
    return fn;
  }
  const builder = new CoreBuilder(module, fn.regions[0].append(new Block(inputs)));
  build(builder, fn.body.args);
  builder.create("func.return");
  return fn;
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

/** Sends the edge through a new block, which only branches on. */
export function splitEdge(edge: Successor): Block {
  const middle = required(edge.op.block.parent, "region").append();
  new CoreBuilder(edge.op, middle).jump(edge.block, edge.args);
  edge.redirect(middle, []);
  return middle;
}
