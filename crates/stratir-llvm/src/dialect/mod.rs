//! The `llvm` dialect: LLVM IR as ops, types and attributes.
//!
//! It differs from LLVM IR in two ways: blocks have arguments in place of phis, and constants are ops. Integers,
//! floats and vectors of one dimension are the builtin types. A back end starts from [`Opcode::of`].

mod attributes;
mod chains;
mod constraints;
mod evaluate;
mod fold;
mod inline;
mod intrinsics;
pub(crate) mod metadata;
mod module;
mod opcode;
mod ops;
pub(crate) mod parameters;
mod syntax;
mod types;
mod verify;

use stratir::prelude::*;

pub use self::attributes::*;
pub use self::constraints::is_compatible;
pub(crate) use self::evaluate::{evaluate, resize};
pub use self::intrinsics::*;
pub use self::metadata::*;
pub use self::module::*;
pub use self::opcode::Opcode;
pub use self::ops::*;
pub use self::types::*;

/// LLVM IR as ops, types and attributes: the one way from Stratir to machine code.
#[dialect(
    "llvm",
    ops(..opcode::INSTRUCTIONS, ..intrinsics::DEFINITIONS),
    types(Pointer, Struct, Array, Function, Void, Token, Label, Metadata, PpcFp128, X86Amx, TargetExtension),
    passes(EnsureDebugInfoScopeOnLlvmFunc),
    attributes(
        AccessGroup, AliasScope, AliasScopeDomain, MmraTag, TbaaMember, TbaaRoot, TbaaTag, TbaaTypeDescriptor,
        DiAnnotation, DiBasicType, DiCommonBlock, DiCompileUnit, DiCompositeType, DiDerivedType, DiExpression, DiFile,
        DiGenericSubrange, DiGlobalVariable, DiGlobalVariableExpression, DiImportedEntity, DiLabel, DiLexicalBlock,
        DiLexicalBlockFile, DiLocalVariable, DiModule, DiNamespace, DiNullType, DiStringType, DiSubprogram, DiSubrange,
        DiSubroutineType, LoopDistribute, LoopLicm, LoopPeeled, LoopPipeline, LoopUnrollAndJam, LoopUnswitch,
        BlockId, BlockReference,
        AddressSpace, CallGraphEdge, ComdatValue, DependentLibraries, DsoLocalEquivalentValue, ModuleFlag,
        ProfilePercentile, ProfileSummary, Target, VecTypeHint, WorkgroupAttribution,
        CConv, ConstantRange, Dereferenceable, FastmathFlags, FramePointerKind, Linkage, LoopAnnotation,
        LoopInterleave, LoopUnroll, LoopVectorize, MemoryAccess, PoisonValue, TailCallKind, TargetFeatures,
        UndefValue, UnwindTableKind, VScaleRange, ZeroValue
    ),
    constant = materialize,
    inlinable,
    extensions(
        stratir_ir::TypeAdvice(constraints::needs_conversion), stratir_ir::AttributeCheck(verify::annotation),
        stratir::passes::InlineWith(&inline::Rules)
    )
)]
pub struct LlvmDialect;

fn materialize(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    if !is_compatible(builder, ty) {
        return None;
    }
    Some(match value.kind(builder) {
        AttributeKind::SymbolRef(_) => AddressOf::build(builder, ty, FlatSymbol::decode(builder, value)?),
        AttributeKind::Dialect(_) if UndefValue::accepts(builder, value) => Undef::build(builder, ty),
        AttributeKind::Dialect(_) if PoisonValue::accepts(builder, value) => Poison::build(builder, ty),
        AttributeKind::Dialect(_) if ZeroValue::accepts(builder, value) => Zero::build(builder, ty),
        AttributeKind::Dialect(instance) if let Some(&DsoLocalEquivalentValue { symbol }) = instance.downcast() => {
            DsoLocalEquivalent::build(builder, ty, FlatSymbol::decode(builder, symbol)?)
        }
        AttributeKind::Dialect(_) => BlockAddress::build(builder, ty, BlockReference::decode(builder, value)?),
        _ => Constant::build(builder, ty, value),
    })
}
