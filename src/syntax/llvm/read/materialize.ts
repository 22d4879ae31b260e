/** Turns constants into ops. */
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { memberType } from "../../../dialects/llvm/aggregates.js";
import {
  type ConstantExpression,
  expressionOf,
  fillerOf,
  membersOf,
  type TypedConstant,
  typedConstantAttr,
} from "../../../dialects/llvm/constants.js";
import { binaryOps, castOps } from "../../../dialects/llvm/equivalents.js";
import { KEPT_INSTRUCTION } from "../../../dialects/llvm/kept.js";
import { arrayAttr, stringAttr, typeAttr } from "../../../ir/attributes.js";
import { fail, required } from "../../../ir/diagnostics.js";
import type { Value } from "../../../ir/operation.js";
import { laneType, structuralKey, type Type } from "../../../ir/types.js";
import { describeType } from "../print/types.js";
import { buildBinary, buildCast, buildCompare, buildGep } from "./operations.js";

/** Makes each constant once. */
export class ConstantPool {
  private readonly values = new Map<string, Value>();

  constructor(
    readonly builder: CoreBuilder,
    /** What a symbol stands for, if it is an alias that cannot be replaced at link time. */
    private readonly aliasee: (name: string) => TypedConstant | undefined = () => undefined,
  ) {}

  get(constant: TypedConstant): Value {
    const { type, value } = constant;
    const key = `${type.key} ${value.kind === "integer" ? value.value : structuralKey(value)}`;
    const made = this.values.get(key) ?? this.make(constant);
    if (made.type !== type) fail(this.builder.source.location, `a constant here is no ${describeType(type)}`);
    this.values.set(key, made);
    return made;
  }

  private make(constant: TypedConstant): Value {
    const { builder } = this;
    const { type, value } = constant;
    const hasNumbers = ["integer", "float"].includes(laneType(type).kind);
    const filler = fillerOf(value);
    if (filler === "poison") return builder.poison(type);
    if (filler === "zero" && hasNumbers) return builder.constant(0, type);
    if (filler) return builder.value(`llvm.mlir.${filler}`, [], type);
    if (value.kind === "symbol") {
      const target = this.aliasee(value.name);
      return target ? this.get(target) : builder.value("llvm.mlir.addressof", [], type, { global_name: value });
    }
    const expression = expressionOf(value);
    if (expression) return this.evaluate(expression, type) ?? this.keep(constant, expression.opcode);
    if (hasNumbers && value.kind !== "array") return builder.constantFrom(value, type);
    const members = required(membersOf(constant), "members").map((member, position) =>
      this.get({ type: required(memberType(type, position), "member"), value: member }),
    );
    return type.kind === "vector" ? builder.fromElements(members) : builder.aggregate(type, members);
  }

  private evaluate({ opcode, flags, element, operands }: ConstantExpression, type: Type): Value | undefined {
    const { builder } = this;
    const values = (): Value[] => operands.map((operand) => this.get(operand));
    if (element) return buildGep(builder, flags, element, values());
    if (binaryOps.has(opcode)) return buildBinary(builder, opcode, flags, values());
    if (castOps.has(opcode)) return buildCast(builder, opcode, flags, values()[0], type);
    if (opcode === "icmp" || opcode === "fcmp") return buildCompare(builder, opcode, flags, values());
    if (opcode === "select") return builder.value("arith.select", values(), type);
    if (opcode === "splat") return builder.value("vector.broadcast", values(), type);
    const position = opcode === "insertelement" ? operands[2].value : undefined;
    if (position?.kind === "integer")
      return builder.insertLane(this.get(operands[1]), this.get(operands[0]), Number(position.value));
    // The spelling of a splat of a scalable vector up to LLVM 18.
    const splatted = opcode === "shufflevector" && fillerOf(operands.at(2)?.value ?? operands[0].value) === "zero";
    const lane = splatted ? expressionOf(operands[0].value)?.operands.at(1) : undefined;
    return lane && builder.value("vector.broadcast", [this.get(lane)], type);
  }

  private keep(constant: TypedConstant, opcode: string): Value {
    const { type } = constant;
    const template = [stringAttr("bitcast "), typeAttr(type), stringAttr(" "), typedConstantAttr(constant)];
    return this.builder.value(KEPT_INSTRUCTION, [], type, {
      opcode: stringAttr(opcode.startsWith("0x") ? "ppc_fp128 constant" : opcode),
      template: arrayAttr([...template, stringAttr(" to "), typeAttr(type)]),
    });
  }
}
