import { spellType } from "../../../dialects/declaration/index.js";
import { getOrAdd } from "../../../ir/lists.js";
import { type StructType, structType, type Type } from "../../../ir/types.js";
import { inverse, primitiveTypes, voidType } from "../vocabulary.js";
import { spellName, UniqueNames } from "./spelling.js";

const primitiveNames = inverse(primitiveTypes);

/** Several results are returned as one struct. */
export function returnType(results: readonly Type[]): Type {
  return results.length > 1 ? structType(results) : (results[0] ?? voidType);
}

export class TypePrinter {
  /** Of the named structs that have been printed. */
  readonly definitions: string[] = [];
  private readonly spellings = new Map<Type, string>();
  private readonly names = new UniqueNames();

  constructor(private readonly unsupported: (type: Type) => string) {}

  print(type: Type): string {
    return getOrAdd(this.spellings, type, () => this.spell(type));
  }

  list(types: readonly Type[], isVariadic = false): string {
    return [...types.map((type) => this.print(type)), ...(isVariadic ? ["..."] : [])].join(", ");
  }

  private spell(type: Type): string {
    switch (type.kind) {
      case "integer":
      case "index":
        return `i${type.width}`;
      case "pointer":
        return type.addressSpace === 0 ? "ptr" : `ptr addrspace(${type.addressSpace})`;
      case "vector":
        if (type.shape.length !== 1) return this.unsupported(type);
        return `<${type.scalable[0] ? "vscale x " : ""}${type.shape[0]} x ${this.print(type.element)}>`;
      case "array":
        return `[${type.count} x ${this.print(type.element)}]`;
      case "struct":
        return this.spellStruct(type);
      case "llvmFunction":
        return `${this.print(returnType(type.results))} (${this.list(type.inputs, type.variadic)})`;
      default: {
        const target = type.kind === "opaque" && /^!llvm\.target<(.*)>$/.exec(type.text);
        if (target) return `target(${target[1].replace(/\bf32\b/g, "float").replace(/\bf64\b/g, "double")})`;
        return primitiveNames.get(type) ?? this.unsupported(type);
      }
    }
  }

  private spellStruct(type: StructType): string {
    const fields = type.fields.length > 0 ? `{ ${this.list(type.fields)} }` : "{}";
    const body = type.opaque ? "opaque" : type.packed ? `<${fields}>` : fields;
    if (type.name === undefined) return body;
    const name = `%${spellName(this.names.claim(type.name || "anon"))}`;
    this.definitions.push(`${name} = type ${body}`);
    return name;
  }
}

/** For a message. */
export function describeType(type: Type): string {
  return new TypePrinter(spellType).print(type);
}
