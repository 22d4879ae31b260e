/**
 * Folds constants and applies the rule tables, so that later passes meet each computation in one form.
 *
 * Blocks are swept in order, inner regions first, and what a rule makes is visited at once, so a chain of any length
 * settles in one sweep. Constants are pooled at the function's entry. Each rule may only refine its op.
 */
import { foldConstants } from "../../analysis/constant-folding.js";
import { constantOf } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { reversePostorder } from "../../ir/dominance.js";
import { type Operation, type Region, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { aggregateRules } from "./aggregate-rules.js";
import { arithmeticRules } from "./arithmetic-rules.js";
import { branchRules } from "./branch-rules.js";
import { castRules } from "./cast-rules.js";
import { removeDeadCode } from "./dce.js";
import { expressionKey } from "./expression-key.js";
import { loopRules } from "./loop-rules.js";
import { CHANGED, type Rule } from "./rules.js";
import { isPure, isSpeculatable, openRegions } from "./safety.js";
import { selectRules } from "./select-rules.js";
import { sharedAccessRules } from "./shared-access-rules.js";

const MOST_SWEEPS = 8;

const isConstant = ({ op }: Value): boolean => op?.operands.length === 0;

const fold: Rule = (op, builder) => {
  const mayEvaluate = op.definition?.evaluate && op.operands.some(isConstant);
  const folded = (mayEvaluate && foldConstants(op, op.operands.map(constantOf))) || op.definition?.fold?.(op);
  return folded?.map((item, index) =>
    item instanceof Value ? item : builder.constantFrom(item, op.results[index].type),
  );
};

const constantToTheRight: Rule = (op) => {
  const [lhs, rhs] = op.operands;
  if (!op.has("commutative") || op.operands.length !== 2 || !constantOf(lhs) || constantOf(rhs)) return undefined;
  op.setOperands([rhs, lhs]);
  return CHANGED;
};

const commonRules = [fold, constantToTheRight];
const rulesByName = new Map<string, Rule[]>();
const tables = [arithmeticRules, castRules, selectRules, aggregateRules, branchRules, sharedAccessRules, loopRules];
for (const [names, rule] of tables.flat()) {
  for (const name of names) rulesByName.set(name, [...(rulesByName.get(name) ?? commonRules), rule]);
}

/** Erases the pure ops that gave these values and have no use left, and so on upwards. */
function eraseUnused(values: Value[]): void {
  for (let value = values.pop(); value; value = values.pop()) {
    const { op } = value;
    if (!op?.parent || op.operands.length === 0 || op.results.some((result) => result.isUsed) || !isPure(op)) continue;
    for (const operand of op.operands) values.push(operand);
    op.erase();
  }
}

class Sweep {
  changed = false;
  private readonly pool = new Map<string, Operation>();
  private lastPooled: Operation | undefined;
  /** The conditions of the `scf.if` arms that the sweep is in. */
  private readonly conditions = new Map<Value, boolean>();

  constructor(private readonly fn: Operation) {
    this.visitRegion(fn.regions[0]);
  }

  private visitRegion(region: Region): void {
    // In a block that is never reached, an op may use its own result.
    for (const block of region.blocks.length > 1 ? reversePostorder(region.entry) : region.blocks) {
      const seen = new Set<Operation>();
      const pending = block.ops().reverse();
      for (let op = pending.pop(); op; op = pending.pop()) {
        if (op.parent !== block) continue;
        if (op.regions.length > 0 && !seen.has(op)) {
          seen.add(op);
          this.visitRegions(op);
        }
        if (op.operands.length === 0 && isSpeculatable(op)) this.poolConstant(op);
        else this.rewrite(op, pending);
      }
    }
  }

  private visitRegions(op: Operation): void {
    const condition = op.name === "scf.if" && !op.operands[0].op?.has("constant") ? op.operands[0] : undefined;
    const isNew = condition !== undefined && !this.conditions.has(condition);
    openRegions(op).forEach((region, index) => {
      if (isNew) this.conditions.set(condition, index === 0);
      this.visitRegion(region);
    });
    if (isNew) this.conditions.delete(condition);
  }

  private poolConstant(op: Operation): Value {
    const key = expressionKey(op);
    const pooled = this.pool.get(key) ?? op;
    if (pooled !== op) {
      for (const result of op.results) result.replaceUses(pooled.results[result.index]);
      op.erase();
    } else if (!this.pool.has(key)) {
      const place = this.lastPooled ? this.lastPooled.next : this.fn.body.first;
      if (place !== op) this.fn.body.insert(op, place);
      this.pool.set(key, op);
      this.lastPooled = op;
    }
    return pooled.result;
  }

  private useKnownConditions(op: Operation): void {
    for (const use of op.uses) {
      const truth = this.conditions.get(use.value);
      if (truth === undefined) continue;
      use.set(this.poolConstant(CoreBuilder.before(op).constant(-truth, i1).op as Operation));
      this.changed = true;
    }
  }

  /** Applies the first rule that fits, and queues the op and whatever the rule put in front of it. */
  private rewrite(op: Operation, pending: Operation[]): void {
    if (this.conditions.size > 0) this.useKnownConditions(op);
    const { previous, operands } = op;
    const builder = CoreBuilder.before(op);
    for (const rule of rulesByName.get(op.name) ?? commonRules) {
      const outcome = rule(op, builder);
      if (!outcome) continue;
      this.changed = true;
      for (let made: Operation | undefined = op; made && made !== previous; made = made.previous) pending.push(made);
      if (outcome !== CHANGED) replace(op, outcome instanceof Value ? [outcome] : outcome);
      eraseUnused([...operands]);
      return;
    }
  }
}

/** A constant is shared, so it takes no name from the value that it replaces. */
function replace(op: Operation, values: readonly Value[]): void {
  for (const result of op.results) if (values[result.index].op?.has("constant")) result.name = undefined;
  op.replaceWith(values);
}

/** One sweep over the body of a loop, which also takes the body's constants. The rest of the function stays as it is. */
export function foldWithin(loop: Operation): void {
  new Sweep(loop);
}

function canonicalizeFunction(fn: Operation): void {
  for (let sweeps = 0; sweeps < MOST_SWEEPS; sweeps++) {
    const { changed } = new Sweep(fn);
    if (sweeps > 0 && !changed) return;
    if (!removeDeadCode(fn) && !changed) return;
  }
}

export const canonicalize = definePass(
  "canonicalize",
  "Folds constants, simplifies arithmetic and control flow, and removes dead code.",
  canonicalizeFunction,
);
