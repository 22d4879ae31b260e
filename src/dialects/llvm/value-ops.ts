/** Constants, casts, aggregates, and the intrinsics that only mark a place in the program. */

import type { Trait } from "../../ir/definition.js";
import { rowsOf } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, isInteger, laneCount, laneType, type Type, withLaneType } from "../../ir/types.js";
import { integerPredicates } from "../accessors.js";
import { typeAtPath } from "./aggregates.js";
import { check, checkCounts, checkedAttribute, haveSameShape, isPointerLike } from "./checks.js";
import { defineLlvmOp } from "./syntax.js";

const harmless: readonly Trait[] = ["speculatable", "pure"];

const fillers = { zero: "A value with all bits zero.", undef: "An arbitrary value.", poison: "Poison." };
for (const [name, doc] of rowsOf(fillers)) {
  defineLlvmOp(`llvm.mlir.${name}`, { doc, traits: harmless, verify: (op) => checkCounts(op, 0, 1) });
}

defineLlvmOp("llvm.mlir.constant", {
  doc: "A constant, as the initializers of globals spell it.",
  traits: harmless,
  verify(op) {
    checkCounts(op, 0, 1);
    check(op, op.attributes.has("value"), "requires the attribute 'value'");
  },
  fold(op) {
    const value = op.attributes.get("value");
    return value && "type" in value && value.type === op.result.type ? [value] : undefined;
  },
});

type Cast = "ptrtoint" | "inttoptr" | "addrspacecast" | "bitcast";
type Test = (type: Type) => boolean;

function defineCast(name: Cast, doc: string, allows: (from: Type, to: Type) => boolean): void {
  defineLlvmOp(`llvm.${name}`, {
    doc,
    instruction: name,
    cost: "free",
    traits: name === "bitcast" ? [...harmless, "cast"] : [...harmless, "cast", "lanewise"],
    verify(op) {
      checkCounts(op, 1, 1);
      check(op, allows(op.operands[0].type, op.result.type), "cannot cast between these types");
    },
    fold: (op) => (op.operands[0].type === op.result.type ? op.operands : undefined),
  });
}

const isIntegerLike = (type: Type): boolean => isInteger(laneType(type));

function numberBits(type: Type): number {
  const lane = laneType(type);
  return lane.kind === "integer" || lane.kind === "float" ? lane.width * laneCount(type) : Number.NaN;
}

function canBitcast(from: Type, to: Type): boolean {
  if (isPointerLike(from)) return laneType(from) === laneType(to) && laneCount(from) === laneCount(to);
  return numberBits(from) === numberBits(to);
}

const lanewise = (isFrom: Test, isTo: Test) => (from: Type, to: Type) =>
  isFrom(from) && isTo(to) && haveSameShape(from, to);

defineCast("ptrtoint", "The address of a pointer, as an integer.", lanewise(isPointerLike, isIntegerLike));
defineCast("inttoptr", "The pointer with this address.", lanewise(isIntegerLike, isPointerLike));
defineCast("addrspacecast", "The same place, in another address space.", lanewise(isPointerLike, isPointerLike));
defineCast("bitcast", "The same bits, as a value of another type.", canBitcast);

defineLlvmOp("llvm.icmp", {
  doc: "Compares pointers.",
  instruction: "icmp",
  traits: [...harmless, "lanewise"],
  verify(op) {
    checkCounts(op, 2, 1);
    const [{ type }, other] = op.operands;
    const { value } = checkedAttribute(op, "predicate", "integer");
    check(op, Number(value) in integerPredicates, "has an unknown predicate");
    check(op, type === other.type && (isPointerLike(type) || isIntegerLike(type)), "compares pointers of one type");
    check(op, op.result.type === withLaneType(type, i1), "must give one i1 for each lane");
  },
});

function verifyMember(op: Operation, member: Value): void {
  checkedAttribute(op, "position", "denseArray");
  const type = typeAtPath(op.operands[0].type, op.integers("position"));
  check(op, type !== undefined && op.integers("position").length > 0, "has a position outside its aggregate");
  check(op, type === member.type, "has a member of another type at that position");
}

/** Looks past the insertions that built the aggregate. */
function insertedMember(extract: Operation): Value[] | undefined {
  const wanted = extract.integers("position");
  // Unreachable code can feed an insertion with its own result.
  const chain = new Set([extract.operands[0].op]);
  for (const op of chain) {
    if (op?.name !== "llvm.insertvalue") break;
    const position = op.integers("position");
    const overlaps = position.every((step, depth) => depth >= wanted.length || step === wanted[depth]);
    if (overlaps) return position.length === wanted.length ? [op.operands[1]] : undefined;
    chain.add(op.operands[0].op);
  }
  return undefined;
}

defineLlvmOp("llvm.extractvalue", {
  doc: "One member of a struct or an array.",
  traits: harmless,
  fold: insertedMember,
  verify(op) {
    checkCounts(op, 1, 1);
    verifyMember(op, op.result);
  },
});

defineLlvmOp("llvm.insertvalue", {
  doc: "A struct or an array with one member replaced.",
  traits: harmless,
  verify(op) {
    checkCounts(op, 2, 1);
    verifyMember(op, op.operands[1]);
    check(op, op.result.type === op.operands[0].type, "must give the type of its aggregate");
  },
});

defineLlvmOp("llvm.intr.trap", {
  doc: "Stops the program.",
  effects: () => [{ kind: "other" }],
  verify: (op) => checkCounts(op, 0, 0),
});

defineLlvmOp("llvm.intr.assume", {
  doc: "Undefined behavior when its operand is false. It may be dropped, but not run where the input did not run it.",
  effects: () => [],
  verify(op) {
    checkCounts(op, 1, 0);
    check(op, op.operands[0].type === i1, "needs an i1");
  },
});
