//! Making ops at a place in a block.

use crate::storage::pool::NONE;
use crate::{Attribute, Block, Edit, Ir, Location, Mapping, Op, OpState, Result, Type, Value};

/// Where new ops go. Each goes after those that were put at the same point before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum InsertionPoint {
    /// Just before an op.
    Before(Op),
    /// At the end of a block.
    End(Block),
}

impl InsertionPoint {
    /// Just after `op`.
    #[track_caller]
    pub fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(Self::Before(op).block(ir)), Self::Before)
    }

    /// Before all that `block` holds now.
    #[track_caller]
    pub fn start(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    /// The earliest point at which `value` can be used.
    #[track_caller]
    pub fn after_definition(ir: &Ir, value: Value) -> Self {
        value.defining_op(ir).map_or_else(|| Self::start(ir, value.block(ir)), |op| Self::after(ir, op))
    }

    /// The block that the point is in.
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Block {
        match self {
            Self::Before(op) => op.block(ir).expect("nothing can be put beside the root"),
            Self::End(block) => block,
        }
    }

    /// The arena, the list and the op to go before.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn resolve(self, ir: &Ir) -> (u32, u32, u32) {
        match self {
            Self::Before(op) => {
                let list = ir.op_data(op).1.list;
                assert!(list != NONE, "nothing can be put beside the root");
                (op.0.arena, list, op.0.slot)
            }
            Self::End(block) => (block.0.arena, ir.block_data(block).1.list, NONE),
        }
    }
}

/// Where a builder puts ops, and the location that it gives them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Cursor {
    /// Where new ops go.
    pub point: InsertionPoint,
    /// Where they are said to come from.
    pub location: Location,
}

/// Anything that makes ops: a [`Builder`] or a rewriter. An op's `build` and `create` take one.
pub trait Build: Edit + std::ops::Deref<Target = Ir> + Sized {
    /// Where ops go now.
    fn cursor(&self) -> Cursor;

    /// Moves the cursor.
    fn set_cursor(&mut self, cursor: Cursor);

    /// Puts new ops at `point` from now on.
    fn move_to(&mut self, point: InsertionPoint) {
        self.set_cursor(Cursor { point, ..self.cursor() });
    }

    /// The location that new ops get.
    fn location(&self) -> Location {
        self.cursor().location
    }

    /// Gives new ops this location from now on.
    fn set_location(&mut self, location: Location) {
        self.set_cursor(Cursor { location, ..self.cursor() });
    }

    /// Runs `build` with the cursor at `point`, then puts the cursor back.
    fn at<T>(&mut self, point: InsertionPoint, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.cursor();
        self.move_to(point);
        let result = build(self);
        self.set_cursor(saved);
        result
    }

    /// Runs `build` with the cursor at the end of `block`, then puts the cursor back.
    fn in_block<T>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> T) -> T {
        self.at(InsertionPoint::End(block), build)
    }

    /// Makes an op of any kind.
    #[track_caller]
    fn insert(&mut self, state: &OpState) -> Op {
        let point = self.cursor().point;
        self.ir_mut().create(point, state)
    }

    /// Copies an op with all that is in it. It may be in another function if `mapping` covers the values that it uses.
    #[track_caller]
    fn copy(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let point = self.cursor().point;
        self.ir_mut().copy_op(None, op, point, mapping)
    }

    /// Copies an op from another `Ir` of the same context.
    #[track_caller]
    fn import(&mut self, source: &Ir, op: Op, mapping: &mut Mapping) -> Op {
        let point = self.cursor().point;
        self.ir_mut().copy_op(Some(source), op, point, mapping)
    }

    /// Has the dialect of that name make a constant op, if it has one for this value and type.
    fn constant_of(&mut self, dialect: &str, value: Attribute, ty: Type) -> Option<Value> {
        let (materialize, cursor) = (self.dialect(dialect)?.constant?, self.cursor());
        materialize(&mut Builder { ir: self.ir_mut(), cursor }, value, ty)
    }
}

/// Makes ops. It dereferences to the [`Ir`], so it can be passed wherever that is read.
pub struct Builder<'a> {
    ir: &'a mut Ir,
    cursor: Cursor,
}

impl<'a> Builder<'a> {
    /// A builder that puts ops at `point` and gives them `location`.
    pub fn new(ir: &'a mut Ir, point: InsertionPoint, location: Location) -> Self {
        Self { ir, cursor: Cursor { point, location } }
    }

    /// A builder that puts ops before `op` and gives them its location.
    #[track_caller]
    pub fn before(ir: &'a mut Ir, op: Op) -> Self {
        let location = op.location(ir);
        Self::new(ir, InsertionPoint::Before(op), location)
    }

    /// A builder that adds ops to `block` and gives them the location of the op around it.
    #[track_caller]
    pub fn at_end(ir: &'a mut Ir, block: Block) -> Self {
        let location = block.parent(ir).location(ir);
        Self::new(ir, InsertionPoint::End(block), location)
    }
}

impl Op {
    /// Takes back an attempt: erases the ops between `mark` and this one, last first. The mark is what
    /// [`previous`](Self::previous) gave before they were made.
    #[doc(hidden)]
    #[track_caller]
    pub fn erase_made_since(self, ir: &mut Ir, mark: Option<Self>) -> Result<()> {
        while let Some(made) = self.previous(ir).filter(|&made| Some(made) != mark) {
            made.erase(ir)?;
        }
        Ok(())
    }
}

impl Build for Builder<'_> {
    #[inline]
    fn cursor(&self) -> Cursor {
        self.cursor
    }

    #[inline]
    fn set_cursor(&mut self, cursor: Cursor) {
        self.cursor = cursor;
    }
}

impl Edit for Builder<'_> {
    #[inline]
    fn ir_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

impl std::ops::Deref for Builder<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}
