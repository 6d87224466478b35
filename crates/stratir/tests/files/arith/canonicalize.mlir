// RUN: opt --canonicalize

// 100 + 100 wraps as a signed byte, so only `nuw` can be kept.
func.func @offsets(%x: i8) -> (i8, i8) {
  %c = arith.constant 100 : i8
  %0 = arith.addi %x, %c overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %c overflow<nsw, nuw> : i8
  %2 = arith.subi %c, %0 : i8
  return %1, %2 : i8, i8
}

func.func @extended(%x: i8, %y: i8) -> (i8, i8, i8) {
  %one = arith.constant 1 : i8
  %sum, %unused = arith.addui_extended %x, %y : i8, i1
  %low, %high = arith.mulsi_extended %x, %one : i8
  return %sum, %low, %high : i8, i8, i8
}

// A round trip through `i8` loses bits; one through `index` does not.
func.func @index_casts(%i: index, %b: i8) -> (index, i8) {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  %2 = arith.index_cast %b : i8 to index
  %3 = arith.index_cast %2 : index to i8
  return %1, %3 : index, i8
}

// An `f64` holds every `i32`, but rounds some `i64`.
func.func @rounding_twice(%small: i32, %large: i64) -> (f32, f32) {
  %0 = arith.sitofp %small : i32 to f64
  %1 = arith.truncf %0 : f64 to f32
  %2 = arith.sitofp %large : i64 to f64
  %3 = arith.truncf %2 : f64 to f32
  return %1, %3 : f32, f32
}

// An `f16` is wider than an `f8E8M0FNU`, but has less range.
func.func @there_and_back(%h: f16, %e: f8E8M0FNU) -> (f16, f8E8M0FNU) {
  %0 = arith.extf %h : f16 to f32
  %1 = arith.truncf %0 : f32 to f16
  %2 = arith.extf %e : f8E8M0FNU to f16
  %3 = arith.truncf %2 : f16 to f8E8M0FNU
  return %1, %3 : f16, f8E8M0FNU
}

func.func @compare_as_integers(%x: i8) -> (i1, i1, i1, i1, i1) {
  %signed = arith.sitofp %x : i8 to f32
  %unsigned = arith.uitofp %x : i8 to f32
  %negative = arith.constant -0.5 : f32
  %large = arith.constant 200.5 : f32
  %0 = arith.cmpf ogt, %signed, %negative : f32
  %1 = arith.cmpf ogt, %unsigned, %negative : f32
  %2 = arith.cmpf olt, %unsigned, %large : f32
  %3 = arith.cmpf olt, %signed, %large : f32
  %4 = arith.cmpf oeq, %unsigned, %large : f32
  return %0, %1, %2, %3, %4 : i1, i1, i1, i1, i1
}

func.func @selects(%c: i1, %x: f32, %y: f32) -> (f32, i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0 = arith.select %not, %x, %y : f32
  %1 = arith.select %c, %x, %0 : f32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %2 = arith.select %c, %zero, %one : i32
  return %1, %2 : f32, i32
}

func.func @signs(%x: f32, %y: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = arith.negf %y : f32
  %2 = arith.divf %0, %1 fastmath<arcp> : f32
  return %2 : f32
}
