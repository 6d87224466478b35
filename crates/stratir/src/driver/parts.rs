//! The flags for test files: many inputs in one file, and errors that are meant to happen.

use std::io::{self, Write};
use std::ops::Range;

use clap::{Args, ValueEnum};

use super::Failure;
use super::expectations::check_expectations;
use super::io::{Output, Streams};
use crate::{Context, Result, Source};

pub(super) const MARKER: &str = "// -----";

#[derive(Args)]
#[command(next_help_heading = "Test files")]
pub(super) struct Parts {
    /// Treat the parts between `// -----` lines, or lines with this marker, as files of their own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = MARKER)]
    split_input_file: Option<String>,
    /// The line to write between the results of parts
    #[arg(long, value_name = "MARKER", requires = "split_input_file")]
    output_split_marker: Option<String>,
    /// Succeed only if the errors are those that `expected-error {{text}}` comments announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    verify_diagnostics: Option<Checked>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Checked {
    /// An error that is not announced is a failure too
    All,
    /// Errors that are not announced are passed over
    OnlyExpected,
}

impl Parts {
    /// Makes a result from each part, and writes them with markers between. A file is only written if all went well.
    pub fn process<T>(
        &self,
        (context, source): (&Context, &Source),
        (output, streams): (&Output, &mut Streams),
        usual_marker: &str,
        mut make: impl FnMut(Range<usize>) -> Result<T>,
        write: impl Fn(&T, &mut dyn Write) -> io::Result<()>,
    ) -> Result<Vec<Option<T>>, Failure> {
        let (mut results, mut errors) = (Vec::new(), Vec::new());
        for part in self.ranges(source.text()) {
            let (result, error) = make(part.clone()).map_or_else(|error| (None, Some(error)), |it| (Some(it), None));
            match self.verify_diagnostics {
                Some(checked) => {
                    errors.extend(check_expectations(context, source, part, error, checked == Checked::All));
                }
                None => errors.extend(error),
            }
            results.push(result);
        }
        if errors.is_empty() || output.is_standard() {
            let marker = self.output_split_marker.as_deref().unwrap_or(usual_marker);
            output.write(streams, |out| {
                results.iter().enumerate().try_for_each(|(index, result)| {
                    if index > 0 && !marker.is_empty() {
                        writeln!(out, "{marker}")?;
                    }
                    result.iter().try_for_each(|result| write(result, out))
                })
            })?;
        }
        if errors.is_empty() { Ok(results) } else { Err(Failure::Input(errors)) }
    }

    /// The ranges between the lines that hold just the marker.
    fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
        if let Some(marker) = self.split_input_file.as_deref().filter(|marker| !marker.is_empty()) {
            for line in text.split_inclusive(['\n', '\r']) {
                if line.trim() == marker {
                    parts.push(std::mem::replace(&mut start, end + line.len())..end);
                }
                end += line.len();
            }
        }
        parts.push(start..text.len());
        parts
    }
}
