//! The flags of `stratir opt` that describe the tool, or check its own output.

use std::io::{self, Write};

use clap::Args;

use super::io::Switch;
use crate::text::PrintOptions;
use crate::{Context, Diagnostic, Ir, Location, Page, Result, Source, registered_passes};

#[derive(Args)]
pub(super) struct Listings {
    /// Print the names of the dialects, and read no input
    #[arg(long, switch = false)]
    show_dialects: bool,
    /// Print the passes, and read no input
    #[arg(long, switch = false)]
    list_passes: bool,
}

impl Listings {
    pub fn are_wanted(&self) -> bool {
        self.show_dialects || self.list_passes
    }

    pub fn write(&self, context: &Context, out: &mut dyn Write) -> io::Result<()> {
        if self.show_dialects {
            let mut names: Vec<_> = context.dialects().map(|dialect| dialect.name()).collect();
            names.sort_unstable();
            writeln!(out, "Available Dialects: {}", names.join(","))?;
        }
        if self.list_passes {
            let mut passes: Vec<_> = registered_passes(context).collect();
            passes.sort_by_key(|pass| pass.name());
            for pass in passes {
                writeln!(out, "  --{:<48} -   {}", pass.name(), Page::new("", pass.doc()).summary())?;
            }
        }
        Ok(())
    }
}

/// Checks that the custom form, the generic form and bytecode all read back as the same IR, which the generic form shows in full.
pub(super) fn verify_roundtrip(ir: &Ir) -> Result<()> {
    let context: &Context = ir;
    let print = |ir: &Ir, generic| {
        let (mut options, mut text) = (PrintOptions::default(), Vec::new());
        options.generic = generic;
        options.assume_verified = true;
        ir.print(&options, &mut text).map(|()| text).map_err(|error| Diagnostic::error(error.to_string()))
    };
    let original = print(ir, true)?;
    for (form, text) in [("custom", print(ir, false)?), ("generic", original.clone())] {
        let source = Source::new(context, &format!("<{form} form>"), text)?;
        let again = Ir::parse_unverified(context, &source, 0..source.text().len())
            .and_then(|ir| ir.verify().map(|()| ir))
            .map_err(|error| error.note(Location::UNKNOWN, "`--verify-roundtrip` printed this from the input"))?;
        if print(&again, true)? != original {
            return Err(Diagnostic::error(format!("the {form} form of the input reads back as different IR")));
        }
    }
    let again = crate::bytecode::read(context, "<bytecode>", &crate::bytecode::write(ir))?;
    crate::ensure!(print(&again, true)? == original, "the bytecode of the input reads back as different IR");
    Ok(())
}
