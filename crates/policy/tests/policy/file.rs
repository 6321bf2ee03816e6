use std::time::Duration;

use vetogate_policy::{InboxUse, Kind, Policy, PolicyScope, Zone};

const FULL: &str = r#"version = 1
[zones]
red = ["core/**"]
[[rule]]
id = "no-trades"
command = "broker order *"
verdict = "deny"
why = "Trades are placed by a person."
[[exception]]
rule = "git.push"
branch = "feat/*"
expires = 2030-01-01
why = "Reviewed later."
[tools]
Bash = { safe = ["git status"] }
[[signer]]
name = "first"
key = "ssh-ed25519 AAAA"
kinds = ["call"]
[approvals]
inbox = "always"
lasts = "2 days"
"#;

fn parse(text: &str) -> Policy {
    Policy::parse(None, Some(text)).unwrap()
}

#[test]
fn a_compiled_policy_survives_being_stored() {
    let policy = Policy::parse(Some(FULL), Some(FULL)).unwrap();
    assert_eq!(
        postcard::from_bytes::<Policy>(&postcard::to_stdvec(&policy).unwrap()).unwrap(),
        policy
    );
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    assert_eq!(parse(&format!("\u{feff}{}", FULL.replace('\n', "\r\n"))), parse(FULL));
    assert_eq!(parse(""), Policy::default());
}

#[test]
fn signers_and_approvals_are_carried_and_listed() {
    let policy = parse(FULL);
    let (signer, approvals) = (policy.signers().next().unwrap(), policy.approvals());
    assert!(signer.may_sign(Kind::Call) && !signer.may_sign(Kind::Policy));
    assert_eq!(approvals.inbox, InboxUse::Always);
    assert_eq!(
        (approvals.wait, approvals.lasts),
        (Duration::from_mins(15), Duration::from_hours(48))
    );
    let listing = policy.listing();
    assert_eq!(listing.signers, ["first, for call (ssh-ed25519 AAAA)"]);
    assert_eq!(listing.commands, ["git status"]);
    let exception = "`git.push` for branch `feat/*` to the project's own remote, until 2030-01-02T00:00:00Z (\"Reviewed later.\")";
    assert_eq!(listing.exceptions, [exception]);
}

#[test]
fn a_policy_with_zones_decisions_rules_an_agent_and_a_site_compiles() {
    let policy = parse(include_str!("every_section.toml"));
    assert_eq!(policy.zone(Zone::Private, PolicyScope::Project), ["private/**"]);
    assert_eq!(policy.decisions().path, "decisions");
    assert_eq!(policy.listing().exceptions.len(), 1);
    assert_eq!(Vec::from_iter(policy.agent_names()), ["writer"]);
    assert_eq!(policy.ship_targets().count(), 1);
}

#[test]
fn each_mistake_is_an_error_on_its_line() {
    let cases = [
        ("version = 1", "version = 2", 1, "reads version 1"),
        ("[zones]", "[zone]", 2, "did you mean `zones`?"),
        ("[zones]", "[ship.site]", 3, "unknown key `red`"),
        ("red =", "privat =", 3, "did you mean `private`?"),
        ("core/**", "*.{a,b}", 3, "braces"),
        ("core/**", "[a", 3, "not a path pattern"),
        ("core/**", "../a", 3, "without `.` or `..`"),
        ("no-trades", "zone.red", 5, "already has this id"),
        ("command = \"broker order *\"", "", 5, "needs one of"),
        ("command =", "comand =", 6, "did you mean `command`?"),
        ("\"broker order *\"", "[]", 6, "matches nothing"),
        ("broker order *", "a | b", 6, "one command"),
        ("broker order *", "a > b", 6, "one command"),
        ("broker order *", "a $b", 6, "one command"),
        ("command = \"broker order *\"", "effect = 'depoly'", 6, "did you mean `deploy`?"),
        ("command = \"broker order *\"", "host = 'https://a'", 6, "name alone"),
        ("command =", "effect = 'push'\npath =", 7, "`push` has no path"),
        ("\"deny\"", "\"pass\"", 7, "expected `ask`, `deny`"),
        ("\"git.push\"", "\"git.psuh\"", 10, "did you mean `git.push`?"),
        ("\"git.push\"", "\"guard.files\"", 10, "hard deny"),
        ("2030-01-01", "'soon'", 12, "write a day"),
        ("why = \"Reviewed later.\"", "", 9, "missing key `why`"),
        ("Reviewed later.", " ", 13, "must not be empty"),
        ("{ safe", "{ save", 15, "did you mean `safe`?"),
        ("[\"call\"]", "[]", 19, "at least one kind"),
        ("2 days", "-1h", 22, "write a time"),
    ];
    for (old, new, line, message) in cases {
        let error = Policy::parse(None, Some(&FULL.replacen(old, new, 1))).unwrap_err();
        assert!(error.line == line && error.message.contains(message), "{new}: {error}");
    }
}

#[test]
fn a_rendered_error_underlines_the_mistake() {
    let text = "[zones]\nread = []\n";
    let error = Policy::parse(Some(text), None).unwrap_err();
    assert_eq!(error.scope, PolicyScope::User);
    assert!(error.render("vetogate.toml", text, false).contains("2 | read = []\n  | ^^^^"));
}

#[test]
fn an_exception_to_a_users_rule_is_refused_in_a_project() {
    let error = Policy::parse(Some(FULL), Some("[[exception]]\nrule = 'no-trades'\nwhy = 'x'"));
    assert!(error.unwrap_err().message.contains("a project cannot loosen"));
}

#[test]
fn every_example_in_the_manual_parses() {
    let manual = concat!(
        include_str!("../../../../docs/policy.md"),
        include_str!("../../../../docs/exceptions.md")
    );
    let examples: Vec<_> =
        manual.split("```toml\n").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert!(examples.len() > 3);
    for example in examples {
        assert_ne!(parse(example), Policy::default());
    }
}
