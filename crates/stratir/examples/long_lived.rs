//! A host that compiles, runs and drops module after module, each with its own context, and prints its size as it goes.
//!
//! Run it with `cargo run --release --example long_lived -- [ROUNDS] [cranelift|llvm]`. It reads Linux's `/proc`.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]

use std::error::Error;
use std::{env, fs};

use stratir::exec::{Backend, Engine, OptLevel, Options};
use stratir::{Ir, Pipeline};

const ROWS: i64 = 10;

/// It uses the thread pool and a thread-local global, and no two rounds share a name or a constant.
fn program(round: i64) -> String {
    format!(
        "llvm.mlir.global internal thread_local @scratch{round}(dense<0> : tensor<256xi64>) : !llvm.array<256 x i64>
        func.func @fill{round}(%numbers: memref<?xi64>) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %round = arith.constant {round} : i64
          %scratch = llvm.mlir.addressof @scratch{round} : !llvm.ptr
          llvm.store volatile %round, %scratch : i64, !llvm.ptr
          %count = memref.dim %numbers, %c0 : memref<?xi64>
          scf.parallel (%i) = (%c0) to (%count) step (%c1) {{
            memref.store %round, %numbers[%i] : memref<?xi64>
          }}
          return
        }}"
    )
}

fn compile_run_and_drop(round: i64, options: &Options) -> Result<(), Box<dyn Error>> {
    let context = stratir::context();
    let mut ir = Ir::parse(&context, "round.mlir", program(round))?;
    Pipeline::parse(&context, "builtin.module(convert-scf-parallel-to-threads{threads=2})")?.run(&mut ir)?;
    // SAFETY: no library is loaded, and the only destructor is the thread pool's.
    let engine = unsafe { Engine::compile(ir, options) }?;
    let fill = engine.function::<(&mut [i64],), ()>(&format!("fill{round}"))?;
    let mut numbers = [0; 64];
    // SAFETY: the function stays within the slice.
    unsafe { fill.call(&mut numbers) }?;
    assert_eq!(numbers, [round; 64]);
    Ok(())
}

fn print_row(backend: &str, round: i64) -> Result<(), Box<dyn Error>> {
    let status = fs::read_to_string("/proc/self/status")?;
    let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().trim();
    let (resident, threads) = (field("VmRSS:"), field("Threads:"));
    let mappings = fs::read_to_string("/proc/self/maps")?.lines().count();
    println!("{backend:<10} {round:>7} {resident:>12} {mappings:>9} {threads:>8}");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let rounds: i64 = env::args().nth(1).map_or(Ok(10_000), |count| count.parse())?;
    let mut backends = vec![("cranelift", Backend::Cranelift), ("llvm", Backend::Llvm)];
    backends.retain(|(name, _)| env::args().nth(2).is_none_or(|wanted| wanted == *name));
    if backends.is_empty() {
        return Err("the back ends are `cranelift` and `llvm`".into());
    }
    println!("back end    rounds     resident  mappings  threads");
    for (name, backend) in backends {
        for round in 1..=rounds {
            // Optimising every round would take several times as long.
            let level = if round % 10 == 1 { OptLevel::O3 } else { OptLevel::O0 };
            compile_run_and_drop(round, &Options::new().backend(backend).opt_level(level))?;
            if round % (rounds / ROWS).max(1) == 0 {
                print_row(name, round)?;
            }
        }
    }
    Ok(())
}
