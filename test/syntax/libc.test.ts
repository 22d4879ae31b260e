import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { optimize, parse, run } from "../../src/index.js";
import { scratchFolder } from "../kernel/support.js";
import { findTool, testWith } from "../support/tools.js";

const name = "test/syntax/libc.c";

testWith(["clang"], "a program that uses the C library prints on every backend what clang's binary does", async () => {
  const binary = join(scratchFolder(), "libc");
  execFileSync(findTool("clang"), [name, "-o", binary, "-lm"]);
  const expected = execFileSync(binary, { encoding: "utf8" });
  const { module } = optimize(await parse(readFileSync(name, "utf8"), { name, language: "c" }));
  for (const backend of ["interp", "wasm", "native"]) {
    let printed = "";
    await run(module, "main", [], { backend, write: (text) => (printed += text) });
    assert.is(printed, expected, backend);
  }
});

test("a function with the name of the library's but another signature gets no body", async () => {
  const module = await parse("declare i64 @rand()\ndefine i64 @f() {\n%r = call i64 @rand()\nret i64 %r\n}");
  assert.match((await run(module, "f").catch((error) => error)).message, "@rand has no body");
});

test("without clang, C and the native backend say what to install", async () => {
  const module = await parse("define void @f() {\nret void\n}");
  const saved = process.env;
  process.env = { PATH: scratchFolder() };
  const attempts = [parse("int x;", { language: "c" }), run(module, "f", [], { backend: "native" })];
  const errors = await Promise.all(attempts.map((attempt) => attempt.catch((error) => error)));
  process.env = saved;
  for (const { message } of errors) assert.match(message, "apt install clang");
});

test.run();
