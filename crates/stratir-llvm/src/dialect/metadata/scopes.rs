//! The scopes that locations carry, and the pass that makes them up from plain positions.

use stratir::prelude::*;
use stratir_ir::{FileRange, LocationKind, deeper};

use super::*;
use crate::dialect::Func;

/// The first `N` that is the metadata of a fused location in `location`.
pub(crate) fn attached<N: DialectAttribute>(context: &Context, location: Location) -> Option<Attribute> {
    let inside = |location| deeper(|| attached::<N>(context, location));
    match location.interned(context)? {
        LocationKind::Fused { metadata: Some(node), .. } if node.downcast::<N>(context).is_some() => Some(*node),
        LocationKind::Fused { locations, .. } => locations.iter().copied().find_map(inside),
        LocationKind::Named { child, .. } => inside(*child),
        LocationKind::CallSite { callee, caller } => inside(*callee).or_else(|| inside(*caller)),
        _ => None,
    }
}

/// The first position in a location; for inlined code, that of the call.
fn position(context: &Context, location: Location) -> Option<FileRange> {
    let inside = |location| deeper(|| position(context, location));
    match location.kind(context) {
        LocationKind::File(range) => Some(range),
        LocationKind::Fused { locations, .. } => locations.into_iter().find_map(inside),
        LocationKind::Named { child: inner, .. } | LocationKind::CallSite { caller: inner, .. } => inside(inner),
        _ => None,
    }
}

fn file(context: &Context, position: Option<FileRange>) -> Ref<DiFile> {
    let path = position.map_or(b"<unknown>".as_slice(), |position| position.file.as_bytes(context));
    let (directory, name) = match path.iter().rposition(|&byte| byte == b'/') {
        Some(slash) => (&path[..slash.max(1)], &path[slash + 1..]),
        None => (&path[..0], path),
    };
    Ref::to(context, DiFile { name: Name::from_bytes(context, name), directory: Name::from_bytes(context, directory) })
}

/// Gives each `llvm.func` that has none a subprogram, made from its location, so that export writes line tables.
#[pass("ensure-debug-info-scope-on-llvm-func", on = stratir_ir::builtin::Module)]
#[non_exhaustive]
pub struct EnsureDebugInfoScopeOnLlvmFunc {
    /// How much debug information the compile unit asks for, unless the module's location has a unit already.
    #[default(DiEmissionKind::LineTablesOnly)]
    pub emission_kind: DiEmissionKind,
}

impl Pass for EnsureDebugInfoScopeOnLlvmFunc {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let unit = self.unit(module.location(ir), ir);
        let mut functions = Vec::new();
        module.walk(ir, |op| functions.extend(op.cast::<Func>(ir)));
        for func in functions {
            let location = func.location(ir);
            let scope = attached::<DiSubprogram>(ir, location).unwrap_or_else(|| {
                let scope = subprogram(func, ir, unit);
                func.set_location(ir, Location::fused(ir, [location], Some(scope)));
                scope
            });
            let home = position(ir, location).map(|position| position.file);
            let mut moved = Vec::new();
            func.walk(ir, |op| moved.extend(in_own_file(ir, op.location(ir), scope, home).map(|new| (op, new))));
            moved.into_iter().filter(|&(op, _)| op != *func).for_each(|(op, location)| op.set_location(ir, location));
        }
        Ok(())
    }
}

impl EnsureDebugInfoScopeOnLlvmFunc {
    fn unit(&self, location: Location, context: &Context) -> Attribute {
        attached::<DiCompileUnit>(context, location).unwrap_or_else(|| {
            let unit = DiCompileUnit {
                id: Ref::fresh(context),
                source_language: DwarfLanguage::C,
                file: file(context, position(context, location)),
                producer: Some(Name::new(context, "MLIR")),
                is_optimized: true,
                emission_kind: self.emission_kind,
                name_table_kind: DiNameTableKind::Default,
                split_debug_filename: None,
            };
            unit.intern(context)
        })
    }
}

fn subprogram(func: Func, ir: &Ir, unit: Attribute) -> Attribute {
    let (position, is_defined) = (position(ir, func.location(ir)), !func.is_declaration(ir));
    let file = match unit.downcast::<DiCompileUnit>(ir) {
        Some(unit) if position.is_none() => unit.file,
        _ => file(ir, position),
    };
    let line = position.map_or(1, |position| position.start.0);
    let definition = if is_defined { DiSubprogramFlags::DEFINITION } else { 0 };
    let subprogram = DiSubprogram {
        id: is_defined.then(|| Ref::fresh(ir)),
        compile_unit: Ref::new(ir, unit).filter(|_| is_defined),
        scope: Ref::new(ir, file.attribute()),
        name: Some(func.sym_name(ir)),
        linkage_name: Some(func.sym_name(ir)),
        file: Some(file),
        line,
        scope_line: line,
        subprogram_flags: DiSubprogramFlags(DiSubprogramFlags::OPTIMIZED | definition),
        ty: Some(Ref::to(ir, DiSubroutineType { calling_convention: DwarfConvention::NORMAL, types: Vec::new() })),
        ..DiSubprogram::default()
    };
    subprogram.intern(ir)
}

/// A line belongs to the file of its scope, so code that is inlined or from another file than `home` needs a scope
/// of its own. This is the location with one, if it has none yet.
fn in_own_file(context: &Context, location: Location, scope: Attribute, home: Option<Name>) -> Option<Location> {
    if attached::<DiSubprogram>(context, location).is_some()
        || attached::<DiLexicalBlock>(context, location).is_some()
        || attached::<DiLexicalBlockFile>(context, location).is_some()
    {
        return None;
    }
    match location.interned(context) {
        Some(&LocationKind::CallSite { callee, caller }) => {
            Some(Location::call_site(context, scoped(context, callee, scope)?, caller))
        }
        _ if position(context, location)?.file != home? => scoped(context, location, scope),
        _ => None,
    }
}

fn scoped(context: &Context, location: Location, scope: Attribute) -> Option<Location> {
    let file = Some(file(context, Some(position(context, location)?)));
    let scope = DiLexicalBlockFile { scope: Ref::new(context, scope)?, file, discriminator: 0 }.intern(context);
    let inner = match location.interned(context) {
        Some(&LocationKind::CallSite { callee, .. }) => deeper(|| scoped(context, callee, scope)).unwrap_or(location),
        _ => location,
    };
    Some(Location::fused(context, [inner], Some(scope)))
}
