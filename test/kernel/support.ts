import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as assert from "uvu/assert";
import { Session } from "../../kernel/session/session.js";

export const saxpy = `func.func @saxpy(%k: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %x[%i] : memref<?xf32>
    %b = memref.load %y[%i] : memref<?xf32>
    %p = arith.mulf %k, %a : f32
    %s = arith.addf %p, %b : f32
    memref.store %s, %y[%i] : memref<?xf32>
  }
  return
}`;

export const constant = (name, value) => `func.func @${name}() -> i32 {
  %c = arith.constant ${value} : i32
  return %c : i32
}`;

/** Prints, so that a test knows when it has begun, and then never ends. */
export const spin = `func.func private @printNewline()
func.func @spin(%go: i1, %cell: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  func.call @printNewline() : () -> ()
  scf.while : () -> () {
    scf.condition(%go)
  } do {
    %old = memref.load %cell[%c0] : memref<1xi32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %cell[%c0] : memref<1xi32>
    scf.yield
  }
  return
}`;

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "lanebook-test-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function until(condition, what) {
  const deadline = Date.now() + 120_000;
  for (let result = condition(); ; result = condition()) {
    if (result) return result;
    assert.ok(Date.now() < deadline, `timed out waiting for ${what}`);
    await sleep(20);
  }
}

/** The live processes whose command line has this text. */
export function processesNaming(text) {
  const lines = execFileSync("ps", ["-Awwo", "pid=,rss=,args="], { encoding: "utf8" }).split("\n");
  return lines
    .filter((line) => line.includes(text))
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, kilobytes, ...args]) => ({ pid: Number(pid), kilobytes: Number(kilobytes), args: args.join(" ") }));
}

/** A real session with a real executor, without the protocol. */
export function openSession(cwd) {
  const session = new Session(cwd);
  let count = 0;

  async function run(code, onOutput) {
    const outputs = [];
    const failure = await session.execute({ name: `In[${++count}]`, text: code }, (output) => {
      if (output.kind === "update") outputs.pop();
      outputs.push(output);
      onOutput?.(output);
    });
    const text = outputs.map((output) => output.text ?? `${output.data["text/plain"]}\n`).join("");
    const payloads = outputs.flatMap(({ data = {} }) =>
      Object.keys(data).flatMap((type) => (type.endsWith("+json") ? [data[type]] : [])),
    );
    return { failure, outputs, text, payloads, cell: `In[${count}]` };
  }

  return {
    session,
    run,
    async succeeds(code) {
      const result = await run(code);
      assert.is(result.failure?.message, undefined);
      return result;
    },
    async fails(code, expected) {
      const before = session.state;
      const result = await run(code);
      assert.ok(result.failure, `this should have failed: ${code}`);
      assert.match(result.failure.message, expected);
      assert.is(session.state, before, "a failing cell must leave the session as it was");
      return result;
    },
  };
}
