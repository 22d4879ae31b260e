/** The functions that print, from C and from MLIR's runner, and where their bytes go. */
import { StringDecoder } from "node:string_decoder";
import type { RunOptions } from "../program.js";
import { formatPrintf, type PrintfArguments } from "./printf.js";

/** Each gives the bytes that a call prints, one character per byte. One that returns a value returns their count. */
export const printFunctions: ReadonlyMap<string, (args: PrintfArguments) => string> = new Map([
  ["printf", (args: PrintfArguments) => formatPrintf(args.string(Infinity), args)],
  ...Object.entries({
    puts: "%s\n",
    putchar: "%c",
    printI64: "%lld",
    printU64: "%llu",
    printF32: "%g",
    printF64: "%g",
    printString: "%s",
    printOpen: "( ",
    printClose: " )",
    printComma: ", ",
    printNewline: "\n",
  }).map(([name, format]) => [name, (args: PrintfArguments) => formatPrintf(format, args)] as const),
]);

/** Takes bytes, one character each, and passes text on. A UTF-8 sequence may be split over several calls. */
export function byteWriter({ write }: RunOptions): (bytes: string) => void {
  const decoder = new StringDecoder();
  return (bytes) => write?.(decoder.write(Buffer.from(bytes, "latin1")));
}
