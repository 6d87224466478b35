//! The conversion of `!toy.ptr`, and the error for leaving it out.

use stratir::prelude::*;
use toy::passes::ConvertPointers;

fn parse(text: &str) -> Result<Ir> {
    Ir::parse(&toy::context(), "pointers.mlir", text)
}

#[test]
fn one_rule_converts_every_signature_block_and_call() {
    let before = "
        toy.func private @my_func(!toy.ptr) -> i64
        toy.func @pick(%given: !toy.ptr, %mine: i1) -> !toy.ptr {
          %shared = toy.get_ptr : !toy.ptr
          cf.cond_br %mine, ^end(%given : !toy.ptr), ^end(%shared : !toy.ptr)
        ^end(%p: !toy.ptr):
          %field = toy.generic_call @my_func(%p) : (!toy.ptr) -> i64
          toy.return %p : !toy.ptr
        }";
    let after = "module {
  toy.func private @get_ptr() -> !llvm.ptr
  toy.func private @my_func(!llvm.ptr) -> i64
  toy.func @pick(%arg0: !llvm.ptr, %arg1: i1) -> !llvm.ptr {
    %0 = toy.generic_call @get_ptr() : () -> !llvm.ptr
    cf.cond_br %arg1, ^bb1(%arg0 : !llvm.ptr), ^bb1(%0 : !llvm.ptr)
  ^bb1(%1: !llvm.ptr):  // 2 preds: ^bb0, ^bb0
    %2 = toy.generic_call @my_func(%1) : (!llvm.ptr) -> i64
    toy.return %1 : !llvm.ptr
  }
}
";
    let mut ir = parse(before).unwrap();
    Pipeline::new().add(ConvertPointers).run(&mut ir).unwrap();
    assert_eq!(ir.to_string(), after);
    assert_eq!(parse(after).unwrap().to_string(), after);
}

#[test]
fn an_unconverted_pointer_in_an_llvm_op_asks_for_a_conversion() {
    for mistake in [
        "%0 = llvm.load %slot : !llvm.ptr -> !toy.ptr",
        "%0 = llvm.load %p : !toy.ptr -> i64",
        "%0 = llvm.alloca %n x !toy.ptr : (i64) -> !llvm.ptr",
    ] {
        let text = format!("toy.func @f(%p: !toy.ptr, %slot: !llvm.ptr, %n: i64) {{\n{mistake}\ntoy.return\n}}");
        let error = parse(&text).unwrap_err().to_string();
        for part in ["pointers.mlir:2:", "`!toy.ptr`", "needs a conversion", "types.add"] {
            assert!(error.contains(part), "`{part}` is not in:\n{error}");
        }
    }
}
