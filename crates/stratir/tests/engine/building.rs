//! `stratir build`, and the files that it makes, run as processes.

use std::fs;
use std::process::{Command, Output};

use stratir::exec::Backend;
use tempfile::TempDir;

use crate::backends;

/// A folder that holds `in.mlir`.
pub struct Project(TempDir);

impl Project {
    pub fn new(text: &str) -> Self {
        Self(TempDir::new().unwrap()).with("in.mlir", text)
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Runs a shell command in the folder. `$S` is the binary under test.
    fn attempt(&self, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).env("S", env!("CARGO_BIN_EXE_stratir")).current_dir(&self.0).output().unwrap()
    }

    #[track_caller]
    pub fn prints(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert!(output.status.success(), "{line}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, status: i32, part: &str) {
        let output = self.attempt(line);
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && report.contains(part), "{line}: {}: {report}", output.status);
    }
}

fn choices() -> impl Iterator<Item = &'static str> {
    backends().iter().flat_map(|backend| match backend {
        Backend::Cranelift => ["--backend=cranelift -O0", "--backend=cranelift -O2 --cpu=native"],
        _ => ["--backend=llvm -O0", "--backend=llvm -O3"],
    })
}

#[test]
fn an_executable_runs_constructors_in_order_and_exits_with_its_result() {
    let say =
        |n| format!("llvm.func @f{n}() {{ %n = arith.constant {n} : i32\n vector.print %n : i32\n llvm.return }}\n");
    let text = (1..=6).map(say).collect::<String>()
        + "llvm.mlir.global_ctors ctors = [@f3, @f2, @f1], priorities = [65535 : i32, 1000 : i32, 200 : i32],
             data = [#llvm.zero, #llvm.zero, #llvm.zero]
           llvm.mlir.global_dtors dtors = [@f6, @f5], priorities = [200 : i32, 65535 : i32],
             data = [#llvm.zero, #llvm.zero]
           llvm.func @main(%count: i32, %words: !llvm.ptr) -> i32 {
             llvm.call @f4() : () -> ()
             llvm.return %count : i32
           }";
    let project = Project::new(&text);
    for flags in choices() {
        let output = project.prints(&format!("\"$S\" build in.mlir -o out {flags} && env -i ./out a b; echo $?"));
        assert_eq!(output, "1\n2\n3\n4\n5\n6\n3\n", "{flags}");
    }
}

#[test]
fn the_modules_names_do_not_capture_the_systems() {
    let project = Project::new(
        "memref.global @input : memref<f64> = dense<0.5>
         llvm.func @printf(f64) -> f64 attributes {sym_visibility = \"private\"}
         func.func @exp(%x: f64) -> f64 { return %x : f64 }
         func.func @putchar(%x: f64) -> f64 { return %x : f64 }
         func.func @main() -> f64 {
           %input = memref.get_global @input : memref<f64>
           %x = memref.load %input[] : memref<f64>
           return %x : f64
         }
         func.func @\"go on\"() -> (f64, i8, f64) {
           %x = call @main() : () -> f64
           %y = call @exp(%x) : (f64) -> f64
           %z = call @putchar(%y) : (f64) -> f64
           %e = math.exp %z : f64
           %up = math.ceil %z : f64
           vector.print %e : f64
           %n = arith.constant -3 : i8
           return %z, %n, %up : f64, i8, f64
         }",
    );
    for flags in choices() {
        let output = project.prints(&format!("\"$S\" build in.mlir -e 'go on' -o out {flags} && ./out"));
        assert_eq!(output, "1.64872\n5.000000e-01\n-3\n1.000000e+00\n", "{flags}");
    }
}

#[test]
fn small_floats_convert_as_they_do_in_the_engine() {
    // Every value, the ties above it and their neighbours, from both wider types, folded into one number.
    let program = |half: &str, shift: u32| {
        format!(
            "func.func @main() -> i64 {{
               %zero = arith.constant 0 : i64
               %one = arith.constant 1 : i64
               %three = arith.constant 3 : i64
               %end = arith.constant 65536 : i64
               %tie = arith.constant {} : i64
               %prime = arith.constant 1099511628211 : i64
               %all = scf.for %i = %zero to %end step %one iter_args(%outer = %zero) -> i64 : i64 {{
                 %bits = arith.trunci %i : i64 to i16
                 %half = arith.bitcast %bits : i16 to {half}
                 %wide = arith.extf %half : {half} to f64
                 %exact = arith.bitcast %wide : f64 to i64
                 %below = arith.addi %exact, %tie : i64
                 %some = scf.for %j = %zero to %three step %one iter_args(%hash = %outer) -> i64 : i64 {{
                   %near = arith.addi %below, %j : i64
                   %double = arith.bitcast %near : i64 to f64
                   %single = arith.truncf %double : f64 to f32
                   %once = arith.truncf %double : f64 to {half}
                   %twice = arith.truncf %single : f32 to {half}
                   %a = arith.bitcast %once : {half} to i16
                   %b = arith.bitcast %twice : {half} to i16
                   %wide_a = arith.extui %a : i16 to i64
                   %wide_b = arith.extui %b : i16 to i64
                   %0 = arith.addi %hash, %wide_a : i64
                   %1 = arith.muli %0, %prime : i64
                   %2 = arith.addi %1, %wide_b : i64
                   %3 = arith.muli %2, %prime : i64
                   %is_nan = arith.cmpf uno, %double, %double : f64
                   %next = arith.select %is_nan, %hash, %3 : i64
                   scf.yield %next : i64
                 }}
                 scf.yield %some : i64
               }}
               return %all : i64
             }}",
            (1u64 << shift) - 1
        )
    };
    for project in [program("f16", 41), program("bf16", 44)].map(|text| Project::new(&text)) {
        let expected = project.prints("\"$S\" run in.mlir");
        for flags in choices() {
            assert_eq!(project.prints(&format!("\"$S\" build in.mlir -o out {flags} && ./out")), expected, "{flags}");
        }
    }
}

const LIBRARY: &str = r#"
    func.func @pick(%all: memref<?xf32>, %i: index) -> (f32, memref<?xf32>) attributes {llvm.emit_c_interface} {
      %x = memref.load %all[%i] : memref<?xf32>
      return %x, %all : f32, memref<?xf32>
    }
    func.func @is_odd(%x: i32) -> i1 {
      %odd = arith.trunci %x : i32 to i1
      return %odd : i1
    }
    func.func @"*/\0A#error /*"() { return }
    func.func @class() { return }
    func.func private @secret() { return }"#;

const CALLER: &str = r#"
    #include <stdio.h>
    #include "lib.h"
    #include "lib.h"
    int main(void) {
      float numbers[] = {1.5f, 2.5f};
      StratirMemRef1DF32 all = {numbers, numbers, 0, {2}, {1}};
      StratirResults_pick picked;
      _mlir_ciface_pick(&picked, &all, 1);
      printf("%g %d %d %d\n", picked.result0, (int)picked.result1.sizes[0], is_odd(6), is_odd(7));
    }"#;

#[test]
fn c_calls_a_library_and_an_object_through_the_header() {
    let project = Project::new(LIBRARY).with("main.c", CALLER);
    let header = project.prints("\"$S\" build in.mlir --emit=header | tee lib.h");
    assert!(!header.contains("secret") && header.contains(r#"/* "class" is not declared"#), "{header}");
    project.prints("${CC:-cc} -std=c99 -pedantic -Wall -Werror -c main.c");
    for flags in choices() {
        for (kind, file) in [("shared", "./lib.so"), ("object", "lib.o")] {
            let line =
                format!("\"$S\" build in.mlir --emit={kind} -o {file} {flags} && ${{CC:-cc}} main.o {file} && ./a.out");
            assert_eq!(project.prints(&line), "2.5 2 0 1\n", "{flags}");
        }
    }
    let chosen = project.prints("\"$S\" build in.mlir --emit=header -e pick");
    assert!(chosen.contains("void _mlir_ciface_pick(") && !chosen.contains("is_odd"), "{chosen}");
}

const NEEDS_A_LIBRARY: &str = "func.func private @answer() -> i64
    func.func @main() -> i64 {
      %answer = call @answer() : () -> i64
      return %answer : i64
    }";

#[test]
fn an_executable_finds_its_libraries_from_any_folder() {
    let project = Project::new(NEEDS_A_LIBRARY).with("answer.c", "long answer(void) { return 42; }");
    project.prints("${CC:-cc} -shared answer.c -o answer.so && \"$S\" build in.mlir --shared-libs=./answer.so -o out");
    assert_eq!(project.prints("mkdir elsewhere && cd elsewhere && ../out"), "42\n");
}

#[test]
fn a_failure_is_explained_and_keeps_the_old_file() {
    let project = Project::new(NEEDS_A_LIBRARY).with("out", "old");
    for (flags, part) in [
        ("", "in.mlir:3:17"),
        ("-e mian", "did you mean `main`?"),
        ("--target=nonsense", "cannot compile for the target `nonsense`"),
        ("--target=i686-unknown-linux-gnu", "64-bit"),
        ("--target=s390x-unknown-linux-gnu --backend=cranelift", "only for this system"),
        ("--emit=asm --backend=cranelift", "no assembly"),
        ("--cpu=abacus", "`abacus`"),
    ] {
        project.refuses(&format!("\"$S\" build in.mlir -o out {flags}"), 1, part);
    }
    project.refuses("CC=./absent \"$S\" build in.mlir -o out", 1, "cannot run the linker `./absent`");
    project.refuses("\"$S\" build in.mlir", 2, "`-o FILE`");
    assert_eq!(project.read("out"), b"old");
}

#[test]
fn text_and_objects_are_made_for_the_target() {
    let project = Project::new(LIBRARY);
    let build = |flags| project.prints(&format!("\"$S\" build in.mlir --target=aarch64-linux-gnu -e is_odd {flags}"));
    assert!(build("--emit=llvm").contains("target triple = \"aarch64-unknown-linux-gnu\""));
    if backends().contains(&Backend::Llvm) {
        assert!(build("--emit=llvm -O2").contains("local_unnamed_addr"));
        assert!(build("--emit=asm -O2").contains("and\tw0, w0, #0x1"));
        build("--emit=object -o out.o");
        const ELF_AARCH64: u8 = 183;
        assert_eq!(project.read("out.o")[18], ELF_AARCH64);
    }
}

#[test]
fn an_executable_has_its_large_constants() {
    let list = |item: fn(usize) -> String| (0..5000).map(item).collect::<Vec<_>>().join(", ");
    let (numbers, mask) = (list(|at| (at / 100).to_string()), list(|at| (at == 4001).to_string()));
    let project = Project::new(&format!(
        r#"memref.global "private" constant @numbers : memref<5000xi32> = dense<[{numbers}]> {{alignment = 64}}
           memref.global "private" constant @sevens : memref<5000xi32> = dense<7>
           memref.global "private" constant @mask : memref<5000xi1> = dense<[{mask}]>
           func.func @main(%count: i32, %words: !llvm.ptr) -> (i32, i32, i1) {{
             %base = arith.constant 4000 : index
             %step = arith.index_cast %count : i32 to index
             %at = arith.addi %base, %step : index
             %numbers = memref.get_global @numbers : memref<5000xi32>
             %sevens = memref.get_global @sevens : memref<5000xi32>
             %mask = memref.get_global @mask : memref<5000xi1>
             %number = memref.load %numbers[%at] : memref<5000xi32>
             %seven = memref.load %sevens[%at] : memref<5000xi32>
             %bit = memref.load %mask[%at] : memref<5000xi1>
             return %number, %seven, %bit : i32, i32, i1
           }}"#
    ));
    for flags in choices() {
        assert_eq!(project.prints(&format!("$S build in.mlir {flags} -o p && ./p && ./p x")), "40\n7\n1\n40\n7\n0\n");
    }
}
