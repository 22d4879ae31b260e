/**
 * Times reading plus the default pipeline: for one loop, and for modules of two sizes in several shapes.
 *
 *   node --import tsx test/bench/compile-time.ts [LINES] [SHAPE...]
 *
 * LINES is the larger size, 100000 by default; the smaller is a tenth of it. Exits 1 if a goal is missed.
 */

import { runPasses } from "../../src/passes/driver.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { targets } from "../../src/targets/index.js";

const MOST_MILLISECONDS = 30;
const MOST_GROWTH = 12;

const repeat = (count, piece) => Array.from({ length: Math.ceil(count) }, (_, k) => piece(k)).join("\n");
const define = (name, body) => `define void @${name}(ptr %p, ptr noalias %q, i32 %n) {\n${body}\n  ret void\n}`;

/** As clang prints it before any optimization: 20 lines, and 5 for each term. */
const loop = (k, terms) => `  %i${k} = alloca i32
  store i32 0, ptr %i${k}
  br label %head${k}
head${k}:
  %tested${k} = load i32, ptr %i${k}
  %more${k} = icmp slt i32 %tested${k}, %n
  br i1 %more${k}, label %body${k}, label %done${k}
body${k}:
  %at${k} = load i32, ptr %i${k}
  %to${k} = getelementptr inbounds float, ptr %q, i32 %at${k}
  %sum${k}.0 = load float, ptr %to${k}
${repeat(
  terms,
  (t) => `  %index${k}.${t} = add nsw i32 %at${k}, ${t}
  %from${k}.${t} = getelementptr inbounds float, ptr %p, i32 %index${k}.${t}
  %x${k}.${t} = load float, ptr %from${k}.${t}
  %scaled${k}.${t} = fmul float %x${k}.${t}, ${t + 2}.0
  %sum${k}.${t + 1} = fadd float %sum${k}.${t}, %scaled${k}.${t}`,
)}
  store float %sum${k}.${terms}, ptr %to${k}
  br label %latch${k}
latch${k}:
  %old${k} = load i32, ptr %i${k}
  %next${k} = add nsw i32 %old${k}, 1
  store i32 %next${k}, ptr %i${k}
  br label %head${k}
done${k}:
`;

const earlyReturn = (k) => `  %seen${k} = load volatile i32, ptr %p
  %found${k} = icmp eq i32 %seen${k}, ${k}
  br i1 %found${k}, label %exit${k}, label %next${k}
exit${k}: ret void
next${k}:`;

const chain = (lines) => `  %x0 = load i32, ptr %p
${repeat(lines, (k) => `  %x${k + 1} = ${k % 2 ? "mul" : "xor"} i32 %x${k}, %n`)}
  store i32 %x${lines}, ptr %p`;

const shapes = {
  functions: (lines) => repeat(lines / 53, (k) => define(`f${k}`, loop(0, 6))),
  loops: (lines) =>
    define(
      "f",
      repeat(lines / 50, (k) => loop(k, 6)),
    ),
  chain: (lines) => define("f", chain(lines)),
  returns: (lines) => define("f", repeat(lines / 5, earlyReturn)),
};

/** Processor time, which other work on the machine disturbs less than it does the clock. */
function milliseconds(text, runs) {
  const times = Array.from({ length: runs }, () => {
    const start = process.cpuUsage();
    runPasses(parseLlvm({ name: "bench.ll", text }), defaultPipeline, { target: targets.wasm });
    return process.cpuUsage(start).user / 1000;
  });
  return times.sort((a, b) => a - b)[runs >> 1];
}

function report(line, isMet) {
  console.log(isMet ? line : `${line}  MISSED`);
  if (!isMet) process.exitCode = 1;
}

const [size = "100000", ...chosen] = process.argv.slice(2);
// The first runs only warm the JIT, whose threads count as processor time.
milliseconds(shapes.functions(50), 100);
const single = milliseconds(shapes.functions(50), 101);
report(`one 50-line loop: ${single.toFixed(1)} ms`, single < MOST_MILLISECONDS);
for (const name of chosen.length > 0 ? chosen : Object.keys(shapes)) {
  const [small, large] = [
    milliseconds(shapes[name](Number(size) / 10), 3),
    milliseconds(shapes[name](Number(size)), 1),
  ];
  report(
    `${name}: ${small.toFixed(0)} ms, then ${large.toFixed(0)} ms (${(large / small).toFixed(1)}x)`,
    large <= MOST_GROWTH * small,
  );
}
