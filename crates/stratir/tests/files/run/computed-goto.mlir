// RUN: run -e main --entry-point-result=i32

// Doubles and increments by a table of labels, then counts leading zeros and takes a maximum by name.
llvm.mlir.global internal constant @code() : !llvm.array<3 x ptr> {
  %double = llvm.blockaddress <function = @main, tag = <id = 0>> : !llvm.ptr
  %increment = llvm.blockaddress <function = @main, tag = <id = 4000000000>> : !llvm.ptr
  %halt = llvm.blockaddress <function = @main, tag = <id = 2>> : !llvm.ptr
  %0 = llvm.mlir.poison : !llvm.array<3 x ptr>
  %1 = llvm.insertvalue %increment, %0[0] : !llvm.array<3 x ptr>
  %2 = llvm.insertvalue %double, %1[1] : !llvm.array<3 x ptr>
  %3 = llvm.insertvalue %halt, %2[2] : !llvm.array<3 x ptr>
  llvm.return %3 : !llvm.array<3 x ptr>
}

llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %start = llvm.mlir.constant(20 : i32) : i32
  %code = llvm.mlir.addressof @code : !llvm.ptr
  %first = llvm.blockaddress <function = @main, tag = <id = 0>> : !llvm.ptr
  llvm.br ^dispatch(%first, %code, %start : !llvm.ptr, !llvm.ptr, i32)
^fetch(%at: !llvm.ptr, %value: i32):
  %label = llvm.load volatile %at : !llvm.ptr -> !llvm.ptr
  %after = llvm.getelementptr %at[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.br ^dispatch(%label, %after, %value : !llvm.ptr, !llvm.ptr, i32)
^dispatch(%target: !llvm.ptr, %next: !llvm.ptr, %x: i32):
  llvm.indirectbr %target : !llvm.ptr, [^double(%x : i32), ^increment, ^halt, ^double(%x : i32)]
^double(%y: i32):
  llvm.blocktag <id = 0>
  %doubled = llvm.add %y, %y : i32
  llvm.br ^fetch(%next, %doubled : !llvm.ptr, i32)
^increment:
  llvm.blocktag <id = 4000000000>
  %more = llvm.add %x, %one : i32
  llvm.br ^fetch(%next, %more : !llvm.ptr, i32)
^halt:
  llvm.blocktag <id = 2>
  %false = llvm.mlir.constant(false) : i1
  %zeros = llvm.call_intrinsic "llvm.ctlz.i32"(%x, %false) : (i32, i1) -> i32
  %most = llvm.call_intrinsic "llvm.smax"(%x, %zeros) : (i32, i32) -> i32
  // 82 + 25
  %sum = llvm.add %most, %zeros : i32
  llvm.return %sum : i32
}
