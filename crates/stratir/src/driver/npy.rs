//! NumPy's `.npy` files.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::exec::runner::{Array, Class, Element};
use crate::{Diagnostic, Result};

const CLASSES: [(TypeChar, Class); 5] = [
    (TypeChar::Bool, Class::Bool),
    (TypeChar::Int, Class::Signed),
    (TypeChar::Uint, Class::Unsigned),
    (TypeChar::Float, Class::Float),
    (TypeChar::Complex, Class::Complex),
];

pub(super) fn read(path: &Path) -> Result<Array> {
    let array = File::open(path).and_then(|file| decode(BufReader::new(file)));
    array.map_err(|error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display())))
}

fn decode(mut file: impl Read) -> io::Result<Array> {
    let header = NpyHeader::from_reader(&mut file).map_err(|error| match error.kind() {
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
            io::Error::other(format!("it is not a `.npy` file, such as `numpy.save` writes ({error})"))
        }
        _ => error,
    })?;
    let (element, endianness) = element(&header.dtype()).ok_or_else(|| {
        let numbers = "booleans, or integers, floats or complex numbers with parts of up to 64 bits";
        io::Error::other(format!("its elements are {}, and not {numbers}", header.dtype().descr()))
    })?;
    let mut shape: Vec<_> = header.shape().iter().map(|&size| size as usize).collect();
    let length = shape.iter().try_fold(element.size(), |length, &size| length.checked_mul(size));
    let length = length.ok_or_else(|| io::Error::other("its shape is too large"))?;

    // The header alone is no reason to allocate: the file may be cut short.
    let mut bytes = Vec::new();
    file.take(length as u64).read_to_end(&mut bytes)?;
    if bytes.len() < length {
        return Err(io::Error::other(format!("its shape takes {length} bytes, but it ends after {}", bytes.len())));
    }
    if element.class() == Class::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    } else if ![Endianness::of_machine(), Endianness::Irrelevant].contains(&endianness) {
        bytes.chunks_exact_mut(element.part_size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran {
        shape.reverse();
        return Ok(Array { element, shape, bytes }.transposed());
    }
    Ok(Array { element, shape, bytes })
}

fn element(dtype: &DType) -> Option<(Element, Endianness)> {
    let DType::Plain(ty) = dtype else { return None };
    let &(_, class) = CLASSES.iter().find(|&&(letter, _)| letter == ty.type_char())?;
    Some((Element::new(class, ty.num_bytes()?)?, ty.endianness()))
}

pub(super) fn write(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let (class, size) = (array.element.class(), array.element.size());
    let (letter, _) = CLASSES.iter().find(|it| it.1 == class).expect("each class has a letter");
    let endianness = if size == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
    let dtype = DType::Plain(format!("{endianness}{letter}{size}").parse().expect("NumPy has this type"));
    let shape: Vec<_> = array.shape.iter().map(|&size| size as u64).collect();
    let out = WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(out).write_header_only()?;
    out.write_all(&array.bytes)
}
