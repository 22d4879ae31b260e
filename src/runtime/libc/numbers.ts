/** From <stdlib.h>, <math.h> and <time.h>, as LLVM IR. */
import type { CTypes } from "./types.js";

const absolute = (name: string, type: string): string => `
define ${type} @${name}(${type} %x) {
  %result = call ${type} @llvm.abs.${type}(${type} %x, i1 false)
  ret ${type} %result
}`;

const toInteger = (name: string, integer: string): string =>
  [
    [name, "double", "f64"],
    [`${name}f`, "float", "f32"],
  ]
    .map(
      ([symbol, type, suffix]) => `
define ${integer} @${symbol}(${type} %x) {
  %result = call ${integer} @llvm.${name}.${integer}.${suffix}(${type} %x)
  ret ${integer} %result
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
const clocks = ({ long, time, ticksPerSecond }: CTypes): string => `
declare double @rtclock()

define ${long} @clock() {
  %seconds = call double @rtclock()
  %ticks = fmul double %seconds, ${ticksPerSecond}.0
  %result = call ${long} @llvm.fptosi.sat.${long}.f64(double %ticks)
  ret ${long} %result
}

define i32 @clock_gettime(i32 %which, ptr %time) {
  %now = call double @rtclock()
  %whole = call double @llvm.trunc.f64(double %now)
  %fraction = fsub double %now, %whole
  %scaled = fmul double %fraction, 1.0e9
  %seconds = fptosi double %whole to ${time}
  %nanos = fptosi double %scaled to ${long}
  %second = getelementptr ${time}, ptr %time, i32 1
  store ${time} %seconds, ptr %time
  store ${long} %nanos, ptr %second
  ret i32 0
}`;

/** The functions whose types depend on nothing but the width of `long`. */
export const longs = ({ long }: CTypes): string =>
  [absolute("labs", long), toInteger("lround", long), toInteger("lrint", long)].join("\n");

export const numbers = (types: CTypes): string =>
  [
    absolute("abs", "i32"),
    absolute("llabs", "i64"),
    toInteger("llround", "i64"),
    toInteger("llrint", "i64"),
    longs(types),
    frexp,
    clocks(types),
  ].join("\n");

/** The numbers of glibc's `rand`: r[i] = r[i - 31] + r[i - 3], seeded by a Lehmer generator, less the first 310. */
export const random = ({ largestRandom }: CTypes): string => `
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
  %number = lshr i32 %sum, 1
  %result = and i32 %number, ${largestRandom}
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
