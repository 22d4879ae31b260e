/** Random programs give the same results before and after the passes. `SEEDS=20` runs twenty times as many. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findCfgLoops } from "../../../src/analysis/cfg-loops.js";
import { Interpreter } from "../../../src/backends/interpreter/index.js";
import { cloneOp } from "../../../src/ir/clone.js";
import { definedFunctions } from "../../../src/ir/symbols.js";
import { i32 } from "../../../src/ir/types.js";
import { runPasses } from "../../../src/passes/driver.js";
import { promoteAllocas } from "../../../src/passes/structure/promote-allocas.js";
import { raiseCfg } from "../../../src/passes/structure/raise-cfg.js";
import { createArray, readElements } from "../../../src/runtime/arrays.js";
import { Trap } from "../../../src/runtime/program.js";
import { parseLlvm } from "../../../src/syntax/llvm/index.js";
import { targets } from "../../../src/targets/index.js";
import { toCountedLoops } from "./passes.js";
import { Random, randomCfg, randomCountedLoop, randomExpression } from "./random-programs.js";

const scale = Number(process.env.SEEDS ?? 1);
const interesting = [
  0,
  0,
  1,
  1,
  2,
  3,
  4,
  8,
  12,
  21,
  60,
  99,
  100,
  126,
  127,
  128,
  255,
  -1,
  -2,
  -5,
  -127,
  -128,
  2 ** 31 - 2,
];

function run(program, scalars) {
  const array = createArray(i32, [64], (index) => BigInt(index % 5));
  const [result] = program.call("f", [array, ...scalars]);
  return `${result} ${readElements(array).slice(0, 8)}`;
}

function runIfDefined(program, scalars) {
  try {
    return run(program, scalars);
  } catch (error) {
    if (error instanceof Trap) return undefined;
    throw error;
  }
}

/** Gives each program before and after the passes, with how many of its runs were defined. */
function compare(generate, passes, programs) {
  return Array.from({ length: programs * scale }, (_, seed) => {
    const random = new Random(seed);
    const text = generate(random);
    const input = parseLlvm({ name: `seed-${seed}.ll`, text });
    const output = cloneOp(input);
    runPasses(output, passes, { target: targets.wasm });
    const [before, after] = [
      new Interpreter(input, { maxSteps: 1200 }),
      new Interpreter(output, { maxSteps: 100_000 }),
    ];
    let defined = 0;
    for (let round = 0; round < 10; round++) {
      const scalars = [0, 1, 2].map(() => BigInt(random.pick(interesting)));
      const expected = runIfDefined(before, scalars);
      if (expected === undefined) continue;
      defined++;
      assert.is(runIfDefined(after, scalars), expected, `seed ${seed}, arguments ${scalars}\n${text}`);
    }
    const [read, raised] = [input, output].map((module) => definedFunctions(module)[0]);
    const ops = raised.nested();
    return {
      defined,
      loops: findCfgLoops(read.regions[0]).loops,
      names: new Set(ops.map((op) => op.name)),
      shrinks: ops.length < read.nested().length,
    };
  });
}

const share = (items, holds) => items.filter(holds).length / items.length;

for (const [name, passes] of Object.entries({
  "raise-cfg alone": [raiseCfg],
  "raise-cfg on SSA form": [promoteAllocas, raiseCfg],
  "the pipeline": toCountedLoops,
})) {
  test(`${name} keeps the meaning of any CFG and leaves no branch`, () => {
    const programs = compare(randomCfg, passes, 60);
    assert.ok(programs.every(({ names }) => ![...names].some((op) => op.startsWith("cf."))));
    assert.ok(share(programs, ({ defined }) => defined === 10) > 0.95);
    assert.ok(share(programs, ({ loops }) => loops.some((loop) => loop.entries.length > 1)) > 0.05);
  });
}

/** Each return first passes a `resume` that never runs. */
function randomCfgThatThrows(random) {
  const text = randomCfg(random).replace(
    /^ *ret /gm,
    (_, at) => `%null${at} = icmp eq ptr %p, null\nbr i1 %null${at}, label %throws, label %done${at}\ndone${at}:\nret `,
  );
  return text.replace(/\}\s*$/, "throws:\nresume i32 0\n}");
}

test("a function that stays a CFG has its loops structured one by one", () => {
  const programs = compare(randomCfgThatThrows, toCountedLoops, 100);
  const hasBoth = ({ names }) => names.has("lanebook.terminator") && (names.has("scf.while") || names.has("scf.for"));
  assert.ok(share(programs, ({ defined }) => defined === 10) > 0.95);
  assert.ok(share(programs, hasBoth) > 0.2);
});

test("counted loops keep their trip counts, whether or not their inductions wrap", () => {
  const programs = compare(randomCountedLoop, toCountedLoops, 250);
  assert.ok(share(programs, ({ defined, names }) => defined > 0 && names.has("scf.for")) > 0.25);
  assert.ok(share(programs, ({ names }) => names.has("scf.for") && names.has("scf.while")) > 0.05);
});

test("simplified arithmetic gives the same values, and no new poison", () => {
  const programs = compare(randomExpression, toCountedLoops, 200);
  assert.ok(share(programs, ({ defined, shrinks }) => defined > 0 && shrinks) > 0.6);
});

test.run();
