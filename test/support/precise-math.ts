/** Elementary functions of a double, as fixed-point bigints with 256 bits after the point and a power of two. */

const POINT = 256n;
const ONE = 1n << POINT;
const times = (a, b) => (a * b) / ONE;
const over = (a, b) => (a * ONE) / b;

/** `x / 2 ** exponent` in fixed point. */
function fixed(x, exponent = 0) {
  const half = Math.trunc(exponent / 2);
  return BigInt(Math.round(x * 2 ** -half * 2 ** (half - exponent) * 2 ** Number(POINT)));
}

/** x + sign x³/3 + x⁵/5 + ...: atanh, or atan for a sign of -1. */
function oddSeries(x, sign) {
  let sum = 0n;
  for (let [power, k] = [x, 1n]; power !== 0n; [power, k] = [sign * times(power, times(x, x)), k + 2n])
    sum += power / k;
  return sum;
}

const LN_2 = 2n * oddSeries(ONE / 3n, 1n);
const PI = 4n * (oddSeries(ONE / 2n, -1n) + oddSeries(ONE / 3n, -1n));

/** The sum of xᵏ/k!, with signs that repeat. */
function exponentialSeries(x, signs) {
  let sum = 0n;
  for (let [term, k] = [ONE, 0]; term !== 0n; [term, k] = [times(term, x) / BigInt(k + 1), k + 1]) {
    sum += signs[k % signs.length] * term;
  }
  return sum;
}

export const preciseFunctions = {
  exp: (x) => ({ value: exponentialSeries(fixed(x) % LN_2, [1n]), exponent: Number(fixed(x) / LN_2) }),
  log(x) {
    const exponent = Math.round(Math.log2(x));
    const near1 = fixed(x, exponent);
    return { value: BigInt(exponent) * LN_2 + 2n * oddSeries(over(near1 - ONE, near1 + ONE), 1n), exponent: 0 };
  },
  sin: (x) => ({ value: exponentialSeries(fixed(x) % (2n * PI), [0n, 1n, 0n, -1n]), exponent: 0 }),
  cos: (x) => ({ value: exponentialSeries(fixed(x) % (2n * PI), [1n, 0n, -1n, 0n]), exponent: 0 }),
  tanh: (x) => ({
    value: over(exponentialSeries(fixed(x), [0n, 1n]), exponentialSeries(fixed(x), [1n, 0n])),
    exponent: 0,
  }),
};

/** How far a double is from a precise result, in units of the last place of that result. */
export function ulpsBetween(result, { value, exponent }) {
  const magnitude = (value < 0n ? -value : value).toString(2).length - 1 - Number(POINT);
  const lastPlace = Math.max(magnitude, -1022 - exponent) - 52;
  return Math.abs(Number(fixed(result, exponent) - value)) / 2 ** (Number(POINT) + lastPlace);
}
