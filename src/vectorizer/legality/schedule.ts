/**
 * Orders the steps of a vector iteration. Each step runs for all lanes before the next one starts, so a step must
 * follow every step on which any of its lanes depends.
 *
 * Program order is kept where it can be. A backward dependence within one vector, or the use of a recurrence ahead
 * of its next value, moves steps; a cycle means that this width is not legal.
 */
import type { LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { allSteps, inputsOf, type Step } from "./body.js";
import type { Carried } from "./carried.js";
import { inputsOfChain } from "./chains.js";
import { inputsOfSteps } from "./collisions.js";

/** Accesses that one wide access and shuffles replace, by their place among `factor` elements. */
export interface InterleaveGroup {
  readonly factor: number;
  readonly members: ReadonlyMap<number, LoopAccess>;
}

export type Task =
  | { readonly kind: "step"; readonly step: Step }
  | { readonly kind: "group"; readonly group: InterleaveGroup; readonly steps: readonly Step[] }
  | { readonly kind: "lane-by-lane"; readonly steps: readonly Step[] }
  /** Computes the lanes of a carried value from values of the same vector iteration. */
  | { readonly kind: "carried"; readonly carried: Extract<Carried, { chain: unknown }> };

/** Why one task waits for another: a backward dependence, or a carried value. Neither for a plain use. */
export interface Wait {
  readonly on: Task;
  readonly cause?: Dependence | Carried;
}

export interface ScheduleQuery {
  readonly steps: readonly Step[];
  readonly carried: readonly Carried[];
  readonly dependences: readonly Dependence[];
  /** Steps that all run for one lane, and then for the next. */
  readonly laneByLane?: readonly Step[];
}

const COMPUTED_KINDS: ReadonlySet<Carried["kind"]> = new Set(["recurrence", "scan", "held", "serial"]);

function makeTasks({ steps, carried, laneByLane = [] }: ScheduleQuery, groups: readonly InterleaveGroup[]) {
  const serial: Task = { kind: "lane-by-lane", steps: laneByLane };
  const taskOf = new Map<Operation | Value, Task>(laneByLane.map(({ op }) => [op, serial]));
  for (const group of groups) {
    const ops = Array.from(group.members.values(), (member) => member.op);
    const task: Task = { kind: "group", group, steps: steps.filter((step) => ops.includes(step.op)) };
    for (const op of ops) taskOf.set(op, task);
  }
  const tasks = steps.map((step) => {
    const task = taskOf.get(step.op) ?? { kind: "step", step };
    for (const { op } of allSteps([step])) taskOf.set(op, task);
    return task;
  });
  for (const value of carried) {
    if (!("chain" in value) || !COMPUTED_KINDS.has(value.kind) || !value.chain.argument.isUsed) continue;
    const task: Task = { kind: "carried", carried: value };
    taskOf.set(value.chain.argument, task);
    tasks.push(task);
  }
  return { tasks: [...new Set(tasks)], taskOf };
}

function valuesNeeded(task: Task): readonly Value[] {
  if (task.kind === "step") return inputsOf(task.step);
  if (task.kind === "lane-by-lane") return inputsOfSteps(task.steps);
  if (task.kind === "group")
    return task.steps.flatMap((step) => (step.op.results.length > 0 ? [] : [step.op.operands[0]]));
  const { kind, chain } = task.carried;
  return kind === "recurrence" ? [chain.next] : inputsOfChain(chain);
}

/** The ops and the carried arguments that must be computed before the values are known. */
export function neededFor(query: ScheduleQuery, values: readonly Value[]): Set<Operation | Value> {
  const { taskOf } = makeTasks(query, []);
  const producers = (needed: readonly Value[]): Task[] =>
    needed.flatMap((value) => taskOf.get(value.op ?? value) ?? []);
  const tasks = reachable(producers(values), (task) => producers(valuesNeeded(task)));
  return new Set([...taskOf].flatMap(([made, task]) => (tasks.has(task) ? [made] : [])));
}

function findWaits(query: ScheduleQuery, vf: number, groups: readonly InterleaveGroup[]): Map<Task, Wait[]> {
  const { tasks, taskOf } = makeTasks(query, groups);
  const waits = new Map<Task, Wait[]>();
  for (const task of tasks) {
    const producers = valuesNeeded(task).flatMap((value) => taskOf.get(value.op ?? value) ?? []);
    const cause = task.kind === "carried" ? task.carried : undefined;
    const uses = producers.map((on) => ({ on, cause }));
    waits.set(task, uses);
  }
  for (const dependence of query.dependences) {
    const [first, second] = [taskOf.get(dependence.first.op), taskOf.get(dependence.second.op)];
    if (!first || !second) continue;
    // One store writes its lanes in order, unless an inner loop repeats it.
    if (dependence.first === dependence.second && !(first.kind === "step" && first.step.inner)) continue;
    if (dependence.forward < vf && first !== second) waits.get(second)?.push({ on: first });
    if (dependence.backward < vf) waits.get(first)?.push({ on: second, cause: dependence });
  }
  return waits;
}

/** The tasks in an order that is legal at this width, or the waits that form a cycle. */
export function schedule(
  query: ScheduleQuery,
  vf: number,
  groups: readonly InterleaveGroup[] = [],
): { order: Task[] } | { cycle: Wait[] } {
  const waits = findWaits(query, vf, groups);
  const done = new Set<Task>();
  for (const root of waits.keys()) {
    const path: { wait: Wait; visited: number }[] = done.has(root) ? [] : [{ wait: { on: root }, visited: 0 }];
    const depthOf = new Map([[root, 0]]);
    while (path.length > 0) {
      const top = path[path.length - 1];
      const wait = waits.get(top.wait.on)?.[top.visited++];
      if (!wait) {
        done.add(top.wait.on);
        path.pop();
      } else if (!done.has(wait.on)) {
        const depth = depthOf.get(wait.on);
        if (depth !== undefined) return { cycle: [...path.slice(depth + 1).map((entry) => entry.wait), wait] };
        depthOf.set(wait.on, path.length);
        path.push({ wait, visited: 0 });
      }
    }
  }
  return { order: [...done] };
}
