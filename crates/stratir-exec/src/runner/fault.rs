//! Turning a fault of the compiled program into a message and exit status 1.

use std::ffi::{c_int, c_void};
use std::io::{Cursor, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{mem, ptr, thread};

use stratir_ir::{Diagnostic, Result};

/// Programs put large arrays on the stack. Pages that they do not touch cost nothing.
const STACK_BYTES: usize = 256 << 20;
/// How far past the end of the stack an access still counts as an overflow; a large frame skips the guard page.
const OVERSHOOT_BYTES: usize = 64 << 20;
const HANDLER_STACK_BYTES: usize = 128 << 10;

const FAULTS: [(c_int, &str, &str); 7] = [
    (libc::SIGSEGV, "SIGSEGV", "made an invalid memory access"),
    (libc::SIGBUS, "SIGBUS", "made an invalid memory access"),
    (libc::SIGFPE, "SIGFPE", "divided an integer by zero, or overflowed in a division"),
    (libc::SIGILL, "SIGILL", "reached a trap or an illegal instruction"),
    (libc::SIGTRAP, "SIGTRAP", "reached a trap"),
    (libc::SIGABRT, "SIGABRT", "aborted"),
    (libc::SIGXFSZ, "SIGXFSZ", "wrote past the limit on the size of a file"),
];

static STACK_TOP: AtomicUsize = AtomicUsize::new(0);

/// Runs `program` on a large stack. If it faults, its output is flushed and the process ends.
pub(super) fn guard<T: Send>(program: impl FnOnce() -> T + Send) -> Result<T> {
    let run = || {
        let _handlers = Handlers::install();
        program()
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("program".into()).stack_size(STACK_BYTES).spawn_scoped(scope, run);
        let thread = thread.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// What to put back when the program has ended.
struct Handlers {
    actions: Vec<(c_int, libc::sigaction)>,
    stack: libc::stack_t,
    _memory: Vec<u8>,
}

impl Handlers {
    fn install() -> Self {
        let mut memory = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES);
        STACK_TOP.store((&raw const memory).addr(), Relaxed);
        // SAFETY: zero is valid for these C structs, `report` has the type that `SA_SIGINFO` asks for, and `memory`
        // is freed only after `drop` has put the old stack back.
        unsafe {
            let own = libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_size: HANDLER_STACK_BYTES, ss_flags: 0 };
            let mut stack = mem::zeroed();
            libc::sigaltstack(&own, &mut stack);
            let replace = |(signal, handler)| {
                let (mut new, mut old): (libc::sigaction, _) = (mem::zeroed(), mem::zeroed());
                new.sa_sigaction = handler;
                // Writing the report may pass the limit on a file's size too, and would then start it again for ever.
                let may_nest = if signal == libc::SIGXFSZ { 0 } else { libc::SA_NODEFER };
                new.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | may_nest;
                libc::sigaction(signal, &new, &mut old);
                (signal, old)
            };
            let faults = FAULTS.map(|(signal, ..)| (signal, report as *const () as libc::sighandler_t));
            // Rust ignores SIGPIPE, under which a program that prints forever would outlive its reader.
            let actions = faults.into_iter().chain([(libc::SIGPIPE, libc::SIG_DFL)]).map(replace).collect();
            Self { actions, stack, _memory: memory }
        }
    }
}

impl Drop for Handlers {
    fn drop(&mut self) {
        // SAFETY: these are the values that the system gave us.
        unsafe {
            self.actions.iter().for_each(|(signal, action)| _ = libc::sigaction(*signal, action, ptr::null_mut()));
            libc::sigaltstack(&self.stack, ptr::null_mut());
        }
    }
}

/// Allocates nothing, since the fault may be inside the allocator.
unsafe extern "C" fn report(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    static FLUSHED: AtomicBool = AtomicBool::new(false);
    // SAFETY: the system passes a valid `info`, and the buffer is live. `fflush` is not made for signal handlers, but
    // its locks are recursive, and if the program has damaged the streams, the next fault comes here and skips it.
    unsafe {
        if !FLUSHED.swap(true, Relaxed) {
            libc::fflush(ptr::null_mut());
        }
        let mut line = Cursor::new([0; 160]);
        _ = describe(&mut line, signal, (*info).si_addr().addr());
        libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), line.position() as usize);
        libc::_exit(1);
    }
}

fn describe(line: &mut impl Write, signal: c_int, address: usize) -> std::io::Result<()> {
    let (_, name, what) = FAULTS.into_iter().find(|fault| fault.0 == signal).unwrap_or(FAULTS[0]);
    let depth = STACK_TOP.load(Relaxed).wrapping_sub(address);
    if signal != libc::SIGSEGV && signal != libc::SIGBUS {
        writeln!(line, "error: the program {what} ({name})")
    } else if depth < STACK_BYTES + OVERSHOOT_BYTES {
        writeln!(line, "error: the program overflowed its stack of {} MiB ({name})", STACK_BYTES >> 20)
    } else {
        writeln!(line, "error: the program {what}, at address {address:#x} ({name})")
    }
}
