//! The printer, and the small pieces that all syntax is written from.

mod aliases;
mod attributes;
mod elements;
mod file;
mod format;
mod labels;
mod metadata;
mod names;
mod op;
mod parallel;
mod stencil;
mod tail;
mod types;

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use self::aliases::{Aliases, Text, append};
pub use self::attributes::alias_stem;
pub use self::file::ValueNames;
use self::labels::Names;
pub use self::names::ValueNamer;
pub use self::op::RegionStyle;
use self::stencil::{Gap, Stencil};
use self::tail::Tail;
use super::lexer::is_word;
use crate::storage::shape::ShapeCache;
use crate::{Context, Ir, Name, Type};

/// How to print IR. The default is what upstream prints by default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Every op in the generic form.
    pub generic: bool,
    /// The location of every op and block argument.
    pub locations: bool,
    /// No aliases: everything in place.
    pub local_scope: bool,
    /// Skips the check that the IR is valid. Without this, IR that is not comes out in the generic form.
    pub assume_verified: bool,
    /// Constants with more elements than this, splats aside, become `dense_resource<__elided__>`.
    pub elide_elements_above: Option<usize>,
    /// Resources whose text is longer than this are left out.
    pub elide_resources_above: Option<usize>,
    /// Constants with more elements than this are one hexadecimal string; 100 if this is not set.
    pub hex_elements_above: Option<usize>,
}

/// Writes text. Nearly everything goes through [`put`](Self::put).
pub struct Printer<'a> {
    context: &'a Context,
    /// Absent when a lone type or attribute is printed.
    ir: Option<&'a Ir>,
    options: &'a PrintOptions,
    /// The output so far is these and then `out`. One growing buffer would be copied again and again.
    full_chunks: Vec<Text>,
    out: Text,
    aliases: Aliases,
    /// How many more aliases may be written in place.
    aliases_left: usize,
    names: Arc<Names>,
    indent: usize,
    default_dialect: &'static str,
    /// Where the text of each type that has been printed is in `spellings`, by the type's index.
    spelt: Vec<Range<u32>>,
    spellings: Vec<u8>,
    /// `None` for a shape that cannot have one.
    stencils: ShapeCache<Option<Stencil>>,
    /// While a stencil is being cut: where the names are in the text.
    gaps: Option<Vec<(Range<usize>, Gap)>>,
    /// Whether the end of the root's body may be left for later.
    streams: bool,
    tail: Option<Tail>,
    /// The recursive types that are being printed.
    open_types: Vec<Type>,
}

/// Anything that [`Printer::put`] takes: text, numbers, types, attributes, values and blocks.
///
/// A tuple prints its members in a row, a list prints its items with commas between, and `None` prints nothing.
pub trait Print {
    /// Writes `self`.
    fn print_to(&self, printer: &mut Printer);
}

impl<'a> Printer<'a> {
    fn new(context: &'a Context, ir: Option<&'a Ir>, options: &'a PrintOptions) -> Self {
        let (full_chunks, out, aliases, names, spelt, spellings, open_types) = Default::default();
        Self {
            context,
            ir,
            options,
            full_chunks,
            out,
            aliases,
            aliases_left: usize::MAX,
            names,
            indent: 0,
            default_dialect: "builtin",
            spelt,
            spellings,
            open_types,
            stencils: ShapeCache::default(),
            gaps: None,
            streams: false,
            tail: None,
        }
    }

    /// The context.
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Writes anything printable, such as `(" ", value, " : ", ty)`.
    #[inline]
    pub fn put(&mut self, item: impl Print) {
        item.print_to(self);
    }

    /// Writes anything that Rust can display.
    pub fn display(&mut self, item: impl fmt::Display) {
        write!(self, "{item}").expect("writing to a string cannot fail");
    }

    /// Calls `print` on each item, with commas between.
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            print(self, item);
        }
    }

    /// Writes bytes as a string in quotes, with escapes for all but printable ASCII.
    pub fn string(&mut self, bytes: &[u8]) {
        self.put("\"");
        for &byte in bytes {
            match byte {
                b'\\' => self.put("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.text.push(byte),
                _ => self.display(format_args!("\\{byte:02X}")),
            }
        }
        self.put("\"");
    }

    /// Writes bytes bare if they make a word, and in quotes if not.
    pub fn word_or_string(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(word) if is_word(bytes) => self.put(word),
            _ => self.string(bytes),
        }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: Name) {
        self.put("@");
        self.word_or_string(name.as_bytes(self.context));
    }

    /// Runs `print` with new lines indented one level deeper.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    /// Starts a new line at the indentation of the op being printed.
    #[inline]
    pub fn newline(&mut self) {
        const SHALLOW: &[u8; 16] = b"\n               ";
        append::<16>(&mut self.out.text, SHALLOW, SHALLOW.len().min(1 + self.indent));
        if self.indent >= SHALLOW.len() {
            self.out.text.extend(std::iter::repeat_n(b' ', 1 + self.indent - SHALLOW.len()));
        }
    }
}

/// The text of something for a message. Debug info and locations share so much that all of it might never end.
pub(crate) fn to_text(context: &Context, item: impl Print) -> String {
    text_in_place(context, item, 10_000)
}

/// The text of something with no aliases, however long that is.
pub fn whole_text(context: &Context, item: impl Print) -> String {
    text_in_place(context, item, usize::MAX)
}

fn text_in_place(context: &Context, item: impl Print, aliases_left: usize) -> String {
    let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
    let mut printer = Printer { aliases_left, ..Printer::new(context, None, &options) };
    printer.put(item);
    printer.into_string()
}

impl fmt::Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text);
        Ok(())
    }
}

impl Print for str {
    #[inline]
    fn print_to(&self, printer: &mut Printer) {
        // Most pieces are a byte or two, which a call to `memcpy` would take longer over.
        match *self.as_bytes() {
            [only] => printer.out.text.push(only),
            _ => printer.out.text.extend_from_slice(self.as_bytes()),
        }
    }
}

impl Print for String {
    fn print_to(&self, printer: &mut Printer) {
        printer.put(self.as_str());
    }
}

impl<T: Print + ?Sized> Print for &T {
    #[inline]
    fn print_to(&self, printer: &mut Printer) {
        (**self).print_to(printer);
    }
}

impl<T: Print> Print for Option<T> {
    #[inline]
    fn print_to(&self, printer: &mut Printer) {
        self.iter().for_each(|item| printer.put(item));
    }
}

impl<T: Print> Print for [T] {
    fn print_to(&self, printer: &mut Printer) {
        printer.separated(self, Printer::put);
    }
}

impl<T: Print> Print for Vec<T> {
    fn print_to(&self, printer: &mut Printer) {
        printer.put(self.as_slice());
    }
}

impl<T: Print, const N: usize> Print for SmallVec<[T; N]> {
    fn print_to(&self, printer: &mut Printer) {
        printer.put(self.as_slice());
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Print for $integer {
            #[inline]
            fn print_to(&self, printer: &mut Printer) {
                printer.put(itoa::Buffer::new().format(*self));
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 u8 u16 u32 u64 usize);

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Print, $($rest: Print),*> Print for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case, reason = "the members are named after their types")]
            fn print_to(&self, printer: &mut Printer) {
                let ($first, $($rest),*) = self;
                printer.put($first);
                $(printer.put($rest);)*
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);
