//! The builtin dialect's two ops. Its types and attributes are [`TypeKind`](crate::TypeKind) and
//! [`AttributeKind`](crate::AttributeKind).

use crate::constraints::AnyType;
use crate::properties::SymbolName;
use crate::text::{OpParser, Printer, RegionStyle};
use crate::traits::*;
use crate::{Folded, Folder, Ir, Name, Result, dialect, ensure, op};

/// The module, and the cast that stands between types while a conversion is unfinished.
#[dialect("builtin", ops(Module, UnrealizedCast))]
pub struct BuiltinDialect;

/// Holds functions, globals and other modules, in one block that needs no terminator.
#[op(
    "builtin.module",
    traits(IsolatedFromAbove, SymbolScope, DefinesSymbol, GraphRegions, SingleBlock, NoTerminator, NoRegionArguments, AffineScope),
    parse = parse_module,
    print = print_module,
    verify = verify_module,
    default_dialect = "builtin"
)]
pub struct Module {
    sym_name: Option<Property<SymbolName>>,
    sym_visibility: Option<Property<Name>>,
    #[single_block]
    body: Region,
}

fn parse_module(parser: &mut OpParser) -> Result<()> {
    parser.field(Module::SYM_NAME)?;
    parser.attributes_with_keyword()?;
    let body = parser.region(Module::BODY, &[])?;
    parser.ensure_block(body);
    Ok(())
}

fn print_module(module: Module, ir: &Ir, printer: &mut Printer) {
    printer.put(module.sym_name(ir).map(|_| " "));
    printer.field(module, ir, Module::SYM_NAME);
    printer.attributes_with_keyword(module, &[Module::SYM_NAME]);
    printer.put(" ");
    printer.region(module.body(ir), RegionStyle::FULL);
}

fn verify_module(module: Module, ir: &Ir) -> Result<()> {
    for name in module.attributes(ir).entries().iter().map(|(name, _)| name.as_str(ir)) {
        ensure!(name.contains('.'), module, ir, "has the attribute `{name}`, which needs a dialect prefix");
    }
    Ok(())
}

/// Says that some values are to be seen as others, with no word on how. A conversion leaves these where
/// converted code meets unconverted code, and pairs of them cancel once both sides are converted.
#[op(
    "builtin.unrealized_conversion_cast",
    traits(Pure),
    format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    verify = verify_cast,
    fold = fold_cast
)]
pub struct UnrealizedCast {
    inputs: Vec<Operand<AnyType>>,
    outputs: Vec<Output<AnyType>>,
}

fn verify_cast(cast: UnrealizedCast, ir: &Ir) -> Result<()> {
    ensure!(cast.result_count(ir) > 0, cast, ir, "needs at least one result");
    Ok(())
}

fn fold_cast(cast: UnrealizedCast, ir: &mut Folder) -> Option<Folded> {
    let (inputs, wanted) = (cast.inputs(ir), cast.result_types(ir));
    let undone = || {
        let inner = inputs.first()?.defined_by::<UnrealizedCast>(ir).filter(|&inner| inner != cast)?;
        (inner.outputs(ir) == inputs && inner.operand_types(ir) == wanted).then(|| inner.inputs(ir))
    };
    let values = if cast.operand_types(ir) == wanted { inputs.clone() } else { undone()? };
    let is_circular = values.iter().any(|value| value.defining_op(ir) == Some(*cast));
    (!is_circular).then(|| Folded::Each(values.into_iter().map(Folded::Value).collect()))
}
