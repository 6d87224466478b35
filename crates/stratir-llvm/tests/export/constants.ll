source_filename = "LLVMDialectModule"
%entry = type { ptr, i64, [3 x i32] }
@signalling = global float 0x7FF4000020000000
@tenth = global float 0x3FB99999A0000000
@negative_zero = global [2 x double] [double 0x8000000000000000, double 0x8000000000000000]
@formats = global { half, bfloat, x86_fp80, fp128 } { half 0xH3E00, bfloat 0xR3FC0, x86_fp80 0xK3FFFC000000000000000, fp128 0xL00000000000000003FFF800000000000 }
@bits = global i8 60
@wide = global i128 -18446744073709551617
@resized = global { i32, i32, i32, i8 } { i32 1, i32 200, i32 -1, i8 1 }
@"two words\0A\22" = global [5 x i8] c"\22\5C\0A\D1\8F"
@"0" = global [1000000000 x i64] zeroinitializer
@rows = global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> <i16 3, i16 4>]
@bytes = global [2 x [2 x i8]] [[2 x i8] c"A\00", [2 x i8] c"\FFB"]
@flags = global [2 x i1] [i1 true, i1 false]
@complex = global [2 x { i8, i8 }] [{ i8, i8 } { i8 1, i8 2 }, { i8, i8 } { i8 3, i8 4 }]
@sparse = global [2 x [2 x i32]] [[2 x i32] [i32 zeroinitializer, i32 zeroinitializer], [2 x i32] [i32 7, i32 zeroinitializer]]
@resource = global [2 x i32] [i32 5, i32 6]
@splat = global <4 x i32> splat (i32 3)
@empty = global [0 x i32] zeroinitializer
@unset = internal global i32 undef
@shared = common global i32 zeroinitializer
@folded = global %entry { ptr getelementptr inbounds nuw (i8, ptr @resource, i64 4), i64 ptrtoint (ptr getelementptr inbounds nuw (i8, ptr @resource, i64 4) to i64), [3 x i32] [i32 1, i32 36, i32 1] }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
