//! Sets of patterns, and trying them on one op.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use stratir_ir::OpDefinition;
use stratir_ir::prelude::*;

use crate::{Rewrite, Rewriter};

/// A pattern that an op lists in `canonicalize(…)`.
#[allow(missing_docs, reason = "reachable only through `__private`")]
pub struct Canonicalization {
    pub name: &'static str,
    pub run: fn(Op, &mut Rewriter) -> Rewrite,
}

type Run = dyn Fn(Op, &mut Rewriter) -> Rewrite + Send + Sync;

#[derive(Clone)]
struct Pattern {
    name: &'static str,
    run: Arc<Run>,
}

/// A pattern that did not apply, and why if it said.
pub(crate) type Declined = (&'static str, Option<Cow<'static, str>>);

/// A set of patterns. Those for an op's own kind are tried first, in the order in which they were added.
#[derive(Clone, Default)]
pub struct Patterns {
    by_kind: HashMap<&'static OpDefinition, Vec<Pattern>>,
    for_any: Vec<Pattern>,
    canonical: bool,
}

/// `module::function`, from the type of a function or closure.
fn name_of<F>() -> &'static str {
    let path = std::any::type_name::<F>().trim_end_matches("::{{closure}}");
    let plain = path.split('<').next().unwrap_or(path);
    &path[plain.rmatch_indices("::").nth(1).map_or(0, |(at, _)| at + 2)..]
}

impl Patterns {
    /// No patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// The patterns that ops list in `canonicalize(…)`.
    pub fn canonical() -> Self {
        Self { canonical: true, ..Self::default() }
    }

    /// Adds a pattern for ops of kind `O`. Messages call it by the name of its function.
    pub fn add<O: OpKind, F: Fn(O, &mut Rewriter) -> Rewrite + Send + Sync + 'static>(
        &mut self,
        pattern: F,
    ) -> &mut Self {
        self.push(Some(O::definition()), name_of::<F>(), Arc::new(move |op, rewriter| pattern(O::wrap(op), rewriter)))
    }

    /// Adds a pattern for the ops of a definition, for tables in which one function serves many kinds.
    pub fn add_for<F: Fn(Op, &mut Rewriter) -> Rewrite + Send + Sync + 'static>(
        &mut self,
        kind: &'static OpDefinition,
        pattern: F,
    ) -> &mut Self {
        self.push(Some(kind), name_of::<F>(), Arc::new(pattern))
    }

    /// Adds a pattern that is tried on every op.
    pub fn add_for_any<F: Fn(Op, &mut Rewriter) -> Rewrite + Send + Sync + 'static>(
        &mut self,
        pattern: F,
    ) -> &mut Self {
        self.push(None, name_of::<F>(), Arc::new(pattern))
    }

    fn push(&mut self, kind: Option<&'static OpDefinition>, name: &'static str, run: Arc<Run>) -> &mut Self {
        kind.map_or(&mut self.for_any, |kind| self.by_kind.entry(kind).or_default()).push(Pattern { name, run });
        self
    }

    #[inline]
    pub(crate) fn has_own(&self, kind: &OpDefinition) -> bool {
        self.by_kind.contains_key(kind)
    }

    pub(crate) fn has_general(&self) -> bool {
        !self.for_any.is_empty()
    }

    /// Tries the patterns on `op` until one applies, and gives its name.
    #[inline]
    pub(crate) fn try_on(
        &self,
        op: Op,
        rewriter: &mut Rewriter,
        mut declined: impl FnMut(Declined),
    ) -> Result<Option<&'static str>> {
        let kind = op.definition(rewriter);
        for patterns in [self.by_kind.get(kind).map_or(&[][..], Vec::as_slice), &self.for_any] {
            for pattern in patterns {
                if rewriter.attempt(pattern.name, &*pattern.run, op, &mut declined)? {
                    return Ok(Some(pattern.name));
                }
            }
        }
        if self.canonical {
            for pattern in kind.extensions::<Canonicalization>() {
                if rewriter.attempt(pattern.name, pattern.run, op, &mut declined)? {
                    return Ok(Some(pattern.name));
                }
            }
        }
        Ok(None)
    }

    /// Tries the patterns once on each op inside `root`, innermost first. Nothing is folded or tried again.
    ///
    /// Says whether anything changed.
    pub fn apply_once(&self, ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
        self.walk(ir, root.into())
    }

    fn walk(&self, ir: &mut Ir, root: Op) -> Result<bool> {
        let (ops, mut changes, mut changed) = (root.descendants_post_order(ir), Vec::new(), false);
        let mut rewriter = Rewriter::new(ir, root);
        for op in ops {
            if op.is_live(&rewriter) && self.try_on(op, &mut rewriter, drop)?.is_some() {
                rewriter.take_changes_into(&mut changes);
                changes.clear();
                changed = true;
            }
        }
        Ok(changed)
    }
}

impl Rewriter<'_> {
    /// Says whether the pattern applied.
    #[inline(always)]
    fn attempt(
        &mut self,
        name: &'static str,
        run: impl Fn(Op, &mut Rewriter) -> Rewrite,
        op: Op,
        declined: &mut impl FnMut(Declined),
    ) -> Result<bool> {
        self.aim_at(op);
        let (kind, location, before) = (op.definition(self), self.location(), self.own_changes());
        let applied = run(op, self).is_some();
        if self.error.is_some() || applied != (self.own_changes() > before) {
            return Err(self.blame(name, applied, location));
        }
        if self.traces {
            let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            self.trace(
                kind,
                location,
                &if applied { format!("`{name}` fired") } else { format!("`{name}` declined{reason}") },
            );
        }
        if !applied {
            declined((name, self.reason.take()));
        }
        Ok(applied)
    }

    /// The error of a pattern that has failed, or whose answer does not fit what it did.
    #[cold]
    fn blame(&mut self, name: &str, applied: bool, location: Location) -> Diagnostic {
        if let Some(error) = self.error.take() {
            return error.or_at(self, location).note(Location::UNKNOWN, format!("in the pattern `{name}`"));
        }
        let fault = if applied {
            Diagnostic::error(format!("the pattern `{name}` reported success, but changed nothing"))
                .help("return `None` when a pattern does not apply")
        } else {
            Diagnostic::error(format!("the pattern `{name}` changed the IR and then declined"))
                .help("there is no rollback: do every check, and every `?`, before the first change")
        };
        self.reason
            .take()
            .into_iter()
            .fold(fault, |fault, reason| fault.note(Location::UNKNOWN, reason))
            .at(self, location)
    }

    /// The number of recorded changes, without the casts that asking for converted operands has made.
    #[inline]
    fn own_changes(&self) -> usize {
        self.changes().len() - self.converting.as_ref().map_or(0, |converting| converting.unread_casts)
    }

    /// Takes the recorded changes, and keeps the symbol tables in step with them.
    pub(crate) fn take_changes_into(&mut self, changes: &mut Vec<stratir_ir::Change>) {
        self.converting.iter_mut().for_each(|converting| converting.unread_casts = 0);
        self.ir.take_changes(changes);
        for change in changes {
            if let stratir_ir::Change::Created(op) = *change
                && op.is_live(self)
                && op.has::<DefinesSymbol>(self)
                && let Some(scope) = op.parent(self)
            {
                self.symbols.of(self.ir, scope).insert(self.ir, op);
            }
        }
    }
}
