//! The library as C and C++ programs meet it: installed under a prefix, and found with pkg-config.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Installs the library that cargo built beside this test, and builds a program against it.
fn build(compiler: &str, source: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let (prefix, program) = (folder.path().join("my prefix"), folder.path().join("program"));
    let library = env::current_exe().unwrap().with_file_name("libstratir_capi.so");
    output_of(Command::new("./install").arg(&prefix).arg(library));

    // `eval` undoes the escapes that pkg-config writes, as make does.
    let flags = format!("$(pkg-config --cflags --libs 'stratir = {}')", env!("CARGO_PKG_VERSION"));
    let script = format!("eval \"{compiler} -Wall -Wextra -Werror {source} {flags}\" '-o \"$0\"'");
    let mut shell = Command::new("sh");
    output_of(shell.args(["-c", &script]).arg(&program).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")));
    (folder, program)
}

#[test]
fn a_cpp_program_hands_its_own_object_to_compiled_code() {
    let (_folder, program) = build("c++ -std=c++17", "examples/account.cpp");
    assert_eq!(output_of(&mut Command::new(&program)), "balance: 145\n");

    let on_llvm = Command::new(&program).arg("llvm").output().unwrap();
    let errors = String::from_utf8_lossy(&on_llvm.stderr);
    if errors.contains("cannot find LLVM") {
        eprintln!("no LLVM library was found, so this test ran on Cranelift only");
    } else {
        assert!(on_llvm.status.success() && on_llvm.stdout == b"balance: 145\n", "{on_llvm:?}");
    }
}

#[test]
fn a_c_program_gets_a_diagnostic_for_each_mistake() {
    let (_folder, program) = build("cc -std=c99", "tests/mistakes.c");
    assert_eq!(output_of(&mut Command::new(program)), "42\n");
}

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut header);
    if env::var_os("BLESS").is_some() {
        fs::write("include/stratir.h", &header).unwrap();
    }
    assert!(
        fs::read("include/stratir.h").unwrap() == header,
        "stratir.h is stale; run `BLESS=1 cargo test -p stratir-capi header`"
    );
}
