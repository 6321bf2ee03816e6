//! The readers of policies, hosts' payloads and agents' settings.

#![no_main]

use std::path::Path;

use vetogate_effects::MemoryFacts;
use vetogate_fuzz::{rule, shell};
use vetogate_hosts::{Event, Host, Payload};
use vetogate_policy::{Policy, compare, settings_change};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let facts = MemoryFacts::example();
    match Policy::parse(None, Some(text)) {
        Ok(policy) => {
            assert_eq!(compare(&policy, &policy).loosens, [""; 0]);
            compare(&Policy::default(), &policy);
            rule(&shell("cp README.md notes; git push origin main"), &facts, &policy);
        }
        Err(error) => drop(error.render("vetogate.toml", text, false)),
    }
    for host in [Host::Claude, Host::Codex, Host::Gemini] {
        if let Ok(Payload { event: Event::BeforeTool(tool), .. }) =
            Payload::parse(host, text.as_bytes())
        {
            rule(&tool.call, &facts, &Policy::default());
        }
    }
    for settings in
        ["/p/.claude/settings.json", "/p/.codex/config.toml", "/p/.gemini/settings.json"]
    {
        settings_change(Path::new(settings), None, Some(text));
    }
});
