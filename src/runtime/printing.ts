/** The functions that print, from C and from MLIR's runner, and where their bytes go. */

import { required } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { unpackBytes, utf8Decoder } from "../ir/text.js";
import { type CWidths, cWidthsOf } from "../targets/c-widths.js";
import { formatPrintf, type PrintfArguments } from "./printf.js";
import type { RunOptions } from "./program.js";

export const [STDOUT, STDERR] = [1, 2];

export interface PrintArguments extends PrintfArguments {
  /** Takes a pointer, and gives a reader of the bytes there. */
  buffer(): (count: number) => string;
}

/** `bytes` has one character per byte. */
interface Printed {
  readonly bytes: string;
  /** By its file descriptor. */
  readonly stream?: number;
}

type PrintFunction = (args: PrintArguments, widths: CWidths) => Printed;

const printf: PrintFunction = (args, widths) => ({ bytes: formatPrintf(args.string(Infinity), args, widths) });

const printfTo: PrintFunction = (args, widths) => ({ stream: Number(args.integer()), ...printf(args, widths) });

const formats = {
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
};

export const printFunctions: ReadonlyMap<string, PrintFunction> = new Map([
  ["printf", printf],
  ...Object.entries(formats).map(([name, format]): [string, PrintFunction] => [
    name,
    (args) => ({ bytes: formatPrintf(format, args) }),
  ]),
]);

/** What the streams of Lanebook's C library are built on. There, a `FILE *` is a file descriptor. */
const streamFunctions = new Map<string, PrintFunction>([
  ["lanebook.fprintf", printfTo],
  ["lanebook.dprintf", printfTo],
  ["lanebook.write", (args) => ({ stream: Number(args.integer()), bytes: args.buffer()(Number(args.integer())) })],
]);

export const isPrintFunction = (name: string): boolean => printFunctions.has(name) || streamFunctions.has(name);

/** Takes bytes, one character each, and passes text on. A UTF-8 sequence may be split over several calls. */
export function byteWriter({ write, writeError = write }: RunOptions): (bytes: string, stream?: number) => void {
  const [output, errors] = [utf8Decoder(), utf8Decoder()];
  return (bytes, stream = STDOUT) => {
    const [take, decoder] = stream === STDERR ? [writeError, errors] : [write, output];
    take?.(decoder.decode(unpackBytes(bytes), { stream: true }));
  };
}

/** Makes a call of a function that prints, and gives what that returns: mostly the count of its bytes. */
export type Printer = (name: string, args: PrintArguments) => number;

export function createPrinter(module: Operation, write: ReturnType<typeof byteWriter>): Printer {
  const widths = cWidthsOf(module);
  return (name, args) => {
    const print = required(printFunctions.get(name) ?? streamFunctions.get(name), "print function");
    const { bytes, stream = STDOUT } = print(args, widths);
    if (stream !== STDOUT && stream !== STDERR) return -1;
    write(bytes, stream);
    return name === "putchar" ? bytes.charCodeAt(0) : bytes.length;
  };
}
