// RUN: run
// RUN: run -O2 --backend=cranelift
// Variadic and indirect calls, and the attributes that change how an argument is passed.

!triple = !llvm.struct<(i32, i32, i32)>

llvm.mlir.global internal constant @mixed("%d %.1f %s %.1f %.1f %.1f %.1f %.1f %.1f %.1f %.2f %d %d %d %d %d\0A\00")
llvm.mlir.global internal constant @integer("%d\0A\00")
llvm.mlir.global internal constant @real("%.3f\0A\00")
llvm.mlir.global internal constant @word("word\00")

llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @line(%n: i32) {
  %format = llvm.mlir.addressof @integer : !llvm.ptr
  %0 = llvm.call @printf(%format, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.return
}

llvm.func @clobber(%copy: !llvm.ptr {llvm.byval = !triple}) -> i32 {
  %last = llvm.getelementptr %copy[0, 2] : (!llvm.ptr) -> !llvm.ptr, !triple
  %old = llvm.load %last : !llvm.ptr -> i32
  %zero = llvm.mlir.zero : i32
  llvm.store %zero, %last : i32, !llvm.ptr
  llvm.return %old : i32
}

llvm.func @make(%out: !llvm.ptr {llvm.sret = !triple}) {
  %value = llvm.mlir.constant([1 : i32, 2 : i32, 3 : i32]) : !triple
  llvm.store %value, %out : !triple, !llvm.ptr
  llvm.return
}

llvm.func @narrow(%a: i5 {llvm.signext}, %b: i1, %c: f16, %d: i100, %e: i100, %f: i100) -> (i5 {llvm.signext}) {
  %wide = llvm.trunc %f : i100 to i5
  %half = llvm.fptosi %c : f16 to i5
  %sum = llvm.add %a, %wide : i5
  %all = llvm.sub %sum, %half : i5
  %result = llvm.select %b, %all, %a : i1, i5
  llvm.return %result : i5
}

llvm.func @main() {
  %mixed = llvm.mlir.addressof @mixed : !llvm.ptr
  %real = llvm.mlir.addressof @real : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %x = llvm.mlir.constant(0.5 : f64) : f64
  %y = llvm.mlir.constant(2.25 : f64) : f64

  // More integers and more floats than there are registers.
  %0 = llvm.call @printf(%mixed, %one, %x, %word, %x, %x, %x, %x, %x, %x, %x, %y, %one, %one, %one, %one, %two)
    vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, i32, f64, !llvm.ptr, f64, f64, f64, f64, f64, f64, f64, f64, i32, i32, i32, i32, i32) -> i32
  %printf = llvm.mlir.addressof @printf : !llvm.ptr
  %1 = llvm.call %printf(%real, %y) vararg(!llvm.func<i32 (ptr, ...)>) : !llvm.ptr, (!llvm.ptr, f64) -> i32
  %line = llvm.mlir.addressof @line : !llvm.ptr
  llvm.call %line(%1) : !llvm.ptr, (i32) -> ()

  %memory = llvm.alloca %one x !triple : (i32) -> !llvm.ptr
  llvm.call @make(%memory) : (!llvm.ptr {llvm.sret = !triple}) -> ()
  %first = llvm.call @clobber(%memory) : (!llvm.ptr {llvm.byval = !triple}) -> i32
  %second = llvm.call @clobber(%memory) : (!llvm.ptr {llvm.byval = !triple}) -> i32
  %both = llvm.add %first, %second : i32
  llvm.call @line(%both) : (i32) -> ()

  %a = llvm.mlir.constant(-9 : i5) : i5
  %b = llvm.mlir.constant(true) : i1
  %c = llvm.mlir.constant(4.0 : f16) : f16
  %d = llvm.mlir.constant(7 : i100) : i100
  %f = llvm.mlir.constant(-2 : i100) : i100
  %narrow = llvm.call @narrow(%a, %b, %c, %d, %d, %f) : (i5, i1, f16, i100, i100, i100) -> i5
  %wide = llvm.sext %narrow : i5 to i32
  llvm.call @line(%wide) : (i32) -> ()
  llvm.return
}
