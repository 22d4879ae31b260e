/** LLVM's ops on memory, masked ones included. A lane that is masked off accesses nothing. */
import { POISON, UndefinedBehavior } from "../../../ir/definition.js";
import type { Operation } from "../../../ir/operation.js";
import { laneType, laneWidth } from "../../../ir/types.js";
import { codecOf } from "../codecs.js";
import { copyBytes, fillBytes } from "../library.js";
import { nothing, type Rule, type Rules } from "../scope.js";
import { defined, type MaybePoison, type Pointer, type RuntimeValue, type Values } from "../values.js";

type Address = MaybePoison<Pointer>;
type Integer = MaybePoison<bigint>;

/** Gives the pointer, if it is one that the op may use. */
function addressChecker(op: Operation, natural = 1): (address: Address) => Pointer {
  const alignment = op.integer("alignment") || natural;
  return (address) => {
    const pointer = defined(address, "the address");
    if (Number(pointer.address) % alignment === 0) return pointer;
    throw new UndefinedBehavior(`the address is not aligned to ${alignment} bytes`);
  };
}

function unsignedOperand(op: Operation, position: number, value: Integer): bigint {
  return BigInt.asUintN(laneWidth(op.operands[position].type), defined(value, "the size"));
}

/** Where a lane lies: its own pointer, its place in a vector, or the next place after the active lanes before it. */
type Placement = "scattered" | "consecutive" | "packed";
type LaneVisitor = (lane: number, pointer: Pointer, skip: number) => void;

function activeLanes(op: Operation, placement: Placement, laneSize: number) {
  const check = addressChecker(op);
  return (address: Address | readonly Address[], mask: readonly Integer[], visit: LaneVisitor): void => {
    let active = 0;
    mask.forEach((bit, lane) => {
      if (defined(bit, `lane ${lane} of the mask`) === 0n) return;
      if (placement === "scattered") visit(lane, check((address as Address[])[lane]), 0);
      else visit(lane, check(address as Address), laneSize * (placement === "packed" ? active++ : lane));
    });
  };
}

function maskedLoad(placement: Placement): Rule {
  return (op, { machine }) => {
    const codec = codecOf(laneType(op.result.type), machine.layout);
    const forEachActive = activeLanes(op, placement, codec.size);
    return (address: Address, mask: Integer[], passThrough?: Values) => {
      const lanes: RuntimeValue[] = mask.map((_, lane) => passThrough?.[lane] ?? POISON);
      forEachActive(address, mask, (lane, pointer, skip) => {
        lanes[lane] = machine.load(op, codec, pointer, skip);
      });
      return lanes;
    };
  };
}

function maskedStore(placement: Placement): Rule {
  return (op, { machine }) => {
    const codec = codecOf(laneType(op.operands[0].type), machine.layout);
    const forEachActive = activeLanes(op, placement, codec.size);
    return (lanes: Values, address: Address, mask: Integer[]) =>
      forEachActive(address, mask, (lane, pointer, skip) => machine.store(op, codec, lanes[lane], pointer, skip));
  };
}

function copying(mayOverlap: boolean): Rule {
  return (op, { machine }) =>
    (to: Address, from: Address, count: Integer) => {
      const size = unsignedOperand(op, 2, count);
      if (size > 0n)
        copyBytes({ op, machine }, defined(to, "the address"), defined(from, "the source"), size, mayOverlap);
    };
}

export const llvmMemoryRules: Rules = {
  "llvm.alloca"(op, { machine }) {
    const { type } = op.required("elem_type", "type");
    const size = machine.layout.isSized(type) ? machine.layout.sizeOf(type) : codecOf(type, machine.layout).size;
    return (count: Integer) => {
      const bytes = size * Number(unsignedOperand(op, 0, count));
      return machine.uninitialized(machine.allocateStackSlot(op, bytes, op.integer("alignment"))).start;
    };
  },
  "llvm.load"(op, { machine }) {
    const codec = codecOf(op.result.type, machine.layout);
    const check = addressChecker(op, machine.layout.alignmentOf(codec.type));
    return (address: Address) => machine.load(op, codec, check(address));
  },
  "llvm.store"(op, { machine }) {
    const codec = codecOf(op.operands[0].type, machine.layout);
    const check = addressChecker(op, machine.layout.alignmentOf(codec.type));
    return (value: RuntimeValue, address: Address) => machine.store(op, codec, value, check(address));
  },
  "llvm.intr.masked.load": maskedLoad("consecutive"),
  "llvm.intr.masked.gather": maskedLoad("scattered"),
  "llvm.intr.masked.expandload": maskedLoad("packed"),
  "llvm.intr.masked.store": maskedStore("consecutive"),
  "llvm.intr.masked.scatter": maskedStore("scattered"),
  "llvm.intr.masked.compressstore": maskedStore("packed"),
  "llvm.intr.memcpy": copying(false),
  "llvm.intr.memmove": copying(true),
  "llvm.intr.memset":
    (op, { machine }) =>
    (to: Address, byte: Integer, count: Integer) => {
      const size = unsignedOperand(op, 2, count);
      if (size > 0n) fillBytes({ op, machine }, defined(to, "the address"), byte, size);
    },
  "llvm.intr.lifetime.start": nothing,
  "llvm.intr.lifetime.end": nothing,
};
