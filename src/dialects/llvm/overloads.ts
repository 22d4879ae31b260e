/** The types in the name of an overloaded intrinsic, as in `llvm.smax.v4i32`. */

import type { Type } from "../../ir/types.js";

const TYPE_SUFFIXES = /(\.((nx)?v\d+)?([if]\d+|bf16|ppcf128|p\d+\w*))+$/;

export function mangle(type: Type): string {
  if (type.kind === "vector") return `${type.scalable[0] ? "nx" : ""}v${type.shape[0]}${mangle(type.element)}`;
  if (type.kind === "pointer") return `p${type.addressSpace}`;
  if (type.kind === "float") return type.name;
  return `i${type.kind === "integer" ? type.width : 64}`;
}

export const withoutOverloads = (symbol: string): string => symbol.replace(TYPE_SUFFIXES, "");
