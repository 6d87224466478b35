// ROUND-TRIP
// RUN: translate --mlir-to-llvmir
module {
  llvm.mlir.global external constant @type_info() {addr_space = 0 : i32} : !llvm.ptr
  llvm.func @personality(...) -> i32
  llvm.func @log(i32, ...) -> i32
  llvm.func @guarded(%arg0: i32, %arg1: !llvm.ptr) -> i32 attributes {personality = @personality} {
    %0 = llvm.mlir.addressof @type_info : !llvm.ptr
    %1 = llvm.mlir.poison : !llvm.array<1 x ptr>
    %2 = llvm.insertvalue %0, %1[0] : !llvm.array<1 x ptr> 
    %3 = llvm.invoke @log(%arg0, %arg1) to ^bb1 unwind ^bb3(%arg0 : i32) vararg(!llvm.func<i32 (i32, ...)>) {branch_weights = array<i32: 9, 1>} : (i32 {llvm.noundef}, !llvm.ptr) -> (i32 {llvm.signext})
  ^bb1:  // pred: ^bb0
    llvm.invoke fastcc %arg1() to ^bb2 unwind ^bb3(%3 : i32) ["deopt"(%3 : i32)] : !llvm.ptr, () -> ()
  ^bb2:  // pred: ^bb1
    llvm.return %3 : i32
  ^bb3(%4: i32):  // 2 preds: ^bb0, ^bb1
    %5 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) (filter %2 : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
    llvm.resume %5 : !llvm.struct<(ptr, i32)>
  }
  llvm.func @jumps(%arg0: !llvm.ptr, %arg1: i32) -> !llvm.ptr {
    %0 = llvm.blockaddress <function = @jumps, tag = <id = 4>> : !llvm.ptr
    llvm.indirectbr %arg0 : !llvm.ptr, [
    ^bb1(%0 : !llvm.ptr),
    ^bb2
    ]
  ^bb1(%1: !llvm.ptr):  // pred: ^bb0
    llvm.blocktag <id = 4>
    llvm.return %1 : !llvm.ptr
  ^bb2:  // pred: ^bb0
    llvm.blocktag <id = 5>
    llvm.indirectbr %arg0 : !llvm.ptr, []
  }
  llvm.func @from_outside() -> !llvm.ptr {
    %0 = llvm.blockaddress <function = @jumps, tag = <id = 5>> : !llvm.ptr
    %1 = llvm.bitcast %0 : !llvm.ptr to !llvm.ptr
    llvm.return %1 : !llvm.ptr
  }
  llvm.func @twice(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
    llvm.cond_br %arg0, ^bb1(%arg1, %arg2 : i32, i32), ^bb1(%arg2, %arg1 : i32, i32)
  ^bb1(%0: i32, %1: i32):  // 2 preds: ^bb0, ^bb0
    llvm.return %1 : i32
  }
  llvm.func @machine(%arg0: !llvm.ptr, %arg1: f32, %arg2: f64, %arg3: i64) {
    %0 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{elementtype = i32}] "mov $0, $1", "=r,*m" %arg0 : (!llvm.ptr) -> i32
    %1 = llvm.inline_asm operand_attrs = [{elementtype = i8}] "", "*m" %arg0 : (!llvm.ptr) -> !llvm.void
    llvm.inline_asm operand_attrs = [{}, {elementtype = i8}] "", "*m" %arg0 : (!llvm.ptr) -> ()
    %2 = llvm.call_intrinsic "llvm.sqrt"(%arg1) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
    %3 = llvm.call_intrinsic "llvm.canonicalize"(%arg1) : (f32) -> f32
    %4 = llvm.call_intrinsic "llvm.canonicalize"(%arg2) : (f64) -> f64
    %5 = llvm.intr.sqrt(%arg1) : (f32) -> f32
    llvm.call_intrinsic "llvm.fake.use"(%arg3) : (i64) -> ()
    llvm.return
  }
}
