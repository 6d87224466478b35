// RUN: opt --canonicalize

// -2^60, -3, -4, -1 and 2^32.
func.func @same_at_both_widths() -> (index, index, index, index, index) {
  %min = index.constant -9223372036854775808
  %minus7 = index.constant -7
  %c2 = index.constant 2
  %c8 = index.constant 8
  %half = index.constant 2147483648
  %0 = index.ceildivs %min, %c8
  %1 = index.ceildivs %minus7, %c2
  %2 = index.floordivs %minus7, %c2
  %3 = index.rems %minus7, %c2
  %4 = index.mul %half, %c2
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

// Nothing folds: a 32-bit target would answer otherwise, or there is no answer.
func.func @stays() -> (index, index, index, index, index, i1, i64) {
  %c0 = index.constant 0
  %c2 = index.constant 2
  %c32 = index.constant 32
  %minus1 = index.constant -1
  %min = index.constant -9223372036854775808
  %big = index.constant 4294967296
  %0 = index.divu %big, %c2
  %1 = index.maxu %big, %c2
  %2 = index.shl %c2, %c32
  %3 = index.remu %c2, %c0
  %4 = index.divs %min, %minus1
  %5 = index.cmp eq(%big, %c0)
  %6 = index.castu %minus1 : index to i64
  return %0, %1, %2, %3, %4, %5, %6 : index, index, index, index, index, i1, i64
}

// -1 and 255.
func.func @casts() -> (index, index) {
  %byte = arith.constant -1 : i8
  %0 = index.casts %byte : i8 to index
  %1 = index.castu %byte : i8 to index
  return %0, %1 : index, index
}

// `%x + 3`, and zero.
func.func @identities(%x: index) -> (index, index) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c2 = index.constant 2
  %0 = index.mul %c1, %x
  %1 = index.add %0, %c1
  %2 = index.add %c2, %1
  %3 = index.sub %2, %c0
  %4 = index.mul %x, %c0
  return %3, %4 : index, index
}

// True, false and `%x != %y`. The last two stay: the minimum may be negative, and the difference may wrap.
func.func @comparisons(%x: index, %y: index) -> (i1, i1, i1, i1, i1) {
  %c0 = index.constant 0
  %c4 = index.constant 4
  %c9 = index.constant 9
  %low = index.mins %x, %c4
  %gap = index.sub %x, %y
  %0 = index.cmp slt(%low, %c9)
  %1 = index.cmp ugt(%x, %x)
  %2 = index.cmp ne(%gap, %c0)
  %3 = index.cmp ult(%low, %c9)
  %4 = index.cmp sgt(%gap, %c0)
  return %0, %1, %2, %3, %4 : i1, i1, i1, i1, i1
}
