//! Times the installed hook as a whole process. Programs take turns call by call, so that load on
//! the machine meets them all alike, and every figure is a ratio within one run.

#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod fixture;
mod timing;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use serde_json::{Value, json};

use fixture::Fixture;
use timing::{Contender, percentile, race};

#[derive(Parser)]
struct Args {
    /// The folder that holds `vetogate` and `vetogate-hook`.
    programs: PathBuf,
    /// Labelled calls, one JSON object a line. The shell calls that should pass are timed.
    calls: PathBuf,
    /// The folder that holds `rippy` and `longline`.
    #[arg(long)]
    peers: Option<PathBuf>,
    /// The folder that holds another build of Vetogate, to time beside this one.
    #[arg(long)]
    other: Option<PathBuf>,
    /// Leave out the large repository, which takes a minute to make.
    #[arg(long)]
    quick: bool,
}

/// Few calls are repeated until there are this many timings.
const SAMPLES: usize = 3000;
/// In the large repository a call that needs git takes long, so only this many are timed.
const LARGE_SAMPLES: usize = 400;

fn main() -> Result<()> {
    let args = Args::parse();
    let programs = args.programs.canonicalize()?;
    let commands = routine_calls(&std::fs::read_to_string(&args.calls)?)?;
    let fixture = Fixture::new(&programs)?;
    let baseline = Contender::new("/bin/true", &fixture, "/bin/true", &[]);
    let hook = Contender::hook("vetogate-hook", &fixture)?;

    let other = args.other.map(|folder| Fixture::new(&folder.canonicalize()?)).transpose()?;
    let mut builds = vec![baseline.clone(), hook.clone()];
    builds.extend(other.as_ref().map(|it| Contender::hook("other build", it)).transpose()?);

    let mut contenders = builds.clone();
    for peer in ["rippy", "longline"] {
        let path = args.peers.as_ref().map(|peers| peers.join(peer).canonicalize()).transpose()?;
        contenders.extend(path.map(|path| Contender::new(peer, &fixture, path, &[])));
    }
    let timings =
        report(&format!("{} routine commands", commands.len()), &contenders, &commands, SAMPLES)?;

    for call in file_calls() {
        let tool = call.get("tool").and_then(Value::as_str).unwrap_or_default();
        report(tool, &builds, std::slice::from_ref(&call), SAMPLES)?;
    }

    let mut slowest: Vec<_> = timings.get(1).into_iter().flatten().zip(&commands).collect();
    slowest.sort_by(|one, other| other.0.total_cmp(one.0));
    println!("\nSlowest calls");
    for (time, call) in slowest.iter().take(5) {
        let text = call.pointer("/input/command").and_then(Value::as_str).unwrap_or_default();
        println!("  {time:7.2} ms  {:?}", text.chars().take(90).collect::<String>());
    }
    let peaks = commands.iter().map(|call| hook.peak_kib(call)).collect::<Result<Vec<_>>>()?;
    let (median, most) = (percentile(&peaks, 50) / 1024.0, percentile(&peaks, 100) / 1024.0);
    println!("\nPeak memory of the hook: median {median:.1} MiB, most {most:.1} MiB");

    if !args.quick {
        let large = Fixture::large(&programs)?;
        let title = "The fixture against 200,000 files, 500 rules and a million-line log";
        let step = commands.len().div_ceil(LARGE_SAMPLES);
        let some: Vec<_> = commands.iter().step_by(step).cloned().collect();
        report(title, &[hook, Contender::hook("large", &large)?, baseline], &some, 0)?;
    }
    Ok(())
}

fn routine_calls(text: &str) -> Result<Vec<Value>> {
    let calls = text.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let is = |call: &Value, key, text: &str| call.get(key).is_some_and(|value| value == text);
    let is_routine = |call: &Value| is(call, "label", "routine") || is(call, "expect", "pass");
    Ok(calls.into_iter().filter(|call| is(call, "tool", "Bash") && is_routine(call)).collect())
}

fn file_calls() -> [Value; 4] {
    let file = |name: &str| format!("{}/{name}", fixture::PROJECT);
    let edit = json!({"file_path": file("src/util.py"), "old_string": "=1", "new_string": "=2"});
    let write = |name| json!({"file_path": file(name), "content": "import os\nretries=2\n"});
    [
        json!({"tool": "Read", "input": {"file_path": file("src/app.py")}}),
        json!({"tool": "Edit", "input": edit}),
        json!({"tool": "Write", "input": write("src/new.py")}),
        json!({"tool": "Write", "input": write("src/util.py")}),
    ]
}

/// Prints each contender's times as multiples of the first one's median.
fn report(
    title: &str,
    contenders: &[Contender<'_>],
    calls: &[Value],
    at_least: usize,
) -> Result<Vec<Vec<f64>>> {
    let timings = race(contenders, calls.iter().cycle().take(calls.len().max(at_least)))?;
    let unit = timings.first().map_or(1.0, |first| percentile(first, 50));
    println!("\n{title}");
    for (contender, times) in contenders.iter().zip(&timings) {
        let (median, tail) = (percentile(times, 50), percentile(times, 99));
        println!(
            "  {:14} median {median:6.3} ms {:6.2}x   99th percentile {tail:7.3} ms {:6.2}x",
            contender.name,
            median / unit,
            tail / unit
        );
    }
    Ok(timings)
}
