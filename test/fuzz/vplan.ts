/** Fuzzes the reader of plan dumps: `node --import tsx test/fuzz/vplan.ts [count] [first seed]`. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { analyzeUniformity } from "../../src/vectorizer/recipes/uniformity.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { printPlan } from "../../src/vectorizer/text/print.js";
import { fuzz, fuzzFromCommandLine } from "./mutate.js";

const dump = readFileSync(new URL("../renderers/masked-sum.txt", import.meta.url), "utf8");
const asCheckLines = dump.replace(/vp<%(\d+)>/g, "vp<[[V$1:%[0-9]+]]>").replace(/^/gm, "; CHECK-NEXT: ");
const excerpt = `body:
  INTERLEAVE-GROUP with factor 2 at %a, ir<%p>, vp<%m>
    ir<%a> = load from index 0
    ir<%b> = load from index 1
  REDUCE ir<%r> = ir<%a> + reduce.add (ir<%b>, vp<{{.+}}>)
Successor(s): body, exit`;

function readAndUse(text) {
  for (const plan of parsePlans({ name: "dump.txt", text })) {
    analyzeUniformity(plan);
    printPlan(plan);
  }
}

export function fuzzPlans(options) {
  return fuzz([dump, asCheckLines, excerpt], readAndUse, options);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fuzzFromCommandLine(fuzzPlans);
