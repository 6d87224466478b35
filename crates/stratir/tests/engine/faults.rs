//! Closed pipes, full disks, missing files and interrupts, for each command.

#![cfg(target_os = "linux")]

use crate::building::Project;

const PRINTS: &str = "func.func @main() -> i64 {
  %n = arith.constant 7 : i64
  vector.print %n : i64
  return %n : i64
}";
const PRINTS_FOR_EVER: &str = "func.func @main() {
  %n = arith.constant 7 : i64
  cf.br ^again
^again:
  vector.print %n : i64
  cf.br ^again
}";
const OLD: &str = "func @f() {\n  return\n}\n";

/// Each of these takes `-o`.
const WRITERS: [&str; 6] = [
    "opt in.mlir",
    "opt in.mlir --emit-bytecode",
    "translate --mlir-to-llvmir empty.mlir",
    "build in.mlir --emit=header",
    "migrate old.mlir",
    "doc cse",
];

fn project() -> Project {
    Project::new(PRINTS).with("empty.mlir", "llvm.func @f()").with("old.mlir", OLD).with("loop.mlir", PRINTS_FOR_EVER)
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_quiet() {
    let project = project();
    for command in WRITERS.into_iter().chain(["--help", "run in.mlir"]) {
        project.refuses(&format!("\"$S\" {command} >/dev/full"), 1, "No space left");
    }
    // The pipe is opened for reading only so that opening it for writing does not wait.
    project.prints("mkfifo pipe");
    for command in WRITERS.into_iter().chain(["--help"]) {
        assert_eq!(project.prints(&format!("exec 3<>pipe 4>pipe 3<&-; \"$S\" {command} 2>&1 >&4")), "", "{command}");
    }
    project.refuses("printf 'Content-Length: 1\\r\\n\\r\\n?' | \"$S\" lsp >/dev/full", 1, "No space left");
}

#[test]
fn a_program_ends_when_its_output_goes_nowhere() {
    let project = project().with("void.mlir", &PRINTS.replace("-> i64", "").replace("return %n : i64", "return"));
    project.refuses("\"$S\" run void.mlir >/dev/full", 1, "No space left");
    project.refuses("\"$S\" build void.mlir -o out && ./out >/dev/full", 1, "No space left");
    project.refuses("ulimit -f 1; \"$S\" run loop.mlir >log", 1, "limit on the size of a file");
    project.refuses("ulimit -f 1; \"$S\" run loop.mlir >log 2>&1", 1, "");
    for command in ["\"$S\" run loop.mlir", "\"$S\" build loop.mlir -o out && ./out"] {
        assert_eq!(project.prints(&format!("({command} | head -n 1) 2>&1")), "7\n");
    }
}

#[test]
fn a_write_that_fails_leaves_the_folder_as_it_was() {
    let project = project().with("out", "precious").with("0.npy", "precious");
    let look = || project.prints("ls -A; cat out 0.npy old.mlir");
    let (before, to_file) = (look(), WRITERS.map(|command| format!("{command} -o out")));
    let others = [
        "run in.mlir --output-dir .",
        "opt in.mlir --mlir-generate-reproducer=out",
        "build in.mlir -o out",
        "migrate --in-place old.mlir",
        "new fresh",
    ];
    for command in to_file.iter().map(String::as_str).chain(others) {
        project.refuses(&format!("ulimit -f 0; TMPDIR=. \"$S\" {command}"), 1, "File too large");
        assert_eq!(look(), before, "{command}");
    }
}

#[test]
fn a_missing_file_or_folder_is_named() {
    let project = project();
    let readers = ["run", "opt", "translate --import-llvm", "translate --import-onnx", "build -o out", "migrate"];
    let others = readers.into_iter().chain(["new", "opt in.mlir --mlir-generate-reproducer"]).map(str::to_owned);
    for command in WRITERS.map(|command| format!("{command} -o")).into_iter().chain(others) {
        project.refuses(&format!("\"$S\" {command} no/such"), 1, "`no/such`");
    }
}

#[test]
fn an_interrupted_link_leaves_nothing() {
    for (signal, status) in [("HUP", 129), ("INT", 130), ("TERM", 143)] {
        let project = Project::new(PRINTS).with("linker", &format!("kill -{signal} $PPID"));
        // A signal that is ignored here, as under `nohup`, is ignored there too, and then the link merely fails.
        let is_ignored = project.prints(&format!("sh -c 'kill -{signal} $$'; echo $?")) == "0\n";
        let left = project.prints("TMPDIR=. CC='sh linker' \"$S\" build in.mlir -o out; echo $?; ls -A");
        assert_eq!(left, format!("{}\nin.mlir\nlinker\n", if is_ignored { 1 } else { status }));
    }
}

#[test]
fn links_modes_and_open_files_are_kept() {
    let project = project();
    let linked = "ln -s real link; \"$S\" doc cse -o link; chmod 640 real; \"$S\" build in.mlir -o link";
    assert_eq!(project.prints(&format!("{linked}; readlink link; stat -c %a real; ./real")), "real\n750\n7\n7\n");
    project.refuses("ln -s circle circle; \"$S\" doc cse -o circle", 1, "symbolic links");
    let log = project.prints("(echo first; \"$S\" doc cse -o /dev/fd/1; echo last) >>log; cat log");
    assert!(log.starts_with("first\n# cse") && log.ends_with("\nlast\n"), "{log}");
}
