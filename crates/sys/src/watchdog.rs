//! The last resort against a hook that hangs, as it may on a dead network disk. Some hosts run the
//! call once they stop waiting, so the process ends itself first, with an exit code that blocks.

#![allow(unsafe_code, reason = "a timer signal costs two system calls, and a thread far more")]

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

const MESSAGE: &[u8] = b"Vetogate could not judge this call in time, so it is blocked.\n\
    Next: if it happens again, tell a person.\n";

/// Negative while the watchdog is off.
static EXIT_CODE: AtomicI32 = AtomicI32::new(-1);

/// Ends this process with `exit_code` once `timeout` has passed.
pub fn start(timeout: Duration, exit_code: u8) {
    set_exit_code(exit_code);
    // SAFETY: the handler makes only calls that are allowed in one, and reads only statics.
    unsafe { libc::signal(libc::SIGALRM, give_up as *const () as libc::sighandler_t) };
    set_alarm(timeout);
}

pub fn set_exit_code(exit_code: u8) {
    EXIT_CODE.store(exit_code.into(), Ordering::Relaxed);
}

/// Allows for a wait that has a timeout of its own, such as that for a person.
pub fn postpone(by: Duration) {
    if EXIT_CODE.load(Ordering::Relaxed) >= 0 {
        set_alarm(set_alarm(Duration::ZERO).saturating_add(by));
    }
}

/// Returns what was left of the earlier alarm.
fn set_alarm(timeout: Duration) -> Duration {
    // SAFETY: it takes a number and touches no memory.
    let left = unsafe { libc::alarm(timeout.as_secs().try_into().unwrap_or(u32::MAX)) };
    Duration::from_secs(left.into())
}

extern "C" fn give_up(_: libc::c_int) {
    // SAFETY: `write` and `_exit` are async-signal-safe, and the message is static.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(EXIT_CODE.load(Ordering::Relaxed))
    }
}
