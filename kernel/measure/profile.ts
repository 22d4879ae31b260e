/** Profiles one call, with the probes and the sampler that `lanebook cc` gives a program. */

import { sum } from "d3";
import { counted } from "../../renderers/format.js";
import { load } from "../../src/api/emit.js";
import { borrowedPlanNote, requireFixedWidths } from "../../src/api/machines.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import type { NativeOptions } from "../../src/backends/native/index.js";
import { instrument } from "../../src/cc/profile/instrument.js";
import { runtimeForCalls, START_PROFILE, STOP_PROFILE } from "../../src/cc/profile/runtime-source.js";
import { markedSite, markSites, type Site } from "../../src/cc/profile/sites.js";
import { addFunction } from "../../src/dialects/core-builder.js";
import { createCall } from "../../src/dialects/llvm/calls.js";
import { host } from "../../src/host/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { groupBy } from "../../src/ir/lists.js";
import type { Program } from "../../src/runtime/program.js";
import { locate } from "../language/cursor.js";
import { summarize } from "../views/loops.js";
import type { Options } from "../workspace/invocation.js";
import type { Call, Optimized } from "../workspace/subject.js";
import type { Progress } from "../workspace/workspace.js";
import { execute, withLoopIds } from "./execute.js";
import { reasonOf } from "./line-up.js";
import {
  describeLoops,
  iterationsOf,
  type Profile,
  type RecordedSite,
  type Recording,
  recording,
} from "./profile-file.js";
import { OTHER_WORK } from "./reach.js";
import { recordOf } from "./record.js";
import { sample, speedup } from "./timing.js";

/** It gives over 1,000 samples. */
const SAMPLED_NANOSECONDS = 1.2e9;
const [START, STOP] = ["lanebook.profile.start", "lanebook.profile.stop"];

class ProfiledProgram {
  private printed: string | undefined;
  private program!: Program;

  static async load({ module, remarks }: Optimized, name: string): Promise<ProfiledProgram> {
    const sites: Site[] = [];
    markSites(module, remarks, sites, (loop) => ({ function: loop.function, verdict: summarize(loop), id: loop.id }));
    for (const [entry, callee] of [
      [START, START_PROFILE],
      [STOP, STOP_PROFILE],
    ]) {
      const declaration = addFunction(module, callee, []);
      addFunction(module, entry, [], (builder) => void createCall(builder, declaration, []));
    }
    const profiled = new ProfiledProgram();
    const rewrite = (text: string): string =>
      instrument(text, { isThreadLocal: false, siteOf: ({ backEdges }) => markedSite(backEdges[0].op, sites) });
    const options: NativeOptions = {
      entries: [name, START, STOP],
      instrumentation: { rewrite, runtime: runtimeForCalls },
      // What the call itself prints is dropped.
      write: (text) => {
        if (profiled.printed !== undefined) profiled.printed += text;
      },
    };
    profiled.program = await load(module, "native", options);
    return profiled;
  }

  timer(name: string, args: Parameters<Program["timer"]>[1]): ReturnType<Program["timer"]> {
    return this.program.timer(name, args);
  }

  /** The sampler ends even if the work faults, since its code is about to be unloaded. */
  record(work: () => void): Recording {
    this.program.call(START, []);
    try {
      work();
    } finally {
      this.printed = "";
      this.program.call(STOP, []);
    }
    const { printed } = this;
    this.printed = undefined;
    return recording.parse(JSON.parse(printed));
  }

  dispose(): void {
    this.program.dispose();
  }
}

/** Without clang there is no native code to sample, but the iterations can still be counted. */
async function countOnly(call: Call, options: Options, lack: string): Promise<Profile> {
  const { counts } = await execute(call, options, { print: () => {} });
  const loops = Array.from(
    groupBy(
      counts.filter(({ trips }) => trips > 0),
      ({ loop }) => loop,
    ),
    ([loop, own]) => {
      const shared = {
        ...loop.location,
        file: "",
        function: loop.function,
        vectorized: loop.vectorized,
        verdict: summarize(loop),
      };
      const sites = own.map(({ version, width, trips }) => ({
        ...shared,
        version,
        width,
        trips,
        runs: 1,
        entries: 0,
        samples: 0,
      }));
      return { name: loop.name, location: loop.location, sites };
    },
  );
  const { samples: _, ...described } = describeLoops(loops);
  return {
    title: call.text,
    ...described,
    notes: [`There are no times, so the loops are ranked by their iterations: ${lack}`],
  };
}

interface Run {
  readonly first: Recording;
  readonly sampled: Recording;
  readonly repeats: number;
}

/** The counts are those of the first call. A short call is repeated for its samples. */
function run(profiled: ProfiledProgram, call: Call): Run {
  const timer = profiled.timer(call.subject.name, call.inputs().args);
  let nanoseconds = 0;
  const first = profiled.record(() => {
    nanoseconds = timer(1);
  });
  if (nanoseconds > SAMPLED_NANOSECONDS / 4) return { first, sampled: first, repeats: 1 };
  let repeats = 0;
  const sampled = profiled.record(() => {
    for (let [batch, spent] = [1, 0]; spent < SAMPLED_NANOSECONDS; batch *= spent < SAMPLED_NANOSECONDS / 8 ? 2 : 1) {
      spent += timer(batch);
      repeats += batch;
    }
  });
  return { first, sampled, repeats };
}

function describeRun({ first, sampled, repeats }: Run, { remarks }: Optimized): Omit<Profile, "title"> {
  const keyOf = ({ id, version }: RecordedSite): string => `${id} ${version}`;
  const samples = groupBy(sampled.sites, keyOf);
  const samplesOf = (sites: readonly RecordedSite[]): number =>
    sum(new Set(sites.map(keyOf)), (key) => sum(samples.get(key) ?? [], (site) => site.samples));
  const early = new Set(first.sites.map(keyOf));
  const late = sampled.sites
    .filter((site) => !early.has(keyOf(site)))
    .map((site) => ({ ...site, entries: 0, trips: 0 }));
  const loops = Array.from(
    groupBy([...first.sites, ...late], ({ id = 0 }) => remarks.loops[id]),
    ([{ name, location }, sites]) => ({ name, location, sites }),
  );
  const { samples: byLoop, ...described } = describeLoops(loops, samplesOf);
  const [once, repeated] = [iterationsOf(first.sites), Math.round(iterationsOf(sampled.sites) / repeats)];
  const isOtherWork = Math.max(once, repeated) > OTHER_WORK * Math.min(once, repeated);
  const warning = `Warning: the first call does ${counted(once, "iteration")}, but the repeats that are sampled do ${repeated}.`;
  const timings = { nanoseconds: sampled.nanoseconds / repeats, samples: sampled.samples, loops: byLoop };
  return { ...described, timings, notes: isOtherWork ? [warning] : [] };
}

/** With `progress`, it also measures its own overhead. */
export async function profileCall(call: Call, options: Options, progress?: Pick<Progress, "report">): Promise<Profile> {
  requireFixedWidths(options.tuning(), "a profile");
  try {
    host.clang("Sampling native code", locate(call.at));
  } catch (error) {
    return countOnly(call, options, reasonOf(error));
  }
  const { name } = call.subject;
  const tuning: OptimizeOptions = withLoopIds(options.tuning("native"));
  const optimized = call.subject.optimize(tuning);
  const plain = progress && (await load(cloneOp(optimized.module), "native", { entries: [name], write: () => {} }));
  let profiled: ProfiledProgram | undefined;
  try {
    profiled = await ProfiledProgram.load(optimized, name);
    progress?.report(`${call.text}: sampling`);
    const profile = describeRun(run(profiled, call), optimized);
    if (plain && profile.timings) {
      const timers = [plain, profiled].map((program) => program.timer(name, call.inputs().args));
      const { timings } = profile;
      profiled.record(() => {
        const [without, within] = sample(timers, (round) =>
          progress.report(`${call.text}: timing the overhead, round ${round}`),
        );
        timings.overhead = speedup(without, within);
      });
    }
    const notes = [...profile.notes, ...[borrowedPlanNote(tuning, "native") ?? []].flat()];
    return {
      title: call.text,
      ...profile,
      notes,
      record: await recordOf([{ call, tuning, flags: [] }], [call.inputs()]),
    };
  } finally {
    plain?.dispose();
    profiled?.dispose();
  }
}
