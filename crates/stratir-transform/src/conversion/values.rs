//! What a [`Rewriter`] offers during a conversion.
//!
//! Every change takes effect at once. Where a value of the new type meets a user of the old one, or the other
//! way round, a cast bridges them, and converting that user later looks through it. The casts that are left at
//! the end cancel, or become what the type converter's materializations make of them.

use std::mem::take;

use foldhash::HashMap;
use stratir_ir::Dominance;
use stratir_ir::builtin::UnrealizedCast;
use stratir_ir::prelude::*;

use super::TypeConverter;
use crate::passes::reconcile::reconcile;
use crate::{Rewrite, Rewriter};

pub(crate) struct Converting<'a> {
    types: &'a TypeConverter,
    cache: HashMap<Type, Option<Types>>,
    /// The last type that was converted to one type, and that type.
    last: Option<(Type, Type)>,
    /// The casts that the conversion has made, in order.
    casts: Vec<UnrealizedCast>,
    /// For each of them, the type that its values had before conversion.
    originals: HashMap<Op, Type>,
    /// The cast that gives each unconverted value its new types.
    forward: HashMap<Value, UnrealizedCast>,
    /// How many of the recorded changes are casts that a pattern only asked for.
    pub unread_casts: usize,
}

impl<'a> Converting<'a> {
    pub(super) fn new(types: &'a TypeConverter) -> Self {
        let (cache, casts, originals, forward, unread_casts) = Default::default();
        Self { types, cache, last: None, casts, originals, forward, unread_casts }
    }
}

impl<'a> Rewriter<'a> {
    /// The conversion's type converter.
    ///
    /// # Panics
    /// Outside a [`Conversion`](crate::Conversion).
    #[track_caller]
    pub fn type_converter(&self) -> &'a TypeConverter {
        self.converting.as_ref().expect("only the patterns of a `Conversion` have a type converter").types
    }

    /// The types that `ty` becomes. Declines if it cannot be converted. Outside a conversion, every type stays.
    pub fn convert_type_to_many(&mut self, ty: Type) -> Option<Types> {
        let Some(Converting { types, cache, .. }) = &mut self.converting else { return Some(Types::from_elem(ty, 1)) };
        match cache.entry(ty).or_insert_with(|| types.convert_to_many(self.ir, ty)) {
            Some(types) => Some(Types::from_slice(types)),
            None => self.decline(format!("the type `{}` has no conversion", ty.display(self))),
        }
    }

    /// The one type that `ty` becomes. Declines if there is none.
    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Option<Type> {
        match self.converting.as_ref().map(|converting| converting.last) {
            Some(Some((old, new))) if old == ty => Some(new),
            _ => self.convert_other_type(ty),
        }
    }

    fn convert_other_type(&mut self, ty: Type) -> Option<Type> {
        match *self.convert_type_to_many(ty)? {
            [only] => {
                self.converting.iter_mut().for_each(|converting| converting.last = Some((ty, only)));
                Some(only)
            }
            _ => self.decline(format!("the type `{}` does not convert to exactly one type", ty.display(self))),
        }
    }

    /// The types that `types` become, in one list.
    pub fn convert_types(&mut self, types: &[Type]) -> Option<Types> {
        types.iter().try_fold(Types::new(), |mut all, &ty| {
            all.extend(self.convert_type_to_many(ty)?);
            Some(all)
        })
    }

    /// What stands for `value` in the converted types. Asking does not count as a change, so a pattern may still decline.
    pub fn converted(&mut self, value: Value) -> Option<Value> {
        let ty = value.ty(self);
        let wanted = self.convert_type(ty)?;
        Some(if wanted == ty { value } else { self.bridged(value, &[wanted])[0] })
    }

    /// What stands for `values` in the converted types, in one list; a value may have become several, or none.
    pub fn converted_all(&mut self, values: &[Value]) -> Option<Values> {
        let mut all = Values::new();
        for &value in values {
            let ty = value.ty(self);
            if self.converting.as_ref().is_none_or(|converting| converting.last == Some((ty, ty))) {
                all.push(value);
            } else {
                let wanted = self.convert_type_to_many(ty)?;
                all.extend_from_slice(&self.bridged(value, &wanted));
            }
        }
        Some(all)
    }

    /// `value` as values of the `wanted` types.
    fn bridged(&mut self, value: Value, wanted: &[Type]) -> Values {
        let (ir, original) = (&*self.ir, value.ty(self.ir));
        let Some(converting) = self.converting.as_ref().filter(|_| wanted != [original]) else {
            return Values::from_elem(value, 1);
        };
        let own_cast = value.defined_by::<UnrealizedCast>(ir).filter(|cast| converting.originals.contains_key(cast));
        let inputs = own_cast
            .filter(|cast| cast.result_count(ir) == 1)
            .map_or(Values::from_elem(value, 1), |cast| cast.operands(ir));
        if wanted.is_empty() || inputs.iter().map(|input| input.ty(ir)).eq(wanted.iter().copied()) {
            return inputs[..wanted.len()].into();
        }
        if let Some(cast) =
            converting.forward.get(&value).filter(|cast| cast.is_live(ir) && *cast.result_types(ir) == *wanted)
        {
            return cast.results(ir);
        }
        let cast = self.cast(&inputs, wanted, original, value);
        if let Some(converting) = &mut self.converting {
            converting.forward.insert(value, cast);
            converting.unread_casts += 1;
        }
        cast.results(self)
    }

    /// A cast just after the last of `inputs`, for the sake of `value`.
    fn cast(&mut self, inputs: &[Value], wanted: &[Type], original: Type, value: Value) -> UnrealizedCast {
        let point = InsertionPoint::after_definition(self, last_defined(self, inputs).unwrap_or(value));
        let location = value.location(self);
        let cast = UnrealizedCast::create(&mut Builder::new(self.ir, point, location), wanted, inputs);
        if let Some(converting) = &mut self.converting {
            converting.casts.push(cast);
            converting.originals.insert(*cast, original);
        }
        cast
    }

    /// Makes the users of `old` use `new` instead: one value or several, of any types.
    pub fn replace_value(&mut self, old: Value, new: &[Value]) {
        let ty = old.ty(self);
        match *new {
            [only] if only.ty(self) == ty => old.replace_uses(self, only),
            _ if old.is_unused(self) => {}
            _ => {
                let cast = self.cast(new, &[ty], ty, old);
                old.replace_uses(self, cast.result(self, 0));
            }
        }
    }

    /// [`replace`](Self::replace), where each result becomes a group of any number of values.
    #[track_caller]
    pub fn replace_with_groups(&mut self, op: impl Into<Op>, groups: &[impl AsRef<[Value]>]) -> Rewrite {
        let op = op.into();
        let (results, given) = (op.results(self), groups.len());
        if given != results.len() {
            return self.fail(
                op.error(self, format_args!("has {} results, so {given} groups cannot replace it", results.len())),
            );
        }
        results.into_iter().zip(groups).for_each(|(result, group)| self.replace_value(result, group.as_ref()));
        self.erase(op)
    }

    /// Gives each argument of `block` the types listed for it. Branches to the block are not touched.
    #[track_caller]
    pub fn retype_block(&mut self, block: Block, types: &[Types]) -> Rewrite {
        let old = block.arguments(self);
        assert!(old.len() == types.len(), "the block has {} arguments, not {}", old.len(), types.len());
        if old.iter().zip(types).all(|(argument, types)| **types == [argument.ty(self)]) {
            return Some(());
        }
        for (&argument, types) in old.iter().zip(types) {
            let location = argument.location(self);
            let new: Values = types.iter().map(|&ty| block.add_argument(self, ty, location)).collect();
            self.replace_value(argument, &new);
        }
        let outcome = block.erase_arguments(self, |index| index < old.len());
        self.check(outcome)
    }

    /// Converts the types of the arguments of `block`. Declines, changing nothing, if one cannot be converted.
    pub fn convert_block(&mut self, block: Block) -> Rewrite {
        let types = block
            .argument_types(self)
            .into_iter()
            .map(|ty| self.convert_type_to_many(ty))
            .collect::<Option<Vec<_>>>()?;
        self.retype_block(block, &types)
    }

    /// Removes the conversion's casts that are dead or cancel, and materializes the rest where it can.
    pub(super) fn settle_casts(&mut self) -> Result<()> {
        let Some(converting) = &mut self.converting else { return Ok(()) };
        let (types, casts, originals) =
            (converting.types, take(&mut converting.casts), take(&mut converting.originals));
        converting.forward = HashMap::default();
        self.ir.record_changes(false);
        for cast in reconcile(self.ir, casts, |cast| originals.contains_key(&cast))? {
            let (inputs, wanted) = (cast.inputs(self), cast.result_types(self));
            // Upstream makes the casts back to the old types last, which puts them nearest to their inputs.
            if let Some(last) = last_defined(self, &inputs).filter(|_| *wanted == [originals[&cast]]) {
                cast.move_to(self.ir, InsertionPoint::after_definition(self.ir, last));
            }
            if let Some(values) =
                types.materialize(&mut Builder::before(self.ir, *cast), &inputs, &wanted, originals[&cast])
            {
                cast.replace(self.ir, &values)?;
            }
        }
        self.ir.record_changes(true);
        Ok(())
    }
}

/// The one of `values` that all the others dominate.
fn last_defined(ir: &Ir, values: &[Value]) -> Option<Value> {
    let is_later = |new: Value, old: Value| match new.defining_op(ir).or(new.block(ir).first_op(ir)) {
        Some(start) => Dominance::new().is_available(ir, old, start),
        None => true,
    };
    values.iter().copied().reduce(|last, value| if is_later(value, last) { value } else { last })
}
