//! `mem2reg` and `sroa` take a user's own ops, and keep the results of random programs.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "the programs have no undefined behaviour")]

use stratir::dialects::arith;
use stratir::exec::{Engine, Options};
use stratir::optimize::slots::{Access, AccessKind, Allocation, Marker, Slot};
use stratir::prelude::*;

/// Mutable integers that start at zero.
#[dialect("cell", ops(New, Get, Set, Bump, Hint))]
struct Cells;

/// Makes a cell.
#[op("cell.new", interfaces(Allocation), format = "attr-dict")]
struct New {
    #[inferred]
    cell: Output<Index>,
}

impl Allocation for New {
    fn content(&self, _: &Ir) -> Option<Type> {
        Some(Type::I32)
    }

    fn initial(&self, b: &mut Builder, slot: Slot) -> Value {
        arith::Constant::integer(b, slot.ty, 0)
    }
}

/// Reads a cell.
#[op("cell.get", interfaces(Access), format = "$cell attr-dict")]
struct Get {
    cell: Operand<Index>,
    #[inferred]
    value: Output<I32>,
}

impl Access for Get {
    fn kind(&self, _: &Ir, _: Slot) -> Option<AccessKind> {
        Some(AccessKind::Read)
    }

    fn promote(&self, _: &mut Builder, _: Slot, content: &mut Option<Value>) -> Values {
        content.iter().copied().collect()
    }
}

/// Writes a cell.
#[op("cell.set", interfaces(Access), format = "$cell `,` $value attr-dict")]
struct Set {
    cell: Operand<Index>,
    value: Operand<I32>,
}

impl Access for Set {
    fn kind(&self, _: &Ir, _: Slot) -> Option<AccessKind> {
        Some(AccessKind::Write)
    }

    fn promote(&self, b: &mut Builder, _: Slot, content: &mut Option<Value>) -> Values {
        *content = Some(self.value(b));
        Values::new()
    }
}

/// Adds to a cell.
#[op("cell.bump", interfaces(Access), format = "$cell `,` $step attr-dict")]
struct Bump {
    cell: Operand<Index>,
    step: Operand<I32>,
}

impl Access for Bump {
    fn kind(&self, _: &Ir, _: Slot) -> Option<AccessKind> {
        Some(AccessKind::Update)
    }

    fn promote(&self, b: &mut Builder, _: Slot, content: &mut Option<Value>) -> Values {
        let step = self.step(b);
        *content = content.map(|old| arith::AddI::build(b, old, step));
        Values::new()
    }
}

/// Says that a cell is used often.
#[op("cell.hint", interfaces(Marker), format = "$cell attr-dict")]
struct Hint {
    cell: Operand<Index>,
}

impl Marker for Hint {}

fn after(passes: &str, text: &str) -> Ir {
    let mut ir = Ir::parse(&stratir::context().with::<Cells>(), "slots.mlir", text).unwrap();
    Pipeline::new().add_text(&ir, passes).unwrap().run(&mut ir).unwrap();
    ir
}

#[test]
fn own_ops_are_promoted() {
    let text = "func.func @f(%x: i32, %again: i1) -> (i32, index) {
      %sum = cell.new
      %escapes = cell.new
      cell.hint %sum
      cell.set %escapes, %x
      cf.br ^loop
    ^loop:
      cell.bump %sum, %x
      cf.cond_br %again, ^loop, ^end
    ^end:
      %total = cell.get %sum
      cell.set %sum, %x
      return %total, %escapes : i32, index
    }";
    let expected = "module {
  func.func @f(%arg0: i32, %arg1: i1) -> (i32, index) {
    %c0_i32 = arith.constant 0 : i32
    %0 = cell.new
    cell.set %0, %arg0
    cf.br ^bb1(%c0_i32 : i32)
  ^bb1(%1: i32):  // 2 preds: ^bb0, ^bb1
    %2 = arith.addi %1, %arg0 : i32
    cf.cond_br %arg1, ^bb1(%2 : i32), ^bb2
  ^bb2:  // pred: ^bb1
    return %2, %0 : i32, index
  }
}
";
    assert_eq!(after("mem2reg", text).to_string(), expected);
}

/// A function whose blocks move bytes between slots, and branch anywhere until their fuel runs out.
fn program(mut seed: u64) -> String {
    const BLOCKS: u64 = 7;
    const RECORD: &str = "!llvm.struct<(i64, array<2 x i64>)>";
    let mut below = |bound: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % bound
    };
    let mut text = format!(
        r#"llvm.func @main(%x: i64) -> i64 {{
        %one = llvm.mlir.constant(1 : i64) : i64
        %eight = llvm.mlir.constant(8 : i64) : i64
        %all = llvm.mlir.constant(24 : i64) : i64
        %start = llvm.mlir.constant(40 : i64) : i64
        %byte = llvm.trunc %x : i64 to i8
        %indirect = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
        %fuel = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
        %sum = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
        %p0 = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
        %p1 = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
        %p2 = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
        %p3 = llvm.alloca %one x {RECORD} : (i64) -> !llvm.ptr
        %p4 = llvm.getelementptr %p3[0, 1] : (!llvm.ptr) -> !llvm.ptr, {RECORD}
        %p5 = llvm.getelementptr %p3[16] : (!llvm.ptr) -> !llvm.ptr, i8
        "llvm.intr.memset"(%p3, %byte, %all) <{{isVolatile = false}}> : (!llvm.ptr, i8, i64) -> ()
        llvm.store %fuel, %indirect : !llvm.ptr, !llvm.ptr
        llvm.store %start, %fuel : i64, !llvm.ptr
        llvm.store %x, %sum : i64, !llvm.ptr
        llvm.store %x, %p0 : i64, !llvm.ptr
        llvm.store %one, %p1 : i64, !llvm.ptr
        llvm.store %all, %p2 : i64, !llvm.ptr
        llvm.br ^b0
        "#
    );
    for block in 0..BLOCKS {
        text += &format!("^b{block}:\n");
        for step in 0..below(4) {
            let (n, to, ty) = (format!("{block}_{step}"), below(6), ["i8", "i16", "i32"][below(3) as usize]);
            let from = (to + 1 + below(2)) % 3;
            text += &match below(5) {
                0 => format!(
                    "%v{n} = llvm.load %sum : !llvm.ptr -> {ty}
                    llvm.store %v{n}, %p{to} : {ty}, !llvm.ptr\n"
                ),
                1 => format!(
                    "%v{n} = llvm.load %p{from} : !llvm.ptr -> i64
                    llvm.store %v{n}, %p{to} : i64, !llvm.ptr\n"
                ),
                2 if to != 3 && to != 4 => format!(
                    "\"llvm.intr.memcpy\"(%p{to}, %p{from}, %eight) <{{isVolatile = false}}>
                    : (!llvm.ptr, !llvm.ptr, i64) -> ()\n"
                ),
                _ => format!(
                    "%v{n} = llvm.load %p{to} : !llvm.ptr -> i64
                    %s{n} = llvm.load %sum : !llvm.ptr -> i64
                    %m{n} = llvm.mul %s{n}, %start : i64
                    %a{n} = llvm.add %m{n}, %v{n} : i64
                    %w{n} = llvm.xor %a{n}, %s{n} : i64
                    llvm.store %w{n}, %sum : i64, !llvm.ptr\n"
                ),
            };
        }
        let (a, b, c) = (below(BLOCKS), below(BLOCKS), below(BLOCKS));
        text += &format!(
            "%q{block} = llvm.load %indirect : !llvm.ptr -> !llvm.ptr
            %f{block} = llvm.load %q{block} : !llvm.ptr -> i64
            %g{block} = llvm.sub %f{block}, %one : i64
            llvm.store %g{block}, %fuel : i64, !llvm.ptr
            llvm.switch %g{block} : i64, ^b{a} [0: ^end, 3: ^b{b}, 9: ^b{c}, 20: ^b{b}, 31: ^b{c}, 38: ^b{a}]\n"
        );
    }
    text + "^end:\n%r = llvm.load %sum : !llvm.ptr -> i64\nllvm.return %r : i64\n}"
}

fn result(ir: Ir) -> i64 {
    let engine = unsafe { Engine::compile(ir, &Options::new()) }.unwrap();
    unsafe { engine.function::<(i64,), i64>("main").unwrap().call(0x1234_5678_9abc_def1) }.unwrap()
}

#[test]
fn random_programs_keep_their_results() {
    for text in (0..25).map(program) {
        let promoted = after("sroa,mem2reg", &text);
        assert!(!promoted.to_string().contains("llvm.alloca"), "{promoted}");
        assert_eq!(result(promoted), result(Ir::parse(&stratir::context(), "slots.mlir", &*text).unwrap()), "{text}");
    }
}
