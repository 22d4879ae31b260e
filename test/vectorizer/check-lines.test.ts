import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseCell } from "../../kernel/language/cell.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { openSession, scratchFolder } from "../kernel/support.js";

const recipesOf = (text) =>
  parsePlans({ name: "t", text }).map((plan) => [
    plan.title,
    ...plan.recipes().map((recipe) => recipe.detail.pasted.text),
  ]);

const checked = `; CHECK-LABEL: LV: Checking a loop in 'scale'
; CHECK:      VPlan 'Initial VPlan for VF={4},UF>=1' {
; CHECK-NEXT: Live-in vp<[[VF:%.+]]> = VF
; CHECK-EMPTY:
; CHECK-NEXT: <x1> vector loop: {
; CHECK-NEXT:   vector.body:
; CHECK-NEXT:     EMIT vp<[[IV:%[0-9]+]]> = CANONICAL-INDUCTION ir<0>, vp<{{.+}}>
; CHECK-NEXT:     WIDEN ir<%twice> = add vp<[[IV]]>, vp<[[VF]]>`;

test("every kind of hole stands for a value or for nothing", () => {
  const text = `// X: VPlan 'holes'
// X-NEXT:{{^}}body:{{$}}
// X-NEXT: EMIT vp<%[[#N:]]> = add vp<%{{[0-9]{1,2}}}>,{{ +}}vp<[[$G:%[a-z]+]]>
// X-DAG: WIDEN ir<%w> = mul vp<%[[#N]]>,
// X-SAME: vp<%[[#%d,M:]]>{{.*}}
// X-NOT: WIDEN ir<%no> = mul ir<1>, ir<2>`;
  assert.equal(recipesOf(text), [
    ["holes", "EMIT vp<%N> = add vp<%unnamed.1>, vp<%G>", "WIDEN ir<%w> = mul vp<%N>, vp<%M>"],
  ]);
});

test("prefixes whose lines alternate give a plan each, and the code between them is no part of it", () => {
  const text = `; RUN: opt < %s | FileCheck %s --check-prefixes=CHECK,IF-EVL
define void @f() {
; CHECK: VPlan 'p' {
; CHECK-NEXT: body:
; IF-EVL-NEXT: WIDEN ir<%a> = add ir<1>, ir<2>
; NO-VP-NEXT: CLONE ir<%a> = add ir<1>, ir<2>
entry:
  ret void
}`;
  assert.equal(recipesOf(text), [
    ["p (CHECK, IF-EVL)", "WIDEN ir<%a> = add ir<1>, ir<2>"],
    ["p (CHECK, NO-VP)", "CLONE ir<%a> = add ir<1>, ir<2>"],
  ]);
  assert.is(parsePlans({ name: "t", text })[0].nodes.length, 1);
});

test("a label needs no colon", () => {
  const lines = [
    "VPlan 'p' {",
    "a:",
    "Successor(s): b, c",
    "b",
    "No successors",
    "c",
    "EMIT vp<%1> = add ir<1>, ir<2>",
  ];
  const [plan] = parsePlans({ name: "t", text: lines.map((line) => `; CHECK: ${line}`).join("\n") });
  assert.equal(
    plan.nodes.map(({ name }) => name),
    ["a", "b", "c"],
  );
});

test("CHECK lines are drawn from a cell or a file, and a cell that can draw nothing says so", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "plan.txt"), checked);
  const { session, succeeds, fails } = openSession(folder);
  try {
    for (const cell of [`%%vplan\n${checked}`, checked, checked.replaceAll("; CHECK", "// VF4"), "%load plan.txt"]) {
      assert.match((await succeeds(cell)).text, "WIDEN ir<%twice> = add vp<%IV>, vp<%VF>");
    }
    assert.is((await succeeds(`%%vplan\n${checked}\n%vplan --broadcast llvm`)).payloads.length, 2);
    await fails("%vplan --vf 8", "--vf cannot change a pasted plan");
    await fails("%%vplan\n; nothing", "there is no plan to draw");
    await fails("%%vplan\n; CHECK: nothing", "found no plan");
    await fails(`%%llvm\n${checked}`, "begin the cell with %%vplan");
  } finally {
    await session.close();
  }
});

test("no directive of C is dropped as a comment", () => {
  const text = "%%c\n#ifdef A\n#elifdef B\n#include_next <b.h>\n#endif";
  assert.is(parseCell({ name: "t", text })[0].source.text, text.slice(3));
});

test.run();
