import { sum } from "d3";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fold } from "../../renderers/graph/fold.js";
import { searchGraph } from "../../renderers/graph/search.js";
import { mimeType } from "../../renderers/payloads/mime.js";
import { conditionalSum, manyCarried, nests, SCORE } from "../renderers/graph-inputs.js";
import { testWith } from "../support/tools.js";
import { openSession } from "./support.js";

const { session, succeeds } = openSession();
test.after(() => session.close());

/** Runs the cells, and gives the graph of the last with its first frame. */
async function graphOf(...cells) {
  for (const cell of cells.slice(0, -1)) await succeeds(cell);
  const { outputs } = await succeeds(cells.at(-1));
  const { data } = outputs.find((output) => output.data?.[mimeType("graph")]);
  const payload = data[mimeType("graph")];
  const frame = payload.frames[payload.selected];
  return { ...payload, ...frame, ...frame.layout, text: data["text/plain"], svg: data["image/svg+xml"] };
}

const edgeCounts = ({ nodes, edges }) =>
  edges.map(({ from, to, runs }) => `${nodes[from].title} ${nodes[to].title} ${runs}`);

test("edges are counted by themselves, also through recursion and with two cases to one block", async () => {
  // n is 5, 4, 3, 2, 1 and 0. The counts of the blocks alone would not say which way ^odd went.
  const graph = await graphOf(
    `func.func @down(%n: i32) {
      %one = arith.constant 1 : i32
      %small = arith.cmpi ult, %one, %n : i32
      cf.switch %n : i32, [default: ^even, 0: ^done, 1: ^odd, 3: ^odd, 5: ^odd, 9: ^never]
    ^odd:
      cf.cond_br %small, ^even, ^again
    ^even:
      cf.br ^again
    ^again:
      %less = arith.subi %n, %one : i32
      func.call @down(%less) : (i32) -> ()
      cf.br ^done
    ^never:
      cf.br ^done
    ^done:
      return
    }`,
    "%cfg @down(5)",
  );
  const entry = graph.nodes[0].title;
  assert.equal(edgeCounts(graph), [
    ...["^even 2", "^done 1", "^odd 3", "^never 0"].map((end) => `${entry} ${end}`),
    "^odd ^even 2",
    "^odd ^again 1",
    "^even ^again 4",
    "^again ^done 5",
    "^never ^done 0",
  ]);
  assert.match(graph.text, "-> ^odd (1, 3, 5: 3×)");
});

test("a function that must be lowered to run keeps its counts", async () => {
  const { text } = await graphOf(
    `func.func @rows(%a: memref<4x4xi32>, %n: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %ones = arith.constant dense<1> : vector<2x2xi32>
      scf.for %i = %c0 to %n step %c1 {
        vector.transfer_write %ones, %a[%i, %c0] : vector<2x2xi32>, memref<4x4xi32>
      }
      return
    }`,
    "%cfg @rows(i32[4, 4] iota, 3)",
  );
  assert.match(text, "[entered 1×, repeated 3×]");
});

testWith(["clang"], "the blocks of C have their source lines, their heat and a legend", async () => {
  const { nodes, text, svg } = await graphOf(nests(1), SCORE);
  assert.match(text, /line 4 {2}\[entered 1×, repeated 6×\][\s\S]*line 5 {2}\[entered 6×, repeated 600×\]/);
  assert.match(text, /-> if.then \(true: 150×\)\s+-> if.else \(false: 450×\)/);
  const [quote, code] = nodes.find(({ title }) => title === "if.then").rows;
  assert.equal([quote.text, quote.isQuote, code.isQuote], ["7: total += a[i];", true, undefined]);
  const bandOf = (title) => new RegExp(`<path[^>]*fill="(#\\w+)"[^>]*/><text[^>]*>${title}<`).exec(svg)[1];
  assert.is(new Set(["entry", "if.then", "if.else"].map(bandOf)).size, 3);
  for (const range of ["304–606×", "61–303×", "7–60×", "1–6×"]) assert.match(svg, `>${range}<`);
});

testWith(["clang"], "in both layouts, what enters a block leaves it, and folding hides no count", async () => {
  for (const rounds of [2, 24]) {
    const { layout, nodes, edges } = await graphOf(nests(rounds), SCORE);
    const through = (end, index) => sum(edges, (edge) => (edge[end] === index ? edge.runs : 0));
    for (const [index, { rows, runs, title }] of [...nodes.entries()].slice(1, -1))
      if (rows) assert.equal([through("to", index), through("from", index)], [runs, runs], title);

    const loops = nodes.flatMap(({ kind }, index) => (kind === "loop" ? [index] : []));
    for (const folded of [loops, loops.filter((index) => nodes[index].parent !== undefined)]) {
      const picture = fold(layout, new Set(folded));
      assert.ok(picture.edges.every(({ label }) => label?.text.endsWith("×")));
      assert.equal([...new Set(picture.nodes.filter(({ holds }) => holds).map(({ runs }) => runs))], [606]);
    }
  }
});

testWith(["clang"], "a search for a block's name finds the block before the branches to it", async () => {
  const { layout, nodes } = await graphOf(nests(1), "%cfg @score");
  for (const [node, { title, rows }] of nodes.entries())
    if (rows) assert.equal(searchGraph(layout, title)[0], { node }, title);
});

test("a region graph has every forwarded value in full, and a search finds labels and facts", async () => {
  const { layout, edges, text } = await graphOf(manyCarried, "%regions @many");
  const pair = "%carried_from_one_iteration_to_the_next_0 → %carried_from_one_iteration_to_the_next_8";
  assert.match(text.replaceAll(" ", ""), pair.replaceAll(" ", ""));
  assert.equal(searchGraph(layout, "next iteration"), [{ edge: edges.findIndex(({ kind }) => kind === "back") }]);
  assert.ok(searchGraph(layout, pair).length > 0);

  const ranges = await graphOf(conditionalSum, "%regions @sum --analysis ranges");
  const [{ node }] = searchGraph(ranges.layout, "9223372036854775806]");
  assert.is(ranges.nodes[node].title, "body");
});

test("each recipe has the line that it serves, after every transform", async () => {
  const { frames, nodes, sources } = await graphOf(conditionalSum, "%vplan @sum");
  const linesOf = (gist) => nodes.filter((node) => node.gist === gist).map(({ rows }) => sources[rows[0].source].line);
  const gists = ["getelementptr", "load", "icmp", "select", "add", "compute-reduction-result", "branch-on-count"];
  assert.equal(gists.map(linesOf), [[6], [6], [7], [9], [8, 5], [8], [5]]);
  assert.is(sources[nodes.find(({ title }) => title === "WIDEN-REDUCTION-PHI").rows[0].source].line, 8);
  for (const { kind, title, rows } of frames.flatMap(({ layout }) => layout.nodes))
    if (rows?.length && kind !== "live-ins") assert.type(rows[0].source, "number", title);
});

test("a plan says why a cheaper candidate lost", async () => {
  const { note, text } = await graphOf(conditionalSum, "%vplan @sum --target avx512");
  const [sentence, loser, winner] = /\(([\d.]+)\) would be cheaper than .*?\(([\d.]+)\), but .* 2\.5%.*?\./.exec(note);
  assert.ok(loser / winner < 1 && loser / winner >= 0.975);
  assert.match(text, sentence);
});

testWith(["clang"], "a scalable plan says why a cheaper one of a fixed width lost", async () => {
  const { note } = await graphOf(
    `%%c
    void shift(unsigned char *restrict out, unsigned char *in, int n) {
      for (int i = 0; i < n; i++) {
        out[3 * i] = in[3 * i] + 1;
        out[3 * i + 1] = in[3 * i + 1] + 2;
        out[3 * i + 2] = in[3 * i + 2] + 3;
      }
    }`,
    "%vplan @shift --target sve",
  );
  const [, fixed, scalable] = /A fixed width would cost ([\d.]+), .*each element: ([\d.]+)/.exec(note);
  assert.ok(scalable / fixed > 1 && scalable / fixed < 2);
});

test("a plan that does not pay says why it is not used, or why it is", async () => {
  const floatSum = `func.func @sum(%a: memref<?xf32>, %n: index, %start: f32) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%s = %start) -> (f32) {
      %x = memref.load %a[%i] : memref<?xf32>
      %next = arith.addf %s, %x : f32
      scf.yield %next : f32
    }
    return %total : f32
  }`;
  const refused = await graphOf(floatSum, "%vplan @sum");
  assert.is(refused.title, "best plan, not used");
  assert.match(refused.note, /^Not used: .* must be summed in the order of the iterations.* when scalar/);
  assert.match(
    (await graphOf("%vplan @sum --vf 2")).note,
    "does not save 10% over the scalar loop, but a hint or an option",
  );
});

test.run();
