/** One declaration gives an op both its custom syntax and its verifier. */
import { defineOp, type OpDefinition } from "../../ir/definition.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { formatSyntax, type Piece } from "./format.js";
import { type Groups, Signature, type SignatureSpec } from "./signature.js";

export * from "./attribute-rules.js";
export type { Draft, Piece } from "./format.js";
export * from "./lists.js";
export { expectTypes, type Groups, SEGMENT_SIZES } from "./signature.js";
export * from "./spell.js";
export * from "./type-rules.js";

export interface Declaration extends SignatureSpec {
  /** See `format.ts`. Without it, the op has only the generic syntax. */
  readonly format?: string;
  readonly custom?: Readonly<Record<string, Piece>>;
  /** Further checks, which run once the op is known to fit its signature. */
  verify?(op: Operation, groups: Groups): void;
  /** False for an op that the format would not give back as it is. */
  canSpell?(op: Operation): boolean;
}

export function declare(declaration: Declaration): Pick<OpDefinition, "syntax" | "verify"> {
  const { format, custom = {}, verify, canSpell } = declaration;
  const signature = new Signature(declaration);
  return {
    syntax: format === undefined ? undefined : { ...formatSyntax(format, signature, custom), format, canSpell },
    verify(op) {
      const groups = signature.verify(op);
      verify?.(op, groups);
    },
  };
}

/** An op's entry, with a declaration in place of the verifier, and of the syntax unless that is written by hand. */
export type DeclaredOp = Declaration & Omit<OpDefinition, "name" | "verify">;

export function declareOp(name: OpName, entry: DeclaredOp): void {
  const { syntax, verify } = declare(entry);
  defineOp(name, { syntax, ...entry, verify });
}
