/** Splits one recipe of an LLVM dump into its parts. Values are still names here. */
import { isBinary } from "../opcodes.js";

export interface RecipeText {
  readonly kind: string;
  readonly opcode: string;
  readonly flags: readonly string[];
  readonly results: readonly string[];
  readonly operands: readonly string[];
  readonly mask?: string;
  readonly text: string;
}

/** A copy made by unrolling or sinking has a suffix: `ir<%x>.1`. */
const VALUE = /\b(?:ir|vp)<(?:[%@]"[^"]*"|(?:[^<>]|<[^<>]*>)*)>(?:\.\d+)?/g;
const KEYWORD = /^(?:EXPAND SCEV|vector-(?:end-)?pointer|[A-Z]{2,}(?:-[A-Z]+)*)(?=\s|$)/;
const ASSIGNMENT = new RegExp(`^(?:(?:Inv|Var)\\S* )?((?:${VALUE.source}(?:, )?)+) = ?`);
const SPACED_OPCODE = /^(?:active lane mask|first-order splice|TC > VF \? TC - VF : 0|VF \* Part \+)/;
const MEMBER = /(?: = load from| to) index \d+$/;

/** The kinds whose next word is an opcode. After the others come only flags. */
const OPCODE_KINDS =
  /^(?:EMIT|EMIT-SCALAR|CLONE|REPLICATE|PARTIAL-REDUCE|WIDEN(?:-(?:CAST|GEP|CALL|SELECT|INTRINSIC))?|.*-PHI)$/;

export function valueNames(text: string): string[] {
  return text.match(VALUE) ?? [];
}

/** Whether the line is one member of the interleave group above it. */
export function isGroupMember(line: string): boolean {
  return MEMBER.test(line);
}

/** How many operands come before a mask, for the recipes that print theirs as one more operand. */
function unmaskedCount(kind: string, opcode: string): number | undefined {
  if (kind === "REDUCE" || kind === "PARTIAL-REDUCE" || kind === "WIDEN-HISTOGRAM") return 2;
  if (kind === "INTERLEAVE-GROUP") return 1;
  if (kind !== "WIDEN" && kind !== "REPLICATE" && kind !== "CLONE") return undefined;
  if (opcode === "load") return 1;
  return opcode === "store" || isBinary(opcode) ? 2 : undefined;
}

function opcodeAndFlags(kind: string, rest: string): { opcode: string; flags: string[] } {
  const spaced = SPACED_OPCODE.exec(rest)?.[0];
  if (spaced) return { opcode: spaced, flags: [] };
  if (kind === "REDUCE") return { opcode: /reduce\.(\w+)/.exec(rest)?.[1] ?? "", flags: [] };
  if (kind === "EXPAND SCEV" || kind === "INTERLEAVE-GROUP") return { opcode: "", flags: [] };
  const words: string[] = rest.split(/\b(?:ir|vp)<|[@([]/, 1)[0].match(/[A-Za-z][\w.-]*/g) ?? [];
  if (!OPCODE_KINDS.test(kind)) return { opcode: "", flags: words };
  if (kind === "WIDEN-INTRINSIC" && words.length > 1) return { opcode: words.pop() ?? "", flags: words.slice(1) };
  return { opcode: words[0] ?? "", flags: words.slice(1) };
}

/** Undefined when the line is no recipe. Its runs of white space must be single spaces. */
export function splitRecipe(text: string): RecipeText | undefined {
  const leading = KEYWORD.exec(text)?.[0];
  let rest = text.slice(leading?.length).trimStart();
  // An instruction that the plan only wraps defines no plan value, and uses none but its extra operands.
  if (leading === "IR") return { kind: "IR", opcode: "", flags: [], results: [], operands: valueNames(rest), text };

  const assignment = ASSIGNMENT.exec(rest);
  rest = rest.slice(assignment?.[0].length);
  const infix = assignment && !SPACED_OPCODE.test(rest) ? KEYWORD.exec(rest)?.[0] : undefined;
  rest = rest.slice(infix?.length).trimStart();
  const kind = infix ?? leading;
  const operands = valueNames(rest);
  if (!kind || (!assignment && operands.length === 0 && kind !== "BRANCH-ON-MASK" && kind !== "EMIT")) return undefined;

  const { opcode, flags } = opcodeAndFlags(kind, rest);
  const mask = unmaskedCount(kind, opcode) === operands.length - 1 ? operands.pop() : undefined;
  return { kind, opcode, flags, results: valueNames(assignment?.[1] ?? ""), operands, mask, text };
}

export function withMember(group: RecipeText, line: string): RecipeText {
  const text = `${group.text}\n  ${line}`;
  if (line.startsWith("store")) return { ...group, text, operands: [...group.operands, ...valueNames(line)] };
  return { ...group, text, results: [...group.results, ...valueNames(line)] };
}
