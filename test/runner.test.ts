import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";

function runWith(body, env = {}) {
  const root = mkdtempSync(join(tmpdir(), "lanebook-runner-"));
  writeFileSync(join(root, "package.json"), '{"type":"module"}');
  writeFileSync(join(root, "a.test.ts"), `import { test } from "${import.meta.resolve("uvu")}";\n${body}`);
  const { status, stdout } = spawnSync(process.execPath, ["--import", "tsx", "test/run.ts"], {
    env: { ...process.env, LANEBOOK_TEST_ROOT: root, LANEBOOK_NO_SKIP: "", ...env },
    encoding: "utf8",
  });
  rmSync(root, { recursive: true });
  return [status, stdout.trim().split("\n").at(-1)];
}

const passing = 'test("a", () => {});';
const skipping = `${passing} test.skip("b", () => {}); test.run();`;

test("passing and skipped tests are counted", () => {
  assert.equal(runWith(skipping), [0, "1 passed, 0 failed, 1 skipped"]);
});

test("a skip fails when none is allowed", () => {
  assert.is(runWith(skipping, { LANEBOOK_NO_SKIP: "1" })[0], 1);
});

test("a forgotten run() fails", () => {
  assert.equal(runWith(passing), [1, "0 passed, 1 failed"]);
});

test("a throwing hook fails", () => {
  assert.equal(runWith(`test.before(() => { throw new Error(); }); ${passing} test.run();`), [1, "0 passed, 1 failed"]);
});

test("a hang fails", () => {
  const hanging = `setInterval(() => {}, 100); ${passing} test.run();`;
  assert.is(runWith(hanging, { LANEBOOK_TEST_DEADLINE_MS: "1500" })[0], 1);
});

test.run();
