//! Tensors in all of their encodings, as dense elements.
//!
//! Errors here follow the tensor's name, so they start with a verb.

use std::path::Path;

use stratir_ir::prelude::*;
use stratir_ir::{Bytes, DenseElements};

use super::{external, proto};

/// What all sparse tensors of a model may take once they are dense. No data in the file bounds that.
const MAX_SPARSE_BYTES: usize = 1 << 31;

/// A constant as the file has it.
pub(super) enum Stored {
    Dense(Box<proto::Tensor>),
    Sparse(Box<proto::SparseTensor>),
}

/// Reads the tensors of one model.
pub(super) struct Reader<'a> {
    folder: Option<&'a Path>,
    sparse_bytes: usize,
}

/// How a tensor's elements are laid out.
struct Layout {
    ty: Type,
    element: Type,
    count: usize,
    /// What an element takes in raw data. Those of less than a byte are packed there, but not in the IR.
    bits: usize,
    /// What all elements take in the IR.
    size: usize,
}

/// The element type for one of ONNX's codes.
pub(super) fn element(context: &Context, code: i32) -> Result<Type> {
    crate::data_type::element_type(context, code.into()).ok_or_else(|| {
        let what = if code == 8 { "strings".to_owned() } else { format!("elements of data type {code}") };
        Diagnostic::error(format!("holds {what}, which are not supported"))
    })
}

impl Layout {
    fn new(context: &Context, data_type: i32, dims: &[i64]) -> Result<Self> {
        let element = element(context, data_type)?;
        ensure!(dims.iter().all(|&size| size >= 0), "has a negative size in its shape, {dims:?}");
        let width = |ty: Type| ty.bit_width(context).unwrap_or_default() as usize;
        let bits = match element.kind(context) {
            TypeKind::Complex(part) => 2 * width(*part),
            _ if element == Type::I1 => 8,
            _ => width(element),
        };
        let ty = TensorType::new(dims, element).intern(context);
        let Some(count) = ty.element_count(context).filter(|count| count.checked_mul(bits.max(8)).is_some()) else {
            return Err(Diagnostic::error(format!("has the shape {dims:?}, which is too large")));
        };
        Ok(Self { ty, element, count, bits, size: count * bits.div_ceil(8) })
    }

    fn raw_size(&self) -> usize {
        (self.count * self.bits).div_ceil(8)
    }

    /// Whether raw data is just what the IR holds.
    fn is_plain(&self) -> bool {
        self.bits >= 8 && self.element != Type::I1
    }

    /// Gives each element of raw data its own byte, with no stray bits.
    fn unpack(&self, raw: &[u8]) -> Bytes {
        Bytes::with(self.count, |bytes| {
            for (index, byte) in bytes.iter_mut().enumerate() {
                let (at, shift) = (index * self.bits / 8, index * self.bits % 8);
                let window = u16::from_le_bytes([raw[at], raw.get(at + 1).copied().unwrap_or(0)]);
                let value = (window >> shift & ((1 << self.bits) - 1)) as u8;
                *byte = if self.element == Type::I1 { value.min(1) } else { value };
            }
        })
    }

    /// The elements from whichever of the typed fields their type is kept in.
    fn typed(&self, context: &Context, tensor: &proto::Tensor) -> Result<Bytes> {
        let part = if let TypeKind::Complex(part) = self.element.kind(context) { *part } else { self.element };
        let is_unsigned = part.signedness(context) == Some(stratir_ir::Signedness::Unsigned);
        let (width, ints) = (self.bits.div_ceil(8), &tensor.int32_data);
        match part {
            Type::F32 => gather(context, self, self.size, &tensor.float_data, 4, |value| value.to_bits().into()),
            Type::F64 => gather(context, self, self.size, &tensor.double_data, 8, f64::to_bits),
            Type::I64 => gather(context, self, self.size, &tensor.int64_data, 8, |value| value as u64),
            Type::I1 => gather(context, self, self.size, ints, 1, |value| (value != 0).into()),
            _ if is_unsigned && width >= 4 => gather(context, self, self.size, &tensor.uint64_data, width, |v| v),
            // Elements that divide a byte are packed here too, a byte to a number.
            _ if matches!(self.bits, 2 | 4) => {
                Ok(self.unpack(&gather(context, self, self.raw_size(), ints, 1, |value| value as u64)?))
            }
            _ => gather(context, self, self.size, ints, width, |value| value as u64 & ((1 << self.bits.min(32)) - 1)),
        }
    }
}

/// The low `width` bytes of each of `values`, which must make `size` bytes in all.
fn gather<T: Copy>(
    context: &Context,
    layout: &Layout,
    size: usize,
    values: &[T],
    width: usize,
    bits: impl Fn(T) -> u64,
) -> Result<Bytes> {
    let (needed, given) = (size / width, values.len());
    ensure!(needed == given, "is a `{}`, which needs {needed} numbers, but has {given}", layout.ty.display(context));
    Ok(Bytes::with(size, |bytes| {
        for (slot, &value) in bytes.chunks_exact_mut(width).zip(values) {
            slot.copy_from_slice(&bits(value).to_le_bytes()[..width]);
        }
    }))
}

impl<'a> Reader<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, sparse_bytes: 0 }
    }

    /// Copies a tensor into the context, and lets go of the file's data for it. `what` is its name in errors.
    pub fn read(&mut self, context: &Context, what: &str, stored: Stored) -> Result<Attribute> {
        let read = match stored {
            Stored::Dense(tensor) => self.dense(context, &tensor),
            Stored::Sparse(tensor) => self.sparse(context, &tensor),
        };
        let (layout, bytes) = read.map_err(|error| Diagnostic::error(format!("{what} {}", error.message())))?;
        Ok(DenseElements::from_bytes(context, layout.ty, bytes)?.intern(context))
    }

    fn dense(&self, context: &Context, tensor: &proto::Tensor) -> Result<(Layout, Bytes)> {
        let layout = Layout::new(context, tensor.data_type, &tensor.dims)?;
        let (raw, needed) = (&*tensor.raw_data, layout.raw_size());
        let bytes = if tensor.is_external {
            let raw = external::read(self.folder, &tensor.external_data, needed)?;
            if layout.is_plain() { raw } else { layout.unpack(&raw) }
        } else if raw.is_empty() {
            layout.typed(context, tensor)?
        } else {
            let ty = layout.ty.display(context);
            ensure!(raw.len() == needed, "is a `{ty}`, which needs {needed} bytes, but has {}", raw.len());
            if layout.is_plain() { raw.into() } else { layout.unpack(raw) }
        };
        Ok((layout, bytes))
    }

    fn sparse(&mut self, context: &Context, tensor: &proto::SparseTensor) -> Result<(Layout, Bytes)> {
        let layout = Layout::new(context, tensor.values.data_type, &tensor.dims)?;
        self.sparse_bytes = self.sparse_bytes.saturating_add(layout.size);
        ensure!(self.sparse_bytes <= MAX_SPARSE_BYTES, "is sparse, and such tensors may take 2 GiB in all once dense");
        let (listed, values) = self.dense(context, &tensor.values)?;
        let positions = match &tensor.indices {
            Some(indices) => self.positions(context, indices, &tensor.dims, layout.count)?,
            None => Vec::new(),
        };
        ensure!(positions.len() == listed.count, "has {} values for {} indices", listed.count, positions.len());
        let width = layout.bits.div_ceil(8);
        let bytes = Bytes::with(layout.size, |bytes| {
            for (position, value) in positions.into_iter().zip(values.chunks_exact(width)) {
                bytes[position * width..][..width].copy_from_slice(value);
            }
        });
        Ok((layout, bytes))
    }

    /// Where the values of a sparse tensor go. Its indices are those positions, or else a row of coordinates each.
    fn positions(&self, context: &Context, indices: &proto::Tensor, dims: &[i64], count: usize) -> Result<Vec<usize>> {
        let (layout, bytes) = self.dense(context, indices)?;
        let flat = [count as i64];
        let bounds = match *indices.dims {
            [_] => &flat[..],
            [_, rank] if rank as usize == dims.len() => dims,
            _ => &[],
        };
        let ty = layout.ty.display(context);
        ensure!(layout.element == Type::I64 && !bounds.is_empty(), "has the shape {dims:?}, but `{ty}` as its indices");
        let position = |row: &[[u8; 8]]| {
            let row = || row.iter().copied().map(i64::from_le_bytes);
            let inside = row().zip(bounds).all(|(index, &bound)| (0..bound).contains(&index));
            ensure!(inside, "has the index {:?}, which is outside its shape, {dims:?}", row().collect::<Vec<_>>());
            Ok(row().zip(bounds).fold(0, |position, (index, bound)| position * bound + index) as usize)
        };
        bytes.as_chunks().0.chunks_exact(bounds.len()).map(position).collect()
    }
}
