/** The costs that `lanebook calibrate` has measured and stored, one table for each processor that shares the file. */

import { host } from "../host/index.js";
import { fail } from "../ir/diagnostics.js";
import type { Cpu, Target } from "./target.js";

export type MeasuredCosts = Pick<Cpu, "origin" | "costs" | "latencies">;
export type CalibrationFile = Record<string, MeasuredCosts | undefined>;

export const calibrationKey = ({ name }: Target): string => `${name} on ${host.processor().model.trim()}`;

export function readCalibrations(): CalibrationFile {
  const path = host.calibrationPath();
  const text = host.files.textAt(path) ?? "{}";
  const isCycles = (value: unknown): boolean => typeof value === "number" && Number.isFinite(value) && value >= 0;
  const isTable = ({ origin, costs, latencies }: MeasuredCosts): boolean =>
    typeof origin === "string" && [costs, latencies].every((part) => Object.values(part).every(isCycles));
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
  return { ...target, cpu: { ...target.cpu, ...merged, origin: measured.origin } };
}
