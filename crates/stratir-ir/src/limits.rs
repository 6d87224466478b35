//! The limits that several readers, or several dialects, share.

use crate::{Diagnostic, Result};

/// Constants of wider integers are not folded: one power of them could take hours.
pub const MAX_FOLDED_WIDTH: u32 = 8192;

/// Checks the size that a part of an input has once all that it abbreviates is written out.
///
/// Each of a few dozen aliases can name the one before it twice. That is cheap to read, but whatever prints or walks
/// the last one would never finish.
pub fn check_expansion(expanded_bytes: usize, input_bytes: usize) -> Result<()> {
    if expanded_bytes <= input_bytes.saturating_mul(100).saturating_add(16 << 20) {
        return Ok(());
    }
    Err(Diagnostic::error("written out in full, this is past the limit of 16 MiB plus 100 times the size of the input"))
}
