/** Copies of one function, on which changes are tried. Only the passes up to the vectorizer run, and only on its loop. */

import { loopsWithin } from "../../analysis/loops.js";
import { reachableSymbols } from "../../dialects/llvm/reachability.js";
import { loopVersion, setLoopVersion, sourceLoopId } from "../../dialects/loop-attributes.js";
import { cloneOp } from "../../ir/clone.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import {
  createModule,
  definedFunctions,
  enclosingFunction,
  enclosingModule,
  symbolName,
  symbolTable,
} from "../../ir/symbols.js";
import { Driver } from "../driver.js";
import { unrollFull } from "../loops/unroll.js";
import type { Pass } from "../pass.js";
import type { LoopVerdict } from "../remarks.js";
import { inline } from "../structure/inline.js";
import { raiseLoops } from "../structure/raise-loops.js";
import { vectorize } from "../vectorize/index.js";
import type { DeclarationEdit, LoopChange, Setting } from "./change.js";

/** A copy that has come as far as the loop transforms. */
interface Prepared {
  readonly module: Operation;
  readonly loops: readonly LoopVerdict[];
}

export interface Outcome {
  readonly verdict: LoopVerdict;
  /** What each change within the loop was made to. */
  readonly names: ReadonlyMap<LoopChange, readonly string[]>;
}

/** The functions, and all that they name. */
function copyWithCallees(module: Operation, functions: readonly string[]): Operation {
  const symbols = symbolTable(module);
  const roots = functions.flatMap((name) => symbols.get(name) ?? []);
  const needed = reachableSymbols(module, roots);
  const copy = createModule(module.location);
  for (const [name, attribute] of module.attributes) copy.attributes.set(name, attribute);
  for (const symbol of symbols.values()) if (needed.has(symbol)) copy.body.insert(cloneOp(symbol));
  return copy;
}

const copiesOf = (id: number, op: Operation): Operation[] =>
  loopsWithin(op).filter((loop) => sourceLoopId(loop) === id && !loopVersion(loop));

/** The loop transforms pass over a fallback. */
function setAsideOtherNests(fn: Operation, id: number): void {
  const copies = copiesOf(id, fn);
  for (const loop of loopsWithin(fn)) {
    if (!copies.some((copy) => copy.contains(loop) || loop.contains(copy))) setLoopVersion(loop, "fallback");
  }
}

export class Workbench {
  private readonly prepared = new Map<string, Prepared>();
  private readonly front: readonly Pass[];
  private readonly transforms: readonly Pass[];

  /** `home` is a function as it was read, and `host` names one into which its loops may be inlined. */
  constructor(
    readonly home: Operation,
    private readonly host: string,
    passes: readonly Pass[],
    readonly setting: Setting,
  ) {
    const start = passes.findIndex((pass) => pass === unrollFull || pass === vectorize);
    this.front = passes.slice(0, start);
    this.transforms = passes.slice(start, passes.lastIndexOf(vectorize) + 1);
  }

  /** The `ordinal`th loop of the function, unchanged, as the loop transforms get it. */
  loop(ordinal: number): Operation | undefined {
    const prepared = this.prepare([]);
    return copiesOf(this.idOf(ordinal, prepared), prepared.module).at(0);
  }

  /** Undefined unless the loop is vectorized with these changes. */
  attempt(ordinal: number, edits: readonly DeclarationEdit[], changes: readonly LoopChange[]): Outcome | undefined {
    const prepared = this.prepare(edits);
    const id = this.idOf(ordinal, prepared);
    const holder = copiesOf(id, prepared.module).map(enclosingFunction).at(0);
    if (!holder) return undefined;
    const driver = new Driver(this.setting.options);
    for (const { function: name, location } of prepared.loops) driver.remarks.registerLoop([], name, location);

    const fn = cloneOp(holder);
    holder.block.insert(fn);
    try {
      setAsideOtherNests(fn, id);
      const names = new Map(changes.map((change) => [change, this.applyToCopies(change, fn, id, driver)]));
      for (const pass of this.transforms) driver.runOnFunction(pass, fn);
      const verdict = driver.remarks.loops[id];
      return verdict.vectorized ? { verdict, names } : undefined;
    } finally {
      fn.erase();
    }
  }

  private applyToCopies(change: LoopChange, fn: Operation, id: number, driver: Driver): string[] {
    const names = copiesOf(id, fn).flatMap((loop) => change.apply(loop, this.setting));
    if (names.length === 0) return names;
    driver.cleanUp(fn);
    if (copiesOf(id, fn).some(({ name }) => name === "scf.while")) {
      driver.runOnFunction(raiseLoops, fn);
      driver.cleanUp(fn);
    }
    return names;
  }

  private idOf(ordinal: number, { loops }: Prepared): number {
    return loops.filter((loop) => loop.function === symbolName(this.home)).at(ordinal)?.id ?? -1;
  }

  private prepare(edits: readonly DeclarationEdit[]): Prepared {
    const key = edits.map((edit) => edit.key).join();
    return getOrAdd(this.prepared, key, () => this.runFront(edits));
  }

  private runFront(edits: readonly DeclarationEdit[]): Prepared {
    const kept = [this.host, symbolName(this.home)];
    const module = copyWithCallees(enclosingModule(this.home), kept);
    const symbols = symbolTable(module);
    for (const { symbol, apply } of edits) {
      const fn = symbols.get(symbol);
      if (fn) apply(fn);
    }
    const driver = new Driver(this.setting.options);
    for (const pass of this.front) {
      driver.run([pass], module);
      const others = pass === inline ? definedFunctions(module).filter((fn) => !kept.includes(symbolName(fn))) : [];
      for (const { regions, blocks } of others) regions[0].eraseBlocks(new Set(blocks));
    }
    return { module, loops: driver.remarks.loops };
  }
}
