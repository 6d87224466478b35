// RUN: run

func.func @show(%x: index) {
  %n = index.casts %x : index to i64
  vector.print %n : i64 punctuation <comma>
  return
}

// Prints the quotient rounded up, down and toward zero, then up as unsigned.
func.func @divide(%n: index, %m: index) {
  %up = index.ceildivs %n, %m
  %down = index.floordivs %n, %m
  %toward_zero = index.divs %n, %m
  %unsigned = index.ceildivu %n, %m
  call @show(%up) : (index) -> ()
  call @show(%down) : (index) -> ()
  call @show(%toward_zero) : (index) -> ()
  vector.print %unsigned : index
  return
}

func.func @main() {
  %min = index.constant -9223372036854775808
  %above_min = index.constant -9223372036854775807
  %max = index.constant 9223372036854775807
  %minus7 = index.constant -7
  %minus1 = index.constant -1
  %c0 = index.constant 0
  %c2 = index.constant 2
  %c8 = index.constant 8
  call @divide(%minus7, %c2) : (index, index) -> ()
  call @divide(%c8, %minus7) : (index, index) -> ()
  call @divide(%minus1, %minus7) : (index, index) -> ()
  call @divide(%c2, %c8) : (index, index) -> ()
  call @divide(%c0, %minus7) : (index, index) -> ()
  call @divide(%min, %c8) : (index, index) -> ()
  call @divide(%max, %minus1) : (index, index) -> ()
  call @divide(%above_min, %minus1) : (index, index) -> ()
  call @divide(%max, %min) : (index, index) -> ()
  return
}
