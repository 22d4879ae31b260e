/** A number means one thing: a value in all steps of `%passes`, and a pair in both `%why` and `%deps`. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loopsView, passesView, toolPassesView } from "../../kernel/views/index.js";
import { replay } from "../../renderers/draw/passes.js";
import { examineLoops } from "../../src/api/explain.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { cloneOp } from "../../src/ir/clone.js";
import { definedFunctions, enclosingModule, symbolName } from "../../src/ir/symbols.js";
import { printMlir } from "../../src/syntax/mlir/index.js";
import { functionOf, payloadOf, readSource } from "./samples.js";

const stepsOf = (bundle) => replay(payloadOf(bundle)[1]);
const textOf = ({ lines }) => lines.flatMap(({ sign, text }) => (sign === "-" ? [] : text)).join("\n");

function passesOn(source, options = {}) {
  const fn = functionOf(source);
  const input = enclosingModule(fn);
  const { passes } = optimizeInPlace(cloneOp(input), options, { snapshots: true });
  return { name: symbolName(fn), passes, steps: stepsOf(passesView(symbolName(fn), input, passes)) };
}

/** Two texts that differ only in their choice of names come out the same. */
function withNamesInOrder(text) {
  const names = [...new Set(text.match(/[%^][\w.$-]+/g))];
  return text.trim().replace(/[%^][\w.$-]+/g, (name) => `<${names.indexOf(name)}>`);
}

test("a pass that removes one unnamed op changes one line", () => {
  const text = `define i32 @f(i32 %x) {
  %dead = add i32 %x, 11
  %a = mul i32 %x, 12
  %b = xor i32 %a, 13
  %c = sub i32 %b, 14
  ret i32 %c
}`;
  const { steps } = passesOn({ name: "f.ll", text }, { passes: ["dce"] });
  const changed = steps[1].lines.filter(({ sign }) => sign !== " ").map(({ sign, text }) => sign + text.trim());
  assert.equal(changed, ["-%0 = arith.constant 11 : i32", "-%dead = arith.addi %x, %0 : i32"]);
});

test("each step is the code that its pass left, and a number that has gone never comes back", () => {
  for (const file of ["axpy_ivdep.unopt.ll", "clamp_checked.unopt.ll", "total_simd.ll"]) {
    const { name, passes, steps } = passesOn(readSource(`../cases/julia/${file}`));
    assert.ok(steps.length > 5, file);
    const gone = new Set();
    for (const [index, step] of steps.slice(1).entries()) {
      const [pass, count = 1] = step.pass.split(":");
      const { snapshot } = passes.filter((run) => run.name === pass)[count - 1];
      const printed = printMlir(definedFunctions(snapshot).find((fn) => symbolName(fn) === name));
      assert.is(withNamesInOrder(textOf(step)), withNamesInOrder(printed), `${file}: ${step.pass}`);
      const [before, after] = [steps[index], step].map((each) => new Set(textOf(each).match(/%\d+\b/g)));
      for (const number of after) assert.not.ok(gone.has(number), `${file}: ${number} in ${step.pass}`);
      for (const number of before) if (!after.has(number)) gone.add(number);
    }
  }
});

test("the values and labels of opt keep their numbers too, and strings their text", () => {
  const start = `define i32 @f(i32 %0) {
  %2 = add i32 %0, 1
  br label %3

3:
  %4 = call i32 asm "mov %2, %4", ""(i32 %0)
  ret i32 %4
}`;
  const text = start
    .replace("  %2 = add i32 %0, 1\n", "")
    .replace("%3\n\n3:\n  %4", "%2\n\n2:\n  %3")
    .replace("ret i32 %4", "ret i32 %3");
  const [, step] = stepsOf(
    toolPassesView({ tool: "opt", pipeline: [], name: "f" }, { start, steps: [{ pass: "dce", text }] }),
  );
  assert.equal([step.changes, textOf(step)], ["+0 −1", start.replace("  %2 = add i32 %0, 1\n", "")]);
});

test("a blocking pair has the number of its blocker", () => {
  const text = `define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  store volatile i64 %i, ptr %c
${["a", "b"]
  .map(
    (array) => `  %${array}.from = getelementptr inbounds i64, ptr %${array}, i64 %i
  %${array}.old = load i64, ptr %${array}.from
  %${array}.new = mul i64 %${array}.old, %${array}.old
  %${array}.to = getelementptr inbounds i64, ptr %${array}, i64 %next
  store i64 %${array}.new, ptr %${array}.to`,
  )
  .join("\n")}
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}`;
  const { loops } = examineLoops(enclosingModule(functionOf({ name: "f.ll", text })), {});
  const [[{ blockers }], [{ pairs }]] = ["why", "deps"].map((view) => payloadOf(loopsView(view, loops))[1].loops);
  const blocking = pairs.filter(({ status, first }) => status === "blocking" && first.text.startsWith("load"));
  assert.equal([blocking.length, blockers.length > 2], [2, true]);
  for (const { number, first, second } of blocking) {
    assert.equal([blockers[number - 1].at, blockers[number - 1].other], [first.at, second.at]);
  }
  assert.is(new Set(pairs.map(({ number }) => number)).size, pairs.length);
});

test.run();
