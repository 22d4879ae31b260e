/** LLVM IR as people paste it: the dumps of a real clang, and names that a real demangler has rewritten. */
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { optimize, parse, run } from "../../src/index.js";
import { findTool, testWith } from "../support/tools.js";

const loops = `struct point { float x, y; };
float bias;
void gain(float *v, int n) { for (int i = 0; i < n; i++) v[i] += bias; }
static void twice(float *restrict a, float *restrict b, int n) { for (int i = 0; i < n; i++) a[i] = 2 * b[i]; }
void caller(float *a, float *b, int n) { twice(a, b, n); }
void shift(struct point *p, int n) { for (int i = 0; i < n; i++) p[i].x += p[i].y; }`;

function dumpOf(...options) {
  const flags = ["-O2", "-g", "-c", "-xc", "-", "-o", "/dev/null", ...options.flatMap((option) => ["-mllvm", option])];
  return spawnSync(findTool("clang"), flags, { input: loops, encoding: "utf8", maxBuffer: 2 ** 28 }).stderr;
}

async function read(text) {
  const warnings = [];
  const module = await parse(text, { onWarning: (message) => warnings.push(message) });
  const vectorized = optimize(module).loops.filter((loop) => loop.vectorized);
  return { module, warnings: warnings.join("\n"), vectorized: vectorized.map((loop) => loop.function) };
}

const refusal = (text) => parse(text).then(() => assert.unreachable("it should have failed"), String);

testWith(["clang"], "dumps of functions are read once they have their struct types", async () => {
  const dump = dumpOf("-print-before=loop-vectorize");
  assert.match(await refusal(dump), "paste its line '%struct.point = type { ... }' above the function");
  const { warnings, vectorized } = await read(`%struct.point = type { float, float }\n${dump}`);
  assert.equal(vectorized, ["gain", "caller", "shift"]);
  assert.match(warnings, /^<input>:\d+:\d+: warning: undefined metadata and attributes are dropped/);
});

testWith(["clang"], "a dump of a loop is refused, and each remedy for it works", async () => {
  const ofLoop = ["-print-after=indvars", "-filter-print-funcs=gain"];
  assert.match(await refusal(dumpOf(...ofLoop)), /:1:1: error: .*-print-loop-func-scope.*-print-module-scope/);
  assert.equal((await read(dumpOf(...ofLoop, "-print-loop-func-scope"))).vectorized, ["gain"]);
  const whole = await read(dumpOf(...ofLoop, "-print-module-scope"));
  assert.ok(whole.vectorized.includes("gain"));
  assert.not.match(whole.warnings, "dropped");
});

testWith(["clang"], "of many dumps, the last is read, and a warning says so", async () => {
  const some = await read(dumpOf("-print-after=instcombine", "-filter-print-funcs=gain"));
  assert.match(some.warnings, /@gain is dumped \d+ times, and only this last version is read/);
  assert.match(
    (await read(dumpOf("-print-after=globalopt,instcombine,x86-isel"))).warnings,
    /of \d+ dumps, only this last one of a whole module/,
  );
});

test("a function without any metadata is read, but a missing symbol is still an error", async () => {
  const copied = "define i32 @f(ptr %p) {\n  %x = load i32, ptr %p, !tbaa !5\n  ret i32 %x\n}";
  assert.match((await read(copied)).warnings, ":2:32: warning: undefined metadata and attributes are dropped (!5)");
  assert.match(await refusal(copied.replace("ptr %p, ", "ptr @typo, ")), "use of undefined symbol @typo");
});

const classes = `#define KEPT __attribute__((noinline))
namespace ns {
int start = 1;
template <class T, int N> KEPT T sum(const T *p) { T s = 0; for (int i = 0; i < N; i++) s += p[i]; return s; }
}
namespace { KEPT int counted(int x) { static int calls; return x + ++calls; } }
struct V {
  int x;
  KEPT int operator()(int y) const { return x * y; }
  KEPT V &operator<<=(int k) { x <<= k; return *this; }
  KEPT V &operator=(int k) { x = k; return *this; }
  KEPT int operator[](long i) && { return x + i; }
  KEPT operator long() const { return x; }
};
KEPT bool operator<(V const &a, V const &b) { return a.x < b.x; }
KEPT int operator%(V const &a, int b) { return a.x % b; }
KEPT int operator%(V const &a, char b) { return a.x % b + 1000; }
struct B { virtual int f() const { return 1; } };
struct D : B { int f() const override { return 2; } };
KEPT int dispatch(B const &b) { return b.f(); }
template <class F> KEPT auto apply(F f, int x) -> decltype(f(x)) { return f(x); }
KEPT int through(int (*f)(int), int x) { return f(x); }
int a[64];
extern "C" int printf(const char *, ...);
int main() {
  for (int i = 0; i < 64; i++) a[i] = i + ns::start;
  V v{3}, w{4};
  v <<= 2, w = 5;
  printf("%d %d %d %d %d %d ", ns::sum<int, 64>(a), counted(2), v(3), v < w, v % 5, v % '\\5');
  printf("%ld %d %d %d %d", (long)v, V{2}[3], dispatch(D()), apply([&](int y) { return y + v.x; }, 2), through(counted, 1));
}`;

function demangled(text) {
  const flags = ["-O1", "-fno-rtti", "-S", "-emit-llvm", "-xc++", "-", "-o-"];
  const input = execFileSync(findTool("clang"), flags, { input: text });
  return execFileSync(findTool("llvm-cxxfilt"), { input, encoding: "utf8" });
}

testWith(
  ["clang", "llvm-cxxfilt"],
  "demangled templates, operators and overloads reach the right functions",
  async () => {
    const whole = demangled(classes);
    assert.match(whole, "@V::operator()(int) const(ptr");
    const filtered = whole.replace(/^(declare |attributes |!|\$).*$/gm, "");
    for (const text of [whole, filtered]) {
      let printed = "";
      await run((await read(text)).module, "main", [], { backend: "interp", write: (more) => (printed += more) });
      assert.is(printed, "2080 3 36 0 2 1002 12 5 2 14 3");
    }
  },
);

testWith(
  ["clang", "llvm-cxxfilt"],
  "two symbols with one demangled name are refused, with what to turn off",
  async () => {
    const text = demangled("struct A { virtual ~A(); };\nA::~A() {}");
    assert.match(await refusal(text), /redefinition of @"A::~A\(\)"[\s\S]*Demangle identifiers/);
  },
);

test.run();
