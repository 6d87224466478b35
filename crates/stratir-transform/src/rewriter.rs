//! The one rewriter that every driver hands to its patterns.

use std::borrow::Cow;

use stratir_ir::prelude::*;
use stratir_ir::{Cursor, LocationKind, OpDefinition};

use crate::conversion::Converting;

/// What a pattern returns: `Some(())` if it changed the IR, and `None` if it does not apply.
///
/// Being an `Option`, it lets a pattern match with `?`. There is no rollback, so a pattern must decide before it
/// changes anything; one that changes the IR and then declines is reported as an error, by name.
pub type Rewrite = Option<()>;

/// Makes, replaces and erases ops for a pattern. It dereferences to the [`Ir`], and is a [`Build`]er whose
/// cursor starts just before the matched op, with its location.
///
/// ```
/// # extern crate stratir_transform as stratir;
/// # use stratir::prelude::*;
/// # #[op("toy.transpose")]
/// # struct Transpose { input: Operand<AnyTensor>, output: Output<AnyTensor> }
/// fn cancel_transposes(outer: Transpose, rewriter: &mut Rewriter) -> Rewrite {
///     let inner: Transpose = outer.input(rewriter).defined_by(rewriter)?;
///     rewriter.replace(outer, [inner.input(rewriter)])
/// }
/// # fn main() {}
/// ```
pub struct Rewriter<'a> {
    pub(crate) ir: &'a mut Ir,
    pub(crate) cursor: Cursor,
    pub(crate) symbols: SymbolTables,
    pub(crate) converting: Option<Converting<'a>>,
    /// Why the last pattern declined, if it said.
    pub(crate) reason: Option<Cow<'static, str>>,
    /// A fault that ends the whole run.
    pub(crate) error: Option<Diagnostic>,
    was_recording: bool,
    pub(crate) traces: bool,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(ir: &'a mut Ir, root: Op) -> Self {
        let cursor = Cursor { point: InsertionPoint::Before(root), location: root.location(ir) };
        let (was_recording, traces, symbols) = (ir.record_changes(true), ir.traces_patterns(), SymbolTables::new());
        Self { ir, cursor, symbols, converting: None, reason: None, error: None, was_recording, traces }
    }

    /// Logs what came of trying something on the op at `location`, if the context asks for that.
    #[inline]
    pub(crate) fn trace(&self, op: &OpDefinition, location: Location, outcome: &str) {
        #[cold]
        fn log(context: &Context, op: &OpDefinition, location: Location, outcome: &str) {
            let place = match location.position(context).map(|position| position.kind(context)) {
                Some(LocationKind::File(range)) => {
                    format!("{}:{}:{}: ", range.file.as_str(context), range.start.0, range.start.1)
                }
                _ => String::new(),
            };
            context.log(&format!("{place}{}: {outcome}\n", op.name()));
        }
        if self.traces {
            log(self, op, location, outcome);
        }
    }

    #[inline]
    pub(crate) fn aim_at(&mut self, op: Op) {
        self.cursor = Cursor { point: InsertionPoint::Before(op), location: op.location(self.ir) };
    }

    /// Declines, with the reason that a failed conversion will show.
    pub fn decline<T>(&mut self, reason: impl Into<Cow<'static, str>>) -> Option<T> {
        self.reason = Some(reason.into());
        None
    }

    /// Declines with `reason` unless `condition` holds: `rewriter.require(rank == 2, "it is not a matrix")?`.
    pub fn require(&mut self, condition: bool, reason: &'static str) -> Option<()> {
        if condition { Some(()) } else { self.decline(reason) }
    }

    /// Ends the whole run with an error.
    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.error.get_or_insert(error);
        None
    }

    /// The value of something that must not fail; an error ends the whole run.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_or_else(|error| self.fail(error), Some)
    }

    /// Makes the users of the op's results use `values` instead, and erases it.
    ///
    /// In a [`Conversion`](crate::Conversion) the values may have other types than the results had.
    #[track_caller]
    pub fn replace(&mut self, op: impl Into<Op>, values: impl AsRef<[Value]>) -> Rewrite {
        self.replace_op(op.into(), values.as_ref())
    }

    /// [`replace`](Self::replace) with the results of another op.
    #[track_caller]
    pub fn replace_with(&mut self, op: impl Into<Op>, new: impl Into<Op>) -> Rewrite {
        self.replace_op(op.into(), &new.into().results(self))
    }

    /// Erases the op. If its results have users, the run ends with an error that shows them, and nothing changes.
    #[track_caller]
    pub fn erase(&mut self, op: impl Into<Op>) -> Rewrite {
        let op = op.into();
        self.removing(op, |ir| op.erase(ir))
    }

    #[track_caller]
    fn replace_op(&mut self, op: Op, values: &[Value]) -> Rewrite {
        let results = op.results(self);
        let differs = |(old, new): (&Value, &Value)| old.ty(self) != new.ty(self);
        if self.converting.is_some() && results.len() == values.len() && results.iter().zip(values).any(differs) {
            return self.replace_with_groups(op, &values.chunks(1).collect::<Vec<_>>());
        }
        self.removing(op, |ir| op.replace(ir, values))
    }

    /// Keeps the cursor good if it is at the op that `remove` erases.
    #[track_caller]
    fn removing(&mut self, op: Op, remove: impl FnOnce(&mut Ir) -> Result<()>) -> Rewrite {
        let after = (self.cursor.point == InsertionPoint::Before(op)).then(|| InsertionPoint::after(self, op));
        let outcome = remove(self.ir);
        self.check(outcome)?;
        self.cursor.point = after.unwrap_or(self.cursor.point);
        Some(())
    }

    /// The op that the symbol `name` means where `from` is. The table is cached for the whole run.
    pub fn find_symbol(&mut self, from: impl Into<Op>, name: Name) -> Option<Op> {
        self.symbols.find(self.ir, from.into(), name)
    }

    /// A name like `stem` that no symbol in the table around `from` has.
    pub fn unique_symbol_name(&mut self, from: impl Into<Op>, stem: &str) -> Name {
        let (stem, scope) = (Name::new(self, stem), from.into().symbol_scope(self));
        scope.map_or(stem, |scope| self.symbols.of(self.ir, scope).unique_name(self.ir, stem))
    }

    /// The symbol `name` as `from` sees it; if there is none, `build` makes it at the start of the module.
    ///
    /// This is how a lowering declares `malloc`. It works in a pass that runs on one function too.
    pub fn find_or_add_symbol<O: Into<Op>>(
        &mut self,
        from: impl Into<Op>,
        name: Name,
        build: impl FnOnce(&mut Self) -> O,
    ) -> Option<Op> {
        let from = from.into();
        if let Some(existing) = self.find_symbol(from, name) {
            return Some(existing);
        }
        let Some(scope) = from.symbol_scope(self) else {
            return self.decline("there is no module to declare a symbol in");
        };
        let new = self.at(InsertionPoint::start(self, scope.region(self, 0).entry(self)?), build).into();
        self.symbols.of(self.ir, scope).insert(self.ir, new);
        Some(new)
    }

    /// Replaces the op by what it folds to. Gives `None`, and changes nothing, if a constant cannot be made.
    pub(crate) fn apply_fold(&mut self, op: Op, folded: Folded) -> Rewrite {
        let each = match &folded {
            Folded::InPlace => {
                self.trace(op.definition(self), op.location(self), "folded in place");
                return Some(());
            }
            Folded::Each(each) => each.as_slice(),
            one => std::slice::from_ref(one),
        };
        let (dialect, before, mut values) = (op.definition(self).dialect(), op.previous(self), Values::new());
        for (folded, ty) in each.iter().zip(op.result_types(self)) {
            values.extend(match *folded {
                Folded::Value(value) => Some(value).filter(|value| value.ty(self) == ty),
                Folded::Constant(constant) => self.constant_of(dialect, constant, ty),
                _ => None,
            });
        }
        if values.len() == op.result_count(self) {
            self.trace(op.definition(self), op.location(self), "folded");
            return self.replace_op(op, &values);
        }
        let outcome = op.erase_made_since(self.ir, before);
        self.check(outcome)?;
        None
    }
}

impl Drop for Rewriter<'_> {
    fn drop(&mut self) {
        self.ir.record_changes(self.was_recording);
    }
}

impl Build for Rewriter<'_> {
    #[inline]
    fn cursor(&self) -> Cursor {
        self.cursor
    }

    #[inline]
    fn set_cursor(&mut self, cursor: Cursor) {
        self.cursor = cursor;
    }
}

impl Edit for Rewriter<'_> {
    #[inline]
    fn ir_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

impl std::ops::Deref for Rewriter<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}
