//! Passes that change nothing, and write to the context's log.

use std::collections::BTreeMap;

use crate::prelude::*;

/// Prints how many ops there are of each kind.
#[pass("print-op-stats")]
#[non_exhaustive]
pub struct PrintOpStats {
    /// Whether to print a JSON object and not a table.
    pub json: bool,
}

impl Pass for PrintOpStats {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let (ir, mut counts) = (&*ir, BTreeMap::<&str, usize>::new());
        op.walk(ir, |op| *counts.entry(op.name(ir)).or_default() += 1);
        ir.log(&if self.json { json(&counts) } else { table(&counts) });
        Ok(())
    }
}

fn json(counts: &BTreeMap<&str, usize>) -> String {
    let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04X}", c as u32) } else { c.into() };
    let row = |(name, count): (&&str, _)| format!("  \"{}\" : {count}", name.chars().map(escape).collect::<String>());
    format!("{{\n{}\n}}\n", counts.iter().map(row).collect::<Vec<_>>().join(",\n"))
}

/// The names are lined up at their first dot.
fn table(counts: &BTreeMap<&str, usize>) -> String {
    let halves = || counts.keys().map(|name| name.split_at(name.find('.').map_or(0, |dot| dot + 1)));
    let left = halves().map(|half| half.0.len().max(1)).max().unwrap_or(0) + 2;
    let right = halves().map(|half| half.1.len()).max().unwrap_or(0);
    let mut text = "Operations encountered:\n-----------------------\n".to_owned();
    for ((dialect, name), count) in halves().zip(counts.values()) {
        let (before, after) = (" ".repeat(left - dialect.len()), " ".repeat(right - name.len()));
        text += &format!("{before}{dialect}{name}{after} , {count}\n");
    }
    text
}

/// Prints the IR as it is at this point of a pipeline.
#[pass("print-ir")]
#[non_exhaustive]
pub struct PrintIr {
    /// Words for the line above the IR.
    pub label: String,
}

impl Pass for PrintIr {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let (gap, text) = (if self.label.is_empty() { "" } else { " " }, op.display(ir));
        ir.log(&format!("// -----// IR Dump{gap}{} //----- //\n{text}\n", self.label));
        Ok(())
    }
}
