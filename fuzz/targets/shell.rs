//! The shell parser, the analysis and the default policy.

#![no_main]

use vetogate_effects::MemoryFacts;
use vetogate_fuzz::{rule, shell};
use vetogate_policy::Policy;

libfuzzer_sys::fuzz_target!(|command: &str| {
    rule(&shell(command), &MemoryFacts::example(), &Policy::default());
});
