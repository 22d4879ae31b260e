/** No clang outlives what started it. The real clang is made to hang: in its linker, or on a header that never comes. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../kernel/built.js";
import { startKernel } from "../kernel/client.js";
import { constant, processesNaming, until } from "../kernel/support.js";
import { testWith } from "../support/tools.js";
import { newFolder } from "./support.js";

const tools = newFolder();
const linker = join(tools, "ld");
writeFileSync(linker, `#!/bin/sh\ntrap "" INT TERM HUP\nwhile [ -e "$0" ]; do sleep 1; done`, { mode: 0o755 });
const hangingLinker = { COMPILER_PATH: tools };
const seven = join(tools, "seven.mlir");
writeFileSync(seven, constant("main", 7));

const linking = () => until(() => processesNaming(`/bin/sh ${linker}`).length > 0, "the linker");
const foldersIn = (temporary) => readdirSync(temporary).filter((name) => name.startsWith("lanebook-"));
const clangsIn = (temporary) => processesNaming(temporary).filter(({ args }) => /clang|\/ld /.test(args));

/** Clang, its linker and the shells around them all name a file in the temporary folder. */
async function leavesNothing(temporary) {
  await until(() => processesNaming(temporary).length === 0, "every process to end");
  await until(() => readdirSync(temporary).length === 0, "every file to go");
}

function start(args, env = {}) {
  const temporary = newFolder();
  const child = spawn(process.execPath, args, { env: { ...process.env, ...hangingLinker, TMPDIR: temporary, ...env } });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  return { child, temporary, ended: once(child, "close").then(([code, signal]) => ({ code, signal, stderr })) };
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"]) {
  testWith(["clang"], `${signal} to the command line ends clang and its linker`, async () => {
    const { child, temporary, ended } = start([cli, "run", seven, "--backend", "native"]);
    await linking();
    assert.ok(clangsIn(temporary).length > 0 && foldersIn(temporary).length > 0);
    child.kill(signal);
    assert.is((await ended).signal, signal);
    await leavesNothing(temporary);
  });
}

testWith(["clang"], "so does the end of a program that uses the library", async () => {
  const program = `import { parse, run } from "${pathToFileURL(join(cli, "../../../src/index.js"))}";
    process.stdin.on("data", () => process.exit(3));
    await run(await parse(${JSON.stringify(constant("f", 7))}), "f", [], { backend: "native" });`;
  const { child, temporary, ended } = start(["--input-type=module", "-e", program]);
  await linking();
  child.stdin.write("stop");
  assert.is((await ended).code, 3);
  await leavesNothing(temporary);
});

testWith(["clang"], "the linker does not outlive a clang that is killed", async () => {
  const { temporary, ended } = start([cli, "build", seven, "-o", join(tools, "seven.so")]);
  await linking();
  const driver = clangsIn(temporary).find(({ args }) => !args.startsWith("/bin/sh"));
  process.kill(driver.pid, "SIGKILL");
  assert.match((await ended).stderr, /seven\.mlir:1:1: error: clang could not compile this/);
  await leavesNothing(temporary);
});

const overTime = /:1:1: error: .*clang.* did not finish within 1\.5 s, .* set LANEBOOK_CLANG_TIMEOUT/;

testWith(["clang"], "a build that runs out of time is a located error", async () => {
  const args = [cli, "build", seven, "-o", join(tools, "seven.so")];
  const { temporary, ended } = start(args, { LANEBOOK_CLANG_TIMEOUT: "1.5" });
  const { code, stderr } = await ended;
  assert.is(code, 1);
  assert.match(stderr, overTime);
  await leavesNothing(temporary);
});

testWith(["clang"], "so is C that clang never finishes reading", async () => {
  const folder = newFolder();
  execFileSync("mkfifo", [join(folder, "never.h")]);
  writeFileSync(join(folder, "waits.c"), '#include "never.h"');
  const { stderr } = await start([cli, "remarks", join(folder, "waits.c")], { LANEBOOK_CLANG_TIMEOUT: "1.5" }).ended;
  assert.match(stderr, overTime);
  await until(() => processesNaming(folder).length === 0, "clang to end");
});

test("a clang that hangs when it is asked for its version ends with us too", async () => {
  const { child, ended } = start([cli, "run", seven, "--backend", "native"], { LANEBOOK_CLANG: linker });
  await linking();
  child.kill("SIGKILL");
  await ended;
  await until(() => processesNaming(linker).length === 0, "it to end");
});

testWith(["clang"], "a time limit that is no number is refused", async () => {
  const { ended } = start([cli, "run", seven, "--backend", "native"], { LANEBOOK_CLANG_TIMEOUT: "soon" });
  assert.match((await ended).stderr, 'error: LANEBOOK_CLANG_TIMEOUT is "soon", but must be a number of seconds');
});

const endings = {
  async "an interrupt"(kernel, id) {
    await kernel.ask("interrupt_request", {}, "control");
    assert.is((await kernel.answer(id)).ename, "Interrupted");
    await until(() => clangsIn(kernel.temporary).length === 0, "clang to end while the kernel goes on");
    kernel.child.kill();
  },
  "a restart": (kernel) => kernel.ask("shutdown_request", { restart: true }, "control"),
  "a shutdown": (kernel) => kernel.ask("shutdown_request", { restart: false }, "control"),
  "SIGKILL to the kernel": (kernel) => kernel.child.kill("SIGKILL"),
  "SIGKILL to the kernel and its executors at once"(kernel) {
    kernel.child.kill("SIGSTOP");
    const executors = processesNaming(kernel.temporary).filter(({ args }) => args.includes("executor/main"));
    for (const { pid } of executors) process.kill(pid, "SIGKILL");
    kernel.child.kill("SIGKILL");
  },
};

for (const [name, end] of Object.entries(endings)) {
  testWith(["clang"], `${name} ends the clang of a cell`, async () => {
    const kernel = await startKernel(hangingLinker);
    try {
      const id = await kernel.send("execute_request", { code: `${constant("f", 7)}\n%run @f() --backend native` });
      await linking();
      await end(kernel, id);
      await kernel.exited;
      await leavesNothing(kernel.temporary);
    } finally {
      kernel.close();
    }
  });
}

test.run();
