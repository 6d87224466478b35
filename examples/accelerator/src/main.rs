//! The `stratir` commands, with the `accel` dialect added.

fn main() -> std::process::ExitCode {
    stratir::driver::Driver::new(accelerator::context).main()
}
