//! The shortcuts that reading, verifying and printing take on large modules change no result.

use stratir::dialects::{arith, func};
use stratir::prelude::*;
use stratir::text::PrintOptions;

/// Enough to be read in several parts.
const FUNCTIONS: usize = 1500;

fn function(number: usize) -> String {
    format!(
        "func.func @f{number}(%a: i32, %wide_argument: i64, %c: i1) -> i32 {{
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %0, %a overflow<nsw> : i32
  %2 = arith.addi %wide_argument, %wide_argument : i64
  %3:2 = arith.mulsi_extended %0, %1 : i32
  cf.cond_br %c, ^left(%3#1 : i32), ^right(%0 : i32) loc(#later)
^right(%r: i32):
  cf.br ^left(%r : i32)
^left(%l: i32):
  return %l : i32
}} loc(#later)
"
    )
}

/// The functions, with `middle` among them.
fn module(middle: &str) -> String {
    let (first, second) = (0..FUNCTIONS / 2, FUNCTIONS / 2..FUNCTIONS);
    let [first, second] = [first, second].map(|numbers| numbers.map(function).collect::<String>());
    format!("{first}{middle}\n{second}#later = loc(\"elsewhere\":1:2)\n")
}

/// The text with and without locations, or the error.
fn outcome(text: &str, threads: bool) -> String {
    let context = stratir::context();
    context.set_threading(threads);
    context.set_allows_unregistered_dialects(true);
    let print = |ir: Ir| {
        let (mut options, mut text) = (PrintOptions::default(), Vec::new());
        options.locations = true;
        ir.print(&options, &mut text).unwrap();
        ir.to_string() + str::from_utf8(&text).unwrap()
    };
    Ir::parse(&context, "large.mlir", text).map_or_else(|error| error.to_string(), print)
}

#[test]
fn threads_change_nothing() {
    let shared = r#""my.op"() {id = distinct[0]<>, data = dense_resource<blob> : tensor<1xi8>} : () -> ()"#;
    let named = |field| format!("func.func private @of_{field}(!llvm.struct<\"s\", ({field})>)\n");
    let cases = [
        (module("#map = affine_map<(i) -> (i)>\nfunc.func private @g() attributes {map = #map}"), "{map = #map}"),
        (format!("module {{\n{}}}\n#later = loc(unknown)", module("").replace("#later =", "//")), "@f1499"),
        (format!("{shared}\n{}{shared}", module(shared)), "distinct[0]"),
        (module(r#"%a = "my.op"() : () -> i32"#), "the name `%a` is taken already"),
        (module("func.func @g() { arith.adi }").replace("\n  ", "\n"), "unknown op `arith.adi`"),
        (module("func.func private @f7()"), "defines @f7 a second time"),
        (module(&named("i32")).replace("func.func @f800", &(named("i64") + "func.func @f800")), "(i32)>`"),
    ];
    for (text, expected) in cases {
        let alone = outcome(&text, false);
        assert!(alone.contains(expected), "{expected} is not in {}", &alone[..alone.len().min(500)]);
        assert!(outcome(&text, true) == alone, "the case with {expected} differs");
    }
}

#[test]
fn an_op_that_starts_like_an_earlier_one_is_read_as_itself() {
    let earlier = "%0 = arith.addi %a, %a : i32\n %1 = arith.addi %0, %a : i32\n";
    let read =
        |line: &str| outcome(&format!("func.func @f(%a: i32, %b: i64) {{\n{earlier}{line}\nfunc.return\n}}"), false);
    assert!(read("%2 = arith.addi %b, %b : i64").contains("%2 = arith.addi %arg1, %arg1 : i64"));
    assert!(read("%2 = arith.addi %a, %1 : i32 loc(\"here\")").contains("loc(\"here\")"));
    assert!(read("%2 = arith.addi %a, %b : i32\n%3 = arith.addi %a, %a : i32").contains("`%b` is a `i32` here"));
    let second = |name| format!("%{name} = arith.addi %p #1, %p #1 : i32\n");
    let pairs = read(&format!("%p:2 = \"my.pair\"() : () -> (i32, i32)\n{}", ["x", "y", "z"].map(second).concat()));
    assert!(pairs.contains("%2#1, %2#1") && !pairs.contains("#0"), "{pairs}");
    assert!(read("%2 = arith.addi %a, %a : i320").contains("`%a` is a `i320` here"));
    assert!(read("%1 = arith.addi %a, %a : i32\n%3 = arith.addi %a, %a : i32").contains("`%1` is defined twice"));
    assert!(read("%2 = arith.addi %a, %3 : i32\n%3 = arith.addi %a, %a : i32").contains("does not dominate"));
}

/// Makes the second function return a value of the wrong type.
#[pass("spoil")]
struct Spoil;

impl Pass for Spoil {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let end = module.find_all::<func::Return>(ir)[1];
        let wrong = arith::Constant::index(&mut Builder::before(ir, *end), 0);
        end.set_operand(ir, 0, wrong);
        Ok(())
    }
}

#[test]
fn a_later_pass_that_changes_one_function_is_verified() {
    let text = function(0) + &function(1) + "#later = loc(unknown)";
    let mut ir = Ir::parse(&stratir::context(), "two.mlir", text).unwrap();
    let error = Pipeline::new().add(stratir::passes::SymbolDce::default()).add(Spoil).run(&mut ir).unwrap_err();
    assert!(error.to_string().contains("the pass `spoil` left the IR like this"), "{error}");
}

#[test]
fn extractions_from_a_long_chain_of_insertions_fold() {
    let (count, ty) = (300, "!llvm.array<301 x i32>");
    let mut text = format!("llvm.func @f(%v0: {ty}, %p: !llvm.ptr) {{\n");
    for i in 0..count {
        text += &format!(
            "%k{i} = llvm.mlir.constant({i} : i32) : i32\n%v{} = llvm.insertvalue %k{i}, %v{i}[{i}] : {ty}\n",
            i + 1
        );
    }
    for i in [0, 7, 299, 300] {
        text += &format!(
            "%e{i} = llvm.extractvalue %v{count}[{i}] : {ty}\nllvm.store volatile %e{i}, %p : i32, !llvm.ptr\n"
        );
    }
    let mut ir = Ir::parse(&stratir::context(), "chain.mlir", text + "llvm.return\n}").unwrap();
    Pipeline::parse(&ir, "builtin.module(canonicalize)").unwrap().run(&mut ir).unwrap();
    let stored = ir
        .root()
        .find_all::<stratir::dialects::llvm::Store>(&ir)
        .into_iter()
        .map(|it| it.operand(&ir, 0).constant_i64(&ir));
    assert_eq!(stored.collect::<Vec<_>>(), [Some(0), Some(7), Some(299), None]);
    assert!(ir.to_string().contains("llvm.extractvalue %arg0[300]") && !ir.to_string().contains("insertvalue"));
}

#[test]
fn a_circle_of_insertions_is_left_alone() {
    let text = "%a = llvm.insertvalue %x, %b[0] : !llvm.array<2 x i32>
        %b = llvm.insertvalue %x, %a[0] : !llvm.array<2 x i32>
        %x = llvm.mlir.constant(1 : i32) : i32
        scf.execute_region {
          %e = llvm.extractvalue %b[1] : !llvm.array<2 x i32>
          vector.print %e : i32
          scf.yield
        }";
    let mut ir = Ir::parse(&stratir::context(), "circle.mlir", text).unwrap();
    Pipeline::parse(&ir, "builtin.module(canonicalize)").unwrap().run(&mut ir).unwrap();
    assert!(ir.to_string().contains("llvm.extractvalue"));
}
