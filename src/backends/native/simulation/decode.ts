/** What an instruction of x86-64, in AT&T's syntax, reads and writes, and which class does its work. */

import { INTEGER_CLASSES, type InstructionClass, VECTOR_CLASSES } from "./classes.js";

export interface Access {
  /** The operand, unless it names a constant or has an address for each lane. */
  readonly address?: string;
  readonly registers: readonly string[];
  readonly bytes: number;
  readonly loads: boolean;
  readonly stores: boolean;
  readonly isMasked: boolean;
}

export interface Decoded {
  /** Whether it runs on the pipes for vectors and floats. */
  readonly isOnVectors: boolean;
  /** Missing where it only jumps, copies a register, loads or stores. */
  readonly work?: InstructionClass;
  /** Of its widest vector register, or 0. */
  readonly bits: number;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly access?: Access;
  readonly jumps: boolean;
}

const PREFIX = /^(?:\{\w+\}|notrack|data16) /;
const OPERAND = /(?:[^,(]|\([^)]*\))+/g;
const REGISTER = /%\w+/g;
const VECTOR_BITS: Readonly<Record<string, number>> = { x: 128, y: 256, z: 512 };
const BYTES: Readonly<Record<string, number>> = { b: 1, w: 2, l: 4, d: 4, q: 8 };

const JUMPS = /^(?:j|call|ret)/;
const DOES_NOTHING = /^(?:nop|endbr|vzeroupper|prefetch)/;
const COPIES = /^(?:v?mov(?:[au]p[sd]|dq[au]\d*|s[sd]|nt\w+)?|mov(?:abs)?[bwlq]|push[wq]|pop[wq])$/;
const LOADS_AS_IT_IS = /^(?:v?mov(?!s[bwl][wlq])|kmov|vp?broadcast(?![bw])|vp?maskmov|push|pop[wq])/;
const CLEARS = /^(?:v?p?xor|sub[lq]|kxn?or|v?pcmpeq)/;
const ONLY_COMPARES = /^(?:cmp[bwlq]|test|bt[wlq]|v?u?comis|v?ptest$|vtestp|k(?:or)?test|push|i?div[bwlq]|j|call)/;
const OVERWRITES = /^(?:mov|lea|set|cvt|sqrtp|pshuf[dhl]|pmov|pextr|pop|[lt]zcnt|bls)/;
const ACCUMULATES = /^v(?:fn?m|pternlog|perm[ti]2|pdp|p?gather|psh[lr]dv)/;
const KEEPS_FLAGS = /^(?:mov|lea|set|cmov|not|push|pop[wq]|bswap|xchg|c[lwq]t|(?:s[ah][lr]|ror|mul)x|pdep|pext)/;
const READS_FLAGS = /^(?:j(?!mp)|set|cmov|adc|sbb)/;

/** `%eax`, `%ax` and `%rax` are one register, and so are `%xmm1` and `%zmm1`. */
function wholeRegister(name: string): string {
  const numbered = /^%(?:[xyz](mm\d+)|([rk]\d+))/.exec(name);
  if (numbered) return numbered[1] ?? numbered[2];
  return name.replace(/^%[er]?(?:([a-d])[xlh]|(\w\w)l?)$/, "$1$2");
}

const registersIn = (text: string): string[] => (text.match(REGISTER) ?? []).map(wholeRegister);
const isMemory = (operand: string): boolean => /\(|^%[fg]s:/.test(operand);

function bytesAccessed(mnemonic: string, text: string, bits: number): number {
  const [, from, to] = /pmov(?:[sz]x|u?s)?([bwdq])([bwdq])$/.exec(mnemonic) ?? [];
  if (from) return bits / 8 / Math.max(BYTES[from] / BYTES[to], BYTES[to] / BYTES[from]);
  const [, partBits, parts = 1] = /(?:insert|extract|broadcast)[fi](\d+)(?:x(\d))?/.exec(mnemonic) ?? [];
  if (partBits) return (Number(partBits) * Number(parts)) / 8;
  const [, lanes] = /\{1to(\d+)\}/.exec(text) ?? [];
  if (lanes) return bits / 8 / Number(lanes);
  if (bits === 0) return BYTES[/^mov[sz]([bwl])[wlq]$/.exec(mnemonic)?.[1] ?? mnemonic.slice(-1)] ?? 1;
  if (/^(?!v?p).*ss(?:2\w+)?$|^v?(?:insert|extract)ps$|si2s[sd]l$/.test(mnemonic)) return 4;
  if (/^(?!v?p).*sd(?:2\w+)?$|mov(?:[lh]p[sd]|ddup)$|si2s[sd]q$/.test(mnemonic)) return 8;
  return BYTES[/(?:mov|pinsr|pextr|broadcast)([bwdq])$/.exec(mnemonic)?.[1] ?? ""] ?? bits / 8;
}

/** What a division, a wide product and a sign extension use without naming it. */
function implicitRegisters(mnemonic: string, operands: number): { reads: string[]; writes: string[] } {
  if (/^i?div[bwlq]/.test(mnemonic)) return { reads: ["a", "d"], writes: ["a", "d"] };
  if (/^i?mul[bwlq]/.test(mnemonic) && operands === 1) return { reads: ["a"], writes: ["a", "d"] };
  if (/^c(?:ltd|qto|wtd)/.test(mnemonic)) return { reads: ["a"], writes: ["d"] };
  return /^c(?:ltq|wtl)/.test(mnemonic) ? { reads: ["a"], writes: ["a"] } : { reads: [], writes: [] };
}

export function decode(line: string): Decoded {
  const text = line.replace(PREFIX, "");
  const [mnemonic] = text.split(" ", 1);
  if (DOES_NOTHING.test(mnemonic)) return { isOnVectors: false, bits: 0, reads: [], writes: [], jumps: false };
  const operands = (text.slice(mnemonic.length).match(OPERAND) ?? []).map((operand) => operand.trim());
  const bits = Math.max(0, ...Array.from(text.matchAll(/%([xyz])mm/g), ([, size]) => VECTOR_BITS[size]));
  const isOnVectors = bits > 0 || /^[kv]/.test(mnemonic);
  const jumps = JUMPS.test(mnemonic);
  const implicit = implicitRegisters(mnemonic, operands.length);

  const destination = ONLY_COMPARES.test(mnemonic) || implicit.writes.length > 0 ? undefined : operands.at(-1);
  const sources = destination === undefined ? operands : operands.slice(0, -1);
  const masks = registersIn(destination?.match(/\{%k\d\}/)?.[0] ?? "");
  const merges = masks.length > 0 && !/\{z\}|^%k/.test(destination ?? "") && !mnemonic.includes("blendm");
  const hasOwnDestination = /^[kv]/.test(mnemonic) || OVERWRITES.test(mnemonic) || (operands.length > 2 && bits === 0);
  const readsDestination = merges || !hasOwnDestination || ACCUMULATES.test(mnemonic);

  const memory = mnemonic.startsWith("lea") ? undefined : operands.find(isMemory);
  const stores = memory !== undefined && memory === destination;
  const inRegisters = sources.filter((operand) => operand !== memory);
  const written = stores || destination === undefined ? [] : registersIn(destination).slice(0, 1);
  const read = [...inRegisters.flatMap(registersIn), ...(readsDestination ? written : []), ...masks];
  const clears = CLEARS.test(mnemonic) && !memory && read.length === 2 && read[0] === read[1];
  const setsFlags = isOnVectors ? ONLY_COMPARES.test(mnemonic) : !jumps && !KEEPS_FLAGS.test(mnemonic);
  const onlyMoves = memory
    ? LOADS_AS_IT_IS.test(mnemonic) && !(merges && !stores) && !(stores && mnemonic.includes("maskmov"))
    : COPIES.test(mnemonic) && masks.length === 0 && operands.length < 3;

  const operand = memory?.replace(/^\*|^%[fg]s:| ?\{.*/g, "");
  const access: Access | undefined = !operand
    ? undefined
    : {
        address: /mm\d|%rip|@/.test(operand) || !operand.includes("(") ? undefined : operand,
        registers: registersIn(operand),
        bytes: bytesAccessed(mnemonic, text, bits),
        loads: !stores || (!hasOwnDestination && !isOnVectors),
        stores,
        isMasked: masks.length > 0,
      };
  const classes = isOnVectors ? VECTOR_CLASSES : INTEGER_CLASSES;
  return {
    isOnVectors,
    work: jumps || clears || onlyMoves ? undefined : classes.find(({ pattern }) => pattern.test(text)),
    bits,
    reads: clears ? [] : [...read, ...implicit.reads, ...(READS_FLAGS.test(mnemonic) ? ["flags"] : [])],
    writes: [...written, ...implicit.writes, ...(setsFlags ? ["flags"] : [])],
    access,
    jumps,
  };
}
