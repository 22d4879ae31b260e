/** The throughput cost of each recipe, for one vector iteration. */
import type { Value } from "../../ir/operation.js";
import type { CostTable, Target } from "../../targets/target.js";
import { opcodeOf } from "../opcodes.js";
import { isHeaderPhi } from "../plan/loop-plan.js";
import type { PlanValue, Recipe } from "../plan/plan.js";
import { bitsOf, type Operand, scalarCost, vectorCost } from "./operations.js";

export class RecipeCosts {
  /** A mask is as wide as the lanes that were compared. */
  private readonly maskBits = new Map<PlanValue, number>();

  constructor(
    private readonly target: Target,
    private readonly costs: CostTable,
    private readonly vf: number,
  ) {}

  registers(value: PlanValue | undefined): number {
    const bits = bitsOf(value?.type) === 1 && value ? (this.maskBits.get(value) ?? 8) : bitsOf(value?.type);
    return Math.ceil((this.vf * bits) / this.target.vectorBits);
  }

  /** Recipes must be given in order. */
  of(recipe: Recipe): number {
    const { costs, vf } = this;
    const { kind, opcode, operands, result } = recipe;
    if (bitsOf(result?.type) === 1) {
      const widths = operands.map((operand) => this.maskBits.get(operand) ?? bitsOf(operand.type));
      this.maskBits.set(result, Math.max(8, ...widths));
    }
    if (kind === "WIDEN-INDUCTION") return this.registers(result) * costs.vectorOp;
    if (isHeaderPhi(recipe) || kind === "PHI-PREDICATED-INSTRUCTION" || kind === "SCALAR-STEPS") return 0;
    if (kind === "BRANCH-ON-MASK") return vf * costs.branch;
    if (kind === "CLONE" || kind === "DERIVED-IV")
      return scalarCost(opcode, operandOf(recipe), costs) / (opcode === "add" ? 2 : 1);
    if (kind === "REPLICATE") return vf * scalarCost(opcode, operandOf(recipe), costs);
    if (kind === "SERIAL") return vf * this.serialStep(recipe);
    if (kind === "REDUCE") return vf * (costs.extract + costs.scalarOp);
    if (kind === "INTERLEAVE-GROUP") return this.group(recipe);
    if (opcode === "load" || opcode === "store") return this.access(recipe);
    return kind === "EMIT" ? this.acrossLanes(recipe) : this.wide(recipe);
  }

  private serialStep({ detail }: Recipe): number {
    const linkCost = ({ op, type }: Value): number =>
      scalarCost(opcodeOf(op?.name ?? ""), { type, hasConstantDivisor: true }, this.costs);
    return (detail.chain?.links ?? []).reduce((total, link) => total + linkCost(link), 0);
  }

  private permutation(value: PlanValue | undefined): number {
    const crossesHalves = this.vf * bitsOf(value?.type) > 128 && this.target.vectorBits > 128;
    return this.registers(value) * (crossesHalves ? this.costs.wideShuffle : this.costs.shuffle);
  }

  private wide(recipe: Recipe): number {
    const { costs, vf } = this;
    const { kind, opcode, operands, result } = recipe;
    const registers = Math.max(this.registers(result), ...operands.map((operand) => this.registers(operand)));
    if (kind === "PARTIAL-REDUCE") return this.partialSum(recipe);
    const resizes = kind === "WIDEN-CAST" && bitsOf(operands[0].type) !== bitsOf(result.type);
    const perRegister = vectorCost(opcode, operandOf(recipe), costs);
    if (perRegister === undefined)
      return vf * (scalarCost(opcode, operandOf(recipe), costs) + operands.length * costs.extract + costs.insert);
    // Spliced lanes must first be taken out of their half of a wide register.
    const isSpliced = operands[0].recipe?.opcode === "first-order splice";
    const resizing = isSpliced ? this.permutation(operands[0]) : costs.shuffle;
    const isMaskToLanes =
      opcode === "sext" && bitsOf(operands[0].type) === 1 && this.registers(operands[0]) === this.registers(result);
    return isMaskToLanes ? 0 : registers * (resizes ? Math.max(perRegister, resizing) : perRegister);
  }

  /** Sums of products save the extensions that were counted for them; other sums add neighbours once per doubling. */
  private partialSum(recipe: Recipe): number {
    const { costs } = this;
    const [, addend] = recipe.operands;
    if (recipe.has("mul")) return -this.registers(addend) * costs.shuffle;
    if (recipe.has("eights")) return 2 * this.registers(addend) * costs.vectorOp;
    const doublings = Math.log2(bitsOf(recipe.result.type) / Math.max(8, bitsOf(addend.type)));
    return this.registers(addend) * (3 * doublings + 1) * costs.vectorOp;
  }

  private access(recipe: Recipe): number {
    const { costs, vf, target } = this;
    const writes = recipe.opcode === "store";
    const data = writes ? recipe.operands[1] : recipe.result;
    const registers = this.registers(data);
    if (recipe.has("gather") || recipe.has("scatter")) return vf * costs.gather;
    if (recipe.has("expand")) return vf * costs.emulatedMask;
    if (recipe.has("compress")) return this.compress(data);
    if (!recipe.mask) return registers * (writes ? costs.store : costs.load);
    const isNative = bitsOf(data.type) >= (target.maskedLaneBits ?? Infinity);
    // Wasm reads all lanes once it has seen that they lie in its memory.
    if (!isNative && (writes || !target.knowsMemorySize)) return vf * costs.emulatedMask;
    return registers * (writes ? costs.maskedStore : costs.maskedLoad);
  }

  /** SSE, NEON and part of a register on AVX2 are left to LLVM, which branches on each lane. */
  private compress(data: PlanValue): number {
    const { costs, vf, target } = this;
    const groups = vf / Math.min(8, target.vectorBits / bitsOf(data.type));
    const isByLane = !target.compress || (target.compress === "table for whole registers" && groups < 1);
    if (isByLane) return vf * (costs.branch + costs.extract);
    const maskSplitting =
      groups > 1 && target.compress === "table for whole registers" ? groups * costs.wideShuffle : 0;
    return Math.ceil(groups) * costs.compress + maskSplitting;
  }

  private group({ opcode, operands, result, detail }: Recipe): number {
    const data = opcode === "store" ? operands[1] : result;
    const { factor = 1, positions = [] } = detail.group ?? {};
    const registers = Math.ceil((this.vf * factor * bitsOf(data.type)) / this.target.vectorBits);
    const sources = Math.min(factor, this.vf, this.target.vectorBits / bitsOf(data.type));
    const shuffles = positions.length * this.registers(data) * Math.max(1, sources - 1) * this.costs.shuffle;
    return (
      registers * (opcode === "store" ? this.costs.store : this.costs.load) +
      shuffles +
      (positions.length * this.permutation(data)) / 2
    );
  }

  private acrossLanes({ opcode, operands, result }: Recipe): number {
    const { costs, vf } = this;
    switch (opcode) {
      case "branch-on-count":
      case "last-scalar":
        return 0;
      case "fill-forward":
        return Math.log2(vf) * this.registers(result) * (2 * costs.shuffle + costs.select + costs.vectorOp);
      case "exit-if-any":
        return this.registers(operands[0]) * costs.vectorOp;
      case "broadcast":
        return costs.shuffle / (operands[0].recipe?.opcode === "load" ? 4 : 1);
      case "buildvector":
        return vf * costs.insert;
      case "unpack":
        return vf * costs.extract;
      case "prefix-scan":
        return Math.log2(vf) * this.registers(result) * (costs.shuffle + costs.vectorOp);
      case "active lane mask":
      case "count-active-lanes":
      case "extract-last-lane":
        return 1;
      default:
        return this.permutation(operands[0]);
    }
  }
}

function operandOf({ opcode, operands, result }: Recipe): Operand {
  const isOfOperands = ["icmp", "fcmp", "sitofp", "uitofp"].includes(opcode);
  return {
    type: isOfOperands ? operands[0].type : result?.type,
    hasConstantDivisor: operands[1]?.constant !== undefined,
  };
}
