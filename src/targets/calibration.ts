/** The costs that `lanebook calibrate` has measured and stored, one table for each processor that shares the file. */

import { host } from "../host/index.js";
import { fail } from "../ir/diagnostics.js";
import type { Cpu, MachineCosts, Target } from "./target.js";

export type MeasuredCosts = Pick<Cpu, "origin" | "costs" | "latencies" | "machine">;
export type CalibrationFile = Record<string, MeasuredCosts | undefined>;

export const calibrationKey = ({ name }: Target): string => `${name} on ${host.processor().model.trim()}`;

const isCycles = (value: unknown): boolean => typeof value === "number" && Number.isFinite(value) && value >= 0;

/** No instruction takes so many cycles, and no window holds so many. The simulation would step through them all. */
const IMPLAUSIBLE = 10_000;

/** No built-in table completes it, so it must be whole. */
function isMachine({ instructions, window, caches, surprises }: MachineCosts): boolean {
  const forms = Object.values(instructions).flatMap((widths) => Object.values(widths));
  const small = [
    window,
    ...forms.flatMap(({ cycles, latency }) => [cycles, latency]),
    ...caches.flatMap(({ readLine, writtenLine }) => [readLine, writtenLine]),
    ...surprises.map(({ cycles }) => cycles),
  ];
  const sizes = [...caches.map(({ bytes }) => bytes), ...surprises.map(({ count }) => count)];
  return (
    caches.length > 0 &&
    small.every((value) => isCycles(value) && value < IMPLAUSIBLE) &&
    sizes.every((size) => Number.isInteger(size) && size > 0)
  );
}

function isTable({ origin, costs, latencies, machine }: MeasuredCosts): boolean {
  const hasCycles = [costs, latencies].every((part) => Object.values(part).every(isCycles));
  return typeof origin === "string" && hasCycles && (machine === undefined || isMachine(machine));
}

export function readCalibrations(): CalibrationFile {
  const path = host.calibrationPath();
  const text = host.files.textAt(path) ?? "{}";
  try {
    const file: Record<string, MeasuredCosts> = JSON.parse(text);
    if (Object.getPrototypeOf(file) === Object.prototype && Object.values(file).every(isTable)) return file;
  } catch {
    // Reported below, like a table with a wrong entry.
  }
  const problem = "this is no table of costs; delete it, or run lanebook calibrate again";
  return fail({ source: { name: path, text }, line: 0, column: 0 }, problem);
}

/** The target of this machine, with its measured costs where there are any. A later release may have more of them. */
export function calibrated(target: Target): Target {
  const measured = readCalibrations()[calibrationKey(target)];
  if (!measured) return target;
  const { costs, latencies } = target.cpu;
  const merged = { costs: { ...costs, ...measured.costs }, latencies: { ...latencies, ...measured.latencies } };
  return { ...target, cpu: { ...target.cpu, ...merged, origin: measured.origin, machine: measured.machine } };
}
