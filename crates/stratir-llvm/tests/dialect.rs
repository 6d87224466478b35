//! The builders and the layout queries of the LLVM dialect, and its export.

use stratir_ir::prelude::*;
use stratir_llvm::dialect::*;
use stratir_llvm::dlti::Layout;
use stratir_llvm::export::to_llvm_ir;

fn context() -> Context {
    let context = Context::new();
    stratir_dialects::register(&context);
    stratir_llvm::register(&context);
    context
}

#[test]
fn layouts_are_those_of_the_host() {
    let context = context();
    let parse = |text| Type::parse(&context, text).unwrap();
    for (ty, size, store_size, alignment) in [
        ("i1", 1, 1, 1),
        ("i24", 4, 3, 4),
        ("i128", 16, 16, 16),
        ("i257", 48, 33, 16),
        ("f80", 16, 10, 16),
        ("vector<3xf64>", 32, 24, 32),
        ("vector<9xi1>", 2, 2, 2),
        ("vector<2x!llvm.ptr>", 16, 16, 16),
        ("!llvm.array<3 x i24>", 12, 12, 4),
        ("!llvm.struct<()>", 0, 0, 1),
        ("!llvm.struct<(ptr, i8)>", 16, 16, 8),
        ("!llvm.struct<packed (i8, i64)>", 9, 9, 1),
    ] {
        let layout = Layout::of(&context, parse(ty)).unwrap();
        assert_eq!((layout.size, layout.store_size, layout.alignment), (size, store_size, alignment), "{ty}");
    }
    let mixed = parse("!llvm.struct<(i8, i32, array<3 x i8>, f64)>");
    assert_eq!(stratir_llvm::dlti::DataLayout::HOST.field_offsets(&context, mixed), Some(vec![0, 4, 8, 16]));
    for ty in [
        "tensor<4xi8>",
        "vector<[4]xi8>",
        "!llvm.void",
        r#"!llvm.struct<"file", opaque>"#,
        r#"!llvm.struct<"loop", (array<1 x struct<"loop">>)>"#,
        "!llvm.array<4611686018427387904 x i64>",
    ] {
        assert_eq!(Layout::of(&context, parse(ty)), None, "{ty}");
    }
}

#[test]
fn builders_make_a_valid_module() -> Result<()> {
    let mut ir = Ir::new(&context());
    let (body, location) = (ir.body(), ir.root().location(&ir));
    let b = &mut Builder::new(&mut ir, InsertionPoint::End(body), location);
    let (pointer, name) = (Pointer::ty(b), Name::new(b, "format"));
    let point = Struct::define(b, Name::new(b, "point"), &[Type::F64, Type::F64], false)?;
    let (variadic, plain) =
        (Function::variadic(b, Type::I32, &[pointer]), Function::of(b, None, &[pointer, Type::I64]));

    Global::string(b, name, b"%f %d\0");
    let (_, entry) = Func::define(b, "show", plain);
    let printf = b.at(InsertionPoint::start(b, body), |top| Func::declare(top, "printf", variadic));
    b.move_to(InsertionPoint::End(entry));
    let (points, index) = (entry.argument(b, 0), entry.argument(b, 1));
    let address = Gep::indexed(b, point, points, &[index.into(), 1.into()]).res(b);
    let arguments =
        [AddressOf::build(b, pointer, name), Load::build(b, Type::F64, address), Constant::integer(b, Type::I32, 5)];
    Call::to(b, printf, &arguments);
    Return::create(b, None);

    ir.verify()?;
    let expected = "define void @show(ptr %0, i64 %1) {
  %3 = getelementptr %point, ptr %0, i64 %1, i32 1
  %4 = load double, ptr %3
  %5 = call i32 (ptr, ...) @printf(ptr @format, double %4, i32 5)
  ret void
}";
    let text = to_llvm_ir(&ir)?;
    assert!(text.contains(expected), "{text}");
    Ok(())
}

#[test]
fn export_refuses_what_llvm_would_not_read() {
    let inside = |op| format!("llvm.func @f(%i: i32, %v: vector<2xi8>, %p: !llvm.ptr) {{\n{op}\nllvm.return }}");
    let global = |rest| format!("\nllvm.mlir.global {rest}");
    for (text, message) in [
        (inside("%0 = arith.addi %i, %i : i32"), "`arith.addi` is not in the LLVM dialect"),
        (inside("%0 = llvm.alloca %i x !llvm.array<2 x index> : (i32) -> !llvm.ptr"), "uses the type `index`"),
        (inside("%0 = llvm.trunc %i : i32 to i64"), "cannot turn `i32` into `i64`"),
        (inside("%0 = llvm.bitcast %v : vector<2xi8> to i32"), "cannot turn `vector<2xi8>` into `i32`"),
        (inside("%0 = llvm.load %p {alignment = 3} : !llvm.ptr -> i8"), "not a power of two"),
        (inside("%0 = llvm.shufflevector %v, %v [4] : vector<2xi8>"), "picks lane 4"),
        (inside("%0 = llvm.getelementptr %p[%v] : (!llvm.ptr, vector<2xi8>) -> !llvm.ptr, i8"), "one for each lane"),
        (global(r#"@"a\00b"(0 : i8) : i8"#), "zero byte"),
        (global(r#"@g() : !llvm.struct<"s", (struct<"s">)>"#), "holds itself"),
        (global("@g(dense<[1, 2]> : tensor<2xi8>) : !llvm.array<3 x i8>"), "does not fit"),
        (global("@g(dense_resource<gone> : tensor<2xi8>) : !llvm.array<2 x i8>"), "has no data"),
        (global("@g(dense<1> : tensor<1000000000xi32>) : !llvm.array<1000000000 x i32>"), "the limit is"),
        (
            "llvm.mlir.global @g() : i8 { %0 = llvm.mlir.zero : i8\n%1 = llvm.udiv %0, %0 : i8\nllvm.return %1 : i8 }"
                .into(),
            "cannot be computed before the program runs",
        ),
    ] {
        let ir = Ir::parse(&context(), "input.mlir", &*text).unwrap();
        let error = to_llvm_ir(&ir).unwrap_err().render(false);
        assert!(error.contains(message) && error.contains("input.mlir:2:"), "{error}");
    }
}

/// `BLESS=1` writes the `.ll` files; check them with LLVM's `opt` before keeping them.
#[test]
fn exported_text_is_as_recorded() {
    for name in ["blocks", "constants", "instructions"] {
        let [source, recorded] = ["mlir", "ll"].map(|extension| format!("tests/export/{name}.{extension}"));
        let ir = Ir::parse(&context(), &source, &*std::fs::read_to_string(&source).unwrap()).unwrap();
        let text = to_llvm_ir(&ir).unwrap();
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&recorded, &text).unwrap();
        }
        assert_eq!(text, std::fs::read_to_string(&recorded).unwrap(), "{recorded}");
    }
}

#[test]
fn intrinsics_are_found_by_their_names_in_llvm() {
    for (function, intrinsic) in [
        ("llvm.trap", Some(Intrinsic::Trap)),
        ("llvm.exp10.v4f32", Some(Intrinsic::Exp10)),
        ("llvm.va_start.p0", Some(Intrinsic::VaStart)),
        ("llvm.memcpy.inline.p0i8.p0i8.i64", Some(Intrinsic::MemcpyInline)),
        ("llvm.is.constant.s_struct.a.1s", Some(Intrinsic::IsConstant)),
        ("llvm.experimental.vector.insert.nxv4f32.v4f32", Some(Intrinsic::VectorInsert)),
        ("llvm.memcpy.element.unordered.atomic.p0.p0.i32", None),
        ("llvm.coro.id.retcon", None),
        ("sqrt", None),
    ] {
        assert_eq!(Intrinsic::named(function), intrinsic, "{function}");
    }
}

#[test]
fn a_data_layout_comes_from_the_ops_around() -> Result<()> {
    let context = Context::new();
    stratir_llvm::register(&context);
    let text = r#"module attributes {llvm.data_layout = "E-p:32:32-p1:16:16:16:8-A5-v128:64-a:16"} {
        module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16, i32 = dense<[16, 64]> : vector<2xi64>>} {}
    }"#;
    let ir = Ir::parse(&context, "nested.mlir", text)?;
    let target = stratir_llvm::dlti::DataLayout::at(&ir, ir.body().ops(&ir).next().unwrap());
    assert!(target.is_big_endian());
    assert_eq!((target.index_width(), target.offset_width(1), target.offset_width(2)), (16, 8, 32));
    assert_eq!((target.alloca_address_space(), target.global_address_space()), (5, 0));
    for (ty, expected) in [
        ("index", (2, 2, 2)),
        ("i24", (4, 2, 8)),
        ("i128", (16, 4, 8)),
        ("!llvm.ptr<1>", (2, 2, 2)),
        ("!llvm.ptr<7>", (4, 4, 4)),
        ("vector<3x4xf32>", (48, 8, 8)),
        ("complex<f64>", (16, 8, 8)),
        ("!llvm.struct<(i8)>", (2, 2, 2)),
        ("!llvm.struct<(i8, i64)>", (12, 4, 4)),
    ] {
        let layout = target.of(&context, Type::parse(&context, ty)?).unwrap();
        assert_eq!((layout.size, layout.alignment, layout.preferred_alignment), expected, "{ty}");
    }
    Ok(())
}
