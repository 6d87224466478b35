//! What the import of metadata must do that is too large for a file test, or needs the export too.

use std::fmt::Write;

use stratir_ir::{Context, Result, Source};
use stratir_llvm::import::{Imported, Options, from_llvm_ir};

fn import(text: &str) -> Result<Imported> {
    let context = Context::new();
    stratir_llvm::register(&context);
    from_llvm_ir(&context, &Source::new(&context, "test.ll", text)?, &Options::default())
}

#[test]
fn an_entry_count_keeps_its_guids() -> Result<()> {
    let profile = r#"!{!"function_entry_count", i64 12, i64 -3, i64 8}"#;
    let imported = import(&format!("define void @f() !prof !0 {{ ret void }} !0 = {profile}"))?;
    assert!(imported.warnings.is_empty());
    assert!(stratir_llvm::export::to_llvm_ir(&imported.ir)?.contains(profile));
    Ok(())
}

#[test]
fn a_web_of_recursive_types_is_not_unrolled_for_ever() -> Result<()> {
    const TYPES: usize = 30;
    let mut text = r#"@g = global i8 0, !dbg !DIGlobalVariableExpression(var: !100, expr: !DIExpression())
        !100 = distinct !DIGlobalVariable(name: "g", file: !DIFile(filename: "a", directory: ""), type: !0)
        !llvm.module.flags = !{!101}
        !101 = !{i32 2, !"Debug Info Version", i32 3}
    "#
    .to_owned();
    let members: Vec<_> = (0..TYPES).map(|to| format!("!DIDerivedType(tag: DW_TAG_member, baseType: !{to})")).collect();
    for index in 0..TYPES {
        let fields = format!(r#"tag: DW_TAG_structure_type, name: "s{index}", elements: !{{{}}}"#, members.join(", "));
        writeln!(text, "!{index} = distinct !DICompositeType({fields})").unwrap();
    }
    let imported = import(&text)?;
    assert!(imported.warnings.iter().any(|warning| warning.message().contains("web of recursive types")));
    let printed = imported.ir.to_string();
    for index in 0..TYPES {
        let name = format!(r#"name = "s{index}""#);
        assert!(printed.lines().any(|line| line.contains(&name) && line.contains("elements")), "{name}");
    }
    Ok(())
}
