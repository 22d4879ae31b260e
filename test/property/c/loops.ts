/** Loops and their pragmas. */

import { canonicalHeader, freeHeader, plainHeader, triangularHeader } from "./headers.js";
import { randomLoad } from "./places.js";
import { between, constant, i16, i32, i64, u16, u32, u64, valueIn } from "./values.js";
import { keep } from "./variables.js";

const clangLoop = (options) => `#pragma clang loop ${options}`;

/** `clauses` marks `omp simd`, where whatever is carried must be declared. */
function randomPragma(scope) {
  const { random } = scope;
  const width = () => random.pick([2, 4, 4, 8, 16]);
  const hint = (options) => ({ pragma: clangLoop(options), mayReorder: true });
  const isInSimd = scope.loops.some((loop) => loop.clauses);
  const simd = (clause) => ({ pragma: `#pragma omp simd${clause}`, clauses: [], isParallel: true, mayReorder: true });
  const choices = [
    () => hint("vectorize(enable)"),
    () => hint(`vectorize_width(${width()}) interleave_count(${random.between(1, 4)})`),
    () => hint(`vectorize_width(${width()}) vectorize_predicate(enable)`),
    () => hint(`vectorize_width(${width()}) ${random.pick(["unroll_count(2)", "distribute(enable)"])}`),
    () => ({ ...hint("vectorize(assume_safety)"), isParallel: true }),
    () => ({ pragma: clangLoop(random.pick(["distribute(enable)", "unroll(disable)", "unroll(enable)"])) }),
    () => ({ pragma: `#pragma ${random.pick(["unroll", "unroll_and_jam"])}(${random.between(2, 4)})` }),
    () => hint(`${random.pick(["vectorize(disable) ", ""])}pipeline_initiation_interval(${random.between(2, 12)})`),
  ];
  if (!isInSimd && random.chance(0.35))
    return simd(random.pick(["", "", ` simdlen(${width()})`, ` safelen(${width()})`, " order(concurrent)"]));
  return random.pick(choices)();
}

function randomHeader(scope, counter, { clauses }) {
  const { fn, random } = scope;
  if (fn.isPlain || random.chance(0.55)) return plainHeader(counter);
  if (clauses || random.chance(0.4)) return canonicalHeader(scope, counter);
  return freeHeader(scope, counter, () => randomLoad(scope));
}

function newCounter({ fn, random }, extent) {
  const type = fn.isPlain || random.chance(0.8) ? fn.sizeType : random.pick([i32, u32, i64, u64, i16, u16]);
  return { ...valueIn(between(type, 0, extent.high), fn.fresh("j")), extent };
}

function smallExtent(random) {
  const trips = random.between(2, 9);
  return { ...constant(trips), measure: () => trips, isSmall: true };
}

/** `node` is a loop of a recipe. Patterns declare variables in the scope `before` it, and queue in `after` what reads them. */
export function writeLoop(scope, node, writeBody) {
  const { fn, random } = scope;
  const sized = scope.counters.filter(({ extent }) => !extent.isSmall);
  const outer = node.extent === "triangular" ? sized.at(-1) : undefined;
  const extent = node.extent === "small" ? smallExtent(random) : (outer?.extent ?? fn.size("nmp"[sized.length]));
  const counter = newCounter(scope, extent);
  const promises = node.hasPragma ? randomPragma(scope) : {};
  const header = outer ? triangularHeader(scope, counter, outer) : randomHeader(scope, counter, promises);
  const { setup = [], head, top, tail = "", left } = header;
  const collapsed = promises.clauses && !outer && random.chance(0.12) ? [newCounter(scope, smallExtent(random))] : [];
  if (collapsed.length > 0) promises.clauses.push("collapse(2)");

  const loop = { ...promises, counters: [counter, ...collapsed], before: scope, after: [] };
  const body = scope.capture(writeBody, loop);
  const pragma = loop.pragma ? [[loop.pragma, ...(loop.clauses ?? [])].join(" ")] : [];
  const heads = [head, ...collapsed.map((inner) => plainHeader(inner).head)];
  scope.lines.push(...setup, ...pragma, `${heads.join(" ")} {`, ...(top ? [`  ${top}`] : []), ...body, `}${tail}`);
  if (left) keep(scope, left);
  for (const write of loop.after) write();
}
