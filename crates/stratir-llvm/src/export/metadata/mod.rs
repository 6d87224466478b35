//! Metadata nodes, and what instructions, functions and globals have attached.
//!
//! An attribute gets its number when it is first mentioned, and its text is written from a queue. LLVM's text may
//! mention a node before it defines it, so neither depth nor cycles need anything more.

mod aliasing;
pub(super) mod debug;
mod locations;
mod loops;

use std::collections::VecDeque;

use foldhash::HashMap;
use stratir::prelude::*;

use self::debug::Debug;
use self::locations::Places;
use super::writer::{Piece, Quoted, Writer};
use crate::dialect::{LoopAnnotation, Opcode};

#[derive(Default)]
pub struct Table {
    numbers: HashMap<Attribute, usize>,
    unwritten: VecDeque<(usize, Attribute)>,
    debug: Debug,
    places: Places,
}

impl Table {
    pub fn new(keeps_debug_info: bool) -> Self {
        let mut table = Self::default();
        table.debug.is_kept = keeps_debug_info;
        table
    }
}

/// `!7`, the number of the node for an attribute.
struct Mention(Attribute);
/// `!"text"`
struct Text(Name);

impl Piece for Mention {
    fn write(self, writer: &mut Writer) {
        let number = writer.number_of(self.0);
        writer.put(("!", number));
    }
}

impl Piece for Text {
    fn write(self, writer: &mut Writer) {
        writer.put(("!", Quoted(self.0.as_bytes(writer.ir))));
    }
}

impl Writer<'_> {
    fn fresh_number(&mut self) -> usize {
        self.nodes += 1;
        self.nodes - 1
    }

    fn number_of(&mut self, node: Attribute) -> usize {
        if let Some(&number) = self.table.numbers.get(&node) {
            return number;
        }
        let number = self.admit(node);
        self.table.numbers.insert(node, number);
        number
    }

    fn define(&mut self, number: usize, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        self.put(("!", number, " = "));
        write(self);
        self.put("\n");
        self.metadata.push_str(&self.out[start..]);
        self.out.truncate(start);
    }

    /// Defines what has been mentioned, while a fault in it can still be blamed on the op that did.
    fn define_mentioned(&mut self) {
        while let Some((number, node)) = self.table.unwritten.pop_front() {
            if node.downcast::<LoopAnnotation>(self.ir).is_some() {
                self.define(number, |writer| writer.loop_node(number, node));
            } else if !self.debug_node(number, node) {
                self.define(number, |writer| writer.aliasing_node(number, node));
            }
        }
    }

    fn tuple<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Self, T)) {
        self.put("!{");
        self.separated(items, write);
        self.put("}");
    }

    /// Starts a call of an intrinsic that only carries metadata, and declares it unless the module does.
    fn call_with_metadata(&mut self, name: &str, parameters: &str) {
        if self.intrinsics.insert(name.to_owned()) && self.symbols.get(Name::new(self.ir, name)).is_none() {
            self.declarations += &format!("\ndeclare void @{name}({parameters})\n");
        }
        self.put(("call void @", name, "("));
    }

    /// Writes all that an instruction has attached, each after a comma.
    #[inline]
    pub fn attachments(&mut self, op: Op, opcode: Opcode) {
        use Opcode::*;
        let ir = self.ir;
        if self.table.debug.is_in_use() && !matches!(opcode, DbgValue | DbgDeclare | DbgLabel) {
            let place = self.place_number(op.location(ir));
            self.put(place.map(|number| (", !dbg !", number)));
        }
        match opcode {
            Br | CondBr => self.put(op.property(ir, "loop_annotation").map(|hints| (", !llvm.loop ", Mention(hints)))),
            Load | Store | AtomicRmw | AtomicCmpXchg | Call | Intrinsic(_) => self.access_attachments(op),
            _ => {}
        }
        if matches!(opcode, Load | Store | AtomicRmw | AtomicCmpXchg | Fence | Call | CallIntrinsic | Intrinsic(_)) {
            self.relaxations(op);
        }
        if !self.table.unwritten.is_empty() {
            self.define_mentioned();
        }
    }
}
