//! The strings, attributes and types of a file. Each is decoded when it is first referred to.

use foldhash::HashMap;
use stratir_ir::text::MAX_NESTING;
use stratir_ir::{
    Attribute, AttributeKind, Child, Context, Diagnostic, Location, Name, Resource, Result, Type, deeper,
};

use crate::format::{IDENTITIES, identities};
use crate::llvm;
use crate::wire::Input;

#[derive(Clone, Copy)]
struct Entry<'a> {
    bytes: Input<'a>,
    /// The dialect whose encoding the bytes are in; they are text if there is none.
    encoding: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum State<T> {
    Unread,
    Reading,
    Read(T),
}

struct Table<'a, T> {
    entries: Vec<Entry<'a>>,
    states: Vec<State<T>>,
}

pub(crate) struct Tables<'a> {
    pub context: &'a Context,
    pub(super) resources: Vec<Resource>,
    strings: Vec<&'a [u8]>,
    attributes: Table<'a, Attribute>,
    types: Table<'a, Type>,
    depth: usize,
}

impl<'a> Tables<'a> {
    pub(super) fn new(context: &'a Context, strings: Vec<&'a [u8]>, resources: Vec<Resource>) -> Self {
        let attributes = Table { entries: Vec::new(), states: Vec::new() };
        let types = Table { entries: Vec::new(), states: Vec::new() };
        Self { context, resources, strings, attributes, types, depth: 0 }
    }

    pub(super) fn locate_entries(&mut self, mut sizes: Input, mut data: Input<'a>, dialects: &[&'a str]) -> Result<()> {
        let (attributes, types) = (sizes.count()?, sizes.count()?);
        let mut entries = Vec::with_capacity(attributes + types);
        while !sizes.rest.is_empty() {
            let dialect = *sizes.item(dialects, "dialect")?;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                entries.push(Entry { bytes: data.take(size)?, encoding: is_encoded.then_some(dialect) });
            }
        }
        sizes.require(entries.len() == attributes + types, "the attributes and types are miscounted")?;
        self.types = Table { entries: entries.split_off(attributes), states: vec![State::Unread; types] };
        self.attributes = Table { entries, states: vec![State::Unread; attributes] };
        Ok(())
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

    #[inline]
    fn resolve<T: Copy>(
        &mut self,
        (input, index, what): (&Input, u64, &str),
        table: impl for<'t> Fn(&'t mut Self) -> &'t mut Table<'a, T>,
        decode: impl FnOnce(&mut Self, &mut Input<'a>, Option<&str>) -> Result<T>,
    ) -> Result<T> {
        match *input.pick(&table(self).states, index, what)? {
            State::Read(value) => Ok(value),
            State::Reading => Err(input.damaged(format_args!("{what} #{index} contains itself"))),
            State::Unread => {
                table(self).states[index as usize] = State::Reading;
                let Entry { mut bytes, encoding } = table(self).entries[index as usize];
                let value = self.nested(|tables| decode(tables, &mut bytes, encoding))?;
                table(self).states[index as usize] = State::Read(value);
                bytes.finish().map(|()| value)
            }
        }
    }

    pub fn string(&self, input: &mut Input) -> Result<Name> {
        Ok(Name::from_bytes(self.context, input.item(&self.strings, "string")?))
    }

    pub(super) fn ty(&mut self, input: &mut Input) -> Result<Type> {
        let index = input.number()?;
        self.type_at(input, index)
    }

    pub(super) fn type_at(&mut self, input: &Input, index: u64) -> Result<Type> {
        let decode = |tables: &mut Self, input: &mut Input<'a>, encoding: Option<&str>| match encoding {
            None => Type::parse(tables.context, text(input)?),
            Some("builtin") => tables.builtin_type(input),
            Some(dialect) => Err(unknown_encoding("a type", dialect)),
        };
        self.resolve((input, index, "type"), |tables| &mut tables.types, decode)
    }

    pub fn attribute(&mut self, input: &mut Input) -> Result<Attribute> {
        let index = input.number()?;
        self.attribute_at(input, index)
    }

    pub fn optional_attribute(&mut self, input: &mut Input) -> Result<Option<Attribute>> {
        let (index, is_present) = input.flagged()?;
        is_present.then(|| self.attribute_at(input, index)).transpose()
    }

    /// The bytes of an entry that is not an attribute here.
    pub fn attribute_bytes(&self, input: &Input, index: u64) -> Result<Input<'a>> {
        Ok(input.pick(&self.attributes.entries, index, "attribute")?.bytes)
    }

    fn attribute_at(&mut self, input: &Input, index: u64) -> Result<Attribute> {
        let decode = |tables: &mut Self, input: &mut Input<'a>, encoding: Option<&str>| match encoding {
            None => tables.textual_attribute(input),
            Some("builtin") => tables.builtin_attribute(input),
            Some(llvm::DIALECT) => llvm::read(tables, input),
            Some(dialect) => Err(unknown_encoding("an attribute", dialect)),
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

    pub(super) fn location(&mut self, input: &mut Input) -> Result<Location> {
        self.attribute_as(input, "a location", Attribute::as_location)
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
