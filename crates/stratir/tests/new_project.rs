//! `stratir new`. The template's own code is compiled and tested as the example `template`.

#[path = "../build/origin.rs"]
mod origin;

use std::fs;
use std::path::Path;

use stratir::driver::Driver;
use tempfile::TempDir;

/// The exit status, and what was reported.
fn new(folder: &Path) -> (u8, String) {
    let mut errors = Vec::new();
    let words = [Path::new("stratir"), Path::new("new"), folder];
    let status = Driver::new(stratir::context).execute(words, &mut Vec::new(), &mut errors);
    (status, String::from_utf8(errors).unwrap())
}

#[test]
fn a_project_is_the_template_under_its_own_name() {
    let parent = TempDir::new().unwrap();
    let (project, package) = (parent.path().join("My-lang"), Path::new(env!("CARGO_MANIFEST_DIR")));
    assert_eq!(new(&project), (0, String::new()));
    for folder in ["src", "programs"] {
        for file in fs::read_dir(package.join("template").join(folder)).unwrap().map(Result::unwrap) {
            let made = fs::read_to_string(project.join(folder).join(file.file_name())).unwrap();
            assert_eq!(made, fs::read_to_string(file.path()).unwrap().replace("starter", "my_lang"));
        }
    }
    let manifest = fs::read_to_string(project.join("Cargo.toml")).unwrap();
    let source = origin::remote(package, env!("CARGO_PKG_VERSION")).unwrap_or("path = \"".to_owned());
    assert!(
        manifest.contains("name = \"My-lang\"") && manifest.contains(&format!("stratir = {{ {source}")),
        "{manifest}"
    );
}

#[test]
fn a_bad_name_or_a_taken_folder_is_refused_and_nothing_is_written() {
    let parent = TempDir::new().unwrap();
    for (name, reason) in [
        ("9lives", "start with a letter"),
        ("a\"b", "only ASCII letters"),
        ("fn", "another use"),
        ("stratir", "another use"),
        ("arith", "a dialect of that name"),
        ("absent/fine", "cannot make"),
    ] {
        let (status, report) = new(&parent.path().join(name));
        assert!(status == 1 && report.contains(reason), "{name}: {report}");
    }
    assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
    let taken = parent.path().join("taken");
    fs::create_dir(&taken).unwrap();
    assert!(new(&taken).1.contains("exists already"));
    assert_eq!(fs::read_dir(&taken).unwrap().count(), 0);
}

#[test]
fn the_dependency_matches_where_cargo_got_the_source() {
    let home = TempDir::new().unwrap();
    let write = |name: &str, text: &str| {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    };
    let remote = |folder: &str| origin::remote(&home.path().join(folder), "1.2.3");
    assert_eq!(remote("work/stratir/crates/stratir"), None);

    write("registry/src/index/stratir-1.2.3/Cargo.toml.orig", "");
    assert_eq!(remote("registry/src/index/stratir-1.2.3").unwrap(), "version = \"1.2.3\"");

    for (fetched, rev) in [
        ("abc1234ff\t\thttps://example.org/s\n", "abc1234ff"),
        (
            "000\t\tbranch 'a' of https://example.org/s\nabc1234ff\tnot-for-merge\ttag 'v1' of https://example.org/s",
            "abc1234ff",
        ),
        ("000\t\tbranch 'main' of https://example.org/s\n", "abc1234"),
    ] {
        write("git/db/s-01/FETCH_HEAD", fetched);
        let expected = format!("git = \"https://example.org/s\", rev = \"{rev}\"");
        assert_eq!(remote("git/checkouts/s-01/abc1234/crates/stratir"), Some(expected));
    }
}
