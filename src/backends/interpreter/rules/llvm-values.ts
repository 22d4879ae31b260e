/** LLVM's pointer arithmetic, pointer casts and aggregates. */

import { gepFlags, gepParts, integerPredicate } from "../../../dialects/accessors.js";
import { comparison } from "../../../dialects/arith/integer-meanings.js";
import { spellType } from "../../../dialects/declaration/index.js";
import { STRUCTURED_GEP, structuredPath } from "../../../dialects/llvm/structured-gep.js";
import { POISON } from "../../../ir/definition.js";
import type { Operation } from "../../../ir/operation.js";
import {
  arrayType,
  elementOf,
  laneCount,
  laneType,
  laneWidth,
  type PointerType,
  type Type,
} from "../../../ir/types.js";
import type { DataLayout } from "../../../targets/data-layout.js";
import { logicalLayoutOf } from "../../../targets/logical-layout.js";
import { reinterpreter } from "../codecs.js";
import { identity, type Rule, type Rules } from "../scope.js";
import { type MaybePoison, Pointer, type RuntimeValue, Unsupported, type Values } from "../values.js";
import { lanewise } from "./lanes.js";

const { asIntN, asUintN } = BigInt;
type Address = MaybePoison<Pointer>;
type Offsets = (base: Address, indices: readonly MaybePoison<bigint>[]) => Address;

function sizeOf(type: Type, layout: DataLayout): bigint {
  if (!layout.isSized(type)) throw new Unsupported(`an address within a ${spellType(type)}`);
  return BigInt(layout.sizeOf(type));
}

/** The end of the allocation counts too. */
function isWithin({ address, allocation }: Pointer): boolean {
  return !allocation || (address >= allocation.base && address <= allocation.base + allocation.size);
}

/** One term of the offset: `scale` times an operand, or times a constant. */
interface Term {
  readonly scale: bigint;
  readonly constant?: bigint;
}

function termsOf(op: Operation, layout: DataLayout): Term[] {
  const { element, indices } = gepParts(op);
  let type: Type = arrayType(0, element);
  return indices.map((index) => {
    const aggregate = type;
    if (aggregate.kind === "struct") {
      type = aggregate.fields[index as number];
      return { scale: BigInt(layout.fieldOffset(aggregate, index as number)), constant: 1n };
    }
    type = elementOf(aggregate);
    return { scale: sizeOf(type, layout), constant: typeof index === "number" ? BigInt(index) : undefined };
  });
}

function gepOffsets(op: Operation, layout: DataLayout): Offsets {
  const terms = termsOf(op, layout);
  const { inbounds } = gepParts(op);
  const flags = op.integer("noWrapFlags") ?? 0;
  const [nusw, nuw] = [(flags & gepFlags.nusw) !== 0, (flags & gepFlags.nuw) !== 0];
  const bits = layout.indexBits((laneType(op.result.type) as PointerType).addressSpace);
  return (base, indices) => {
    if (base === POISON) return POISON;
    let pointer = base;
    let taken = 0;
    for (const { scale, constant } of terms) {
      const index = constant ?? indices[taken++];
      if (index === POISON) return POISON;
      const exact = asIntN(bits, index) * scale;
      if (exact === 0n) continue;
      const offset = asIntN(bits, exact);
      if ((nusw && (offset !== exact || pointer.address + offset < 0n)) || (nuw && exact < 0n)) return POISON;
      pointer = pointer.plus(offset);
      if (inbounds && !(isWithin(base) && isWithin(pointer))) return POISON;
    }
    return pointer;
  };
}

const getElementPointer: Rule = (op, { machine }) => {
  const offsets = gepOffsets(op, machine.layout);
  const { type } = op.result;
  if (type.kind !== "vector") return (base: Address, ...indices: MaybePoison<bigint>[]) => offsets(base, indices);
  return (...operands: Values) =>
    Array.from({ length: laneCount(type) }, (_, lane) => {
      const [base, ...indices] = operands.map((operand) => (Array.isArray(operand) ? operand[lane] : operand));
      return offsets(base, indices);
    });
};

const structuredGep: Rule = (op) => {
  const layout = logicalLayoutOf(op);
  const { steps } = structuredPath(op);
  return (base: Address, ...indices: MaybePoison<bigint>[]) => {
    let offset = 0n;
    for (const [position, step] of steps.entries()) {
      const signed = indices[position];
      if (signed === POISON) return POISON;
      const index = asUintN(laneWidth(step.index.type), signed);
      if (step.kind === "element" && index >= (step.length ?? Infinity)) return POISON;
      offset +=
        step.aggregate.kind === "struct"
          ? BigInt(layout.fieldOffset(step.aggregate, Number(index)))
          : index * BigInt(layout.strideOf(step.aggregate));
    }
    return base === POISON ? POISON : base.plus(offset);
  };
};

function replaced(aggregate: RuntimeValue, [first, ...rest]: readonly number[], member: RuntimeValue): RuntimeValue {
  if (first === undefined) return member;
  return (aggregate as Values).with(first, replaced((aggregate as Values)[first], rest, member));
}

const addressOf = (value: RuntimeValue) => (value instanceof Pointer ? value.address : (value as MaybePoison<bigint>));

export const llvmValueRules: Rules = {
  "llvm.getelementptr": getElementPointer,
  [STRUCTURED_GEP]: structuredGep,
  "llvm.addrspacecast": identity,
  "llvm.bitcast": (op, { machine }) => reinterpreter(op.operands[0].type, op.result.type, machine.layout),
  "llvm.icmp"(op) {
    const compare = comparison(integerPredicate)(op);
    return lanewise(op, (a: RuntimeValue, b: RuntimeValue) => compare(addressOf(a), addressOf(b), 0n));
  },
  "llvm.ptrtoint"(op) {
    const bits = laneWidth(op.result.type);
    return lanewise(op, (pointer: Address) =>
      pointer === POISON ? POISON : asIntN(bits, asUintN(64, pointer.address)),
    );
  },
  "llvm.inttoptr"(op) {
    const bits = laneWidth(op.operands[0].type);
    return lanewise(op, (address: MaybePoison<bigint>) =>
      address === POISON ? POISON : new Pointer(asIntN(64, asUintN(bits, address))),
    );
  },
  "llvm.extractvalue"(op) {
    const path = op.numbers("position");
    return (aggregate: RuntimeValue) => path.reduce((outer, position) => (outer as Values)[position], aggregate);
  },
  "llvm.insertvalue"(op) {
    const path = op.numbers("position");
    return (aggregate: RuntimeValue, member: RuntimeValue) => replaced(aggregate, path, member);
  },
};
