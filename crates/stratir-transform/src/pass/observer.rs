//! Looking on while a pipeline runs.

use std::fmt;

use stratir_ir::__private::Revision;
use stratir_ir::prelude::*;

use super::{Pass, PassDefinition};

/// Stands around each run of a pass, to dump, time or check what it does; see [`Pipeline::run_observed`](crate::Pipeline::run_observed).
///
/// ```
/// # use stratir_transform::{Observer, PassRun, prelude::*};
/// struct Announce;
///
/// impl Observer for Announce {
///     fn around(&self, pass: &PassRun, ir: &mut Ir) -> Result<()> {
///         ir.log(&format!("{pass} on {}\n", pass.op().name(ir)));
///         pass.run(ir)
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new());
/// Pipeline::parse(&ir, "builtin.module(cse)")?.run_observed(&mut ir, &Announce)?;
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait Observer: Sync {
    /// Called in place of the pass, which it [`run`](PassRun::run)s. For a pass on functions, it is called on many
    /// threads, each with an [`Ir`] that holds one function.
    fn around(&self, pass: &PassRun, ir: &mut Ir) -> Result<()>;

    /// Whether [`around`](Self::around) is always to get the whole IR. Functions are then worked on one at a time.
    fn needs_whole_ir(&self) -> bool {
        false
    }
}

pub(super) struct Unobserved;

impl Observer for Unobserved {
    fn around(&self, pass: &PassRun, ir: &mut Ir) -> Result<()> {
        pass.run(ir)
    }
}

/// A pass that is about to run on an op. It prints as it is written in a pipeline, with its options.
pub struct PassRun<'a> {
    pub(super) definition: &'static PassDefinition,
    pub(super) pass: &'a dyn Pass,
    pub(super) options: &'a str,
    pub(super) op: Op,
    pub(super) verify: bool,
    /// When the op was last verified, if it has been.
    pub(super) valid: Option<&'a Revision>,
    /// Whether the op is a function that is still among its siblings, and must be set apart for the pass.
    pub(super) lend: bool,
}

impl PassRun<'_> {
    /// The pass's name and description.
    pub fn definition(&self) -> &'static PassDefinition {
        self.definition
    }

    /// What the pass runs on.
    pub fn op(&self) -> Op {
        self.op
    }

    /// Runs the pass, and verifies the op if the pipeline does that after each.
    pub fn run(&self, ir: &mut Ir) -> Result<()> {
        let run = |ir: &mut Ir, op: Op| {
            self.pass.run(op, ir).map_err(|error| error.or_at(ir, op.location(ir)))?;
            if self.verify && op.is_live(ir) {
                let blame = || format!("the pass `{}` left the IR like this", self.definition.name);
                self.valid
                    .map_or_else(|| op.verify(ir), |valid| op.verify_since(ir, valid))
                    .map_err(|error| error.note(Location::UNKNOWN, blame()))?;
            }
            Ok(())
        };
        if self.lend { ir.for_each_isolated(&[self.op], &run) } else { run(ir, self.op) }
    }
}

impl fmt::Display for PassRun<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spelling(self.definition, self.options))
    }
}

pub(super) fn spelling(definition: &PassDefinition, options: &str) -> String {
    if options.is_empty() { definition.name.to_owned() } else { format!("{}{{{options}}}", definition.name) }
}
