//! Functions and calls. A parameter with an attribute such as `byval(T)` is the one pointer that is not an `i8*`.

use stratir::prelude::*;

use super::super::writer::{Address, Bare, Spelt, Writer};
use super::{PointerTo, Star, address_space};
use crate::dialect::parameters::{self, Holds};
use crate::dialect::{Func, Function};

/// The type that the attributes at `index` of an `arg_attrs` name.
fn pointee(context: &Context, list: Option<Attribute>, index: usize) -> Option<Type> {
    let entries = list?.as_array(context)?.get(index)?.as_dictionary(context)?.entries();
    let names_type = |name: Name| parameters::find(name.as_str(context)).is_some_and(|it| it.holds == Holds::Type);
    entries.iter().find(|entry| names_type(entry.0))?.1.as_type(context)
}

impl Writer<'_> {
    /// Writes the type of the parameter at `index` of a function that has these `attributes`.
    pub fn parameter_type(&mut self, ty: Type, attributes: Option<Attribute>, index: usize) {
        match pointee(self.ir, attributes.filter(|_| self.is_typed()), index) {
            Some(pointee) => self.put(PointerTo(ty, pointee)),
            None => self.put(ty),
        }
    }

    pub(super) fn signature(&mut self, func: Func) {
        let attributes = func.field_attribute(self.ir, Func::ARG_ATTRS);
        self.function_type(func.ty(self.ir), |writer, index| pointee(writer.ir, attributes, index));
    }

    fn function_type(&mut self, function: &Function, pointee: impl Fn(&Self, usize) -> Option<Type>) {
        self.put((function.result, " ("));
        self.separated(function.parameters.iter().enumerate(), |writer, (index, &ty)| match pointee(writer, index) {
            Some(pointee) => writer.put(PointerTo(ty, pointee)),
            None => writer.put(ty),
        });
        self.end_parameters(function);
    }

    /// Starts a function's body by making an `i8*` of each parameter that is another pointer.
    pub fn cast_parameters(&mut self, body: Region) {
        let ir = self.ir;
        let Some(entry) = body.entry(ir).filter(|_| self.is_typed()) else { return };
        let attributes = body.parent(ir).property(ir, "arg_attrs");
        for (index, parameter) in entry.arguments(ir).into_iter().enumerate() {
            let Some(pointee) = pointee(ir, attributes, index) else { continue };
            let (number, ty) = (self.fresh(), parameter.ty(ir));
            self.put(("  %t", number, " = bitcast ", PointerTo(ty, pointee), " %", index, " to ", ty));
            self.put("\n");
            self.values.insert(parameter, Spelt::Cast(number));
        }
    }

    /// With typed pointers, what the argument at `index` of a call must point to: the call or its callee may say.
    #[inline]
    pub fn argument_pointee(&self, call: Op, index: usize) -> Option<Type> {
        let ir = self.ir;
        let callee = || self.symbols.get(FlatSymbol::decode(ir, call.property(ir, "callee")?)?);
        let named_by = |op: Op| pointee(ir, op.property(ir, "arg_attrs"), index);
        self.is_typed().then(|| named_by(call).or_else(|| named_by(callee()?)))?
    }

    /// Writes the type and the callee of a call or an invoke. `ty` is its result, or the type of a variadic callee.
    pub fn typed_callee(&mut self, call: Op, callee: Option<Name>, ty: Type, arguments: &[Value]) {
        let ir = self.ir;
        let plain =
            Function { result: ty, parameters: arguments.iter().map(|it| it.ty(ir)).collect(), is_variadic: false };
        let function = ty.downcast(ir).unwrap_or(&plain);
        let spelt = self.aside(|writer| {
            writer.function_type(function, |writer, index| writer.argument_pointee(call, index));
        });
        if function.is_variadic {
            self.put((&*spelt, " "))
        } else {
            self.put((function.result, " "))
        }
        match callee {
            Some(name) if self.symbols.get(name).is_none() => self.put(Address(name)),
            Some(name) => self.address_as(name, &spelt),
            None => {
                let pointer = call.operand(ir, 0);
                let ty = self.aside(|writer| writer.put((&*spelt, Star(address_space(ir, pointer.ty(ir))))));
                let name = self.cast_to(pointer, &ty);
                self.put(&*name);
            }
        }
    }

    /// Writes an argument with its type and its `attributes`. With typed pointers, it is cast to point to `pointee`.
    #[inline]
    pub fn argument(&mut self, value: Value, pointee: Option<Type>, attributes: impl FnOnce(&mut Self)) {
        let Some(pointee) = pointee.filter(|_| self.is_typed()) else {
            self.put(value.ty(self.ir));
            attributes(self);
            return self.put((" ", Bare(value)));
        };
        let ty = self.aside(|writer| writer.put(PointerTo(value.ty(writer.ir), pointee)));
        let name = self.cast_to(value, &ty);
        self.put(&*ty);
        attributes(self);
        self.put((" ", &*name));
    }
}
