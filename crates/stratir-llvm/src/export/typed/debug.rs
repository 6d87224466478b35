//! Debug information: calls in place of records, and numbers in place of DWARF's newer names.

use stratir::prelude::*;

use super::super::metadata::debug::STATIC_MEMBER;
use super::super::writer::Writer;
use crate::dialect::metadata::{DiGlobalVariable, Vocabulary};

/// What LLVM 14 takes in an expression, registers aside. It drops all debug information if it meets anything else.
const OPERATIONS: &str = "LLVM_arg LLVM_convert LLVM_entry_value LLVM_fragment LLVM_implicit_pointer LLVM_tag_offset \
    and consts constu deref deref_size div dup lit0 minus mod mul not or over plus plus_uconst push_object_address \
    shl shr shra stack_value swap xderef xor";

impl Writer<'_> {
    /// Writes the debug record `#dbg_KIND(OPERANDS` as the call that it used to be.
    pub(super) fn debug_call(&mut self, kind: &str, operands: &str) {
        // Only the value, which comes first, can be any text, so the rest is found from the end.
        let (operands, place) = operands.trim_end_matches(')').rsplit_once(", ").unwrap_or_default();
        let parts = match operands.rfind(", !DIExpression(").map(|at| operands.split_at(at)) {
            Some((front, expression)) => {
                let (value, variable) = front.rsplit_once(", ").unwrap_or_default();
                vec![value, variable, &expression[", ".len()..]]
            }
            None => vec![operands],
        };
        let name = format!("llvm.dbg.{kind}");
        self.put(("call void @", &*name, "(metadata ", &*parts.join(", metadata "), "), !dbg ", place));
        if self.symbols.get(Name::new(self.ir, &name)).is_none() && self.intrinsics.insert(name.clone()) {
            self.declarations += &format!("\ndeclare void @{name}({})\n", vec!["metadata"; parts.len()].join(", "));
        }
    }

    /// Writes a word of debug information if LLVM 14 needs it otherwise, and says whether it did.
    pub fn old_debug_word(&mut self, vocabulary: Vocabulary, number: u32) -> bool {
        match (vocabulary, number) {
            (Vocabulary::Tag, 0x4000..)
            | (Vocabulary::Encoding, 0x11..)
            | (Vocabulary::Language, 0x26..)
            | (Vocabulary::Convention, 0xc7..) => self.put(number),
            (Vocabulary::Tag, STATIC_MEMBER) => self.put("DW_TAG_member"),
            (Vocabulary::NameTable, 3..) => self.put("Default"),
            (Vocabulary::Operation, _) => {
                let is_old = |word: &&str| {
                    word.trim_start_matches('b').starts_with("reg") || OPERATIONS.split(' ').any(|old| old == *word)
                };
                let Some(word) = vocabulary.words(number).into_iter().find(|word| !is_old(word)) else { return false };
                self.lacks(&format!("`DW_OP_{word}`"));
            }
            _ => return false,
        }
        true
    }

    /// Ends the fields of a node with the name that LLVM 14 demands of a global variable, if it has none.
    pub fn old_name(&mut self, node: Attribute) {
        let ir = self.ir;
        let is_unnamed = |global: &DiGlobalVariable| global.name.is_none_or(|name| name.as_bytes(ir).is_empty());
        self.put((self.is_typed() && node.downcast(ir).is_some_and(is_unnamed)).then_some(", name: \"<unnamed>\""));
    }
}
