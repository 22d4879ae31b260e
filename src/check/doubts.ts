/**
 * Before a difference is blamed on a pass or a backend: whether the original itself fixes its outcome on that input.
 *
 * It does not if the outcome changes with something that every machine may choose for itself. So the original runs
 * again with other choices, and must agree with itself.
 */
import type { Values } from "../backends/interpreter/values.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import { cloneOp } from "../ir/clone.js";
import type { Operation, Value } from "../ir/operation.js";
import { calleeName } from "../ir/symbols.js";
import { laneType } from "../ir/types.js";
import { libm } from "../runtime/libm.js";
import { Trap } from "../runtime/program.js";
import { roundoffOf } from "./compare.js";
import type { Sample } from "./original.js";
import { type Outcome, Run, type RunOptions, type Version } from "./run.js";

const EXACT_FUNCTION =
  /^(?:ceil|floor|trunc|sqrt|copysign|fabs|fdim|fm(?:ax|in|od)|ldexp|scalbn|nearbyint|remainder|rint|round(?:even)?)f?$/;
const ROUNDOFFS = 8;
/** It changes both the low and the high bits of every address. */
const DISPLACEMENT = 0x12340;
const MAKES_FLOAT = /^(?:arith\.\w+f$|math\.)/;
const SHOWS_BITS = /bitcast$|copysign$|memcpy$|memmove$/;

/** Whether two right implementations may differ in the last bits. */
export function isInexact(op: Operation): boolean {
  const callee = calleeName(op) ?? "";
  return op.definition?.isInexact || (libm.has(callee) && !EXACT_FUNCTION.test(callee));
}

/** Only the sign of the result is specified. */
const comparesBytes = (op: Operation): boolean => /^(?:memcmp|bcmp)$/.test(calleeName(op) ?? "");

function scale(op: Operation, result: Value, factor: number): void {
  const builder = CoreBuilder.after(op);
  const name = laneType(result.type).kind === "float" ? "arith.mulf" : "arith.muli";
  const constant = builder.constant(factor, result.type);
  const scaled = builder.apply(name, [result, constant]);
  result.replaceUses(scaled, (use) => use.op !== scaled.op);
}

function nudged({ module: source, name }: Version, direction: number): Version {
  const module = cloneOp(source);
  for (const op of module.nested()) {
    for (const result of op.results) {
      if (comparesBytes(op)) scale(op, result, 2);
      else if (isInexact(op)) scale(op, result, 1 + direction * ROUNDOFFS * roundoffOf(laneType(result.type)));
    }
  }
  return { module, name };
}

export class Doubts {
  private nudges: Version[] | undefined;

  /** `others` are the modules that are held against the original. */
  constructor(
    private readonly original: Version,
    private readonly others: readonly Operation[],
    private readonly agrees: (expected: Outcome, actual: Outcome) => boolean,
  ) {}

  /** What the outcome depends on, if there is such a thing. */
  about(sample: Sample, isCompiled: boolean): string | undefined {
    const { original } = this;
    let makesNan = false;
    const onResult = (op: Operation, results: Values): void => {
      makesNan ||= MAKES_FLOAT.test(op.name) && results.flat().some((lane) => Number.isNaN(lane));
    };
    if (this.differs(original, sample, { displacement: DISPLACEMENT, onResult })) return "the addresses of its arrays";
    const showsBits = (module: Operation) => module.nested().some((op) => SHOWS_BITS.test(op.name));
    if (isCompiled && makesNan && this.others.some(showsBits)) return "the bits of a NaN";
    const isOpen = original.module.nested().some((op) => isInexact(op) || comparesBytes(op));
    this.nudges ??= isOpen ? [1, -1].map((direction) => nudged(original, direction)) : [];
    const isSensitive = this.nudges.some((version) => this.differs(version, sample, {}));
    return isSensitive ? "the exact result of a library function" : undefined;
  }

  private differs(version: Version, { input, outcome, steps }: Sample, options: RunOptions): boolean {
    try {
      const run = new Run(version, input, { ...options, maxSteps: 4 * steps + 1000, freezeKeepsPoison: true });
      return !this.agrees(outcome, run.finish());
    } catch (error) {
      if (error instanceof Trap) return true;
      throw error;
    }
  }
}
