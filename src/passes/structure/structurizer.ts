/**
 * Moves the ops of a reducible CFG into one block of `scf` ops. No block is copied.
 *
 * Code that has been placed ends in an `Outcome`: for each block that control may go to next, an `i1` that says
 * whether it does, and the block's arguments. A block is placed as soon as all its forward edges have arrived in one
 * outcome: unconditionally if it is the only target, and otherwise under an `scf.if` on its flag. A loop becomes an
 * `scf.while` that holds the whole iteration in its first region, and goes on while the header's flag is set.
 * Uses of values that end up in a nested region are left for `exportValues` to mend.
 */

import type { CfgLoop, LoopForest } from "../../analysis/cfg-loops.js";
import { switchCases } from "../../dialects/cf.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { integersAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { reversePostorder } from "../../ir/dominance.js";
import { getOrAdd } from "../../ir/lists.js";
import { Block, type Operation, type Region, type Successor, typesOf, type Value } from "../../ir/operation.js";
import { signatureOf } from "../../ir/symbols.js";
import { i1, index, laneWidth, type Type } from "../../ir/types.js";
import { deadEnds, moveOps, returnNames, sameJump } from "./cfg-edits.js";

/** Below this depth, blocks follow one another under their flags and nest no further. */
const MOST_NESTING = 40;

interface Arrival {
  /** Whether control goes to the block, then the block's arguments. */
  readonly values: readonly Value[];
  /** How many of the block's incoming edges this stands for. */
  readonly edges: number;
}
type Outcome = Map<Block, Arrival>;

/** Where ops are being placed. */
interface Scope {
  readonly block: Block;
  readonly loop: CfgLoop | undefined;
  readonly depth: number;
}

/** The edges of a switch that go to one place. */
interface CaseGroup {
  readonly edge: Successor;
  readonly values: bigint[];
}

function groupCases(branch: Operation): { fallback: CaseGroup; groups: CaseGroup[] } {
  const fallback: CaseGroup = { edge: branch.successors[0], values: [] };
  const byBlock = new Map([[fallback.edge.block, [fallback]]]);
  for (const { value, edge } of switchCases(branch)) {
    const siblings = byBlock.get(edge.block) ?? [];
    const group = siblings.find((sibling) => sameJump(sibling.edge, edge));
    if (group) group.values.push(value);
    else byBlock.set(edge.block, [...siblings, { edge, values: [value] }]);
  }
  return { fallback, groups: [...byBlock.values()].flat().slice(1) };
}

export class Structurizer {
  /** The nested blocks that were made. */
  readonly made = new Set<Block>();
  private readonly body: Block;
  private readonly owner: Operation;
  /** Stands for the region's end. */
  private readonly exit = new Block();
  private readonly position: Map<Block, number>;
  private readonly forwardEdges = new Map<Block, number>();
  private readonly constants = new Map<Type | boolean, Value>();
  private source: Operation;

  constructor(
    private readonly region: Region,
    private readonly forest: LoopForest,
    private readonly decorate: (loop: CfgLoop, op: Operation) => void,
  ) {
    this.owner = region.parent as Operation;
    this.source = region.entry.terminator;
    this.body = region.entry;
    this.position = new Map(reversePostorder(region.entry).map((block, position) => [block, position]));
    for (const block of region.blocks) {
      this.forwardEdges.set(block, block.incoming.size - (this.loopHeadedBy(block)?.backEdges.length ?? 0));
    }
  }

  run(): void {
    const branch = this.body.terminator;
    const terminators = this.region.blocks.map((block) => block.terminator);
    this.body.remove(branch);
    const scope = { block: this.body, loop: undefined, depth: 0 };
    const outcome = this.placeReady(this.placeBranch(branch, scope), scope);

    const name = required(returnNames[this.owner.name], "return op");
    const types = this.owner.has("function") ? signatureOf(this.owner).results : typesOf(this.owner.results);
    const operands = outcome.get(this.exit)?.values.slice(1) ?? types.map((type) => this.constant(type));
    new CoreBuilder(terminators.find((op) => op.name === name) ?? branch, this.body).create(name, { operands });
    for (const terminator of terminators) terminator.erase();
    this.region.setBlocks([this.body]);
  }

  /** Structures one loop of a region that stays a CFG. `preheader` alone enters it, and then branches to its exits. */
  runOnLoop(loop: CfgLoop, preheader: Block): void {
    const entry = preheader.terminator;
    const terminators = [entry, ...Array.from(loop.blocks, (block) => block.terminator)];
    preheader.remove(entry);
    const scope = { block: preheader, loop: loop.parent, depth: 0 };
    const exits = [...this.placeLoop(loop, entry.successors[0].args, scope)];
    let builder = new CoreBuilder(entry, preheader);
    for (const [block, { values }] of exits) {
      const [isTaken, ...args] = values;
      const rest = block === exits.at(-1)?.[0] ? undefined : this.region.append();
      if (!rest) builder.jump(block, args);
      else builder.create("cf.cond_br", { operands: [isTaken], successors: [{ block, args }, { block: rest }] });
      builder = rest ? new CoreBuilder(entry, rest) : builder;
    }
    if (exits.length === 0) builder.create("llvm.unreachable");
    for (const terminator of terminators) terminator.erase();
    this.region.eraseBlocks(loop.blocks);
  }

  /** A truth value, or the poison of a type. */
  constant(key: Type | boolean): Value {
    const builder = CoreBuilder.atStart(this.body, this.source);
    return getOrAdd(this.constants, key, () =>
      typeof key === "boolean" ? builder.constant(-key, i1) : builder.poison(key),
    );
  }

  private loopHeadedBy(block: Block): CfgLoop | undefined {
    const loop = this.forest.loopOf.get(block);
    return loop?.header === block ? loop : undefined;
  }

  private nest(op: Operation, { loop, depth }: Scope, types: readonly Type[] = []): Scope {
    const block = op.addRegion().append(new Block(types));
    this.made.add(block);
    return { block, loop, depth: depth + 1 };
  }

  private jump(block: Block, args: readonly Value[], edges = 1): Outcome {
    return new Map([[block, { values: [this.constant(true), ...args], edges }]]);
  }

  private nextReady(outcome: Outcome, scope: Scope): Block | undefined {
    let first: Block | undefined;
    for (const [block, { edges }] of outcome) {
      const headed = this.loopHeadedBy(block);
      const home = headed ? headed.parent : this.forest.loopOf.get(block);
      if (home !== scope.loop || edges !== this.forwardEdges.get(block)) continue;
      if (!first || (this.position.get(block) ?? 0) < (this.position.get(first) ?? 0)) first = block;
    }
    return first;
  }

  /** Places every block that becomes ready. */
  private placeReady(start: Outcome, scope: Scope): Outcome {
    let outcome = start;
    for (let block = this.nextReady(outcome, scope); block; block = this.nextReady(outcome, scope)) {
      const [isTaken, ...args] = (outcome.get(block) as Arrival).values;
      outcome.delete(block);
      if (outcome.size === 0) outcome = this.placeBlock(block, args, scope);
      else this.placeGuarded(block, isTaken, args, outcome, scope);
    }
    const [only] = outcome;
    return outcome.size === 1 ? this.jump(only[0], only[1].values.slice(1), only[1].edges) : outcome;
  }

  private continueInside(outcome: Outcome, scope: Scope): Outcome {
    return scope.depth > MOST_NESTING ? outcome : this.placeReady(outcome, scope);
  }

  /** Updates `outcome`, which holds the other places that control may be on its way to. */
  private placeGuarded(block: Block, isTaken: Value, args: readonly Value[], outcome: Outcome, scope: Scope): void {
    const guard = new CoreBuilder(block.first as Operation, scope.block).create("scf.if", { operands: [isTaken] });
    const inside = this.nest(guard, scope);
    const taken = this.continueInside(this.placeBlock(block, args, inside), inside);
    const skipped: Outcome = new Map();
    for (const target of taken.keys()) {
      const earlier = outcome.get(target);
      if (earlier) skipped.set(target, earlier);
    }
    this.nest(guard, scope);
    for (const [target, arrival] of this.join(guard, [taken, skipped])) outcome.set(target, arrival);
  }

  private placeBlock(block: Block, args: readonly Value[], scope: Scope): Outcome {
    const loop = this.loopHeadedBy(block);
    if (loop && loop !== scope.loop) return this.placeLoop(loop, args, scope);
    block.args.forEach((argument, position) => {
      if (!args[position].op?.has("constant")) args[position].name ??= argument.name;
      argument.replaceUses(args[position]);
    });
    const branch = block.terminator;
    block.remove(branch);
    moveOps(block, scope.block);
    return this.placeBranch(branch, scope);
  }

  private placeLoop(loop: CfgLoop, inits: readonly Value[], scope: Scope): Outcome {
    const op = new CoreBuilder(loop.header.terminator, scope.block).create("scf.while", { operands: inits });
    this.decorate(loop, op);
    const types = typesOf(inits);
    const inside = { ...this.nest(op, scope, types), loop };
    const exits = this.placeReady(this.placeBlock(loop.header, inside.block.args, inside), inside);
    const [goesOn, ...forwarded] = (exits.get(loop.header) as Arrival).values;
    exits.delete(loop.header);
    for (const type of types) op.addResult(type);
    const forward = (value: Value): Value => op.results[forwarded.push(value) - 1] ?? op.addResult(value.type);
    const outcome: Outcome = new Map();
    for (const [target, { values, edges }] of exits) {
      const isTaken = exits.size === 1 ? this.constant(true) : forward(values[0]);
      outcome.set(target, { values: [isTaken, ...values.slice(1).map(forward)], edges });
    }
    new CoreBuilder(op, inside.block).create("scf.condition", { operands: [goesOn, ...forwarded] });
    const after = this.nest(op, scope, typesOf(forwarded)).block;
    new CoreBuilder(op, after).create("scf.yield", { operands: after.args.slice(0, types.length) });
    return outcome;
  }

  private placeBranch(branch: Operation, scope: Scope): Outcome {
    this.source = branch;
    const builder = new CoreBuilder(branch, scope.block);
    if (branch.name === "cf.br") return this.jump(branch.successors[0].block, branch.successors[0].args);
    if (branch.name === "cf.switch") return this.placeSwitch(branch, builder, scope);
    if (branch.name === "cf.cond_br") {
      const arms = branch.successors.map(({ block, args }) => this.jump(block, args));
      return this.placeArms(builder.create("scf.if", { operands: branch.operands }), arms, scope);
    }
    if (!deadEnds.includes(branch.name)) return this.jump(this.exit, branch.operands);
    if (scope.block.last?.name !== "llvm.intr.trap") builder.create("llvm.intr.trap");
    return new Map();
  }

  private placeSwitch(branch: Operation, builder: CoreBuilder, scope: Scope): Outcome {
    const [flag] = branch.operands;
    const { fallback, groups } = groupCases(branch);
    const otherwise = this.jump(fallback.edge.block, fallback.edge.args, fallback.values.length + 1);
    const arms = groups.map(({ edge, values }) => this.jump(edge.block, edge.args, values.length));
    const matches = ({ values }: CaseGroup): Value =>
      values.map((value) => builder.cmpi("eq", flag, value)).reduce((a, b) => builder.or(a, b));
    if (groups.length === 0) return otherwise;
    if (groups.length === 1) {
      return this.placeArms(builder.create("scf.if", { operands: [matches(groups[0])] }), [arms[0], otherwise], scope);
    }
    // A region has one case value, so the other values of its group are mapped to that one.
    const isWide = laneWidth(flag.type) > 64;
    const cases = groups.map(({ values }, position) => (isWide ? BigInt(position) : values[0]));
    let selector = isWide ? builder.constant(-1, index) : builder.resize(flag, index, "signed");
    groups.forEach((group, position) => {
      if (!isWide && group.values.length === 1) return;
      selector = builder.select(matches(group), builder.constant(cases[position], index), selector);
    });
    const op = builder.create("scf.index_switch", { operands: [selector], attributes: { cases: integersAttr(cases) } });
    return this.placeArms(op, [otherwise, ...arms], scope);
  }

  private placeArms(op: Operation, arms: readonly Outcome[], scope: Scope): Outcome {
    const outcomes = arms.map((arm) => this.continueInside(arm, this.nest(op, scope)));
    return this.join(op, outcomes);
  }

  /** Ends each region of `op` with a yield of its outcome, and gives the outcome of `op`. */
  private join(op: Operation, outcomes: readonly Outcome[]): Outcome {
    const yields: Value[][] = outcomes.map(() => []);
    const joined: Outcome = new Map();
    for (const [target, sample] of outcomes.flatMap((outcome) => [...outcome])) {
      if (joined.has(target)) continue;
      const arrivals = outcomes.map((outcome) => outcome.get(target));
      const values = sample.values.map((value, position) => {
        const choices = arrivals.map(
          (arrival) => arrival?.values[position] ?? (position === 0 ? this.constant(false) : undefined),
        );
        if (choices.every((choice) => !choice || choice === value)) return value;
        for (const [arm, choice] of choices.entries()) yields[arm].push(choice ?? this.constant(value.type));
        return op.addResult(value.type);
      });
      joined.set(target, { values, edges: arrivals.reduce((sum, arrival) => sum + (arrival?.edges ?? 0), 0) });
    }
    for (const [arm, block] of op.blocks.entries())
      new CoreBuilder(op, block).create("scf.yield", { operands: yields[arm] });
    return joined;
  }
}
