// RUN: run
// Every op at 1 + 2i, with 3 - 4i as a second operand.
func.func @show(%z: complex<f64>) {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  vector.print %re : f64 punctuation <comma>
  vector.print %im : f64
  return
}

func.func @all(%x: complex<f64>, %y: complex<f64>, %n: i32) {
  %conj = complex.conj %x : complex<f64>
  call @show(%conj) : (complex<f64>) -> ()
  %cos = complex.cos %x : complex<f64>
  call @show(%cos) : (complex<f64>) -> ()
  %exp = complex.exp %x : complex<f64>
  call @show(%exp) : (complex<f64>) -> ()
  %expm1 = complex.expm1 %x : complex<f64>
  call @show(%expm1) : (complex<f64>) -> ()
  %log = complex.log %x : complex<f64>
  call @show(%log) : (complex<f64>) -> ()
  %log1p = complex.log1p %x : complex<f64>
  call @show(%log1p) : (complex<f64>) -> ()
  %neg = complex.neg %x : complex<f64>
  call @show(%neg) : (complex<f64>) -> ()
  %rsqrt = complex.rsqrt %x : complex<f64>
  call @show(%rsqrt) : (complex<f64>) -> ()
  %sign = complex.sign %x : complex<f64>
  call @show(%sign) : (complex<f64>) -> ()
  %sin = complex.sin %x : complex<f64>
  call @show(%sin) : (complex<f64>) -> ()
  %sqrt = complex.sqrt %x : complex<f64>
  call @show(%sqrt) : (complex<f64>) -> ()
  %tan = complex.tan %x : complex<f64>
  call @show(%tan) : (complex<f64>) -> ()
  %tanh = complex.tanh %x : complex<f64>
  call @show(%tanh) : (complex<f64>) -> ()
  %add = complex.add %x, %y : complex<f64>
  call @show(%add) : (complex<f64>) -> ()
  %sub = complex.sub %x, %y : complex<f64>
  call @show(%sub) : (complex<f64>) -> ()
  %mul = complex.mul %x, %y : complex<f64>
  call @show(%mul) : (complex<f64>) -> ()
  %div = complex.div %x, %y : complex<f64>
  call @show(%div) : (complex<f64>) -> ()
  %pow = complex.pow %x, %y : complex<f64>
  call @show(%pow) : (complex<f64>) -> ()
  %atan2 = complex.atan2 %x, %y : complex<f64>
  call @show(%atan2) : (complex<f64>) -> ()
  %powi = complex.powi %x, %n : complex<f64>, i32
  call @show(%powi) : (complex<f64>) -> ()
  %abs = complex.abs %y : complex<f64>
  vector.print %abs : f64
  %angle = complex.angle %x : complex<f64>
  vector.print %angle : f64
  %eq = complex.eq %x, %x : complex<f64>
  vector.print %eq : i1
  %neq = complex.neq %x, %x : complex<f64>
  vector.print %neq : i1
  return
}

func.func @bits(%bits: i64) -> complex<f32> {
  %z = complex.bitcast %bits : i64 to complex<f32>
  return %z : complex<f32>
}

func.func @main() {
  %x = complex.constant [1.0, 2.0] : complex<f64>
  %y = complex.constant [3.0, -4.0] : complex<f64>
  %n = arith.constant 3 : i32
  call @all(%x, %y, %n) : (complex<f64>, complex<f64>, i32) -> ()

  // The schoolbook formula overflows here.
  %huge = complex.constant [1.0e300, 1.0e300] : complex<f64>
  %one = complex.div %huge, %huge : complex<f64>
  call @show(%one) : (complex<f64>) -> ()

  %bits = arith.constant 0x400000003F800000 : i64
  %z = call @bits(%bits) : (i64) -> complex<f32>
  %two = complex.im %z : complex<f32>
  vector.print %two : f32
  %back = complex.bitcast %z : complex<f32> to i64
  %same = arith.cmpi eq, %back, %bits : i64
  vector.print %same : i1
  return
}
