/** The names that the functions of C++ and Rust have in their source. */

import { SOURCE_NAME } from "../../dialects/llvm/functions.js";
import { runTranslator } from "../../host/translators.js";
import { stringAttr } from "../../ir/attributes.js";
import type { Location } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { symbolName } from "../../ir/symbols.js";

const MANGLED = /^_[ZR]/;
/** Rust tells crates and their versions apart by hashes. */
const HASH = /::h[0-9a-f]{16}$|(?<=\w)\[[0-9a-f]{1,16}\](?=::)/g;

/** One name for each symbol. */
export async function demangle(symbols: readonly string[], location: Location): Promise<string[]> {
  if (!symbols.some((symbol) => MANGLED.test(symbol))) return [...symbols];
  const purpose = "Naming the functions of C++ and Rust";
  const { stdout } = await runTranslator("c++filt", purpose, location, ["-n"], symbols.join("\n"));
  const names = stdout.split("\n");
  return symbols.map((symbol, position) => names[position]?.replace(HASH, "") || symbol);
}

export async function addDemangledNames(module: Operation): Promise<void> {
  const functions = module.body.ops().filter((op) => op.has("function") && MANGLED.test(symbolName(op)));
  const names = await demangle(functions.map(symbolName), module.location);
  for (const [position, fn] of functions.entries()) fn.attributes.set(SOURCE_NAME, stringAttr(names[position]));
}
