//! Folding: simplifying an op to values or constants that need no new op.

use smallvec::SmallVec;

use crate::limits::MAX_FOLDED_WIDTH;
use crate::traits::ConstantLike;
use crate::{Attribute, Edit, Ir, Op, TypeKind, Value};

/// What an op folds to.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Folded {
    /// A value that exists already, for the one result.
    Value(Value),
    /// A constant, for the one result.
    Constant(Attribute),
    /// A value or a constant for each result.
    Each(Vec<Folded>),
    /// The op itself was made simpler, and stays.
    InPlace,
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attribute> for Folded {
    fn from(constant: Attribute) -> Self {
        Self::Constant(constant)
    }
}

/// What a fold hook sees: the IR, and what is known of the operands. It may change the op, and nothing else.
pub struct Folder<'a> {
    ir: &'a mut Ir,
    assumed: &'a [(Value, Attribute)],
}

impl Folder<'_> {
    /// The constant that a value is known, or assumed by an analysis, to have.
    ///
    /// A constant of another type than the value's, as in `llvm.mlir.constant(1 : index) : i32`, does not count: a
    /// hook can rely on the widths that its op's types give. A value of a dialect's own type is exempt, since its
    /// dialect says what stands for it, such as an `i32` for the bits of a fixed-point number. Nor do integers of more
    /// than 8,192 bits count, which keeps every fold quick.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attribute> {
        let assumed = self.assumed.iter().find(|known| known.0 == value).map(|known| known.1);
        let (constant, wanted) = (assumed.or_else(|| value.constant(self.ir))?, value.ty(self));
        let fits = constant.ty(self).is_none_or(|ty| ty == wanted || matches!(wanted.kind(self), TypeKind::Dialect(_)));
        let is_narrow = || wanted.scalar(self).integer_width(self).is_none_or(|width| width <= MAX_FOLDED_WIDTH);
        (fits && (wanted.is_scalar_constant() || is_narrow())).then_some(constant)
    }
}

impl std::ops::Deref for Folder<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl Edit for Folder<'_> {
    fn ir_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

/// The interface of a [`ConstantLike`] op whose constant is not simply its `value` property.
pub trait ConstantValue {
    /// The constant.
    fn constant_value(&self, ir: &Ir) -> Attribute;
}

impl Value {
    /// The value's constant, if a [`ConstantLike`] op defines it.
    #[inline]
    #[track_caller]
    pub fn constant(self, ir: &Ir) -> Option<Attribute> {
        fn value_of(op: Op, ir: &Ir) -> Option<Attribute> {
            let (arena, data) = ir.op_data(op);
            let slot = data.definition.properties.iter().position(|property| property.name == "value");
            let stored = slot.and_then(|slot| arena.property(data, slot));
            stored.or_else(|| Some(op.interface::<dyn ConstantValue>(ir)?.constant_value(ir)))
        }
        let (arena, data) = ir.value_data(self);
        arena.ops.get(data.owner).filter(|op| op.definition.has::<ConstantLike>())?;
        value_of(arena.op(data.owner), ir)
    }

    /// The value's constant, if that is an integer that fits an `i64`.
    #[track_caller]
    pub fn constant_i64(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }
}

impl Op {
    /// Tries the op's fold hook, then what its traits allow. The caller replaces the results, if it wants to.
    pub fn fold(self, ir: &mut impl Edit) -> Option<Folded> {
        self.fold_assuming(ir.ir_mut(), &[])
    }

    /// [`fold`](Self::fold), taking some values to be the given constants.
    #[doc(hidden)]
    pub fn fold_assuming(self, ir: &mut Ir, assumed: &[(Value, Attribute)]) -> Option<Folded> {
        let hook = self.definition(ir).hooks.fold;
        let folded = hook.and_then(|fold| fold(self, &mut Folder { ir, assumed }));
        // In a graph region an op can fold to its own result, which would get nowhere.
        let is_circular = |folded: &Folded| matches!(folded, Folded::Value(v) if v.defining_op(ir) == Some(self));
        match folded {
            Some(folded) if !is_circular(&folded) => Some(folded),
            _ => self.fold_by_traits(ir),
        }
    }

    fn fold_by_traits(self, ir: &mut Ir) -> Option<Folded> {
        use crate::traits::{Commutative, Idempotent, Involution};
        let definition = self.definition(ir);
        if !(definition.has::<Commutative>() || definition.has::<Idempotent>() || definition.has::<Involution>()) {
            return None;
        }
        let (arena, data) = ir.op_data(self);
        // The usual case: two different operands, and no constant on the left.
        if let [a, b] = arena.uses.run(data.operands, data.operand_count)
            && a.target != b.target
            && arena.ops.get(arena.values[a.target].owner).is_none_or(|op| !op.definition.has::<ConstantLike>())
        {
            return None;
        }
        let operands = self.operands(ir);
        let inner = || operands[0].defining_op(ir).filter(|&op| op != self && op.definition(ir) == definition);
        match *operands {
            [a, b] if a == b && definition.has::<Idempotent>() => return Some(a.into()),
            [a] if definition.has::<Idempotent>() && inner().is_some() => return Some(a.into()),
            [_] if definition.has::<Involution>() => return Some(inner()?.operand(ir, 0).into()),
            _ => {}
        }
        let is_constant = |value: &Value| value.defining_op(ir).is_some_and(|op| op.has::<ConstantLike>(ir));
        if !definition.has::<Commutative>() || operands.is_sorted_by_key(is_constant) {
            return None;
        }
        let mut sorted: SmallVec<[Value; 4]> = operands;
        sorted.sort_by_key(is_constant);
        self.set_operands(ir, &sorted);
        Some(Folded::InPlace)
    }
}
