/** The ops that allocate, address, read and write memory. */

import type { Effect } from "../../ir/definition.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { i1, isInteger, laneType, type Type } from "../../ir/types.js";
import { DYNAMIC_GEP_INDEX, gepParts } from "../accessors.js";
import { memberType } from "./aggregates.js";
import { check, checkCounts, checkedAttribute, haveSameShape, isPointerLike } from "./checks.js";
import { defineLlvmOp } from "./syntax.js";

/** Volatile or atomic: such an access may not be removed, repeated, widened or reordered. */
export function isOrderedAccess(op: Operation): boolean {
  return op.attributes.has("volatile_") || Boolean(op.integer("ordering") || op.integer("isVolatile"));
}

/** What an operand must be. `read` and `written` are pointers, and `data` is any vector. */
type Role = "read" | "written" | "gathered" | "scattered" | "value" | "data" | "mask" | "integer";

const roleChecks: Record<Role, [expected: string, holds: (type: Type) => boolean]> = {
  read: ["a pointer", (type) => type.kind === "pointer"],
  written: ["a pointer", (type) => type.kind === "pointer"],
  gathered: ["a vector of pointers", (type) => type.kind === "vector" && isPointerLike(type)],
  scattered: ["a vector of pointers", (type) => type.kind === "vector" && isPointerLike(type)],
  value: ["a value", () => true],
  data: ["a vector", (type) => type.kind === "vector"],
  mask: ["a vector of i1", (type) => type.kind === "vector" && type.element === i1],
  integer: ["an integer", (type) => type.kind === "integer"],
};

const EFFECTS: Partial<Record<Role, Effect["kind"]>> = {
  read: "read",
  gathered: "read",
  written: "write",
  scattered: "write",
};

function verifyAccess(op: Operation, roles: readonly Role[], results: number): void {
  // A masked load may leave out the vector that its inactive lanes come from.
  const isShort = results === 1 && roles.at(-1) === "data" && op.operands.length === roles.length - 1;
  checkCounts(op, roles.length - Number(isShort), results);
  op.operands.forEach(({ type }, position) => {
    const [expected, holds] = roleChecks[roles[position]];
    check(op, holds(type), `operand #${position} must be ${expected}`);
  });
  if (!roles.includes("mask")) return;
  const mask = op.operands[roles.indexOf("mask")];
  const vectors = [...op.operands.filter(({ type }) => type.kind === "vector"), ...op.results];
  const agree = vectors.every(({ type }) => haveSameShape(type, mask.type));
  check(op, agree, "needs as many lanes in each vector as in its mask");
}

function defineAccess(name: OpName, doc: string, roles: readonly Role[], results: number): void {
  // A vector of pointers may reach any memory, so it is no operand's position.
  const touched = roles.flatMap((role, position) => {
    const kind = EFFECTS[role];
    return kind ? { kind, position: role === "read" || role === "written" ? position : roles.length } : [];
  });
  defineLlvmOp(name, {
    doc,
    cost: results > 0 ? "load" : "store",
    verify: (op) => verifyAccess(op, roles, results),
    effects(op) {
      const effects = touched.map(({ kind, position }): Effect => ({ kind, on: op.operands[position] }));
      if (isOrderedAccess(op)) effects.push({ kind: "other" });
      return effects;
    },
  });
}

defineAccess("llvm.load", "Reads a value from memory.", ["read"], 1);
defineAccess("llvm.store", "Writes a value to memory.", ["value", "written"], 0);
defineAccess("llvm.intr.memcpy", "Copies bytes between ranges that are apart.", ["written", "read", "integer"], 0);
defineAccess("llvm.intr.memmove", "Copies bytes between ranges that may overlap.", ["written", "read", "integer"], 0);
defineAccess("llvm.intr.memset", "Fills a range with one byte.", ["written", "integer", "integer"], 0);
defineAccess("llvm.intr.masked.load", "Reads the active lanes.", ["read", "mask", "data"], 1);
defineAccess("llvm.intr.masked.store", "Writes the active lanes.", ["data", "written", "mask"], 0);
defineAccess("llvm.intr.masked.gather", "Reads each active lane at its address.", ["gathered", "mask", "data"], 1);
defineAccess("llvm.intr.masked.scatter", "Writes each active lane at its address.", ["data", "scattered", "mask"], 0);
defineAccess("llvm.intr.masked.expandload", "Spreads neighbours over the active lanes.", ["read", "mask", "data"], 1);
defineAccess("llvm.intr.masked.compressstore", "Writes the active lanes side by side.", ["data", "written", "mask"], 0);
defineAccess("llvm.intr.lifetime.start", "Makes a stack slot live, with undefined contents.", ["written"], 0);
defineAccess("llvm.intr.lifetime.end", "Makes a stack slot dead.", ["written"], 0);

defineLlvmOp("llvm.alloca", {
  doc: "Stack memory for a number of values of `elem_type`, until the function returns.",
  effects: (op) => [{ kind: "allocate", on: op.result }],
  verify(op) {
    checkCounts(op, 1, 1);
    checkedAttribute(op, "elem_type", "type");
    check(op, op.operands[0].type.kind === "integer", "needs an integer count");
    check(op, op.result.type.kind === "pointer", "must give a pointer");
  },
});

function verifyGep(op: Operation): void {
  checkedAttribute(op, "elem_type", "type");
  checkedAttribute(op, "rawConstantIndices", "denseArray");
  checkCounts(op, 1 + op.integers("rawConstantIndices").filter((raw) => raw === DYNAMIC_GEP_INDEX).length, 1);
  const { base, element, indices } = gepParts(op);
  check(op, isPointerLike(base.type), "needs a pointer, or a vector of pointers, as its base");
  check(op, laneType(op.result.type) === laneType(base.type), "must give pointers of its base's address space");
  const vectors = op.operands.filter(({ type }) => type.kind === "vector");
  const agree = vectors.every(({ type }) => haveSameShape(type, op.result.type));
  check(op, agree && vectors.length > 0 === (op.result.type.kind === "vector"), "mixes different numbers of lanes");
  let type = element;
  indices.forEach((index, position) => {
    const isConstant = typeof index === "number";
    check(op, isConstant || isInteger(laneType(index.type)), `index #${position} must be an integer`);
    if (position === 0) return;
    check(op, isConstant || type.kind !== "struct", `index #${position} selects a field, so it must be a constant`);
    const member = memberType(type, isConstant ? index : 0);
    check(op, member !== undefined, `index #${position} selects nothing in its type`);
    type = member;
  });
}

defineLlvmOp("llvm.getelementptr", {
  cost: "addressing",
  doc: "An address: the first index counts whole values of `elem_type`, and the others step into it.",
  traits: ["speculatable", "pure"],
  verify: verifyGep,
  fold(op) {
    const [base] = op.operands;
    const staysPut = op.integers("rawConstantIndices").every((raw) => raw === 0n);
    return staysPut && base.type === op.result.type ? [base] : undefined;
  },
});
