//! Keeps a program from typing into its terminal, where the person's shell would read it.
//!
//! `setsid` would prevent it too, but the client would then get no window resize and no Ctrl-C.

const TIOCSTI: u32 = 0x5412;
const TIOCLINUX: u32 = 0x541C;

/// The number of `ioctl` in each calling convention that this processor runs.
const IOCTLS: &[(u32, u32)] = if cfg!(target_arch = "x86_64") {
    // x86-64, its x32 variant under both numbers, and i386.
    &[(0xC000_003E, 16), (0xC000_003E, 0x4000_0010), (0xC000_003E, 0x4000_0202), (0x4000_0003, 54)]
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    &[(0xC000_00B7, 29), (0x4000_0028, 54)]
} else {
    &[]
};

// Offsets in `struct seccomp_data`. The kernel reads only the low half of an `ioctl` request.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const REQUEST: u32 = 24;

const ALLOW: u32 = 0x7FFF_0000;
const NOT_PERMITTED: u32 = 0x0005_0001;

/// The filter as the kernel takes it. `None` on a processor whose numbers are not listed.
pub(super) fn filter() -> Option<Vec<u8>> {
    let mut program = Vec::new();
    for &(architecture, number) in IOCTLS {
        program.extend([
            load(ARCHITECTURE),
            skip(architecture, 0, 6),
            load(NUMBER),
            skip(number, 0, 4),
            load(REQUEST),
            skip(TIOCSTI, 1, 0),
            skip(TIOCLINUX, 0, 1),
            answer(NOT_PERMITTED),
        ]);
    }
    program.push(answer(ALLOW));
    (!IOCTLS.is_empty()).then(|| program.concat())
}

fn load(offset: u32) -> Vec<u8> {
    instruction(0x20, [0, 0], offset)
}

fn skip(value: u32, if_equal: u8, otherwise: u8) -> Vec<u8> {
    instruction(0x15, [if_equal, otherwise], value)
}

fn answer(action: u32) -> Vec<u8> {
    instruction(0x06, [0, 0], action)
}

fn instruction(code: u16, jumps: [u8; 2], value: u32) -> Vec<u8> {
    [&code.to_ne_bytes()[..], &jumps, &value.to_ne_bytes()].concat()
}
