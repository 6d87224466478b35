//! Export to LLVM IR text, which LLVM 19 and later can read.
//!
//! All text goes straight into one buffer. Values and blocks are numbered, as LLVM itself prints them.

mod attributes;
mod body;
mod calls;
mod constants;
mod initializer;
mod instructions;
mod intrinsics;
mod labels;
mod metadata;
mod module;
mod symbols;
mod typed;
mod types;
mod writer;

use stratir::prelude::*;

use self::writer::Writer;
use crate::dialect::{Alias, Func, Global, IFunc, Opcode};

/// The text of a `.ll` file for a valid module of the LLVM dialect.
///
/// An op or type of another dialect is an error at its place, and so is what the dialect allows but LLVM does not,
/// such as a `llvm.trunc` to a wider type. A constant that is written out in full, because it is neither zero nor
/// stored in full already, may have at most 2^28 elements.
///
/// ```
/// let context = stratir_ir::Context::new();
/// stratir_llvm::register(&context);
/// let ir = stratir_ir::Ir::parse(&context, "id.mlir", "llvm.func @id(%x: i32) -> i32 { llvm.return %x : i32 }")?;
/// assert!(stratir_llvm::export::to_llvm_ir(&ir)?.contains("define i32 @id(i32 %0) {\n  ret i32 %0\n}"));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
pub fn to_llvm_ir(ir: &Ir) -> Result<String> {
    to_llvm_ir_with(ir, &Options::default())
}

/// How a module is exported.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Write what LLVM 14 can read: typed pointers, with the bitcasts that they need, and the old forms of intrinsics
    /// and attributes. Newer flags and hints are left out, and whatever else has no old form is an error at its place.
    pub typed_pointers: bool,
}

/// As [`to_llvm_ir`], with options.
///
/// ```
/// use stratir_llvm::export::{Options, to_llvm_ir_with};
/// let context = stratir_ir::Context::new();
/// stratir_llvm::register(&context);
/// let ir = stratir_ir::Ir::parse(&context, "free.mlir", "llvm.func @free(!llvm.ptr)")?;
/// let mut options = Options::default();
/// options.typed_pointers = true;
/// assert!(to_llvm_ir_with(&ir, &options)?.contains("declare void @free(i8*)"));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
pub fn to_llvm_ir_with(ir: &Ir, options: &Options) -> Result<String> {
    export(ir, options, true)
}

/// As [`to_llvm_ir`], but without debug information, or the module flag that states its version.
///
/// This is for handing to LLVM in the same process. That flag makes LLVM's parser verify the module, which costs
/// time, and treat a fault as fatal. Intrinsics that LLVM 22 changed are called in the way that all versions read.
#[doc(hidden)]
pub fn to_llvm_ir_without_flags(ir: &Ir) -> Result<String> {
    export(ir, &Options::default(), false)
}

fn export(ir: &Ir, options: &Options, states_debug_version: bool) -> Result<String> {
    let mut writer = Writer::new(ir);
    writer.table = metadata::Table::new(states_debug_version);
    writer.casts = options.typed_pointers.then(Default::default);
    writer.older_calls = !states_debug_version;
    writer.checked(ir.root(), Writer::header)?;
    let header_end = writer.out.len();
    writer.comdats()?;
    writer.subprograms()?;

    let (mut functions, mut constructors, mut destructors) = (Vec::new(), Vec::new(), Vec::new());
    for op in ir.body().ops(ir) {
        match Opcode::of(ir, op) {
            Some(Opcode::Func) => functions.push(Func::wrap(op)),
            Some(Opcode::Global) => writer.checked(op, |writer| writer.global(Global::wrap(op)))?,
            Some(Opcode::GlobalCtors) => constructors.push(op),
            Some(Opcode::GlobalDtors) => destructors.push(op),
            Some(Opcode::Alias) => writer.checked(op, |writer| writer.alias(Alias::wrap(op)))?,
            Some(Opcode::IFunc) => writer.checked(op, |writer| writer.ifunc(IFunc::wrap(op)))?,
            Some(Opcode::Comdat | Opcode::LinkerOptions | Opcode::ModuleFlags) => {}
            Some(Opcode::ComdatSelector) => return Err(op.error(ir, "must be inside a `llvm.comdat` to be exported")),
            Some(_) => return Err(op.error(ir, "must be inside a function to be exported")),
            None => return Err(foreign(op, ir)),
        }
    }
    writer.structors("ctors", &constructors);
    writer.structors("dtors", &destructors);
    for func in functions {
        writer.checked(*func, |writer| writer.function(func))?;
    }
    writer.checked(ir.root(), |writer| writer.named_metadata(states_debug_version))?;
    writer.resolve_labels()?;
    Ok(writer.finish(header_end))
}

fn foreign(op: Op, ir: &Ir) -> Diagnostic {
    op.error(ir, "is not in the LLVM dialect, so it cannot be exported").help(match op.name(ir) {
        "builtin.unrealized_conversion_cast" => "`--reconcile-unrealized-casts` removes casts once all else is lowered",
        "builtin.module" => "export each module by itself",
        _ => "lower it first; `--convert-to-llvm` handles most dialects",
    })
}
