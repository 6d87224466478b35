//! What the commands say about the syntax and the passes of MLIR 13 to 17.

use stratir::driver::Driver;

/// The exit status and the errors of a command on a file that holds `text`, in which the file is called `old.mlir`.
fn attempt(words: &[&str], text: &str) -> (u8, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.mlir");
    std::fs::write(&path, text).unwrap();
    let (words, mut errors) = ([&["stratir"], words, &[path.to_str().unwrap()]].concat(), Vec::new());
    let status = Driver::new(stratir::context).execute(words, &mut Vec::new(), &mut errors);
    (status, String::from_utf8(errors).unwrap().replace(path.to_str().unwrap(), "old.mlir"))
}

#[test]
fn old_text_is_answered_with_todays_spelling() {
    for (text, place, today) in [
        ("llvm.func @f(!llvm.ptr<i32>)", "1:24", "write `!llvm.ptr`"),
        ("// é\r\nllvm.func @f(!llvm.struct<(ptr<array<2 x f32>, 5>)>)", "2:32", "write `!llvm.ptr<5>`"),
        ("llvm.func @f(!llvm.ptr<struct<(ptr<i8, 1>)>>)", "1:24", "write `!llvm.ptr`"),
        ("llvm.func @f(!llvm.vec<4 x ptr>)", "1:14", "vector<4x!llvm.ptr>"),
        ("%0 = llvm.mlir.null : !llvm.ptr", "1:6", "is now `llvm.mlir.zero`"),
        ("func @f() { return }", "1:1", "is now `func.func`"),
        ("%0 = \"std.constant\"() : () -> i1", "1:6", "is now `arith.constant`"),
    ] {
        for command in [&["opt"][..], &["run"], &["translate", "--mlir-to-llvmir"]] {
            let (status, errors) = attempt(command, text);
            assert_eq!(status, 1);
            for part in [&format!("old.mlir:{place}"), today, "`stratir migrate old.mlir`"] {
                assert!(errors.contains(part), "no {part} in {errors}");
            }
        }
    }
}

#[test]
fn other_mistakes_are_not_blamed_on_age() {
    for text in ["llvm.func @f(!llvm.ptr<-1>)", "%0 = arith.constnat 1 : i32", "func.func private @f(!my.ptr<i32>)"] {
        let (status, errors) = attempt(&["opt"], text);
        assert!(status == 1 && !errors.contains("migrate"), "{errors}");
    }
}

#[test]
fn old_passes_are_answered_with_todays() {
    for (flag, today) in [
        ("-convert-scf-to-std", "is now `--convert-scf-to-cf`"),
        ("--convert-linalg-to-llvm", "no longer needed"),
        ("--pass-pipeline=builtin.module(convert-memref-to-llvm)", "lower-affine,finalize-memref-to-llvm`"),
        ("--pass-pipeline=builtin.module(builtin.func(cse))", "is now `func.func`"),
        ("--convert-func-to-llvm=emit-c-wrappers=1", "llvm-request-c-wrappers,convert-func-to-llvm"),
    ] {
        let (status, errors) = attempt(&["opt", flag], "");
        assert!(status == 2 && errors.contains(today) && errors.contains("stratir migrate"), "{errors}");
    }
}

#[test]
fn conversions_may_ask_for_opaque_pointers_only() {
    let with = |flag| attempt(&["opt", flag], "func.func private @f(index)");
    assert_eq!(with("--convert-func-to-llvm=use-opaque-pointers=1 index-bitwidth=32"), (0, String::new()));
    assert_eq!(with("--pass-pipeline=builtin.module(finalize-memref-to-llvm{use-opaque-pointers})").0, 0);
    assert_eq!(with("--cse=use-opaque-pointers=1").0, 2);
    let (status, errors) = with("--convert-func-to-llvm=use-opaque-pointers=0");
    assert!(status == 2 && errors.contains("--typed-pointers"), "{errors}");
}
