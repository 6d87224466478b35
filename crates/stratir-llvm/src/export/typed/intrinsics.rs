//! The intrinsics that LLVM 14 spelt otherwise, and those that it lacked.

use stratir::prelude::*;
use stratir_ir::number::FloatKind;

use super::super::constants::member_count;
use super::super::intrinsics::{Argument, alignment};
use super::super::writer::{Bare, Writer};
use super::{PointerTo, address_space};
use crate::dialect::{Func, Intrinsic, Overload};

/// One way in which an intrinsic's old form differs. Positions are those of today's arguments.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// `experimental.` came before its name.
    Experimental,
    /// Its name had only this many types.
    Overloads(usize),
    /// The argument pointed to the vector that is read or written.
    ToVector(usize),
    /// The argument pointed to an element of that vector.
    ToElement(usize),
    /// The alignment was an argument, after the pointer.
    Alignment,
    /// The size of the object came first.
    Size,
    /// It had only this many arguments.
    Arguments(usize),
}

fn changes(name: &str) -> Option<&'static [Change]> {
    use Change::*;
    Some(match name {
        "masked.load" => &[ToVector(0), Alignment],
        "masked.store" => &[ToVector(1), Alignment],
        "masked.gather" => &[ToElement(0), Alignment],
        "masked.scatter" => &[ToElement(1), Alignment],
        "masked.expandload" | "matrix.column.major.load" => &[ToElement(0)],
        "masked.compressstore" | "matrix.column.major.store" => &[ToElement(1)],
        "vp.load" => &[ToVector(0)],
        "vp.store" => &[ToVector(1)],
        "lifetime.start" | "lifetime.end" => &[Size],
        "coro.end" => &[Arguments(2)],
        "stepvector" | "vector.extract" | "vector.insert" => &[Experimental],
        "annotation" | "ptr.annotation" => &[Overloads(1)],
        "eh.typeid.for" | "stackrestore" | "stacksave" | "va_copy" | "va_end" | "va_start" | "var.annotation" => {
            &[Overloads(0)]
        }
        _ => return None,
    })
}

/// These become calls of the C library, one for each lane.
const IN_LIBM: [&str; 10] = ["acos", "asin", "atan", "atan2", "cosh", "exp10", "ldexp", "sinh", "tan", "tanh"];

/// These become plain instructions.
const EXPANDED: [&str; 6] =
    ["is.fpclass", "scmp", "threadlocal.address", "ucmp", "vector.reduce.fmaximum", "vector.reduce.fminimum"];

const MISSING: &str = "experimental.vp.strided.load experimental.vp.strided.store frexp memset.inline sincos \
    vector.deinterleave2 vector.interleave2 vp.fma vp.fmuladd vp.fneg vp.fpext vp.fptosi vp.fptoui vp.fptrunc \
    vp.inttoptr vp.ptrtoint vp.sext vp.sitofp vp.smax vp.smin vp.trunc vp.uitofp vp.umax vp.umin vp.zext";

/// An argument in its old form.
struct Passed {
    ty: String,
    mangled: String,
    /// With its attributes before it.
    value: String,
}

impl Passed {
    fn number(ty: &str, value: i64) -> Self {
        Self { ty: ty.to_owned(), mangled: ty.to_owned(), value: value.to_string() }
    }
}

impl Writer<'_> {
    /// Writes an intrinsic if it is not as it was in LLVM 14, and says whether it did.
    pub fn old_intrinsic(&mut self, op: Op, intrinsic: Intrinsic, result: Type, arguments: &[Argument]) -> bool {
        let (ir, name) = (self.ir, intrinsic.name());
        let operand = |index| op.operand(ir, index);
        let last = match name {
            "llrint" | "llround" | "lrint" | "lround" | "ptrmask" if result.as_vector(ir).is_some() => {
                self.scalar_calls(op, name, result)
            }
            _ if let Some(changes) = changes(name) => {
                self.changed_intrinsic(op, intrinsic, result, arguments, changes);
                return true;
            }
            _ if MISSING.split(' ').any(|missing| missing == name) => {
                self.lacks(&format!("`llvm.{name}`"));
                return true;
            }
            _ if IN_LIBM.contains(&name) => self.libm_calls(op, name, result),
            // LLVM 14 reads these two, but has no x86 code for them.
            "maximum" | "minimum" => {
                let [left, right] = [0, 1].map(|index| self.bare(operand(index)));
                self.extremum(name == "maximum", result, &left, &right)
            }
            "vector.reduce.fmaximum" | "vector.reduce.fminimum" => {
                let lanes = self.lanes_of(operand(0)).into_iter();
                let is_maximum = name.ends_with("maximum");
                lanes.reduce(|left, right| self.extremum(is_maximum, result, &left, &right)).unwrap_or_default()
            }
            "scmp" | "ucmp" => {
                let truth = result.with_scalar(ir, Type::I1);
                let [above, below] = ["gt ", "lt "].map(|order| {
                    let holds = self.beforehand(("icmp ", &name[..1], order, operand(0), ", ", Bare(operand(1))));
                    self.beforehand(("zext ", truth, " ", &*holds, " to ", result))
                });
                self.beforehand(("sub ", result, " ", &*above, ", ", &*below))
            }
            "is.fpclass" => {
                let classes = op.property(ir, "bit").and_then(|bits| bits.as_i64(ir)).unwrap_or(0);
                self.class_test(operand(0), classes, result)
            }
            "threadlocal.address" => self.bare(operand(0)),
            _ => return false,
        };
        self.put(("bitcast ", result, " ", &*last, " to ", result));
        true
    }

    /// Refuses a `llvm.call_intrinsic` of what only its own op can be given the old form of.
    pub fn check_intrinsic_by_name(&mut self, function: &str) {
        let Some(name) = self.is_typed().then(|| Intrinsic::named(function)).flatten().map(Intrinsic::name) else {
            return;
        };
        let mut new = MISSING.split(' ').chain(IN_LIBM).chain(EXPANDED);
        if changes(name).is_some() || new.any(|new| new == name) {
            self.lacks(&format!("today's form of `llvm.{name}`"));
        }
    }

    fn bare(&mut self, value: Value) -> String {
        self.aside(|writer| writer.put(Bare(value)))
    }

    fn changed_intrinsic(&mut self, op: Op, intrinsic: Intrinsic, result: Type, new: &[Argument], changes: &[Change]) {
        let ir = self.ir;
        let mut old: Vec<_> = new.iter().map(|&argument| self.passed(argument)).collect();
        let (mut overloads, mut added) = (intrinsic.overloaded(), None);
        for &change in changes {
            match change {
                Change::ToVector(index) | Change::ToElement(index) => {
                    let vector = if index == 0 { result } else { op.operand(ir, 0).ty(ir) };
                    let pointee = if change == Change::ToVector(index) { vector } else { vector.scalar(ir) };
                    old[index] = self.passed_pointer(op.operand(ir, index), pointee);
                    let bytes = intrinsic.aligned_argument().and_then(|_| alignment(op, ir));
                    if changes.contains(&Change::Alignment) {
                        added = Some((index + 1, Passed::number("i32", bytes.unwrap_or(1).max(1))));
                    } else {
                        let attribute = self.aside(|writer| writer.alignment("", bytes));
                        old[index].value = format!("{attribute} {}", old[index].value).trim_start().to_owned();
                    }
                }
                Change::Overloads(count) => {
                    let mut types = new.iter().filter_map(|argument| argument.ty(ir)).chain([result]);
                    if count == 0 && types.any(|ty| address_space(ir, ty) != 0) {
                        self.lacks(&format!("`llvm.{}` in another address space", intrinsic.name()));
                    }
                    overloads = &overloads[..count.min(overloads.len())];
                }
                Change::Size => added = Some((0, Passed::number("i64", -1))),
                Change::Arguments(count) => old.truncate(count),
                Change::Experimental | Change::Alignment => {}
            }
        }
        let name = self.aside(|writer| {
            writer.put(("llvm.", changes.contains(&Change::Experimental).then_some("experimental."), intrinsic.name()));
            for &overload in overloads {
                writer.put(".");
                match overload {
                    Overload::Argument(index) => writer.put(&*old[index].mangled),
                    _ => writer.mangle(result),
                }
            }
        });
        if let Some((position, argument)) = added {
            old.insert(position, argument);
        }
        if intrinsic == Intrinsic::CoroEnd {
            // It had a result, which must not take a number.
            let number = self.fresh();
            self.put(("%t", number, " = "));
            return self.old_call(&name, Type::I1, &old);
        }
        self.old_call(&name, result, &old);
        self.put(op.property(ir, "nontemporal").map(|_| ", !nontemporal !{i32 1}"));
    }

    fn passed(&mut self, argument: Argument) -> Passed {
        let Some(ty) = argument.ty(self.ir) else { return Passed::number("metadata", 0) };
        let value = self.aside(|writer| match argument {
            Argument::Operand(value, _) => writer.put(Bare(value)),
            Argument::Number(_, number) => writer.constant(ty, number),
            _ => writer.put("poison"),
        });
        Passed { ty: self.aside(|writer| writer.put(ty)), mangled: self.aside(|writer| writer.mangle(ty)), value }
    }

    fn passed_pointer(&mut self, pointer: Value, pointee: Type) -> Passed {
        let (ir, opaque) = (self.ir, pointer.ty(self.ir));
        let ty = self.aside(|writer| writer.put(PointerTo(opaque, pointee)));
        let mangled = self.aside(|writer| {
            let vector = opaque.as_vector(ir);
            writer.put(vector.map(|it| (if it.is_scalable() { "nxv" } else { "v" }, it.shape.first().copied())));
            writer.put(("p", address_space(ir, opaque)));
            writer.mangle(pointee);
        });
        Passed { value: self.cast_to(pointer, &ty), ty, mangled }
    }

    /// Writes a call, and declares its callee unless the module does.
    fn old_call(&mut self, name: &str, result: Type, arguments: &[Passed]) {
        let types = arguments.iter().map(|argument| &*argument.ty).collect::<Vec<_>>().join(", ");
        let symbol = Name::new(self.ir, name);
        self.put(("call ", result, " "));
        match self.symbols.get(symbol) {
            Some(func) if func.cast::<Func>(self.ir).is_some() => {
                let ty = self.aside(|writer| writer.put((result, " (", &*types, ")")));
                self.address_as(symbol, &ty);
            }
            Some(_) => {
                self.fail(format!("needs the function `{name}`, but the module has that name for something else"))
            }
            None => {
                self.put(("@", name));
                if self.intrinsics.insert(name.to_owned()) {
                    let declaration = self.aside(|it| it.put(("\ndeclare ", result, " @", name, "(", &*types, ")\n")));
                    self.declarations += &declaration;
                }
            }
        }
        self.put("(");
        self.separated(arguments, |writer, argument| writer.put((&*argument.ty, " ", &*argument.value)));
        self.put(")");
    }

    /// The name of each lane of a vector, or that of a scalar.
    fn lanes_of(&mut self, value: Value) -> Vec<String> {
        let ty = value.ty(self.ir);
        match member_count(self.ir, ty) {
            Some(count @ ..=0x1_0000) => {
                (0..count).map(|lane| self.beforehand(("extractelement ", value, ", i32 ", lane))).collect()
            }
            _ if ty.as_vector(self.ir).is_none() => vec![self.bare(value)],
            _ => {
                self.lacks("this function of a scalable or huge vector");
                Vec::new()
            }
        }
    }

    fn libm_calls(&mut self, op: Op, name: &str, result: Type) -> String {
        let (ir, scalar) = (self.ir, result.scalar(self.ir));
        let (wide, suffix) = match scalar.float_kind(ir) {
            Some(FloatKind::F64) => (scalar, ""),
            Some(FloatKind::F32 | FloatKind::F16 | FloatKind::BF16) => (Type::F32, "f"),
            _ => (scalar, "l"),
        };
        let types: Vec<_> = op.operand_types(ir).iter().map(|ty| ty.scalar(ir)).collect();
        if scalar.float_kind(ir) == Some(FloatKind::F128) || types.iter().any(|&ty| ty != scalar && ty != Type::I32) {
            self.lacks(&format!("`llvm.{name}` for these types"));
        }
        self.lane_by_lane(op, result, |writer, mut arguments| {
            for (argument, _) in arguments.iter_mut().zip(&types).filter(|&(_, &ty)| ty == scalar && ty != wide) {
                argument.value = writer.beforehand(("fpext ", scalar, " ", &*argument.value, " to ", wide));
                argument.ty = writer.aside(|writer| writer.put(wide));
            }
            let value = writer.call_beforehand(&format!("{name}{suffix}"), wide, &arguments);
            if scalar == wide { value } else { writer.beforehand(("fptrunc ", wide, " ", &*value, " to ", scalar)) }
        })
    }

    /// Calls an intrinsic that took only scalars. Its name has the types of its result and of its last argument.
    fn scalar_calls(&mut self, op: Op, name: &str, result: Type) -> String {
        let scalar = result.scalar(self.ir);
        let returned = self.aside(|writer| writer.mangle(scalar));
        self.lane_by_lane(op, result, |writer, arguments| {
            let last = arguments.last().map_or("", |argument| &argument.mangled);
            writer.call_beforehand(&format!("llvm.{name}.{returned}.{last}"), scalar, &arguments)
        })
    }

    fn call_beforehand(&mut self, name: &str, result: Type, arguments: &[Passed]) -> String {
        let call = self.aside(|writer| writer.old_call(name, result, arguments));
        self.beforehand(&*call)
    }

    /// The result of `op`, made of what `compute` gives for each lane of its operands. A scalar is in every lane.
    fn lane_by_lane(&mut self, op: Op, result: Type, compute: impl Fn(&mut Self, Vec<Passed>) -> String) -> String {
        let (ir, scalar) = (self.ir, result.scalar(self.ir));
        let operands: Vec<_> =
            op.operands(ir).into_iter().map(|it| (it.ty(ir).scalar(ir), self.lanes_of(it))).collect();
        (0..operands[0].1.len()).fold("poison".to_owned(), |all, lane| {
            let arguments = operands.iter().map(|(ty, lanes)| {
                let value = lanes.get(lane).or(lanes.first()).cloned().unwrap_or_default();
                Passed { value, ..self.passed(Argument::Poison(*ty)) }
            });
            let arguments = arguments.collect();
            let one = compute(self, arguments);
            if result == scalar {
                return one;
            }
            self.beforehand((("insertelement ", result, " ", &*all), (", ", scalar, " ", &*one), ", i32 ", lane))
        })
    }

    /// The integer type, or vector of them, that holds the bits of a float type.
    fn bits_type(&self, ty: Type) -> (Type, u32) {
        let width = ty.scalar(self.ir).bit_width(self.ir).unwrap_or(128);
        (ty.with_scalar(self.ir, Type::integer(self.ir, width)), width)
    }

    /// The greater or lesser of two floats, where a NaN wins and -0 is below +0.
    fn extremum(&mut self, is_maximum: bool, ty: Type, left: &str, right: &str) -> String {
        let (bits, truth) = (self.bits_type(ty).0, ty.with_scalar(self.ir, Type::I1));
        let (order, merge) = if is_maximum { ("ogt", "and ") } else { ("olt", "or ") };
        let [left_bits, right_bits] = [left, right].map(|it| self.beforehand(("bitcast ", ty, " ", it, " to ", bits)));
        let merged = self.beforehand((merge, bits, " ", &*left_bits, ", ", &*right_bits));
        let merged = self.beforehand(("bitcast ", bits, " ", &*merged, " to ", ty));
        let nan = self.beforehand(("fadd ", ty, " ", left, ", ", right));
        [(order, left), ("oeq", &merged), ("uno", &nan)].into_iter().fold(right.to_owned(), |rest, (test, value)| {
            let holds = self.beforehand(("fcmp ", test, " ", ty, " ", left, ", ", right));
            self.beforehand((("select ", truth, " ", &*holds), (", ", ty, " ", value), (", ", ty, " ", &*rest)))
        })
    }

    /// Whether a float is in one of `classes`. Each class is a range of its bits, read as an unsigned number.
    fn class_test(&mut self, value: Value, classes: i64, truth: Type) -> String {
        let (ir, ty) = (self.ir, value.ty(self.ir));
        let (bits, width) = self.bits_type(ty);
        let fraction = match ty.scalar(ir).float_kind(ir) {
            Some(FloatKind::BF16) => 7,
            Some(FloatKind::F16) => 10,
            Some(FloatKind::F32) => 23,
            Some(FloatKind::F64) => 52,
            Some(FloatKind::F128) => 112,
            _ => {
                self.lacks("`llvm.is.fpclass` for this type");
                return String::new();
            }
        };
        let (sign, normal) = (1u128 << (width - 1), 1u128 << fraction);
        let infinity = sign - normal;
        let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
        let number = self.beforehand(("bitcast ", value, " to ", bits));
        let mut found = "zeroinitializer".to_owned();
        // From zero up to the quiet NaNs, the bit that stands for each range.
        for (base, flags) in [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])] {
            for (range, _) in starts.windows(2).zip(flags).filter(|&(_, flag)| classes >> flag & 1 == 1) {
                let [start, length] = [base + range[0], range[1] - range[0]].map(|bound| match bits.as_vector(ir) {
                    Some(_) => self.aside(|writer| writer.old_splat(bits, &format!("i{width} {bound}"))),
                    None => bound.to_string(),
                });
                let offset = self.beforehand(("sub ", bits, " ", &*number, ", ", &*start));
                let is_inside = self.beforehand(("icmp ult ", bits, " ", &*offset, ", ", &*length));
                found = self.beforehand(("or ", truth, " ", &*found, ", ", &*is_inside));
            }
        }
        found
    }
}
