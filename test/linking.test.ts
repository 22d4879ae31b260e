/** What a linker, a loader and the C library do for a program. `test/programs` has the cases that one C file can show. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { backendNames } from "../src/api/choices.js";
import { emitBinary, load } from "../src/api/emit.js";
import { compile, optimize, parse, print } from "../src/index.js";
import { scratchFolder } from "./kernel/support.js";
import { findTool, testWith } from "./support/tools.js";

const readC = (text) => parse(text, { language: "c", name: "in.c" });
const failure = (promise) =>
  promise.then(
    () => assert.unreachable("it should have failed"),
    (error) => `${error.name}: ${error.message}`,
  );

/** Gives the results and the output, in which stderr stands in brackets. */
async function runMain(module, backend) {
  let printed = "";
  const output = { write: (text) => (printed += text), writeError: (text) => (printed += `[${text}]`) };
  const program = await load(optimize(module).module, backend, { entries: ["main"], ...output });
  let results: unknown;
  try {
    results = program.call("main", []);
  } catch (error) {
    results = `${error.name}: ${error.message}`;
  }
  program.dispose();
  return { results, printed: printed.replaceAll("][", "") };
}

const counting = `
int puts(const char *); int atexit(void (*)(void));
static int count;
static void handler(void) { puts("handler"); }
__attribute__((constructor(200))) static void later(void) { count *= 10; }
__attribute__((constructor(101))) static void sooner(void) { count += 4; puts("start"); }
__attribute__((destructor)) static void end(void) { puts("end"); }
int next(void) { if (count == 40) atexit(handler); return ++count; }
int also(void) __attribute__((alias("next")));
extern int hook(void) __attribute__((weak));
int hooked(void) { return hook ? hook() : -1; }
float _Complex top = 4, bottom = 2;
float half(void) { return __real__(top / bottom); }`;

testWith(["clang"], "the library runs constructors once, and destructors on dispose", async () => {
  const module = await readC(counting);
  for (const backend of backendNames) {
    let printed = "";
    const executable = await compile(module, { backend, write: (text) => (printed += text) });
    assert.equal([...executable.call("next"), ...executable.call("next")].map(Number), [41, 42], backend);
    assert.is(printed, "start\n");
    executable.dispose();
    assert.is(printed, "start\nhandler\nend\n");
  }
});

testWith(["clang"], "a built wasm module starts itself, and imports neither helpers nor weak symbols", async () => {
  const bytes = await emitBinary(optimize(await readC(counting)).module, "wasm");
  const lines = [];
  const puts = (address) => lines.push(Buffer.from(exports.memory.buffer, address, 16).toString().split("\0")[0]);
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env: { puts } });
  assert.equal([exports.next(), exports.also(), exports.hooked(), exports.half()], [41, 42, -1, 2]);
  exports.__wasm_call_dtors();
  assert.equal(lines, ["start", "handler", "end"]);
});

testWith(["clang"], "a built library or object leaves its constructors and weak symbols to the linker", async () => {
  const folder = scratchFolder();
  const main = join(folder, "main.c");
  writeFileSync(
    main,
    "int also(void), hooked(void); int hook(void) { return 9; } int main(void) { return also() + hooked() != 50; }",
  );
  const module = await readC(
    `#include <stdio.h>\n${counting}\n__attribute__((destructor(101))) void last(void) { fputs("last", stdout); }`,
  );
  for (const kind of ["so", "o"]) {
    const built = join(folder, `built.${kind}`);
    writeFileSync(built, await emitBinary(optimize(module).module, kind));
    execFileSync(findTool("clang"), [main, built, "-o", join(folder, "main")]);
    const lines = execFileSync(join(folder, "main"), { encoding: "utf8" }).split("\n");
    assert.equal([lines[0], lines.toSorted()], ["start", ["end", "handler", "last", "start"]], kind);
  }
});

testWith(["clang"], "exit runs handlers in its caller's frame, while _exit and abort run none", async () => {
  const ending = (how) => `#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>
    static int *seen;
    static void handler(void) { printf("%d", *seen); }
    void (*volatile leave)(int) = exit;
    int main(void) { int local = 7; seen = &local; atexit(handler); ${how}; }`;
  const cases = [
    ["leave(3)", "7", /Trap.*(exit\(3\)|status 3)/],
    ["_exit(0)", "", /^$/],
    ["abort()", "", /Trap.*abort/],
  ];
  for (const [how, expected, outcome] of cases) {
    const module = await readC(ending(how));
    for (const backend of backendNames) {
      const { results, printed } = await runMain(module, backend);
      assert.is(printed, expected, `${how} on ${backend}`);
      assert.match(String(results), outcome);
    }
  }
});

test("MLIR's lists of constructors run, and print as LLVM's", async () => {
  const module = await parse(`
    llvm.mlir.global internal @cell(1 : i32) : i32
    llvm.mlir.global_ctors ctors = [@set], priorities = [0 : i32], data = [#llvm.zero]
    llvm.func @set() {
      %p = llvm.mlir.addressof @cell : !llvm.ptr
      %v = llvm.mlir.constant(5 : i32) : i32
      llvm.store %v, %p : i32, !llvm.ptr
      llvm.return
    }
    llvm.func @main() -> i32 {
      %p = llvm.mlir.addressof @cell : !llvm.ptr
      %v = llvm.load %p : !llvm.ptr -> i32
      llvm.return %v : i32
    }`);
  for (const backend of ["interp", "wasm"]) assert.equal((await runMain(module, backend)).results, [5n]);
  assert.match(
    await print(module),
    "llvm.mlir.global_ctors ctors = [@set], priorities = [0 : i32], data = [#llvm.zero]",
  );
  assert.match(await print(module, "llvm"), /@llvm.global_ctors = appending global .* i32 0, ptr @set/);
});

testWith(["clang"], "what takes a real assembler or linker runs natively, and is refused elsewhere", async () => {
  const assembly = await readC(`__attribute__((used)) static int kept = 6;
__asm__(".data\\n.globl pointer\\n.hidden pointer\\n.balign 8\\npointer: .quad kept\\n.text");
extern int *pointer;
int main(void) { return *pointer; }`);
  const section = await readC(`__attribute__((used, section("set"))) static int a = 2, b = 4;
extern int __start_set[], __stop_set[];
int main(void) { int sum = 0; for (int *p = __start_set; p < __stop_set; p++) sum += *p; return sum; }`);
  for (const module of [assembly, section]) assert.equal((await runMain(module, "native")).results, [6n]);
  for (const backend of ["interp", "wasm"]) {
    assert.match(await failure(runMain(assembly, backend)), "in.c:2:1: error: assembly outside a function");
    assert.match(await failure(runMain(section, backend)), /in.c:2:\d+: error: @__st\w+_set cannot be lowered/);
  }
  const old = await readC(
    'void f(void) {}\n__attribute__((section(".ctors"))) void (*p)(void) = f;\nint main(void) {}',
  );
  assert.match(await failure(runMain(old, "wasm")), /in.c:2:\d+: error: .*the section '.ctors'/);
});

testWith(["clang"], "generated calls pass by a module's own allocator and printers", async () => {
  const module = await parse(`
    func.func @malloc(%size: i64) -> !llvm.ptr {
      %null = llvm.mlir.zero : !llvm.ptr
      return %null : !llvm.ptr
    }
    func.func @printI64(%x: i64) { return }
    func.func @free(%x: f32) -> f32 { return %x : f32 }
    func.func @main() {
      %seven = arith.constant 7 : i64
      %cell = memref.alloc() : memref<i64>
      memref.store %seven, %cell[] : memref<i64>
      func.call @printI64(%seven) : (i64) -> ()
      %value = memref.load %cell[] : memref<i64>
      vector.print %value : i64
      memref.dealloc %cell : memref<i64>
      return
    }`);
  for (const backend of backendNames) assert.equal(await runMain(module, backend), { results: [], printed: "7\n" });
  assert.match(await failure(emitBinary(optimize(module).module, "so")), /:2:5: error: .*needs the C library's malloc/);
});

test("a function that is missing, or has another type than the runtime's, is a located error", async () => {
  const calls = [
    ["<2 x float> @gone(<4 x i32>)", "<2 x float> @gone(<4 x i32> zeroinitializer)"],
    ["double @sin(i64)", "double @sin(i64 1)"],
    ["i64 @strlen()", "i64 @strlen()"],
    ["ptr @malloc(float)", "ptr @malloc(float 1.0)"],
  ];
  for (const [declaration, call] of calls) {
    const module = await parse(`declare ${declaration}\ndefine void @main() {\n  call ${call}\n  ret void\n}`);
    for (const backend of ["interp", "wasm"]) {
      assert.match(
        (await runMain(module, backend)).results,
        /^(Trap|DiagnosticError): <input>:3:3: error: .*has no body/,
      );
    }
  }
});

testWith(["clang"], "long, size_t and complex results are those of the input's target", async () => {
  const text = `typedef __SIZE_TYPE__ size_t;
    int printf(const char *, ...); long labs(long), lround(double); char *strchr(const char *, int); void *calloc(size_t, size_t);
    void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
    volatile long m = -5; volatile double x = -2.5; volatile size_t most = -1;
    float _Complex a = 4, b = 2; double _Complex c = 9, d = 3;
    int order(const void *p, const void *q) { return *(long *)p - *(long *)q; }
    long list[] = {3, 1, 2}; char word[] = "lanes";
    int main(void) {
      printf("%lu %lx %ld %lld %zx %td %p\\n", m, m, m, (long long)m, most, (__PTRDIFF_TYPE__)m, (void *)0xfffffff0u);
      qsort(list, 3, sizeof *list, order);
      printf("%ld %ld %ld %s %d", labs(m), lround(x), list[0], strchr(word, 'n'), !calloc(most, most));
      printf(" %g %g", __real__(a / b), __real__(c / d));
    }`;
  const sizes = { wasm32: "ffffffff", "i686-linux-gnu": "ffffffff", "x86_64-w64-mingw32": "f".repeat(16) };
  for (const [target, most] of Object.entries(sizes)) {
    const flags = [`--target=${target}`, "-O1", "-fno-builtin", "-S", "-emit-llvm", "-xc", "-", "-o-"];
    const module = await parse(execFileSync(findTool("clang"), flags, { input: text, encoding: "utf8" }));
    for (const backend of ["interp", "wasm"]) {
      const expected = `4294967291 fffffffb -5 -5 ${most} -5 0xfffffff0\n5 -3 1 nes 1 2 3`;
      assert.equal(await runMain(module, backend), { results: [0n], printed: expected }, `${target} on ${backend}`);
    }
  }
});

testWith(["clang"], "stderr is a stream of its own, in order with stdout", async () => {
  const writing = (more) => `#include <errno.h>\n#include <stdio.h>\n#include <unistd.h>
    FILE *volatile log_to;
    int main(void) {
      log_to = stderr;
      printf("a"); fprintf(log_to, "%d", 1); fputs("b", stdout); fwrite("2", 1, 1, stderr); write(1, "c", 1);
      write(2, "3", 1); putc('d', stdout); dprintf(2, "4"); puts("e"); ${more}
    }`;
  const module = await readC(writing(""));
  for (const backend of backendNames)
    assert.is((await runMain(module, backend)).printed, "a[1]b[2]c[3]d[4]e\n", backend);
  const more =
    'errno = EDOM; perror("f"); static char room[99]; setvbuf(stdout, room, _IOFBF, 99); printf("g"); fclose(stderr);';
  const whole = await readC(writing(more));
  for (const _ of ["first", "after the first has closed a stream"]) {
    assert.match((await runMain(whole, "native")).printed, /e\n\[f: Numerical argument out of domain\n\]g$/);
  }
});

testWith(["clang"], "what is too large for a backend gets a plain message at its place", async () => {
  const allocating = `func.func private @rtclock() -> f64
func.func @main() -> memref<100000000000000xf32> {
  %m = memref.alloc() : memref<100000000000000xf32>
  return %m : memref<100000000000000xf32>
}`;
  const wide = `func.func @main() -> f32 {
  %v = arith.constant dense<1.0> : vector<4000000000xf32>
  %r = vector.reduction <add>, %v : vector<4000000000xf32> into f32
  return %r : f32
}`;
  const cases = [
    [await parse(allocating), /:3:8: error: .*out of memory/],
    [await parse(wide), /:[23]:8: error: this is over the limit/],
    [
      await readC("volatile int k;\nfloat big[1l << 32];\nint main(void) { return big[k]; }"),
      /in.c:2:7: error: .*(over the limit|globals need)/,
    ],
    [
      await readC("volatile long k = 1l << 40;\nint main(void) {\n  volatile char big[k]; return big[0]; }"),
      /in.c:3:3: error: .*(stack overflow|out of memory)/,
    ],
  ];
  for (const [module, expected] of cases) {
    for (const backend of backendNames) {
      const outcome = await runMain(module, backend).then(({ results }) => results, String);
      assert.match(outcome, expected);
    }
  }
  const careless = await readC(
    "void *malloc(unsigned long);\nint main(void) { volatile char *p = malloc(3e9); return p[8] = 1; }",
  );
  for (const backend of ["interp", "wasm"])
    assert.match((await runMain(careless, backend)).results, /in.c:2:.*allocation of 3,000,000,000 bytes/);
  const vector = "typedef char V __attribute__((vector_size(1 << 20)));\nV v;";
  assert.match(await failure(readC(vector)), "in.c:2:3: error: this is over the limit of 65,536 lanes");
});

test.run();
