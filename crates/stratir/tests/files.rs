//! Runs every `.mlir` and `.ll` file under `tests/files`.
//!
//! A line `// RUN: opt --canonicalize` gives a `stratir` command, to which the file's path is added; a file may
//! have several. Each must succeed, and what they print, one after the other, must be the text of the `.out` file
//! beside it. `BLESS=1 cargo test -p stratir --test files` writes those files; read the diff before you keep it.
//!
//! | line | does |
//! | --- | --- |
//! | `// RUN: opt --split-input-file --verify-diagnostics` | checks errors marked `// expected-error @below {{text}}` |
//! | `// RUN: run` | runs the program on each back end that is there, and both must print the same |
//! | `// RUN: run --backend=llvm` | passes without running if there is no LLVM |
//! | `// KEEPS: --pass` | what `opt --pass` makes of the program prints the same as the program |
//! | `// FAIL: …` | as `RUN`, but the command must exit with 1, and its errors are the output |
//! | `// ROUND-TRIP` | the file, without its comments, is what `opt` prints, also by way of the generic form |
//!
//! In a `.ll` file it is `; RUN:`. A file whose commands print nothing, or that only checks errors or round trips, has no `.out` file.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use stratir::driver::Driver;

const ROOT: &str = "tests/files";

fn main() {
    let trials = files(Path::new(ROOT))
        .into_iter()
        .map(|path| Trial::test(path.strip_prefix(ROOT).unwrap().display().to_string(), move || check(&path)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| if path.is_dir() { files(&path) } else { vec![path] };
    paths
        .into_iter()
        .flat_map(expand)
        .filter(|path| path.extension().is_some_and(|kind| kind == "mlir" || kind == "ll"))
        .collect()
}

/// The exit status, the output and the errors. Programs print through libc, so `run` needs a process of its own.
fn stratir(words: &[&str], path: &Path) -> (i32, String, String) {
    let words = [words, &[path.to_str().unwrap()]].concat();
    let (status, out, errors) = if words[0] == "run" {
        let done = Command::new(env!("CARGO_BIN_EXE_stratir")).args(words).output().unwrap();
        (done.status.code().unwrap_or(-1), done.stdout, done.stderr)
    } else {
        let (mut out, mut errors) = (Vec::new(), Vec::new());
        (
            Driver::new(stratir::context).execute([&["stratir"], &*words].concat(), &mut out, &mut errors).into(),
            out,
            errors,
        )
    };
    (status, String::from_utf8(out).unwrap(), String::from_utf8(errors).unwrap())
}

fn succeed(words: &[&str], path: &Path) -> Result<String, Failed> {
    match stratir(words, path) {
        (0, out, _) => Ok(out),
        (status, _, errors) => Err(format!("`{}` exited with {status}:\n{errors}", words.join(" ")).into()),
    }
}

fn same(expected: &str, actual: &str, what: &str) -> Result<(), Failed> {
    let (mut expected, mut actual) = (expected.trim_end().lines(), actual.trim_end().lines());
    (1..)
        .map(|number| (number, expected.next(), actual.next()))
        .take_while(|line| line.1.or(line.2).is_some())
        .try_for_each(|(number, expected, actual)| match expected == actual {
            true => Ok(()),
            false => Err(format!(
                "{what} differs at line {number}:\n- {}\n+ {}",
                expected.unwrap_or(""),
                actual.unwrap_or("")
            )
            .into()),
        })
}

fn round_trip(text: &str, path: &Path) -> Result<(), Failed> {
    let code = |text: &str| {
        text.lines()
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let opt = ["opt", "--allow-unregistered-dialect"];
    same(&code(text), &code(&succeed(&opt, path)?), "the custom form")?;
    let generic = tempfile::NamedTempFile::new()?;
    std::fs::write(&generic, succeed(&[&opt[..], &["--mlir-print-op-generic"]].concat(), path)?)?;
    same(&code(text), &code(&succeed(&opt, generic.path())?), "the generic form, read back,")
}

fn keeps_results(passes: &[&str], path: &Path) -> Result<(), Failed> {
    let changed = tempfile::NamedTempFile::with_suffix(".mlir")?;
    std::fs::write(&changed, succeed(&[&["opt"], passes].concat(), path)?)?;
    same(&succeed(&["run"], path)?, &run(&["run"], changed.path())?, &format!("the output after {passes:?}"))
}

fn run(words: &[&str], path: &Path) -> Result<String, Failed> {
    let printed = succeed(words, path)?;
    if words[0] == "run" && !words.iter().any(|word| word.starts_with("--backend")) {
        match stratir(&[words, &["--backend=llvm"]].concat(), path) {
            (0, on_llvm, _) => same(&printed, &on_llvm, "the output on LLVM")?,
            (_, _, errors) if errors.contains("STRATIR_LLVM") => {
                eprintln!("no LLVM library: {} ran on Cranelift only", path.display())
            }
            (status, _, errors) => return Err(format!("on LLVM it exited with {status}:\n{errors}").into()),
        }
    }
    Ok(if words.contains(&"--verify-diagnostics") { String::new() } else { printed })
}

/// Splits at spaces, except inside single quotes.
fn words(command: &str) -> Vec<String> {
    let mut quoted = false;
    let is_gap = |c| {
        quoted ^= c == '\'';
        c == ' ' && !quoted
    };
    command.split(is_gap).filter(|word| !word.is_empty()).map(|word| word.replace('\'', "")).collect()
}

fn check(path: &Path) -> Result<(), Failed> {
    let (text, mut output, mut checks) = (std::fs::read_to_string(path)?, String::new(), 0);
    for line in text.lines() {
        let (kind, command) = line.split_once(':').unwrap_or((line, ""));
        let owned = words(command);
        let words: Vec<_> = owned.iter().map(String::as_str).collect();
        match kind {
            "// ROUND-TRIP" => round_trip(&text, path)?,
            "// KEEPS" => keeps_results(&words, path)?,
            "// RUN" if words.contains(&"--backend=llvm") => match stratir(&words, path) {
                (0, printed, _) => output += &printed,
                (_, _, errors) if errors.contains("STRATIR_LLVM") => {
                    eprintln!("no LLVM library: {} did not run", path.display());
                    return Ok(());
                }
                (status, _, errors) => return Err(format!("`{command}` exited with {status}:\n{errors}").into()),
            },
            "// RUN" | "; RUN" => output += &run(&words, path)?,
            "// FAIL" => match stratir(&words, path) {
                (1, _, errors) => output += &errors,
                (status, _, errors) => return Err(format!("`{command}` exited with {status}, not 1:\n{errors}").into()),
            },
            _ => continue,
        }
        checks += 1;
    }
    let expected = path.with_extension("out");
    if checks == 0 {
        return Err("the file has no RUN, FAIL or ROUND-TRIP line".into());
    } else if std::env::var_os("BLESS").is_some() && !output.is_empty() {
        std::fs::write(&expected, &output)?;
    }
    same(&std::fs::read_to_string(expected).unwrap_or_default(), &output, "the output")
}
