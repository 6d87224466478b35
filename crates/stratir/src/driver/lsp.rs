//! `stratir lsp`

use clap::Args;

use super::io::{Streams, Switch};
use super::{Driver, Failure};
use crate::Diagnostic;

#[derive(Args)]
pub(super) struct Lsp {
    /// Accept ops, types and attributes of unknown dialects
    #[arg(long, switch = false)]
    allow_unregistered_dialect: bool,
    /// Talk over standard input and output. There is no other way, but some editors always ask for it
    #[arg(long = "stdio")]
    _stdio: bool,
}

impl Lsp {
    /// Gives the exit status that the protocol asks for.
    pub fn execute(self, driver: Driver, streams: &mut Streams) -> Result<u8, Failure> {
        let new_context = || {
            let context = (driver.new_context)();
            if self.allow_unregistered_dialect {
                context.set_allows_unregistered_dialects(true);
            }
            context
        };
        let has_shut_down = stratir_lsp::serve(&new_context, &mut std::io::stdin().lock(), streams.out)
            .map_err(|error| Diagnostic::error(format!("cannot talk to the editor: {error}")))?;
        Ok(u8::from(!has_shut_down))
    }
}
