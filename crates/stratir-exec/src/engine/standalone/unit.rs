//! From the user's module to one in the LLVM dialect that lacks only what the system's linker supplies.

use foldhash::{HashMap, HashSet};
use stratir_ir::{Attribute, Build, Builder, Diagnostic, Dictionary, Ir, Location, Mapping, Name, Op, Result};
use stratir_ir::{SymbolTable, Type, Value, Walk};
use stratir_llvm::dialect::{self as llvm, Linkage};
use stratir_transform::Tuning;

use super::entry;
use crate::engine::host::C_INTERFACE;
use crate::engine::program::{find_exports, is_declaration, keep_reachable, read_headers, set_linkages};
use crate::engine::signature::Header;
use crate::{Options, runtime, symbols};

const LIBCALLS: &str = include_str!("../../../runtime/libcalls.mlir");

/// A lowered module with the runtime, and with nothing that its exports do not need.
pub(super) struct Unit {
    pub ir: Ir,
    pub exports: Vec<Name>,
    /// Its functions as they were written.
    pub headers: HashMap<Name, Header>,
    /// Those of the exported functions on tensors.
    pub signatures: HashMap<Name, Signature>,
    /// What the module leaves to the linker, each with a place that uses it.
    pub imports: Vec<(Name, Location)>,
}

/// The `stratir.name` of each argument and of each result, which lowering forgets.
pub(super) type Signature = [Vec<Option<Name>>; 2];

impl Unit {
    pub fn library(mut ir: Ir, options: &Options, tuning: &Tuning) -> Result<Self> {
        let signatures = request_c_forms(&mut ir, options);
        let mut unit = Self::lower(ir, options, tuning)?;
        let (ir, symbols) = (&unit.ir, SymbolTable::new(&unit.ir, unit.ir.root()));
        let c_form = |name: Name| Name::new(ir, &format!("{C_INTERFACE}{}", name.as_str(ir)));
        let both_forms = unit.exports.iter().flat_map(|&name| [name, c_form(name)]);
        let mut seen = HashSet::default();
        unit.exports = both_forms.filter(|&name| symbols.get(name).is_some() && seen.insert(name)).collect();
        // C cannot call a `main` on tensors, and its C form would reach the host program's `main` in place of it.
        let main = Name::new(ir, "main");
        if unit.headers.get(&main).is_some_and(|header| is_on_tensors(ir, header)) {
            unit.exports.retain(|&name| name != main);
        }
        unit.signatures = signatures;
        unit.rename_clashes();
        unit.close()
    }

    pub fn executable(ir: Ir, options: &Options, tuning: &Tuning) -> Result<Self> {
        let mut unit = match options.exports.len() {
            0 => Self::lower(ir, &options.clone().export("main"), tuning)?,
            1 => Self::lower(ir, options, tuning)?,
            _ => return Err(Diagnostic::error("an executable has only one entry function")),
        };
        let name = unit.exports.remove(0);
        let entry = SymbolTable::new(&unit.ir, unit.ir.root()).get(name).expect("an export is defined");
        let main = entry::main_text(&unit.ir, entry, unit.headers.get(&name))?;
        unit.rename_clashes();
        let mut symbols = SymbolTable::new(&unit.ir, unit.ir.root());
        let [main_name, entry_name] = ["main", entry::NAME].map(|name| Name::new(&unit.ir, name));
        rename(&mut unit.ir, entry, entry_name);
        if let Some(other) = symbols.get(main_name).filter(|&other| other != entry) {
            let unused = symbols.unique_name(&unit.ir, main_name);
            rename(&mut unit.ir, other, unused);
        }
        unit.add(&main)?;
        unit.exports.push(main_name);
        unit.close()
    }

    /// Adds the conversions of 16-bit floats, if the module has any of those.
    pub fn add_libcalls(&mut self, for_llvm: bool) -> Result<()> {
        let ir = &self.ir;
        let is_half = |value: &Value| {
            let ty = value.ty(ir);
            [Type::F16, Type::BF16].contains(&ty.element(ir).unwrap_or(ty))
        };
        let uses_half = |op: Op| op.operands(ir).iter().chain(&op.results(ir)).any(is_half);
        if ir.root().walk(ir, |op| if uses_half(op) { Walk::Stop } else { Walk::Enter }).is_none() {
            return Ok(());
        }
        for op in self.add(LIBCALLS)? {
            let function: llvm::Func = op.cast(&self.ir).expect("the text holds only functions");
            // LLVM would drop an internal function before its code generator adds the calls.
            function.set_linkage(&mut self.ir, if for_llvm { Linkage::Weak } else { Linkage::Internal });
            function.set_linker_visibility(&mut self.ir, llvm::Visibility::Hidden);
        }
        Ok(())
    }

    fn lower(mut ir: Ir, options: &Options, tuning: &Tuning) -> Result<Self> {
        let headers = read_headers(&mut ir, options)?;
        crate::lower_with(&mut ir, tuning)?;
        let exports = find_exports(&ir, &SymbolTable::new(&ir, ir.root()), &headers, options)?;
        Ok(Self { ir, exports, headers, signatures: HashMap::default(), imports: Vec::new() })
    }

    /// Copies in the symbols of a text whose names are free, and gives the copies.
    fn add(&mut self, text: &str) -> Result<Vec<Op>> {
        let mut module = Ir::parse(self.ir.context(), "<runtime>", text)?;
        crate::lower(&mut module)?;
        let (symbols, body) = (SymbolTable::new(&self.ir, self.ir.root()), self.ir.body());
        let is_new = |op: &Op| op.symbol_name(&module).is_some_and(|name| symbols.get(name).is_none());
        let mut builder = Builder::at_end(&mut self.ir, body);
        let new = module.body().ops(&module).filter(is_new);
        Ok(new.map(|op| builder.import(&module, op, &mut Mapping::new())).collect())
    }

    /// Keeps the module's own `exp` or `free`, unless it is exported, from taking the calls meant for the system's.
    fn rename_clashes(&mut self) {
        let (ir, exports) = (&mut self.ir, self.exports.iter().copied().collect::<HashSet<_>>());
        let mut symbols = SymbolTable::new(ir, ir.root());
        for op in ir.body().ops(ir).collect::<Vec<_>>() {
            if let Some(name) = op.symbol_name(ir).filter(|name| !exports.contains(name))
                && !is_declaration(ir, op)
                && symbols::system(name.as_str(ir)).is_some()
            {
                let unused = symbols.unique_name(ir, name);
                rename(ir, op, unused);
                symbols.insert(ir, op);
            }
        }
    }

    fn close(mut self) -> Result<Self> {
        let (ir, roots) = (&mut self.ir, self.exports.iter().copied().collect::<HashSet<_>>());
        let (symbols, mut from_runtime) = (SymbolTable::new(ir, ir.root()), Vec::new());
        for (declaration, user) in keep_reachable(ir, &symbols, &roots)? {
            let name = declaration.symbol_name(ir).expect("a declaration has a name");
            match runtime::source(name.as_str(ir)) {
                Some(_) => from_runtime.push(declaration),
                None => self.imports.push((name, user.location(ir))),
            }
        }
        // The linker knows a function only by its own name, whatever type the module declares it with.
        for (alias, name) in runtime::link(ir, &from_runtime, &mut Vec::new())? {
            let declaration = ir.root().find_symbol(ir, alias.as_str(ir)).expect("the runtime has declared it");
            declaration.erase(ir)?;
            rename_uses(ir, alias, name);
        }
        set_linkages(ir, &roots);
        for function in self.exports.iter().filter_map(|&name| symbols.get(name)) {
            extend_boolean_result(ir, function);
        }
        Ok(self)
    }
}

/// Gives each exported function on tensors the form that C can call.
fn request_c_forms(ir: &mut Ir, options: &Options) -> HashMap<Name, Signature> {
    let mut signatures = HashMap::default();
    for op in ir.body().ops(ir).collect::<Vec<_>>() {
        if let Some(header) = Header::of(op, ir).filter(|header| header.is_defined && options.exports(ir, header))
            && is_on_tensors(ir, &header)
        {
            op.set_attribute(ir, "llvm.emit_c_interface", Attribute::UNIT);
            let names = ["arg_attrs", "res_attrs"].map(|list| {
                let list = op.property(ir, list).and_then(|list| list.as_array(ir)).unwrap_or_default();
                list.iter().map(|it| it.as_dictionary(ir)?.get(ir, "stratir.name")?.as_name(ir)).collect()
            });
            signatures.insert(header.name, names);
        }
    }
    signatures
}

fn is_on_tensors(ir: &Ir, header: &Header) -> bool {
    header.ty.inputs.iter().chain(&header.ty.results).any(|ty| ty.is_tensor(ir))
}

/// C reads the whole byte of a `bool`.
fn extend_boolean_result(ir: &mut Ir, op: Op) {
    let returns_boolean = op.cast::<llvm::Func>(ir).is_some_and(|it| it.ty(ir).returned(ir) == Some(Type::I1));
    if returns_boolean && op.property(ir, "res_attrs").is_none() {
        let attributes = Dictionary::new(ir, [(Name::new(ir, "llvm.zeroext"), Attribute::UNIT)]);
        op.set_attribute(ir, "res_attrs", Attribute::array(ir, [attributes.intern(ir)]));
    }
}

fn rename(ir: &mut Ir, op: Op, name: Name) {
    rename_uses(ir, op.symbol_name(ir).expect("it is a symbol"), name);
    op.set_attribute(ir, "sym_name", name.attribute());
}

fn rename_uses(ir: &mut Ir, old: Name, new: Name) {
    ir.body().ops(ir).collect::<Vec<_>>().into_iter().for_each(|op| op.rename_symbol_uses(ir, old, new));
}
