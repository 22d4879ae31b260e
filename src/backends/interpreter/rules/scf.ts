/** The `scf` dialect. Parallel loops run their iterations in order. */
import { DYNAMIC_ENTRY } from "../../../ir/attributes.js";
import { laneWidth } from "../../../ir/types.js";
import { listAction, type Rule, type Rules } from "../scope.js";
import { defined, type MaybePoison, type RuntimeValue, Tensor, type Values } from "../values.js";
import { boxLoop, countedLoop, loopStarter, type Range } from "./loops.js";
import { sliceWriter } from "./tensor.js";

const integer = (value: RuntimeValue | undefined, role: string): bigint => defined(value as MaybePoison<bigint>, role);
const bound = (value: RuntimeValue | undefined): bigint => integer(value, "a bound or step");

function boxOf([lowers, uppers, steps]: readonly bigint[][]): Range[] {
  return lowers.map((lower, dimension) => ({ lower, upper: uppers[dimension], step: steps[dimension] }));
}

const forLoop: Rule = (op, scope) => {
  const bits = laneWidth(op.operands[0].type);
  const read = op.attributes.has("unsignedCmp") ? BigInt.asUintN : BigInt.asIntN;
  const run = countedLoop(op, scope, bits);
  return listAction(op, (operands) => {
    const [lower, upper, step] = operands.splice(0, 3).map((value) => read(bits, bound(value)));
    return run({ lower, upper, step }, operands);
  });
};

const whileLoop: Rule = (op, scope) => {
  const [before, after] = op.regions.map((region) => scope.region(region));
  const start = loopStarter(op, scope.machine);
  return listAction(op, (inits) => {
    const loop = start();
    let carried: Values = inits;
    for (let iteration = 0; ; iteration++) {
      loop.iteration = iteration;
      const [condition, ...forwarded] = before(carried);
      if (integer(condition, "the condition") === 0n) {
        scope.machine.leave();
        return forwarded;
      }
      carried = after(forwarded);
    }
  });
};

const parallel: Rule = (op, scope) => {
  const body = scope.region(op.regions[0]);
  const reducers = op.body.terminator.regions.map((region) => scope.region(region));
  const iterate = boxLoop(op, scope.machine);
  const rank = op.body.args.length;
  return listAction(op, (operands) => {
    const box = boxOf([0, 1, 2].map(() => operands.splice(0, rank).map(bound)));
    let totals: Values = operands;
    iterate(box, (point) => {
      totals = body(point).map((value, position) => reducers[position]([totals[position], value])[0]);
    });
    return totals;
  });
};

/** The body sees each shared output as it was before the loop, and inserts into a copy. */
const forall: Rule = (op, scope) => {
  const body = scope.region(op.regions[0]);
  const iterate = boxLoop(op, scope.machine);
  const statics = (["staticLowerBound", "staticUpperBound", "staticStep"] as const).map((name) => op.integers(name));
  const inserts = op.body.terminator.body.ops().map((insert) => ({
    output: insert.operands[1].index - statics[0].length,
    operands: scope.reader(insert.operands),
    write: sliceWriter(insert),
  }));
  return listAction(op, (operands) => {
    const fill = (entry: bigint): bigint => (entry === DYNAMIC_ENTRY ? bound(operands.shift()) : entry);
    const box = boxOf(statics.map((entries) => entries.map(fill)));
    const inits = operands.map((init) => defined(init as MaybePoison<Tensor>, "a shared output"));
    const outputs = inits.map(({ elements }) => [...elements]);
    iterate(box, (point) => {
      body([...point, ...inits]);
      for (const insert of inserts) insert.write(insert.operands(), outputs[insert.output]);
    });
    return inits.map(({ sizes }, position) => new Tensor(sizes, outputs[position]));
  });
};

export const scfRules: Rules = {
  "scf.for": forLoop,
  "scf.while": whileLoop,
  "scf.parallel": parallel,
  "scf.forall": forall,
  "scf.if"(op, scope) {
    const [then, otherwise] = op.regions.map((region) => scope.region(region));
    return listAction(op, ([condition]) => (integer(condition, "the condition") === 0n ? otherwise : then)([]));
  },
  "scf.index_switch"(op, scope) {
    const regions = op.regions.map((region) => scope.region(region));
    const cases = op.integers("cases");
    return listAction(op, ([value]) => regions[cases.indexOf(integer(value, "the switched value")) + 1]([]));
  },
  "scf.execute_region"(op, scope) {
    return listAction(op, scope.region(op.regions[0]));
  },
};
