use std::mem::transmute;

use super::library::NotFound;
use super::*;

const LEVELS: [OptLevel; 4] = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3];

fn library() -> Option<&'static Library> {
    match Library::find() {
        Ok(library) => Some(library),
        Err(error @ NotFound::Anywhere { .. }) => {
            eprintln!("skipped: {error}");
            None
        }
        Err(error) => panic!("{error}"),
    }
}

/// Calls the module's `i64 @f(i64)`.
fn call(jit: &Jit, argument: i64) -> i64 {
    // SAFETY: every test gives `f` this type.
    unsafe { transmute::<usize, extern "C" fn(i64) -> i64>(jit.lookup("f").unwrap())(argument) }
}

fn assert_returns(text: &str, argument: i64, expected: i64) {
    let Some(library) = library() else { return };
    for level in LEVELS {
        assert_eq!(call(&Jit::compile(library, text.into(), level, []).unwrap(), argument), expected, "{level:?}");
    }
}

fn assert_fails(text: &str, expected: &str) {
    let Some(library) = library() else { return };
    let error = Jit::compile(library, text.into(), OptLevel::O0, []).err().unwrap().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn code_uses_the_externals_given() {
    extern "C" fn triple(value: i64) -> i64 {
        value * 3
    }
    static BIAS: i64 = 100;
    let Some(library) = library() else { return };
    let text = r#"
        @bias = external global i64
        @absent = extern_weak global i64
        declare i64 @"три"(i64)
        define i64 @f(i64 %x) {
          %y = call i64 @"три"(i64 %x)
          %bias = load i64, ptr @bias
          %sum = add i64 %y, %bias
          %zero = ptrtoint ptr @absent to i64
          %result = add i64 %sum, %zero
          ret i64 %result
        }"#;
    for level in LEVELS {
        let externals = [("три", triple as *const () as usize), ("bias", &raw const BIAS as usize), ("f", 1)];
        let jit = Jit::compile(library, text.into(), level, externals.map(|(name, at)| (name.into(), at))).unwrap();
        assert_eq!(call(&jit, 7), 121);
    }
}

#[test]
fn lookup_finds_only_what_the_module_exports() {
    let Some(library) = library() else { return };
    let text = "
        @data = global i64 42
        @other = alias i64, ptr @data
        declare ptr @malloc(i64)
        define internal void @inner() { ret void }
        define hidden void @shy() { ret void }";
    let jit = Jit::compile(library, text.into(), OptLevel::O0, []).unwrap();
    // SAFETY: `data` is an i64, and the JIT is alive.
    assert_eq!(unsafe { *(jit.lookup("data").unwrap() as *const i64) }, 42);
    assert_eq!(jit.lookup("other"), jit.lookup("data"));
    assert!(jit.lookup("shy").is_some());
    assert_eq!(["malloc", "inner", "nothing"].map(|name| jit.lookup(name)), [None; 3]);
    assert_eq!(Jit::compile(library, String::new(), OptLevel::O3, []).unwrap().lookup("f"), None);
}

#[test]
fn libcalls_resolve() {
    let text = "
        define i64 @f(i64 %x) {
          %double = sitofp i64 %x to double
          %half = fptrunc double %double to half
          %twice = fadd half %half, %half
          %single = fpext half %twice to float
          %brain = fptrunc float %single to bfloat
          %other = fptrunc double %double to bfloat
          %sum = fadd bfloat %brain, %other
          %nine = fpext bfloat %sum to float
          %power = trunc i64 %x to i32
          %cube = call float @llvm.powi.f32.i32(float %nine, i32 %power)
          %rest = frem float %cube, 500.0
          %wide = fptosi float %rest to i128
          %divisor = sext i64 %x to i128
          %quotient = sdiv i128 %wide, %divisor
          %result = trunc i128 %quotient to i64
          ret i64 %result
        }";
    assert_returns(text, 3, 729 % 500 / 3);
}

#[test]
fn the_host_layout_replaces_the_modules() {
    let text = r#"
        target datalayout = "e-p:32:32"
        target triple = "wasm32-unknown-unknown"
        define i64 @f(i64 %x) {
          %end = getelementptr ptr, ptr null, i64 %x
          %size = ptrtoint ptr %end to i64
          ret i64 %size
        }"#;
    assert_returns(text, 1, size_of::<usize>() as i64);
}

#[test]
fn constructors_are_left_to_the_caller() {
    let text = "
        @state = global i64 1
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 0, ptr @init, ptr null}]
        define void @init() {
          store i64 2, ptr @state
          ret void
        }
        define i64 @f(i64 %x) {
          %state = load i64, ptr @state
          ret i64 %state
        }";
    assert_returns(text, 0, 1);
}

#[test]
fn mistakes_are_errors() {
    assert_fails("\ndefine void @f() { nonsense }", "LLVM rejects the module: module:2:20");
    assert_fails("define i64 @f() {\n%x = add i64 %x, 1\nret i64 %x }", "LLVM rejects the module");
    assert_fails("@t = thread_local global i64 0", "`t` is thread-local");
    assert_fails(r#"define void @f() { call void asm sideeffect "nonsense", ""() ret void }"#, "cannot compile");
    assert_fails(
        "declare void @zig() declare void @zag() define void @f() { call void @zig() call void @zag() ret void }",
        "nothing defines `zag`, `zig`",
    );
}

#[test]
fn a_fatal_error_leaves_llvm_usable() {
    let foreign = "define i32 @f() {\n%x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\nret i32 %x }";
    assert_fails(foreign, "llvm.nvvm.read.ptx.sreg.tid.x");
    assert_returns("define i64 @f(i64 %x) { ret i64 %x }", 5, 5);
}

#[test]
fn a_wrong_choice_is_not_replaced() {
    let error = |path: &str| Library::search(Some(path.into())).err().unwrap().to_string();
    assert!(error("./no-such-llvm.so").starts_with("STRATIR_LLVM names `./no-such-llvm.so`"));
    assert!(error(crate::platform::SYSTEM_LIBRARIES[0]).ends_with("it is not LLVM 19 or later"));
}
