/** What a linker knows of symbols: which are defined, where they lie, and which names belong to the C library. */

import { type Attribute, arrayAttr, dictionaryAttr, stringAttr } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { hasBody } from "../../ir/symbols.js";
import { words } from "../../ir/text.js";
import { libmOps } from "./equivalents.js";
import { linkageOf, stringsOf } from "./functions.js";

/** On a symbol: the words after it, such as `section ".text"`. */
export const PLACEMENT = "lanebook.placement";
/** On a module: the lines that stand alone, such as `source_filename` and `module asm`. */
export const DIRECTIVES = "lanebook.directives";

export function isDefinition(symbol: Operation): boolean {
  if (symbol.name === "memref.global") return symbol.attributes.has("initial_value");
  if (symbol.name === "llvm.mlir.global") return symbol.attributes.has("value") || hasBody(symbol);
  return !symbol.has("function") || hasBody(symbol);
}

/** Its address is null unless something defines it. */
export function isWeakReference(symbol: Operation): boolean {
  return linkageOf(symbol) === "extern_weak" && !isDefinition(symbol);
}

export function sectionOf(symbol: Operation): string | undefined {
  const written = stringsOf(symbol, PLACEMENT).flatMap((text) => /^section ?"(.*)"$/.exec(text)?.[1] ?? []);
  return written.at(0) ?? symbol.text("section");
}

/** An ELF linker defines `__start_NAME` and `__stop_NAME` around the section NAME. */
export function sectionBoundedBy(symbol: Operation): string | undefined {
  return isDefinition(symbol) ? undefined : /^__(?:start|stop)_(\w+)$/.exec(symbol.text("sym_name") ?? "")?.[1];
}

/** The lines of the module's own assembly, with the escapes of LLVM's text. */
export function moduleAssembly(module: Operation): string[] {
  const lines = stringsOf(module, DIRECTIVES).flatMap((text) => /^module asm ?"(.*)"$/s.exec(text)?.[1] ?? []);
  return [...lines, ...stringsOf(module, "llvm.module_asm")];
}

/** Every word of the module's assembly, since any of them may name a symbol. */
export function namesInAssembly(module: Operation): Set<string> {
  const text = moduleAssembly(module).join("\n");
  return new Set(text.replace(/\\[\da-f]{2}/gi, " ").match(/[\w.]+/g));
}

/** `replace` gives the constant that stands for a symbol, or nothing to keep it. */
export function replaceSymbols(attribute: Attribute, replace: (name: string) => Attribute | undefined): Attribute {
  switch (attribute.kind) {
    case "symbol":
      return replace(attribute.name) ?? attribute;
    case "array":
      return arrayAttr(attribute.elements.map((element) => replaceSymbols(element, replace)));
    case "dictionary":
      return dictionaryAttr(Array.from(attribute.entries, ([key, value]) => [key, replaceSymbols(value, replace)]));
    default:
      return attribute;
  }
}

/** Renames what `root` and the ops within it define and name. `rename` gives nothing for a name that stays. */
export function renameSymbols(root: Operation, rename: (name: string) => string | undefined): void {
  const replace = (old: string): Attribute | undefined => {
    const name = rename(old);
    return name === undefined ? undefined : { kind: "symbol", name };
  };
  for (const op of [root, ...root.nested()]) {
    for (const [key, attribute] of op.attributes) op.attributes.set(key, replaceSymbols(attribute, replace));
    const own = op.text("sym_name");
    if (own !== undefined) op.attributes.set("sym_name", stringAttr(rename(own) ?? own));
  }
}

const LIBRARY_PREFIX = "lanebook.library.";

/** The name under which generated code reaches the library's `name` when the module has a `name` of its own. */
export const libraryAlias = (name: string): string => LIBRARY_PREFIX + name;

/** What a declaration asks the library for. */
export function libraryName(declared: string): string {
  return declared.startsWith(LIBRARY_PREFIX) ? declared.slice(LIBRARY_PREFIX.length) : declared;
}

/** Those that no op stands for. */
const mathNames = words(`exp10 fdim finite fmaximum_num fminimum_num frexp hypot ilogb ldexp lgamma llrint llround logb
  lrint lround modf nan nextafter nexttoward remainder remquo scalbln scalbn sincos tgamma
  cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan
  ctanh`);

const otherNames = words(`abort abs labs llabs exit _exit _Exit atoi atol atoll atof ffs ffsl ffsll
  alloca aligned_alloc calloc free malloc memalign posix_memalign realloc valloc qsort
  bcmp bcopy bzero index rindex memccpy memchr memcmp memcpy memmove mempcpy memrchr memset
  stpcpy stpncpy strcasecmp strcat strchr strcmp strcpy strcspn strdup strerror strlcat strlcpy strlen strncasecmp
  strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtol strtold strtoll strtoul
  strtoull strxfrm wcschr wcscmp wcslen wcsncmp wmemchr wmemcmp wmemcpy wmemmove
  isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit toascii
  tolower toupper
  fopen fprintf fputc fputs fread fscanf fwrite printf putc putchar puts scanf snprintf sprintf sscanf vfprintf vprintf
  vsnprintf vsprintf`);

/** Whether clang or LLVM take a function of this name for the C library's, even where the program defines it. */
export function isBuiltinName(name: string): boolean {
  const isMath = (stem: string): boolean => libmOps.has(stem) || mathNames.has(stem);
  return otherNames.has(name) || isMath(name) || isMath(name.replace(/[fl]$/, ""));
}
