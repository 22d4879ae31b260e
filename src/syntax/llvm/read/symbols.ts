/** The module's table of symbols, with the declarations that LLVM lets a text leave out. */
import { expressionOf, referencedSymbols, type TypedConstant } from "../../../dialects/llvm/constants.js";
import { enumAttr, stringAttr, typeAttr } from "../../../ir/attributes.js";
import { Operation, Region } from "../../../ir/operation.js";
import { hasBody } from "../../../ir/symbols.js";
import { i8, type LlvmFunctionType, type Type } from "../../../ir/types.js";
import { nameOf, type Token } from "./lexer.js";
import type { Reader } from "./reader.js";

export interface Parameter {
  readonly type: Type;
  readonly token?: Token;
}

export class Symbols {
  private readonly ops = new Map<string, Operation>();
  private readonly aliasees = new Map<string, TypedConstant>();

  constructor(
    private readonly reader: Reader,
    private readonly module: Operation,
    /** Whether any symbol may be used without a declaration. */
    private readonly isExcerpt: boolean,
    private readonly external?: (name: string) => Operation | undefined,
  ) {}

  define(token: Token, op: Operation): Operation {
    const name = nameOf(token);
    if (this.ops.has(name)) this.reader.fail(`redefinition of ${token.text}`, token);
    op.attributes.set("sym_name", stringAttr(name));
    this.ops.set(name, op);
    this.module.body.insert(op);
    return op;
  }

  /** From now on the alias stands for its target. One that mentions another alias is left, so no cycle is followed. */
  resolveAliases(aliases: ReadonlyMap<string, TypedConstant>): void {
    const isDirect = ({ value }: TypedConstant): boolean =>
      value.kind === "symbol" ? !aliases.has(value.name) : (expressionOf(value)?.operands.every(isDirect) ?? true);
    for (const [name, target] of aliases) {
      if (isDirect(target)) this.aliasees.set(name, target);
    }
  }

  aliasee(name: string): TypedConstant | undefined {
    return this.aliasees.get(name);
  }

  /** `signature` is that of a call. It declares an intrinsic, or a function that an excerpt does not show. */
  use(token: Token, signature?: LlvmFunctionType): Operation {
    const name = nameOf(token);
    const known = this.ops.get(name);
    if (known) return known;
    const given = this.external?.(name);
    if (given) return this.define(token, given);
    const isImplied = this.isExcerpt || (signature && name.startsWith("llvm."));
    if (!isImplied) this.reader.fail(`use of undefined symbol ${token.text}`, token);
    const attributes = signature
      ? { function_type: typeAttr(signature) }
      : { global_type: typeAttr(i8), linkage: enumAttr("llvm.linkage", ["external"]) };
    const state = { attributes, regions: [new Region()] };
    const op = new Operation(signature ? "llvm.func" : "llvm.mlir.global", this.reader.locate(token), state);
    return this.define(token, op);
  }

  /** Checks what constants mention, and drops the declarations of the intrinsics that have become ops. */
  finish(): void {
    for (const token of this.reader.definitions.mentions.values()) this.use(token);
    const used = referencedSymbols(this.module);
    for (const [name, op] of this.ops) {
      if (name.startsWith("llvm.") && op.name === "llvm.func" && !hasBody(op) && !used.has(name)) op.erase();
    }
  }
}
