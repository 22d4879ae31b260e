/** The costs that `lanebook calibrate` has measured and stored, one table for each processor that shares the file. */

import { host } from "../host/index.js";
import { fail } from "../ir/diagnostics.js";
import type { Cpu, Target, TimedCosts } from "./target.js";

export type MeasuredCosts = Pick<Cpu, "origin" | "costs" | "latencies" | "timed">;
export type CalibrationFile = Record<string, MeasuredCosts | undefined>;

export const calibrationKey = ({ name }: Target): string => `${name} on ${host.processor().model.trim()}`;

/** No built-in table has these entries, so a file must give them all. */
function isWhole(machine: TimedCosts["machine"]): boolean {
  const { overlap, firstCacheBytes, touchedByte, writtenByte, splitLoadByte, splitStoreByte } = machine;
  const perByte = [touchedByte, writtenByte, splitLoadByte, splitStoreByte];
  return overlap > 0 && firstCacheBytes > 0 && perByte.every((cycles) => cycles !== undefined);
}

export function readCalibrations(): CalibrationFile {
  const path = host.calibrationPath();
  const text = host.files.textAt(path) ?? "{}";
  const isCycles = (value: unknown): boolean => typeof value === "number" && Number.isFinite(value) && value >= 0;
  const isTable = ({ origin, costs, latencies, timed }: MeasuredCosts): boolean => {
    const parts = [costs, latencies, ...(timed ? [timed.costs, timed.latencies, timed.machine] : [])];
    if (timed && !isWhole(timed.machine)) return false;
    return typeof origin === "string" && parts.every((part) => Object.values(part).every(isCycles));
  };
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
  const { cpu } = target;
  const completed = ({ costs, latencies }: Pick<Cpu, "costs" | "latencies">): Pick<Cpu, "costs" | "latencies"> => ({
    costs: { ...cpu.costs, ...costs },
    latencies: { ...cpu.latencies, ...latencies },
  });
  const timed = measured.timed && { ...completed(measured.timed), machine: measured.timed.machine };
  return { ...target, cpu: { ...cpu, ...completed(measured), origin: measured.origin, timed } };
}
