//! Calls, and the two ends of a function, by the convention that LLVM gives the same signature.
//!
//! Each lane is an argument of its own. A result comes back in registers if it has at most three integer words and
//! two floats, and otherwise through memory that a hidden first argument points to.
//!
//! Two things differ from LLVM: it passes a vector in vector registers, and on x86-64 it returns a third and a fourth
//! float on the x87 stack. Such signatures work within a module, and a call that would leave it with one is refused.

use std::rc::Rc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AbiParam, ArgumentPurpose, InstBuilder, Signature};
use stratir_ir::{Attribute, Block, Op, Result, Type, Types, deeper};
use stratir_llvm::dialect as llvm;

use super::emit::{Lane, Lanes, STACK_ALIGNMENT};
use super::function::{Translator, typed};
use super::integer::Sign;
use super::layout::{self, Elements};
use super::program::{Target, is_definition};
use super::shape::{Scalar, Shape};
use super::{unsupported, variadic};

const INTEGER_RESULTS: u32 = 3;
const FLOAT_RESULTS: usize = 2;
/// The most floats that LLVM returns in registers, counting the x87 stack.
const LLVM_FLOAT_RESULTS: usize = 4;

/// What the body of a function needs to know of how it was called.
pub(super) struct Convention {
    /// The shape of the result.
    shape: Rc<Shape>,
    sign: Sign,
    /// The memory for a result that does not fit in registers.
    memory: Option<clif::Value>,
    pub variadic: Option<variadic::List>,
}

/// The attributes of a function's or a call's arguments, or of its result.
#[derive(Clone, Copy)]
struct Attributes([Option<Attribute>; 2]);

fn float_count(shape: &Shape) -> usize {
    shape.parts.iter().filter(|part| part.scalar.passed_in().is_float()).count()
}

fn fits_integer_registers(shape: &Shape) -> bool {
    let integers = shape.parts.iter().filter(|part| part.scalar.passed_in().is_int());
    integers.map(|part| part.scalar.width().div_ceil(64)).sum::<u32>() <= INTEGER_RESULTS
}

fn fits_registers(shape: &Shape) -> bool {
    fits_integer_registers(shape) && float_count(shape) <= FLOAT_RESULTS
}

/// C compilers count on a narrow integer being extended, and zeros do no harm where nothing is promised.
fn parameter(scalar: Scalar, sign: Sign) -> AbiParam {
    let parameter = AbiParam::new(scalar.passed_in());
    match (scalar, sign) {
        (Scalar::Integer(..=32), Sign::Signed) => parameter.sext(),
        (Scalar::Integer(..=16), Sign::Unsigned) => parameter.uext(),
        _ => parameter,
    }
}

impl Translator<'_, '_> {
    /// Sets the function's signature and defines its arguments.
    pub fn enter(&mut self, function: Op, entry: Block) -> Result<Convention> {
        let ir = self.ir;
        let ty = typed::<llvm::Func>(ir, function).ty(ir);
        let result = ty.returned(ir);
        self.check_passed(&entry.arguments(ir))?;
        let block = self.e.builder.current_block().expect("the entry block has been started");
        let mut signature = Signature::new(self.e.isa.default_call_conv());
        let mut convention = self.convention(result, self.attributes("res_attrs", function, None), &mut signature)?;
        let attributes = self.attributes("arg_attrs", function, None);
        let mut shapes = Vec::new();
        for (index, ty) in entry.argument_types(ir).into_iter().enumerate() {
            shapes.push(self.add_parameters(ty, attributes, index, &mut signature)?);
        }
        self.e.builder.func.signature = signature;
        self.e.builder.append_block_params_for_function_params(block);
        convention.variadic = ty.is_variadic.then(|| self.e.accept_variadic(block)).transpose()?;

        let mut parameters = self.e.builder.block_params(block).to_vec().into_iter();
        if !fits_registers(&convention.shape) {
            convention.memory = parameters.next();
        }
        for (argument, shape) in entry.arguments(ir).into_iter().zip(shapes) {
            let lanes = shape.parts.iter().zip(&mut parameters).map(|(part, it)| self.e.received(it, part.scalar));
            let lanes = lanes.collect();
            self.define(argument, lanes);
        }
        Ok(convention)
    }

    pub fn address_of(&mut self, name: stratir_ir::Name) -> Result<Lanes> {
        let (symbol, offset) = self.symbols.locate(name)?;
        let start = self.e.address(Target::Symbol(symbol));
        let address = if offset == 0 { start } else { self.e.ins().iadd_imm_s(start, offset) };
        Ok(Lanes::from_slice(&[Scalar::POINTER.of(address)]))
    }

    pub fn leave(&mut self, op: Op, convention: &Convention) {
        let mut lanes = if op.operand_count(self.ir) == 0 { Lanes::new() } else { self.operand(op, 0) };
        if let Some(memory) = convention.memory {
            self.e.store(&convention.shape, &std::mem::take(&mut lanes), memory);
        }
        self.release_frame();
        let results: Vec<_> = lanes.iter().map(|&lane| self.passed(lane, convention.sign)).collect();
        self.e.ins().return_(&results);
    }

    pub fn call(&mut self, call: llvm::Call) -> Result<Lanes> {
        let (ir, op) = (self.ir, *call);
        let callee = call.callee(ir).map(|name| self.symbols.find(name)).transpose()?;
        let operands = call.arguments(ir);
        self.check_passed(&operands)?;
        if matches!(call.tail_call_kind(ir), llvm::TailCallKind::MustTail) {
            return Err(unsupported("a call that must be a tail call"));
        }
        let result = (op.result_count(ir) > 0).then(|| op.result(ir, 0).ty(ir));

        let mut signature = Signature::new(self.e.isa.default_call_conv());
        let mut convention = self.convention(result, self.attributes("res_attrs", op, callee), &mut signature)?;
        if callee.is_some_and(|callee| !is_definition(ir, callee)) {
            if !matches!(call.cconv(ir), llvm::CConv::C) {
                return Err(unsupported("a call to an external function by another convention than C's"));
            }
            let types: Types = operands.iter().map(|operand| operand.ty(ir)).chain(result).collect();
            self.check_foreign(&types, &convention.shape)?;
        }
        if let Some(ty) = result.filter(|_| !fits_registers(&convention.shape)) {
            let layout = layout::of(ir, ty)?;
            convention.memory = Some(self.e.slot(layout.size, layout.alignment));
        }

        let fixed =
            call.var_callee_type(ir).and_then(|ty| ty.downcast::<llvm::Function>(ir)).map(|ty| ty.parameters.len());
        let attributes = self.attributes("arg_attrs", op, callee);
        let mut arguments = Vec::from_iter(convention.memory);
        let mut first_variadic = None;
        for (index, &operand) in operands.iter().enumerate() {
            first_variadic = first_variadic.or((fixed == Some(index)).then_some(arguments.len()));
            self.add_parameters(operand.ty(ir), attributes, index, &mut signature)?;
            let (mut lanes, sign) = (Lanes::from_slice(self.lanes(operand)), self.sign(attributes, index));
            if let Some(size) = self.copied_size(attributes, index)?.filter(|size| size % 8 != 0) {
                // Cranelift copies whole words, and the last of them may reach past the caller's memory.
                let padded = Scalar::POINTER.of(self.e.slot(size.next_multiple_of(8), STACK_ALIGNMENT));
                let size = self.e.constant(Scalar::WORD, size.into());
                lanes[0] = self.e.library("memcpy", &[padded, lanes[0], size], Scalar::POINTER);
            }
            arguments.extend(lanes.iter().map(|&lane| self.passed(lane, sign)));
        }

        let mut address = match callee {
            Some(callee) => self.e.address(Target::Symbol(callee)),
            None => self.lane(op, 0).value,
        };
        if fixed.is_some() {
            let first = first_variadic.unwrap_or(arguments.len());
            address = self.e.variadic_call(address, first, &mut signature, &mut arguments);
        }
        let signature = self.e.builder.import_signature(signature);
        let call = self.e.ins().call_indirect(signature, address, &arguments);

        if let Some(memory) = convention.memory {
            return Ok(self.e.load(&convention.shape, memory));
        }
        let results = self.e.builder.inst_results(call).to_vec();
        Ok(convention.shape.parts.iter().zip(results).map(|(part, it)| self.e.received(it, part.scalar)).collect())
    }

    /// Starts a signature with what its result needs.
    fn convention(
        &mut self,
        ty: Option<Type>,
        attributes: Attributes,
        signature: &mut Signature,
    ) -> Result<Convention> {
        let (shape, sign) = (ty.map(|ty| self.shape(ty)).transpose()?.unwrap_or_default(), self.sign(attributes, 0));
        if fits_registers(&shape) {
            signature.returns.extend(shape.parts.iter().map(|part| parameter(part.scalar, sign)));
        } else {
            signature.params.push(AbiParam::special(I64, ArgumentPurpose::StructReturn));
        }
        Ok(Convention { shape, sign, memory: None, variadic: None })
    }

    fn add_parameters(
        &mut self,
        ty: Type,
        attributes: Attributes,
        index: usize,
        signature: &mut Signature,
    ) -> Result<Rc<Shape>> {
        let (shape, sign) = (self.shape(ty)?, self.sign(attributes, index));
        let is_first = signature.params.is_empty() && signature.returns.is_empty();
        if let Some(size) = self.copied_size(attributes, index)? {
            let purpose = ArgumentPurpose::StructArgument(size.next_multiple_of(8) as u32);
            signature.params.push(AbiParam::special(I64, purpose));
        } else if is_first && self.attribute(attributes, index, "llvm.sret").is_some() {
            signature.params.push(AbiParam::special(I64, ArgumentPurpose::StructReturn));
        } else {
            signature.params.extend(shape.parts.iter().map(|part| parameter(part.scalar, sign)));
        }
        Ok(shape)
    }

    /// The size of the memory that a `byval` pointer stands for.
    fn copied_size(&self, attributes: Attributes, index: usize) -> Result<Option<u64>> {
        let ir = self.ir;
        let Some(ty) = self.attribute(attributes, index, "llvm.byval").and_then(|ty| ty.as_type(ir)) else {
            return Ok(None);
        };
        let stratir_llvm::dlti::Layout { size, alignment, .. } = layout::of(ir, ty)?;
        if !self.e.is_x86() || alignment > 8 || size > i32::MAX as u64 {
            return Err(unsupported(format_args!("a `byval` argument of type `{}`", ty.display(ir))));
        }
        Ok(Some(size))
    }

    fn attributes(&self, property: &str, op: Op, callee: Option<Op>) -> Attributes {
        Attributes([Some(op), callee].map(|op| op?.property(self.ir, property)))
    }

    fn attribute(&self, attributes: Attributes, index: usize, name: &str) -> Option<Attribute> {
        let ir = self.ir;
        attributes.0.iter().find_map(|&list| list?.as_array(ir)?.get(index)?.as_dictionary(ir)?.get(ir, name))
    }

    fn sign(&self, attributes: Attributes, index: usize) -> Sign {
        if self.attribute(attributes, index, "llvm.signext").is_some() { Sign::Signed } else { Sign::Unsigned }
    }

    fn passed(&mut self, lane: Lane, sign: Sign) -> clif::Value {
        let filled = self.e.filled(sign, lane);
        self.e.passed(lane.scalar.of(filled))
    }

    /// Refuses the signatures that code from another compiler would take in another way.
    fn check_foreign(&self, types: &[Type], result: &Shape) -> Result<()> {
        for &ty in types {
            if self.holds_vector(ty)? {
                return Err(unsupported("a call to an external function with a vector in its signature"));
            }
        }
        if fits_integer_registers(result) && (FLOAT_RESULTS + 1..=LLVM_FLOAT_RESULTS).contains(&float_count(result)) {
            return Err(unsupported("a call to an external function that returns three or four floats"));
        }
        Ok(())
    }

    fn holds_vector(&self, ty: Type) -> Result<bool> {
        let Some(elements) = Elements::of(self.ir, ty)? else { return Ok(false) };
        let mut found = ty.as_vector(self.ir).is_some();
        for index in 0..elements.count() {
            found = found || deeper(|| self.holds_vector(elements.at(index).0))?;
        }
        Ok(found)
    }
}
