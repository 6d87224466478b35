//! The buffer that export writes to, and the small pieces that all its text is made from.

use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::__private::SlotMap;
use stratir_ir::SymbolTable;

use super::initializer::Known;
use super::metadata::Table;
use super::typed::Casts;
use super::types::Spellings;

/// How a value is written where it is used.
#[derive(Clone)]
pub enum Spelt {
    Register(u32),
    /// A parameter as an `i8*`, with typed pointers.
    Cast(u32),
    /// A constant, with where its text is in [`Writer::inlined`].
    Inline(Rc<Known>, Range<usize>),
}

pub struct Writer<'a> {
    pub ir: &'a Ir,
    pub out: String,
    /// The first fault of the op being written. Keeping it here spares every piece a `Result`.
    fault: Option<Diagnostic>,
    pub types: Spellings,
    pub symbols: SymbolTable,
    /// The values and the constants of the function being written.
    pub values: SlotMap<Value, Spelt>,
    pub inlined: String,
    /// The names of the intrinsics in use, and their declarations.
    pub intrinsics: HashSet<String>,
    pub declarations: String,
    /// For each name in a `llvm.call_intrinsic`, the signatures that it has been called with.
    pub intrinsic_signatures: HashMap<String, Vec<Type>>,
    pub labels: super::labels::Labels,
    /// Whether intrinsics are called as they were before LLVM 22.
    pub older_calls: bool,
    /// There if pointers are typed.
    pub casts: Option<Casts>,
    /// The attributes that have a metadata node, and the text of all nodes.
    pub table: Table,
    pub metadata: String,
    /// How many metadata nodes have a number.
    pub nodes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        let (out, fault, types, values, inlined, intrinsics, declarations, table, metadata) = Default::default();
        let symbols = SymbolTable::new(ir, ir.root());
        Self {
            ir,
            intrinsic_signatures: HashMap::default(),
            labels: Default::default(),
            out,
            fault,
            types,
            symbols,
            values,
            inlined,
            intrinsics,
            declarations,
            table,
            metadata,
            nodes: 0,
            older_calls: false,
            casts: None,
        }
    }

    #[inline]
    pub fn put(&mut self, piece: impl Piece) {
        piece.write(self);
    }

    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            write(self, item);
        }
    }

    /// The text that `write` makes, which stays out of the buffer.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }

    /// Defines a metadata node with the members that `write` makes, after a `prefix` such as `distinct `. Gives its number.
    pub fn node(&mut self, prefix: &str, write: impl FnOnce(&mut Self)) -> usize {
        let number = self.nodes;
        self.nodes += 1;
        let text = self.aside(|writer| {
            writer.put(("!", number, " = ", prefix, "!{"));
            write(writer);
            writer.put("}\n");
        });
        self.metadata += &text;
        number
    }

    /// Notes a fault of the op being written. The message follows that op's name, so it starts with a verb.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) {
        self.fault.get_or_insert_with(|| Diagnostic::error(message));
    }

    /// Whether to stop early, since the text will be thrown away.
    pub fn has_failed(&self) -> bool {
        self.fault.is_some()
    }

    /// Runs `write`, and blames any fault that it notes on `op`.
    #[inline]
    pub fn checked<T>(&mut self, op: Op, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outer, start) = (self.fault.take(), self.out.len());
        let written = write(self);
        if self.is_typed() && written.is_ok() {
            self.complete_for_old_llvm(start);
        }
        match std::mem::replace(&mut self.fault, outer) {
            Some(fault) => Err(op.error(self.ir, fault.message())),
            None => written,
        }
    }

    /// Writes `, align n`, or the like with another `prefix`.
    pub fn alignment(&mut self, prefix: &str, alignment: Option<i64>) {
        match alignment {
            None | Some(0) => {}
            Some(bytes @ 1..=0x1_0000_0000) if bytes.count_ones() == 1 => self.put((prefix, "align ", bytes)),
            Some(bytes) => self.fail(format!("has the alignment {bytes}, which is not a power of two up to 2^32")),
        }
    }

    /// Writes the name of a symbol or a struct, in quotes if it needs them.
    pub fn name(&mut self, sigil: &str, name: &[u8]) {
        self.put(sigil);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"$._-".contains(byte);
        if name.is_empty() || name.contains(&0) {
            self.fail("uses a name that is empty or has a zero byte in it, which LLVM does not allow");
        } else if name.iter().all(is_plain) && !name[0].is_ascii_digit() && name[0] != b'-' {
            self.out.extend(name.iter().map(|&byte| char::from(byte)));
        } else {
            self.put(Quoted(name));
        }
    }

    pub fn hex(&mut self, bits: u64, digits: u32) {
        let digit = |index: u32| char::from(b"0123456789ABCDEF"[(bits >> (4 * index) & 15) as usize]);
        self.out.extend((0..digits).rev().map(digit));
    }

    /// The whole text. Named structs go before their first use, since LLVM needs their fields to read constants.
    pub fn finish(mut self, header_end: usize) -> String {
        self.out.insert_str(header_end, &self.types.definitions);
        self.out += &self.declarations;
        self.out + &self.metadata
    }
}

/// What [`Writer::put`] takes. A tuple writes its members in a row, and `None` writes nothing.
pub trait Piece {
    fn write(self, writer: &mut Writer);
}

/// Any bytes, as a string.
pub struct Quoted<'a>(pub &'a [u8]);
/// `@name`
pub struct Address(pub Name);
/// A value without its type; a plain `Value` has the type first.
pub struct Bare(pub Value);

impl Piece for &str {
    #[inline]
    fn write(self, writer: &mut Writer) {
        writer.out.push_str(self);
    }
}

impl Piece for Quoted<'_> {
    fn write(self, writer: &mut Writer) {
        writer.put("\"");
        for &byte in self.0 {
            if matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\' {
                writer.out.push(byte.into());
            } else {
                writer.put("\\");
                writer.hex(byte.into(), 2);
            }
        }
        writer.put("\"");
    }
}

impl Piece for Address {
    fn write(self, writer: &mut Writer) {
        writer.name("@", self.0.as_bytes(writer.ir));
    }
}

impl Piece for Bare {
    #[inline]
    fn write(self, writer: &mut Writer) {
        match writer.values.get(self.0) {
            Some(&Spelt::Register(number)) => writer.put(("%", number)),
            Some(&Spelt::Cast(number)) => writer.put(("%t", number)),
            Some(Spelt::Inline(_, range)) => writer.out.push_str(&writer.inlined[range.clone()]),
            None => writer.fail("uses a value from outside its function"),
        }
    }
}

impl Piece for Value {
    #[inline]
    fn write(self, writer: &mut Writer) {
        writer.put((self.ty(writer.ir), " ", Bare(self)));
    }
}

impl<T: Piece> Piece for Option<T> {
    #[inline]
    fn write(self, writer: &mut Writer) {
        if let Some(piece) = self {
            piece.write(writer);
        }
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Piece for $integer {
            #[inline]
            fn write(self, writer: &mut Writer) {
                writer.put(itoa::Buffer::new().format(self));
            }
        }
    )*};
}
integers!(i32 i64 u32 u64 usize);

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Piece, $($rest: Piece),*> Piece for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case, reason = "the members are named after their types")]
            fn write(self, writer: &mut Writer) {
                let ($first, $($rest),*) = self;
                $first.write(writer);
                $($rest.write(writer);)*
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H);
