/** The metadata graph, as it is written. */
import { type Attribute, arrayAttr, stringAttr, unitAttr } from "../../../ir/attributes.js";
import type { DebugPosition } from "../vocabulary.js";
import { isNumber, readTypedConstant } from "./constants.js";
import { type Token, unquote } from "./lexer.js";
import type { Reader } from "./reader.js";

export interface Tuple {
  readonly kind: "tuple";
  readonly items: readonly Metadata[];
  readonly distinct: boolean;
}

/** `!DILocation(line: 3, scope: !5)`. Only fields that are a node, a string or one word are kept. */
interface DebugNode {
  readonly kind: "debug";
  readonly name: string;
  readonly fields: ReadonlyMap<string, Metadata>;
}

export type Metadata =
  | Tuple
  | DebugNode
  | { readonly kind: "reference"; readonly token: Token }
  | { readonly kind: "string"; readonly text: string }
  | { readonly kind: "constant"; readonly value: Attribute }
  | { readonly kind: "null" };

const NULL: Metadata = { kind: "null" };
const MAX_DATA_DEPTH = 4;

function readDebugNode(reader: Reader): DebugNode {
  const name = reader.next().text;
  const fields = new Map<string, Metadata>();
  reader.expect("(");
  while (!reader.accept(")")) {
    if (reader.at("(")) reader.skipGroup();
    else if (reader.peek().kind !== "label") reader.next();
    else {
      const field = reader.next().text.slice(0, -1);
      const { kind, text } = reader.peek();
      if (kind === "metadata" || text === "!" || text === "distinct") fields.set(field, readMetadata(reader));
      else fields.set(field, { kind: "string", text: kind === "string" ? unquote(text) : text });
    }
  }
  return { kind: "debug", name, fields };
}

export function readMetadata(reader: Reader): Metadata {
  const distinct = reader.accept("distinct");
  const token = reader.peek();
  if (token.kind === "metadata") {
    if (!/^!\d+$/.test(token.text)) return reader.nested(() => readDebugNode(reader));
    return { kind: "reference", token: reader.next() };
  }
  if (reader.accept("null")) return NULL;
  if (!reader.accept("!")) return { kind: "constant", value: readTypedConstant(reader).value };
  if (reader.peek().kind === "string") return { kind: "string", text: unquote(reader.next().text) };
  return { kind: "tuple", distinct, items: reader.nested(() => reader.list("{", "}", () => readMetadata(reader))) };
}

export function textIn(node: Metadata | undefined): string | undefined {
  return node?.kind === "string" ? node.text : undefined;
}

export function integerIn(node: Metadata | undefined): number | undefined {
  return node?.kind === "constant" && node.value.kind === "integer" ? Number(node.value.value) : undefined;
}

export class MetadataGraph {
  private readonly nodes = new Map<string, Metadata>();
  /** The first use of each node that counted as empty. */
  readonly missing = new Map<string, Token>();

  constructor(
    readonly reader: Reader,
    /** Whether a node that is not defined counts as empty. */
    private readonly isExcerpt: boolean,
    private readonly isOwn: (file: string) => boolean = () => false,
  ) {}

  define(token: Token, node: Metadata): void {
    if (this.nodes.has(token.text)) this.reader.fail(`redefinition of metadata ${token.text}`, token);
    if (node.kind !== "tuple" && node.kind !== "debug") this.reader.fail(`${token.text} must be a node`, token);
    this.nodes.set(token.text, node);
  }

  resolve(node: Metadata = NULL): Metadata {
    if (node.kind !== "reference") return node;
    const found = this.nodes.get(node.token.text);
    if (found) return found;
    const { token } = node;
    if (!this.isExcerpt) this.reader.fail(`use of undefined metadata ${token.text}`, token);
    if (!this.missing.has(token.text)) this.missing.set(token.text, token);
    return NULL;
  }

  /** The resolved items of a tuple. Any other node has none. */
  items(node: Metadata | undefined): Metadata[] {
    const resolved = this.resolve(node);
    return resolved.kind === "tuple" ? resolved.items.map((item) => this.resolve(item)) : [];
  }

  /** A small tree of strings and numbers as an attribute. Other nodes have an identity, or describe source code. */
  asData(node: Metadata, depth = 0): Attribute | undefined {
    const resolved = this.resolve(node);
    if (resolved.kind === "string") return stringAttr(resolved.text);
    if (resolved.kind === "null") return depth > 0 ? unitAttr : undefined;
    if (resolved.kind === "constant") return isNumber(resolved.value) ? resolved.value : undefined;
    if (resolved.kind !== "tuple" || resolved.distinct || depth > MAX_DATA_DEPTH) return undefined;
    const items: Attribute[] = [];
    for (const item of resolved.items) {
      const data = this.asData(item, depth + 1);
      if (!data) return undefined;
      items.push(data);
    }
    return arrayAttr(items);
  }

  private field(node: Metadata, name: string): Metadata {
    return node.kind === "debug" ? this.resolve(node.fields.get(name)) : NULL;
  }

  private fileOf(node: Metadata): Metadata {
    const own = this.field(node, "file");
    return own === NULL ? this.field(this.field(node, "scope"), "file") : own;
  }

  /** Of a `DILocation` or a `DISubprogram`. Inlined code is placed at its call, unless its own file is the user's. */
  position(start: Metadata): DebugPosition | undefined {
    const written = this.resolve(start);
    if (written.kind !== "debug") return undefined;
    let node: Metadata = written;
    const seen = new Set<Metadata>();
    const isOwn = (frame: Metadata): boolean =>
      Number(textIn(this.field(frame, "line"))) > 0 &&
      this.isOwn(textIn(this.field(this.fileOf(frame), "filename")) ?? "");
    while (this.field(node, "inlinedAt") !== NULL && !seen.has(node) && !isOwn(node)) {
      seen.add(node);
      node = this.field(node, "inlinedAt");
    }
    return node === written ? this.placeOf(node) : { ...this.placeOf(node), inlined: this.placeOf(written) };
  }

  private placeOf(node: Metadata): DebugPosition {
    const file = this.fileOf(node);
    const number = (name: string): number => Number(textIn(this.field(node, name))) || 0;
    return {
      file: textIn(this.field(file, "filename")) ?? "",
      directory: textIn(this.field(file, "directory")) ?? "",
      line: number("line"),
      column: number("column"),
    };
  }
}
