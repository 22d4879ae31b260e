/** Recipes for the values that the loop carries: a phi in front of the body, an update after it, and a final value. */
import { progressionOf } from "../../analysis/progressions.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { i1, i64 } from "../../ir/types.js";
import { choiceOf } from "../legality/body.js";
import type { Carried } from "../legality/carried.js";
import { type Chain, inputsOfChain } from "../legality/chains.js";
import { type Fold, identityOf } from "../legality/reductions.js";
import { heldChoice } from "../legality/selections.js";
import { opcodeOf } from "../opcodes.js";
import type { PlanValue, Recipe } from "../plan/plan.js";
import type { PlanContext } from "./context.js";
import { buildChoice, buildOperation, maskOf } from "./operations.js";
import { selectionRecipes } from "./selections.js";

export interface CarriedRecipes {
  /** Runs where the schedule puts the carried value. */
  computeLanes?(): void;
  /** Runs after the body. Gives the value from which the scalar loop goes on, by body argument. */
  finish(): (readonly [Value, PlanValue])[];
}

type CarriedOf<Kind> = Extract<Carried, { kind: Kind }>;
type Folding = Extract<Carried, { fold: Fold }>;

function headerPhi(context: PlanContext, { argument }: Chain, kind: string, opcode = ""): Recipe {
  return context.phi({ kind, opcode, operands: [context.startOf(argument)] }, argument.type, argument);
}

/** With a folded tail, lanes past the end take `otherwise`. */
function withinTripCount(context: PlanContext, value: PlanValue, otherwise: PlanValue): PlanValue {
  return context.headerMask ? context.emit("select", [context.headerMask, value, otherwise], value.type) : value;
}

function identity(context: PlanContext, { argument }: Chain, { operator }: Fold): PlanValue {
  return context.factory.constant(required(identityOf(operator, argument.type), "identity"), argument.type);
}

function reduction(context: PlanContext, { chain, fold }: Folding): CarriedRecipes {
  const phi = headerPhi(context, chain, "WIDEN-REDUCTION-PHI");
  phi.flags = [fold.operator.opcode];
  context.values.set(chain.argument, phi.result);
  return {
    finish() {
      phi.operands.push(withinTripCount(context, context.get(chain.next), phi.result));
      const { flags } = phi;
      const total = context.emitAfterLoop("compute-reduction-result", [phi.result], undefined, { flags });
      if (fold.mask === undefined) return [[chain.argument, total]];
      const kept = context.emitAfterLoop("and", [total, context.factory.constant(fold.mask, chain.argument.type)]);
      return [[chain.argument, unlessSkipped(context, chain.argument, kept)]];
    },
  };
}

/** The chain runs on the identity, which gives each lane's operand exactly; those are then added one by one. */
function orderedReduction(context: PlanContext, { chain, fold }: Folding): CarriedRecipes {
  const phi = headerPhi(context, chain, "EMIT-SCALAR", "phi");
  const neutral = identity(context, chain, fold);
  context.values.set(chain.argument, neutral);
  return {
    finish() {
      const operands = [phi.result, withinTripCount(context, context.get(chain.next), neutral)];
      phi.operands.push(
        context.emit(fold.operator.opcode, operands, undefined, { kind: "REDUCE", flags: ["ordered"] }),
      );
      return [[chain.argument, phi.result]];
    },
  };
}

/** What each iteration adds: the chain, run on the identity. */
function contribution(context: PlanContext, chain: Chain, neutral: PlanValue): PlanValue {
  const copies = new Map([[chain.argument, neutral]]);
  const lookup = (value: Value): PlanValue => copies.get(value) ?? context.get(value);
  for (const link of chain.links) {
    const arms = choiceOf(link)?.arms.map(lookup);
    const op = required(link.op, "op on a chain");
    copies.set(
      link,
      arms
        ? buildChoice(context, link, arms, lookup)
        : buildOperation(context, op, { lookup, keepsPoisonFlags: false })[0],
    );
  }
  return withinTripCount(context, lookup(chain.next), neutral);
}

/** The candidates, without the NaNs. The source's comparison cannot do that: it may promise to see no infinity. */
function orderedCandidates(context: PlanContext, chain: Chain, predicate: string, neutral: PlanValue): PlanValue {
  const candidate = context.get(inputsOfChain(chain)[0]);
  const isOrdered = context.emit("fcmp", [candidate, neutral], i1, { flags: [predicate] });
  return withinTripCount(context, context.emit("select", [isOrdered, candidate, neutral], neutral.type), neutral);
}

/** The phi holds the total so far in every lane. Only one operation lies on the path from one vector to the next. */
function scan(context: PlanContext, { chain, fold }: Folding): CarriedRecipes {
  const { emit } = context;
  const { opcode } = fold.operator;
  const phi = headerPhi(context, chain, "FIRST-ORDER-RECURRENCE-PHI");
  return {
    computeLanes() {
      const [neutral, predicate] = [identity(context, chain, fold), fold.operator.keepsIf];
      const terms = predicate
        ? orderedCandidates(context, chain, predicate, neutral)
        : contribution(context, chain, neutral);
      const prefixes = emit("prefix-scan", [terms], undefined, { flags: [opcode] });
      const inclusive = emit(opcode, [phi.result, prefixes]);
      phi.operands.push(emit(opcode, [phi.result, emit("splat-last-lane", [prefixes])]));
      context.values.set(chain.argument, emit("first-order splice", [phi.result, inclusive]));
      context.values.set(chain.next, inclusive);
    },
    finish: () => [[chain.argument, context.emitAfterLoop("extract-last-lane", [phi.result])]],
  };
}

/** A scan whose operator keeps the later of two values, if that one was chosen. */
function held(context: PlanContext, chain: Chain): CarriedRecipes {
  const { emit, factory } = context;
  const { argument, next } = chain;
  const { condition, truth, taken } = required(heldChoice(chain), "choice");
  const phi = headerPhi(context, chain, "FIRST-ORDER-RECURRENCE-PHI");
  return {
    computeLanes() {
      const chooses = truth ? context.get(condition) : emit("not", [context.get(condition)]);
      // A later choice replaces a poison one, in the scalar loop too.
      const mask = withinTripCount(context, emit("freeze", [chooses]), factory.constant(0n, i1));
      const results = [factory.value(argument.type), factory.value(i1)];
      emit("fill-forward", [context.get(taken), mask], undefined, { results });
      const inclusive = emit("select", [results[1], results[0], phi.result], argument.type);
      phi.operands.push(emit("splat-last-lane", [inclusive]));
      context.values.set(argument, emit("first-order splice", [phi.result, inclusive]));
      context.values.set(next, inclusive);
    },
    finish: () => [[argument, context.emitAfterLoop("extract-last-lane", [phi.result])]],
  };
}

/** One recipe runs the chain once for each lane, and gives the lanes of the value before and after. */
function serial(context: PlanContext, chain: Chain): CarriedRecipes {
  const { argument, next } = chain;
  const phi = headerPhi(context, chain, "EMIT-SCALAR", "phi");
  return {
    computeLanes() {
      const operands = [phi.result, ...inputsOfChain(chain).map((input) => context.get(input))];
      const results = [argument, next].map((value) => context.factory.value(value.type, value));
      context.emit("", operands, undefined, { kind: "SERIAL", results, detail: { chain } });
      phi.operands.push(context.emit("last-scalar", [results[1]]));
      context.values.set(argument, results[0]).set(next, results[1]);
    },
    finish: () => [[argument, phi.result]],
  };
}

function lastIteration(context: PlanContext): PlanValue {
  return context.emitAfterLoop("sub", [context.result.bounds.end, context.factory.constant(1n, i64)]);
}

/** `value`, unless the vector loop did not run. */
export function unlessSkipped(context: PlanContext, argument: Value, value: PlanValue): PlanValue {
  const { from, end } = context.result.bounds;
  const skipped = context.emitAfterLoop("icmp", [from, end], i1, { flags: ["eq"] });
  return context.emitAfterLoop("select", [skipped, context.startOf(argument), value], argument.type);
}

function recurrence(context: PlanContext, { chain }: CarriedOf<"recurrence">): CarriedRecipes {
  const { argument, next } = chain;
  const progression = argument.isUsed ? undefined : progressionOf(next, context.legality.evolution);
  if (progression) {
    const final = (): PlanValue => context.valueAt(progression, argument.type, lastIteration(context));
    return { finish: () => [[argument, unlessSkipped(context, argument, final())]] };
  }
  const phi = headerPhi(context, chain, "FIRST-ORDER-RECURRENCE-PHI");
  return {
    computeLanes() {
      context.values.set(argument, context.emit("first-order splice", [phi.result, context.get(next)]));
    },
    finish() {
      phi.operands.push(withinTripCount(context, context.get(next), phi.result));
      if (!context.headerMask) return [[argument, context.emitAfterLoop("extract-last-lane", [phi.result])]];
      const lane = context.emitAfterLoop("and", [
        lastIteration(context),
        context.factory.constant(context.vf - 1, i64),
      ]);
      return [[argument, context.emitAfterLoop("extract-lane", [lane, phi.result], argument.type)]];
    },
  };
}

function floatInduction(context: PlanContext, { chain, update, step }: CarriedOf<"float-induction">): CarriedRecipes {
  const { argument } = chain;
  const init = context.get(context.legality.loop.operands[argument.index + 2]);
  const at = (emit: PlanContext["emit"], iteration: PlanValue): PlanValue => {
    const travel = emit("fmul", [emit("sitofp", [iteration], argument.type), context.get(step)]);
    const moved = emit(opcodeOf(update.name), [init, travel]);
    // An infinite step times iteration 0 would be NaN.
    const isFirst = emit("icmp", [iteration, context.factory.constant(0n, i64)], i1, { flags: ["eq"] });
    return emit("select", [isFirst, init, moved], argument.type);
  };
  context.values.set(argument, at(context.emit, context.iteration()));
  return { finish: () => [[argument, at(context.emitAfterLoop, context.result.bounds.end)]] };
}

function cursor(context: PlanContext, { chain, cursor: { guard, amount } }: CarriedOf<"cursor">): CarriedRecipes {
  const { argument } = chain;
  const phi = headerPhi(context, chain, "EMIT-SCALAR", "phi");
  context.values.set(argument, phi.result);
  return {
    finish() {
      const isPointer = argument.type.kind === "pointer";
      const type = isPointer ? i64 : argument.type;
      const count = context.emit("count-active-lanes", [required(maskOf(context, guard), "mask")], type);
      const travel = context.emit("mul", [count, context.factory.constant(amount, type)]);
      phi.operands.push(
        isPointer ? context.offsetBytes(phi.result, travel) : context.emit("add", [phi.result, travel]),
      );
      return [[argument, phi.result]];
    },
  };
}

/** Makes the value's phis, and says what its argument stands for in the body. */
export function beginCarried(context: PlanContext, carried: Carried): CarriedRecipes {
  switch (carried.kind) {
    case "induction": {
      const { argument, progression } = carried;
      context.values.set(argument, context.lanesOf(progression, argument));
      return { finish: () => [[argument, context.valueAt(progression, argument.type, context.result.bounds.end)]] };
    }
    case "float-induction":
      return floatInduction(context, carried);
    case "recurrence":
      return recurrence(context, carried);
    case "reduction":
      return reduction(context, carried);
    case "ordered":
      return orderedReduction(context, carried);
    case "scan":
      return scan(context, carried);
    case "held":
      return held(context, carried.chain);
    case "serial":
      return serial(context, carried.chain);
    case "selection":
      return selectionRecipes(context, carried.selection);
    case "cursor":
      return cursor(context, carried);
  }
}
