/** Affine expressions are kept as written: `a - b` is `a + b * -1`, and nothing is simplified. */
import type { AffineExpr, AffineMap, AffineOperator, IntegerSet } from "../../ir/affine.js";
import { fail } from "../../ir/diagnostics.js";
import type { Scanner } from "./scanner.js";

/** Reads a dimension or a symbol. */
export type InputReader = () => AffineExpr;

interface Parsed {
  readonly expr: AffineExpr;
  readonly depth: number;
  readonly hasDimension: boolean;
}

const products = new Map<string, AffineOperator>([
  ["*", "mul"],
  ["mod", "mod"],
  ["floordiv", "floordiv"],
  ["ceildiv", "ceildiv"],
]);

const leaf = (expr: AffineExpr): Parsed => ({ expr, depth: 0, hasDimension: expr.kind === "dim" });
const constant = (value: bigint): Parsed => leaf({ kind: "constant", value });

class ExprReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly readInput: InputReader,
  ) {}

  private combine(kind: AffineOperator, lhs: Parsed, rhs: Parsed): Parsed {
    if (kind === "mul" && lhs.expr.kind === "constant" && rhs.expr.kind !== "constant")
      return this.combine(kind, rhs, lhs);
    const depth = Math.max(lhs.depth, rhs.depth) + 1;
    this.scanner.reachDepth(depth);
    return { expr: { kind, lhs: lhs.expr, rhs: rhs.expr }, depth, hasDimension: lhs.hasDimension || rhs.hasDimension };
  }

  private negate(operand: Parsed): Parsed {
    const { expr } = operand;
    return expr.kind === "constant" ? constant(-expr.value) : this.combine("mul", operand, constant(-1n));
  }

  private factor(): Parsed {
    const { scanner } = this;
    if (scanner.is("integer")) return constant(scanner.integer());
    if (scanner.accept("-")) return this.negate(scanner.nested(() => this.factor()));
    if (!scanner.accept("(")) return leaf(this.readInput());
    const inner = scanner.nested(() => this.sum());
    scanner.expect(")");
    return inner;
  }

  private product(): Parsed {
    const { scanner } = this;
    let lhs = this.factor();
    for (let kind = products.get(scanner.token); kind; kind = products.get(scanner.token)) {
      const { location } = scanner;
      const operator = scanner.next();
      const rhs = this.factor();
      if (rhs.hasDimension && (kind !== "mul" || lhs.hasDimension)) {
        fail(location, `this '${operator}' is not affine: it needs a constant or a symbol on its right`);
      }
      lhs = this.combine(kind, lhs, rhs);
    }
    return lhs;
  }

  sum(): Parsed {
    let lhs = this.product();
    while (this.scanner.at("+") || this.scanner.at("-")) {
      lhs = this.combine("add", lhs, this.scanner.next() === "+" ? this.product() : this.negate(this.product()));
    }
    return lhs;
  }

  constraint(): IntegerSet["constraints"][number] {
    const { scanner } = this;
    const left = this.sum();
    const relation = ["=", ">", "<"].includes(scanner.token) ? scanner.next() : scanner.expected("'>=', '<=' or '=='");
    scanner.expect("=");
    const [greater, lesser] = relation === "<" ? [this.sum(), left] : [left, this.sum()];
    const isZero = lesser.expr.kind === "constant" && lesser.expr.value === 0n;
    const { expr } = isZero ? greater : this.combine("add", greater, this.negate(lesser));
    return { expr, equality: relation === "=" };
  }
}

export function readAffineExpr(scanner: Scanner, readInput: InputReader): AffineExpr {
  return new ExprReader(scanner, readInput).sum().expr;
}

/** `(d0, d1)[s0]` */
function readInputs(scanner: Scanner): { dims: number; symbols: number; reader: ExprReader } {
  const inputs = new Map<string, AffineExpr>();
  function declareAll(kind: "dim" | "symbol", open: string, close: string): number {
    let position = 0;
    return scanner.list(open, close, () => {
      if (inputs.has(scanner.token)) fail(scanner.location, `redefinition of '${scanner.token}'`);
      inputs.set(scanner.expectKind("word", "a name"), { kind, position: position++ });
    }).length;
  }
  function readInput(): AffineExpr {
    const input = inputs.get(scanner.token) ?? scanner.expected("a declared dimension or symbol, or a number");
    scanner.next();
    return input;
  }
  const dims = declareAll("dim", "(", ")");
  const symbols = scanner.at("[") ? declareAll("symbol", "[", "]") : 0;
  return { dims, symbols, reader: new ExprReader(scanner, readInput) };
}

export function readAffineMap(scanner: Scanner): AffineMap {
  const { dims, symbols, reader } = readInputs(scanner);
  scanner.expect("->");
  const results = scanner.list("(", ")", () => reader.sum().expr);
  return { dims, symbols, results };
}

export function readIntegerSet(scanner: Scanner): IntegerSet {
  const { dims, symbols, reader } = readInputs(scanner);
  scanner.expect(":");
  const constraints = scanner.list("(", ")", () => reader.constraint());
  return { dims, symbols, constraints };
}
