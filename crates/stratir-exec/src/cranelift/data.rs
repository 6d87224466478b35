//! Constants and the initializers of globals, as the bytes that they are in memory.

use std::collections::BTreeMap;

use foldhash::HashMap;
use smallvec::SmallVec;
use stratir_ir::number::{ApFloat, RoundingMode};
use stratir_ir::{
    Attribute, AttributeKind, Block, Diagnostic, Ir, Op, Result, Signedness, Type, TypeKind, Value, deeper,
};
use stratir_llvm::dialect::{self as llvm, Opcode};

use super::function::{block_address, typed};
use super::layout::{self, Address, Elements};
use super::program::Symbols;
use super::shape::Scalar;
use super::unsupported;

/// How many times a lone number is repeated, so that a splat is copied in long runs.
const SPLAT_RUN: usize = 1024;

/// A constant value.
#[derive(Clone)]
pub(super) struct Image {
    pub size: u64,
    /// The start of the value. The rest is zeros, which cost nothing until the program is placed.
    bytes: SmallVec<[u8; 16]>,
    /// The offsets of the words to which the address of a symbol is to be added.
    pub addresses: BTreeMap<u64, Op>,
}

impl Image {
    fn zeros(ir: &Ir, ty: Type) -> Result<Self> {
        Ok(Self { size: layout::of(ir, ty)?.size, bytes: SmallVec::new(), addresses: BTreeMap::new() })
    }

    /// The number in `width` bits from bit `start`.
    pub fn read(&self, start: u64, width: u32) -> u128 {
        let byte = |index: u64| u128::from(self.bytes.get((start / 8 + index) as usize).copied().unwrap_or(0));
        let (skipped, count) = (start % 8, (start % 8 + u64::from(width)).div_ceil(8));
        let rest = (1..count).fold(0, |bits, index| bits | byte(index) << (8 * index - skipped));
        (byte(0) >> skipped | rest) & u128::MAX >> (128 - width)
    }

    /// Overwrites `width` bits from bit `start` with `source`, and with zeros where that runs out.
    fn write(&mut self, start: u64, width: u64, source: &[u8]) -> Result<()> {
        let overwritten: Vec<u64> =
            self.addresses.range(start / 8..(start + width).div_ceil(8)).map(|it| *it.0).collect();
        overwritten.iter().for_each(|offset| _ = self.addresses.remove(offset));
        self.grow((start + width).div_ceil(8))?;
        let whole = if start.is_multiple_of(8) { width / 8 } else { 0 };
        let bytes = &mut self.bytes[(start / 8) as usize..][..whole as usize];
        let (copied, rest) = bytes.split_at_mut(source.len().min(whole as usize));
        copied.copy_from_slice(&source[..copied.len()]);
        rest.fill(0);
        for bit in whole * 8..width {
            let value = source.get((bit / 8) as usize).map_or(0, |byte| byte >> (bit % 8) & 1);
            let (byte, place) = (&mut self.bytes[((start + bit) / 8) as usize], (start + bit) % 8);
            *byte = *byte & !(1 << place) | value << place;
        }
        Ok(())
    }

    fn insert(&mut self, start: u64, width: u64, part: &Self) -> Result<()> {
        self.write(start, width, &part.bytes)?;
        self.addresses.extend(part.addresses.iter().map(|(offset, &symbol)| (start / 8 + offset, symbol)));
        Ok(())
    }

    fn grow(&mut self, length: u64) -> Result<()> {
        let more = (length as usize).saturating_sub(self.bytes.len());
        let refusal = |_| Diagnostic::error(format!("there is no memory for a constant of {length} bytes"));
        self.bytes.try_reserve(more).map_err(refusal)?;
        self.bytes.resize(self.bytes.len() + more, 0);
        Ok(())
    }

    /// All the bytes, unless they are zeros.
    pub fn into_bytes(mut self) -> Result<Option<Box<[u8]>>> {
        if self.bytes.is_empty() {
            return Ok(None);
        }
        self.grow(self.size)?;
        Ok(Some(self.bytes.into_boxed_slice()))
    }
}

/// The value of an `llvm.mlir.constant`.
pub(super) fn constant(ir: &Ir, symbols: &Symbols, op: llvm::Constant) -> Result<Image> {
    Evaluator { ir, symbols }.image(Some(op.value(ir)), op.result(ir, 0).ty(ir))
}

/// What a global holds at the start.
pub(super) fn initializer(ir: &Ir, symbols: &Symbols, global: llvm::Global) -> Result<Image> {
    let evaluator = Evaluator { ir, symbols };
    match global.region(ir, 0).entry(ir) {
        Some(block) => evaluator.block(block),
        None => evaluator.image(global.value(ir), global.global_type(ir)),
    }
}

/// The symbol that an alias points into, and how far.
pub(super) fn aliasee(ir: &Ir, symbols: &Symbols, alias: llvm::Alias) -> Result<(Op, i64)> {
    let image = Evaluator { ir, symbols }.block(alias.initializer(ir).entry(ir).expect("an alias has a block"))?;
    let symbol = image.addresses.get(&0).ok_or_else(|| unsupported("an alias of a fixed address"))?;
    Ok((*symbol, image.read(0, 64) as i64))
}

struct Evaluator<'a> {
    ir: &'a Ir,
    symbols: &'a Symbols,
}

impl Evaluator<'_> {
    fn image(&self, value: Option<Attribute>, ty: Type) -> Result<Image> {
        let mut image = Image::zeros(self.ir, ty)?;
        value.map_or(Ok(()), |value| self.attribute(&mut image, 0, value, ty))?;
        Ok(image)
    }

    /// Writes a value of type `ty` at bit `start`.
    fn attribute(&self, image: &mut Image, start: u64, value: Attribute, ty: Type) -> Result<()> {
        let ir = self.ir;
        let width = layout::bits(ir, ty)?;
        let misfit = || Diagnostic::error(format!("the constant does not have the type `{}`", ty.display(ir)));
        match value.kind(ir) {
            AttributeKind::Integer(..) | AttributeKind::Float(..) if Elements::of(ir, ty)?.is_some() => Err(misfit()),
            AttributeKind::Integer(number, own) => {
                let is_unsigned = number.width() == 1 || own.signedness(ir) == Some(Signedness::Unsigned);
                let wide = number.width().max(width as u32);
                let mut bytes = SmallVec::<[u8; 16]>::from_elem(0, wide.div_ceil(8) as usize);
                if is_unsigned { number.zext(wide) } else { number.sext(wide) }.write_le_bytes(&mut bytes);
                image.write(start, width, &bytes)
            }
            AttributeKind::Float(number, _) => {
                let other = ty.float_kind(ir).filter(|&kind| kind != number.kind());
                let number = other.map_or(*number, |kind| number.convert(kind, RoundingMode::NearestEven).0);
                image.write(start, width, &number.bits().to_le_bytes())
            }
            AttributeKind::String(text) => image.write(start, width, text.as_bytes()),
            AttributeKind::SymbolRef(_) if !ty.is::<llvm::Pointer>(ir) => Err(misfit()),
            AttributeKind::SymbolRef(reference) => {
                let (symbol, offset) = self.symbols.locate(reference.root)?;
                image.write(start, width, &offset.to_le_bytes())?;
                image.addresses.insert(start / 8, symbol);
                Ok(())
            }
            AttributeKind::Array(items) => {
                let elements =
                    Elements::of(ir, ty)?.filter(|it| it.count() == items.len() as u64).ok_or_else(misfit)?;
                items.iter().zip(0..).try_for_each(|(&item, index)| {
                    let (element, offset) = elements.at(index);
                    deeper(|| self.attribute(image, start + offset, item, element))
                })
            }
            AttributeKind::Dense(dense) => self.numbers(image, start, ty, &dense.bytes(), dense.ty()),
            AttributeKind::DenseResource(resource, shaped) => {
                let missing = || Diagnostic::error(format!("the resource `{}` has no data", resource.name()));
                self.numbers(image, start, ty, &resource.bytes().ok_or_else(missing)?, *shaped)
            }
            AttributeKind::Sparse { indices, values, ty: shaped } => {
                let bytes = self.densified(*indices, *values, *shaped).ok_or_else(misfit)?;
                self.numbers(image, start, ty, &bytes, *shaped)
            }
            _ if let Some(&llvm::DsoLocalEquivalentValue { symbol }) = value.downcast(ir) => {
                self.attribute(image, start, symbol, ty)
            }
            _ if value.downcast::<llvm::ZeroValue>(ir).is_some() => Ok(()),
            _ if value.downcast::<llvm::UndefValue>(ir).is_some() => Ok(()),
            _ if value.downcast::<llvm::PoisonValue>(ir).is_some() => Ok(()),
            _ => Err(unsupported(format_args!("the constant `{}`", value.display(ir)))),
        }
    }

    /// Writes the numbers of a tensor or vector of type `shaped`, repeated if there are too few, as a `ty`.
    fn numbers(&self, image: &mut Image, start: u64, ty: Type, bytes: &[u8], shaped: Type) -> Result<()> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let number = match shaped.scalar(self.ir).kind(self.ir) {
            TypeKind::Complex(part) => *part,
            _ => shaped.scalar(self.ir),
        };
        let size = number.bit_width(self.ir).unwrap_or(64).div_ceil(8).max(1) as usize;
        let repeats = shaped.element_count(self.ir).unwrap_or(1).clamp(1, SPLAT_RUN);
        let run = (bytes.len() == size).then(|| bytes.repeat(repeats));
        self.spread(image, start, ty, &mut Numbers { bytes: run.as_deref().unwrap_or(bytes), size, next: 0 })
    }

    fn spread(&self, image: &mut Image, start: u64, ty: Type, numbers: &mut Numbers) -> Result<()> {
        let Some(elements) = Elements::of(self.ir, ty)? else {
            return image.write(start, layout::bits(self.ir, ty)?, numbers.take(1));
        };
        if let Elements::Repeated { element, stride, count } = elements
            && element.bit_width(self.ir).is_some_and(|width| u64::from(width) == stride)
            && stride == numbers.size as u64 * 8
        {
            // The row is laid out as the attribute is, so it is copied in runs.
            let mut done = 0;
            while done < count * stride {
                let run = numbers.take((count - done / stride) as usize);
                image.write(start + done, run.len() as u64 * 8, run)?;
                done += run.len() as u64 * 8;
            }
            return Ok(());
        }
        (0..elements.count()).try_for_each(|index| {
            let (element, offset) = elements.at(index);
            deeper(|| self.spread(image, start + offset, element, numbers))
        })
    }

    fn densified(&self, indices: Attribute, values: Attribute, shaped: Type) -> Option<Vec<u8>> {
        let ir = self.ir;
        let (values, shape) = (values.as_dense(ir)?, shaped.shape(ir)?);
        let (size, stored) = (values.element_size(), values.bytes());
        let mut bytes = Vec::new();
        let length = shaped.element_count(ir)?.checked_mul(size)?;
        bytes.try_reserve_exact(length).ok()?;
        bytes.resize(length, 0);
        let indices: Vec<_> = indices.as_dense(ir)?.integers(ir)?.map(|index| index.to_i64()).collect::<Option<_>>()?;
        for (position, value) in indices.chunks(shape.len().max(1)).zip(stored.chunks(size).cycle()) {
            let index = position.iter().zip(shape).fold(0, |outer, (index, extent)| outer * extent + index);
            bytes.chunks_mut(size).nth(index as usize)?.copy_from_slice(value);
        }
        Some(bytes)
    }

    fn block(&self, block: Block) -> Result<Image> {
        let ir = self.ir;
        let mut values: HashMap<Value, Image> = HashMap::default();
        for op in block.ops(ir) {
            // Taking a value from its only user keeps a chain of insertions linear.
            let take =
                |value: &Value| if value.has_one_use(ir) { values.remove(value) } else { values.get(value).cloned() };
            let operands: Option<Vec<Image>> = op.operands(ir).iter().map(take).collect();
            let mut operands = operands.expect("an initializer is isolated, and defines values before it uses them");
            if op.result_count(ir) == 0 {
                let result = operands.pop().filter(|_| op.is::<llvm::Return>(ir));
                return result.ok_or_else(|| self.refusal(op).at(ir, op.location(ir)));
            }
            let result = self.op(op, operands).map_err(|error| error.or_at(ir, op.location(ir)))?;
            values.insert(op.result(ir, 0), result);
        }
        Err(unsupported("an initializer that does not return"))
    }

    fn refusal(&self, op: Op) -> Diagnostic {
        unsupported(format_args!("this `{}` in the initializer of a global", op.name(self.ir)))
    }

    fn op(&self, op: Op, mut operands: Vec<Image>) -> Result<Image> {
        let ir = self.ir;
        let ty = op.result(ir, 0).ty(ir);
        let mut image = Image::zeros(ir, ty)?;
        match Opcode::of(ir, op).ok_or_else(|| self.refusal(op))? {
            Opcode::Zero | Opcode::Undef | Opcode::Poison => {}
            Opcode::Constant => image = constant(ir, self.symbols, typed(ir, op))?,
            Opcode::BlockAddress => image.write(
                0,
                64,
                &block_address(&typed::<llvm::BlockAddress>(ir, op).block_addr(ir).tag).to_le_bytes(),
            )?,
            Opcode::AddressOf | Opcode::DsoLocalEquivalent => image = self.image(op.result(ir, 0).constant(ir), ty)?,
            Opcode::Bitcast | Opcode::AddrSpaceCast | Opcode::Freeze => {
                image.insert(0, layout::bits(ir, ty)?, &operands[0])?
            }
            Opcode::InsertValue | Opcode::InsertElement => {
                let (start, width) = self.element(op, &operands)?;
                let element = operands.remove(1);
                image = operands.remove(0);
                image.insert(start, width, &element)?;
            }
            Opcode::ExtractValue | Opcode::ExtractElement => {
                let (start, width) = self.element(op, &operands)?;
                for done in (0..width).step_by(64) {
                    let count = (width - done).min(64);
                    image.write(done, count, &operands[0].read(start + done, count as u32).to_le_bytes())?;
                }
                let addresses = operands[0].addresses.range(start / 8..(start + width) / 8);
                image.addresses.extend(addresses.map(|(offset, &symbol)| (offset - start / 8, symbol)));
            }
            _ if ty.as_vector(ir).is_some() => return Err(self.refusal(op)),
            opcode => {
                let (bits, symbol) = self.arithmetic(op, opcode, &operands)?.ok_or_else(|| self.refusal(op))?;
                image.write(0, layout::bits(ir, ty)?, &bits.to_le_bytes())?;
                image.addresses.extend(symbol.map(|symbol| (0, symbol)));
            }
        }
        Ok(image)
    }

    /// The first bit and the width of the element that an insertion or extraction names.
    fn element(&self, op: Op, operands: &[Image]) -> Result<(u64, u64)> {
        let (ir, last) = (self.ir, operands.len() - 1);
        let position: Vec<u64> = match op.property(ir, "position").and_then(|it| it.as_i64_array(ir)) {
            Some(position) => position.map(|index| index as u64).collect(),
            None => vec![operands[last].read(0, Scalar::new(ir, op.operand(ir, last).ty(ir))?.width()) as u64],
        };
        let (mut ty, mut start) = (op.operand(ir, 0).ty(ir), 0);
        for index in position {
            let elements = Elements::of(ir, ty)?.filter(|elements| index < elements.count());
            let (element, offset) = elements.ok_or_else(|| op.error(ir, "has an index out of bounds"))?.at(index);
            (ty, start) = (element, start + offset);
        }
        Ok((start, layout::bits(ir, ty)?))
    }

    /// A scalar result, and the symbol whose address is to be added to it; `None` if a linker could not make it.
    fn arithmetic(&self, op: Op, opcode: Opcode, operands: &[Image]) -> Result<Option<(u128, Option<Op>)>> {
        let ir = self.ir;
        let scalars = op.operand_types(ir).iter().map(|&ty| Scalar::new(ir, ty)).collect::<Result<Vec<_>>>()?;
        let bits = |index: usize| operands[index].read(0, scalars[index].width());
        let signed = |index: usize| scalars[index].signed(bits(index));
        let float = |index: usize| Some(ApFloat::from_bits(op.operand(ir, index).ty(ir).float_kind(ir)?, bits(index)));
        let symbols: Vec<_> = operands.iter().map(|operand| operand.addresses.get(&0).copied()).collect();
        let result = op.result(ir, 0).ty(ir);
        let is_word = Scalar::new(ir, result)? == Scalar::WORD;

        let plain = || {
            let mode = RoundingMode::NearestEven;
            Some(match opcode {
                Opcode::Sub => bits(0).wrapping_sub(bits(1)),
                Opcode::Mul => bits(0).wrapping_mul(bits(1)),
                Opcode::UDiv => bits(0).checked_div(bits(1))?,
                Opcode::URem => bits(0).checked_rem(bits(1))?,
                Opcode::SDiv => signed(0).checked_div(signed(1))? as u128,
                Opcode::SRem => signed(0).checked_rem(signed(1))? as u128,
                Opcode::And => bits(0) & bits(1),
                Opcode::Or => bits(0) | bits(1),
                Opcode::Xor => bits(0) ^ bits(1),
                Opcode::Shl => bits(0).wrapping_shl(bits(1) as u32),
                Opcode::LShr => bits(0).wrapping_shr(bits(1) as u32),
                Opcode::AShr => signed(0).wrapping_shr(bits(1) as u32) as u128,
                Opcode::Trunc | Opcode::ZExt | Opcode::PtrToInt | Opcode::IntToPtr => bits(0),
                Opcode::SExt => signed(0) as u128,
                Opcode::FNeg => bits(0) ^ scalars[0].sign_bit(),
                Opcode::FPExt | Opcode::FPTrunc => float(0)?.convert(result.float_kind(ir)?, mode).0.bits(),
                _ => return None,
            })
        };
        Ok(match (opcode, &symbols[..]) {
            (Opcode::Gep, [base, indices @ ..]) if indices.iter().all(Option::is_none) => {
                let Address { offset, strides } = Address::of(ir, typed(ir, op))?;
                let terms = strides.iter().zip(1..).map(|(&stride, index)| (signed(index) as u64).wrapping_mul(stride));
                Some((terms.fold(offset.wrapping_add(bits(0) as u64), u64::wrapping_add).into(), *base))
            }
            (Opcode::Add, &[symbol, None] | &[None, symbol]) => Some((bits(0).wrapping_add(bits(1)), symbol)),
            (Opcode::Sub, &[symbol, None]) => plain().map(|bits| (bits, symbol)),
            (Opcode::Sub, &[first, second]) if first == second => plain().map(|bits| (bits, None)),
            (Opcode::PtrToInt | Opcode::IntToPtr, &[symbol]) if is_word => plain().map(|bits| (bits, symbol)),
            _ if symbols.iter().all(Option::is_none) => plain().map(|bits| (bits, None)),
            _ => None,
        })
    }
}

/// The numbers of a dense attribute, round and round.
struct Numbers<'a> {
    bytes: &'a [u8],
    size: usize,
    next: usize,
}

impl<'a> Numbers<'a> {
    /// The next `count` numbers, or those up to the end.
    fn take(&mut self, count: usize) -> &'a [u8] {
        let rest = &self.bytes[self.next..];
        let run = &rest[..rest.len().min(count * self.size)];
        self.next = (self.next + run.len()) % self.bytes.len();
        run
    }
}
