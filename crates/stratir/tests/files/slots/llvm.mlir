// RUN: opt --pass-pipeline=builtin.module(llvm.func(sroa,mem2reg))

#file = #llvm.di_file<"a.c" in "">
#scope = #llvm.di_subprogram<scope = #file, name = "f">
#variable = #llvm.di_local_variable<scope = #scope, name = "v">
!padded = !llvm.struct<(i8, i32)>

module attributes {llvm.data_layout = "E"} {
  // The store of a byte needs the value that reaches its block, and the byte is the top one.
  llvm.func @partial(%c: i1, %x: i32, %y: i32, %byte: i8) -> i16 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.intr.lifetime.start %a : !llvm.ptr
    llvm.intr.dbg.declare #variable = %a : !llvm.ptr
    llvm.store %x, %a : i32, !llvm.ptr
    llvm.cond_br %c, ^write, ^end
  ^write:
    llvm.store %y, %a : i32, !llvm.ptr
    llvm.br ^end
  ^end:
    llvm.store %byte, %a : i8, !llvm.ptr
    %r = llvm.load %a : !llvm.ptr -> i16
    llvm.return %r : i16
  }

  // A volatile access, padding that is copied out, and the escape of a field's address.
  llvm.func @kept(%in: !llvm.ptr, %out: !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store volatile %one, %a : i32, !llvm.ptr
    %b = llvm.alloca %one x !padded : (i32) -> !llvm.ptr
    "llvm.intr.memcpy.inline"(%b, %in) <{isVolatile = false, len = 8 : i32}> : (!llvm.ptr, !llvm.ptr) -> ()
    "llvm.intr.memcpy.inline"(%out, %b) <{isVolatile = false, len = 8 : i32}> : (!llvm.ptr, !llvm.ptr) -> ()
    %c = llvm.alloca %one x !padded : (i32) -> !llvm.ptr
    %field = llvm.getelementptr %c[0, 1] : (!llvm.ptr) -> !llvm.ptr, !padded
    llvm.store %field, %out : !llvm.ptr, !llvm.ptr
    llvm.return
  }

  // The source is aligned to a byte only.
  llvm.func @unaligned(%in: !llvm.ptr) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %a = llvm.alloca %one x !padded : (i32) -> !llvm.ptr
    "llvm.intr.memcpy.inline"(%a, %in) <{arg_attrs = [{}, {llvm.align = 1 : i64}], isVolatile = false, len = 8 : i32}>
      : (!llvm.ptr, !llvm.ptr) -> ()
    %field = llvm.getelementptr %a[0, 1] : (!llvm.ptr) -> !llvm.ptr, !padded
    %r = llvm.load %field : !llvm.ptr -> i32
    llvm.return %r : i32
  }
}
