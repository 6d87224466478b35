//! A few bytes of input that stand for a great deal get a quick refusal, and what is below a limit is accepted.

use stratir::bytecode;
use stratir::llvm::import::{Options, from_llvm_ir};
use stratir::number::ApInt;
use stratir::prelude::*;
use stratir::{DenseElements, Source};

fn parse(text: &str) -> Result<Ir> {
    Ir::parse(&stratir::context(), "in.mlir", text)
}

fn import(text: &str) -> Result<Ir> {
    let context = stratir::context();
    Ok(from_llvm_ir(&context, &Source::new(&context, "in.ll", text)?, &Options::default())?.ir)
}

/// Writes a module that has the attribute as bytecode, and reads that.
fn through_bytecode(make: impl FnOnce(&Context) -> Attribute) -> Result<Ir> {
    let context = stratir::context();
    let mut ir = Ir::new(&context);
    ir.root().set_attribute(&mut ir, "test.it", make(&context));
    bytecode::read(&stratir::context(), "in.mlirbc", &bytecode::write(&ir))
}

/// Definitions 1 to `levels`, from a line in which `NEW` is the number and `OLD` the one before it.
fn chain(levels: usize, line: &str) -> String {
    (1..=levels)
        .map(|new| line.replace("NEW", &new.to_string()).replace("OLD", &(new - 1).to_string()) + "\n")
        .collect()
}

#[track_caller]
fn assert_too_large(result: Result<Ir>) {
    let error = result.map(drop).unwrap_err();
    assert!(error.message().contains("past the limit of 16 MiB"), "{error}");
}

#[test]
fn aliases_that_double_are_refused() {
    for (first, line) in [
        ("!t0 = i8", "!tNEW = tuple<!tOLD, !tOLD>"),
        ("!t0 = i8", r#"!tNEW = !llvm.struct<"sNEW", (!tOLD, !tOLD)>"#),
        ("#a0 = 1", "#aNEW = [#aOLD, {key = #aOLD}]"),
    ] {
        parse(&format!("{first}\n{}", chain(12, line))).unwrap();
        assert_too_large(parse(&format!("{first}\n{}", chain(64, line))));
    }
}

#[test]
fn named_types_that_double_are_refused() {
    let types = |levels| format!("%t0 = type {{ i8 }}\n{}", chain(levels, "%tNEW = type { %tOLD, %tOLD }"));
    import(&types(12)).unwrap();
    assert_too_large(import(&types(64)));
}

#[test]
fn nesting_is_counted_through_names() {
    let aliases = |levels| parse(&format!("!t0 = i8\n{}", chain(levels, "!tNEW = tuple<!tOLD>")));
    let types = |levels| import(&format!("%t0 = type {{ i8 }}\n{}", chain(levels, "%tNEW = type { [1 x %tOLD] }")));
    aliases(9990).unwrap();
    types(4990).unwrap();
    for result in [aliases(10_010), types(5010)] {
        assert!(result.map(drop).unwrap_err().message().contains("nested more than 10000"));
    }
}

#[test]
fn a_resource_cannot_ask_for_gigabytes_of_padding() {
    let aligned = |to| parse(&format!(r#"{{-# dialect_resources: {{builtin: {{r: "0x{to}01"}}}} #-}}"#));
    aligned("00002000").unwrap();
    assert!(aligned("00000080").unwrap_err().message().contains("at most 2 MiB"));
}

#[test]
fn entries_of_bytecode_that_double_are_refused() {
    let doubled = |levels| {
        through_bytecode(|context| (0..levels).fold(Attribute::UNIT, |old, _| Attribute::array(context, [old, old])))
    };
    doubled(12).unwrap();
    assert_too_large(doubled(64));
}

#[test]
fn locations_that_double_stay_small_in_text_and_in_errors() {
    let places = format!("#l0 = loc(unknown)\n{}", chain(64, "#lNEW = loc(callsite(#lOLD at #lOLD))"));
    let ir = parse(&format!("{places} module attributes {{test.at = #l64}} {{}}")).unwrap();
    assert!(ir.to_string().len() < 5000);
    for wrong in ["func.return loc(#l64)", r#""builtin.module"() <{sym_name = #l64}> ({^bb0:}) : () -> ()"#] {
        assert!(parse(&format!("{places} {wrong}")).unwrap_err().to_string().len() < 1 << 20);
    }
}

#[test]
fn lists_of_very_wide_numbers_are_refused() {
    let numbers = ["1"; 1000].join(", ");
    assert_too_large(parse(&format!("#a = dense<[{numbers}]> : tensor<1000xi16777208>")));
    assert_too_large(parse(&format!("#a = array<i16777208: {numbers}>")));
    assert_too_large(import(&format!("@g = global [1000 x i8388608] [{}]", ["i8388608 1"; 1000].join(", "))));
}

#[test]
fn splats_in_llvm_ir_are_counted_together() {
    let splats = |count| chain(count, "@gNEW = global <1000000 x i64> splat (i64 NEW)");
    import(&splats(1)).unwrap();
    assert_too_large(import(&splats(3)));
    assert_too_large(import("@g = global <1000000 x i8388608> splat (i8388608 1)"));
    assert_too_large(import("@g = global <1000000 x ptr> splat (ptr @g)"));
}

#[test]
fn a_splat_of_sparse_indices_counts_in_full() {
    let sparse = |rows| {
        through_bytecode(|context| {
            let zeros = |shape: &[i64]| Attribute::dense(context, shape, &[0i64]).unwrap();
            let ty = zeros(&[4]).as_dense(context).map(DenseElements::ty).unwrap();
            Attribute::new(context, AttributeKind::Sparse { indices: zeros(&[rows, 1]), values: zeros(&[rows]), ty })
        })
    };
    let text = sparse(2).unwrap().to_string();
    assert!(parse(&text).unwrap().to_string().contains("sparse<[[0], [0]], 0>"), "{text}");
    assert_too_large(sparse(1 << 60));
}

#[test]
fn very_wide_integers_are_not_folded() {
    let folds = |width: u32, op: &str| {
        let text = format!("%x = arith.constant 3 : i{width}\n%y = {op} %x, %x : i{width}");
        let mut ir = parse(&text).unwrap();
        ir.body().last_op(&ir).unwrap().fold(&mut ir).is_some()
    };
    for op in ["math.ipowi", "arith.muli", "arith.divui"] {
        assert!(folds(8192, op), "{op}");
    }
    assert!(!folds(8193, "math.ipowi") && !folds(8193, "arith.muli"));
}

#[test]
fn a_long_decimal_number_keeps_its_digits() {
    let digits = "9000000071".repeat(2501);
    assert_eq!(ApInt::from_literal(&digits, 1 << 17).unwrap().unsigned().to_string(), digits);
}
