/** What a global holds when the program starts. */

import { type Attribute, arrayAttr, integerAttr, type NumberAttr } from "../../ir/attributes.js";
import { fail, required } from "../../ir/diagnostics.js";
import { checkLimit } from "../../ir/limits.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { symbolName } from "../../ir/symbols.js";
import { unpackBytes } from "../../ir/text.js";
import { arrayType, i32, isAggregate, type Type } from "../../ir/types.js";
import { type DataLayout, dataLayoutOf } from "../../targets/data-layout.js";
import { gepParts } from "../accessors.js";
import { memberCount, memberType } from "./aggregates.js";
import {
  type ConstantExpression,
  expressionAttr,
  expressionOf,
  fillerOf,
  poisonConstant,
  type TypedConstant,
  undefConstant,
  zeroConstant,
} from "./constants.js";

/** At `offset`, `size` bytes hold the address of `symbol`, a global or a function, plus `addend`. */
export interface Relocation {
  readonly offset: number;
  readonly size: number;
  readonly symbol: string;
  readonly addend: number;
}

export interface GlobalImage {
  /** Undefined parts and relocated ones are zero. */
  readonly bytes: Uint8Array;
  readonly alignment: number;
  readonly relocations: readonly Relocation[];
}

export function globalType(global: Operation): Type {
  return global.required("global_type", "type").type;
}

function withMember({ type, value }: TypedConstant, path: readonly bigint[], member: Attribute): Attribute {
  if (path.length === 0) return member;
  const position = Number(path[0]);
  const members = value.kind === "array" ? [...value.elements] : Array<Attribute>(memberCount(type)).fill(value);
  const inner = { type: required(memberType(type, position), "member"), value: members[position] };
  members[position] = withMember(inner, path.slice(1), member);
  return arrayAttr(members);
}

const fillerOps: ByOp<Attribute> = {
  "llvm.mlir.zero": zeroConstant,
  "llvm.mlir.undef": undefConstant,
  "llvm.mlir.poison": poisonConstant,
  "ub.poison": poisonConstant,
};

/** The constant that an op without operands stands for. */
export function constantOfOp(op: Operation): Attribute | undefined {
  if (op.name === "llvm.mlir.addressof") return op.attributes.get("global_name");
  return op.is("arith.constant", "llvm.mlir.constant") ? op.attributes.get("value") : fillerOps[op.name];
}

function evaluate(op: Operation, operand: (value: Value) => TypedConstant): Attribute {
  const operands = op.operands.map(operand);
  if (op.name === "llvm.insertvalue") return withMember(operands[0], op.integers("position"), operands[1].value);
  if (op.name === "llvm.getelementptr") {
    const { element, indices } = gepParts(op);
    const constants = indices.map((at) =>
      typeof at === "number" ? { type: i32, value: integerAttr(at, i32) } : operand(at),
    );
    return expressionAttr({ opcode: "getelementptr", flags: [], element, operands: [operands[0], ...constants] });
  }
  const cast = /^llvm\.(ptrtoint|inttoptr|bitcast|addrspacecast)$/.exec(op.name);
  if (cast) return expressionAttr({ opcode: cast[1], flags: [], operands });
  return constantOfOp(op) ?? fail(op.location, `'${op.name}' is not supported in the initializer of a global`);
}

/** The `value` attribute, or what the region computes. A global that is only declared has neither. */
export function initializerOf(global: Operation): Attribute | undefined {
  const block = global.regions[0].blocks.at(0);
  if (!block) return global.attributes.get("value");
  const constants = new Map<Value, Attribute>();
  const operand = (value: Value): TypedConstant => ({
    type: value.type,
    value: required(constants.get(value), "constant"),
  });
  for (const op of block.ops().slice(0, -1)) constants.set(op.result, evaluate(op, operand));
  return operand(block.terminator.operands[0]).value;
}

/** A number, or an address when it has a symbol. */
interface Address {
  readonly symbol?: string;
  readonly addend: bigint;
}

class ImageWriter {
  readonly bytes: Uint8Array;
  readonly relocations: Relocation[] = [];

  constructor(
    private readonly global: Operation,
    private readonly layout: DataLayout,
  ) {
    const type = globalType(global);
    if (!layout.isSized(type)) this.refuse("a type without a size");
    checkLimit("arraySize", layout.sizeOf(type), global.location);
    this.bytes = new Uint8Array(layout.sizeOf(type));
  }

  write(type: Type, constant: Attribute, offset: number): void {
    if (fillerOf(constant)) return;
    if (type.kind === "vector" && this.layout.bitsOf(type.element) % 8 !== 0) this.refuse("a vector of bits");
    if (constant.kind === "string") this.bytes.set(unpackBytes(constant.bytes), offset);
    else if (constant.kind === "dense") this.writeDense(type, constant.elements, offset);
    else if (constant.kind === "array") {
      constant.elements.forEach((member, position) => {
        this.write(required(memberType(type, position), "member"), member, offset + this.offsetOf(type, position));
      });
    } else this.writeScalar({ type, value: constant }, offset);
  }

  private offsetOf(type: Type, position: number): number {
    if (isAggregate(type)) return this.layout.memberOffset(type, position);
    return position * this.layout.storeSizeOf(required(memberType(type, position), "element"));
  }

  /** Returns the position in `numbers` at which the next member starts. */
  private writeDense(type: Type, numbers: readonly NumberAttr[], offset: number, start = 0): number {
    if (type.kind !== "array" && type.kind !== "vector") {
      this.writeScalar({ type, value: numbers[start % numbers.length] }, offset);
      return start + 1;
    }
    let next = start;
    for (let position = 0; position < memberCount(type); position++) {
      next = this.writeDense(type.element, numbers, offset + this.offsetOf(type, position), next);
    }
    return next;
  }

  private writeScalar(constant: TypedConstant, offset: number): void {
    const { symbol, addend } = this.address(constant);
    const size = this.layout.storeSizeOf(constant.type);
    if (symbol !== undefined) {
      this.relocations.push({ offset, size, symbol, addend: Number(addend) });
      return;
    }
    const bits = BigInt.asUintN(this.layout.bitsOf(constant.type), addend);
    for (let byte = 0; byte < size; byte++) {
      const place = this.layout.isBigEndian ? size - 1 - byte : byte;
      this.bytes[offset + place] = Number((bits >> BigInt(8 * byte)) & 0xffn);
    }
  }

  private address({ type, value }: TypedConstant): Address {
    if (value.kind === "integer") return { addend: value.value };
    if (value.kind === "float") return { addend: value.bits };
    if (value.kind === "symbol") return { symbol: value.name, addend: 0n };
    if (fillerOf(value)) return { addend: 0n };
    const expression = expressionOf(value) ?? this.refuse(`a constant of kind ${value.kind}`);
    if (type.kind === "vector") this.refuse(`the vector constant '${expression.opcode}'`);
    const [first, ...rest] = expression.operands.map((operand) => this.address(operand));
    if (rest.every((operand) => operand.symbol === undefined)) {
      const numbers = rest.map((operand) => operand.addend);
      const moved = this.displacement(expression, numbers);
      if (moved !== undefined) return { symbol: first.symbol, addend: first.addend + moved };
    }
    return this.refuse(`the constant expression '${expression.opcode}'`);
  }

  /** What the expression adds to its first operand, given the others. */
  private displacement({ opcode, element }: ConstantExpression, numbers: readonly bigint[]): bigint | undefined {
    if (["ptrtoint", "inttoptr", "bitcast", "addrspacecast"].includes(opcode)) return 0n;
    if (opcode === "add" || opcode === "sub") return opcode === "add" ? numbers[0] : -numbers[0];
    if (!element || !this.layout.isSized(element)) return undefined;
    let type: Type = arrayType(0, element);
    let offset = 0;
    for (const position of numbers.map(Number)) {
      offset += this.offsetOf(type, position);
      type = required(memberType(type, position), "member");
    }
    return BigInt(offset);
  }

  private refuse(what: string): never {
    fail(this.global.location, `@${symbolName(this.global)} cannot be laid out in memory: it has ${what}`);
  }
}

/** The bytes of a defined global under the module's data layout; undefined for one that is only declared. */
export function globalImage(global: Operation): GlobalImage | undefined {
  const initializer = initializerOf(global);
  if (!initializer) return undefined;
  const layout = dataLayoutOf(global);
  const writer = new ImageWriter(global, layout);
  writer.write(globalType(global), initializer, 0);
  const alignment = Math.max(global.integer("alignment") ?? 1, layout.alignmentOf(globalType(global)));
  return { bytes: writer.bytes, alignment, relocations: writer.relocations };
}
