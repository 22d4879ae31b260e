/** Sizes above which Lanebook refuses at once, so that nothing runs out of stack, memory or patience. */
import { fail } from "./diagnostics.js";
import type { Location } from "./location.js";

export const limits = {
  sourceSize: { most: 64 * 2 ** 20, of: "characters of source" },
  nestingDepth: { most: 256, of: "levels of nesting" },
  unrollGrowth: { most: 20_000, of: "ops from unrolling one loop or vector" },
  vectorSize: { most: 2 ** 16, of: "lanes in one vector" },
  spelledElements: { most: 2 ** 24, of: "elements that are spelled out one by one" },
  arraySize: { most: 2 ** 30, of: "bytes in one array" },
  outputSize: { most: 8 * 2 ** 20, of: "characters of output" },
  graphSize: { most: 10_000, of: "nodes in one graph" },
} as const;

export const spellBytes = (count: number | bigint): string => `${count.toLocaleString("en")} bytes`;

export function checkLimit(name: keyof typeof limits, amount: number, location: Location): void {
  const { most, of } = limits[name];
  if (amount > most) fail(location, `this is over the limit of ${most.toLocaleString("en")} ${of}`);
}
