/** Prints a function's graph as WebAssembly text: small expression trees, joined by locals. */

import { required } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import type { Code, Node, Scope, Statement, WasmType } from "./code.js";

const TALLEST_TREE = 4;

/** The instructions that can stand in a stack trace. */
export const TRAP_SITE = /^(\w+\.(load|store)\w*|i\d+\.(div|rem)_[su]|memory\.\w+|call|call_indirect|unreachable)$/;

export interface PrintedBody {
  readonly lines: readonly string[];
  /** The op behind each instruction that matches `TRAP_SITE`, in order. */
  readonly sites: readonly (Operation | undefined)[];
}

function rootsOf(scope: Scope, roots: Node[]): Node[] {
  for (const statement of scope.statements) {
    if (statement.kind === "run" && statement.node.kind === "effect") roots.push(statement.node);
    if (statement.kind === "loop") rootsOf(statement.body, roots);
    if (statement.kind === "if") {
      roots.push(statement.condition);
      rootsOf(statement.whenTrue, roots);
      rootsOf(statement.whenFalse, roots);
    }
  }
  return roots;
}

/** A node that is not listed is dead. */
function countUses(code: Code): Map<Node, number> {
  const uses = new Map<Node, number>();
  const pending = rootsOf(code.root, []);
  for (let node = pending.pop(); node; node = pending.pop()) {
    const count = uses.get(node) ?? 0;
    uses.set(node, count + 1);
    if (count > 0) continue;
    for (const input of node.kind === "variable" ? node.sources : node.args) pending.push(input);
  }
  return uses;
}

/** A scope that is being printed. Its own values reuse its `free` locals, since engines limit their number. */
interface Output {
  readonly lines: string[];
  readonly free: Map<WasmType, string[]>;
}

class Printer {
  readonly locals: string[] = [];
  readonly sites: (Operation | undefined)[] = [];
  private readonly names = new Map<Node, string>();
  private readonly outputs = new Map<Scope, Output>();
  /** The height of each pure node that is ready to be used: 0 once it is in a local. */
  private readonly heights = new Map<Node, number>();
  private readonly usedElsewhere = new Set<Node>();

  constructor(
    private readonly uses: Map<Node, number>,
    parameters: readonly Node[],
  ) {
    for (const [position, parameter] of parameters.entries()) this.names.set(parameter, `$arg${position}`);
  }

  scope(scope: Scope): string[] {
    const lines: string[] = [];
    this.outputs.set(scope, { lines, free: new Map() });
    for (const statement of scope.statements) this.statement(statement, scope, lines);
    return lines;
  }

  private statement(statement: Statement, scope: Scope, lines: string[]): void {
    const nest = (head: string, inner: readonly string[], indent = ""): void => {
      if (inner.length === 0) return;
      lines.push(`${indent}(${head}`);
      for (const line of inner) lines.push(`${indent}  ${line}`);
      lines[lines.length - 1] += ")";
    };
    switch (statement.kind) {
      case "run":
        this.run(statement.node, scope, lines);
        for (const result of statement.results.toReversed()) lines.push(this.take(result));
        break;
      case "assign":
        this.assign(statement.targets, statement.sources, scope, lines);
        break;
      case "repeat":
        lines.push(`(br $loop${statement.body.depth})`);
        break;
      case "loop":
        nest(`loop $loop${statement.body.depth}`, this.scope(statement.body));
        break;
      case "if": {
        // The branches go first, because they may add pure nodes to this scope.
        const [whenTrue, whenFalse] = [this.scope(statement.whenTrue), this.scope(statement.whenFalse)];
        lines.push(`(if ${this.operands([statement.condition], scope)[0]}`);
        nest("then", whenTrue.length === 0 ? ["(nop)"] : whenTrue, "  ");
        nest("else", whenFalse, "  ");
        lines[lines.length - 1] += ")";
      }
    }
  }

  private run(node: Node, scope: Scope, lines: string[]): void {
    for (const reread of node.rereads) this.run(reread, scope, lines);
    if (!this.uses.has(node)) return;
    if (TRAP_SITE.test(node.opcode)) this.sites.push(node.source);
    const text = this.instruction(node, this.operands(node.args, scope));
    lines.push(node.type ? `(local.set ${this.nameOf(node)} ${text})` : text);
  }

  private take(variable: Node): string {
    return this.uses.has(variable) ? `(local.set ${this.nameOf(variable)})` : "(drop)";
  }

  private assign(targets: readonly Node[], sources: readonly Node[], scope: Scope, lines: string[]): void {
    const live = targets.filter((target) => this.uses.has(target));
    const liveSources = sources.filter((_, position) => this.uses.has(targets[position]));
    const values = this.operands(liveSources, scope);
    if (live.length === 1) lines.push(`(local.set ${this.nameOf(live[0])} ${values[0]})`);
    else for (const line of [...values, ...live.toReversed().map((target) => this.take(target))]) lines.push(line);
  }

  private operands(nodes: readonly Node[], scope: Scope): string[] {
    for (const node of nodes) this.prepare(node, scope);
    return nodes.map((node) => this.expression(node, scope));
  }

  /** Computes into locals the pure nodes under `root` that cannot be part of its tree. */
  private prepare(root: Node, user: Scope): void {
    const isReady = (node: Node): boolean => node.kind !== "pure" || this.heights.has(node);
    const pending = [{ node: root, user }];
    for (let top = pending.at(-1); top; top = pending.at(-1)) {
      const { node } = top;
      const missing = isReady(node) ? undefined : node.args.find((arg) => !isReady(arg));
      if (missing) pending.push({ node: missing, user: node.scope });
      else {
        if (!isReady(node)) this.place(node, top.user);
        pending.pop();
      }
    }
  }

  private place(node: Node, user: Scope): void {
    const height = 1 + Math.max(0, ...node.args.map((arg) => this.heights.get(arg) ?? 0));
    const isLiteral = node.args.length === 0 && node.type !== "v128";
    const isInTree = isLiteral || (this.uses.get(node) === 1 && node.scope === user && height <= TALLEST_TREE);
    this.heights.set(node, isInTree ? height : 0);
    if (isInTree) return;
    const text = this.expression(node, node.scope);
    this.outputOf(node).lines.push(`(local.set ${this.nameOf(node)} ${text})`);
  }

  private expression(node: Node, user: Scope): string {
    if (node.kind === "variable") return `(local.get ${this.nameOf(node)})`;
    const name = this.names.get(node);
    const operands = (): string[] => node.args.map((arg) => this.expression(arg, user));
    if (!name) return this.instruction(node, operands());
    const left = required(this.uses.get(node), "use count") - 1;
    this.uses.set(node, left);
    if (user !== node.scope) this.usedElsewhere.add(node);
    if (left === 0 && !this.usedElsewhere.has(node)) this.freeLocals(node).push(name);
    return `(local.get ${name})`;
  }

  private instruction({ opcode, offset, immediate }: Node, operands: readonly string[]): string {
    return `(${[opcode, offset > 0 && `offset=${offset}`, immediate, ...operands].filter(Boolean).join(" ")})`;
  }

  private outputOf(node: Node): Output {
    return required(this.outputs.get(node.scope), "scope of a node");
  }

  private freeLocals(node: Node): string[] {
    return getOrAdd(this.outputOf(node).free, required(node.type, "type of a local"), () => []);
  }

  private nameOf(node: Node): string {
    let name = this.names.get(node) ?? (node.kind === "variable" ? undefined : this.freeLocals(node).pop());
    if (!name) {
      name = `$${node.kind === "variable" ? "var" : "t"}${this.locals.length}`;
      this.locals.push(`(local ${name} ${node.type})`);
    }
    this.names.set(node, name);
    return name;
  }
}

const LOCALS_PER_LINE = 6;

export function printBody(code: Code, parameters: readonly Node[]): PrintedBody {
  const printer = new Printer(countUses(code), parameters);
  const statements = printer.scope(code.root);
  const declarations: string[] = [];
  for (let first = 0; first < printer.locals.length; first += LOCALS_PER_LINE) {
    declarations.push(printer.locals.slice(first, first + LOCALS_PER_LINE).join(" "));
  }
  return { lines: [...declarations, ...statements], sites: printer.sites };
}
