/** Sums that add neighbouring lanes at once, into an accumulator of fewer lanes. */
import { isWithin, rangeOfBits } from "../../ir/ranges.js";
import { i16, i32, integerType } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import type { Emit } from "../plan/factory.js";
import type { LoopPlan } from "../plan/loop-plan.js";
import type { PlanValue } from "../plan/plan.js";
import { usersByValue } from "../plan/uniformity.js";
import { analyzeRanges } from "./ranges.js";
import { producer, rewrite, widthOf } from "./rewrite.js";

/** What a partial reduction adds up in place of the addend, and how many of its lanes go into one. */
interface Terms {
  readonly value: PlanValue;
  readonly scale: number;
  readonly flags: readonly string[];
}

function formPartialSums(loopPlan: LoopPlan, termsOf: (addend: PlanValue, emit: Emit) => Terms | undefined): void {
  const users = usersByValue(loopPlan.plan.recipes());
  rewrite(loopPlan, (sum, emit) => {
    const phi = producer(sum.result, "add")?.operands.find(
      (operand) => operand.recipe?.kind === "WIDEN-REDUCTION-PHI",
    )?.recipe;
    if (!phi?.has("add") || phi.operands[1] !== sum.result || users.get(sum.result)?.length !== 1) return undefined;
    const terms = termsOf(sum.operands[sum.operands[0] === phi.result ? 1 : 0], emit);
    if (!terms || loopPlan.vf < 2 * terms.scale) return undefined;
    phi.detail.scale = terms.scale;
    return emit("add", [phi.result, terms.value], phi.result.type, { kind: "PARTIAL-REDUCE", flags: terms.flags });
  });
}

/** A 32-bit sum of products whose factors fit 16 bits. It runs before narrowing, which would hide a product of bytes. */
export function formDotProducts(loopPlan: LoopPlan): void {
  const rangeOf = analyzeRanges(loopPlan.plan.recipes());
  formPartialSums(loopPlan, (addend, emit) => {
    const factors = addend.type === i32 ? producer(addend, "mul")?.operands : undefined;
    if (!factors?.every((factor) => isWithin(rangeOf(factor), rangeOfBits(16)))) return undefined;
    const shorts = factors.map((factor) => emit("sext", [emit("trunc", [factor], i16)], i32));
    return { value: emit("mul", shorts), scale: 2, flags: ["mul"] };
  });
}

/** A sum of narrow values. x86 adds unsigned bytes in eights, with one instruction. */
export function formPartialReductions(loopPlan: LoopPlan, target: Target): void {
  formPartialSums(loopPlan, (addend, emit) => {
    const extension = producer(addend, "sext", "zext");
    if (!extension) return undefined;
    const [source] = extension.operands;
    // A mask is as wide as the lanes that were compared.
    const bits = widthOf(source) === 1 ? widthOf(producer(source, "icmp")?.operands[0]) : widthOf(source);
    const scale = widthOf(addend) / bits;
    if (![8, 16, 32].includes(bits) || ![2, 4, 8].includes(scale)) return undefined;
    const value = widthOf(source) === 1 ? emit(extension.opcode, [source], integerType(bits)) : source;
    const isInEights = target.sumsBytes && bits === 8 && extension.opcode === "zext" && scale >= 4 && loopPlan.vf >= 16;
    return { value, scale, flags: [extension.opcode, ...(isInEights ? ["eights"] : [])] };
  });
}
