/**
 * Runs each file under `test/files`: its RUN line names passes, CHECK lines match the result, and EXEC lines run before
 * and after the passes on every backend. `docs/lowering.md` has the syntax. LANEBOOK_FILES=PART runs some of them.
 */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileInterpreter } from "../src/backends/interpreter/index.js";
import { compileNative } from "../src/backends/native/index.js";
import { compileWasm } from "../src/backends/wasm/index.js";
import { cloneOp } from "../src/ir/clone.js";
import { lowerForBackend } from "../src/passes/backend-pipeline.js";
import { runPasses } from "../src/passes/driver.js";
import { expandLanes } from "../src/passes/lower/expand.js";
import { defaultPipeline, findPass } from "../src/passes/pipeline.js";
import { findFunction } from "../src/runtime/signature.js";
import { parseLlvm, printLlvm } from "../src/syntax/llvm/index.js";
import { parseMlir, printMlir } from "../src/syntax/mlir/index.js";
import { targets } from "../src/targets/index.js";
import { checkObservation, observe, parseCall } from "./support/file-calls.js";
import { failedCheck } from "./support/file-checks.js";
import { Linker } from "./support/link.js";
import { findTool, testWith } from "./support/tools.js";

const text = { type: "string" };
const flags = { vf: text, uf: text, target: text, "alias-checks": text, emit: text, remarks: { type: "boolean" } };

function readDirectives(source) {
  return source.text.split("\n").flatMap((line, at) => {
    const [, kind, rest] = line.match(/^\s*(?:\/\/|;) *([A-Z-]+): *(.*?)\s*$/) ?? [];
    if (!/^(RUN|CHECK|EXEC|REFUSE)/.test(kind)) return [];
    assert.match(kind, /^(RUN|CHECK(-NEXT|-NOT|-LABEL)?|EXEC|REFUSE)$/, `${source.name}:${at + 1}: unknown ${kind}`);
    return [{ kind, text: rest, line: at + 1 }];
  });
}

function passesNamed(name) {
  if (name === "default" || name === "none") return name === "none" ? [] : defaultPipeline;
  return findPass(name) ?? assert.unreachable(`there is no pass ${name}`);
}

function describeVerdict({ function: name, location, vectorized, vf, uf, runtimeChecks, blockers }) {
  const outcome = vectorized
    ? `vectorized vf=${vf} uf=${uf} checks=${runtimeChecks}`
    : `scalar ${blockers.map((blocker) => blocker.code).join(" ")}`;
  return `loop @${name}:${location.line} ${outcome}`;
}

function lowered(module, backend, options, entries) {
  const copy = cloneOp(module);
  lowerForBackend(copy, backend, { ...options, entries });
  return copy;
}

/** As it is printed for users. The stages that run keep their lane ops. */
function withoutLaneOps(module, options) {
  const copy = cloneOp(module);
  runPasses(copy, [expandLanes], options);
  return copy;
}

function prepare(path) {
  const source = { name: path, text: readFileSync(path, "utf8") };
  const directives = readDirectives(source);
  const ofKind = (prefix) => directives.filter(({ kind }) => kind.startsWith(prefix));
  assert.is(ofKind("RUN").length, 1, "a file has one RUN line");
  assert.ok(directives.length > 1, "a file checks something");
  const args = ofKind("RUN")[0].text.split(/[ ,]+/);
  const { values, positionals } = parseArgs({ args, options: flags, allowPositionals: true });
  const options = {
    target: targets[values.target ?? "wasm"],
    vf: values.vf && Number(values.vf),
    uf: values.uf && Number(values.uf),
    aliasChecks: values["alias-checks"],
    verifyEach: true,
  };

  const before = path.endsWith(".ll") ? parseLlvm(source) : parseMlir(source);
  const after = cloneOp(before);
  const { remarks } = runPasses(after, positionals.flatMap(passesNamed), options);
  const language = values.emit ?? "mlir";
  const printed =
    language === "llvm" ? printLlvm(lowered(after, "llvm", options)) : printMlir(withoutLaneOps(after, options));
  const notes = [
    ...remarks.loops.map(describeVerdict),
    ...remarks.all.map(({ kind, code, message }) => `remark ${kind} ${code}: ${message}`),
  ];
  const calls = ofKind("EXEC").map(({ text }) => parseCall(text, (name) => findFunction(before, name)));
  const entries = [...new Set(calls.map((call) => call.name))];
  return {
    path,
    language,
    printed,
    output: values.remarks ? [...notes, printed].join("\n") : printed,
    checks: ofKind("CHECK"),
    refusals: ofKind("REFUSE"),
    calls,
    references: [],
    lower: (stage, backend, names = entries) => lowered(stage === "before" ? before : after, backend, options, names),
  };
}

let printedSoFar = "";
const runOptions = { write: (text) => (printedSoFar += text) };

function takeOutput() {
  const taken = printedSoFar;
  printedSoFar = "";
  return taken;
}

/** The first run of a file, on the interpreter before the passes, is the reference for the others. */
function runCalls(file, label, invoke) {
  file.calls.forEach((call, at) => {
    const observed = observe(call, invoke, takeOutput);
    file.references[at] ??= observed;
    checkObservation(call, observed, file.references[at], `${file.path}, ${label}`);
  });
}

const stages = ["before", "after"];
const files = [];

async function testFile(path) {
  const file = prepare(path);
  const failed = failedCheck(file.checks, file.output);
  if (failed) console.log(`\n${path} gives:\n${file.output}`);
  if (failed) assert.unreachable(`${path}:${failed.line}: ${failed.kind}: ${failed.text}`);
  for (const { text } of file.refusals) {
    const [, entry, message] = text.match(/^@(\S+) +(.*)$/);
    assert.throws(
      () => file.lower("after", "wasm", [entry]),
      (error) => error.message.includes(message),
      text,
    );
  }
  for (const [backend, compile] of file.calls.length > 0
    ? Object.entries({ interp: compileInterpreter, wasm: compileWasm })
    : []) {
    for (const stage of stages) {
      const program = await compile(file.lower(stage, backend), runOptions);
      runCalls(file, `${backend} ${stage} the passes`, (name, args) => program.call(name, args));
      program.dispose();
    }
  }
  files.push(file);
}

const paths = readdirSync("test/files", { recursive: true }).map((name) => join("test/files", name));
for (const path of paths.filter((name) => /\.(mlir|ll)$/.test(name)).sort()) {
  if (path.includes(process.env.LANEBOOK_FILES ?? "")) test(path, () => testFile(path));
}

testWith(["clang"], "EXEC lines hold natively", async () => {
  const linker = new Linker();
  const runs = files
    .filter((file) => file.calls.length > 0)
    .flatMap((file) => stages.map((stage) => ({ file, stage, ...linker.add(file.lower(stage, "native")) })));
  for (const batch of linker.batches) {
    const program = await compileNative(batch, runOptions);
    for (const { file, stage, prefix } of runs.filter((run) => run.batch === batch)) {
      runCalls(file, `native ${stage} the passes`, (name, args) => program.call(prefix + name, args));
    }
    program.dispose();
  }
});

function runTool(tool, args, input) {
  const { status, stderr } = spawnSync(findTool(tool), args, {
    input,
    encoding: "utf8",
    stdio: ["pipe", "ignore", "pipe"],
  });
  return status === 0 ? "" : stderr;
}

testWith(["mlir-opt"], "what the passes leave is valid MLIR", () => {
  const check = (input) => runTool("mlir-opt", ["--allow-unregistered-dialect", "--split-input-file"], input);
  const printed = files.filter((file) => file.language === "mlir");
  if (check(printed.map((file) => file.printed).join("\n// -----\n")) === "") return;
  assert.unreachable(printed.map((file) => check(file.printed).replaceAll("<stdin>", `after ${file.path}`)).join(""));
});

testWith(["opt"], "what the passes leave is valid LLVM IR", () => {
  for (const file of files.filter(({ language }) => language === "llvm")) {
    assert.is(runTool("opt", ["-disable-output"], file.printed), "", file.path);
  }
});

test("checks fail when they should", () => {
  const verdict = (...lines) => {
    const checks = lines.map((line) => ({ kind: line.split(": ")[0], text: line.split(": ")[1] }));
    return failedCheck(checks, "f {\n  a  1\n  b\n}\ng {\n  c\n}")?.text;
  };
  assert.is(verdict("CHECK: a {{\\d}}", "CHECK-NEXT: b", "CHECK-NOT: a", "CHECK: c"), undefined);
  assert.is(verdict("CHECK: b", "CHECK: a"), "a");
  assert.is(verdict("CHECK: f", "CHECK-NEXT: b"), "b");
  assert.is(verdict("CHECK: f", "CHECK-NOT: b", "CHECK: c"), "b");
  assert.is(verdict("CHECK-LABEL: f", "CHECK: c", "CHECK-LABEL: g"), "c");
  assert.is(verdict("CHECK-LABEL: f", "CHECK-NOT: c", "CHECK-LABEL: g", "CHECK: c"), undefined);
});

test.run();
