/** `lanebook calibrate` */

import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { host } from "../../src/host/index.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { type CalibrationFile, calibrationKey, readCalibrations } from "../../src/targets/calibration.js";
import { builtInHostTarget } from "../../src/targets/index.js";
import { calibrate as measure } from "../calibration/index.js";

/** A file that cannot be read is the one thing that this command replaces. */
function otherTables(): CalibrationFile {
  try {
    return readCalibrations();
  } catch (error) {
    if (error instanceof DiagnosticError) return {};
    throw error;
  }
}

export async function calibrate(): Promise<void> {
  const target = builtInHostTarget();
  const path = host.calibrationPath();
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, JSON.stringify(otherTables(), undefined, 2));

  const { cpu, measurements, errors } = await measure(target, (step) => console.error(step));
  const [today] = new Date().toISOString().split("T");
  const { costs, latencies, machine } = cpu;
  const table = { origin: `measured on this machine on ${today}`, costs, latencies, machine };
  await writeFile(path, `${JSON.stringify({ ...otherTables(), [calibrationKey(target)]: table }, undefined, 2)}\n`);
  console.log(
    `The costs for ${calibrationKey(target)} are in ${path}. Native code now uses them; delete the file to go back.`,
  );
  console.log(
    `Over ${measurements} measurements, an estimate is typically off by ${errors.measured.toFixed(2)}x, against ${errors.builtIn.toFixed(2)}x with the built-in costs.`,
  );
}
