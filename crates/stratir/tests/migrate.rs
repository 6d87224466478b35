//! `stratir migrate`. Each `migrate/NAME.old` must become `migrate/NAME.new`; `BLESS=1` writes those.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use stratir::driver::Driver;
use stratir::{Context, Source};

const OLD: &str = "func @f(%p: !llvm.ptr<i8>) {\n  %q = llvm.bitcast %p : !llvm.ptr<i8> to !llvm.ptr<i1>\n  %x = llvm.load %q : !llvm.ptr<i1> // é\n  return\n}\n";
const NEW: &str = "func.func @f(%p: !llvm.ptr) {\n  %x = llvm.load %p : !llvm.ptr -> i1 // é\n  return\n}\n";

fn migrate(text: &str) -> Result<String, String> {
    let context = Context::new();
    let source = Source::new(&context, "old.mlir", text).unwrap();
    stratir::migrate::migrate(&context, &source).map_err(|errors| errors.iter().map(ToString::to_string).collect())
}

/// The exit status, and the output followed by the errors.
fn stratir(words: &[&str], files: &[&Path]) -> (u8, String) {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let words = ["stratir"].iter().chain(words).map(Path::new).chain(files.iter().copied());
    let status = Driver::new(stratir::context).execute(words, &mut out, &mut errors);
    (status, String::from_utf8([out, errors].concat()).unwrap())
}

fn samples() -> Vec<(PathBuf, String)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/migrate")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "old"));
    paths.sort();
    paths.iter().map(|path| (path.with_extension("new"), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn old_files_take_todays_spelling_once() {
    for (expected, old) in samples() {
        let new = migrate(&old).unwrap();
        if std::env::var_os("BLESS").is_some() {
            fs::write(&expected, &new).unwrap();
        }
        assert_eq!(new, fs::read_to_string(&expected).unwrap(), "{}", expected.display());
        assert_eq!(migrate(&new).unwrap(), new);
        for newline in ["\r\n", "\r"] {
            assert_eq!(migrate(&old.replace('\n', newline)).unwrap(), new.replace('\n', newline));
        }
    }
}

#[test]
fn current_text_stays() {
    for text in [
        "%q = llvm.bitcast %p : !llvm.ptr<3> to !llvm.ptr<3>",
        "emitc.func @f() { return }",
        "\"memref.atomic_rmw\"(%a, %m) <{kind = 3 : i64}> : (f32, memref<f32>) -> f32",
        "#set = affine_set<(d) : (d <= 4, d >= 0)>",
        "\"my.op\"() {text = \"func !llvm.ptr<i8>\"} : () -> ()",
    ] {
        assert_eq!(migrate(text).unwrap(), text);
    }
}

#[test]
fn pieces_of_a_split_file_are_apart() {
    let call = "llvm.func @g() { llvm.call @f() : () -> () }";
    let new = migrate(&format!("llvm.func @f(...)\n{call}\n// -----\nllvm.func @f()\n{call}")).unwrap();
    assert_eq!(new.matches("vararg(!llvm.func<void (...)>)").count(), 1);
    assert!(new.ends_with(call));
}

#[test]
fn casts_that_feed_each_other_leave_one() {
    let cast = |to, from| format!("%{to} = llvm.bitcast %{from} : !llvm.ptr<i8> to !llvm.ptr<i8>\n");
    assert_eq!(
        migrate(&(cast("a", "b") + &cast("b", "a"))).unwrap(),
        "%a = llvm.bitcast %a : !llvm.ptr to !llvm.ptr\n"
    );
}

#[test]
fn what_cannot_be_migrated_is_an_error_at_its_place() {
    for (text, place, reason) in [
        ("%x = llvm.load %p : !llvm.ptr", "1:6", "is not a typed pointer"),
        (
            "llvm.getelementptr %p[0, %i] : (!llvm.ptr<struct<(i8)>>, i32) -> !llvm.ptr<i8>",
            "1:26",
            "must be a constant",
        ),
        ("llvm.func @f(!llvm.ptr {llvm.byval})", "1:25", "needs a type"),
        ("llvm.load %p {access_groups = [@m::@g]} : !llvm.ptr<i8>", "1:32", "has no `@g`"),
        ("tensor.expand_shape %t [[0, 1]] : tensor<?xf32> into tensor<?x?xf32>", "1:1", "`output_shape`"),
        ("\n%r = linalg.range %a : %b : %c : !linalg.range", "2:6", "it is gone"),
        ("func @f() {", "1:11", "never closed"),
    ] {
        let error = migrate(text).unwrap_err();
        assert!(error.contains(&format!("old.mlir:{place}")) && error.contains(reason), "{error}");
    }
}

#[test]
fn a_file_is_replaced_only_when_all_of_it_has_succeeded() {
    let folder = tempfile::tempdir().unwrap();
    let (good, bad) = (folder.path().join("good.mlir"), folder.path().join("bad.mlir"));
    let (marked, broken) = (format!("\u{FEFF}{OLD}"), format!("{OLD}linalg.tiled_loop"));
    fs::write(&good, &marked).unwrap();
    fs::write(&bad, &broken).unwrap();

    let (status, said) = stratir(&["migrate", "--check"], &[&good]);
    assert!(status == 1 && said.contains("good.mlir:1:5"), "{said}");
    assert_eq!(fs::read_to_string(&good).unwrap(), marked);

    let (status, said) = stratir(&["migrate", "--in-place"], &[&bad, &good]);
    assert!(status == 1 && said.contains("bad.mlir:6:1"), "{said}");
    assert_eq!(fs::read_to_string(&bad).unwrap(), broken);
    assert_eq!(fs::read_to_string(&good).unwrap(), format!("\u{FEFF}{NEW}"));

    assert_eq!(stratir(&["migrate", "--check"], &[&good]), (0, String::new()));
    assert_eq!(stratir(&["opt"], &[&good]).0, 0);
    assert_eq!(stratir(&["migrate"], &[&good, &good]), (0, format!("\u{FEFF}{NEW}\n// -----\n\n{NEW}")));
    assert_eq!(stratir(&["migrate", "--in-place"], &[]).0, 2);
}

#[test]
fn depth_needs_no_stack() {
    let nest = |open: &str, close: &str| open.repeat(20_000) + "i8" + &close.repeat(20_000);
    assert_eq!(migrate(&format!("!t = {}", nest("!llvm.ptr<", ">"))).unwrap(), "!t = !llvm.ptr");
    let regions = nest("module { ", "}");
    assert_eq!(migrate(&regions).unwrap(), regions);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: prop::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

    /// Words are dropped without their brackets, since unbalanced text is refused before any op is looked at.
    #[test]
    fn damaged_text_never_panics_nor_loses_a_comment(
        sample in prop::sample::select(samples()),
        dropped in prop::collection::vec(any::<prop::sample::Index>(), 0..12),
        commented in prop::collection::vec(any::<prop::sample::Index>(), 8),
    ) {
        let mut words: Vec<_> = sample.1.split_inclusive([' ', '(', '<', '[']).map(str::to_owned).collect();
        for index in dropped {
            index.get_mut(&mut words).retain(|letter| "()[]{}<>\n\"".contains(letter));
        }
        for index in commented {
            index.get_mut(&mut words).push_str(" // kept\n");
        }
        if let Ok(new) = migrate(&words.concat()) {
            prop_assert_eq!(new.matches("// kept").count(), 8);
        }
    }
}
