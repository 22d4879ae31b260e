import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { accessGroups, isScoped, loopHints, setLoopHints } from "../../../src/dialects/loop-attributes.js";
import { allDefinitions } from "../../../src/ir/definition.js";
import { parseMlir, printMlir, printMlirLines, splitMlir } from "../../../src/syntax/mlir/index.js";
import { fuzzMlir } from "../../fuzz/mlir.js";
import { testWith } from "../../support/tools.js";
import { generic, read, reprint, samples } from "./support.js";

const find = (module, name) => module.nested().find((op) => op.name === name);

for (const { name, text } of samples) {
  test(`${name} prints as text that reads back the same`, () => {
    const printed = reprint(text);
    assert.fixture(reprint(printed), printed);
  });

  test(`${name} reads the same with CRLF, tabs, a non-ASCII comment and no final newline`, () => {
    const saved = `// größe ≤ 4 😀\n${text}`
      .replace(/^ {2}(?=%|func)/gm, "\t")
      .trimEnd()
      .replaceAll("\n", "\r\n");
    assert.fixture(reprint(saved), reprint(text));
  });

  testWith(["mlir-opt"], `${name} is the same module to mlir-opt, from custom and from generic syntax`, () => {
    const expected = generic(text);
    assert.fixture(generic(reprint(text)), expected);
    const custom = reprint(expected);
    assert.not.match(custom, /"(func|scf|cf|memref|vector|tensor)\.[\w.]+"\(/);
    assert.fixture(generic(custom), expected);
  });
}

test("the samples use every op of the structural dialects", () => {
  const used = new Set(
    samples.flatMap(({ text }) =>
      read(text)
        .nested()
        .map((op) => op.name),
    ),
  );
  const names = allDefinitions().map((definition) => definition.name);
  const structural = names.filter((name) => /^(builtin|func|cf|scf|affine|memref|vector|tensor)\./.test(name));
  assert.equal(
    structural.filter((name) => !used.has(name)),
    [],
  );
});

test("the region cases read, but for the one with the old terminator", () => {
  const folder = new URL("../../cases/", import.meta.url);
  for (const name of readdirSync(folder).filter((file) => /^region-.*\.mlir$/.test(file))) {
    const readAll = () =>
      splitMlir({ name, text: readFileSync(new URL(name, folder), "utf8") }).map((part) => parseMlir(part));
    if (name !== "region-old-terminator.mlir") assert.ok(readAll().length > 0);
    else assert.throws(readAll, /:7:3: error: 'scf.parallel' op expects body to terminate with 'scf.reduce'/);
  }
});

test("constants have the values that their text says", () => {
  const valuesOf = (text) => {
    const attribute = read(`module attributes {demo.x = ${text}} {}`).attributes.get("demo.x");
    return (attribute.elements ?? [attribute]).map(({ value }) => value);
  };
  assert.equal(valuesOf("255 : i8"), [-1n]);
  assert.equal(valuesOf("255 : ui8"), [255n]);
  assert.equal(valuesOf("0.1 : f32"), [Math.fround(0.1)]);
  assert.equal(valuesOf("0xFC00 : f16"), [-Infinity]);
  assert.equal(valuesOf("dense<[[1, 2], [3, 4]]> : vector<2x2xi8>"), [1n, 2n, 3n, 4n]);
  assert.equal(valuesOf('dense<"0x0000803F000000C0"> : vector<2xf32>'), [1, -2]);
  assert.equal(valuesOf('dense<"0x05"> : vector<3xi1>'), [-1n, 0n, -1n]);
});

test("names are kept, and made unique and valid", () => {
  const module = read(`func.func @größe(%länge: index, %b: index, %c: index, %d: index, %0: index) {
    scf.for %i = %b to %b step %b {}
    scf.for %i = %b to %b step %b {}
    %i_1 = vector.vscale
    cf.br ^exit
  ^exit:
    return
  }`);
  const [, b, c, d] = module.body.first.body.args;
  [b.name, c.name, d.name] = ["2nd value", undefined, "0"];
  const printed = printMlir(module);
  assert.match(printed, '@"gr\\C3\\B6\\C3\\9Fe"(%l_nge: index, %_2nd_value: index, %1: index, %0: index, %2: index)');
  assert.match(printed, /for %i = .*for %i_2 = .*%i_1 = vector.vscale.*\^exit:/s);
  assert.fixture(reprint(printed), printed);
});

test("an op is located where it stands, whatever its loc says", () => {
  const { line, column } = find(read('\n\n\t%s = vector.vscale loc("other.c":9:9)'), "vector.vscale").location;
  assert.equal([line, column], [3, 7]);
});

test("the parts of a split file keep their line numbers", () => {
  const parts = splitMlir({
    name: "in.mlir",
    text: "module {}\r\n// -----\r\n// ------ no marker\r\n// -----\r\n\r\nnonsense",
  });
  assert.is(parts.length, 3);
  assert.throws(() => parseMlir(parts[2]), /^in.mlir:6:1: error/);
});

test("a listing says which op or block each line starts", () => {
  const fn = read("func.func @f(%c: i1) { scf.if %c {} cf.br ^end ^end: return }").body.first;
  const { lines, nameOf } = printMlirLines(fn);
  assert.is(`${lines.map(({ text }) => text).join("\n")}\n`, printMlir(fn));
  const shown = lines.map(({ op, block }) => op?.name ?? block?.name);
  assert.equal(shown, ["func.func", "scf.if", undefined, "cf.br", "end", "func.return", undefined]);
  assert.is(nameOf(fn.body.args[0]), "%c");
});

const loopWith = (attributes, body = "") =>
  `func.func @f(%n: index, %m: memref<f32>) { scf.for %i = %n to %n step %n { ${body} } {${attributes}} return }`;

test("a loop annotation gives hints under LLVM's names, also through aliases", () => {
  const module = read(`#unroll = #llvm.loop_unroll<disable = false, count = 2 : i32>
    #after = #llvm.loop_annotation<unroll = #unroll, isVectorized = true>
    ${loopWith("loop_annotation = #llvm.loop_annotation<vectorize = <disable = false, width = 8 : i32, followupAll = #after>, mustProgress = true>")}`);
  const followup = [{ name: "unroll.enable" }, { name: "unroll.count", value: 2 }, { name: "isvectorized", value: 1 }];
  const expected = [
    { name: "vectorize.enable", value: true },
    { name: "vectorize.width", value: 8 },
    { name: "vectorize.followup_all", followup },
    { name: "mustprogress" },
  ];
  assert.equal(loopHints(find(module, "scf.for")), expected);
  assert.equal(loopHints(find(read(printMlir(module)), "scf.for")), expected);
});

const spellableHints = [
  { name: "disable_nonforced" },
  { name: "vectorize.enable", value: false },
  { name: "vectorize.predicate.enable", value: true },
  { name: "interleave.count", value: 4 },
  { name: "unroll.disable" },
  { name: "unroll.runtime.disable" },
  { name: "unroll_and_jam.followup_inner", followup: [{ name: "unroll.full" }] },
  { name: "distribute.enable", value: true },
  { name: "pipeline.initiationinterval", value: 3 },
];
const otherHints = [
  { name: "unroll.enable" },
  { name: "interleave.count", value: 2 },
  { name: "isvectorized" },
  { name: "julia.simdloop" },
  { name: "align", value: 16 },
  { name: 'made "up"', value: false },
  { name: "vectorize.width", value: 2 ** 40 },
  { name: "vectorize.followup_all", followup: [{ name: "isvectorized" }, { name: "unroll.count", value: 2 }] },
];

function printedWith(hints) {
  const module = read(loopWith(""));
  setLoopHints(find(module, "scf.for"), hints);
  return printMlir(module);
}

test("any hints read back, and those that MLIR can spell need no attribute of ours", () => {
  const hints = [...spellableHints, ...otherHints];
  assert.equal(loopHints(find(read(printedWith(hints)), "scf.for")), hints);
  assert.not.match(printedWith(spellableHints), "lanebook.hints");
});

testWith(["mlir-opt"], "any hints pass through mlir-opt", () => {
  const sorted = (hints) => hints.map((hint) => JSON.stringify(hint)).sort();
  const hints = [...spellableHints, ...otherHints];
  assert.equal(sorted(loopHints(find(read(generic(printedWith(hints))), "scf.for"))), sorted(hints));
});

test("LLVM's access groups become groups that no numbered group is confused with", () => {
  const loads = ["access_groups = [#listed]", "access_groups = [#other]", "lanebook.groups = array<i64: 1>"];
  const module = read(`#listed = #llvm.access_group<id = distinct[1]<>>
    #other = #llvm.access_group<id = distinct[0]<>>
    ${loopWith(
      "loop_annotation = #llvm.loop_annotation<parallelAccesses = #listed, <id = distinct[7]<>>>",
      loads.map((groups) => `memref.load %m[] {${groups}} : memref<f32>`).join("\n"),
    )}`);
  const loop = find(read(printMlir(module)), "scf.for");
  const accesses = loop.body.ops().slice(0, 3);
  assert.equal(
    accesses.map((access) => isScoped(access, loop)),
    [true, false, false],
  );
  assert.is(new Set(accesses.flatMap(accessGroups)).size, 3);
  assert.equal(loopHints(loop), []);
});

test("a long chain of ops and of blocks needs no deep stack", () => {
  const step = (_, n) =>
    `^b${n}(%v${n}: index):\n%w${n} = affine.apply #next(%v${n})\ncf.br ^b${n + 1}(%w${n} : index)`;
  const blocks = Array.from({ length: 10_000 }, step).join("\n");
  const printed = reprint(`#next = affine_map<(i) -> (i + 1)>
    func.func @f(%x: index) { cf.br ^b0(%x : index)\n${blocks}\n^b10000(%y: index): return }`);
  assert.match(printed, "cf.br ^b10000(%w9999 : index)");
});

test("mutated input is read, or refused with a location", () => {
  const { accepted, refused, failures } = fuzzMlir({ count: 800 });
  assert.equal(
    failures.map(({ seed, error }) => `seed ${seed}: ${error.stack}`),
    [],
  );
  assert.ok(accepted > 80 && refused > 80, "the mutants should be of both kinds");
});

test.run();
