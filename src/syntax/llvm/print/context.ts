/** What the functions of a module share while it is printed. */

import { spellType } from "../../../dialects/declaration/index.js";
import type { Attribute } from "../../../ir/attributes.js";
import { fail } from "../../../ir/diagnostics.js";
import { memoized } from "../../../ir/lists.js";
import type { Operation } from "../../../ir/operation.js";
import { symbolTable } from "../../../ir/symbols.js";
import type { Type } from "../../../ir/types.js";
import { LocalNames } from "./names.js";
import { spellName } from "./spelling.js";
import { TypePrinter } from "./types.js";
import { CURRENT_LLVM, firstWith, firstWithIntrinsic } from "./versions.js";

export interface PrintOptions {
  /**
   * For compiling on this machine as it is: leaves out the hints for our loop transforms, the processor that the
   * input named, type tags, and the metadata that only describes the input.
   */
  readonly forNative?: boolean;
  /** Keeps the line tables all the same. */
  readonly keepsLines?: boolean;
  /** The major version of the LLVM that will read the text, from 15 on. */
  readonly llvm?: number;
}

/** Gives each distinct text the next number, so that equal nodes and groups are printed once. */
export class NumberedTexts {
  readonly texts: string[] = [];
  private readonly numbers = new Map<string, number>();

  /** `key` tells entries apart. `spell` may refer to the entry's own number, and may add other entries. */
  add(key: string, spell: (own: number) => string = () => key): number {
    let number = this.numbers.get(key);
    if (number === undefined) {
      number = this.texts.push("") - 1;
      this.numbers.set(key, number);
      this.texts[number] = spell(number);
    }
    return number;
  }
}

export class ModulePrinter {
  readonly types = new TypePrinter((type) => this.refuse(`the type ${spellType(type)}`));
  readonly attributeGroups = new NumberedTexts();
  readonly comdats = new Set<string>();
  /** Intrinsics, library functions and helpers that the printed instructions need, by name. */
  readonly support = new Map<string, string>();
  readonly symbols: ReadonlyMap<string, Operation>;
  readonly llvm: number;
  /** The op that an error is about. */
  current: Operation;
  readonly namesIn = memoized((fn: Operation) => new LocalNames(fn));

  constructor(
    readonly module: Operation,
    readonly options: PrintOptions,
  ) {
    this.symbols = symbolTable(module);
    this.llvm = options.llvm ?? CURRENT_LLVM;
    this.current = module;
  }

  has(form: keyof typeof firstWith): boolean {
    return this.llvm >= firstWith[form];
  }

  hasIntrinsic(name: string): boolean {
    return this.llvm >= firstWithIntrinsic(name);
  }

  refuse(what: string): never {
    fail(this.current.location, `${what} has no form in LLVM IR`);
  }

  type(type: Type): string {
    return this.types.print(type);
  }

  /** A block that is gone has the address 1, as in LLVM. */
  blockAddress(symbol: Attribute, label: string): string {
    const name = symbol.kind === "symbol" ? symbol.name : "";
    const fn = this.symbols.get(name);
    const block = fn?.regions[0]?.blocks.slice(1).find((candidate) => candidate.name === label);
    return fn && block
      ? `blockaddress(@${spellName(name)}, %${this.namesIn(fn).of(block)})`
      : "inttoptr (i32 1 to ptr)";
  }

  /** Adds the text that declares or defines `name`, unless the module has that symbol. */
  provide(name: string, text: string): string {
    if (!this.symbols.has(name)) this.support.set(name, text);
    return `@${spellName(name)}`;
  }
}
