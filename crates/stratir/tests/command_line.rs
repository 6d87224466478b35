//! The `stratir` binary, as a user meets it.

use std::io::Write;
use std::process::{Command, Stdio};

const PROGRAM: &str = "// Größe: 大きさ\nfunc.func @f(%a: i32) -> i32 attributes {my.note = \"é\"} {\n  %b = arith.addi %a, %a : i32\n  return %b : i32\n}\n";

/// The exit status, the output and the errors.
fn run(mut command: Command, words: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut child =
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that is refused may be gone before it has read anything.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let done = child.wait_with_output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

fn stratir(words: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    run(Command::new(env!("CARGO_BIN_EXE_stratir")), words, input)
}

#[track_caller]
fn assert_fails(words: &[&str], input: impl AsRef<[u8]>, status: i32, parts: &[&str]) {
    let (actual, out, errors) = stratir(words, input);
    assert_eq!((actual, out.as_str()), (status, ""), "{errors}");
    parts.iter().for_each(|part| assert!(errors.contains(part), "{part} is not in:\n{errors}"));
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = stratir(&["opt"], PROGRAM);
    assert!(clean.1.contains(r#"my.note = "\C3\A9""#), "{clean:?}");
    for saved in [
        format!("\u{FEFF}{PROGRAM}"),
        PROGRAM.replace('\n', "\r\n"),
        PROGRAM.trim_end().to_owned(),
        PROGRAM.replace("  ", "\t"),
    ] {
        assert_eq!(stratir(&["opt"], saved), clean);
    }
    let wrong = PROGRAM.replace("addi", "adi");
    let two_parts = format!("{PROGRAM}// -----\n{wrong}");
    let split = ["opt", "--split-input-file"];
    assert_eq!(stratir(&split, two_parts.replace('\n', "\r")), stratir(&split, two_parts));
    assert_eq!(stratir(&["opt"], format!("\u{FEFF}{}", wrong.replace('\n', "\r\n"))), stratir(&["opt"], wrong));
}

#[test]
fn text_that_cannot_be_read_names_the_cause() {
    assert_fails(&["opt"], b"// ok\n// caf\xE9\n", 1, &["not UTF-8", "<stdin>:2:7"]);
    assert_fails(&["opt"], "module attributes {a.b = “x”} {}", 1, &["typographic quote"]);
    assert_fails(&["opt"], "\x1B[1mmodule\x1B[0m {}", 1, &["colour code"]);
    assert_fails(&["opt", "no/such/file.mlir"], "", 1, &["cannot read `no/such/file.mlir`"]);
}

#[test]
fn an_error_shows_its_source_line() {
    let parts = [
        "error: unknown op `arith.adi`",
        "<stdin>:3:8",
        "3 |   %b = arith.adi %a, %a : i32",
        "did you mean `arith.addi`?",
    ];
    assert_fails(&["opt"], PROGRAM.replace("addi", "adi"), 1, &parts);
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    for (word, nearest) in [
        ("--canonicalise", "--canonicalize"),
        ("-split-input-fil", "--split-input-file"),
        ("--canonicalize=top-dwn=false", "top-down"),
        ("--pass-pipeline=builtin.module(cs)", "cse"),
        ("--pass-pipeline=builtin.module(func.fnuc(cse))", "func.func"),
        ("--pass-pipeline=module(cse)", "builtin.module"),
    ] {
        assert_fails(&["opt", word], PROGRAM, 2, &[&format!("did you mean `{nearest}`?")]);
    }
    assert_fails(&["opt", "--pass-pipeline", "cse"], PROGRAM, 2, &["write `builtin.module(cse)`"]);
    assert_fails(&["opt", "--canonicalize=max-iterations=many"], PROGRAM, 2, &["takes a number"]);
}

#[test]
fn flags_work_with_one_dash_or_two_and_through_a_link() {
    let expected =
        stratir(&["opt", "--pass-pipeline=builtin.module(func.func(cse))", "--mlir-print-op-generic"], PROGRAM);
    assert!(expected.1.starts_with("\"builtin.module\"()"));
    assert_eq!(stratir(&["opt", "-", "-cse", "-mlir-print-op-generic=true", "-o", "-"], PROGRAM), expected);

    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_stratir"), folder.path().join("mlir-opt")).unwrap();
    assert_eq!(
        run(Command::new(folder.path().join("mlir-opt")), &["-cse", "-mlir-print-op-generic"], PROGRAM),
        expected
    );
}

#[test]
fn an_output_file_is_replaced_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.mlir");
    std::fs::write(&path, "precious").unwrap();
    for command in [&["opt"][..], &["opt", "--split-input-file"], &["translate", "--mlir-to-llvmir"]] {
        assert_fails(
            &[command, &["-o", path.to_str().unwrap()]].concat(),
            format!("{PROGRAM}// -----\nwrong"),
            1,
            &["wrong"],
        );
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");
    }
    assert_eq!(stratir(&["opt", "-o", path.to_str().unwrap()], PROGRAM).0, 0);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), stratir(&["opt"], PROGRAM).1);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn an_op_that_cannot_be_lowered_is_named_with_its_place() {
    let text = "func.func @main() {\n  \"my.op\"() : () -> ()\n  return\n}";
    assert_fails(&["run", "--allow-unregistered-dialect"], text, 1, &["`my.op` cannot be lowered", "<stdin>:2:3"]);
}

#[test]
fn deep_nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let nested = |depth| format!("module attributes {{a.b = {}{}}} {{}}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(stratir(&["opt", "--canonicalize"], nested(9_000)).0, 0);
    assert_fails(&["opt"], nested(200_000), 1, &["nested more than 10000 levels"]);
}

#[test]
fn a_large_file_gives_the_same_as_its_text_and_can_be_its_own_output() {
    let (folder, clean) = (tempfile::tempdir().unwrap(), stratir(&["opt"], PROGRAM).1);
    let path = folder.path().join("large.mlir").to_str().unwrap().to_owned();
    let large = |program: &str| format!("\u{FEFF}// {}\n{program}", "x".repeat(5 << 20));
    std::fs::write(&path, large(&PROGRAM.replace("addi", "adi"))).unwrap();
    assert_fails(&["opt", &path], "", 1, &["large.mlir:4:8", "%b = arith.adi"]);
    std::fs::write(&path, large(PROGRAM)).unwrap();
    assert_eq!(stratir(&["opt", &path, "-o", &path], "").0, 0);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), clean);
}
