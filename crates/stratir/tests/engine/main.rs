//! The engine as a library, and `stratir run` as a process, on each back end that is there.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each runs the small program just above it")]

mod arrays;
mod building;
mod calls;
mod command;
mod deallocation;
mod faults;
mod hosts;
mod linking;
mod names;
mod tensors;
mod threads;
mod tuned;

use std::sync::LazyLock;

use stratir::exec::{Backend, Engine, OptLevel, Options};
use stratir::{Ir, Result};

fn compile(text: &str, options: &Options) -> Result<Engine> {
    unsafe { Engine::compile(Ir::parse(&stratir::context(), "test.mlir", text).unwrap(), options) }
}

fn backends() -> &'static [Backend] {
    static HAS_LLVM: LazyLock<bool> = LazyLock::new(|| match compile("", &Options::new().backend(Backend::Llvm)) {
        Err(error) if error.message().starts_with("cannot find LLVM") => {
            eprintln!("no LLVM library was found, so these tests run on Cranelift only");
            false
        }
        other => other.map(|_| true).unwrap(),
    });
    if *HAS_LLVM { &[Backend::Cranelift, Backend::Llvm] } else { &[Backend::Cranelift] }
}

/// The program on each back end, with and without optimisation, compiled one at a time.
fn engines(text: &str, options: Options) -> impl Iterator<Item = Engine> {
    let choices = backends().iter().flat_map(|&backend| [(backend, OptLevel::O0), (backend, OptLevel::O3)]);
    choices.map(move |(backend, level)| {
        let engine = compile(text, &options.clone().backend(backend).opt_level(level)).unwrap();
        assert_eq!(engine.backend(), backend);
        engine
    })
}

#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) {
    let report = result.unwrap_err().to_string();
    for part in parts {
        assert!(report.contains(part), "{part:?} is not in\n{report}");
    }
}
