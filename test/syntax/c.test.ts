import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loopHints, parallelGroups } from "../../src/dialects/loop-attributes.js";
import { findClang } from "../../src/host/node/clang.js";
import { argumentAttribute, definedFunctions } from "../../src/ir/symbols.js";
import { compileC } from "../../src/syntax/c/index.js";
import { printLlvm } from "../../src/syntax/llvm/index.js";
import { errorsOf, opsNamed, pipeThrough, sourceAt } from "../support/llvm.js";
import { testWith } from "../support/tools.js";

const compile = (text) => compileC({ name: "In[3]", text });
const latchesOf = (module) => module.nested().filter((op) => loopHints(op).length > 0 || parallelGroups(op).length > 0);
const placeOf = ({ location }) => `${location.source.name}:${location.line}:${location.column}`;

async function withEnvironment(variables, action) {
  const saved = process.env;
  process.env = variables;
  try {
    await action();
  } finally {
    process.env = saved;
  }
}

async function inFolder(files, action) {
  const folder = mkdtempSync(join(tmpdir(), "lanebook c "));
  try {
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(folder, name), text);
      chmodSync(join(folder, name), 0o755);
    }
    await action(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test("the newest clang on PATH is found, unless one is chosen", () =>
  inFolder({ "clang-16": "", "clang-18": "", "clang-format": "" }, async (PATH) => {
    await withEnvironment({ PATH }, () => assert.is(findClang(), join(PATH, "clang-18")));
    await withEnvironment({ PATH, LANEBOOK_CLANG: "clang-16" }, () => assert.is(findClang(), join(PATH, "clang-16")));
  }));

test("without clang, the error says what to do", async () => {
  const message = async () => (await errorsOf(() => compile("int x;")))[0];
  await withEnvironment({ PATH: "" }, async () => assert.match(await message(), "Install clang"));
  await withEnvironment({ LANEBOOK_CLANG: "./missing" }, async () => assert.match(await message(), '"./missing"'));
});

testWith(["clang"], "ops and loops are at their C lines, and restrict is kept", async () => {
  const text =
    "\uFEFFvoid f(float *restrict a, int n) {\r\n\t/* é */ for (int i = 0;\r\n i < n; i++)\r\n    a[i] = a[i] * 2;\r\n}";
  const { module, warnings } = await compile(text);
  assert.equal(warnings, []);
  assert.equal(latchesOf(module).map(placeOf), ["In[3]:2:10"]);
  assert.equal(opsNamed(module, "arith.mulf").map(placeOf), ["In[3]:4:17"]);
  assert.ok(module.nested().every(({ location }) => location.source.text === text && location.line > 0));
  assert.ok(argumentAttribute(definedFunctions(module)[0], 0, "llvm.noalias"));
});

testWith(["clang"], "a header next to the file is found, and its lines are its own", () =>
  inFolder({ "twice.h": "\nstatic int twice(int x) { return x * 2; }" }, async (folder) => {
    const source = { name: join(folder, "main.c"), text: '#include "twice.h"\nint f(int x) { return twice(x); }' };
    const [product] = opsNamed((await compileC(source)).module, "arith.muli");
    assert.match(placeOf(product), /twice\.h:2:/);
  }),
);

testWith(["clang"], "contradictory pragmas give clang's five errors", async () => {
  const errors = await errorsOf(() => compileC(sourceAt("cases/loop-bad-pragmas.c")));
  assert.equal(
    errors.map((error) => error.replace(/:\d+/, "")),
    [
      "4 incompatible directives 'vectorize(disable)' and 'vectorize_width(4)'",
      "8 incompatible directives 'unroll(enable)' and 'unroll_count(4)'",
      "12 duplicate directives 'distribute(enable)' and 'distribute(disable)'",
      "16 invalid value '0'; must be positive",
      "20 invalid argument; expected 'disable'",
    ],
  );
});

const loopAfter = (pragma) => `${pragma}\nfor (int i = 0; i < n; i++) a[i] = i;\n`;
const withLoops = (pragmas) => `void f(int *a, int n) {\n${pragmas.map(loopAfter).join("")}}`;

testWith(["clang"], "a pragma that does nothing is reported", async () => {
  const pragmas = [
    "#pragma unrol 4",
    "#pragma clang lop unroll(full)",
    "#pragma GCC ivdep",
    "#pragma omp parallel for",
  ];
  const { warnings } = await compile(withLoops(pragmas));
  assert.equal(
    warnings.map(({ location }) => location.line),
    [2, 4, 6, 8],
  );
  assert.match(warnings[0].message, "'#pragma unrol 4' is ignored");
  assert.match(warnings[2].message, "vectorize(assume_safety)");
});

testWith(["clang"], "a hint that clang drops is kept as dropped, and never printed", async () => {
  const { module } = await compile(
    withLoops([
      "#pragma clang loop unroll(full) \\\n vectorize_width(4) // distribute(enable)",
      '_Pragma("clang loop vectorize(enable) pipeline(disable)")',
      "#pragma GCC ivdep",
      "#pragma clang loop vectorize(assume_safety) unroll_count(2)\n#pragma clang loop distribute(enable)",
      "/*\n#pragma unroll 4\n*/",
    ]),
  );
  const dropped = latchesOf(module).map((latch) => loopHints(latch).filter(({ name }) => name.startsWith("lanebook.")));
  assert.equal(dropped, [
    [{ name: "lanebook.dropped.vectorize.width", value: 4 }],
    [{ name: "lanebook.dropped.pipeline.disable", value: true }],
    [{ name: "lanebook.dropped.ivdep" }],
    [],
    [],
  ]);
  assert.not.match(printLlvm(module), "dropped");
});

testWith(["clang"], "a dropped hint is found in front of a loop that comes from a macro", async () => {
  const text = `#define EACH for (int i = 0; i < n; i++)
void f(int *a, int n) {
#pragma clang loop vectorize(enable) pipeline(disable)
  EACH a[i] = 1;
}`;
  const [latch] = latchesOf((await compileC({ name: "macro.c", text })).module);
  assert.is(loopHints(latch).at(-1).name, "lanebook.dropped.pipeline.disable");
});

testWith(["clang", "opt"], "the benchmark kernels come back as valid IR", async () => {
  const { module, warnings } = await compileC(sourceAt("bench/kernels.c"));
  assert.equal(warnings, []);
  assert.match(pipeThrough("opt", ["-O2", "-S"], printLlvm(module)), "<4 x float>");
});

test.run();
