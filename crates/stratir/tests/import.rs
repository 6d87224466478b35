//! What the import of LLVM IR says of input that is wrong, or that it cannot keep.

use stratir::{Result, Source};
use stratir_llvm::import::{Imported, Options, from_llvm_ir};

fn import(text: &str) -> Result<Imported> {
    let context = stratir::context();
    from_llvm_ir(&context, &Source::new(&context, "in.ll", text)?, &Options::default())
}

#[test]
fn a_mistake_is_an_error_at_its_line() {
    let body = |text: &str| format!("define i32 @f(i32 %a) {{\n{text}\n}}");
    let cases = [
        (body("ret i32 %b"), "%b is not defined"),
        (body("%b = add i64 %a, 1 ret i32 0"), "has type `i32`, not `i64`"),
        (body("%b = add i32 %b, 1 ret i32 0"), "has not been computed"),
        (body("br label %a"), "a value, not a block"),
        (body("%b = fadd i32 %a, %a ret i32 0"), "llvm.fadd"),
        (body("ret i32 1.5"), "not a constant of type `i32`"),
        ("\n%t = type { %t }".to_owned(), "contains itself"),
        ("\n@g = global [2 x i8] [i8 1]".to_owned(), "has 2 members"),
        ("\n@g = global ptr @h".to_owned(), "@h is not defined"),
        (format!("\n@g = external global {}i8{}", "{".repeat(10_001), "}".repeat(10_001)), "nested more than"),
    ];
    for (text, message) in cases {
        let error = import(&text).err().expect(message).to_string();
        assert!(error.contains(message) && error.contains("in.ll:2:"), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error_or_a_module() {
    let text = include_str!("files/import/program.ll");
    for (end, _) in text.char_indices().step_by(3) {
        if let Err(error) = import(&text[..end]) {
            assert!(error.to_string().contains("in.ll:"), "{error}");
        }
    }
}

#[test]
fn each_kind_of_loss_is_warned_of_once() {
    let text = "define i1 @f(i8 %a) { %b = icmp samesign eq i8 %a, 1 %c = icmp samesign eq i1 %b, 1 ret i1 %c }";
    let warnings = import(text).unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.message().contains("`samesign`")), "{warnings:?}");
}

#[test]
fn a_compile_unit_with_no_known_language_is_taken_for_c() {
    for language in ["", "language: 0,", "language: DW_LANG_Tomorrow,"] {
        let text = format!(
            r#"define void @f() !dbg !0 {{ ret void }}
            !llvm.module.flags = !{{!{{i32 2, !"Debug Info Version", i32 3}}}}
            !0 = distinct !DISubprogram(name: "f", unit: !1)
            !1 = distinct !DICompileUnit({language} file: !DIFile(filename: "f.c", directory: ""))"#
        );
        let ir = import(&text).unwrap().ir;
        let function = ir.body().last_op(&ir).unwrap().location(&ir).to_attribute(&ir).display(&ir).to_string();
        assert!(function.contains("sourceLanguage = DW_LANG_C,"), "{function}");
    }
}
