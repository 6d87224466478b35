//! Writing a file. The ops are encoded first, which numbers all that they refer to.

mod builtin;
mod entries;
mod ops;
mod resources;

use stratir_ir::Ir;

pub(crate) use self::entries::Entries;
use self::entries::Numbered;
use crate::format::{MAGIC, section, version};
use crate::wire::Output;

/// The bytecode of the whole IR, which should be valid. The same IR always gives the same bytes.
pub fn write(ir: &Ir) -> Vec<u8> {
    let ops::Encoded { mut entries, names, properties, ops } = ops::encode(ir);
    let mut dialects = Numbered::default();
    let builtin = dialects.number("builtin");
    let mut file = Output(Vec::with_capacity((ops.0.len() + entries.attributes.data.0.len()) * 5 / 4));
    file.bytes(MAGIC);
    file.number(version::CURRENT);
    file.bytes(concat!("Stratir ", env!("CARGO_PKG_VERSION"), "\0").as_bytes());

    let (mut sizes, tables) = (Output::default(), [&entries.attributes, &entries.types]);
    tables.iter().for_each(|table| sizes.number(table.count));
    for (dialect, count, run) in tables.iter().flat_map(|table| &table.runs) {
        sizes.number(dialects.number(dialect));
        sizes.count(*count);
        sizes.bytes(&run.0);
    }
    file.section(section::ENTRY_SIZES, &sizes);
    file.section_with(section::ENTRIES, 1, |out| tables.iter().for_each(|table| out.bytes(&table.data.0)));
    file.section(section::IR, &ops);

    let mut groups = Output::default();
    for &(name, is_registered) in &names {
        let (dialect, name) = name.split_once('.').unwrap_or((name, ""));
        groups.number(dialects.number(dialect));
        groups.count(1);
        groups.flagged(entries.strings.number(name.as_bytes()), is_registered);
    }
    file.section_with(section::DIALECTS, 1, |out| {
        out.list(&dialects.items, |out, name| out.flagged(entries.strings.number(name.as_bytes()), false));
        out.count(names.len());
        out.bytes(&groups.0);
    });

    resources::write(ir, &mut file, &mut entries, builtin);
    file.section_with(section::PROPERTIES, 1, |out| {
        out.count(properties.len());
        properties.iter().for_each(|bytes| out.blob(bytes));
    });
    // These come last because they cannot be left out, so that no file that is cut short is still whole.
    file.section_with(section::STRINGS, 1, |out| {
        let strings = &entries.strings.items;
        out.count(strings.len());
        strings.iter().rev().for_each(|string| out.count(string.len() + 1));
        for string in strings {
            out.bytes(string);
            out.byte(0);
        }
    });
    file.0
}
