; One of each construct that the reader knows. It is valid for LLVM 22, and means nothing.
source_filename = "every construct.c"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
module asm ".globl marker"

%Node = type { i32, ptr, %Later }
%Later = type <{ i8, [2 x double] }>
%"odd name" = type opaque
%0 = type { half, bfloat }

$shared = comdat any

@numbers = internal constant [2 x [2 x i16]] [[2 x i16] [i16 1, i16 -2], [2 x i16] zeroinitializer], align 4
@text = private unnamed_addr constant [5 x i8] c"a\22\5C\FF\00"
@node = thread_local(initialexec) global %Node { i32 7, ptr getelementptr inbounds (i8, ptr @text, i64 2), %Later undef }, section ".tdata.x"
@floats = global { float, float, double, x86_fp80, fp128, %0 } { float 0x7FF4000000000000, float 0x3FB99999A0000000, double -0.0, x86_fp80 0xK3FFFC000000000000000, fp128 0xL00000000000000004000400000000000, %0 { half 0xH3C00, bfloat 0xR3F80 } }
@far = external addrspace(1) global %"odd name"
@counter = common global i64 0, align 8
@shared = linkonce_odr hidden global <2 x ptr> <ptr @text, ptr null>, comdat
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @numbers to i64)) to i32)
@labels = constant [1 x ptr] [ptr blockaddress(@jumps, %2)]
@"größe" = alias i32, ptr @distance
@0 = private constant i1 true

declare i32 @printf(ptr noundef, ...)
declare i32 @personality(...)
declare extern_weak fastcc void @rare(ptr byval(%Node) align 8, i8 signext) #0

define i32 @integers(i32 %a, i32 range(i32 0, 9) %b, i32) {
  %2 = add nuw nsw i32 %a, u0xFF
  %3 = sdiv exact i32 %2, %b
  %4 = or disjoint i32 %3, %0
  %wide = zext nneg i32 %4 to i129
  %narrow = trunc nuw i129 %wide to i32
  %less = icmp samesign ult i32 %narrow, ptrtoint (ptr @text to i32)
  %"the pick" = select i1 %less, i32 %narrow, i32 poison
  %frozen = freeze i32 %"the pick"
  %bits = call i32 @llvm.ctlz.i32(i32 %frozen, i1 false)
  %turned = call i32 @llvm.fshl.i32(i32 %bits, i32 %bits, i32 3)
  ret i32 %turned
}

define <4 x float> @vectors(<4 x float> %v, ptr %p, <4 x i1> %mask, i8 %lane, <vscale x 2 x i64> %s) {
  %sum = fadd fast <4 x float> %v, splat (float 1.5)
  %one = extractelement <4 x float> %sum, i8 %lane
  %put = insertelement <4 x float> <float 1.0, float poison, float 0.0, float 2.0>, float %one, i32 1
  %mixed = shufflevector <4 x float> %put, <4 x float> %v, <4 x i32> <i32 0, i32 7, i32 poison, i32 2>
  %all = shufflevector <vscale x 2 x i64> %s, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %places = getelementptr %Node, ptr %p, <4 x i64> <i64 0, i64 1, i64 2, i64 3>, i32 0
  %got = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> align 4 %places, <4 x i1> %mask, <4 x float> %mixed)
  call void @llvm.masked.store.v4f32.p0(<4 x float> %got, ptr %p, i32 4, <4 x i1> %mask)
  %total = call reassoc float @llvm.vector.reduce.fadd.v4f32(float %one, <4 x float> %got)
  %asBits = bitcast <4 x i1> %mask to i4
  ret <4 x float> %got
}

define void @memory(ptr noalias captures(none) %p, i64 %n) {
entry:
  %slot = alloca %Node, i64 %n, align 16
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr %p, i64 33, i1 true)
  %field = getelementptr inbounds nuw %Node, ptr %slot, i64 0, i32 2, i32 1, i64 %n
  %x = load volatile double, ptr %field, align 1, !nontemporal !{i32 1}
  %y = load atomic i32, ptr @"größe" syncscope("singlethread") acquire, align 4, !range !{i32 0, i32 5}
  %old = atomicrmw volatile add ptr %p, i32 %y seq_cst, align 4
  %pair = cmpxchg weak ptr %p, i32 %old, i32 0 acq_rel monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  fence release
  store { i8, ptr } { i8 1, ptr @0 }, ptr %p
  %near = addrspacecast ptr addrspace(1) @far to ptr
  %printed = call i32 (ptr, ...) @printf(ptr @text, double %x)
  %raw = call i32 asm sideeffect "mov $1, $0", "=r,r"(i32 %printed) #0
  call fastcc void @rare(ptr byval(%Node) align 8 %slot, i8 signext 1) [ "deopt"(i32 %raw) ]
  call void %near(i32 1)
  call void @integers()
  ret void
}

define i32 @jumps(ptr %target, i8 %key) personality ptr @personality {
  indirectbr ptr %target, [label %1, label %2]
1:
  switch i8 %key, label %2 [ i8 1, label %done
                             i8 -1, label %done ]
2:
  %answer = invoke i32 @integers(i32 1, i32 2, i32 3) to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @text filter [1 x ptr] [ptr @numbers]
  resume { ptr, i32 } %exception
done:
  %result = phi i32 [ 0, %1 ], [ 0, %1 ], [ %answer, %2 ]
  ret i32 %result
never:
  %self = add i32 %self, 1
  unreachable
}

attributes #0 = { nounwind alignstack=16 "frame-pointer"="all" }

!llvm.ident = !{!0}
!0 = !{!"written by hand"}
