/** The protocol, and the faults that a kernel must survive. The tests share one kernel, which the last ones end. */
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Wire } from "../../kernel/protocol/wire.js";
import { findTool, testWith } from "../support/tools.js";
import { request, startKernel } from "./client.js";
import { constant, processesNaming, scratchFolder, spin, until } from "./support.js";

// This clang hangs on request, so that an interrupt is sure to find it running.
const tools = scratchFolder();
const clang = join(tools, "clang");
writeFileSync(
  clang,
  `#!/bin/sh
if [ -e "${tools}/hang" ]; then echo > "$TMPDIR/partial"; "${process.execPath}" -e "setTimeout(() => {}, 2e5)" "$TMPDIR/hanging"; fi
exec "${findTool("clang")}" "$@"`,
  { mode: 0o755 },
);

const kernel = await startKernel({ LANEBOOK_CLANG: clang, NODE_OPTIONS: "--max-old-space-size=200" });
test.after(() => kernel.close());

const typesOf = ({ published }) => published.map(({ header }) => header.msg_type);
const foldersOf = ({ temporary }) => readdirSync(temporary).filter((name) => name.startsWith("lanebook-"));

function printed(client, id) {
  return until(() => {
    assert.is(client.replies.get(id)?.content.evalue, undefined);
    return client.published.get(id)?.some(({ header }) => header.msg_type === "stream");
  }, "output");
}

const interrupt = () => kernel.ask("interrupt_request", {}, "control");

async function assertNothingLost() {
  const reply = await kernel.execute("%expect @kept() == K");
  assert.is(reply.status, "ok", reply.evalue);
  // The executor and its spare.
  assert.is(foldersOf(kernel).length, 2);
  assert.is(processesNaming(kernel.temporary).length, 2);
}

test("it greets a subscriber, and describes itself on both channels", async () => {
  assert.is(kernel.published.get(undefined)[0].header.msg_type, "iopub_welcome");
  for (const channel of ["shell", "control"]) {
    const reply = await kernel.ask("kernel_info_request", {}, channel);
    assert.equal([reply.protocol_version, typesOf(reply)], ["5.5", ["status", "status"]]);
  }
});

test("outputs stand between busy and idle, and a silent cell has none", async () => {
  const reply = await kernel.execute(`${constant("kept", 7)}\n%run @kept()`);
  assert.equal(typesOf(reply), ["status", "execute_input", "display_data", "execute_result", "status"]);
  const silent = await kernel.execute("K = 7\n%run @kept()", { silent: true });
  assert.equal([silent.execution_count, typesOf(silent)], [1, ["status", "status"]]);
});

test("a result takes the place of its progress", async () => {
  const { published } = await kernel.execute("%bench @kept() --backend wasm");
  const [first, last] = [published[2], published.at(-2)];
  assert.equal([first.header.msg_type, last.header.msg_type], ["display_data", "update_display_data"]);
  assert.is(last.content.transient.display_id, first.content.transient.display_id);
  assert.ok(last.content.data["text/html"]);
});

test("cursors count code points", async () => {
  const reply = await kernel.ask("complete_request", { code: "// 😀😀\n%run @ke()", cursor_pos: 14 });
  assert.equal([reply.matches, reply.cursor_start, reply.cursor_end], [["@kept"], 11, 14]);
});

test("a failure stops the cells queued behind it, unless it is asked not to", async () => {
  for (const [stop_on_error, expected] of [
    [true, "Aborted"],
    [false, undefined],
  ]) {
    await kernel.send("execute_request", { code: "%run @missing()", stop_on_error });
    assert.is((await kernel.execute("// queued")).ename, expected);
    assert.is((await kernel.execute("// later")).status, "ok");
  }
});

test("a wrong signature is ignored", async () => {
  const forged = request("execute_request", { code: "K = 8" });
  await kernel.sockets.shell.send(new Wire("another key").encode([], forged));
  await assertNothingLost();
  assert.not.ok(kernel.published.has(forged.header.msg_id));
  assert.match(kernel.log(), "its signature is wrong");
});

test("malformed messages are ignored or refused", async () => {
  const wire = new Wire("secret");
  const noContent = wire.encode([], { ...request("execute_request", {}), content: null });
  for (const frames of [["junk"], ["<IDS|MSG>", ""], noContent]) await kernel.sockets.shell.send(frames);
  assert.match((await kernel.execute(42)).evalue, "needs a text in its field 'code'");
  assert.match((await kernel.ask("debug_request", {}, "control")).evalue, "does not support");
  assert.equal((await kernel.ask("comm_info_request", {})).comms, {});
  await assertNothingLost();
});

test("an interrupt while idle does nothing", async () => {
  const before = foldersOf(kernel);
  await interrupt();
  assert.equal(foldersOf(kernel), before);
});

for (const backend of ["wasm", "interp", "native"]) {
  testWith(backend === "native" ? ["clang"] : [], `an interrupt ends an endless loop on ${backend}`, async () => {
    const name = `spin_${backend}`;
    const id = await kernel.send("execute_request", {
      code: `${spin.replace("@spin", `@${name}`)}\n%run @${name}(true, [1]) --backend ${backend}`,
    });
    await printed(kernel, id);
    await kernel.sockets.hb.send("ping");
    assert.is(String(await kernel.sockets.hb.receive()), "ping");
    await interrupt();
    assert.match((await kernel.answer(id)).evalue, /^In\[\d+\]:15:1: error: interrupted$/);
    assert.is((await kernel.execute(`%run @${name}(false, [1])`)).status, "ok");
    await assertNothingLost();
  });
}

/** A function that takes seconds to optimize or to lay out. */
function chain(name, length) {
  const links = Array.from(
    { length },
    (_, at) => `  br i1 %c, label %b${at + 1}, label %b${(at * 7919) % length}\nb${at + 1}:`,
  );
  return `define void @${name}(i1 %c) {\n  br label %b0\nb0:\n${links.join("\n")}\n  ret void\n}`;
}

for (const [what, command] of [
  ["compile", "%ir @tangle --passes default,default,default"],
  ["layout", "%cfg @tangle"],
]) {
  test(`an interrupt ends a ${what}`, async () => {
    await kernel.execute(`%pipeline none\n${chain("tangle", 300)}\n%pipeline default`);
    const id = await kernel.send("execute_request", { code: `%backend\n${`${command}\n`.repeat(1000)}` });
    await printed(kernel, id);
    await sleep(100);
    await interrupt();
    assert.is((await kernel.answer(id)).ename, "Interrupted");
    await assertNothingLost();
  });
}

test("the executor may be killed in the middle of a run", async () => {
  const id = await kernel.send("execute_request", { code: "K = 8\n%run @spin_wasm(true, [1])" });
  await printed(kernel, id);
  for (const { pid } of processesNaming(kernel.temporary)) process.kill(pid, "SIGKILL");
  assert.match((await kernel.answer(id)).evalue, ":2:1: error: the executor was killed");
  await assertNothingLost();
});

testWith(["clang"], "a segfault is an error in its cell", async () => {
  const code = "define i32 @kept(ptr %p) {\n %v = load i32, ptr %p\n ret i32 %v\n}\n%run @kept(0) --backend native";
  assert.match((await kernel.execute(code)).evalue, /^In\[\d+\]:\d+:\d+: error: .*segmentation fault/);
  await assertNothingLost();
});

test("running out of memory is an error in its cell", async () => {
  const code = "a = f32[2e7]\n%expect @spin_wasm(false, [1]) leaves a == 0";
  const reply = await kernel.execute(code);
  assert.match(reply.evalue, /:2:1: error: .*memory/);
  await assertNothingLost();
});

test("endless output is cut off", async () => {
  const text = "x".repeat(50_000);
  const code = `@text = constant [50001 x i8] c"${text}\\00"
declare i32 @puts(ptr)
define void @flood() {
  br label %again
again:
  call i32 @puts(ptr @text)
  br label %again
}
%run @flood()`;
  assert.match((await kernel.execute(code)).evalue, "over the limit of 8,388,608 characters of output");
});

test("an interrupt ends clang too", async () => {
  writeFileSync(join(tools, "hang"), "");
  const id = await kernel.send("execute_request", { code: "%%c\nint f(void) { return 1; }" });
  await until(() => processesNaming(kernel.temporary).some(({ args }) => args.endsWith("hanging")), "clang");
  await interrupt();
  assert.is((await kernel.answer(id)).ename, "Interrupted");
  await assertNothingLost();
});

test("10,000 queued executes are answered in order", async () => {
  const ids = [];
  for (let at = 0; at < 10_000; at++)
    ids.push(await kernel.send("execute_request", { code: at % 100 ? "// nothing" : `M = ${at}` }));
  const { execution_count: last } = await kernel.answer(ids.at(-1));
  const wrong = ids.filter(
    (id, at) =>
      kernel.replies.get(id).content.execution_count !== last - 9999 + at || kernel.published.get(id).length !== 3,
  );
  assert.is(wrong.length, 0);
});

test("a shutdown during a run leaves no process and no file", async () => {
  await printed(kernel, await kernel.send("execute_request", { code: "%run @spin_wasm(true, [1])" }));
  assert.is((await kernel.ask("shutdown_request", { restart: true }, "control")).restart, true);
  assert.equal(await kernel.exited, [0, null]);
  assert.equal([foldersOf(kernel), processesNaming(kernel.temporary)], [[], []]);
});

test("nor does a kernel that is killed during a run", async () => {
  const doomed = await startKernel();
  try {
    await printed(doomed, await doomed.send("execute_request", { code: `${spin}\n%run @spin(true, [1])` }));
    doomed.child.kill("SIGKILL");
    await until(() => processesNaming(doomed.temporary).length === 0, "the executors to end");
    await until(() => foldersOf(doomed).length === 0, "their folders to go");
  } finally {
    doomed.close();
  }
});

test.run();
