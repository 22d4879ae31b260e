/**
 * Writes one function as MLIR text. A value is `{ name, type }`. The same calls give structured control flow or a CFG,
 * and memrefs or bare pointers, so each pattern meets every way in which a loop can arrive.
 */

export const isFloat = (type) => type.startsWith("f");
export const widthOf = (type) => (type === "index" ? 64 : Number(type.slice(1)));

const names = (values) => values.map((value) => value.name).join(", ");
const types = (values) => values.map((value) => value.type).join(", ");
export const typed = (values) => (values.length === 0 ? "" : `${names(values)} : ${types(values)}`);
export const declared = (values) => values.map(({ name, type }) => `${name}: ${type}`).join(", ");
export const jump = (label, values = []) => (values.length === 0 ? label : `${label}(${typed(values)})`);
export const arrow = (values) => (values.length === 0 ? "" : ` -> (${types(values)})`);

export class Writer {
  /** Each is a value with `role` and whatever the input generator needs to know about it. */
  parameters = [];
  lines = [];
  constants = new Map();
  count = 0;

  /** `style` is `{ cfg, pointers, indexType, restricts }`. */
  constructor(style) {
    this.style = style;
  }

  fresh(type, prefix = "v") {
    return { name: `%${prefix}${this.count++}`, type };
  }

  label() {
    return `^b${this.count++}`;
  }

  line(text) {
    this.lines.push(text);
  }

  block(label, args = []) {
    this.line(args.length === 0 ? `${label}:` : `${label}(${declared(args)}):`);
  }

  /** Runs `body`, and gives what it wrote and what it returned. */
  capture(body) {
    const outer = this.lines;
    this.lines = [];
    const value = body();
    const { lines } = this;
    this.lines = outer;
    return { lines, value };
  }

  append(lines) {
    this.lines.push(...lines);
  }

  /** A region's body, which ends in `terminator`. */
  region({ lines }, terminator) {
    this.append([...lines, terminator.trimEnd()].map((line) => `  ${line}`));
  }

  /** Starts an op with results like `likes`, and gives them. */
  open(likes, text) {
    const results = likes.map(({ type }) => this.fresh(type));
    this.line(`${results.length === 0 ? "" : `${names(results)} = `}${text}`);
    return results;
  }

  value(type, text) {
    return this.open([{ type }], text)[0];
  }

  parameter(type, prefix, facts) {
    const parameter = { ...this.fresh(type, prefix), ...facts };
    this.parameters.push(parameter);
    return parameter;
  }

  constant(number, type = this.style.indexType) {
    const spelled = isFloat(type) ? `${Object.is(number, -0) ? "-" : ""}${number.toFixed(4)}` : String(number);
    const text = `arith.constant ${spelled} : ${type}`;
    if (!this.constants.has(text)) this.constants.set(text, this.fresh(type, "c"));
    return this.constants.get(text);
  }

  /** A bare name is one of `arith`. A number among the operands becomes a constant. */
  op(name, operands, flags = "") {
    const { type } = operands.find((operand) => operand.type);
    const values = operands.map((operand) => (operand.type ? operand : this.constant(operand, type)));
    if (name.startsWith("llvm.")) return this.value(type, `${name}(${names(values)}) : (${types(values)}) -> ${type}`);
    return this.value(type, `${name.includes(".") ? "" : "arith."}${name} ${names(values)}${flags} : ${type}`);
  }

  compare(predicate, a, b) {
    const other = b.type ? b : this.constant(b, a.type);
    return this.value("i1", `arith.cmp${isFloat(a.type) ? "f" : "i"} ${predicate}, ${names([a, other])} : ${a.type}`);
  }

  select(condition, a, b) {
    return this.value(a.type, `arith.select ${names([condition, a, b])} : ${a.type}`);
  }

  cast(name, value, type) {
    return this.value(type, `arith.${name} ${value.name} : ${value.type} to ${type}`);
  }

  /** Between any integer types and `index`. */
  resize(value, type, isSigned = true) {
    if (value.type === type) return value;
    if (value.type === "index" || type === "index")
      return this.cast(isSigned ? "index_cast" : "index_castui", value, type);
    if (widthOf(value.type) > widthOf(type)) return this.cast("trunci", value, type);
    return this.cast(isSigned ? "extsi" : "extui", value, type);
  }

  /** Index arithmetic never overflows, and says so where a compiler's would. */
  indexOp(name, a, b) {
    return this.op(name, [a, b], this.style.pointers ? " overflow<nsw>" : "");
  }

  /** `lengths` gathers functions of the sizes; the array is exactly as long as the largest says. */
  array(element) {
    const type = this.style.pointers ? "!llvm.ptr" : `memref<?x${element}>`;
    return this.parameter(type, "a", { role: "array", element, lengths: [] });
  }

  address({ name, element }, index) {
    const wide = this.resize(index, "i64");
    return this.value(
      "!llvm.ptr",
      `llvm.getelementptr inbounds ${name}[${wide.name}] : (!llvm.ptr, i64) -> !llvm.ptr, ${element}`,
    );
  }

  load(array, index) {
    const { name, type, element } = array;
    if (!this.style.pointers) return this.value(element, `memref.load ${name}[${index.name}] : ${type}`);
    return this.value(element, `llvm.load ${this.address(array, index).name} : !llvm.ptr -> ${element}`);
  }

  store(value, array, index) {
    if (this.style.pointers)
      this.line(`llvm.store ${names([value, this.address(array, index)])} : ${value.type}, !llvm.ptr`);
    else this.line(`memref.store ${value.name}, ${array.name}[${index.name}] : ${array.type}`);
  }

  /** `terminator` takes a label for each branch. */
  joinInCfg(branches, terminator) {
    const labels = branches.map(() => this.label());
    const join = this.label();
    this.line(terminator(labels));
    branches.forEach(({ lines, value }, position) => {
      this.block(labels[position]);
      this.append([...lines, `cf.br ${jump(join, value)}`]);
    });
    const results = branches[0].value.map(({ type }) => this.fresh(type));
    this.block(join, results);
    return results;
  }

  /** Each branch returns a list of values, or nothing. */
  branch(condition, then, otherwise = () => []) {
    const branches = [then, otherwise].map((body) => this.capture(() => body() ?? []));
    if (this.style.cfg)
      return this.joinInCfg(branches, (labels) => `cf.cond_br ${condition.name}, ${labels.join(", ")}`);
    const results = this.open(branches[0].value, `scf.if ${condition.name}${arrow(branches[0].value)} {`);
    branches.forEach((branch, position) => {
      this.region(branch, `scf.yield ${typed(branch.value)}`);
      this.line(position === 0 ? "} else {" : "}");
    });
    return results;
  }

  /** One branch for each of `cases`, then the default. */
  switchOn(value, cases, body) {
    const branches = [...cases, undefined].map(() => this.capture(() => body() ?? []));
    if (this.style.cfg) {
      const targets = (labels) => cases.map((number, position) => `${number}: ${labels[position]}`).join(", ");
      return this.joinInCfg(
        branches,
        (labels) => `cf.switch ${typed([value])}, [default: ${labels.at(-1)}, ${targets(labels)}]`,
      );
    }
    const yielded = branches[0].value;
    const head = `scf.index_switch ${this.resize(value, "index").name}${yielded.length === 0 ? "" : ` -> ${types(yielded)}`}`;
    const results = this.open(yielded, head);
    branches.forEach((branch, position) => {
      this.line(position < cases.length ? `case ${cases[position]} {` : "default {");
      this.region(branch, `scf.yield ${typed(branch.value)}`);
      this.line("}");
    });
    return results;
  }

  finish(name, results) {
    const constants = [...this.constants].map(([text, value]) => `${value.name} = ${text}`);
    const body = [...constants, ...this.lines, `return ${typed(results)}`.trimEnd()];
    const indented = body.map((line) => (line.startsWith("^") ? line : `  ${line}`));
    const promise = ({ role }) => (role === "array" && this.style.restricts ? " {llvm.noalias}" : "");
    const parameters = this.parameters.map((parameter) => declared([parameter]) + promise(parameter));
    return [`func.func @${name}(${parameters.join(", ")})${arrow(results)} {`, ...indented, "}"].join("\n");
  }
}
