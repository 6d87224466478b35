//! Brings upstream's habits into the form that clap reads: one dash or two, a flag for each pass, and links.

use std::ffi::OsString;
use std::path::Path;

use clap::Command;

use super::upstream;
use crate::{Context, Diagnostic, Page, Result, registered_passes};

/// The names that the binary may be linked as, and the command that each is.
const LINKS: [(&str, &str); 4] =
    [("mlir-opt", "opt"), ("mlir-translate", "translate"), ("mlir-runner", "run"), ("mlir-lsp-server", "lsp")];

/// The words for clap, and the pass flags as pipeline text, in order.
pub(super) fn normalise(
    mut words: Vec<OsString>,
    grammar: &Command,
    context: &Context,
) -> Result<(Vec<OsString>, Vec<String>)> {
    let program = words.first().and_then(|path| Path::new(path).file_stem()?.to_str()).unwrap_or_default();
    if let Some((_, command)) = LINKS.iter().find(|(link, _)| program == *link) {
        words.insert(1, command.into());
    }
    let Some(command) = words.get(1).and_then(|name| grammar.find_subcommand(name)) else {
        return Ok((words, Vec::new()));
    };
    let flags = || command.get_arguments().filter_map(|flag| flag.get_long()).chain(["help"]);
    let pass_names =
        || registered_passes(context).map(|pass| -> &str { pass.name() }).filter(|_| command.get_name() == "opt");
    let takes_next = |flag: &clap::Arg| flag.get_action().takes_values() && !flag.is_require_equals_set();

    let (mut rest, mut passes) = (words.split_off(2).into_iter(), Vec::new());
    while let Some(word) = rest.next() {
        let Some(text) = word.to_str().and_then(|word| word.strip_prefix('-')).filter(|text| !text.is_empty()) else {
            words.push(word);
            continue;
        };
        let bare = text.strip_prefix('-').unwrap_or(text);
        let (name, value) = bare.split_once('=').map_or((bare, None), |(name, value)| (name, Some(value)));
        let by_letter =
            command.get_arguments().find(|flag| flag.get_short().is_some_and(|letter| text.starts_with(letter)));
        if text == "-" {
            words.extend([word].into_iter().chain(rest.by_ref()));
        } else if flags().any(|flag| flag == name) {
            let has_value = value.is_none()
                && command.get_arguments().any(|flag| flag.get_long() == Some(name) && takes_next(flag));
            words.push(format!("--{bare}").into());
            words.extend(has_value.then(|| rest.next()).flatten());
        } else if pass_names().any(|pass| pass == name) {
            passes.push(format!("{name}{{{}}}", value.unwrap_or_default()));
        } else if matches!(text, "-O0" | "-O1" | "-O2" | "-O3") {
            words.push(text.into());
        } else if text == "h" || by_letter.is_some() && name.len() <= 2 {
            let has_value = text.len() == 1 && by_letter.is_some_and(takes_next);
            words.push(word);
            words.extend(has_value.then(|| rest.next()).flatten());
        } else {
            let what = if command.get_name() == "opt" { "flag or pass" } else { "flag" };
            let known: Vec<_> = flags().chain(pass_names()).map(|known| format!("--{known}")).collect();
            let error = Diagnostic::error(format!("unknown {what} `--{name}`"))
                .suggest(&format!("--{name}"), known.iter().map(String::as_str));
            let error = error.help(format!("`stratir {} --help` lists them all", command.get_name()));
            let error = upstream::explain(context, error);
            return Err(if command.get_name() == "opt" {
                stratir_migrate::explain_pass(context, error)
            } else {
                error
            });
        }
    }
    Ok((words, passes))
}

/// Adds the list of passes to the help of `opt`, if help is being asked for.
pub(super) fn describe_passes(command: Command, words: &[OsString], context: &Context) -> Command {
    if command.get_name() != "opt" || !words.iter().any(|word| word == "--help" || word == "-h" || word == "help") {
        return command;
    }
    let summary = |doc| Page::new("", doc).summary();
    let mut passes: Vec<_> = registered_passes(context).collect();
    passes.sort_by_key(|pass| pass.name());
    let mut text = "Passes, with their options at the default (options go in one word: --pass='a=1 b=2'):\n".to_owned();
    for pass in passes {
        text += &format!("  --{}\n          {}\n", pass.name(), summary(pass.doc()));
        for option in pass.options() {
            let (mut defaults, name) = ((pass.new)(), option.name());
            let value = (option.value)(&mut *defaults);
            let (default, choices) = (value.text(), value.set("?").err().filter(|wanted| wanted.starts_with("one of")));
            let choices = choices.map(|choices| format!(" It is {choices}.")).unwrap_or_default();
            text += &format!("            {name}={default}: {}{choices}\n", summary(option.doc()));
        }
    }
    command.after_help(text)
}
