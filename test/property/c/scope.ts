/**
 * A block that is being written: its lines, the values that it may use, and what the loops around it have promised.
 *
 * - `isParallel`: iterations are promised to be independent, so each stores only to elements of its own.
 * - `mayReorder`: a pragma lets floats be summed in any order, so every such sum must be exact.
 */
import { valueIn } from "./values.js";

export class Scope {
  lines = [];
  /** What follows the block's last statement. */
  closing = [];

  /** `loop` is given for the body of a loop: `{ counters, clauses?, isParallel?, mayReorder?, before, after }`. */
  constructor(fn, parent, loop) {
    this.fn = fn;
    this.parent = parent;
    this.loops = [...(parent?.loops ?? []), ...(loop ? [loop] : [])];
    this.values = [...(parent?.values ?? []), ...(loop?.counters ?? [])];
  }

  get random() {
    return this.fn.random;
  }

  get counters() {
    return this.loops.flatMap((loop) => loop.counters);
  }

  get isParallel() {
    return this.loops.some((loop) => loop.isParallel);
  }

  get mayReorder() {
    return this.loops.some((loop) => loop.mayReorder);
  }

  /** How often the block runs in one call, at most. */
  get trips() {
    return this.counters.reduce((product, { high }) => product * (Number(high) + 1), 1);
  }

  line(text) {
    this.lines.push(text);
  }

  declare(value, prefix = "t") {
    const name = this.fn.fresh(prefix);
    this.line(`${value.type.name} ${name} = ${value.text};`);
    return valueIn(value, name);
  }

  /** A value whose text is short enough to be repeated. */
  once(value) {
    return value.text.length < 16 && this.random.chance(0.7) ? value : this.declare(value);
  }

  /** Gives the lines of an inner block, indented. */
  capture(write, loop) {
    const inner = new Scope(this.fn, this, loop);
    write(inner);
    return [...inner.lines, ...inner.closing].map((line) => `  ${line}`);
  }

  block(head, write) {
    this.lines.push(`${head} {`, ...this.capture(write), "}");
  }
}
