//! The meaning of metadata.

use stratir::prelude::*;

use super::Importer;
use super::lexer::Parsed;
use super::nodes::{Attachments, DebugRecord};

#[derive(Default)]
pub(super) struct State;

impl<'s> Importer<'s> {
    pub(super) fn import_data_layout(&mut self, text: &str, _at: u32) -> Parsed {
        let (root, layout) = (self.ir.root(), Attribute::string(self.context, text));
        root.set_attribute(&mut self.ir, "llvm.data_layout", layout);
        Ok(())
    }

    pub(super) fn import_module_metadata(&mut self) -> Parsed {
        for (name, nodes) in std::mem::take(&mut self.nodes.named) {
            self.dropped(nodes.first().map_or(0, |&node| self.nodes[node].at), format_args!("`!{name}`"));
        }
        Ok(())
    }

    pub(super) fn location(&mut self, _: &Attachments<'s>) -> Parsed<Location> {
        Ok(Location::UNKNOWN)
    }

    pub(super) fn annotate_instruction(&mut self, _: Op, attachments: &Attachments<'s>) -> Parsed {
        attachments.iter().for_each(|&(name, node)| self.dropped(self.nodes[node].at, format_args!("`!{name}`")));
        Ok(())
    }

    pub(super) fn annotate_function(&mut self, func: Op, attachments: &Attachments<'s>) -> Parsed {
        self.annotate_instruction(func, attachments)
    }

    pub(super) fn annotate_global(&mut self, global: Op, attachments: &Attachments<'s>) -> Parsed {
        self.annotate_instruction(global, attachments)
    }

    pub(super) fn debug_record(&mut self, record: DebugRecord<'s>, _: Block) -> Parsed {
        self.dropped(record.at, format_args!("`#{}`", record.kind));
        Ok(())
    }

    pub(super) fn finish_function(&mut self, _: Op) -> Parsed {
        Ok(())
    }
}
