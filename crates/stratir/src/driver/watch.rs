//! The flags of `stratir opt` that show what each pass does.

use clap::Args;
use stratir_transform::{Observer, PassRun};

use super::io::Switch;
use super::upstream;
use crate::text::PrintOptions;
use crate::{Context, Diagnostic, Ir, Op, Result, registered_passes};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Watching passes")]
pub(super) struct Watch {
    /// Print what these passes run on, before they do
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// Print what these passes run on, after they have
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// Print the IR before each pass
    #[arg(long, switch = false)]
    mlir_print_ir_before_all: bool,
    /// Print the IR after each pass
    #[arg(long, switch = false)]
    mlir_print_ir_after_all: bool,
    /// Of the dumps after passes, keep only those that show a change
    #[arg(long, switch = false)]
    mlir_print_ir_after_change: bool,
    /// Print the IR after a pass that fails
    #[arg(long, switch = false)]
    mlir_print_ir_after_failure: bool,
    /// Dump the whole module, also around a pass that runs on one function
    #[arg(long, switch = false)]
    mlir_print_ir_module_scope: bool,
    /// Print each pass's change as a diff
    #[arg(long, switch = false)]
    print_ir_diff: bool,
    /// Print each pattern that fires or declines, and each fold
    #[arg(long, switch = false)]
    trace_patterns: bool,
}

impl Watch {
    /// What is shown comes in the order of the functions, so there is only one thread.
    pub fn configure(&self, context: &Context) {
        context.set_traces_patterns(self.trace_patterns);
        context.set_threading(context.threading() && *self == Self::default());
    }

    pub fn check_names(&self, context: &Context) -> Result<()> {
        let known = || registered_passes(context).map(|pass| pass.name());
        let mut names = self.mlir_print_ir_before.iter().chain(&self.mlir_print_ir_after);
        match names.find(|name| known().all(|known| known != *name)) {
            Some(name) => Err(Diagnostic::error(format!("unknown pass `{name}`")).suggest(name, known())),
            None => Ok(()),
        }
    }
}

/// Writes the dumps around `inner`.
pub(super) struct Dumps<'a> {
    pub flags: &'a Watch,
    pub options: &'a PrintOptions,
    pub inner: &'a dyn Observer,
}

impl Observer for Dumps<'_> {
    fn around(&self, pass: &PassRun, ir: &mut Ir) -> Result<()> {
        let (flags, op) = (self.flags, pass.op());
        let names = |list: &[String]| list.iter().any(|name| name == pass.definition().name());
        let show = |ir: &Ir, what, text: &str| ir.log(&format!("{}{text}\n", self.header(what, "", pass, ir)));
        if flags.mlir_print_ir_before_all || names(&flags.mlir_print_ir_before) {
            show(ir, "IR Dump Before", &self.text(op, ir));
        }
        if flags.trace_patterns {
            ir.log(&self.header("Patterns of", "", pass, ir));
        }
        let dumps_after = flags.mlir_print_ir_after_all || names(&flags.mlir_print_ir_after);
        let compares = flags.print_ir_diff || dumps_after && flags.mlir_print_ir_after_change;
        let before = compares.then(|| self.text(op, ir));
        let outcome = self.inner.around(pass, ir);
        if !op.is_live(ir) {
            return outcome;
        }
        if outcome.is_err() {
            if dumps_after || flags.mlir_print_ir_after_failure {
                ir.log(&format!("{}{}\n", self.header("IR Dump After", " Failed", pass, ir), self.text(op, ir)));
            }
        } else if dumps_after || compares {
            let after = self.text(op, ir);
            let changed = before.filter(|before| *before != after);
            if dumps_after && (changed.is_some() || !flags.mlir_print_ir_after_change) {
                show(ir, "IR Dump After", &after);
            }
            if let Some(before) = changed.filter(|_| flags.print_ir_diff) {
                show(ir, "IR Diff of", &coloured_diff(&before, &after));
            }
        }
        outcome
    }

    fn needs_whole_ir(&self) -> bool {
        self.flags.mlir_print_ir_module_scope || self.inner.needs_whole_ir()
    }
}

impl Dumps<'_> {
    fn header(&self, what: &str, outcome: &str, pass: &PassRun, ir: &Ir) -> String {
        let (op, name) = (pass.op(), pass.definition().name());
        let symbol = op.symbol_name(ir).map(|name| format!(": @{}", name.as_str(ir))).unwrap_or_default();
        let names_op = self.flags.mlir_print_ir_module_scope || !what.starts_with("IR Dump") && op != ir.root();
        let place = if names_op { format!(" ('{}' operation{symbol})", op.name(ir)) } else { String::new() };
        format!("// -----// {what} {}{outcome} ({name}){place} //----- //\n", upstream::pass_title(name))
    }

    fn text(&self, op: Op, ir: &Ir) -> String {
        let mut options = self.options.clone();
        options.assume_verified = false;
        if op != ir.root() && !self.flags.mlir_print_ir_module_scope {
            return format!("{}\n", op.display_with(ir, &options));
        }
        let mut text = Vec::new();
        ir.print(&options, &mut text).expect("writing to a vector cannot fail");
        format!("{}\n", String::from_utf8_lossy(&text).trim_end())
    }
}

/// The colours are taken out again wherever the log is no terminal.
fn coloured_diff(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after).unified_diff().to_string();
    let paint = |line: &str| match line.as_bytes().first() {
        Some(b'-') => format!("\x1b[31m{line}\x1b[0m\n"),
        Some(b'+') => format!("\x1b[32m{line}\x1b[0m\n"),
        Some(b'@') => format!("\x1b[36m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    };
    diff.lines().map(paint).collect()
}
