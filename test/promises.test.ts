/** What is left of a promise when ops move or merge, and which objects a simd loop's promise covers. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { optimize, parse, print, run } from "../src/index.js";
import { testWith } from "./support/tools.js";

async function printedAfter(passes, text) {
  const { module } = optimize(await parse(text, { language: "llvm" }), passes && { passes });
  return print(module, "llvm");
}

const RANGE = "!0 = !{i32 0, i32 2}";

test("a promoted cell's first load keeps no range that a later load lacks", async () => {
  const text = `define i32 @f(ptr %p, i32 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %a = load i32, ptr %p, !range !0
      %b = load i32, ptr %p
      %sum = add i32 %b, %i
      store i32 %sum, ptr %p
      %next = add nsw i32 %i, 1
      %more = icmp slt i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      ret i32 %a
    }
    ${RANGE}`;
  const printed = await printedAfter(["raise-cfg", "canonicalize", "raise-loops", "licm"], text);
  assert.is(printed.match(/= load /g).length, 1);
  assert.not.match(printed, "!range");
});

test("a load that both arms make keeps what both promise", async () => {
  const arms = (second) => `define i32 @f(ptr %p, i1 %c) {
      br i1 %c, label %then, label %else
    then:
      %a = load i32, ptr %p, !range !0, !invariant.load !{}
      %x = add i32 %a, 1
      ret i32 %x
    else:
      %b = load i32, ptr %p, ${second}
      ret i32 %b
    }
    ${RANGE}`;
  const merged = async (second) => (await printedAfter(undefined, arms(second))).match(/= load .*/g).join();
  assert.match(await merged("!range !0"), /^= load i32, ptr %p, align 4, !range !\d+$/);
  assert.match(await merged("!invariant.load !{}"), /^= load i32, ptr %p, align 4, !invariant.load !\d+$/);
});

test("the parts of a load do not take the range of the whole", async () => {
  const text = `define i32 @f(ptr %p) {
      %whole = load i64, ptr %p, !range !{i64 4294967296, i64 8589934592}
      %parts = bitcast i64 %whole to <2 x i32>
      %low = extractelement <2 x i32> %parts, i32 0
      ret i32 %low
    }`;
  const printed = await printedAfter(["canonicalize"], text);
  assert.match(printed, "load i32");
  assert.not.match(printed, "!range");
});

test("an inlined body takes no promise of its old frame along, and gets none of its new one", async () => {
  const text = `declare void @read(ptr)
    define internal void @pass(ptr %p) "no-infs-fp-math"="true" {
      tail call void @read(ptr %p)
      ret void
    }
    define void @f() mustprogress "no-nans-fp-math"="true" "no-infs-fp-math"="true" {
      %slot = alloca i32
      store i32 1, ptr %slot
      call void @pass(ptr %slot)
      ret void
    }`;
  const printed = await printedAfter(["inline"], text);
  assert.match(printed, "  call void @read(ptr %slot)");
  assert.match(printed, "no-infs-fp-math");
  assert.not.match(printed, /mustprogress|no-nans-fp-math/);
});

test("only the library's sqrt becomes a math op", async () => {
  const isRaised = async ({ linkage = "", onCall = "", onCaller = "" }) => {
    const text = `declare ${linkage} double @sqrt(double)
      define double @f(double %x) ${onCaller} {
        %r = call double @sqrt(double %x) ${onCall}
        ret double %r
      }`;
    return (await printedAfter(["raise-libm"], text)).includes("@llvm.sqrt");
  };
  assert.ok(await isRaised({}));
  assert.ok(await isRaised({ onCaller: '"no-builtin-sin"' }));
  assert.not.ok(await isRaised({ onCall: "nobuiltin" }));
  assert.not.ok(await isRaised({ onCaller: '"no-builtin-sqrt"' }));
  assert.not.ok(await isRaised({ linkage: "extern_weak" }));
});

const parseC = (text) => parse(text, { language: "c", name: "loop.c" });

testWith(["clang"], "the promise covers a local array that all iterations share, and no private one", async () => {
  const scatter = (array) => `for (int i = 0; i < 64; i++) ${array}[at[i]] += i;`;
  const module = await parseC(`void use(int *);
    void shared(const int *at) { int h[64] = {0};
      _Pragma("omp simd") ${scatter("h")}
      use(h); }
    static void kernel(int *h, const int *at) {
      _Pragma("clang loop vectorize(assume_safety)") ${scatter("h")} }
    void inlined(const int *at, int n) { int h[n]; use(h); kernel(h, at); use(h); }
    void reduced(const int *at) { int h[64] = {0};
      _Pragma("omp simd reduction(+ : h)") ${scatter("h")}
      use(h); }
    static void twice(int *x) { *x *= 2; }
    void temporary(int *h, const int *at) {
      _Pragma("omp simd") for (int i = 0; i < 64; i++) { int x = h[at[i]]; twice(&x); h[at[i]] = x; } }`);
  const { loops } = optimize(module, { target: "avx2" });
  const isVectorized = (line) => loops.findLast((loop) => loop.line === line && loop.vectorized) !== undefined;
  assert.equal([3, 6, 13].map(isVectorized), [true, true, true]);
  assert.ok(loops.some(({ line, blockers }) => line === 9 && blockers.some(({ code }) => code.includes("dependence"))));
});

testWith(["clang"], "a false promise about a shared local array is still reported", async () => {
  const module = await parseC(`int f(void) { int h[4] = {0};
    _Pragma("omp simd") for (int i = 0; i < 8; i++) h[i & 3] += i;
    return h[0]; }`);
  const error = await run(module, "f", [], { backend: "interp" }).catch((thrown) => thrown);
  assert.match(error.message, "broken ivdep promise");
});

testWith(["clang"], "a simd loop may carry a dependence only from one statement to a later one", async () => {
  const outcome = async (body, pragma = "omp simd") => {
    const module = await parseC(`int a[32], b[32];
      int f(void) { _Pragma("${pragma}") for (int i = 1; i < 8; i++) { ${body} } return 0; }`);
    return run(module, "f", [], { backend: "interp" }).then(
      () => "allowed",
      ({ message }) => /broken ivdep promise/.exec(message)[0],
    );
  };
  assert.is(await outcome("a[i] = a[i + 1];"), "allowed");
  assert.is(await outcome("if (i & 1) a[i] = i; b[i] = a[i - 1];"), "allowed");
  const broken = [
    "a[i + 1] = a[i];",
    "b[i] = a[i + 1]; a[i] = 1; b[i] += a[i + 1];",
    "if (i & 1) a[i] = i; else b[i] = a[i - 1];",
    "for (int j = 0; j < 2; j++) { if (j) a[i] = i; if (!j) b[i] = a[i - 1]; }",
  ];
  for (const body of broken) assert.is(await outcome(body), "broken ivdep promise", body);
  assert.is(await outcome("a[i] = a[i + 1];", "clang loop vectorize(assume_safety)"), "broken ivdep promise");
});

testWith(["clang"], "a conditional lastprivate is refused at its loop", async () => {
  const error = await parseC(`int f(int n, int *a) { int last = -1;
#pragma omp simd lastprivate(conditional : last)
    for (int i = 0; i < n; i++) if (a[i]) last = i;
    return last; }`).catch((thrown) => thrown);
  assert.match(error.message, /^loop\.c:2:\d+: error: .*lastprivate\(conditional/);
});

test.run();
