//! Names and strings stay text in LLVM IR and in C headers.

use stratir::exec::{Backend, Options};

use crate::building::Project;
use crate::{backends, engines};

/// As MLIR spells it in quotes.
const ODD: &str = r#"a\"b\\c\0Ad*/ /*|`é; ??/\0D"#;

#[test]
fn llvm_reads_any_string_back_as_it_was() {
    let text = r#"module attributes {llvm.ident = "ODD\00", llvm.dependent_libraries = ["ODD"]} {
      llvm.comdat @groups { llvm.comdat_selector @"ODD" any }
      llvm.mlir.global @"ODD\FF"("ODD\00") comdat(@groups::@"ODD") {section = "ODD"}
      llvm.func @"ODD"(!llvm.struct<"ODD", (i32)>) attributes {passthrough = [["ODD", "ODD"]], garbageCollector = "ODD"}
      llvm.func @define(%x: !llvm.struct<"ODD", (i32)>) attributes {section = "ODD"} {
        llvm.fence syncscope("ODD") seq_cst
        llvm.call @"ODD"(%x) ["ODD"()] : (!llvm.struct<"ODD", (i32)>) -> ()
        llvm.return
      }
    }"#;
    let project = Project::new(&text.replace("ODD", ODD));
    let count = |text: &str| text.matches(r"a\22b\5Cc\0Ad*/ /*|`\C3\A9; ??/\0D").count();
    let exported = project.prints("\"$S\" translate --mlir-to-llvmir in.mlir | tee out.ll");
    assert_eq!(count(&exported), exported.matches("??/").count());
    let again = project.prints("\"$S\" translate --import-llvm out.ll | \"$S\" translate --mlir-to-llvmir");
    assert_eq!(count(&again), count(&exported), "{exported}\n{again}");

    let function = format!(r#"func.func @"{ODD}"() -> i32 {{ %n = arith.constant 7 : i32 return %n : i32 }}"#);
    for engine in engines(&function, Options::new()) {
        let odd = engine.function::<(), i32>("a\"b\\c\nd*/ /*|`é; ??/\r").unwrap();
        assert_eq!(unsafe { odd.call() }.unwrap(), 7);
    }
}

#[test]
fn a_name_that_a_format_cannot_hold_is_refused() {
    let defining = |name: &str| Project::new(&format!("llvm.func @\"{name}\"() {{ llvm.return }}"));
    for (name, reason) in [("", "empty"), (r"a\00b", "zero byte"), ("llvm.own", "intrinsics")] {
        defining(name).refuses("\"$S\" translate --mlir-to-llvmir in.mlir", 1, reason);
    }
    let project = defining(r"caf\E9");
    project.refuses("\"$S\" build in.mlir --emit=object -o out", 1, "not UTF-8");
    if backends().contains(&Backend::Llvm) {
        project.prints("\"$S\" build in.mlir --emit=object -o out --backend=llvm");
        assert!(project.read("out").windows(5).any(|bytes| bytes == b"caf\xE9\0"));
    }
}

#[test]
fn a_header_compiles_whatever_the_names() {
    let taken = "int class std NULL intmax_t uint_fast8_t INT8_MAX SIZE_MAX UINT64_C _Pragma _Float16 _STDINT_H __int128 \
        __attribute__ __FILE__ __cplusplus StratirMemRef1DF32 DEFINED_StratirMemRef1DF32 0a a.b";
    let fine = ["integer", "INTERNAL", "size_max", "_Z1fv", "Stratir"];
    let names = taken.split(' ').chain([ODD, r"a\00b", r"\FF"]).chain(fine);
    let mut text: String = names.map(|name| format!("func.func @\"{name}\"() {{ return }}\n")).collect();
    text += &r#"func.func @named(%x: tensor<2xf32> {stratir.name = "ODD"}, %s: !llvm.struct<"ODD", (i32)>) { return }"#
        .replace("ODD", ODD);
    text += "\nfunc.func @plain(%x: tensor<2xf32>) { return }";
    let calls: String = fine.map(|name| format!("{name}();")).concat();
    let project = Project::new(&text).with("use.c", &format!("#include \"out.h\"\nvoid use(void) {{ {calls} }}\n"));
    project.prints("\"$S\" build in.mlir --emit=header -o out.h");
    for compiler in ["cc -std=c11", "cc", "c++ -x c++"] {
        project.prints(&format!("{compiler} -Wall -Werror -fsyntax-only use.c"));
    }
}
