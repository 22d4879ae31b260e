/** The body of one function: its control flow, its calls, and the symbols that it names. */

import { forParts } from "../../dialects/accessors.js";
import { SCOPE_DECLARATION } from "../../dialects/llvm/alias-tags.js";
import { linkageOf } from "../../dialects/llvm/functions.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import type { Scalar } from "../../ir/definition.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { ByOp } from "../../ir/names.js";
import type { Block, Operation, Region, Value } from "../../ir/operation.js";
import {
  argumentAttribute,
  calleeName,
  enclosingFunction,
  enclosingModule,
  signatureOf,
  symbolName,
  symbolTable,
} from "../../ir/symbols.js";
import { unpackBytes } from "../../ir/text.js";
import { i8, isVariadic, type Type } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { SELECT } from "./instructions.js";
import { compareIntegers } from "./lanewise.js";
import { memoryPrinters, type StatementPrinter } from "./memory.js";
import { conform } from "./parts.js";
import { Shape, Unprintable } from "./shape.js";
import { printLanewise, valuePrinters } from "./values.js";
import { bare, type Held, identifiersIn, Writer } from "./writer.js";
export const isIdentifier = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

/** The variables that a loop carries, or that the arms of a branch set. */
function declareVariables(out: Writer, values: readonly Value[], inits?: readonly Value[]): Held[] {
  return values.map((value, position) => {
    out.stem = value.name ?? "t";
    const zero = out.filled(value.type, (shape) => shape.constant(0n));
    const { shape, parts } = inits ? conform(out, out.get(inits[position]), zero.shape) : zero;
    const variables = { shape, parts: parts.map((part) => out.declare(shape, part)) };
    out.bind(value, variables);
    return variables;
  });
}

/** All at once: a value that reads a variable which is set before it goes through another. */
function assign(out: Writer, variables: readonly Held[], values: readonly Value[]): void {
  const moves = variables.flatMap(({ shape, parts }, position) => {
    const sources = conform(out, out.get(values[position]), shape).parts;
    return parts
      .map((name, part) => ({ name, shape, source: sources[part] }))
      .filter(({ name, source }) => name !== source);
  });
  const sources = moves.map(({ shape, source }, position) => {
    const isOverwritten = moves.slice(0, position).some(({ name }) => identifiersIn(source).includes(name));
    return isOverwritten ? out.declare(shape, source) : source;
  });
  for (const [position, { name, shape }] of moves.entries())
    out.line(`${name} = ${out.converted(shape, sources[position])};`, name);
}

function printRegion(out: Writer, region: Region, results: readonly Held[]): void {
  if (region.blocks.length > 1) throw new Unprintable("control flow with exceptions or computed jumps");
  out.indented(() => {
    printOps(out, region.entry);
    assign(out, results, region.entry.terminator.operands);
  });
}

function describeLoop(out: Writer, loop: Operation): void {
  const version = loopVersion(loop);
  if (version) out.line(`// Line ${loop.location.line}, the ${version} loop.`);
}

function printFor(loop: Operation, out: Writer): void {
  const { lower, upper, step, isUnsigned } = forParts(loop);
  const [counter, ...carried] = loop.body.args;
  const variables = declareVariables(out, carried, loop.operands.slice(3));
  const shape = out.shapeOf(counter.type);
  out.stem = "end";
  const end = out.variable(shape, out.scalar(upper));
  out.stem = counter.name ?? "i";
  const name = out.freshName();
  out.bind(counter, { shape, parts: [name] });
  const test = bare(compareIntegers(shape, isUnsigned ? "ult" : "slt", name, end));
  const next =
    shape.width === shape.bits ? `+= ${bare(out.scalar(step))}` : `= ${shape.binary(name, "+", out.scalar(step))}`;
  describeLoop(out, loop);
  out.line(`for (${shape.name} ${name} = ${bare(out.scalar(lower))}; ${test}; ${name} ${next}) {`);
  printRegion(out, loop.regions[0], variables);
  out.line("}");
  for (const result of loop.results) out.bind(result, variables[result.index]);
}

function printWhile(loop: Operation, out: Writer): void {
  const [before, after] = loop.regions.map((region) => region.entry);
  const variables = declareVariables(out, before.args, loop.operands);
  const results = declareVariables(out, loop.results);
  const [goesOn, ...forwarded] = before.terminator.operands;
  describeLoop(out, loop);
  out.line("for (;;) {");
  out.indented(() => {
    printOps(out, before);
    for (const argument of after.args) out.bind(argument, out.get(forwarded[argument.index]));
    out.line(`if (!${out.scalar(goesOn)}) {`);
    out.indented(() => {
      assign(out, results, forwarded);
      out.line("break;");
    });
    out.line("}");
  });
  printRegion(out, loop.regions[1], variables);
  out.line("}");
}

/** The region without a test is the `else`. */
function printChoice(op: Operation, out: Writer, arms: readonly (readonly [test: string | undefined, Region])[]): void {
  const results = declareVariables(out, op.results);
  const isEmpty = ({ blocks }: Region): boolean =>
    blocks.length === 0 || (results.length === 0 && blocks[0].first === blocks[0].last);
  for (const [position, [test, region]] of arms.entries()) {
    if (test === undefined && position > 0 && isEmpty(region)) continue;
    out.line(`${position > 0 ? "} else " : ""}${test === undefined ? "" : `if (${test}) `}{`);
    printRegion(out, region, results);
  }
  out.line("}");
}

function printSwitch(op: Operation, out: Writer): void {
  const {
    shape,
    parts: [selector],
  } = out.named(out.get(op.operands[0]));
  const [otherwise, ...cases] = op.regions;
  const arms = op
    .integers("cases")
    .map((value, position) => [`${selector} == ${shape.literal(value)}`, cases[position]] as const);
  printChoice(op, out, [...arms, [undefined, otherwise]]);
}

function printCall(op: Operation, out: Writer): void {
  const name = calleeName(op);
  if (name?.startsWith("llvm.prefetch")) {
    out.line(`__builtin_prefetch((ptr)${out.scalar(op.operands[0])});`);
    return;
  }
  const callee = symbolTable(enclosingModule(op)).get(name ?? "");
  if (!name || !isIdentifier(name) || !callee?.has("function"))
    throw new Unprintable(name ? `a call of ${name}` : "a call through a pointer");
  checkSignature(callee);
  const args = op.operands.map((operand) => out.converted(out.get(operand).shape, out.scalar(operand)));
  const call = `${name}(${args.join(", ")})`;
  if (op.results.length === 0 || !op.result.isUsed) {
    out.line(`${call};`);
    return;
  }
  const [shape, result] = [out.shapeOf(op.result.type), out.freshName()];
  // The call must stay even if its result turns out not to be read.
  out.line(`${shape.name} ${result} __attribute__((unused)) = ${out.converted(shape, call)};`);
  out.bind(op.result, { shape, parts: [result] });
}

/** C can name the function's parameters and its result only if each is one scalar. */
export function checkSignature(fn: Operation): void {
  const signature = signatureOf(fn);
  const isPlain = (type: Type): boolean => ["integer", "float", "pointer"].includes(type.kind);
  const isHidden = (_: Type, position: number): boolean =>
    ["llvm.byval", "llvm.sret"].some((name) => argumentAttribute(fn, position, name));
  const types = [...signature.inputs, ...signature.results];
  if (isVariadic(signature) || signature.results.length > 1 || !types.every(isPlain) || signature.inputs.some(isHidden))
    throw new Unprintable(`the signature of ${symbolName(fn)}, which has more than numbers and pointers`);
}

/** The elements of a constant that holds nothing but numbers. */
function tableOf(global: Operation): { lane: Shape; elements: Scalar[] } | undefined {
  const value = global.attributes.has("constant") ? global.attributes.get("value") : undefined;
  if (value?.kind === "string")
    return { lane: Shape.ofLane(i8), elements: Array.from(unpackBytes(value.bytes), BigInt) };
  if (value?.kind !== "dense" || value.elements.length === 0) return undefined;
  const lane = Shape.ofLane(value.elements[0].type);
  const count = (8 * dataLayoutOf(global).sizeOf(global.required("global_type", "type").type)) / lane.bits;
  return { lane, elements: range(count).map((position) => (value.elements[position] ?? value.elements[0]).value) };
}

/** A constant that the C source does not name at its top level, such as a string or a local table, is copied. */
function printAddressOf(op: Operation, out: Writer): void {
  const { name } = op.required("global_name", "symbol");
  const shape = out.shapeOf(op.result.type);
  if (
    isIdentifier(name) &&
    enclosingFunction(op)?.location.language === "c" &&
    linkageOf(globalOf(op, name)) !== "private"
  ) {
    out.bind(op.result, { shape, parts: [`&${name}`] });
    return;
  }
  const { lane, elements } = tableOf(globalOf(op, name)) ?? {};
  if (!lane || !elements) throw new Unprintable(`the global ${name}`);
  out.stem = name.replace(/.*\./, "");
  const table = out.freshName();
  out.line(
    `static const ${lane.name} ${table}[] = {${elements.map((element) => bare(lane.literal(element))).join(", ")}};`,
    table,
  );
  out.bind(op.result, { shape, parts: [table] });
}

const globalOf = (op: Operation, name: string): Operation =>
  required(symbolTable(enclosingModule(op)).get(name), "global");

const nothing: StatementPrinter = () => {};
const printReturn: StatementPrinter = ({ operands: [value] }, out) =>
  value && out.line(`return ${out.converted(out.get(value).shape, out.scalar(value))};`);

// biome-ignore format: a table
const statementPrinters: ByOp<StatementPrinter> = {
  ...memoryPrinters,
  "scf.for": printFor, "scf.while": printWhile, "scf.index_switch": printSwitch,
  "scf.if": (op, out) => printChoice(op, out, [[bare(out.scalar(op.operands[0])), op.regions[0]], [undefined, op.regions[1]]]),
  "scf.execute_region": (op, out) => printChoice(op, out, [[undefined, op.regions[0]]]),
  "scf.yield": nothing, "scf.condition": nothing,
  "llvm.call": printCall, "func.call": printCall, "llvm.return": printReturn, "func.return": printReturn,
  "llvm.mlir.addressof": printAddressOf,
  "llvm.intr.trap": (_, out) => out.line("__builtin_trap();"),
  "llvm.unreachable": (_, out) => out.line("__builtin_unreachable();"), "ub.unreachable": (_, out) => out.line("__builtin_unreachable();"),
  "cf.assert": ({ operands }, out) => out.line(`if (!${out.scalar(operands[0])}) __builtin_trap();`),
  "llvm.intr.assume": nothing, "llvm.intr.lifetime.start": nothing, "llvm.intr.lifetime.end": nothing, [SCOPE_DECLARATION]: nothing,
};

function printOps(out: Writer, block: Block): void {
  for (const op of block.ops()) {
    out.stem = op.results.at(0)?.name ?? op.name.replace(/.*\.|(?<=...)[su]?[if]$/g, "");
    const statement = statementPrinters[op.name];
    const value =
      valuePrinters[op.name] ??
      (op.has("lanewise") && !op.has("cast") && op.results.length === 1 ? printLanewise : undefined);
    if (statement) statement(op, out);
    else if (!value) throw new Unprintable(`'${op.name}'`);
    else if (op.has("constant") && op.result.type.kind !== "vector") out.bind(op.result, value(op, out));
    else out.define(op.result, value(op, out));
  }
}

/** `parameters` name the function's in C, where they may have any type of their size. */
export function printBody(
  fn: Operation,
  parameters: readonly string[],
  registerBits: number,
): { body: string[]; macros: string[] } {
  checkSignature(fn);
  if (fn.regions[0].blocks.length > 1) throw new Unprintable("control flow with exceptions or computed jumps");
  const out = new Writer(registerBits, new Set([...parameters, ...symbolTable(enclosingModule(fn)).keys()]));
  out.macros.set("lb_select", SELECT);
  for (const argument of fn.body.args) {
    const [shape, name] = [out.shapeOf(argument.type), parameters[argument.index]];
    out.bind(argument, { shape, parts: [shape.kind === "integer" ? shape.wrapped(name) : name] });
  }
  printOps(out, fn.body);
  return out.finish();
}
