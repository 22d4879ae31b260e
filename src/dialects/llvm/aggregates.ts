import type { Type } from "../../ir/types.js";

/** The type of a struct's field, or of any element of an array or vector. A scalar has no members. */
export function memberType(type: Type, position: number): Type | undefined {
  if (type.kind === "struct") return type.fields[position];
  return type.kind === "array" || type.kind === "vector" ? type.element : undefined;
}

export function memberCount(type: Type): number {
  if (type.kind === "struct") return type.fields.length;
  if (type.kind === "array") return type.count;
  return type.kind === "vector" ? type.shape[0] : 0;
}

/** What `extractvalue` finds at `path`, or undefined when the path leaves the aggregate. */
export function typeAtPath(aggregate: Type, path: readonly (number | bigint)[]): Type | undefined {
  let type: Type | undefined = aggregate;
  for (const position of path) {
    if (!type || type.kind === "vector" || position < 0 || position >= memberCount(type)) return undefined;
    type = memberType(type, Number(position));
  }
  return type;
}
