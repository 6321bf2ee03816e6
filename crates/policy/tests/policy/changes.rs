use vetogate_policy::{Policy, PolicyChanges, compare};

const RULE: &str = "[[rule]]\nid = 'a'\nwhy = 'x'\n";
const PUSH: &str = "[[exception]]\nrule = 'git.push'\nwhy = 'x'\n";

fn changes(old: &str, new: &str) -> PolicyChanges {
    let [old, new] = [old, new].map(|text| Policy::parse(None, Some(text)).unwrap());
    compare(&old, &new)
}

#[test]
fn a_tightening_is_free_and_its_reverse_is_a_loosening() {
    let rule = |rest: &str| format!("{RULE}{rest}");
    let ask = rule("verdict = 'ask'\ncommand = 'a'");
    let pairs = [
        (String::new(), ask.clone()),
        (ask.clone(), rule("verdict = 'deny'\ncommand = 'a'")),
        (ask.clone(), rule("verdict = 'ask'\ncommand = ['a', 'b']")),
        (ask.clone(), format!("{ask}\nsignatures = 2")),
        (PUSH.to_owned(), String::new()),
        (PUSH.to_owned(), format!("{PUSH}branch = 'a'")),
        (format!("{PUSH}branch = '*'"), format!("{PUSH}branch = ['*', '!main']")),
        (rule("verdict = 'ask'\ncommand = ['a', '!a b']"), ask.clone()),
        (format!("{PUSH}expires = 2031-01-01"), format!("{PUSH}expires = 2030-01-01")),
    ];
    let plain = [
        ("zones.red = []", ""),
        ("zones.red = ['a']", "zones.red = ['a', 'b']"),
        ("zones.red = ['a/*', '!a/b']", "zones.red = ['a/*']"),
        ("", "zones.signatures = 2"),
        ("tools.Bash = { safe = ['a', 'b'] }", "tools.Bash = { safe = ['a'] }"),
        ("tools.Bash = { safe = ['a'] }", "tools.Bash = { safe = ['a', '!a b'] }"),
        ("[tools]\n'a*' = 'all'\nab = 'none'", "[tools]\n'a*' = 'all'"),
        ("", "approvals.inbox = 'always'"),
        ("", "approvals.lasts = '5m'"),
    ];
    for (loose, tight) in pairs.iter().map(|(a, b)| (&**a, &**b)).chain(plain) {
        let forward = changes(loose, tight);
        assert!(forward.loosens.is_empty() && !forward.tightens.is_empty(), "{tight}: {forward:?}");
        assert!(!changes(tight, loose).loosens.is_empty(), "{loose}");
    }
}

#[test]
fn moving_a_negation_to_where_it_counts_is_a_loosening() {
    let moved = changes("zones.red = ['!a/b', 'a/*']", "zones.red = ['a/*', '!a/b']");
    assert_eq!(moved.loosens, ["puts the red zone patterns in another order: `a/*`, `!a/b`"]);
}

#[test]
fn any_change_of_signers_is_a_loosening() {
    let signer = "[[signer]]\nname = 'a'\nkey = 'k'";
    assert_eq!(changes("", signer).loosens, ["adds the signer a, for every kind of request (k)"]);
    assert_eq!(changes(signer, "").loosens.len(), 1);
}

#[test]
fn comments_reasons_and_spelled_out_defaults_change_nothing() {
    let defaults = format!("zones.red = {:?}\n", vetogate_policy::DEFAULT_RED);
    let new = format!("# A note\n{defaults}{}", PUSH.replace("'x'", "'y'"));
    assert_eq!(changes(PUSH, &new), PolicyChanges::default());
}

#[test]
fn naming_a_remote_in_a_push_exception_is_a_loosening() {
    for condition in ["host = '*'", "target = 'mirror'", "tool = 'Bash'", "command = 'jj'"] {
        assert!(!changes(PUSH, &format!("{PUSH}{condition}")).loosens.is_empty(), "{condition}");
    }
}
