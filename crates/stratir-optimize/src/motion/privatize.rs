//! `symbol-privatize`.

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::Visibility;

/// Makes private the symbols directly inside the op that it runs on, so that `symbol-dce` may remove the unused.
#[pass("symbol-privatize")]
#[non_exhaustive]
pub struct SymbolPrivatize {
    /// The names of the symbols to leave as they are.
    pub exclude: Vec<String>,
}

impl Pass for SymbolPrivatize {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let excluded: HashSet<&str> = self.exclude.iter().map(String::as_str).collect();
        let mut symbols: Vec<Op> = root.regions(ir).into_iter().flat_map(|region| region.ops(ir)).collect();
        symbols.retain(|op| {
            op.has::<DefinesSymbol>(ir) && op.symbol_name(ir).is_some_and(|name| !excluded.contains(name.as_str(ir)))
        });
        for symbol in symbols {
            symbol.set_visibility(ir, Visibility::Private);
        }
        Ok(())
    }
}
