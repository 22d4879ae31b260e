import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse, print } from "../../src/api/api.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { AttributeMap } from "../../src/ir/attribute-map.js";
import { integerAttr } from "../../src/ir/attributes.js";
import { cloneOp } from "../../src/ir/clone.js";
import { checkOrder, defaultPipeline, findPass } from "../../src/passes/pipeline.js";
import { testWith } from "../support/tools.js";

test("a pipeline in the wrong order is refused, with the reason", () => {
  const inlinesFirst = [findPass("inline"), ...defaultPipeline];
  assert.throws(() => checkOrder(inlinesFirst), /identify-loops, inline, since each loop has one verdict/);
});

testWith(["clang"], "the code is the same whatever the caller wants to know about it", async () => {
  const source = await parse(readFileSync("test/bench/more-kernels.c", "utf8"), { language: "c" });
  const compiled = async (wanted) => {
    const module = cloneOp(source);
    const { loops } = optimizeInPlace(module, {}, { wanted }).remarks;
    return { code: await print(module), hasPlans: loops.some(({ plan }) => plan) };
  };
  const [all, least] = [await compiled("plans"), await compiled("code")];
  assert.is(least.code, all.code);
  assert.equal([all.hasPlans, least.hasPlans], [true, false]);
});

test("an op's attributes behave as a Map does, and a copy changes alone", () => {
  const [one, two] = [integerAttr(1), integerAttr(2)];
  const ours = new AttributeMap({ a: one, missing: undefined, b: one });
  const [copy, reference] = [
    new AttributeMap(ours),
    new Map([
      ["a", one],
      ["b", one],
    ]),
  ];
  for (const change of [
    (map) => map.set("a", two).size,
    (map) => map.delete("b"),
    (map) => map.delete("b"),
    (map) => map.set("c", one).has("c"),
  ]) {
    assert.is(change(ours), change(reference));
    assert.equal(
      [[...ours], [...ours.keys()], [...ours.values()]],
      [[...reference], [...reference.keys()], [...reference.values()]],
    );
  }
  assert.equal(
    [...copy],
    [
      ["a", one],
      ["b", one],
    ],
  );
});

testWith(["clang"], "a large callee with effects is inlined only where an argument is a constant", async () => {
  const work = "x = x * x + (x >> 3 ^ y);".repeat(20);
  const module = await parse(
    `void note(int);
    int large(int x, int y) { ${work} note(x); return x; }
    int varying(int x, int y) { return large(x, y); }
    int fixed(int x) { return large(x, 5); }`,
    { language: "c" },
  );
  optimizeInPlace(module, {});
  const callees = (name) =>
    module.body
      .ops()
      .find((fn) => fn.text("sym_name") === name)
      .nested()
      .flatMap((op) => op.symbol("callee") ?? []);
  assert.equal([callees("varying"), callees("fixed")], [["large"], ["note"]]);
});

test.run();
