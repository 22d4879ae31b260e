/** What the names of values and blocks mean while the text is read. Both may be used before they are defined. */

import { spellType } from "../../dialects/declaration/index.js";
import { counted, fail, note } from "../../ir/diagnostics.js";
import { addTo, getOrAdd } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import { Block, Value } from "../../ir/operation.js";
import type { ValueName } from "../../ir/syntax.js";
import type { Type } from "../../ir/types.js";

interface Definition {
  readonly values: readonly Value[];
  readonly location: Location;
}

interface ForwardUse {
  readonly use: ValueName;
  readonly placeholder: Value;
}

function select({ values, location }: Definition, use: ValueName, type: Type): Value {
  const [name, position = "0"] = use.name.split("#");
  const value = values[Number(position)];
  if (!value) fail(use.location, `%${name} has only ${counted(values.length, "result")}`);
  if (value.type === type) return value;
  const message = `%${use.name} has type ${spellType(value.type)}, but is used as ${spellType(type)}`;
  fail(use.location, message, note(location, "it is defined here"));
}

/** The values of one function or module. */
export class ValueScope {
  private readonly visible = new Map<string, Definition>();
  private readonly names: string[] = [];
  private readonly awaited = new Map<string, ForwardUse[]>();
  private readonly arrived = new Map<Value, Value>();
  private readonly nowhere = new Block();

  define({ name, location }: ValueName, values: readonly Value[]): void {
    const earlier = this.visible.get(name);
    if (earlier) fail(location, `redefinition of %${name}`, note(earlier.location, "first defined here"));
    const definition = { values, location };
    this.visible.set(name, definition);
    this.names.push(name);
    for (const value of values) value.name = name;
    for (const { use, placeholder } of this.awaited.get(name) ?? []) {
      this.arrived.set(placeholder, select(definition, use, placeholder.type));
    }
    this.awaited.delete(name);
  }

  resolve(use: ValueName, type: Type): Value {
    const direct = this.visible.get(use.name)?.values[0];
    if (direct?.type === type) return direct;
    const [name] = use.name.split("#");
    const definition = this.visible.get(name);
    if (definition) return select(definition, use, type);
    const placeholder = new Value(type, this.nowhere, 0);
    addTo(this.awaited, name, { use, placeholder });
    return placeholder;
  }

  /** Names defined by `read` are forgotten after it. */
  inRegion(read: () => void): void {
    const outerCount = this.names.length;
    read();
    for (const name of this.names.splice(outerCount)) this.visible.delete(name);
  }

  /** Placeholders are replaced last, since the op that uses one is made only after its regions are read. */
  close(): void {
    for (const [name, [{ use }]] of this.awaited) fail(use.location, `use of undefined value %${name}`);
    for (const [placeholder, value] of this.arrived) placeholder.replaceUses(value);
  }
}

/** The blocks of one region. */
export class BlockScope {
  private readonly blocks = new Map<string, Block>();
  private readonly awaited = new Map<string, Location>();

  use(name: string, location: Location): Block {
    if (!this.blocks.has(name)) this.awaited.set(name, location);
    return getOrAdd(this.blocks, name, () => Object.assign(new Block(), { name }));
  }

  define(name: string, location: Location): Block {
    const block = this.use(name, location);
    if (!this.awaited.delete(name)) fail(location, `redefinition of block ^${name}`);
    return block;
  }

  close(): void {
    for (const [name, location] of this.awaited) fail(location, `use of undefined block ^${name}`);
  }
}
