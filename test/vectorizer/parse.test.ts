import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { analyzeUniformity } from "../../src/vectorizer/recipes/uniformity.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { printPlan } from "../../src/vectorizer/text/print.js";
import { spellingOf } from "../../src/vectorizer/text/spellings.js";
import { fuzzPlans } from "../fuzz/vplan.js";

const dump = { name: "dump.txt", text: readFileSync(new URL("../renderers/masked-sum.txt", import.meta.url), "utf8") };
const parse = (text) => parsePlans({ name: "dump.txt", text });
const names = (values) => values.map((value) => value.name).join(" ");
const recipeOf = (lines) => parse(`VPlan 'p' {\nbody:\n${lines}\n}`)[0].recipes()[0];

test("a dump is printed as it was read", () => {
  assert.fixture(printPlan(parsePlans(dump)[0]), dump.text);
});

test("uses are tied to their definitions, also along the back edge", () => {
  const [plan] = parsePlans(dump);
  const defining = (name) => plan.recipes().find((recipe) => recipe.result?.name === name);
  assert.is(defining("ir<%sum>").operands[1].recipe, defining("ir<%total>"));
  assert.is(defining("ir<%total>").operands[0].recipe, defining("ir<%sum>"));
  assert.is(plan.namedLiveIns.get(defining("vp<%next>").operands[1]), "VF * UF");
  assert.ok(analyzeUniformity(plan).of(defining("vp<%4>").result).onlyFirstLaneUsed);
});

// The line, then its keyword, opcode, flags, results, operands and mask.
const recipes = [
  ["WIDEN ir<%l>.1 = load vp<%p>, ir<%m>, !dbg a.c:1:2 (!tbaa !3)", "WIDEN|load||ir<%l>.1|vp<%p>|ir<%m>"],
  ["WIDEN store vp<%p>, ir<%v>", "WIDEN|store|||vp<%p> ir<%v>|"],
  ["REPLICATE ir<%q> = udiv exact ir<%a>, ir<2>, vp<%m>", "REPLICATE|udiv|exact|ir<%q>|ir<%a> ir<2>|vp<%m>"],
  [
    "WIDEN-GEP Inv[Var] ir<%g> = getelementptr inbounds ir<@t>, ir<%i>",
    "WIDEN-GEP|getelementptr|inbounds|ir<%g>|ir<@t> ir<%i>|",
  ],
  ["ir<%i> = WIDEN-INDUCTION nuw ir<0>, ir<1>, vp<%0>", "WIDEN-INDUCTION||nuw|ir<%i>|ir<0> ir<1> vp<%0>|"],
  ["vp<%p> = vector-end-pointer inbounds ir<%g>, vp<%0>", "vector-end-pointer||inbounds|vp<%p>|ir<%g> vp<%0>|"],
  ["EMIT vp<%t> = EXPAND SCEV (1 + %n)<nuw>", "EXPAND SCEV|||vp<%t>||"],
  ["EMIT vp<%m> = active lane mask vp<%i>, vp<%t>", "EMIT|active lane mask||vp<%m>|vp<%i> vp<%t>|"],
  ["EMIT vp<%j> = VF * Part + vp<%i>", "EMIT|VF * Part +||vp<%j>|vp<%i>|"],
  ["EMIT-SCALAR vp<%r> = phi [ ir<0>, entry ], [ vp<%n>, ir-bb<b> ]", "EMIT-SCALAR|phi||vp<%r>|ir<0> vp<%n>|"],
  ["WIDEN-INTRINSIC ir<%s> = call fast llvm.sqrt(ir<%x>)", "WIDEN-INTRINSIC|llvm.sqrt|fast|ir<%s>|ir<%x>|"],
  ["REDUCE ir<%r> = ir<%a> + fast reduce.fadd (ir<%x>, vp<%m>)", "REDUCE|fadd||ir<%r>|ir<%a> ir<%x>|vp<%m>"],
  ['CLONE ir<%"a>b"> = add ir<<i32 1, i32 2>>, ir<%x>', 'CLONE|add||ir<%"a>b">|ir<<i32 1, i32 2>> ir<%x>|'],
  ["IR %p = phi i32 [ %x, %b ] (extra operand: vp<%9> from m)", "IR||||vp<%9>|"],
  [
    "INTERLEAVE-GROUP with factor 2 at %a, ir<%g>, vp<%m>\n ir<%a> = load from index 0\n ir<%b> = load from index 1",
    "INTERLEAVE-GROUP|||ir<%a> ir<%b>|ir<%g>|vp<%m>",
  ],
  [
    "INTERLEAVE-GROUP with factor 2 at <badref>, ir<%g>\n store ir<%a> to index 0",
    "INTERLEAVE-GROUP||||ir<%g> ir<%a>|",
  ],
];

for (const [line, expected] of recipes) {
  test(`splits ${line.split("\n")[0]}`, () => {
    const { results, operands, mask } = recipeOf(line);
    const { keyword, opcode, flags } = spellingOf(recipeOf(line));
    assert.is([keyword, opcode, flags.join(" "), names(results), names(operands), mask?.name].join("|"), expected);
  });
}

test("CHECK lines are read with their variables, and a plan that is cut short keeps its successors", () => {
  const [plan] = parse(`; RUN: opt < %s
; CHECK: VPlan 'cut' {
; CHECK-NEXT: Live-in vp<[[VF:%[0-9]+]]> = VF
; CHECK-EMPTY:
; CHECK-NEXT: body:
; CHECK-NEXT:   [[STEPS:vp.*]]   = SCALAR-STEPS vp<{{.+}}>, ir<1>, vp<[[VF]]>
; CHECK-NOT:    WIDEN ir<%no> = add [[STEPS]], ir<1>
; CHECK-NEXT:   CLONE ir<%[[AT:.+]]> = getelementptr vp<{{.+}}>, [[STEPS]]{{$}}
; CHECK-NEXT: Successor(s): exit
define void @f() {
entry:`);
  const [steps, address, extra] = plan.recipes();
  assert.is(address.detail.pasted.text, "CLONE ir<%AT> = getelementptr vp<%unnamed.2>, vp<%STEPS>");
  assert.is(address.operands[1].recipe, steps);
  assert.is(plan.namedLiveIns.get(steps.operands[2]), "VF");
  assert.is(extra, undefined);
  assert.is(names(plan.nodes), "body exit");
});

test("a log gives each of its plans, whatever its line endings", () => {
  const log = `LV: Checking a loop\n${dump.text}LV: Selecting VF: 4.\n${dump.text.replace("Initial", "Final")}`;
  const plans = parse(`\ufeff${log.replaceAll("\n", "\r\n")}`);
  assert.equal(plans.map(printPlan), [dump.text, dump.text.replace("Initial", "Final")]);
});

test("a name that repeats means the next block that has it", () => {
  const [plan] = parse("a:\nEMIT branch-on-cond ir<%c>\nSuccessor(s): b\nb:\nSuccessor(s): b\nb:\nSuccessor(s): a, b");
  const targets = plan.nodes.map((node) => node.successors.map((successor) => plan.nodes.indexOf(successor)));
  assert.equal(targets, [[1], [2], [0, 2]]);
});

test("text with no plan, and endless nesting, are refused", () => {
  assert.throws(() => parse("define void @f()"), /dump.txt:1:1: error: found no plan/);
  assert.throws(
    () => parse(`VPlan 'p' {\n${"<x1> loop: {\n".repeat(5000)}`),
    /dump.txt:257:1: error: .*levels of nesting/,
  );
});

test("a damaged dump is read or refused, and never crashes the reader", () => {
  const { accepted, refused, failures } = fuzzPlans({ count: 1000 });
  assert.equal(failures, []);
  assert.ok(accepted > 500 && refused > 0);
});

test.run();
