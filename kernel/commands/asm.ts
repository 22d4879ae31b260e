import { greatest, sum } from "d3";
import type { AsmPayload } from "../../renderers/payloads/machine-code.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { runsHere } from "../../src/api/machines.js";
import type { SourceLoop } from "../../src/api/source-loops.js";
import {
  type Instruction,
  instructionsOf,
  type MachineBlock,
  type MachineLoop,
  vectorBitsOf,
} from "../../src/backends/native/assembly.js";
import { loadAssembly } from "../../src/backends/native/baseline/link.js";
import { countBlocks } from "../../src/backends/native/block-counts.js";
import { type Simulation, simulate } from "../../src/backends/native/mca.js";
import { DiagnosticError, required } from "../../src/ir/diagnostics.js";
import { reachable } from "../../src/ir/lists.js";
import { describeWidth } from "../../src/passes/remarks.js";
import { hostTarget } from "../../src/targets/index.js";
import { execute, withProgram } from "../measure/execute.js";
import { reasonOf } from "../measure/line-up.js";
import { type LoopMeaning, type MachineCode, machineCodeOf } from "../measure/machine-code.js";
import { MachineLimits } from "../measure/machine-limits.js";
import { nameLoop } from "../measure/reach.js";
import { recordOf } from "../measure/record.js";
import { trySimulation } from "../measure/simulations.js";
import { sample, summarizeSamples } from "../measure/timing.js";
import { asmPanes } from "../views/asm-panes.js";
import { asmView } from "../views/index.js";
import { type Contender, readContenders, rivalsOf, withNames } from "../workspace/contenders.js";
import type { Invocation } from "../workspace/invocation.js";
import type { Call } from "../workspace/subject.js";

type Counts = ReadonlyMap<MachineBlock, number>;

const labelOf = ({ header }: MachineLoop): string => header.labels.at(0) ?? "a loop";

function instructionsRun(blocks: readonly MachineBlock[], counts: Counts): number {
  return sum(blocks, (block) => (counts.get(block) ?? 0) * block.instructions.length);
}

/** Without counts, it is a guess: the deepest loop, and of those the widest and longest. */
function hotLoop(loops: readonly MachineLoop[], counts?: Counts): MachineLoop | undefined {
  if (counts)
    return greatest(
      loops.filter(({ header }) => counts.get(header)),
      ({ blocks }) => instructionsRun(blocks, counts),
    );
  const byWeight = (a: MachineLoop, b: MachineLoop): number =>
    a.depth - b.depth || vectorBitsOf(a) - vectorBitsOf(b) || instructionsOf(a).length - instructionsOf(b).length;
  return greatest(loops, byWeight);
}

/** What a part needs may be missing, and the other parts stay. */
async function orNote<Result>(notes: string[], lack: string, part: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await part();
  } catch (error) {
    if (!(error instanceof DiagnosticError) || error.name === "Trap") throw error;
    notes.push(`${lack}: ${reasonOf(error)}`);
    return undefined;
  }
}

/** The loop of the source by whose iterations the cycles are divided. */
interface Divisor {
  readonly loop: SourceLoop;
  readonly iterations: number;
}

/** Interchange or unrolling may have put any loop of a nest innermost, so this takes the busiest. */
async function busiestOf(call: Call, nest: readonly SourceLoop[]): Promise<Divisor | undefined> {
  const { counts } = await execute(
    call,
    { chosenBackend: "native", tuning: () => ({ passes: ["none"] }) },
    { print: () => {} },
  );
  const ran = nest.flatMap((loop) =>
    counts
      .filter((count) => count.loop.id === loop.id && count.trips > 0)
      .map(({ trips }) => ({ loop, iterations: trips })),
  );
  return greatest(ran, ({ iterations }) => iterations);
}

async function timeCall(
  { assembly }: MachineCode,
  call: Call,
  { loop, iterations }: Divisor,
): Promise<AsmPayload["timings"]> {
  const limits = new MachineLimits("native", hostTarget());
  try {
    const clock = await limits.clock();
    return await withProgram(loadAssembly(assembly, { write: () => {} }), (program) => {
      const [own, chain] = sample([program.timer(call.subject.name, call.inputs().args), clock.timer], () => {});
      const cycle = summarizeSamples(chain).median / clock.amount;
      return { call: summarizeSamples(own), loop: nameLoop(loop, call.subject), iterations, cycle };
    });
  } finally {
    limits.dispose();
  }
}

/** The cost model prices a loop before any is jammed into it, and an outer loop only with a guess at the inner trips. */
function ownEstimate({ work, source }: LoopMeaning): AsmPayload["estimates"] {
  if (!work || work.runs > 1 || source?.children.length !== 0) return [];
  const { plan, vf, uf } = work.loop;
  const chosen = plan?.candidates.find((candidate) => candidate.vf === vf && candidate.uf === uf);
  if (work.version === "vector" && chosen)
    return [{ by: "Lanebook", cycles: chosen.cost, basis: `${describeWidth(work.loop)}, ${chosen.bound}` }];
  return plan && work.version !== "epilogue" && work.version !== "vector"
    ? [{ by: "Lanebook", cycles: plan.scalarCost, basis: "the scalar loop" }]
    : [];
}

async function describeCode(contender: Contender): Promise<MimeBundle> {
  const { call, hasArguments, compiler, options } = contender;
  const { subject } = call;
  const code = await machineCodeOf(contender);
  const { assembly, functions } = code;
  const notes = [`Flags: ${assembly.flags.join(" ")}`, ...code.notes];
  const loops = [...code.loops.keys()];
  const meaningOf = (loop: MachineLoop): LoopMeaning => required(code.loops.get(loop), "meaning of a loop");
  const blocks = assembly.files.map((file) => functions.filter((fn) => fn.file === file).flatMap((fn) => fn.blocks));
  const elsewhere = code.machine && !runsHere(code.machine) ? code.machine : undefined;
  if (elsewhere)
    notes.push(
      `This is code for ${elsewhere.cpuName ?? elsewhere.name}, so it is not run here: all cycles are estimates.`,
    );
  const counts =
    hasArguments && !elsewhere
      ? await orNote(notes, "There are no counts", () => countBlocks(assembly, blocks, call.inputs().args))
      : undefined;
  const hot = hotLoop(loops, counts);

  const innermost = loops.filter(({ isInnermost }) => isInnermost);
  const mca =
    innermost.length > 0
      ? await orNote(notes, "There are no cycles from llvm-mca", () =>
          simulate(innermost, subject.fn.location, elsewhere),
        )
      : undefined;
  const simulationOf = (loop: MachineLoop): Simulation | undefined => mca?.loops[innermost.indexOf(loop)];
  if (mca)
    notes.push("llvm-mca takes all data to be in the first cache, and each branch of a loop to run in every trip.");
  if (mca && elsewhere) notes.push(`The cycles for each trip are llvm-mca's estimate for ${mca.cpu}.`);
  if (hot && !hasArguments && !elsewhere)
    notes.push("The hot loop is a guess. With arguments, the trips are counted and the call is timed.");

  const source = hot && meaningOf(hot).source;
  const nest = source ? [...reachable([source], ({ children }) => children)] : [];
  const divisor = source && counts ? await busiestOf(call, nest) : undefined;
  const estimates = hot ? ownEstimate(meaningOf(hot)) : [];
  if (mca && hot?.isInnermost && divisor) {
    const versions = innermost.filter((loop) => nest.some((each) => each === meaningOf(loop).source));
    const cycles = sum(versions, (loop) => (counts?.get(loop.header) ?? 0) * (simulationOf(loop)?.cycles ?? 0));
    estimates.push({
      by: "llvm-mca",
      cycles: cycles / divisor.iterations,
      basis: `its model of ${mca.cpu}, for all versions that ran`,
    });
  }

  const timings = divisor && (await timeCall(code, call, divisor));
  const { machine, origin } = hostTarget().cpu;
  if (timings && machine) {
    const result = await trySimulation(() => assembly, call.inputs().args, machine, timings.call.median);
    const basis = `the whole call on this input, with the costs ${origin}`;
    if ("cycles" in result) estimates.push({ by: "simulation", cycles: result.cycles / timings.iterations, basis });
    else notes.push(`There is no simulation: ${result.refusal}.`);
  }

  const placeOf = (loop: MachineLoop): string => {
    const found = meaningOf(loop).source;
    return found ? nameLoop(found, subject).replace("the loop at ", "") : "";
  };
  const heading = (loop: MachineLoop): string =>
    [loop === hot ? "hot loop" : "loop", placeOf(loop), meaningOf(loop).version].filter(Boolean).join(" · ");
  const placed = functions.map((fn) => ({
    ...fn,
    locate: ({ position }: Instruction) => position && fn.file.locate(position),
  }));
  const all = counts && instructionsRun(blocks.flat(), counts);
  const variant = {
    call,
    flags: assembly.flags,
    ...(compiler ? { compiler: assembly.compiler } : { tuning: options.tuning("native") }),
  };
  return asmView({
    title: `${hasArguments ? call.text : `@${subject.name}`}, by ${contender.name}`,
    panes: asmPanes(
      placed,
      subject.fn.location,
      compiler ? assembly.compiler.version : "Lanebook's assembly",
      hot,
      heading,
    ),
    loops: loops.map((loop) => ({
      label: labelOf(loop),
      place: placeOf(loop),
      version: meaningOf(loop).version,
      instructions: instructionsOf(loop).length,
      isHot: loop === hot,
      ...(counts && all ? { trips: counts.get(loop.header), share: instructionsRun(loop.blocks, counts) / all } : {}),
      cycles: simulationOf(loop)?.cycles,
      ports: simulationOf(loop)?.ports.slice(),
    })),
    estimates,
    timings,
    record: divisor && (await recordOf([variant], [call.inputs()])),
    notes,
  });
}

export default async function asm(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const written = await readContenders(invocation);
  for (const contender of withNames(options.compilers ? rivalsOf(written, options.compilers) : written)) {
    const progress = workspace.progress();
    progress.report(`${contender.call.text}: compiling with ${contender.name}`);
    progress.finish(await describeCode(contender));
  }
}
