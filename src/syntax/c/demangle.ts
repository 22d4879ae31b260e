/** The names that the functions of C++ and Rust have in their source. */

import { SOURCE_NAME } from "../../dialects/llvm/functions.js";
import { host } from "../../host/index.js";
import { stringAttr } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { symbolName } from "../../ir/symbols.js";

const MANGLED = /^_[ZR]/;
/** Rust tells crates and their versions apart by hashes. */
const HASH = /::h[0-9a-f]{16}$|(?<=\w)\[[0-9a-f]{1,16}\](?=::)/g;

export async function addDemangledNames(module: Operation): Promise<void> {
  const functions = module.body.ops().filter((op) => op.has("function") && MANGLED.test(symbolName(op)));
  if (functions.length === 0) return;
  const demangler = host.tool("c++filt", "Naming the functions of C++ and Rust", module.location);
  const { stdout } = await demangler.run(["-n"], functions.map(symbolName).join("\n"));
  for (const [position, name] of stdout.trim().split("\n").entries())
    if (name) functions[position].attributes.set(SOURCE_NAME, stringAttr(name.replace(HASH, "")));
}
