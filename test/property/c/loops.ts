/**
 * Loop headers and pragmas. Whatever its header, a loop's counter takes values in `[0, extent)`, each at most once, and
 * that is all that indices rely on.
 */
import { between, constant, i16, i32, i64, u16, u32, u64, valueIn } from "./values.js";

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
    return simd(random.pick(["", "", ` simdlen(${width()})`, ` safelen(${width()})`]));
  return random.pick(choices)();
}

/** Each gives `{ head }`, and may give lines in front of the loop, at the top of its body, or at its end. */
function randomHeader(scope, { text: i, type, extent }, { clauses }, outer) {
  const { fn, random } = scope;
  const n = extent.text;
  const upwards = (from, test, step = `${i}++`) => ({ head: `for (${type.name} ${i} = ${from}; ${test}; ${step})` });
  if (outer)
    return random.pick([
      upwards(0, `${i} < ${outer}`),
      upwards(0, `${i} <= ${outer}`),
      upwards(outer, `${i} < ${n}`),
      upwards(`${outer} + 1`, `${i} < ${n}`),
    ]);
  if (random.chance(0.6)) return upwards(0, `${i} < ${n}`);
  const canonical = [
    () => upwards(1, `${i} < ${n}`),
    () => upwards(fn.size("k").text, `${i} < ${n}`),
    () => upwards(0, `${i} < ${n}`, `${i} += ${random.between(2, 4)}`),
    () => upwards(0, `${i} < ${n}`, `${i} += ${fn.size("s").text}`),
    () => (type.isSigned ? upwards(`(i32)${n} - 1`, `${i} >= 0`, `${i}--`) : upwards(0, `${n} > ${i}`)),
    () => (type.isSigned ? upwards(0, `${i} <= (i32)${n} - 1`) : upwards(0, `${i} != ${n}`)),
  ];
  const free = [
    () => upwards(0, `${i} != ${n}`),
    () => upwards(0, `${i} + 2 < ${n}`),
    () => upwards(0, `${i} < ${n} && ${i} < ${fn.size("k").text} * 9`),
    () => ({ head: `for (${type.name} ${i} = ${n}; ${i}-- > 0;)` }),
    () => ({ setup: [`${type.name} ${i} = 0;`, `if (${n} > 0)`], head: "do", tail: ` while (++${i} < ${n});` }),
    () => ({
      setup: [`${type.name} left_${i} = ${n};`],
      head: `while (left_${i}--)`,
      top: `${type.name} ${i} = ${n} - 1 - left_${i};`,
    }),
  ];
  return random.pick(clauses ? canonical : [...canonical, ...free])();
}

/** `node` is a loop of a recipe. Patterns declare variables in the scope `before` it, and queue in `after` what reads them. */
export function writeLoop(scope, node, writeBody) {
  const { fn, random } = scope;
  const sized = scope.counters.filter(({ extent }) => !extent.isSmall);
  const outer = node.extent === "triangular" ? sized.at(-1) : undefined;
  const trips = random.between(2, 9);
  const small = { ...constant(trips), measure: () => trips, isSmall: true };
  const extent = node.extent === "small" ? small : (outer?.extent ?? fn.size("nmp"[sized.length]));
  const type = random.chance(0.8) ? fn.sizeType : random.pick([i32, u32, i64, u64, i16, u16]);
  const counter = { ...valueIn(between(type, 0, extent.high), fn.fresh("j")), extent };
  const promises = node.hasPragma ? randomPragma(scope) : {};
  const { setup = [], head, top, tail = "" } = randomHeader(scope, counter, promises, outer?.text);
  const loop = { ...promises, counters: [counter], before: scope, after: [] };
  const body = scope.capture(writeBody, loop);
  const pragma = loop.pragma ? [[loop.pragma, ...(loop.clauses ?? [])].join(" ")] : [];
  scope.lines.push(...setup, ...pragma, `${head} {`, ...(top ? [`  ${top}`] : []), ...body, `}${tail}`);
  for (const write of loop.after) write();
}
