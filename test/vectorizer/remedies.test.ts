/** Follows each remedy as a user would, by editing the source as its words say, and looks at what then happens. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { optimize, parse } from "../../src/index.js";
import { testWith } from "../support/tools.js";

const prelude = `struct vec { int n; int *el; float *x; float total; long hits; };
struct image { struct { int w, h; } *size; unsigned char *px; };
__attribute__((noinline)) static int twice(int x) { return 2 * x; }
int unknown(int);
`;

// One function on each line, its loop on the next, and the rest on a third. Then the edits that AVX2 is to be offered.
const functions = [
  [
    "void rare(int *o, struct vec *v, int n)",
    "for (int i = 0; i < n; i++) if (o[i] > 0) o[i] = v->el[i];",
    "",
    "read once",
  ],
  ["void base(struct vec *v, int by)", "for (int i = 0; i < v->n; i++) v->el[i] += by;", ""],
  ["void bytes(struct image *m)", "for (int i = 0; i < m->size->w; i++) m->px[i] ^= 255;", ""],
  [
    "float total(struct vec *v, int n) { float s = 0;",
    "for (int i = 0; i < n; i++) s += v->x[i];",
    "return s;",
    "reassociate",
  ],
  ["void sum(float *s, const float *x, int n)", "for (int i = 0; i < n; i++) *s += x[i];", "", "reassociate"],
  [
    "float scaled(int *o, struct vec *v, float *x) { float s = 0;",
    "for (int i = 0; i < v->n; i++) { o[i] = 1; s += x[i]; }",
    "return s;",
    "read once",
    "reassociate",
  ],
  [
    "void rows(int *restrict *restrict z, int *restrict x, int *restrict *restrict y, int r, int c, int n)",
    "for (int t = 0; t < n; t++) z[r][c] += x[t] * y[t][c];",
    "",
    "local",
  ],
  [
    "void count(long *hits, const long *a, int n)",
    "for (int i = 0; i < n; i++) if (a[i] > 3) hits[0] += a[i];",
    "",
    "local",
  ],
  ["void prefix(int *p, int n)", "for (int i = 1; i < n; i++) p[i] = p[i] + p[i - 1];", ""],
  [
    "void prefixes(float *p, const float *restrict q, int n)",
    "for (int i = 1; i < n; i++) p[i] = q[i] + p[i - 1];",
    "",
    "carry",
    "reassociate",
  ],
  [
    "_Bool all(const unsigned short *v, long n, unsigned short top) { _Bool ok = 1;",
    "for (long k = 0; k < n; k++) ok = ok && v[k] < top;",
    "return ok;",
    "evaluate",
  ],
  [
    "int any(const int *v, int n) { int seen = 0;",
    "for (int k = 0; k < n; k++) seen = seen || v[k] == 7;",
    "return seen;",
    "evaluate",
  ],
  [
    "float peak(float *restrict o, const float *x, int n) { float m = 0;\n#pragma clang loop distribute(disable)",
    "for (int i = 0; i < n; i++) { float t = 2 * x[i]; o[i] = t; m = m > t ? m : t; }",
    "return m;",
    "skip NaN",
  ],
  [
    "void lookup(float *o, const float *table, const int *at, int n)",
    "for (int i = 0; i < n; i++) o[i] = table[at[i]] / (o[i] + 1) / 3;",
    "",
    "restrict",
  ],
  [
    "void scatter(float *a, const int *at, int n)",
    "for (int i = 0; i < n; i++) a[at[i]] = 1 / a[at[i]] / 3;",
    "",
    "ivdep",
  ],
  [
    "int find(const int *a, int n, int key) { int i;",
    "for (i = 0; i < n; i++) if (a[i] == key) break;",
    "return i;",
    "size",
  ],
  [
    "void called(int *restrict o, const int *a, int n)",
    "for (int i = 0; i < n; i++) o[i] = twice(a[i]);",
    "",
    "inline",
  ],
  // Nothing helps these, or the promise that would is plainly false.
  ["void opaque(int *o, int n)", "for (int i = 0; i < n; i++) o[i] = unknown(i);", ""],
  [
    "unsigned hash(const char *s, int n) { unsigned h = 0;",
    "for (int i = 0; i < n; i++) h = h * 31 ^ s[i];",
    "return h;",
  ],
  ["void filter(float *a, const int *at, int n)", "for (int i = 1; i < n; i++) a[i] = a[i - 1] / 3 + a[at[i]];", ""],
  ["void histogram(int *h, const unsigned char *restrict a, int n)", "for (int i = 0; i < n; i++) h[a[i]]++;", ""],
  [
    "void ring(float *restrict r, float *restrict a, int n)",
    "for (int i = 0; i < n; i++) { a[i] /= r[i & 7] / 3; r[(i + 3) & 7] = a[i]; }",
    "",
  ],
  ["void mirror(int *a, int n)", "for (int i = 0; i < n; i++) a[i] = a[n - 1 - i] + 1;", ""],
  ["void bins(int *h, const float *restrict x, int n)", "for (int i = 0; i < n; i++) h[(int)(x[i] * 10)]++;", ""],
  ["void shuffle(float *a, const int *k, int n)", "for (int i = 0; i < n; i++) a[i] = a[k[i] & 15] / 3;", ""],
  ["void copy(char *d, const char *s)", "while (*s) *d++ = *s++;", "", "size"],
];

const namesIn = (list) => list.replaceAll("`", "").split(/, | or | and /);

function withLocals(code, list, storesBack) {
  const names = namesIn(list).sort((a, b) => b.length - a.length);
  const before = names.map((name, k) => `__typeof__(${name}) own${storesBack}${k} = ${name};`).join(" ");
  const after = storesBack ? names.map((name, k) => `${name} = own${storesBack}${k};`).join(" ") : "";
  const loop = names.reduce((text, name, k) => text.replaceAll(name, `own${storesBack}${k}`), code.loop);
  return { head: `${code.head} ${before}`, loop, tail: `${after} ${code.tail}` };
}

function withParameters(code, list, spell) {
  const declare = (head, name) => head.replace(new RegExp(`\\*${name}\\b`), spell(name));
  return { head: namesIn(list).reduce(declare, code.head) };
}

const edits = {
  "read once": [/never changes (.*?), read (?:it|them) in front/, (code, list) => withLocals(code, list, false)],
  local: [/loop reaches (.*?), keep (?:it|them) in a local/, (code, list) => withLocals(code, list, true)],
  carry: [
    /instead of loading it from (\w+)\[i - 1\]/,
    ({ head, loop }, array) => ({
      head: `${head} __typeof__(*${array}) last = ${array}[0];`,
      loop: loop.replace(`${array}[i - 1]`, "last").replace(`${array}[i] =`, `${array}[i] = last =`),
    }),
  ],
  evaluate: [
    /write `&` for `&&` and `\|` for `\|\|`/,
    ({ loop }) => ({ loop: loop.replace("&&", "&").replace("||", "|") }),
  ],
  "skip NaN": [
    /let `(\w+)` take a new value only where a comparison is true/,
    ({ loop }, m) => ({ loop: loop.replace(new RegExp(`${m} = ${m} > (\\S+) \\? .*?;`), `if ($1 > ${m}) ${m} = $1;`) }),
  ],
  restrict: [
    /memory of (.*?) during the call, declare \w+ `restrict`/,
    (code, list) => withParameters(code, list, (name) => `*restrict ${name}`),
  ],
  size: [
    /if (.*?) always ha\w+ N elements.*`\[static N\]`/,
    (code, list) => withParameters(code, list, (name) => `${name}[static 4096]`),
  ],
  reassociate: [
    /put `(#pragma clang fp [^`]*)` at the top of the function/,
    ({ head }, pragma) => ({ head: head.replace("{", `{\n${pragma}\n`) }),
  ],
  ivdep: [
    /put `(#pragma clang loop [^`]*)` in front of the loop/,
    ({ head }, pragma) => ({ head: `${head}\n${pragma}` }),
  ],
  inline: [
    /give `twice` `(__attribute__.*?)`, and no `noinline`/,
    (code, attribute) => ({ prelude: code.prelude.replace("__attribute__((noinline))", attribute) }),
  ],
};

const codeOf = ([head, loop, tail]) => ({ prelude, head: head.includes("{") ? head : `${head} {`, loop, tail });
const textOf = ({ head, loop, tail }) => `${head}\n${loop}\n${tail} }\n`;

function follow(code, remedy) {
  const used = [];
  for (const clause of remedy.split("; and ")) {
    const [name, [pattern, edit]] =
      Object.entries(edits).find(([, [pattern]]) => pattern.test(clause)) ?? assert.unreachable(`unclear: ${clause}`);
    code = { ...code, ...edit(code, ...pattern.exec(clause).slice(1)) };
    used.push(name);
  }
  return { code, used };
}

for (const target of ["avx2", "wasm"]) {
  testWith(["clang"], `each remedy that ${target} offers for C gets the loop vectorized, with its gain`, async () => {
    const module = await parse(prelude + functions.map((each) => textOf(codeOf(each))).join(""), { language: "c" });
    const { loops } = optimize(module, { target });
    assert.is(loops.length, functions.length);
    let offered = 0;
    for (const each of functions) {
      const [head, , , ...expected] = each;
      const { remedy } = loops.find((loop) => head.includes(` ${loop.function}(`)).blockers[0] ?? {};
      const { code, used } = remedy ? follow(codeOf(each), remedy) : { used: [] };
      if (target === "avx2") assert.equal(used, expected, `${head}: ${remedy}`);
      if (!remedy) continue;

      offered++;
      const edited = await parse(code.prelude + textOf(code), { language: "c" });
      const [{ vectorized, plan, vf, uf }] = optimizeInPlace(edited, { target }).remarks.loops;
      assert.ok(vectorized, textOf(code));
      const gain = plan.scalarCost / plan.candidates.find((one) => one.vf === vf && one.uf === uf).cost;
      const promised = Number(/estimated gain of ([\d.]+)x/.exec(remedy)[1]);
      assert.ok(Math.abs(Math.log(gain / promised)) < Math.log(1.6), `${head}: ${promised} was promised, for ${gain}`);
    }
    assert.ok(offered >= 10, `only ${offered} remedies`);
  });
}

const mlirLoop = (parameters, body, { attributes = "", carried = "", callee = "" } = {}) => `${callee}
func.func @f(%n: index, ${parameters}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  ${carried ? "%r = " : ""}scf.for %i = %c0 to %n step %c1 ${carried} {
    ${body}
  } ${attributes}
  ${carried ? "memref.store %r, %a[%c0] : memref<?xf32>" : ""}
  return
}`;

const gatherInto = (stored) => `%j = memref.load %at[%i] : memref<?xindex>
    %x = memref.load %a[%j] : memref<?xf32>
    %y = arith.divf %one, %x : f32
    %z = arith.divf %y, %x : f32
    memref.store %z, ${stored} : memref<?xf32>`;

const llvmSum = `define float @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %t, %loop ]
  %p = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %p
  %t = fadd float %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %t
}`;

const twice = `func.func private @twice(%x: f32) -> f32 attributes {no_inline} {
  %y = arith.addf %x, %x : f32
  return %y : f32
}`;

// The input, the remedy with its spelling in a group, and where that spelling goes.
const inputs = [
  [llvmSum, /write `(reassoc)` on line 9/, ["fadd", "fadd $"]],
  [
    mlirLoop(
      "%a: memref<?xf32>",
      "%x = memref.load %a[%i] : memref<?xf32>\n%t = arith.addf %s, %x : f32\nscf.yield %t : f32",
      { carried: "iter_args(%s = %one) -> f32" },
    ),
    /write `(fastmath<reassoc>)` on line 8/,
    ["%s, %x", "%s, %x $"],
  ],
  [
    mlirLoop("%o: memref<?xf32>, %a: memref<?xf32>, %at: memref<?xindex>", gatherInto("%o[%i]")),
    /memory of %o during the call, declare it `(.*?)`/,
    ["%o: memref<?xf32>", "%o: memref<?xf32> $"],
  ],
  [
    mlirLoop("%a: memref<?xf32>, %at: memref<?xindex>", gatherInto("%a[%j]"), { attributes: "{hole}" }),
    /give the loop `(.*?)`/,
    ["{hole}", "$"],
  ],
  [
    mlirLoop(
      "%a: memref<?xf32>",
      "%x = memref.load %a[%i] : memref<?xf32>\n%y = func.call @twice(%x) : (f32) -> f32\nmemref.store %y, %a[%i] : memref<?xf32>",
      { callee: twice },
    ),
    /give @twice `(.*?)`, and no `no_inline`/,
    ["attributes {no_inline}", "$"],
  ],
];

test("a remedy for IR is spelled in that IR", async () => {
  for (const [text, pattern, [place, edited]] of inputs) {
    const verdictOn = async (input) => optimize(await parse(input), { target: "avx2" }).loops[0];
    const { remedy = "" } = (await verdictOn(text)).blockers[0];
    assert.match(remedy, pattern);
    const followed = text.replace(place, edited.replace("$", pattern.exec(remedy)[1]));
    assert.ok((await verdictOn(followed)).vectorized, followed);
  }
});

test.run();
