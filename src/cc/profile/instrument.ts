/**
 * Makes LLVM IR record where its time goes, with no clock and no store inside any innermost loop.
 *
 * One variable names the site that is running, and another thread looks at it a thousand times a second
 * (`runtime-source.ts`). Counts are kept in locals, which LLVM mostly computes from the loop's bounds instead.
 *
 *   on the way in:    entries += 1; current = &site
 *   in the header:    trips += 1
 *   on the way out:   current = the loop around it, or the caller's
 *
 * An exception or a `longjmp` takes no way out, so `current` is also set where one may arrive.
 *
 * An inner loop may run for only a few cycles, so within a nest that calls nothing two things are saved. The counts
 * stay in their locals until the nest ends. And where the loop around it does little of its own, leaving an inner loop
 * stores nothing, so the time until the next one starts or is skipped counts as its own.
 *
 * It edits the text, for the reasons that `splice.ts` gives.
 */

import { type CfgLoop, findCfgLoops } from "../../analysis/cfg-loops.js";
import { touchesMemory } from "../../ir/effects.js";
import { addTo, memoized, reachable } from "../../ir/lists.js";
import { namesIn } from "../../ir/names.js";
import type { Block, Operation } from "../../ir/operation.js";
import { calleeName, definedFunctions } from "../../ir/symbols.js";
import { bytesOfText, quote } from "../../ir/text.js";
import { parseLlvm, type ReadOptions } from "../../syntax/llvm/read/module.js";
import { blocksOf, local, ModuleText } from "../splice.js";
import { CURRENT_SITE, SITE_SECTION } from "./runtime-source.js";
import type { Site } from "./sites.js";

export interface ProfileOptions {
  /** A loop without a site counts as a part of the one around it. */
  siteOf(loop: CfgLoop, fn: Operation): Site | undefined;
  /** For a program, which may have threads. */
  readonly isThreadLocal: boolean;
  readonly reading?: ReadOptions;
}

/** As `struct site` of the runtime: samples, entries, trips, description. */
const SITE_TYPE = "{ i64, i64, i64, ptr }";
const OUTER = "%lanebook.outer";
/** The site that was running when the function was called. */
const CALLER = "%lanebook.caller";

const CALL_THAT_RETURNS_TWICE = /^ {2}[^"\n]*\bcall [^"\n]*@(?:_*(?:sig)?setjmp|getcontext|llvm\.eh\.sjlj\.setjmp)\(/m;
/** A landing pad without one only cleans up, and passes the exception on. */
const PAD_CLAUSE = /^ +(?:catch|filter) /m;
const hasArrival = (text: string): boolean => PAD_CLAUSE.test(text) || CALL_THAT_RETURNS_TWICE.test(text);

const siteName = (number: number): string => `@lanebook.site.${number}`;
/** By their fields in a site. */
const COUNTS = { entries: 1, trips: 2 } as const;
type Count = keyof typeof COUNTS;
const countNames = namesIn(COUNTS);
const localName = (count: Count, number: number): string => `%lanebook.${count}.${number}`;

/** A loop with no more loads, stores and divisions of its own than this only prepares its inner loops. */
const MOST_OWN_WORK = 8;

const opsOf = ({ blocks }: CfgLoop): Operation[] => [...blocks].flatMap((block) => block.ops());
const isCall = (op: Operation): boolean => op.is("llvm.call", "llvm.invoke") && !calleeName(op)?.startsWith("llvm.");
/** A call may never return, or may come back into the same loop. */
const makesCalls = memoized((loop: CfgLoop): boolean => opsOf(loop).some(isCall));

const onlyPrepares = memoized((loop: CfgLoop): boolean => {
  const own = opsOf(loop).filter(({ block }) => !loop.children.some((child) => child.blocks.has(block)));
  const isWork = (op: Operation): boolean =>
    touchesMemory(op) || ["floatDivision", "integerDivision", "polynomial", "call"].includes(op.definition?.cost ?? "");
  return !own.some(isCall) && own.filter(isWork).length <= MOST_OWN_WORK;
});

function siteGlobals(site: Site, number: number): string[] {
  const name = siteName(number);
  const description = `${JSON.stringify(site).slice(1, -1)}\0`;
  const type = `[${bytesOfText(description).length} x i8]`;
  const start = `{ i64 0, i64 0, i64 0, ptr ${name}.text }`;
  return [
    `${name}.text = private constant ${type} c${quote(description)}`,
    `${name} = internal global ${SITE_TYPE} ${start}, section "${SITE_SECTION}", align 32`,
  ];
}

class FunctionProbes {
  private readonly blocks: Map<string, string[]>;
  private readonly head: string;
  private names = 0;

  constructor(
    text: string,
    private readonly numbers: ReadonlyMap<CfgLoop, number>,
    private readonly sites: readonly Site[],
    private readonly loopOf: ReadonlyMap<Block, CfgLoop>,
  ) {
    ({ head: this.head, blocks: this.blocks } = blocksOf(text));
  }

  /** The loops with a site that the block lies in, the innermost first. */
  private around(block: Block): CfgLoop[] {
    const loops: CfgLoop[] = [];
    for (let loop = this.loopOf.get(block); loop; loop = loop.parent) if (this.numbers.has(loop)) loops.push(loop);
    return loops;
  }

  private numberOf(loop: CfgLoop): number {
    return this.numbers.get(loop) ?? 0;
  }

  private define(code: string[], instruction: string): string {
    const name = `%lanebook.probe.${this.names++}`;
    code.push(`  ${name} = ${instruction}`);
    return name;
  }

  private addAt(code: string[], address: string, amount: string): void {
    const old = this.define(code, `load i64, ptr ${address}`);
    const sum = this.define(code, `add i64 ${old}, ${amount}`);
    code.push(`  store i64 ${sum}, ptr ${address}`);
  }

  /** The loop on whose way out the counts of this one are stored. */
  private keeperOf(loop: CfgLoop): CfgLoop {
    return this.around(loop.header).findLast((outer) => !makesCalls(outer)) ?? loop;
  }

  private keptBy(keeper: CfgLoop): number[] {
    return [...this.numbers].flatMap(([loop, number]) => (this.keeperOf(loop) === keeper ? [number] : []));
  }

  private enter(code: string[], loop: CfgLoop): void {
    for (const number of this.keptBy(loop))
      code.push(...countNames.map((count) => `  store i64 0, ptr ${localName(count, number)}`));
    // The vector loop in front of an epilogue, or the remainder behind it, has counted the run.
    if (this.sites[this.numberOf(loop)].follows !== "epilogue")
      this.addAt(code, localName("entries", this.numberOf(loop)), "1");
  }

  private leave(code: string[], loop: CfgLoop, from: Block): void {
    // A test at the top has run once more than the body.
    if (from === loop.header && !loop.latches.includes(from))
      this.addAt(code, localName("trips", this.numberOf(loop)), "-1");
    for (const number of this.keptBy(loop)) {
      for (const count of countNames) {
        const field = `getelementptr (${SITE_TYPE}, ptr ${siteName(number)}, i32 0, i32 ${COUNTS[count]})`;
        this.addAt(code, field, this.define(code, `load i64, ptr ${localName(count, number)}`));
      }
    }
  }

  private mark(loop: CfgLoop): string {
    return `  store volatile ptr ${siteName(this.numberOf(loop))}, ptr @${CURRENT_SITE}`;
  }

  /** The blocks of a loop from which the same iteration can still come to an inner one. */
  private readonly beforeInnerLoops = memoized((loop: CfgLoop): Set<Block> => {
    const inner = [...loop.blocks].filter((block) => this.around(block)[0] !== loop);
    return reachable(inner, (block) => (loop.entries.includes(block) ? [] : block.predecessors()));
  });

  /** An inner loop that seldom runs must not keep the time of all the iterations that follow. */
  private skipsInnerLoops(from: Block, to: Block, loop: CfgLoop): boolean {
    const ahead = this.beforeInnerLoops(loop);
    return onlyPrepares(loop) && ahead.has(from) && (!ahead.has(to) || loop.entries.includes(to));
  }

  private codeBetween(from: Block, to: Block): string[] {
    const [before, after] = [this.around(from), this.around(to)];
    const code: string[] = [];
    if (before[0] === after[0])
      return before.length > 0 && this.skipsInnerLoops(from, to, before[0]) ? [this.mark(before[0])] : [];
    for (const loop of before.filter((each) => !after.includes(each))) this.leave(code, loop, from);
    for (const loop of after.filter((each) => !before.includes(each)).reverse()) this.enter(code, loop);
    if (before.length === 0) {
      const outer = this.define(code, `load volatile ptr, ptr @${CURRENT_SITE}`);
      code.push(`  store ptr ${outer}, ptr ${OUTER}`);
    }
    if (before.includes(after[0]) && onlyPrepares(after[0])) return code;
    if (after.length > 0) return [...code, this.mark(after[0])];
    const caller = this.define(code, `load ptr, ptr ${OUTER}`);
    return [...code, `  store volatile ptr ${caller}, ptr @${CURRENT_SITE}`];
  }

  /** Two edges between the same blocks are two mentions in each, and every call takes the first that is left. */
  private putOnEdge(from: string, to: string, code: readonly string[]): void {
    const middle = `%lanebook.edge.${this.names++}`;
    const [source = [], target = []] = [this.blocks.get(from), this.blocks.get(to)];
    const mention = new RegExp(`label ${to.replace(/\W/g, "\\$&")}(?![-\\w$.])`);
    const jump = source.findIndex((line) => mention.test(line));
    source[jump] = source[jump].replace(mention, `label ${middle}`);
    for (const [at, line] of target.entries())
      if (isPhi(line)) target[at] = line.replace(`, ${from} ]`, `, ${middle} ]`);
    for (const line of [`${middle.slice(1)}:`, ...code, `  br label ${to}`]) addTo(this.blocks, middle, line);
  }

  private putAtStart(block: Block, code: readonly string[]): void {
    const lines = this.blocks.get(local(block)) ?? [];
    lines.splice(Math.max(1, lines.findLastIndex(isPhi) + 1), 0, ...code);
  }

  /** An edge that an exception takes cannot hold code, so that run of a loop is not counted. */
  private catches(block: Block): boolean {
    return this.blocks.get(local(block))?.some((line) => / = landingpad /.test(line)) ?? false;
  }

  private markAgain(block: Block): string[] {
    const [loop] = this.around(block);
    if (loop) return [this.mark(loop)];
    const code: string[] = [];
    const caller = this.define(code, `load volatile ptr, ptr ${CALLER}`);
    return [...code, `  store volatile ptr ${caller}, ptr @${CURRENT_SITE}`];
  }

  private markArrivals(fn: Operation): void {
    let hasArrivals = false;
    for (const block of fn.regions[0].blocks) {
      const lines = this.blocks.get(local(block)) ?? [];
      for (let at = lines.length - 1; at >= 0; at--) {
        const isLastClause = PAD_CLAUSE.test(lines[at]) && !PAD_CLAUSE.test(lines[at + 1]);
        if (!isLastClause && !CALL_THAT_RETURNS_TWICE.test(lines[at])) continue;
        lines.splice(at + 1, 0, ...this.markAgain(block));
        hasArrivals = true;
      }
    }
    if (!hasArrivals) return;
    // Only what is volatile is sure to outlive a `longjmp`.
    const code = [`  ${CALLER} = alloca ptr`];
    const caller = this.define(code, `load volatile ptr, ptr @${CURRENT_SITE}`);
    this.putAtStart(fn.body, [...code, `  store volatile ptr ${caller}, ptr ${CALLER}`]);
  }

  addTo(fn: Operation): string {
    this.markArrivals(fn);
    const slots = [...this.numbers.values()].flatMap((number) =>
      countNames.map((count) => `  ${localName(count, number)} = alloca i64`),
    );
    this.putAtStart(fn.body, [...slots, `  ${OUTER} = alloca ptr`]);
    for (const [{ header }, number] of this.numbers) {
      const code: string[] = [];
      this.addAt(code, localName("trips", number), "1");
      if (!this.catches(header)) this.putAtStart(header, code);
    }
    for (const block of fn.regions[0].blocks) {
      for (const { block: next } of block.terminator.successors) {
        const code = this.catches(next) ? [] : this.codeBetween(block, next);
        if (code.length > 0) this.putOnEdge(local(block), local(next), code);
      }
    }
    return [this.head, ...[...this.blocks.values()].flat(), "}"].join("\n");
  }
}

const isPhi = (line: string): boolean => /^ {2}%(?:"[^"]*"|\S+) = phi /.test(line);

export function instrument(original: string, { siteOf, isThreadLocal, reading }: ProfileOptions): string {
  const text = new ModuleText(original, hasArrival);
  const withLoops = text.withLoopsOnly();
  if (withLoops === undefined) return original;
  const sites: Site[] = [];
  for (const fn of definedFunctions(parseLlvm({ name: "the code to profile", text: withLoops }, reading))) {
    const { loops, loopOf } = findCfgLoops(fn.regions[0]);
    const numbers = new Map<CfgLoop, number>();
    for (const loop of loops) {
      const site = siteOf(loop, fn);
      if (site) numbers.set(loop, sites.push(site) - 1);
    }
    if (numbers.size > 0 || hasArrival(text.textOf(fn) ?? ""))
      text.edit(fn, (old) => new FunctionProbes(old, numbers, sites, loopOf).addTo(fn));
  }
  const current = `@${CURRENT_SITE} = external ${isThreadLocal ? "thread_local(initialexec)" : "hidden"} global ptr`;
  return [text.result() ?? original, current, ...sites.flatMap(siteGlobals), ""].join("\n");
}
