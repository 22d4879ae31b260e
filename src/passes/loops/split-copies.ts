/**
 * Turns a small `memcpy` in an innermost loop, such as a struct assignment, into loads and stores that lanes can share.
 *
 * A struct of up to eight bytes moves as one integer, and a larger one field by field. A copy from a stack slot stays:
 * the slot may hold poison in some bytes, which would spoil the whole integer.
 */

import { loopsWithin } from "../../analysis/loops.js";
import { underlyingObject } from "../../analysis/objects.js";
import { constantInteger } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { accessGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { sum } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { integerType, isAggregate, memberTypes, type Type } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { isLaneType } from "../../vectorizer/legality/operations.js";
import { defineLoopPass } from "../pass.js";

const MOST_FIELDS = 8;
const WORD_SIZES = [1, 2, 4, 8];

/** The scalars of the type in order, with floats as integers, so that their bits are kept. */
function fieldsOf(type: Type): Type[] {
  if (isAggregate(type)) return memberTypes(type).flatMap(fieldsOf);
  return [type.kind === "float" ? integerType(type.width) : type];
}

/** A union has the type of one member. If that is a pointer, which has 32 bits on wasm, it cannot carry the bytes of the others. */
function hasPointerInUnion(type: Type): boolean {
  const isUnion = type.kind === "struct" && type.name?.startsWith("union.");
  if (isUnion) return fieldsOf(type).some(({ kind }) => kind === "pointer");
  return isAggregate(type) && memberTypes(type).some(hasPointerInUnion);
}

function partsOf(copy: Operation, size: number): Type[] | undefined {
  const layout = dataLayoutOf(copy);
  const elements = copy.operands.flatMap(({ op }) => op?.attribute("elem_type", "type")?.type ?? []);
  const whole = elements.find((type) => layout.isSized(type) && layout.sizeOf(type) === size);
  const fields = whole && size <= 8 * MOST_FIELDS ? fieldsOf(whole) : [];
  const hasPadding = whole !== undefined && sum(fields.map((field) => layout.storeSizeOf(field))) !== size;
  if (hasPadding || (whole && fields.length > 0 && hasPointerInUnion(whole))) return undefined;
  if (WORD_SIZES.includes(size) && !fields.some(({ kind }) => kind === "pointer")) return [integerType(8 * size)];
  return fields.length > 0 && fields.length <= MOST_FIELDS && fields.every(isLaneType) ? fields : undefined;
}

function splitCopy(copy: Operation): boolean {
  const [to, from, size] = copy.operands;
  const isPlain = copy.integer("isVolatile") === 0 && underlyingObject(from).op?.name !== "llvm.alloca";
  const parts = isPlain ? partsOf(copy, Number(constantInteger(size) ?? Infinity)) : undefined;
  if (!parts) return false;
  const builder = CoreBuilder.before(copy);
  const sizes = parts.map((part) => dataLayoutOf(copy).storeSizeOf(part));
  const placeOf = (base: Value, part: number): Value => builder.offsetBytes(base, sum(sizes.slice(0, part)));
  const values = parts.map((type, part) => builder.load(type, placeOf(from, part), 1));
  const stores = values.map((value, part) => builder.store(value, placeOf(to, part), 1));
  for (const access of [...values.flatMap(({ op }) => op ?? []), ...stores])
    setAccessGroups(access, accessGroups(copy));
  copy.erase();
  return true;
}

export const splitCopies = defineLoopPass(
  "split-copies",
  "Turns small copies in a loop into loads and stores.",
  (loop) => {
    const copies = loop.nested().filter((op) => op.is("llvm.intr.memcpy", "llvm.intr.memmove"));
    return copies.length > 0 && loopsWithin(loop).length === 0 && copies.filter(splitCopy).length > 0;
  },
);
