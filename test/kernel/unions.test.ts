import { test } from "uvu";
import * as assert from "uvu/assert";
import { testWith } from "../support/tools.js";
import { openSession } from "./support.js";

testWith(["clang"], "a function that takes a union stays callable from later cells", async () => {
  const { session, succeeds } = openSession();
  try {
    await succeeds(`%%c
union u { int *p; long n; };
__attribute__((noinline)) int get(union u x) { return *x.p; }
__attribute__((noinline)) static long number(union u x) { return x.n; }
long first(int *a) { return get((union u){a}) + number((union u){.n = 1L << 40}); }
%expect @first(i32[1] fill(7)) == 2 ** 40 + 7`);
    const { text } = await succeeds(`%%c
union u { int *p; long n; };
int get(union u x);
int second(int *a) { return get((union u){a}); }
%run @second(i32[1] fill(12345))`);
    assert.match(text, "12345");
  } finally {
    await session.close();
  }
});

test.run();
