//! A user's ops take part in code motion.
#![allow(missing_docs)]

use stratir::optimize::motion::{Loop, Speculate};
use stratir::prelude::*;

#[op("my.repeat", traits(NoTerminator, RecursiveEffects), interfaces(Loop), format = "$body attr-dict")]
pub struct Repeat {
    body: Region,
}

impl Loop for Repeat {}

#[op("my.inverse", traits(NoMemoryEffect), interfaces(Speculate), format = "$input attr-dict")]
pub struct Inverse {
    input: Operand<I32>,
    #[inferred]
    result: Output<I32>,
}

impl Speculate for Inverse {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.input(ir).constant_i64(ir).is_some_and(|input| input != 0)
    }
}

#[dialect("my", ops(Repeat, Inverse))]
struct My;

#[test]
fn only_what_cannot_fail_leaves_the_loop() -> Result<()> {
    let context = stratir::context();
    context.register::<My>();
    let text = "func.func @f(%x: i32) {
      my.repeat {
        %two = arith.constant 2 : i32
        %safe = my.inverse %two
        %unsafe = my.inverse %x
      }
      return
    }";
    let ir = &mut Ir::parse(&context, "loop.mlir", text)?;
    Pipeline::parse(ir, "builtin.module(loop-invariant-code-motion)")?.run(ir)?;
    let inverses = ir.root().find_all::<Inverse>(ir);
    let inside: Vec<_> = inverses.iter().map(|op| op.enclosing::<Repeat>(ir).is_some()).collect();
    assert_eq!(inside, [false, true]);
    assert!(inverses[0].input(ir).constant(ir).is_some());
    Ok(())
}
