/** What the rule of an op may ask for while its function is compiled. */
import type { ByOp } from "../../ir/names.js";
import type { Operation, Region, Value } from "../../ir/operation.js";
import type { Machine } from "./machine.js";
import type { Pointer, RuntimeValue, Values } from "./values.js";

/** Takes the arguments of a region or function, and gives the operands of the terminator that ends it. */
export type Runner = (args: Values) => Values;

/** Takes the values of an op's operands. It gives the only result, or the list of several. */
export type Action = (...operands: never[]) => unknown;

export interface Symbols {
  /** The function or global that `from` means by this name. */
  resolve(name: string, from: Operation): Operation;
  addressOf(symbol: Operation): Pointer;
  call(fn: Operation, args: Values, call: Operation): Values;
}

export interface Scope {
  readonly machine: Machine;
  readonly symbols: Symbols;
  region(region: Region): Runner;
  /** Gives the present values of any values of the function. */
  reader(values: readonly Value[]): () => RuntimeValue[];
}

/** Reads an op once, and gives what to do each time it runs. */
export type Rule = (op: Operation, scope: Scope) => Action;
export type Rules = ByOp<Rule>;

/** For an op with any number of operands and results. */
export function listAction<Operand = RuntimeValue>(op: Operation, run: (operands: Operand[]) => Values): Action {
  return op.results.length === 1 ? (...operands) => run(operands)[0] : (...operands) => run(operands);
}

export const nothing: Rule = () => () => undefined;
export const identity: Rule = () => (value: RuntimeValue) => value;
