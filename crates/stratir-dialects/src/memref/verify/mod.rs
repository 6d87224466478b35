pub mod access;
pub mod allocation;
pub mod views;

use stratir::prelude::*;

use super::layout::ranked;

fn alignment(op: Op, ir: &Ir, alignment: Option<i64>) -> Result<()> {
    let bytes = alignment.unwrap_or(1);
    ensure!(bytes > 0 && bytes.count_ones() == 1, op, ir, "needs an alignment that is a power of two, not {bytes}");
    Ok(())
}

fn dynamic_sizes(op: Op, ir: &Ir, memref: Value, given: usize) -> Result<()> {
    let needed = ranked(ir, memref).shape.iter().filter(|&&size| size == DYNAMIC).count();
    let ty = || memref.ty(ir).display(ir);
    ensure!(given == needed, op, ir, "needs a size for each of the {needed} `?` in `{}`, but has {given}", ty());
    Ok(())
}

fn row_major(op: Op, ir: &Ir, memrefs: [Value; 2]) -> Result<()> {
    for ty in memrefs.map(|memref| memref.ty(ir)) {
        let is_plain = ty.as_memref(ir).is_none_or(|memref| memref.has_identity_layout(ir));
        ensure!(is_plain, op, ir, "works only on memrefs with the default layout, not `{}`", ty.display(ir));
    }
    Ok(())
}

fn same<T: PartialEq>(op: Op, ir: &Ir, what: &str, part: fn(Type, &Context) -> T, memrefs: [Value; 2]) -> Result<()> {
    let [a, b] = memrefs.map(|memref| memref.ty(ir));
    ensure!(part(a, ir) == part(b, ir), op, ir, "needs one {what} in `{}` and `{}`", a.display(ir), b.display(ir));
    Ok(())
}

fn same_element(op: Op, ir: &Ir, memrefs: [Value; 2]) -> Result<()> {
    same(op, ir, "element type", Type::element, memrefs)
}

fn same_memory_space(op: Op, ir: &Ir, memrefs: [Value; 2]) -> Result<()> {
    same(op, ir, "memory space", Type::memory_space, memrefs)
}
