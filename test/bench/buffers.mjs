// The seven buffers that a kernel takes, with the same size and values as in harness.c.

export const N = 4096;
export const bytes = (n) => (8 * n + 64) * 8;

/** `view(Type, k, n)` gives buffer `k` as a typed array. */
export function fill({ view }, f64, n, signs) {
  let s = (0x9e3779b9 + n) | 0;
  const next = () => {
    s ^= s << 13;
    s ^= s >>> 17;
    s ^= s << 5;
    return s >>> 0;
  };
  const unit = () => (next() >>> 8) / 8388608 - 1;
  const each = (array, value) => {
    for (let i = 0; i < array.length; i++) array[i] = value();
  };
  for (const k of [0, 1, 2]) each(view(Float32Array, k, n), unit);
  const a = view(Float32Array, 0, n);
  if (signs === "on" || signs === "off") a.set(a.map((value) => Math.abs(value) * (signs === "on" ? 1 : -1)));
  const p = view(Int32Array, 3, n).fill(0);
  for (let i = 0; i < n; i++) {
    const j = next() % (i + 1);
    p[i] = p[j];
    p[j] = i;
  }
  each(view(Int32Array, 4, n), () => (next() % 2001) - 1000);
  for (const k of [5, 6]) each(view(f64 ? Float64Array : Uint32Array, k, n), f64 ? unit : next);
}
