//! The C `main` of an executable, which calls the entry function.

use stratir_ir::{Ir, Op, Result, Signedness, Type};
use stratir_llvm::dialect as llvm;

use crate::engine::signature::Header;
use crate::engine::{Machine, wrapper};

/// What the entry function is called once `main` is taken.
pub(super) const NAME: &str = "__stratir_entry";

/// A module that defines `main` for the lowered function `entry`. A lone `i32` result is the exit status, and any
/// others are printed. Output that cannot be flushed makes the status 1. The module may have declared C's functions with
/// types of its own, so those are called by their addresses.
pub(super) fn main_text(ir: &Ir, entry: Op, written: Option<&Header>) -> Result<String> {
    let lowered = Header::of(entry, ir).ok_or_else(|| entry.error(ir, "is the entry, but not a function"))?;
    let written = written.unwrap_or(&lowered);
    let refuse =
        |reason: &str| written.error(ir, format_args!("has the type `{}`, but {reason}", written.display_type(ir)));
    let (arguments, inputs) = match lowered.ty.inputs[..] {
        [] => ("", ""),
        [Type::I32, vector] if vector == llvm::Pointer::ty(ir) => ("%argc, %argv", "i32, !llvm.ptr"),
        _ => return Err(refuse("an entry function takes no arguments, or C's `(i32, !llvm.ptr)`")),
    };
    let results = wrapper::flatten(ir, &lowered.ty.results);
    let returned = lowered.ty.results.first().map(|ty| ty.display(ir).to_string());
    let mut body = match &returned {
        Some(ty) => format!("%result = llvm.call @{NAME}({arguments}) : ({inputs}) -> {ty}\n"),
        None => format!("llvm.call @{NAME}({arguments}) : ({inputs}) -> ()\n"),
    };
    let is_status = lowered.ty.results[..] == [Type::I32];
    let (mut format, mut values, mut types) = (String::new(), String::new(), String::new());
    for (index, &ty) in results.iter().enumerate().filter(|_| !is_status) {
        let mut value = "%result".to_owned();
        if let Some(whole) = returned.as_ref().filter(|_| results[..] != lowered.ty.results[..]) {
            value = format!("%part{index}");
            body += &format!("{value} = llvm.extractvalue %result[{index}] : {whole}\n");
        }
        let is_unsigned = ty == Type::I1
            || written.ty.results.get(index).and_then(|ty| ty.signedness(ir)) == Some(Signedness::Unsigned);
        let (conversion, widen, wide) = match Machine::of(ir, ty) {
            Some(Machine::F32 | Machine::F64) => ("%e", "fpext", Type::F64),
            Some(Machine::Integer(_)) if is_unsigned => ("%llu", "zext", Type::I64),
            Some(Machine::Integer(_)) => ("%lld", "sext", Type::I64),
            _ => {
                return Err(refuse(
                    "an entry function returns only `f32`, `f64`, `index`, and integers of 1, 8, 16, 32 or 64 bits",
                ));
            }
        };
        if ty != wide {
            body += &format!("%wide{index} = llvm.{widen} {value} : {} to {}\n", ty.display(ir), wide.display(ir));
            value = format!("%wide{index}");
        }
        format += &format!("{conversion}\\0A");
        values += &format!(", {value}");
        types += &format!(", {}", wide.display(ir));
    }
    if !format.is_empty() {
        body += "%format = llvm.mlir.addressof @__stratir_results : !llvm.ptr\n";
        body += &format!(
            "llvm.call @printf(%format{values}) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr{types}) -> i32\n"
        );
    }
    let status = if is_status { "%result" } else { "%zero" };
    let arrow = returned.map(|ty| format!("-> {ty}")).unwrap_or_default();
    Ok(format!(
        r#"llvm.func @{NAME}({inputs}) {arrow}
        llvm.func @printf(!llvm.ptr, ...) -> i32
        llvm.mlir.global private constant @__stratir_results("{format}\00")
        llvm.func @fflush(!llvm.ptr) -> i32
        llvm.func @perror(!llvm.ptr)
        llvm.mlir.global private constant @__stratir_unwritten("error: cannot write the output\00")
        llvm.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 {{
          %zero = llvm.mlir.constant(0 : i32) : i32
          {body}
          %all = llvm.mlir.zero : !llvm.ptr
          %fflush = llvm.mlir.addressof @fflush : !llvm.ptr
          %flushed = llvm.call %fflush(%all) : !llvm.ptr, (!llvm.ptr) -> i32
          %is_written = llvm.icmp "eq" %flushed, %zero : i32
          llvm.cond_br %is_written, ^written, ^unwritten
        ^written:
          llvm.return {status} : i32
        ^unwritten:
          %perror = llvm.mlir.addressof @perror : !llvm.ptr
          %message = llvm.mlir.addressof @__stratir_unwritten : !llvm.ptr
          llvm.call %perror(%message) : !llvm.ptr, (!llvm.ptr) -> ()
          %one = llvm.mlir.constant(1 : i32) : i32
          llvm.return %one : i32
        }}"#
    ))
}
