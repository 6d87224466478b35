//! A compiler with Stratir's commands, for its own dialect and the built-in ones.

mod dialect;
mod lowering;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use stratir::Context;
use stratir::driver::Driver;

fn context() -> Context {
    stratir::context().with::<dialect::Points>()
}

fn main() -> ExitCode {
    Driver::new(context).main()
}
