// RUN: opt --convert-index-to-llvm=index-bitwidth=32

func.func @narrow(%a: index, %wide: i64, %byte: ui8) -> (index, index, i1, i64) {
  %big = index.constant 4294967295
  %bits = index.sizeof
  %0 = index.casts %wide : i64 to index
  %1 = index.castu %byte : ui8 to index
  %2 = index.add %a, %big {tag}
  %3 = index.minu %0, %1
  %4 = index.floordivs %2, %3
  %5 = index.ceildivu %a, %bits
  %6 = index.cmp sle(%4, %5)
  %7 = index.casts %a : index to i64
  return %4, %5, %6, %7 : index, index, i1, i64
}
