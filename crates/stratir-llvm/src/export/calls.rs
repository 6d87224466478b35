//! Calls of all kinds, and the instructions of exceptions.

use stratir::prelude::*;

use super::writer::{Address, Bare, Quoted, Writer};
use crate::dialect::*;

/// The intrinsics that take any further arguments, and how many they take before those.
const VARIADIC: &[(&str, usize)] = &[
    ("llvm.experimental.deoptimize", 0),
    ("llvm.experimental.gc.statepoint", 5),
    ("llvm.experimental.guard", 1),
    ("llvm.experimental.patchpoint", 4),
    ("llvm.experimental.stackmap", 2),
    ("llvm.fake.use", 0),
    ("llvm.icall.branch.funnel", 0),
    ("llvm.localescape", 0),
];

fn returned(op: Op, ir: &Ir) -> Type {
    op.result_types(ir).first().copied().unwrap_or_else(|| Void::ty(ir))
}

impl Writer<'_> {
    pub fn call(&mut self, op: Call) {
        self.call_keyword(op.tail_call_kind(self.ir));
        self.result_flags(*op);
        self.call_site(*op);
    }

    /// Writes an `invoke` up to its labels.
    pub fn invoke(&mut self, op: Invoke) {
        let ir = self.ir;
        if let Some(name) = op.callee(ir).filter(|&name| self.symbols.get(name).is_none()) {
            self.fail(format!("calls @{}, which the module does not have", name.as_str(ir)));
        }
        self.put("invoke");
        self.call_site(*op);
    }

    fn call_keyword(&mut self, kind: TailCallKind) {
        self.put(((kind != TailCallKind::None).then_some((kind.keyword(), " ")), "call"));
    }

    fn call_site(&mut self, op: Op) {
        let ir = self.ir;
        let CallSite { name, pointer, arguments, signature, convention } = CallSite::of(ir, op);
        // An `llvm.invoke` is valid without the type of a variadic callee.
        let declared = || {
            let func = self.symbols.get(name.filter(|_| op.is::<Invoke>(ir))?)?.cast::<Func>(ir)?;
            func.ty(ir).is_variadic.then(|| func.function_type(ir))
        };
        let ty = signature.or_else(declared).unwrap_or_else(|| returned(op, ir));
        self.put(" ");
        self.calling_convention(convention);
        self.parameter_attributes(op.property(ir, "res_attrs"), 0, "", " ");
        self.put(pointer.and_then(|pointer| self.address_space(pointer)).map(|space| (space, " ")));
        if self.is_typed() {
            self.typed_callee(op, name, ty, &arguments);
        } else {
            self.put((ty, " ", pointer.map(Bare), name.map(Address)));
        }
        self.arguments(op, &arguments);
    }

    /// Writes the arguments in parentheses, and all that follows them.
    fn arguments(&mut self, op: Op, values: &[Value]) {
        let attributes = op.property(self.ir, "arg_attrs");
        self.put("(");
        self.separated(values.iter().enumerate(), |writer, (index, &value)| {
            writer.argument(value, writer.argument_pointee(op, index), |writer| {
                writer.parameter_attributes(attributes, index, " ", "");
            });
        });
        self.put(")");
        self.function_attributes(op);
        self.bundles(op);
    }

    pub fn bundles(&mut self, op: Op) {
        let bundles = bundles(op, self.ir);
        if !bundles.is_empty() {
            self.put(" [ ");
            self.separated(bundles, |writer, (tag, values)| {
                writer.put((Quoted(tag.as_bytes(writer.ir)), "("));
                writer.separated(values, Self::put);
                writer.put(")");
            });
            self.put(" ]");
        }
    }

    /// LLVM's reader mends the types in the name of an overloaded intrinsic, so they need not be known here. It only
    /// takes a name of its own for each signature.
    pub fn call_intrinsic(&mut self, op: CallIntrinsic) {
        let (ir, arguments) = (self.ir, op.args(self.ir));
        let written = op.intrin(ir).as_str(ir);
        let is_named =
            |name| written.strip_prefix(name).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('.'));
        let fixed = VARIADIC.iter().find(|row| is_named(row.0)).map(|row| row.1);
        let parameters = arguments.iter().take(fixed.unwrap_or(usize::MAX)).map(|argument| argument.ty(ir));
        let result = returned(*op, ir);
        let signature = Function { result, parameters: parameters.collect(), is_variadic: fixed.is_some() };
        let name = self.intrinsic_name(written, &signature);
        self.check_intrinsic_by_name(written);

        self.put("call");
        self.result_flags(*op);
        self.parameter_attributes(op.field_attribute(ir, CallIntrinsic::RES_ATTRS), 0, " ", "");
        self.put((" ", if signature.is_variadic { signature.intern(ir) } else { result }, " "));
        self.name("@", name.as_bytes());
        self.arguments(*op, &arguments);
    }

    /// The name under which an intrinsic with this signature is declared, which it is from now on.
    fn intrinsic_name(&mut self, written: &str, signature: &Function) -> String {
        let (ir, ty) = (self.ir, signature.clone().intern(self.ir));
        let known = Intrinsic::named(written).filter(|known| known.arguments().len() == signature.parameters.len());
        let name = match known.filter(|known| written.strip_prefix("llvm.") == Some(known.name())) {
            Some(known) => self.aside(|writer| {
                writer.put(written);
                for &overload in known.overloaded() {
                    let ty = match overload {
                        Overload::Returned => Some(signature.result),
                        Overload::Member(index) => member_type(ir, signature.result, [index as i64]),
                        Overload::Argument(index) => signature.parameters.get(index).copied(),
                    };
                    writer.put(".");
                    ty.into_iter().for_each(|ty| writer.mangle(ty));
                }
            }),
            None => written.to_owned(),
        };
        let declared = self.symbols.get(Name::new(ir, &name)).and_then(|op| op.cast::<Func>(ir));
        let first = declared.map_or(ty, |func| func.function_type(ir));
        let signatures = self.intrinsic_signatures.entry(name.clone()).or_insert_with(|| vec![first]);
        let index = signatures.iter().position(|&other| other == ty).unwrap_or_else(|| {
            signatures.push(ty);
            signatures.len() - 1
        });
        let name = if index == 0 { name } else { format!("{name}.{index}") };
        if (declared.is_none() || index > 0) && self.intrinsics.insert(name.clone()) {
            let declaration = self.aside(|writer| {
                writer.put(("\ndeclare ", signature.result, " "));
                writer.name("@", name.as_bytes());
                writer.put("(");
                writer.separated(signature.parameters.iter().copied(), Self::put);
                writer.end_parameters(signature);
                writer.put("\n");
            });
            self.declarations += &declaration;
        }
        name
    }

    pub fn inline_asm(&mut self, op: InlineAsm) {
        let (ir, attributes) = (self.ir, op.operand_attrs(self.ir).unwrap_or_default());
        self.call_keyword(op.tail_call_kind(ir));
        self.put((" ", returned(*op, ir), " asm ", op.has_side_effects(ir).then_some("sideeffect ")));
        self.put(op.is_align_stack(ir).then_some("alignstack "));
        self.put((op.asm_dialect(ir) == Some(AsmDialect::Intel)).then_some("inteldialect "));
        self.put((Quoted(op.asm_string(ir).as_bytes(ir)), ", ", Quoted(op.constraints(ir).as_bytes(ir)), "("));
        let pointee = |index: usize| attributes.get(index)?.as_dictionary(ir)?.get(ir, "elementtype")?.as_type(ir);
        // Upstream gives the first entry of an op without a result to the `void` that it returns.
        let skipped = usize::from(op.result_count(ir) == 0 && pointee(0).is_none());
        self.separated(op.inputs(ir).into_iter().zip((skipped..).map(pointee)), |writer, (value, pointee)| {
            writer.argument(value, pointee, |writer| writer.put(pointee.map(|ty| (" elementtype(", ty, ")"))));
        });
        self.put(")");
    }

    pub fn landingpad(&mut self, op: Landingpad) {
        let ir = self.ir;
        self.put(("landingpad ", op.res(ir).ty(ir), op.cleanup(ir).then_some(" cleanup")));
        for clause in op.clauses(ir) {
            self.put((if clause.ty(ir).is::<Array>(ir) { " filter " } else { " catch " }, clause.ty(ir), " "));
            self.constant_value(clause);
        }
    }
}
