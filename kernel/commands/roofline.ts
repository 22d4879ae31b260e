import { formatCount } from "../../renderers/format.js";
import type { RooflinePayload } from "../../renderers/payloads/measurements.js";
import { fail } from "../../src/ir/diagnostics.js";
import { hostTarget, targets } from "../../src/targets/index.js";
import { locate } from "../language/cursor.js";
import { type Limit, MachineLimits, memoryLevels, peakName } from "../measure/machine-limits.js";
import { describeEntries } from "../measure/record.js";
import { type Trial, withTrial } from "../measure/trial.js";
import { type Work, workOfCall } from "../measure/work.js";
import { rooflineView } from "../views/index.js";
import { backendOf, type Contender, readContenders, titleOf, withNames } from "../workspace/contenders.js";
import type { Invocation } from "../workspace/invocation.js";
import type { Progress } from "../workspace/workspace.js";

/** A cache still serves a part of data that is up to this many times its size, so its roof is the one that holds. */
const PARTLY_CACHED = 2;

function othersNote({ name }: Contender, { others }: Work): string[] {
  const counts = Array.from(others, ([type, count]) => `${formatCount(count)} on ${type}`);
  return counts.length > 0
    ? [`${name} also does operations on other types, which are left out: ${counts.join(", ")}.`]
    : [];
}

async function measure(
  trial: Trial,
  contenders: readonly Contender[],
  limits: MachineLimits,
): Promise<RooflinePayload> {
  const backend = backendOf(contenders[0]);
  const works: Work[] = [];
  for (const contender of contenders) {
    const { call, compiler, options } = contender;
    if (compiler)
      fail(locate(call.at), `operations and bytes are counted in Lanebook's IR, so ${compiler} has no place here`);
    if (backendOf(contender) !== backend || backend === "interp")
      fail(locate(call.at), "a roofline is for one backend, wasm or native");
    trial.add(await trial.compileContender(contender));
    works.push(await workOfCall(call, backend, options.tuning(backend)));
  }
  const peaks: Limit[] = [];
  for (const work of works) {
    if (work.operations > 0 && !peaks.some(({ name }) => name === peakName(work))) peaks.push(await limits.peak(work));
  }
  const bandwidths = await limits.bandwidths();
  const { entries, others } = trial.timeBeside([...peaks, ...bandwidths].map(({ timer }) => timer));
  const described = await describeEntries(
    entries,
    contenders.flatMap((contender, at) => othersNote(contender, works[at])),
  );
  const rows = works.map((work, at) => {
    const { name: variant, verdict } = entries[at].variant;
    const { footprint } = work;
    const level = memoryLevels().find(({ bytes }) => footprint <= PARTLY_CACHED * bytes)?.name ?? "";
    return { variant, verdict, operations: work.operations, bytes: work.bytes, footprint, peak: peakName(work), level };
  });
  const roofs = [...peaks, ...bandwidths].map(
    ({ name, amount }, at) => ({ kind: at < peaks.length ? "peak" : "bandwidth", name, amount }) as const,
  );
  return {
    version: 1,
    title: titleOf(contenders),
    backend,
    rows,
    roofs,
    ...described,
    timings: [...described.timings, ...others],
  };
}

export async function measureRoofline(contenders: readonly Contender[], progress: Progress): Promise<RooflinePayload> {
  const backend = backendOf(contenders[0]);
  const limits = new MachineLimits(backend, backend === "native" ? hostTarget() : targets.wasm);
  try {
    const payload = await withTrial(progress, (trial) => measure(trial, contenders, limits));
    progress.finish(rooflineView(payload));
    return payload;
  } finally {
    limits.dispose();
  }
}

export default async function roofline(invocation: Invocation): Promise<void> {
  await measureRoofline(withNames(await readContenders(invocation)), invocation.workspace.progress());
}
