/** The languages of the explorer's editors. */
import { StreamLanguage } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { fileParser, lanebookParser } from "./stream-parser.js";
import { type Rules, rulesOf } from "./tokens.js";

/** The language of cells, `text/x-lanebook`. */
export const lanebookLanguage = StreamLanguage.define(lanebookParser);

const fileKinds: readonly [name: RegExp, rules: Rules, lineComment: string][] = [
  [/\.(?:[ch](?:pp|xx)?|cc|hh|rs)$/i, rulesOf.c, "//"],
  [/\.mlir$/i, rulesOf.mlir, "//"],
  [/\.ll$/i, rulesOf.llvm, ";"],
  [/\.wat$/i, rulesOf.wat, ";;"],
  [/\.s$/i, rulesOf.asm, "#"],
];

export function languageOfFile(path: string): Extension {
  const [, rules, lineComment = ""] = fileKinds.find(([name]) => name.test(path)) ?? [];
  return rules ? StreamLanguage.define(fileParser(rules, lineComment)) : [];
}
