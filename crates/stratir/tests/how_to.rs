//! The answers that `docs/how-to.md` quotes, and the promise that every page quotes tested code.

use std::path::Path;

use stratir::dialects::{arith, func, memref};
use stratir::driver::Driver;
use stratir::prelude::*;

const PROGRAM: &str = r#"
memref.global constant @weights : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0]]>
func.func @f(%a: i32) -> i32 {
  %two = arith.constant 2 : i32
  %product = arith.muli %a, %two overflow<nsw> {my.cost = 3} : i32
  return %product : i32
}"#;

fn program() -> Ir {
    Ir::parse(&stratir::context(), "program.mlir", PROGRAM).unwrap()
}

#[test]
fn match_on_kinds() {
    let ir = &program();
    let describe = |op: Op| {
        match_op!(op, ir, {
            constant: arith::Constant => format!("the constant {}", constant.value(ir).display(ir)),
            product: arith::MulI where product.rhs(ir).constant_i64(ir) == Some(2) => "a doubling".to_owned(),
            _ => op.name(ir).to_owned(),
        })
    };
    let all: Vec<_> = ir.root().descendants(ir).into_iter().map(describe).collect();
    assert_eq!(all, ["memref.global", "func.func", "the constant 2 : i32", "a doubling", "func.return"]);

    let ty = Type::parse(ir, "memref<2x?xf32>").unwrap();
    let rank = match ty.kind(ir) {
        TypeKind::MemRef(MemRefType { shape, .. }) | TypeKind::Tensor(TensorType { shape, .. }) => shape.len(),
        _ => 0,
    };
    assert_eq!(rank, 2);
    assert!(matches!(Attribute::parse(ir, "1.5").unwrap().kind(ir), AttributeKind::Float(_, Type::F64)));
}

#[test]
fn follow_values() {
    let ir = &program();
    let product = ir.root().find_all::<arith::MulI>(ir)[0];
    let (a, two) = (product.lhs(ir), product.rhs(ir));
    assert_eq!(a.defining_op(ir), None); // a block argument
    assert!(two.defined_by::<arith::Constant>(ir).is_some());
    assert!(product.result(ir).users(ir).all(|user| user.is::<func::Return>(ir)));
    assert_eq!([a.name(ir), two.name(ir), product.result(ir).name(ir)], ["%arg0", "%c2_i32", "%0"]);
}

#[test]
fn walk_one_kind() {
    let ir = &program();
    let mut names = Vec::new();
    ir.root().walk_kind(ir, |function: func::Func| names.push(function.sym_name(ir).as_str(ir)));
    assert_eq!(names, ["f"]);
}

#[test]
fn read_and_set_attributes() {
    let ir = &mut program();
    let product = ir.root().find_all::<arith::MulI>(ir)[0];
    assert_eq!(product.overflow_flags(ir), arith::Overflow::NSW);
    product.set_overflow_flags(ir, arith::Overflow::NONE);

    assert_eq!(product.attribute(ir, "my.cost").and_then(|cost| cost.as_i64(ir)), Some(3));
    product.set_attribute(ir, "my.cost", None);
    product.set_attribute(ir, "my.note", Attribute::string(ir, "cheap"));
    assert_eq!(product.display(ir).to_string(), r#"%0 = arith.muli %arg0, %c2_i32 {my.note = "cheap"} : i32"#);
}

#[test]
fn read_and_make_constants() -> Result<()> {
    let ir = &mut program();
    let global = ir.root().find_all::<memref::Global>(ir)[0];
    let weights = global.initial_value(ir).unwrap();
    let values: &[f32] = &weights.elements(ir)?;
    let doubled: Vec<f32> = values.iter().map(|value| value * 2.0).collect();
    global.set_initial_value(ir, Some(Attribute::resource(ir, "doubled", &[2, 2], &doubled)?));

    let error = weights.elements::<i32>(ir).unwrap_err();
    assert_eq!(error.message(), "the elements of `tensor<2x2xf32>` are `f32`, so they cannot be read as `i32`");

    let again = Ir::parse(ir, "again.mlir", ir.to_string())?;
    let stored = again.root().find_all::<memref::Global>(&again)[0].initial_value(&again).unwrap();
    assert_eq!(*stored.elements::<f32>(ir)?, [2.0, 4.0, 6.0, 8.0]);
    Ok(())
}

#[test]
fn splats_signs_and_wrong_sizes() -> Result<()> {
    let context = &stratir::context();
    let parse = |text| Attribute::parse(context, text).unwrap();
    assert_eq!(*parse("dense<true> : vector<3xi1>").elements::<bool>(context)?, [true; 3]);
    assert_eq!(*parse("dense<[-1, 2]> : tensor<2xi8>").elements::<u8>(context)?, [255, 2]);
    assert!(parse("dense<[-1, 2]> : tensor<2xsi8>").elements::<u8>(context).is_err());
    let huge = parse("dense<7> : tensor<1000000x1000000xindex>");
    assert_eq!(huge.iter_elements::<i64>(context)?.take(2).collect::<Vec<_>>(), [7, 7]);
    assert!(huge.elements::<i64>(context).unwrap_err().message().contains("too large for a slice"));
    assert_eq!(Attribute::dense(context, &[2], &[5i16, 5])?, parse("dense<5> : tensor<2xi16>"));
    assert_eq!(
        Attribute::dense(context, &[3], &[1i32, 2]).unwrap_err().message(),
        "`tensor<3xi32>` has 3 elements, not 2"
    );
    assert!(parse("[1]").elements::<i64>(context).unwrap_err().message().ends_with("found `[1]`"));
    Ok(())
}

#[test]
fn an_unconverted_type_in_an_llvm_op_gets_advice() {
    let context = stratir::context();
    context.set_allows_unregistered_dialects(true);
    for op in ["llvm.load %p : !my.ptr -> i64", "llvm.alloca %n x !my.ptr : (i64) -> !llvm.ptr"] {
        let text = format!("func.func @f(%p: !my.ptr, %n: i64) {{\n  %r = {op}\n  return\n}}");
        let report = Ir::parse(&context, "f.mlir", text).unwrap_err().to_string();
        assert!(
            report.contains("`!my.ptr` needs a conversion") && report.contains("conversion.types.add("),
            "{report}"
        );
    }
}

#[test]
fn the_reference_is_made_from_the_definitions() {
    let doc = |name: &[&str]| {
        let (mut out, mut errors) = (Vec::new(), Vec::new());
        let status = Driver::new(stratir::context).execute([&["stratir", "doc"], name].concat(), &mut out, &mut errors);
        (status, String::from_utf8([out, errors].concat()).unwrap())
    };
    let (_, index) = doc(&[]);
    for entry in
        ["# scf\n", "- `scf.for`: ", "- `!llvm.ptr`: ", "- `#arith.fastmath`: ", "- `!builtin.memref`: ", "- `cse`: "]
    {
        assert!(index.contains(entry), "{entry}");
    }
    assert_eq!(index.lines().find(|line| line.ends_with("`: ")), None, "everything has a doc comment");
    assert!(doc(&["func.call"]).1.contains("| `operands` | operand list | any type |"));
    assert!(doc(&["canonicalize"]).1.contains("| `max-iterations` | 10 | The most rounds"));
    assert!(doc(&["llvm.ptr"]).1.starts_with("# !llvm.ptr\n"));
    assert!(matches!(doc(&["scf.fro"]), (1, message) if message.contains("did you mean `scf.for`?")));
}

/// Whether the runs of `quote`, which `// ...` separates, stand in `source` in that order.
fn is_quoted_from(quote: &[&str], source: &str) -> bool {
    let lines: Vec<_> = source.lines().map(str::trim).collect();
    let mut rest = &lines[..];
    quote.split(|&line| line == "// ...").filter(|run| !run.is_empty()).all(|run| {
        rest.windows(run.len()).position(|window| window == run).map(|at| rest = &rest[at + run.len()..]).is_some()
    })
}

/// A fenced block just after a line `<!-- path -->` must be in that file, whatever its indentation.
#[test]
fn the_docs_quote_the_code_as_it_is() {
    let (root, mut quotes) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), 0);
    for page in root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut lines = text.lines().map(str::trim);
        while let Some(line) = lines.next() {
            let Some(path) = line.strip_prefix("<!-- ").and_then(|line| line.strip_suffix(" -->")) else { continue };
            assert!(
                lines.next().is_some_and(|fence| fence.starts_with("```")),
                "{}: no block after {line}",
                page.display()
            );
            let quote: Vec<_> = lines.by_ref().take_while(|&line| line != "```").collect();
            let source = std::fs::read_to_string(root.join(path)).unwrap();
            assert!(
                is_quoted_from(&quote, &source),
                "{} quotes what {path} does not have:\n{}",
                page.display(),
                quote.join("\n")
            );
            quotes += 1;
        }
    }
    assert!(quotes > 0);
}

#[test]
fn an_error_in_inlined_code_shows_the_call() -> Result<()> {
    let text =
        format!("{PROGRAM}\nfunc.func @g(%b: i32) -> i32 {{\n  %r = call @f(%b) : (i32) -> i32\n  return %r : i32\n}}");
    let ir = &mut Ir::parse(&stratir::context(), "program.mlir", text)?;
    Pipeline::parse(ir, "builtin.module(inline)")?.run(ir)?;
    let report = ir.root().find_all::<arith::MulI>(ir)[1].error(ir, "is too costly").to_string();
    let positions = ["program.mlir:5:14", "note: called from here", "program.mlir:9:8"].map(|part| report.find(part));
    assert!(positions[0].is_some() && positions.is_sorted(), "{report}");
    Ok(())
}
