/** All that a session remembers. It is text, so it crosses to a new executor after any crash. */

import type { Language } from "../../src/api/languages.js";
import type { Source } from "../../src/ir/location.js";
import type { BackendName } from "../../src/runtime/program.js";

export interface DefinedSymbol {
  readonly name: string;
  /** Of a function of C++ or Rust. */
  readonly sourceName?: string;
  readonly isFunction: boolean;
  /** The line of source that introduces it, and where that is. */
  readonly description: string;
  /** Whether it is a constructor or a destructor, or lists some. */
  readonly runsUncalled?: boolean;
  /** In MLIR, for LLVM IR that uses the symbol without declaring it. */
  readonly declaration?: string;
}

/** A run of `opt` or `mlir-opt`, with all that it takes to repeat it. */
export interface ToolRun {
  readonly tool: "opt" | "mlir-opt";
  readonly pipeline: readonly string[];
  /** The function that it was about, by the name that it has in the input and in the result. */
  readonly name: string;
  readonly input: string;
}

/** The code of one cell or file. */
export interface Unit {
  readonly source: Source;
  readonly language: Language;
  /** Those that no later unit has replaced. A unit with none is forgotten. */
  readonly symbols: readonly DefinedSymbol[];
  /** What made the text, if the user did not write it. */
  readonly origin?: ToolRun;
}

/** A part of one line of a cell. */
export interface Fragment {
  readonly cell: string;
  readonly line: number;
  /** The whole line. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export interface Binding {
  readonly name: string;
  readonly recipe: Fragment;
}

export interface SessionState {
  readonly units: readonly Unit[];
  readonly bindings: readonly Binding[];
  /** Unset until `%backend` chooses. */
  readonly backend?: BackendName;
  /** Whether that is wasm only because native code was asked of a browser. */
  readonly lacksNative?: boolean;
  /** Pass names; unset for the default pipeline. */
  readonly pipeline?: readonly string[];
  /** The folder whose `compile_commands.json` gives `%load` its flags. */
  readonly project?: string;
  /** The latest VPlan dump that was pasted or loaded. */
  readonly plans?: Source;
}

export const emptyState: SessionState = { units: [], bindings: [] };

export function withUnit(state: SessionState, unit: Unit): SessionState {
  const replaced = new Set(unit.symbols.map(({ name }) => name));
  const earlier = state.units.map((old) => ({
    ...old,
    symbols: old.symbols.filter(({ name }) => !replaced.has(name)),
  }));
  return { ...state, units: [...earlier, unit].filter(({ symbols }) => symbols.length > 0) };
}

export function withBinding(state: SessionState, binding: Binding): SessionState {
  return { ...state, bindings: [...state.bindings.filter(({ name }) => name !== binding.name), binding] };
}

export function definedSymbols(state: SessionState): DefinedSymbol[] {
  return state.units.flatMap((unit) => unit.symbols);
}

export function fragmentText({ text, start, end }: Fragment): string {
  return text.slice(start, end);
}
