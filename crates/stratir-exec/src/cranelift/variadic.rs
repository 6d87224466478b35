//! Variadic functions, of which Cranelift knows nothing: calling them, and on x86-64 being one.
//!
//! A definition takes every argument register as a parameter and saves them all, as the System V ABI's `va_list`
//! wants. That list is `{ i32 integer_offset, i32 float_offset, ptr stack_arguments, ptr saved_registers }`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I64, I64X2, I128};
use cranelift_codegen::ir::{self as clif, AbiParam, ArgumentPurpose, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::CallConv;
use stratir_ir::Result;

use super::emit::{Emitter, Lane, Lanes, STACK_ALIGNMENT};
use super::program::Target;
use super::shape::{Scalar, Shape};
use super::unsupported;

/// On x86-64 a variadic function wants an upper bound on its float arguments in `al`, which Cranelift does not set.
/// Calls go through this code, with the real callee in the idle upper half of the first float register.
pub(super) const THUNK: &[u8] = &[
    0x44, 0x0F, 0x12, 0xF8, // movhlps xmm15, xmm0
    0x66, 0x4D, 0x0F, 0x7E, 0xFB, // movq r11, xmm15
    0xB0, 0x08, // mov al, 8
    0x41, 0xFF, 0xE3, // jmp r11
];

/// The argument registers of one kind, as they lie in the save area.
struct Bank {
    register: clif::Type,
    start: u64,
    count: u64,
    /// Where a `va_list` keeps the offset of the next one.
    cursor: u64,
}

const BANKS: [Bank; 2] =
    [Bank { register: I64, start: 0, count: 6, cursor: 0 }, Bank { register: I64X2, start: 48, count: 8, cursor: 4 }];
const SAVE_AREA: u64 = 176;
const STACK_ARGUMENTS: u64 = 8;
const SAVED_REGISTERS: u64 = 16;
const LIST_SIZE: u64 = 24;

impl Bank {
    fn offset(&self, index: u64) -> u64 {
        self.start + index * u64::from(self.register.bytes())
    }
}

/// What `va_start` writes: the four fields of a new list.
#[derive(Clone, Copy)]
pub(super) struct List([Lane; 4]);

impl Emitter<'_> {
    /// Changes a call whose variadic arguments begin at `first` to suit the target, and gives the address to call.
    pub fn variadic_call(
        &mut self,
        callee: clif::Value,
        first: usize,
        signature: &mut Signature,
        arguments: &mut Vec<clif::Value>,
    ) -> clif::Value {
        if self.is_x86() {
            let first_float = signature.params.iter().position(|it| it.value_type.is_float());
            let index = first_float.unwrap_or_else(|| {
                signature.params.push(AbiParam::new(I64));
                arguments.push(callee);
                arguments.len() - 1
            });
            let low = self.word(arguments[index]);
            let both = self.ins().scalar_to_vector(I64X2, low);
            (signature.params[index], arguments[index]) =
                (AbiParam::new(I64X2), self.ins().insertlane(both, callee, 1));
            return self.address(Target::VariadicThunk);
        }
        if signature.call_conv == CallConv::AppleAarch64 {
            // Each variadic argument takes a word of the stack, which is where integers go once registers run out.
            signature.params.truncate(first);
            let in_registers = signature.params.iter().filter(|it| it.purpose == ArgumentPurpose::Normal);
            let used = in_registers.filter(|it| it.value_type.is_int()).count();
            let padding = vec![self.constant(Scalar::WORD, 0).value; 8usize.saturating_sub(used)];
            for argument in padding.into_iter().chain(arguments.split_off(first)) {
                arguments.push(self.word(argument));
                signature.params.push(AbiParam::new(I64));
            }
        }
        callee
    }

    fn word(&mut self, value: clif::Value) -> clif::Value {
        let scalar = match self.builder.func.dfg.value_type(value) {
            F32 => Scalar::F32,
            F64 => Scalar::F64,
            integer => Scalar::Integer(integer.bits() as u8),
        };
        let bits = self.bits(scalar.of(value));
        self.resize(bits, Scalar::WORD).value
    }

    /// Adds the registers that the fixed parameters leave to the function's signature, and saves them. It must come
    /// before any instruction of the entry block.
    pub fn accept_variadic(&mut self, entry: clif::Block) -> Result<List> {
        let fixed = &self.builder.func.signature.params;
        if !self.is_x86() {
            return Err(unsupported("the body of a variadic function for this processor"));
        } else if fixed.iter().any(|parameter| parameter.value_type == I128) {
            return Err(unsupported("the body of a variadic function with a parameter of more than 64 bits"));
        }
        let (mut used, mut stack) = ([0, 0], 0);
        for parameter in fixed {
            let bank = usize::from(parameter.value_type.is_float());
            match parameter.purpose {
                ArgumentPurpose::StructArgument(size) => stack += u64::from(size),
                _ if used[bank] == BANKS[bank].count => stack += 8,
                _ => used[bank] += 1,
            }
        }
        let mut spare = Vec::new();
        for (bank, used) in BANKS.iter().zip(used) {
            for index in used..bank.count {
                self.builder.func.signature.params.push(AbiParam::new(bank.register));
                spare.push((self.builder.append_block_param(entry, bank.register), bank.offset(index)));
            }
        }
        let saved = self.slot(SAVE_AREA, STACK_ALIGNMENT);
        for (register, offset) in spare {
            self.ins().store(MemFlagsData::trusted(), register, saved, offset as i32);
        }
        // The caller's frame pointer and the return address lie between ours and the arguments.
        let frame = self.ins().get_frame_pointer(I64);
        let stack = self.offset(frame, 16 + stack);
        let [integers, floats] = [0, 1].map(|bank| self.constant(Scalar::INT, BANKS[bank].offset(used[bank]).into()));
        Ok(List([integers, floats, Scalar::POINTER.of(stack), Scalar::POINTER.of(saved)]))
    }

    pub fn start_list(&mut self, list: clif::Value, fields: List) {
        for (lane, offset) in
            fields.0.into_iter().zip([BANKS[0].cursor, BANKS[1].cursor, STACK_ARGUMENTS, SAVED_REGISTERS])
        {
            self.set_field(list, offset, lane);
        }
    }

    pub fn copy_list(&mut self, to: clif::Value, from: clif::Value) -> Result<()> {
        if !self.is_x86() {
            return Err(unsupported("a list of variadic arguments for this processor"));
        }
        self.copy(to, from, LIST_SIZE);
        Ok(())
    }

    pub fn next_argument(&mut self, list: clif::Value, shape: &Shape) -> Result<Lanes> {
        let bank = match shape.parts[..] {
            [part] if part.scalar.width() <= 64 && self.is_x86() => {
                &BANKS[usize::from(part.scalar.passed_in().is_float())]
            }
            _ => return Err(unsupported("a variadic argument of this type")),
        };
        let cursor = self.field(list, bank.cursor, Scalar::INT);
        let [stack, saved] = [STACK_ARGUMENTS, SAVED_REGISTERS].map(|offset| self.field(list, offset, Scalar::POINTER));
        let is_saved = self.compare_with(IntCC::UnsignedLessThan, cursor, bank.offset(bank.count).into());

        let [next_cursor, next_stack] = [(cursor, bank.register.bytes()), (stack, 8)].map(|(position, step)| {
            let step = self.constant(position.scalar, step.into());
            self.add(position, step)
        });
        let (next_cursor, next_stack) =
            (self.select(is_saved, next_cursor, cursor), self.select(is_saved, stack, next_stack));
        self.set_field(list, bank.cursor, next_cursor);
        self.set_field(list, STACK_ARGUMENTS, next_stack);

        let cursor = self.resize(cursor, Scalar::WORD);
        let register = self.add(saved, cursor);
        let address = self.select(is_saved, register, stack);
        Ok(self.load(shape, address.value))
    }

    fn field(&mut self, list: clif::Value, offset: u64, scalar: Scalar) -> Lane {
        scalar.of(self.ins().load(scalar.register(), MemFlagsData::new(), list, offset as i32))
    }

    fn set_field(&mut self, list: clif::Value, offset: u64, lane: Lane) {
        self.ins().store(MemFlagsData::new(), lane.value, list, offset as i32);
    }
}
