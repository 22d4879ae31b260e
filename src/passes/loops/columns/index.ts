/**
 * Turns a nest that walks down columns into one that walks along rows: its scalars are expanded into buffers, the loop
 * over columns is distributed, and each part is interchanged. `column-nest.ts` says where that is legal, `expansion.ts`
 * what is expanded, and `strips.ts` what the nest becomes.
 *
 * The rival is the vectorizer, which can give each lane a column and keep the sums in registers. That is as fast while
 * the matrix is in a cache, so a nest that it accepts runs by rows only where it is large.
 */

import { strideAlong } from "../../../analysis/accesses.js";
import { constantTripCount } from "../../../analysis/inductions.js";
import { parentLoop } from "../../../analysis/loops.js";
import { counterName, listed, sourceName } from "../../../analysis/naming.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { expandInteger } from "../../../edits/expand.js";
import { allOf, emitAreSmall, spanOf } from "../../../edits/spans.js";
import { required } from "../../../ir/diagnostics.js";
import { sum } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import type { Target } from "../../../targets/target.js";
import { defineLoopPass, type PassContext } from "../../pass.js";
import { addVariant, isInTunedLoop, replaceNest, secondCacheBytes, whenVariantRuns } from "../nest-guard.js";
import { prospectOf } from "../prospects.js";
import { bytesOf, mayRecurse } from "../scratch.js";
import { isWorthTiling } from "../tile-registers.js";
import { type ColumnNest, findColumnNest, type Sweep } from "./column-nest.js";
import { type Expansion, planExpansion } from "./expansion.js";
import { edgeAt, emitStrips } from "./strips.js";

const MAX_BUFFERS = 8;
/** With fewer, filling the buffers and starting each row cost more than rows gain. */
const LEAST_ROWS = 32;
const LEAST_COLUMNS = 48;
/** A band has as many columns in a row as rows in a column, and each row loads across the stores of the last. */
const LEAST_BAND = 128;
/** Rows that are a multiple of this share of the first cache apart compete for a few of its sets. */
const CONFLICTING_PITCH = 1 / 16;

/** What a nest must have at run time, beyond the least rows and columns, for rows to be faster. */
interface Demands {
  /** For each sweep. */
  readonly bytes: number;
  /** A power of two that divides the distance between rows. */
  readonly pitchUnit: number;
}

/**
 * With a column in each lane, many sums stay in registers, and a second sweep finds its columns in the cache. Rows beat
 * that only where the lines of a column drive each other out.
 */
function demandsAgainstRival({ sweeps, expanded }: Expansion, target: Target): Demands {
  const conflicting = 2 ** Math.floor(Math.log2(CONFLICTING_PITCH * target.cpu.firstCacheBytes));
  const isLight = sweeps.length === 1 && expanded.length <= 2;
  return { bytes: secondCacheBytes(target), pitchUnit: isLight ? 1 : conflicting };
}

function leastRowsOf({ lower, upper }: Sweep): number {
  const isBand = lower.slope !== 0 && lower.slope === upper.slope;
  return isBand ? LEAST_BAND : LEAST_ROWS;
}

function isKnownNotToPay({ analysis, sweeps }: ColumnNest, { bytes, pitchUnit }: Demands): boolean {
  return sweeps.some((sweep) => {
    const { loop, walk } = sweep;
    const [width, height] = [analysis.nest, loop].map((each) => Number(constantTripCount(each) ?? Infinity));
    const pitch = Math.abs(Number(strideAlong(walk, loop)?.constant ?? Infinity));
    const isSmall = width < LEAST_COLUMNS || height < leastRowsOf(sweep) || width * height * walk.size < bytes;
    return isSmall || pitch < LEAST_COLUMNS * walk.size || pitch % pitchUnit > 0;
  });
}

/** The bounds are linear, so the first and the last column decide. */
function emitPays(builder: CoreBuilder, { analysis, sweeps }: ColumnNest, { bytes, pitchUnit }: Demands): Value {
  const all = spanOf(builder, analysis.nest);
  const width = builder.sub(all.to, all.from);
  const conditions = sweeps.flatMap((sweep) => {
    const { loop, lower, upper, walk } = sweep;
    const ends = [all.from, builder.sub(all.to, 1)].map((column) => {
      const [from, to] = [lower, upper].map((edge) => edgeAt(builder, edge, column, all.from));
      return { from, to };
    });
    const heights = ends.map(({ from, to }) => builder.sub(to, from));
    const height = builder.apply("arith.maxsi", heights);
    const pitch = builder.apply("math.absi", [expandInteger(builder, required(strideAlong(walk, loop), "stride"))]);
    return [
      ...ends.flatMap((span) => emitAreSmall(builder, loop, span)),
      builder.cmpi("sge", height, leastRowsOf(sweep)),
      builder.cmpi("sge", builder.mul(width, height), Math.floor(bytes / walk.size)),
      // Windows that slide over one row share their lines.
      builder.cmpi("sge", pitch, builder.mul(width, walk.size)),
      builder.cmpi("eq", builder.and(pitch, pitchUnit - 1), 0),
    ];
  });
  const isWide = builder.cmpi("sge", width, LEAST_COLUMNS);
  return allOf(builder, [...emitAreSmall(builder, analysis.nest, all), isWide, ...conditions]);
}

/** The buffers fill at most the first cache. Without any, the sums that are in memory stay there. */
function stripWidth({ expanded }: Expansion, { cpu }: Target): number {
  const bytesPerColumn = Math.max(4, sum(expanded.map(bytesOf)));
  return 2 ** Math.max(0, Math.floor(Math.log2(cpu.firstCacheBytes / bytesPerColumn)));
}

function describe({ expanded, sweeps }: Expansion, width: number): string {
  const names = [...new Set(expanded.flatMap((value) => sourceName(value) ?? []))];
  const scalars = names.length > 0 ? listed(names) : "its running values";
  const buffers = expanded.length > 0 ? `, with a buffer for ${scalars}` : "";
  const inner = listed([...new Set(sweeps.map(counterName))]);
  return `it runs inside ${inner}, ${width} iterations at a time${buffers}, so that memory is walked by rows and each sum keeps its order`;
}

function transform(nest: ColumnNest, expansion: Expansion, { options, remarks }: PassContext): boolean {
  const { analysis, sweeps } = nest;
  const columns = analysis.nest;
  const buffers = expansion.expanded.length;
  if (buffers > MAX_BUFFERS || (buffers > 0 && mayRecurse(columns))) return false;
  const hasRival = prospectOf(columns, options).hasOwnLanes;
  // Lanes that start in different rows load lane by lane, which is slow at any size.
  const startsAlike = sweeps.every(({ lower }) => lower.slope === 0);
  const demands = hasRival && startsAlike ? demandsAgainstRival(expansion, options.target) : { bytes: 0, pitchUnit: 1 };
  if (isKnownNotToPay(nest, demands)) return false;

  const width = stripWidth(expansion, options.target);
  const isLarge = {
    clause: "the matrix is large enough to be walked by rows",
    emit: (builder: CoreBuilder): Value => emitPays(builder, nest, demands),
  };
  const build = (builder: CoreBuilder): readonly Value[] => emitStrips(builder, expansion, sweeps, width);
  const spacing = demands.pitchUnit > 1 ? [`its rows are a multiple of ${demands.pitchUnit} bytes apart`] : [];
  const when = hasRival
    ? whenVariantRuns(analysis, [demands.bytes > 0 ? "the matrix outgrows the cache" : isLarge.clause, ...spacing])
    : "";
  remarks.applied(columns, "expand-scalars", describe(expansion, width) + when);
  if (hasRival) addVariant([columns], analysis, isLarge.emit, build);
  else replaceNest(analysis, [isLarge], remarks, build);
  return true;
}

function expandIn(columns: Operation, context: PassContext): boolean {
  const nest = context.options.vf === 1 || isInTunedLoop(columns) ? undefined : findColumnNest(columns);
  const around = nest && parentLoop(columns);
  // Rows of a product that run side by side already share each walk down a column.
  if (!nest || (around && isWorthTiling(around))) return false;
  const copy = CoreBuilder.before(columns).clone(columns);
  const expansion = planExpansion(copy);
  const isChanged = expansion !== undefined && transform(nest, expansion, context);
  copy.erase();
  return isChanged;
}

export const expandScalars = defineLoopPass(
  "expand-scalars",
  "Gives each column its scalars in a buffer, so that a nest can walk along rows.",
  expandIn,
);
