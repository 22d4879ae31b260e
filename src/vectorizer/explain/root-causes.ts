/**
 * Sorts a loop's blockers into causes, each with its consequences under it.
 *
 *   for (i = 0; i < n; i++) { out[s->pos] = a[i]; s->pos = next(s->pos, a[i]); }
 *
 * Here `s->pos` is updated in memory. That obscures its value, and the address of `out[s->pos]` rests on the value, so
 * every dependence of that store is a consequence. Blockers with one subject, such as one array or one callee, are one
 * cause too. `Ties` on each blocker say all this.
 */

import type { Blocker } from "../../analysis/blocker.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Use, Value } from "../../ir/operation.js";

/** What no other change gets around comes first. */
// biome-ignore format: a list of words
const ORDER = [
  "inner-loop", "call", "ordered-access", "unsupported-op", "unsupported-type", "trip-count", "early-exit", "recurrence",
  "dependence", "float-order",
];

/**
 * Among dependences, one that obscures a value may explain the others, and one within an array outlasts `restrict`.
 * In a search, a store outlasts any size that is given for a load.
 */
function rankWithinCode({ code, ties, worthTrying = [] }: Blocker): number {
  if (code === "early-exit") return Number(worthTrying.includes("array-size"));
  if (code !== "dependence" || ties?.obscures?.length) return 0;
  return worthTrying.includes("ivdep") && worthTrying.includes("restrict") ? 2 : 1;
}

const rankOf = (blocker: Blocker): number => 3 * ORDER.indexOf(blocker.code) + rankWithinCode(blocker);

/** Inlining and unrolling repeat an op, and with it its blocker. */
export function withoutRepeats(blockers: readonly Blocker[]): Blocker[] {
  const keyOf = ({ message, location }: Blocker): string => [message, location.source.name, location.line].join();
  const seen = new Set<string>();
  return blockers.filter((blocker) => !seen.has(keyOf(blocker)) && seen.add(keyOf(blocker)));
}

/** What is computed from a use: the op's results, or for a terminator the values that it hands on. */
function valuesAfter(user: Operation, position: number, loop: Operation): readonly Value[] {
  const { parentOp } = user;
  if (!user.has("terminator") || !parentOp) return user.results;
  const carried = parentOp.name === "scf.for" ? parentOp.body.args[position + 1] : undefined;
  return [carried, parentOp === loop ? undefined : parentOp.results[position]].filter((value) => value !== undefined);
}

class Cause {
  readonly consequences: Blocker[] = [];
  private readonly subjects = new Set<Value | string>();
  private readonly obscured = new Set<Value>();

  constructor(
    readonly root: Blocker,
    private readonly loop: Operation,
  ) {
    this.adoptTies(root);
  }

  explains({ ties: { subject, restsOn = [] } = {} }: Blocker): boolean {
    return (subject !== undefined && this.subjects.has(subject)) || restsOn.some((value) => this.obscured.has(value));
  }

  add(consequence: Blocker): void {
    this.consequences.push(consequence);
    this.adoptTies(consequence);
  }

  private adoptTies({ ties: { subject, obscures = [] } = {} }: Blocker): void {
    if (subject !== undefined) this.subjects.add(subject);
    const usesIn = (value: Value): Use[] => [...value.uses].filter(({ op }) => this.loop.contains(op));
    const following = (value: Value) =>
      this.obscured.has(value) ? [] : usesIn(value).flatMap(({ op, index }) => valuesAfter(op, index, this.loop));
    for (const value of reachable(obscures, following)) this.obscured.add(value);
  }
}

/** A verdict outlives the IR, so it keeps no values. */
export const untied = ({ ties, ...rest }: Blocker): Blocker => rest;

export function rootCauses(blockers: readonly Blocker[], loop: Operation): Blocker[] {
  const causes: Cause[] = [];
  for (const blocker of blockers.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const cause = causes.find((known) => known.explains(blocker) || known.root.message === blocker.message);
    if (cause) cause.add(blocker);
    else causes.push(new Cause(blocker, loop));
  }
  return causes.map(({ root, consequences }) => {
    const [, ...distinct] = withoutRepeats([root, ...consequences]).map(untied);
    return { ...untied(root), consequences: distinct };
  });
}
