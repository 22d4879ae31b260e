/**
 * Makes LLVM IR record where its time goes, with no clock and no store inside any innermost loop.
 *
 * One variable names the site that is running, and another thread looks at it some thousand times a second
 * (`runtime-source.ts`). Trips are counted in a local, which LLVM mostly computes from the loop's bounds instead.
 *
 *   on the way in:    trips = 0; current = &site
 *   in the header:    trips += 1
 *   on the way out:   site.entries += 1; site.trips += trips; current = the loop around it, or the caller's
 *
 * It edits the text, for the reasons that `splice.ts` gives.
 */

import { type CfgLoop, findCfgLoops } from "../../analysis/cfg-loops.js";
import { addTo } from "../../ir/lists.js";
import type { Block, Operation } from "../../ir/operation.js";
import { definedFunctions } from "../../ir/symbols.js";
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

const siteName = (number: number): string => `@lanebook.site.${number}`;
const tripsName = (number: number): string => `%lanebook.trips.${number}`;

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

  private leave(code: string[], loop: CfgLoop, from: Block): void {
    const number = this.numberOf(loop);
    const field = (index: number): string =>
      `getelementptr (${SITE_TYPE}, ptr ${siteName(number)}, i32 0, i32 ${index})`;
    const headers = this.define(code, `load i64, ptr ${tripsName(number)}`);
    // A test at the top has run once more than the body.
    const isTopTest = from === loop.header && !loop.latches.includes(from);
    this.addAt(code, field(1), "1");
    this.addAt(code, field(2), isTopTest ? this.define(code, `sub i64 ${headers}, 1`) : headers);
  }

  private codeBetween(from: Block, to: Block): string[] {
    const [before, after] = [this.around(from), this.around(to)];
    const code: string[] = [];
    if (before[0] === after[0]) return code;
    for (const loop of before.filter((each) => !after.includes(each))) this.leave(code, loop, from);
    for (const loop of after.filter((each) => !before.includes(each)))
      code.push(`  store i64 0, ptr ${tripsName(this.numberOf(loop))}`);
    if (before.length === 0) {
      const outer = this.define(code, `load volatile ptr, ptr @${CURRENT_SITE}`);
      code.push(`  store ptr ${outer}, ptr ${OUTER}`);
    }
    const current = after.length > 0 ? siteName(this.numberOf(after[0])) : this.define(code, `load ptr, ptr ${OUTER}`);
    return [...code, `  store volatile ptr ${current}, ptr @${CURRENT_SITE}`];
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

  addTo(fn: Operation): string {
    const slots = Array.from(this.numbers.values(), (number) => `  ${tripsName(number)} = alloca i64`);
    this.putAtStart(fn.body, [...slots, `  ${OUTER} = alloca ptr`]);
    for (const [{ header }, number] of this.numbers) {
      const code: string[] = [];
      this.addAt(code, tripsName(number), "1");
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
  const text = new ModuleText(original);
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
    if (numbers.size > 0) text.edit(fn, (old) => new FunctionProbes(old, numbers, loopOf).addTo(fn));
  }
  const current = `@${CURRENT_SITE} = external ${isThreadLocal ? "thread_local(initialexec)" : "hidden"} global ptr`;
  return [text.result() ?? original, current, ...sites.flatMap(siteGlobals), ""].join("\n");
}
