//! Calls from compiled code into Rust.

use stratir::exec::{MemRefDescriptor, Options, UnrankedMemRefDescriptor, View};

use crate::{assert_error, compile, engines};

#[test]
fn a_host_function_gets_its_object_and_narrow_integers() {
    // Declared wider than they are passed, these show whether the caller extended them.
    unsafe extern "C" fn record(log: *mut Vec<i32>, flag: u32, signed: i32, unsigned: u32) {
        unsafe { &mut *log }.extend([flag as i32, signed, unsigned as i32]);
    }
    let text = "
        func.func private @record(!llvm.ptr, i1, i8, i16)
        func.func @narrow(%log: !llvm.ptr, %x: i32) {
          %flag = arith.trunci %x : i32 to i1
          %byte = arith.trunci %x : i32 to i8
          %half = arith.trunci %x : i32 to i16
          call @record(%log, %flag, %byte, %half) : (!llvm.ptr, i1, i8, i16) -> ()
          return
        }";
    type Narrow = unsafe extern "C" fn(*mut Vec<i32>, bool, i8, u16);
    let record = unsafe { std::mem::transmute::<*const (), Narrow>(record as *const ()) };
    for engine in engines(text, Options::new().host_function("record", record)) {
        let (narrow, mut log) = (engine.function::<(*mut Vec<i32>, i32), ()>("narrow").unwrap(), Vec::new());
        unsafe { narrow.call(&raw mut log, 0x1234_f0fe) }.unwrap();
        assert_eq!(log, [0, -2, 0xf0fe]);
    }
}

extern "C" fn corner(matrix: &MemRefDescriptor<f32, 2>) -> f32 {
    assert_eq!((matrix.element([0, 3]), matrix.contiguous().map(|all| all.len())), (None, Some(6)));
    unsafe { *matrix.element([1, 2]).unwrap() }
}

#[test]
fn memrefs_and_several_results_go_through_the_c_interface() {
    extern "C" fn rows(any: &UnrankedMemRefDescriptor<f32>) -> i64 {
        assert!(any.rank() == 2 && any.ranked::<1>().is_none());
        any.ranked::<2>().unwrap().sizes[0]
    }
    unsafe extern "C" fn pair(results: *mut [i32; 2], x: i32) {
        unsafe { results.write([x + 1, x + 2]) }
    }
    let text = "
        func.func private @corner(memref<?x3xf32>) -> f32
        func.func private @rows(memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
        func.func private @pair(i32) -> (i32, i32)
        func.func @all(%m: memref<?x3xf32>, %x: i32) -> (f32, i64, i32, i32) {
          %corner = call @corner(%m) : (memref<?x3xf32>) -> f32
          %any = memref.cast %m : memref<?x3xf32> to memref<*xf32>
          %rows = call @rows(%any) : (memref<*xf32>) -> i64
          %a, %b = call @pair(%x) : (i32) -> (i32, i32)
          return %corner, %rows, %a, %b : f32, i64, i32, i32
        }";
    let options = Options::new()
        .host_function("corner", corner as extern "C" fn(_) -> _)
        .host_function("_mlir_ciface_rows", rows as extern "C" fn(_) -> _)
        .host_function("pair", pair as unsafe extern "C" fn(_, _));
    for engine in engines(text, options) {
        let all = engine.function::<(View<f32>, i32), (f32, i64, i32, i32)>("all").unwrap();
        let matrix = View::new(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], &[2, 3]);
        assert_eq!(unsafe { all.call(matrix, 10) }.unwrap(), (5.0, 2, 11, 12));
    }
}

extern "C" fn negate(x: f64) -> f64 {
    -x
}

#[test]
fn a_host_function_of_another_type_is_refused() {
    let with_negate = Options::new().host_function("f", negate as extern "C" fn(_) -> _);
    assert_error(
        compile("\nfunc.func private @f(f32) -> f64", &with_negate),
        &["test.mlir:2:1", "`(f32) -> f64`", "`extern \"C\" fn(f64) -> f64`"],
    );
    let with_corner = Options::new().host_function("f", corner as extern "C" fn(_) -> _);
    for ty in ["memref<?xf32>", "memref<?x?xf64>", "memref<*xf32>"] {
        let text = format!("func.func private @f({ty}) -> f32");
        assert_error(compile(&text, &with_corner), &[ty, "&MemRefDescriptor<f32, 2>"]);
    }
    let lowered_otherwise = "
        llvm.func @f(!llvm.ptr) -> f64
        llvm.func @g(%p: !llvm.ptr) -> f64 {
          %x = llvm.call @f(%p) : (!llvm.ptr) -> f64
          llvm.return %x : f64
        }";
    assert_error(compile(lowered_otherwise, &with_negate), &["`(!llvm.ptr) -> f64`", "fn(f64) -> f64"]);
}

#[test]
fn addresses_stand_for_functions_and_globals_and_come_before_the_system() {
    static SCALE: f64 = 4.0;
    let text = "
        llvm.func @getpid(f64) -> f64
        llvm.mlir.global external constant @scale() : f64
        llvm.func @f() -> f64 {
          %at = llvm.mlir.addressof @scale : !llvm.ptr
          %scale = llvm.load %at : !llvm.ptr -> f64
          %x = llvm.call @getpid(%scale) : (f64) -> f64
          llvm.return %x : f64
        }";
    let options = Options::new().host_address("getpid", negate as _).host_address("scale", (&raw const SCALE).cast());
    for engine in engines(text, options) {
        assert_eq!(unsafe { engine.function::<(), f64>("f").unwrap().call() }.unwrap(), -4.0);
    }
}
