/**
 * The instructions of x86-64, in classes that cost about the same. `lanebook calibrate` times a sample of each.
 *
 * In a sample, the vector register `D` is written, `H` is half as wide, `A` and `B` are read, `T` is spare, and `I` has
 * indices. The general register `d` is written and `a` is read. `K` is a mask. Each copy of `M` has a line of the first
 * cache to itself, and those of `N` lie side by side.
 *
 * No real code keeps all of a processor's pipes busy. So the commonest classes are timed within short chains, which
 * gives the rate that is sustained, and not the peak.
 */

/** Classes on one unit wait for each other. Microcode keeps the front end from starting anything else. */
export type Unit = "shifter" | "multiplier" | "adder" | "shuffler" | "divider" | "inserter" | "extractor" | "microcode";

/** What is timed to learn the costs that have this name. */
export interface Samples {
  readonly name: string;
  /** For the throughput: copies of it do not depend on each other. */
  readonly sample: string;
  /** How many of the sample's instructions count, unless it is one. */
  readonly count?: number;
  /** For the latency: each copy waits for the last. Without one, the latency is taken to be the throughput. */
  readonly chain?: string;
  /** The class of the chain's other instruction, or `equal` where the two cannot be told apart. */
  readonly partner?: string;
  readonly needsAvx512?: boolean;
  /** The sample where there is no AVX-512, if that is another. */
  readonly sampleForAvx2?: string;
  /** The widths of vectors that the sample can have, unless it can have all. */
  readonly widths?: readonly number[];
}

export interface InstructionClass extends Samples {
  /** Of the whole instruction. The first class that matches is taken. */
  readonly pattern: RegExp;
  /** Besides one of the pipes for integers or for vectors. */
  readonly unit?: Unit;
}

/** A sample whose chain is itself, reading what it writes. */
const chained = (sample: string): Pick<Samples, "sample" | "chain"> => ({
  sample,
  chain: sample.replace(/\bA\b/, "D"),
});
const afterLoad = (step: string): string => `movq M, d${`; ${step}`.repeat(4)}`;

const DIVISION = "xorl %edx, %edx; divq a";
const ALL_LANES = "kxnorw %k0, %k0, K";
const MASK_AND_BACK = { chain: "kmovq %k1, d; kmovq d, %k1", partner: "equal", needsAvx512: true, widths: [128] };
const LANE_AND_BACK = { chain: "vmovq D, d; vmovq d, D", partner: "equal", widths: [128] };
const MIXED = "vmulps B, D, D; vpshufd $1, D, D; vpmaxsd B, D, D; vaddps B, D, D";

// biome-ignore format: a table
export const INTEGER_CLASSES: readonly InstructionClass[] = [
  { name: "divide", pattern: /^i?div/, unit: "divider", sample: `movl $1000000, %eax; ${DIVISION}`, chain: `orl $1000000, %eax; ${DIVISION}` },
  { name: "multiply", pattern: /^(?:i?mul|pdep|pext|crc32)/, unit: "shifter", sample: afterLoad("imulq a, d; xorq a, d"), count: 4, chain: "imulq $77, d, d" },
  { name: "shift", pattern: /^(?:s[ah][lr]|ro[lr]|set|cmov|bt|bextr|bzhi|adc|sbb)/, unit: "shifter", sample: afterLoad("rolq $3, d; xorq a, d"), count: 4, chain: "rolq $3, d" },
  { name: "long-address", pattern: /^lea. [^(]+\(%\w+,%\w+,/, unit: "shifter", sample: "leaq 2(a,a,2), d", chain: "leaq 2(d,a,2), d" },
  { name: "integer", pattern: /^/, sample: afterLoad("addq a, d; xorq a, d"), count: 8, chain: "xorq a, d" },
];

// biome-ignore format: a table
export const VECTOR_CLASSES: readonly InstructionClass[] = [
  { name: "gather", pattern: /^vp?gather/, unit: "microcode", sample: `${ALL_LANES}; vpxord D, D, D; vgatherdps (%rdi,I,4), D {K}`, sampleForAvx2: "vpcmpeqd T, T, T; vpxor D, D, D; vgatherdps T, (%rdi,I,4), D" },
  { name: "scatter", pattern: /^vp?scatter/, unit: "microcode", sample: `${ALL_LANES}; vscatterdps A, (%rdi,I,4) {K}`, needsAvx512: true },
  { name: "compress-store", pattern: /^vp?compress.*\)/, unit: "microcode", sample: "vcompressps A, M {%k7}", needsAvx512: true },
  { name: "compress", pattern: /^vp?(?:compress|expand)/, unit: "shuffler", ...chained("vcompressps A, D {%k7} {z}"), needsAvx512: true },
  { name: "conflict", pattern: /^vpconflict/, unit: "microcode", ...chained("vpconflictd A, D"), needsAvx512: true },
  { name: "mask-move-store", pattern: /^vp?maskmov.*\)$/, unit: "microcode", sample: "vmaskmovps A, I, M", widths: [128, 256] },
  { name: "divide-one-float", pattern: /^v?divss/, unit: "divider", ...chained("vdivss B, A, D"), widths: [128] },
  { name: "divide-one-double", pattern: /^v?divsd/, unit: "divider", ...chained("vdivsd B, A, D"), widths: [128] },
  { name: "divide-floats", pattern: /^v?divps/, unit: "divider", ...chained("vdivps B, A, D") },
  { name: "divide-doubles", pattern: /^v?divpd/, unit: "divider", ...chained("vdivpd B, A, D") },
  { name: "root-of-floats", pattern: /^v?sqrt[sp]s/, unit: "divider", ...chained("vsqrtps A, D") },
  { name: "root-of-doubles", pattern: /^v?sqrt[sp]d/, unit: "divider", ...chained("vsqrtpd A, D") },
  { name: "to-flags", pattern: /^v?(?:u?comis|ptest |testp)/, unit: "extractor", sample: "vucomiss B, A", widths: [128] },
  { name: "mask-to-integer", pattern: /^(?:k(?:or)?test|kmov. %k\d, %[er])/, unit: "extractor", sample: "kmovq %k7, d", ...MASK_AND_BACK },
  { name: "mask-from-integer", pattern: /^kmov. %[er]/, unit: "inserter", sample: "kmovq a, K", ...MASK_AND_BACK },
  { name: "mask", pattern: /^k/, unit: "shuffler", sample: "kandw %k7, %k7, K", chain: "kandw %k7, %k1, %k1", needsAvx512: true, widths: [128] },
  { name: "to-mask", pattern: /, %k\d(?: \{%k\d\})?$/, unit: "shuffler", sample: "vpcmpgtd B, A, K", chain: "vpcmpgtd B, D, %k1; vpaddd B, A, D {%k1} {z}", partner: "plain", needsAvx512: true },
  { name: "extract", pattern: /^v?(?:pextr|extractps|cvt\w+2u?si).*%[er]\w+$/, unit: "extractor", sample: "vpextrq $1, A, d", chain: "vpextrq $1, D, d; vpinsrq $1, d, A, D", partner: "equal", widths: [128] },
  { name: "to-integer", pattern: /mm\d+, %[er]\w+$/, unit: "extractor", sample: "vmovq A, d", ...LANE_AND_BACK },
  { name: "insert", pattern: /^v?(?:pinsr|cvtu?si2|pbroadcast)\S* (?:\$\d+, )?%[er]/, unit: "inserter", sample: "vpinsrq $1, a, A, D", chain: "vpinsrq $1, a, D, D", widths: [128] },
  { name: "from-integer", pattern: /^v?mov[dq] %[er]/, unit: "inserter", sample: "vmovq a, D", ...LANE_AND_BACK },
  { name: "float-multiply", pattern: /^v?(?:mul|fn?m|rcp|rsqrt)/, unit: "multiplier", ...chained("vmulps B, A, D") },
  { name: "float-add", pattern: /^v?h?(?:add|sub)/, unit: "adder", ...chained("vaddps B, A, D") },
  { name: "convert", pattern: /^v?(?:cvt|round|rndscale)/, unit: "adder", ...chained("vcvttps2dq A, D") },
  { name: "float-choice", pattern: /^v?(?:min|max|cmp)/, unit: "multiplier", ...chained("vmaxps B, A, D") },
  { name: "integer-multiply", pattern: /^v?p(?:mul|madd|dp|sad)/, unit: "multiplier", ...chained("vpmulld B, A, D") },
  { name: "narrow", pattern: /^vpmov(?:u?s)?[qdw][bwd] /, unit: "shuffler", sample: "vpmovdw A, H", chain: "vpmovdw D, H", needsAvx512: true },
  { name: "permute", pattern: /^v(?:perm(?!il)|align|shuf[fi]|(?:insert|extract)[fi]|p?broadcast|pmov[sz]x).*[yz]mm/, unit: "shuffler", ...chained("vpermps A, I, D"), widths: [256, 512] },
  { name: "shuffle", pattern: /^v?(?:p?(?:shuf|unpck|align|broadcast)|ps[lr]ldq|pack|perm|pmov[sz]x|pinsr|insert|pextr|extract|mov(?:[sd]\w?dup|[lh]))/, unit: "shuffler", ...chained("vpshufb B, A, D") },
  { name: "vector-shift", pattern: /^v?p(?:s[lr][la]|ro[lr]|sh[lr]d|blendv|lzcnt|opcnt)|^v?blendv/, unit: "shifter", ...chained("vpslld $1, A, D") },
  { name: "plain", pattern: /^/, sample: `vmovups M, D; ${MIXED}; ${MIXED}`, count: 8, chain: "vpaddd B, D, D" },
];

/** The chain of a store is a load of what it stored. That of a split store is a load that needs two stores. */
// biome-ignore format: a table
export const INTEGER_MOVES: readonly Samples[] = [
  { name: "any", sample: "andnq a, a, d; movq M, d; nop", count: 3 },
  { name: "jump", sample: "jo .Lend" },
  { name: "taken-jump", sample: "jmp 1f; .p2align 6; 1:" },
  { name: "load", sample: "movq M, d", chain: "movl 4096(%rdi,d), %r8d" },
  { name: "store", sample: "movl %ebx, N", chain: "movq d, (%rdi,%r14); movq (%rdi), d" },
  { name: "far-store", sample: "movl %ebx, M" },
  { name: "split-load", sample: "movq 60+M, d" },
  { name: "split-store", sample: "movq a, 60+M", chain: "movl %r8d, (%rdi); movq (%rdi), d" },
];

// biome-ignore format: a table
export const VECTOR_MOVES: readonly Samples[] = [
  { name: "load", sample: "vmovups M, D", chain: "vmovups 4096(%rdi,d), D; vmovq %xmm0, d", partner: "to-integer" },
  { name: "store", sample: "vmovups A, N", chain: "vmovups D, (%rdi); vmovups (%rdi), D" },
  { name: "masked-store", sample: "vmovups A, N {%k7}", needsAvx512: true },
  { name: "split-load", sample: "vmovups 60+M, D" },
  { name: "split-store", sample: "vmovups A, 60+M", chain: "vmovups D, (%rdi); vmovups 4(%rdi), D" },
];
