//! Compiles a function, calls it with Rust slices, and is called back with a pointer to a Rust object.
//!
//! Run it with `cargo run --example engine`.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]

use stratir::exec::{Engine, OptLevel, Options, View};
use stratir::{Diagnostic, Ir};

const PROGRAM: &str = "
func.func private @report(!llvm.ptr, index, f64)

// y = A x, reporting each row as it is done. Returns the sum of y.
func.func @matvec(%A: memref<?x?xf64>, %x: memref<?xf64>, %y: memref<?xf64>, %log: !llvm.ptr) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %rows = memref.dim %A, %c0 : memref<?x?xf64>
  %columns = memref.dim %A, %c1 : memref<?x?xf64>
  %total = scf.for %i = %c0 to %rows step %c1 iter_args(%above = %zero) -> f64 {
    %dot = scf.for %j = %c0 to %columns step %c1 iter_args(%so_far = %zero) -> f64 {
      %a = memref.load %A[%i, %j] : memref<?x?xf64>
      %b = memref.load %x[%j] : memref<?xf64>
      %product = arith.mulf %a, %b : f64
      %sum = arith.addf %so_far, %product : f64
      scf.yield %sum : f64
    }
    memref.store %dot, %y[%i] : memref<?xf64>
    func.call @report(%log, %i, %dot) : (!llvm.ptr, index, f64) -> ()
    %sum = arith.addf %above, %dot : f64
    scf.yield %sum : f64
  }
  return %total : f64
}";

type Log = Vec<String>;

/// # Safety
///
/// `log` must point to a `Log` that nothing else is using.
unsafe extern "C" fn report(log: *mut Log, row: usize, value: f64) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { &mut *log }.push(format!("row {row} is {value}"));
}

fn main() -> Result<(), Diagnostic> {
    let ir = Ir::parse(&stratir::context(), "matvec.mlir", PROGRAM)?;
    let options =
        Options::new().opt_level(OptLevel::O2).host_function("report", report as unsafe extern "C" fn(_, _, _));
    // SAFETY: the module has no constructors, and no library is loaded.
    let engine = unsafe { Engine::compile(ir, &options) }?;
    engine.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let matvec = engine.function::<(View<f64>, &[f64], &mut [f64], *mut Log), f64>("matvec")?;

    let (matrix, x) = ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [1.0, 10.0, 100.0]);
    let (mut y, mut log) = ([0.0; 2], Log::new());
    // SAFETY: `x` has an element for each column and `y` one for each row, and only `report` uses the pointer.
    let total = unsafe { matvec.call(View::new(&matrix, &[2, 3]), &x, &mut y, &raw mut log) }?;
    println!("{:?} computed y = {y:?}, with the sum {total}; {}", engine.backend(), log.join(", "));

    // A wrong signature is an error, never a crash.
    if let Err(error) = engine.function::<(View<f32>, &[f32], &mut [f32], *mut Log), f32>("matvec") {
        println!("{error}");
    }
    Ok(())
}
