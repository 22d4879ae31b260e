/** Functions that a module carries with it when it calls them. Within this text, `$.name` stands for one of them. */

/**
 * A block has a size that is a power of two, and freed blocks wait in one list for each size. The 8 bytes in front of
 * an allocation hold the start of its block and the logarithm of its size. New space comes only from `memory.grow`, so
 * the host may grow the memory for itself too.
 */
const allocator = {
  aligned_alloc: `(param $alignment i32) (param $size i32) (result i32)
  (local $class i32) (local $list i32) (local $block i32) (local $address i32)
  (if (i32.lt_u (local.get $alignment) (i32.const 16)) (then (local.set $alignment (i32.const 16))))
  (if (i64.gt_u (i64.add (i64.extend_i32_u (local.get $size)) (i64.extend_i32_u (local.get $alignment))) (i64.const 0x80000000))
    (then (return (call $.refuse (local.get $size)))))
  (local.set $class (i32.sub (i32.const 32) (i32.clz (i32.add (local.get $size) (i32.sub (local.get $alignment) (i32.const 1))))))
  (local.set $list (i32.add (global.get $.free_lists) (i32.shl (local.get $class) (i32.const 2))))
  (if (local.tee $block (i32.load (local.get $list)))
    (then (i32.store (local.get $list) (i32.load (local.get $block))))
    (else (local.set $block (call $.fresh_block (i32.shl (i32.const 1) (local.get $class))))))
  (if (i32.eqz (local.get $block)) (then (return (call $.refuse (local.get $size)))))
  (local.set $address (i32.and (i32.add (local.get $block) (local.get $alignment)) (i32.sub (i32.const 0) (local.get $alignment))))
  (i32.store (i32.sub (local.get $address) (i32.const 8)) (local.get $block))
  (i32.store (i32.sub (local.get $address) (i32.const 4)) (local.get $class))
  (local.get $address)`,

  refuse: `(param $size i32) (result i32) ;; the host may ask what was refused
  (global.set $.refused (local.get $size))
  (i32.const 0)`,

  fresh_block: `(param $size i32) (result i32) (local $pages i32) (local $first i32)
  (if (i32.gt_u (local.get $size) (global.get $.heap_left))
    (then
      (local.set $pages (i32.shr_u (i32.add (local.get $size) (i32.const 0xfffff)) (i32.const 16)))
      (local.set $first (memory.grow (local.get $pages)))
      (if (i32.lt_s (local.get $first) (i32.const 0)) (then (return (i32.const 0))))
      (global.set $.heap_next (i32.shl (local.get $first) (i32.const 16)))
      (global.set $.heap_left (i32.shl (local.get $pages) (i32.const 16)))))
  (global.get $.heap_next)
  (global.set $.heap_next (i32.add (global.get $.heap_next) (local.get $size)))
  (global.set $.heap_left (i32.sub (global.get $.heap_left) (local.get $size)))`,

  free: `(param $address i32) (local $block i32) (local $list i32)
  (br_if 0 (i32.eqz (local.get $address)))
  (local.set $block (i32.load (i32.sub (local.get $address) (i32.const 8))))
  (local.set $list (i32.add (global.get $.free_lists) (i32.shl (i32.load (i32.sub (local.get $address) (i32.const 4))) (i32.const 2))))
  (i32.store (local.get $block) (i32.load (local.get $list)))
  (i32.store (local.get $list) (local.get $block))`,

  malloc: `(param $size i32) (result i32)
  (call $.aligned_alloc (i32.const 16) (local.get $size))`,

  calloc: `(param $count i32) (param $each i32) (result i32) (local $size i64) (local $address i32)
  (local.set $size (i64.mul (i64.extend_i32_u (local.get $count)) (i64.extend_i32_u (local.get $each))))
  (if (i64.gt_u (local.get $size) (i64.const 0xffffffff)) (then (return (call $.refuse (i32.const -1)))))
  (if (local.tee $address (call $.malloc (i32.wrap_i64 (local.get $size))))
    (then (memory.fill (local.get $address) (i32.const 0) (i32.wrap_i64 (local.get $size)))))
  (local.get $address)`,

  realloc: `(param $old i32) (param $size i32) (result i32) (local $room i32) (local $new i32)
  (if (i32.eqz (local.get $old)) (then (return (call $.malloc (local.get $size)))))
  (local.set $room (i32.shl (i32.const 1) (i32.load (i32.sub (local.get $old) (i32.const 4)))))
  (local.set $room (i32.sub (i32.add (local.get $room) (i32.load (i32.sub (local.get $old) (i32.const 8)))) (local.get $old)))
  (if (i32.le_u (local.get $size) (local.get $room)) (then (return (local.get $old))))
  (if (local.tee $new (call $.malloc (local.get $size)))
    (then (memory.copy (local.get $new) (local.get $old) (local.get $room)) (call $.free (local.get $old))))
  (local.get $new)`,
};

const alloca = `(param $size i32) (param $alignment i32) (result i32)
  (if (i64.gt_u
      (i64.add (i64.extend_i32_u (local.get $size)) (i64.extend_i32_u (local.get $alignment)))
      (i64.extend_i32_u (i32.sub (global.get $.stack) (global.get $.stack_bottom))))
    (then (unreachable)))
  (global.set $.stack (i32.and (i32.sub (global.get $.stack) (local.get $size)) (i32.sub (i32.const 0) (local.get $alignment))))
  (global.get $.stack)`;

/** Repeated squaring. Leaves the power of the exponent's magnitude in `$result`. */
function power(type: string): string {
  return `(param $base ${type}) (param $exponent i64) (result ${type}) (local $result ${type}) (local $rest i64)
  (local.set $result (${type}.const 1))
  (local.set $rest (select (i64.sub (i64.const 0) (local.get $exponent)) (local.get $exponent) (i64.lt_s (local.get $exponent) (i64.const 0))))
  (loop $bits
    (if (i32.and (i32.wrap_i64 (local.get $rest)) (i32.const 1))
      (then (local.set $result (${type}.mul (local.get $result) (local.get $base)))))
    (local.set $base (${type}.mul (local.get $base) (local.get $base)))
    (br_if $bits (i64.ne (local.tee $rest (i64.shr_u (local.get $rest) (i64.const 1))) (i64.const 0))))
  (if (i64.ge_s (local.get $exponent) (i64.const 0)) (then (return (local.get $result))))`;
}

const powers = {
  "powi.f32": `${power("f32")}\n  (f32.div (f32.const 1) (local.get $result))`,
  "powi.f64": `${power("f64")}\n  (f64.div (f64.const 1) (local.get $result))`,
  power: `${power("i64")}\n  (local.get $result)`,
  ipowi: `(param $base i64) (param $exponent i64) (result i64)
  (if (i64.lt_s (local.get $exponent) (i64.const 0))
    (then (local.set $base (i64.div_s (i64.const 1) (local.get $base)))))
  (call $.power (local.get $base) (local.get $exponent))`,
};

/**
 * `fma` of doubles, in 128-bit integers. The product and the addend are each a value below 2^126 times a power of two.
 * What the smaller loses when it is shifted into line is remembered in its lowest bit, far below the bits that round.
 */
const fusedMultiplyAdd = {
  fma: `(param $x f64) (param $y f64) (param $z f64) (result f64)
  (local $a i64) (local $b i64) (local $high i64) (local $low i64) (local $scale i64)
  (local $addendHigh i64) (local $addendLow i64) (local $addendScale i64) (local $sign f64) (local $shift i64)
  (if (i32.eqz (i32.and (call $.is_ordinary (local.get $x)) (call $.is_ordinary (local.get $y))))
    (then (return (f64.add (f64.mul (local.get $x) (local.get $y)) (local.get $z)))))
  (if (f64.eq (local.get $z) (f64.const 0)) (then (return (f64.mul (local.get $x) (local.get $y)))))
  (if (i32.eqz (call $.is_ordinary (local.get $z))) (then (return (f64.add (local.get $z) (local.get $z)))))
  (call $.unpack (local.get $x)) (local.set $scale) (local.set $a)
  (call $.unpack (local.get $y)) (local.set $scale (i64.add (local.get $scale))) (local.set $b)
  (local.set $high (call $.multiply_high (local.get $a) (local.get $b)))
  (local.set $low (i64.mul (local.get $a) (local.get $b)))
  (call $.unpack (local.get $z)) (local.set $addendScale (i64.sub (i64.const 63))) (local.set $addendHigh (i64.shr_u (i64.const 1)))
  (local.set $shift (i64.sub (local.get $scale) (local.get $addendScale)))
  (if (i64.gt_s (local.get $shift) (i64.const 0))
    (then (call $.shift_sticky (local.get $addendHigh) (i64.const 0) (local.get $shift)) (local.set $addendLow) (local.set $addendHigh))
    (else
      (call $.shift_sticky (local.get $high) (local.get $low) (i64.sub (i64.const 0) (local.get $shift))) (local.set $low) (local.set $high)
      (local.set $scale (local.get $addendScale))))
  (local.set $sign (f64.mul (local.get $x) (local.get $y)))
  (if (i64.lt_s (i64.xor (i64.reinterpret_f64 (local.get $sign)) (i64.reinterpret_f64 (local.get $z))) (i64.const 0))
    (then (call $.negate (local.get $addendHigh) (local.get $addendLow)) (local.set $addendLow) (local.set $addendHigh)))
  (local.set $low (i64.add (local.get $low) (local.get $addendLow)))
  (local.set $high (i64.add (i64.add (local.get $high) (local.get $addendHigh)) (i64.extend_i32_u (i64.lt_u (local.get $low) (local.get $addendLow)))))
  (if (i64.eqz (i64.or (local.get $high) (local.get $low))) (then (return (f64.const 0))))
  (if (i64.lt_s (local.get $high) (i64.const 0))
    (then (call $.negate (local.get $high) (local.get $low)) (local.set $low) (local.set $high) (local.set $sign (local.get $z))))
  (f64.copysign (call $.pack (local.get $high) (local.get $low) (local.get $scale)) (local.get $sign))`,

  is_ordinary: `(param $x f64) (result i32)
  (i32.and (f64.ne (local.get $x) (f64.const 0)) (f64.lt (f64.abs (local.get $x)) (f64.const inf)))`,

  unpack: `(param $x f64) (result i64 i64) (local $bits i64) (local $scale i64) ;; |x| = first * 2^second, with bit 62 of first set
  (if (f64.lt (f64.abs (local.get $x)) (f64.const 0x1p-1022))
    (then (local.set $x (f64.mul (local.get $x) (f64.const 0x1p64))) (local.set $scale (i64.const -64))))
  (local.set $bits (i64.reinterpret_f64 (f64.abs (local.get $x))))
  (i64.shr_u (i64.or (i64.shl (local.get $bits) (i64.const 11)) (i64.const 0x8000000000000000)) (i64.const 1))
  (i64.add (local.get $scale) (i64.sub (i64.shr_u (local.get $bits) (i64.const 52)) (i64.const 1085)))`,

  pack: `(param $high i64) (param $low i64) (param $scale i64) (result f64) (local $top i64) (local $shift i64)
  (local.set $top (i64.add (local.get $scale) (i64.sub (i64.const 127)
    (select (i64.add (i64.clz (local.get $low)) (i64.const 64)) (i64.clz (local.get $high)) (i64.eqz (local.get $high))))))
  (if (i64.gt_s (local.get $top) (i64.const 1023)) (then (return (f64.const inf))))
  (if (i64.lt_s (local.get $top) (i64.const -1022)) (then (local.set $top (i64.const -1022))))
  ;; Keep the 53 bits from the top one down, and two more to round by.
  (local.set $shift (i64.sub (i64.sub (local.get $top) (i64.const 54)) (local.get $scale)))
  (if (i64.lt_s (local.get $shift) (i64.const 0))
    (then (local.set $low (i64.shl (local.get $low) (i64.sub (i64.const 0) (local.get $shift)))))
    (else (call $.shift_sticky (local.get $high) (local.get $low) (local.get $shift)) (local.set $low) (drop)))
  (local.set $low (i64.add (local.get $low) (i64.add (i64.const 1) (i64.and (i64.shr_u (local.get $low) (i64.const 2)) (i64.const 1)))))
  (f64.reinterpret_i64 (i64.add (i64.shl (i64.add (local.get $top) (i64.const 1022)) (i64.const 52)) (i64.shr_u (local.get $low) (i64.const 2))))`,

  multiply_high: `(param $a i64) (param $b i64) (result i64) (local $aHigh i64) (local $bHigh i64) (local $middle i64) ;; both below 2^63
  (local.set $aHigh (i64.shr_u (local.get $a) (i64.const 32))) (local.set $a (i64.and (local.get $a) (i64.const 0xffffffff)))
  (local.set $bHigh (i64.shr_u (local.get $b) (i64.const 32))) (local.set $b (i64.and (local.get $b) (i64.const 0xffffffff)))
  (local.set $middle (i64.add (i64.mul (local.get $aHigh) (local.get $b)) (i64.mul (local.get $a) (local.get $bHigh))))
  (local.set $middle (i64.add (local.get $middle) (i64.shr_u (i64.mul (local.get $a) (local.get $b)) (i64.const 32))))
  (i64.add (i64.mul (local.get $aHigh) (local.get $bHigh)) (i64.shr_u (local.get $middle) (i64.const 32)))`,

  negate: `(param $high i64) (param $low i64) (result i64 i64)
  (i64.add (i64.xor (local.get $high) (i64.const -1)) (i64.extend_i32_u (i64.eqz (local.get $low))))
  (i64.sub (i64.const 0) (local.get $low))`,

  shift_sticky: `(param $high i64) (param $low i64) (param $places i64) (result i64 i64) (local $step i64) (local $back i64)
  (loop $steps
    (if (i64.ne (local.get $places) (i64.const 0))
      (then
        (local.set $step (select (local.get $places) (i64.const 63) (i64.lt_u (local.get $places) (i64.const 63))))
        (local.set $back (i64.sub (i64.const 64) (local.get $step)))
        (local.set $low (i64.or
          (i64.or (i64.shl (local.get $high) (local.get $back)) (i64.shr_u (local.get $low) (local.get $step)))
          (i64.extend_i32_u (i64.ne (i64.shl (local.get $low) (local.get $back)) (i64.const 0)))))
        (local.set $high (i64.shr_u (local.get $high) (local.get $step)))
        (local.set $places (i64.sub (local.get $places) (local.get $step)))
        (br $steps))))
  (local.get $high) (local.get $low)`,
};

export const SUPPORT_PREFIX = "$lanebook:";

/** The text of each function, by its id. */
export const supportFunctions: ReadonlyMap<string, string> = new Map(
  Object.entries({ trap: "(unreachable)", ...allocator, alloca, ...powers, ...fusedMultiplyAdd }).map(
    ([name, text]) => [SUPPORT_PREFIX + name, `(func $.${name} ${text})`.replaceAll("$.", () => SUPPORT_PREFIX)],
  ),
);
