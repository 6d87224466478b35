use foldhash::HashSet;
use stratir_ir::Visibility;

use crate::prelude::*;

/// Removes the private symbols that no public one, and no other op, refers to even indirectly.
#[pass("symbol-dce")]
#[non_exhaustive]
pub struct SymbolDce {}

impl Pass for SymbolDce {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        ensure!(op.has::<SymbolScope>(ir), op, ir, "holds no symbols, so `symbol-dce` cannot run on it");
        let live = live_symbols(ir, op);
        let mut dead = Vec::new();
        op.walk(ir, |inner| {
            let is_dead = inner != op && is_symbol(ir, inner) && !live.contains(&inner);
            dead.extend(is_dead.then_some(inner));
            if is_dead { Walk::Skip } else { Walk::Enter }
        });
        dead.into_iter().try_for_each(|symbol| symbol.erase(ir))
    }
}

fn is_symbol(ir: &Ir, op: Op) -> bool {
    op.has::<DefinesSymbol>(ir)
        && op.symbol_name(ir).is_some()
        && op.parent(ir).is_some_and(|parent| parent.has::<SymbolScope>(ir))
}

/// The symbols inside `root` that something which must stay refers to.
pub(super) fn live_symbols(ir: &Ir, root: Op) -> HashSet<Op> {
    let (mut tables, mut live) = (SymbolTables::new(), HashSet::default());
    // Each with whether no one outside `root` can name what is inside it.
    let is_outermost = root.parent(ir).is_none() && ir.surroundings().is_none();
    let is_unnameable = root.symbol_name(ir).is_none() || root.visibility(ir) == Visibility::Private;
    let mut pending = vec![(root, is_outermost || is_unnameable)];
    while let Some((top, hidden)) = pending.pop() {
        top.walk(ir, |op| {
            if op != top && is_symbol(ir, op) {
                let is_exposed = match op.visibility(ir) {
                    Visibility::Public => !hidden || op.parent(ir) == Some(root),
                    Visibility::Nested => !hidden,
                    Visibility::Private => false,
                };
                pending.extend(((is_exposed || !op.is_unused(ir)) && live.insert(op)).then_some((op, !is_exposed)));
                return Walk::Skip;
            }
            op.symbol_references(ir, |reference| {
                let mut scope = if op == root { Some(op) } else { op.symbol_scope(ir) };
                for &name in std::iter::once(&reference.root).chain(&reference.nested) {
                    scope = scope.and_then(|scope| tables.of(ir, scope).get(name));
                    pending.extend(scope.filter(|&symbol| live.insert(symbol)).map(|symbol| (symbol, true)));
                }
            });
            Walk::Enter
        });
    }
    live
}
