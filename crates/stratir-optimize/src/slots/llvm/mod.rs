//! `llvm.alloca` as a slot, and the markers that may go with it.

mod bits;
mod blocks;
mod parts;
mod scalars;

use stratir::prelude::*;
use stratir_llvm::dialect::{
    AddrSpaceCast, Alloca, Bitcast, DbgDeclare, DbgValue, Gep, GepIndex, InvariantEnd, InvariantStart, Landingpad,
    LaunderInvariantGroup, LifetimeEnd, LifetimeStart, Load, Memcpy, MemcpyInline, Memmove, Memset, MemsetInline,
    Store, StripInvariantGroup, Undef,
};

use self::blocks::{Fill, Transfer};
use super::{Access, Aggregate, Allocation, Marker, PartAccess, Slot, attach};

/// Gives each of the ops the interface, as the wrapper has it.
macro_rules! attach_as {
    ($context:ident, $interface:ident, $wrapper:ident: $($op:ty),*) => {
        $($context.attach::<$op, dyn $interface>(|op| Box::new($wrapper(*op)));)*
    };
}

pub(super) fn register(context: &Context) {
    attach!(context, Allocation: Alloca);
    attach!(context, Aggregate: Alloca);
    attach!(context, Access: Load, Store);
    attach!(context, PartAccess: Load, Store, Gep);
    attach_as!(context, Access, Fill: Memset, MemsetInline);
    attach_as!(context, PartAccess, Fill: Memset, MemsetInline);
    attach_as!(context, Access, Transfer: Memcpy, MemcpyInline, Memmove);
    attach_as!(context, PartAccess, Transfer: Memcpy, MemcpyInline, Memmove);
    attach!(context, Marker: Gep, DbgDeclare, DbgValue, Bitcast, AddrSpaceCast, LifetimeStart, LifetimeEnd);
    attach!(context, Marker: InvariantStart, InvariantEnd, LaunderInvariantGroup, StripInvariantGroup);
}

impl Allocation for Alloca {
    fn content(&self, ir: &Ir) -> Option<Type> {
        // Elsewhere the op may run many times, and make more memory each time.
        self.block(ir)?.is_entry(ir).then(|| self.elem_type(ir))
    }

    fn initial(&self, b: &mut Builder, slot: Slot) -> Value {
        Undef::build(b, slot.ty)
    }
}

impl Marker for Bitcast {}
impl Marker for AddrSpaceCast {}
impl Marker for LifetimeStart {}
impl Marker for LifetimeEnd {}
impl Marker for InvariantStart {}
impl Marker for InvariantEnd {}
impl Marker for LaunderInvariantGroup {}
impl Marker for StripInvariantGroup {}

impl Marker for Gep {
    fn is_dispensable(&self, ir: &Ir) -> bool {
        self.indices(ir).all(|index| index == GepIndex::Constant(0))
    }
}

impl Marker for DbgDeclare {
    fn observe(&self, b: &mut Builder, value: Value) {
        // A landing pad must stay first in its block.
        if let Some(pad) = b.cursor().point.block(b).first_op(b).filter(|first| first.is::<Landingpad>(b))
            && b.cursor().point == InsertionPoint::Before(pad)
        {
            b.move_to(InsertionPoint::after(b, pad));
        }
        let variable = self.field_attribute(b, Self::VAR_INFO);
        let expression = self.field_attribute(b, Self::LOCATION_EXPR);
        let mut state = OpState::new(DbgValue::definition(), b.location());
        state.operands.push(value);
        state.set_property(DbgValue::VAR_INFO, variable);
        state.set_property(DbgValue::LOCATION_EXPR, expression);
        b.insert(&state);
    }
}

impl Marker for DbgValue {
    /// The variable no longer has the value that it had before, and a debugger must be told so.
    fn leave(&self, b: &mut Builder) {
        let ty = self.value(b).ty(b);
        let unknown = Undef::build(b, ty);
        b.copy(**self, &mut Mapping::new()).set_operand(b, 0, unknown);
    }
}
