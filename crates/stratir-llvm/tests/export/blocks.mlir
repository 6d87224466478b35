// Two edges to one block, with different values.
llvm.func @twice(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// The second case for 1 can never be taken.
llvm.func @cases(%k: i8, %a: i8) -> i8 {
  llvm.switch %k : i8, ^join(%k : i8) [1: ^join(%a : i8), 1: ^hidden(%a : i8), 2: ^plain, 3: ^plain]
^plain:
  llvm.unreachable
^hidden(%h: i8):
  llvm.return %h : i8
^join(%r: i8):
  llvm.return %r : i8
}

// A use above its definition, and a block that nothing goes to.
llvm.func @order(%a: i32) -> i32 {
  llvm.br ^define
^use(%x: i32):
  %sum = llvm.add %x, %late : i32
  %product = llvm.mul %sum, %seven : i32
  llvm.return %product : i32
^dead(%d: i32):
  llvm.br ^use(%d : i32)
^define:
  %seven = llvm.mlir.constant(7 : i32) : i32
  %late = llvm.sub %a, %seven : i32
  llvm.br ^use(%a : i32)
}
