/**
 * Overlaps iterations at the interval that a hint asks for.
 *
 * A modulo schedule cuts the body into stages. At step t, stage s works on iteration t - s. A prologue fills the
 * pipeline, each trip of the kernel is one step, and an epilogue drains it. Only real iterations run, so nothing is
 * speculated; a loop that is shorter than the pipeline runs as it was.
 */

import { staticOrderings } from "../../analysis/body-order.js";
import { innermostFirst, loopsWithin, readBy } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes, loopVersion, setLoopVersion, setParallelGroups } from "../../dialects/loop-attributes.js";
import { expandTripCount } from "../../edits/expand.js";
import { copyingFault, counterAt } from "../../edits/iterations.js";
import { version } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { Cpu } from "../../targets/target.js";
import { booleanHint, isMainLoop, numberHint, passOnHints, recordFate, refuseHints } from "../hints/fates.js";
import { definePass, type PassContext } from "../pass.js";
import { isOp, ModuloScheduler, type Node } from "./modulo-schedule.js";

const [INTERVAL, DISABLE] = ["pipeline.initiationinterval", "pipeline.disable"] as const;
const MAX_OPS = 300;
const MAX_INTERVAL = 10_000;

class Pipeline {
  readonly stageCount: number;
  /** As the kernel runs them: by cycle, and within a cycle the older iteration first. */
  private readonly order: readonly Node[];
  /** What the kernel carries: each value, with how many steps ago its iteration started. */
  private readonly registers: { value: Value; age: number }[] = [];

  constructor(
    private readonly loop: Operation,
    private readonly cycles: ReadonlyMap<Node, number>,
    private readonly interval: number,
  ) {
    const nodes = [...cycles.keys()];
    const slotOf = (node: Node): number => required(cycles.get(node), "cycle") % interval;
    this.order = nodes.toSorted((a, b) => slotOf(a) - slotOf(b) || this.stageOf(b) - this.stageOf(a));
    this.stageCount = 1 + Math.max(0, ...nodes.map((node) => this.stageOf(node)));

    const oldest = new Map<Value, number>();
    for (const node of nodes) {
      for (const value of readBy(node, loop)) {
        // The loop's results are read after the last step, as if by an argument one stage later.
        const age = isOp(node) ? this.stageOf(node) : Math.max(this.stageOf(node), this.stageOf(value.op ?? value)) + 1;
        oldest.set(value, Math.max(oldest.get(value) ?? 0, age));
      }
    }
    for (const [value, most] of oldest) {
      for (let age = this.stageOf(value.op ?? value) + 1; age <= most; age++) this.registers.push({ value, age });
    }
  }

  private stageOf(node: Node): number {
    return Math.floor(required(this.cycles.get(node), "cycle") / this.interval);
  }

  /**
   * The values of the iterations in flight. With a `step`, frame `stageCount` is the iteration that starts at that
   * step, and `held` fills the registers.
   */
  private frames(builder: CoreBuilder, step?: Value, held: readonly Value[] = []): Mapping[] {
    const frames = Array.from({ length: this.stageCount + 1 }, (_, frame) => {
      const counter = counterAt(builder, this.loop, step, step ? frame - this.stageCount : frame);
      return new Mapping().set(this.loop.body.args[0], counter);
    });
    for (const [position, value] of held.entries()) {
      const register = this.registers[position];
      frames[this.stageCount - register.age].set(register.value, value);
    }
    return frames;
  }

  private held(frames: readonly Mapping[], step: number): Value[] {
    return this.registers.map(({ value, age }) => frames[step - age].get(value));
  }

  private emitStep(builder: CoreBuilder, frames: readonly Mapping[], step: number, frameCount: number): void {
    const { inits, yields } = forParts(this.loop);
    for (const node of this.order) {
      const frame = step - this.stageOf(node);
      if (frame < 0 || frame >= frameCount) continue;
      if (isOp(node)) builder.clone(node, frames[frame]);
      else frames[frame].set(node, frame === 0 ? inits[node.index - 1] : frames[frame - 1].get(yields[node.index - 1]));
    }
  }

  /** The loop must have at least `stageCount` iterations. */
  emit(builder: CoreBuilder, trips: Value): Value[] {
    const { stageCount, loop } = this;
    const prologue = this.frames(builder);
    for (let step = 0; step < stageCount; step++) this.emitStep(builder, prologue, step, stageCount);

    const kernel = builder.forLoop(stageCount, trips, 1, this.held(prologue, stageCount), (inner, [step, ...held]) => {
      const frames = this.frames(inner, step, held);
      this.emitStep(inner, frames, stageCount, stageCount + 1);
      return this.held(frames, stageCount + 1);
    });
    copyLoopAttributes(loop, kernel);
    // What was a dependence within one iteration now spans trips.
    setParallelGroups(kernel, []);

    const epilogue = this.frames(builder, trips, kernel.results);
    for (let step = stageCount; step < 2 * stageCount - 1; step++) this.emitStep(builder, epilogue, step, stageCount);
    return epilogue[stageCount - 1].getAll(forParts(loop).yields);
  }
}

function planPipeline(loop: Operation, interval: number, cpu: Cpu): Pipeline | string {
  if (interval < 1 || interval > MAX_INTERVAL) return `an interval is between 1 and ${MAX_INTERVAL}`;
  if (loopsWithin(loop).length > 0) return "only an innermost loop can be pipelined";
  const fault = copyingFault(loop, 1);
  const orderings = fault || loop.nested().length > MAX_OPS ? undefined : staticOrderings(loop);
  if (!orderings) return fault ?? `the loop is over the limit of ${MAX_OPS} ops`;

  const scheduler = new ModuloScheduler(loop, orderings, cpu);
  const cycles = scheduler.schedule(interval);
  if (!cycles) {
    const cause = scheduler.allowsRecurrences(interval)
      ? "its ops do not fit in so few cycles"
      : "a recurrence takes longer";
    return `${cause}; the smallest possible initiation interval is ${scheduler.smallestInterval()}`;
  }
  const pipeline = new Pipeline(loop, cycles, interval);
  return copyingFault(loop, pipeline.stageCount + 2) ?? pipeline;
}

function pipelineLoop(loop: Operation, { remarks, options }: PassContext): void {
  const interval = numberHint(loop, INTERVAL);
  if (interval === undefined) return;
  if (booleanHint(loop, DISABLE)) {
    recordFate(remarks, loop, INTERVAL, "superseded", DISABLE);
    return;
  }
  const pipeline = planPipeline(loop, interval, options.target.cpu);
  if (typeof pipeline === "string") refuseHints(remarks, loop, [INTERVAL], "loop not pipelined", pipeline);
  else recordFate(remarks, loop, INTERVAL, "applied");
  passOnHints(loop, (name) => name === INTERVAL, [], [{ name: DISABLE, value: true }]);
  if (typeof pipeline === "string") return;

  const message = `an iteration starts every ${interval} cycles, and passes through ${pipeline.stageCount} stages`;
  if (isMainLoop(loop)) remarks.applied(loop, "pipeline", message);
  const builder = CoreBuilder.before(loop);
  const trips = expandTripCount(builder, loop);
  const isLongEnough = builder.cmpi("sge", trips, pipeline.stageCount);
  const short = version(loop, isLongEnough, (inner) => pipeline.emit(inner, trips));
  if (short) setLoopVersion(short, loopVersion(loop) ?? "remainder");
}

export const softwarePipeline = definePass(
  "software-pipeline",
  "Overlaps iterations by a modulo schedule, as a hint asks.",
  (fn, context) => {
    for (const loop of innermostFirst(fn)) pipelineLoop(loop, context);
  },
);
