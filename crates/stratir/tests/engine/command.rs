//! `stratir run`

use std::io::Write;
use std::process::{Command, Stdio};

use crate::backends;

pub struct Ran {
    status: Option<i32>,
    out: String,
    errors: String,
}

fn stratir(words: &[&str], program: &str, configure: impl FnOnce(&mut Command) -> &mut Command) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stratir"));
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = configure(&mut command).spawn().unwrap();
    // After a usage error, nothing reads it.
    _ = child.stdin.take().unwrap().write_all(program.as_bytes());
    let done = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: done.status.code(), out: text(done.stdout), errors: text(done.stderr) }
}

pub fn run(flags: &[&str], program: &str) -> Ran {
    stratir(&[&["run"], flags].concat(), program, |command| command)
}

pub fn on_each_backend(flags: &[&str], program: &str) -> impl Iterator<Item = Ran> {
    let flag = |backend| format!("--backend={backend:?}").to_lowercase();
    backends().iter().map(move |backend| run(&[flags, &[&flag(backend)]].concat(), program))
}

impl Ran {
    #[track_caller]
    pub fn printed(&self, out: &str) {
        assert_eq!((self.status, &*self.out), (Some(0), out), "{}", self.errors);
    }

    #[track_caller]
    pub fn failed(&self, status: i32, part: &str) {
        assert!(self.status == Some(status) && self.errors.contains(part), "{:?}: {}", self.status, self.errors);
    }
}

fn returning(value: &str, ty: &str) -> String {
    format!(
        r#"func.func @main() -> {ty} {{
          vector.print str "first\n"
          %x = arith.constant {value} : {ty}
          return %x : {ty}
        }}"#
    )
}

#[test]
fn the_result_is_printed_after_the_output() {
    for (value, ty, line) in
        [("-7", "i32", "-7"), ("-5000000000", "i64", "-5000000000"), ("1234.5", "f32", "1.234500e+03")]
    {
        let (program, out) = (returning(value, ty), format!("first\n{line}\n"));
        on_each_backend(&["-entry-point-result", ty], &program).for_each(|ran| ran.printed(&out));
        run(&[], &program).printed(&out);
    }
    run(&[], &returning("0.001", "f64")).printed("first\n1.000000e-03\n");
}

#[test]
fn a_wrong_entry_is_refused_before_anything_runs() {
    let program = returning("1", "i32") + "func.func @f(%x: i32) { return }\nfunc.func private @g()";
    for (flags, message) in [
        (&["--entry-point-result=f32"][..], "has the type `() -> i32`, but `--entry-point-result` is `f32`"),
        (&["--entry-point-result=void"], "`--entry-point-result` is `void`"),
        (&["-e", "mian"], "did you mean `main`?"),
        (&["-e", "entry"], "its functions: @main, @f"),
        (&["-e=f"], "the argument `x: i32` of @f has no input"),
        (&["-e", "g"], "@g is declared, but not defined"),
    ] {
        let ran = run(flags, &program);
        ran.failed(1, message);
        assert_eq!(ran.out, "");
    }
    run(&[], &returning("1", "i128")).failed(1, "an entry function returns only");
    ["-O4", "--repeat=0", "--backend=gcc"].iter().for_each(|flag| run(&[flag], "").failed(2, "invalid value"));
}

#[test]
fn repeat_runs_again_and_reports_the_median() {
    let ran = run(&["--repeat=3"], &returning("1", "i32"));
    ran.printed("first\nfirst\nfirst\n1\n");
    let median = ran.errors.strip_prefix("median ").and_then(|rest| rest.strip_suffix(" ms\n"));
    assert!(median.is_some_and(|number| number.parse::<f64>().is_ok()), "{}", ran.errors);
}

#[test]
fn the_printed_pipeline_lowers_the_program() {
    let program = include_str!("../../../../examples/gemm.mlir");
    let pipeline = run(&["--print-pipeline"], program).out;
    let lowered = stratir(&["opt", "--pass-pipeline", pipeline.trim()], program, |command| command).out;
    assert!(lowered.contains("llvm.func @gemm"), "{pipeline}");
    run(&["--print-pipeline"], &lowered).printed("builtin.module()\n");
}

#[test]
fn the_example_has_the_right_checksum() {
    for ran in on_each_backend(&["-O2"], include_str!("../../../../examples/gemm.mlir")) {
        assert_eq!(ran.out.lines().next(), Some("checksum: 805303291"), "{}", ran.errors);
    }
}

#[test]
fn upstreams_runner_libraries_are_built_in_and_others_must_exist() {
    let program = returning("1", "i32");
    let built_in = "-shared-libs=/absent/libmlir_runner_utils.so,libmlir_c_runner_utils.so.22.1";
    run(&[built_in], &program).printed("first\n1\n");
    run(&["--shared-libs=./absent.so"], &program).failed(1, "cannot load the shared library `./absent.so`");
}

#[test]
fn a_shared_library_comes_before_the_runtime() {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("clock.rs"), folder.path().join("clock.so"));
    std::fs::write(&source, r#"#[unsafe(no_mangle)] pub extern "C" fn rtclock() -> f64 { 2.5 }"#).unwrap();
    let built = Command::new("rustc").arg("--crate-type=cdylib").arg(&source).arg("-o").arg(&library).status();
    assert!(built.unwrap().success());
    let program = "func.func private @rtclock() -> f64
        func.func @main() -> f64 {
          %now = call @rtclock() : () -> f64
          return %now : f64
        }";
    on_each_backend(&["--shared-libs", library.to_str().unwrap()], program)
        .for_each(|ran| ran.printed("2.500000e+00\n"));
}

/// Cranelift refuses the program at `place`, and LLVM, if it is there, prints `out`.
#[track_caller]
fn only_llvm_runs(flags: &[&str], program: &str, op: &str, place: &str, out: &str) {
    let refused = run(&[flags, &["--backend=cranelift"]].concat(), program);
    [op, place, "use `--backend=llvm`"].into_iter().for_each(|part| refused.failed(1, part));
    for level in ["-O0", "-O3"].into_iter().filter(|_| backends().len() > 1) {
        run(&[flags, &["--backend=llvm", level]].concat(), program).printed(out);
    }
}

#[test]
fn inline_assembly_needs_llvm() {
    let reverse = if cfg!(target_arch = "aarch64") { "rev ${0:w}, ${0:w}" } else { "bswap $0" };
    let program = format!(
        r#"llvm.func @main() -> i32 {{
          %x = llvm.mlir.constant(0x2A000000 : i32) : i32
          %y = llvm.inline_asm "{reverse}", "=r,0" %x : (i32) -> i32
          llvm.return %y : i32
        }}"#
    );
    only_llvm_runs(&[], &program, "`llvm.inline_asm`", "<stdin>:3:16", "42\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_cxx_exception_is_cleaned_up_after_and_caught() {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("throw.cpp"), folder.path().join("throw.so"));
    std::fs::write(&source, r#"extern "C" void fail(int code) { throw code; }"#).unwrap();
    let Ok(built) = Command::new("c++").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status() else {
        return eprintln!("there is no C++ compiler, so exceptions are not tested");
    };
    assert!(built.success());
    let program = "llvm.func @main() -> i32 attributes {personality = @__gxx_personality_v0} {
          %one = llvm.mlir.constant(1 : i32) : i32
          %int = llvm.mlir.addressof @_ZTIi : !llvm.ptr
          %note = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
          llvm.invoke @middle(%note) to ^returned unwind ^caught : (!llvm.ptr) -> ()
        ^returned:
          llvm.return %one : i32
        ^caught:
          %pad = llvm.landingpad (catch %int : !llvm.ptr) : !llvm.struct<(ptr, i32)>
          %header = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
          %object = llvm.call @__cxa_begin_catch(%header) : (!llvm.ptr) -> !llvm.ptr
          %code = llvm.load %object : !llvm.ptr -> i32
          llvm.call @__cxa_end_catch() : () -> ()
          %noted = llvm.load %note : !llvm.ptr -> i32
          %sum = llvm.add %code, %noted : i32
          llvm.return %sum : i32
        }
        llvm.func @middle(%note: !llvm.ptr) attributes {personality = @__gxx_personality_v0} {
          %code = llvm.mlir.constant(21 : i32) : i32
          llvm.invoke @fail(%code) to ^returned unwind ^cleanup : (i32) -> ()
        ^returned:
          llvm.return
        ^cleanup:
          %pad = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
          llvm.store %code, %note : i32, !llvm.ptr
          llvm.resume %pad : !llvm.struct<(ptr, i32)>
        }
        llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
        llvm.func @fail(i32)
        llvm.func @__gxx_personality_v0(...) -> i32
        llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
        llvm.func @__cxa_end_catch()";
    only_llvm_runs(&["--shared-libs", library.to_str().unwrap()], program, "`llvm.invoke`", "<stdin>:5:11", "42\n");
}

#[test]
fn a_wrong_choice_of_llvm_is_an_error_only_when_llvm_is_wanted() {
    let with_level =
        |level| stratir(&["run", level], &returning("1", "i32"), |it| it.env("STRATIR_LLVM", "./absent.so"));
    with_level("-O0").printed("first\n1\n");
    with_level("--O3").failed(1, "STRATIR_LLVM names `./absent.so`");
}

#[test]
fn a_fault_is_one_line_after_the_output_so_far() {
    let faults = [
        (
            "%p = llvm.inttoptr %zero : i32 to !llvm.ptr\n llvm.store volatile %zero, %p : i32, !llvm.ptr",
            "at address 0x0",
        ),
        ("%one = arith.constant 1 : i32\n %x = arith.divui %one, %zero : i32\n vector.print %x : i32", "(SIG"),
        ("\"llvm.intr.trap\"() : () -> ()", "reached a trap"),
        ("%false = arith.trunci %zero : i32 to i1\n cf.assert %false, \"no\"", "aborted"),
        ("func.call @fault(%zero) : (i32) -> ()", "overflowed its stack"),
    ];
    for (fault, message) in faults {
        let program = format!(
            r#"func.func @fault(%zero: i32) {{
              {fault}
              return
            }}
            func.func @main() {{
              vector.print str "before\n"
              %zero = arith.constant 0 : i32
              call @fault(%zero) : (i32) -> ()
              return
            }}"#
        );
        for ran in on_each_backend(&[], &program) {
            // AArch64 divides by zero without a fault.
            if fault.contains("divui") && !cfg!(target_arch = "x86_64") {
                continue;
            }
            ran.failed(1, message);
            assert!(ran.out.starts_with("before\n") && ran.errors.lines().count() == 1, "{}{}", ran.out, ran.errors);
        }
    }
}
