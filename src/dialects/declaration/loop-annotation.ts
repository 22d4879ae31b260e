/** The fields of `#llvm.loop_annotation`, and the hints of LLVM's loop metadata that they stand for. */

import type { Hint } from "../../ir/attributes.js";
import { addTo } from "../../ir/lists.js";
import type { HintName } from "../../ir/names.js";

export type FieldValue = boolean | number | readonly Hint[];

export interface Field {
  readonly takes: "bool" | "integer" | "annotation";
  /** A flag that is off stands for no hint. */
  toHint(value: FieldValue): Hint | undefined;
  /** Undefined when the hint is another field's, or has a shape that this field cannot hold. */
  fromHint(hint: Hint): FieldValue | undefined;
}

function boolField(whenTrue: Hint, whenFalse?: Hint): Field {
  const isSame = (a: Hint, b: Hint | undefined): boolean => a.name === b?.name && a.value === b.value && !a.followup;
  return {
    takes: "bool",
    toHint: (value) => (value ? whenTrue : whenFalse),
    fromHint: (hint) => (isSame(hint, whenTrue) ? true : isSame(hint, whenFalse) ? false : undefined),
  };
}

const flag = (name: HintName): Field => boolField({ name });
const bool = (name: HintName): Field => boolField({ name, value: true }, { name, value: false });
const negated = (name: HintName): Field => boolField({ name, value: false }, { name, value: true });
const disabled = (step: "unroll" | "unroll_and_jam"): Field =>
  boolField({ name: `${step}.disable` }, { name: `${step}.enable` });

function integer(name: HintName): Field {
  const isI32 = (value: Hint["value"]): boolean => typeof value === "number" && value === (value | 0);
  return {
    takes: "integer",
    toHint: (value) => ({ name, value: Number(value) }),
    fromHint: (hint) => (hint.name === name && isI32(hint.value) && !hint.followup ? hint.value : undefined),
  };
}

function followup(name: HintName): Field {
  const isWhole = (hints: readonly Hint[] | undefined): boolean => !!hints && unspellableHints(hints).length === 0;
  return {
    takes: "annotation",
    toHint: (value) => ({ name, followup: value as readonly Hint[] }),
    fromHint: (hint) =>
      hint.name === name && hint.value === undefined && isWhole(hint.followup) ? hint.followup : undefined,
  };
}

/** A field of a nested attribute is named by its path: `vectorize = <width = 4>`. */
export const annotationFields = new Map<string, Field>(
  Object.entries({
    disableNonforced: flag("disable_nonforced"),
    "vectorize.disable": negated("vectorize.enable"),
    "vectorize.predicateEnable": bool("vectorize.predicate.enable"),
    "vectorize.scalableEnable": bool("vectorize.scalable.enable"),
    "vectorize.width": integer("vectorize.width"),
    "vectorize.followupVectorized": followup("vectorize.followup_vectorized"),
    "vectorize.followupEpilogue": followup("vectorize.followup_epilogue"),
    "vectorize.followupAll": followup("vectorize.followup_all"),
    "interleave.count": integer("interleave.count"),
    "unroll.disable": disabled("unroll"),
    "unroll.count": integer("unroll.count"),
    "unroll.runtimeDisable": flag("unroll.runtime.disable"),
    "unroll.full": flag("unroll.full"),
    "unroll.followupUnrolled": followup("unroll.followup_unrolled"),
    "unroll.followupRemainder": followup("unroll.followup_remainder"),
    "unroll.followupAll": followup("unroll.followup_all"),
    "unrollAndJam.disable": disabled("unroll_and_jam"),
    "unrollAndJam.count": integer("unroll_and_jam.count"),
    "unrollAndJam.followupOuter": followup("unroll_and_jam.followup_outer"),
    "unrollAndJam.followupInner": followup("unroll_and_jam.followup_inner"),
    "unrollAndJam.followupRemainderOuter": followup("unroll_and_jam.followup_remainder_outer"),
    "unrollAndJam.followupRemainderInner": followup("unroll_and_jam.followup_remainder_inner"),
    "unrollAndJam.followupAll": followup("unroll_and_jam.followup_all"),
    "licm.disable": flag("llvm.licm.disable"),
    "licm.versioningDisable": flag("licm_versioning.disable"),
    "distribute.disable": negated("distribute.enable"),
    "distribute.followupCoincident": followup("distribute.followup_coincident"),
    "distribute.followupSequential": followup("distribute.followup_sequential"),
    "distribute.followupFallback": followup("distribute.followup_fallback"),
    "distribute.followupAll": followup("distribute.followup_all"),
    "pipeline.disable": bool("pipeline.disable"),
    "pipeline.initiationinterval": integer("pipeline.initiationinterval"),
    "peeled.count": integer("peeled.count"),
    "unswitch.partialDisable": flag("unswitch.partial.disable"),
    mustProgress: flag("mustprogress"),
    isVectorized: boolField({ name: "isvectorized", value: 1 }, { name: "isvectorized", value: 0 }),
  }),
);

/** Gives each field the first hint that fits it. Of hints with one name only the first counts, so that it stays first. */
function assignFields(hints: readonly Hint[]): { values: Map<string, FieldValue>; rest: Hint[] } {
  const values = new Map<string, FieldValue>();
  const names = new Set<string>();
  function takeField(hint: Hint): boolean {
    if (names.has(hint.name)) return false;
    names.add(hint.name);
    for (const [path, field] of annotationFields) {
      const value = values.has(path) ? undefined : field.fromHint(hint);
      if (value === undefined) continue;
      values.set(path, value);
      return true;
    }
    return false;
  }
  return { values, rest: hints.filter((hint) => !takeField(hint)) };
}

/** The text that hints were read from. It also holds what stands for no hint, such as `startLoc`. */
export const sourceSpellings = new WeakMap<readonly Hint[], string>();

/** The hints that `spellLoopAnnotation` leaves out. */
export function unspellableHints(hints: readonly Hint[]): Hint[] {
  return sourceSpellings.has(hints) ? [] : assignFields(hints).rest;
}

function spellFields(hints: readonly Hint[]): string {
  const families = new Map<string, string[]>();
  for (const [path, value] of assignFields(hints).values) {
    const [family, name] = path.includes(".") ? path.split(".") : ["", path];
    const text =
      typeof value === "object" ? spellFields(value) : `${value}${typeof value === "number" ? " : i32" : ""}`;
    addTo(families, family, `${name} = ${text}`);
  }
  const parts = [...families].map(([family, fields]) =>
    family ? `${family} = <${fields.join(", ")}>` : fields.join(", "),
  );
  return `<${parts.join(", ")}>`;
}

export function spellLoopAnnotation(hints: readonly Hint[]): string {
  return sourceSpellings.get(hints) ?? `#llvm.loop_annotation${spellFields(hints)}`;
}
