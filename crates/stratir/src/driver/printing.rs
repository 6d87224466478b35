//! The flags that say how MLIR text is written.

use clap::Args;

use super::io::Switch;
use crate::text::PrintOptions;

#[derive(Args)]
#[command(next_help_heading = "Printing MLIR")]
pub(super) struct Printing {
    /// Print every op in the generic form
    #[arg(long, switch = false)]
    mlir_print_op_generic: bool,
    /// Print the location of every op
    #[arg(long, switch = false)]
    mlir_print_debuginfo: bool,
    /// Print attributes and types in place, with no aliases
    #[arg(long, switch = false)]
    mlir_print_local_scope: bool,
    /// Leave out the elements of constants that have more than this many
    #[arg(long, value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<usize>,
    /// Leave out resources whose text is longer than this
    #[arg(long, value_name = "N")]
    mlir_elide_resource_strings_if_larger: Option<usize>,
    /// Print constants of more elements than this in hexadecimal; -1 for none
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
}

impl Printing {
    /// For IR that has been verified.
    pub fn options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.locations = self.mlir_print_debuginfo;
        options.local_scope = self.mlir_print_local_scope;
        options.elide_elements_above = self.mlir_elide_elementsattrs_if_larger;
        options.elide_resources_above = self.mlir_elide_resource_strings_if_larger;
        options.hex_elements_above =
            self.mlir_print_elementsattrs_with_hex_if_larger.map(|most| most.try_into().unwrap_or(usize::MAX));
        options.assume_verified = true;
        options
    }
}
