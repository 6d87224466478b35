//! Surviving LLVM's fatal errors.
//!
//! Valid IR can make LLVM give up, as an intrinsic for another processor does. It then calls a handler, and ends the
//! process if that returns; and nothing may unwind through it. So the work runs on a thread of its own, and the
//! handler reports the error and then sleeps for good. That thread and its memory are the price of each such error.

use std::cell::OnceCell;
use std::ffi::c_char;
use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

use super::{Error, api};

/// LLVM recurses on the shape of its input. Pages that it does not touch cost nothing.
const STACK_BYTES: usize = 256 << 20;

type Reporter = Box<dyn Fn(String)>;

thread_local! {
    static REPORTER: OnceCell<Reporter> = const { OnceCell::new() };
}

/// Runs `work`, turning a fatal error inside it into [`Error::Codegen`].
pub(super) fn contain<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    let (sender, receiver) = mpsc::channel();
    let run = move || {
        let on_fatal = sender.clone();
        let reporter: Reporter = Box::new(move |reason| drop(on_fatal.send(Err(Error::Codegen(reason)))));
        REPORTER.with(|cell| drop(cell.set(reporter)));
        drop(sender.send(work()));
    };
    let spawned = thread::Builder::new().name("stratir-llvm".into()).stack_size(STACK_BYTES).spawn(run);
    spawned.map_err(|error| Error::Codegen(format!("cannot start a thread: {error}")))?;
    receiver.recv().expect("the thread that runs LLVM panicked")
}

pub(super) unsafe extern "C" fn handler(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { api::copy_text(reason) };
    REPORTER.with(|cell| match cell.get() {
        Some(report) => {
            report(reason);
            loop {
                thread::park();
            }
        }
        // Someone else in the process uses the same LLVM, which is about to exit.
        None => _ = writeln!(io::stderr(), "LLVM ERROR: {reason}"),
    });
}
