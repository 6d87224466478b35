//! Writing a compiled program to an object file.

use std::collections::BTreeMap;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_module::{DataDescription, FuncOrDataId, Module, default_libcall_names};
use cranelift_object::object::SymbolScope;
use cranelift_object::object::write::Symbol;
use cranelift_object::{ObjectBuilder, ObjectModule, ObjectProduct};
use stratir_ir::{Diagnostic, Ir, Name, Op, Result};
use stratir_llvm::dialect as llvm;
use target_lexicon::BinaryFormat;

use super::program::{Definition, Program, failure};
use super::{jit, unsupported};

/// The priority of a constructor that asks for none.
const DEFAULT_PRIORITY: i32 = 65535;

/// Compiles a verified module in the LLVM dialect to position-independent code for the host's architecture.
///
/// `cpu` is `native`, one of Cranelift's presets, or absent for the baseline.
pub(crate) fn compile_object(ir: &Ir, optimise: bool, cpu: Option<&str>) -> Result<Vec<u8>> {
    let mut flags = jit::flags(optimise);
    flags.enable("is_pic").expect("Cranelift has this setting");
    let mut isa = jit::host(cpu == Some("native"))?;
    if let Some(cpu) = cpu.filter(|&cpu| cpu != "native") {
        isa.enable(cpu).map_err(|_| unsupported(format_args!("for the processor `{cpu}`")))?;
    }
    let isa = isa.finish(settings::Flags::new(flags)).map_err(failure)?;
    check_names(ir)?;
    let program = Program::compile(ir, &*isa)?;
    let mut module = ObjectModule::new(ObjectBuilder::new(isa, "module", default_libcall_names()).map_err(failure)?);
    let definitions = program.define(&mut module, "")?;

    let mut lists = BTreeMap::<_, Vec<Name>>::new();
    for op in ir.body().ops(ir) {
        let (section, names, priorities) = match (op.cast::<llvm::GlobalCtors>(ir), op.cast::<llvm::GlobalDtors>(ir)) {
            (Some(list), _) => (".init_array", list.ctors(ir), list.priorities(ir)),
            (_, Some(list)) => (".fini_array", list.dtors(ir), list.priorities(ir)),
            _ => continue,
        };
        names
            .into_iter()
            .zip(priorities)
            .for_each(|(name, order)| lists.entry((section, order)).or_default().push(name));
    }
    for ((section, priority), names) in lists {
        // The linker sorts these sections by the number in their names.
        let suffix = if priority == DEFAULT_PRIORITY { String::new() } else { format!(".{:05}", priority.max(0)) };
        define_list(&mut module, ir, &format!("{section}{suffix}"), &names)?;
    }
    let mut product = module.finish();
    definitions.iter().for_each(|definition| export_alias(&mut product, ir, definition));
    product.emit().map_err(failure)
}

/// Cranelift takes names as UTF-8, so the linker would be given another name.
fn check_names(ir: &Ir) -> Result<()> {
    let is_garbled = |op: &Op| op.symbol_name(ir).is_some_and(|name| name.as_str(ir).as_bytes() != name.as_bytes(ir));
    match ir.body().ops(ir).find(is_garbled) {
        Some(op) => Err(unsupported("a symbol whose name is not UTF-8").at(ir, op.location(ir))),
        None => Ok(()),
    }
}

fn export_alias(product: &mut ObjectProduct, ir: &Ir, &Definition { name, id, alias }: &Definition) {
    let Some((_, offset)) = alias.filter(|(alias, _)| alias.linkage(ir) == llvm::Linkage::External) else { return };
    let base = match id {
        FuncOrDataId::Func(id) => product.function_symbol(id),
        FuncOrDataId::Data(id) => product.data_symbol(id),
    };
    let &Symbol { value, size, kind, section, .. } = product.object.symbol(base);
    product.object.add_symbol(Symbol {
        name: name.into(),
        value: value.wrapping_add_signed(offset),
        size: size.saturating_sub(offset.unsigned_abs()),
        kind,
        scope: SymbolScope::Dynamic,
        weak: false,
        section,
        flags: cranelift_object::object::SymbolFlags::None,
    });
}

/// Puts the addresses of functions in a section that the loader calls through.
fn define_list(module: &mut ObjectModule, ir: &Ir, section: &str, names: &[Name]) -> Result<()> {
    if module.isa().triple().binary_format != BinaryFormat::Elf {
        return Err(unsupported("constructors or destructors for this system"));
    }
    let mut list = DataDescription::new();
    list.define(vec![0; 8 * names.len()].into());
    list.set_align(8);
    list.set_custom_section(section);
    for (name, offset) in names.iter().map(|name| name.as_str(ir)).zip((0..).step_by(8)) {
        let Some(FuncOrDataId::Func(id)) = module.get_name(name) else {
            return Err(Diagnostic::error(format!("@{name} is a constructor or destructor, so it must be defined")));
        };
        let function = module.declare_func_in_data(id, &mut list);
        list.write_function_addr(offset, function);
    }
    let id = module.declare_anonymous_data(true, false).map_err(failure)?;
    module.define_data(id, &list).map_err(failure)
}
