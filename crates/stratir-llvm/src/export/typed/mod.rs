//! Text that LLVM 14 can read: typed pointers, and only the words and intrinsics that it knew.
//!
//! No pointer is asked what it points to. Every pointer value is an `i8*`, and an instruction that names a type gets a
//! bitcast before it, or after it if it makes a pointer. Those extra values have names, so the numbering is as ever.
//!
//! The rest of the writer calls the hooks here, which write what it would have if pointers are opaque.

mod calls;
mod debug;
mod intrinsics;
mod words;

use stratir::prelude::*;

use super::constants::{MOST_EXPANDED, member, member_count};
use super::writer::{Address, Bare, Piece, Writer};
use crate::dialect::{Alias, Array, Func, Gep, GepIndex, Global, IFunc, ModuleFlag, ModuleFlagBehavior, Pointer};

/// The casts around the instruction being written.
#[derive(Default)]
pub struct Casts {
    count: u32,
    /// Whole lines that go before it.
    before: String,
    /// What it really gives, and the type of its op's result.
    after: Option<(String, Type)>,
}

/// The type of a pointer, or of a vector of them, as pointing to the second member.
struct PointerTo<P>(Type, P);

impl<P: Piece> Piece for PointerTo<P> {
    fn write(self, writer: &mut Writer) {
        let (ir, Self(ty, pointee)) = (writer.ir, self);
        let vector = ty.as_vector(ir);
        let lanes = vector.map(|it| ("<", it.is_scalable().then_some("vscale x "), it.shape.first().copied(), " x "));
        writer.put((lanes, pointee, Star(address_space(ir, ty)), vector.map(|_| ">")));
    }
}

/// What makes a pointer type of the type before it, in this address space.
pub struct Star(pub u32);

impl Piece for Star {
    fn write(self, writer: &mut Writer) {
        writer.put(((self.0 != 0).then_some((" addrspace(", self.0, ")")), "*"));
    }
}

fn address_space(context: &Context, ty: Type) -> u32 {
    ty.scalar(context).downcast::<Pointer>(context).map_or(0, |pointer| pointer.address_space)
}

/// The type that the indices of a `getelementptr` lead to.
fn reached(ir: &Ir, gep: Gep) -> Type {
    gep.indices(ir).skip(1).fold(gep.elem_type(ir), |ty, index| match (ty.downcast::<Array>(ir), index) {
        (Some(array), _) => array.element,
        (None, GepIndex::Constant(index)) => member(ir, ty, index as u64),
        (None, GepIndex::Value(index)) => member(ir, ty, index.constant_i64(ir).unwrap_or(0) as u64),
    })
}

/// A pointer operand with its type, through which an instruction reaches a value of the second member's type.
pub struct Reaching(pub Value, pub Type);

impl Piece for Reaching {
    fn write(self, writer: &mut Writer) {
        let Self(pointer, pointee) = self;
        if !writer.is_typed() {
            return writer.put(pointer);
        }
        let ty = writer.aside(|writer| writer.put(PointerTo(pointer.ty(writer.ir), pointee)));
        let value = writer.cast_to(pointer, &ty);
        writer.put((&*ty, " ", &*value));
    }
}

impl Writer<'_> {
    #[inline]
    pub fn is_typed(&self) -> bool {
        self.casts.is_some()
    }

    fn lacks(&mut self, what: &str) {
        self.fail(format!("uses {what}, which LLVM 14 does not have, so it cannot be exported with typed pointers"));
    }

    fn fresh(&mut self) -> u32 {
        let casts = self.casts.get_or_insert_default();
        casts.count += 1;
        casts.count
    }

    /// Puts an instruction before the one being written, and gives the name of its result.
    fn beforehand(&mut self, instruction: impl Piece) -> String {
        let name = format!("%t{}", self.fresh());
        let line = self.aside(|writer| writer.put(("  ", &*name, " = ", instruction, "\n")));
        self.casts.get_or_insert_default().before += &line;
        name
    }

    /// The name of `pointer` as a value of type `ty`.
    fn cast_to(&mut self, pointer: Value, ty: &str) -> String {
        if self.aside(|writer| writer.put(pointer.ty(writer.ir))) == ty {
            return self.aside(|writer| writer.put(Bare(pointer)));
        }
        self.beforehand(("bitcast ", pointer, " to ", ty))
    }

    /// Notes that the instruction being written makes its `result` point to a `pointee`.
    pub fn gives_pointer_to(&mut self, result: Value, pointee: Type) {
        if self.is_typed() && pointee != Type::I8 {
            let ty = result.ty(self.ir);
            let made = self.aside(|writer| writer.put(PointerTo(ty, pointee)));
            self.casts.get_or_insert_default().after = Some((made, ty));
        }
    }

    /// Completes the text of an op, which begins at `start`: its words become old ones, and it gets its casts.
    pub fn complete_for_old_llvm(&mut self, start: usize) {
        let text = self.out.split_off(start);
        match text.trim_start().strip_prefix("#dbg_").and_then(|record| record.split_once('(')) {
            Some((kind, operands)) => self.debug_call(kind, operands),
            None => self.old_words(&text),
        }
        let Some(casts) = self.casts.as_mut().filter(|it| !it.before.is_empty() || it.after.is_some()) else { return };
        let (before, after) = (std::mem::take(&mut casts.before), casts.after.take());
        let line = self.out.split_off(self.out[..start].rfind('\n').map_or(0, |end| end + 1));
        self.put(&*before);
        match after.zip(line.split_once(" = ")) {
            Some(((made, ty), (result, instruction))) => {
                let number = self.fresh();
                self.put(("  %t", number, " = ", instruction, "\n"));
                self.put((result, " = bitcast ", &*made, " %t", number, " to ", ty));
            }
            None => self.put(&*line),
        }
    }

    /// Notes that the instruction being written is this `getelementptr`.
    #[inline]
    pub fn gives_member(&mut self, gep: Gep) {
        if self.is_typed() {
            self.gives_pointer_to(gep.res(self.ir), reached(self.ir, gep));
        }
    }

    /// Checks the type that an `atomicrmw` works on.
    pub fn check_exchanged(&mut self, ty: Type) {
        if self.is_typed() && !ty.is_float(self.ir) && ty.integer_width(self.ir).is_none() {
            self.lacks("an `atomicrmw` on a pointer or a vector");
        }
    }

    /// Writes a constant `getelementptr` with its casts, but for the last bracket. `next` writes each operand in turn.
    pub fn typed_constant_gep(&mut self, gep: Gep, next: &mut dyn FnMut(&mut Self)) {
        let ir = self.ir;
        let (source, base, result) = (gep.elem_type(ir), gep.base(ir).ty(ir), gep.res(ir).ty(ir));
        self.put(("bitcast (", PointerTo(result, reached(ir, gep)), " "));
        self.gep_keywords(gep.no_wrap_flags(ir));
        self.put(("(", source, ", ", PointerTo(base, source), " bitcast ("));
        next(self);
        self.put((" to ", PointerTo(base, source), ")"));
        for index in gep.indices(ir) {
            self.put(", ");
            if let GepIndex::Constant(index) = index { self.put(("i32 ", index)) } else { next(self) }
        }
        self.put((") to ", result));
    }

    /// The type of what a symbol stands for, and its address space.
    fn symbol_type(&mut self, name: Name) -> (String, u32) {
        let (ir, symbol) = (self.ir, self.symbols.get(name));
        let mut space = 0;
        let ty = self.aside(|writer| match symbol {
            Some(op) if let Some(func) = op.cast::<Func>(ir) => writer.signature(func),
            Some(op) if let Some(ifunc) = op.cast::<IFunc>(ir) => writer.put(ifunc.i_func_type(ir)),
            Some(op) if let Some(global) = op.cast::<Global>(ir) => {
                space = global.addr_space(ir) as u32;
                writer.put(global.global_type(ir));
            }
            Some(op) if let Some(alias) = op.cast::<Alias>(ir) => {
                space = alias.aliasee(ir).map_or(0, |address| address_space(ir, address.ty(ir)));
                writer.put(alias.alias_type(ir));
            }
            _ => writer.fail("refers to a symbol that has no address"),
        });
        (ty, space)
    }

    /// Writes the address of a symbol as a constant.
    pub fn address(&mut self, name: Name) {
        if self.is_typed() { self.address_as(name, "i8") } else { self.put(Address(name)) }
    }

    fn address_as(&mut self, name: Name, pointee: &str) {
        match self.symbol_type(name) {
            (ty, _) if ty == pointee => self.put(Address(name)),
            (ty, space) => {
                self.put(("bitcast (", &*ty, Star(space), " ", Address(name), (" to ", pointee, Star(space), ")")));
            }
        }
    }

    /// Writes a constant of the pointer type `ty`, which `write` makes, with its type, as pointing to a `pointee`.
    pub fn constant_pointer<T>(
        &mut self,
        ty: Type,
        pointee: impl Piece + Copy,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_typed = self.is_typed();
        self.put((is_typed.then_some((PointerTo(ty, pointee), " bitcast (")), ty, " "));
        let written = write(self);
        self.put(is_typed.then_some((" to ", PointerTo(ty, pointee), ")")));
        written
    }

    /// Writes a vector whose lanes are all the constant `lane`, which includes its type.
    pub fn old_splat(&mut self, vector: Type, lane: &str) {
        match member_count(self.ir, vector) {
            Some(count @ ..=MOST_EXPANDED) => {
                self.put("<");
                self.separated(0..count, |writer, _| writer.put(lane));
                self.put(">");
            }
            Some(count) => self.fail(format!("would be written out as {count} elements; the limit is {MOST_EXPANDED}")),
            None => {
                self.put(("shufflevector (", vector, " insertelement (", vector, " poison, ", lane, ", i32 0), "));
                self.put((vector, " poison, ", vector.with_scalar(self.ir, Type::I32), " zeroinitializer)"));
            }
        }
    }

    /// How a module flag is merged. LLVM 14 cannot take the least, and merged those flags like this.
    pub fn behavior(&self, flag: &ModuleFlag) -> ModuleFlagBehavior {
        match flag.behavior {
            ModuleFlagBehavior::Min if self.is_typed() => match flag.key.as_bytes(self.ir) {
                b"PIC Level" => ModuleFlagBehavior::Max,
                _ => ModuleFlagBehavior::Error,
            },
            behavior => behavior,
        }
    }
}
