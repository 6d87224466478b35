//! The builder with which an op replaces itself by ops on buffers.

use std::ops::Deref;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::{arith, memref};
use stratir_ir::{Cursor, StridedLayout, Use, deeper};

use super::facts::{Facts, Knowledge, owner};
use super::{LayoutChoice, OneShotBufferize};
use crate::bufferization::{AllocTensor, ToBuffer, ToTensor};

/// Makes ops, and knows the buffer of each tensor. It dereferences to the [`Ir`].
pub struct Bufferizer<'a> {
    ir: &'a mut Ir,
    cursor: Cursor,
    pub(super) known: &'a Knowledge<'a>,
    /// The types foreseen for tensors that have no buffer yet, and the order in which they were found.
    foreseen: HashMap<Value, Type>,
    trail: Vec<Value>,
    /// The block arguments whose first incoming type is being worked out, and whether that has relied on a guess.
    open: HashMap<Value, bool>,
    /// The constant globals of each module, by their contents and type.
    pub(super) globals: HashMap<Op, HashMap<(Attribute, Type), Name>>,
    symbols: SymbolTables,
}

impl Deref for Bufferizer<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl Edit for Bufferizer<'_> {
    fn ir_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

impl Build for Bufferizer<'_> {
    fn cursor(&self) -> Cursor {
        self.cursor
    }

    fn set_cursor(&mut self, cursor: Cursor) {
        self.cursor = cursor;
    }
}

/// The row-major memref with the shape and elements of `shaped`.
pub(crate) fn identity_buffer(context: &Context, shaped: Type, memory_space: Option<Attribute>) -> Type {
    let element = shaped.scalar(context);
    match shaped.shape(context) {
        Some(shape) => MemRefType { memory_space, ..MemRefType::new(shape, element) }.intern(context),
        None => Type::new(context, TypeKind::UnrankedMemRef { element, memory_space }),
    }
}

/// The memref with the shape and elements of `shaped`, and any strides and offset.
pub(crate) fn dynamic_buffer(context: &Context, shaped: Type, memory_space: Option<Attribute>) -> Type {
    let Some(shape) = shaped.shape(context) else { return identity_buffer(context, shaped, memory_space) };
    let layout = Some(StridedLayout { strides: vec![DYNAMIC; shape.len()], offset: DYNAMIC }.intern(context));
    MemRefType { memory_space, layout, ..MemRefType::new(shape, shaped.scalar(context)) }.intern(context)
}

/// Whether every buffer of the type `from` has the layout and memory space that `to` promises.
pub(crate) fn always_casts(context: &Context, from: Type, to: Type) -> bool {
    let fits = |(&have, &want): (&i64, &i64)| have == want || want == DYNAMIC;
    let layout = |ty: Type| ty.as_memref(context)?.strided_layout(context);
    let layouts_fit = match (layout(from), layout(to)) {
        _ if to.shape(context).is_none() => true,
        // The dynamic strides of a row-major type are not free: they follow from its sizes.
        (Some(_), Some(want))
            if want.strides.contains(&DYNAMIC) && to.as_memref(context).is_some_and(|to| to.layout.is_none()) =>
        {
            from.as_memref(context).is_some_and(|from| from.layout.is_none())
        }
        (Some(have), Some(want)) => {
            fits((&have.offset, &want.offset)) && have.strides.iter().zip(&want.strides).all(fits)
        }
        _ => false,
    };
    layouts_fit && from.has_compatible_shape(context, to) && from.memory_space(context) == to.memory_space(context)
}

/// `buffer` as a `ty`: cast if that always holds, and otherwise copied. `None` if neither can be done.
pub(crate) fn cast_or_copy(b: &mut impl Build, buffer: Value, ty: Type, alignment: u64) -> Option<Value> {
    let from = buffer.ty(b);
    if from == ty || always_casts(b, from, ty) {
        return Some(memref::Cast::if_needed(b, ty, buffer));
    }
    let shape = ty.shape(b).filter(|_| from.shape(b).is_some() && from.has_compatible_shape(b, ty))?.to_vec();
    let row_major = identity_buffer(b, ty, ty.memory_space(b));
    if !always_casts(b, row_major, ty) {
        return None;
    }
    let dynamic = (0..).zip(shape).filter(|&(_, size)| size == DYNAMIC);
    let sizes: Values = dynamic
        .map(|(dimension, _)| {
            let dimension = arith::Constant::index(b, dimension);
            memref::Dim::build(b, buffer, dimension)
        })
        .collect();
    let copy = allocate(b, row_major, &sizes, alignment);
    memref::Copy::create(b, buffer, copy);
    Some(memref::Cast::if_needed(b, ty, copy))
}

fn allocate(b: &mut impl Build, ty: Type, dynamic_sizes: &[Value], alignment: u64) -> Value {
    let alloc = memref::Alloc::create(b, ty, dynamic_sizes, &[]);
    alloc.set_alignment(b, i64::try_from(alignment).ok().filter(|&bytes| bytes != 0));
    alloc.memref(b)
}

impl<'a> Bufferizer<'a> {
    pub(super) fn new(ir: &'a mut Ir, known: &'a Knowledge<'a>) -> Self {
        let cursor = Cursor { point: InsertionPoint::End(ir.body()), location: ir.root().location(ir) };
        let (foreseen, open, globals) = Default::default();
        Self { ir, cursor, known, foreseen, trail: Vec::new(), open, globals, symbols: SymbolTables::new() }
    }

    /// The options of the pass.
    pub fn options(&self) -> &'a OneShotBufferize {
        self.known.options
    }

    /// What can be asked about the ops that are still on tensors.
    pub fn facts(&self) -> Facts<'_> {
        Facts { ir: self.ir, known: self.known }
    }

    /// The buffer of a tensor. Any other value comes back as it is.
    pub fn buffer(&mut self, tensor: Value) -> Result<Value> {
        if !tensor.ty(self).is_tensor(self) {
            return Ok(tensor);
        }
        if let Some(wrapped) = tensor.defined_by::<ToTensor>(self) {
            return Ok(wrapped.buffer(self));
        }
        let ty = self.buffer_type(tensor)?;
        let (point, location) = (InsertionPoint::after_definition(self, tensor), tensor.location(self));
        Ok(ToBuffer::build(&mut Builder::new(self.ir, point, location), ty, tensor))
    }

    /// The [`buffer`](Self::buffer) of each value.
    pub fn buffers(&mut self, values: &[Value]) -> Result<Values> {
        values.iter().map(|&value| self.buffer(value)).collect()
    }

    /// The type that the buffer of a tensor has, or is going to have; of any other value, its own.
    pub fn buffer_type(&mut self, tensor: Value) -> Result<Type> {
        if !tensor.ty(self).is_tensor(self) {
            return Ok(tensor.ty(self));
        }
        if let Some(wrapped) = tensor.defined_by::<ToTensor>(self) {
            return Ok(wrapped.buffer(self).ty(self));
        }
        if let Some(&ty) = self.foreseen.get(&tensor) {
            self.open.entry(tensor).and_modify(|relied_on| *relied_on = true);
            return Ok(ty);
        }
        let ty = match self.facts().model(owner(self, tensor)) {
            Some(model) => deeper(|| model.buffer_type(self, tensor))?,
            None => self.unknown_buffer_type(tensor)?,
        };
        self.foresee(tensor, ty);
        Ok(ty)
    }

    pub(crate) fn default_buffer_type(&mut self, tensor: Value) -> Result<Type> {
        let source = self.facts().sources(tensor).first().copied().filter(|(_, alias)| alias.equivalent);
        match source.map(|(operand, _)| operand.op.operand(self, operand.index)) {
            Some(source) if tensor.defining_op(self).is_some() => self.buffer_type(source),
            _ => self.unknown_buffer_type(tensor),
        }
    }

    fn unknown_buffer_type(&self, tensor: Value) -> Result<Type> {
        let memory_space = self.default_memory_space(tensor)?;
        Ok(self.unknown_layout(tensor.ty(self), memory_space))
    }

    /// The memref for a tensor type when nothing settles its layout.
    pub(crate) fn unknown_layout(&self, tensor: Type, memory_space: Option<Attribute>) -> Type {
        match self.options().unknown_type_conversion {
            LayoutChoice::Identity => identity_buffer(self, tensor, memory_space),
            _ => dynamic_buffer(self, tensor, memory_space),
        }
    }

    /// The memory space for a tensor whose op names none. The options may make that an error.
    pub fn default_memory_space(&self, tensor: Value) -> Result<Option<Attribute>> {
        let known = !self.options().must_infer_memory_space;
        ensure!(known, owner(self, tensor), self, "gives a tensor whose memory space cannot be inferred");
        Ok(self.encoded_memory_space(tensor.ty(self)))
    }

    pub(super) fn encoded_memory_space(&self, tensor: Type) -> Option<Attribute> {
        tensor.as_tensor(self).filter(|_| self.options().use_encoding_for_memory_space)?.encoding
    }

    pub(super) fn foresee(&mut self, tensor: Value, ty: Type) {
        self.foreseen.insert(tensor, ty);
        self.trail.push(tensor);
    }

    /// A type for `tensor` to which the buffer of each of `incoming` can be cast. They may depend on it, as in a loop.
    ///
    /// It takes the type of the first, and if the others then have that too, all that was foreseen meanwhile stands.
    pub(super) fn merged_type(&mut self, tensor: Value, incoming: &[Value]) -> Result<Type> {
        let Some((&first, others)) = incoming.split_first() else { return self.unknown_buffer_type(tensor) };
        let (shaped, is_argument) = (tensor.ty(self), tensor.argument_of(self).is_some());
        // Coming back once is usual: the way out of nested loops leads in again. Only branches can lead back twice.
        let is_back = is_argument && self.open.insert(tensor, false).is_some();
        if is_back {
            self.foresee(tensor, dynamic_buffer(self, shaped, self.encoded_memory_space(shaped)));
        }
        let ty = self.buffer_type(first)?;
        let general = dynamic_buffer(self, shaped, ty.memory_space(self));
        match (self.open.remove(&tensor), self.foreseen.get(&tensor)) {
            (Some(true), _) if is_back => return Ok(general),
            (_, Some(&settled)) if !is_back => return Ok(settled),
            _ => {}
        }
        let (mark, mut agree) = (self.trail.len(), true);
        if is_argument {
            self.foresee(tensor, ty);
        }
        for &other in others {
            let other = self.buffer_type(other)?;
            let is_same_space = other.memory_space(self) == ty.memory_space(self);
            ensure!(is_same_space, owner(self, tensor), self, "would merge buffers from different memory spaces");
            agree &= other == ty;
        }
        if !agree && is_argument {
            self.retract(mark);
        }
        Ok(if agree { ty } else { general })
    }

    /// Puts the cursor before `op`, whose results' types are found afresh now that its operands have buffers.
    pub(super) fn start_on(&mut self, op: Op) {
        self.cursor = Cursor { point: InsertionPoint::Before(op), location: op.location(self) };
        for result in op.results(self) {
            self.foreseen.remove(&result);
        }
    }

    /// Replaces a tensor operand by its buffer, cast to `ty`.
    pub(super) fn convert_operand(&mut self, Use { op, index }: Use, ty: Type) -> Result<()> {
        let buffer = self.buffer(op.operand(self, index))?;
        let cast = memref::Cast::if_needed(&mut Builder::before(self.ir, op), ty, buffer);
        op.set_operand(self, index, cast);
        Ok(())
    }

    /// Replaces the tensor operands from `first` on by buffers of the types that those of `targets` have.
    pub(super) fn convert_operands(&mut self, op: Op, first: usize, targets: &[Value]) -> Result<()> {
        for (index, &target) in (first..).zip(targets) {
            if target.ty(self).is_tensor(self) {
                let ty = self.buffer_type(target)?;
                self.convert_operand(Use { op, index }, ty)?;
            }
        }
        Ok(())
    }

    /// Makes a result or block argument a buffer. Its users still see a tensor.
    pub(super) fn convert_value(&mut self, value: Value, ty: Type) {
        let (tensor_type, location) = (value.ty(self), value.location(self));
        value.set_type(self, ty);
        let point = InsertionPoint::after_definition(self, value);
        let bridge = ToTensor::create(&mut Builder::new(self.ir, point, location), tensor_type, value);
        value.replace_uses_if(self, bridge.result(self), |_, user| user.op != *bridge);
    }

    pub(super) fn find_symbol(&mut self, from: Op, name: Name) -> Option<Op> {
        self.symbols.find(self.ir, from, name)
    }

    /// Has `make` define a symbol in `scope`, under `name` or one like it that is free.
    pub(super) fn add_symbol<O: OpKind + Into<Op>>(
        &mut self,
        scope: Op,
        name: Name,
        make: impl FnOnce(&mut Self, Name) -> O,
    ) -> O {
        let name = self.symbols.of(self.ir, scope).unique_name(self.ir, name);
        let op = make(self, name);
        self.symbols.of(self.ir, scope).insert(self.ir, op.into());
        op
    }

    /// Forgets the types that were foreseen since the trail was `mark` long.
    pub(super) fn retract(&mut self, mark: usize) {
        for tensor in self.trail.drain(mark..) {
            self.foreseen.remove(&tensor);
        }
    }

    /// A new buffer on the heap, aligned as the options say.
    pub fn allocate(&mut self, ty: Type, dynamic_sizes: &[Value]) -> Value {
        let alignment = self.options().buffer_alignment;
        allocate(self, ty, dynamic_sizes, alignment)
    }

    /// A tensor like `tensor` that is going to have a buffer of its own, with the same elements if `copy` is set.
    pub fn allocate_like(&mut self, tensor: Value, copy: bool) -> Result<Value> {
        let (ty, op) = (tensor.ty(self), owner(self, tensor));
        let Some(shape) = ty.shape(self).map(<[i64]>::to_vec) else {
            return Err(op.error(self, "gives a tensor that must be copied, but has no rank"));
        };
        if copy {
            return Ok(AllocTensor::build(self, ty, &[], Some(tensor), None));
        }
        let model = tensor.defining_op(self).and_then(|op| crate::bufferization::model_of(op, self));
        let result = tensor.index(self);
        let sizes = model.and_then(|model| model.dynamic_sizes_of(self, result)).unwrap_or_else(|| {
            let dynamic = (0..).zip(shape).filter(|&(_, size)| size == DYNAMIC);
            dynamic.map(|(dimension, _)| self.size(tensor, dimension)).collect()
        });
        let memory_space = self.buffer_type(tensor)?.memory_space(self);
        let alloc = AllocTensor::create(self, ty, &sizes, None, None);
        alloc.set_memory_space(self, memory_space);
        Ok(alloc.result(self))
    }

    fn size(&mut self, tensor: Value, dimension: i64) -> Value {
        let dimension = arith::Constant::index(self, dimension);
        crate::tensor::Dim::build(self, tensor, dimension)
    }

    /// Erases `op`, whose results become `values`: a buffer for each tensor, and any other result's new value.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) -> Result<()> {
        let op: Op = op.into();
        let (given, wanted) = (values.len(), op.result_count(self));
        ensure!(given == wanted, op, self, "has {wanted} results, but was bufferized to {given} values");
        let mut results = Values::new();
        for (ty, &value) in op.result_types(self).into_iter().zip(values) {
            let (point, location) = (InsertionPoint::after(self, op), value.location(self));
            let wrap = ty.is_tensor(self) && value.ty(self).is_memref(self);
            results.push(if wrap {
                ToTensor::build(&mut Builder::new(self.ir, point, location), ty, value)
            } else {
                value
            });
        }
        self.move_to(InsertionPoint::after(self, op));
        op.replace(self, &results)
    }
}
