/**
 * `#name = attribute` and `!name = type`. The printer spells every alias out, and aliases of aliases can grow
 * exponentially, so each use is charged its spelled-out size and depth.
 */
import { spellAttribute } from "../../dialects/declaration/index.js";
import type { Attribute } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { checkLimit, limits } from "../../ir/limits.js";
import { Scanner } from "./scanner.js";

interface Alias {
  readonly value: Attribute;
  readonly size: number;
  readonly depth: number;
}

export class AliasScanner extends Scanner {
  private readonly aliases = new Map<string, Alias>();
  private expandedSize = 0;
  private isDefining = false;

  /** Reads `#name = ...` or `!name = ...`. */
  defineAlias(readValue: () => Attribute): void {
    const { location, start, expandedSize } = this;
    const name = this.next();
    if (this.aliases.has(name)) fail(location, `redefinition of alias ${name}`);
    if (name.includes(".")) fail(location, "an alias cannot have a '.' in its name");
    this.expect("=");
    [this.expandedSize, this.deepest, this.isDefining] = [0, 0, true];
    const value = readValue();
    const depth = value.kind === "opaque" ? 0 : this.deepest;
    this.aliases.set(name, { value, size: this.expandedSize + this.previousEnd - start, depth });
    [this.expandedSize, this.isDefining] = [expandedSize, false];
  }

  /** A definition may be too large, as debug information often is, for as long as only locations use it. */
  private charge({ size, depth }: Alias): boolean {
    this.reachDepth(this.depth + depth - 1);
    this.expandedSize += size;
    if (!this.isDefining && this.expandedSize > limits.sourceSize.most) {
      checkLimit("sourceSize", this.expandedSize, this.location);
    }
    if (this.isDefining && this.expandedSize > limits.outputSize.most) this.expandedSize = Infinity;
    return Number.isFinite(this.expandedSize);
  }

  /** Reads the use of an alias. */
  alias(): Attribute {
    const alias = this.aliases.get(this.token) ?? fail(this.location, `undefined alias ${this.token}`);
    this.charge(alias);
    this.next();
    return alias.value;
  }

  /** Text in brackets that is kept as it is, apart from its aliases. Inside a location, they lose their `loc(...)`. */
  verbatim({ isLocation = false } = {}): string {
    return this.bracketed((name) => {
      const alias = this.aliases.get(name);
      if (!alias || !this.charge(alias)) return name;
      const text = spellAttribute(alias.value);
      return isLocation && text.startsWith("loc(") ? text.slice("loc(".length, -1) : text;
    });
  }

  /** Whether the current `#name` or `!name` has a `<` right after it. */
  hasBody(): boolean {
    return this.text[this.start + this.token.length] === "<";
  }

  atAlias(): boolean {
    return !this.token.includes(".") && !this.hasBody();
  }

  /** Reads a dialect's attribute or type as text. */
  dialectText(): string {
    return this.hasBody() ? this.next() + this.verbatim() : this.next();
  }
}
