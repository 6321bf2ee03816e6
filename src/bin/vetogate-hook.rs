//! What a host starts before and after every tool call.

// Rust's own start-up reads /proc/self/maps and maps a signal stack, only to name a stack overflow.
#![cfg_attr(not(test), no_main)]

#[allow(unsafe_code, reason = "this is the program's only `main`")]
#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn main() -> ! {
    vetogate_hook::run()
}
