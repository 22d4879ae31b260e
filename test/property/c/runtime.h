// What every generated program starts with: it fills arrays from a seed, and prints a hash of what a function leaves.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define SCALAR(name, type)                                                                  \
  typedef type name;                                                                        \
  typedef type __attribute__((may_alias)) any_##name;                                       \
  static inline name load_##name(const void *p) { name x; memcpy(&x, p, sizeof x); return x; } \
  static inline void store_##name(void *p, name x) { memcpy(p, &x, sizeof x); }
SCALAR(i8, signed char) SCALAR(u8, unsigned char) SCALAR(i16, short) SCALAR(u16, unsigned short)
SCALAR(i32, int) SCALAR(u32, unsigned) SCALAR(i64, long) SCALAR(u64, unsigned long)
SCALAR(f32, float) SCALAR(f64, double)

// None has padding, so all of their bytes are defined.
typedef struct { f64 d; i32 w; u16 h; i8 b; u8 c; } Mixed;
typedef struct { struct { i16 x, y; } at; f32 weight; u8 tag[4]; } Nested;
typedef struct { u32 a : 3; i32 b : 7; u32 c : 12; i32 d : 10; } Bits;
typedef struct { u8 low : 5, high : 3; i8 rest; } Flags;
typedef struct __attribute__((packed)) { u8 tag; u32 w; i16 h; } Packed;
typedef union { f32 f; u32 w; i32 s; u16 h[2]; i8 b[4]; } Word;
typedef union { void *unused; u64 w; f64 d; i32 s[2]; f32 f[2]; } Long;
typedef struct { Long as; i32 tag; u32 scale; } Tagged;

// The flavor of an input is one of these. ANY_FLOAT lets floats be NaN or infinite.
enum { UNIFORM, EDGY, TIED, RISING };
enum { INTEGER, FLOAT, ANY_FLOAT };

static struct { u8 *data; int kind, size, count, is_allocated; } arrays[256];
static int array_count, flavor;
static u64 state, hash;

NOINLINE static void observe(u64 x) { hash = (hash ^ x ^ hash >> 29) * 0x9e3779b97f4a7c15; }
NOINLINE static void observe_float(f64 x) { observe(x == x ? load_u64(&x) : 1); }

static u64 draw(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 32;
}

NOINLINE static u64 sample(u64 low, u64 span, int position) {
  u64 x = draw(), middle = span / 2 + (span & 1);
  if (flavor == EDGY && x >> 62 == 0) x = (x & 4 ? middle : 0) + (x & 3) - 2;
  if (flavor == TIED) x = (low ? middle : 1) + x % 3 - 1;
  if (flavor == RISING) x = position + x % 4;
  return low + (span + 1 ? x % (span + 1) : x);
}

// Floats are sevenths of the range, so that sums round.
NOINLINE static void *fill(void *data, int kind, int size, int count, u64 low, u64 high) {
  static const f64 edges[] = {NAN, -0.0, INFINITY, -INFINITY, 3e38, -3e38, 1e-44, -0.0};
  for (int i = 0; i < count; i++) {
    u64 x = sample(low, high - low, i);
    if (kind != INTEGER) {
      f64 real = (i64)x / 7.0;
      if (kind == ANY_FLOAT && flavor == EDGY && draw() >> 60 == 0) real = edges[x & 7];
      if (x == 0 && draw() >> 63) real = -0.0;
      if (size == 4) store_f32(&x, real);
      else store_f64(&x, real);
    }
    memcpy((u8 *)data + i * size, &x, size);
  }
  arrays[array_count++] = (__typeof__(*arrays)){data, kind, size, count, 0};
  return data;
}

NOINLINE static void *array(int kind, int size, int count, u64 low, u64 high) {
  void *data = fill(malloc(count * size), kind, size, count, low, high);
  arrays[array_count - 1].is_allocated = 1;
  return data;
}

NOINLINE static void observe_array(const u8 *data, int kind, int size, int count) {
  for (int i = 0; i < count; i++, data += size) {
    u64 x = 0;
    memcpy(&x, data, size);
    if (kind == INTEGER) observe(x);
    else observe_float(size == 4 ? load_f32(data) : load_f64(data));
  }
}

// Prints one line: the seed, and a hash for each input. An input starts with its own seed and its flavor.
NOINLINE static void check(int seed, void (*run)(const int *), const int *inputs, int rows, int columns) {
  printf("%d:", seed);
  for (; rows > 0; rows--, inputs += columns) {
    state = inputs[0], flavor = inputs[1], hash = 0, array_count = 0;
    run(inputs);
    for (int i = 0; i < array_count; i++) {
      observe_array(arrays[i].data, arrays[i].kind, arrays[i].size, arrays[i].count);
      if (arrays[i].is_allocated) free(arrays[i].data);
    }
    printf(" %08x", (u32)(hash >> 32));
  }
  printf("\n");
  fflush(stdout);
}
