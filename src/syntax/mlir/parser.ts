/** Reads ops, blocks and regions. What follows an op's name in custom syntax is read by the op's definition. */

import { parseSeparated, resolveAll } from "../../dialects/declaration/index.js";
import type { AffineExpr, AffineMap } from "../../ir/affine.js";
import { type Attribute, typeAttr } from "../../ir/attributes.js";
import { allDefinitions, definitionOf, type OpDefinition } from "../../ir/definition.js";
import { counted, fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import { attributeNamed, opNamed } from "../../ir/names.js";
import { type Block, Operation, Region, type Value } from "../../ir/operation.js";
import { createModule } from "../../ir/symbols.js";
import type { AffineInputs, OpParser, ValueName } from "../../ir/syntax.js";
import type { Type } from "../../ir/types.js";
import { suggestion } from "../suggestion.js";
import { AliasScanner } from "./aliases.js";
import { adoptGenericForm } from "./generic-form.js";
import { adoptLoopAttributes } from "./loop-attributes.js";
import { RESOURCES } from "./printer.js";
import { readAffineExpr, readAffineMap } from "./read-affine.js";
import { readAttribute, readDictionary } from "./read-attribute.js";
import { readResultTypes, readType } from "./read-type.js";
import { BlockScope, ValueScope } from "./scopes.js";

const FILE_METADATA = /\{-#.*?#-\}/sy;

interface ResultName extends ValueName {
  readonly count: number;
}

type Argument = { name: ValueName; type: Type };

export class Parser extends AliasScanner implements OpParser {
  private values = new ValueScope();
  private blocks = new BlockScope();
  /** Of the op that is being read. */
  private definition: OpDefinition | undefined;
  private readonly attributed: Operation[] = [];

  atValue(): boolean {
    return this.is("%");
  }

  atString(): boolean {
    return this.is("string");
  }

  atSymbol(): boolean {
    return this.is("@");
  }

  private bareValueName(): ValueName {
    const { location } = this;
    return { name: this.expectKind("%", "a value such as %x").slice(1), location };
  }

  valueName(): ValueName {
    const value = this.bareValueName();
    return this.is("#") && /^#\d/.test(this.token) ? { ...value, name: value.name + this.next() } : value;
  }

  resolve(name: ValueName, type: Type): Value {
    return this.values.resolve(name, type);
  }

  type(): Type {
    return readType(this);
  }

  resultTypes(): Type[] {
    return readResultTypes(this);
  }

  attribute(type?: Type): Attribute {
    return readAttribute(this, type);
  }

  attributeDictionary(): Record<string, Attribute> {
    return this.at("{") ? Object.fromEntries(readDictionary(this)) : {};
  }

  affineMap(): AffineMap {
    return readAffineMap(this);
  }

  affineExpr(inputs: AffineInputs): AffineExpr {
    return readAffineExpr(this, () => {
      const kind = this.accept("symbol") ? "symbol" : "dim";
      if (kind === "symbol") this.expect("(");
      const value = this.valueName();
      if (kind === "symbol") this.expect(")");
      const known = inputs[kind].findIndex(({ name }) => name === value.name);
      return { kind, position: known >= 0 ? known : inputs[kind].push(value) - 1 };
    });
  }

  successor(): Block {
    const { location } = this;
    return this.blocks.use(this.expectKind("^", "a block such as ^bb1").slice(1), location);
  }

  skipLocation(): void {
    if (!this.accept("loc")) return;
    if (!this.at("(")) this.expected("'('");
    this.bracketed();
  }

  private addArguments(block: Block, args: readonly Argument[]): void {
    for (const { name, type } of args) {
      if (name.name.includes("#")) fail(name.location, "an argument's name cannot have a result number");
      this.values.define(name, [block.addArgument(type)]);
    }
  }

  private blockArgument(): Argument {
    const name = this.bareValueName();
    this.expect(":");
    const type = this.type();
    this.skipLocation();
    return { name, type };
  }

  private blockLabel(): Block {
    const { location } = this;
    const block = this.blocks.define(this.next().slice(1), location);
    const args = this.at("(") ? this.list("(", ")", () => this.blockArgument()) : [];
    this.addArguments(block, args);
    this.expect(":");
    return block;
  }

  private regionBody(region: Region, entryArguments: readonly Argument[]): void {
    this.expect("{");
    if (entryArguments.length > 0) {
      if (this.is("^")) fail(this.location, "the entry block takes no label, since its arguments are already named");
      this.addArguments(region.append(), entryArguments);
    }
    let block = region.blocks.at(0);
    while (!this.accept("}")) {
      if (this.is("end")) this.expected("'}'");
      if (this.is("^")) {
        block = region.append(this.blockLabel());
      } else {
        block ??= region.append();
        block.insert(this.operation());
      }
    }
  }

  region(entryArguments: readonly Argument[] = []): Region {
    const { values, blocks, definition } = this;
    const region = new Region();
    if (definition?.traits?.includes("isolated")) this.values = new ValueScope();
    this.blocks = new BlockScope();
    this.nested(() => this.values.inRegion(() => this.regionBody(region, entryArguments)));
    this.blocks.close();
    if (this.values !== values) this.values.close();
    [this.values, this.blocks, this.definition] = [values, blocks, definition];
    return region;
  }

  private properties(): Attribute | undefined {
    if (!this.accept("<")) return undefined;
    if (this.definition && !this.at("{")) this.expected("'{'");
    const properties = this.attribute();
    this.expect(">");
    return properties;
  }

  private genericOperation(location: Location): Operation {
    const name = opNamed(this.quotedName());
    if (name.length === 0 || name.includes("\0")) fail(location, "this is no valid op name");
    this.definition = definitionOf(name);
    const names = this.list("(", ")", () => this.valueName());
    const successors = this.at("[") ? this.list("[", "]", () => ({ block: this.successor() })) : [];
    const properties = this.properties();
    const regions = this.at("(") ? this.list("(", ")", () => this.region()) : [];
    const attributes = this.at("{") ? readDictionary(this) : [];
    this.expect(":");
    const typeLocation = this.location;
    const type = this.type();
    if (type.kind !== "function") fail(typeLocation, "expected a function type, such as (i32) -> i32");

    const inherent = this.definition && properties?.kind === "dictionary" ? properties.entries : [];
    const op = new Operation(name, location, {
      operands: resolveAll(this, names, type.inputs, typeLocation),
      resultTypes: type.results,
      attributes: new Map([...inherent, ...attributes].map(([key, value]) => [attributeNamed(key), value])),
      regions,
      successors,
    });
    if (op.definition) adoptGenericForm(op);
    else op.properties = properties;
    return op;
  }

  private customOperation(location: Location): Operation {
    const written = this.expectKind("word", "an op");
    const definition = ["", "builtin.", "func."]
      .map((dialect) => definitionOf(opNamed(dialect + written)))
      .find(Boolean);
    if (!definition?.syntax) {
      const known = allDefinitions().flatMap(({ name, syntax }) => (syntax && !syntax.writtenAs ? name : []));
      const problem = definition
        ? `op '${written}' has no custom syntax here`
        : `unknown op '${written}'${suggestion(written, known)}`;
      fail(location, `${problem}; it can be read in generic syntax, as mlir-opt --mlir-print-op-generic prints it`);
    }
    this.definition = definition;
    const state = definition.syntax.parse(this);
    return new Operation(state.name ?? definition.name, location, state);
  }

  private resultName(): ResultName {
    const { name, location } = this.bareValueName();
    const count = this.accept(":") ? Number(this.expectKind("integer", "a number of results")) : 1;
    if (count < 1) fail(location, "a name stands for at least one result");
    return { name, location, count };
  }

  private operation(): Operation {
    const names = this.atValue() ? parseSeparated(this, () => this.resultName()) : [];
    if (names.length > 0) this.expect("=");
    const op = this.atString() ? this.genericOperation(this.location) : this.customOperation(this.location);
    this.skipLocation();
    if (op.attributes.size > 0) this.attributed.push(op);

    const named = names.reduce((sum, { count }) => sum + count, 0);
    if (names.length > 0 && named !== op.results.length) {
      fail(names[0].location, `'${op.name}' has ${counted(op.results.length, "result")}, but ${named} would be named`);
    }
    let taken = 0;
    for (const name of names) {
      this.values.define(name, op.results.slice(taken, taken + name.count));
      taken += name.count;
    }
    return op;
  }

  /** The ops of a file go in a module, unless they are one module. */
  file(): Operation {
    const outer = createModule(this.locationAt(0));
    let resources: string | undefined;
    while (!this.is("end")) {
      if (this.is("#")) this.defineAlias(() => this.attribute());
      else if (this.is("!")) this.defineAlias(() => typeAttr(this.type()));
      else if (this.at("{-#"))
        resources = this.acceptPattern(FILE_METADATA)?.[0] ?? fail(this.location, "this '{-#' is never closed");
      else outer.body.insert(this.operation());
    }
    this.blocks.close();
    this.values.close();
    adoptLoopAttributes(this.attributed);

    const { first, last } = outer.body;
    const module = first?.name === "builtin.module" && first === last ? first : outer;
    module.parent?.remove(module);
    if (resources) module.attributes.set(RESOURCES, { kind: "opaque", text: resources.replaceAll("\r\n", "\n") });
    return module;
  }
}
