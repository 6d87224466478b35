//! The labels of blocks, and the addresses of those that have a tag.
//!
//! An address may be written long before its function is numbered, so a mark stands for the label until the end.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;

use super::writer::{Address, Piece, Writer};
use crate::dialect::{BlockAddress, BlockReference, BlockTag};

/// Encloses an index into [`Labels::wanted`]. All other text has this byte escaped.
const MARK: &str = "\0";

/// A function, and a tag in it.
type Tag = (Name, u32);

#[derive(Clone, Copy)]
pub enum Label {
    Number(u32),
    /// Named after a tag. LLVM forgets the numbers of a function's blocks once it has read that function.
    Tagged(u32),
}

impl Piece for Label {
    fn write(self, writer: &mut Writer) {
        match self {
            Self::Number(number) => writer.put(number),
            Self::Tagged(id) => writer.put(("tag.", id)),
        }
    }
}

#[derive(Default)]
pub struct Labels {
    given: HashMap<Tag, Label>,
    wanted: Vec<Tag>,
    /// The tags whose address is taken after their function. They are sought when the first tag is met.
    used_later: Option<HashSet<Tag>>,
}

fn used_later(ir: &Ir) -> HashSet<Tag> {
    let (mut earlier, mut found) = (HashSet::default(), HashSet::default());
    for function in ir.body().ops(ir) {
        function.walk(ir, |op| {
            let reference = op.cast::<BlockAddress>(ir).map(|op| op.block_addr(ir));
            let tag = reference.and_then(|reference| Some((reference.function_name(ir)?, reference.tag.id)));
            found.extend(tag.filter(|tag| earlier.contains(&tag.0) && function.is::<crate::dialect::Func>(ir)));
        });
        earlier.extend(function.symbol_name(ir));
    }
    found
}

impl Writer<'_> {
    /// The label of a block that is not the entry; `number` gives one if it needs no name.
    pub fn label(&mut self, block: Block, function: Name, number: impl FnOnce() -> u32) -> Label {
        let (ir, labels) = (self.ir, &mut self.labels);
        let tags: Vec<Tag> =
            block.ops(ir).filter_map(|op| Some((function, op.cast::<BlockTag>(ir)?.tag(ir).id))).collect();
        let named = tags.iter().find(|tag| labels.used_later.get_or_insert_with(|| used_later(ir)).contains(tag));
        let label = named.map_or_else(|| Label::Number(number()), |tag| Label::Tagged(tag.1));
        labels.given.extend(tags.into_iter().map(|tag| (tag, label)));
        label
    }

    pub fn block_address(&mut self, reference: &BlockReference) {
        let ir = self.ir;
        let Some(function) = reference.function_name(ir) else { return self.fail("needs the name of a function") };
        self.put(("blockaddress(", Address(function), ", %", MARK, self.labels.wanted.len(), MARK, ")"));
        self.labels.wanted.push((function, reference.tag.id));
    }

    /// Replaces the marks, once all functions are written.
    pub fn resolve_labels(&mut self) -> Result<()> {
        if self.labels.wanted.is_empty() {
            return Ok(());
        }
        let text = std::mem::take(&mut self.out);
        for (piece, is_mark) in text.split(MARK).zip([false, true].into_iter().cycle()) {
            if !is_mark {
                self.put(piece);
                continue;
            }
            let tag = self.labels.wanted[piece.parse::<usize>().expect("a mark holds an index")];
            let Some(&label) = self.labels.given.get(&tag) else {
                let (ir, (name, id)) = (self.ir, tag);
                let function = self.symbols.get(name).unwrap_or(ir.root());
                let error =
                    function.error(ir, format_args!("has the tag {id} in its first block, which has no address"));
                return Err(error.help("start a new block before the `llvm.blocktag`"));
            };
            self.put(label);
        }
        Ok(())
    }
}
