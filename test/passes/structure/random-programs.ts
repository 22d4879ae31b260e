/** Seeded LLVM IR. Each program is `i64 @f(ptr %p, i32 %x, i32 %y, i32 %z)`, with 64 i32s behind `%p`. */

export class Random {
  constructor(private state: number) {}

  below(bound: number): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % bound;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)];
  }
}

const predicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

class Writer {
  readonly lines: string[] = [];

  value(instruction: string): string {
    const name = `%t${this.lines.length}`;
    this.lines.push(`  ${name} = ${instruction}`);
    return name;
  }

  add(...lines: string[]): void {
    this.lines.push(...lines);
  }

  resize(value: string, from: number, to: number, extension = "sext"): string {
    return from === to ? value : this.value(`${from > to ? "trunc" : extension} i${from} ${value} to i${to}`);
  }

  finish(): string {
    return `define i64 @f(ptr %p, i32 %x, i32 %y, i32 %z) {\n${this.lines.join("\n")}\n}\n`;
  }
}

/** Any graph over variables on the stack. Each backward jump burns fuel, so the program ends. */
export function randomCfg(random: Random): string {
  const out = new Writer();
  const blocks = 2 + random.below(9);
  const variables = ["%a", "%b", "%c", "%d"];
  out.add("entry:", ...[...variables, "%fuel"].map((name) => `  ${name} = alloca i32`));
  out.add(...["%x", "%y", "%z", "0"].map((value, index) => `  store i32 ${value}, ptr ${variables[index]}`));
  out.add("  store i32 12, ptr %fuel", "  br label %b0");
  const read = () => out.value(`load i32, ptr ${random.pick(variables)}`);
  const operand = () => (random.below(3) === 0 ? String(random.below(4)) : read());
  const element = () => {
    const index = random.below(2) ? random.below(3) : out.value(`and i32 ${read()}, 3`);
    return out.value(`getelementptr inbounds i32, ptr %p, i32 ${index}`);
  };
  const sources = [
    operand,
    () => out.value(`load i32, ptr ${element()}`),
    () => out.value(`${random.pick(["add", "sub", "mul", "xor"])} i32 ${read()}, ${operand()}`),
  ];
  const backward = new Set<number>();
  for (let block = 0; block < blocks; block++) {
    out.add(`b${block}:`);
    for (let count = random.below(4); count > 0; count--) {
      const value = random.pick(sources)();
      out.add(`  store i32 ${value}, ptr ${random.below(3) ? random.pick(variables) : element()}`);
    }
    const target = () => {
      const next = random.below(3) ? block + 1 + random.below(Math.min(3, blocks - block)) : random.below(blocks + 1);
      if (next <= block) backward.add(next);
      return `label %${next <= block ? "again" : "b"}${next}`;
    };
    const cases = () => [0, 1, 2].map((value) => `i32 ${value}, ${target()}`).join(" ");
    const conditional = () =>
      `br i1 ${out.value(`icmp ${random.pick(predicates)} i32 ${read()}, ${operand()}`)}, ${target()}, ${target()}`;
    const terminators = [
      conditional,
      conditional,
      conditional,
      () => `br ${target()}`,
      () => `switch i32 ${read()}, ${target()} [${cases()}]`,
    ];
    out.add(`  ${random.below(16) ? random.pick(terminators)() : `ret i64 ${out.resize(read(), 32, 64)}`}`);
  }
  for (const block of backward) {
    out.add(`again${block}:`);
    const fuel = out.value(`add i32 ${out.value("load i32, ptr %fuel")}, -1`);
    out.add(`  store i32 ${fuel}, ptr %fuel`);
    out.add(`  br i1 ${out.value(`icmp sgt i32 ${fuel}, 0`)}, label %b${block}, label %b${blocks}`);
  }
  out.add(`b${blocks}:`);
  const digest = variables.reduce(
    (sum, name) => out.value(`add i32 ${out.value(`mul i32 ${sum}, 31`)}, ${out.value(`load i32, ptr ${name}`)}`),
    "1",
  );
  out.add(`  ret i64 ${out.resize(digest, 32, 64)}`);
  return out.finish();
}

/** One loop with two inductions and one or two exits that test them, with work before, between or after the tests. */
export function randomCountedLoop(random: Random): string {
  const out = new Writer();
  const width = random.pick([8, 8, 8, 32, 32, 64, 64, 128]);
  const usesPointer = random.below(5) === 0;
  out.add("entry:");
  const invariant = (bits: number) =>
    random.below(4) ? out.resize(random.pick(["%x", "%y"]), 32, bits) : String(random.pick([0, 1, 20, -1, 127, -128]));
  const type = usesPointer ? "ptr" : `i${width}`;
  const place = () => (usesPointer ? out.value(`getelementptr i32, ptr %p, i32 ${invariant(32)}`) : invariant(width));
  const [firstStart, secondStart] = [place(), place()];
  // A pointer that wrapped would make the result depend on where the array lies.
  const variableStep = out.resize(usesPointer ? out.value("srem i32 %z, 4") : "%z", 32, width);
  const flag = () => random.pick(["", "", "nsw", "nuw"]);
  const advance = (name: string) => {
    const step = random.pick([1, 1, 1, -1, -1, 2, 3, -4, variableStep]);
    if (usesPointer) return `getelementptr ${random.pick(["", "inbounds"])} i32, ptr ${name}, i${width} ${step}`;
    return `${random.pick(["add", "add", "sub"])} ${flag()} i${width} ${name}, ${step}`;
  };
  out.add("  br label %loop", "loop:");
  out.add(
    `  %i = phi ${type} [${firstStart}, %entry], [%i.next, %latch]`,
    `  %j = phi ${type} [${secondStart}, %entry], [%j.next, %latch]`,
  );
  out.add(
    "  %n = phi i64 [0, %entry], [%n.next, %latch]",
    `  %late = phi ${type} [${random.pick([firstStart, secondStart])}, %entry], [${random.pick(["%i", "%i.next"])}, %latch]`,
  );
  out.add(`  %i.next = ${advance("%i")}`, `  %j.next = ${advance("%j")}`, "  %n.next = add i64 %n, 1");

  const test = () => {
    let tested = random.pick(["%i", "%i", "%i.next", "%i.next", "%j", "%late"]);
    const compare = `icmp ${random.pick(predicates)}`;
    if (random.below(6) === 0) return out.value(`${compare} ${type} %i, %j`);
    if (usesPointer) return out.value(`${compare} ptr ${tested}, ${place()}`);
    const bits = random.below(3) ? width : random.pick([8, 32, 64]);
    if (random.below(5) === 0)
      tested = out.value(
        `${random.pick(["add", "mul", "shl", "sub"])} ${flag()} ${type} ${tested}, ${random.pick([2, 3, -2])}`,
      );
    tested = out.resize(tested, width, bits, random.pick(["sext", "zext"]));
    const sides = [tested, invariant(bits)];
    return out.value(`${compare} i${bits} ${(random.below(4) ? sides : sides.reverse()).join(", ")}`);
  };
  const work = (slot: number) => {
    if (random.below(2)) return;
    const address = out.value(`getelementptr i32, ptr %p, i64 ${out.value(`and i64 %n, ${slot}`)}`);
    out.add(`  store i32 ${out.value(`add i32 ${out.value(`load i32, ptr ${address}`)}, ${slot}`)}, ptr ${address}`);
  };
  const exits = random.below(4) ? ["latch"] : ["middle", "latch"];
  for (const [number, next] of exits.entries()) {
    work(3 + number);
    const labels = [`label %${next}`, `label %exit${number}`];
    out.add(`  br i1 ${test()}, ${(random.below(2) ? labels : labels.reverse()).join(", ")}`, `${next}:`);
  }
  work(7);
  out.add("  br label %loop");
  for (const number of exits.keys()) {
    out.add(`exit${number}:`);
    const last = usesPointer || random.below(2) ? "0" : out.resize(random.pick(["%i", "%j.next"]), width, 64);
    const trips = out.value(`mul i64 ${random.pick(["%n", "%n.next"])}, ${1001 + number}`);
    out.add(`  ret i64 ${out.value(`add i64 ${trips}, ${last}`)}`);
  }
  return out.finish();
}

/** Straight-line integer code that is rich in the shapes that rules look for. */
export function randomExpression(random: Random): string {
  const out = new Writer();
  out.add("entry:");
  const values: Record<number, string[]> = { 1: [], 8: [], 32: ["%x", "%y"] };
  values[8].push(out.resize("%x", 32, 8), out.resize("%z", 32, 8));
  values[1].push(out.resize("%y", 32, 1));
  const recent = (bits: number) => random.pick(values[bits].slice(-3));
  const constant = (bits: number) =>
    String(bits === 1 ? random.pick([true, false]) : random.pick([0, 1, -1, 2, 4, 5, 127, -128, 100, 99]));
  const operand = (bits: number) => (random.below(2) ? recent(bits) : constant(bits));
  const binary = [
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "and",
    "or",
    "xor",
    "xor",
  ];
  const makers = [
    (bits: number) => out.value(`${random.pick(binary)} i${bits} ${operand(bits)}, ${operand(bits)}`),
    (bits: number) =>
      out.value(
        `${random.pick(["udiv", "urem", "sdiv", "srem", "shl", "lshr", "ashr"])} i${bits} ${recent(bits)}, ${bits === 1 ? 1 : random.pick([1, 2, 3, 4])}`,
      ),
    (bits: number) => out.value(`select i1 ${recent(1)}, i${bits} ${operand(bits)}, i${bits} ${operand(bits)}`),
    (bits: number) => {
      const from = random.pick([1, 8, 32]);
      return out.resize(recent(from), from, bits, random.pick(["sext", "zext"]));
    },
    (bits: number) => {
      const [tested, bound] = [recent(bits), operand(bits)];
      values[1].push(out.value(`icmp ${random.pick(predicates)} i${bits} ${tested}, ${bound}`));
      const other = random.pick([bound, bound, constant(bits), out.value(`sub i${bits} 0, ${tested}`)]);
      const arms = [random.pick([tested, recent(bits)]), other].map((arm) => `i${bits} ${arm}`);
      return out.value(`select i1 ${values[1].at(-1)}, ${(random.below(2) ? arms : arms.reverse()).join(", ")}`);
    },
  ];
  for (let count = 0; count < 14; count++) {
    const bits = random.pick([1, 8, 8, 8, 32, 32]);
    values[bits].push(random.pick(makers)(bits));
  }
  [1, 8, 8, 32].forEach((bits, slot) => {
    out.add(
      `  store i32 ${out.resize(recent(bits), bits, 32)}, ptr ${out.value(`getelementptr i32, ptr %p, i32 ${slot}`)}`,
    );
  });
  out.add("  ret i64 0");
  return out.finish();
}
