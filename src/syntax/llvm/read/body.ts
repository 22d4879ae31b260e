/** The state of reading one function: its values and blocks by name, and the phis that become block arguments. */

import { CoreBuilder, splitEdge } from "../../../dialects/core-builder.js";
import { typedConstantAttr } from "../../../dialects/llvm/constants.js";
import { KEPT_INSTRUCTION, KEPT_TERMINATOR } from "../../../dialects/llvm/kept.js";
import { type Attribute, arrayAttr, dictionaryAttr, integerAttr, stringAttr } from "../../../ir/attributes.js";
import { addTo, getOrAdd } from "../../../ir/lists.js";
import { Block, type Operation, Value } from "../../../ir/operation.js";
import type { Type } from "../../../ir/types.js";
import { describeType } from "../print/types.js";
import type { Annotator } from "./attachments.js";
import { readConstant } from "./constants.js";
import { nameOf, type Token } from "./lexer.js";
import { ConstantPool } from "./materialize.js";
import type { Reader } from "./reader.js";
import type { Symbols } from "./symbols.js";
import { readValueType, resultTypes } from "./types.js";

export interface ModuleContext {
  readonly symbols: Symbols;
  readonly annotator: Annotator;
}

interface Phi {
  readonly token: Token;
  readonly incoming: ReadonlyMap<Block, Value>;
}

/** `%"7"` is a name, and `%7` a number. */
function keyOf(token: Token): string {
  const name = nameOf(token);
  return /^\d+$/.test(name) && token.text.includes('"') ? `_${name}` : name;
}

export class Body {
  readonly builder: CoreBuilder;
  readonly constants: ConstantPool;
  /** The position of the instruction that is being read, after the name of its result. */
  instructionStart = 0;
  private readonly values = new Map<string, Value>();
  private readonly blocks = new Map<string, Block>();
  private readonly blockMentions = new Map<Block, Token>();
  /** Stand-ins for values that are used before they are defined. */
  private readonly forward = new Map<string, { value: Value; token: Token }>();
  private readonly standIns = new Block();
  private readonly phis = new Map<Block, Phi[]>();
  private nextNumber = 0;

  constructor(
    readonly reader: Reader,
    readonly module: ModuleContext,
    readonly fn: Operation,
  ) {
    const { location } = fn;
    this.builder = new CoreBuilder({ location }, new Block());
    const pool = new CoreBuilder({ location }, new Block());
    this.constants = new ConstantPool(pool, (name) => module.symbols.aliasee(name));
  }

  /** What has no name takes the next number. */
  private claim(token: Token | undefined): string {
    const key = token ? keyOf(token) : String(this.nextNumber);
    if (/^\d+$/.test(key)) this.nextNumber = Number(key) + 1;
    if (this.values.has(key) || this.blocks.get(key)?.parent) this.reader.fail(`redefinition of %${key}`, token);
    return key;
  }

  define(token: Token | undefined, value: Value): void {
    value.name = this.claim(token);
    this.values.set(value.name, value);
  }

  private blockNamed(name: string): Block {
    return getOrAdd(this.blocks, name, () => Object.assign(new Block(), { name }));
  }

  startBlock(label: Token | undefined): void {
    this.builder.block = this.fn.regions[0].append(this.blockNamed(this.claim(label)));
  }

  /** The entry block's arguments are numbered before the block itself. */
  startEntry(label: Token | undefined, parameters: readonly { type: Type; token?: Token }[]): void {
    const entry = new Block();
    for (const { type, token } of parameters) this.define(token, entry.addArgument(type));
    entry.name = this.claim(label);
    this.blocks.set(entry.name, entry);
    this.builder.block = this.fn.regions[0].append(entry);
  }

  private checkType(value: Value, type: Type, token: Token): Value {
    if (value.type === type) return value;
    this.reader.fail(`${token.text} has type ${describeType(value.type)}, not ${describeType(type)}`, token);
  }

  value(type: Type): Value {
    const { reader } = this;
    const start = reader.position;
    if (reader.peek().kind !== "local") {
      const constant = { type, value: readConstant(reader, type) };
      reader.markHole(start, typedConstantAttr(constant));
      return this.constants.get(constant);
    }
    const token = reader.next();
    const key = keyOf(token);
    const standIn = () => ({ value: this.standIns.addArgument(type), token });
    const value = this.values.get(key) ?? getOrAdd(this.forward, key, standIn).value;
    reader.markHole(start, value);
    return this.checkType(value, type, token);
  }

  typedValue(): Value {
    return this.value(readValueType(this.reader));
  }

  /** One or more, with commas between them. */
  typedValues(): Value[] {
    const values = [this.typedValue()];
    while (this.reader.acceptComma()) values.push(this.typedValue());
    return values;
  }

  blockReference(): Block {
    const token = this.reader.take("local", "a label");
    const block = this.blockNamed(keyOf(token));
    if (!this.blockMentions.has(block)) this.blockMentions.set(block, token);
    this.reader.markHole(this.reader.position - 1, block);
    return block;
  }

  label(): Block {
    this.reader.expect("label");
    return this.blockReference();
  }

  addPhi(token: Token, type: Type, incoming: ReadonlyMap<Block, Value>): Value {
    const { block } = this.builder;
    if (block.first) this.reader.fail("a phi must stand at the top of its block", token);
    if (block === this.fn.body) this.reader.fail("the entry block cannot have a phi", token);
    addTo(this.phis, block, { token, incoming });
    return block.addArgument(type);
  }

  /** The instruction that has just been read, as an op that holds its text. */
  keep(opcode: string, type: Type, { isTerminator = false } = {}): Operation {
    const { reader } = this;
    const operands: Value[] = [];
    const successors: { block: Block }[] = [];
    const template: Attribute[] = [];
    let position = this.instructionStart;
    const addText = (end: number, gapAfter: string): void => {
      const gapBefore = template.length > 0 && position < end ? reader.gapBefore(position) : "";
      const text = gapBefore + reader.spelling(position, end) + gapAfter;
      if (text) template.push(stringAttr(text));
    };
    for (const { start, end, filling } of reader.holes) {
      addText(start, reader.gapBefore(start));
      if (filling instanceof Value) template.push(integerAttr(operands.push(filling) - 1));
      else if (filling instanceof Block) {
        template.push(dictionaryAttr([["successor", integerAttr(successors.push({ block: filling }) - 1)]]));
      } else template.push(filling);
      position = end;
    }
    addText(reader.position, "");
    const attributes = { opcode: stringAttr(opcode), template: arrayAttr(template) };
    const state = { operands, successors, attributes, resultTypes: resultTypes(type) };
    return this.builder.create(isTerminator ? KEPT_TERMINATOR : KEPT_INSTRUCTION, state);
  }

  private passPhiValues(block: Block, phis: readonly Phi[]): void {
    const predecessors = new Set(block.predecessors());
    for (const { token, incoming } of phis) {
      const stranger = [...incoming.keys()].find((from) => !predecessors.has(from));
      if (stranger) this.reader.fail(`this phi names %${stranger.name}, which does not branch here`, token);
    }
    for (const edge of block.incoming) {
      const from = edge.op.block;
      const missing = (token: Token): never => this.reader.fail(`this phi has no value for %${from.name}`, token);
      edge.setArgs(phis.map(({ token, incoming }) => incoming.get(from) ?? missing(token)));
    }
  }

  finish(): void {
    for (const [block, token] of this.blockMentions) {
      if (!block.parent) this.reader.fail(`use of undefined label ${token.text}`, token);
    }
    for (const [block, phis] of this.phis) this.passPhiValues(block, phis);
    for (const [key, { value, token }] of this.forward) {
      const defined = this.values.get(key) ?? this.reader.fail(`use of undefined value ${token.text}`, token);
      value.replaceUses(this.checkType(defined, value.type, token));
    }
    for (const { terminator } of [...this.fn.regions[0].blocks]) {
      for (const edge of terminator.successors) {
        // An `invoke` cannot pass its own result along an edge, so a block in between does.
        if (edge.args.includes(terminator.result)) splitEdge(edge);
      }
    }
    // Backwards, so that a constant which only an unused one needs is left out too.
    const entry = this.fn.body;
    for (const op of this.constants.builder.block.ops().reverse()) {
      if (op.result.isUsed) entry.insert(op, entry.first);
      else op.erase();
    }
  }
}
