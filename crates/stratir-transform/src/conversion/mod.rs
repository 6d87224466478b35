//! Dialect conversion: applying patterns once to each op, outermost first, while types change.

mod structure;
mod types;
mod values;

use std::sync::Arc;

use stratir_ir::prelude::*;
use stratir_ir::{Change, OpDefinition};

pub use self::types::{Converted, TypeConverter};
pub(crate) use self::values::Converting;
use crate::pattern::Declined;
use crate::{Patterns, Rewriter, registered_passes};

/// How many times the ops that a pattern makes may themselves be converted.
const MAX_STEPS: usize = 100;

/// About how many ops are converted before the casts among them are settled.
const BATCH: usize = 256;

type Predicate = dyn Fn(Op, &Ir) -> bool + Send + Sync;

/// A type converter, patterns, and what must be gone at the end.
///
/// Each op that has a pattern is folded if it can be, and converted if not; so are the ops that the patterns make.
/// A pattern asks the rewriter for [`converted`](Rewriter::converted) operands, builds new ops and
/// [`replace`](Rewriter::replace)s the old one. Ops that stay keep seeing the old types, through casts.
///
/// ```
/// # extern crate stratir_transform as stratir;
/// # use stratir::prelude::*;
/// # #[ty("toy.handle")]
/// # struct Handle {}
/// # #[op("toy.open")]
/// # struct Open { handle: Output<Handle> }
/// # fn lower_open(_: Open, _: &mut Rewriter) -> Rewrite { None }
/// # fn lower(module: Op, ir: &mut Ir) -> Result<()> {
/// let mut conversion = Conversion::new();
/// conversion.types.add(|_: &Handle, _| Type::I64);
/// conversion.patterns.add(lower_open);
/// conversion.convert_structure().forbid_dialect("toy").apply(ir, module)
/// # }
/// # fn main() {}
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Conversion {
    /// What each type becomes.
    pub types: TypeConverter,
    /// What each op becomes.
    pub patterns: Patterns,
    forbidden: Vec<Arc<Predicate>>,
    allowed: Vec<Arc<Predicate>>,
}

impl Conversion {
    /// A conversion that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it an error for an op that `select` accepts to be left.
    pub fn forbid_if(&mut self, select: impl Fn(Op, &Ir) -> bool + Send + Sync + 'static) -> &mut Self {
        self.forbidden.push(Arc::new(select));
        self
    }

    /// Makes it an error for an op of kind `O` to be left.
    pub fn forbid<O: OpKind>(&mut self) -> &mut Self {
        self.forbid_if(Op::is::<O>)
    }

    /// Makes it an error for an op of that dialect to be left.
    pub fn forbid_dialect(&mut self, dialect: &'static str) -> &mut Self {
        self.forbid_if(move |op, ir| op.dialect(ir) == dialect)
    }

    /// Leaves the ops that `select` accepts as they are, even if they have a pattern or are forbidden.
    pub fn allow_if(&mut self, select: impl Fn(Op, &Ir) -> bool + Send + Sync + 'static) -> &mut Self {
        self.allowed.push(Arc::new(select));
        self
    }

    /// Also converts the types in the signatures of functions and blocks, and in the calls, returns, branches,
    /// loops and conditionals that pass such values on.
    ///
    /// Any other op that holds a value of such a type, as `arith.select` and `memref.load` can, needs a pattern.
    /// A type inside another, as in `memref<4x!my.type>`, needs a [rule](TypeConverter::add_rule) for the outer one.
    pub fn convert_structure(&mut self) -> &mut Self {
        self.patterns.add_for_any(structure::convert_structure);
        self
    }

    /// Converts all that is inside `root`. After an error the IR is partly converted.
    pub fn apply(&self, ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
        self.run(ir, root.into())
    }

    fn run(&self, ir: &mut Ir, root: Op) -> Result<()> {
        // Functions share no values, so each can go through all steps while it is in the cache.
        let (mut ops, mut starts, mut are_apart) = (Vec::new(), vec![0], true);
        for top in root.regions(ir).into_iter().flat_map(|region| region.ops(ir)) {
            are_apart &= top.operand_count(ir) + top.result_count(ir) == 0
                && top.parent(ir).is_some_and(|it| it.has::<SymbolScope>(ir));
            starts.extend(starts.last().filter(|&&start| ops.len() - start >= BATCH).map(|_| ops.len()));
            top.walk(ir, |op| {
                if self.matters(op, ir) {
                    ops.push(op);
                }
            });
        }
        starts.truncate(if are_apart { starts.len() } else { 1 });
        starts.push(ops.len());
        let mut rewriter = Rewriter::new(ir, root);
        rewriter.converting = Some(Converting::new(&self.types));
        starts.windows(2).try_for_each(|bounds| self.convert_all(&ops[bounds[0]..bounds[1]], &mut rewriter))
    }

    #[inline]
    fn matters(&self, op: Op, ir: &Ir) -> bool {
        self.patterns.has_general() || self.patterns.has_own(op.definition(ir)) || self.forbids(op, ir)
    }

    fn convert_all(&self, ops: &[Op], rewriter: &mut Rewriter) -> Result<()> {
        let (mut pending, mut changes) = (Vec::new(), Vec::new());
        // A fold that looks at the makers of its operands must run while those are still unconverted.
        for &op in ops {
            if op.is_live(rewriter) && !self.allowed.iter().any(|allows| allows(op, rewriter)) {
                self.fold(op, rewriter, false);
                rewriter.take_changes_into(&mut changes);
                changes.clear();
            }
        }
        for &op in ops {
            pending.push((op, 0));
            while let Some((op, steps)) = pending.pop() {
                if op.is_live(rewriter) && !self.allowed.iter().any(|allows| allows(op, rewriter)) {
                    self.convert(op, steps, rewriter)?;
                    rewriter.take_changes_into(&mut changes);
                    let made = changes
                        .drain(..)
                        .rev()
                        .filter_map(|change| if let Change::Created(op) = change { Some(op) } else { None });
                    pending.extend(
                        made.filter(|&op| op.is_live(rewriter) && self.matters(op, rewriter)).map(|op| (op, steps + 1)),
                    );
                }
            }
        }
        rewriter.settle_casts()
    }

    fn forbids(&self, op: Op, ir: &Ir) -> bool {
        self.forbidden.iter().any(|forbids| forbids(op, ir))
    }

    fn convert(&self, op: Op, steps: usize, rewriter: &mut Rewriter) -> Result<()> {
        if steps > MAX_STEPS {
            let error = op.error(rewriter, format_args!("is still being converted after {MAX_STEPS} steps"));
            return Err(error
                .help("a pattern makes an op that it matches again; `allow_if` can say when such an op is finished"));
        }
        if self.fold(op, rewriter, true) {
            return Ok(());
        }
        let mut declined = Vec::new();
        self.patterns.try_on(op, rewriter, |pattern| declined.push(pattern))?;
        if op.is_live(rewriter) && self.forbids(op, rewriter) && !self.allowed.iter().any(|allows| allows(op, rewriter))
        {
            return Err(left_over(op, rewriter, declined));
        }
        Ok(())
    }

    /// Says whether the op is gone.
    fn fold(&self, op: Op, rewriter: &mut Rewriter, to_constants: bool) -> bool {
        if op.has::<ConstantLike>(rewriter)
            || op.region_count(rewriter) > 0
            || !self.patterns.has_own(op.definition(rewriter))
        {
            return false;
        }
        while let Some(folded) = op.fold(rewriter) {
            if folded != Folded::InPlace {
                // The constant op that this makes must be one that the conversion can deal with in turn.
                let is_value = matches!(folded, Folded::Value(_));
                let dialect = op.definition(rewriter).dialect();
                let constant = |kind: &OpDefinition| kind.has::<ConstantLike>() && self.patterns.has_own(kind);
                rewriter.aim_at(op);
                let is_safe = is_value
                    || to_constants && rewriter.dialect(dialect).is_some_and(|dialect| dialect.ops().any(constant));
                return is_safe && rewriter.apply_fold(op, folded).is_some();
            }
        }
        false
    }
}

#[cold]
fn left_over(op: Op, ir: &Ir, declined: Vec<Declined>) -> Diagnostic {
    let mut error = op.error(ir, "is left after the conversion");
    if declined.is_empty() {
        error = error.note(Location::UNKNOWN, "the conversion has no pattern for it");
    }
    for (pattern, reason) in declined {
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        error = error.note(Location::UNKNOWN, format!("the pattern `{pattern}` declined{reason}"));
    }
    let handlers = registered_passes(ir)
        .filter(|pass| pass.consumes.iter().any(|&name| name == op.name(ir) || name == op.dialect(ir)));
    match handlers.map(|pass| format!("`--{}`", pass.name())).collect::<Vec<_>>().join(" or ") {
        none if none.is_empty() => error,
        passes => error.help(format!("such ops are lowered by {passes}")),
    }
}
