//! What memory ops touch, and which memrefs may be the same memory.

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_dialects::affine;
use stratir_ir::affine::AffineMap;
use stratir_ir::interfaces::Function;
use stratir_ir::{Effect, EffectKind};

/// The deepest nesting, and the longest chain of views, that is looked through.
pub const NESTING_LIMIT: usize = 32;

/// The ops whose first result is a view of their first operand.
const VIEWS: [&str; 11] = [
    "memref.assume_alignment",
    "memref.cast",
    "memref.collapse_shape",
    "memref.expand_shape",
    "memref.extract_strided_metadata",
    "memref.memory_space_cast",
    "memref.reinterpret_cast",
    "memref.reshape",
    "memref.subview",
    "memref.transpose",
    "memref.view",
];

/// What is assumed of the different arguments of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arguments {
    Distinct,
    MayAlias,
}

/// The object that a memref is a view of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Allocation(Value),
    Global(Attribute),
    Argument(Value),
    /// A result of `memref.distinct_objects`.
    Distinct(Op, usize),
    Unknown,
}

impl Base {
    pub fn of(ir: &Ir, mut memref: Value) -> Self {
        for _ in 0..NESTING_LIMIT {
            let Some(op) = memref.defining_op(ir) else {
                let block = memref.block(ir);
                let is_argument = block.is_entry(ir) && block.parent(ir).interface::<dyn Function>(ir).is_some();
                return if is_argument { Self::Argument(memref) } else { Self::Unknown };
            };
            let allocation = Effect::new(EffectKind::Allocate, memref);
            match op.name(ir) {
                "memref.get_global" => return op.property(ir, "name").map_or(Self::Unknown, Self::Global),
                "memref.distinct_objects" => return Self::Distinct(op, memref.index(ir)),
                name if VIEWS.contains(&name) => memref = op.operand(ir, 0),
                _ if op.effects(ir).is_some_and(|all| *all == [allocation]) => return Self::Allocation(memref),
                _ => break,
            }
        }
        Self::Unknown
    }

    pub fn may_alias(self, other: Self, arguments: Arguments) -> bool {
        match (self, other) {
            (Self::Distinct(a, first), Self::Distinct(b, second)) => a != b || first == second,
            (Self::Unknown | Self::Distinct(..), _) | (_, Self::Unknown | Self::Distinct(..)) => true,
            (Self::Allocation(_), _) | (_, Self::Allocation(_)) | (Self::Global(_), Self::Global(_)) => self == other,
            _ => self == other || arguments == Arguments::MayAlias,
        }
    }
}

/// A read or a write. Freeing counts as writing.
#[derive(Clone)]
pub struct Access {
    pub op: Op,
    pub base: Base,
    pub writes: bool,
    /// `None` if it may touch any part of the base.
    pub place: Option<Place>,
}

/// The elements that an affine load or store touches.
#[derive(Clone)]
pub struct Place {
    pub memref: Value,
    pub map: AffineMap,
    pub operands: Values,
    /// How many elements it covers along each subscript.
    pub extents: Vec<i64>,
    /// What is loaded or stored.
    pub value: Value,
}

impl Access {
    /// The access of an affine load or store.
    pub fn affine(ir: &Ir, op: Op) -> Option<Self> {
        macro_rules! parts {
            ($kind:ident, $writes:literal, $is_vector:literal) => {
                op.cast::<affine::$kind>(ir).map(|op| (op.memref(ir), op.map(ir), op.indices(ir), $writes, $is_vector))
            };
        }
        let (memref, map, operands, writes, is_vector) = parts!(Load, false, false)
            .or_else(|| parts!(Store, true, false))
            .or_else(|| parts!(VectorLoad, false, true))
            .or_else(|| parts!(VectorStore, true, true))?;
        let value = if writes { op.operand(ir, 0) } else { op.result(ir, 0) };
        let mut extents = vec![1; map.results().len()];
        let mut is_exact = !overlaps_itself(ir, memref.ty(ir));
        if is_vector && let Some(vector) = value.ty(ir).as_vector(ir) {
            extents.iter_mut().rev().zip(vector.shape.iter().rev()).for_each(|(extent, &size)| *extent = size);
            is_exact &= vector.shape.len() <= extents.len() && !vector.is_scalable();
        }
        let place = is_exact.then_some(Place { memref, map, operands, extents, value });
        Some(Self { op, base: Base::of(ir, memref), writes, place })
    }

    pub fn may_conflict(&self, other: &Self, arguments: Arguments) -> bool {
        (self.writes || other.writes) && self.base.may_alias(other.base, arguments)
    }
}

/// Whether the layout may give different subscripts the same element. Dynamic strides are trusted not to.
fn overlaps_itself(ir: &Ir, ty: Type) -> bool {
    let Some(memref) = ty.as_memref(ir).filter(|memref| memref.layout.is_some()) else { return false };
    let Some(layout) = memref.strided_layout(ir) else { return true };
    let axes =
        layout.strides.iter().zip(memref.shape.iter()).filter(|&(&stride, &size)| stride != DYNAMIC && size != 1);
    let mut axes: Vec<_> = axes.map(|(stride, &size)| (stride.unsigned_abs(), size.max(2).unsigned_abs())).collect();
    axes.sort_unstable();
    let mut reach = 0_u64;
    axes.into_iter().any(|(stride, size)| {
        let overlaps = stride <= reach;
        reach = reach.saturating_add(stride.saturating_mul(size - 1));
        overlaps
    })
}

/// All that an op and the ops within it do to memory.
#[derive(Default)]
pub struct Footprint {
    /// Without those to memory that is allocated within the op.
    pub accesses: Vec<Access>,
    /// Something may do anything, or is nested too deeply to look at. The other fields may then be incomplete.
    pub is_unknown: bool,
    /// There is an unregistered op that is given no memref.
    pub has_unregistered: bool,
    pub allocates: bool,
}

impl Footprint {
    pub fn of(ir: &Ir, root: Op) -> Self {
        let (mut footprint, mut local) = (Self::default(), HashSet::default());
        let mut pending = vec![(root, 0)];
        while let Some((op, depth)) = pending.pop() {
            if let Some(access) = Access::affine(ir, op) {
                footprint.accesses.push(access);
                continue;
            }
            let effects = op.effects(ir);
            let is_unregistered = !op.is_registered(ir) && op.operand_types(ir).iter().all(|ty| !ty.is_memref(ir));
            if depth > NESTING_LIMIT || effects.is_none() && !is_unregistered {
                footprint.is_unknown = true;
                break;
            }
            footprint.has_unregistered |= is_unregistered;
            for Effect { kind, on, .. } in effects.unwrap_or_default() {
                if kind == EffectKind::Allocate {
                    footprint.allocates = true;
                    local.extend(on.map(Base::Allocation));
                } else {
                    let base = on.map_or(Base::Unknown, |memref| Base::of(ir, memref));
                    footprint.accesses.push(Access { op, base, writes: kind != EffectKind::Read, place: None });
                }
            }
            for region in op.regions(ir) {
                pending.extend(region.ops(ir).map(|inner| (inner, depth + 1)));
            }
        }
        footprint.accesses.retain(|access| !local.contains(&access.base));
        footprint
    }

    /// Whether `accesses` is all that happens.
    pub fn is_complete(&self) -> bool {
        !self.is_unknown && !self.has_unregistered
    }
}
