/** What the costs of recipes are made of, at one width on one target. */

import { constantInteger } from "../../dialects/accessors.js";
import type { Operation } from "../../ir/operation.js";
import { bitsOf, type Costed, latencyOf, scalarCost } from "../../targets/op-costs.js";
import type { CostTable, Target } from "../../targets/target.js";
import { entryOf } from "../legality/operators.js";
import type { PlanValue, Recipe } from "./recipe.js";

export class Pricing {
  readonly costs: CostTable;
  /** A mask is as wide as the lanes that were compared. */
  private readonly maskBits = new Map<PlanValue, number>();

  constructor(
    readonly target: Target,
    readonly vf: number,
  ) {
    this.costs = target.cpu.costs;
  }

  /** Recipes must be given in order. */
  costOf(recipe: Recipe): number {
    const { kind, operands, result } = recipe;
    if (bitsOf(result?.type) === 1) {
      const widths = operands.map((operand) => this.maskBits.get(operand) ?? bitsOf(operand.type));
      this.maskBits.set(result, Math.max(8, ...widths));
    }
    return kind.cost(recipe, this);
  }

  latencyOf(recipe: Recipe): number {
    const { kind, op } = recipe;
    const { cpu } = this.target;
    const ofOp = latencyOf(entryOf(op)?.cost, cpu);
    const isVectorWork = kind.gives === "vector" && ofOp > 0;
    return kind.latency?.(recipe, this) ?? (isVectorWork ? Math.max(ofOp, cpu.latencies.leastOnVectors) : ofOp);
  }

  registers(value: PlanValue | undefined): number {
    const bits = bitsOf(value?.type) === 1 && value ? (this.maskBits.get(value) ?? 8) : bitsOf(value?.type);
    return Math.ceil((this.vf * bits) / this.target.vectorBits);
  }

  /** Whether the value fills more than one half of a register of 256 bits or more. */
  crossesHalves(value: PlanValue): boolean {
    return this.vf * bitsOf(value.type) > 128 && this.target.vectorBits > 128;
  }

  permutation(value: PlanValue): number {
    return this.registers(value) * (this.crossesHalves(value) ? this.costs.wideShuffle : this.costs.shuffle);
  }

  /** The recipe's op on one lane. */
  oneLane(recipe: Recipe): number {
    return scalarCost(costedOp(recipe), this.costs);
  }
}

export function costedOp({ op, operands, result }: Recipe): Costed {
  const isOfOperands = op === "arith.cmpi" || op === "arith.cmpf" || op === "arith.sitofp" || op === "arith.uitofp";
  return {
    costClass: entryOf(op)?.cost,
    type: isOfOperands ? operands[0].type : result?.type,
    hasConstantDivisor: operands[1]?.constant !== undefined,
  };
}

/** An op of the input, as scalar code. */
export function scalarCostOf({ definition, operands, result }: Operation, costs: CostTable): number {
  const hasConstantDivisor = operands.length > 1 && constantInteger(operands[1]) !== undefined;
  return scalarCost({ costClass: definition?.cost, type: result?.type, hasConstantDivisor }, costs);
}
