//! The addresses of blocks, and jumps to them: C's computed `goto`.

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::ConstantValue;
use stratir_ir::interfaces::Branch;

use crate::dialect::syntax::Destinations;
use crate::dialect::{Pointer, verify};

/// Tells a block from the others of its function: `#llvm.blocktag<id = 1>`.
#[attribute("llvm.blocktag", format = "`<` struct(params) `>`")]
pub struct BlockId {
    /// Any number that no other tag in the function has.
    pub id: u32,
}

/// The address of a tagged block: `#llvm.blockaddress<function = @f, tag = <id = 1>>`.
#[attribute("llvm.blockaddress", format = "`<` struct(params) `>`")]
pub struct BlockReference {
    /// The symbol of the function.
    pub function: Attribute,
    /// The tag in that function.
    pub tag: BlockId,
}

impl BlockReference {
    /// The name of the function, if that is a flat symbol, as in all valid IR.
    pub fn function_name(&self, context: &Context) -> Option<Name> {
        FlatSymbol::decode(context, self.function)
    }
}

/// Marks its block, so that `llvm.blockaddress` can name it.
#[op("llvm.blocktag", format = "$tag attr-dict")]
pub struct BlockTag {
    tag: Property<BlockId>,
}

/// The address of a block, which is good only for `llvm.indirectbr` in the block's function, and for comparing
/// with null.
///
/// ```mlir
/// %next = llvm.blockaddress <function = @run, tag = <id = 1>> : !llvm.ptr
/// ```
#[op(
    "llvm.blockaddress",
    traits(Pure, ConstantLike),
    interfaces(ConstantValue),
    format = "$block_addr attr-dict `:` type($res)",
    verify_symbols = verify::block_address
)]
pub struct BlockAddress {
    block_addr: Property<BlockReference>,
    res: Output<Pointer>,
}

impl ConstantValue for BlockAddress {
    fn constant_value(&self, ir: &Ir) -> Attribute {
        self.block_addr(ir).intern(ir)
    }
}

/// Goes to the block at an address, which must be one of those listed.
///
/// ```mlir
/// llvm.indirectbr %next : !llvm.ptr, [^add(%sum : i32), ^halt]
/// ```
#[op(
    "llvm.indirectbr",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$addr `:` type($addr) `,`
        custom<Destinations>($destinations, $succ_operands, type($succ_operands), $indbr_operand_segments) attr-dict",
    verify = verify::indirect_branch
)]
pub struct IndirectBr {
    addr: Operand<Pointer>,
    /// The operands of all destinations, in a row.
    succ_operands: Vec<Operand<AnyType>>,
    /// How many operands each destination has.
    indbr_operand_segments: Property<Vec<i32>>,
    destinations: Vec<Successor>,
}

impl IndirectBr {
    /// Makes the op from its destinations, each with the values for its arguments.
    #[track_caller]
    pub fn among(builder: &mut impl Build, address: Value, edges: &[(Block, Values)]) -> Self {
        let operands: Values = edges.iter().flat_map(|edge| edge.1.iter().copied()).collect();
        let (blocks, sizes): (Vec<_>, _) = edges.iter().map(|(block, values)| (*block, values.len() as i32)).unzip();
        Self::create(builder, address, &operands, sizes, &blocks)
    }

    /// Each destination, with the values for its arguments.
    pub fn edges(self, ir: &Ir) -> Vec<(Block, Values)> {
        let mut operands = self.succ_operands(ir).into_iter();
        let edges = self.destinations(ir).into_iter().zip(self.indbr_operand_segments(ir));
        edges.map(|(block, size)| (block, operands.by_ref().take(size as usize).collect())).collect()
    }

    fn operand_ranges(self, ir: &Ir) -> impl Iterator<Item = Range<usize>> {
        let sizes = self.field_attribute(ir, Self::INDBR_OPERAND_SEGMENTS).and_then(|sizes| sizes.as_i32_array(ir));
        let sizes = sizes.into_iter().flatten().map(|size| size.max(0) as usize);
        stratir_dialects::cf::switch::split(self.field_range(ir, Self::SUCC_OPERANDS), sizes)
    }
}

impl Branch for IndirectBr {
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize> {
        self.operand_ranges(ir).nth(index).unwrap_or_default()
    }

    fn all_forwarded(&self, ir: &Ir, count: usize) -> Vec<Range<usize>> {
        self.operand_ranges(ir).take(count).collect()
    }

    fn set_all_forwarded(&self, ir: &mut Ir, lists: &[Values]) {
        self.set_values(ir, Self::SUCC_OPERANDS, &lists.iter().flatten().copied().collect::<Vec<_>>());
        self.set_indbr_operand_segments(ir, lists.iter().map(|values| values.len() as i32).collect());
    }

    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]) {
        let (old, all, mut sizes) = (self.forwarded(ir, index), self.operands(ir), self.indbr_operand_segments(ir));
        sizes[index] = values.len() as i32;
        self.set_values(ir, Self::SUCC_OPERANDS, &[&all[1..old.start], values, &all[old.end..]].concat());
        self.set_indbr_operand_segments(ir, sizes);
    }
}
