//! Lists that mix constants and values, and the three of them that pick a strided part of a shaped value.
//!
//! An op holds such a list in two fields: an `array<i64>` of constants, and the operands that stand where that
//! has [`DYNAMIC`].

use stratir::prelude::*;

/// An index that is a constant in the op itself, or an operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mixed {
    /// A constant.
    Static(i64),
    /// A value of type `index`.
    Dynamic(Value),
}

impl From<i64> for Mixed {
    fn from(constant: i64) -> Self {
        Self::Static(constant)
    }
}

impl From<Value> for Mixed {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

impl Mixed {
    /// The constant, or [`DYNAMIC`] for a value.
    pub fn or_dynamic(self) -> i64 {
        if let Self::Static(constant) = self { constant } else { DYNAMIC }
    }

    /// The value, unless this is a constant.
    pub fn as_value(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// The same index, as a constant if a constant op defines it.
    pub fn folded(self, ir: &Ir) -> Self {
        let constant = self.as_value().and_then(|value| value.constant_i64(ir));
        constant.filter(|&constant| constant != DYNAMIC).map_or(self, Self::Static)
    }

    /// The index as a value, for which a constant needs a new op.
    pub fn materialize(self, builder: &mut impl Build) -> Value {
        match self {
            Self::Static(constant) => crate::arith::Constant::index(builder, constant),
            Self::Dynamic(value) => value,
        }
    }

    /// The list that has the next of `values` wherever `constants` has [`DYNAMIC`].
    pub fn join(constants: &[i64], values: &[Value]) -> Vec<Self> {
        let mut values = values.iter().copied();
        let item = |&constant: &i64| {
            if constant == DYNAMIC { values.next().map(Self::Dynamic) } else { Some(constant.into()) }
        };
        constants.iter().map_while(item).collect()
    }

    /// The inverse of [`join`](Self::join).
    pub fn split(list: &[Self]) -> (Vec<i64>, Values) {
        (list.iter().map(|item| item.or_dynamic()).collect(), list.iter().filter_map(|item| item.as_value()).collect())
    }
}

/// Where a view starts, how many elements it has and how far apart they are, in each dimension.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Slice {
    /// The first index.
    pub offsets: Vec<Mixed>,
    /// The number of elements.
    pub sizes: Vec<Mixed>,
    /// The step between them.
    pub strides: Vec<Mixed>,
}

impl Slice {
    /// The part of these sizes that starts at the first element and skips none.
    pub fn prefix(sizes: Vec<Mixed>) -> Self {
        Self { offsets: vec![0.into(); sizes.len()], strides: vec![1.into(); sizes.len()], sizes }
    }

    /// The slice with its constant operands made static; `None` if it has none.
    #[doc(hidden)]
    pub fn with_constants(&self, ir: &Ir) -> Option<Self> {
        let sharper = Self {
            offsets: with_constants(ir, &self.offsets, 0),
            sizes: with_constants(ir, &self.sizes, 0),
            strides: with_constants(ir, &self.strides, DYNAMIC + 1),
        };
        (sharper != *self).then_some(sharper)
    }

    /// The first dimension in which the slice is known to leave `shape`, and the index that it reaches there.
    #[doc(hidden)]
    pub fn overrun(&self, shape: &[i64]) -> Option<(usize, i128)> {
        shape.iter().enumerate().filter(|&(_, &bound)| bound != DYNAMIC).find_map(|(dimension, &bound)| {
            let Mixed::Static(first) = self.offsets[dimension] else { return None };
            let span = match (self.sizes[dimension], self.strides[dimension]) {
                (Mixed::Static(size), Mixed::Static(stride)) => (i128::from(size) - 1) * i128::from(stride),
                _ => 0,
            };
            let reached = i128::from(first) + span.max(0);
            (reached >= bound.into()).then_some((dimension, reached))
        })
    }
}

/// Checks that a list has `length` items, and an operand for each dynamic one.
pub fn verify_list(op: Op, ir: &Ir, what: &str, list: (&[i64], &[Value]), length: usize) -> Result<()> {
    let (constants, given) = (list.0, list.1.len());
    ensure!(constants.len() == length, op, ir, "needs {length} {what}, but has {}", constants.len());
    let needed = constants.iter().filter(|&&constant| constant == DYNAMIC).count();
    ensure!(given == needed, op, ir, "has {needed} dynamic {what}, but {given} operands for them");
    Ok(())
}

/// Checks the offsets, sizes and strides of a slice against the lengths that they must have.
pub fn verify(op: Op, ir: &Ir, lists: [(&[i64], &[Value]); 3], lengths: [usize; 3]) -> Result<()> {
    for ((what, list), length) in ["offsets", "sizes", "strides"].into_iter().zip(lists).zip(lengths) {
        verify_list(op, ir, what, list, length)?;
        if let Some(negative) = list.0.iter().find(|&&item| what != "strides" && item < 0 && item != DYNAMIC) {
            return Err(op.error(ir, format_args!("cannot have negative {what}, but has {negative}")));
        }
    }
    Ok(())
}

/// Checks that a slice is not known to leave `shape`.
pub fn verify_bounds(op: Op, ir: &Ir, slice: &Slice, shape: &[i64]) -> Result<()> {
    let Some((dimension, index)) = slice.overrun(shape) else { return Ok(()) };
    let size = shape[dimension];
    Err(op.error(ir, format_args!("reaches index {index} of dimension {dimension}, whose size is {size}")))
}

/// Checks that each of the numbers in the result's type is dynamic, or is the constant that the op has.
pub fn verify_declared(op: Op, ir: &Ir, what: &str, in_type: &[i64], in_op: &[i64]) -> Result<()> {
    for (&declared, &given) in in_type.iter().zip(in_op).filter(|(declared, _)| **declared != DYNAMIC) {
        let shown = || if given == DYNAMIC { "a value".to_owned() } else { given.to_string() };
        ensure!(declared == given, op, ir, "has the {what} {declared} in its result's type, but is given {}", shown());
    }
    Ok(())
}

/// Which items of `full` must go to leave `reduced`, if only those that are `droppable` may.
///
/// Where there is a choice, the outermost go.
pub fn dropped<T: PartialEq>(full: &[T], reduced: &[T], droppable: impl Fn(&T) -> bool) -> Option<Vec<bool>> {
    let mut wanted = reduced.iter().rev().peekable();
    let mut dropped = vec![false; full.len()];
    for (item, dropped) in full.iter().zip(&mut dropped).rev() {
        if wanted.next_if_eq(&item).is_none() {
            *dropped = droppable(item).then_some(true)?;
        }
    }
    wanted.next().is_none().then_some(dropped)
}

/// `shape` with the constants among its dynamic `sizes` filled in, and the sizes that are left; `None` if there are
/// no such constants.
pub fn sharpened(ir: &Ir, shape: &[i64], sizes: &[Value]) -> Option<(Vec<i64>, Values)> {
    let (shape, left) = Mixed::split(&with_constants(ir, &Mixed::join(shape, sizes), 0));
    (left.len() < sizes.len()).then_some((shape, left))
}

/// The list with its constant operands made static. Those below `least` stay, as the op would not verify with them.
pub fn with_constants(ir: &Ir, list: &[Mixed], least: i64) -> Vec<Mixed> {
    list.iter().map(|&item| Some(item.folded(ir)).filter(|new| new.or_dynamic() >= least).unwrap_or(item)).collect()
}

/// The items that are not `dropped`.
pub fn kept<T: Clone>(items: &[T], dropped: &[bool]) -> Vec<T> {
    items.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(item, _)| item.clone()).collect()
}
