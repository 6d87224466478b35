//! From the user's module to a closed one in the LLVM dialect, which either back end can compile.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use stratir_ir::traits::SymbolScope;
use stratir_ir::{
    Attribute, Builder, Bytes, Diagnostic, FunctionType, Ir, Name, Op, OpKind, Result, SymbolTable, Visibility, Walk,
};
use stratir_llvm::dialect::{self as llvm, Linkage};
use stratir_transform::Tuning;

use super::host::C_INTERFACE;
use super::resolve::{Resolver, Source};
use super::signature::Header;
use super::{Options, ifunc, tensor, thread_local, weights, wrapper};
use crate::runtime;

/// How many of a module's functions an error lists.
const LISTED_NAMES: usize = 8;

/// A lowered module with wrappers and the runtime, and with nothing that its exports do not need.
pub(super) struct Program {
    pub ir: Ir,
    pub exports: Vec<Entry>,
    /// In the order in which they run.
    pub constructors: Vec<Entry>,
    pub destructors: Vec<Entry>,
    /// The address of each symbol that is declared.
    pub externals: Vec<(String, usize)>,
    /// What some of those addresses point into.
    pub weights: Vec<Bytes>,
    pub thread_locals: Vec<Arc<thread_local::Variable>>,
    /// Whether it uses the runtime or any library, and so may leave output in C's buffers.
    pub may_print: bool,
    /// Its functions as they were written.
    pub headers: HashMap<Name, Header>,
}

/// A symbol that Rust reaches.
pub(super) struct Entry {
    pub name: Name,
    /// The lowered header of a function, with a struct of results taken apart.
    pub header: Option<Header>,
    pub wrapper: Option<Name>,
    /// For an alias, a global that holds its address. LLVM gives an alias the size of the whole that it points into,
    /// and its in-memory linker refuses a symbol that then sticks out, so none may reach the symbol table.
    pub cell: Option<Name>,
}

impl Program {
    pub fn new(mut ir: Ir, options: &Options, tuning: &Tuning, resolver: &mut Resolver) -> Result<Self> {
        let headers = read_headers(&mut ir, options)?;
        crate::lower_with(&mut ir, tuning)?;
        ifunc::forward_all(&mut ir)?;
        drop_linker_notes(&mut ir)?;
        let mut symbols = SymbolTable::new(&ir, ir.root());
        let constructors = take_lists(&mut ir, |list: llvm::GlobalCtors, ir| (list.ctors(ir), list.priorities(ir)))?;
        let destructors = take_lists(&mut ir, |list: llvm::GlobalDtors, ir| (list.dtors(ir), list.priorities(ir)))?;
        let mut exports = find_exports(&ir, &symbols, &headers, options)?;
        // These have no one address to look up.
        exports.retain(|&name| symbols.get(name).is_none_or(|op| !thread_local::is_thread_local(&ir, op)));

        let mut entries = |names: &[Name]| -> Vec<Entry> {
            names.iter().map(|&name| Entry::new(&mut ir, &mut symbols, name)).collect()
        };
        let (exports, constructors, mut destructors) =
            (entries(&exports), entries(&constructors), entries(&destructors));
        destructors.reverse();
        let wrappers = exports.iter().chain(&constructors).chain(&destructors).filter_map(|entry| entry.wrapper);
        let roots: HashSet<Name> =
            exports.iter().map(|entry| entry.cell.unwrap_or(entry.name)).chain(wrappers).collect();

        let (mut externals, mut from_runtime, mut may_print) = (Vec::new(), Vec::new(), false);
        let declarations = keep_reachable(&mut ir, &symbols, &roots)?;
        if let Some(ifunc) = ir.body().ops(&ir).find(|op| op.is::<llvm::IFunc>(&ir)) {
            let error = ifunc.error(&ir, "is variadic or has a resolver with arguments, so only a loader can link it");
            return Err(error.help("`stratir build --backend=llvm` can compile this"));
        }
        let thread_locals = thread_local::emulate(&mut ir, &mut externals)?;
        let has_assembly = ir.root().attribute(&ir, "llvm.module_asm").is_some();
        for (declaration, user) in declarations {
            // Whatever the module was told, this may lie any distance from its code.
            declaration.set_attribute(&mut ir, "dso_local", None);
            let name = declaration.symbol_name(&ir).map_or("", |name| name.as_str(&ir)).to_owned();
            match resolver.find(&name) {
                Some(Source::Host(host)) => {
                    host.bind(&mut ir, declaration)?;
                    externals.push((name, host.address));
                    continue;
                }
                Some(Source::Library(address)) => externals.push((name, address)),
                Some(Source::Runtime) => from_runtime.push(declaration),
                None if has_assembly || linkage(&ir, declaration) == Some(Linkage::ExternWeak) => {}
                None => return Err(resolver.unresolved(&ir, declaration, user)),
            }
            may_print = true;
        }
        crate::expand::all(&mut ir)?;
        runtime::link(&mut ir, &from_runtime, &mut externals)?;
        let weights = weights::share(&mut ir, &roots, &mut externals);
        set_linkages(&mut ir, &roots);
        Ok(Self { ir, exports, constructors, destructors, externals, weights, thread_locals, may_print, headers })
    }
}

impl Entry {
    fn new(ir: &mut Ir, symbols: &mut SymbolTable, name: Name) -> Self {
        let Some(function) = symbols.get(name).and_then(|op| op.cast::<llvm::Func>(ir)) else {
            let alias = symbols.get(name).and_then(|op| op.cast::<llvm::Alias>(ir));
            let cell = alias.and_then(|alias| alias.aliasee(ir)).map(|address| address.ty(ir)).map(|pointer| {
                let cell = symbols.unique_name(ir, Name::new(ir, &format!("__stratir_address_{}", name.as_str(ir))));
                let (body, address) = (ir.body(), Attribute::symbol(ir, name));
                let global = llvm::Global::create(&mut Builder::at_end(ir, body), pointer, cell, Linkage::External);
                global.set_value(ir, Some(address));
                symbols.insert(ir, *global);
                cell
            });
            return Self { name, header: None, wrapper: None, cell };
        };
        let wrapper = symbols.unique_name(ir, Name::new(ir, &format!("__stratir_call_{}", name.as_str(ir))));
        let wrapper = wrapper::build(ir, function, wrapper).map(|op| symbols.insert(ir, *op)).and(Some(wrapper));
        let header = Header::of(*function, ir).map(|header| {
            let results = wrapper::flatten(ir, &header.ty.results);
            Header { ty: FunctionType { results, ..header.ty }, ..header }
        });
        Self { name, header, wrapper, cell: None }
    }
}

/// Records the functions before lowering forgets their types, and prepares those that the host supplies.
pub(super) fn read_headers(ir: &mut Ir, options: &Options) -> Result<HashMap<Name, Header>> {
    let functions: Vec<_> = ir.body().ops(ir).filter_map(|op| Some((op, Header::of(op, ir)?))).collect();
    for (op, header) in functions.iter().filter(|(_, header)| !header.is_defined) {
        let name = header.name.as_str(ir);
        let through_interface = || {
            op.attribute(ir, "llvm.emit_c_interface")?;
            options.hosts.get(&format!("{C_INTERFACE}{name}"))
        };
        if let Some(host) = options.hosts.get(name).or_else(through_interface) {
            host.prepare(ir, *op, header)?;
        }
    }
    // A tensor is a value, so whoever passes one from outside expects it to stay as it is.
    for (op, header) in &functions {
        if header.is_defined && options.exports(ir, header) {
            tensor::set_writable(ir, *op, header, false);
        }
    }
    // A pass may change the signature of a private function.
    for (op, header) in &functions {
        if header.is_defined && options.exports.iter().any(|export| export == header.name.as_str(ir)) {
            op.set_visibility(ir, Visibility::Public);
        }
    }
    Ok(functions.into_iter().map(|(_, header)| (header.name, header)).collect())
}

/// Removes what speaks only to the system's linker, or of a place in memory that is not ours to choose.
fn drop_linker_notes(ir: &mut Ir) -> Result<()> {
    let is_note =
        |op: &Op| op.is::<llvm::LinkerOptions>(ir) || op.is::<llvm::ModuleFlags>(ir) || op.is::<llvm::Comdat>(ir);
    let (notes, others): (Vec<Op>, Vec<Op>) = ir.body().ops(ir).partition(is_note);
    for op in others {
        if op.property(ir, "comdat").is_some() {
            op.set_attribute(ir, "comdat", None);
        }
    }
    ir.erase(&notes, &[])
}

/// Removes the lists of constructors or of destructors, and gives their functions, lowest priority first.
fn take_lists<O: OpKind>(ir: &mut Ir, read: impl Fn(O, &Ir) -> (Vec<Name>, Vec<i32>)) -> Result<Vec<Name>> {
    let lists: Vec<Op> = ir.body().ops(ir).filter(|op| op.is::<O>(ir)).collect();
    let contents = lists.iter().filter_map(|list| Some(read(list.cast(ir)?, ir)));
    let mut functions: Vec<_> = contents.flat_map(|(names, priorities)| names.into_iter().zip(priorities)).collect();
    functions.sort_by_key(|&(_, priority)| priority);
    ir.erase(&lists, &[])?;
    Ok(functions.into_iter().map(|(name, _)| name).collect())
}

pub(super) fn find_exports(
    ir: &Ir,
    symbols: &SymbolTable,
    headers: &HashMap<Name, Header>,
    options: &Options,
) -> Result<Vec<Name>> {
    // Lowering gives a body to a declaration that has a C interface, but that only forwards.
    let is_defined = |op: Op, name: Name| {
        linkage(ir, op).is_some() && !is_declaration(ir, op) && headers.get(&name).is_none_or(|it| it.is_defined)
    };
    let definitions = ir.body().ops(ir).filter_map(|op| Some((op, op.symbol_name(ir)?)));
    let definitions = definitions.filter(|&(op, name)| is_defined(op, name));
    if options.exports.is_empty() {
        let is_public = |&(op, name): &(Op, Name)| {
            headers.get(&name).map_or(op.visibility(ir) == Visibility::Public, |header| header.is_public)
                && !matches!(linkage(ir, op), Some(Linkage::Private | Linkage::Internal | Linkage::Appending))
        };
        return Ok(definitions.filter(is_public).map(|(_, name)| name).collect());
    }
    let find = |text: &String| {
        let name = Name::new(ir, text);
        match symbols.get(name) {
            Some(op) if is_defined(op, name) => Ok(name),
            Some(op) => Err(Diagnostic::error(format!("@{text} is declared, but not defined")).at(ir, op.location(ir))),
            None => {
                let known = definitions.clone().map(|(_, name)| name.as_str(ir));
                let error = Diagnostic::error(format!("the module does not define @{text}")).suggest(text, known);
                let functions = definitions.clone().filter(|(op, _)| op.is::<llvm::Func>(ir));
                let mut functions = functions.map(|(_, name)| format!("@{}", name.as_str(ir)));
                let mut listed: Vec<_> = functions.by_ref().take(LISTED_NAMES).collect();
                listed.extend(functions.next().map(|_| "and more".to_owned()));
                Err(if listed.is_empty() { error } else { error.help(format!("its functions: {}", listed.join(", "))) })
            }
        }
    };
    options.exports.iter().map(find).collect()
}

/// Erases the symbols that `roots` do not need. Gives the declarations that are left, each with an op that uses it.
pub(super) fn keep_reachable(ir: &mut Ir, symbols: &SymbolTable, roots: &HashSet<Name>) -> Result<Vec<(Op, Op)>> {
    let is_root = |op: &Op| op.symbol_name(ir).is_none_or(|name| roots.contains(&name));
    let mut queue: Vec<Op> = ir.body().ops(ir).filter(is_root).collect();
    let mut reached: HashSet<Op> = queue.iter().copied().collect();
    let (mut declarations, mut next) = (Vec::new(), 0);
    while let Some(&top) = queue.get(next) {
        next += 1;
        top.walk(ir, |user| {
            user.symbol_references(ir, |reference| {
                if let Some(symbol) = symbols.get(reference.root).filter(|&symbol| reached.insert(symbol)) {
                    let is_intrinsic = reference.root.as_str(ir).starts_with("llvm.");
                    declarations.extend((is_declaration(ir, symbol) && !is_intrinsic).then_some((symbol, user)));
                    queue.push(symbol);
                }
            });
            if user.has::<SymbolScope>(ir) { Walk::Skip } else { Walk::Enter }
        });
    }
    let unused: Vec<Op> = ir.body().ops(ir).filter(|op| !reached.contains(op)).collect();
    ir.erase(&unused, &[])?;
    Ok(declarations)
}

/// Lets `roots` be looked up, and tells the optimiser that it sees all callers of the other functions.
pub(super) fn set_linkages(ir: &mut Ir, roots: &HashSet<Name>) {
    for op in ir.body().ops(ir).collect::<Vec<_>>() {
        let is_root = op.symbol_name(ir).is_some_and(|name| roots.contains(&name));
        if let Some(function) = op.cast::<llvm::Func>(ir).filter(|_| !is_declaration(ir, op)) {
            function.set_linkage(ir, if is_root { Linkage::External } else { Linkage::Internal });
            // LLVM allows no other on an internal function.
            function.set_linker_visibility(ir, llvm::Visibility::Default);
            // The linker could drop the group for another file's, which our callers cannot reach.
            function.set_comdat(ir, None);
        } else if let Some(alias) = op.cast::<llvm::Alias>(ir) {
            alias.set_linkage(ir, if is_root { Linkage::External } else { Linkage::Private });
        } else if let Some(global) = op.cast::<llvm::Global>(ir)
            && is_root
            && global.linkage(ir) != Linkage::External
        {
            // An external global with no initial value would be a declaration.
            global.set_linkage(ir, Linkage::Weak);
        }
    }
}

fn linkage(ir: &Ir, op: Op) -> Option<Linkage> {
    op.property(ir, "linkage")?.downcast(ir).copied()
}

pub(super) fn is_declaration(ir: &Ir, op: Op) -> bool {
    matches!(linkage(ir, op), Some(Linkage::External | Linkage::ExternWeak))
        && op.regions(ir).first().is_some_and(|body| body.is_empty(ir))
        && op.property(ir, "value").is_none()
}
