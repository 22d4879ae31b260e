/** The functions that the interpreter and wasm provide, and the calls that each of them can take. */
import { libraryName } from "../dialects/llvm/linking.js";
import type { Operation } from "../ir/operation.js";
import { signatureOf, symbolName } from "../ir/symbols.js";
import { isInteger, type Type } from "../ir/types.js";
import { libm } from "./libm.js";

/** Parameters, then the result: `i` is an integer, `f` a float and `p` a pointer. */
const signatures = new Map(
  Object.entries({
    "i:p": ["malloc"],
    "ii:p": ["calloc", "aligned_alloc"],
    "pi:p": ["realloc"],
    "p:": ["free", "printString"],
    "ppi:p": ["memcpy", "memmove"],
    "pii:p": ["memset"],
    "ppi:i": ["memcmp", "bcmp"],
    "p:i": ["strlen", "puts", "fflush"],
    "pp:i": ["strcmp"],
    "i:i": ["putchar", "abs", "labs", "llabs"],
    "i:": ["exit", "_exit", "_Exit", "printI64", "printU64"],
    "f:": ["printF32", "printF64", "printFlops"],
    ":": ["abort", "printOpen", "printClose", "printComma", "printNewline"],
    ":f": ["rtclock"],
    "p...:i": ["printf"],
    "ppip:": ["__assert_fail"],
    "pp...:i": ["lanebook.fprintf"],
    "ip...:i": ["lanebook.dprintf"],
    "ipi:i": ["lanebook.write"],
  }).flatMap(([signature, names]) => names.map((name) => [name, signature] as const)),
);

function signatureNamed(name: string): string | undefined {
  if (!libm.has(name)) return signatures.get(name);
  if (/^(ldexp|scalbn)/.test(name)) return "fi:f";
  return /^(atan2|copysign|fdim|fmax|fmin|fmod|hypot|pow|remainder)/.test(name) ? "ff:f" : "f:f";
}

function kindsOf(types: readonly Type[]): string {
  const kindOf = (type: Type): string => {
    if (isInteger(type)) return type.width <= 64 ? "i" : "?";
    if (type.kind === "float") return type.name === "f32" || type.name === "f64" ? "f" : "?";
    return type.kind === "pointer" ? "p" : "?";
  };
  return types.map(kindOf).join("");
}

export const isProvided = (fn: Operation): boolean =>
  fn.has("function") && signatureNamed(libraryName(symbolName(fn))) !== undefined;

/**
 * Why the runtime's function of this name cannot take these arguments, or give these results. A caller may ignore the
 * result, or expect an integer from a function that has none, as old C does.
 */
export function mismatchOf(name: string, inputs: readonly Type[], results: readonly Type[]): string | undefined {
  const signature = signatureNamed(name);
  if (signature === undefined) return undefined;
  const [parameters, result] = signature.split(":");
  const takes = new RegExp(`^${parameters.replace("...", ".*")}$`).test(kindsOf(inputs));
  const gives = ["", result || "i"].includes(kindsOf(results));
  return takes && gives ? undefined : `@${name} has no body, and the runtime's function of that name has another type`;
}

export function declaredMismatch(fn: Operation): string | undefined {
  const { inputs, results } = signatureOf(fn);
  return mismatchOf(libraryName(symbolName(fn)), inputs, results);
}
