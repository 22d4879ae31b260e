/** Reads `#llvm.loop_annotation<...>`, and the attributes that nest in it, as hints. */
import {
  annotationFields,
  type Field,
  type FieldValue,
  sourceSpellings,
} from "../../dialects/declaration/loop-annotation.js";
import type { Attribute, Hint } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { i1 } from "../../ir/types.js";
import type { AliasScanner } from "./aliases.js";
import { accessGroupId, PARALLEL_ACCESSES } from "./loop-attributes.js";
import { readAttribute } from "./read-attribute.js";

const families = [...new Set([...annotationFields.keys()].flatMap((path) => path.split(".").slice(0, -1)))];

/** The prefix of each attribute's fields in `annotationFields`. */
const prefixes = new Map([
  ["#llvm.loop_annotation", ""],
  ...families.map((family) => [`#llvm.loop_${family.replace(/[A-Z]/g, "_$&").toLowerCase()}`, `${family}.`] as const),
]);

function readNested(scanner: AliasScanner, prefix: string): readonly Hint[] {
  if (scanner.at("<")) return scanner.nested(() => readFields(scanner, prefix));
  const { location } = scanner;
  const attribute = readAttribute(scanner);
  return attribute.kind === "loopAnnotation" ? attribute.hints : fail(location, "expected loop hints in '<...>'");
}

function readValue(scanner: AliasScanner, { takes }: Field): FieldValue {
  if (takes === "annotation") return readNested(scanner, "");
  const { location } = scanner;
  const attribute = readAttribute(scanner);
  if (attribute.kind !== "integer" || (attribute.type === i1) !== (takes === "bool")) {
    fail(location, takes === "bool" ? "expected true or false" : "expected an integer");
  }
  return takes === "bool" ? attribute.value !== 0n : Number(attribute.value);
}

function readAccessGroup(scanner: AliasScanner): Hint {
  const { location } = scanner;
  const group: Attribute = scanner.at("<")
    ? { kind: "opaque", text: `#llvm.access_group${scanner.verbatim()}` }
    : readAttribute(scanner);
  return { name: PARALLEL_ACCESSES, value: accessGroupId(group) ?? fail(location, "expected an #llvm.access_group") };
}

function readField(scanner: AliasScanner, prefix: string, seen: Set<string>): readonly Hint[] {
  // The groups after the first stand between the commas as if they were fields.
  if (seen.has("parallelAccesses") && !scanner.is("word")) return [readAccessGroup(scanner)];
  const { location } = scanner;
  const path = prefix + scanner.expectKind("word", "the name of a loop hint");
  if (seen.has(path)) fail(location, `loop hint '${path}' is given twice`);
  seen.add(path);
  scanner.expect("=");
  if (families.includes(path)) return readNested(scanner, `${path}.`);
  if (path === "parallelAccesses") return [readAccessGroup(scanner)];
  if (path === "startLoc" || path === "endLoc") {
    readAttribute(scanner);
    return [];
  }
  const field = annotationFields.get(path);
  if (!field) {
    const names = [...annotationFields.keys()].filter((key) => key.startsWith(prefix));
    const known = new Set(names.map((key) => key.slice(prefix.length).split(".")[0]));
    fail(location, `unknown loop hint '${path}'; expected one of ${[...known].join(", ")}`);
  }
  const hint = field.toHint(readValue(scanner, field));
  return hint ? [hint] : [];
}

function readFields(scanner: AliasScanner, prefix: string): Hint[] {
  const seen = new Set<string>();
  return scanner.list("<", ">", () => readField(scanner, prefix, seen)).flat();
}

export function atLoopAnnotation(scanner: AliasScanner): boolean {
  return prefixes.has(scanner.token);
}

export function readLoopAnnotation(scanner: AliasScanner): Attribute {
  const { start } = scanner;
  const hints = readFields(scanner, prefixes.get(scanner.next()) ?? "");
  const end = scanner.previousEnd;
  scanner.seek(start);
  sourceSpellings.set(hints, scanner.next() + scanner.verbatim());
  scanner.seek(end);
  return { kind: "loopAnnotation", hints };
}
