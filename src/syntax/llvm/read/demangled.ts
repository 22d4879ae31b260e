/**
 * Finds the names that a demangler has put into LLVM IR without quotes, as Compiler Explorer and `c++filt` do.
 *
 *   define void @A::operator()(int) const(ptr %this, i32 %x) #0 {
 *                ^^^^^^^^^^^^^^^^^^^^^^^^
 *
 * Such a name may hold nearly anything, so its end is found from what follows it: the `=` of a global, or the
 * parameters or arguments, which are the first brackets that LLVM's own words follow. Elsewhere, a name is read only if
 * one of these places has shown it.
 */

export const DEMANGLING_REMEDY =
  "the names in this IR are demangled; turn that off (in Compiler Explorer: Output, Demangle identifiers), and paste it again";

const GLOBAL = /^\s*[@$](.+?) = [a-z]/;
const BEFORE_FUNCTION = /^\s*(?:define|declare|(?:%\S+ = )?(?:\w*tail )?(?:call|invoke))\b/;
const AFTER_ARGUMENTS =
  /^(?:\s*(?:$|;|\{\s*(?:$|;)|,? ![\w.]+ !)| (?:#\d|\[ "|(?:to label|(?:local_)?unnamed_addr|addrspace|align|comdat|section|personality|no[a-z]+)\b))/;
/** An operand such as `@std::cout` or `@A::~A()`, whose declaration may have been filtered out. */
const QUALIFIED = /@(\w+(?:::~?\w+)+(?:\([^()%@]*\)(?=, [^!]|\))|(?=[,)\s]|$)))/g;

/** The name of the function that a line defines, declares or calls. */
export function functionName(line: string): string | undefined {
  let [depth, start, open] = [0, -1, -1];
  for (const { 0: token, index } of line.matchAll(/"[^"]*"|[@()]/g)) {
    if (token === "@" && depth === 0 && start < 0) start = index + 1;
    else if (token === "(" && depth++ === 0) open = index;
    else if (token === ")" && --depth === 0 && start >= 0 && AFTER_ARGUMENTS.test(line.slice(index + 1))) {
      return line.slice(start, open);
    }
  }
  return undefined;
}

function isDemangled(name: string | undefined): name is string {
  if (name === undefined || /["@]|(?<!operator)%|\s$/.test(name)) return false;
  return /::|\(.*\)|<.*>|^[\w ]+ (?:for|to) \S/.test(name);
}

/** The longest first, so that `f(int)::x` is tried before `f(int)`. */
export function demangledNames(text: string): string[] {
  const names = text.split(/\r?\n/).flatMap((line) => {
    const named = BEFORE_FUNCTION.test(line) ? functionName(line) : GLOBAL.exec(line)?.[1];
    return [named, ...Array.from(line.split(";")[0].matchAll(QUALIFIED), ([, name]) => name)].filter(isDemangled);
  });
  return [...new Set(names)].sort((a, b) => b.length - a.length);
}

/** Compiler Explorer may also leave a demangled name in quotes. */
export const hasQuotedDemangledName = (text: string): boolean => /^\s*define [^@\n]*@"[^"\n]*\([^"\n]*"\(/m.test(text);
