//! Symbols, globals, constructors and the runtime.

use std::sync::Mutex;

use stratir::exec::{Engine, Options};
use stratir::{Context, Ir};

use crate::{assert_error, compile, engines};

#[test]
fn an_unresolved_symbol_is_shown_at_its_use_with_the_nearest_name() {
    let text = "func.func private @printNewlnie()\nfunc.func @f() {\n  call @printNewlnie() : () -> ()\n  return\n}";
    let parts = ["nothing defines the symbol `printNewlnie`", "test.mlir:3:3", "test.mlir:1:1", "mean `printNewline`?"];
    assert_error(compile(text, &Options::new()), &parts);
    for (slip, meant) in [("sqrft", "`sqrtf`?"), ("strlenn", "`strlen`?"), ("nanoslep", "`nanosleep`?")] {
        assert_error(compile(&text.replace("printNewlnie", slip), &Options::new()), &[meant]);
    }
}

#[test]
fn unused_declarations_need_no_definition() {
    let text = r#"
        func.func private @absent(i32)
        func.func private @absent_too(memref<?xf32>) attributes {llvm.emit_c_interface}
        memref.global "private" @absent_global : memref<4xf32>
        func.func @f() { return }"#;
    for engine in engines(text, Options::new()) {
        unsafe { engine.function::<(), ()>("f").unwrap().call() }.unwrap();
    }
}

#[test]
fn a_runtime_function_of_another_type_is_refused() {
    let text = "func.func private @printF64(i32)\nfunc.func @f(%x: i32) { call @printF64(%x) : (i32) -> ()\n return }";
    assert_error(compile(text, &Options::new()), &["test.mlir:1:1", "void (i32)", "void (f64)"]);
}

#[test]
fn globals_and_c_interfaces_have_addresses() {
    let text = r#"
        memref.global "private" @count : memref<i32> = dense<41>
        func.func @next() -> i32 attributes {llvm.emit_c_interface} {
          %count = memref.get_global @count : memref<i32>
          %one = arith.constant 1 : i32
          %old = memref.load %count[] : memref<i32>
          %new = arith.addi %old, %one : i32
          memref.store %new, %count[] : memref<i32>
          return %new : i32
        }"#;
    for engine in engines(text, Options::new().export("count").export("_mlir_ciface_next")) {
        let count = engine.address("count").unwrap().cast::<i32>();
        let next: extern "C" fn() -> i32 = unsafe { std::mem::transmute(engine.address("_mlir_ciface_next").unwrap()) };
        assert_eq!((next(), unsafe { *count }), (42, 42));
        assert_error(engine.function::<(), ()>("count"), &["@count is not a function"]);
    }
}

#[test]
fn constructors_and_destructors_run_once_by_priority() {
    static LOG: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn log(number: i32) {
        LOG.lock().unwrap().push(number);
    }
    let function = |number| {
        format!(
            "llvm.func internal @f{number}() {{
               %n = llvm.mlir.constant({number} : i32) : i32
               llvm.call @log_number(%n) : (i32) -> ()
               llvm.return
             }}\n"
        )
    };
    let text = [1, 2, 3].map(function).concat()
        + "llvm.func @log_number(i32)
           llvm.mlir.global_ctors ctors = [@f2, @f1], priorities = [9 : i32, 1 : i32], data = [#llvm.zero, #llvm.zero]
           llvm.mlir.global_dtors dtors = [@f1, @f3], priorities = [1 : i32, 9 : i32], data = [#llvm.zero, #llvm.zero]";
    for engine in engines(&text, Options::new().host_function("log_number", log as extern "C" fn(_))) {
        assert_eq!(*LOG.lock().unwrap(), [1, 2]);
        drop(engine);
        assert_eq!(std::mem::take(&mut *LOG.lock().unwrap()), [1, 2, 3, 1]);
    }
}

#[test]
fn the_context_need_not_know_what_lowering_goes_through() {
    let context = Context::new().with::<stratir::dialects::func::FuncDialect>();
    let text = "func.func private @rtclock() -> f64
        func.func @now() -> f64 {
          %now = call @rtclock() : () -> f64
          return %now : f64
        }";
    let engine = unsafe { Engine::compile(Ir::parse(&context, "test.mlir", text).unwrap(), &Options::new()) }.unwrap();
    assert!(unsafe { engine.function::<(), f64>("now").unwrap().call() }.unwrap() > 1e9);
}

#[test]
fn an_alias_has_the_address_that_it_computes() {
    let text = "
        llvm.mlir.global @pair(dense<[1, 2]> : tensor<2xi64>) : !llvm.array<2 x i64>
        llvm.mlir.alias @second : i64 {
          %p = llvm.mlir.addressof @pair : !llvm.ptr
          %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
          llvm.return %q : !llvm.ptr
        }";
    for engine in engines(text, Options::new()) {
        let [pair, second] = ["pair", "second"].map(|name| engine.address(name).unwrap().cast::<i64>());
        assert_eq!((second, unsafe { *second }), (pair.wrapping_add(1), 2));
    }
    let circle = text.replace("addressof @pair", "addressof @second");
    assert_error(compile(&circle, &Options::new()), &["test.mlir:3:", "leads back to itself"]);
}

#[test]
fn a_new_engine_has_new_thread_local_globals() {
    let text = "
        llvm.mlir.global thread_local @last(7 : i32) : i32
        llvm.func @swap(%new: i32) -> i32 {
          %p = llvm.mlir.addressof @last : !llvm.ptr
          %old = llvm.load %p : !llvm.ptr -> i32
          llvm.store %new, %p : i32, !llvm.ptr
          llvm.return %old : i32
        }";
    for engine in engines(text, Options::new()) {
        let swap: extern "C" fn(i32) -> i32 = unsafe { std::mem::transmute(engine.address("swap").unwrap()) };
        assert_eq!((swap(1), std::thread::spawn(move || swap(2)).join().unwrap(), swap(3)), (7, 7, 1));
    }
    assert_error(compile(&text.replace("7 : i32", ""), &Options::new()), &["test.mlir:2:", "defined elsewhere"]);
}

#[test]
fn a_large_constant_is_aligned_and_outlives_its_module() {
    let numbers: Vec<i32> = (0..2000).map(|n| n * n).collect();
    let text = format!(
        "memref.global \"private\" constant @squares : memref<2000xi32> = dense<{numbers:?}> {{alignment = 1024}}
         func.func @square(%n: index) -> (i32, index) {{
           %squares = memref.get_global @squares : memref<2000xi32>
           %square = memref.load %squares[%n] : memref<2000xi32>
           %address = memref.extract_aligned_pointer_as_index %squares : memref<2000xi32> -> index
           return %square, %address : i32, index
         }}"
    );
    for engine in super::engines(&text, Options::new()) {
        let square = engine.function::<(usize,), (i32, usize)>("square").unwrap();
        let (square, address) = unsafe { square.call(1999) }.unwrap();
        assert_eq!((square, address % 1024), (1999 * 1999, 0));
    }
}
