//! Writing the resources that belong to no dialect, and the blobs of `dense_resource`.

use stratir_ir::{ExternalValue, Ir};

use super::Entries;
use crate::format::{resource, section};
use crate::wire::Output;

pub(super) fn write<'a>(ir: &'a Ir, file: &mut Output, entries: &mut Entries<'a>, builtin: u64) {
    let (resources, external) = (std::mem::take(&mut entries.resources.items), ir.external_resources());
    let alignment_of =
        |value: &ExternalValue| if let ExternalValue::Blob(_, alignment) = value { *alignment } else { 1 };
    let alignments = resources.iter().map(|resource| resource.alignment());
    let Some(alignment) = alignments.chain(external.iter().map(|entry| alignment_of(&entry.value))).max() else {
        return;
    };
    let (mut sizes, groups) = (Output::default(), external.chunk_by(|a, b| a.group == b.group));
    file.section_with(section::RESOURCES, alignment, |out| {
        sizes.count(groups.clone().count());
        for group in groups {
            entries.string(&mut sizes, group[0].group.as_bytes(ir));
            sizes.count(group.len());
            for each in group {
                entry(ir, (&mut sizes, out), entries, each.key.as_bytes(ir), Some(&each.value));
            }
        }
        if !resources.is_empty() {
            sizes.number(builtin);
            sizes.count(resources.len());
        }
        for each in resources {
            let blob = each.bytes().map(|bytes| ExternalValue::Blob(bytes, each.alignment()));
            entry(ir, (&mut sizes, out), entries, each.name().as_bytes(), blob.as_ref());
        }
    });
    file.section(section::RESOURCE_SIZES, &sizes);
}

/// A resource that is only declared has no value.
fn entry<'a>(
    ir: &'a Ir,
    (sizes, out): (&mut Output, &mut Output),
    entries: &mut Entries<'a>,
    key: &'a [u8],
    value: Option<&ExternalValue>,
) {
    let (start, mut kind) = (out.0.len(), resource::BLOB);
    match value {
        Some(&ExternalValue::Bool(value)) => {
            kind = resource::BOOL;
            out.byte(value.into());
        }
        Some(ExternalValue::String(text)) => {
            kind = resource::STRING;
            entries.string(out, text.as_bytes(ir));
        }
        Some(ExternalValue::Blob(bytes, alignment)) => {
            let alignment = (*alignment).max(1);
            out.number(alignment.into());
            out.count(bytes.len());
            out.align(alignment);
            out.bytes(bytes);
        }
        _ => {}
    }
    entries.string(sizes, key);
    sizes.count(out.0.len() - start);
    sizes.byte(kind);
}
