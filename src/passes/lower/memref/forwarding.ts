/** Spreads memrefs into their parts where they are passed on: in signatures, calls, branches and regions. */

import { CoreBuilder } from "../../../dialects/core-builder.js";
import { layoutOf } from "../../../dialects/memref/layout.js";
import {
  type Attribute,
  arrayAttr,
  dictionaryAttr,
  entriesOf,
  integerAttr,
  stringAttr,
  symbolAttr,
  typeAttr,
} from "../../../ir/attributes.js";
import { cloneOp } from "../../../ir/clone.js";
import type { AttributeName } from "../../../ir/names.js";
import type { Block, Operation, Value } from "../../../ir/operation.js";
import { calleeName, definedFunctions, signatureOf, symbolName } from "../../../ir/symbols.js";
import { DYNAMIC, functionType, memrefType, type Type } from "../../../ir/types.js";
import { ExtentMath } from "../extents.js";
import { setSignature } from "../retype.js";
import type { Convention, Memrefs } from "./descriptor.js";
import { contiguousCount, isLowerable } from "./layout.js";

const hasMemref = (values: readonly Value[]): boolean => values.some(({ type }) => isLowerable(type));

/** The results of an op, or the arguments of a block. */
interface ValueList {
  readonly values: readonly Value[];
  add(type: Type): Value;
  remove(position: number): void;
}

function observesOffset(op: Operation): boolean {
  if (op.name === "memref.cast") return op.result.type.kind === "unrankedMemref";
  return /^memref\.(reinterpret_cast|extract_strided_metadata|extract_aligned_pointer_as_index)$/.test(op.name);
}

function hasOpenOffset(fn: Operation): boolean {
  const { inputs, results } = signatureOf(fn);
  return [...inputs, ...results].some((type) => type.kind === "memref" && layoutOf(type)?.offset === null);
}

/** The host reads strides from a `strided` layout only. */
function withStridedLayout(type: Type): Type {
  const layout = type.kind === "memref" && type.layout?.kind === "affineMap" ? layoutOf(type) : undefined;
  if (type.kind !== "memref" || !layout?.strides) return type;
  const strided: Attribute = { kind: "strided", strides: layout.strides, offset: layout.offset };
  return memrefType(type.shape, type.element, strided, type.memorySpace);
}

export class Forwarding {
  /** The functions whose signatures pass offsets. */
  private readonly passingOffsets = new Set<string | undefined>();

  constructor(private readonly memrefs: Memrefs) {}

  /** Where a lost offset would show, calls go to a private copy of the callee that is given it. */
  keepOffsets(module: Operation): void {
    const candidates = definedFunctions(module).filter((fn) => fn.parentOp === module && hasOpenOffset(fn));
    if (candidates.length === 0 || !module.nested().some(observesOffset)) return;
    const calls = (): Operation[] => module.nested().filter((op) => op.name === "func.call");
    const called = new Set(calls().map(calleeName));
    const copies = new Map<string | undefined, string>();
    for (const fn of candidates.filter((candidate) => called.has(symbolName(candidate)))) {
      const name = this.memrefs.runtime.freshName(`${symbolName(fn)}.offsets`);
      const copy = CoreBuilder.after(fn).insert(cloneOp(fn));
      copy.attributes.set("sym_name", stringAttr(name)).set("sym_visibility", stringAttr("private"));
      copies.set(symbolName(fn), name);
      this.passingOffsets.add(name);
    }
    for (const call of calls()) {
      const copy = copies.get(calleeName(call));
      if (copy) call.attributes.set("callee", symbolAttr(copy));
    }
  }

  private conventionOf(functionName: string | undefined): Convention {
    return this.passingOffsets.has(functionName) ? "with offset" : "without offset";
  }

  spreadSignature(fn: Operation): void {
    const { inputs, results } = signatureOf(fn);
    if (![...inputs, ...results].some(isLowerable)) return;
    const spread = (types: readonly Type[]): Type[][] =>
      types.map((type) => this.memrefs.partTypes(type, this.conventionOf(symbolName(fn))));
    const [inputParts, resultParts] = [spread(inputs), spread(results)];
    this.spreadAttributes(fn, "arg_attrs", inputParts, (at, first) => this.knownExtent(inputs[at], first));
    this.spreadAttributes(fn, "res_attrs", resultParts, () => []);
    if (!fn.attributes.has("lanebook.signature")) {
      const asRead = functionType(inputs.map(withStridedLayout), results.map(withStridedLayout));
      fn.attributes.set("lanebook.signature", typeAttr(asRead));
    }
    setSignature(fn, inputParts.flat(), resultParts.flat());
  }

  /** How much memory is known to lie behind a parameter, whose address is at `position`. */
  private knownExtent(type: Type, position: number): [string, Attribute][] {
    if (!isLowerable(type) || type.kind !== "memref") return [];
    const bytes = this.memrefs.elementBytes(type);
    const count = contiguousCount(type);
    if (count) return [["llvm.dereferenceable", integerAttr(BigInt(count) * bytes)]];
    const isRow = type.shape.length === 1 && (layoutOf(type)?.strides ?? [1n])[0] === 1n;
    if (!isRow || type.shape[0] !== DYNAMIC) return [];
    return [
      ["lanebook.count_argument", integerAttr(position + 1)],
      ["lanebook.element_size", integerAttr(bytes)],
    ];
  }

  /** A memref's own attributes go to its address. */
  private spreadAttributes(
    fn: Operation,
    name: AttributeName,
    parts: readonly Type[][],
    added: (at: number, firstPart: number) => [string, Attribute][],
  ): void {
    const before = fn.elements(name);
    const after: [string, Attribute][][] = [];
    parts.forEach((types, at) => {
      after.push([...added(at, after.length), ...entriesOf(before[at])], ...types.slice(1).map(() => []));
    });
    if (after.some((entries) => entries.length > 0)) fn.attributes.set(name, arrayAttr(after.map(dictionaryAttr)));
    else fn.attributes.delete(name);
  }

  spreadArguments(owner: Operation, block: Block): void {
    if (!hasMemref(block.args)) return;
    const isEntry = owner.has("function") && block === owner.body;
    this.spreadValues(
      CoreBuilder.atStart(block, owner),
      { values: block.args, add: (type) => block.addArgument(type), remove: (at) => block.removeArgument(at) },
      isEntry ? this.conventionOf(symbolName(owner)) : "with offset",
    );
  }

  /** Changes the operands, successors and results of an op that only passes them on. */
  spreadOp(op: Operation): void {
    let convention: Convention = "with offset";
    if (op.name === "func.call") convention = this.conventionOf(calleeName(op));
    if (op.name === "func.return") convention = this.conventionOf(op.parentOp?.text("sym_name"));

    if (hasMemref(op.operands)) op.setOperands(this.partsOf(op, op.operands, convention));
    for (const successor of op.successors) {
      if (hasMemref(successor.args)) successor.setArgs(this.partsOf(op, successor.args, convention));
    }
    if (!hasMemref(op.results)) return;
    const results: ValueList = {
      values: op.results,
      add: (type) => op.addResult(type),
      remove: (at) => op.removeResult(at),
    };
    this.spreadValues(CoreBuilder.after(op), results, convention);
  }

  private partsOf(user: Operation, values: readonly Value[], convention: Convention): Value[] {
    const { memrefs } = this;
    const math = new ExtentMath(CoreBuilder.before(user));
    return values.flatMap((value) =>
      isLowerable(value.type) ? memrefs.toParts(math, memrefs.of(math, value), convention) : [value],
    );
  }

  private spreadValues(builder: CoreBuilder, list: ValueList, convention: Convention): void {
    const { memrefs } = this;
    const before = [...list.values];
    for (const value of before) {
      const { type, name } = value;
      const parts = memrefs.partTypes(type, convention).map(list.add);
      for (const [at, part] of parts.entries()) part.name = name && at > 0 ? `${name}_extent${at - 1}` : name;
      const descriptor = isLowerable(type) && memrefs.fromParts(new ExtentMath(builder), type, parts);
      value.replaceUses(descriptor ? memrefs.standIn(builder, descriptor) : parts[0]);
    }
    for (let at = before.length - 1; at >= 0; at--) list.remove(at);
  }
}
