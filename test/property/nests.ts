/** Loop nests over row-major matrices. Each is a pattern for the outer loop's body, and writes the inner loops itself. */
import { writeLoop } from "./loops.js";
import { isFloat, widthOf } from "./writer.js";

/** `row * width + column`, in an array that is made long enough for `rows` by `columns`. */
function cell(b, array, [row, rows], [column, columns], offset = 0) {
  array.lengths.push((sizes) => rows.count(sizes) * columns.count(sizes) + offset);
  const index = b.w.indexOp("addi", b.w.indexOp("muli", row, columns.upper), column);
  return offset === 0 ? index : b.w.indexOp("addi", index, offset);
}

function extent(b, most) {
  const upper = b.size(most);
  return { upper, count: (sizes) => sizes[upper.name] };
}

const outerOf = (b) => [b.position, { upper: b.upper, count: b.end }];

/** With `body` given the inner position and its extent. */
function inner(b, size, body) {
  const attributes = b.random.chance(0.3) ? b.innerHints : [];
  return writeLoop(b.w, { upper: size.upper, attributes }, (position, carry) => body([position, size], carry));
}

/** A float sum is inexact, so it is only for loops that keep their order. */
function nestType(b) {
  const type = b.anyType();
  return isFloat(type) && b.reorders ? "i32" : type;
}

function along(array, [position, size]) {
  array.lengths.push(size.count);
  return position;
}

export const nests = {
  /** A matrix or its transpose, times a vector. */
  matrixVector(b) {
    const { w, random } = b;
    const type = nestType(b);
    const [matrix, vector, init] = [b.array(type), b.array(type), b.invariant(type)];
    const [total] = inner(b, extent(b, 12), (j, carry) => {
      const index = random.chance(0.5) ? cell(b, matrix, outerOf(b), j) : cell(b, matrix, j, outerOf(b));
      const product = w.op(`mul${type[0]}`, [w.load(matrix, index), w.load(vector, along(vector, j))]);
      const sum = carry(init);
      sum.next = w.op(`add${type[0]}`, [sum.value, product]);
    });
    b.store(total);
  },

  matrixProduct(b) {
    const { w, random } = b;
    const type = nestType(b);
    const [left, right, product] = [0, 1, 2].map(() => b.array(type, 0.05));
    const [rows, depth] = [extent(b, 6), extent(b, 5)];
    const outerIsColumn = random.chance(0.5);
    inner(b, rows, (middle) => {
      const [i, j] = outerIsColumn ? [middle, outerOf(b)] : [outerOf(b), middle];
      const term = (k) =>
        w.op(`mul${type[0]}`, [w.load(left, cell(b, left, i, k)), w.load(right, cell(b, right, k, j))]);
      const target = cell(b, product, i, j);
      const add = (total, k) => w.op(`add${type[0]}`, [total, term(k)]);
      if (random.chance(0.5)) return inner(b, depth, (k) => w.store(add(w.load(product, target), k), product, target));
      const [total] = inner(b, depth, (k, carry) => {
        const sum = carry(w.constant(0, type));
        sum.next = add(sum.value, k);
      });
      w.store(total, product, target);
    });
  },

  /** Adds a multiple of each row to one vector. Now and then that vector is shifted, or it is all done several times. */
  rowSums(b) {
    const { w, random } = b;
    const type = b.anyType();
    const [matrix, totals, factor] = [b.array(type), b.array(type), b.leaf(type)];
    const size = extent(b, 20);
    totals.lengths.push((sizes) => size.count(sizes) + 1);
    const update = (j) => {
      const place = () => (random.chance(0.9) ? j[0] : w.indexOp("addi", j[0], 1));
      const term = w.op(`mul${type[0]}`, [w.load(matrix, cell(b, matrix, outerOf(b), j)), factor]);
      w.store(w.op(`sub${type[0]}`, [term, w.load(totals, place())]), totals, place());
    };
    if (random.chance(0.8)) return inner(b, size, update);
    inner(b, extent(b, 3), () => void inner(b, size, update));
  },

  /** Reads a neighbour in some direction, in place or not, by rows or by columns. */
  stencil(b) {
    const { w, random } = b;
    const type = b.anyType();
    const source = b.array(type);
    const target = random.chance(0.6) ? source : b.array(type);
    inner(b, extent(b, 20), (j) => {
      const [row, column] = random.chance(0.5) ? [outerOf(b), j] : [j, outerOf(b)];
      const neighbour = (array) => {
        const down = random.between(0, 1);
        const rows = { count: (sizes) => row[1].count(sizes) + down };
        return cell(b, array, [down ? w.indexOp("addi", row[0], 1) : row[0], rows], column, random.between(0, 2));
      };
      const value = w.op(`sub${type[0]}`, [w.load(source, neighbour(source)), w.load(source, neighbour(source))]);
      w.store(value, target, neighbour(target));
    });
  },

  /** The inner trip count differs from one outer iteration to the next. */
  triangle(b) {
    const { w, random } = b;
    const type = random.pick(["i16", "i32", "i64"]);
    const array = b.array(type);
    const upper = random.chance(0.5) ? b.position : b.anywhereIn(array);
    const [total] = inner(b, { upper, count: b.end }, (j, carry) => {
      const sum = carry(w.constant(0, type));
      sum.next = w.op("addi", [sum.value, w.load(array, along(array, j))]);
    });
    b.store(total);
  },
};

/** Mostly from `least` on, and now and then anything below. */
function largeExtent(b, least, most) {
  const upper = b.w.parameter(b.w.style.indexType, "k", { role: "size", least, most });
  return { upper, count: (sizes) => sizes[upper.name] };
}

const over = (b, size, body, bounds = {}) =>
  writeLoop(b.w, { upper: size.upper, ...bounds }, (position, carry) => body([position, size], carry));

/** The element `down` rows below and `right` places on. */
function shifted(b, array, [row, rows], column, down, right = 0) {
  const taller = { count: (sizes) => rows.count(sizes) + down };
  return cell(b, array, [down ? b.w.indexOp("addi", row, down) : row, taller], column, right);
}

/** Whole nests, at sizes that reach the tiles, strips and blocks of a small cache. Each stands alone in its function. */
export const largeNests = {
  largeProduct(b) {
    const { w, random } = b;
    const type = b.anyType();
    const [left, right, product] = [0, 1, 2].map(() => b.array(type, 0.05));
    const [rows, columns, depth] = [0, 1, 2].map(() => largeExtent(b, 16, 21));
    const isTransposed = random.chance(0.5);
    const add = (total, i, j, k) => {
      const second = isTransposed ? cell(b, right, j, k) : cell(b, right, k, j);
      const term = w.op(`mul${type[0]}`, [w.load(left, cell(b, left, i, k)), w.load(right, second)]);
      return w.op(`add${type[0]}`, [total, term]);
    };
    const update = (i, j, k) => {
      const target = cell(b, product, i, j);
      w.store(add(w.load(product, target), i, j, k), product, target);
    };
    const inRegister = (i, j) => {
      const [total] = over(b, depth, (k, carry) => {
        const sum = carry(w.constant(0, type));
        sum.next = add(sum.value, i, j, k);
      });
      w.store(total, product, cell(b, product, i, j));
    };
    const row = random.pick([
      (i) => over(b, columns, (j) => inRegister(i, j)),
      (i) => over(b, columns, (j) => over(b, depth, (k) => update(i, j, k))),
      (i) => over(b, depth, (k) => over(b, columns, (j) => update(i, j, k))),
    ]);
    over(b, rows, row);
  },

  /** One or two walks down each column, over all rows or a triangle. Some store where the next column reads. */
  columnSums(b) {
    const { w, random } = b;
    const type = b.anyType();
    const [matrix, totals] = [b.array(type), b.array(type, 0.1)];
    const columns = largeExtent(b, 48, 64);
    const rows = random.chance(0.5) ? columns : largeExtent(b, 44, 52);
    const walk = (j, start) => {
      const triangles = [{ lower: j[0] }, ...(rows === columns ? [{ upper: j[0] }] : [])];
      const step = (i, carry) => {
        const sum = carry(start);
        sum.next = w.op(`${random.pick(["add", "sub"])}${type[0]}`, [w.load(matrix, cell(b, matrix, i, j)), sum.value]);
        if (random.chance(0.3)) w.store(sum.next, matrix, cell(b, matrix, i, j, Number(random.chance(0.3))));
      };
      return over(b, rows, step, random.pick([{}, ...triangles]))[0];
    };
    over(b, columns, (j) => {
      const first = walk(j, random.chance(0.5) ? b.invariant(type) : w.load(totals, along(totals, j)));
      w.store(random.chance(0.25) ? walk(j, first) : first, totals, along(totals, j));
    });
  },

  /** Two or three nests over the same matrices. Some read rows that a neighbour has yet to store, or stored long ago. */
  neighbours(b) {
    const { w, random } = b;
    const type = random.pick(["i32", "i64", "f32", "f64", "f64"]);
    const matrices = [w.array(type), w.array(type)];
    const vectors = [w.array(type), w.array(type)];
    const [rows, columns] = [largeExtent(b, 32, 38), largeExtent(b, ...(widthOf(type) === 64 ? [32, 40] : [64, 68]))];
    const combine = (x, y) => w.op(`sub${type[0]}`, [x, y]);
    const read = (i, j, from = random.pick(matrices)) =>
      w.load(from, shifted(b, from, i, j, random.pick([0, 0, 0, 1, 2, 6]), Number(random.chance(0.15))));
    const addTo = (position, term) => {
      const vector = random.pick(vectors);
      w.store(combine(w.load(vector, along(vector, position)), term), vector, position[0]);
    };
    const map = (i, j) => {
      const [to, from] = random.chance(0.5) ? matrices : matrices.toReversed();
      w.store(combine(read(i, j, from), read(i, j, from)), to, cell(b, to, i, j));
    };
    const nests = [
      () => over(b, rows, (i) => over(b, columns, (j) => map(i, j))),
      () => over(b, rows, (i) => over(b, columns, (j) => map(i, j))),
      () => over(b, rows, (i) => over(b, columns, (j) => addTo(random.pick([i, j]), read(i, j)))),
      () => over(b, columns, (j) => over(b, rows, (i) => addTo(j, read(i, j)))),
    ];
    for (let count = random.pick([2, 2, 3]); count > 0; count--) random.pick(nests)();
  },
};
