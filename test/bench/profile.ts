/**
 * How true a profile is, and what it costs.
 *
 *   profile.ts                 holds the shares of the 48 kernels, six in a call, against their times alone
 *   profile.ts cc FLAGS...     builds that program with `lanebook cc` or `c++`, with and without probes, and times both
 */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { sum } from "d3";
import { rankLoops } from "../../renderers/draw/profile.js";
import { openSession, scratchFolder } from "../kernel/support.js";

const MOST_POINTS_OFF = 10;
const MOST_OVERHEAD = 1.1;
const KERNELS_IN_A_CALL = 6;
/** So that a kernel finds its arrays in the cache, as it does alone. Its size seems to vary, or the repeats would be merged. */
const REPEATS = 100;
const ROUNDS = 31;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const BINDINGS = `N = 1024
a = f32[8 * N] random(seed=1)
b = f32[8 * N] random(seed=2)
c = f32[8 * N] random(seed=3)
p = i32[N] permutation(seed=4)
q = i32[8 * N] random(seed=5, low=-1000, high=1000)
x = f64[8 * N] random(seed=6)
y = f64[8 * N] random(seed=7)`;
const PARAMETERS =
  "int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p, int *restrict q, void *restrict x, void *restrict y";

async function compareShares() {
  const text = readFileSync(here("kernels.c"), "utf8");
  const names = Array.from(text.matchAll(/\bvoid (\w+)\(int n, float/g), ([, name]) => name);
  const groups = Array.from({ length: names.length / KERNELS_IN_A_CALL }, (_, group) =>
    names.filter((_, at) => at % (names.length / KERNELS_IN_A_CALL) === group),
  );
  const { succeeds, session } = openSession();
  // Each works on arrays of its own, as it does when it is timed alone.
  const argumentsOf = (at) => [..."abcpqxy"].map((name) => name + at).join(", ");
  const bindings = Array.from({ length: KERNELS_IN_A_CALL }, (_, at) => BINDINGS.replace(/^([a-z]) =/gm, `$1${at} =`));
  const parameters = bindings.map((_, at) =>
    PARAMETERS.slice("int n, ".length).replace(/(?<=restrict \w)/g, String(at)),
  );
  await succeeds(`%%c\n${text}\n${bindings.join("\n")}`);
  let worst = 0;
  for (const group of groups) {
    const calls = group.map((name, at) => `@${name}(N, ${argumentsOf(at)})`);
    const { payloads } = await succeeds(`%%c
      ${group.map((name) => `void ${name}(${PARAMETERS});`).join("\n")}
      void all(int repeats, int n, ${parameters}) { ${group.map((name, at) => `for (int r = 0; r < repeats; r++) ${name}(n - (r >> 20), ${argumentsOf(at)});`).join("\n")} }
      %profile @all(${REPEATS}, N, ${group.map((_, at) => argumentsOf(at))})
      %bench ${calls.join(" ")}`);
    const [profile, { timings }] = payloads.slice(-2);
    const total = sum(timings, ({ median }) => median);
    for (const [at, name] of group.entries()) {
      const sampled = 100 * sum(rankLoops(profile), (loop) => (loop.function === name ? loop.share : 0));
      const alone = (100 * timings[at].median) / total;
      worst = Math.max(worst, Math.abs(sampled - alone));
      console.log(`${name}\t${sampled.toFixed(1)}% in the profile\t${alone.toFixed(1)}% alone`);
    }
    console.log(`overhead ${(100 * (profile.timings.overhead.value - 1)).toFixed(1)}%\n`);
  }
  await session.close();
  console.log(`The furthest share is ${worst.toFixed(1)} points off; the goal is ${MOST_POINTS_OFF}.`);
  return worst <= MOST_POINTS_OFF;
}

function compareBuilds(command) {
  const folder = scratchFolder();
  const programs = ["", "1"].map((LANEBOOK_CC_PROFILE) => {
    const path = join(folder, `program${LANEBOOK_CC_PROFILE}`);
    const env = { ...process.env, LANEBOOK_CC_PROFILE };
    execFileSync(process.execPath, [here("../../dist/kernel/cli/main.js"), ...command, "-o", path], { env });
    return path;
  });
  const best = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [which, path] of programs.entries()) {
      const start = performance.now();
      execFileSync(path, { cwd: folder, stdio: "ignore" });
      best[which] = Math.min(best[which], performance.now() - start);
    }
  }
  console.log(
    `${best[0].toFixed(1)} ms, and ${best[1].toFixed(1)} ms with the profile: ${(best[1] / best[0]).toFixed(3)}x`,
  );
  return best[1] / best[0] <= MOST_OVERHEAD;
}

const command = process.argv.slice(2);
process.exitCode = (command.length > 0 ? compareBuilds(command) : await compareShares()) ? 0 : 1;
