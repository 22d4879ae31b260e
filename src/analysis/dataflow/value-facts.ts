/** Forward analyses that keep one fact for each SSA value. */
import { Block, type Operation, type Value } from "../../ir/operation.js";
import { Facts, Solver } from "./solver.js";

export interface Domain<Fact> {
  /** What holds for any value of its type. */
  unknown(value: Value): Fact;
  /** Returns `known` itself when `added` brings nothing new. It must stop growing as `changes` rises. */
  join(known: Fact, added: Fact, changes: number, value: Value): Fact;
  /** The facts of the results of an op without regions, or undefined when nothing is known. */
  evaluate(op: Operation, operands: readonly Fact[]): readonly Fact[] | undefined;
  /** What the op knows about a block argument that no edge feeds, such as an induction variable. */
  unfed?(argument: Value, factOf: (value: Value) => Fact): Fact | undefined;
  integerOf(fact: Fact): bigint | undefined;
}

export interface ValueFacts<Fact> {
  readonly solver: Solver;
  /** Undefined for a value that is never reached. */
  of(value: Value): Fact | undefined;
}

export function solveValues<Fact>(fn: Operation, domain: Domain<Fact>): ValueFacts<Fact> {
  const solver = new Solver(fn);
  const facts = new Facts<Value, Fact>(solver, domain.join);
  const factOf = (value: Value): Fact => facts.read(value) ?? domain.unknown(value);
  solver.solve({
    constantOf: (value) => domain.integerOf(factOf(value)),
    visitOp(op, continues) {
      if (!continues || op.results.length === 0) return;
      const results = op.regions.length === 0 ? domain.evaluate(op, op.operands.map(factOf)) : undefined;
      for (const result of op.results) facts.raise(result, results?.[result.index] ?? domain.unknown(result));
    },
    visitTransfer({ target, forwarded, inputs }) {
      const fed = new Map(inputs.map((input, index) => [input, factOf(forwarded[index])]));
      for (const value of target instanceof Block ? target.args : target.results) {
        const own = fed.get(value) ?? (value.op ? undefined : domain.unfed?.(value, factOf));
        facts.raise(value, own ?? domain.unknown(value));
      }
    },
  });
  return { solver, of: (value) => facts.read(value) };
}
