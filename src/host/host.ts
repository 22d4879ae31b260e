/** All that Lanebook asks of the machine that it runs on. Nothing else in `src` knows that this is Node. */
import type { Location } from "../ir/location.js";

export interface ClangRun {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export interface ClangRunOptions {
  /** What the error points at if clang runs out of time. */
  readonly location?: Location;
  /** For clang's temporary files, which it cannot remove when it is killed. */
  readonly folder?: string;
  /** Where it runs. */
  readonly directory?: string;
}

export interface Clang {
  /** The major version of its LLVM. */
  readonly llvm: number;
  run(args: readonly string[], input: string, options?: ClangRunOptions): Promise<ClangRun>;
}

export type ToolName = "rustc" | "mlir-opt" | "opt" | "llvm-mca" | "c++filt";

/** A C compiler to compare with. */
export interface Compiler extends Pick<Clang, "run"> {
  /** As the user wrote it. */
  readonly name: string;
  readonly family: "clang" | "gcc";
  /** The first line of its `--version`. */
  readonly version: string;
}

export interface Cache {
  /** Such as `L1`. */
  readonly name: string;
  readonly bytes: number;
}

export interface Processor {
  /** As the first part of a target triple spells it. */
  readonly architecture: string;
  readonly model: string;
  readonly features: ReadonlySet<string>;
}

export interface Files {
  /** Undefined for what is no file. */
  textAt(path: string): string | undefined;
  read(path: string): Promise<Uint8Array>;
  readNow(path: string): Uint8Array;
  sizeOf(path: string): number;
  /** The names in a folder, with a slash behind each that is a folder. Empty where there is none to read. */
  list(folder: string): string[];
  write(path: string, text: string): Promise<void>;
  folderOf(path: string): string;
  nameOf(path: string): string;
  join(folder: string, name: string): string;
  /** The absolute path that these lead to, one after the other, from the working directory. */
  resolve(...paths: string[]): string;
  /** Absolute, and with links followed where the file exists. */
  realPath(path: string): string;
  /** From the working directory. */
  relative(path: string): string;
  /** The folder goes away afterwards, even if the process is killed. */
  inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T>;
}

/** What it takes to run machine code in this process. */
export interface NativeCalls {
  readonly koffi: typeof import("koffi")["default"];
  readonly signals: Readonly<Record<"SIGSEGV" | "SIGBUS" | "SIGFPE" | "SIGABRT", number>>;
}

/** A program that runs under an emulator, and reads and writes its descriptors 3 and 4. */
export interface Guest {
  send(bytes: Uint8Array): void;
  /** Waits until it has filled them. False if it has ended. */
  receive(bytes: Uint8Array): boolean;
  /** Gives the start of what the emulator itself has printed. */
  end(): string;
}

export interface Emulator {
  readonly has: Readonly<Record<"qemu" | "linker" | "sysroot", boolean>>;
  /** `folder` takes the pipes. */
  start(args: readonly string[], folder: string): Guest;
}

/** What runs Lanebook: a version of Node, or a browser with its version. */
export type Engine = { readonly platform: string } & (
  | { readonly node: string; readonly browser?: undefined }
  | { readonly node?: undefined; readonly browser: string }
);

/** Marks what a notebook needs of this machine, for a page that reruns it without: see `carried.ts`. */
export interface Carry {
  file(path: string): void;
  /** What an outside program makes of a source. `question` is all that it is told, and the answer is plain data. */
  answer<Answer>(question: readonly string[], ask: () => Promise<Answer>): Promise<Answer>;
}

export interface Host {
  readonly isMacOS: boolean;
  readonly files: Files;
  readonly carry: Carry;
  readonly engine: Engine;
  /** The step of `performance.now()` in nanoseconds, where it is coarsened on purpose, and otherwise 0. */
  clockTick(): number;
  /** Of the environment. */
  variable(name: string): string | undefined;
  processor(): Processor;
  /** Where this user's measured costs are kept. */
  calibrationPath(): string;
  /** Those for data, the smallest first. None where the system does not say. */
  caches(): readonly Cache[];
  /** Undefined where there is no clang to use. */
  clangPath(): string | undefined;
  /** Or an error that says what to install. `purpose` is what needs it, such as "Compiling C". */
  clang(purpose: string, location: Location): Clang;
  /** Another program of the user's, or an error that says what to install. */
  tool(name: ToolName, purpose: string, location: Location): Pick<Clang, "run">;
  /** A clang or gcc by its name or path, or an error that says what to install. `clang` is the one that Lanebook uses. */
  compiler(name: string, location: Location): Compiler;
  /** For programs of another architecture. */
  emulator(triple: string): Emulator;
  nativeCalls(): Promise<NativeCalls>;
  /** Whether the engine optimizes each wasm function before its first call, and not after some hundred. */
  optimizeWasmAtOnce(isOn: boolean): void;
  /** To standard output, and to standard error. */
  write(text: string): void;
  writeError(text: string): void;
}
