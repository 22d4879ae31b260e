/**
 * What the metadata on two accesses proves. Each tag is complete in itself, so ops may move between modules.
 *
 * A type tag is the path from the base type to the root: a `[struct, offset]` pair for each enclosing struct, then
 * the names of the access type and its ancestors. A scope is the string `domain/scope`. A scope that is declared
 * within a cycle holds only between one run of its declaration and the next, and ends in `/local`.
 */

import { type Attribute, type AttributeOf, stringAttr, textOf } from "../../ir/attributes.js";
import { defineOp } from "../../ir/definition.js";
import { memoized } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { enclosingFunction } from "../../ir/symbols.js";
import { checkCounts, checkedAttribute } from "./checks.js";
import { stringsAttr, stringsOf } from "./functions.js";
import { writtenAsIntrinsic } from "./intrinsic-syntax.js";

export const TYPE_TAG = "lanebook.tbaa";
export const ALIAS_SCOPES = "lanebook.alias_scopes";
export const NOALIAS_SCOPES = "lanebook.noalias_scopes";
export const SCOPE_DECLARATION = "lanebook.scope_declaration";
export const LOCAL_SCOPE = "/local";

defineOp(SCOPE_DECLARATION, {
  doc: "Starts a new instance of an alias scope. Without it, a local scope proves nothing, so it may be dropped.",
  syntax: writtenAsIntrinsic(SCOPE_DECLARATION, "llvm.experimental.noalias.scope.decl"),
  effects: () => [],
  verify(op) {
    checkCounts(op, 0, 0);
    checkedAttribute(op, "scope", "string");
  },
});

export interface TypeStep {
  readonly name: string;
  /** Of the access within this type. */
  readonly offset: number;
  readonly isStruct: boolean;
}

function typeStep(entry: Attribute): TypeStep[] {
  if (entry.kind === "string") return [{ name: textOf(entry), offset: 0, isStruct: false }];
  const [name, offset] = entry.kind === "array" ? entry.elements : [];
  if (name?.kind !== "string" || offset?.kind !== "integer") return [];
  return [{ name: textOf(name), offset: Number(offset.value), isStruct: true }];
}

const pathOf = memoized((tag: AttributeOf<"array">) => tag.elements.flatMap(typeStep));

export function typePath(access: Operation): readonly TypeStep[] {
  const tag = access.attribute(TYPE_TAG, "array");
  return tag ? pathOf(tag) : [];
}

/** Whether the first path passes through the place at which the second one starts. */
function reaches(outer: readonly TypeStep[], [base]: readonly TypeStep[]): boolean {
  return outer.some((step) => step.name === base.name && (step.offset === base.offset || !step.isStruct));
}

/** Whether no load with the type tag of one access may read what a store with the tag of the other left. */
export function typesAreApart(first: Operation, second: Operation): boolean {
  const [a, b] = [typePath(first), typePath(second)];
  if (a.length === 0 || a.at(-1)?.name !== b.at(-1)?.name) return false;
  return !reaches(a, b) && !reaches(b, a);
}

/** Whether the access has a type of C or C++, in which a store may give allocated memory a new type. */
export function hasChangeableType(access: Operation): boolean {
  return typePath(access).at(-1)?.name.startsWith("Simple C") ?? false;
}

const domainOf = (scope: string): string => scope.slice(0, scope.indexOf("/"));

/** Whether, in some domain, every scope of `access` is one that `other` excludes. */
function isExcluded(access: Operation, other: Operation, holds: (scope: string) => boolean): boolean {
  const scopes = stringsOf(access, ALIAS_SCOPES);
  const excluded = stringsOf(other, NOALIAS_SCOPES);
  return scopes.some((first) => {
    const inDomain = scopes.filter((scope) => domainOf(scope) === domainOf(first));
    return inDomain.every((scope) => excluded.includes(scope)) && inDomain.every(holds);
  });
}

function scopesExclude(a: Operation, b: Operation, holds: (scope: string) => boolean): boolean {
  return isExcluded(a, b, holds) || isExcluded(b, a, holds);
}

export function isLocalScope(scope: string): boolean {
  return scope.endsWith(LOCAL_SCOPE);
}

/** The declaration of each scope that has just one. Unrolling leaves several, which no longer tell instances apart. */
export function soleDeclarations(fn: Operation): Map<string, Operation | undefined> {
  const declarations = new Map<string, Operation | undefined>();
  for (const op of fn.nested()) {
    const scope = op.name === SCOPE_DECLARATION ? op.text("scope") : undefined;
    if (scope !== undefined) declarations.set(scope, declarations.has(scope) ? undefined : op);
  }
  return declarations;
}

/** Whether alias scopes keep the accesses apart at any two times in one call of their function. */
export function scopesAreApart(a: Operation, b: Operation): boolean {
  return scopesExclude(a, b, (scope) => !isLocalScope(scope));
}

/** Whether alias scopes keep the accesses apart in any two iterations of one run of `loop`. */
export function scopesAreApartAcrossIterations(a: Operation, b: Operation, loop: Operation): boolean {
  return scopesExclude(a, b, (scope) => {
    if (!isLocalScope(scope)) return true;
    const fn = enclosingFunction(loop);
    const declaration = fn && soleDeclarations(fn).get(scope);
    return declaration?.block === loop.block && declaration.isBefore(loop);
  });
}

/** Whether LLVM takes the accesses to be apart. `alias.ts` allows for a store that changes the type of memory. */
export function tagsProveNoAlias(a: Operation, b: Operation): boolean {
  return typesAreApart(a, b) || scopesAreApart(a, b);
}

/** For an access that stands for `from`, perhaps for several of its iterations. Access groups are not tags. */
export function copyAccessTags(from: Operation, to: Operation): void {
  const type = from.attributes.get(TYPE_TAG);
  if (type) to.attributes.set(TYPE_TAG, type);
  for (const name of [ALIAS_SCOPES, NOALIAS_SCOPES] as const) {
    const scopes = stringsOf(from, name);
    const localDomains = scopes.filter(isLocalScope).map(domainOf);
    const lasting = scopes.filter((scope) => !localDomains.includes(domainOf(scope)));
    if (lasting.length > 0) to.attributes.set(name, stringsAttr(lasting));
  }
}

/** Scopes hold within one call of their function, so each op that is inlined must lose them. */
export function dropScopeTags(op: Operation): void {
  op.attributes.delete(ALIAS_SCOPES);
  op.attributes.delete(NOALIAS_SCOPES);
  if (op.name === SCOPE_DECLARATION) op.attributes.set("scope", stringAttr("inlined/"));
}
