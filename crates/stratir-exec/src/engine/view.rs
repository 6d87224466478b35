//! Rust slices as memref arguments.

use std::marker::PhantomData;

use smallvec::{SmallVec, smallvec};
use stratir_ir::{DYNAMIC, MemRefType, Result, StridedLayout};

use super::function::Frame;
use super::value::{Argument, Kind, Scalar};

/// A slice seen as a memref of any rank.
///
/// The call that takes it checks it, against the slice's length and against the sizes and layout of the memref.
///
/// ```
/// # use stratir_exec::View;
/// let numbers = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let matrix = View::new(&numbers, &[2, 3]);
/// let transposed = View::new(&numbers, &[3, 2]).strided(&[1, 3], 0);
/// ```
#[derive(Debug)]
pub struct View<'a, T> {
    data: *mut T,
    geometry: Geometry,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Scalar> View<'a, T> {
    /// All of `data` in row-major order, for a memref that the function only reads.
    pub fn new(data: &'a [T], shape: &[usize]) -> Self {
        Self::from_parts(data.as_ptr().cast_mut(), data.len(), shape)
    }

    /// All of `data` in row-major order, for a memref that the function may write.
    pub fn new_mut(data: &'a mut [T], shape: &[usize]) -> Self {
        Self::from_parts(data.as_mut_ptr(), data.len(), shape)
    }

    /// Puts element `[i, j]` at `offset + i * strides[0] + j * strides[1]`. The view may then cover part of the slice.
    #[must_use]
    pub fn strided(mut self, strides: &[isize], offset: usize) -> Self {
        self.geometry.layout = Some((strides.iter().map(|&stride| stride as i64).collect(), offset));
        self
    }

    fn from_parts(data: *mut T, length: usize, shape: &[usize]) -> Self {
        Self { data, geometry: Geometry { length, shape: shape.into(), layout: None }, borrow: PhantomData }
    }
}

impl<T: Scalar + 'static> Argument for View<'_, T> {
    type Borrowed<'a> = View<'a, T>;

    const KIND: Kind = Kind::View(T::KIND);

    fn pack(view: View<'_, T>, frame: &mut Frame) -> Result<()> {
        frame.push_memref(view.data.to_slot(), &view.geometry)
    }
}

impl<T: Scalar + 'static> Argument for &[T] {
    type Borrowed<'a> = &'a [T];

    const KIND: Kind = Kind::Slice(T::KIND);

    fn pack(slice: &[T], frame: &mut Frame) -> Result<()> {
        View::<T>::pack(View::new(slice, &[slice.len()]), frame)
    }
}

impl<T: Scalar + 'static> Argument for &mut [T] {
    type Borrowed<'a> = &'a mut [T];

    const KIND: Kind = Kind::SliceMut(T::KIND);

    fn pack(slice: &mut [T], frame: &mut Frame) -> Result<()> {
        let shape = [slice.len()];
        View::<T>::pack(View::new_mut(slice, &shape), frame)
    }
}

type Numbers = SmallVec<[i64; 4]>;

/// Where a view's elements lie in its slice, as its maker claims.
#[derive(Debug)]
pub(super) struct Geometry {
    length: usize,
    shape: SmallVec<[usize; 4]>,
    layout: Option<(Numbers, usize)>,
}

/// The numbers of a descriptor that stays inside its slice.
pub(super) struct Placement {
    pub offset: i64,
    pub sizes: Numbers,
    pub strides: Numbers,
}

impl Geometry {
    /// Checks the view against its slice. An error completes "the view …".
    pub fn place(&self) -> Result<Placement, String> {
        let Self { length, shape, .. } = self;
        let too_large = || format!("has the shape {shape:?}, which is too large");
        let sizes: Numbers =
            shape.iter().map(|&size| size.try_into()).collect::<Result<_, _>>().map_err(|_| too_large())?;
        let Some((strides, offset)) = &self.layout else {
            let (strides, count) = row_major(&sizes).ok_or_else(too_large)?;
            if count as usize != *length {
                return Err(format!(
                    "has the shape {shape:?}, which takes {count} elements, but its slice has {length}"
                ));
            }
            return Ok(Placement { offset: 0, sizes, strides });
        };
        if strides.len() != sizes.len() {
            return Err(format!("has the shape {shape:?}, but the strides {strides:?}"));
        }
        let (mut lowest, mut highest) = (*offset as i128, *offset as i128);
        for (&size, &stride) in sizes.iter().zip(strides) {
            let end = if stride < 0 { &mut lowest } else { &mut highest };
            *end = end.saturating_add(i128::from(size - 1) * i128::from(stride));
        }
        if !sizes.contains(&0) && (lowest < 0 || highest >= *length as i128) {
            let outside = if lowest < 0 { lowest } else { highest };
            return Err(format!("reaches element {outside}, but its slice has {length}"));
        }
        Ok(Placement { offset: *offset as i64, sizes, strides: strides.clone() })
    }
}

impl Placement {
    /// Checks the view against a memref type, which has the strided `layout`. An error completes "the view …".
    pub fn fit(&mut self, memref: &MemRefType, layout: &StridedLayout) -> Result<(), String> {
        let agrees = |wanted: i64, actual: i64| wanted == DYNAMIC || wanted == actual;
        let sizes = &self.sizes;
        if memref.shape.len() != sizes.len() || !memref.shape.iter().zip(sizes).all(|(&a, &b)| agrees(a, b)) {
            return Err(format!("has the shape {sizes:?}"));
        }
        if !agrees(layout.offset, self.offset) {
            return Err(format!("has the offset {}, not {}", self.offset, layout.offset));
        }
        // The default layout has no gaps, even where its type leaves the strides open.
        let dense = memref.layout.is_none().then(|| row_major(sizes)).flatten();
        let wanted = dense.as_ref().map_or(&layout.strides[..], |(strides, _)| strides);
        for (dimension, (&wanted, stride)) in wanted.iter().zip(&mut self.strides).enumerate() {
            if !agrees(wanted, *stride) {
                if sizes[dimension] > 1 && !sizes.contains(&0) {
                    return Err(format!("has the stride {stride} in dimension {dimension}, not {wanted}"));
                }
                // No step is ever taken along this dimension.
                *stride = wanted;
            }
        }
        Ok(())
    }
}

/// The strides that leave no gaps, and the number of elements.
fn row_major(sizes: &[i64]) -> Option<(Numbers, i64)> {
    let (mut strides, mut count): (Numbers, i64) = (smallvec![0; sizes.len()], 1);
    for (stride, &size) in strides.iter_mut().zip(sizes).rev() {
        *stride = count;
        count = count.checked_mul(size)?;
    }
    Some((strides, count))
}
