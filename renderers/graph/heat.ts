/**
 * How hot each part of a counted graph is: one of five levels, by its count as a share of the hottest block's.
 * With a hottest block of 28,000 runs, the levels start above 0, 28, 280, 2,800 and 14,000.
 */
import { max } from "d3";
import { formatCount } from "../format.js";
import type { GraphLayout } from "../payloads/graph.js";
import type { Role } from "../theme.js";

export interface Heat {
  /** The share of the hottest block's runs that it starts above. */
  readonly above: number;
  readonly fill: Role;
  /** Of an edge. */
  readonly color: Role;
  readonly width: number;
}

/** The hottest first. */
export const heatLevels: readonly Heat[] = [
  { above: 0.5, fill: "heat4", color: "red", width: 4.5 },
  { above: 0.1, fill: "heat3", color: "orange", width: 3.2 },
  { above: 0.01, fill: "heat2", color: "orange", width: 2.2 },
  { above: 0.001, fill: "heat1", color: "line", width: 1.6 },
  { above: 0, fill: "heat0", color: "line", width: 1.1 },
];

export const formatRuns = (runs: number): string => `${formatCount(runs)}×`;

/** What did not run, or was not counted, has no heat. */
export function heatScale({ nodes }: GraphLayout): (runs: number | undefined) => Heat | undefined {
  const hottest = max(nodes, (node) => node.runs) ?? 0;
  return (runs = 0) => heatLevels.find(({ above }) => runs > above * hottest);
}
