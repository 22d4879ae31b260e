import type { AffineExpr, AffineMap, IntegerSet } from "../../ir/affine.js";

export type AffineNamer = (kind: "dim" | "symbol", position: number) => string;

const positional: AffineNamer = (kind, position) => `${kind === "dim" ? "d" : "s"}${position}`;

const isNegative = (expr: AffineExpr): expr is AffineExpr & { kind: "constant" } =>
  expr.kind === "constant" && expr.value < 0n && expr.value > -(2n ** 63n);

function spellFactor(expr: AffineExpr, name: AffineNamer): string {
  return "lhs" in expr ? `(${spellAffineExpr(expr, name)})` : spellAffineExpr(expr, name);
}

function spellTerm(expr: AffineExpr, name: AffineNamer): string {
  return expr.kind === "add" ? spellFactor(expr, name) : spellAffineExpr(expr, name);
}

/** MLIR reassociates an expression as it reads it, so the grouping that was read is printed exactly. */
export function spellAffineExpr(expr: AffineExpr, name = positional): string {
  if (expr.kind === "constant") return String(expr.value);
  if (!("lhs" in expr)) return name(expr.kind, expr.position);
  const { kind, lhs, rhs } = expr;
  if (kind !== "add") {
    if (isNegation(expr) && lhs.kind !== "constant") return `-${spellFactor(lhs, name)}`;
    const left = lhs.kind === "mul" && kind === "mul" ? spellTerm(lhs, name) : spellFactor(lhs, name);
    return `${left} ${kind === "mul" ? "*" : kind} ${spellFactor(rhs, name)}`;
  }
  const left = spellAffineExpr(lhs, name);
  if (isNegative(rhs)) return `${left} - ${-rhs.value}`;
  if (rhs.kind === "mul" && isNegation(rhs)) return `${left} - ${spellTerm(rhs.lhs, name)}`;
  return `${left} + ${spellTerm(rhs, name)}`;
}

function isNegation(expr: AffineExpr): boolean {
  return expr.kind === "mul" && expr.rhs.kind === "constant" && expr.rhs.value === -1n;
}

function spellInputs({ dims, symbols }: AffineMap | IntegerSet): string {
  const names = (kind: "dim" | "symbol", length: number): string =>
    Array.from({ length }, (_, position) => positional(kind, position)).join(", ");
  return `(${names("dim", dims)})${symbols > 0 ? `[${names("symbol", symbols)}]` : ""}`;
}

export function spellAffineMap(map: AffineMap): string {
  return `${spellInputs(map)} -> (${map.results.map((expr) => spellAffineExpr(expr)).join(", ")})`;
}

export function spellIntegerSet(set: IntegerSet): string {
  const constraints = set.constraints.map(
    ({ expr, equality }) => `${spellAffineExpr(expr)} ${equality ? "==" : ">="} 0`,
  );
  return `affine_set<${spellInputs(set)} : (${constraints.join(", ")})>`;
}
