//! `stratir new`
//!
//! The files come from `template/`, which is also this package's example `template`, so that its tests run with ours.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;

use super::Failure;
use super::io::{Output, Streams};
use crate::{Context, Diagnostic, registered_passes};

/// What the template calls its dialect.
const PLACEHOLDER: &str = "starter";

/// Cargo leaves any folder with a `Cargo.toml` out of a package, so the template's has another name.
const FILES: [(&str, &str); 9] = [
    ("Cargo.toml", include_str!("../../template/Cargo.toml.in")),
    (".gitignore", "/target\n"),
    ("rustfmt.toml", "max_width = 120\nuse_small_heuristics = \"Max\"\n"),
    ("README.md", include_str!("../../template/README.md")),
    ("programs/hello.mlir", include_str!("../../template/programs/hello.mlir")),
    ("src/main.rs", include_str!("../../template/src/main.rs")),
    ("src/dialect.rs", include_str!("../../template/src/dialect.rs")),
    ("src/lowering.rs", include_str!("../../template/src/lowering.rs")),
    ("src/tests.rs", include_str!("../../template/src/tests.rs")),
];

/// The project starts from the versions that Stratir was tested with. Cargo drops those that it does not need.
const LOCK: &str = include_str!(concat!(env!("OUT_DIR"), "/Cargo.lock"));

/// What Cargo or Rust has another use for: folders beside the binary, crates, and keywords.
const RESERVED: &str = "build deps examples incremental stratir alloc core proc_macro std test abstract as async await \
    become box break const continue crate do dyn else enum extern false final fn for gen if impl in let loop macro \
    match mod move mut override priv pub ref return self static struct super trait true try type typeof unsafe unsized \
    use virtual where while yield";

const LONGEST_NAME: usize = 64;

#[derive(Args)]
pub(super) struct New {
    /// The folder to make; its name is that of the package and of the dialect
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

impl New {
    pub fn execute(self, context: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let package = self.folder.file_name().unwrap_or(self.folder.as_os_str()).to_string_lossy();
        let dialect = package.to_ascii_lowercase().replace('-', "_");
        check_name(context, &dialect)
            .map_err(|reason| Diagnostic::error(format!("`{package}` cannot name a project: {reason}")))?;

        let folder = self.folder.display();
        let failure = |error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => Diagnostic::error(format!("`{folder}` exists already")),
            _ => Diagnostic::error(format!("cannot make `{folder}`: {error}")),
        };
        let _hold = stratir_exec::runner::interrupts::hold();
        fs::create_dir(&self.folder).map_err(failure)?;
        let source = source(streams);
        let fill = |text: &str| {
            (text.replace(PLACEHOLDER, &dialect).replace("{package}", &package))
                .replace("{rust-version}", env!("CARGO_PKG_RUST_VERSION"))
                .replace("{source}", &source)
        };
        let files = FILES.iter().map(|&(name, text)| (name, fill(text))).chain([("Cargo.lock", LOCK.to_owned())]);
        let written = files.map(|(name, text)| (self.folder.join(name), text)).try_for_each(|(path, text)| {
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text))
        });
        written.inspect_err(|_| _ = fs::remove_dir_all(&self.folder)).map_err(failure)?;
        let advice = "cargo test\n  cargo run -- run programs/hello.mlir";
        Ok(Output::standard()
            .write(streams, |out| writeln!(out, "Made `{folder}`. In that folder, try:\n  {advice}"))?)
    }
}

fn check_name(context: &Context, dialect: &str) -> Result<(), String> {
    let is_plain = dialect.starts_with(|first: char| first.is_ascii_lowercase())
        && dialect.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let pass = format!("lower-{dialect}");
    if !is_plain {
        Err("start with a letter, and use only ASCII letters, digits, `-` and `_`".to_owned())
    } else if dialect.len() > LONGEST_NAME {
        Err(format!("it has more than {LONGEST_NAME} characters"))
    } else if RESERVED.split(' ').any(|word| word == dialect) {
        Err("Rust or Cargo has another use for that name".to_owned())
    } else if context.dialects().any(|known| known.name() == dialect) {
        Err("there is a dialect of that name already".to_owned())
    } else if registered_passes(context).any(|known| known.name() == pass) {
        Err(format!("there is a pass `{pass}` already"))
    } else {
        Ok(())
    }
}

/// The TOML keys of a dependency on the source that this was built from.
fn source(streams: &mut Streams) -> String {
    let checkout = env!("CARGO_MANIFEST_DIR");
    match option_env!("STRATIR_REMOTE_SOURCE") {
        Some(source) => source.to_owned(),
        None if Path::new(checkout).join("Cargo.toml").is_file() => format!("path = {}", quote(checkout)),
        None => {
            let message = format!("the source in `{checkout}` is gone, so the project takes Stratir from crates.io");
            streams.report(&Diagnostic::warning(message));
            format!("version = {}", quote(env!("CARGO_PKG_VERSION")))
        }
    }
}

/// As a TOML string.
fn quote(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_text_in_the_manifest() {
        assert_eq!(super::quote("a \"é\"\\\n"), r#""a \"é\"\\\u000A""#);
    }
}
