/** One output of each kind, for the tests in Node and in browsers. */
import { readFileSync } from "node:fs";
import {
  benchView,
  cfgView,
  gepView,
  hintsView,
  lanesView,
  listingView,
  loopsView,
  passesView,
  regionsView,
  sweepView,
  tableView,
  vplanView,
} from "../../kernel/views/index.js";
import { compileInterpreter } from "../../src/backends/interpreter/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { definedFunctions } from "../../src/ir/symbols.js";
import { i32 } from "../../src/ir/types.js";
import { runPasses } from "../../src/passes/driver.js";
import { lowerAffine } from "../../src/passes/lower/lower-affine.js";
import { lowerScf } from "../../src/passes/lower/lower-scf.js";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";

export function readSource(path) {
  return { name: path.split("/").at(-1), text: readFileSync(new URL(path, import.meta.url), "utf8") };
}

/** The MIME type and the payload of a bundle. */
export function payloadOf(bundle) {
  return Object.entries(bundle).find(([type]) => type.startsWith("application/vnd.lanebook."));
}

const smooth = {
  name: "smooth.c",
  text: `void smooth(float *a, float *b, int n) {
  for (int i = 1; i < n; i++) {
    a[i] = a[i - 1] + b[i];
    float kept = a[i] * 2;
    log_value(kept);
    b[i + 2] = kept;
  }
}`,
};
const at = (line, column) => ({ source: smooth, line, column });
const access = (text, line, column) => ({ kind: text.split(" ")[0], text, location: at(line, column) });
const [storeA, loadA] = [access("store to a", 3, 5), access("load from a", 3, 12)];
const [storeB, loadB] = [access("store to b", 6, 5), access("load from b", 3, 23)];

export const blockedLoop = {
  id: 0,
  function: "smooth",
  name: "smooth",
  location: at(2, 3),
  vectorized: false,
  vf: 1,
  uf: 1,
  runtimeChecks: 0,
  reordersFloats: false,
  conditions: [],
  unexamined: [],
  copies: [],
  host: "smooth",
  remedy: { advice: "define log_value in this cell", gain: 2.5 },
  sourceHints: [
    { name: "distribute.enable", value: true },
    { name: "lanebook.dropped.pipeline.disable", value: true },
    {
      name: "distribute.followup_all",
      followup: [
        { name: "vectorize.width", value: 4 },
        { name: "vectorize.followup_all", followup: [{ name: "isvectorized" }, { name: "unroll.count", value: 2 }] },
      ],
    },
  ],
  hints: [
    { name: "distribute.enable", value: true, fate: "applied" },
    {
      name: "vectorize.width",
      value: 4,
      fate: "refused",
      reason: "each iteration reads what the one before it stored",
    },
    { name: "unroll.count", value: 2, fate: "superseded", reason: "it follows a transform that was refused" },
    { name: "pipeline.disable", fate: "superseded", reason: "clang dropped it" },
  ],
  blockers: [
    {
      code: "dependence",
      message: "a[i - 1] reads what the last iteration stored",
      location: storeA.location,
      other: loadA.location,
    },
    {
      code: "call",
      message: "log_value has no body",
      location: at(5, 5),
      consequences: [{ code: "dependence", message: "it may change b", location: at(6, 5) }],
    },
    { code: "dependence", message: "b is read two iterations later", location: storeB.location, other: loadB.location },
  ],
  pairs: [
    { first: loadB, second: storeB, status: "safe", distance: 2, reason: "no closer than the width" },
    { first: loadA, second: storeA, status: "blocking", distance: 1, reason: "the load sees the last store" },
    { first: storeA, second: storeB, status: "checked", reason: "a and b may overlap" },
    { first: loadA, second: storeB, status: "promised", reason: "both are in the loop's scope" },
  ],
};

const record = {
  cpu: "Some CPU",
  node: "20.19",
  lanebook: "0.1.0",
  target: "wasm",
  pipeline: ["inline", "vectorize"],
  seeds: { a: 1 },
  irHash: "0f3a",
};

function timing(median, speedup) {
  const ratio = speedup && { value: speedup, low: speedup * 0.95, high: speedup * 1.05, withinNoise: speedup < 1.05 };
  return { median, q1: median * 0.96, q3: median * 1.07, ratio };
}

function planFrames() {
  const dump = readSource("./masked-sum.txt");
  const [before] = parsePlans({ ...dump, text: dump.text.replace(/.*WIDEN store.*\n/, "") });
  const [plan] = parsePlans(dump);
  return [
    { title: "before", plan: before },
    { title: "after", plan, previous: before },
  ];
}

export function functionOf(source) {
  return definedFunctions((source.name.endsWith(".ll") ? parseLlvm : parseMlir)(source))[0];
}

export const nest = {
  name: "nest.mlir",
  text: `func.func @nest(%a: memref<?x8xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> (i32) {
    %row = scf.for %j = %c0 to %c8 step %c1 iter_args(%part = %sum) -> (i32) {
      %x = memref.load %a[%i, %j] : memref<?x8xi32>
      %inside = arith.cmpi ult, %j, %c8 : index
      %next = scf.if %inside -> (i32) {
        %0 = arith.addi %part, %x : i32
        scf.yield %0 : i32
      } else {
        scf.yield %part : i32
      }
      scf.yield %next : i32
    }
    scf.yield %row : i32
  }
  return %total : i32
}`,
};

const path = {
  name: "path.ll",
  text: `%Cell = type { i32, [4 x float], double }
declare ptr @llvm.structured.gep.p0(ptr, ...)
define void @path(ptr %grid, i64 %i) {
  %weight = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([0 x %Cell]) %grid, i64 %i, i32 1, i32 3)
  %beyond = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Cell) %grid, i32 1, i32 4)
  ret void
}`,
};

/** A function of `count` blocks: loops of ten, each with a diamond and an inner loop. */
export function manyBlocksText(count) {
  const jumps = [[1], [2, 10], [3, 4], [5], [5], [6], [7], [6, 8], [9], [1]];
  const blocks = Array.from({ length: count }, (_, index) => {
    const [first, second] = jumps[index % 10].map((target) => `^b${index - (index % 10) + target}`);
    const branch = second ? `cf.cond_br %c, ${first}, ${second}` : `cf.br ${first}`;
    return `^b${index}:\n  %v${index} = arith.addi %x, %x : i32\n  ${branch}\n`;
  });
  return `func.func @many(%c: i1, %x: i32) {\n  cf.br ^b0\n${blocks.join("")}^b${count}:\n  return\n}`;
}

export function manyBlocks(count) {
  return functionOf({ name: "many.mlir", text: manyBlocksText(count) });
}

async function runNest(module, watchers) {
  const rows = { buffer: new ArrayBuffer(200 * 8 * 4), byteOffset: 0, element: i32, shape: [200, 8] };
  (await compileInterpreter(module, watchers)).call("nest", [rows, 200n]);
}

function passesOnNest() {
  const input = parseMlir(nest);
  const { passes } = runPasses(cloneOp(input), [lowerAffine, lowerScf], { target: targets.wasm, snapshots: true });
  return passesView("nest", input, passes);
}

const active = [true, false, true, true];

export const samples = {
  listing: () => listingView({ title: "smooth.c", language: "c", text: smooth.text }),
  table: () =>
    tableView({
      title: "@sum(a)",
      columns: ["name", "value", "iterations"],
      rows: [
        ["result", "2.5", 1024],
        ["a", "[1, 2, 3]", Number.NaN],
      ],
      notes: ["on wasm"],
    }),
  verdicts: () =>
    loopsView("verdicts", [
      { ...blockedLoop, vectorized: true, vf: 4, uf: 2, runtimeChecks: 1, hints: [] },
      blockedLoop,
    ]),
  why: () => loopsView("why", [blockedLoop]),
  deps: () => loopsView("deps", [blockedLoop]),
  cfg: () => cfgView(functionOf(nest), { language: "mlir", run: runNest }),
  julia: () => cfgView(functionOf(readSource("../cases/julia/clamp_checked.ll")), { language: "llvm" }),
  regions: () => regionsView(functionOf(nest), { analysis: "ranges" }),
  gep: () => gepView(functionOf(path)),
  passes: passesOnNest,
  hints: () => hintsView(blockedLoop),
  vplan: () => vplanView("masked sum", planFrames(), { selected: 1 }),
  bench: () =>
    benchView({
      title: "@saxpy(2, x, y)",
      record,
      elements: 4096,
      bytes: 49152,
      rows: [
        { backend: "wasm", variant: "scalar", verdict: "" },
        { backend: "wasm", variant: "lanebook", verdict: "VF 4 × UF 2" },
        { backend: "native", variant: "scalar", verdict: "" },
        { backend: "native", variant: "lanebook", verdict: "VF 8 × UF 4" },
        { backend: "native", variant: "clang", verdict: "" },
      ],
      timings: [timing(4000), timing(1000, 4), timing(2400), timing(300, 8), timing(2380, 1.01)],
      notes: [],
    }),
  sweep: () =>
    sweepView({
      title: "@saxpy(2, x, y)",
      record,
      backend: "wasm",
      axis: "vf",
      points: [1, 2].flatMap((uf) =>
        [2, 4, 8].map((x) => ({
          x,
          series: `uf ${uf}`,
          elements: 4096,
          predicted: Math.min(x, 4) + uf / 4,
          chosen: x === 4 && uf === 2,
        })),
      ),
      timings: [1.8, 3.4, 3.6, 2.1, 3.9, 3.8].map((speedup) => timing(4000 / speedup, speedup)),
      notes: [],
    }),
  lanes: () =>
    lanesView({
      title: "iteration 0",
      lanes: 4,
      rows: [
        { text: "ir<%limit>", form: "uniform", values: ["3"] },
        { text: "ir<%at> = getelementptr ir<%a>, vp<%4>", form: "scalar", values: ["a + 0"], line: 3 },
        { text: "ir<%x> = load ir<%at>", form: "vector", values: ["8", "0", "5", "250"], line: 3 },
        { text: "ir<%big> = icmp sgt ir<%x>, ir<%limit>", form: "mask", values: active.map(String), line: 4 },
        {
          text: "ir<%share> = sdiv ir<1000>, ir<%x>",
          form: "vector",
          values: ["125", "", "200", "4"],
          active,
          line: 5,
        },
      ],
      notes: [],
    }),
};

/** A grid that is wider than a window. The value in lane N is `0.1234567` and N in two digits. */
export function wideLanes(lanes) {
  const values = Array.from({ length: lanes }, (_, lane) => `0.1234567${String(lane).padStart(2, "0")}`);
  const rows = [
    { text: "CLONE ir<%address> = getelementptr inbounds ir<%samples>, vp<%index>", form: "scalar", values: ["+0"] },
    { text: "WIDEN ir<%x> = load ir<%address>", form: "vector", values, line: 3 },
  ];
  return { title: "iteration 0", lanes, rows, notes: [] };
}
