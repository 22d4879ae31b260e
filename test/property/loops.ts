/**
 * The spellings of a loop. `range` is `{ lower, upper, step, descends, attributes, exitIf }`, and `body(induction, carry)`
 * calls `carry(init)` for each carried value, which gives `{ value, next }` with `next` still to be set.
 * The result has the last value of each, and of the induction variable where the loop has an early exit.
 */
import { arrow, jump, typed } from "./writer.js";

const dictionary = (attributes = []) => (attributes.length === 0 ? "" : ` {${attributes.join(", ")}}`);
const bindings = (args, inits) => args.map((arg, position) => `${arg.name} = ${inits[position].name}`).join(", ");

function captureBody(w, induction, body) {
  const carried = [];
  const carry = (init) => {
    carried.push({ init, value: w.fresh(init.type, "x") });
    return carried.at(-1);
  };
  const { lines } = w.capture(() => body(induction, carry));
  const [inits, args, nexts] = ["init", "value", "next"].map((field) => carried.map((entry) => entry[field]));
  return { lines, inits, args, nexts };
}

function forLoop(w, { lower, upper, step, attributes }, body) {
  const induction = w.fresh(upper.type, "i");
  const { lines, inits, args, nexts } = captureBody(w, induction, body);
  const carried = args.length === 0 ? "" : ` iter_args(${bindings(args, inits)})${arrow(args)}`;
  const range = `${induction.name} = ${lower.name} to ${upper.name} step ${w.constant(step).name}`;
  const results = w.open(args, `scf.for ${range}${carried}${upper.type === "index" ? "" : ` : ${upper.type}`} {`);
  w.region({ lines }, `scf.yield ${typed(nexts)}`);
  w.line(`}${dictionary(attributes)}`);
  return results;
}

/** How a loop that is spelled by hand starts, goes on and steps. */
function stepping(w, { lower, upper, step, descends }) {
  return {
    first: descends ? w.indexOp("subi", upper, 1) : lower,
    isInside: (induction) => (descends ? w.compare("sge", induction, lower) : w.compare("slt", induction, upper)),
    advance: (induction) => w.indexOp("addi", induction, descends ? -step : step),
  };
}

function whileLoop(w, range, body) {
  const { first, isInside, advance } = stepping(w, range);
  const induction = w.fresh(first.type, "i");
  const { lines, inits, args, nexts } = captureBody(w, induction, body);
  const state = [induction, ...args];
  const tested = state.map(({ type }) => w.fresh(type, "t"));
  const before = w.capture(() => {
    const inside = isInside(tested[0]);
    if (!range.exitIf) return inside;
    const stays = () => [w.op("xori", [range.exitIf(tested[0]), 1])];
    return w.branch(inside, stays, () => [w.constant(0, "i1")])[0];
  });
  const types = state.map(({ type }) => type).join(", ");
  const results = w.open(state, `scf.while (${bindings(tested, [first, ...inits])}) : (${types})${arrow(state)} {`);
  w.region(before, `scf.condition(${before.value.name}) ${typed(tested)}`);
  w.line("} do {");
  w.block(w.label(), state);
  const latch = w.capture(() => advance(induction));
  w.region({ lines: [...lines, ...latch.lines] }, `scf.yield ${typed([latch.value, ...nexts])}`);
  w.line(range.attributes?.length ? `} attributes${dictionary(range.attributes)}` : "}");
  return range.exitIf ? [...results.slice(1), results[0]] : results.slice(1);
}

/** Tested at the top, as a front end writes it, or guarded and tested at the bottom, as an optimizer leaves it. */
function cfgLoop(w, range, body) {
  const { first, isInside, advance } = stepping(w, range);
  const induction = w.fresh(first.type, "i");
  const { lines, inits, args, nexts } = captureBody(w, induction, body);
  const state = [induction, ...args];
  const [header, exit] = [w.label(), w.label()];
  const enter = (values, attributes) => {
    const target = jump(header, values);
    const branch = w.style.rotated
      ? `cond_br ${isInside(values[0]).name}, ${target}, ${jump(exit, values)}`
      : `br ${target}`;
    w.line(`cf.${branch}${dictionary(attributes)}`);
  };
  const leave = (condition, when) => {
    const rest = w.label();
    const targets = when ? [jump(exit, state), rest] : [rest, jump(exit, state)];
    w.line(`cf.cond_br ${condition.name}, ${targets.join(", ")}`);
    w.block(rest);
  };
  enter([first, ...inits]);
  w.block(header, state);
  if (!w.style.rotated) leave(isInside(induction), false);
  if (range.exitIf) leave(range.exitIf(induction), true);
  w.append(lines);
  enter([advance(induction), ...nexts], range.attributes);
  const results = state.map(({ type }) => w.fresh(type));
  w.block(exit, results);
  return range.exitIf ? [...results.slice(1), results[0]] : results.slice(1);
}

export function writeLoop(w, range, body) {
  const complete = { lower: w.constant(0), step: 1, ...range };
  if (w.style.cfg) return cfgLoop(w, complete, body);
  return range.descends || range.exitIf ? whileLoop(w, complete, body) : forLoop(w, complete, body);
}
