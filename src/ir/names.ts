/**
 * The names of ops, attributes and loop hints, as types. `dialects/names.d.ts` lists them, so a misspelt one does not
 * compile. That file is not published, so for a user of the library each of them is any string.
 */

// biome-ignore lint/suspicious/noEmptyInterface: `dialects/names.d.ts` fills it
export interface Vocabulary {}

export type OpName = Vocabulary extends { op: infer Name extends string } ? Name : string;
export type AttributeName = Vocabulary extends { attribute: infer Name extends string } ? Name : string;
export type HintName = Vocabulary extends { hint: infer Name extends string } ? Name : string;

/** For a name that comes from the input, or is put together at run time. It need not be one that we know. */
export const opNamed = (name: string): OpName => name as OpName;
export const attributeNamed = (name: string): AttributeName => name as AttributeName;
export const hintNamed = (name: string): HintName => name as HintName;

/** A table with a row for some ops. */
export type ByOp<Row> = Readonly<Partial<Record<OpName, Row>>>;

/** The rows of such a table, or of one by attribute. */
export function rowsOf<Name extends string, Row>(table: Readonly<Partial<Record<Name, Row>>>): [Name, Row][] {
  return Object.entries(table) as [Name, Row][];
}

/** What follows the prefix in the names of ops: `Suffix<"arith.">` is `"addi" | "subi" | ...`. */
export type Suffix<Prefix extends string, Name = OpName> = Name extends `${Prefix}${infer Rest}` ? Rest : never;

export function namesIn<Name extends string>(table: Readonly<Partial<Record<Name, unknown>>>): Name[] {
  return Object.keys(table) as Name[];
}
