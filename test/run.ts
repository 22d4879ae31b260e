/**
 * Runs each `*.test.ts` in a process of its own: `npm test -- [part of a path]...`.
 *
 * uvu exits 0 on no tests, a forgotten `run()`, a stray `only` or a throwing hook, and waits for ever on a hang.
 * All of these fail here. With LANEBOOK_NO_SKIP set, so does a skipped test.
 */
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

const root = process.env.LANEBOOK_TEST_ROOT ?? "test";
const deadline = Number(process.env.LANEBOOK_TEST_DEADLINE_MS ?? 480_000);
const filters = process.argv.slice(2);

function execute(file) {
  return new Promise((resolve) => {
    const child = spawn(process.execPath, ["--no-liftoff", "--import", "tsx", file], {
      // Costs that the developer has measured would change the plans.
      env: { ...process.env, LANEBOOK_COSTS: "no-measured-costs.json", NO_COLOR: "1", FORCE_COLOR: "0" },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    const collect = (text) => {
      output += text;
    };
    child.stdout.setEncoding("utf8").on("data", collect);
    child.stderr.setEncoding("utf8").on("data", collect);
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      resolve({ output: `${output}\nstill running after ${deadline} ms`, code: 1 });
    }, deadline);
    child.on("close", (code) => {
      clearTimeout(timer);
      resolve({ output, code });
    });
  });
}

async function runFile(file) {
  const start = performance.now();
  const { output, code } = await execute(file);
  const count = (label) => Number(output.match(new RegExp(`^  ${label}: +(\\d+)`, "m"))?.[1] ?? 0);
  const [total, passed, skipped] = ["Total", "Passed", "Skipped"].map(count);
  const faults = [
    code !== 0 && `exit code ${code}`,
    total + skipped === 0 && "no test ran",
    passed < total && `${total - passed} of ${total} did not pass`,
    /^\s*\w+\.only\(/m.test(readFileSync(file, "utf8")) && "a test is marked only",
    skipped > 0 && process.env.LANEBOOK_NO_SKIP && "no test may be skipped",
  ].filter(Boolean);

  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  if (faults.length > 0) console.log(`${output}\nFAIL ${file}: ${faults.join("; ")}`);
  else console.log(`ok   ${file} (${passed} in ${seconds} s)`);
  for (const line of output.match(/skipped: .*/g) ?? []) console.log(`     ${line}`);
  return { passed, skipped, failed: faults.length > 0 ? Math.max(1, total - passed) : 0 };
}

const files = readdirSync(root, { recursive: true, encoding: "utf8" })
  .map((name) => join(root, name))
  .filter((file) => file.endsWith(".test.ts") && (filters.length === 0 || filters.some((part) => file.includes(part))))
  .sort();

const results = [];
const queue = files.values();
async function worker() {
  for (const file of queue) results.push(await runFile(file));
}
await Promise.all(Array.from({ length: Math.min(4, availableParallelism()) }, worker));

const sum = (field) => results.reduce((total, result) => total + result[field], 0);
const failed = files.length === 0 ? 1 : sum("failed");
if (files.length === 0) console.log("no test file was found");
console.log(`${sum("passed")} passed, ${failed} failed${sum("skipped") > 0 ? `, ${sum("skipped")} skipped` : ""}`);
process.exit(failed > 0 ? 1 : 0);
