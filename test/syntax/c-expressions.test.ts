import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse } from "../../src/index.js";
import { testWith } from "../support/tools.js";

const prelude = `struct V { int n, *el, arr[4]; struct { int x; } in[3]; int (*get)(int); };
#define AT(i) o[(i) + 1]
#define EL(v, i) (v)->el[i]
#define BARE(v, i) v->el[i]
#define EACH(i) for (i = 0; i < 4; i++)
int g, G[4][4], *gp; void h(int);
void f(int *o, struct V *v, int **z, int k, char *c) {`;

// Each statement, with what it loads, stores and calls, in the order in which clang does so.
const statements = [
  ["o[k] = v->n;", "v->n", "o[k]"],
  ["v->el[k] += z[k][1];", "z[k]", "z[k][1]", "v->el", "v->el[k]", "v->el[k]"],
  ["*o++ = *(c + 1);", "*(c + 1)", "*o++"],
  ["v[k].in[1].x++;", "v[k].in[1].x", "v[k].in[1].x"],
  ["--v->arr[k];", "v->arr[k]", "v->arr[k]"],
  ["(*o)++;", "(*o)", "(*o)"],
  ["AT(k) = g + G[0][k] + gp[k];", "g", "G[0][k]", "gp", "gp[k]", "AT(k)"],
  ["k = EL(v, k);", "the base or index of EL(v, k)", "EL(v, k)"],
  ["k = BARE(v, k);", "the base or index of BARE(v, k)", "BARE(v, k)"],
  ["k = AT(o[k]);", "o[k]", "AT(o[k])"],
  ["EACH(k) o[k] = 0;", "o[k]"],
  ["k = ((short *)c)[k] * (*v).n * *z[k] * (*z)[k];", "((short *)c)[k]", "(*v).n", "z[k]", "*z[k]", "*z", "(*z)[k]"],
  ["h(v[k].el[o[k]]);", "v[k].el", "o[k]", "v[k].el[o[k]]", "h"],
  ["if (k) *(int *)c = *(short *)(c + 4) + 1;", "*(short *)(c + 4)", "*(int *)c"],
  ["if (k) (o + 1)[k] /* é = ] */ = v->get(k);", "v->get", "v->get", "(o + 1)[k]"],
  ['\th("é]"[k]); o[k] <<= 1;', "h", "o[k]", "o[k]"],
];

testWith(["clang"], "each load, store and call knows the expression that it came from", async () => {
  const text = [prelude, ...statements.map(([statement]) => statement), "}"].join("\r\n");
  const locations = (await parse(text, { language: "c" })).nested().map((op) => op.location);
  for (const [position, [statement, ...expected]] of statements.entries()) {
    const found = locations.filter(({ line, expression }) => line === position + 8 && expression);
    assert.equal(
      found.map(({ expression }) => expression),
      expected,
      statement,
    );
  }
});

test.run();
