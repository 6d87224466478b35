//! `stratir completions`, for a driver with a name and a pass of its own.

use std::process::Command;

use stratir::driver::Driver;
use stratir::prelude::*;

/// Doesn't change [anything]: not even `$x`.
#[pass("mine-idle")]
struct Idle;

impl Pass for Idle {
    fn run(&self, _: Op, _: &mut Ir) -> Result<()> {
        Ok(())
    }
}

/// Holds the pass.
#[dialect("mine", passes(Idle))]
struct Mine;

/// The exit status, and all that was written.
fn completions(program: &str, shell: &str) -> (u8, String) {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let driver = Driver::new(|| stratir::context().with::<Mine>());
    let status = driver.execute([program, "completions", shell], &mut out, &mut errors);
    (status, String::from_utf8([out, errors].concat()).unwrap())
}

#[test]
fn bash_completes_commands_flags_values_and_passes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("script"), completions("bin/my-lang", "bash").1).unwrap();
    // What bash does at a tab, with the function that the script has registered for the name.
    let tab = r#"source ./script; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        $(complete -p "$1" | sed 's/.*-F //; s/ .*//') "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
    for (line, expected) in [
        ("my-lang tra", "translate"),
        ("my-lang opt --cse --mine", "--mine-idle"),
        ("my-lang opt --symbol-d", "--symbol-dce"),
        ("my-lang opt --verify-e", "--verify-each"),
        ("my-lang run --backend cr", "cranelift"),
        ("my-lang run --mine", ""),
    ] {
        let mut bash = Command::new("bash");
        let done = bash.args(["-c", tab, "bash"]).args(line.split(' ')).current_dir(&folder).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).trim(), expected, "{line}");
    }
}

#[test]
fn zsh_and_fish_get_each_pass_with_its_summary_as_text() {
    for (shell, parts) in [
        ("zsh", ["#compdef my-lang\n", r"'*--mine-idle[Doesn'\''t change \[anything\]\: not even"]),
        ("fish", ["complete -c my-lang ", r"-l mine-idle -d 'Doesn\'t change [anything]: not even"]),
    ] {
        let (status, script) = completions("bin/my-lang", shell);
        assert!(status == 0 && parts.iter().all(|part| script.contains(part)), "{script}");
    }
}

#[test]
fn an_unknown_shell_or_a_name_that_is_no_word_is_refused() {
    let (status, report) = completions("stratir", "csh");
    assert!(status == 2 && report.contains("bash, zsh, fish"), "{report}");
    let (status, report) = completions("my lang", "bash");
    assert!(status == 1 && report.contains("cannot complete `my lang`"), "{report}");
}
