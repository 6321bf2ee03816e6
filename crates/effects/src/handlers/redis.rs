//! `redis-cli`, whose operands together are one command.

use crate::address::{host_of, is_local};
use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Language};
use crate::languages::{Aim, Code};
use crate::stream::Stream;

pub(super) fn redis(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let host = args.values("-h").chain(args.values("-u")).map(host_of).find(|it| !is_local(it));
    let aim = Aim::new(host.as_deref(), args.value("-n"));
    let code = Code { language: Language::Redis, arguments: &[], aim, process };
    // A line break in a value must not look like the start of another command.
    let command = args.operands().collect::<Vec<_>>().join(" ").replace(['\r', '\n'], " ");
    if command.is_empty() {
        analysis.run_input(&code);
    } else {
        analysis.run_text(&command, &code);
    }
    Stream::unknown()
}
