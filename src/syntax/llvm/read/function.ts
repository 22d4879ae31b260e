/** Reads the body of a function. */
import { ALIAS_SCOPES, LOCAL_SCOPE, NOALIAS_SCOPES, SCOPE_DECLARATION } from "../../../dialects/llvm/alias-tags.js";
import { stringsAttr, stringsOf } from "../../../dialects/llvm/functions.js";
import { stringAttr } from "../../../ir/attributes.js";
import { reversePostorder } from "../../../ir/dominance.js";
import type { Location } from "../../../ir/location.js";
import { type Block, type Operation, Value } from "../../../ir/operation.js";
import { suggestion } from "../../suggestion.js";
import type { DebugPosition } from "../vocabulary.js";
import { type Attachments, readAttachment } from "./attachments.js";
import { readFunctionAttributes } from "./attributes.js";
import type { Body } from "./body.js";
import { callInstructions, readScopeDeclaration, voidCalleeAhead } from "./calls.js";
import { controlInstructions } from "./control.js";
import { valueInstructions } from "./instructions.js";
import type { Parameter } from "./symbols.js";

/** Where an op is, given where its text is and what its `!dbg` says. */
export type Locator = (text: Location, debug: DebugPosition | undefined) => Location;

const instructions = new Map([...valueInstructions, ...controlInstructions, ...callInstructions]);
export const opcodes = [...instructions.keys()];

/** Gives nothing for a call that only carries metadata: of a variable for debuggers, or of a loop of Julia 1.10. */
function readOperation(body: Body): Value | Operation | undefined {
  const { reader } = body;
  const callee = voidCalleeAhead(body) ?? "";
  const isScopeDeclaration = callee === "llvm.experimental.noalias.scope.decl";
  if (isScopeDeclaration || callee.startsWith("llvm.dbg.") || callee === "julia.loopinfo_marker") {
    while (reader.next().kind !== "global");
    if (isScopeDeclaration) return readScopeDeclaration(body);
    reader.skipGroup();
    readFunctionAttributes(reader);
    return undefined;
  }
  const opcode = reader.peek().text;
  const read =
    instructions.get(opcode) ?? reader.expected("an instruction", reader.peek(), suggestion(opcode, opcodes));
  reader.next();
  return read(body, opcode);
}

function debugPosition(body: Body, attachments: Attachments): DebugPosition | undefined {
  const { graph } = body.module.annotator;
  // A loop id names the start of the loop statement.
  const node = graph.items(attachments.get("llvm.loop")).find(({ kind }) => kind === "debug") ?? attachments.get("dbg");
  return node && graph.position(node);
}

function relocate(block: Block, after: Operation | undefined, location: Location): void {
  for (let op = after ? after.next : block.first; op; op = op.next) op.location = location;
}

/** Returns the attachments that belong to the end of the block rather than to this instruction. */
function readInstruction(body: Body, locate: Locator, inherited: Attachments): Attachments {
  const { reader, builder, constants } = body;
  const location = reader.locate();
  const name = reader.peek().kind === "local" ? reader.next() : undefined;
  if (name) reader.expect("=");
  const [lastOp, lastConstant] = [builder.block.last, constants.builder.block.last];
  builder.source = constants.builder.source = { location };
  body.instructionStart = reader.position;
  reader.holes = [];

  const made = readOperation(body);
  const [op, result] = made instanceof Value ? [made.op, made] : [made, made?.results.at(0)];
  if (result) body.define(name, result);
  else if (name) reader.fail(`${name.text} names an instruction that gives no value`, name);

  const attachments: Attachments = new Map(op?.has("terminator") ? inherited : []);
  while (reader.accept(",")) {
    if (!readAttachment(reader, attachments)) reader.expected("metadata, such as '!tbaa !0'");
  }
  const place = locate(location, debugPosition(body, attachments));
  relocate(builder.block, lastOp, place);
  relocate(constants.builder.block, lastConstant, place);
  if (op) body.module.annotator.annotate(op, attachments);
  const loopInfo = attachments.get("julia.loopinfo");
  return loopInfo ? new Map([["julia.loopinfo", loopInfo]]) : inherited;
}

function readBlock(body: Body, locate: Locator): void {
  const { reader, builder } = body;
  let inherited: Attachments = new Map();
  while (!builder.block.last?.has("terminator")) {
    if (reader.peek().kind === "label" || reader.at("}")) {
      reader.fail(`block %${builder.block.name} does not end with a terminator, such as 'br' or 'ret'`);
    }
    if (reader.peek().text.startsWith("#dbg_")) {
      reader.next();
      reader.skipGroup();
    } else inherited = readInstruction(body, locate, inherited);
  }
}

/** The blocks from the first to the last of any cycle, in reverse postorder: all that may run twice, and a few more. */
function repeatedBlocks(entry: Block): Set<Block> {
  const order = reversePostorder(entry);
  const positions = new Map(order.map((block, position) => [block, position]));
  const repeated = new Set<Block>();
  let cycleEnd = -1;
  order.forEach((block, position) => {
    for (const from of block.predecessors()) cycleEnd = Math.max(cycleEnd, positions.get(from) ?? -1);
    if (position <= cycleEnd) repeated.add(block);
  });
  return repeated;
}

/** A scope that may be declared more than once in a call is marked as local wherever it is named. */
function markLocalScopes(fn: Operation): void {
  const ops = fn.nested();
  const declarations = ops.filter((op) => op.name === SCOPE_DECLARATION);
  if (declarations.length === 0) return;
  const repeated = repeatedBlocks(fn.body);
  const isLocal = new Map<string, boolean>();
  for (const op of declarations) {
    const scope = op.text("scope") ?? "";
    isLocal.set(scope, isLocal.has(scope) || repeated.has(op.block));
  }
  const marked = (scope: string): string => (isLocal.get(scope) ? scope + LOCAL_SCOPE : scope);
  for (const op of declarations) op.attributes.set("scope", stringAttr(marked(op.text("scope") ?? "")));
  for (const op of ops) {
    for (const name of [ALIAS_SCOPES, NOALIAS_SCOPES] as const) {
      if (op.attributes.has(name)) op.attributes.set(name, stringsAttr(stringsOf(op, name).map(marked)));
    }
  }
}

export function readBody(body: Body, parameters: readonly Parameter[], locate: Locator): void {
  const { reader } = body;
  const readLabel = () => (reader.peek().kind === "label" ? reader.next() : undefined);
  reader.expect("{");
  body.startEntry(readLabel(), parameters);
  readBlock(body, locate);
  // The order of use lists means nothing to the program.
  while (!reader.at("}") && !reader.at("uselistorder")) {
    body.startBlock(readLabel());
    readBlock(body, locate);
  }
  body.finish();
  markLocalScopes(body.fn);
}
