; RUN: translate --import-llvm
; Ünïcode in a comment, and { a brace.
target triple = "x86_64-unknown-linux-gnu"
%pair = type { i32, [2 x double] }
$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"{;\0A\00", align 1
@table = internal global [2 x [2 x i16]] [[2 x i16] [i16 1, i16 -2], [2 x i16] [i16 3, i16 4]]
@pair = global %pair { i32 1, [2 x double] [double 1.5, double 0x7FF0000000000000] }
@inner = hidden global ptr getelementptr inbounds (%pair, ptr @pair, i64 0, i32 1)
@wide = global fp128 0xL00000000000000003FFF000000000000
@other = alias %pair, ptr @pair
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @shared, ptr null }]

declare i32 @printf(ptr noundef captures(none), ...) #0
declare i32 @personality(...)

define linkonce_odr void @shared() comdat {
  call void asm sideeffect "nop", ""()
  ret void
}

; A block that uses a value comes before the one that defines it.
define i32 @blocks(i32 %n, ptr %p) {
  br label %head
done:
  %r = phi i32 [ %next, %head ], [ 0, %dead ]
  ret i32 %next
dead:
  br label %done
head:
  %i = phi i32 [ 0, %0 ], [ %next, %head ]
  %next = add nuw nsw i32 %i, 1
  %old = atomicrmw xor ptr %p, i32 %i acq_rel
  %most = call i32 @llvm.smax.i32(i32 %old, i32 %n)
  switch i32 %most, label %head [ i32 -1, label %done ]
}

; The result of an invoke reaches a phi, and the filter is empty.
define i32 @guarded() personality ptr @personality {
entry:
  %n = invoke i32 (ptr, ...) @printf(ptr @0, double 2.0) to label %fine unwind label %bad
fine:
  %m = phi i32 [ %n, %entry ]
  ret i32 %m
bad:
  %e = landingpad { ptr, i32 } filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
}

attributes #0 = { "z"="1" nounwind memory(read, argmem: readwrite) cold "frame-pointer"="all" }
