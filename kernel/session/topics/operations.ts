/** MLIR's ops and LLVM's instructions, read off the entries of the ops. This loads every dialect, so it is imported late. */
import "../../../src/dialects/index.js";
import { intrinsicOps } from "../../../src/dialects/llvm/equivalents.js";
import { allDefinitions, definitionOf, type OpDefinition } from "../../../src/ir/definition.js";
import { type OpName, opNamed } from "../../../src/ir/names.js";
import { opcodes } from "../../../src/syntax/llvm/read/function.js";
import type { Glossary } from "./topic.js";

/** The instructions that are read as an op of another name, which its entry does not say. */
const readAs: Record<string, OpName | undefined> = {
  ret: "llvm.return",
  br: "cf.cond_br",
  icmp: "arith.cmpi",
  extractelement: "vector.extract",
  insertelement: "vector.insert",
  shufflevector: "vector.shuffle",
};

const withoutOp: Record<string, string | undefined> = {
  phi: "The value that belongs to the block that control came from. It is read as an argument of its block.",
  tail: "Marks a call that uses no stack slot of its caller.",
  musttail: "Marks a call that must take the place of its caller's frame.",
  notail: "Marks a call that must keep its caller's frame.",
};

function describeOp({ name, doc, syntax, instruction, intrinsic }: OpDefinition): string {
  const format = syntax?.format?.replace(/custom\(\w+\)/g, "...") ?? "";
  const inLlvm = instruction ?? (intrinsic && `llvm.${intrinsic}`);
  return [`${name} ${format}`.trimEnd(), doc, ...(inLlvm ? [`In LLVM IR: ${inLlvm}`] : [])].join("\n");
}

function describeAs(word: string, { name, doc, flags = [] }: OpDefinition): string {
  return `${[word, ...flags.map((flag) => `[${flag}]`)].join(" ")}\n${doc}\nIt is read as ${name}.`;
}

function describeInstruction(opcode: string): string {
  const name = readAs[opcode] ?? allDefinitions().findLast(({ instruction }) => instruction === opcode)?.name;
  const definition = definitionOf(name ?? opNamed(`llvm.${opcode}`));
  if (definition) return describeAs(opcode, definition);
  return `${opcode}\n${withoutOp[opcode] ?? definitionOf("lanebook.instruction")?.doc}`;
}

/** An op that is written as another has no name of its own in the text. One of `func` may go without its dialect. */
export const mlirWords: Glossary = allDefinitions()
  .filter(({ syntax }) => !syntax?.writtenAs)
  .flatMap((definition) => {
    const names = [
      definition.name,
      ...(definition.name.match(/(?<=^func\.)(?:return|call)$|(?<=^builtin\.)module/) ?? []),
    ];
    return names.map((name) => [name, describeOp(definition)] as const);
  });

const ownIntrinsics = allDefinitions().flatMap((definition) => {
  const name = /^llvm\.intr\.(.*)/.exec(definition.name)?.[1];
  return name ? [[name, definition] as const] : [];
});

export const llvmWords: Glossary = [
  ...opcodes.map((opcode) => [opcode, describeInstruction(opcode)] as const),
  ...Array.from(new Map([...ownIntrinsics, ...intrinsicOps]), ([name, definition]) => {
    const symbol = `@llvm.${name}`;
    return [symbol, describeAs(symbol, definition)] as const;
  }),
];
