//! Every instruction but the branches, from its keyword on.

use stratir::prelude::*;

use super::typed::Reaching;
use super::writer::{Bare, Quoted, Writer};
use crate::dialect::*;

/// The keyword of an instruction, for those whose op is named after it.
pub fn mnemonic(op: Op, ir: &Ir) -> &str {
    &op.name(ir)["llvm.".len()..]
}

/// The dialect puts `_` before the keywords that C++ reserves.
fn word(value: impl Enumeration) -> &'static str {
    value.keyword().trim_start_matches('_')
}

fn lanes(context: &Context, ty: Type) -> Option<(&[i64], bool)> {
    ty.as_vector(context).map(|vector| (&vector.shape[..], vector.is_scalable()))
}

impl Writer<'_> {
    pub fn instruction(&mut self, op: Op, opcode: Opcode) {
        use Opcode as O;
        let ir = self.ir;
        let operand = |index| op.operand(ir, index);
        match opcode {
            O::Add
            | O::Sub
            | O::Mul
            | O::Shl
            | O::UDiv
            | O::SDiv
            | O::LShr
            | O::AShr
            | O::URem
            | O::SRem
            | O::And
            | O::Or
            | O::Xor
            | O::FAdd
            | O::FSub
            | O::FMul
            | O::FDiv
            | O::FRem => {
                self.put(mnemonic(op, ir));
                self.flags(op);
                self.put((" ", operand(0), ", ", Bare(operand(1))));
            }
            O::ICmp => self.put(("icmp ", word(ICmp::wrap(op).predicate(ir)), " ", operand(0), ", ", Bare(operand(1)))),
            O::FCmp => {
                self.put("fcmp");
                self.flags(op);
                self.put((" ", word(FCmp::wrap(op).predicate(ir)), " ", operand(0), ", ", Bare(operand(1))));
            }
            O::FNeg | O::Freeze | O::Select | O::ExtractElement | O::InsertElement => {
                if opcode == O::Select
                    && lanes(ir, operand(0).ty(ir)).is_some_and(|shape| Some(shape) != lanes(ir, operand(1).ty(ir)))
                {
                    self.fail("needs as many conditions as its values have lanes, or just one");
                }
                self.put(mnemonic(op, ir));
                self.result_flags(op);
                self.put(" ");
                self.separated(op.operands(ir), Self::put);
            }
            O::Trunc
            | O::ZExt
            | O::SExt
            | O::FPTrunc
            | O::FPExt
            | O::FPToSI
            | O::FPToUI
            | O::SIToFP
            | O::UIToFP
            | O::PtrToInt
            | O::IntToPtr
            | O::Bitcast
            | O::AddrSpaceCast => self.cast(op, opcode),
            O::Alloca => self.alloca(Alloca::wrap(op)),
            O::Load => self.load(Load::wrap(op)),
            O::Store => self.store(Store::wrap(op)),
            O::Gep => self.gep(Gep::wrap(op)),
            O::AtomicRmw => {
                let op = AtomicRmw::wrap(op);
                self.put(("atomicrmw ", op.volatile(ir).then_some("volatile "), word(op.bin_op(ir))));
                self.put((" ", Reaching(op.ptr(ir), op.val(ir).ty(ir)), ", ", op.val(ir)));
                self.check_exchanged(op.val(ir).ty(ir));
                self.ordering(op.syncscope(ir), op.ordering(ir));
                self.alignment(", ", op.alignment(ir));
            }
            O::AtomicCmpXchg => {
                let op = AtomicCmpXchg::wrap(op);
                self.put(("cmpxchg ", op.weak(ir).then_some("weak "), op.volatile(ir).then_some("volatile ")));
                self.put((Reaching(operand(0), operand(1).ty(ir)), ", ", operand(1), ", ", operand(2)));
                self.ordering(op.syncscope(ir), op.success_ordering(ir));
                self.ordering(None, op.failure_ordering(ir));
                self.alignment(", ", op.alignment(ir));
            }
            O::Fence => {
                self.put("fence");
                self.ordering(Fence::wrap(op).syncscope(ir), Fence::wrap(op).ordering(ir));
            }
            O::VaArg => self.put(("va_arg ", operand(0), ", ", op.result(ir, 0).ty(ir))),
            O::ExtractValue | O::InsertValue => {
                self.put((mnemonic(op, ir), " "));
                self.separated(op.operands(ir), Self::put);
                let position = op.property(ir, "position").and_then(|position| position.as_i64_array(ir));
                position.into_iter().flatten().for_each(|index| self.put((", ", index)));
            }
            O::ShuffleVector => self.shuffle(ShuffleVector::wrap(op)),
            O::Return if op.operand_count(ir) == 0 || operand(0).ty(ir).is::<Void>(ir) => self.put("ret void"),
            O::Return => self.put(("ret ", operand(0))),
            O::Unreachable => self.put("unreachable"),
            O::Call => self.call(Call::wrap(op)),
            O::CallIntrinsic => self.call_intrinsic(CallIntrinsic::wrap(op)),
            O::InlineAsm => self.inline_asm(InlineAsm::wrap(op)),
            O::Landingpad => self.landingpad(Landingpad::wrap(op)),
            O::Resume => self.put(("resume ", operand(0))),
            O::BlockTag | O::BlockAddress | O::IndirectBr | O::Invoke => self.fail("is not valid here"),
            O::Intrinsic(intrinsic) => self.intrinsic(op, intrinsic),
            O::DbgValue | O::DbgDeclare | O::DbgLabel => self.record(op, opcode),
            O::NoAliasScopeDecl => self.scope_declaration(crate::dialect::NoAliasScopeDecl::wrap(op)),
            O::Func | O::Global | O::GlobalCtors | O::GlobalDtors => self.fail("cannot be inside a function"),
            O::Alias | O::IFunc | O::Comdat | O::ComdatSelector | O::LinkerOptions | O::ModuleFlags => {
                self.fail("must be directly in a module")
            }
            O::DsoLocalEquivalent | O::NoneToken => self.fail("is a constant, which is written where it is used"),
            O::Constant | O::Undef | O::Poison | O::Zero | O::AddressOf | O::Br | O::CondBr | O::Switch => {
                self.fail("is not valid, so it cannot be exported");
            }
        }
    }

    /// Writes the flags of an instruction, each after a space.
    fn flags(&mut self, op: Op) {
        let ir = self.ir;
        for (name, value) in op.properties(ir) {
            match name {
                "isExact" => self.put(" exact"),
                "isDisjoint" => self.put(" disjoint"),
                "nonNeg" => self.put(" nneg"),
                "overflowFlags" => self.set_flags(IntegerOverflowFlags::decode(ir, value)),
                "fastmathFlags" => self.set_flags(FastmathFlags::decode(ir, value)),
                _ => {}
            }
        }
    }

    pub fn set_flags<E: Enumeration>(&mut self, flags: Option<E>) {
        let Some(set) = flags.map(E::number).filter(|&set| set != 0) else { return };
        for (keyword, bit) in E::KEYWORDS.iter().zip(E::NUMBERS) {
            self.put((bit.count_ones() == 1 && set & bit != 0).then_some((" ", *keyword)));
        }
    }

    /// LLVM takes fast-math flags on a call or a select only if it gives floats.
    pub fn result_flags(&mut self, op: Op) {
        let ir = self.ir;
        if op.result_count(ir) > 0 && op.result(ir, 0).ty(ir).scalar(ir).is_float(ir) {
            self.flags(op);
        }
    }

    fn cast(&mut self, op: Op, opcode: Opcode) {
        let (value, to) = (op.operand(self.ir, 0), op.result(self.ir, 0).ty(self.ir));
        self.cast_keyword(op, opcode);
        if value.ty(self.ir) != to {
            self.flags(op);
        }
        self.put((" ", value, " to ", to));
        self.dereferenceable(op.cast::<IntToPtr>(self.ir).and_then(|op| op.dereferenceable(self.ir)));
    }

    /// The dialect allows any cast from a type to itself, and LLVM only a `bitcast`.
    pub fn cast_keyword(&mut self, op: Op, opcode: Opcode) {
        let ir = self.ir;
        let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
        if from == to {
            return self.put("bitcast");
        }
        let [before, after] = [from, to].map(|ty| super::types::bit_width(ir, ty.scalar(ir)).map_or(1, u128::from));
        let total = |ty, bits: u128| {
            lanes(ir, ty).map_or((bits, false), |(shape, scalable)| (bits * shape[0] as u128, scalable))
        };
        let is_possible = match opcode {
            // The sizes of a target's own types are for LLVM to judge.
            Opcode::Bitcast
                if [from, to]
                    .iter()
                    .any(|ty| ty.scalar(ir).bit_width(ir).is_none() && !ty.scalar(ir).is::<Pointer>(ir)) =>
            {
                true
            }
            Opcode::Bitcast => total(from, before) == total(to, after),
            _ if lanes(ir, from) != lanes(ir, to) => false,
            Opcode::Trunc | Opcode::FPTrunc => before > after,
            Opcode::FPExt => before < after,
            _ => true,
        };
        if !is_possible {
            self.fail(format!("cannot turn `{}` into `{}`", from.display(ir), to.display(ir)));
        }
        self.put(mnemonic(op, ir));
    }

    fn ordering(&mut self, scope: Option<Name>, ordering: AtomicOrdering) {
        if ordering != AtomicOrdering::NotAtomic {
            self.put((scope.map(|scope| (" syncscope(", Quoted(scope.as_bytes(self.ir)), ")")), " ", word(ordering)));
        }
    }

    fn sized(&mut self, ty: Type) {
        let ir = self.ir;
        if ty.is::<Void>(ir) || ty.is::<Function>(ir) || ty.downcast(ir).is_some_and(Struct::is_opaque) {
            self.fail(format!("needs a type that has a size, not `{}`", ty.display(ir)));
        }
        self.put(ty);
    }

    pub fn address_space(&self, pointer: Value) -> Option<(&'static str, u32, &'static str)> {
        let space = pointer.ty(self.ir).downcast::<Pointer>(self.ir)?.address_space;
        (space != 0).then_some(("addrspace(", space, ")"))
    }

    fn alloca(&mut self, op: Alloca) {
        let ir = self.ir;
        self.put(("alloca ", op.inalloca(ir).then_some("inalloca ")));
        self.sized(op.elem_type(ir));
        self.put((", ", op.array_size(ir)));
        self.gives_pointer_to(op.res(ir), op.elem_type(ir));
        self.alignment(", ", op.alignment(ir));
        self.put(self.address_space(op.res(ir)).map(|space| (", ", space)));
    }

    fn load(&mut self, op: Load) {
        let (ir, ordering) = (self.ir, op.ordering(self.ir));
        let atomic = (ordering != AtomicOrdering::NotAtomic).then_some("atomic ");
        self.put(("load ", atomic, op.volatile(ir).then_some("volatile "), op.res(ir).ty(ir), ", "));
        self.put(Reaching(op.addr(ir), op.res(ir).ty(ir)));
        self.ordering(op.syncscope(ir), ordering);
        self.alignment(", ", op.alignment(ir));
        self.put(op.invariant(ir).then_some(", !invariant.load !{}"));
        self.access_metadata(op.nontemporal(ir), op.invariant_group(ir));
        self.dereferenceable(op.dereferenceable(ir));
    }

    fn store(&mut self, op: Store) {
        let (ir, ordering) = (self.ir, op.ordering(self.ir));
        let atomic = (ordering != AtomicOrdering::NotAtomic).then_some("atomic ");
        self.put(("store ", atomic, op.volatile(ir).then_some("volatile "), op.value(ir), ", "));
        self.put(Reaching(op.addr(ir), op.value(ir).ty(ir)));
        self.ordering(op.syncscope(ir), ordering);
        self.alignment(", ", op.alignment(ir));
        self.access_metadata(op.nontemporal(ir), op.invariant_group(ir));
    }

    fn access_metadata(&mut self, nontemporal: bool, invariant_group: bool) {
        self.put((
            nontemporal.then_some(", !nontemporal !{i32 1}"),
            invariant_group.then_some(", !invariant.group !{}"),
        ));
    }

    pub fn gep_keywords(&mut self, flags: GepNoWrapFlags) {
        let signed = if flags.contains(GepNoWrapFlags::INBOUNDS) { "inbounds " } else { "nusw " };
        self.put(("getelementptr ", flags.contains(GepNoWrapFlags::NUSW).then_some(signed)));
        self.put(flags.contains(GepNoWrapFlags::NUW).then_some("nuw "));
    }

    fn gep(&mut self, op: Gep) {
        let ir = self.ir;
        let (base, result) = (op.base(ir).ty(ir), op.res(ir).ty(ir));
        let mut shapes = (0..op.operand_count(ir)).filter_map(|index| lanes(ir, op.operand(ir, index).ty(ir)));
        let first = shapes.next();
        if base.scalar(ir) != result.scalar(ir)
            || lanes(ir, result) != first
            || shapes.any(|shape| Some(shape) != first)
        {
            self.fail("must give pointers like its base, one for each lane of every operand that is a vector");
        }
        self.gep_keywords(op.no_wrap_flags(ir));
        self.sized(op.elem_type(ir));
        self.put((", ", Reaching(op.base(ir), op.elem_type(ir))));
        self.gives_member(op);
        op.indices(ir).for_each(|index| match index {
            GepIndex::Constant(index) => self.put((", i32 ", index)),
            GepIndex::Value(index) => self.put((", ", index)),
        });
    }

    fn shuffle(&mut self, op: ShuffleVector) {
        let (ir, mask) = (self.ir, op.mask(self.ir));
        let mask_type = op.res(ir).ty(ir).with_scalar(ir, Type::I32);
        self.put(("shufflevector ", op.v1(ir), ", ", op.v2(ir), ", ", mask_type, " "));
        if mask.iter().all(|&lane| lane == 0) {
            return self.put("zeroinitializer");
        }
        let available = 2 * lanes(ir, op.v1(ir).ty(ir)).map_or(0, |(shape, _)| shape[0]);
        self.members(mask_type, |writer, _, index| match i64::from(mask[index as usize]) {
            -1 => writer.put("poison"),
            lane if (0..available).contains(&lane) => writer.put(lane),
            lane => writer.fail(format!("picks lane {lane}, but its operands have {available}")),
        });
    }
}
