/** Splits one recipe of an LLVM dump into its parts. Values are still names here. */

import { binaryOps } from "../../dialects/llvm/equivalents.js";
import type { Spelling } from "../plan/recipe.js";

export interface RecipeText extends Spelling {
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

/** The keywords whose next word is an opcode. After the others come only flags. */
const OPCODE_KEYWORDS =
  /^(?:EMIT|EMIT-SCALAR|CLONE|REPLICATE|PARTIAL-REDUCE|WIDEN(?:-(?:CAST|GEP|CALL|SELECT|INTRINSIC))?|.*-PHI)$/;

export function valueNames(text: string): string[] {
  return text.match(VALUE) ?? [];
}

/** Whether the line is one member of the interleave group above it. */
export function isGroupMember(line: string): boolean {
  return MEMBER.test(line);
}

/** How many operands come before a mask, for the recipes that print theirs as one more operand. */
function unmaskedCount(keyword: string, opcode: string): number | undefined {
  if (keyword === "REDUCE" || keyword === "PARTIAL-REDUCE" || keyword === "WIDEN-HISTOGRAM") return 2;
  if (keyword === "INTERLEAVE-GROUP") return 1;
  if (keyword !== "WIDEN" && keyword !== "REPLICATE" && keyword !== "CLONE") return undefined;
  if (opcode === "load") return 1;
  return opcode === "store" || binaryOps.has(opcode) ? 2 : undefined;
}

function opcodeAndFlags(keyword: string, rest: string): { opcode: string; flags: string[] } {
  const spaced = SPACED_OPCODE.exec(rest)?.[0];
  if (spaced) return { opcode: spaced, flags: [] };
  if (keyword === "REDUCE") return { opcode: /reduce\.(\w+)/.exec(rest)?.[1] ?? "", flags: [] };
  if (keyword === "EXPAND SCEV" || keyword === "INTERLEAVE-GROUP") return { opcode: "", flags: [] };
  const words: string[] = rest.split(/\b(?:ir|vp)<|[@([]/, 1)[0].match(/[A-Za-z][\w.-]*/g) ?? [];
  if (!OPCODE_KEYWORDS.test(keyword)) return { opcode: "", flags: words };
  if (keyword === "WIDEN-INTRINSIC" && words.length > 1) return { opcode: words.pop() ?? "", flags: words.slice(1) };
  return { opcode: words[0] ?? "", flags: words.slice(1) };
}

/** Undefined when the line is no recipe. Its runs of white space must be single spaces. */
export function splitRecipe(text: string): RecipeText | undefined {
  const leading = KEYWORD.exec(text)?.[0];
  let rest = text.slice(leading?.length).trimStart();
  // An instruction that the plan only wraps defines no plan value, and uses none but its extra operands.
  if (leading === "IR") return { keyword: "IR", opcode: "", flags: [], results: [], operands: valueNames(rest), text };

  const assignment = ASSIGNMENT.exec(rest);
  rest = rest.slice(assignment?.[0].length);
  const infix = assignment && !SPACED_OPCODE.test(rest) ? KEYWORD.exec(rest)?.[0] : undefined;
  rest = rest.slice(infix?.length).trimStart();
  const keyword = infix ?? leading;
  const operands = valueNames(rest);
  if (!keyword || (!assignment && operands.length === 0 && keyword !== "BRANCH-ON-MASK" && keyword !== "EMIT"))
    return undefined;

  const { opcode, flags } = opcodeAndFlags(keyword, rest);
  const mask = unmaskedCount(keyword, opcode) === operands.length - 1 ? operands.pop() : undefined;
  return { keyword, opcode, flags, results: valueNames(assignment?.[1] ?? ""), operands, mask, text };
}

export function withMember(group: RecipeText, line: string): RecipeText {
  const text = `${group.text}\n  ${line}`;
  if (line.startsWith("store")) return { ...group, text, operands: [...group.operands, ...valueNames(line)] };
  return { ...group, text, results: [...group.results, ...valueNames(line)] };
}
