/** A contender's machine code: the functions that its call needs, and what each of their loops is in the source. */

import { greatest, rollups } from "d3";
import { type OwnAssembly, ownAssembly } from "../../src/api/assembly.js";
import { namedMachine } from "../../src/api/machines.js";
import { type SourceLoop, SourceLoops } from "../../src/api/source-loops.js";
import {
  type Instruction,
  instructionsOf,
  isScalableLoop,
  type MachineFunction,
  type MachineLoop,
  readAssembly,
  vectorBitsOf,
} from "../../src/backends/native/assembly.js";
import { type Datum, readData, symbolsIn } from "../../src/backends/native/assembly-data.js";
import type { Assembly, AssemblyFile } from "../../src/backends/native/baseline/link.js";
import { isVersionOf } from "../../src/backends/native/baseline/remarks.js";
import { ALIAS_PREFIX } from "../../src/backends/native/baseline/units.js";
import { memoized, reachable } from "../../src/ir/lists.js";
import { positionOf } from "../../src/ir/location.js";
import type { LoopWork } from "../../src/passes/loop-work.js";
import type { Target } from "../../src/targets/target.js";
import type { Contender } from "../workspace/contenders.js";
import { withLoopIds } from "./execute.js";
import { baselineOf } from "./other-compilers.js";

export interface ShownFunction extends MachineFunction {
  readonly file: AssemblyFile;
}

export interface LoopMeaning {
  readonly source?: SourceLoop;
  /** Of Lanebook's own code. */
  readonly work?: LoopWork;
  /** Such as `vector, 512 bits` or `remainder`. */
  readonly version: string;
}

export interface MachineCode {
  readonly assembly: Assembly;
  /** Where the options name one. */
  readonly machine?: Target;
  /** The one that is called comes first. */
  readonly functions: readonly ShownFunction[];
  readonly loops: ReadonlyMap<MachineLoop, LoopMeaning>;
  readonly notes: readonly string[];
}

function commonest<Item>(items: readonly Item[]): Item | undefined {
  return greatest(
    rollups(
      items,
      ({ length }) => length,
      (item) => item,
    ),
    ([, count]) => count,
  )?.[0];
}

/** The jump back says which loop it is. The rest may stem from an inner loop that was unrolled into it. */
function vote<Item>(loop: MachineLoop, candidatesOf: (instruction: Instruction) => readonly Item[]): Item | undefined {
  const instructions = instructionsOf(loop);
  const jumpsBack = instructions.filter(({ text }) => loop.header.labels.some((label) => text.endsWith(` ${label}`)));
  return commonest(jumpsBack.flatMap(candidatesOf)) ?? commonest(instructions.flatMap(candidatesOf));
}

const dataIn = memoized(({ text }: AssemblyFile) => readData(text));

/** What the function's instructions name, and what that names in turn, in the order of first use. */
function dataOf(fn: ShownFunction, files: readonly AssemblyFile[]): Datum[] {
  const homes = new Map<Datum, AssemblyFile>();
  const namedIn = (lines: readonly string[], own: AssemblyFile): Datum[] =>
    lines.flatMap(symbolsIn).flatMap((symbol) => {
      // Each file has its own local labels.
      const searched = symbol.startsWith(".L") ? [own] : [own, ...files];
      const home = searched.find((file) => dataIn(file).has(symbol));
      const datum = home && dataIn(home).get(symbol);
      if (datum) homes.set(datum, home);
      return datum ?? [];
    });
  const code = instructionsOf(fn).map(({ text }) => text);
  return [...reachable(namedIn(code, fn.file), (datum) => namedIn(datum.directives, homes.get(datum) ?? fn.file))];
}

/** The function, and those that its code or its data names. What was inlined everywhere is left out. */
function neededBy(name: string, all: readonly ShownFunction[], files: readonly AssemblyFile[]): ShownFunction[] {
  const own = all.filter((fn) => fn.name.replace(ALIAS_PREFIX, "").replace(/^_(?!Z)/, "") === name || fn.name === name);
  const namedIn = (fn: ShownFunction): ShownFunction[] => {
    const code = instructionsOf(fn).map(({ text }) => text);
    const lines = [...code, ...dataOf(fn, files).flatMap(({ directives }) => directives)];
    const words = new Set(lines.flatMap((text) => symbolsIn(text.replace(/\.L(\S+)\$local/, "$1"))));
    return all.filter((other) => words.has(other.name) || other.name === `${fn.name}.cold`);
  };
  return [...reachable(own.length > 0 ? own : all.filter((fn) => isVersionOf(fn.name, name)), namedIn)];
}

function meaningOf(loop: MachineLoop, fn: ShownFunction, sourceLoops: SourceLoops, own?: OwnAssembly): LoopMeaning {
  const bits = vectorBitsOf(loop);
  const length = isScalableLoop(loop) ? "scalable" : `${bits} bits`;
  const work = own && vote(loop, ({ position }) => [position && own.workAt(position)].flatMap((found) => found ?? []));
  if (work) {
    const version = bits > 0 && work.version === "scalar" ? "with vectors" : work.version;
    return { source: sourceLoops.withId(work.loop.id), work, version: bits > 0 ? `${version}, ${length}` : version };
  }
  const hasLines = instructionsOf(loop).some(({ position }) => position);
  const source = vote(loop, ({ position }) => {
    const location = position && fn.file.locate(position);
    const fitting = location ? sourceLoops.at(positionOf(location), fn.name) : [];
    const all = hasLines || !loop.isInnermost ? fitting : sourceLoops.innermostOf(fn.name);
    // A line of a library's loop says nothing of which call of it this is.
    return new Set(all.map(({ location }) => location.line)).size === 1 ? all : [];
  });
  return { source, version: bits > 0 ? `vector, ${length}` : "scalar" };
}

export async function machineCodeOf(contender: Contender): Promise<MachineCode> {
  const { call, options, compiler } = contender;
  const tuning = options.tuning("native");
  const machine = compiler ? undefined : namedMachine(tuning);
  const subject = await call.subject.on(machine, options.state);
  const compileOwn = (): Promise<OwnAssembly> => {
    const { module, remarks } = subject.optimize(withLoopIds(tuning));
    return ownAssembly(module, remarks, subject.name, { machine });
  };
  const assembly = await (compiler ? baselineOf(contender) : compileOwn());
  const all = assembly.files.flatMap((file) => readAssembly(file.text).map((fn) => ({ ...fn, file })));
  const functions = neededBy(subject.name, all, assembly.files);
  const sourceLoops = new SourceLoops(subject.module);
  const own = "workAt" in assembly ? assembly : undefined;
  const loops = functions.flatMap((fn) =>
    fn.loops.map((loop) => [loop, meaningOf(loop, fn, sourceLoops, own)] as const),
  );
  return { assembly, machine, functions, loops: new Map(loops), notes: "notes" in assembly ? assembly.notes : [] };
}

/** As plain lines, for a diff or a claim: the code, and then the data that it refers to. */
export function assemblyText({ functions, assembly }: MachineCode): string {
  const code = functions.flatMap(({ name, blocks }) => [
    `${name}:`,
    ...blocks.flatMap(({ labels, instructions }) => [
      ...labels.map((label) => `${label}:`),
      ...instructions.map(({ text }) => `  ${text}`),
    ]),
  ]);
  const data = [...new Set(functions.flatMap((fn) => dataOf(fn, assembly.files)))].flatMap(({ labels, directives }) => [
    ...labels.map((label) => `${label}:`),
    ...directives.map((directive) => `  ${directive}`),
  ]);
  return [...code, ...data].join("\n");
}
