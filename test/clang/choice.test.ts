/** Which clang is used, and which is refused. */
import { symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findClang, llvmVersionOf } from "../../src/host/node/clang.js";
import { parse, run } from "../../src/index.js";
import { constant } from "../kernel/support.js";
import { errorsOf } from "../support/llvm.js";
import { findTool, testWith } from "../support/tools.js";
import { newFolder, withEnvironment } from "./support.js";

function folderOfScripts(scripts) {
  const folder = newFolder();
  for (const [name, line] of Object.entries(scripts))
    writeFileSync(join(folder, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  return folder;
}

function folderOfLinks(links) {
  const folder = newFolder();
  for (const [name, tool] of Object.entries(links)) symlinkSync(findTool(tool), join(folder, name));
  return folder;
}

const onPath = (folders, action) => withEnvironment({ PATH: folders.join(delimiter), LANEBOOK_CLANG: "" }, action);
const errorOf = async (action) => (await errorsOf(action))[0];
const compileC = () => parse("int f(void) { return 1; }", { language: "c" });

testWith(["clang-14", "clang-15"], "the newest wins, whatever it is called and wherever it is on PATH", async () => {
  const misnamed = folderOfLinks({ clang: "clang-14", "clang-99": "clang-14", "clang-15": "clang-15" });
  assert.is(await onPath([misnamed], findClang), join(misnamed, "clang-15"));
  const [older, newer] = ["clang-14", "clang-15"].map((tool) =>
    folderOfScripts({ clang: `exec ${findTool(tool)} "$@"` }),
  );
  assert.is(await onPath([older, newer], findClang), join(newer, "clang"));
});

test("a version is read as its maker counts it", () => {
  const versions = {
    "Apple clang version 14.0.3 (clang-1403.0.22.14.1)": 14,
    "Apple clang version 15.0.0 (clang-1500.3.9.4)": 15,
    "Apple clang version 16.0.0 (clang-1600.0.26.6)": 17,
    "Apple clang version 17.0.0 (clang-1700.0.13.5)": 19,
    "Homebrew clang version 17.0.6": 17,
    "Ubuntu clang version 18.1.3 (1ubuntu1)": 18,
    "clang version 23.0.0git": 23,
    "gcc (Debian 12.2.0-14) 12.2.0": 0,
  };
  for (const [line, version] of Object.entries(versions))
    assert.is(llvmVersionOf(join(folderOfScripts({ clang: `echo "${line}"` }), "clang")), version, line);
});

test("a broken clang does not hide one that works", async () => {
  const [broken, working] = ["exit 1", "echo clang version 16.0.0"].map((clang) => folderOfScripts({ clang }));
  assert.is(await onPath([broken, working], findClang), join(working, "clang"));
  assert.match(await onPath([broken], () => errorOf(compileC)), "does not answer --version");
});

testWith(["clang-14"], "clang 14 is refused, with what to install", async () => {
  const folder = folderOfLinks({ clang: "clang-14" });
  assert.is(await onPath([folder], findClang), undefined);
  const found = await onPath([folder], () => errorOf(compileC));
  assert.match(
    found,
    /Compiling C needs clang 15 or later, but the newest on PATH, .*, is clang 14\. .*apt install clang-15/,
  );

  const module = await parse(constant("f", 7));
  await withEnvironment({ LANEBOOK_CLANG: "clang-14" }, async () => {
    const chosen = await errorOf(() => run(module, "f", [], { backend: "native" }));
    assert.match(chosen, /The native backend needs clang 15 or later, .*"clang-14", which is clang 14\. Install/);
    assert.equal(await run(module, "f"), [7n]);
  });
});

test.run();
