//! Copying what a lowered module needs of the runtime into it.
//!
//! The module may have symbols of its own with the names that the runtime uses, even a `printf` of another type. The
//! runtime's then get other names, so neither ever calls the other's by accident.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use stratir_ir::{Build, Builder, Context, Diagnostic, Ir, Mapping, Name, Op, Result, Source, SymbolTable, Type};

use crate::symbols;

/// Replaces each of `declarations` with the runtime's function of that name, and adds to `externals` what those need
/// of the C library. Gives those functions of the C library that had to take another name: that, and their own.
pub(crate) fn link(
    ir: &mut Ir,
    declarations: &[Op],
    externals: &mut Vec<(String, usize)>,
) -> Result<Vec<(Name, Name)>> {
    let mut aliases = Vec::new();
    if declarations.is_empty() {
        return Ok(aliases);
    }
    let mut texts = Texts { context: ir.context().clone(), modules: Vec::new(), known: HashMap::default() };
    let mut symbols = SymbolTable::new(ir, ir.root());
    // What each of the runtime's names is called in the module, and what is yet to be copied.
    let (mut local_names, mut pending) = (HashMap::default(), Vec::new());
    for &declaration in declarations {
        let name = declaration.symbol_name(ir).expect("a declaration has a name");
        let definition = texts.definition(name)?.expect("the runtime has this function");
        check_type(ir, declaration, function_type(&texts.modules[definition.text], definition.op))?;
        declaration.erase(ir)?;
        local_names.insert(name, name);
        pending.push((definition, name));
    }

    while let Some((Symbol { text, op }, local_name)) = pending.pop() {
        let (body, module) = (ir.body(), &texts.modules[text]);
        let copy = Builder::at_end(ir, body).import(module, op, &mut Mapping::new());
        copy.set_attribute(ir, "sym_name", local_name.attribute());
        symbols.insert(ir, copy);

        let mut used = Vec::new();
        op.walk(module, |op| op.symbol_references(module, |reference| used.push(reference.root)));
        for name in used {
            if let Entry::Vacant(entry) = local_names.entry(name) {
                let symbol = texts.referred_to(text, name)?;
                let module = &texts.modules[symbol.text];
                let address = symbol.is_from_libc(module).then(|| system_address(name.as_str(ir))).transpose()?;
                let is_shared = symbols.get(name).is_some_and(|own| {
                    function_type(ir, own) == function_type(module, symbol.op)
                        && externals.iter().any(|it| it.0 == name.as_str(ir) && Some(it.1) == address)
                });
                let local_name = *entry.insert(if is_shared { name } else { symbols.unique_name(ir, name) });
                if !is_shared {
                    externals.extend(address.map(|address| (local_name.as_str(ir).to_owned(), address)));
                    aliases.extend((address.is_some() && local_name != name).then_some((local_name, name)));
                    pending.push((symbol, local_name));
                }
            }
            if local_names[&name] != name {
                copy.rename_symbol_uses(ir, name, local_names[&name]);
            }
        }
    }
    Ok(aliases)
}

fn function_type(ir: &Ir, op: Op) -> Option<Type> {
    op.property(ir, "function_type")?.as_type(ir)
}

fn check_type(ir: &Ir, declaration: Op, wanted: Option<Type>) -> Result<()> {
    let given = function_type(ir, declaration);
    if given == wanted {
        return Ok(());
    }
    let name = declaration.symbol_name(ir).map_or("", |name| name.as_str(ir));
    let show = |ty: Option<Type>| ty.map_or("a global".to_owned(), |ty| format!("`{}`", ty.display(ir)));
    let message = format!("@{name} lowers to {}, but in the runtime it is {}", show(given), show(wanted));
    let error = Diagnostic::error(message).at(ir, declaration.location(ir));
    Err(if name.starts_with("printMemref") {
        error.help("it takes an unranked memref; use `memref.cast`")
    } else {
        error
    })
}

fn system_address(name: &str) -> Result<usize> {
    symbols::system(name)
        .ok_or_else(|| Diagnostic::error(format!("the runtime needs `{name}`, which this system lacks")))
}

/// An op in one of the [`Texts`].
#[derive(Clone, Copy)]
struct Symbol {
    text: usize,
    op: Op,
}

impl Symbol {
    /// Unless the runtime defines the function elsewhere.
    fn is_from_libc(self, module: &Ir) -> bool {
        function_type(module, self.op).is_some() && self.op.region(module, 0).is_empty(module)
    }
}

/// The runtime's texts that have been needed so far, lowered.
struct Texts {
    context: Context,
    modules: Vec<Ir>,
    known: HashMap<Cow<'static, str>, usize>,
}

impl Texts {
    fn definition(&mut self, name: Name) -> Result<Option<Symbol>> {
        let name = name.as_str(&self.context);
        let Some(source) = super::source(name) else { return Ok(None) };
        let text = match self.known.entry(source) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                // The tests verify these texts, so that no run has to.
                let source = Source::new(&self.context, "<runtime>", entry.key().as_bytes())?;
                let mut module = Ir::parse_unverified(&self.context, &source, 0..source.text().len())?;
                crate::lower(&mut module)?;
                self.modules.push(module);
                *entry.insert(self.modules.len() - 1)
            }
        };
        let module = &self.modules[text];
        Ok(module.root().find_symbol(module, name).map(|op| Symbol { text, op }))
    }

    /// What `name` means in a text: the runtime's function, or else that text's own global or declaration.
    fn referred_to(&mut self, text: usize, name: Name) -> Result<Symbol> {
        Ok(self.definition(name)?.unwrap_or_else(|| {
            let module = &self.modules[text];
            Symbol { text, op: module.root().find_symbol(module, name.as_str(module)).expect("each text is valid") }
        }))
    }
}
