/**
 * The body of one wasm function, as a graph.
 *
 * Accesses, calls and control flow are statements, in order. A pure node floats: it is shared by all who ask for the
 * same thing, and belongs to the scope of its innermost argument, which takes it out of every loop that it can leave.
 * Only what a statement needs is printed, so a translation may build forms that turn out not to be used.
 */
import type { Operation } from "../../ir/operation.js";

export type WasmType = "i32" | "i64" | "f32" | "f64" | "v128";

export interface Scope {
  readonly parent?: Scope;
  readonly depth: number;
  readonly statements: Statement[];
}

export type Statement =
  /** `results` take what a call leaves. */
  | { readonly kind: "run"; readonly node: Node; readonly results: readonly Node[] }
  /** All sources are read before any target is set. */
  | { readonly kind: "assign"; readonly targets: readonly Node[]; readonly sources: readonly Node[] }
  | { readonly kind: "if"; readonly condition: Node; readonly whenTrue: Scope; readonly whenFalse: Scope }
  | { readonly kind: "loop"; readonly body: Scope }
  | { readonly kind: "repeat"; readonly body: Scope };

export class Node {
  /** Of an integer or vector constant, unsigned. */
  constant: bigint | undefined;
  /** An integer is known to be below 2 to this power. */
  width = 64;
  /** The static offset of an access. */
  offset = 0;
  /** Of an access: how many calls stand in front of it in the function. Any of them might not return. */
  callsBefore = 0;
  /** The op to blame when this traps. */
  source: Operation | undefined;
  /** Other reads of the bytes that this load reads, made at the same point. */
  readonly rereads: Node[] = [];
  /** All that is assigned to a variable. */
  readonly sources: Node[] = [];

  constructor(
    readonly id: number,
    /** A `read` stays in its place, but goes if its value is not used. */
    readonly kind: "pure" | "read" | "effect" | "variable",
    readonly opcode: string,
    readonly immediate: string,
    readonly type: WasmType | undefined,
    readonly args: Node[],
    readonly scope: Scope,
  ) {}
}

const COMPARISON = /^[if]\d+\.(eqz?|ne|[lg][te](_[su])?)$|_true$/;

function resultType(opcode: string): WasmType {
  if (COMPARISON.test(opcode) || opcode.endsWith("bitmask")) return "i32";
  const [prefix] = opcode.split(".");
  if (!prefix.includes("x")) return prefix as WasmType;
  if (!opcode.includes("extract_lane")) return "v128";
  return /^i(8|16)/.test(prefix) ? "i32" : (prefix.slice(0, 3) as WasmType);
}

function knownWidth({ opcode, args: [a, b] }: Node): number {
  if (COMPARISON.test(opcode)) return 1;
  if (/^i\d+\.and$/.test(opcode)) return Math.min(a.width, b.width);
  if (/^(i\d+\.x?or|select)$/.test(opcode)) return Math.max(a.width, b.width);
  const maskLanes = /x(\d+)\.bitmask$/.exec(opcode);
  if (maskLanes) return Number(maskLanes[1]);
  const unsignedBits = /^i\d+\.load(\d+)_u$|^i(\d+)x\d+\.extract_lane_u$/.exec(opcode);
  return unsignedBits ? Number(unsignedBits[1] ?? unsignedBits[2]) : 64;
}

export class Code {
  readonly root: Scope = { depth: 0, statements: [] };
  /** In the order of the function's text. */
  readonly accesses: Node[] = [];
  /** The op that is being translated. */
  source: Operation | undefined;
  scope = this.root;
  private readonly shared = new Map<string, Node>();
  /** Whether each value that a branch around the present scope has tested is other than zero. */
  private readonly decided = new Map<Node, boolean>();
  private lastId = 0;
  private calls = 0;

  pure(opcode: string, args: Node[], immediate: string | number = ""): Node {
    const key = `${opcode} ${immediate} ${args.map((arg) => arg.id)}`;
    const known = this.shared.get(key);
    if (known) return known;
    const scope = args.reduce((inner, arg) => (arg.scope.depth > inner.depth ? arg.scope : inner), this.root);
    const type = opcode === "select" ? args[0].type : resultType(opcode);
    const node = new Node(++this.lastId, "pure", opcode, String(immediate), type, args, scope);
    node.width = knownWidth(node);
    this.shared.set(key, node);
    return node;
  }

  integer(value: bigint | number, type: "i32" | "i64" = "i32"): Node {
    const bits = type === "i32" ? 32 : 64;
    const node = this.pure(`${type}.const`, [], String(BigInt.asIntN(bits, BigInt(value))));
    node.constant = BigInt.asUintN(bits, BigInt(value));
    node.width = node.constant.toString(2).length;
    return node;
  }

  /** Lane 0 is in the lowest bits. */
  vector(bits: bigint): Node {
    const words = [0n, 32n, 64n, 96n].map((shift) => `0x${BigInt.asUintN(32, bits >> shift).toString(16)}`);
    const node = this.pure("v128.const", [], `i32x4 ${words.join(" ")}`);
    node.constant = BigInt.asUintN(128, bits);
    return node;
  }

  select(condition: Node, ifTrue: Node, ifFalse: Node): Node {
    const truth = this.truthOf(condition);
    if (truth !== undefined) return truth ? ifTrue : ifFalse;
    return ifTrue === ifFalse ? ifTrue : this.pure("select", [ifTrue, ifFalse, condition]);
  }

  variable(type: WasmType, scope = this.scope): Node {
    return new Node(++this.lastId, "variable", "", "", type, [], scope);
  }

  /** An instruction with one result that must not move, because it reads something or may trap. */
  read(opcode: string, args: Node[], immediate: string | number = "", type = resultType(opcode)): Node {
    return this.run(this.pinned("read", opcode, immediate, type, args));
  }

  /** The results go to new variables. */
  effect(opcode: string, args: Node[] = [], immediate: string | number = "", results: readonly Node[] = []): Node {
    if (opcode.startsWith("call")) this.calls++;
    return this.run(this.pinned("effect", opcode, immediate, undefined, args), results);
  }

  /** `args` starts with the address, which must be valid before `offset` is added. */
  access(opcode: string, args: Node[], offset = 0, lane: number | "" = ""): Node {
    const node = opcode.includes("store") ? this.effect(opcode, args, lane) : this.read(opcode, args, lane);
    node.offset = offset;
    node.callsBefore = this.calls;
    this.accesses.push(node);
    return node;
  }

  /** Loads part of what `load` did, in another way. Where that would run more often than it is needed, it refuses. */
  reread(load: Node, opcode: string, offset: number): Node | undefined {
    if (load.kind !== "read" || load.scope !== this.scope) return undefined;
    const known = load.rereads.find((other) => other.opcode === opcode && other.offset === load.offset + offset);
    if (known) return known;
    const node = this.pinned("read", opcode, "", resultType(opcode), [load.args[0]]);
    node.offset = load.offset + offset;
    node.source = load.source;
    node.callsBefore = load.callsBefore;
    load.rereads.push(node);
    this.accesses.splice(this.accesses.lastIndexOf(load), 0, node);
    return node;
  }

  assign(targets: readonly Node[], given: readonly Node[]): void {
    const sources = given.map((source) => {
      const truth = source.type === "i32" && source.width === 1 ? this.truthOf(source) : undefined;
      return truth === undefined ? source : this.integer(Number(truth));
    });
    for (const [position, target] of targets.entries()) target.sources.push(sources[position]);
    this.scope.statements.push({ kind: "assign", targets, sources });
  }

  branch(condition: Node, buildTrue: () => void, buildFalse?: () => void): void {
    const truth = this.truthOf(condition);
    if (truth !== undefined) {
      (truth ? buildTrue : buildFalse)?.();
      return;
    }
    const isNegated = condition.opcode === "i32.eqz";
    const tested = isNegated ? condition.args[0] : condition;
    const [whenTrue, whenFalse] = [buildTrue, buildFalse].map((build, side) => {
      this.decided.set(tested, isNegated === (side === 1));
      return this.within(this.newScope(), build);
    });
    this.decided.delete(tested);
    this.scope.statements.push({ kind: "if", condition, whenTrue, whenFalse });
  }

  /** `body` is from `newScope`. It runs once, and again each time that it reaches `repeat`. */
  loop(body: Scope, build: () => void): void {
    this.within(body, build);
    this.scope.statements.push({ kind: "loop", body });
  }

  repeat(body: Scope): void {
    this.scope.statements.push({ kind: "repeat", body });
  }

  newScope(): Scope {
    return { parent: this.scope, depth: this.scope.depth + 1, statements: [] };
  }

  private truthOf(condition: Node): boolean | undefined {
    if (condition.constant !== undefined) return condition.constant !== 0n;
    const opposite = condition.opcode === "i32.eqz" ? this.truthOf(condition.args[0]) : undefined;
    return opposite === undefined ? this.decided.get(condition) : !opposite;
  }

  private within(scope: Scope, build?: () => void): Scope {
    const outer = this.scope;
    this.scope = scope;
    build?.();
    this.scope = outer;
    return scope;
  }

  private pinned(kind: Node["kind"], opcode: string, immediate: string | number, type: Node["type"], args: Node[]) {
    const node = new Node(++this.lastId, kind, opcode, String(immediate), type, args, this.scope);
    node.source = this.source;
    node.width = knownWidth(node);
    return node;
  }

  private run(node: Node, results: readonly Node[] = []): Node {
    this.scope.statements.push({ kind: "run", node, results });
    return node;
  }
}
