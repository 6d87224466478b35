//! One-shot bufferization: an analysis decides which operands need a copy, and then each op replaces itself.

mod analysis;
mod bufferizer;
mod conflicts;
mod copies;
mod empty_tensors;
mod facts;
mod functions;
mod models;
mod options;
mod order;
mod report;
mod rewrite;
mod sets;

use stratir::prelude::*;
use stratir_dialects::func;
use stratir_ir::interfaces::Function;

use self::analysis::{Analysis, HEURISTICS};
pub use self::bufferizer::Bufferizer;
pub(crate) use self::bufferizer::{cast_or_copy, dynamic_buffer, identity_buffer};
pub use self::empty_tensors::{EliminateEmptyTensors, EmptyTensorToAllocTensor};
pub use self::facts::Facts;
use self::facts::Knowledge;
pub(crate) use self::models::attach;
pub use self::options::{LayoutChoice, OneShotBufferize};
use self::report::Report;
use super::Alias;

impl Pass for OneShotBufferize {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        self.check().map_err(|fault| Diagnostic::error(format!("`one-shot-bufferize` {fault}")))?;
        let mut known = Knowledge::new(self);
        let mut roots = vec![module];
        if self.bufferize_function_boundaries {
            roots = functions::callees_first(ir, module, &mut known).into_iter().map(|function| *function).collect();
            let others = module.region(ir, 0).ops(ir);
            roots.extend(others.filter(|op| !op.is::<func::Func>(ir) && !op.has::<SymbolScope>(ir)));
        }
        let (mut planned, mut report) = (Vec::new(), Report::default());
        for &root in &roots {
            planned.extend(self.analyse(ir, root, &mut known, &mut report)?);
        }
        if self.test_analysis_only {
            report.write(ir);
            return Ok(());
        }
        let b = &mut Bufferizer::new(ir, &known);
        planned.into_iter().try_for_each(|copy| copy.insert(b))?;
        b.retract(0);
        roots.into_iter().try_for_each(|root| self.rewrite(b, root))
    }
}

impl OneShotBufferize {
    fn check(&self) -> Result<(), String> {
        let reports = self.print_conflicts || self.dump_alias_sets;
        let faults = [
            (
                self.unknown_type_conversion == LayoutChoice::Infer,
                "cannot infer a layout for `unknown-type-conversion`",
            ),
            (
                self.must_infer_memory_space && self.use_encoding_for_memory_space,
                "takes only one of `must-infer-memory-space` and `use-encoding-for-memory-space`",
            ),
            (self.copy_before_write && self.test_analysis_only, "has no analysis to show with `copy-before-write`"),
            (reports && !self.test_analysis_only, "needs `test-analysis-only` to mark conflicts or alias sets"),
            (
                !self.no_analysis_func_filter.is_empty() && !self.bufferize_function_boundaries,
                "needs `bufferize-function-boundaries` for `no-analysis-func-filter`",
            ),
            (
                self.buffer_alignment != 0 && !self.buffer_alignment.is_power_of_two(),
                "needs a `buffer-alignment` that is a power of two, or 0",
            ),
        ];
        if !HEURISTICS.contains(&self.analysis_heuristic.as_str()) {
            return Err(format!("has no heuristic `{}`, only {}", self.analysis_heuristic, HEURISTICS.join(", ")));
        }
        faults.iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, fault)| Err((*fault).to_owned()))
    }

    /// The copies that `root` needs. If it is a function, its summary joins what is `known`.
    fn analyse(&self, ir: &Ir, root: Op, known: &mut Knowledge, report: &mut Report) -> Result<Vec<copies::Copy>> {
        let function = root.cast::<func::Func>(ir);
        let name = function.map(|function| function.sym_name(ir).as_str(ir));
        if self.copy_before_write || self.no_analysis_func_filter.iter().any(|listed| Some(listed.as_str()) == name) {
            return Ok(copies::before_each_write(&Facts { ir, known }, root));
        }
        known.is_analysing = true;
        let mut analysis = Analysis::run(Facts { ir, known }, root)?;
        let copies = copies::needed(&mut analysis);
        let function = function.filter(|_| !known.recursive.contains(&root));
        let summary = function.map(|function| functions::summarize(&mut analysis, function));
        if self.test_analysis_only {
            report.add(&mut analysis);
            function
                .iter()
                .zip(&summary)
                .for_each(|(&function, summary)| report.add_function(&analysis, function, summary));
        }
        known.summaries.extend(summary.map(|summary| (root, summary)));
        known.is_analysing = false;
        Ok(copies)
    }

    fn rewrite(&self, b: &mut Bufferizer, root: Op) -> Result<()> {
        let Some(function) = root.cast::<func::Func>(b) else { return rewrite::bufferize(b, root) };
        let results = function.signature(b).results;
        rewrite::bufferize(b, root)?;
        if self.function_boundary_type_conversion == LayoutChoice::Infer && !b.known.recursive.contains(&root) {
            functions::infer_result_layouts(b.ir_mut(), function, &results);
        }
        if !function.body(b).is_empty(b) && function.property(b, "arg_attrs").is_some() {
            functions::edit_arguments(b.ir_mut(), function, |context, _, attributes| {
                attributes.set(context, functions::LAYOUT, None);
                attributes.set(context, functions::WRITABLE, None);
            });
        }
        Ok(())
    }
}
