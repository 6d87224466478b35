//! A host program that lends objects of its own to Toy code.
//!
//! Run it with `cargo run -p toy --example host`.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]

use std::ffi::c_void;

use stratir::exec::{Engine, Options};
use stratir::{Result, Source};

struct A {
    a: i64,
}

static SHARED: A = A { a: 7 };

extern "C" fn get_ptr() -> *mut c_void {
    (&raw const SHARED).cast_mut().cast()
}

/// # Safety
///
/// `p` must point to a live `A`.
unsafe extern "C" fn my_func(p: *mut c_void) -> i64 {
    // SAFETY: the caller vouches for the pointer.
    unsafe { &*p.cast::<A>() }.a
}

fn run(options: Options, mine: &mut A) -> Result<i64> {
    let context = toy::context();
    let source = Source::new(&context, "host.toy", include_str!("../programs/host.toy"))?;
    let mut ir = toy::generate(&context, &source)?;
    toy::lower(&mut ir, toy::Stage::Affine, true)?;

    let options = options
        .host_function("my_func", my_func as unsafe extern "C" fn(_) -> _)
        .host_function("get_ptr", get_ptr as extern "C" fn() -> _);
    // SAFETY: the module has no constructors, and no library is loaded.
    let engine = unsafe { Engine::compile(ir, &options) }?;
    let main = engine.function::<(*mut A,), i64>("main")?;
    // SAFETY: the program only passes the pointer to `my_func`, and `mine` outlives the call.
    unsafe { main.call(&raw mut *mine) }
}

fn main() -> Result<()> {
    let result = run(Options::new(), &mut A { a: 42 })?;
    println!("main returned {result}");
    Ok(())
}

#[test]
fn both_pointers_reach_the_host_function() {
    for a in [42, -1, 1 << 60] {
        assert_eq!(run(Options::new(), &mut A { a }).unwrap(), a + 14);
    }
}
