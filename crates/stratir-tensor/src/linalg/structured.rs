//! The interface of ops that are a nest of loops around a body on scalars.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::memref::{self, Mixed};
use stratir_ir::affine::AffineMap;
use stratir_ir::{Effect, EffectKind, Effects};

use super::IteratorType;

/// An op that runs a body on one element of each operand, at every point of a nest of loops.
///
/// The operands are the inputs and then the outputs. All shaped ones are tensors, or all are memrefs. An op on tensors
/// has a result for each output, which starts as that output. An op that implements this can be generalised, lowered
/// to loops, and hold `linalg.yield` and `linalg.index`.
pub trait Structured {
    /// The operands that are only read: tensors, memrefs and scalars.
    fn inputs(&self, ir: &Ir) -> Values;

    /// The operands that are written, or that the results start from.
    fn outputs(&self, ir: &Ir) -> Values;

    /// For each operand, the map from the loops' indices to those of its element. None has symbols.
    fn indexing_maps(&self, ir: &Ir) -> Vec<AffineMap>;

    /// The kind of each loop, from the outermost.
    fn iterators(&self, ir: &Ir) -> Vec<IteratorType>;

    /// The block that takes an element of each operand, and yields the new element of each output.
    fn body(&self, ir: &Ir) -> Block;

    /// The size of each loop as far as the operands' types tell, else [`DYNAMIC`].
    fn static_loop_sizes(&self, ir: &Ir) -> Vec<i64> {
        let size = |(operand, dimension): (Value, usize)| shape(ir, operand)[dimension];
        extents(self, ir, true).into_iter().map(|extent| extent.map_or(DYNAMIC, size)).collect()
    }
}

impl dyn Structured + '_ {
    /// The size of each loop. One that no type tells needs a new `tensor.dim` or `memref.dim`.
    ///
    /// # Panics
    /// If no operand is indexed by some loop alone, which the verifier refuses.
    pub fn loop_sizes(&self, builder: &mut impl Build) -> Vec<Mixed> {
        let (extents, mut sizes) = (extents(self, builder, true), HashMap::default());
        // The new ops are in the order of the operands, as upstream's are.
        for operand in self.inputs(builder).into_iter().chain(self.outputs(builder)) {
            for dimension in 0..shape(builder, operand).len() {
                let extent = Some((operand, dimension));
                if extents.contains(&extent) {
                    sizes.entry(extent).or_insert_with(|| size(builder, operand, dimension));
                }
            }
        }
        extents.iter().map(|extent| *sizes.get(extent).expect("a loop has no size")).collect()
    }
}

/// For each loop, the first dimension of an operand that it alone indexes, or else the first static one.
pub(super) fn extents<S: Structured + ?Sized>(op: &S, ir: &Ir, prefer_static: bool) -> Vec<Option<(Value, usize)>> {
    let mut extents = vec![None; op.iterators(ir).len()];
    let is_static = |(operand, dimension): (Value, usize)| shape(ir, operand)[dimension] != DYNAMIC;
    for (operand, map) in op.inputs(ir).into_iter().chain(op.outputs(ir)).zip(op.indexing_maps(ir)) {
        for (dimension, expr) in map.results().iter().enumerate() {
            let new = (operand, dimension);
            if let Some(extent) = expr.as_dim().map(|position| &mut extents[position as usize])
                && extent.is_none_or(|old| prefer_static && !is_static(old) && is_static(new))
            {
                *extent = Some(new);
            }
        }
    }
    extents
}

/// The size of a dimension of a ranked tensor or memref.
pub(super) fn size(b: &mut impl Build, operand: Value, dimension: usize) -> Mixed {
    match shape(b, operand)[dimension] {
        DYNAMIC if operand.ty(b).is_tensor(b) => crate::tensor::size(b, operand, dimension),
        DYNAMIC => {
            let index = Mixed::Static(dimension as i64).materialize(b);
            memref::Dim::build(b, operand, index).into()
        }
        size => size.into(),
    }
}

pub(super) fn is_container(context: &Context, ty: Type) -> bool {
    ty.is_tensor(context) || ty.is_memref(context)
}

/// The sizes of an operand. Anything but a tensor or memref is one element, even a vector.
pub(super) fn shape(ir: &Ir, operand: Value) -> &[i64] {
    let ty = operand.ty(ir);
    ty.shape(ir).filter(|_| is_container(ir, ty)).unwrap_or_default()
}

/// The type in which a body sees an operand.
pub(super) fn element(ir: &Ir, operand: Value) -> Type {
    let ty = operand.ty(ir);
    ty.element(ir).filter(|_| is_container(ir, ty)).unwrap_or(ty)
}

/// The types of the results that go with these outputs.
pub(super) fn result_types(ir: &Ir, outputs: &[Value]) -> Types {
    outputs.iter().map(|output| output.ty(ir)).filter(|ty| ty.is_tensor(ir)).collect()
}

/// The block of an op's one region.
#[track_caller]
pub(super) fn body(op: Op, ir: &Ir) -> Block {
    op.region(ir, 0).entry(ir).expect("the op has not been given its body yet")
}

pub(super) fn effects(op: &dyn Structured, ir: &Ir) -> Effects {
    let (inputs, body, mut effects) = (op.inputs(ir), op.body(ir), Effects::new());
    for (position, operand) in inputs.iter().copied().chain(op.outputs(ir)).enumerate() {
        if operand.ty(ir).is_memref(ir) {
            let is_output = position >= inputs.len();
            if !is_output || !body.argument(ir, position).is_unused(ir) {
                effects.push(Effect::new(EffectKind::Read, operand));
            }
            effects.extend(is_output.then_some(Effect::new(EffectKind::Write, operand)));
        }
    }
    effects
}

/// Defines a structured op, whose operand fields are its inputs and its outputs. Patterns of its own go in
/// parentheses before the fields. The closures give its maps and its iterators.
///
/// The verifier asks for the iterators of an op whose maps it has not checked yet.
macro_rules! structured_op {
    ($(#[$doc:meta])* $op:ident $name:literal [$($arguments:tt)*] $(($($pattern:path),*))? {$($fields:tt)*} $maps:expr, $iterators:expr) => {
        $(#[$doc])*
        #[op(
            $name,
            traits(SingleBlock, RecursiveEffects),
            interfaces(Structured, MemoryEffects, ResultSizes),
            canonicalize($($($pattern,)*)? shapes::on_nothing, shapes::of_casts, shapes::infer),
            verify_regions = verify::structured,
            $($arguments)*
        )]
        pub struct $op {$($fields)*}

        impl Structured for $op {
            fn inputs(&self, ir: &Ir) -> Values {
                Op::values(**self, ir, Field::Operand(0))
            }
            fn outputs(&self, ir: &Ir) -> Values {
                Op::values(**self, ir, Field::Operand(1))
            }
            fn indexing_maps(&self, ir: &Ir) -> Vec<AffineMap> {
                let maps: fn(Self, &Ir) -> _ = $maps;
                maps(*self, ir)
            }
            fn iterators(&self, ir: &Ir) -> Vec<IteratorType> {
                let iterators: fn(Self, &Ir) -> _ = $iterators;
                iterators(*self, ir)
            }
            fn body(&self, ir: &Ir) -> Block {
                structured::body(**self, ir)
            }
        }

        impl ResultSizes for $op {
            fn result_size(&self, builder: &mut Builder, result: usize, dimension: usize) -> Mixed {
                let output = Structured::outputs(self, builder)[result];
                crate::tensor::size(builder, output, dimension)
            }
        }

        impl MemoryEffects for $op {
            fn effects(&self, ir: &Ir) -> Option<Effects> {
                Some(structured::effects(self, ir))
            }
        }
    };
}
pub(super) use structured_op;
