//! The checks of the attributes that an op has under a name that starts with `dlti.`.

use stratir::prelude::*;
use stratir_ir::builtin::Module;
use stratir_ir::{Annotated, Annotation};

use super::rules::Rule;
use super::{Entry, Map, Spec, SystemSpec, spec};
use crate::dialect::Array;

pub fn annotation(op: Op, ir: &Ir, Annotation { name, value, on, .. }: Annotation) -> Result<()> {
    const NAMES: [&str; 3] = [spec::SPEC, "dlti.map", "dlti.target_system_spec"];
    if on != Annotated::Op {
        return Ok(());
    }
    let Some(kind) = NAMES.iter().position(|&known| known == name) else {
        return Err(op.error(ir, format_args!("has `{name}`, which `dlti` does not define")).suggest(name, NAMES));
    };
    let fits = [Spec::accepts, Map::accepts, SystemSpec::accepts][kind](ir, value);
    ensure!(fits, op, ir, "needs a `#{name}` for `{name}`");
    // Only a module is bound to mean the usual by its entries.
    let Some(own) = value.downcast::<Spec>(ir).filter(|_| op.is::<Module>(ir)) else { return Ok(()) };
    own.entries.iter().try_for_each(|entry| check_entry(op, ir, entry))?;
    for outer in op.ancestors(ir) {
        let Some(around) = spec::of(ir, outer) else { continue };
        if let Some(entry) = own.entries.iter().find(|entry| !refines(ir, entry, around)) {
            let fault = format!("contradicts the data layout around it for `{}`", entry.key.display(ir));
            return Err(op.error(ir, fault).note(outer.location(ir), "that layout is stated here"));
        }
    }
    Ok(())
}

fn check_entry(op: Op, ir: &Ir, entry: &Entry) -> Result<()> {
    let rule = spec::rule(ir, entry);
    let Some(ty) = entry.key.as_type(ir) else {
        let name = entry.key.as_str(ir).unwrap_or_default();
        if name.starts_with("dlti.") && spec::keys().all(|known| known != name) {
            let fault = op.error(ir, format_args!("has the unknown key `{name}` in its data layout"));
            return Err(fault.suggest(name, spec::keys()));
        }
        // A memory space may be any attribute, so the other values are checked only when LLVM needs them.
        return rule.err().filter(|_| name == spec::ENDIANNESS).map_or(Ok(()), |fault| Err(op.error(ir, fault)));
    };
    match rule.map_err(|fault| op.error(ir, fault))? {
        Some(Rule::Index(width)) => {
            ensure!(width <= Type::MAX_INTEGER_WIDTH, op, ir, "makes `index` wider than any integer");
        }
        Some(_) => {}
        None => {
            let text = ty.display(ir).to_string();
            let is_open = text.starts_with('!') && !text.starts_with("!llvm.") || ty.is::<Array>(ir);
            ensure!(is_open, op, ir, "cannot state a data layout for `{text}`");
        }
    }
    Ok(())
}

/// Whether what was laid out by the outer spec is still laid out well by the entry.
fn refines(context: &Context, entry: &Entry, outer: &Spec) -> bool {
    if entry.key.as_type(context).is_none() {
        return outer.get(entry.key).is_none_or(|value| value == entry.value);
    }
    let rule = |entry| spec::rule(context, entry).ok().flatten();
    let old = || outer.entries.iter().filter_map(rule);
    match rule(entry) {
        Some(Rule::Pointer(new)) => {
            let pointers = || old().filter_map(|rule| if let Rule::Pointer(old) = rule { Some(old) } else { None });
            let old = pointers().find(|old| old.space == new.space).or_else(|| pointers().find(|old| old.space == 0));
            old.is_none_or(|old| old.bits == new.bits && old.alignment.abi.is_multiple_of(new.alignment.abi))
        }
        Some(Rule::Aggregate(new)) => {
            !old().any(|rule| matches!(rule, Rule::Aggregate(old) if !old.abi.is_multiple_of(new.abi)))
        }
        _ => true,
    }
}
