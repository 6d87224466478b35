use stratir::prelude::*;

use super::{alignment, dynamic_sizes, row_major, same_element, same_memory_space};
use crate::memref::layout::ranked;
use crate::memref::{Alloc, Alloca, AllocaScope, AllocaScopeReturn, GetGlobal, Global, Realloc};

fn operands(op: Op, ir: &Ir, sizes: usize, symbols: usize) -> Result<()> {
    let memref = op.result(ir, 0);
    dynamic_sizes(op, ir, memref, sizes)?;
    let needed = match ranked(ir, memref).layout.map(|layout| layout.kind(ir)) {
        Some(AttributeKind::AffineMap(map)) => map.symbol_count(),
        Some(AttributeKind::Strided(layout)) => {
            layout.strides.iter().chain([&layout.offset]).filter(|&&item| item == DYNAMIC).count()
        }
        _ => 0,
    };
    ensure!(symbols == needed, op, ir, "needs a value for each of its layout's {needed} symbols, but has {symbols}");
    Ok(())
}

pub fn alloc(op: Alloc, ir: &Ir) -> Result<()> {
    alignment(*op, ir, op.alignment(ir))?;
    operands(*op, ir, op.dynamic_sizes(ir).len(), op.symbol_operands(ir).len())
}

pub fn alloca(op: Alloca, ir: &Ir) -> Result<()> {
    alignment(*op, ir, op.alignment(ir))?;
    let is_scoped = op.ancestors(ir).any(|outer| outer.has::<AllocationScope>(ir));
    ensure!(is_scoped, op, ir, "must be inside a function or another op that ends its stack allocations");
    operands(*op, ir, op.dynamic_sizes(ir).len(), op.symbol_operands(ir).len())
}

pub fn alloca_scope(op: AllocaScope, ir: &Ir) -> Result<()> {
    ensure!(!op.body_region(ir).is_empty(ir), op, ir, "needs a block in its region");
    let ends = op.body_region(ir).blocks(ir).filter_map(|block| block.last_op(ir));
    for end in ends.filter(|end| end.successor_count(ir) == 0) {
        ensure!(
            end.is::<AllocaScopeReturn>(ir),
            op,
            ir,
            "ends with `memref.alloca_scope.return`, not `{}`",
            end.name(ir)
        );
        let (declared, given) = (op.result_types(ir), end.operand_types(ir));
        let show = |types| Type::list(ir, types);
        ensure!(declared == given, op, ir, "gives ({}), but its region returns ({})", show(&declared), show(&given));
    }
    Ok(())
}

pub fn realloc(op: Realloc, ir: &Ir) -> Result<()> {
    let memrefs = [op.source(ir), op.result(ir)];
    alignment(*op, ir, op.alignment(ir))?;
    [row_major, same_memory_space, same_element].iter().try_for_each(|check| check(*op, ir, memrefs))?;
    dynamic_sizes(*op, ir, op.result(ir), op.dynamic_result_size(ir).iter().len())
}

pub fn global(op: Global, ir: &Ir) -> Result<()> {
    alignment(*op, ir, op.alignment(ir))?;
    let Some(value) = op.initial_value(ir).filter(|&value| value != Attribute::UNIT) else { return Ok(()) };
    let Some(given) = value.ty(ir).filter(|_| value.is_elements(ir)) else {
        return Err(op.error(ir, format_args!("starts as elements or `uninitialized`, not `{}`", value.display(ir))));
    };
    let ty = op.ty(ir);
    let fits = given.shape(ir) == ty.shape(ir) && given.element(ir) == ty.element(ir);
    ensure!(fits, op, ir, "is a `{}`, so it cannot start as a `{}`", ty.display(ir), given.display(ir));
    Ok(())
}

pub fn global_use(op: GetGlobal, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let target = symbols.require(ir, *op, op.name(ir))?;
    let (name, used_as) = (op.name(ir).as_str(ir), op.result(ir).ty(ir));
    let fault = match target.cast::<Global>(ir).map(|global| global.ty(ir)) {
        Some(declared) if declared == used_as => return Ok(()),
        Some(declared) => format!("uses @{name} as `{}`, but it is `{}`", used_as.display(ir), declared.display(ir)),
        None => format!("needs a `memref.global`, but @{name} is a `{}`", target.name(ir)),
    };
    Err(op.error(ir, fault).note(target.location(ir), "it is declared here"))
}
