/** LLVM IR as text, to and from Lanebook's IR. */
import "../../dialects/index.js";

export { printLlvm, printLlvmLines } from "./print/module.js";
export { parseLlvm } from "./read/module.js";
