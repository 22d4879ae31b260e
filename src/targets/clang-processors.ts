/** What the user's clang knows of processors, and the flags by which it is told of one. */

import type { Processor } from "../host/host.js";
import { host } from "../host/index.js";
import { unknownLocation } from "../ir/location.js";
import { architectureOf, isForeign } from "./index.js";
import type { Target } from "./target.js";

const askClang = async (args: readonly string[]): Promise<string> =>
  (await host.clang("Naming a processor", unknownLocation).run(args, "")).stderr;

/** A target with no `march` leaves the processor to the attributes of each function. */
export function machineFlags({ triple, march, cpuName }: Pick<Target, "triple" | "march" | "cpuName">): string[] {
  const byName = architectureOf(triple) === "x86_64" ? `-march=${cpuName}` : `-mcpu=${cpuName}`;
  return [`--target=${triple}`, ...(cpuName ? [byName] : march ? [`-march=${march}`] : [])];
}

export async function processorNames(triple: string): Promise<string[]> {
  const listing = await askClang([`--target=${triple}`, "--print-supported-cpus"]);
  return Array.from(listing.matchAll(/^\t(\S+)$/gm), ([, name]) => name);
}

/** Undefined for one of the names that are only for 32-bit code, or only for tuning. */
export async function processorNamed(triple: string, cpuName: string): Promise<Processor | undefined> {
  const flags = [...machineFlags({ triple, cpuName }), "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"];
  const { succeeded, stdout } = await host.clang("Naming a processor", unknownLocation).run(flags, "void f(void) {}");
  const features = new Set(stdout.match(/(?<=[",]\+)[\w.-]+/g));
  return succeeded ? { architecture: architectureOf(triple), model: cpuName, features } : undefined;
}

/** Debian's packages with the headers and libraries of another architecture. */
export function sysrootPackages(triple: string, hasCxx = false): string {
  const architecture = architectureOf(triple);
  const name = { aarch64: "arm64", x86_64: "amd64" }[architecture] ?? architecture;
  return `libc6-dev-${name}-cross ${hasCxx ? "libstdc++" : "libgcc"}-12-dev-${name}-cross`;
}

/** The triple that the flags name, if it is of another machine than this. */
export function foreignTripleIn(flags: readonly string[] = []): string | undefined {
  const triple = flags.findLast((flag) => flag.startsWith("--target="))?.slice("--target=".length);
  return triple && isForeign(triple) ? triple : undefined;
}
