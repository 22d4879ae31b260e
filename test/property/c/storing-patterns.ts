/** Statements that store. The `independentPatterns` keep the promise of a parallel loop; the others carry through memory. */

import { asInteger, randomCondition, randomValue } from "./expressions.js";
import { newArray, newRecords, Pool, randomArray, randomDomain, scalarElement, unions } from "./memory.js";
import {
  elementAt,
  gatherIndex,
  memberOf,
  ownIndex,
  placeAt,
  plus,
  punned,
  randomIndex,
  randomTarget,
  rowMajor,
  times,
  write,
} from "./places.js";
import { allTypes, anyOf, arithmetic, between, fit, i32, u8, u32, u64, valueIn } from "./values.js";
import { keep } from "./variables.js";

function assign(scope) {
  const value = randomValue(scope);
  write(scope, randomTarget(scope), value);
}

function temporary(scope) {
  scope.values.push(scope.declare(randomValue(scope)));
  assign(scope);
}

function update(scope, place = randomTarget(scope)) {
  write(scope, place, arithmetic(scope.random.pick(["+", "+", "-", "*"]), place, randomValue(scope)));
}

function branches(scope) {
  const { random } = scope;
  const shared = randomTarget(scope);
  const arm = (inner) => {
    if (random.chance(0.15)) inner.block(`if (${randomCondition(inner)})`, arm);
    else write(inner, random.chance(0.6) ? shared : randomTarget(inner), randomValue(inner, random.between(0, 1)));
  };
  scope.block(`if (${randomCondition(scope)})`, arm);
  if (random.chance(0.5)) scope.block("else", arm);
}

function cases(scope) {
  const { random } = scope;
  const target = randomTarget(scope);
  scope.block(`switch (${asInteger(scope, randomValue(scope, 0)).text} & 3)`, (inner) => {
    for (const label of ["case 0:", "case 2:", random.pick(["case 3:", "default:"])]) {
      inner.block(label, (arm) => (random.chance(0.5) ? update(arm, target) : write(arm, target, randomValue(arm, 0))));
      if (random.chance(0.8)) inner.line("break;");
    }
  });
}

/** The same work, or different work, on each of a few neighbouring elements. */
function group(scope) {
  const { random } = scope;
  const size = random.pick([2, 2, 3, 4, 4, 5, 8]);
  const [from, to] = [randomArray(scope, false), randomArray(scope, true)];
  const first = times(rowMajor(scope.counters), size);
  const factor = scope.declare(randomValue(scope, 0));
  const operator = random.pick(["+", "*"]);
  const rotation = random.pick([0, 0, 1]);
  for (let field = 0; field < size; field++) {
    if (random.chance(0.1)) continue;
    const source = placeAt(scope, from, plus(first, (field + rotation) % size));
    write(
      scope,
      placeAt(scope, to, plus(first, field)),
      arithmetic(random.chance(0.9) ? operator : "-", source, factor),
    );
  }
}

function fields(scope) {
  const records = newRecords(scope.fn);
  const lvalue = elementAt(records, ownIndex(scope));
  const places = records.element.members.map((member) => memberOf(lvalue, member, records.pool.isRaw));
  const factor = scope.declare(randomValue(scope, 0));
  for (const place of places.filter(() => scope.random.chance(0.8)))
    write(scope, place, arithmetic("+", scope.random.chance(0.6) ? place : scope.random.pick(places), factor));
}

function structCopy(scope) {
  const { fn, random } = scope;
  const to = newRecords(fn);
  const { pool, element } = to;
  const isShared = !scope.isParallel && !pool.isClosed && random.chance(0.6);
  const from = (isShared ? pool : new Pool(fn, pool.domain, { isReadOnly: true })).add(element);
  const source = elementAt(from, randomIndex(scope));
  if (random.chance(0.3)) return scope.line(`${elementAt(to, ownIndex(scope))} = ${source};`);
  const local = fn.fresh("r");
  scope.line(`${element.name} ${local} = ${source};`);
  update(scope, memberOf(local, random.pick(element.members), pool.isRaw));
  if (random.chance(0.3)) {
    const helper = fn.freshGlobal("pass");
    fn.preamble.push(
      `${random.pick(["static", "NOINLINE"])} ${element.name} ${helper}(${element.name} r) { return r; }`,
    );
    scope.line(`${local} = ${helper}(${local});`);
  }
  scope.line(`${elementAt(to, ownIndex(scope))} = ${local};`);
}

/** An array that is new in each iteration, or that `omp simd` makes private. */
function localArray(scope) {
  const { fn, random } = scope;
  const domain = anyOf(random.pick(fn.palette));
  const [name, size] = [fn.fresh("l"), random.pick([2, 4])];
  const loop = scope.loops.at(-1);
  const isPrivate = loop?.clauses && random.chance(0.5);
  (isPrivate ? loop.before : scope).line(`${domain.type.name} ${name}[${size}];`);
  if (isPrivate) loop.clauses.push(`private(${name})`);
  for (let at = 0; at < size; at++) write(scope, valueIn(domain, `${name}[${at}]`), randomValue(scope, 0));
  const anywhere = () =>
    valueIn(domain, `${name}[${fit(scope, randomValue(scope, 0), between(i32, 0, size - 1)).text}]`);
  if (random.chance(0.3)) update(scope, anywhere());
  keep(scope, anywhere());
}

function localUnion(scope) {
  const { random } = scope;
  const { name, members } = random.pick(unions);
  const local = scope.fn.fresh("w");
  scope.line(`${name} ${local};`);
  for (const member of [members[0], random.pick(members)])
    write(scope, memberOf(local, member, true), randomValue(scope));
  keep(scope, memberOf(local, random.pick(members)));
}

/** A struct with padding and bit-fields, of which only some members are ever set, on its way through a helper. */
function partlySetStruct(scope) {
  const { fn, random } = scope;
  const [type, helper, local] = [fn.freshGlobal("Loose"), fn.freshGlobal("relay"), fn.fresh("r")];
  const members = Array.from({ length: random.between(2, 4) }, (_, position) => {
    const width = random.between(1, 20);
    if (random.chance(0.3))
      return { ...between(i32, 0, 2 ** width - 1), field: `u32 m${position} : ${width};`, path: `.m${position}` };
    const domain = anyOf(random.pick([...fn.palette, ...allTypes]));
    return { ...domain, field: `${domain.type.name} m${position};`, path: `.m${position}` };
  });
  fn.preamble.push(
    `typedef struct { ${members.map(({ field }) => field).join(" ")} } ${type};`,
    `${random.pick(["static", "static", "NOINLINE"])} ${type} ${helper}(${type} r) { return r; }`,
  );
  scope.line(`${type} ${local};`);
  const set = members
    .filter((_, position) => position === 1 || random.chance(0.7))
    .map((member) => memberOf(local, member));
  for (const place of set) write(scope, place, randomValue(scope, 0));
  if (random.chance(0.4)) scope.block(`if (${randomCondition(scope)})`, (inner) => update(inner, random.pick(set)));
  if (random.chance(0.7)) scope.line(`${local} = ${helper}(${local});`);
  keep(scope, arithmetic("+", random.pick(set), random.pick(set)));
}

function chosenPointer(scope) {
  const { fn, random } = scope;
  const domain = randomDomain(random, random.pick(fn.palette));
  const isWritten = random.chance(0.5);
  const arrays = [0, 1].map(() => newArray(fn, domain, { isReadOnly: !isWritten }));
  const index = ownIndex(scope);
  for (const array of arrays) array.lengths.push(index.length);
  const place = valueIn(domain, `(${randomCondition(scope)} ? ${arrays[0].text} : ${arrays[1].text})[${index.text}]`);
  if (isWritten) write(scope, place, randomValue(scope));
  else keep(scope, place);
}

/** A helper that works through pointers. Its `restrict` holds for one call, and says nothing of the next. */
function storingHelper(scope) {
  const { fn, random } = scope;
  const type = random.pick(fn.palette);
  const domain = anyOf(type);
  const to = newArray(fn, domain);
  const index = rowMajor(scope.counters);
  const isShifted = !scope.isParallel && random.chance(0.6);
  const [ahead, behind] = random.pick([
    [0, 1],
    [1, 0],
    [2, 0],
    [5, 0],
  ]);
  const from = isShifted
    ? elementAt(to, plus(index, behind))
    : elementAt(newArray(fn, domain, { isReadOnly: true }), index);
  const helper = fn.freshGlobal("step");
  const sum = arithmetic("+", valueIn(domain, "*from"), valueIn(domain, "x"));
  const pointer = `${type.name} *${random.pick(["restrict ", ""])}`;
  const linkage = random.pick(["static", "static", "static inline __attribute__((always_inline))", "NOINLINE"]);
  fn.preamble.push(
    `${linkage} void ${helper}(${pointer}to, const ${pointer}from, ${type.name} x) { *to = ${sum.text}; }`,
  );
  scope.line(
    `${helper}(&${elementAt(to, plus(index, ahead))}, &${from}, ${fit(scope, randomValue(scope), domain).text});`,
  );
}

/** Loads and stores of one array, a few elements apart. */
function neighbours(scope) {
  const { random } = scope;
  const array = randomArray(scope, true);
  const index = ownIndex(scope);
  const distances = scope.isParallel ? [0] : [0, 0, 1, 1, 2, 3, 4, 5, 8, 9, 16];
  const near = () => placeAt(scope, array, plus(index, random.pick(distances)));
  for (let count = random.between(1, 3); count > 0; count--) {
    const value = arithmetic("+", near(), random.chance(0.4) ? near() : randomValue(scope, 0));
    write(scope, random.chance(0.75) ? near() : randomTarget(scope), value);
  }
}

/** A word is stored, some of its bytes are stored again, and it is loaded in this iteration or a later one. */
function patchedWord(scope) {
  const { fn, random } = scope;
  const domain = anyOf(random.pick(allTypes.filter((type) => !type.isFloat && type.bits > 8)));
  const array = newArray(fn, domain);
  const index = rowMajor(scope.counters);
  const distances = scope.isParallel ? [0] : [0, 1, 1, random.pick([2, 4, 8])];
  const word = () => elementAt(array, plus(index, random.pick(distances)));
  const part = (lvalue) => punned(random, lvalue, array.element.bytes);
  const stored = word();
  write(scope, valueIn(domain, stored), randomValue(scope, 0));
  write(scope, part(random.chance(0.7) ? stored : word()), randomValue(scope, 0));
  keep(scope, random.chance(0.7) ? valueIn(domain, word()) : part(word()));
}

/** A store gives allocated memory its type (C17 6.5p6). It is then read as that type, or in a way that may read any. */
function retypedMemory(scope) {
  const { fn, random } = scope;
  const [integer, float] = random.pick([
    [u32, "f32"],
    [u64, "f64"],
  ]);
  const pool = new Pool(fn, anyOf(integer), { isClosed: true, isHidden: true, isAligned: true });
  const views = [integer, allTypes.find(({ name }) => name === float)].map((type) =>
    pool.add(scalarElement(anyOf(type)), { mayRestrict: false }),
  );
  const index = rowMajor(scope.counters);
  for (let count = random.between(2, 3); count > 0; count--) {
    const [view, other] = views.reverse();
    const place = memberOf(elementAt(view, index), view.element.members[0], true);
    write(scope, place, randomValue(scope, 0));
    if (random.chance(0.3)) keep(scope, place);
    const { name } = other.element;
    const address = `&${elementAt(other, index)}`;
    if (random.chance(0.6))
      keep(
        scope,
        valueIn(other.element.members[0], random.pick([`load_${name}(${address})`, `*(any_${name} *)${address}`])),
      );
  }
}

/** An integer sum in an element that other arrays may reach. */
function sumInMemory(scope) {
  const { fn, random } = scope;
  const open = fn.pools.filter(
    (pool) => pool.isRaw && !pool.isClosed && !pool.isReadOnly && !pool.record && pool.arrays[0].element.isScalar,
  );
  const pool =
    open.length > 0 && random.chance(0.7) ? random.pick(open) : new Pool(fn, anyOf(random.pick([u32, u64, u8])));
  const outer = rowMajor(scope.counters.slice(0, -1));
  const cell = valueIn(
    pool.domain,
    elementAt(pool.add(scalarElement(pool.domain)), random.chance(0.2) ? gatherIndex(scope) : outer),
  );
  const add = (inner) => write(inner, cell, arithmetic("+", cell, asInteger(inner, randomValue(inner))));
  if (random.chance(0.7)) return add(scope);
  scope.block(`if (${randomCondition(scope)})`, (inner) =>
    random.chance(0.5) ? add(inner) : write(inner, cell, asInteger(inner, randomValue(inner))),
  );
}

/** A histogram, of which each lane has its own. */
function arrayReduction(scope) {
  const { before, after, clauses } = scope.loops.at(-1);
  const name = scope.fn.fresh("h");
  before.line(`u32 ${name}[4] = {0};`);
  clauses?.push(`reduction(+ : ${name}[:4])`);
  const [bin, weight] = [between(i32, 0, 3), anyOf(u32)].map((domain) => fit(scope, randomValue(scope, 0), domain));
  scope.line(`${name}[${bin.text}] += ${weight.text};`);
  after.push(() => keep(before, valueIn(anyOf(u32), `${name}[0] + 3 * ${name}[1] + 5 * ${name}[2] + 7 * ${name}[3]`)));
}

function skip(scope) {
  scope.line(`if (${randomCondition(scope)}) continue;`);
  assign(scope);
}

export const independentPatterns = {
  assign,
  temporary,
  update,
  branches,
  cases,
  group,
  fields,
  structCopy,
  localArray,
  localUnion,
  partlySetStruct,
  chosenPointer,
  storingHelper,
  neighbours,
  patchedWord,
  retypedMemory,
};
export const sharingPatterns = { sumInMemory, arrayReduction, skip };
