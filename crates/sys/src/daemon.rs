//! Starting a process that outlives this one.

#![allow(unsafe_code, reason = "only the child itself can let go of what it has inherited")]

use std::fs;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// The process will hold nothing of this one's but the streams that it is given: not its group,
/// which a host may end with the hook, nor its folder, nor a pipe or lock that someone waits on.
pub fn detach(command: &mut Command) -> &mut Command {
    let listed = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = listed.filter_map(|it| it.file_name().to_str()?.parse().ok());
    let inherited: Vec<RawFd> = open.filter(|&it| it > libc::STDERR_FILENO).collect();
    let let_go = move || {
        for &descriptor in &inherited {
            // SAFETY: it only sets a flag, and fails harmlessly on a descriptor that is closed.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        Ok(())
    };
    // SAFETY: `fcntl` may be called between fork and exec, and nothing is allocated.
    unsafe { command.process_group(0).current_dir("/").pre_exec(let_go) }
}
