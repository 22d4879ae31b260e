/**
 * Turns `scf.for`, `while`, `if`, `index_switch` and `execute_region` into blocks and branches.
 *
 * A loop's attributes move to the terminator of its latch. One sweep deals the ops out to their blocks, so no op moves
 * twice. The regions of other ops, such as `scf.parallel`, must stay single blocks and are left alone.
 */

import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder, overflowFlags } from "../../dialects/core-builder.js";
import { copyLoopAttributes } from "../../dialects/loop-attributes.js";
import { dissolveRegion } from "../../edits/blocks.js";
import { denseAttr, integerAttr } from "../../ir/attributes.js";
import type { ByOp } from "../../ir/names.js";
import {
  Block,
  type Jump,
  type Operation,
  type Region,
  replaceValues,
  typesOf,
  type Value,
} from "../../ir/operation.js";
import { i64, vectorType } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";
import { stopsInTime } from "./widen-counters.js";

/** Builds what takes the place of a region's terminator, from the values that it was given. */
type Ending = (builder: CoreBuilder, values: readonly Value[]) => void;

function branch(builder: CoreBuilder, condition: Value, ifTrue: Jump, ifFalse: Jump): void {
  builder.create("cf.cond_br", { operands: [condition], successors: [ifTrue, ifFalse] });
}

function labelled(block: Block, name: string): Block {
  block.name ??= name;
  return block;
}

class Flattener {
  readonly blocks: Block[] = [];

  /** Each lowering starts in the builder's block, and sends control on to `after`, which takes the results. */
  private readonly lowerings: ByOp<(op: Operation, builder: CoreBuilder, after: Block) => void> = {
    "scf.for": (op, builder, after) => this.lowerFor(op, builder, after),
    "scf.while": (op, builder, after) => this.lowerWhile(op, builder, after),
    "scf.if": (op, builder, after) => this.lowerIf(op, builder, after),
    "scf.index_switch": (op, builder, after) => this.lowerSwitch(op, builder, after),
    "scf.execute_region": (op, builder, after) => {
      builder.jump(labelled(op.body, "region"));
      this.flattenInto(op.regions[0], after);
    },
  };

  flatten(region: Region, end?: Ending): void {
    const { blocks } = region;
    region.setBlocks([]);
    for (const block of blocks) {
      const last = this.flattenBlock(block);
      const terminator = last.last;
      if (!end || (terminator?.name !== "scf.yield" && terminator?.name !== "scf.condition")) continue;
      end(CoreBuilder.before(terminator), terminator.operands);
      terminator.erase();
    }
  }

  /** Returns the block that holds the terminator now. */
  private flattenBlock(block: Block): Block {
    let current = block;
    this.blocks.push(block);
    for (const op of block.ops()) {
      const lower = op.definition && this.lowerings[op.name];
      if (!lower) {
        if (current !== block) current.insert(op);
        continue;
      }
      const after = labelled(new Block(typesOf(op.results)), `${op.name.slice("scf.".length)}_end`);
      lower(op, new CoreBuilder(op, current, current === block ? op : undefined), after);
      op.replaceWith(after.args);
      this.blocks.push(after);
      current = after;
    }
    return current;
  }

  private flattenInto(region: Region, after: Block): void {
    this.flatten(region, (builder, values) => builder.jump(after, values));
  }

  private lowerFor(op: Operation, builder: CoreBuilder, after: Block): void {
    const { lower, upper, step, isUnsigned, body, inits } = forParts(op);
    const header = labelled(new Block(typesOf(body.args)), "for_header");
    const [counter, ...carried] = header.args;
    const latch = CoreBuilder.before(body.terminator);
    latch.source = op;
    const flags = stopsInTime(op) ? overflowFlags(isUnsigned ? "nuw" : "nsw") : undefined;
    const next = latch.apply("arith.addi", [counter, step], flags);
    replaceValues(body.args, header.args);
    while (body.args.length > 0) body.removeArgument(body.args.length - 1);

    builder.jump(header, [lower, ...inits]);
    const test = new CoreBuilder(op, header);
    const goesOn = test.cmpi(isUnsigned ? "ult" : "slt", counter, upper);
    branch(test, goesOn, { block: labelled(body, "for_body") }, { block: after, args: carried });
    this.blocks.push(header);
    this.flatten(op.regions[0], (end, values) => {
      end.source = op;
      copyLoopAttributes(op, end.jump(header, [next, ...values]));
    });
  }

  private lowerWhile(op: Operation, builder: CoreBuilder, after: Block): void {
    const header = labelled(op.regions[0].entry, "while_header");
    const body = labelled(op.regions[1].entry, "while_body");
    builder.jump(header, op.operands);
    this.flatten(op.regions[0], (end, [condition, ...args]) =>
      branch(end, condition, { block: body, args }, { block: after, args }),
    );
    this.flatten(op.regions[1], (end, values) => {
      end.source = op;
      copyLoopAttributes(op, end.jump(header, values));
    });
  }

  private lowerIf(op: Operation, builder: CoreBuilder, after: Block): void {
    const [then, otherwise] = op.regions;
    const ifFalse = otherwise.blocks.length > 0 ? labelled(otherwise.entry, "else") : after;
    branch(builder, op.operands[0], { block: labelled(then.entry, "then") }, { block: ifFalse });
    for (const region of op.regions) this.flattenInto(region, after);
  }

  private lowerSwitch(op: Operation, builder: CoreBuilder, after: Block): void {
    const cases = op.integers("cases").map((value) => integerAttr(value));
    builder.create("cf.switch", {
      operands: [builder.resize(op.operands[0], i64, "signed")],
      attributes: { case_values: cases.length > 0 ? denseAttr(vectorType([cases.length], i64), cases) : undefined },
      successors: op.regions.map((region, at) => ({ block: labelled(region.entry, at === 0 ? "default" : "case") })),
    });
    for (const region of op.regions) this.flattenInto(region, after);
  }
}

export const lowerScf = definePass("lower-scf", "Turns structured control flow into blocks and branches.", (fn) => {
  const flattener = new Flattener();
  flattener.flatten(fn.regions[0]);
  fn.regions[0].setBlocks(flattener.blocks);
});

export const inlineRegions = definePass("inline-regions", "Dissolves each scf.execute_region of one block.", (fn) =>
  rewriteOps(fn, { "scf.execute_region": dissolveRegion }),
);
