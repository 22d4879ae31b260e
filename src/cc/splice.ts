/**
 * Edits the text of a module as LLVM printed it. All that is not replaced stays byte for byte, so it keeps what our
 * reader would drop: the debug information of variables, branch weights, attributes that we do not know.
 *
 * A nest is replaced by a call. Its header keeps its label, and gives the names of the nest's values to the results.
 * Each block that left the nest keeps its label too, so that no phi after it needs to change.
 *
 *   loop:  %i = phi ...; br i1 %c, label %done, label %more        loop:  %last = call i64 @nest(ptr %a)
 *   more:  %last = add ...; br i1 %d, label %done, label %loop  =>        ...switch on the exit, to %done or %more
 *                                                                  more:  br label %done
 */

import { globalName } from "../analysis/objects.js";
import { required } from "../ir/diagnostics.js";
import { groupBy, largest } from "../ir/lists.js";
import type { Block, Operation, Value } from "../ir/operation.js";
import { signatureOf, symbolName } from "../ir/symbols.js";
import { spellName } from "../syntax/llvm/print/spelling.js";
import { describeType, returnType } from "../syntax/llvm/print/types.js";
import type { Outlined } from "./outline.js";

const FUNCTION = /^(define .*\{)\n([\s\S]*?)^\}$/gm;
const INDIRECT_BRANCH = /\b(?:indirectbr|callbr)\b/;
const LABEL = /^("[^"]*"|[-\w$.]+):/;
/** The patterns that start with this leave what stands in quotes alone. */
const NUMBERED_LOCAL = /"[^"\n]*"|%(\d+)\b|^(\d+):/gm;
const NUMBERED_ENTITY = /"[^"\n]*"|([!#])(\d+)\b/g;
const DEFINED_NAME = /^(?:([%@](?:"[^"]*"|\S+)) = |(?:declare|define) [^@\n]*(@"[^"]*"|@[^(]*))/gm;

/** LLVM wants numbered values in order, so they get names. The entry block has a number without a label. */
function withNames(head: string, body: string): string {
  const entry = LABEL.test(body) ? "" : `${head.match(/ %\d+[,)]/g)?.length ?? 0}:\n`;
  const text = `${head}\n${entry}${body}}`;
  let prefix = "v.";
  while (text.includes(`%${prefix}`)) prefix = `v${prefix}`;
  return text.replace(NUMBERED_LOCAL, (whole, value, label) =>
    value ? `%${prefix}${value}` : label ? `${prefix}${label}:` : whole,
  );
}

/** Whether some branch goes to a block above it, as one in each loop must. */
function mayLoop(body: string): boolean {
  const above = new Set<string>();
  for (const [, label, target] of body.matchAll(/^("[^"]*"|[-\w$.]+):|label %("[^"]*"|[-\w$.]+)/gm)) {
    if (label) above.add(label);
    else if (above.has(target)) return true;
  }
  return false;
}

const symbolIn = (head: string): string => /@(?:"[^"]*"|[^(]*)/.exec(head)?.[0] ?? "";
const symbolOf = (fn: Operation): string => `@${spellName(symbolName(fn))}`;
export const local = ({ name = "" }: Value | Block): string => `%${spellName(name)}`;

function operand(value: Value): string {
  const global = globalName(value);
  return `${describeType(value.type)} ${global === undefined ? local(value) : `@${spellName(global)}`}`;
}

/** The lines that stand for the nest, by the label of their block. */
function callOf({ loop: { header }, fn, inputs, outputs, exits }: Outlined, place: string): Map<string, string[]> {
  const name = symbolName(fn);
  const { results } = signatureOf(fn);
  const type = describeType(returnType(results));
  const names = [...(exits.length > 1 ? [`%${spellName(`${name}.exit`)}`] : []), ...outputs.map(local)];
  const call = `call ${type} @${spellName(name)}(${inputs.map(operand).join(", ")})${place}`;
  const whole = names.length === 1 ? names[0] : `%${spellName(name)}`;
  const parts = names.length > 1 ? names.map((part, at) => `${part} = extractvalue ${type} ${whole}, ${at}`) : [];
  const [first, ...others] = exits.map(({ op, block }) => `label ${local(op.block === header ? block : op.block)}`);
  const cases = others.map((target, at) => `i32 ${at + 1}, ${target}`).join(" ");
  const leaving = others.length > 0 ? `switch i32 ${names[0]}, ${first} [ ${cases} ]` : `br ${first}`;
  const blocks = new Map(exits.map(({ op, block }) => [local(op.block), [`br label ${local(block)}`]]));
  return blocks.set(local(header), [names.length > 0 ? `${whole} = ${call}` : call, ...parts, leaving]);
}

/** A function's first line, and the lines of each block, by its name. */
export function blocksOf(text: string): { head: string; blocks: Map<string, string[]> } {
  const [head, ...lines] = text.split("\n").slice(0, -1);
  let label = "";
  const blocks = groupBy(lines, (line) => {
    label = LABEL.exec(line)?.[1] ?? label;
    return `%${label}`;
  });
  return { head, blocks };
}

function withCall(text: string, nest: Outlined): string {
  const { head, blocks } = blocksOf(text);
  const inNest = new Set([...nest.loop.blocks].map(local));
  const replaced = [...inNest].flatMap((name) => blocks.get(name) ?? []).join("\n");
  const scope = /!dbg (!\d+)/.exec(head)?.[1];
  const place = scope ? (/, !dbg !\d+/.exec(replaced)?.[0] ?? `, !dbg !DILocation(line: 0, scope: ${scope})`) : "";
  const call = callOf(nest, place);
  const gone = new Set(replaced.match(/(?<=^ {2})%(?:"[^"]*"|\S+)(?= = )/gm));
  for (const output of nest.outputs) gone.delete(local(output));
  // A debugger may have been told that a variable lies in a value of the nest.
  const forget = (line: string): string =>
    /#dbg_|@llvm\.dbg\./.test(line)
      ? line.replace(/%(?:"[^"]*"|[-\w$.]+)/g, (name) => (gone.has(name) ? "poison" : name))
      : line;
  const kept = [...blocks].flatMap(([name, old]) => {
    if (!inNest.has(name)) return old.map(forget);
    return call.has(name) ? [old[0], ...(call.get(name) ?? []).map((line) => `  ${line}`)] : [];
  });
  return [head, ...kept, "}"].join("\n");
}

function firstFree(text: string, pattern: RegExp): number {
  return 1 + largest(Array.from(text.matchAll(pattern), ([, number]) => Number(number)));
}

export class ModuleText {
  /** The symbols of the functions that may hold a loop, but cannot be edited. */
  readonly untouchable: string[] = [];
  /** The functions that may hold a loop or are wanted, by their symbol. */
  private readonly functions = new Map<string, string>();
  private readonly edited = new Map<string, string>();
  private readonly additions: string[] = [];
  private readonly defined: Set<string>;
  private readonly next: Record<string, number>;

  constructor(
    readonly original: string,
    isWanted: (body: string) => boolean = () => false,
  ) {
    for (const [, head, body] of original.matchAll(FUNCTION)) {
      // Other code may name the blocks of a function with an indirect branch.
      if (INDIRECT_BRANCH.test(body)) {
        if (mayLoop(body)) this.untouchable.push(symbolIn(head));
      } else if (mayLoop(body) || isWanted(body)) this.functions.set(symbolIn(head), withNames(head, body));
    }
    this.defined = new Set(Array.from(original.matchAll(DEFINED_NAME), ([, name, symbol]) => name ?? symbol));
    this.next = { "!": firstFree(original, /^!(\d+) = /gm), "#": firstFree(original, /^attributes #(\d+)/gm) };
  }

  /** The module with an empty body for each function that has no loop and is not wanted. Undefined if that is all. */
  withLoopsOnly(): string | undefined {
    if (this.functions.size === 0) return undefined;
    return this.original.replace(
      FUNCTION,
      (_, head) => this.functions.get(symbolIn(head)) ?? `${head}\n  unreachable\n}`,
    );
  }

  /** `fn` is a function of `withLoopsOnly`, as it was read. Undefined if its body was left out. */
  textOf(fn: Operation): string | undefined {
    return this.edited.get(symbolOf(fn)) ?? this.functions.get(symbolOf(fn));
  }

  edit(fn: Operation, change: (text: string) => string): void {
    this.edited.set(symbolOf(fn), change(required(this.textOf(fn), "text of a function")));
  }

  /** `printed` is the nest's module, as LLVM IR. */
  replace(nest: Outlined, owner: Operation, printed: string): void {
    this.edit(owner, (text) => withCall(text, nest));
    this.additions.push(this.adopted(printed));
  }

  /** Another module's text as a part of this one: with new numbers, in its compile unit, and with nothing defined twice. */
  private adopted(printed: string): string {
    const first = { ...this.next };
    const [ownUnit, unit] = [printed, this.original].map(
      (text) => /^(!\d+) = distinct !DICompileUnit/m.exec(text)?.[1],
    );
    const isNew = (line: string): boolean => {
      const [[, name, symbol] = []] = line.matchAll(DEFINED_NAME);
      if (name === undefined && symbol === undefined) return !/^target |^![a-z]|DICompileUnit\(/.test(line);
      return !this.defined.has(name ?? symbol) && Boolean(this.defined.add(name ?? symbol));
    };
    const renumbered = (whole: string, sigil: string | undefined, number: string): string => {
      if (!sigil) return whole;
      if (whole === ownUnit && unit) return unit;
      this.next[sigil] = Math.max(this.next[sigil], first[sigil] + Number(number) + 1);
      return sigil + (first[sigil] + Number(number));
    };
    // The module may declare these with the operands of a later LLVM. Under a name of their own, LLVM upgrades ours.
    const apart = printed.replace(/@llvm\.masked\.[\w.]+/g, "$&.lanebook");
    return apart.split("\n").filter(isNew).join("\n").replace(NUMBERED_ENTITY, renumbered);
  }

  /** Undefined while nothing has been replaced. Lines that start with `^` sum up the module for a linker. */
  result(): string | undefined {
    if (this.edited.size === 0) return undefined;
    const edited = this.original.replace(FUNCTION, (whole, head) => this.edited.get(symbolIn(head)) ?? whole);
    return [edited.replace(/^\^\d+ = .*\n/gm, ""), ...this.additions].join("\n");
  }
}
