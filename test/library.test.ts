import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readSource } from "../src/host/node/files.js";
import * as library from "../src/index.js";
import { saxpy, scratchFolder } from "./kernel/support.js";

const { compile, DiagnosticError, definePass, optimize, parse, print } = library;

test("the exports are those that were promised", () => {
  const names = ["Builder", "DiagnosticError", "compile", "definePass", "optimize", "parse", "print", "run"];
  assert.equal(Object.keys(library), names);
});

test("a file whose lines end in carriage returns has its lines", async () => {
  const path = join(scratchFolder(), "old.mlir");
  writeFileSync(path, "// one\r// two\r\n// three\r");
  assert.is((await readSource(path)).text, "// one\n// two\r\n// three\n");
});

const examples = Array.from(
  readFileSync("docs/library.md", "utf8").matchAll(/^```js\n(.*?)^```/gms),
  (match) => match[1],
);

for (const [position, example] of examples.entries()) {
  test(`example ${position + 1} of the manual prints what its comments say`, async () => {
    const file = join(scratchFolder(), "example.mjs");
    writeFileSync(file, example.replace('"lanebook"', JSON.stringify(import.meta.resolve("../src/index.js"))));
    const printed = [];
    const { log } = console;
    console.log = (...args) => printed.push(format(...args));
    await import(file).finally(() => {
      console.log = log;
    });
    const expected = Array.from(example.matchAll(/console\.log.* \/\/ (.*)/g), (match) => match[1]);
    assert.ok(expected.length > 0);
    assert.equal(printed, expected);
  });
}

test("nothing changes the module that it is given", async () => {
  const module = await parse(saxpy);
  const before = await print(module);
  optimize(module);
  await print(module, "llvm");
  (await compile(module)).dispose();
  assert.is(await print(module), before);
});

test("views of one buffer overlap, and wrong arguments are refused", async () => {
  const executable = await compile(optimize(await parse(saxpy)).module);
  const data = new Float32Array(40).fill(1);
  executable.call("saxpy", [1, data, data.subarray(1)]);
  assert.equal(
    [...data],
    Array.from(data, (_, position) => position + 1),
  );
  assert.throws(
    () => executable.call("saxpy", [1, data, new Int32Array(4)]),
    (error) => error instanceof DiagnosticError,
  );
  assert.throws(() => executable.call("saxpy", [1, data, { data, shape: [41] }]), /does not have shape/);
  executable.dispose();
});

test("a pass that breaks the IR is named", async () => {
  const module = await parse(saxpy);
  const careless = definePass("careless", "Erases the return.", (fn) => fn.nested().at(-1).erase());
  assert.throws(() => optimize(module, { passes: [careless, "default"] }), /after careless/);
  assert.throws(
    () => optimize(module, { vf: 3 }),
    (error) => error instanceof RangeError,
  );
});

test.run();
