//! Making Cranelift instructions from typed lanes: constants, addresses, library calls and moving bits about.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, I16, I32, I64, I128};
use cranelift_codegen::ir::{
    self as clif, AbiParam, ExternalName, GlobalValueData, InstBuilder, InstructionData, MemFlagsData, Opcode,
    Signature, StackSlotData, StackSlotKind, UserExternalName,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder};
use smallvec::SmallVec;

use super::program::Target;
use super::shape::{Part, Scalar, Shape};

/// The alignment of the stack pointer, and so the most that Cranelift gives a slot.
pub(super) const STACK_ALIGNMENT: u64 = 16;

/// One scalar of a value. The bits of its register above its width are always zero.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub value: clif::Value,
    pub scalar: Scalar,
}

pub(super) type Lanes = SmallVec<[Lane; 2]>;

/// What an elementwise op does to one lane of each operand, given the scalar of its result.
pub(super) type Rule = fn(&mut Emitter, &[Lane], Scalar) -> Lane;

/// A function under construction.
pub(super) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    pub isa: &'a dyn TargetIsa,
    /// What the function refers to. Its Cranelift names are indices into this.
    pub targets: Vec<Target>,
}

impl<'a> Emitter<'a> {
    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    pub fn is_x86(&self) -> bool {
        self.isa.name() == "x64"
    }

    /// The lane with these bits, less those that do not fit.
    pub fn constant(&mut self, scalar: Scalar, bits: u128) -> Lane {
        let bits = bits & scalar.mask();
        match scalar {
            Scalar::F32 => scalar.of(self.ins().f32const(Ieee32::with_bits(bits as u32))),
            Scalar::F64 => scalar.of(self.ins().f64const(Ieee64::with_bits(bits as u64))),
            _ if scalar.register() == I128 => {
                let [low, high] = [bits, bits >> 64].map(|half| self.ins().iconst(I64, half as i64));
                scalar.of(self.ins().iconcat(low, high))
            }
            _ => scalar.of(self.ins().iconst(scalar.register(), bits as i64)),
        }
    }

    /// The bits of an integer lane that is a constant of up to 64 bits.
    pub fn known(&self, lane: Lane) -> Option<u64> {
        let graph = &self.builder.func.dfg;
        match graph.insts[graph.value_def(lane.value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits() as u64),
            _ => None,
        }
    }

    pub fn zeros(&mut self, shape: &Shape) -> Lanes {
        let mut last: Option<Lane> = None;
        let mut zero = |scalar| {
            let same = last.filter(|lane| lane.scalar == scalar);
            *last.insert(same.unwrap_or_else(|| self.constant(scalar, 0)))
        };
        shape.parts.iter().map(|part| zero(part.scalar)).collect()
    }

    pub fn select(&mut self, condition: Lane, yes: Lane, no: Lane) -> Lane {
        match self.known(condition) {
            Some(0) => no,
            Some(_) => yes,
            None if yes.value == no.value => yes,
            // Cranelift's optimiser would turn some of these into a 128-bit `smax` or its like, which it cannot lower.
            None if yes.scalar.register() == I128 => {
                let ((yes_low, yes_high), (no_low, no_high)) =
                    (self.ins().isplit(yes.value), self.ins().isplit(no.value));
                let low = self.ins().select(condition.value, yes_low, no_low);
                let high = self.ins().select(condition.value, yes_high, no_high);
                yes.scalar.of(self.ins().iconcat(low, high))
            }
            None => yes.scalar.of(self.ins().select(condition.value, yes.value, no.value)),
        }
    }

    /// The same bits as another scalar of the same width.
    pub fn reinterpret(&mut self, lane: Lane, to: Scalar) -> Lane {
        if lane.scalar.register() == to.register() {
            return to.of(lane.value);
        }
        to.of(self.ins().bitcast(to.register(), MemFlagsData::new(), lane.value))
    }

    pub fn bits(&mut self, lane: Lane) -> Lane {
        self.reinterpret(lane, lane.scalar.as_integer())
    }

    /// Cuts the bits of `lanes`, which lie at `from`, into the parts `to`. Both ascend, and gaps read as zeros.
    pub fn repack(&mut self, lanes: &[Lane], from: &[Part], to: &[Part]) -> Lanes {
        let mut first = 0;
        let mut gather = |part: &Part| {
            first += from[first..].iter().take_while(|source| source.end() <= part.start).count();
            if from.get(first) == Some(part) {
                return lanes[first];
            }
            let integer = part.scalar.as_integer();
            let mut gathered: Option<Lane> = None;
            for (source, &lane) in from[first..].iter().take_while(|it| it.start < part.end()).zip(&lanes[first..]) {
                let piece = self.bits(lane);
                let piece = self.shift_right_by(piece, part.start.saturating_sub(source.start) as u32);
                let piece = self.resize(piece, integer);
                let piece = self.shift_left_by(piece, source.start.saturating_sub(part.start) as u32);
                gathered = Some(gathered.map_or(piece, |low| self.or(low, piece)));
            }
            let gathered = gathered.unwrap_or_else(|| self.constant(integer, 0));
            self.reinterpret(gathered, part.scalar)
        };
        to.iter().map(&mut gather).collect()
    }

    pub fn load(&mut self, shape: &Shape, address: clif::Value) -> Lanes {
        let flags = MemFlagsData::new().with_notrap();
        let mut load =
            |cell: &Part| cell.scalar.of(self.ins().load(cell.scalar.register(), flags, address, cell.byte()));
        let cells: Lanes = shape.cells.iter().map(&mut load).collect();
        self.repack(&cells, &shape.cells, &shape.parts)
    }

    pub fn store(&mut self, shape: &Shape, lanes: &[Lane], address: clif::Value) {
        for (lane, cell) in self.repack(lanes, &shape.parts, &shape.cells).into_iter().zip(&shape.cells) {
            self.ins().store(MemFlagsData::new().with_notrap(), lane.value, address, cell.byte());
        }
    }

    /// Copies a few bytes between places that may overlap.
    pub fn copy(&mut self, to: clif::Value, from: clif::Value, size: u64) {
        let shape = Shape::bytes(size);
        let lanes = self.load(&shape, from);
        self.store(&shape, &lanes, to);
    }

    /// The address of new memory in the frame.
    pub fn slot(&mut self, size: u64, alignment: u64) -> clif::Value {
        let padded = size + alignment.saturating_sub(STACK_ALIGNMENT);
        let shift = alignment.min(STACK_ALIGNMENT).ilog2() as u8;
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, padded.max(1) as u32, shift);
        let slot = self.builder.create_sized_stack_slot(data);
        let address = self.ins().stack_addr(I64, slot, 0);
        self.align(address, alignment)
    }

    /// Rounds up an address that is aligned as the stack is.
    pub fn align(&mut self, address: clif::Value, alignment: u64) -> clif::Value {
        if alignment <= STACK_ALIGNMENT {
            return address;
        }
        let beyond = self.offset(address, alignment - 1);
        self.ins().band_imm_s(beyond, alignment.wrapping_neg() as i64)
    }

    pub fn offset(&mut self, address: clif::Value, bytes: u64) -> clif::Value {
        if bytes == 0 { address } else { self.ins().iadd_imm_s(address, bytes as i64) }
    }

    /// Addresses are absolute, for calls too, since nothing keeps the JIT's pages within 2 GiB of each other.
    pub fn address(&mut self, target: Target) -> clif::Value {
        let name = UserExternalName::new(0, self.targets.len() as u32);
        self.targets.push(target);
        let name = ExternalName::user(self.builder.func.declare_imported_user_function(name));
        let symbol = GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls: false };
        let symbol = self.builder.create_global_value(symbol);
        self.ins().symbol_value(I64, symbol)
    }

    /// The register in which a lane crosses a call: C has the 16-bit floats in the low bits of a float's.
    pub fn passed(&mut self, lane: Lane) -> clif::Value {
        if !lane.scalar.is_half() {
            return lane.value;
        }
        let wide = self.ins().uextend(I32, lane.value);
        self.ins().bitcast(F32, MemFlagsData::new(), wide)
    }

    /// Undoes [`Self::passed`], trusting none of the spare bits.
    pub fn received(&mut self, value: clif::Value, scalar: Scalar) -> Lane {
        if !scalar.is_half() {
            return self.wrap(value, scalar);
        }
        let wide = self.ins().bitcast(I32, MemFlagsData::new(), value);
        scalar.of(self.ins().ireduce(I16, wide))
    }

    /// Calls a function of the system's libraries.
    pub fn library(&mut self, name: &'static str, arguments: &[Lane], result: Scalar) -> Lane {
        let call = self.library_call(name, arguments, Some(result));
        self.received(self.builder.inst_results(call)[0], result)
    }

    pub fn library_call(&mut self, name: &'static str, arguments: &[Lane], result: Option<Scalar>) -> clif::Inst {
        let mut signature = Signature::new(self.isa.default_call_conv());
        signature.params.extend(arguments.iter().map(|lane| AbiParam::new(lane.scalar.passed_in())));
        signature.returns.extend(result.map(|scalar| AbiParam::new(scalar.passed_in())));
        let signature = self.builder.import_signature(signature);
        let arguments: SmallVec<[_; 4]> = arguments.iter().map(|&lane| self.passed(lane)).collect();
        let callee = self.address(Target::Library(name));
        self.ins().call_indirect(signature, callee, &arguments)
    }
}
