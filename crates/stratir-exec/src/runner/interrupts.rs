//! Putting off a request to end the process until its temporary files are gone.

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::{mem, ptr};

static HOLDS: AtomicUsize = AtomicUsize::new(0);
/// The signal that has come, or zero.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// While one exists, the first Ctrl-C, `kill` or hang-up waits; the same signal again does not. It does nothing in a
/// process that has not called [`install`].
#[must_use]
pub struct Hold(());

/// Holds interrupts off until the result is dropped.
pub fn hold() -> Hold {
    HOLDS.fetch_add(1, SeqCst);
    Hold(())
}

impl Drop for Hold {
    fn drop(&mut self) {
        HOLDS.fetch_sub(1, SeqCst);
        end_if_due();
    }
}

/// Makes holds take effect, and makes a write past the limit on a file's size an error in place of the process's end.
/// A signal that is ignored, as under `nohup`, or that has a handler already, is left as it is.
pub fn install() {
    extern "C" fn note(signal: c_int) {
        PENDING.store(signal, SeqCst);
        end_if_due();
    }
    // Unlike ignoring the signal, this is not handed down to child processes.
    extern "C" fn carry_on(_: c_int) {}

    let handle = |signal, handler: extern "C" fn(c_int), flags| {
        // SAFETY: zero is valid for this C struct, and the handlers use only atomics and `raise`.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                (action.sa_sigaction, action.sa_flags) = (handler as libc::sighandler_t, libc::SA_RESTART | flags);
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    };
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().for_each(|signal| handle(signal, note, libc::SA_RESETHAND));
    handle(libc::SIGXFSZ, carry_on, 0);
}

/// The handler and a hold's end each write their own variable first, so at least one of them sees both.
fn end_if_due() {
    let signal = PENDING.load(SeqCst);
    if signal != 0 && HOLDS.load(SeqCst) == 0 {
        // SAFETY: this touches no memory. The signal has had its default action back since it came.
        unsafe { libc::raise(signal) };
    }
}
