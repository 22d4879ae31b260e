/** The syntax, checks and edges that ops with regions share. */

import type { RegionEdge } from "../../ir/definition.js";
import { counted, fail, note } from "../../ir/diagnostics.js";
import type { OpName } from "../../ir/names.js";
import { type Block, Operation, type OpState, Region, typesOf, type Value } from "../../ir/operation.js";
import type { OpParser, OpPrinter, ValueName } from "../../ir/syntax.js";
import { index, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { anyType, declareOp, expectTypes, printValues, spellTypes } from "./index.js";

type Values = readonly Value[];

export interface Argument {
  readonly name: ValueName;
  readonly type: Type;
}

export function indexArguments(names: readonly ValueName[]): Argument[] {
  return names.map((name) => ({ name, type: index }));
}

/** A region whose terminator may be left out. `implied` gives what that then holds, if anything. */
export function parseBody(
  parser: OpParser,
  terminator: OpName,
  args: readonly Argument[] = [],
  implied?: (block: Block) => OpState,
): Region {
  const { location } = parser;
  const region = parser.region(args);
  const block = region.blocks.at(-1) ?? region.append();
  if (!block.last?.has("terminator")) block.insert(new Operation(terminator, location, implied?.(block)));
  return region;
}

/** With its leading space. */
export function printBody(region: Region, printer: OpPrinter): string {
  // The reader could not tell that an unknown op before it is no terminator.
  const { previous } = region.entry.terminator;
  return ` ${printer.region(region, { entryArguments: false, terminator: !!previous && !previous.definition })}`;
}

/** `{...} else {...}` */
export function parseBranches(parser: OpParser, terminator: OpName): Region[] {
  return [parseBody(parser, terminator), parser.accept("else") ? parseBody(parser, terminator) : new Region()];
}

export function printBranches({ regions: [then, otherwise] }: Operation, printer: OpPrinter): string {
  return printBody(then, printer) + (otherwise.entry ? ` else${printBody(otherwise, printer)}` : "");
}

export function parseArrow(parser: OpParser): Type[] {
  return parser.accept("->") ? parser.resultTypes() : [];
}

export function printArrow({ results }: Operation): string {
  return results.length > 0 ? ` -> (${spellTypes(typesOf(results))})` : "";
}

export function parseNames(parser: OpParser, open = "(", close = ")"): ValueName[] {
  return parser.list(open, close, () => parser.valueName());
}

export function parseIndices(parser: OpParser, open = "(", close = ")"): Value[] {
  return parseNames(parser, open, close).map((name) => parser.resolve(name, index));
}

export function printList(values: readonly Value[], printer: OpPrinter): string {
  return `(${printValues(values, printer)})`;
}

export type Assignment = readonly [argument: ValueName, init: ValueName];

/** `(%argument = %init, ...)` */
export function parseAssignments(parser: OpParser): Assignment[] {
  return parser.list("(", ")", () => {
    const argument = parser.valueName();
    parser.expect("=");
    return [argument, parser.valueName()] as const;
  });
}

export function printAssignments(args: readonly Value[], inits: readonly Value[], printer: OpPrinter): string {
  return `(${inits.map((init, at) => `${printer.value(args[at])} = ${printer.value(init)}`).join(", ")})`;
}

export interface Carried {
  readonly args: Argument[];
  readonly inits: Value[];
  readonly types: readonly Type[];
}

export function bindAssignments(parser: OpParser, assignments: readonly Assignment[], types: readonly Type[]): Carried {
  if (assignments.length !== types.length) {
    const location = assignments[0]?.[0].location ?? parser.location;
    fail(location, `found ${counted(assignments.length, "carried value")} but ${counted(types.length, "type")}`);
  }
  const inits = assignments.map(([, init], at) => parser.resolve(init, types[at]));
  return { args: assignments.map(([name], at) => ({ name, type: types[at] })), inits, types };
}

/** `keyword(%argument = %init) -> (type)`, or nothing. */
export function parseCarried(parser: OpParser, keyword: string): Carried {
  if (!parser.accept(keyword)) return { args: [], inits: [], types: [] };
  const assignments = parseAssignments(parser);
  parser.expect("->");
  return bindAssignments(parser, assignments, parser.resultTypes());
}

/** The carried values are the last operands, and the last arguments of the body. */
export function printCarried(loop: Operation, keyword: string, printer: OpPrinter): string {
  const count = loop.results.length;
  if (count === 0) return "";
  return ` ${keyword}${printAssignments(loop.body.args.slice(-count), loop.operands.slice(-count), printer)}${printArrow(loop)}`;
}

/** Checks a region of one block, and returns its terminator. */
export function verifyBody(op: Operation, region: Region, args: readonly Type[], terminator: OpName): Operation {
  if (region.blocks.length !== 1) opError(op, `expects a region with one block, but it has ${region.blocks.length}`);
  const last = region.entry.terminator;
  expectTypes(op, "the region's arguments", region.entry.args, args);
  if (last.name === terminator) return last;
  opError(op, `expects body to terminate with '${terminator}'`, note(last.location, `it ends with '${last.name}'`));
}

/** Checks a region of one block that yields the op's results. */
export function verifyYieldingBody(op: Operation, region: Region, args: readonly Type[], terminator: OpName): void {
  verifyYielded(verifyBody(op, region, args, terminator), `'${op.name}'`, typesOf(op.results));
}

export function verifyPlainBlock(op: Operation): void {
  if (op.blocks.length !== 1 || op.body.args.length > 0) opError(op, "expects one block with no arguments");
}

/** A region of one block, which may be empty. */
export function parsePlainBlock(parser: OpParser): Region {
  const region = parser.region();
  if (!region.entry) region.append();
  return region;
}

/** The terminator must give the results of `owner`, as messages call it. */
export function verifyYielded(terminator: Operation, owner: string, results: readonly Type[]): void {
  expectTypes(terminator, `operands, like the results of ${owner},`, terminator.operands, results);
}

export function verifyBranches(op: Operation, terminator: OpName): void {
  const [then, otherwise] = op.regions;
  verifyYieldingBody(op, then, [], terminator);
  if (otherwise.entry) verifyYieldingBody(op, otherwise, [], terminator);
  else if (op.results.length > 0) opError(op, "has results, so it needs an else region");
}

export function verifyParent(op: Operation, ...parents: OpName[]): void {
  if (op.parentOp?.is(...parents)) return;
  opError(op, `must be directly inside ${parents.map((name) => `'${name}'`).join(" or ")}`);
}

/** A terminator that hands any values to its parent, which checks them. */
export function declareYield(name: OpName, doc: string, parents: readonly OpName[]): void {
  declareOp(name, {
    doc,
    traits: ["terminator", "pure"],
    operands: { "values*": anyType },
    format: "attr-dict {$values : type($values)}",
    verify: (op) => verifyParent(op, ...parents),
  });
}

export function edgeInto(region: Region, label?: string): RegionEdge {
  return { to: region, forwarded: [], inputs: [], label };
}

/** To the code after `op`. Without a terminator, no value is forwarded. */
export function edgeOut(op: Operation, terminator?: Operation, label?: string): RegionEdge {
  return { to: undefined, forwarded: terminator?.operands ?? [], inputs: terminator ? op.results : [], label };
}

/** The edges of an op that runs its only region once. */
export function runOnceEdges(op: Operation, from: Operation | undefined): RegionEdge[] {
  return [from ? edgeOut(op, from) : edgeInto(op.regions[0])];
}

export function branchEdges(op: Operation, from: Operation | undefined, condition?: boolean): RegionEdge[] {
  if (from) return [edgeOut(op, from)];
  const [then, otherwise] = op.regions;
  const ifTrue = edgeInto(then, "true");
  const ifFalse = otherwise.entry ? edgeInto(otherwise, "false") : edgeOut(op, undefined, "false");
  return condition === undefined ? [ifTrue, ifFalse] : [condition ? ifTrue : ifFalse];
}

/** What constants prove about how often a loop runs. */
export type Trips = "none" | "one" | "some" | "unknown";

export function tripsOf(lower: bigint | undefined, upper: bigint | undefined, step: bigint | undefined): Trips {
  if (lower === undefined || upper === undefined) return "unknown";
  if (lower >= upper) return "none";
  return step !== undefined && upper - lower <= step ? "one" : "some";
}

type Bounds = readonly (bigint | undefined)[];

export function nestTrips(lowers: Bounds, uppers: Bounds, steps: Bounds): Trips {
  const dimensions = steps.map((step, axis) => tripsOf(lowers[axis], uppers[axis], step));
  return (["none", "unknown", "some"] as const).find((trips) => dimensions.includes(trips)) ?? "one";
}

/** `inits` are the values that a sequential loop carries. No value flows along the edges of a parallel one. */
export function loopEdges(loop: Operation, from: Operation | undefined, trips: Trips, inits?: Values): RegionEdge[] {
  const forwarded = inits ? (from?.operands ?? inits) : [];
  const args = loop.body.args.slice(loop.body.args.length - forwarded.length);
  const enter = { to: loop.regions[0], forwarded, inputs: args, label: from ? "next iteration" : "first iteration" };
  const leave = { to: undefined, forwarded, inputs: inits ? loop.results : [], label: from ? "done" : "zero trips" };
  if (trips === "none" || (from && trips === "one")) return [leave];
  return from || trips === "unknown" ? [enter, leave] : [enter];
}
