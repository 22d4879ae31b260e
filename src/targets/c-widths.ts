/** The bits of the C types that differ from one target to the next. */
import type { Operation } from "../ir/operation.js";
import { dataLayoutOf } from "./data-layout.js";

export interface CWidths {
  readonly long: number;
  /** Of `size_t`, `ptrdiff_t` and pointers. */
  readonly size: number;
}

export const WIDTHS_OF_HOST: CWidths = { long: 64, size: 64 };

export const tripleOf = (module: Operation): string => module.text("llvm.target_triple") ?? "";

/** Cygwin counts as Unix. */
export const isForWindows = (module: Operation): boolean => /windows(?!-cygnus)|win32|mingw/.test(tripleOf(module));

/** A `long` is as wide as a pointer, but on Windows and on 16-bit machines it has 32 bits. */
export function cWidthsOf(module: Operation): CWidths {
  const size = dataLayoutOf(module).pointerBits();
  return { long: isForWindows(module) ? 32 : Math.max(size, 32), size };
}
