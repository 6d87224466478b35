source_filename = "LLVMDialectModule"

define i32 @twice(i1 %0, i32 %1, i32 %2) {
  br i1 %0, label %4, label %6

4:
  %5 = phi i32 [ %7, %6 ], [ %1, %3 ]
  ret i32 %5

6:
  %7 = phi i32 [ %2, %3 ]
  br label %4
}

define i8 @cases(i8 %0, i8 %1) {
  switch i8 %0, label %6 [
    i8 1, label %8
    i8 2, label %3
    i8 3, label %3
  ]

3:
  unreachable

4:
  %5 = freeze i8 poison
  ret i8 %5

6:
  %7 = phi i8 [ %9, %8 ], [ %0, %2 ]
  ret i8 %7

8:
  %9 = phi i8 [ %1, %2 ]
  br label %6
}

define i32 @order(i32 %0) {
  br label %7

2:
  %3 = phi i32 [ %0, %7 ], [ poison, %6 ]
  %4 = add i32 %3, %8
  %5 = mul i32 %4, 7
  ret i32 %5

6:
  br label %2

7:
  %8 = sub i32 %0, 7
  br label %2
}

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
