//! Functions, calls and returns.

mod convention;
mod wrappers;

use stratir::prelude::*;
use stratir_dialects::func;
use stratir_ir::builtin::Module;
use stratir_ir::interfaces::{self, Function};

use self::convention::{Convention, Signature};
use super::LlvmOptions;
use crate::dialect as llvm;

const EMIT_C_INTERFACE: &str = "llvm.emit_c_interface";

/// The argument attributes whose value is a type, which must be converted too.
const TYPED_ATTRIBUTES: [&str; 5] = ["llvm.byval", "llvm.byref", "llvm.sret", "llvm.inalloca", "llvm.preallocated"];

/// Lowers the `func` dialect to the LLVM dialect.
///
/// A memref argument becomes the fields of its descriptor, and several results become one struct. A function
/// with the attribute `llvm.emit_c_interface` also gets a form named `_mlir_ciface_…`, which takes a pointer to
/// each descriptor.
#[pass("convert-func-to-llvm", on = Module, consumes("func"), produces("llvm"))]
#[non_exhaustive]
pub struct ConvertFuncToLlvm {
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
    /// Whether memrefs, which must be static then, are passed as one pointer.
    pub use_bare_ptr_memref_call_conv: bool,
}

impl Pass for ConvertFuncToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions { index_bitwidth: self.index_bitwidth, bare_pointers: self.use_bare_ptr_memref_call_conv }
            .lower(op, ir, populate)
    }
}

/// Gives every function the attribute `llvm.emit_c_interface`.
#[pass("llvm-request-c-wrappers", on = func::Func)]
#[non_exhaustive]
pub struct LlvmRequestCWrappers {}

impl Pass for LlvmRequestCWrappers {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        op.set_attribute(ir, EMIT_C_INTERFACE, Attribute::UNIT);
        Ok(())
    }
}

pub(super) fn populate(conversion: &mut Conversion, options: LlvmOptions) {
    conversion.patterns.add(move |op, rewriter| lower_func(op, rewriter, options));
    conversion.patterns.add(move |op, rewriter| lower_return(op, rewriter, options));
    for call in [func::Call::definition(), func::CallIndirect::definition()] {
        conversion.patterns.add_for(call, move |op, rewriter| lower_call(op, rewriter, options));
    }
    conversion.patterns.add(lower_constant);
}

fn is_variadic(func: Op, ir: &Ir) -> bool {
    func.attribute(ir, "func.varargs") == Some(Attribute::TRUE)
}

/// The type that a `func.func` without memref arguments will have once it is lowered.
pub(super) fn lowered_type(op: Op, rewriter: &mut Rewriter) -> Option<Type> {
    let types = op.cast::<func::Func>(rewriter)?.signature(rewriter);
    let signature = Convention::of(Some(op), rewriter, LlvmOptions::default()).signature(rewriter, &types)?;
    Some(signature.function_type(rewriter, is_variadic(op, rewriter)))
}

fn lower_func(op: func::Func, rewriter: &mut Rewriter, options: LlvmOptions) -> Rewrite {
    let (original, convention) = (op.signature(rewriter), Convention::of(Some(*op), rewriter, options));
    let (lowered, variadic) = (convention.signature(rewriter, &original)?, is_variadic(*op, rewriter));
    let wants_wrapper = op.attribute(rewriter, EMIT_C_INTERFACE).is_some() && !convention.is_bare();
    if wants_wrapper && variadic {
        return rewriter.fail(op.error(rewriter, "is variadic, so it cannot have a C interface"));
    }
    let header = header(op, rewriter)?;
    let mut state = header.clone();
    state.set_property(
        llvm::Func::FUNCTION_TYPE,
        Attribute::of_type(rewriter, lowered.function_type(rewriter, variadic)),
    );
    state.set_property(llvm::Func::ARG_ATTRS, argument_attributes(op, &lowered, rewriter));
    state.set_property(llvm::Func::NO_INLINE, op.no_inline(rewriter).then_some(Attribute::UNIT));
    if let Some(linkage) = op.attribute(rewriter, "llvm.linkage") {
        state.set_property(llvm::Func::LINKAGE, linkage);
    }
    if op.attribute(rewriter, "llvm.readnone").is_some() {
        state.set_property(llvm::Func::MEMORY_EFFECTS, llvm::MemoryAccess::NONE.intern(rewriter));
    }

    let new: llvm::Func = rewriter.insert(&state).cast(rewriter)?;
    new.swap_regions(rewriter, *op);
    let blocks: Vec<_> = new.body(rewriter).blocks(rewriter).collect();
    if let Some((&entry, rest)) = blocks.split_first() {
        rewriter.retype_block(entry, &lowered.inputs)?;
        if convention.is_bare() {
            describe_bare_arguments(entry, &original.inputs, convention, rewriter)?;
        }
        // The other blocks are converted with the branches that lead to them, if any do.
        for &block in rest {
            if block.uses(rewriter).next().is_none() {
                rewriter.convert_block(block);
            }
        }
    }
    if wants_wrapper {
        wrappers::wrap(rewriter, new, &original, &lowered, convention, header)?;
    }
    rewriter.erase(op)
}

/// Makes one descriptor for each bare pointer that is used, for its lowered and unlowered users to share.
fn describe_bare_arguments(
    entry: Block,
    originals: &[Type],
    convention: Convention,
    rewriter: &mut Rewriter,
) -> Rewrite {
    for (pointer, &original) in entry.arguments(rewriter).into_iter().zip(originals) {
        // Retyping the block has left a cast back to the old type as the only user.
        let cast = pointer.users(rewriter).next().filter(|_| original.is_memref(rewriter));
        if let Some(cast) = cast {
            let start = InsertionPoint::start(rewriter, entry);
            let descriptor = rewriter.at(start, |rewriter| convention.received(rewriter, original, pointer))?;
            rewriter.replace_value(cast.result(rewriter, 0), &[descriptor]);
        }
    }
    Some(())
}

/// What the lowered function and its C wrapper have in common.
fn header(op: func::Func, rewriter: &mut Rewriter) -> Option<OpState> {
    if op
        .attribute(rewriter, "llvm.linkage")
        .is_some_and(|linkage| linkage.downcast::<llvm::Linkage>(rewriter).is_none())
    {
        return rewriter.fail(op.error(rewriter, "needs `llvm.linkage` to be a `#llvm.linkage<…>`"));
    }
    let mut state = OpState::new(llvm::Func::definition(), op.location(rewriter));
    let is_kept = |name: &str| match name {
        "res_attrs" => op.signature(rewriter).results.len() == 1,
        _ => !["llvm.linkage", "func.varargs", "llvm.readnone", "function_type", "no_inline"].contains(&name),
    };
    let discardable = op.attributes(rewriter).entries().iter().map(|(name, value)| (name.as_str(rewriter), *value));
    for (name, value) in op.properties(rewriter).chain(discardable).filter(|(name, _)| is_kept(name)) {
        state.set(rewriter, name, value);
    }
    Some(state)
}

/// An argument that is taken apart loses its attributes, which would not be true of all its parts.
fn argument_attributes(op: func::Func, lowered: &Signature, rewriter: &mut Rewriter) -> Option<Attribute> {
    let mut all = Vec::new();
    for (mut attributes, parts) in op.arg_attrs(rewriter)?.into_iter().zip(&lowered.inputs) {
        for name in TYPED_ATTRIBUTES {
            if let Some(ty) = attributes.get(rewriter, name).and_then(|value| value.as_type(rewriter)) {
                let converted = rewriter.convert_type(ty).unwrap_or(ty);
                attributes.set(rewriter, name, Attribute::of_type(rewriter, converted));
            }
        }
        attributes.retain(|_, _| parts.len() == 1);
        all.extend(std::iter::repeat_n(attributes.intern(rewriter), parts.len()));
    }
    Some(Attribute::array(rewriter, all))
}

fn lower_return(op: func::Return, rewriter: &mut Rewriter, options: LlvmOptions) -> Rewrite {
    let function = op.parent(rewriter).filter(|parent| parent.is::<llvm::Func>(rewriter));
    let (convention, types) = (Convention::of(function, rewriter, options), op.operand_types(rewriter));
    let packed = convention.packed(rewriter, &types)?;
    let fits_its_function = function.is_some() || *types == *packed.as_slice();
    rewriter.require(fits_its_function, "its function has not been lowered, and has results of other types")?;
    let converted = rewriter.converted_all(&op.operands(rewriter))?;
    let values = types
        .into_iter()
        .zip(converted)
        .map(|(ty, value)| convention.returned(rewriter, ty, value))
        .collect::<Option<Values>>()?;
    let result = packed.map(|ty| match *values {
        [only] => only,
        _ => (0..).zip(values).fold(llvm::Poison::build(rewriter, ty), |all, (index, value)| {
            llvm::InsertValue::at(rewriter, all, value, &[index])
        }),
    });
    llvm::Return::create(rewriter, result).set_attributes(rewriter, op.attributes(rewriter).clone());
    rewriter.erase(op)
}

fn lower_call(op: Op, rewriter: &mut Rewriter, options: LlvmOptions) -> Rewrite {
    let name = op.cast::<func::Call>(rewriter).map(|call| call.callee(rewriter));
    let callee = name.and_then(|name| rewriter.find_symbol(op, name));
    let convention = Convention::of(callee, rewriter, options);
    let originals = op.interface::<dyn interfaces::Call>(rewriter)?.arguments(rewriter);
    let types = FunctionType {
        inputs: originals.iter().map(|value| value.ty(rewriter)).collect(),
        results: op.result_types(rewriter),
    };
    let (signature, converted) =
        (convention.signature(rewriter, &types)?, rewriter.converted_all(&op.operands(rewriter))?);

    let (pointer, converted) = converted.split_at(converted.len() - originals.len());
    let mut operands = Values::from_slice(pointer);
    types
        .inputs
        .iter()
        .zip(converted)
        .for_each(|(&ty, &value)| operands.extend(convention.argument(rewriter, ty, value)));
    let call = llvm::Call::create(rewriter, signature.result, &operands, &[]);
    call.set_callee(rewriter, name);
    call.set_no_inline(rewriter, op.property(rewriter, "no_inline").is_some());
    if callee.is_some_and(|callee| {
        is_variadic(callee, rewriter) || callee.cast::<llvm::Func>(rewriter).is_some_and(|f| f.ty(rewriter).is_variadic)
    }) {
        call.set_var_callee_type(rewriter, Some(signature.function_type(rewriter, true)));
    }
    for (name, value) in op.attributes(rewriter).entries().to_vec() {
        let context = rewriter.context().clone();
        call.set_attribute(rewriter, name.as_str(&context), value);
    }

    let values: Values = match (call.result(rewriter), types.results.len() as i64) {
        (Some(all), count @ 2..) => (0..count).map(|index| llvm::ExtractValue::at(rewriter, all, &[index])).collect(),
        (result, _) => result.into_iter().collect(),
    };
    let results = types
        .results
        .into_iter()
        .zip(values)
        .map(|(ty, value)| convention.received(rewriter, ty, value))
        .collect::<Option<Values>>()?;
    rewriter.replace(op, results)
}

fn lower_constant(op: func::Constant, rewriter: &mut Rewriter) -> Rewrite {
    let address = llvm::AddressOf::create(rewriter, llvm::Pointer::ty(rewriter), op.value(rewriter));
    address.set_attributes(rewriter, op.attributes(rewriter).clone());
    rewriter.replace_with(op, address)
}
