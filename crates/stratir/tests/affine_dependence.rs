//! Programs print the same after the passes that reorder affine accesses as before them.

use std::io::Write;
use std::process::{Command, Stdio};

fn stratir(arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
    let mut child = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{arguments:?}");
    output.stdout
}

#[test]
fn results_stay_the_same() {
    let passes =
        ["--affine-loop-fusion", "--affine-scalrep", "--affine-loop-invariant-code-motion", "--affine-parallelize"];
    for program in [include_str!("files/affine/fusion.mlir"), include_str!("files/affine/forward-and-hoist.mlir")] {
        let mut program = program.as_bytes().to_vec();
        let expected = stratir(&["run"], &program);
        for pass in passes {
            program = stratir(&["opt", pass], &program);
            assert_eq!(stratir(&["run"], &program), expected, "{pass}");
        }
    }
}
