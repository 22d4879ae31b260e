/**
 * Learns, by trial runs, how the parts of an input must fit together. No signature says it.
 *
 *   for (p = s->begin; p != s->end; p++)   two pointers meet, so one lies some elements after the other
 *   for (i = 0; i < s->length; i++)        a lone integer changes the work that is done, so it is a count
 *   while (*text) text++                   a load runs on without end, so it waits for a zero
 *
 * A wrong guess costs inputs and nothing else: an input counts only if the original is defined on it.
 */
import type { Operation } from "../ir/operation.js";
import { InputBuilder, Structure } from "./arguments.js";
import { Exploration, type Meeting } from "./explore.js";
import type { Recipe } from "./recipes.js";
import type { Version } from "./run.js";

/** The trip count is prime, so that a wrong element size seldom divides a range. No element is zero. */
const TRIAL: Recipe = { trips: 7, flavor: "positive", overlaps: false, seed: 0, hasExactCounts: true };
const TRIAL_STEPS = 60_000;
/** A multiple of the usual sizes of an element. */
const WIDE_STRIDE = 240;
/** An element may be several times the step of the accesses within it. */
const MULTIPLES = [1, 2, 3, 4];
const MOST_ROUNDS = 24;
const MOST_COUNTS = 32;
/** An op that reads this many cells walks through data. */
const MANY_CELLS = 3;
const ENDLESS_CELLS = 32;

/** The two pointers of a meeting are the ends of one array. */
interface Range {
  readonly isReversed: boolean;
  readonly stride: number;
}

export class Learner {
  readonly structure = new Structure();
  private readonly ranges = new Map<Operation, Range>();
  private readonly dataReads = new Set<Operation>();

  /** `version` has the probes. */
  constructor(
    private readonly version: Version,
    private readonly fn: Operation,
  ) {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const trial = this.trial();
      if (!this.learnRange(trial) && !this.guessCounts(trial) && !this.learnTerminators(trial)) break;
    }
    this.dropIdleCounts();
  }

  /** A run may show a range that no earlier one reached, and is then made again. */
  explore(recipe: Recipe, maxSteps: number): Exploration {
    let exploration = this.run(recipe, maxSteps);
    while (!recipe.overlaps && this.learnRange(exploration)) exploration = this.run(recipe, maxSteps);
    return exploration;
  }

  private run(recipe: Recipe, maxSteps: number, stopsAt = (op: Operation) => this.ranges.has(op)): Exploration {
    return new Exploration(this.version, new InputBuilder(this.fn, recipe, this.structure), { maxSteps, stopsAt });
  }

  private trial(recipe = TRIAL): Exploration {
    return this.run(recipe, TRIAL_STEPS, () => false);
  }

  /** Gives the pointer that now lies after another. */
  private join({ ends }: Meeting, { isReversed, stride }: Range): string {
    const [start, end] = isReversed ? ends.toReversed() : ends;
    this.structure.links.set(end.first, { after: start.last, stride });
    return end.first;
  }

  private tryRange(meeting: Meeting, range: Range): Exploration {
    const joined = this.join(meeting, range);
    const trial = this.trial();
    this.structure.links.delete(joined);
    return trial;
  }

  /** A run that fails after another meeting may only lack that range. */
  private bestRange(meeting: Meeting, isReversed: boolean): { range: Range; steps: number } | undefined {
    const step = this.tryRange(meeting, { isReversed, stride: WIDE_STRIDE }).stepAt(meeting);
    for (const stride of [...(step ? MULTIPLES.map((times) => times * step) : []), WIDE_STRIDE]) {
      const trial = this.tryRange(meeting, { isReversed, stride });
      if (!trial.trap || trial.meeting) return { range: { isReversed, stride }, steps: trial.stepsBeforeMeeting };
    }
    return undefined;
  }

  /** Undefined for pointers to separate arrays, as in `if (from == to) return`. */
  private judge(meeting: Meeting): Range | undefined {
    const apart = this.trial();
    if (!apart.trap && meeting.ends.every(({ first }) => apart.hasTouched(first))) return undefined;
    const [best] = [false, true]
      .flatMap((isReversed) => this.bestRange(meeting, isReversed) ?? [])
      .sort((a, b) => b.steps - a.steps);
    return best && (apart.trap || !meeting.isEquality || best.steps > apart.steps) ? best.range : undefined;
  }

  private learnRange({ meeting }: Exploration): boolean {
    if (!meeting) return false;
    const range = this.ranges.get(meeting.op) ?? this.judge(meeting);
    if (range) {
      this.ranges.set(meeting.op, range);
      this.join(meeting, range);
    } else this.structure.comparesArrays.add(meeting.op);
    return true;
  }

  private guessCounts({ reads }: Exploration): boolean {
    const { counts } = this.structure;
    let hasChanged = false;
    for (const [op, { cells, isInteger }] of reads) {
      if (cells >= MANY_CELLS) this.dataReads.add(op);
      if (this.dataReads.has(op)) hasChanged = counts.delete(op) || hasChanged;
      else if (isInteger && !counts.has(op) && counts.size < MOST_COUNTS) {
        counts.add(op);
        hasChanged = true;
      }
    }
    return hasChanged;
  }

  /** What makes no difference to the work is data, and gets the values of data. */
  private dropIdleCounts(): void {
    const { counts } = this.structure;
    const workOf = ({ steps, extent, trap }: Exploration): string => `${steps} ${extent} ${trap?.message}`;
    const usual = counts.size > 0 ? workOf(this.trial()) : "";
    const idle = [...counts].filter((shortened) => workOf(this.trial({ ...TRIAL, shortened })) === usual);
    for (const op of idle) counts.delete(op);
  }

  private learnTerminators(first: Exploration): boolean {
    const { terminated } = this.structure;
    const added: Operation[] = [];
    let trial = first;
    while (trial.isEndless) {
      const [busiest] = [...trial.reads]
        .filter(([op, { cells }]) => cells >= ENDLESS_CELLS && !terminated.has(op))
        .sort(([, a], [, b]) => Number(b.isPointer) - Number(a.isPointer) || b.cells - a.cells);
      if (!busiest) break;
      added.push(busiest[0]);
      terminated.add(busiest[0]);
      trial = this.trial();
    }
    if (trial.isEndless) for (const op of added.splice(0)) terminated.delete(op);
    return added.length > 0;
  }
}
