//! The flags of `stratir opt` that show what passes do. `tests/lit` holds those that upstream has too.

use stratir::driver::Driver;
use stratir::prelude::*;

const PROGRAM: &str = "func.func @f(%x: i32) -> (i32, i32) {
  %a = arith.constant 1 : i32
  %b = arith.addi %a, %a : i32
  %c = arith.addi %x, %a : i32
  %d = arith.addi %c, %a : i32
  return %b, %d : i32, i32
}
func.func private @g() {
  return
}";

/// Has a bug.
#[pass("crash")]
struct Crash;

impl Pass for Crash {
    fn run(&self, _: Op, _: &mut Ir) -> Result<()> {
        panic!("a bug in the pass")
    }
}

/// Holds the pass.
#[dialect("buggy", passes(Crash))]
struct Buggy;

/// The exit status, the output and the errors.
fn opt(flags: &[&str], input: &str) -> (u8, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.mlir");
    std::fs::write(&path, input).unwrap();
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let words = [&["stratir", "opt", path.to_str().unwrap()], flags].concat();
    let status = Driver::new(|| stratir::context().with::<Buggy>()).execute(words, &mut out, &mut errors);
    let errors = String::from_utf8(errors).unwrap().replace(path.to_str().unwrap(), "in.mlir");
    (status, String::from_utf8(out).unwrap(), errors)
}

#[track_caller]
fn assert_logs(flags: &[&str], input: &str, status: u8, parts: &[&str]) {
    let (actual, _, errors) = opt(flags, input);
    assert_eq!(actual, status, "{errors}");
    parts.iter().for_each(|part| assert!(errors.contains(part), "{part} is not in:\n{errors}"));
}

#[test]
fn dumps_show_the_chosen_passes() {
    let headers = |flags: &[&str]| {
        let text = opt(&[&["--cse", "--canonicalize"], flags].concat(), PROGRAM).2;
        let headers = text.lines().filter_map(|line| line.strip_prefix("// -----// IR Dump ")?.split(" (").next());
        headers.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(headers(&["--mlir-print-ir-before-all"]), "Before CSE, Before Canonicalizer");
    assert_eq!(headers(&["--mlir-print-ir-after=cse"]), "After CSE");
    assert_eq!(headers(&["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]), "After Canonicalizer");
    assert_eq!(headers(&["--mlir-print-ir-after-failure"]), "");
    let failing = ["-p", "builtin.module(func.func(symbol-dce))", "--mlir-print-ir-after-failure"];
    assert_logs(&failing, PROGRAM, 1, &["IR Dump After SymbolDCE Failed (symbol-dce)", "arith.addi"]);
    assert_logs(&["--mlir-print-ir-after=ces"], PROGRAM, 2, &["did you mean `cse`?"]);
}

#[test]
fn watching_changes_no_result() {
    let input = "func.func @f(%a: f32) -> f32 { %m = memref.alloc() : memref<f32>\n return %a : f32 }
        func.func @g(%m: memref<f32>) { memref.dealloc %m : memref<f32>\n return }";
    let passes = ["-p", "builtin.module(func.func(strip-debuginfo,canonicalize),finalize-memref-to-llvm)"];
    for flag in ["--mlir-print-ir-module-scope", "--trace-patterns", "--mlir-timing", "--print-ir-diff"] {
        assert_eq!(opt(&[&passes[..], &[flag]].concat(), input).1, opt(&passes, input).1, "{flag}");
    }
}

#[test]
fn a_diff_shows_only_what_changed() {
    let errors = opt(&["-p", "builtin.module(func.func(canonicalize))", "--print-ir-diff"], PROGRAM).2;
    assert!(errors.starts_with("// -----// IR Diff of Canonicalizer (canonicalize) ('func.func' operation: @f)"));
    assert!(errors.contains("\n+  %c2_i32 = arith.constant 2 : i32\n") && !errors.contains("@g"), "{errors}");
}

#[test]
fn the_trace_has_folds_and_patterns_with_their_places() {
    let errors = opt(&["--canonicalize", "--trace-patterns"], PROGRAM).2;
    let has = |start, end| errors.lines().any(|line| line.starts_with(start) && line.ends_with(end));
    assert!(has("in.mlir:3:8: arith.addi: ", "folded"), "{errors}");
    assert!(has("in.mlir:4:8: arith.addi: `", "` declined"), "{errors}");
    assert!(has("in.mlir:5:8: arith.addi: `", "` fired"), "{errors}");
    assert!(has("in.mlir:4:8: arith.addi: ", "erased as dead"), "{errors}");
}

#[test]
fn a_pass_that_panics_leaves_a_reproducer() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let flag = format!("--mlir-pass-pipeline-crash-reproducer={}", file.path().display());
    let local = ["-p", "builtin.module(symbol-dce,func.func(crash))", &flag, "--mlir-pass-pipeline-local-reproducer"];
    assert!(std::panic::catch_unwind(|| opt(&local, PROGRAM)).is_err());
    let saved = std::fs::read_to_string(file.path()).unwrap();
    assert!(saved.contains(r#"pipeline: "builtin.module(func.func(crash))""#) && !saved.contains("@g"), "{saved}");
    assert!(std::panic::catch_unwind(|| opt(&["--run-reproducer"], &saved)).is_err());
    let mended = opt(&["--run-reproducer"], &saved.replace("(crash)", "(canonicalize)"));
    assert_eq!(mended.1, opt(&["--symbol-dce", "--canonicalize"], PROGRAM).1);
    assert_logs(&["--run-reproducer"], PROGRAM, 1, &["holds no pipeline"]);
}

#[test]
fn names_stay_text_in_graphs_and_statistics() {
    let input = r#""odd.\"{a|b}&lt;\0A"() {"<k>" = "\\"} : () -> ()"#;
    let graph = [r#"odd.\"\{a\|b\}&amp;lt; \l\l\<k\>: \"\\\\\"\l"#];
    assert_logs(&["--allow-unregistered-dialect", "--view-op-graph"], input, 0, &graph);
    let json = opt(&["--allow-unregistered-dialect", "--print-op-stats=json"], input).2;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["odd.\"{a|b}&lt;\n"], 1);
}

#[test]
fn what_only_upstream_has_is_no_typo() {
    let pass = ["gpu-kernel-outlining` is a pass of upstream MLIR"];
    assert_logs(&["--gpu-kernel-outlining"], "", 2, &pass);
    assert_logs(&["-p", "builtin.module(cse,gpu-kernel-outlining)"], "", 2, &pass);
    assert_logs(&["--mlir-print-value-users"], "", 2, &["is a flag of upstream MLIR"]);
    for input in ["gpu.barrier", r#""gpu.barrier"() : () -> ()"#, "func.func private @f(!gpu.async.token)"] {
        assert_logs(&[], input, 1, &["`gpu` is a dialect of upstream MLIR", "in.mlir:1:"]);
    }
    assert_logs(&["-p", "builtin.module(gpu.module(cse))"], "", 2, &["`gpu` is a dialect of upstream MLIR"]);
    assert_logs(&[], "arith.adi", 1, &["did you mean"]);
    let dialects = opt(&["--show-dialects"], "").1;
    assert!(dialects.contains(",dlti,func,") && !dialects.contains("lowerings"), "{dialects}");
}

#[test]
fn announcements_of_errors_are_held_to() {
    let check = |which, comment| opt(&[which], &format!("// {comment}\nno.op")).0;
    assert_eq!(check("--verify-diagnostics", "expected-error-re @+1 {{unknown {{o.}} `no.op`}}"), 0);
    assert_eq!(check("--verify-diagnostics", "expected-error-re @+1 {{unknown {{[0-9]}}}}"), 1);
    assert_eq!(check("--verify-diagnostics", "nothing\r// expected-error @below {{unknown}}\r// expected-more"), 1);
    assert_eq!(check("--verify-diagnostics", "nothing\r// expected-error @below {{unknown}}"), 0);
    assert_eq!(check("--verify-diagnostics", "nothing"), 1);
    assert_eq!(check("--verify-diagnostics=only-expected", "nothing"), 0);
    assert_eq!(check("--verify-diagnostics=only-expected", "expected-warning @below {{unknown}}"), 1);
    let parts = opt(&["--split-input-file=// cut", "--output-split-marker=// next"], "// cut\n").1;
    assert_eq!(parts, "module {\n}\n\n// next\nmodule {\n}\n\n");
}

#[test]
fn the_help_gives_defaults_and_choices_and_no_rustdoc_links() {
    let help = opt(&["--help"], "").1;
    assert!(help.contains("region-simplify=normal: How much to do to regions. It is one of `disabled`,"), "{help}");
    assert!(help.contains("out of each `Loop` the ops") && !help.contains("[`"), "{help}");
}
