import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { withBranches } from "../../kernel/views/blocks.js";
import { cfgView, listingView, planRecordView, vplanView } from "../../kernel/views/index.js";
import { columnPlacement } from "../../kernel/views/layout/column.js";
import { Graph } from "../../kernel/views/layout/graph.js";
import { layeredPlacement } from "../../kernel/views/layout/layered.js";
import { replay } from "../../renderers/draw/passes.js";
import { fold, foldedAtFirst } from "../../renderers/graph/fold.js";
import { lanebookLanguage } from "../../renderers/highlight/language.js";
import { tokenize } from "../../renderers/highlight/tokens.js";
import { wrap } from "../../renderers/metrics.js";
import { graphPayload } from "../../renderers/payloads/graph.js";
import { asmPayload, profilePayload } from "../../renderers/payloads/machine-code.js";
import { benchPayload, lanesPayload, rooflinePayload, sweepPayload } from "../../renderers/payloads/measurements.js";
import { mimeType, payloadKinds } from "../../renderers/payloads/mime.js";
import { passesPayload } from "../../renderers/payloads/passes.js";
import { diffPayload, listingPayload, loopsPayload, tablePayload } from "../../renderers/payloads/text.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { enclosingModule } from "../../src/ir/symbols.js";
import { printMlir } from "../../src/syntax/mlir/index.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { testWith } from "../support/tools.js";
import { releasedOutputs } from "./released.js";
import { functionOf, manyBlocks, nest, payloadOf, readSource, samples } from "./samples.js";

const bundles = {};
for (const [name, sample] of Object.entries(samples)) bundles[name] = await sample();

const AWKWARD = 'EMIT ir<%"</text>&\u0001"> = add ir<1>, ir<2>\nEMIT branch-on-cond ir<%"</text>&\u0001">';
bundles.awkward = await vplanView('<a href="x">\ud800', [
  { title: "", plan: parsePlans({ name: "", text: AWKWARD })[0] },
]);

function layoutOf(bundle) {
  const [, { frames, selected }] = payloadOf(bundle);
  return frames[selected].layout;
}

/** Each edge of a kind, as `from > to: label`. */
function edgesOf(bundle, kind) {
  const { nodes, edges } = layoutOf(bundle);
  const describe = ({ from, to, label, value }) =>
    `${nodes[from].title} > ${nodes[to].title}: ${label?.text ?? value ?? ""}`;
  return edges.filter((edge) => edge.kind === kind).map(describe);
}

const textOf = (name) => bundles[name]["text/plain"];

testWith(["xmllint"], "every SVG and HTML form is well-formed XML", () => {
  for (const bundle of Object.values(bundles)) {
    for (const input of [bundle["image/svg+xml"], bundle["text/html"]].filter(Boolean)) {
      assert.not.throws(() => execFileSync("xmllint", ["--noout", "-"], { input }));
    }
  }
});

test("static forms hold nothing that Jupyter's sanitizer removes, and refer to nothing outside", () => {
  for (const [name, bundle] of Object.entries(bundles)) {
    assert.not.match(bundle["text/html"], /<(?:svg|style|script|a)\b|var\(/, name);
    assert.not.match(bundle["image/svg+xml"] ?? "", /<(?:style|script|a)\b|var\(|url\(/, name);
    assert.is(bundle["text/html"].includes("data:image/svg+xml;base64,"), "image/svg+xml" in bundle, name);
  }
});

test("each kind of payload has a released one, and its schema keeps every field of that", () => {
  const schemas = {
    graph: graphPayload,
    passes: passesPayload,
    listing: listingPayload,
    table: tablePayload,
    loops: loopsPayload,
    bench: benchPayload,
    sweep: sweepPayload,
    lanes: lanesPayload,
    diff: diffPayload,
    asm: asmPayload,
    profile: profilePayload,
    roofline: rooflinePayload,
  };
  const released = releasedOutputs();
  for (const kind of payloadKinds) {
    const outputs = released.filter(({ type }) => type === mimeType(kind));
    assert.ok(outputs.length > 0, kind);
    for (const { payload } of outputs) assert.equal(schemas[kind].parse(payload), payload);
  }
});

test("a CFG has its loops, branches, dominators and counts", () => {
  const { nodes } = layoutOf(bundles.cfg);
  const [outer, inner] = nodes.filter((node) => node.kind === "loop");
  assert.is(nodes[inner.parent], outer);
  assert.is(edgesOf(bundles.cfg, "back").length, 2);
  assert.ok(edgesOf(bundles.cfg, "flow").some((edge) => /^\^for_header > \^for_end\S*: false: 1×$/.test(edge)));
  assert.is(nodes[nodes.at(-1).dominator].title, "^for_header");
  const noteOf = (title) => nodes.find((node) => node.title === title).note;
  assert.equal(["^for_header", "^then", "^else"].map(noteOf), ["ran 201×", "ran 1,600×", "ran 0×"]);
  assert.match(textOf("julia"), /%\S+ = load <8 x i32>, ptr/);
});

test("a CFG is in program order, whatever the order of its text", async () => {
  const text = `func.func @f(%k: i32, %c: i1) {
    cf.switch %k : i32, [default: ^left, 1: ^right, 2: ^right]
  ^exit:
    return
  ^left:
    cf.cond_br %c, ^right, ^exit
  ^right:
    cf.br ^left
  ^never:
    cf.br ^never
  }`;
  const bundle = await cfgView(functionOf({ name: "f.mlir", text }), { language: "mlir" });
  const titles = layoutOf(bundle).nodes.map(({ kind, title }) => `${kind} ${title}`);
  assert.is(titles.slice(-2).join(), "block ^exit,dead ^never");
  assert.match(titles[1], "irreducible loop");
  assert.match(bundle["text/plain"], "-> ^right (1, 2)");
});

test("a region graph has zero-trip edges, forwarded values and facts", () => {
  assert.ok(edgesOf(bundles.regions, "flow").includes("start > after scf.for: zero trips\n%zero → %total"));
  assert.ok(edgesOf(bundles.regions, "back").includes("after scf.if > body: next iteration\n%next → %part"));
  assert.ok(edgesOf(bundles.regions, "dead").includes("start > else: false"));
  assert.match(textOf("regions"), "%j: index  [0, 7]");
});

test("a plan has carried edges, masks, facts and what is new", () => {
  assert.equal(edgesOf(bundles.vplan, "carried"), [
    "EMIT > CANONICAL-INDUCTION: vp<%next>",
    "WIDEN > WIDEN-REDUCTION-PHI: ir<%total>",
  ]);
  assert.is(edgesOf(bundles.vplan, "mask").length, 3);
  const { nodes } = layoutOf(bundles.vplan);
  const holding = (text) => nodes.find((node) => node.rows?.[0]?.text.includes(text));
  assert.equal([holding("= broadcast").facts, holding("vp<%4> =").facts], [["", "S"], ["FU"]]);
  assert.equal(
    nodes.filter((node) => node.note === "new"),
    [holding("store")],
  );
});

test("the plain form of a plan has the facts when a rule for broadcasts is named", async () => {
  const [plan] = parsePlans({ name: "", text: "EMIT vp<%1> = broadcast ir<%x>\nWIDEN store ir<%p>, vp<%1>" });
  const textUnder = async (broadcastRule) =>
    (await vplanView("", [{ title: "", plan }], { broadcastRule }))["text/plain"];
  assert.match(await textUnder("lanebook"), "vp<%1>: -");
  assert.match(await textUnder("llvm"), "vp<%1>: S");
});

test("our own plan can be stepped through its transforms and widths", async () => {
  const module = enclosingModule(functionOf(readSource("../cases/vplan-uniform-select.ll")));
  const [verdict] = optimizeInPlace(module, { target: "wasm" }, { snapshots: true }).remarks.loops;
  const [, { frames, selected }] = payloadOf(await planRecordView(verdict));
  assert.equal([...new Set(frames.map((frame) => frame.group))], ["Transforms", "Result", "Widths"]);
  assert.match(frames[selected].title, "final plan");
  assert.ok(frames.at(-1).layout.nodes.some((node) => /^cost \d/.test(node.note)));
  assert.is(payloadOf(await planRecordView(verdict, { after: "build" }))[1].selected, 0);
  assert.throws(
    () => planRecordView(verdict, { after: "nothing" }),
    /no transform 'nothing'; its transforms are build/,
  );
});

test("every hint's fate is in the tree, also that of a hint which is not in the source", () => {
  assert.equal(edgesOf(bundles.hints, "step").slice(1), [
    "distribute > vectorize: distribute.followup_all",
    "vectorize > unroll: vectorize.followup_all",
    "loop at line 2 > pipeline: other outcomes",
  ]);
  assert.match(textOf("hints"), "vectorize.width 4  [✗ refused]");
  assert.not.match(textOf("hints"), "lanebook");
});

test("a structured GEP shows its path, and where it leaves an array", () => {
  assert.match(textOf("gep"), /> \[%i\] +%Cell[\s\S]*> \.1 +\[4 x float\][\s\S]*%weight points at float/);
  assert.match(textOf("gep"), /out of range[\s\S]*%beyond is poison/);
});

test("the plain forms say what the pictures say", () => {
  assert.fixture(
    textOf("table"),
    "@sum(a)\nname    value      iterations\nresult  2.5        1024\na       [1, 2, 3]  NaN\non wasm",
  );
  assert.match(textOf("verdicts"), "@smooth, smooth.c:2: vectorized, VF 4 × UF 2, 1 runtime check");
  assert.match(textOf("why"), "line 5: log_value has no body (call)\n    consequence: line 6: it may change b");
  assert.match(
    textOf("why"),
    "remedy: define log_value in this cell. A copy with that change is vectorized, for an estimated gain of 2.5x",
  );
  assert.match(textOf("deps"), "load from a (line 3) -> store to a (line 3): blocking, distance 1");
  assert.match(textOf("bench"), /wasm +lanebook +1 µs +960 ns – 1.07 µs +0.244 +4× +3.8 – 4.2 +49.2/);
  assert.match(textOf("bench"), "within noise");
  assert.match(textOf("sweep"), /4 +uf 2 .* 3.9× .* 4.5× +chosen/);
  assert.match(textOf("lanes"), /125 +\(off\) +200/);
  assert.match(textOf("passes"), /\/\/ lower-scf \+\d+ −\d+[\s\S]*\n\+ +cf.br [\s\S]*No change: lower-affine$/);
});

test("the edits of a pass give back its text", () => {
  const { lines } = replay(payloadOf(bundles.passes)[1]).at(-1);
  const text = lines.flatMap(({ sign, text }) => (sign === "-" ? [] : `${text}\n`)).join("");
  assert.fixture(text, printMlir(withBranches(functionOf(nest))));
  assert.is(lines.find((line) => line.text.includes("memref.load")).sign, " ");
});

test("a large function starts out folded, and a huge one is refused", async () => {
  const layout = layoutOf(await cfgView(manyBlocks(600), { language: "mlir" }));
  const folded = fold(layout, foldedAtFirst(layout));
  assert.is(folded.nodes.length, 2 + 2 * 60);
  assert.ok(folded.height < layout.height / 3);
  const refusal = await cfgView(manyBlocks(10_010), { language: "mlir" }).catch((error) => error.message);
  assert.match(refusal, "over the limit of 10,000 nodes");
});

/** Clusters nest at random, and edges join any two nodes. */
const graphs = fc
  .tuple(
    fc.array(fc.nat(4), { minLength: 2, maxLength: 14 }),
    fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { maxLength: 18 }),
  )
  .map(([moves, pairs]) => {
    const graph = new Graph();
    const open = [];
    const leaves = moves.map((move) => {
      if (move === 0) open.pop();
      if (move === 1) open.push(graph.add({ kind: "loop", title: "a loop with a long name", parent: open.at(-1) }));
      return graph.add({ kind: "block", title: "b".repeat(1 + move * 5), rows: [], parent: open.at(-1) });
    });
    for (const [from, to, isLabelled] of pairs) {
      const label = isLabelled ? "true" : undefined;
      graph.edges.push({ kind: "flow", from: leaves[from % leaves.length], to: leaves[to % leaves.length], label });
    }
    return graph;
  });

const overlap = ([x1, y1, w1, h1], [x2, y2, w2, h2]) => x1 < x2 + w2 && x2 < x1 + w1 && y1 < y2 + h2 && y2 < y1 + h1;
const holds = ([x1, y1, w1, h1], [x2, y2, w2 = 0, h2 = 0]) =>
  x1 - 0.5 <= x2 && y1 - 0.5 <= y2 && x2 + w2 <= x1 + w1 + 0.5 && y2 + h2 <= y1 + h1 + 0.5;

function assertTidy({ nodes, edges, width, height }) {
  const byIndex = new Map(nodes.map((node) => [node.index, node]));
  for (const node of nodes) {
    assert.ok(holds(byIndex.get(node.parent)?.box ?? [0, 0, width, height], node.box), "inside its cluster");
    const siblings = nodes.filter((other) => other !== node && other.parent === node.parent);
    assert.not.ok(
      siblings.some((other) => overlap(other.box, node.box)),
      "clear of its siblings",
    );
    if (!node.rows) assert.ok(node.box[2] > node.title.length * 6.6, "wide enough for its title");
  }
  for (const { from, to, points } of edges) {
    assert.ok(
      holds(byIndex.get(from).box, points[0]) && holds(byIndex.get(to).box, points.at(-1)),
      "an edge meets its ends",
    );
  }
}

for (const [name, place] of Object.entries({ layered: layeredPlacement, column: columnPlacement })) {
  test(`the ${name} layout is tidy, and stays so when a cluster is folded`, async () => {
    const property = fc.asyncProperty(graphs, async (graph) => {
      const { boxes, routes, ...size } = await place(graph);
      const nodes = graph.nodes.map((node, index) => ({ ...node, box: boxes[index] }));
      const edges = graph.edges.map((edge, index) => ({ ...edge, label: undefined, points: routes[index].points }));
      assertTidy(fold({ ...size, nodes, edges }, new Set()));
      for (const [index, node] of nodes.entries()) {
        if (!node.rows) assertTidy(fold({ ...size, nodes, edges }, new Set([index])));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
}

const highlighted = [
  ["mlir", "%r = arith.addf %a, %b : vector<4xf32> // sum", "value keyword value value type number type comment"],
  ["llvm", "br i1 %c, label %a, label %b, !llvm.loop !3", "keyword type value type value type value comment comment"],
  ["c", 'for (int i = 0; i%n; i++) puts("x");', "keyword type number string"],
  ["wat", "(f32x4.add (local.get $x) (v128.load offset=16))", "keyword keyword value keyword number"],
  ["asm", "\tvaddps\t32(%rdi), %ymm0 # add", "keyword number value value comment"],
  ["vplan", "WIDEN ir<%x>.1 = add vp<%3>, ir<4>", "keyword value keyword value number"],
];

for (const [language, line, kinds] of highlighted) {
  test(`highlights ${language}`, () => {
    const tokens = tokenize(line, language);
    assert.is(tokens.map((token) => token.text).join(""), line);
    assert.is(tokens.flatMap(({ kind }) => (kind === "plain" ? [] : kind)).join(" "), kinds);
    assert.match(listingView({ title: "", language, text: line })["text/html"], '<span style="color:#');
  });
}

test("text is never cut in the middle of a character", () => {
  for (const text of ["😀".repeat(40), `x${"😀".repeat(40)}`]) {
    for (const line of wrap(text, 20, 3)) assert.not.match(line, /\p{Surrogate}/u);
  }
});

test("the editor tells a command from a value, and C from IR", () => {
  const tagsOf = (cell) => {
    const tags = {};
    const enter = ({ from, to, name }) => Object.assign(tags, { [cell.slice(from, to)]: name });
    lanebookLanguage.parser.parse(cell).iterate({ enter });
    return tags;
  };
  const [ir, c] = ["%run = add i32 1, 2\n%why @f --vf 4 # why", "%%c\nint n; /* one\ntwo */\n%run @f()"].map(tagsOf);
  assert.equal([ir["%run"], ir["%why"], ir["# why"]], ["variableName.special", "keyword", "comment"]);
  assert.equal([c.int, c["two */"], c["%run"]], ["typeName", "comment", "keyword"]);
});

test.run();
