//! Calls from Rust into compiled code.

use stratir::exec::{Options, View};

use crate::{assert_error, compile, engines};

const SCALARS: &str = "
func.func @nothing() { return }
func.func @reverse(%a: i1, %b: i8, %c: i16, %d: i32, %e: i64, %f: index, %g: f32, %h: f64, %p: !llvm.ptr)
    -> (!llvm.ptr, f64, f32, index, i64, i32, i16, i8, i1) {
  return %p, %h, %g, %f, %e, %d, %c, %b, %a : !llvm.ptr, f64, f32, index, i64, i32, i16, i8, i1
}
func.func @divide(%a: i32) -> (i32, i32) {
  %seven = arith.constant 7 : i32
  %quotient = arith.divsi %a, %seven : i32
  %remainder = arith.remsi %a, %seven : i32
  return %quotient, %remainder : i32, i32
}
func.func @unsigned(%a: ui8) -> ui8 { return %a : ui8 }
func.func @wide(%a: i128) -> i128 { return %a : i128 }
func.func private @hidden() -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}
func.func private @elsewhere()";

#[test]
fn scalars_arrive_and_return_intact() {
    type Forward = (bool, i8, u16, i32, i64, usize, f32, f64, *const u8);
    type Backward = (*const u8, f64, f32, usize, i64, i32, u16, i8, bool);
    for engine in engines(SCALARS, Options::new()) {
        unsafe { engine.function::<(), ()>("nothing").unwrap().call() }.unwrap();
        let (reverse, pointer) = (engine.function::<Forward, Backward>("reverse").unwrap(), SCALARS.as_ptr());
        for flag in [false, true] {
            let results = unsafe { reverse.call(flag, -2, 65535, -4, i64::MIN, 6, 7.5, -8.25, pointer) };
            assert_eq!(results.unwrap(), (pointer, -8.25, 7.5, 6, i64::MIN, -4, 65535, -2, flag));
        }
        assert_eq!(unsafe { engine.function::<(i32,), (i32, i32)>("divide").unwrap().call(-23) }.unwrap(), (-3, -2));
        assert_eq!(unsafe { engine.function::<(u8,), u8>("unsigned").unwrap().call(200) }.unwrap(), 200);
    }
}

#[test]
fn a_wrong_look_up_is_explained() {
    let engine = compile(SCALARS, &Options::new()).unwrap();
    assert_error(
        engine.function::<(i64,), (i32, i32)>("divide"),
        &["test.mlir:7:1", "`(i32) -> (i32, i32)`", "`fn(i64) -> (i32, i32)`", "argument #0 is `i32` in the IR"],
    );
    assert_error(engine.function::<(i32,), i32>("divide"), &["the number of results is 2 in the IR and 1 in Rust"]);
    assert_error(engine.function::<(i8,), i8>("unsigned"), &["`ui8` in the IR and `i8` in Rust"]);
    assert_error(engine.function::<(i64,), i64>("wide"), &["`i128` in the IR"]);
    assert_error(engine.function::<(), ()>("nothnig"), &["did you mean `nothing`?"]);
    assert_error(engine.function::<(), i32>("hidden"), &["@hidden is not exported"]);
    assert_error(engine.function::<(), ()>("elsewhere"), &["declared, but not defined"]);
}

#[test]
fn exports_may_be_private_and_leave_the_rest_out() {
    for engine in engines(SCALARS, Options::new().export("hidden")) {
        assert_eq!(unsafe { engine.function::<(), i32>("hidden").unwrap().call() }.unwrap(), 1);
        assert_error(engine.function::<(), ()>("nothing"), &["@nothing is not exported"]);
    }
    assert_error(compile(SCALARS, &Options::new().export("hiden")), &["did you mean `hidden`?"]);
}

#[test]
fn a_type_that_rust_lacks_is_checked_once_it_is_lowered() {
    extern "C" fn twice(x: i32) -> i32 {
        2 * x
    }
    let text = "
        func.func @apply(%f: (i32) -> i32, %x: i32) -> i32 {
          %y = call_indirect %f(%x) : (i32) -> i32
          return %y : i32
        }";
    for engine in engines(text, Options::new()) {
        let apply = engine.function::<(*const (), i32), i32>("apply").unwrap();
        assert_eq!(unsafe { apply.call(twice as _, 21) }.unwrap(), 42);
        assert_error(engine.function::<(i64, i32), i32>("apply"), &["it lowers to `(!llvm.ptr, i32) -> i32`"]);
    }
}

#[test]
fn threads_share_a_function() {
    for engine in engines(SCALARS, Options::new()) {
        let divide = &engine.function::<(i32,), (i32, i32)>("divide").unwrap();
        std::thread::scope(|scope| {
            for n in 0..4 {
                scope.spawn(move || assert_eq!(unsafe { divide.call(7 * n + 1) }.unwrap(), (n, 1)));
            }
        });
    }
}

const MEMREFS: &str = "
func.func @add(%from: memref<3xi32>, %to: memref<?xi32>) {
  affine.for %i = 0 to 3 {
    %a = affine.load %from[%i] : memref<3xi32>
    %b = affine.load %to[%i] : memref<?xi32>
    %sum = arith.addi %a, %b : i32
    affine.store %sum, %to[%i] : memref<?xi32>
  }
  return
}
func.func @dense(%m: memref<?x?xf32>, %i: index, %j: index) -> f32 {
  %x = memref.load %m[%i, %j] : memref<?x?xf32>
  return %x : f32
}
func.func @strided(%m: memref<?x2xf32, strided<[?, ?], offset: ?>>, %i: index, %j: index) -> f32 {
  %x = memref.load %m[%i, %j] : memref<?x2xf32, strided<[?, ?], offset: ?>>
  return %x : f32
}
func.func @set(%m: memref<f64>, %x: f64) {
  memref.store %x, %m[] : memref<f64>
  return
}
func.func @last_size(%m: memref<*xf32>) -> index {
  %one = arith.constant 1 : index
  %rank = memref.rank %m : memref<*xf32>
  %last = arith.subi %rank, %one : index
  %size = memref.dim %m, %last : memref<*xf32>
  return %size : index
}";

const SIX: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];

#[test]
fn slices_and_views_are_memrefs() {
    for engine in engines(MEMREFS, Options::new()) {
        let add = engine.function::<(&[i32], &mut [i32]), ()>("add").unwrap();
        let mut sums = vec![0; 4];
        for round in 1..3 {
            unsafe { add.call(&[1, 2, 3], &mut sums) }.unwrap();
            assert_eq!(sums, [round, 2 * round, 3 * round, 0]);
        }
        let [dense, strided] =
            ["dense", "strided"].map(|name| engine.function::<(View<f32>, usize, usize), f32>(name).unwrap());
        let last_size = engine.function::<(View<f32>,), usize>("last_size").unwrap();
        let mut scalar = [0.0];
        unsafe {
            assert_eq!(dense.call(View::new(&SIX, &[2, 3]), 1, 1).unwrap(), 4.0);
            assert_eq!(dense.call(View::new(&SIX, &[1, 3]).strided(&[99, 1], 0), 0, 2).unwrap(), 2.0);
            assert_eq!(strided.call(View::new(&SIX, &[3, 2]).strided(&[1, 3], 0), 2, 1).unwrap(), 5.0);
            assert_eq!(strided.call(View::new(&SIX, &[3, 2]).strided(&[-2, 1], 4), 2, 1).unwrap(), 1.0);
            assert_eq!(last_size.call(View::new(&SIX, &[1, 2, 3])).unwrap(), 3);
            assert_eq!(last_size.call(View::new(&[], &[0, 9])).unwrap(), 9);
            assert_eq!(engine.function::<(&[f32],), usize>("last_size").unwrap().call(&SIX).unwrap(), 6);
            let set = engine.function::<(View<f64>, f64), ()>("set").unwrap();
            set.call(View::new_mut(&mut scalar, &[]), 2.5).unwrap();
        }
        assert_eq!(scalar, [2.5]);
    }
}

#[test]
fn a_memref_that_does_not_fit_is_refused() {
    let engine = compile(MEMREFS, &Options::new()).unwrap();
    assert_error(engine.function::<(&[f32], &mut [i32]), ()>("add"), &["`memref<3xi32>` in the IR and `&[f32]`"]);
    assert_error(engine.function::<(&[f32], usize, usize), f32>("dense"), &["`memref<?x?xf32>` in the IR"]);
    assert_error(engine.function::<(*mut f64, f64), ()>("set"), &["`memref<f64>` in the IR and `*mut _`"]);

    let add = engine.function::<(&[i32], &mut [i32]), ()>("add").unwrap();
    assert_error(unsafe { add.call(&[1, 2], &mut [0; 3]) }, &["`memref<3xi32>` as argument #0", "the shape [2]"]);

    let dense = engine.function::<(View<f32>, usize, usize), f32>("dense").unwrap();
    let view = |shape: &[usize]| View::new(&SIX, shape);
    for (view, fault) in [
        (view(&[6]), "has the shape [6]"),
        (view(&[2, 4]), "takes 8 elements, but its slice has 6"),
        (view(&[1 << 40, 1 << 40]), "too large"),
        (view(&[usize::MAX, 0]), "too large"),
        (view(&[2, 3]).strided(&[3], 0), "but the strides [3]"),
        (view(&[2, 3]).strided(&[3, 1], 1), "reaches element 6"),
        (view(&[2, 3]).strided(&[-3, 1], 2), "reaches element -1"),
        (view(&[2, 2]).strided(&[3, 1], 0), "the stride 3 in dimension 0, not 2"),
        (view(&[2, 2]).strided(&[2, 1], 1), "the offset 1, not 0"),
    ] {
        assert_error(unsafe { dense.call(view, 0, 0) }, &[fault]);
    }
}
