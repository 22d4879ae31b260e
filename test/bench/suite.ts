/**
 * Times the kernels of a C file as Lanebook, clang and gcc build them, interleaved in one run, after checking that the
 * builds agree.
 *
 *   npm run bench -- [--target wasm|native] [--file kernels.c] [--sweep 4x1,8x2] [--data KIND] [--costs FILE] [--simulate] [--keep DIR] [PART_OF_NAME...]
 *
 * `--sweep` adds a build for each forced VF x UF; `all` is a set that suits the target.
 * `--data` makes the array `a` random anew for each call (`fresh`), all positive (`on`) or all negative (`off`).
 * `--costs` adds a build with the costs that `lanebook calibrate` has stored there. The others have the built-in ones.
 * `--simulate` also compares the simulation with the measured speedups, of that build and of the sweep. It needs `1x1` in the sweep.
 * `--keep` leaves the builds in a folder.
 */
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { tsvParse } from "d3";
import { geometricMean } from "simple-statistics";
import { emitBinary } from "../../src/api/emit.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { read } from "../../src/api/read.js";
import { requireClang } from "../../src/host/node/clang.js";
import { cloneOp } from "../../src/ir/clone.js";
import { unknownLocation } from "../../src/ir/location.js";
import { hostTarget } from "../../src/targets/index.js";
import { findTool } from "../support/tools.js";
import { simulatedCycles } from "./simulate.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = promisify(execFile);
const clang = requireClang("The benchmark", unknownLocation);

const exact = ["-O3", "-ffp-contract=off", "-fno-math-errno"];
const scalar = [clang, "-fno-vectorize", "-fno-slp-vectorize"];
const setups = {
  wasm: {
    kind: "wasm",
    sweep: "1x1,2x2,2x8,4x1,4x2,4x4,4x8,8x1,8x2,8x4,16x1,16x2,16x4,32x1",
    flags: ["--target=wasm32", "-nostdlib", "-Wl,--no-entry,--export-all,--allow-undefined"],
    peers: { scalar, clang: [clang, "-msimd128"] },
    harness: async () => [process.execPath, here("harness-wasm.mjs")],
  },
  native: {
    kind: "so",
    sweep: "1x1,4x2,4x8,8x1,8x2,8x4,8x8,16x1,16x2,16x4,32x1,32x4,64x1",
    flags: ["-march=native", "-shared", "-fPIC", "-lm"],
    peers: { scalar, clang: [clang], ...(findTool("gcc") && { gcc: ["gcc"] }) },
    async harness(folder) {
      await run(clang, ["-O2", here("harness.c"), "-o", join(folder, "harness"), "-ldl", "-lm"]);
      return [join(folder, "harness")];
    },
  },
};

/** The file's declarations, and those of its kernels whose name contains one of `parts`. */
function chooseKernels(text, parts) {
  const [declarations, ...kernels] = text.split(/^(?=\/\/ fill=)/m);
  const nameOf = (kernel) => /\n.*?void (\w+)/.exec(kernel)[1];
  const isWanted = (kernel) => parts.some((part) => nameOf(kernel).includes(part));
  const chosen = parts.length === 0 ? kernels : kernels.filter(isWanted);
  if (chosen.length === 0) throw new Error(`no kernel's name contains ${parts.join(" or ")}`);
  const alone = new Map(chosen.map((kernel) => [nameOf(kernel), declarations + kernel]));
  return { text: declarations + chosen.join(""), alone };
}

/** Of the function's first vectorized loop. */
function predictedSpeedup(verdicts, name) {
  const { plan, vf, uf } = verdicts.find((verdict) => verdict.function === name && verdict.plan) ?? {};
  return plan ? plan.scalarCost / plan.candidates.find((each) => each.vf === vf && each.uf === uf).cost : 1;
}

function factorsOf(label) {
  const [vf, uf] = label.split("x").map(Number);
  return { vf, uf };
}

const isNear = (predicted, measured) => Math.abs(Math.log(predicted / measured)) <= Math.log(1.5);

/** Gives the verdicts of the vectorized loops. */
async function buildOurs(asRead, path, kind, options, costs = `${path}.no-costs`) {
  process.env.LANEBOOK_COSTS = costs;
  const module = cloneOp(asRead);
  const { remarks } = optimizeInPlace(module, options);
  writeFileSync(path, await emitBinary(module, kind));
  return remarks.loops.filter((verdict) => verdict.vectorized);
}

async function measure(target, source, folder, sweep, { data, costs }) {
  const { kind, flags, peers, harness } = setups[target];
  const pathOf = (label) => join(folder, `${label}.${kind}`);
  for (const [label, [compiler, ...own]] of Object.entries(peers)) {
    await run(compiler, [...exact, source, ...flags, ...own, "-o", pathOf(label)]);
  }
  const { module } = await read({ name: source, text: readFileSync(source, "utf8") }, "c");
  const verdicts = await buildOurs(module, pathOf("lanebook"), kind, { target });
  const calibrated = costs && (await buildOurs(module, pathOf("calibrated"), kind, { target }, costs));
  for (const label of sweep) await buildOurs(module, pathOf(label), kind, { target, ...factorsOf(label) });
  const [program, ...script] = await harness(folder);
  const builds = [...Object.keys(peers), "lanebook", ...(costs ? ["calibrated"] : []), ...sweep].map(
    (label) => `${label}=${pathOf(label)}`,
  );
  const { stdout } = spawnSync(program, [...script, ...(data ? ["-d", data] : []), source, ...builds], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const planOf = (name) => verdicts.filter((verdict) => verdict.function === name).map(({ vf, uf }) => `${vf}x${uf}`);
  const predictions = (name) => ({
    lanebook: predictedSpeedup(verdicts, name),
    ...(calibrated && { calibrated: predictedSpeedup(calibrated, name) }),
  });
  return tsvParse(stdout).map((row) => ({
    ...row,
    plan: planOf(row.kernel).join() || "-",
    predicted: predictions(row.kernel),
  }));
}

function report(target, rows, sweep) {
  const over = (peer) => geometricMean(rows.map((row) => peer(row) / row.lanebook)).toFixed(2);
  const table = rows.map(({ predicted: _, ...row }) => ({ ...row, "vs clang": (row.clang / row.lanebook).toFixed(2) }));
  for (const cells of [Object.keys(table[0]), ...table.map(Object.values)]) {
    console.log(cells.map((cell, column) => (column === 0 ? cell.padEnd(24) : cell.padStart(11))).join(""));
  }
  const means = [`${over((row) => row.scalar)}x scalar`, `${over((row) => row.clang)}x clang`];
  if ("gcc" in rows[0])
    means.push(`${over((row) => Math.min(row.clang, Number(row.gcc) || Infinity))}x the better of clang and gcc`);
  console.log(`${target}, in ns per call; geometric means: ${means.join(", ")}`);
  const ours = Object.keys(rows[0].predicted);
  for (const build of ours) {
    const best = (row) => Math.min(...[...ours, ...sweep].map((label) => row[label]));
    const ofSweep = geometricMean(rows.map((row) => best(row) / row[build])).toFixed(3);
    // As in `%sweep`, a prediction is against our own scalar code, where the sweep has that.
    const measured = (row) => (row["1x1"] ?? row.scalar) / row[build];
    const hits = rows.filter((row) => isNear(row.predicted[build], measured(row)));
    const near = `the cost model's speedup is within 1.5x for ${hits.length} of ${rows.length}`;
    console.log(`${build}: ${sweep.length > 0 ? `${ofSweep}x the best of the sweep; ` : ""}${near}`);
  }
  console.log();
}

/** A kernel that cannot be simulated counts as a miss. */
async function reportSimulation(rows, kernels, sweep, costs) {
  process.env.LANEBOOK_COSTS = costs;
  const { machine } = hostTarget().cpu;
  if (!machine) throw new Error(`${costs} has no costs of machine code`);
  const cyclesOf = async (label) => {
    // Each is the code that was timed, and only the chosen build has the stored costs.
    process.env.LANEBOOK_COSTS = label === "calibrated" ? costs : `${costs}.none`;
    const options = label === "calibrated" ? {} : factorsOf(label);
    const cycles = [];
    for (const { kernel } of rows) cycles.push(await simulatedCycles(kernels.get(kernel), kernel, options, machine));
    return cycles;
  };
  const scalar = await cyclesOf("1x1");
  for (const label of ["calibrated", ...sweep.filter((each) => each !== "1x1")]) {
    const cycles = await cyclesOf(label);
    const misses = rows.filter((row, at) => !isNear(scalar[at] / cycles[at], row["1x1"] / row[label]));
    const near = `within 1.5x for ${rows.length - misses.length} of ${rows.length}`;
    console.log(
      `${label}: the simulated speedup is ${near}. Misses: ${misses.map(({ kernel }) => kernel).join(" ") || "none"}`,
    );
  }
}

const text = { type: "string" };
const { values, positionals } = parseArgs({
  options: {
    target: text,
    file: text,
    sweep: text,
    data: text,
    costs: text,
    simulate: { type: "boolean" },
    keep: text,
  },
  allowPositionals: true,
});
if (values.target && !(values.target in setups)) throw new Error("the target is wasm or native");
if (![undefined, "fresh", "on", "off"].includes(values.data)) throw new Error("the data is fresh, on or off");
if (values.simulate && !(values.target === "native" && values.costs && /all|\b1x1/.test(values.sweep)))
  throw new Error("--simulate needs --target native, --costs, and 1x1 in --sweep");
const kernels = chooseKernels(readFileSync(values.file ?? here("kernels.c"), "utf8"), positionals);

const folder = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), "lanebook-bench-"));
try {
  mkdirSync(folder, { recursive: true });
  const source = join(folder, "chosen-kernels.c");
  writeFileSync(source, kernels.text);
  for (const target of values.target ? [values.target] : Object.keys(setups)) {
    const sweep = (values.sweep === "all" ? setups[target].sweep : values.sweep)?.split(",") ?? [];
    const rows = await measure(target, source, folder, sweep, values);
    if (rows.length < kernels.alone.size)
      throw new Error(`only ${rows.length} of ${kernels.alone.size} kernels ran on ${target}`);
    report(target, rows, sweep);
    if (values.simulate) await reportSimulation(rows, kernels.alone, sweep, values.costs);
    if (rows.some((row) => ["lanebook", ...sweep].some((label) => !(row[label] > 0)))) process.exitCode = 1;
  }
} finally {
  if (!values.keep) rmSync(folder, { recursive: true });
}
