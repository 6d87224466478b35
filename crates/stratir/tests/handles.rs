//! Mistakes with handles get a clear message, at the caller's line, and damage nothing.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use stratir::dialects::arith::{AddI, MulI};
use stratir::dialects::func::Func;
use stratir::prelude::*;

const PROGRAM: &str = "
func.func @first(%a: i32) -> i32 {
  %unused = arith.muli %a, %a : i32
  %sum = arith.addi %a, %a : i32
  return %sum : i32
}
func.func @second(%b: i32) -> i32 {
  return %b : i32
}";

fn program() -> Ir {
    Ir::parse(&stratir::context(), "program.mlir", PROGRAM).unwrap()
}

fn only<O: OpKind>(ir: &Ir) -> O {
    ir.root().find_all(ir)[0]
}

fn argument_of_second(ir: &Ir) -> Value {
    ir.root().find_all::<Func>(ir)[1].body(ir).entry(ir).unwrap().argument(ir, 0)
}

/// Runs a mistake, checks that it panics in this file and leaves the IR as it was, and gives the message.
fn refusal(ir: &mut Ir, mistake: impl FnOnce(&mut Ir)) -> String {
    thread_local!(static PLACE: RefCell<String> = const { RefCell::new(String::new()) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let default = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            PLACE.set(info.location().unwrap().file().to_owned());
            default(info);
        }));
    });
    let before = ir.to_string();
    let panic = catch_unwind(AssertUnwindSafe(|| mistake(ir))).expect_err("the mistake was accepted");
    assert_eq!(PLACE.take(), file!());
    ir.verify().unwrap();
    assert_eq!(ir.to_string(), before);
    panic.downcast_ref::<String>().cloned().unwrap_or_else(|| panic.downcast_ref::<&str>().unwrap().to_string())
}

#[test]
fn a_stale_op_is_refused_even_after_its_slot_is_reused() {
    let mut ir = program();
    let (unused, sum) = (only::<MulI>(&ir), only::<AddI>(&ir));
    let (result, a) = (unused.result(&ir), sum.lhs(&ir));
    unused.erase(&mut ir).unwrap();
    MulI::build(&mut Builder::before(&mut ir, *sum), a, a);

    assert!(!unused.is_live(&ir));
    assert_eq!(refusal(&mut ir, |ir| _ = unused.lhs(ir)), "stale handle: this op has been erased");
    assert_eq!(refusal(&mut ir, |ir| _ = unused.erase(ir)), "stale handle: this op has been erased");
    assert_eq!(refusal(&mut ir, |ir| sum.set_operand(ir, 0, result)), "stale handle: this value has been erased");
    let build = |ir: &mut Ir| _ = AddI::build(&mut Builder::before(ir, *sum), a, result);
    assert_eq!(refusal(&mut ir, build), "stale handle: this value has been erased");
}

#[test]
fn the_handles_of_an_erased_function_are_stale() {
    let mut ir = program();
    let sum = only::<AddI>(&ir);
    only::<Func>(&ir).erase(&mut ir).unwrap();
    assert!(
        refusal(&mut ir, |ir| _ = sum.lhs(ir)).starts_with("stale handle: the function of this op has been erased")
    );
}

#[test]
fn a_value_of_another_function_is_refused_with_both_names() {
    let mut ir = program();
    let (sum, b) = (only::<AddI>(&ir), argument_of_second(&ir));
    let expected = "foreign handle: this value belongs to `func.func` @second and cannot be used in `func.func` @first";
    assert!(refusal(&mut ir, |ir| sum.set_operand(ir, 1, b)).starts_with(expected));
    assert!(refusal(&mut ir, |ir| _ = AddI::build(&mut Builder::before(ir, *sum), b, b)).starts_with(expected));
    assert!(refusal(&mut ir, |ir| _ = sum.replace(ir, &[b])).starts_with(expected));
}

#[test]
fn an_op_cannot_move_or_be_copied_to_where_its_operands_are_unknown() {
    let mut ir = program();
    let (sum, b) = (only::<AddI>(&ir), argument_of_second(&ir));
    let target = InsertionPoint::start(&ir, b.block(&ir));
    assert!(
        refusal(&mut ir, |ir| sum.move_to(ir, target))
            .starts_with("foreign handle: this op belongs to `func.func` @first")
    );
    let copy = |ir: &mut Ir| _ = Builder::new(ir, target, Location::UNKNOWN).copy(*sum, &mut Mapping::new());
    assert!(refusal(&mut ir, copy).starts_with("foreign handle: this value belongs to `func.func` @first"));
}

#[test]
fn a_handle_of_another_ir_is_refused() {
    let (mut ir, other) = (program(), program());
    let sum = only::<AddI>(&other);
    assert_eq!(refusal(&mut ir, |ir| _ = sum.lhs(ir)), "foreign handle: this op belongs to another `Ir`");
}

#[test]
fn erasing_an_op_that_has_users_shows_them_and_changes_nothing() {
    let mut ir = program();
    let before = ir.to_string();
    let report = only::<AddI>(&ir).erase(&mut ir).unwrap_err().to_string();
    for part in [
        "error: `arith.addi` cannot be erased while it has users",
        "program.mlir:4:10",
        "%sum = arith.addi %a, %a : i32",
        "note: `func.return` uses it",
        "program.mlir:5:3",
    ] {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
    ir.verify().unwrap();
    assert_eq!(ir.to_string(), before);
}

#[test]
fn a_pattern_that_erases_an_op_with_users_ends_the_run_and_is_named() {
    fn careless(op: AddI, rewriter: &mut Rewriter) -> Rewrite {
        rewriter.erase(op)
    }
    let mut ir = program();
    let (before, root) = (ir.to_string(), ir.root());
    let report = Patterns::new().add(careless).apply_once(&mut ir, root).unwrap_err().to_string();
    assert!(report.contains("cannot be erased while it has users") && report.contains("::careless`"), "{report}");
    assert_eq!(ir.to_string(), before);
}
