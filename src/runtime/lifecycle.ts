/** Starts a program before its first call, and ends it when it is disposed of, with what `lower-startup` left. */
import { FINISH, START } from "../dialects/llvm/startup.js";
import type { Operation } from "../ir/operation.js";
import { symbolTable } from "../ir/symbols.js";

export class Lifecycle {
  private readonly symbols: ReadonlyMap<string, Operation>;
  /** Whether the constructors returned, or what they threw. */
  private started: boolean | { error: unknown } | undefined;
  /** As in C, a program that has crashed runs no destructor. */
  private isSound = false;

  /** `run` calls a function without arguments, and gives false if it calls `exit(0)`. */
  constructor(
    module: Operation,
    private readonly run: (name: string) => boolean,
  ) {
    this.symbols = symbolTable(module);
  }

  /** Gives undefined, without doing `action`, if a constructor has ended the program. */
  during<Result>(action: () => Result): Result | undefined {
    this.isSound = false;
    const result = this.start() ? action() : undefined;
    this.isSound = true;
    return result;
  }

  finish(): void {
    const isDue = this.isSound && this.symbols.has(FINISH);
    this.isSound = false;
    if (isDue) this.run(FINISH);
  }

  private start(): boolean {
    try {
      this.started ??= !this.symbols.has(START) || this.run(START);
    } catch (error) {
      this.started = { error };
    }
    if (typeof this.started === "object") throw this.started.error;
    return this.started;
  }
}
