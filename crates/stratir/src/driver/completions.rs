//! `stratir completions`

use std::ffi::OsStr;
use std::path::Path;

use clap::{Arg, ArgAction, Args, Command, CommandFactory, ValueEnum};
use clap_complete::aot::{Bash, Fish, Generator, Zsh};

use super::io::{Output, Streams};
use crate::{Context, Diagnostic, Page, Result, registered_passes};

#[derive(Args)]
pub(super) struct Completions {
    /// The shell that will load the script
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Completions {
    /// `program` is the path that was run: a user's driver has a name of its own.
    pub fn execute(self, program: &OsStr, context: &Context, streams: &mut Streams) -> Result<()> {
        let name = Path::new(program).file_name().unwrap_or(program).to_string_lossy();
        crate::ensure!(is_plain(&name), "cannot complete `{name}`: use only letters, digits and `-_.+` in its name");
        let grammar = super::Command::command()
            .mut_subcommands(|command| command.mut_args(without_optional_value))
            .mut_subcommand("opt", |opt| with_passes(opt, context));
        let script = match self.shell {
            Shell::Bash => {
                // With a `-` in the name, the generator's labels for the subcommands do not match each other.
                let word = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
                generate(Bash, grammar, &word)?
                    .replace(&format!("-o default {word}\n"), &format!("-o default {name}\n"))
            }
            Shell::Zsh => generate(Zsh, grammar, &name)?,
            Shell::Fish => generate(Fish, grammar, &name)?,
        };
        Output::standard().write(streams, |out| out.write_all(script.as_bytes()))
    }
}

fn generate(shell: impl Generator, grammar: Command, name: &str) -> Result<String> {
    let (mut grammar, mut script) = (grammar.bin_name(name), Vec::new());
    grammar.build();
    shell.try_generate(&grammar, &mut script).map_err(|error| Diagnostic::error(error.to_string()))?;
    Ok(String::from_utf8_lossy(&script).into_owned())
}

/// Whether every shell takes this for a mere word. The generators do not quote names.
fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || "-_.+".contains(letter))
}

/// A shell would take the word after such a flag for its value, which can only follow an `=`.
fn without_optional_value(flag: Arg) -> Arg {
    match flag.get_long().zip(flag.get_help()).filter(|_| flag.is_require_equals_set()) {
        Some((long, help)) => {
            Arg::new(flag.get_id()).long(long.to_owned()).help(help.clone()).action(ArgAction::SetTrue)
        }
        None => flag,
    }
}

/// As on the command line, a flag hides a pass of its name.
fn with_passes(opt: Command, context: &Context) -> Command {
    let is_flag = |name| name == "help" || opt.get_arguments().any(|flag| flag.get_long() == Some(name));
    let mut passes: Vec<_> =
        registered_passes(context).filter(|it| is_plain(it.name()) && !is_flag(it.name())).collect();
    passes.sort_by_key(|pass| pass.name());
    passes.dedup_by_key(|pass| pass.name());
    opt.args(passes.into_iter().map(|pass| {
        let summary = Page::new("", pass.doc()).summary();
        Arg::new(format!("pass {}", pass.name())).long(pass.name()).help(summary).action(ArgAction::Count)
    }))
}
