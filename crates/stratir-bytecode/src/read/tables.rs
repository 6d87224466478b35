//! The strings, attributes and types of a file. Each is decoded when it is first referred to.

use foldhash::HashMap;
use stratir_ir::__private::{Points, alias_stem, check_expansion};
use stratir_ir::text::MAX_NESTING;
use stratir_ir::{
    Attribute, AttributeKind, Child, Context, Diagnostic, Location, Name, Resource, Result, Type, deeper,
};

use crate::format::{IDENTITIES, attribute, identities};
use crate::llvm;
use crate::wire::Input;

#[derive(Clone, Copy)]
enum State<T> {
    Unread,
    Reading,
    /// With about the bytes that its text takes where it is used.
    Read(T, u32),
}

#[derive(Clone, Copy)]
struct Entry {
    /// Where its bytes end in the table's data, and those of the next start.
    end: usize,
    /// The dialect whose encoding the bytes are in; they are text if there is none.
    encoding: Option<u32>,
}

struct Table<'a, T> {
    data: Input<'a>,
    entries: Vec<Entry>,
    states: Vec<State<T>>,
}

impl<'a, T: Copy> Table<'a, T> {
    fn new(data: Input<'a>, entries: Vec<Entry>) -> Self {
        Self { data, states: vec![State::Unread; entries.len()], entries }
    }

    #[inline]
    fn bytes(&self, index: usize) -> Input<'a> {
        self.data.part(index.checked_sub(1).map_or(0, |before| self.entries[before].end)..self.entries[index].end)
    }
}

pub(crate) struct Tables<'a> {
    pub context: &'a Context,
    pub(super) resources: Vec<Resource>,
    strings: Vec<&'a [u8]>,
    dialects: Vec<&'a str>,
    attributes: Table<'a, Attribute>,
    types: Table<'a, Type>,
    /// The attributes that are points in a file, by their index.
    points: Option<Points>,
    /// The bytes of all strings and entries.
    size: usize,
    depth: usize,
    /// About the bytes of text that the parts, so far, of the entry that is being decoded take.
    pub(super) expansion: usize,
}

impl<'a> Tables<'a> {
    pub(super) fn new(
        context: &'a Context,
        (strings, dialects, resources): (Vec<&'a [u8]>, Vec<&'a str>, Vec<Resource>),
        mut sizes: Input,
        mut data: Input<'a>,
    ) -> Result<Self> {
        let (attributes, types) = (sizes.count()?, sizes.count()?);
        let (mut entries, mut end) = (Vec::with_capacity(attributes + types), 0usize);
        while !sizes.rest.is_empty() {
            let dialect = sizes.narrow::<u32>()?;
            sizes.pick(&dialects, dialect.into(), "dialect")?;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                data.require(size <= (data.rest.len() - end) as u64, "the data is cut short")?;
                end += size as usize;
                entries.push(Entry { end, encoding: is_encoded.then_some(dialect) });
            }
        }
        sizes.require(entries.len() == attributes + types, "the attributes and types are miscounted")?;
        let size = end + strings.iter().map(|string| string.len()).sum::<usize>();
        let middle = entries[..attributes].last().map_or(0, |last| last.end);
        let types = entries.drain(attributes..).map(|entry| Entry { end: entry.end - middle, ..entry }).collect();
        let (attributes, types) = (Table::new(data.take(middle as u64)?, entries), Table::new(data, types));
        let mut tables = Self {
            context,
            resources,
            strings,
            dialects,
            attributes,
            types,
            points: None,
            size,
            depth: 0,
            expansion: 0,
        };
        let points = (0..tables.attributes.entries.len()).map(|index| tables.point(index)).collect();
        tables.points = Points::new(context, points);
        Ok(tables)
    }

    /// What is wrong with an entry is left for when it is used.
    #[inline]
    fn point(&mut self, index: usize) -> Option<(Name, u32, u32)> {
        let (dialect, start) = (self.attributes.entries[index].encoding?, self.attributes.bytes(index));
        // With the data after it in sight, the numbers are read a word at a time.
        let mut input = self
            .attributes
            .data
            .part(self.attributes.entries[index].end - start.rest.len()..self.attributes.data.rest.len());
        let left_over = input.rest.len() - start.rest.len();
        if self.dialects[dialect as usize] != "builtin" || input.number().ok()? != attribute::FILE_POINT {
            return None;
        }
        let (file, line, column) = (input.number().ok()?, input.narrow().ok()?, input.narrow().ok()?);
        (input.rest.len() == left_over).then_some((
            self.attribute_at(&input, file).ok()?.as_name(self.context)?,
            line,
            column,
        ))
    }

    /// Runs a step that may call itself, within the limit that text has.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(too_deep());
        }
        self.depth += 1;
        let result = deeper(|| step(self));
        self.depth -= 1;
        result
    }

    /// `decode` also says whether the entry is printed under an alias.
    #[inline]
    fn resolve<T: Copy>(
        &mut self,
        (input, index, what): (&Input, u64, &str),
        table: impl for<'t> Fn(&'t mut Self) -> &'t mut Table<'a, T>,
        decode: impl FnOnce(&mut Self, &mut Input<'a>, Option<&str>) -> Result<(T, bool)>,
    ) -> Result<T> {
        let (value, size) = match table(self).states.get(index as usize) {
            Some(&State::Read(value, size)) => (value, size),
            _ => self.decode((input, index, what), table, decode)?,
        };
        self.expansion = self.expansion.saturating_add(size as usize);
        Ok(value)
    }

    #[inline(never)]
    fn decode<T: Copy>(
        &mut self,
        (input, index, what): (&Input, u64, &str),
        table: impl for<'t> Fn(&'t mut Self) -> &'t mut Table<'a, T>,
        decode: impl FnOnce(&mut Self, &mut Input<'a>, Option<&str>) -> Result<(T, bool)>,
    ) -> Result<(T, u32)> {
        match *input.pick(&table(self).states, index, what)? {
            State::Read(value, size) => Ok((value, size)),
            State::Reading => Err(input.damaged(format_args!("{what} #{index} contains itself"))),
            State::Unread => {
                table(self).states[index as usize] = State::Reading;
                let (mut bytes, encoding) =
                    (table(self).bytes(index as usize), table(self).entries[index as usize].encoding);
                let encoding = encoding.map(|dialect| self.dialects[dialect as usize]);
                let outer = std::mem::replace(&mut self.expansion, bytes.rest.len());
                let (value, has_alias) = self.nested(|tables| decode(tables, &mut bytes, encoding))?;
                bytes.finish()?;
                let size = std::mem::replace(&mut self.expansion, outer);
                check_expansion(size, self.size)?;
                let size = if has_alias { 1 } else { size.try_into().unwrap_or(u32::MAX) };
                table(self).states[index as usize] = State::Read(value, size);
                Ok((value, size))
            }
        }
    }

    pub fn string(&mut self, input: &mut Input) -> Result<Name> {
        let bytes = *input.item(&self.strings, "string")?;
        self.expansion = self.expansion.saturating_add(bytes.len());
        Ok(Name::from_bytes(self.context, bytes))
    }

    #[inline]
    pub(super) fn ty(&mut self, input: &mut Input) -> Result<Type> {
        let index = input.number()?;
        self.type_at(input, index)
    }

    #[inline]
    pub(super) fn type_at(&mut self, input: &Input, index: u64) -> Result<Type> {
        let decode = |tables: &mut Self, input: &mut Input<'a>, encoding: Option<&str>| match encoding {
            None => Ok((Type::parse(tables.context, text(input)?)?, false)),
            Some("builtin") => Ok((tables.builtin_type(input)?, false)),
            Some(dialect) => Err(unknown_encoding("a type", dialect)),
        };
        self.resolve((input, index, "type"), |tables| &mut tables.types, decode)
    }

    #[inline]
    pub fn attribute(&mut self, input: &mut Input) -> Result<Attribute> {
        let index = input.number()?;
        self.attribute_at(input, index)
    }

    #[inline]
    pub fn optional_attribute(&mut self, input: &mut Input) -> Result<Option<Attribute>> {
        let (index, is_present) = input.flagged()?;
        is_present.then(|| self.attribute_at(input, index)).transpose()
    }

    /// The bytes of an entry that is not an attribute here.
    pub fn attribute_bytes(&self, input: &Input, index: u64) -> Result<Input<'a>> {
        input.pick(&self.attributes.entries, index, "attribute").map(|_| self.attributes.bytes(index as usize))
    }

    #[inline]
    fn attribute_at(&mut self, input: &Input, index: u64) -> Result<Attribute> {
        let decode = |tables: &mut Self, input: &mut Input<'a>, encoding: Option<&str>| {
            let attribute = match encoding {
                None => tables.textual_attribute(input),
                Some("builtin") => tables.builtin_attribute(input),
                Some(llvm::DIALECT) => llvm::read(tables, input),
                Some(dialect) => Err(unknown_encoding("an attribute", dialect)),
            }?;
            Ok((attribute, alias_stem(attribute.kind(tables.context)).is_some()))
        };
        self.resolve((input, index, "attribute"), |tables| &mut tables.attributes, decode)
    }

    /// An attribute that must be of the kind that `cast` accepts.
    #[inline]
    pub(super) fn attribute_as<T>(
        &mut self,
        input: &mut Input,
        what: &str,
        cast: impl FnOnce(Attribute, &'a Context) -> Option<T>,
    ) -> Result<T> {
        cast(self.attribute(input)?, self.context).ok_or_else(|| input.damaged(format_args!("expected {what}")))
    }

    #[inline]
    pub(super) fn location(&mut self, input: &mut Input) -> Result<Location> {
        let index = input.number()?;
        match self.points.as_ref().and_then(|points| points.location(index as usize)) {
            Some(point) => Ok(point),
            None => self
                .attribute_at(input, index)?
                .as_location(self.context)
                .ok_or_else(|| input.damaged("expected a location")),
        }
    }

    pub(super) fn name(&mut self, input: &mut Input) -> Result<Name> {
        self.attribute_as(input, "a string", Attribute::as_name)
    }

    fn textual_attribute(&mut self, input: &mut Input) -> Result<Attribute> {
        let text = text(input)?;
        let attribute = Attribute::parse(self.context, text)?;
        let is_list = |list: &&str| list.bytes().all(|byte| byte == b' ' || byte.is_ascii_digit());
        let Some(shared) = text.rsplit_once(IDENTITIES).map(|(_, list)| list).filter(is_list) else {
            return Ok(attribute);
        };
        let mut replacements = HashMap::default();
        for (own, index) in identities(self.context, attribute).into_iter().zip(shared.split_whitespace()) {
            let shared = self.attribute_at(input, index.parse().unwrap_or(u64::MAX))?;
            let kind = |attribute: Attribute| std::mem::discriminant::<AttributeKind>(attribute.kind(self.context));
            input.require(kind(own) == kind(shared), "a shared attribute is of the wrong kind")?;
            replacements.insert(own, shared);
        }
        Ok(replace(self.context, attribute, &mut replacements))
    }
}

fn replace(context: &Context, attribute: Attribute, replacements: &mut HashMap<Attribute, Attribute>) -> Attribute {
    if let Some(&known) = replacements.get(&attribute) {
        return known;
    }
    let new = attribute.map_children(context, |child| {
        if let Child::Attribute(inner) = child {
            *inner = deeper(|| replace(context, *inner, replacements));
        }
    });
    replacements.insert(attribute, new);
    new
}

fn text<'a>(input: &mut Input<'a>) -> Result<&'a str> {
    let bytes = input.take(input.rest.len() as u64)?;
    let text = bytes.rest.strip_suffix(b"\0").and_then(|text| str::from_utf8(text).ok());
    text.ok_or_else(|| bytes.damaged("expected the text of an attribute or type"))
}

pub(super) fn too_deep() -> Diagnostic {
    Diagnostic::error(format!("the bytecode is nested more than {MAX_NESTING} levels deep, which is the limit"))
}

fn unknown_encoding(what: &str, dialect: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} is in an encoding of the `{dialect}` dialect's own, which is not known"))
        .help("have the program that made this file write text")
}
