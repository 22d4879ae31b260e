/** Says how each value that a loop carries from one iteration to the next can be had for many iterations at once. */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Blocker } from "../../analysis/blocker.js";
import { inductionOf } from "../../analysis/inductions.js";
import { describeOp, nameOf } from "../../analysis/naming.js";
import { type Progression, progressionOf } from "../../analysis/progressions.js";
import type { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { forParts } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { Step } from "./body.js";
import { type Chain, chainOf } from "./chains.js";
import { type Cursor, cursorOf } from "./cursors.js";
import { extremumObstacle, extremumOf, runningExtremumOf } from "./extrema.js";
import { isSafeForAllLanes, needsSafeDivisor } from "./operations.js";
import { allowsReassociation, canRunInOrder, type Fold, foldOf } from "./reductions.js";
import { findLastOf, heldChoice, type Selection } from "./selections.js";

export type Carried =
  | { readonly kind: "induction"; readonly argument: Value; readonly progression: Progression }
  | { readonly kind: "float-induction"; readonly chain: Chain; readonly update: Operation; readonly step: Value }
  /** Its next value does not depend on it: a fixed-order recurrence, or just a value that is used after the loop. */
  | { readonly kind: "recurrence"; readonly chain: Chain }
  /** `reduction` keeps a partial result in each lane, `ordered` adds lane by lane, `scan` gives every prefix. */
  | { readonly kind: "reduction" | "ordered" | "scan"; readonly chain: Chain; readonly fold: Fold }
  | { readonly kind: "selection"; readonly selection: Selection }
  /** `held` gives each lane the value that was last chosen. `serial` runs the chain lane by lane, in scalar code. */
  | { readonly kind: "held" | "serial"; readonly chain: Chain }
  | { readonly kind: "cursor"; readonly chain: Chain; readonly cursor: Cursor };

export interface CarriedQuery {
  readonly loop: Operation;
  readonly steps: readonly Step[];
  readonly accessOf: ReadonlyMap<Operation, LoopAccess>;
  readonly evolution: ScalarEvolution;
  /** Whether the loop as a whole permits it, whatever the flags of its ops. */
  readonly mayReorderFloats: boolean;
  /** Whether a chain that fits no pattern may run lane by lane. */
  readonly allowsSerial?: boolean;
}

/** A longer chain has more against it than a guarded load. */
const MOST_LINKS_OF_A_FLAG = 8;

/** A store that every iteration makes to one address. Only the last one counts, unless something reads it. */
export function isRepeatedStore({ op, guard }: Step, accessOf: ReadonlyMap<Operation, LoopAccess>): boolean {
  const access = accessOf.get(op);
  return !guard && access !== undefined && access.writes && constantStride(access) === 0;
}

/** The chains whose lanes hold partial results, and not what the scalar loop would have at that iteration. */
export function partialChains(carried: Carried): readonly Chain[] {
  if (carried.kind === "selection") {
    const { key, payloads } = carried.selection;
    return key ? [key.chain, ...payloads] : payloads;
  }
  return carried.kind === "reduction" || carried.kind === "ordered" || carried.kind === "cursor" ? [carried.chain] : [];
}

export function argumentsOf(carried: Carried): Value[] {
  if (carried.kind === "induction") return [carried.argument];
  return ("chain" in carried ? [carried.chain] : partialChains(carried)).map((chain) => chain.argument);
}

export function reordersFloats(carried: Carried): boolean {
  if (carried.kind === "reduction" || carried.kind === "scan") return carried.fold.operator.rounds === true;
  return carried.kind === "float-induction";
}

function classifyFold(chain: Chain, fold: Fold, query: CarriedQuery): Carried | Blocker {
  const { operator, updates } = fold;
  const isAssociative = !operator.rounds || allowsReassociation(updates);
  const mayReorder = isAssociative || query.mayReorderFloats;
  const isObserved = chain.feedsOtherCarried || !chain.observers.every((step) => isRepeatedStore(step, query.accessOf));
  if (!isObserved && mayReorder) return { kind: "reduction", chain, fold };
  if (!isObserved && canRunInOrder(fold)) return { kind: "ordered", chain, fold };
  const [update] = updates;
  const step = update.operands.find((operand) => operand !== chain.argument);
  const isFloatStep = operator.op === "arith.addf" && chain.links.length === 1 && update.operands.length === 2;
  if (mayReorder && isFloatStep && step && !query.loop.defines(step))
    return { kind: "float-induction", chain, update, step };
  // The loop's permission covers a final result, not each value on the way to it.
  if (!isAssociative) {
    const message = `${nameOf(chain.argument)} is a float ${operator.kind === "add" ? "sum" : "product"} whose rounding depends on the order of the iterations`;
    return { code: "float-order", message, location: update.location, worthTrying: ["reassociate"] };
  }
  return operator.identity && fold.mask === undefined ? { kind: "scan", chain, fold } : unrecognized(chain, query.loop);
}

/** The loads that run or not by the chain's value, as that of `a[i]` does in `ok = ok && a[i] > 0`. */
function loadsGuardedBy({ links, reach }: Chain): Operation[] {
  if (links.length > MOST_LINKS_OF_A_FLAG) return [];
  const branches = links.flatMap(({ op }) => (op?.name === "scf.if" && reach.has(op.operands[0]) ? [op] : []));
  const ops = branches.flatMap((branch) => branch.nested());
  return ops.filter((op) => op.name === "llvm.load" && !reach.has(op.operands[0]));
}

function unrecognized(chain: Chain, loop: Operation): Blocker {
  const location = (chain.links.at(-1)?.op ?? loop).location;
  const name = nameOf(chain.argument);
  const obstacle = chain.observers.length === 0 ? extremumObstacle(chain) : undefined;
  if (obstacle === "inner test") {
    const message = `a test stands behind the comparison with ${name}, and lanes would reach it where the scalar loop does not`;
    return { code: "recurrence", message, location, worthTrying: ["evaluate-always"] };
  }
  if (obstacle === "NaN") {
    const message = `${name} is a minimum or maximum that may take a NaN, after which the order of the iterations matters`;
    return { code: "float-order", message, location, worthTrying: ["skip-nan"] };
  }
  const ties = { obscures: [chain.argument], restsOn: [chain.next] };
  const guarded = loadsGuardedBy(chain).at(0);
  if (guarded) {
    const message = `${name} decides whether ${describeOp(guarded)} runs, so no lane can start before the one in front of it`;
    return { code: "recurrence", message, location: guarded.location, worthTrying: ["evaluate-always"], ties };
  }
  const message = `each iteration computes ${name} from the one before, and it is no induction, reduction or scan`;
  return { code: "recurrence", message, location, ties };
}

function classify(chain: Chain, query: CarriedQuery): Carried | Blocker {
  if (chain.links.length === 0) return { kind: "recurrence", chain };
  const selection = findLastOf(chain);
  if (selection) return { kind: "selection", selection };
  const cursor = cursorOf(chain, query.steps, query.accessOf, query.evolution);
  if (cursor) return { kind: "cursor", chain, cursor };
  if (heldChoice(chain)) return { kind: "held", chain };
  const running = runningExtremumOf(chain);
  if (running) return { kind: "scan", chain, fold: running };
  const fold = foldOf(chain);
  return fold ? classifyFold(chain, fold, query) : unrecognized(chain, query.loop);
}

/** Arithmetic that may run whatever its guard, or a choice of two. */
function isPlainLink({ op }: Value): boolean {
  // A link may be computed a second time in vectors, and two copies of a freeze may disagree.
  if (!op || op.name === "llvm.freeze") return false;
  if (op.name === "scf.if") return true;
  return op.results.length === 1 && op.regions.length === 0 && isSafeForAllLanes(op) && !needsSafeDivisor(op);
}

export function classifyCarried(query: CarriedQuery): { carried: Carried[]; blockers: Blocker[] } {
  const { loop, steps, evolution } = query;
  const carried: Carried[] = [];
  const chains = new Set<Chain>();
  for (const argument of forParts(loop).iterArgs) {
    const progression = inductionOf(loop, argument) && progressionOf(argument, evolution);
    if (progression) carried.push({ kind: "induction", argument, progression });
    else chains.add(chainOf(loop, steps, argument));
  }

  // An argmin's index looks like a find-last on its own, so extrema claim their payloads first.
  for (const chain of chains) {
    const others = [...chains].filter((other) => other !== chain);
    const selection = extremumOf(chain, others);
    // A loop that stores cannot hand a vector back to scalar code once it has found a NaN in it.
    const stores = [...query.accessOf.values()].some((access) => access.writes);
    if (!selection || (selection.key?.mayBeTakenAsNaN && stores)) continue;
    carried.push({ kind: "selection", selection });
    for (const member of [chain, ...selection.payloads]) chains.delete(member);
  }

  const blockers: Blocker[] = [];
  for (const chain of chains) {
    const found = classify(chain, query);
    if (!("code" in found)) carried.push(found);
    else if (query.allowsSerial && chain.links.every(isPlainLink)) carried.push({ kind: "serial", chain });
    else blockers.push(found);
  }
  return { carried, blockers };
}
