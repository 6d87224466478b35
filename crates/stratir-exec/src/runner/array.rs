//! Numbers with a shape, as they are outside a program: in a file, or on their way to one or to the terminal.

use std::fmt::{self, Display};

use half::f16;

/// An array with more elements than this is printed with only the ends of its long dimensions.
const PRINTED_IN_FULL: usize = 1000;
const PRINTED_AT_EACH_END: usize = 3;

/// What kind of number an element is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    /// A byte that is 0 or 1.
    Bool,
    /// An integer in two's complement.
    Signed,
    /// An integer with no sign.
    Unsigned,
    /// An IEEE float.
    Float,
    /// Two floats, the real part first.
    Complex,
}

/// One of NumPy's number types, whose name it displays.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Element {
    class: Class,
    size: usize,
}

impl Element {
    /// The type of that many bytes, if there is one.
    pub fn new(class: Class, size: usize) -> Option<Self> {
        let sizes: &[usize] = match class {
            Class::Bool => &[1],
            Class::Signed | Class::Unsigned => &[1, 2, 4, 8],
            Class::Float => &[2, 4, 8],
            Class::Complex => &[8, 16],
        };
        sizes.contains(&size).then_some(Self { class, size })
    }

    /// What kind of number it is.
    pub fn class(self) -> Class {
        self.class
    }

    /// In bytes.
    pub fn size(self) -> usize {
        self.size
    }

    /// The size of one number, of which a complex element has two.
    pub fn part_size(self) -> usize {
        if self.class == Class::Complex { self.size / 2 } else { self.size }
    }

    /// With the fewest digits that tell it from its neighbours.
    pub(super) fn show(self, bytes: &[u8]) -> String {
        match self.class {
            Class::Bool => (bytes[0] != 0).to_string(),
            Class::Unsigned => bits(bytes).to_string(),
            Class::Signed => {
                let unused = 64 - 8 * self.size;
                ((bits(bytes) << unused).cast_signed() >> unused).to_string()
            }
            Class::Float => show_float(bytes),
            Class::Complex => {
                let (real, imaginary) = bytes.split_at(self.part_size());
                format!("({}, {})", show_float(real), show_float(imaginary))
            }
        }
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stem = match self.class {
            Class::Bool => return f.write_str("bool"),
            Class::Signed => "int",
            Class::Unsigned => "uint",
            Class::Float => "float",
            Class::Complex => "complex",
        };
        write!(f, "{stem}{}", 8 * self.size)
    }
}

/// The unsigned integer in up to eight bytes.
fn bits(bytes: &[u8]) -> u64 {
    let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    if cfg!(target_endian = "big") { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

pub(super) fn float(bytes: &[u8]) -> f64 {
    match bytes.len() {
        2 => f16::from_bits(bits(bytes) as u16).to_f64(),
        4 => f32::from_bits(bits(bytes) as u32).into(),
        _ => f64::from_bits(bits(bytes)),
    }
}

fn show_float(bytes: &[u8]) -> String {
    let value = float(bytes);
    match bytes.len() {
        2 => {
            let mut rounded = (0..5).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
            format!("{:?}", rounded.find(|&short| f16::from_f64(short).to_f64() == value).unwrap_or(value))
        }
        4 => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

/// An array of any rank. It displays as nested lists, a row to a line.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Array {
    /// The type of the elements.
    pub element: Element,
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// Exactly the elements, in row-major order and in the host's byte order.
    pub bytes: Vec<u8>,
}

impl Array {
    /// The same array with its dimensions in the opposite order.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let (mut shape, mut strides, size) = (self.shape.clone(), row_major(&self.shape), self.element.size);
        shape.reverse();
        strides.reverse();
        let mut bytes = Vec::with_capacity(self.bytes.len());
        for_each_run(&shape, &strides, |start, length| {
            bytes.extend_from_slice(&self.bytes[start as usize * size..][..length * size]);
        });
        Self { element: self.element, shape, bytes }
    }

    /// The positions to print along each dimension, with `None` for a gap.
    fn printed_positions(&self) -> Vec<Vec<Option<usize>>> {
        let is_long = self.bytes.len() / self.element.size > PRINTED_IN_FULL;
        let positions = |&size: &usize| match PRINTED_AT_EACH_END {
            end if is_long && size > 2 * end => {
                (0..end).map(Some).chain([None]).chain((size - end..size).map(Some)).collect()
            }
            _ => (0..size).map(Some).collect(),
        };
        self.shape.iter().map(positions).collect()
    }

    /// Adds the text of the part that is number `part` among those with `depth` indices.
    fn lay_out(&self, positions: &[Vec<Option<usize>>], depth: usize, part: usize, pieces: &mut Vec<Piece>) {
        let Some(along) = positions.get(depth) else {
            let size = self.element.size;
            return pieces.push(Piece::Number(self.element.show(&self.bytes[part * size..][..size])));
        };
        let separator = match positions.len() - depth {
            1 => ", ".to_owned(),
            rank => format!(",{}{}", "\n".repeat(rank.min(3) - 1), " ".repeat(depth + 1)),
        };
        pieces.push(Piece::Text("[".into()));
        for (index, position) in along.iter().enumerate() {
            pieces.extend((index > 0).then(|| Piece::Text(separator.clone())));
            match position {
                Some(at) => {
                    stratir_ir::deeper(|| self.lay_out(positions, depth + 1, part * self.shape[depth] + at, pieces));
                }
                None => pieces.push(Piece::Text("...".into())),
            }
        }
        pieces.push(Piece::Text("]".into()));
    }
}

enum Piece {
    Number(String),
    Text(String),
}

impl Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.bytes.is_empty() {
            return f.write_str("[]");
        }
        let mut pieces = Vec::new();
        self.lay_out(&self.printed_positions(), 0, 0, &mut pieces);
        let widths = pieces.iter().map(|piece| if let Piece::Number(text) = piece { text.len() } else { 0 });
        let width = widths.max().filter(|_| self.shape.len() > 1).unwrap_or(0);
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Number(text) => write!(f, "{text:>width$}"),
            Piece::Text(text) => f.write_str(text),
        })
    }
}

/// The strides that leave no gaps.
fn row_major(shape: &[usize]) -> Vec<i64> {
    let mut strides = vec![1i64; shape.len()];
    for at in (1..shape.len()).rev() {
        strides[at - 1] = strides[at].saturating_mul(shape[at] as i64);
    }
    strides
}

/// Visits the elements of a strided array in row-major order, as runs of neighbours: a start and a length, in elements.
pub(super) fn for_each_run(shape: &[usize], strides: &[i64], mut visit: impl FnMut(i64, usize)) {
    if shape.contains(&0) {
        return;
    }
    let (mut rank, mut length) = (shape.len(), 1);
    while rank > 0 && (shape[rank - 1] == 1 || strides[rank - 1] == length as i64) {
        rank -= 1;
        length *= shape[rank];
    }
    let (mut index, mut start) = (vec![0; rank], 0);
    loop {
        visit(start, length);
        let Some(moving) = (0..rank).rfind(|&at| index[at] + 1 < shape[at]) else { return };
        for at in moving + 1..rank {
            start -= std::mem::take(&mut index[at]) as i64 * strides[at];
        }
        index[moving] += 1;
        start += strides[moving];
    }
}
