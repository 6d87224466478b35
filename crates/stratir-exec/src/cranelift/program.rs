//! Compiling every function and global of a module, and defining them in a Cranelift module of any kind.
//!
//! Functions are compiled apart from the Cranelift module and from each other, and refer to things by [`Target`]. So
//! threads share nothing that changes, and the result does not depend on how many there are.

use std::fmt::Display;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenError, Context};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{
    DataDescription, DataId, FuncId, FuncOrDataId, Linkage, Module, ModuleReloc, ModuleRelocTarget,
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use stratir_ir::{Diagnostic, Ir, Name, Op, Result, Type, builtin, ensure};
use stratir_llvm::dialect::{self as llvm, Opcode};

use super::data::{self, Image};
use super::emit::Emitter;
use super::function::typed;
use super::shape::Shapes;
use super::{function, layout, unsupported, variadic};

/// With fewer ops than this, starting the threads takes longer than they save.
const PARALLEL_OPS: usize = 2000;

/// Functions start on a boundary that suits instruction fetch.
const FUNCTION_ALIGNMENT: u64 = 16;

/// No system maps memory below this.
const LOWEST_ADDRESS: i64 = 4096;

/// Something whose address is known only when the program is linked.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// A function or global of the module.
    Symbol(Op),
    /// A function of the system's libraries.
    Library(&'static str),
    /// [`variadic::THUNK`].
    VariadicThunk,
}

/// For each name, a function or global and a distance from its start, which is zero unless the name is an alias.
pub(super) struct Symbols(HashMap<Name, (Op, i64)>);

impl Symbols {
    pub fn locate(&self, name: Name) -> Result<(Op, i64)> {
        self.0.get(&name).copied().ok_or_else(|| unsupported("a reference to anything but a function or a global"))
    }

    pub fn find(&self, name: Name) -> Result<Op> {
        let (symbol, offset) = self.locate(name)?;
        if offset == 0 { Ok(symbol) } else { Err(unsupported("this use of an alias that points into something")) }
    }

    /// Makes each of `aliases`, which stand for themselves so far, stand for what it points to.
    fn settle(&mut self, ir: &Ir, aliases: &[llvm::Alias]) -> Result<()> {
        for &first in aliases {
            // The aliases that wait for the one after them, each with its distance from that.
            let (mut chain, mut seen) = (Vec::new(), HashSet::default());
            let (mut base, mut offset) = self.locate(first.sym_name(ir))?;
            while let Some(alias) = base.cast::<llvm::Alias>(ir) {
                ensure!(seen.insert(base), alias, ir, "leads back to itself");
                chain.push((alias, offset));
                (base, offset) = data::aliasee(ir, self, alias).map_err(|error| error.or_at(ir, alias.location(ir)))?;
            }
            ensure!(is_definition(ir, base), first, ir, "must point to something that the module defines");
            for (alias, distance) in chain.into_iter().rev() {
                self.0.insert(alias.sym_name(ir), (base, offset));
                offset = offset.wrapping_add(distance);
            }
        }
        Ok(())
    }
}

/// A name that the module defines: a function or global, and a distance from its start.
pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub id: FuncOrDataId,
    /// Absent unless it is an alias, of which the Cranelift module knows nothing.
    pub alias: Option<(llvm::Alias, i64)>,
}

/// A compiled function. The names in its relocations are indices into `targets`.
struct Code {
    bytes: Vec<u8>,
    alignment: u64,
    relocations: Vec<ModuleReloc>,
    targets: Vec<Target>,
}

/// Machine code and data that are yet to be placed.
pub(super) struct Program<'a> {
    ir: &'a Ir,
    functions: Vec<(Op, Code)>,
    globals: Vec<(Op, Image)>,
    aliases: Vec<(llvm::Alias, (Op, i64))>,
}

impl<'a> Program<'a> {
    pub fn compile(ir: &'a Ir, isa: &dyn TargetIsa) -> Result<Self> {
        let mut symbols = Symbols(HashMap::default());
        let (mut functions, mut globals, mut aliases) = (Vec::new(), Vec::new(), Vec::new());
        let assembly = ir.root().attribute(ir, "llvm.module_asm").and_then(|lines| lines.as_array(ir));
        if assembly.is_some_and(|lines| !lines.is_empty()) {
            return Err(unsupported("the assembly in `llvm.module_asm`").at(ir, ir.root().location(ir)));
        }
        for op in ir.body().ops(ir) {
            let list = match Opcode::of(ir, op) {
                Some(Opcode::Func) => &mut functions,
                Some(Opcode::Global) => &mut globals,
                Some(Opcode::Alias) => &mut aliases,
                // The weak linkage of a group's members has the linker pick one definition of each.
                Some(Opcode::GlobalCtors | Opcode::GlobalDtors | Opcode::Comdat | Opcode::ModuleFlags) => continue,
                None if op.is::<builtin::Module>(ir) => continue,
                _ => return Err(unsupported(format_args!("`{}` in a module", op.name(ir))).at(ir, op.location(ir))),
            };
            symbols.0.extend(op.symbol_name(ir).map(|name| (name, (op, 0))));
            list.extend(is_definition(ir, op).then_some(op));
        }

        let aliases: Vec<llvm::Alias> = aliases.into_iter().map(|op| typed(ir, op)).collect();
        symbols.settle(ir, &aliases)?;
        let aliases = aliases.into_iter().map(|alias| (alias, symbols.0[&alias.sym_name(ir)])).collect();

        let placed = |op: Op| move |error: Diagnostic| error.or_at(ir, op.location(ir));
        let image = |op| Ok((op, data::initializer(ir, &symbols, typed(ir, op)).map_err(placed(op))?));
        let globals = globals.into_iter().map(image).collect::<Result<_>>()?;

        let compile = |worker: &mut Worker, &op: &Op| {
            // A function that was abandoned leaves the worker's buffers in no state to be used again.
            let code = worker.compile(ir, isa, &symbols, op).inspect_err(|_| *worker = Worker::new());
            Ok((op, code.map_err(placed(op))?))
        };
        let is_large = || functions.iter().flat_map(|op| op.region(ir, 0).ops(ir)).nth(PARALLEL_OPS).is_some();
        let functions = if ir.threading() && functions.len() > 1 && is_large() {
            // All results are kept, so that the error reported is the first in the module.
            let results: Vec<_> = functions.par_iter().map_init(Worker::new, compile).collect();
            results.into_iter().collect::<Result<_>>()?
        } else {
            let mut worker = Worker::new();
            functions.iter().map(|op| compile(&mut worker, op)).collect::<Result<_>>()?
        };
        Ok(Self { ir, functions, globals, aliases })
    }

    /// Defines everything, declares what that refers to, and lists the definitions. The names of library functions
    /// get `library_prefix` before them.
    pub fn define(self, module: &mut impl Module, library_prefix: &str) -> Result<Vec<Definition<'a>>> {
        let ir = self.ir;
        let mut linker = Linker { ir, module, library_prefix, declared: HashMap::default() };
        let mut definitions = Vec::new();
        for (op, code) in self.functions {
            definitions.push(Definition {
                name: symbol_name(ir, op),
                id: linker.define_function(op, code)?,
                alias: None,
            });
        }
        for (op, image) in self.globals {
            let id = linker.define_global(op, image).map_err(|error| error.or_at(ir, op.location(ir)))?;
            definitions.push(Definition { name: symbol_name(ir, op), id, alias: None });
        }
        for (alias, (base, offset)) in self.aliases {
            let id = module.get_name(symbol_name(ir, base)).expect("an alias points to a definition");
            definitions.push(Definition { name: symbol_name(ir, *alias), id, alias: Some((alias, offset)) });
        }
        Ok(definitions)
    }
}

/// Whether a function has a body, or a global has memory in this module.
pub(super) fn is_definition(ir: &Ir, op: Op) -> bool {
    !op.region(ir, 0).is_empty(ir)
        || op.cast::<llvm::Global>(ir).is_some_and(|global| {
            let is_external = matches!(global.linkage(ir), llvm::Linkage::External | llvm::Linkage::ExternWeak);
            global.value(ir).is_some() || !is_external
        })
}

fn symbol_name(ir: &Ir, op: Op) -> &str {
    op.symbol_name(ir).map_or("", |name| name.as_str(ir))
}

/// An error of Cranelift's own.
pub(super) fn failure(error: impl Display) -> Diagnostic {
    unsupported(format_args!("this: {error}"))
}

/// The buffers that one thread uses for function after function.
struct Worker {
    context: Context,
    builder: FunctionBuilderContext,
    shapes: Shapes,
}

impl Worker {
    fn new() -> Self {
        Self { context: Context::new(), builder: FunctionBuilderContext::new(), shapes: Shapes::default() }
    }

    fn compile(&mut self, ir: &Ir, isa: &dyn TargetIsa, symbols: &Symbols, op: Op) -> Result<Code> {
        let alignment = layout::symbol_alignment(ir, op, Type::I8, typed::<llvm::Func>(ir, op).alignment(ir))?;
        self.context.clear();
        let builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder);
        let emitter = Emitter { builder, isa, targets: Vec::new() };
        let targets = function::translate(ir, symbols, &mut self.shapes, emitter, op)?;

        self.context.compile(isa, &mut ControlPlane::default()).map_err(|error| match error.inner {
            CodegenError::Verifier(errors) => failure(errors),
            other => failure(other),
        })?;
        let buffer = &self.context.compiled_code().expect("it has just been compiled").buffer;
        let relocation = |it| ModuleReloc::from_mach_reloc(it, &self.context.func, FuncId::from_u32(0));
        Ok(Code {
            bytes: buffer.data().to_vec(),
            alignment: alignment.max(FUNCTION_ALIGNMENT).max(buffer.alignment.into()),
            relocations: buffer.relocs().iter().map(relocation).collect(),
            targets,
        })
    }
}

/// Declares each target when it is first needed, so that an unused declaration need not be resolved.
struct Linker<'a, M> {
    ir: &'a Ir,
    module: &'a mut M,
    library_prefix: &'a str,
    declared: HashMap<Target, ModuleRelocTarget>,
}

impl<M: Module> Linker<'_, M> {
    fn declare(&mut self, target: Target) -> Result<ModuleRelocTarget> {
        if let Some(known) = self.declared.get(&target) {
            return Ok(known.clone());
        }
        // Each call has its own signature, so the module needs none.
        let signature = Signature::new(self.module.isa().default_call_conv());
        let (ir, module) = (self.ir, &mut *self.module);
        let declared: ModuleRelocTarget = match target {
            Target::Symbol(op) => match op.cast::<llvm::Global>(ir) {
                Some(global) if global.thread_local(ir) => {
                    return Err(unsupported("a thread-local global").at(ir, op.location(ir)));
                }
                Some(global) => {
                    let linkage = linkage(global.linkage(ir), is_definition(ir, op));
                    module.declare_data(symbol_name(ir, op), linkage, !global.constant(ir), false).map(Into::into)
                }
                None => {
                    let given = typed::<llvm::Func>(ir, op).linkage(ir);
                    let linkage = linkage(given, is_definition(ir, op));
                    module.declare_function(symbol_name(ir, op), linkage, &signature).map(Into::into)
                }
            },
            Target::Library(name) => {
                let name = format!("{}{name}", self.library_prefix);
                module.declare_function(&name, Linkage::Import, &signature).map(Into::into)
            }
            Target::VariadicThunk => match module.declare_anonymous_function(&signature) {
                Ok(id) => module.define_function_bytes(id, FUNCTION_ALIGNMENT, variadic::THUNK, &[]).and(Ok(id.into())),
                Err(error) => Err(error),
            },
        }
        .map_err(failure)?;
        self.declared.insert(target, declared.clone());
        Ok(declared)
    }

    fn define_function(&mut self, op: Op, mut code: Code) -> Result<FuncOrDataId> {
        let id = FuncId::from_name(&self.declare(Target::Symbol(op))?);
        for relocation in &mut code.relocations {
            match &mut relocation.name {
                ModuleRelocTarget::User { index, .. } => {
                    relocation.name = self.declare(code.targets[*index as usize])?
                }
                ModuleRelocTarget::FunctionOffset(function, _) => *function = id,
                _ => {}
            }
        }
        self.module.define_function_bytes(id, code.alignment, &code.bytes, &code.relocations).map_err(failure)?;
        Ok(FuncOrDataId::Func(id))
    }

    fn define_global(&mut self, op: Op, image: Image) -> Result<FuncOrDataId> {
        let id = DataId::from_name(&self.declare(Target::Symbol(op))?);
        let mut description = DataDescription::new();
        let (ir, global) = (self.ir, typed::<llvm::Global>(self.ir, op));
        description.set_align(layout::symbol_alignment(ir, op, global.global_type(ir), global.alignment(ir))?);
        for (&offset, &symbol) in &image.addresses {
            let base = description.import_global_value(self.declare(Target::Symbol(symbol))?);
            let place = u32::try_from(offset).map_err(|_| unsupported("an address 4 GiB or more into a global"))?;
            // Cranelift takes a sum below zero for a bug, and a symbol from elsewhere may be null.
            let addend = image.read(offset * 8, 64) as i64;
            if addend < if is_definition(self.ir, symbol) { -LOWEST_ADDRESS } else { 0 } {
                return Err(unsupported("an initializer with an address so far before its symbol"));
            }
            description.write_data_addr(place, base, addend);
        }
        let size = image.size as usize;
        match image.into_bytes()? {
            Some(bytes) => description.define(bytes),
            None => description.define_zeroinit(size),
        }
        self.module.define_data(id, &description).map_err(failure)?;
        Ok(FuncOrDataId::Data(id))
    }
}

fn linkage(linkage: llvm::Linkage, is_definition: bool) -> Linkage {
    match linkage {
        llvm::Linkage::ExternWeak => Linkage::Preemptible,
        _ if !is_definition => Linkage::Import,
        llvm::Linkage::External => Linkage::Export,
        llvm::Linkage::Private | llvm::Linkage::Internal | llvm::Linkage::AvailableExternally => Linkage::Local,
        _ => Linkage::Preemptible,
    }
}
