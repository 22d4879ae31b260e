/** Statements with calls, volatile accesses or explicit vectors, which other statements must not be moved across. */
import { asInteger, randomCondition, randomValue } from "./expressions.js";
import { newArray, randomArray } from "./memory.js";
import { elementAt, placeAt, plus, randomIndex, rowMajor, times, write } from "./places.js";
import { anyOf, arithmetic, between, fit, i32, u8, u32, valueIn } from "./values.js";

function observed(scope) {
  const value = asInteger(scope, randomValue(scope));
  scope.line(`if (${randomCondition(scope)}) observe(${value.text});`);
}

function volatileAccess(scope) {
  const domain = anyOf(scope.random.pick(scope.fn.palette));
  const lvalue = elementAt(newArray(scope.fn, domain), randomIndex(scope));
  write(scope, valueIn(domain, `*(volatile ${domain.type.name} *)&${lvalue}`), randomValue(scope));
  scope.values.push(scope.declare(valueIn(domain, lvalue)));
}

/** A few whole elements are moved or cleared, between accesses of the same array. */
function blockMove(scope) {
  const { fn, random } = scope;
  const array = randomArray(scope, true);
  const index = rowMajor(scope.counters);
  const count = random.chance(0.7) ? random.between(1, 3) : fn.size("s").text;
  const block = () => {
    const start = plus(index, random.between(0, 3));
    return `&${elementAt(array, { ...start, length: plus(start, 2).length })}`;
  };
  const bytes = `${count} * sizeof(${array.element.name})`;
  const near = () => placeAt(scope, array, plus(index, random.between(0, 3)));
  if (random.chance(0.5)) write(scope, near(), randomValue(scope, 0));
  scope.line(random.chance(0.7) ? `memmove(${block()}, ${block()}, ${bytes});` : `memset(${block()}, 0, ${bytes});`);
  write(scope, near(), near());
}

/** Words at byte offsets, which overlap from one iteration to the next. */
function slidingWord(scope) {
  const { fn, random } = scope;
  const type = random.pick(fn.palette);
  const bytes = type.bits / 8;
  const array = newArray(fn, anyOf(u8));
  const index = times(rowMajor(scope.counters), random.pick([1, 2, 3, bytes, bytes]));
  const word = () => {
    const start = plus(index, random.pick([0, 0, 1, 2, 3, 4, 7, 8, 33]));
    const address = `&${elementAt(array, { ...start, length: plus(start, bytes - 1).length })}`;
    const store = (text) => `store_${type.name}(${address}, ${text});`;
    return { ...valueIn(anyOf(type), `load_${type.name}(${address})`), store, isRaw: true };
  };
  for (let count = random.between(1, 2); count > 0; count--)
    write(scope, word(), arithmetic("+", word(), randomValue(scope, 0)));
}

/** A helper with a loop, whose `restrict` holds for one call. The next call reads the row that this one wrote. */
function rowHelper(scope) {
  const { fn, random } = scope;
  const domain = anyOf(random.pick(fn.palette));
  const { name } = domain.type;
  const width = random.chance(0.5) ? fn.size("k") : { text: 2, measure: () => 2 };
  const rows = newArray(fn, domain);
  const { text, extent } = scope.counters.at(-1);
  const length = (input) => (extent.measure(input) + 1) * width.measure(input);
  const pair = [1, 0].map((ahead) => `&${elementAt(rows, { text: `(${text} + ${ahead}) * ${width.text}`, length })}`);
  const helper = fn.freshGlobal("row");
  const sum = arithmetic("+", valueIn(domain, "to[i]"), valueIn(domain, "from[i]"));
  fn.preamble.push(
    `static inline __attribute__((always_inline)) void ${helper}(${name} *restrict to, ${name} *restrict from, int n) {`,
    `  for (int i = 0; i < n; i++) to[i] = ${sum.text};`,
    "}",
  );
  for (let calls = random.between(1, 2); calls > 0; calls--)
    scope.line(`${helper}(${pair.reverse().join(", ")}, ${width.text});`);
}

function explicitVector(scope) {
  const { fn, random } = scope;
  const array = newArray(fn, anyOf(u32));
  const type = fn.freshGlobal("Lanes");
  fn.preamble.push(`typedef u32 ${type} __attribute__((vector_size(16), aligned(4), may_alias));`);
  const index = times(rowMajor(scope.counters), random.pick([1, 4, 4]));
  const lanes = () => {
    const start = plus(index, random.pick([0, 1, 4]));
    return `*(${type} *)&${elementAt(array, { ...start, length: plus(start, 3).length })}`;
  };
  scope.line(`${lanes()} += ${lanes()} * ${fit(scope, randomValue(scope, 0), anyOf(u32)).text};`);
  write(
    scope,
    valueIn(anyOf(u32), elementAt(array, index)),
    valueIn(anyOf(u32), `(${lanes()})[${random.between(0, 3)}]`),
  );
}

/** The one way to update shared memory under `omp simd`. */
function orderedUpdate(scope) {
  const bins = newArray(scope.fn, anyOf(u32));
  const [bin, weight] = [between(i32, 0, 3), anyOf(u32)].map((domain) => fit(scope, randomValue(scope, 0), domain));
  const cell = elementAt(bins, { text: bin.text, length: () => 4 });
  scope.lines.push("#pragma omp ordered simd", `${cell} = ${cell} * 3 + ${weight.text};`);
}

export const effectPatterns = {
  observed,
  volatileAccess,
  blockMove,
  slidingWord,
  rowHelper,
  explicitVector,
  orderedUpdate,
};
