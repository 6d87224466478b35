//! Placing a compiled program in this process.

use std::mem::ManuallyDrop;

use cranelift_codegen::isa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncOrDataId, Linkage, Module, default_libcall_names};
use foldhash::HashMap;
use stratir_ir::{Diagnostic, Ir, Result};

use super::program::{self, Definition, Program};
use super::unsupported;
use crate::symbols;

/// Goes before the names of the library functions that the back end calls of its own accord, so that a program may
/// have an `exp` or a `free` of its own.
const LIBRARY: &str = "\0system ";

/// A module's machine code and data, in memory until this is dropped.
pub(crate) struct Jit {
    module: ManuallyDrop<JITModule>,
    addresses: HashMap<String, usize>,
}

// SAFETY: through a shared reference, only `addresses` is read.
unsafe impl Sync for Jit {}

impl Jit {
    /// Compiles a verified module in the LLVM dialect for the host.
    ///
    /// `externals` has the address of each declared function and global that the module uses; a weak one that is
    /// missing is null. Nothing is run: constructors and destructors are the caller's business.
    pub(crate) fn compile(ir: &Ir, optimise: bool, externals: &[(String, usize)]) -> Result<Self> {
        let isa = host(true)?.finish(settings::Flags::new(flags(optimise))).map_err(program::failure)?;
        let program = Program::compile(ir, &*isa)?;

        let externals: HashMap<String, usize> = externals.iter().cloned().collect();
        let libcall_name = default_libcall_names();
        let mut builder = JITBuilder::with_isa(isa, Box::new(move |call| format!("{LIBRARY}{}", libcall_name(call))));
        builder.symbols(externals.iter().map(|(name, &address)| (name, address as *const u8)));
        builder.symbol_lookup_fn(Box::new(|name| {
            Some(name.strip_prefix(LIBRARY).and_then(symbols::system).unwrap_or(0) as *const u8)
        }));
        let mut jit = Self { module: ManuallyDrop::new(JITModule::new(builder)), addresses: HashMap::default() };

        let definitions = program.define(&mut *jit.module, LIBRARY)?;
        let declarations = jit.module.declarations();
        let functions = declarations.get_functions().map(|(_, function)| (&function.name, function.linkage));
        let data = declarations.get_data_objects().map(|(_, data)| (&data.name, data.linkage));
        let imports = functions.chain(data).filter(|(_, linkage)| *linkage == Linkage::Import);
        for name in imports.filter_map(|(name, _)| name.as_deref()) {
            match name.strip_prefix(LIBRARY) {
                Some(name) if symbols::system(name).is_none() => {
                    return Err(Diagnostic::error(format!("the program needs `{name}`, which this system lacks")));
                }
                None if !externals.contains_key(name) => {
                    let declaration = ir.root().find_symbol(ir, name).unwrap_or(ir.root());
                    return Err(Diagnostic::error(format!("nothing defines `{name}`")).at(ir, declaration.location(ir)));
                }
                _ => {}
            }
        }
        jit.module.finalize_definitions().map_err(program::failure)?;

        let address = |id| match id {
            FuncOrDataId::Func(id) => jit.module.get_finalized_function(id) as usize,
            FuncOrDataId::Data(id) => jit.module.get_finalized_data(id).0 as usize,
        };
        let symbols = definitions.into_iter().filter(|definition| definition.alias.is_none());
        jit.addresses = symbols.map(|Definition { name, id, .. }| (name.to_owned(), address(id))).collect();
        Ok(jit)
    }

    /// The address of a function or global that the module defines, whatever its linkage.
    pub(crate) fn lookup(&self, name: &str) -> Option<usize> {
        self.addresses.get(name).copied()
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: the module is not used again, and the addresses that were handed out are valid only until now.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

pub(super) fn flags(optimise: bool) -> settings::Builder {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if optimise { "speed" } else { "none" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        // An i128 in a signature, and a third register for results.
        ("enable_llvm_abi_extensions", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        // A variadic function finds its arguments on the stack by it.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    flags
}

/// This machine's architecture, with all that its processor can do or with only what every one can.
pub(super) fn host(all_features: bool) -> Result<isa::Builder> {
    let host = cranelift_native::builder_with_options(all_features);
    host.map_err(|reason| unsupported(format_args!("for this machine: {reason}")))
}
