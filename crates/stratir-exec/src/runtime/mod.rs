//! The runtime that compiled programs call: MLIR text over libc, with the names, C signatures and output of
//! upstream's runner libraries.
//!
//! - Each text is a valid module by itself, and no two define the same name.
//! - Functions are `llvm.func`s with their final C signatures. Their bodies also use `arith`, `scf` and `cf`, but no
//!   `index`, vector or 16-bit float, and every `llvm.alloca` is a constant size in an entry block.
//! - Names that programs do not call start with `__stratir_`.
//! - Output goes through C's buffered `stdout`, so whoever runs a program calls `fflush` before printing more.

mod link;
mod wrappers;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) use self::link::link;

/// Split by topic, so that a program pays for parsing and lowering only what it uses.
const FILES: [&str; 10] = [
    include_str!("../../runtime/scalar.mlir"),
    include_str!("../../runtime/half.mlir"),
    include_str!("../../runtime/clock.mlir"),
    include_str!("../../runtime/alloc.mlir"),
    include_str!("../../runtime/descriptor.mlir"),
    include_str!("../../runtime/copy.mlir"),
    include_str!("../../runtime/format.mlir"),
    include_str!("../../runtime/print.mlir"),
    include_str!("../../runtime/verify.mlir"),
    include_str!("../../runtime/threads.mlir"),
];

/// The MLIR text that defines the function `name`, if the runtime has it.
///
/// Functions of one topic share a text, which is therefore the key under which to cache its lowered form.
pub(crate) fn source(name: &str) -> Option<Cow<'static, str>> {
    static DEFINED_IN: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| FILES.iter().flat_map(|&text| definitions(text).map(move |name| (name, text))).collect());
    DEFINED_IN.get(name).map(|&text| Cow::Borrowed(text)).or_else(|| wrappers::source(name).map(Cow::Owned))
}

/// The names that a misspelt one may have meant: the runtime's own, and those that it takes from libc.
pub(crate) fn names() -> Vec<String> {
    let written = FILES.iter().flat_map(|text| headers(text)).map(|(name, _)| name);
    written.filter(|name| !name.starts_with('_')).map(str::to_owned).chain(wrappers::names()).collect()
}

/// The functions that `text` defines: those whose header names an argument or opens a body.
fn definitions(text: &str) -> impl Iterator<Item = &str> {
    headers(text).filter(|(_, rest)| rest.starts_with('%') || rest.ends_with('{')).map(|(name, _)| name)
}

/// Each function's name, and what follows the parenthesis on that line.
fn headers(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.strip_prefix("llvm.func @")?.split_once('('))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::symbols;

    const GENERATED: [&str; 7] = [
        "printMemrefF32",
        "_mlir_ciface_printMemrefBF16",
        "_mlir_ciface_printMemrefShapeInd",
        "_mlir_ciface_printMemref3dF32",
        "_mlir_ciface_printMemrefVector4x4xf32",
        "verifyMemRefC64",
        "_mlir_ciface_verifyMemRefI8",
    ];

    fn texts() -> Vec<Cow<'static, str>> {
        FILES.map(Cow::Borrowed).into_iter().chain(GENERATED.map(|name| source(name).unwrap())).collect()
    }

    #[test]
    fn a_source_defines_the_name_asked_for() {
        for name in ["printF32", "printNewline", "rtclock", "memrefCopy", "mlirAlloc"].into_iter().chain(GENERATED) {
            assert!(definitions(&source(name).unwrap()).any(|defined| defined == name), "{name}");
        }
    }

    #[test]
    fn each_text_is_valid_and_lowers() {
        let context = stratir_ir::Context::new();
        stratir_dialects::register(&context);
        stratir_llvm::register(&context);
        for text in texts() {
            crate::lower(&mut stratir_ir::Ir::parse(&context, "runtime", text.as_bytes()).unwrap()).unwrap();
        }
    }

    #[test]
    fn other_names_have_no_source() {
        for name in ["", "printf", "malloc", "printMemref", "printMemrefF128", "printMemref1dF32", "verifyMemRef"] {
            assert_eq!(source(name), None, "{name}");
        }
    }

    #[test]
    fn whatever_is_declared_is_in_the_runtime_or_in_libc() {
        for text in texts() {
            for (name, _) in headers(&text) {
                assert!(source(name).is_some() || symbols::system(name).is_some(), "{name}");
            }
        }
    }

    #[test]
    fn no_name_is_defined_twice() {
        let texts = texts();
        let mut seen = HashSet::new();
        for text in &texts {
            let globals = text.lines().filter(|line| line.starts_with("llvm.mlir.global"));
            let globals = globals.filter_map(|line| line.split(['@', '(']).nth(1));
            for name in definitions(text).chain(globals) {
                assert!(seen.insert(name), "{name}");
            }
        }
    }
}
