/** Asks llvm-mca how a loop of machine code would run on this processor or another, with all its data in the first cache. */

import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import type { Target } from "../../targets/target.js";
import { instructionsOf, type MachineLoop } from "./assembly.js";

export interface Simulation {
  /** For each trip. */
  readonly cycles: number;
  /** For each port or unit that the loop uses, the cycles that it is busy in a trip. The busiest comes first. */
  readonly ports: readonly { readonly name: string; readonly cycles: number }[];
}

/** The parts of `llvm-mca -json` that we read. */
interface Report {
  readonly CodeRegions: readonly {
    readonly Instructions: readonly string[];
    readonly SummaryView: { readonly TotalCycles: number; readonly Iterations: number };
    readonly ResourcePressureView: {
      readonly ResourcePressureInfo: readonly {
        InstructionIndex: number;
        ResourceIndex: number;
        ResourceUsage: number;
      }[];
    };
  }[];
  readonly TargetInfo: { readonly CPUName: string; readonly Resources: readonly string[] };
}

/** So many that filling and draining the pipeline does not count. */
const TRIPS = 1000;

/** llvm-mca writes the number of a unit as a raw byte. */
const portName = (written: string): string => written.replace(/\p{Cc}/gu, (unit) => String(unit.charCodeAt(0)));

export async function simulate(
  loops: readonly MachineLoop[],
  location: Location,
  machine?: Target,
): Promise<{ cpu: string; loops: Simulation[] }> {
  const mca = host.tool("llvm-mca", "Estimating the cycles of machine code", location);
  const regions = loops.map((loop) =>
    ["# LLVM-MCA-BEGIN", ...instructionsOf(loop).map(({ text }) => text), "# LLVM-MCA-END\n"].join("\n"),
  );
  const { succeeded, stdout, stderr } = await mca.run(
    [
      "-json",
      ...(machine
        ? [`-mtriple=${machine.triple}`, `-mcpu=${machine.cpuName ?? machine.typicalCpu}`]
        : ["-mcpu=native"]),
      `-iterations=${TRIPS}`,
    ],
    regions.join(""),
  );
  if (!succeeded) fail(location, `llvm-mca failed: ${stderr.trim().split("\n")[0]}`);
  const { CodeRegions, TargetInfo }: Report = JSON.parse(stdout);
  const simulations = CodeRegions.map(({ Instructions, SummaryView, ResourcePressureView }) => ({
    cycles: SummaryView.TotalCycles / SummaryView.Iterations,
    // The sums stand after the last instruction.
    ports: ResourcePressureView.ResourcePressureInfo.filter((use) => use.InstructionIndex === Instructions.length)
      .map((use) => ({ name: portName(TargetInfo.Resources[use.ResourceIndex]), cycles: use.ResourceUsage }))
      .sort((a, b) => b.cycles - a.cycles),
  }));
  return { cpu: TargetInfo.CPUName, loops: simulations };
}
