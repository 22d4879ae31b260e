/**
 * Reads the assembly that clang or gcc prints: its functions, the place of each instruction, and its loops.
 *
 *   .LBB0_3:                       a block, since something jumps here
 *     .loc 1 6 12                  the place of what follows: file 1, line 6, column 12
 *     vaddps (%rsi), %ymm0, %ymm0
 *     jne .LBB0_3                  ends the block
 *
 * A jump backwards need not close a loop, so the blocks become a CFG, and the analysis of the IR's loops finds these too.
 */

import { findCfgLoops } from "../../analysis/cfg-loops.js";
import { type Position, unknownLocation } from "../../ir/location.js";
import { type Block, Operation, Region } from "../../ir/operation.js";

export interface Instruction {
  readonly text: string;
  /** Its line in the whole text, from 0. */
  readonly line: number;
  readonly position?: Position;
}

export interface MachineBlock {
  /** Those that a jump names. */
  readonly labels: string[];
  readonly instructions: Instruction[];
  /** The innermost that it lies in. */
  loop?: MachineLoop;
}

export interface MachineLoop {
  readonly header: MachineBlock;
  /** In the order of the text, without those of inner loops. */
  readonly blocks: readonly MachineBlock[];
  readonly depth: number;
  readonly isInnermost: boolean;
}

export interface MachineFunction {
  readonly name: string;
  readonly blocks: readonly MachineBlock[];
  /** In the order of the text. */
  readonly loops: readonly MachineLoop[];
}

export const LABEL = /^("[^"]*"|[\w.$\P{ASCII}]+):/u;
/** Mach-O's start with a bare `L`. So may the name of a function in ELF, which has a `.type`. */
const LOCAL_LABEL = /^(?:\.L|L[A-Za-z]|\d)/;
const FUNCTION_TYPE = /^\.type\s+(.+?),\s*[@%]function/;
const BLOCK_LABEL = /\.?LBB\d+_\d+|\.L\d+/g;
const COMMENT = /\s*(?:#(?: |#|$|[A-Z_]+$)|\/\/|; ).*/;
const FILE = /^\.file\s+(\d+)\s+(?:"((?:[^"\\]|\\.)*)"\s+)?"((?:[^"\\]|\\.)*)"/;
/** Of x86, AArch64 and RISC-V. */
const JUMP = /^(?:notrack )?(?:j\w+|ret\w*|ud2|b|b\.\w+|br|brk|[ct]bn?z|j|b(?:eq|ne|[lg][te])[uz]?)(?: |$)/;
const NEVER_FALLS_THROUGH = /^(?:notrack )?(?:jmp\w*|ret\w*|ud2|b|br|brk|j|jr)(?: |$)/;
const THROUGH_TABLE = /^(?:notrack )?(?:jmp\w* \*|br |jr )/;

const labelsIn = (text: string): string[] => text.match(BLOCK_LABEL) ?? [];

function findLoops(blocks: readonly MachineBlock[], inTables: ReadonlySet<string>): MachineLoop[] {
  const region = new Region();
  const entry = region.append();
  const nodes = blocks.map(() => region.append());
  const link = (from: Block, targets: readonly Block[]): void => {
    from.insert(new Operation("cf.switch", unknownLocation, { successors: targets.map((block) => ({ block })) }));
  };
  const byLabel = new Map(blocks.flatMap(({ labels }, at) => labels.map((label) => [label, nodes[at]] as const)));
  link(entry, [nodes[0]]);
  for (const [at, { instructions }] of blocks.entries()) {
    const last = instructions.at(-1)?.text ?? "";
    const named = THROUGH_TABLE.test(last) ? [...inTables] : JUMP.test(last) ? labelsIn(last) : [];
    const next = NEVER_FALLS_THROUGH.test(last) ? [] : nodes.slice(at + 1, at + 2);
    link(nodes[at], [...named.flatMap((label) => byLabel.get(label) ?? []), ...next]);
  }
  const forest = findCfgLoops(region);
  const loops = forest.loops.map((cycle): MachineLoop => {
    const own = blocks.filter((_, at) => forest.loopOf.get(nodes[at]) === cycle);
    const header = blocks[nodes.indexOf(cycle.header)];
    const loop = { header, blocks: own, depth: cycle.depth, isInnermost: cycle.children.length === 0 };
    for (const block of own) block.loop = loop;
    return loop;
  });
  return loops.sort((a, b) => blocks.indexOf(a.blocks[0]) - blocks.indexOf(b.blocks[0]));
}

export function readAssembly(text: string): MachineFunction[] {
  const lines = text.split("\n").map((line) => line.trim());
  const inTables = new Set(lines.filter((line) => /^\.(?:long|quad|[xh]?word|byte)\b/.test(line)).flatMap(labelsIn));
  const named = new Set([...inTables, ...lines.filter((line) => /^[a-z]/.test(line)).flatMap(labelsIn)]);
  const declared = new Set(lines.flatMap((line) => FUNCTION_TYPE.exec(line)?.[1] ?? []));
  const files = new Map<string, string>();
  const functions: { name: string; blocks: MachineBlock[] }[] = [];
  let position: Position | undefined;
  const openBlock = (): MachineBlock | undefined => {
    const blocks = functions.at(-1)?.blocks;
    if (blocks?.at(-1)?.instructions.length !== 0) blocks?.push({ labels: [], instructions: [] });
    return blocks?.at(-1);
  };

  for (const [line, written] of lines.entries()) {
    const label = LABEL.exec(written)?.[1];
    const [, number, , file] = FILE.exec(written) ?? [];
    const [, inFile, row, column = 0] = /^\.loc\s+(\d+) (\d+)(?: (\d+))?/.exec(written) ?? [];
    const code = written.replace(COMMENT, "").replace(/\s+/g, " ");
    if (number) files.set(number, file.replace(/\\(.)/g, "$1"));
    else if (inFile) position = { file: files.get(inFile) ?? "", line: Number(row), column: Number(column) };
    else if (label && named.has(label)) openBlock()?.labels.push(label);
    else if (label && (declared.has(label) || !LOCAL_LABEL.test(label)) && !label.endsWith("$local")) {
      functions.push({ name: label.replace(/^"|"$/g, ""), blocks: [] });
      position = undefined;
    } else if (!label && /^[a-z{]/.test(code) && !/^\S+ = /.test(code)) {
      const last = functions.at(-1)?.blocks.at(-1);
      const block = last && !JUMP.test(last.instructions.at(-1)?.text ?? "") ? last : openBlock();
      block?.instructions.push({ text: code, line, position: position?.line ? position : undefined });
    }
  }
  return functions
    .map(({ name, blocks }) => ({ name, blocks: blocks.filter(({ instructions }) => instructions.length > 0) }))
    .filter(({ blocks }) => blocks.length > 0)
    .map((fn) => ({ ...fn, loops: findLoops(fn.blocks, inTables) }));
}

export const instructionsOf = ({ blocks }: Pick<MachineLoop, "blocks">): Instruction[] =>
  blocks.flatMap(({ instructions }) => instructions);

const PACKED = /^v?(?:p[a-z]\w*|\w+(?:p[sd]|dq[au]\d*)) .*%xmm/;
const ON_ONE_FLOAT = /^v?(?:add|sub|mul|div|min|max|sqrt|u?comi|cmp\w*|fn?m\w+)s[sd] /;
const COPY_OR_CLEAR = /^v?(?:mov|p?xor)/;
/** Other than of a constant or a spill. */
const ON_MEMORY = /\(%(?!rip|rsp)/;
const NEON = /^(?!movi? ).*\b(?:v\d+\.\d+[bhsd]|q\d+)\b/;

const SVE = /(?<![%\w])z\d+\b/;
const RISC_V = /^v\w+\.\w+(?:\.\w+)? v\d+\b/;

export const isScalableLoop = (loop: MachineLoop): boolean =>
  instructionsOf(loop).some(({ text }) => SVE.test(text) || RISC_V.test(text));

/** Of the widest vectors that the loop works on, or 0. Code on single floats also uses packed forms, on registers. */
export function vectorBitsOf(loop: MachineLoop): number {
  const texts = instructionsOf(loop).map(({ text }) => text);
  const has = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));
  const packed = texts.filter((text) => PACKED.test(text));
  const computesOnVectors = !has(ON_ONE_FLOAT) && packed.some((text) => !COPY_OR_CLEAR.test(text));
  if (has(/%zmm/)) return 512;
  if (has(/%ymm/)) return 256;
  return computesOnVectors || packed.some((text) => ON_MEMORY.test(text)) || has(NEON) || isScalableLoop(loop)
    ? 128
    : 0;
}
