/**
 * Bodies for the `printMemref*` functions of MLIR's runner, which a module only declares.
 *
 * The text is the runner's, but the address is always 0x0, so that a program prints the same on every run and backend.
 */
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { Block, type Operation, type Value } from "../../../ir/operation.js";
import { hasBody, signatureOf, symbolName } from "../../../ir/symbols.js";
import { i8, i32 } from "../../../ir/types.js";
import { type Extent, ExtentMath } from "../extents.js";
import { isPrintable, printNumber } from "../lower-print.js";
import { type Descriptor, elementAddress, type Memrefs } from "./descriptor.js";
import { type AnyMemRef, isLowerable, storedLane } from "./layout.js";

/** Whether `op` declares one of the runner's memref printers. */
export function isMemrefPrinter(op: Operation): boolean {
  if (op.name !== "func.func" || hasBody(op)) return false;
  const { inputs, results } = signatureOf(op);
  const [type] = inputs;
  const fits = inputs.length === 1 && results.length === 0 && isLowerable(type) && isPrintable(type.element);
  return fits && /^printMemref(Shape|\dd)?(I8|I16|I32|I64|Ind|BF16|F16|F32|F64)$/.test(symbolName(op));
}

class Printer {
  constructor(
    private readonly memrefs: Memrefs,
    private readonly memref: Descriptor,
  ) {}

  text(math: ExtentMath, text: string): void {
    this.memrefs.runtime.printText(math.builder, text);
  }

  private integer(math: ExtentMath, extent: Extent): void {
    this.memrefs.runtime.call(math.builder, "printI64", [math.value(extent)]);
  }

  private list(math: ExtentMath, name: string, extents: readonly Extent[]): void {
    this.text(math, ` ${name} = [`);
    extents.forEach((extent, dim) => {
      math.when(math.compare("sgt", this.memref.rank, BigInt(dim)), (present) => {
        if (dim > 0) this.text(present, ", ");
        this.integer(present, extent);
      });
    });
    this.text(math, "]");
  }

  heading(math: ExtentMath): void {
    const { type, rank, offset, sizes, strides } = this.memref;
    this.text(math, `${type.kind === "memref" ? "" : "Unranked "}Memref base@ = 0x0 rank = `);
    this.integer(math, rank);
    this.text(math, " offset = ");
    this.integer(math, offset);
    this.list(math, "sizes", sizes);
    this.list(math, "strides", strides);
  }

  private element(math: ExtentMath, subscripts: readonly Value[]): void {
    const { builder } = math;
    const { runtime } = this.memrefs;
    const lane = storedLane(this.memref.type);
    const value = builder.load(lane, elementAddress(math, this.memref, subscripts));
    // The runner prints a byte as C++ does: as a character.
    const { element } = this.memref.type;
    if (lane === i8) runtime.call(builder, "putchar", [builder.resize(value, i32, "unsigned")], [i32]);
    else printNumber(runtime, builder, value, element.kind === "index" ? element : lane);
  }

  private row(math: ExtentMath, subscripts: readonly Value[]): void {
    const { rank, sizes } = this.memref;
    const dim = subscripts.length;
    this.text(math, "[");
    math.repeat(sizes[dim], (body, counter) => {
      body.when(body.compare("ne", counter, 0n), (later) => {
        this.text(later, ", ");
        later.when(later.compare("sgt", rank, BigInt(dim + 1)), (outer) => this.text(outer, "\n"));
        this.text(later, " ".repeat(dim + 1));
      });
      this.part(body, [...subscripts, counter]);
    });
    this.text(math, "]");
  }

  private part(math: ExtentMath, subscripts: readonly Value[]): void {
    const depth = BigInt(subscripts.length);
    math.when(math.compare("eq", this.memref.rank, depth), (leaf) => this.element(leaf, subscripts));
    if (subscripts.length === this.memref.sizes.length) return;
    math.when(math.compare("sgt", this.memref.rank, depth), (inner) => this.row(inner, subscripts));
  }

  data(math: ExtentMath): void {
    const isScalar = math.compare("eq", this.memref.rank, 0n);
    this.text(math, " data = \n");
    math.when(isScalar, (scalar) => this.text(scalar, "["));
    this.part(math, []);
    math.when(isScalar, (scalar) => this.text(scalar, "]"));
    this.text(math, "\n");
  }
}

/** The declaration's signature is lowered already; `type` is the memref that it took. */
export function definePrinter(fn: Operation, type: AnyMemRef, memrefs: Memrefs): void {
  const body = fn.regions[0].append(new Block(signatureOf(fn).inputs));
  const math = new ExtentMath(new CoreBuilder(fn, body));
  const printer = new Printer(memrefs, memrefs.fromParts(math, type, body.args));
  printer.heading(math);
  if (symbolName(fn).includes("Shape")) printer.text(math, "\n");
  else printer.data(math);
  math.builder.create("func.return");
}
