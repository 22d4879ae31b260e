/** The path of each structured GEP of a function through its type: one node for each aggregate that it steps into. */
import { shorten } from "../../renderers/metrics.js";
import type { GraphRow } from "../../renderers/payloads/graph.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import {
  type PathStep,
  STRUCTURED_GEP,
  structuredPath,
  unsignedConstant,
} from "../../src/dialects/llvm/structured-gep.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { Operation, Value } from "../../src/ir/operation.js";
import { symbolName } from "../../src/ir/symbols.js";
import type { Type } from "../../src/ir/types.js";
import { describeType } from "../../src/syntax/llvm/print/types.js";
import { printMlirLines } from "../../src/syntax/mlir/index.js";
import { graphView } from "./graph.js";
import { Graph } from "./layout/graph.js";
import { SourceLines } from "./source.js";

/** Of a struct with many fields, only this many on each side of the chosen one are shown. */
const NEIGHBOURS = 4;
/** The static forms have no stepper, so they show this many GEPs at once. */
const MOST_PICTURED = 12;

function typeText(type: Type): string {
  return shorten(describeType(type), 48);
}

function fieldRows(fields: readonly Type[], chosen: number): GraphRow[] {
  return fields.flatMap((field, index): GraphRow[] => {
    const distance = Math.abs(index - chosen);
    if (distance > NEIGHBOURS) return distance === NEIGHBOURS + 1 ? [{ text: "  …" }] : [];
    return [
      { text: `${distance === 0 ? ">" : " "} .${index}  ${typeText(field)}`, marked: distance === 0 || undefined },
    ];
  });
}

function isOutOfRange(step: PathStep): boolean {
  return step.kind === "element" && step.length !== undefined && (unsignedConstant(step.index) ?? 0n) >= step.length;
}

function stepRows(step: PathStep, index: string): GraphRow[] {
  if (step.kind === "field")
    return fieldRows(step.aggregate.kind === "struct" ? step.aggregate.fields : [], step.field);
  const range =
    step.length === undefined ? "its length is known at run time" : `poison unless 0 <= ${index} < ${step.length}`;
  const note = isOutOfRange(step) ? "out of range" : undefined;
  return [{ text: `> [${index}]  ${typeText(step.member)}`, marked: true, note }, { text: `  ; ${range}` }];
}

function pathGraph(gep: Operation, nameOf: (value: Value) => string, sources: SourceLines): Graph {
  const { base, baseType, steps, resultType } = structuredPath(gep);
  const graph = new Graph();
  const source = sources.add(gep.location);
  let from = graph.add({
    kind: "block",
    title: "base",
    rows: [{ text: `${nameOf(base)} points at ${typeText(baseType)}`, source }],
  });
  let label: string | undefined;
  const append = (kind: string, title: string, rows: readonly GraphRow[]): void => {
    const to = graph.add({ kind, title, rows: rows.map((row) => ({ ...row, source })) });
    graph.edges.push({ kind: "step", from, to, label });
    from = to;
  };
  for (const step of steps) {
    const index = unsignedConstant(step.index)?.toString() ?? nameOf(step.index);
    append(isOutOfRange(step) ? "poison" : "type", typeText(step.aggregate), stepRows(step, index));
    label = `${step.kind} ${index}`;
  }
  const isPoison = steps.some(isOutOfRange);
  const text = `${nameOf(gep.result)} ${isPoison ? "is poison" : `points at ${typeText(resultType)}`}`;
  append(isPoison ? "poison" : "header", "result", [{ text }]);
  return graph;
}

export function gepView(fn: Operation, title = `@${symbolName(fn)}`): Promise<MimeBundle> {
  const geps = fn.nested().filter((op) => op.name === STRUCTURED_GEP);
  if (geps.length === 0) fail(fn.location, `@${symbolName(fn)} has no llvm.structured.gep`);
  const { nameOf } = printMlirLines(fn);
  const sources = new SourceLines();
  const frames = geps.map((gep) => ({
    title: `${nameOf(gep.result)}, line ${gep.location.line}`,
    graph: pathGraph(gep, nameOf, sources),
  }));
  return graphView({
    view: "gep",
    title,
    language: "llvm",
    frames,
    pictured: MOST_PICTURED,
    sources,
    location: fn.location,
  });
}
