//! The lowerings into the LLVM dialect, and what a dialect needs to add its own.
//!
//! A dialect joins `convert-to-llvm`, and with it `stratir run`, by listing a [`ToLlvm`] among its `extensions(…)`.

mod arith;
mod cf;
mod descriptor;
mod elementwise;
mod func;
mod index;
mod leftovers;
mod math;
mod memref;
mod threads;
mod types;
mod ub;
mod vector;

use stratir::prelude::*;
use stratir_ir::DenseElements;
use stratir_ir::builtin::Module;

pub use self::arith::ConvertArithToLlvm;
pub use self::cf::ConvertCfToLlvm;
pub use self::descriptor::{Descriptor, UnrankedDescriptor};
pub use self::elementwise::elementwise;
pub use self::func::{ConvertFuncToLlvm, LlvmRequestCWrappers};
pub use self::index::ConvertIndexToLlvm;
pub use self::leftovers::require_lowered;
pub use self::math::ConvertMathToLlvm;
pub use self::memref::{FinalizeMemRefToLlvm, RankedOperand};
pub use self::threads::ConvertScfParallelToThreads;
pub(crate) use self::types::pointer_into;
pub use self::ub::ConvertUbToLlvm;
pub use self::vector::ConvertVectorToLlvm;
use crate::dialect as llvm;

/// The choices that all lowerings of one program must share.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LlvmOptions {
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
    /// Whether memrefs of static shape are passed as one pointer, and not as the fields of a descriptor.
    pub bare_pointers: bool,
}

impl LlvmOptions {
    /// The default options, but for the width of `index`.
    pub(crate) fn with_index_bitwidth(index_bitwidth: u32) -> Self {
        Self { index_bitwidth, ..Self::default() }
    }

    /// A conversion with no patterns yet, whose type converter takes the builtin types to those of LLVM.
    pub fn conversion(self) -> Conversion {
        let mut conversion = Conversion::new();
        conversion.types = types::converter(self);
        conversion
    }

    /// Converts what is inside `op` with the patterns that `populate` adds. This is all that most lowering passes do.
    pub fn lower(mut self, op: Op, ir: &mut Ir, populate: impl FnOnce(&mut Conversion, Self)) -> Result<()> {
        if self.index_bitwidth == 0 {
            self.index_bitwidth = crate::dlti::DataLayout::at(ir, op).index_width();
        }
        if self.index_bitwidth > Type::MAX_INTEGER_WIDTH {
            return Err(Diagnostic::error(format!("`index-bitwidth` is at most {}", Type::MAX_INTEGER_WIDTH)));
        }
        let mut conversion = self.conversion();
        populate(&mut conversion, self);
        conversion.apply(ir, op)
    }
}

/// One dialect's part in `convert-to-llvm`.
pub struct ToLlvm {
    dialect: &'static str,
    populate: fn(&mut Conversion, LlvmOptions),
}

impl ToLlvm {
    /// `populate` adds the patterns and type rules that lower the dialect of that name.
    pub const fn new(dialect: &'static str, populate: fn(&mut Conversion, LlvmOptions)) -> Self {
        Self { dialect, populate }
    }

    fn all(context: &Context) -> impl Iterator<Item = &'static Self> {
        context.extensions()
    }
}

/// Lowers every dialect that has a lowering to the LLVM dialect, all in one conversion.
#[pass("convert-to-llvm", produces("llvm"))]
#[non_exhaustive]
pub struct ConvertToLlvm {
    /// The dialects to lower; all if none is given.
    pub filter_dialects: Vec<String>,
    /// Whether a pattern's changes may be undone. None ever is, which satisfies either value.
    #[default(true)]
    pub allow_pattern_rollback: bool,
}

impl Pass for ConvertToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let known = self.also_consumes(ir);
        if let Some(unknown) = self.filter_dialects.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(
                Diagnostic::error(format!("`convert-to-llvm` has no lowering for `{unknown}`")).suggest(unknown, known)
            );
        }
        let is_wanted = |part: &&ToLlvm| {
            self.filter_dialects.is_empty() || self.filter_dialects.iter().any(|name| name == part.dialect)
        };
        let parts: Vec<_> = ToLlvm::all(ir).filter(is_wanted).collect();
        LlvmOptions::default()
            .lower(op, ir, |conversion, options| parts.iter().for_each(|part| (part.populate)(conversion, options)))
    }

    fn also_consumes(&self, context: &Context) -> Vec<&'static str> {
        ToLlvm::all(context).map(|part| part.dialect).collect()
    }
}

/// Holds the lowerings of the built-in dialects, which cannot list them: those know nothing of LLVM.
#[dialect(
    "llvm-lowerings",
    passes(
        ConvertToLlvm,
        FinalizeMemRefToLlvm,
        ConvertArithToLlvm,
        ConvertUbToLlvm,
        ConvertCfToLlvm,
        ConvertFuncToLlvm,
        LlvmRequestCWrappers,
        ConvertIndexToLlvm,
        ConvertMathToLlvm,
        ConvertVectorToLlvm,
        ConvertScfParallelToThreads,
    ),
    extensions(
        ToLlvm::new("arith", arith::populate),
        ToLlvm::new("ub", ub::populate),
        ToLlvm::new("index", index::populate),
        ToLlvm::new("math", math::populate),
        ToLlvm::new("vector", vector::populate),
        ToLlvm::new("cf", cf::populate),
        ToLlvm::new("func", func::populate),
        ToLlvm::new("memref", memref::populate),
    )
)]
pub(crate) struct Lowerings;

/// The integer type that `index` becomes.
pub fn index_type(rewriter: &mut Rewriter) -> Type {
    rewriter.convert_type(Type::INDEX).unwrap_or(Type::I64)
}

/// Calls the C function `name`, which is declared at the start of the module unless it is there already.
///
/// Gives the call, whose result is of type `result` if there is one. A symbol of that name with another type
/// ends the conversion with an error.
pub fn call_external(
    rewriter: &mut Rewriter,
    name: &str,
    result: Option<Type>,
    arguments: &[Value],
) -> Option<llvm::Call> {
    let inputs: Types = arguments.iter().map(|argument| argument.ty(rewriter)).collect();
    let name = declare_external(rewriter, name, result, &inputs)?;
    Some(llvm::Call::named(rewriter, name, result, arguments))
}

/// Declares the C function `name` as [`call_external`] does, without calling it.
pub fn declare_external(rewriter: &mut Rewriter, name: &str, result: Option<Type>, inputs: &[Type]) -> Option<Name> {
    let (name, ty) = (Name::new(rewriter, name), llvm::Function::of(rewriter, result, inputs));
    let block = rewriter.cursor().point.block(rewriter);
    let from = block
        .first_op(rewriter)
        .filter(|_| block.parent(rewriter).is::<Module>(rewriter))
        .unwrap_or(block.parent(rewriter));
    let found = rewriter.find_or_add_symbol(from, name, |rewriter| llvm::Func::create(rewriter, name, ty))?;
    let declared = match found.cast::<llvm::Func>(rewriter) {
        Some(func) => Some(func.function_type(rewriter)),
        None => func::lowered_type(found, rewriter),
    };
    if declared != Some(ty) {
        let message = format!("the lowering needs @{} to be a `{}`", name.as_str(rewriter), ty.display(rewriter));
        let error = Diagnostic::error(message).note(found.location(rewriter), "the name is taken by this");
        return rewriter.fail(error.at(rewriter, rewriter.location()));
    }
    Some(name)
}

/// The address of `text` as a C string, in a new global beside the function of `op` with a name like `stem`.
pub fn c_string(rewriter: &mut Rewriter, op: Op, stem: &str, text: Name) -> Option<Value> {
    let text = [text.as_bytes(rewriter), b"\0"].concat();
    let (array, name) = (llvm::Array::of(rewriter, text.len() as u64, Type::I8), rewriter.unique_symbol_name(op, stem));
    let bytes = TensorType::new(&[text.len() as i64], Type::I8).intern(rewriter);
    let bytes = DenseElements::from_bytes(rewriter, bytes, text.as_slice().into()).ok()?.intern(rewriter);
    rewriter.find_or_add_symbol(op, name, |rewriter| {
        let global = llvm::Global::create(rewriter, array, name, llvm::Linkage::Private);
        global.set_constant(rewriter, true);
        global.set_value(rewriter, Some(bytes));
        global
    })?;
    let global = llvm::AddressOf::build(rewriter, llvm::Pointer::ty(rewriter), name);
    Some(llvm::Gep::offset(rewriter, array, global, 0))
}
