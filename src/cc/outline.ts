/**
 * Copies a loop nest into a function of its own, so that our passes see the nest and leave the rest as clang made it.
 *
 *   %row = getelementptr %a, %r                 define i64 @nest(ptr noalias %a, i64 %r) {
 *   loop: ... load %row ... br loop, done   =>    %row = getelementptr %a, %r
 *   done: use %last                               loop: ...  ret i64 %last }
 *
 * What the nest takes from outside becomes a parameter. Address arithmetic in front of it is copied along, so that two
 * pointers into one array stay related, and what is known of each array goes into its parameter's attributes. What is
 * used after the nest is returned, after the number of the exit if there are several.
 */

import type { CfgLoop, LoopForest } from "../analysis/cfg-loops.js";
import { knownSize } from "../analysis/dereferenceable.js";
import { areDistinctObjects, globalName, isDerived } from "../analysis/objects.js";
import { widthCasts } from "../dialects/accessors.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import { lookUpSymbol } from "../dialects/declaration/symbol-lookup.js";
import { KEPT_INSTRUCTION } from "../dialects/llvm/kept.js";
import {
  type Attribute,
  arrayAttr,
  dictionaryAttr,
  integerAttr,
  stringAttr,
  typeAttr,
  unitAttr,
} from "../ir/attributes.js";
import { Builder } from "../ir/builder.js";
import { cloneOp, Mapping } from "../ir/clone.js";
import { required } from "../ir/diagnostics.js";
import type { DominatorTree } from "../ir/dominance.js";
import { mayInterrupt } from "../ir/effects.js";
import type { OpName } from "../ir/names.js";
import { Block, type Operation, Region, type Successor, typesOf, type Value } from "../ir/operation.js";
import { calleeName, createModule, enclosingModule } from "../ir/symbols.js";
import { functionType, i32, laneType } from "../ir/types.js";
import type { DebugLocation } from "../syntax/llvm/vocabulary.js";
import { isHint, isLaneType } from "../vectorizer/legality/operations.js";
export interface Outlined {
  readonly loop: CfgLoop;
  /** Holds `fn` and the declarations that it needs. */
  readonly module: Operation;
  readonly fn: Operation;
  /** The original's values for the parameters and for the results. */
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  readonly exits: readonly Successor[];
}

const MOST_OPS = 1500;
/** How far back address arithmetic is followed. */
const DEEPEST_COPY = 6;
// biome-ignore format: a list of names
const ADDRESS_ARITHMETIC: readonly OpName[] = [
  "llvm.getelementptr", "arith.addi", "arith.subi", "arith.muli", "arith.shli", "arith.andi", "arith.ori", ...widthCasts,
];

export const opsOf = ({ blocks }: CfgLoop): Operation[] => [...blocks].flatMap((block) => block.ops());

function canMove(op: Operation): boolean {
  if (op.has("terminator")) return op.name.startsWith("cf.");
  if (op.is("llvm.call", "llvm.alloca") || op.name.startsWith("llvm.intr.lifetime")) return isHint(op);
  return !mayInterrupt(op) && op.name !== KEPT_INSTRUCTION;
}

/** A value without a name is a constant. What another loop computes must come from it, since it may be replaced too. */
function isCopied({ op, name }: Value, depth: number, { header }: CfgLoop, { loopOf }: LoopForest): boolean {
  if (!op || op.name === "llvm.mlir.addressof" || loopOf.get(op.block)?.blocks.has(header) === false) return false;
  return name === undefined || (depth < DEEPEST_COPY && ADDRESS_ARITHMETIC.includes(op.name));
}

/** The attributes of a parameter. `origins` are all the pointers from which the nest's addresses can derive. */
function promisesOf(input: Value, origins: readonly Value[]): Attribute {
  const promises = new Map<string, Attribute>();
  if (input.type.kind !== "pointer") return dictionaryAttr(promises);
  const global = input.op && lookUpSymbol(input.op, globalName(input) ?? "");
  const isApart = origins.every((other) => other === input || areDistinctObjects(input, other));
  if (isApart || global?.attributes.has("constant")) promises.set("llvm.noalias", unitAttr);
  const size = knownSize(input);
  if (size) promises.set("llvm.dereferenceable", integerAttr(size));
  return dictionaryAttr(promises);
}

/** Gives the copy of each value from outside, in `entry`, and the originals of the arguments that this adds to it. */
function copyInputs(
  needed: readonly Value[],
  entry: Block,
  mapping: Mapping,
  copies: (value: Value, depth: number) => boolean,
): Value[] {
  const inputs: Value[] = [];
  const bring = (value: Value, depth: number): void => {
    if (mapping.values.has(value)) return;
    if (value.op && copies(value, depth)) {
      for (const operand of value.op.operands) bring(operand, depth + 1);
      entry.insert(cloneOp(value.op, mapping));
    } else {
      inputs.push(value);
      mapping.set(value, Object.assign(entry.addArgument(value.type), { name: value.name }));
    }
  };
  for (const value of needed) bring(value, 0);
  return inputs;
}

/** An output that is not computed on the way to an exit is not used after that exit either. */
function exitBlock(
  { op }: Successor,
  number: number | undefined,
  outputs: readonly Value[],
  tree: DominatorTree,
): Block {
  const builder = new CoreBuilder(op, new Block());
  const values = outputs.map((value) => (tree.dominates(value.block, op.block) ? value : builder.poison(value.type)));
  builder.create("func.return", {
    operands: number === undefined ? values : [builder.constant(number, i32), ...values],
  });
  return builder.block;
}

/** Undefined for a nest that is too large, holds what cannot move, or has more than one way in. */
export function outline(loop: CfgLoop, name: string, forest: LoopForest, tree: DominatorTree): Outlined | undefined {
  const { blocks, header } = loop;
  const ops = opsOf(loop);
  const entering = loop.entries.flatMap(({ incoming }) => [...incoming].filter(({ op }) => !blocks.has(op.block)));
  const exits = ops.flatMap((op) => op.successors.filter(({ block }) => !blocks.has(block)));
  const hasPlainEnds =
    entering.length === 1 && exits.length > 0 && new Set(exits.map(({ op }) => op)).size === exits.length;
  if (!hasPlainEnds || ops.length > MOST_OPS || !ops.every(canMove)) return undefined;

  const defined = [...[...blocks].flatMap(({ args }) => args), ...ops.flatMap(({ results }) => results)];
  const passedOut = new Set(exits.flatMap(({ args }) => args));
  const outputs = defined.filter(
    (value) => passedOut.has(value) || value.users().some((user) => !blocks.has(user.block)),
  );
  const innerEdges = ops.flatMap(({ successors }) => successors.filter(({ block }) => blocks.has(block)));
  const used = [
    ...ops.flatMap(({ operands }) => operands),
    ...[...entering, ...innerEdges].flatMap(({ args }) => args),
  ];

  const mapping = new Mapping();
  const region = new Region();
  const entry = region.append();
  const fromOutside = used.filter((value) => !blocks.has(value.block));
  const inputs = copyInputs(fromOutside, entry, mapping, (value, depth) => isCopied(value, depth, loop, forest));
  const mayCross = (value: Value): boolean => isLaneType(laneType(value.type));
  if (![...inputs, ...outputs].every(mayCross) || !entry.ops().every(canMove)) return undefined;

  for (const block of blocks) {
    const copy = region.append(Object.assign(new Block(typesOf(block.args)), { name: block.name }));
    mapping.blocks.set(block, copy);
    mapping.setAll(block.args, copy.args);
  }
  const copyOf = (block: Block): Block => required(mapping.blocks.get(block), "copy of a block");
  const start = header.ops().find(({ location }) => (location as DebugLocation).debug?.line) ?? header.terminator;
  new CoreBuilder(start, entry).jump(copyOf(header), mapping.getAll(entering[0].args));
  // In reverse postorder, each value is copied before its uses.
  for (const op of ops) copyOf(op.block).insert(cloneOp(op, mapping));
  for (const [number, exit] of exits.entries()) {
    const block = region.append(exitBlock(exit, exits.length > 1 ? number : undefined, outputs, tree));
    block.terminator.setOperands(mapping.getAll(block.terminator.operands));
    copyOf(exit.op.block).terminator.successors[exit.op.successors.indexOf(exit)].redirect(block, []);
  }

  const isOrigin = (value: Value): boolean => laneType(value.type).kind === "pointer" && !isDerived(value);
  const computed = ops.flatMap((op) => (op.name === "arith.select" ? [] : op.results.filter(isOrigin)));
  const constants = entry.ops().flatMap((op) => op.results.filter(isOrigin));
  const origins = [...inputs.filter(({ type }) => laneType(type).kind === "pointer"), ...computed, ...constants];
  const results = [...(exits.length > 1 ? [i32] : []), ...typesOf(outputs)];
  const attributes = {
    sym_name: stringAttr(name),
    function_type: typeAttr(functionType(typesOf(inputs), results)),
    arg_attrs: arrayAttr(inputs.map((input) => promisesOf(input, origins))),
  };
  const original = enclosingModule(start);
  const module = createModule(original.location);
  for (const [key, value] of original.attributes) if (key.startsWith("llvm.")) module.attributes.set(key, value);
  const fn = new Builder(start, module.body).create("func.func", { attributes, regions: [region] });
  for (const callee of new Set(ops.flatMap((op) => lookUpSymbol(op, calleeName(op) ?? "") ?? [])))
    module.body.insert(cloneOp(callee));
  return { loop, module, fn, inputs, outputs, exits };
}
