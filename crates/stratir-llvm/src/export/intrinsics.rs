//! Calls of intrinsics, and their declarations, by the dialect's table.

use stratir::prelude::*;
use stratir_ir::deeper;

use super::writer::{Bare, Writer};
use crate::dialect::{
    Array, FastmathFlags, FpExceptionBehavior, Intrinsic, Overload, Passed, RoundingMode, Struct, Void, bundles,
    member_type,
};
use crate::dlti::Layout;

/// One argument of a call.
#[derive(Clone, Copy)]
pub enum Argument {
    /// An operand, and its position among the op's.
    Operand(Value, usize),
    /// In place of an optional operand.
    Poison(Type),
    Number(Type, Attribute),
    /// A metadata string, in two parts.
    Metadata(&'static str, &'static str),
}

impl Argument {
    fn all(op: Op, ir: &Ir, passed: Vec<Passed>, result: Type) -> Vec<Self> {
        let mut operands = op.operands(ir).into_iter().zip(0..).map(|(value, index)| Self::Operand(value, index));
        let argument = |passed| match passed {
            Passed::Operand => Some(operands.next().unwrap_or(Self::Poison(result))),
            Passed::Immediate(name) => op.property(ir, name).and_then(|value| Some(Self::Number(value.ty(ir)?, value))),
            Passed::Keyword(name @ "roundingmode") => {
                Some(Self::Metadata("round.", RoundingMode::decode(ir, op.property(ir, name)?)?.keyword()))
            }
            Passed::Keyword(name) => {
                Some(Self::Metadata("fpexcept.", FpExceptionBehavior::decode(ir, op.property(ir, name)?)?.keyword()))
            }
            Passed::Unused => Some(Self::Number(Type::I64, Attribute::integer(ir, Type::I64, -1))),
        };
        passed.into_iter().filter_map(argument).collect()
    }

    pub fn ty(self, ir: &Ir) -> Option<Type> {
        match self {
            Self::Operand(value, _) => Some(value.ty(ir)),
            Self::Poison(ty) | Self::Number(ty, _) => Some(ty),
            Self::Metadata(..) => None,
        }
    }
}

/// Whether LLVM allows fast-math flags on a call that returns `ty`.
fn is_floating(ir: &Ir, ty: Type) -> bool {
    let alike = ty.downcast::<Struct>(ir).map(Struct::fields).filter(|all| all.iter().all(|&field| field == all[0]));
    alike.and_then(<[_]>::first).unwrap_or(&ty).scalar(ir).is_float(ir)
}

/// The alignment of the memory that a masked or a matrix op accesses.
pub fn alignment(op: Op, ir: &Ir) -> Option<i64> {
    op.property(ir, "alignment").and_then(|bytes| bytes.as_i64(ir)).or_else(|| {
        let matrix = op.result_types(ir).first().copied().unwrap_or_else(|| op.operand(ir, 0).ty(ir));
        let element = matrix.scalar(ir);
        // LLVM's default layout aligns no integer to more than this, nor does every target's.
        let most = if element.is_signless_integer(ir) { 4 } else { u64::MAX };
        Some(Layout::of(ir, element)?.alignment.min(most) as i64)
    })
}

impl Writer<'_> {
    pub fn intrinsic(&mut self, op: Op, intrinsic: Intrinsic) {
        let ir = self.ir;
        let result = op.result_types(ir).first().copied().filter(|_| intrinsic != Intrinsic::CoroEnd);
        let result = result.unwrap_or_else(|| Void::ty(ir));
        let passed = if self.older_calls { intrinsic.older_arguments() } else { intrinsic.arguments() };
        let aligned = intrinsic.aligned_argument().filter(|_| !passed.contains(&Passed::Immediate("alignment")));
        // Overloads count the arguments of LLVM 22, and none that was dropped comes between them.
        let dropped = usize::from(passed.first() == Some(&Passed::Unused));
        let arguments = Argument::all(op, ir, passed, result);
        if self.is_typed() && self.old_intrinsic(op, intrinsic, result, &arguments) {
            return;
        }

        self.put("call");
        let flags = op.property(ir, "fastmathFlags").filter(|_| is_floating(ir, result));
        self.set_flags(flags.and_then(|flags| FastmathFlags::decode(ir, flags)));
        self.parameter_attributes(op.property(ir, "res_attrs"), 0, " ", "");
        self.put((" ", result, " "));
        let name = self.aside(|writer| {
            writer.put(("llvm.", intrinsic.name()));
            for &overload in intrinsic.overloaded() {
                let ty = match overload {
                    Overload::Returned => Some(result),
                    Overload::Member(index) => member_type(ir, result, [index as i64]),
                    Overload::Argument(index) => arguments[dropped + index].ty(ir),
                };
                writer.put(".");
                ty.into_iter().for_each(|ty| writer.mangle_any(ty));
            }
        });
        self.name("@", name.as_bytes());
        if !self.intrinsics.contains(&name) {
            self.declare(name, result, arguments.iter().map(|argument| argument.ty(ir)));
        }

        self.put("(");
        self.separated(arguments.iter().enumerate(), |writer, (position, &argument)| match argument {
            Argument::Operand(value, index) => {
                writer.put(value.ty(ir));
                if aligned == Some(position) {
                    writer.alignment(" ", alignment(op, ir));
                }
                writer.parameter_attributes(op.property(ir, "arg_attrs"), index, " ", "");
                writer.put((" ", Bare(value)));
            }
            Argument::Poison(ty) => writer.put((ty, " poison")),
            Argument::Number(ty, value) => {
                writer.put((ty, " "));
                writer.constant(ty, value);
            }
            Argument::Metadata(prefix, word) => writer.put(("metadata !\"", prefix, word, "\"")),
        });
        self.put((")", arguments.iter().any(|argument| argument.ty(ir).is_none()).then_some(" strictfp")));
        // LLVM takes bundles only on an assumption of `true`.
        if intrinsic == Intrinsic::Assume && !bundles(op, ir).is_empty() {
            let is_true = op.operand(ir, 0).constant_i64(ir).is_some_and(|truth| truth != 0);
            self.put((!is_true).then_some("\n  call void @llvm.assume(i1 true)"));
            self.bundles(op);
        }
        self.put(op.property(ir, "nontemporal").map(|_| ", !nontemporal !{i32 1}"));
    }

    /// As [`Self::mangle`], for aggregates too.
    fn mangle_any(&mut self, ty: Type) {
        let ir = self.ir;
        if let Some(&Array { length, element }) = ty.downcast(ir) {
            self.put(("a", length));
            deeper(|| self.mangle_any(element));
        } else if let Some(structure) = ty.downcast::<Struct>(ir) {
            self.put(structure.name().map_or(("sl_", ""), |name| ("s_", name.as_str(ir))));
            let fields = if structure.name().is_some() { &[] } else { structure.fields() };
            deeper(|| fields.iter().for_each(|&field| self.mangle_any(field)));
            self.put("s");
        } else {
            self.mangle(ty);
        }
    }

    /// Declares an intrinsic, unless the module does. A parameter with no type is metadata.
    fn declare(&mut self, name: String, result: Type, parameters: impl Iterator<Item = Option<Type>>) {
        if self.symbols.get(Name::new(self.ir, &name)).is_none() {
            let declaration = self.aside(|writer| {
                writer.put(("\ndeclare ", result, " "));
                writer.name("@", name.as_bytes());
                writer.put("(");
                writer.separated(parameters, |writer, ty| writer.put((ty, ty.is_none().then_some("metadata"))));
                writer.put(")\n");
            });
            self.declarations += &declaration;
        }
        self.intrinsics.insert(name);
    }
}
