/** The languages that Lanebook reads, and how to tell them apart without a reader. */

/** Those that the user's compiler translates to LLVM IR, and that take its flags. */
const sourceLanguages = ["c", "cpp", "rust"] as const;
export type SourceLanguage = (typeof sourceLanguages)[number];

export const languages = ["mlir", "llvm", ...sourceLanguages] as const;
export type Language = (typeof languages)[number];

/** A VPlan dump can be drawn, but is no program. */
export const inputKinds = [...languages, "vplan"] as const;
export type InputKind = (typeof inputKinds)[number];

const byExtension = new Map<string, InputKind>([
  [".mlir", "mlir"],
  [".ll", "llvm"],
  [".c", "c"],
  [".cpp", "cpp"],
  [".cc", "cpp"],
  [".cxx", "cpp"],
  [".rs", "rust"],
  [".txt", "vplan"],
]);

export const EXTENSIONS = ".mlir, .ll, .c, .cpp, .cc, .cxx or .rs";

export function isSourceLanguage(kind: InputKind): kind is SourceLanguage {
  return sourceLanguages.some((language) => language === kind);
}

export function kindOfPath(path: string): InputKind | undefined {
  return byExtension.get(path.slice(path.lastIndexOf(".")).toLowerCase());
}

/** Beginnings of lines that only LLVM IR has. */
const llvmLine = new RegExp(
  `^[ \\t]*(?:${[
    /(?:define|declare)[ \t]/,
    /(?:[;#] ?)?\*\*\* IR Dump /,
    /target (?:triple|datalayout)|source_filename[ \t]*=|attributes #/,
    /@(?:"[^"\n]*"|[\w.$-]+)[ \t]*=(?!=)/,
    /%(?:"[^"\n]*"|[\w.$-]+)[ \t]*=[ \t]*type\b/,
  ]
    .map((pattern) => pattern.source)
    .join("|")})`,
  "m",
);

export function detectLanguage(text: string): "mlir" | "llvm" {
  return llvmLine.test(text) ? "llvm" : "mlir";
}
