//! Makes attributes and ops of constants. The ops gather at the start of the entry block, one for each constant.

use stratir::prelude::*;
use stratir_ir::{DenseElements, deeper};

use super::Importer;
use super::constants::{Constant, ConstantId, members};
use super::instructions::Operation;
use super::lexer::Parsed;
use crate::dialect::{self, Array, BlockId, BlockReference, Struct};

/// The builtin type for the elements of a constant, if they are all integers or floats.
fn dense_type(context: &Context, mut ty: Type) -> Option<Type> {
    let (mut shape, whole) = (Vec::new(), ty);
    while let Some(array) = ty.downcast::<Array>(context) {
        shape.push(i64::try_from(array.length).ok()?);
        ty = array.element;
    }
    let lane = ty.scalar(context);
    if lane.integer_width(context).is_none() && !lane.is_float(context) {
        return None;
    }
    match ty.as_vector(context) {
        Some(vector) if vector.is_scalable() || shape.contains(&0) => None,
        Some(_) if shape.is_empty() => Some(whole),
        Some(vector) => Some(VectorType::new(&[&shape, &vector.shape[..]].concat(), lane).intern(context)),
        None => Some(TensorType::new(&shape, lane).intern(context)),
    }
}

impl Importer<'_> {
    /// The constant as the value of a global or of a `llvm.mlir.constant`, if it can be one.
    pub(super) fn constant_attribute(&mut self, id: ConstantId) -> Option<Attribute> {
        let (context, ty) = (self.context, self.constants.ty(id));
        match &self.constants[id] {
            Constant::Scalar(value) => Some(*value),
            Constant::String(bytes) => Some(Name::from_bytes(context, bytes).attribute()),
            Constant::Zero => {
                let dense = dense_type(context, ty)?;
                let zero = self.zero(dense.element(context)?);
                Attribute::splat(context, dense, self.constants.scalar(zero)?)
            }
            Constant::Aggregate(_) => {
                let (dense, mut scalars, mut pending) = (dense_type(context, ty)?, Vec::new(), vec![id]);
                while let Some(id) = pending.pop() {
                    match &self.constants[id] {
                        Constant::Scalar(value) => scalars.push(*value),
                        Constant::String(bytes) => scalars.extend(
                            bytes.iter().map(|&byte| Attribute::integer(context, Type::I8, (byte as i8).into())),
                        ),
                        Constant::Aggregate(items) => pending.extend(items.iter().rev()),
                        _ => return None,
                    }
                }
                Some(DenseElements::from_scalars(context, dense, scalars).ok()?.intern(context))
            }
            _ => None,
        }
    }

    /// Whether LLVM packs the elements of an aggregate, so that they are not constants of their own.
    fn is_packed_data(&self, ty: Type, items: &[ConstantId]) -> bool {
        let width = items.first().and_then(|&item| self.constants.ty(item).bit_width(self.context));
        !ty.is::<Struct>(self.context)
            && matches!(width, Some(8 | 16 | 32 | 64))
            && items.iter().all(|&item| self.constants.scalar(item).is_some())
    }

    pub(super) fn materialize(&mut self, id: ConstantId) -> Parsed<Value> {
        if let Some(&value) = self.body.constants.get(&id) {
            return Ok(value);
        }
        let (context, shared) = (self.context, self.constants.shared(id));
        let (ty, constant) = (shared.0, &shared.1);
        // Upstream makes the parts from last to first, and even those that the whole does not use.
        let parts: Vec<_> = match constant {
            Constant::Aggregate(items) if !self.is_packed_data(ty, items) => items.to_vec(),
            Constant::Expression(operation) => operation.operands.iter().filter_map(|part| part.constant()).collect(),
            &Constant::LocalEquivalent(symbol) => vec![self.constants.intern(ty, Constant::Address(symbol))],
            Constant::Zero => match (ty.downcast::<Struct>(context), members(context, ty, 0)) {
                (Some(structure), _) => structure.fields().iter().map(|&field| self.zero(field)).collect(),
                (_, Some((1.., Some(element)))) => vec![self.zero(element)],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        for &part in parts.iter().rev() {
            deeper(|| self.materialize(part))?;
        }
        let value = match (self.constant_attribute(id), constant) {
            (Some(value), _) => self.constant_op::<dialect::Constant>(ty, &[], Some(("value", value))),
            (_, Constant::Poison) => self.constant_op::<dialect::Poison>(ty, &[], None),
            (_, Constant::Undef) => self.constant_op::<dialect::Undef>(ty, &[], None),
            (_, &Constant::Address(symbol)) => {
                let name = Attribute::symbol(context, self.symbol_name(symbol));
                self.constant_op::<dialect::AddressOf>(ty, &[], Some(("global_name", name)))
            }
            (_, &Constant::LocalEquivalent(symbol)) => {
                let name = Attribute::symbol(context, self.symbol_name(symbol));
                self.constant_op::<dialect::DsoLocalEquivalent>(ty, &[], Some(("function_name", name)))
            }
            (_, &Constant::BlockAddress(symbol, id)) => {
                let function = Attribute::symbol(context, self.symbol_name(symbol));
                let block = BlockReference { function, tag: BlockId { id } }.intern(context);
                self.constant_op::<dialect::BlockAddress>(ty, &[], Some(("block_addr", block)))
            }
            (_, Constant::Aggregate(items)) => self.assemble(ty, items)?,
            (_, Constant::Expression(operation)) => self.constant_expression(operation)?,
            _ if ty.is::<dialect::Token>(context) => self.constant_op::<dialect::NoneToken>(ty, &[], None),
            _ => self.constant_op::<dialect::Zero>(ty, &[], None),
        };
        self.body.constants.insert(id, value);
        Ok(value)
    }

    fn constant_expression(&mut self, operation: &Operation) -> Parsed<Value> {
        let state = self.state(operation, self.place(self.body.at, Location::UNKNOWN))?;
        Ok(self.insert_constant(&state))
    }

    fn assemble(&mut self, ty: Type, items: &[ConstantId]) -> Parsed<Value> {
        let context = self.context;
        let mut whole = self.constant_op::<dialect::Undef>(ty, &[], None);
        for (index, &item) in (0..).zip(items) {
            let item = self.materialize(item)?;
            whole = if ty.as_vector(context).is_some() {
                let index = Attribute::integer(context, Type::I32, index);
                let index = self.constant_op::<dialect::Constant>(Type::I32, &[], Some(("value", index)));
                self.constant_op::<dialect::InsertElement>(ty, &[whole, item, index], None)
            } else {
                let position = Attribute::i64_array(context, &[index]);
                self.constant_op::<dialect::InsertValue>(ty, &[whole, item], Some(("position", position)))
            };
        }
        Ok(whole)
    }

    fn constant_op<O: OpKind>(&mut self, ty: Type, operands: &[Value], property: Option<(&str, Attribute)>) -> Value {
        let mut state = OpState::new(O::definition(), self.place(self.body.at, Location::UNKNOWN));
        state.operands.extend_from_slice(operands);
        state.result_types.push(ty);
        if let Some((name, value)) = property {
            state.set(self.context, name, value);
        }
        self.insert_constant(&state)
    }

    fn insert_constant(&mut self, state: &OpState) -> Value {
        let point = match self.body.last_constant {
            Some(last) => InsertionPoint::after(&self.ir, last),
            None => InsertionPoint::start(&self.ir, self.body.entry.expect("constants are made within a body")),
        };
        let op = *self.body.last_constant.insert(self.ir.create(point, state));
        op.result(&self.ir, 0)
    }
}
