//! What every call from C goes through: checks of its arguments, and turning errors and panics into diagnostics.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use stratir::{Diagnostic, Result};

thread_local! {
    /// What this thread's latest call had to say. It is gone when a C++ static destructor calls, hence `try_with`.
    static DIAGNOSTICS: RefCell<CString> = RefCell::default();
}

pub(crate) fn diagnostics() -> *const c_char {
    DIAGNOSTICS.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Adds to the diagnostics of the current call.
pub(crate) fn report(diagnostic: &Diagnostic) {
    _ = DIAGNOSTICS.try_with(|text| {
        let joined = format!("{}{}\n", text.borrow().to_string_lossy(), diagnostic.to_string().trim_end());
        text.replace(c_string(&joined))
    });
}

/// A NUL, which a diagnostic may quote from its input, would cut the text short; it is written `\00` as in MLIR.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}

/// Runs a call that can fail. A failure gives the default, which is null or false.
pub(crate) fn call<T: Default>(body: impl FnOnce() -> Result<T>) -> T {
    // They are kept until the end, since the caller may pass them as an argument.
    let _earlier = DIAGNOSTICS.try_with(RefCell::take);
    contain(body)
}

fn contain<T: Default>(body: impl FnOnce() -> Result<T>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Diagnostic::error(format!("a bug in Stratir: {}", reason.unwrap_or("a panic with no message"))))
    });
    outcome.inspect_err(report).unwrap_or_default()
}

pub(crate) fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// Leaves the diagnostics alone, so that a caller can clean up before reading them.
///
/// # Safety
///
/// `pointer` must be null, or from [`handle`] and never used again.
pub(crate) unsafe fn destroy<T>(pointer: *mut T) {
    contain(|| {
        // SAFETY: the pointer came from a box, and the caller gives it up.
        drop(ptr::NonNull::new(pointer).map(|pointer| unsafe { Box::from_raw(pointer.as_ptr()) }));
        Ok(())
    })
}

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| Diagnostic::error(format!("the argument `{name}` is null")))
}

/// # Safety
///
/// `pointer` must be null, or a C string that lives as long as the result.
pub(crate) unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = required((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }), name)?;
    text.to_str().map_err(|_| Diagnostic::error(format!("the argument `{name}` is not UTF-8")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_diagnostic() {
        assert!(!call::<bool>(|| panic!("out of {}", "luck")));
        assert!(DIAGNOSTICS.take().to_str().unwrap().contains("a bug in Stratir: out of luck"));
    }
}
