/** Prints the body of a function in CFG form. Block arguments become phis. */

import { reversePostorder } from "../../../ir/dominance.js";
import { getOrAdd } from "../../../ir/lists.js";
import type { Block, Operation, Successor } from "../../../ir/operation.js";
import { arithmeticPrinters, printByEntry } from "./arithmetic.js";
import { controlPrinters } from "./control.js";
import type { DebugLines } from "./debug-lines.js";
import { Emitter } from "./emitter.js";
import { memoryPrinters } from "./memory.js";
import { isInlined } from "./names.js";
import { vectorPrinters } from "./vectors.js";

export interface LlvmLine {
  readonly text: string;
  /** On labels, phis and instructions. */
  readonly block?: Block;
  /** On instructions. */
  readonly op?: Operation;
}

const printers = { ...arithmeticPrinters, ...vectorPrinters, ...memoryPrinters, ...controlPrinters };

export class BodyPrinter extends Emitter {
  private readonly lines: LlvmLine[] = [];
  /** A phi has one value for each predecessor, so a second edge with other values goes through a block of its own. */
  private readonly detours = new Map<Successor, string>();
  private order: Map<Block, number> | undefined;
  private debug: { lines: DebugLines; subprogram: string } | undefined;

  override emit(instruction: string, attachments: readonly string[] = []): void {
    const op = this.printer.current;
    const isCall = /\b(call|invoke|callbr) /.test(instruction);
    const location = this.debug?.lines.location(op, this.fn, this.debug.subprogram, isCall);
    const whole = [instruction, ...(location ? [`!dbg ${location}`] : []), ...attachments].join(", ");
    for (const text of `  ${whole}`.split("\n")) this.lines.push({ text, block: op.block, op });
  }

  override label(op: Operation, successor: number): string {
    const edge = op.successors[successor];
    return `label %${this.detours.get(edge) ?? this.names.of(edge.block)}`;
  }

  private planDetours({ successors }: Operation): void {
    const firstEdges = new Map<Block, Successor>();
    for (const edge of successors) {
      const first = getOrAdd(firstEdges, edge.block, () => edge);
      if (edge.args.some((arg, position) => arg !== first.args[position]))
        this.detours.set(edge, this.names.fresh("edge"));
    }
  }

  /** The successor that comes first in the function's flow is the header, if this is a latch. */
  private loopAttachment(latch: Operation): string[] {
    if (latch.successors.length === 0 || latch.attributes.size === 0) return [];
    this.order ??= new Map(reversePostorder(this.fn.body).map((block, position) => [block, position]));
    const header = Math.min(...latch.successors.map(({ block }) => this.order?.get(block) ?? 0));
    const id = this.metadata.loopId(latch, String(header));
    return id ? [`!llvm.loop ${id}`] : [];
  }

  private printOp(op: Operation): void {
    this.printer.current = op;
    if (isInlined(op)) return;
    const print = printers[op.name] ?? printByEntry;
    [print(op, this)].flat().forEach((instruction, position) => {
      const result = op.results.at(position);
      const attachments = op.results.length > 1 ? [] : [...this.metadata.attachments(op), ...this.loopAttachment(op)];
      this.emit(result ? `${this.name(result)} = ${instruction}` : instruction, attachments);
    });
  }

  private printBlock(block: Block): void {
    const isEntry = block === this.fn.body;
    const name = this.names.of(block);
    if (!isEntry) this.lines.push({ text: "" });
    if (!isEntry || !/^\d+$/.test(name)) this.lines.push({ text: `${name}:`, block });
    for (const arg of isEntry ? [] : block.args) {
      const incoming = Array.from(block.incoming, (edge) => {
        const from = this.detours.get(edge) ?? this.names.of(edge.op.block);
        return `[ ${this.name(edge.args[arg.index])}, %${from} ]`;
      });
      this.lines.push({ text: `  ${this.name(arg)} = phi ${this.type(arg.type)} ${incoming.join(", ")}`, block });
    }
    for (const op of block.ops()) this.printOp(op);
    for (const edge of block.terminator.successors) {
      const detour = this.detours.get(edge);
      if (detour)
        this.lines.push({ text: "" }, { text: `${detour}:` }, { text: `  br label ${this.name(edge.block)}` });
    }
  }

  print(debug: BodyPrinter["debug"]): LlvmLine[] {
    const { blocks } = this.fn.regions[0];
    this.debug = debug;
    this.metadata.startFunction(this.fn);
    for (const block of blocks) this.planDetours(block.terminator);
    for (const block of blocks) this.printBlock(block);
    return this.lines;
  }
}
