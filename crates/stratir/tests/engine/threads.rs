//! The thread pool.

use stratir::exec::{Options, View};
use stratir::{Ir, Pipeline};

use crate::engines;

/// Adds `amount` to every third column of the rows from `first` on.
const BUMP: &str = "func.func @bump(%m: memref<?x?xi64>, %first: index, %amount: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %rows = memref.dim %m, %c0 : memref<?x?xi64>
  %columns = memref.dim %m, %c1 : memref<?x?xi64>
  scf.parallel (%i, %j) = (%first, %c0) to (%rows, %columns) step (%c1, %c3) {
    %old = memref.load %m[%i, %j] : memref<?x?xi64>
    %new = arith.addi %old, %amount : i64
    memref.store %new, %m[%i, %j] : memref<?x?xi64>
  }
  return
}";

#[test]
fn each_round_runs_once_while_hosts_compete_for_the_pool() {
    let context = stratir::context();
    let mut ir = Ir::parse(&context, "bump.mlir", BUMP).unwrap();
    let passes = Pipeline::parse(&context, "builtin.module(convert-scf-parallel-to-threads{threads=4})").unwrap();
    passes.run(&mut ir).unwrap();
    let text = ir.to_string();
    assert!(!text.contains("scf.parallel"));

    for engine in engines(&text, Options::new()) {
        let bump = engine.function::<(View<i64>, usize, i64), ()>("bump").unwrap();
        let host = |rows: usize, columns: usize, first: usize| {
            let mut numbers = vec![0; rows * columns];
            for amount in 1..=200 {
                unsafe { bump.call(View::new_mut(&mut numbers, &[rows, columns]), first, amount) }.unwrap();
                if amount % 100 == 0 {
                    // Long enough for the workers to fall asleep.
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
            }
            let expected =
                |at: usize| if at / columns >= first && (at % columns).is_multiple_of(3) { 20100 } else { 0 };
            assert_eq!(numbers, (0..rows * columns).map(expected).collect::<Vec<_>>());
        };
        std::thread::scope(|scope| {
            for (rows, columns, first) in [(97, 50, 2), (2, 1, 0), (300, 7, 0), (3, 4, 5), (5, 0, 0)] {
                scope.spawn(move || host(rows, columns, first));
            }
        });
    }
}
