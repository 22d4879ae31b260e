import type { Operation } from "../../ir/operation.js";
import type { PassOptions } from "../pass.js";

export type Language = "c" | "llvm" | "mlir";

export interface Setting {
  readonly language: Language;
  readonly options: PassOptions;
}

interface Advised {
  /** What to tell the user. `names` are what the change was made to. It states any promise that the change makes. */
  advice(names: readonly string[], language: Language): string;
}

/** A change to a signature. It is made on the input as it was read, since it also steers inlining. */
export interface DeclarationChange extends Advised {
  /** Each is tried on its own. `home` is the loop's function as it was read, and `loop` is as the vectorizer sees it. */
  edits(home: Operation, loop: Operation): DeclarationEdit[];
}

export interface DeclarationEdit {
  readonly name: string;
  /** Equal for equal edits. */
  readonly key: string;
  /** The function to edit. */
  readonly symbol: string;
  apply(fn: Operation): void;
}

/** A change within a loop, made just in front of the loop transforms. */
export interface LoopChange extends Advised {
  /** Gives the names for the advice, or none if there was nothing to change. */
  apply(loop: Operation, setting: Setting): string[];
}
