//! The dialect from its text to a call of a C function.

use std::process::Command;

use stratir::llvm::export::to_llvm_ir;
use stratir::prelude::*;

const PROGRAM: &str = include_str!("program.mlir");
const FIELDS: &str = "i8, i16, i32, i8, i32, i8, i8, i16, i16, i32, i32";

fn parse(text: &str) -> Result<Ir> {
    Ir::parse(&accelerator::context(), "program.mlir", text)
}

fn lower(text: &str) -> Result<Ir> {
    let mut ir = parse(text)?;
    Pipeline::lowering(&ir, "llvm")?.run(&mut ir)?;
    Ok(ir)
}

#[test]
fn the_text_round_trips() {
    assert_eq!(parse(PROGRAM).unwrap().to_string(), PROGRAM);
}

#[test]
fn what_the_struct_cannot_hold_is_an_error_at_its_place() {
    for (right, wrong, message) in [
        ("[1, 2, 3,", "[256, 2, 3,", "256 does not fit `device`, which has 8 unsigned bits"),
        ("[1, 2, 3,", "[1, 65536, 3,", "65536 does not fit `bank`, which has 16 unsigned bits"),
        ("[1, 2, 3,", "[1, 2, -1,", "-1 does not fit `offset`"),
        ("[1, 2, 3,", "[1, 2,", "needs 5 numbers in `value`, not 4"),
        ("4x8x", "4x65536x", "65536 does not fit `columns`"),
        ("[8, 1]", "[4294967296, 1]", "4294967296 does not fit `row_stride`"),
        ("4x8x", "?x8x", "two static sizes"),
        ("[8, 1]", "[8]", "two strides"),
        ("xf32", "xf64", "a tensor holds `i8`"),
    ] {
        let error = parse(&PROGRAM.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("program.mlir:7:"), "{error}");
    }
}

#[test]
fn the_named_struct_prints_parses_again_and_reaches_llvm_ir() {
    let text = lower(PROGRAM).unwrap().to_string();
    assert!(text.contains(&format!("llvm.func @forward(%arg0: !llvm.struct<\"accel_tensor\", ({FIELDS})>)")), "{text}");
    assert!(text.contains("llvm.mlir.constant(2 : i16) : i16"), "{text}");
    assert_eq!(text.matches("llvm.insertvalue").count(), 22);

    let again = Ir::parse(&stratir::context(), "lowered.mlir", text.as_str()).unwrap();
    assert_eq!(again.to_string(), text);
    let exported = to_llvm_ir(&again).unwrap();
    assert!(exported.contains(&format!("%accel_tensor = type {{ {FIELDS} }}")), "{exported}");
}

#[test]
fn another_struct_of_that_name_is_an_error() {
    let text = r#"
        llvm.func @other(!llvm.struct<"accel_tensor", (i1)>)
        func.func @main() {
          %t = accel.declare value = [1, 2, 3, 0, 0] : !accel.tensor<4x8xf32, strides = [8, 1], sram>
          return
        }"#;
    let error = lower(text).unwrap_err();
    assert!(error.message().contains("already defined"), "{error}");
}

#[test]
fn a_c_function_reads_the_right_fields_on_both_back_ends() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libbackend.so");
    let built = Command::new("cc").args(["-shared", "-fPIC", "tests/backend.c", "-o"]).arg(&library).status();
    assert!(built.expect("`cc` is installed").success());

    for backend in ["cranelift", "llvm"] {
        let mut accel = Command::new(env!("CARGO_BIN_EXE_accel"));
        accel.args(["run", "tests/program.mlir", "--backend", backend, "--shared-libs"]).arg(&library);
        let output = accel.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        if errors.contains("cannot find LLVM") {
            eprintln!("no LLVM library was found, so this test ran on Cranelift only");
            continue;
        }
        assert!(output.status.success(), "{backend}: {errors}");
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            "device 1, bank 2, offset 3, flags 0, event 0: 4x8 of element 3 in space 1, strides 8 and 1\n\
             device 255, bank 65535, offset 4294967295, flags 128, event 9: \
             65535x2 of element 2 in space 0, strides 7 and 4294967295\n",
            "{backend}"
        );
    }
}
