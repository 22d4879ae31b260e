/** What an op's custom MLIR syntax may ask of the reader and the printer. */

import type { AffineExpr, AffineMap } from "./affine.js";
import type { NamedAttributes } from "./attribute-map.js";
import type { Attribute } from "./attributes.js";
import type { Location } from "./location.js";
import type { AttributeName, OpName } from "./names.js";
import type { Block, Operation, OpState, Region, Value } from "./operation.js";
import type { Type } from "./types.js";

/** `%name`, before its type is known. */
export interface ValueName {
  readonly name: string;
  readonly location: Location;
}

export type AffineInputs = Readonly<Record<"dim" | "symbol", ValueName[]>>;

export interface OpParser {
  /** Of the next token. */
  readonly location: Location;
  /** `token` is punctuation or a bare word. */
  at(token: string): boolean;
  accept(token: string): boolean;
  expect(token: string): void;
  atValue(): boolean;
  atString(): boolean;
  atSymbol(): boolean;
  keyword(): string;
  /** The bytes of a string literal, one character each. */
  string(): string;
  integer(): bigint;
  symbol(): string;
  valueName(): ValueName;
  resolve(name: ValueName, type: Type): Value;
  type(): Type;
  /** `a`, `(a, b)` or `()`: what follows an arrow. */
  resultTypes(): Type[];
  /** With `type`, a literal has that type and no `: type` after it. */
  attribute(type?: Type): Attribute;
  /** `(i, j) -> (j, i)`, without `affine_map<>` around it. */
  affineMap(): AffineMap;
  /** `%i + symbol(%n)`. A value that `inputs` does not list yet is added to it. */
  affineExpr(inputs: AffineInputs): AffineExpr;
  /** An optional `{name = value, ...}`. */
  attributeDictionary(): NamedAttributes;
  /** Items separated by commas, between the two brackets. */
  list<T>(open: string, close: string, item: () => T): T[];
  successor(): Block;
  /** Skips an optional `loc(...)`. */
  skipLocation(): void;
  region(entryArguments?: readonly { name: ValueName; type: Type }[]): Region;
}

export interface OpPrinter {
  /** A line break and the indentation of the op. */
  readonly newline: string;
  value(value: Value): string;
  type(type: Type): string;
  attribute(attribute: Attribute): string;
  symbol(name: string): string;
  block(block: Block): string;
  /** ` {name = value, ...}` with its leading space, or nothing. */
  attributeDictionary(op: Operation, elided?: readonly AttributeName[]): string;
  region(region: Region, options?: { entryArguments?: boolean; terminator?: boolean }): string;
}

export interface OpSyntax {
  /** The op that MLIR knows this one as. Its name is printed in place of this op's own. */
  readonly writtenAs?: string;
  /** What follows the name, for an op whose syntax is made from a format. */
  readonly format?: string;
  /** Reads what follows the op's name. With `name`, the text stands for an op that is written as this one. */
  parse(parser: OpParser): OpState & { readonly name?: OpName };
  /** What follows the op's name, with its leading space. */
  print(op: Operation, printer: OpPrinter): string;
  /** False for an op that would not read back the same, which is then printed in generic syntax. */
  canSpell?(op: Operation): boolean;
}
