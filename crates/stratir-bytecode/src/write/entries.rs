//! Numbering the strings, attributes and types of a file. Each is encoded when it is first referred to.

use std::fmt::Write;
use std::hash::Hash;

use foldhash::HashMap;
use stratir_ir::__private::whole_text;
use stratir_ir::{
    Attribute, AttributeKind, Context, FileRange, Location, LocationKind, Name, Resource, Type, TypeKind, deeper,
};

use crate::format::{IDENTITIES, attribute, identities};
use crate::llvm;
use crate::wire::Output;

/// Items in the order in which they were first seen.
pub(super) struct Numbered<T> {
    pub items: Vec<T>,
    numbers: HashMap<T, u64>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    pub fn number(&mut self, item: T) -> u64 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u64 - 1
        })
    }
}

#[derive(Default)]
pub(crate) struct Table<'a> {
    /// For each run of entries of one dialect: that, their number, and their sizes.
    pub(super) runs: Vec<(&'a str, usize, Output)>,
    pub(super) count: u64,
    pub(super) data: Output,
}

impl<'a> Table<'a> {
    pub fn add(&mut self, dialect: &'a str, is_encoded: bool, entry: &Output) -> u64 {
        self.add_with(dialect, is_encoded, |data| data.bytes(&entry.0))
    }

    #[inline(always)]
    fn add_with(&mut self, dialect: &'a str, is_encoded: bool, write: impl FnOnce(&mut Output)) -> u64 {
        let start = self.data.0.len();
        write(&mut self.data);
        if self.runs.last().is_none_or(|run| run.0 != dialect) {
            self.runs.push((dialect, 0, Output::default()));
        }
        let (_, count, sizes) = self.runs.last_mut().expect("there is a run by now");
        sizes.flagged((self.data.0.len() - start) as u64, is_encoded);
        (*count, self.count) = (*count + 1, self.count + 1);
        self.count - 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Attribute(Attribute),
    Location(Location),
    Type(Type),
}

pub(crate) struct Entries<'a> {
    pub context: &'a Context,
    pub attributes: Table<'a>,
    pub(super) types: Table<'a>,
    pub(super) strings: Numbered<&'a [u8]>,
    pub(super) resources: Numbered<&'a Resource>,
    numbers: HashMap<Key, u64>,
    /// The points of the function being written. Few are shared with another, and a table of all would not fit a cache.
    pub(super) points: HashMap<Location, u64>,
    last_file: Option<(Name, u64)>,
    last_type: Option<(Type, u64)>,
    spare: Vec<Output>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        let (attributes, types, strings, resources, numbers, points, spare) = Default::default();
        Self {
            context,
            attributes,
            types,
            strings,
            resources,
            numbers,
            points,
            last_file: None,
            last_type: None,
            spare,
        }
    }

    pub fn string(&mut self, out: &mut Output, string: &'a [u8]) {
        out.number(self.strings.number(string));
    }

    pub fn attribute(&mut self, out: &mut Output, attribute: Attribute) {
        out.number(self.attribute_number(attribute));
    }

    pub fn optional_attribute(&mut self, out: &mut Output, attribute: Option<Attribute>) {
        out.flagged(attribute.map_or(0, |attribute| self.attribute_number(attribute)), attribute.is_some());
    }

    pub(super) fn location(&mut self, out: &mut Output, location: Location) {
        let number = match location.kind(self.context) {
            LocationKind::File(range) if range.start == range.end => self.point_number(location, range),
            _ => self.number(Key::Location(location)),
        };
        out.number(number);
    }

    fn point_number(&mut self, location: Location, FileRange { file, start: (line, column), .. }: FileRange) -> u64 {
        let file = match self.last_file {
            Some((last, number)) if last == file => number,
            _ => {
                let number = self.attribute_number(file.attribute());
                self.last_file.insert((file, number)).1
            }
        };
        let numbers = [attribute::FILE_POINT, file, line.into(), column.into()];
        let write = |out: &mut Output| numbers.into_iter().for_each(|number| out.number(number));
        *self.points.entry(location).or_insert_with(|| self.attributes.add_with("builtin", true, write))
    }

    #[inline]
    pub(super) fn ty(&mut self, out: &mut Output, ty: Type) {
        out.number(self.type_number(ty));
    }

    #[inline]
    pub(super) fn type_number(&mut self, ty: Type) -> u64 {
        match self.last_type {
            Some((last, number)) if last == ty => number,
            _ => {
                let number = self.number(Key::Type(ty));
                self.last_type.insert((ty, number)).1
            }
        }
    }

    fn attribute_number(&mut self, attribute: Attribute) -> u64 {
        self.number(Key::Attribute(attribute))
    }

    fn number(&mut self, key: Key) -> u64 {
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let mut entry = self.spare.pop().unwrap_or_default();
        let number = deeper(|| match key {
            Key::Attribute(attribute) => self.add_attribute(&mut entry, attribute),
            Key::Type(ty) => self.add_type(&mut entry, ty),
            Key::Location(location) => {
                self.builtin_location(&mut entry, &location.kind(self.context));
                self.attributes.add("builtin", true, &entry)
            }
        });
        entry.0.clear();
        self.spare.push(entry);
        self.numbers.insert(key, number);
        number
    }

    fn add_attribute(&mut self, entry: &mut Output, attribute: Attribute) -> u64 {
        let context = self.context;
        let (dialect, is_encoded) = match attribute.kind(context) {
            AttributeKind::Dialect(instance) => (dialect_of(instance.name()), llvm::write(self, entry, attribute)),
            AttributeKind::Opaque { dialect, .. } => (dialect.as_str(context), false),
            kind => ("builtin", self.builtin_attribute(entry, kind)),
        };
        if !is_encoded {
            let mut text = whole_text(context, attribute);
            for (index, shared) in identities(context, attribute).into_iter().enumerate() {
                _ = write!(text, "{} {}", if index == 0 { IDENTITIES } else { "" }, self.attribute_number(shared));
            }
            entry.bytes(text.as_bytes());
            entry.byte(0);
        }
        self.attributes.add(dialect, is_encoded, entry)
    }

    fn add_type(&mut self, entry: &mut Output, ty: Type) -> u64 {
        let (dialect, is_encoded) = match ty.kind(self.context) {
            TypeKind::Dialect(instance) => (dialect_of(instance.name()), false),
            TypeKind::Opaque { dialect, .. } => (dialect.as_str(self.context), false),
            kind => ("builtin", self.builtin_type(entry, kind)),
        };
        if !is_encoded {
            entry.bytes(format!("{}\0", whole_text(self.context, ty)).as_bytes());
        }
        self.types.add(dialect, is_encoded, entry)
    }
}

fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}
