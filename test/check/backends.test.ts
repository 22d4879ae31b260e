/** What a check does with native code. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileInSandbox } from "../../kernel/sandbox/index.js";
import { checkAgainst, checkFunction } from "../../src/api/check.js";
import { detailsOf, faultsOf, findingsOf } from "../../src/check/report.js";
import { formatDiagnostic } from "../../src/ir/diagnostics.js";
import { compileC } from "../../src/syntax/c/index.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { openSession, saxpy } from "../kernel/support.js";
import { testWith } from "../support/tools.js";

const moduleOf = async (text) => (await compileC({ name: "t.c", text })).module;
const faults = (report) => faultsOf(report).map(formatDiagnostic).join("\n");
const rowOf = (report, heading) => new Map(detailsOf(report)).get(heading);
const native = { backend: "native", compileNative: compileInSandbox };

const packing = (body) => `#include <emmintrin.h>
  void plain(short *restrict d, const int *restrict s) {
    for (int i = 0; i < 8; i++) d[i] = s[i] > 32767 ? 32767 : s[i] < -32768 ? -32768 : s[i];
  }
  void hand(short *restrict d, const int *restrict s) {
    __m128i low = _mm_loadu_si128((void *)s), high = _mm_loadu_si128((void *)(s + 4));
    ${body}
  }`;
const right = "_mm_storeu_si128((void *)d, _mm_packs_epi32(low, high));";

async function against(body, [first, second] = ["plain", "hand"], settings = native) {
  const module = await moduleOf(packing(body));
  return checkAgainst([module, first], [module, second], settings);
}

if (process.arch === "x64") {
  testWith(["clang"], "an intrinsic is really called, whichever function has it", async () => {
    for (const order of [
      ["plain", "hand"],
      ["hand", "plain"],
    ]) {
      const report = await against(right, order);
      assert.is(faults(report), "");
      assert.is(rowOf(report, "the native backend"), `ran ${report.inputs} inputs`);
      const swapped = await against(right.replace("low, high", "high, low"), order);
      assert.match(faults(swapped), `@${order[1]} on the native backend changes what @${order[0]} does: %d[`);
    }
  });

  testWith(["clang"], "without native code there is no verdict on an intrinsic", async () => {
    const report = await against(right, undefined, { backend: "wasm" });
    assert.equal(findingsOf(report), []);
    assert.match(faults(report), /could not test @plain: .* depends on @llvm.x86.sse2.packssdw.128/);
  });

  testWith(
    ["clang"],
    "native code that crashes, strays or never ends is a finding, and the next check runs",
    async () => {
      const endings = {
        "segmentation fault": `${right} *(volatile int *)(long)(d[0] & 8) = 1;`,
        "it writes outside the arrays": `${right} d[9] = 1;`,
        "still running after": `${right} while (*(volatile short *)d == 0) {}`,
      };
      for (const [message, body] of Object.entries(endings)) assert.match(faults(await against(body)), message);
      assert.is(faults(await against(right)), "");
    },
  );
}

testWith(["clang"], "a fault that only native code has is found with no backend named", async () => {
  const module = await moduleOf(`struct box { int *data; int n; }; int last;
    void f(struct box *b) { int *d = b->data; for (int i = 0, n = b->n; i < n; i++) d[i] ^= 5; last = b->n; }`);
  const report = await checkFunction(module, "f", { compileNative: compileInSandbox });
  assert.is(faults(report), "");
  for (const name of ["wasm", "native"]) assert.is(rowOf(report, `the ${name} backend`), `ran ${report.inputs} inputs`);

  const miscompiling = (lowered, options) => {
    for (const op of lowered.nested().filter(({ name }) => name === "llvm.store")) {
      if (op.operands[1].op?.attribute("global_name", "symbol")?.name === "last") op.erase();
    }
    return compileInSandbox(lowered, options);
  };
  const broken = await checkFunction(module, "f", { compileNative: miscompiling });
  assert.match(faults(broken), /the native backend changes what @f does: @last\[0\] is 0, not -?\d/);
});

testWith(["clang"], "a function with effects is never called on made-up arguments", async () => {
  const module = await moduleOf("int getpid(void); int f(int n) { return n > 2 ? getpid() : 0; }");
  const report = await checkFunction(module, "f", native);
  assert.is(faults(report), "");
  assert.match(rowOf(report, "the native backend"), /^ran \d+ inputs; not \d+, since @getpid has no body$/);
});

test("without clang, the report says that native code did not run", async () => {
  const { PATH, LANEBOOK_CLANG = "" } = process.env;
  Object.assign(process.env, { PATH: "", LANEBOOK_CLANG: "" });
  try {
    const report = await checkFunction(parseMlir({ name: "t", text: saxpy }), "saxpy", {});
    assert.is(rowOf(report, "the native backend"), "did not run, since there is no clang");
    assert.is(rowOf(report, "the wasm backend"), `ran ${report.inputs} inputs`);
  } finally {
    Object.assign(process.env, { PATH, LANEBOOK_CLANG });
  }
});

testWith(["clang"], "%check runs both backends, unless one is chosen", async () => {
  const { session, succeeds } = openSession();
  try {
    await succeeds(`${saxpy}\na = f32[99] iota`);
    assert.match(
      (await succeeds("%check @saxpy(2, a, a[1:][:50])")).text,
      /wasm backend +ran 1 input.*native backend +ran 1 input/s,
    );
    assert.not.match((await succeeds("%check @saxpy(2, a, a) --backend wasm")).text, "native");
  } finally {
    await session.close();
  }
});

test.run();
