//! Running passes in order, and on functions in parallel.

use std::fmt;

use stratir_ir::builtin::Module;
use stratir_ir::prelude::*;

use super::observer::{Unobserved, spelling};
use super::{Observer, Pass, PassDefinition, PassKind, PassRun};

/// Passes to run in order on one kind of op. It prints as the text that [`parse`](Self::parse) reads; with `{:#}`,
/// a line for each pass.
///
/// ```
/// # use stratir_ir::builtin::Module;
/// # use stratir_transform::passes::{Canonicalize, Cse, SymbolDce};
/// # use stratir_transform::prelude::*;
/// # let mut ir = Ir::new(&Context::new());
/// let mut pipeline = Pipeline::new();
/// pipeline.add(SymbolDce::default()).nest::<Module>().add(Canonicalize::default()).add(Cse::default());
/// pipeline.run(&mut ir)?;
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Pipeline {
    /// The name of the op to run on; `None` for any that is isolated from above.
    pub(super) anchor: Option<&'static str>,
    pub(super) steps: Vec<Step>,
    verifies_each: bool,
}

pub(super) enum Step {
    /// With the text of the options that are not at their default.
    Pass(&'static PassDefinition, Box<dyn Pass>, String),
    Nested(Pipeline),
}

impl Default for Pipeline {
    fn default() -> Self {
        Self::new()
    }
}

impl Pipeline {
    /// An empty pipeline for a module.
    pub fn new() -> Self {
        Self::on(Some(Module::definition().name()))
    }

    pub(crate) fn on(anchor: Option<&'static str>) -> Self {
        Self { anchor, steps: Vec::new(), verifies_each: true }
    }

    /// Adds a pass. One that can only run on another kind of op, such as a function, is nested under that.
    pub fn add<P: PassKind>(&mut self, pass: P) -> &mut Self {
        self.add_boxed(const { &P::DEFINITION }, Box::new(pass));
        self
    }

    pub(super) fn add_boxed(&mut self, definition: &'static PassDefinition, mut pass: Box<dyn Pass>) {
        let mut defaults = (definition.new)();
        let options = definition.options.iter().filter_map(|option| {
            let text = (option.value)(&mut *pass).text();
            (text != (option.value)(&mut *defaults).text()).then(|| format!("{}={text}", option.name))
        });
        let options = options.collect::<Vec<_>>().join(" ");
        let needed = definition.anchor.map(|anchor| anchor().name());
        let home = if needed.is_none() || needed == self.anchor { self } else { self.nest_under(needed) };
        home.steps.push(Step::Pass(definition, pass, options));
    }

    /// Adds a pipeline for each op of kind `O` directly inside, and gives it. Those ops are worked on in parallel.
    pub fn nest<O: OpKind>(&mut self) -> &mut Self {
        self.nest_under(Some(O::definition().name()))
    }

    /// Neighbours with one anchor are merged, so that each function goes through all their passes while it is in the cache.
    pub(super) fn nest_under(&mut self, anchor: Option<&'static str>) -> &mut Self {
        if !matches!(self.steps.last(), Some(Step::Nested(last)) if last.anchor == anchor) {
            self.steps.push(Step::Nested(Self::on(anchor)));
        }
        let Some(Step::Nested(nested)) = self.steps.last_mut() else {
            unreachable!("a nested pipeline was just added")
        };
        nested
    }

    /// Whether the IR is verified after each pass, as it is at first, or only after the last.
    pub fn verify_each(&mut self, verify: bool) -> &mut Self {
        self.verifies_each = verify;
        self
    }

    /// Whether there are no passes.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Runs the passes on the root, which must be valid.
    pub fn run(&self, ir: &mut Ir) -> Result<()> {
        self.run_observed(ir, &Unobserved)
    }

    /// [`run`](Self::run), with `observer` around each pass.
    pub fn run_observed(&self, ir: &mut Ir, observer: &dyn Observer) -> Result<()> {
        let root = ir.root();
        if let Some(anchor) = self.anchor.filter(|&anchor| anchor != root.name(ir)) {
            let error = root.error(ir, format_args!("is the root, but the pipeline is for `{anchor}`"));
            return Err(error.help(format!("nest it: `{}({self})`", root.name(ir))));
        }
        self.run_steps(root, ir, self.verifies_each, observer)?;
        // What a function pass does to symbols can only be checked from outside the function.
        let unchecked =
            if self.verifies_each { matches!(self.steps.last(), Some(Step::Nested(_))) } else { !self.is_empty() };
        if unchecked {
            ir.verify().map_err(|error| error.note(Location::UNKNOWN, "the pipeline left the IR like this"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn run_on(&self, op: Op, ir: &mut Ir, verify: bool) -> Result<()> {
        self.run_steps(op, ir, verify, &Unobserved)
    }

    fn run_steps(&self, op: Op, ir: &mut Ir, verify: bool, observer: &dyn Observer) -> Result<()> {
        let (is_whole, mut revision) = (observer.needs_whole_ir(), None);
        for (position, step) in self.steps.iter().enumerate() {
            match step {
                Step::Pass(definition, pass, options) => {
                    let (lend, valid) = (is_whole && op != ir.root(), revision.as_ref());
                    observer.around(&PassRun { definition, pass: &**pass, options, op, verify, valid, lend }, ir)?;
                    let is_needed = verify && !lend && position + 1 < self.steps.len() && op.is_live(ir);
                    revision = is_needed.then(|| op.revision(ir));
                }
                Step::Nested(nested) => {
                    let fits = |op: &Op| {
                        op.has::<IsolatedFromAbove>(ir) && nested.anchor.is_none_or(|anchor| anchor == op.name(ir))
                    };
                    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
                    for ops in blocks.map(|block| block.ops(ir).filter(fits).collect()).collect::<Vec<Vec<_>>>() {
                        let run = |ir: &mut Ir, op| nested.run_steps(op, ir, verify, observer);
                        if is_whole {
                            ops.into_iter().try_for_each(|op| run(ir, op))?;
                        } else {
                            ir.for_each_isolated(&ops, &run)?;
                        }
                    }
                }
            }
            ir.free_unused_constants();
        }
        Ok(())
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.steps.iter().map(|step| match step {
            Step::Pass(definition, _, options) => spelling(definition, options),
            Step::Nested(nested) if f.alternate() => format!("{nested:#}").replace('\n', "\n  "),
            Step::Nested(nested) => nested.to_string(),
        });
        let (anchor, steps) = (self.anchor.unwrap_or("any"), steps.collect::<Vec<_>>());
        match f.alternate() && !steps.is_empty() {
            true => write!(f, "{anchor}(\n  {}\n)", steps.join(",\n  ")),
            false => write!(f, "{anchor}({})", steps.join(",")),
        }
    }
}
