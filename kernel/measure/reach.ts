/**
 * Whether an input reaches the vector loops. A time says nothing about vector code that did not run.
 *
 * A second copy of the function counts its iterations. It stops after the vectorizer, since later passes may unroll
 * a short vector loop away, and the code that is timed has no counters in it.
 */

import { counted } from "../../renderers/format.js";
import { load } from "../../src/api/emit.js";
import { type OptimizeOptions, resolvePasses } from "../../src/api/optimize.js";
import { host } from "../../src/host/index.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { vectorize } from "../../src/passes/vectorize/index.js";
import type { BackendName, HostValue, Program } from "../../src/runtime/program.js";
import type { Subject } from "../workspace/subject.js";
import { addCounters, asWork, type Counter, type LoopCount, readCounters } from "./counters.js";

export interface Probe {
  readonly subject: Subject;
  readonly program: Program;
  readonly counters: readonly Counter[];
}

export interface Reach {
  /** Of all innermost loops, in one call. */
  readonly iterations: number;
  /** Of those, the ones that vector loops did. */
  readonly share: number;
  /** The vectorized loop with the most iterations, if any ran. */
  readonly busiest?: LoopVerdict;
  /** Of all iterations, those of that loop. */
  readonly busiestShare: number;
  readonly warnings: readonly string[];
}

/** Below this, scalar code decides the time. */
const SMALL_SHARE = 0.5;
/** Repeated calls that do this many times more or less than the first are timed at other work. */
export const OTHER_WORK = 2;

export async function buildProbe(subject: Subject, backend: BackendName, tuning: OptimizeOptions): Promise<Probe> {
  const passes = resolvePasses(tuning.passes);
  const { module, remarks } = subject.optimize({
    ...tuning,
    passes: passes.slice(0, passes.lastIndexOf(vectorize) + 1),
  });
  const counters = addCounters(module, remarks, asWork);
  const entries = [subject.name, ...counters.map(({ getter }) => getter)];
  return { subject, counters, program: await load(module, backend, { entries, write: () => {} }) };
}

const isVector = ({ version }: LoopCount): boolean => version === "vector" || version === "epilogue";

function iterations(counts: readonly LoopCount[]): number {
  return counts.reduce((sum, { trips, width }) => sum + trips * width, 0);
}

function busiestOf(counts: readonly LoopCount[]): LoopCount | undefined {
  const total = ({ loop }: LoopCount): number => iterations(counts.filter((count) => count.loop === loop));
  const running = counts.filter(({ trips }) => trips > 0);
  return running.sort((a, b) => total(b) - total(a) || iterations([b]) - iterations([a])).at(0);
}

export function nameLoop({ location: { source, line } }: Pick<LoopVerdict, "location">, subject: Subject): string {
  const elsewhere = source.name === subject.fn.location.source.name ? "" : ` of ${host.files.nameOf(source.name)}`;
  return `the loop at line ${line}${elsewhere}`;
}

/** What kept the most iterations out of vector loops. */
function causeOf(counts: readonly LoopCount[], subject: Subject): string {
  const worst = busiestOf(counts.filter((count) => !isVector(count)));
  if (!worst) return "no loop ran";
  const { loop, version } = worst;
  const name = nameLoop(loop, subject);
  if (!loop.vectorized) return `the work is in ${name}, which is not vectorized`;
  const needs = loop.conditions.length > 0 ? ` (it needs that ${loop.conditions.join(", and ")})` : "";
  if (version === "fallback") return `a runtime check of ${name} failed${needs}, so its scalar fallback ran`;
  if (version === "scalar") return `a part or a copy of ${name} is not vectorized`;
  // A search whose check fails has no fallback: it goes on in its remainder.
  return counts.some((count) => count.loop === loop && count.version === "fallback") || needs === ""
    ? `${name} is too short for its vectors`
    : `${name} is too short for its vectors, or a runtime check failed${needs}`;
}

function isLeftToEpilogue(loop: LoopVerdict, counts: readonly LoopCount[]): boolean {
  const ran = counts.filter((count) => count.loop === loop && isVector(count) && count.trips > 0);
  return ran.length > 0 && ran.every(({ version }) => version === "epilogue");
}

/** Timed calls repeat on the same arrays, so the second call is the one that counts. */
export function measureReach({ subject, program, counters }: Probe, args: readonly HostValue[]): Reach {
  const timer = program.timer(subject.name, args);
  const countOneCall = (): LoopCount[] => {
    const before = readCounters(program, counters);
    timer(1);
    return readCounters(program, counters).map((count, at) => ({ ...count, trips: count.trips - before[at].trips }));
  };
  const first = iterations(countOneCall());
  const counts = countOneCall();
  const [all, inVectors] = [iterations(counts), iterations(counts.filter(isVector))];
  const shareOf = (part: number): number => (all === 0 ? 0 : part / all);
  const busiest = busiestOf(counts.filter(({ loop }) => loop.vectorized))?.loop;

  const warnings: string[] = [];
  if (inVectors === 0) warnings.push(`the input never reached the vector loop: ${causeOf(counts, subject)}`);
  else if (shareOf(inVectors) < SMALL_SHARE)
    warnings.push(`most iterations did not reach the vector loop: ${causeOf(counts, subject)}`);
  else if (busiest && isLeftToEpilogue(busiest, counts))
    warnings.push(`the input reached only the narrower epilogue: ${nameLoop(busiest, subject)} is too short`);
  if (Math.max(first, all) > OTHER_WORK * Math.min(first, all))
    warnings.push(`the first call does ${counted(first, "iteration")}, but the repeats that are timed do ${all}`);

  const busiestShare = shareOf(iterations(counts.filter(({ loop }) => loop === busiest)));
  return { iterations: all, share: shareOf(inVectors), busiest, busiestShare, warnings };
}
