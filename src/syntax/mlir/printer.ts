import {
  printValues,
  spellAttribute,
  spellDictionary,
  spellSignature,
  spellSymbol,
  spellType,
} from "../../dialects/declaration/index.js";
import { type AttributeName, attributeNamed, type OpName } from "../../ir/names.js";
import { type Block, type Operation, type Region, typesOf, type Value } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import type { OpPrinter } from "../../ir/syntax.js";
import { quote } from "../../ir/text.js";
import { successorSegments } from "./generic-form.js";
import { printedAttributes } from "./loop-attributes.js";
import { Names } from "./names.js";

/** On the outermost module: the `{-# ... #-}` section of its file. */
export const RESOURCES = "lanebook.resources";

/** Inside these ops, the ops of their own dialect go without its prefix. */
const defaultDialects = new Map<OpName, string>([
  ["builtin.module", "builtin."],
  ["func.func", "func."],
]);

function shortName(op: Operation): string {
  const prefix = defaultDialects.get(op.parentOp?.name ?? "builtin.module");
  return prefix && op.name.startsWith(prefix) && op.name !== "func.func" ? op.name.slice(prefix.length) : op.name;
}

export class Printer implements OpPrinter {
  newline = "\n";
  readonly type = spellType;
  readonly attribute = spellAttribute;
  readonly symbol = spellSymbol;
  private names: Names;

  /** `mark` gives text to put at the start of the line of each op and block label. */
  constructor(
    private readonly root: Operation,
    private readonly mark: (item: Operation | Block) => string = () => "",
  ) {
    const isIsolated = (op: Operation): boolean => op.has("isolated");
    this.names = new Names(isIsolated(root) ? root : (enclosing(root, isIsolated) ?? root));
  }

  value(value: Value): string {
    return this.names.value(value);
  }

  block(block: Block): string {
    return this.names.block(block);
  }

  attributeDictionary(op: Operation, elided: readonly AttributeName[] = []): string {
    if (op.attributes.size === 0) return "";
    const isShown = (name: string): boolean =>
      !elided.includes(attributeNamed(name)) && (name !== RESOURCES || op !== this.root);
    const entries = printedAttributes(op).filter(([name]) => isShown(name));
    return entries.length > 0 ? ` ${spellDictionary(entries)}` : "";
  }

  private label(block: Block): string {
    const args = block.args.map((argument) => `${this.value(argument)}: ${spellType(argument.type)}`);
    return `${this.newline}${this.mark(block)}${this.block(block)}${args.length > 0 ? `(${args.join(", ")})` : ""}:`;
  }

  /** With `terminator: false`, a last op that has neither operands nor attributes is left for the reader to supply. */
  region(region: Region, { entryArguments = true, terminator = true } = {}): string {
    const outer = this.newline;
    let text = "{";
    for (const block of region.blocks) {
      const needsLabel = block !== region.entry || (entryArguments && (block.args.length > 0 || !block.first));
      if (needsLabel) text += this.label(block);
      this.newline = `${outer}  `;
      for (let op = block.first; op; op = op.next) {
        const isImplied = !terminator && !op.next && op.operands.length + op.attributes.size + op.regions.length === 0;
        if (!isImplied || !op.has("terminator")) text += this.newline + this.operation(op);
      }
      this.newline = outer;
    }
    return `${text}${outer}}`;
  }

  private generic(op: Operation): string {
    const operands = op.uses.map((use) => use.value);
    const blocks = op.successors.map(({ block }) => this.block(block));
    const attributes = new Map([...printedAttributes(op), ...successorSegments(op)]);
    return [
      `${quote(op.name)}(${printValues(operands, this)})`,
      blocks.length > 0 ? `[${blocks.join(", ")}]` : "",
      op.properties ? ` <${spellAttribute(op.properties)}>` : "",
      op.regions.length > 0 ? ` (${op.regions.map((region) => this.region(region)).join(", ")})` : "",
      attributes.size > 0 ? ` ${spellDictionary(attributes)}` : "",
      ` : ${spellSignature(typesOf(operands), typesOf(op.results))}`,
    ].join("");
  }

  operation(op: Operation): string {
    const outer = this.names;
    const head = this.mark(op) + (op.results.length > 0 ? `${outer.results(op)} = ` : "");
    if (op !== this.root && op.regions.length > 0 && op.has("isolated")) this.names = new Names(op, outer);
    const syntax = op.definition?.syntax;
    const isCustom = syntax && (syntax.canSpell?.(op) ?? true);
    const text = isCustom ? (syntax.writtenAs ?? shortName(op)) + syntax.print(op, this) : this.generic(op);
    this.names = outer;
    return head + text;
  }
}
