export type AffineOperator = "add" | "mul" | "mod" | "floordiv" | "ceildiv";

export type AffineExpr =
  | { readonly kind: "constant"; readonly value: bigint }
  | { readonly kind: "dim" | "symbol"; readonly position: number }
  | { readonly kind: AffineOperator; readonly lhs: AffineExpr; readonly rhs: AffineExpr };

export interface AffineMap {
  readonly dims: number;
  readonly symbols: number;
  readonly results: readonly AffineExpr[];
}

/** Each constraint says `expr == 0` or `expr >= 0`. */
export interface IntegerSet {
  readonly dims: number;
  readonly symbols: number;
  readonly constraints: readonly { readonly expr: AffineExpr; readonly equality: boolean }[];
}
