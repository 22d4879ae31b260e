/** The cost model on a machine with round numbers, so that each estimate can be worked out by hand. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { targets } from "../../src/targets/index.js";
import { buildPlan } from "../../src/vectorizer/build/index.js";
import { costPerVector, costPlan, scalarLoopCost } from "../../src/vectorizer/cost/index.js";
import { analyzeLegality } from "../../src/vectorizer/legality/index.js";
import { choosePlan } from "../../src/vectorizer/planner.js";
import { transforms } from "../../src/vectorizer/transforms/index.js";
import { analyzed } from "../analysis/support.js";

const { cpu } = targets.sse;
const ones = Object.fromEntries(Object.keys(cpu.costs).map((name) => [name, 1]));
const costs = { ...ones, scalarOp: 0, load: 2, store: 3, loop: 4, floatDivision: 10 };
const latencies = { ...cpu.latencies, floatArithmetic: 20, splice: 5, forwardingStall: 100 };
const target = { ...targets.sse, cpu: { ...cpu, costs, latencies } };

/** `%x` is `a[i]`, and the body gives `%y`, which is carried as `%s` if it is not stored to `a[i + ahead]`. */
function loopOf(body, ahead) {
  const store = `%q = llvm.getelementptr %p[${ahead}] : (!llvm.ptr) -> !llvm.ptr, f32  llvm.store %y, %q : f32, !llvm.ptr`;
  const { loop } = analyzed(`func.func @f(%a: !llvm.ptr, %n: i64, %k: f32) {
    %0 = arith.constant 0 : i64  %1 = arith.constant 1 : i64
    ${ahead === undefined ? "%r = " : ""}scf.for %i = %0 to %n step %1 ${ahead === undefined ? "iter_args(%s = %k) -> f32" : ""} : i64 {
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
      %x = llvm.load %p : !llvm.ptr -> f32
      %y = ${body} : f32
      ${ahead === undefined ? "scf.yield %y : f32" : store}
    }
    return
  }`);
  return analyzeLegality(loop, { mayReorderFloats: false });
}

function estimate(legality, vf, uf) {
  const plan = buildPlan(legality, {
    width: { lanes: vf, isScalable: false },
    vf,
    mostLanes: vf,
    foldsTail: false,
    target,
  });
  for (const step of transforms.flatMap(({ steps }) => steps)) step(plan, target);
  const { cycles, bound } = costPerVector(costPlan(plan, target), uf, target);
  return [cycles, bound];
}

test("throughput is the sum of the recipes, for each register, and a share of the loop's own cost", () => {
  const scaling = loopOf("arith.divf %x, %k", 0);
  assert.is(scalarLoopCost(scaling, target), 2 + 10 + 3 + 4);
  assert.equal(estimate(scaling, 4, 1), [2 + 10 + 3 + 4, "throughput"]);
  assert.equal(estimate(scaling, 8, 1), [2 * (2 + 10 + 3) + 4, "throughput"]);
  assert.equal(estimate(scaling, 4, 4), [2 + 10 + 3 + 4 / 4, "throughput"]);
});

test("interleaving shares out the latency of a reduction, until throughput binds", () => {
  const sum = loopOf("arith.addf %s, %x fastmath<reassoc>");
  assert.is(scalarLoopCost(sum, target), 20);
  assert.equal(
    [1, 2, 8].map((uf) => estimate(sum, 4, uf)),
    [
      [20, "carried latency"],
      [10, "carried latency"],
      [2 + 1 + 4 / 8, "throughput"],
    ],
  );
  assert.is(choosePlan(sum, { target, foldsTail: false }).stages[0].uf, 8);
});

test("an ordered sum waits for every lane, however it is interleaved", () => {
  const sum = loopOf("arith.addf %s, %x");
  for (const uf of [1, 4]) assert.equal(estimate(sum, 4, uf), [4 * 20, "carried latency"]);
});

test("forwarded lanes cost their chain, shared among the vectors in flight", () => {
  const lagging = (ahead) => estimate(loopOf("arith.mulf %x, %k", ahead), 4, 1);
  assert.equal(lagging(4), [20, "carried latency"]);
  assert.equal(lagging(5), [20 + 5, "carried latency"]);
  assert.equal(lagging(9), [(20 + 5) / 2, "carried latency"]);
  // Too far back for registers, the load spans two stores.
  assert.equal(lagging(41), [100 / 5, "memory latency"]);
});

test.run();
