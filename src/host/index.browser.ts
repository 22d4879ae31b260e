/** The host in a page or a worker. It runs no program, and its only files are those that the page carries. */
import { basename, dirname, join, relative, resolve } from "pathe";
import { fail } from "../ir/diagnostics.js";
import type { Location } from "../ir/location.js";
import { type Carried, keyOf } from "./carried.js";
import type { Files, Host } from "./host.js";

let carried: Carried = { folder: "/", files: {}, answers: {} };

export function useCarried(given: Carried): void {
  carried = given;
}

const absolute = (...paths: string[]): string => resolve(carried.folder, ...paths);

function bytesAt(path: string): Uint8Array {
  const bytes = carried.files[absolute(path)];
  if (!bytes) throw Object.assign(new Error("this page does not hold that file"), { code: "ENOENT" });
  return bytes;
}

function unavailable(): never {
  throw new Error("internal error: a browser has no programs to make files for");
}

const files: Files = {
  textAt: (path) => (absolute(path) in carried.files ? new TextDecoder().decode(bytesAt(path)) : undefined),
  read: async (path) => bytesAt(path),
  readNow: bytesAt,
  sizeOf: (path) => bytesAt(path).length,
  list(folder) {
    const paths = Object.keys(carried.files).map((path) => relative(absolute(folder), path));
    return [...new Set(paths.filter((path) => !path.startsWith("../")).map((path) => path.replace(/\/.*/s, "/")))];
  },
  write: unavailable,
  folderOf: dirname,
  nameOf: basename,
  join,
  resolve: absolute,
  realPath: absolute,
  relative: (path) => relative(carried.folder, absolute(path)),
  inTemporaryFolder: (work) => work("/tmp"),
};

const TRANSLATING = /^Compiling|linalg/;

function refuse(purpose: string, program: string, location: Location): never {
  const remedy = `download the notebook, and run it where Lanebook and ${program} are installed`;
  const advice = TRANSLATING.test(purpose)
    ? `This page holds the translation only for the text and flags that its author used. Undo your edit, or ${remedy}.`
    : `For that, ${remedy}.`;
  return fail(location, `${purpose} needs ${program}, which a browser lacks. ${advice}`);
}

/** The least step of the clock. A browser may add jitter, so it takes several. */
function measureTick(): number {
  const steps = Array.from({ length: 5 }, () => {
    const start = performance.now();
    let now = start;
    while (now === start) now = performance.now();
    return now - start;
  });
  return 1e6 * Math.min(...steps);
}

let tick: number | undefined;

/** Most browsers name others too, and their own name is the first of these that they have. */
const BROWSERS = { Firefox: "Firefox", Edge: "Edg", Opera: "OPR", Chrome: "Chrome", Safari: "Version" };

function browserName(): string {
  const names = Object.entries(BROWSERS).flatMap(([name, token]) => {
    const version = new RegExp(`${token}/(\\d+)`).exec(navigator.userAgent)?.[1];
    return version ? `${name} ${version}` : [];
  });
  return names.at(0) ?? "an unknown browser";
}

export const host: Host = {
  isMacOS: false,
  files,
  carry: {
    file() {},
    answer: async <Answer>(question: readonly string[], ask: () => Promise<Answer>) =>
      (carried.answers[keyOf(question)] as Answer | undefined) ?? ask(),
  },
  engine: { platform: navigator.platform, browser: browserName() },
  clockTick: () => (tick ??= measureTick()),
  variable: () => undefined,
  processor: () => ({
    architecture: "wasm32",
    model: "a processor that the browser does not name",
    features: new Set(),
  }),
  calibrationPath: () => "",
  caches: () => [],
  clangPath: () => undefined,
  clang: (purpose, location) => refuse(purpose, "clang", location),
  tool: (name, purpose, location) => refuse(purpose, name, location),
  compiler: (name, location) => refuse("Machine code", name, location),
  emulator: () => ({ has: { qemu: false, linker: false, sysroot: false }, start: unavailable }),
  nativeCalls: unavailable,
  optimizeWasmAtOnce() {},
  write() {},
  writeError() {},
};
