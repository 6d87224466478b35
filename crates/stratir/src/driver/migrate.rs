//! `stratir migrate`: brings old text up to date.

use std::path::{Path, PathBuf};

use clap::Args;

use super::io::{Output, Streams, read_file};
use super::{Driver, Failure};
use crate::{Context, Diagnostic, Source};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

#[derive(Args)]
pub(super) struct Migrate {
    /// The files to read; `-` is standard input. Several results are written with `// -----` between them
    #[arg(default_value = "-")]
    files: Vec<PathBuf>,
    /// Replace each file that changes, once all of it has been migrated
    #[arg(long, conflicts_with_all = ["check", "path"])]
    in_place: bool,
    /// Write nothing, and fail if a file would change
    #[arg(long, conflicts_with = "path")]
    check: bool,
    #[command(flatten)]
    output: Output,
}

impl Migrate {
    pub fn execute(self, driver: Driver, streams: &mut Streams) -> Result<(), Failure> {
        if self.in_place && self.files.iter().any(|file| file == Path::new("-")) {
            return Err(Failure::Usage(Diagnostic::error("`--in-place` needs files, not standard input")));
        }
        let (mut results, mut errors) = (String::new(), Vec::new());
        for file in &self.files {
            if let Err(failures) = self.migrate(&(driver.new_context)(), file, &mut results, streams) {
                errors.extend(failures);
            }
        }
        if !errors.is_empty() {
            return Err(Failure::Input(errors));
        }
        Ok(self.output.write(streams, |out| out.write_all(results.as_bytes()))?)
    }

    fn migrate(
        &self,
        context: &Context,
        file: &Path,
        results: &mut String,
        streams: &mut Streams,
    ) -> Result<(), Vec<Diagnostic>> {
        let (name, bytes) = read_file(file).map_err(|error| vec![error])?;
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        let source = Source::new(context, &name, bytes).map_err(|error| vec![error])?;
        let text = stratir_migrate::migrate(context, &source)?;
        if !(self.check || self.in_place) {
            let separator = if results.ends_with('\n') { "\n// -----\n\n" } else { "\n\n// -----\n\n" };
            results.extend([if results.is_empty() { mark } else { separator }, &text]);
        } else if text != source.text() && self.check {
            let same = text.bytes().zip(source.text().bytes()).take_while(|(new, old)| new == old).count();
            let place = source.location(source.text().floor_char_boundary(same));
            let error = Diagnostic::error(format!("`{name}` needs migrating; the first change is here"));
            return Err(vec![error.at(context, place).help(format!("run `stratir migrate --in-place {name}`"))]);
        } else if text != source.text() {
            Output::file(file).write(streams, |out| write!(out, "{mark}{text}")).map_err(|error| vec![error])?;
        }
        Ok(())
    }
}
