//! Functions, calls and returns.

use stratir::prelude::*;
use stratir_dialects::func::{Call, Func, Return};
use stratir_ir::interfaces::Function;

use super::super::facts::{is_tensor, tensor_operands};
use super::super::functions::{LAYOUT, WRITABLE, argument_attribute, returns};
use super::super::{cast_or_copy, dynamic_buffer, identity_buffer};
use super::blocks;
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts, LayoutChoice, ToBuffer};

/// The signature that `function` has on buffers.
fn signature(b: &Bufferizer, function: Func) -> FunctionType {
    let convert = |ty: Type| match b.options().function_boundary_type_conversion {
        _ if !ty.is_tensor(b) => ty,
        LayoutChoice::Identity => identity_buffer(b, ty, b.encoded_memory_space(ty)),
        _ => dynamic_buffer(b, ty, b.encoded_memory_space(ty)),
    };
    let mut signature = function.signature(b);
    signature.results.iter_mut().for_each(|ty| *ty = convert(*ty));
    for (index, ty) in signature.inputs.iter_mut().enumerate().filter(|(_, ty)| ty.is_tensor(b)) {
        *ty = convert(*ty);
        if let (Some(buffer), layout @ Some(_)) = (ty.as_memref(b), argument_attribute(b, *function, index, LAYOUT)) {
            *ty = MemRefType { layout, ..buffer.clone() }.intern(b);
        }
    }
    signature
}

impl Bufferizable for Func {
    fn is_writable(&self, facts: &Facts, value: Value) -> bool {
        let declared = argument_attribute(facts, **self, value.index(facts), WRITABLE);
        !value.block(facts).is_entry(facts) || declared.and_then(Attribute::as_bool).unwrap_or(true)
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        if !value.block(b).is_entry(b) {
            return blocks::argument_type(b, value);
        }
        // All at once, or a function of many weights would cost the square of their number.
        let inputs = signature(b, *self).inputs;
        value.block(b).arguments(b).into_iter().zip(&inputs).for_each(|(argument, &ty)| b.foresee(argument, ty));
        Ok(inputs[value.index(b)])
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let signature = signature(b, *self);
        blocks::convert(b, self.body(b))?;
        for end in returns(b, *self) {
            b.start_on(end);
            for index in tensor_operands(b, end).map(|operand| operand.index).collect::<Vec<_>>() {
                let buffer = ToBuffer::build(b, signature.results[index], end.operand(b, index));
                end.set_operand(b, index, buffer);
            }
        }
        self.set_signature(b.ir_mut(), signature);
        Ok(())
    }
}

impl Bufferizable for Return {
    // Callers with no summary take each result for a writable buffer that no other result overlaps. So it is, if the
    // function could write to it on the way out.
    fn writes(&self, facts: &Facts, _: usize) -> bool {
        facts.known.is_analysing && self.parent(facts).is_some_and(|parent| facts.known.recursive.contains(&parent))
    }

    // The function converts its returns, along with its signature.
    fn bufferize(&self, _: &mut Bufferizer) -> Result<()> {
        Ok(())
    }
}

fn callee_signature(b: &mut Bufferizer, call: Call) -> Result<FunctionType> {
    let callee = b.find_symbol(*call, call.callee(b)).and_then(|callee| callee.cast::<Func>(b));
    Ok(signature(b, callee.ok_or_else(|| call.error(b, "does not call a `func.func`"))?))
}

impl Bufferizable for Call {
    fn reads(&self, facts: &Facts, operand: usize) -> bool {
        facts.summary(**self).is_none_or(|summary| summary.parameters[operand].is_read)
    }

    fn writes(&self, facts: &Facts, operand: usize) -> bool {
        facts.summary(**self).is_none_or(|summary| summary.parameters[operand].is_written)
    }

    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        let results = Op::results(**self, facts);
        let Some(summary) = facts.summary(**self) else {
            let tensors = results.into_iter().filter(|&result| is_tensor(facts, result));
            return tensors.map(|result| Alias::part(result).maybe()).collect();
        };
        let alias = |&(index, is_same): &(usize, bool)| {
            if is_same { Alias::same(results[index]) } else { Alias::part(results[index]).maybe() }
        };
        summary.parameters[operand].results.iter().map(alias).collect()
    }

    fn is_writable(&self, facts: &Facts, value: Value) -> bool {
        facts.summary(**self).is_none_or(|summary| !summary.read_only_results.contains(&value.index(facts)))
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        Ok(callee_signature(b, *self)?.results[value.index(b)])
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (signature, alignment) = (callee_signature(b, *self)?, b.options().buffer_alignment);
        let mut state = self.state(b);
        for (index, (operand, &ty)) in state.operands.iter_mut().zip(&signature.inputs).enumerate() {
            let buffer = b.buffer(*operand)?;
            *operand = cast_or_copy(b, buffer, ty, alignment).ok_or_else(|| {
                let (have, want) = (buffer.ty(b).display(b), ty.display(b));
                self.error(b, format_args!("has a `{have}` for argument #{index}, which takes a `{want}`"))
            })?;
        }
        state.result_types = signature.results;
        let results = b.insert(&state).results(b);
        b.replace(*self, &results)
    }
}
