/** Fuzzes the cell parser, the bindings and the assistance: `node --import tsx test/fuzz/cell.ts [count] [first seed]`. */
import { fileURLToPath } from "node:url";
import { parseCell } from "../../kernel/language/cell.js";
import { Scope } from "../../kernel/language/scope.js";
import { emptyState } from "../../kernel/language/state.js";
import { BoundArray } from "../../kernel/language/values.js";
import { complete, completeness, inspect } from "../../kernel/session/assist.js";
import { byteLength } from "../../src/runtime/arrays.js";
import { constant } from "../kernel/support.js";
import { fuzz, fuzzFromCommandLine } from "./mutate.js";

const LARGEST_FILLED = 10_000;

const cells = [
  `%%mlir\n#map = affine_map<(i) -> (i)>\n${constant("f", 1)}\n%run @f() --vf 4 --backend=interp # once`,
  "%%c\n#define N \\\n 4\n/* { */ int f(char *s) { return s[0] == '}'; }\nN = 2\n%expect @f(i8[N] [1, 2]) == 0\n%ir @f --as llvm",
  '%s = type { i32 }\ndefine void @"a b"() {\n  ret void ; }\n}\n%expect @"a b" lacks "x --y"\n%sweep @f(a) --over N=1, 2,3',
  '# Parameters\nN = 12\ns = "a b"\nt = True\nsizes = [1, 2.5e0, [0x10]]\nM = (N + 1) * 2 ** 3 % 5 << 1 - -N / 4',
  "N = 6\na = f32[N, 2] random(seed=1, low=-2, high=2.5)\nb = a[1:-1]\nc = a[2, :1]\nd = a[0][1]\ne = u8[N] iota(3, step=2)",
  "a = i64[5] permutation(7)\nb = f16[a[0], 3] fill(2.5)\nc = i1[] [[1, 0], [0, 1]]\nd = index[4] random(1, 2, 9)\ne = i16[2] zeros",
];

function read(text) {
  completeness(text);
  // No text may make these reject, and a rejection that nothing handles ends the run.
  for (const cursor of [text.length, text.length >> 1]) {
    complete(emptyState, text, cursor);
    inspect(emptyState, text, cursor);
  }
  const bindings = parseCell({ name: "In[1]", text }).filter(({ kind }) => kind === "binding");
  const scope = new Scope(bindings);
  for (const { name, at } of bindings) {
    const value = scope.lookUp(name, at);
    if (value instanceof BoundArray && byteLength(value) < LARGEST_FILLED)
      new DataView(value.buffer, value.byteOffset, byteLength(value));
  }
}

export const fuzzCells = (options) => fuzz(cells, read, options);

if (process.argv[1] === fileURLToPath(import.meta.url)) fuzzFromCommandLine(fuzzCells);
