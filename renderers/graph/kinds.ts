/** The look of each kind of node and edge, and its words in the legend. A kind from a later release is drawn plain. */
import { type Hue, type Role, tint } from "../theme.js";
import type { Heat } from "./heat.js";

export interface NodeStyle {
  readonly hue?: Hue;
  readonly dashes?: string;
  /** Of a cluster. */
  readonly fill?: Role;
  readonly faded?: boolean;
  readonly legend?: string;
}

export interface EdgeStyle {
  readonly color: Role;
  readonly width: number;
  readonly dashes?: string;
  readonly legend?: string;
}

const nodeStyles = new Map<string, NodeStyle>([
  ["loop", { hue: "blue", fill: "loop", legend: "loop" }],
  ["header", { hue: "blue" }],
  ["entry", { hue: "teal" }],
  ["trap", { hue: "orange", legend: "ends in a trap" }],
  ["dead", { dashes: "4 3", faded: true, legend: "not reached" }],
  ["branch", { hue: "purple", fill: "branch", legend: "op with regions" }],
  ["region", { dashes: "4 3", fill: "paper", legend: "region" }],

  ["plan-block", { fill: "paper" }],
  ["replicate-region", { hue: "orange", fill: "replicate", dashes: "6 3", legend: "replicate region" }],
  ["wide", { hue: "blue", legend: "on vectors" }],
  ["scalar", { legend: "on one scalar" }],
  ["per-lane", { hue: "orange", legend: "lane by lane" }],
  ["phi", { hue: "purple", legend: "phi" }],
  ["live-ins", { hue: "teal" }],
  ["wrapped", { dashes: "4 3", legend: "as in the input" }],

  ["shared", { legend: "in both plans" }],
  ["differs", { hue: "orange", legend: "only in this plan" }],

  ["applied", { hue: "blue" }],
  ["refused", { hue: "orange" }],
  ["superseded", { dashes: "4 3" }],
  ["type", { hue: "teal" }],
  ["poison", { hue: "orange" }],
]);

const edgeStyles = new Map<string, EdgeStyle>([
  ["flow", { color: "line", width: 1.4, legend: "control flow" }],
  ["back", { color: "blue", width: 1.8, dashes: "7 4", legend: "back edge" }],
  ["dead", { color: "line", width: 1, dashes: "2 4", legend: "never taken" }],
  ["dominator", { color: "teal", width: 1.6, dashes: "2 3", legend: "immediately dominates" }],
  ["successor", { color: "border", width: 3, legend: "control flow" }],
  ["operand", { color: "line", width: 1.1, legend: "operand" }],
  ["mask", { color: "orange", width: 1.5, dashes: "2 3", legend: "mask" }],
  ["carried", { color: "purple", width: 1.5, dashes: "7 4", legend: "loop-carried" }],
  ["holds", { color: "purple", width: 1.4, dashes: "8 3", legend: "holds a region" }],
  ["step", { color: "blue", width: 1.8 }],
]);

export function nodeStyle(kind: string): NodeStyle {
  return nodeStyles.get(kind) ?? {};
}

/** The colour behind a node's title. */
export function bandOf({ kind, heat }: { kind: string; heat?: Heat }): Role {
  return heat?.fill ?? tint(nodeStyle(kind).hue);
}

/** Heat gives an edge its colour and width, and leaves it the dashes of its kind. */
export function edgeStyle(kind: string, heat?: Heat): EdgeStyle {
  const style = edgeStyles.get(kind) ?? { color: "line", width: 1.4 };
  return heat ? { ...style, color: heat.color, width: heat.width } : style;
}

export const factMeanings = { S: "single scalar", F: "only first lane used", U: "only scalars used" } as const;
