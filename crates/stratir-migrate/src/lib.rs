//! Rewrites MLIR 13 to 17 text as MLIR 22 text. This is the only crate that knows the old syntax.
//!
//! The text is edited, never parsed into IR and printed, so comments, names and layout stay, and ops of unknown
//! dialects pass through. `tokens` and `outline` find the ops and the scopes of values; `spelling` changes types and
//! attributes wherever they are; `ops` changes the ops.

mod advice;
mod commands;
mod edits;
mod file;
mod ops;
mod outline;
mod passes;
mod renames;
mod spelling;
mod tokens;

use stratir_ir::{Context, Diagnostic, Source};

use self::file::File;
use self::outline::Outline;
use self::renames::renamed_op;
use self::tokens::Tokens;

pub use advice::{explain_pass, explain_syntax, without_pointer_options};

/// The text of `source` as MLIR 22, or an error for each place that cannot be migrated. Current text comes back as
/// it is.
///
/// ```
/// # use stratir_ir::{Context, Source};
/// let context = Context::new();
/// let source = Source::new(&context, "old.mlir", "%x = llvm.load %p : !llvm.ptr<i32> // hot")?;
/// assert_eq!(stratir_migrate::migrate(&context, &source).unwrap(), "%x = llvm.load %p : !llvm.ptr -> i32 // hot");
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
pub fn migrate(context: &Context, source: &Source) -> Result<String, Vec<Diagnostic>> {
    let report = |refusal: Refusal| Diagnostic::error(refusal.reason).at(context, source.location(refusal.offset));
    let tokens = Tokens::new(source.text()).map_err(|refusal| vec![report(refusal)])?;
    let outline = Outline::new(&tokens);
    let attempt = |is_old| {
        let mut file = File::new(&tokens, &outline, is_old);
        spelling::respell(&mut file);
        ops::rewrite(&mut file);
        file
    };
    let mut file = attempt(false);
    if file.is_ambiguous && !file.edits.is_empty() {
        file = attempt(true);
    }
    if !file.refusals.is_empty() {
        file.refusals.sort_by_key(|refusal| refusal.offset);
        return Err(file.refusals.into_iter().map(report).collect());
    }
    Ok(commands::with_todays_run_lines(&file.edits.render(0..source.text().len())))
}

/// Why the text at a byte offset cannot be migrated.
struct Refusal {
    offset: usize,
    reason: String,
}

type Outcome<T = ()> = Result<T, Refusal>;

fn refuse<T>(offset: usize, reason: impl Into<String>) -> Outcome<T> {
    Err(Refusal { offset, reason: reason.into() })
}
