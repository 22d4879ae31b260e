/**
 * Finds for each scalar loop a change to the source after which it is vectorized. Nothing is offered untried.
 *
 *   for (i = 0; i < v->n; i++) *sum += v->x[i];
 *
 * Each blocker lists what is worth trying: here reading `v->n` once, `restrict` on each parameter, a local sum, and
 * reassociation. All of them are assumed on a copy, and the loop is planned again. If it stays scalar, there is no
 * remedy. Otherwise they are dropped one by one, the boldest first, as long as the loop is still vectorized.
 */

import { type Change, withConsequences } from "../../analysis/blocker.js";
import { DiagnosticError } from "../../ir/diagnostics.js";
import { getOrAdd, groupBy } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { definedFunctions, symbolName } from "../../ir/symbols.js";
import type { Pass } from "../pass.js";
import type { LoopVerdict } from "../remarks.js";
import type { DeclarationChange, DeclarationEdit, Language, LoopChange, Setting } from "./change.js";
import { arraySize, inline, restrict } from "./declarations.js";
import { carryPrevious, evaluateAlways, ivdep, localVariable, readOnce, reassociate, skipNan } from "./loop-changes.js";
import { type Outcome, Workbench } from "./workbench.js";

/** In the order in which they are made, which is also from the safest to the boldest. */
const CHANGES: Record<Change, DeclarationChange | LoopChange> = {
  inline,
  "read-once": readOnce,
  "local-variable": localVariable,
  "carry-previous": carryPrevious,
  "evaluate-always": evaluateAlways,
  "skip-nan": skipNan,
  restrict,
  "array-size": arraySize,
  reassociate,
  ivdep,
};

/** Behind these lies a loop that has not been analyzed as it will be, so anything may be needed next. */
const UNCOVERING: readonly Change[] = ["inline", "read-once"];
const FOLLOWING: readonly Change[] = ["read-once", "local-variable", "reassociate"];

/** The estimates are rough, and nobody should edit code or make a promise for less. */
const LEAST_GAIN = 1.25;

type Assumption =
  { readonly change: LoopChange } | { readonly change: DeclarationChange; readonly edit: DeclarationEdit };

/** Empty if nothing could lift one of the causes. */
function changesWorthTrying({ vectorized, blockers }: LoopVerdict): Change[] {
  const perCause = blockers.map((cause) => withConsequences([cause]).flatMap(({ worthTrying = [] }) => worthTrying));
  if (vectorized || perCause.some((changes) => changes.length === 0)) return [];
  const named = perCause.flat();
  return named.some((change) => UNCOVERING.includes(change)) ? [...named, ...FOLLOWING] : named;
}

function assumptionsFor(names: readonly string[], home: Operation, loop: Operation): Assumption[] {
  return Object.entries(CHANGES).flatMap(([name, change]): Assumption[] => {
    if (!names.includes(name)) return [];
    return "edits" in change ? change.edits(home, loop).map((edit) => ({ change, edit })) : [{ change }];
  });
}

function gainOf({ plan, vf, uf }: LoopVerdict): number {
  const chosen = plan?.candidates.find((candidate) => candidate.vf === vf && candidate.uf === uf);
  return plan && chosen ? plan.scalarCost / chosen.cost : 0;
}

function adviceFor(assumptions: readonly Assumption[], { names, verdict }: Outcome, language: Language): string {
  const changes = [...new Set(assumptions.map(({ change }) => change))];
  const sentences = changes.map((change) => {
    const edited = assumptions.flatMap((each) => (each.change === change && "edit" in each ? each.edit.name : []));
    return change.advice("edits" in change ? edited : [...new Set(names.get(change))], language);
  });
  const reordersUnasked = verdict.reordersFloats && changes.includes(ivdep) && !changes.includes(reassociate);
  return sentences.join("; and ") + (reordersUnasked ? ", which also lets float sums be reordered" : "");
}

function findRemedy(bench: Workbench, ordinal: number, changes: readonly Change[]): LoopVerdict["remedy"] {
  const attempt = (assumptions: readonly Assumption[]): Outcome | undefined => {
    const edits = assumptions.flatMap((each) => ("edit" in each ? [each.edit] : []));
    const withinLoop = assumptions.flatMap((each) => ("edit" in each ? [] : [each.change]));
    const outcome = assumptions.length > 0 ? bench.attempt(ordinal, edits, withinLoop) : undefined;
    return outcome && gainOf(outcome.verdict) >= LEAST_GAIN ? outcome : undefined;
  };
  const loop = bench.loop(ordinal);
  let kept = loop ? assumptionsFor(changes, bench.home, loop) : [];
  const keepsCall = changes.includes("inline") && !kept.some(({ change }) => change === inline);
  let outcome = keepsCall ? undefined : attempt(kept);
  if (!outcome) return undefined;

  // Leaving out whole kinds first saves a trial for each parameter.
  const kinds = [...groupBy(kept, ({ change }) => change).values()].reverse();
  const groups = kinds.flatMap((kind) => [kind, ...(kind.length > 1 ? kind.toReversed().map((one) => [one]) : [])]);
  for (const group of groups) {
    const rest = kept.filter((assumption) => !group.includes(assumption));
    const without = rest.length < kept.length ? attempt(rest) : undefined;
    if (without) [kept, outcome] = [rest, without];
  }
  return { advice: adviceFor(kept, outcome, bench.setting.language), gain: gainOf(outcome.verdict) };
}

/** Nested modules may each have a function of this name. */
function verdictsOf(home: Operation, functions: readonly Operation[], verdicts: readonly LoopVerdict[]): LoopVerdict[] {
  const name = symbolName(home);
  const named = verdicts.filter((verdict) => verdict.function === name);
  if (named.length === 0 || functions.every((fn) => fn === home || symbolName(fn) !== name)) return named;
  const places = new Set(home.nested().map(({ location }) => location));
  return named.filter(({ location }) => places.has(location));
}

/** `input` is the module as it was read, and `verdicts` are what `passes` made of a copy of it. */
export function addRemedies(
  input: Operation,
  verdicts: readonly LoopVerdict[],
  passes: readonly Pass[],
  settingOf: (fn: Operation) => Setting,
  wanted: ReadonlySet<LoopVerdict>,
): void {
  const functions = definedFunctions(input);
  for (const home of functions) {
    const benches = new Map<string, Workbench>();
    const own = verdictsOf(home, functions, verdicts);
    for (const [ordinal, verdict] of own.entries()) {
      const changes = changesWorthTrying(verdict);
      if (changes.length === 0 || !wanted.has(verdict)) continue;
      const bench = getOrAdd(benches, verdict.host, () => new Workbench(home, verdict.host, passes, settingOf(home)));
      try {
        verdict.remedy = findRemedy(bench, ordinal, changes);
      } catch (error) {
        // A change that takes the copy over a limit is no remedy.
        if (!(error instanceof DiagnosticError)) throw error;
      }
    }
  }
}
