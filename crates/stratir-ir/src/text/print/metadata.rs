//! Writing the resources in `{-# … #-}` at the end of a file.

use foldhash::HashMap;

use super::Printer;
use super::aliases::Hole;
use crate::{Bytes, ExternalValue, Ir, Resource};

/// The resources that one text uses, each under a name of its own.
#[derive(Default)]
pub(super) struct ResourceNames {
    /// In the order of their first use.
    used: Vec<(Resource, String)>,
    positions: HashMap<Resource, usize>,
    /// Each name that is taken, with the last suffix that was tried on it.
    suffixes: HashMap<String, u32>,
}

impl ResourceNames {
    pub fn is_empty(&self) -> bool {
        self.used.is_empty()
    }

    pub fn name_of(&mut self, resource: &Resource) -> String {
        let position = *self.positions.entry(resource.clone()).or_insert(self.used.len());
        if position == self.used.len() {
            let mut name = resource.name().to_owned();
            while self.suffixes.contains_key(&name) {
                let suffix = self.suffixes.entry(resource.name().to_owned()).or_default();
                *suffix += 1;
                name = format!("{}_{suffix}", resource.name());
            }
            self.suffixes.insert(name.clone(), 0);
            self.used.push((resource.clone(), name));
        }
        self.used[position].1.clone()
    }
}

impl Printer<'_> {
    pub(super) fn metadata(&mut self, ir: &Ir) {
        let (mut open, longest) = (None, self.options.elide_resources_above);
        let fits = |length: usize| longest.is_none_or(|longest| length <= longest);
        let blob_length = |bytes: &Bytes| "\"0x\"".len() + 2 * (size_of::<u32>() + bytes.len());
        for (resource, name) in std::mem::take(&mut self.aliases.resources).used {
            let Some(bytes) = resource.bytes().filter(|bytes| fits(blob_length(bytes))) else { continue };
            self.metadata_key(&mut open, ("dialect_resources", "builtin"), name.as_bytes());
            self.blob(bytes, resource.alignment());
        }
        let length = |value: &ExternalValue| match value {
            ExternalValue::Bool(_) => 0,
            ExternalValue::String(text) => text.as_bytes(ir).len() + 2,
            ExternalValue::Blob(bytes, _) => blob_length(bytes),
        };
        for entry in ir.external_resources().iter().filter(|entry| fits(length(&entry.value))) {
            self.metadata_key(&mut open, ("external_resources", entry.group.as_str(ir)), entry.key.as_bytes(ir));
            match &entry.value {
                ExternalValue::Bool(value) => self.display(value),
                ExternalValue::String(text) => self.string(text.as_bytes(ir)),
                ExternalValue::Blob(bytes, alignment) => self.blob(bytes.clone(), *alignment),
            }
        }
        self.put(open.map(|_| "\n    }\n  }\n#-}\n"));
    }

    fn blob(&mut self, bytes: Bytes, alignment: u32) {
        self.put(("\"0x", const_hex::encode_upper(alignment.to_le_bytes())));
        self.hole(Hole::Hex(bytes));
        self.put("\"");
    }

    /// Closes and opens what it takes to get from the `open` section and group to another, and starts an entry there.
    fn metadata_key<'k>(
        &mut self,
        open: &mut Option<(&'k str, &'k str)>,
        (section, group): (&'k str, &'k str),
        key: &[u8],
    ) {
        match open.replace((section, group)) {
            None => self.put(("\n{-#\n  ", section, ": {\n    ", group, ": {\n      ")),
            Some((other, _)) if other != section => {
                self.put(("\n    }\n  },\n  ", section, ": {\n    ", group, ": {\n      "))
            }
            Some((_, other)) if other != group => self.put(("\n    },\n    ", group, ": {\n      ")),
            Some(_) => self.put(",\n      "),
        }
        self.word_or_string(key);
        self.put(": ");
    }
}
