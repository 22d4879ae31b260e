/** From <stdlib.h>, <math.h> and <time.h>, as LLVM IR. */

const absolute = (name: string, type: string): string => `
define ${type} @${name}(${type} %x) {
  %result = call ${type} @llvm.abs.${type}(${type} %x, i1 false)
  ret ${type} %result
}`;

const toInteger = (name: string): string =>
  [
    [name, "double", "f64"],
    [`${name}f`, "float", "f32"],
  ]
    .map(
      ([symbol, type, suffix]) => `
define i64 @${symbol}(${type} %x) {
  %result = call i64 @llvm.${name}.i64.${suffix}(${type} %x)
  ret i64 %result
}`,
    )
    .join("\n");

/** A subnormal is scaled up by 2 ** 64 first, so that its exponent field tells the truth. */
const frexp = `
declare double @llvm.fabs.f64(double)

define double @frexp(double %x, ptr %exponent) {
  %size = call double @llvm.fabs.f64(double %x)
  %tiny = fcmp olt double %size, 0x0010000000000000
  %scaled = fmul double %x, 0x43F0000000000000
  %normal = select i1 %tiny, double %scaled, double %x
  %bits = bitcast double %normal to i64
  %high = lshr i64 %bits, 52
  %field = and i64 %high, 2047
  %bias = select i1 %tiny, i64 1086, i64 1022
  %wide = sub i64 %field, %bias
  %power = trunc i64 %wide to i32
  %rest = and i64 %bits, -9218868437227405313
  %halved = or i64 %rest, 4602678819172646912
  %fraction = bitcast i64 %halved to double
  %previous = sub i64 %field, 1
  %finite = icmp ult i64 %previous, 2046
  %stored = select i1 %finite, i32 %power, i32 0
  store i32 %stored, ptr %exponent
  %result = select i1 %finite, double %fraction, double %x
  ret double %result
}

define float @frexpf(float %x, ptr %exponent) {
  %wide = fpext float %x to double
  %fraction = call double @frexp(double %wide, ptr %exponent)
  %result = fptrunc double %fraction to float
  ret float %result
}`;

/** Every clock counts from the start of the process. */
const clocks = `
declare double @rtclock()

define i64 @clock() {
  %seconds = call double @rtclock()
  %micros = fmul double %seconds, 1.0e6
  %result = fptosi double %micros to i64
  ret i64 %result
}

define i32 @clock_gettime(i32 %which, ptr %time) {
  %now = call double @rtclock()
  %scaled = fmul double %now, 1.0e9
  %total = fptosi double %scaled to i64
  %seconds = sdiv i64 %total, 1000000000
  %nanos = srem i64 %total, 1000000000
  %second = getelementptr i64, ptr %time, i64 1
  store i64 %seconds, ptr %time
  store i64 %nanos, ptr %second
  ret i32 0
}`;

export const numbers = [
  absolute("abs", "i32"),
  absolute("labs", "i64"),
  absolute("llabs", "i64"),
  ...["lround", "llround", "lrint", "llrint"].map(toInteger),
  frexp,
  clocks,
].join("\n");

/** The numbers of glibc's `rand`: r[i] = r[i - 31] + r[i - 3], seeded by a Lehmer generator, less the first 310. */
export const random = `
@lanebook.rand.words = internal global [31 x i32] zeroinitializer
@lanebook.rand.position = internal global i32 -1

define i32 @lanebook.rand.step() {
  %rear = load i32, ptr @lanebook.rand.position
  %ahead = add i32 %rear, 3
  %front = urem i32 %ahead, 31
  %atRear = getelementptr i32, ptr @lanebook.rand.words, i32 %rear
  %atFront = getelementptr i32, ptr @lanebook.rand.words, i32 %front
  %recent = load i32, ptr %atRear
  %oldest = load i32, ptr %atFront
  %sum = add i32 %recent, %oldest
  store i32 %sum, ptr %atFront
  %after = add i32 %rear, 1
  %next = urem i32 %after, 31
  store i32 %next, ptr @lanebook.rand.position
  %result = lshr i32 %sum, 1
  ret i32 %result
}

define void @srand(i32 %seed) {
entry:
  %first = call i32 @llvm.umax.i32(i32 %seed, i32 1)
  store i32 0, ptr @lanebook.rand.position
  br label %fill
fill:
  %i = phi i32 [0, %entry], [%nextI, %fill]
  %word = phi i32 [%first, %entry], [%nextWord, %fill]
  %place = getelementptr i32, ptr @lanebook.rand.words, i32 %i
  store i32 %word, ptr %place
  %wide = sext i32 %word to i64
  %positive = add i64 %wide, 4294967294
  %product = mul i64 %positive, 16807
  %rest = urem i64 %product, 2147483647
  %nextWord = trunc i64 %rest to i32
  %nextI = add i32 %i, 1
  %isFull = icmp eq i32 %nextI, 31
  br i1 %isFull, label %discard, label %fill
discard:
  %k = phi i32 [0, %fill], [%nextK, %discard]
  call i32 @lanebook.rand.step()
  %nextK = add i32 %k, 1
  %isWarm = icmp eq i32 %nextK, 310
  br i1 %isWarm, label %done, label %discard
done:
  ret void
}

define i32 @rand() {
  %position = load i32, ptr @lanebook.rand.position
  %isFresh = icmp slt i32 %position, 0
  br i1 %isFresh, label %seed, label %draw
seed:
  call void @srand(i32 1)
  br label %draw
draw:
  %result = call i32 @lanebook.rand.step()
  ret i32 %result
}`;
