use stratir::prelude::*;

pub fn cast(op: Op, ir: &Ir) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let crosses = (from == Type::INDEX) != (to == Type::INDEX);
    ensure!(
        crosses,
        op,
        ir,
        "needs `index` on exactly one side, but casts `{}` to `{}`",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}
