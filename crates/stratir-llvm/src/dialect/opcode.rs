//! Telling the ops of the dialect apart in one step, for code that handles them all.

use std::sync::LazyLock;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::OpDefinition;

use super::Intrinsic;
use super::metadata::{DbgDeclare, DbgLabel, DbgValue, NoAliasScopeDecl};
use super::ops::*;

macro_rules! opcodes {
    ($($op:ident)*) => {
        /// Which op of the dialect something is. Each variant is named after the op's struct.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = concat!("[`", stringify!($op), "`]")] $op,)*
            /// One of the `llvm.intr.` ops.
            Intrinsic(Intrinsic),
        }

        pub(super) const INSTRUCTIONS: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
        const OPCODES: &[Opcode] = &[$(Opcode::$op),*];
    };
}

opcodes! {
    Add Sub Mul Shl UDiv SDiv LShr AShr URem SRem And Or Xor FAdd FSub FMul FDiv FRem FNeg ICmp FCmp Select Freeze
    Trunc ZExt SExt FPTrunc FPExt FPToSI FPToUI SIToFP UIToFP PtrToInt IntToPtr Bitcast AddrSpaceCast
    Alloca Load Store Gep AtomicRmw AtomicCmpXchg Fence VaArg
    ExtractValue InsertValue ExtractElement InsertElement ShuffleVector
    Constant Undef Poison Zero AddressOf DsoLocalEquivalent NoneToken
    Br CondBr Switch Return Unreachable Call
    CallIntrinsic InlineAsm Invoke Landingpad Resume BlockTag BlockAddress IndirectBr
    DbgValue DbgDeclare DbgLabel NoAliasScopeDecl
    Func Global GlobalCtors GlobalDtors Alias IFunc Comdat ComdatSelector LinkerOptions ModuleFlags
}

static BY_DEFINITION: LazyLock<HashMap<&'static OpDefinition, Opcode>> = LazyLock::new(|| {
    let instructions = INSTRUCTIONS.iter().zip(OPCODES.iter().copied());
    let intrinsics = super::intrinsics::DEFINITIONS.iter().zip(Intrinsic::ALL.iter().copied().map(Opcode::Intrinsic));
    instructions.chain(intrinsics).map(|(definition, opcode)| (definition(), opcode)).collect()
});

impl Opcode {
    /// The opcode of `op`, unless it belongs to another dialect.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        BY_DEFINITION.get(op.definition(ir)).copied()
    }
}
