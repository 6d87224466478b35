//! Calls of intrinsics, and their declarations, by the dialect's table.

use stratir::prelude::*;

use super::writer::Writer;
use crate::dialect::{FpExceptionBehavior, Intrinsic, Overload, RoundingMode, Void, bundles, member_type};

/// A property that LLVM takes as an argument.
enum Immediate {
    Number(Type, Attribute),
    /// A metadata string, in two parts.
    Metadata(&'static str, &'static str),
}

impl Immediate {
    fn of(op: Op, ir: &Ir, name: &str) -> Option<Self> {
        let value = op.property(ir, name)?;
        Some(match name {
            "roundingmode" => Self::Metadata("round.", RoundingMode::decode(ir, value)?.keyword()),
            "fpExceptionBehavior" => Self::Metadata("fpexcept.", FpExceptionBehavior::decode(ir, value)?.keyword()),
            _ => Self::Number(value.ty(ir)?, value),
        })
    }

    fn ty(&self) -> Option<Type> {
        if let Self::Number(ty, _) = *self { Some(ty) } else { None }
    }
}

impl Writer<'_> {
    pub fn intrinsic(&mut self, op: Op, intrinsic: Intrinsic) {
        let ir = self.ir;
        // The operands of an assumption, after the first, belong to its bundles.
        let operands = if intrinsic == Intrinsic::Assume { op.operands_in(ir, 0..1) } else { op.operands(ir) };
        let immediates: Vec<_> = intrinsic.immediates().iter().filter_map(|name| Immediate::of(op, ir, name)).collect();
        let types = || operands.iter().map(|value| Some(value.ty(ir))).chain(immediates.iter().map(Immediate::ty));
        let result = op.result_types(ir).first().copied().unwrap_or_else(|| Void::ty(ir));

        self.put("call");
        self.result_flags(op);
        self.put((" ", result, " @"));
        let start = self.out.len();
        self.put(("llvm.", intrinsic.name()));
        for &overload in intrinsic.overloaded() {
            let ty = match overload {
                Overload::Returned => Some(result),
                Overload::Member(index) => member_type(ir, result, [index as i64]),
                Overload::Argument(index) => types().nth(index).flatten(),
            };
            self.put(".");
            ty.into_iter().for_each(|ty| self.mangle(ty));
        }
        if !self.intrinsics.contains(&self.out[start..]) {
            self.declare(self.out[start..].to_owned(), result, types());
        }

        self.put("(");
        self.arguments(&operands, op.property(ir, "arg_attrs"));
        for (index, immediate) in (operands.len()..).zip(&immediates) {
            self.put((index > 0).then_some(", "));
            match *immediate {
                Immediate::Number(ty, value) => {
                    self.put((ty, " "));
                    self.constant(ty, value);
                }
                Immediate::Metadata(prefix, word) => self.put(("metadata !\"", prefix, word, "\"")),
            }
        }
        self.put((")", immediates.iter().any(|immediate| immediate.ty().is_none()).then_some(" strictfp")));
        // LLVM takes bundles only on an assumption of `true`.
        if intrinsic == Intrinsic::Assume && !bundles(op, ir).is_empty() {
            let is_true = operands[0].constant_i64(ir).is_some_and(|truth| truth != 0);
            self.put((!is_true).then_some("\n  call void @llvm.assume(i1 true)"));
            self.bundles(op);
        }
    }

    /// Declares an intrinsic, unless the module does. A parameter with no type is metadata.
    fn declare(&mut self, name: String, result: Type, parameters: impl Iterator<Item = Option<Type>>) {
        if self.symbols.get(Name::new(self.ir, &name)).is_none() {
            let declaration = self.aside(|writer| {
                writer.put(("\ndeclare ", result, " @", &*name, "("));
                writer.separated(parameters, |writer, ty| writer.put((ty, ty.is_none().then_some("metadata"))));
                writer.put(")\n");
            });
            self.declarations += &declaration;
        }
        self.intrinsics.insert(name);
    }
}
