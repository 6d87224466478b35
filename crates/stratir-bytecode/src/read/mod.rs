//! Reading a file: its header, and the sections that the ops refer to.

mod attributes;
mod ops;
mod resources;
mod tables;
mod types;

use stratir_ir::{Context, Diagnostic, Ir, Location, Result};

use self::ops::OpName;
pub(crate) use self::tables::Tables;
use crate::format::{MAGIC, section, version};
use crate::wire::Input;

/// Reads and verifies bytecode. Unless it is one module, a module is put around it.
///
/// `name` is what diagnostics call the bytes, usually the path of their file. A file that is cut short, damaged or of a
/// newer version is an error.
pub fn read(context: &Context, name: &str, bytes: &[u8]) -> Result<Ir> {
    let in_file = |error: Diagnostic| error.or_at(context, Location::file(context, name, 0, 0));
    let ir = read_unverified(context, name, Input::new(bytes)).map_err(in_file)?;
    ir.verify().map_err(in_file).map(|()| ir)
}

fn read_unverified(context: &Context, name: &str, mut input: Input) -> Result<Ir> {
    let version = header(&mut input)?;
    let mut sections = [None; section::COUNT];
    while !input.rest.is_empty() {
        let (id, contents) = input.section()?;
        let is_new = contents.pick(&sections, id.into(), "kind of section")?.is_none();
        contents.require(is_new, "a section comes twice")?;
        sections[usize::from(id)] = Some(contents);
    }
    let optional = |id: u8| sections[usize::from(id)];
    let required =
        |id| optional(id).ok_or_else(|| input.damaged("a section is missing, as if the file were cut short"));

    let strings = strings(required(section::STRINGS)?)?;
    let (dialects, names) = dialects(context, required(section::DIALECTS)?, &strings, version)?;
    let (resources, mut ir) = match (optional(section::RESOURCE_SIZES), optional(section::RESOURCES)) {
        (None, None) => (Vec::new(), Ir::new(context)),
        _ => resources::read(
            context,
            required(section::RESOURCE_SIZES)?,
            required(section::RESOURCES)?,
            &strings,
            &dialects,
        )?,
    };
    let properties: Option<Vec<_>> = match version {
        version::PROPERTIES.. => optional(section::PROPERTIES).map(|mut all| all.list(Input::blob)).transpose()?,
        _ => None,
    };
    let (sizes, entries) = (required(section::ENTRY_SIZES)?, required(section::ENTRIES)?);
    let tables = Tables::new(context, (strings, dialects, resources), sizes, entries)?;
    ir.root().set_location(&mut ir, Location::file(context, name, 0, 0));
    ops::read(ir, tables, &names, &properties.unwrap_or_default(), version, required(section::IR)?)
}

/// Gives the version.
fn header(input: &mut Input) -> Result<u64> {
    if !crate::is_bytecode(input.rest) {
        return Err(Diagnostic::error("this is not MLIR bytecode"));
    }
    input.take(MAGIC.len() as u64)?;
    let version = input.number()?;
    let length = input.rest.iter().position(|&byte| byte == 0).unwrap_or(input.rest.len());
    let producer = &input.take(length as u64 + 1)?.rest[..length.min(80)];
    if version > version::CURRENT {
        let (producer, newest) = (producer.escape_ascii(), version::CURRENT);
        let message = format!("the bytecode is of version {version}, and {newest} is the newest that can be read");
        return Err(Diagnostic::error(message).help(format!(
            "`{producer}` wrote it; have that write text, or use `--emit-bytecode-version={newest}` there"
        )));
    }
    Ok(version)
}

/// The sizes come first, last string first, and count a null byte after each.
fn strings(mut input: Input<'_>) -> Result<Vec<&[u8]>> {
    let sizes: Vec<u64> = input.list(Input::number)?;
    let mut string =
        |&size| Ok(input.take(size)?.rest.split_last().ok_or_else(|| input.damaged("a string has no end"))?.1);
    let strings = sizes.iter().rev().map(&mut string).collect::<Result<_>>()?;
    input.finish().map(|()| strings)
}

fn identifier<'a>(input: &Input, strings: &[&'a [u8]], index: u64) -> Result<&'a str> {
    str::from_utf8(input.pick(strings, index, "string")?).map_err(|_| input.damaged("a name is not UTF-8"))
}

/// The names of the dialects, and those of the ops.
fn dialects<'a>(
    context: &Context,
    mut input: Input,
    strings: &[&'a [u8]],
    version: u64,
) -> Result<(Vec<&'a str>, Vec<OpName>)> {
    let dialects: Vec<_> = input.list(|input| {
        let (name, has_version) = input.flagged_if(version >= version::DIALECT_VERSIONS, false)?;
        if has_version {
            input.section()?;
        }
        identifier(input, strings, name)
    })?;
    if version >= version::OP_NAME_COUNT {
        input.number()?;
    }
    let (mut names, mut seen) = (Vec::new(), foldhash::HashSet::default());
    while !input.rest.is_empty() {
        let dialect = *input.item(&dialects, "dialect")?;
        for _ in 0..input.count()? {
            let (name, was_registered) = input.flagged_if(version >= version::PROPERTIES, false)?;
            let name = identifier(&input, strings, name)?;
            input.require(seen.insert((dialect, name)), "the name of an op comes twice")?;
            names.push(OpName::new(context, dialect, name, was_registered, version)?);
        }
    }
    Ok((dialects, names))
}
