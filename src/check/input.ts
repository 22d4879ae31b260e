/** One input of a function, as plain data that can be laid out afresh for any version of the function. */

import type { Scalar } from "../ir/definition.js";
import { type Diagnostic, DiagnosticError } from "../ir/diagnostics.js";
import { getOrAdd } from "../ir/lists.js";
import type { Operation } from "../ir/operation.js";
import { ptr, type Type } from "../ir/types.js";
import { isArrayValue } from "../runtime/arrays.js";
import type { ArrayValue, HostValue } from "../runtime/program.js";

/** An array that arguments point into, or a global. */
export interface Area {
  /** `%a` or `@table`. */
  readonly name: string;
  readonly isGlobal: boolean;
  /** Its bytes lie at the offsets from `start`, which may be negative, up to `end`. */
  start: number;
  end: number;
  /** What it holds at the call. The function reads no other byte before it writes it. */
  readonly cells: Cell[];
  /** In place of cells, where the user gave the array. */
  readonly bytes?: Uint8Array;
  /** Whether its integers are shown as unsigned. */
  isUnsigned?: boolean;
}

export class Reference {
  constructor(
    readonly area: Area,
    readonly offset: number,
    /** As an argument, it is an array of this kind. */
    readonly array?: Pick<ArrayValue, "element" | "shape">,
  ) {}
}

export interface Cell {
  readonly offset: number;
  readonly type: Type;
  /** A null pointer is 0. */
  readonly value: Scalar | readonly Scalar[] | Reference;
}

export interface Input {
  readonly args: readonly (HostValue | Reference)[];
  readonly areas: Area[];
}

export function parameterNames(fn: Operation): string[] {
  return fn.body.args.map((argument, position) => `%${argument.name ?? `arg${position}`}`);
}

export function createArea(name: string, start: number, end: number): Area {
  return { name, isGlobal: name.startsWith("@"), start, end, cells: [] };
}

/** `names` are those of the parameters. */
export function inputOf(given: readonly HostValue[], names: readonly string[]): Input {
  const areas = new Map<ArrayBuffer, Area>();
  const referenceTo = ({ buffer, byteOffset, element, shape, pointers = [] }: ArrayValue, name: string): Reference => {
    const isNew = !areas.has(buffer);
    const area = getOrAdd(areas, buffer, () => ({
      ...createArea(name, -byteOffset, buffer.byteLength - byteOffset),
      bytes: new Uint8Array(buffer),
      isUnsigned: (element.kind === "integer" && element.signedness === "unsigned") || undefined,
    }));
    for (const { offset, target } of isNew ? pointers : [])
      area.cells.push({ offset: area.start + offset, type: ptr, value: referenceTo(target, `${name}.${offset}`) });
    return new Reference(area, area.start + byteOffset, { element, shape });
  };
  const args = given.map((value, position) => (isArrayValue(value) ? referenceTo(value, names[position]) : value));
  return { args, areas: [...areas.values()] };
}

/** The check cannot even begin. This says nothing against the function. */
export class Untestable extends DiagnosticError {
  constructor(name: string, [first, ...notes]: readonly Diagnostic[]) {
    super([{ ...first, message: `could not test @${name}: ${first.message}` }, ...notes]);
  }
}
