/** Statements for the innermost loop of a nest, in which the outer loops share data or carry dependences. */
import { randomValue } from "./expressions.js";
import { newArray } from "./memory.js";
import { elementAt, rowMajor, write } from "./places.js";
import { anyOf, arithmetic, constant, valueIn } from "./values.js";
import { carry } from "./variables.js";

const FIXED_PITCH = 76;

const wholeDomain = ({ fn, random }) => anyOf(random.pick(fn.palette));

/** `c += a * b`, where each operand leaves out one of the counters, as in the products of matrices and vectors. */
function product(scope) {
  const { fn, random, counters } = scope;
  const domain = wholeDomain(scope);
  const operand = (without, traits) => {
    const own = counters.filter((counter) => counter !== without);
    const index = rowMajor(random.chance(0.25) ? own.reverse() : own);
    return valueIn(domain, elementAt(newArray(fn, domain, traits), index));
  };
  const [outermost, middle, innermost] = counters;
  const [a, b] = [innermost && middle, outermost].map((without) => operand(without, { isReadOnly: true }));
  const sum = random.chance(0.5) ? carry(scope, constant(0), { domain }) : operand(random.pick(counters));
  write(scope, sum, arithmetic(random.pick(["+", "+", "-"]), sum, arithmetic("*", a, b)));
}

/** Rows may be exactly as long as the inner loop, so that a neighbour past the end lies in the next row. */
function matrixOf(scope, domain, shape) {
  const array = newArray(scope.fn, domain);
  const { row, column, pitch, isTyped } = shape;
  return (down, right) => {
    const [y, x] = [`${row.text} + ${down}`, `${column.text} + ${right}`];
    const length = (input) =>
      (row.extent.measure(input) + down - 1) * pitch.measure(input) + column.extent.measure(input) + right;
    const flat = elementAt(array, { text: `(${y}) * ${pitch.text} + ${x}`, length });
    return valueIn(domain, isTyped ? `((${array.element.name} (*)[${pitch.text}])${array.text})[${y}][${x}]` : flat);
  };
}

function randomShape({ fn, random, counters }) {
  const pair = random.chance(0.8) ? counters.slice(-2) : counters.slice(0, 2);
  const [row, column] = random.chance(0.35) ? pair.reverse() : pair;
  const { extent } = column;
  const padded = (text, padding) => ({
    text: `(${extent.text} + ${text})`,
    measure: (input) => extent.measure(input) + padding(input),
  });
  return random.pick([
    () => ({ row, column, pitch: extent }),
    () => ({ row, column, pitch: extent }),
    () => ({ row, column, pitch: padded(2, () => 2), isTyped: random.chance(0.5) }),
    () => ({ row, column, pitch: padded(fn.size("k").text, ({ k }) => k) }),
    () => ({ row, column, pitch: fn.size("k") }),
    () => ({ row, column, pitch: { text: FIXED_PITCH, measure: () => FIXED_PITCH }, isTyped: true }),
  ])();
}

/** In place, or from one matrix to another. */
function stencil(scope) {
  const { random } = scope;
  const domain = wholeDomain(scope);
  const shape = randomShape(scope);
  const to = matrixOf(scope, domain, shape);
  const from = random.chance(0.75) ? to : matrixOf(scope, domain, shape);
  const [down, right] = [random.between(0, 1), random.between(0, 1)];
  const neighbour = () =>
    from(random.chance(0.4) ? down : random.between(0, 2), random.chance(0.6) ? right : random.between(0, 2));
  const other = random.chance(0.5) ? neighbour() : randomValue(scope, 0);
  write(scope, to(down, right), arithmetic(random.pick(["+", "-"]), neighbour(), other));
}

/** Combines a row with one that an outer counter picks, as elimination and shortest paths do. */
function pivot(scope) {
  const { random, counters } = scope;
  const domain = wholeDomain(scope);
  const array = newArray(scope.fn, domain);
  const widest = counters.reduce((a, b) => (a.high > b.high ? a : b));
  const pitch = Number(widest.high) + 1;
  const at = (row, column) =>
    valueIn(
      domain,
      elementAt(array, {
        text: `${row.text} * ${pitch} + ${column.text}`,
        length: (input) => row.extent.measure(input) * pitch,
      }),
    );
  const any = () => at(random.pick(counters), random.pick(counters));
  const target = at(...counters.slice(-2));
  write(scope, target, arithmetic("+", random.chance(0.7) ? target : any(), any()));
}

export const nestPatterns = { product, stencil, pivot };
