//! What zsh reads otherwise than bash.

use vetogate_effects::MemoryFacts;

use crate::check_in;

const UNREADABLE: &str = "code.unreadable";

fn project() -> MemoryFacts {
    MemoryFacts::example().file("src/b.py", "").file("src/deep/er/n.py", "")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let started = |command: &str| format!("zsh -c '{}'", command.replace('\'', r"'\''"));
    let commands: Vec<_> = cases.iter().map(|(command, _)| started(command)).collect();
    let cases = commands.iter().zip(cases).map(|(command, case)| (command.as_str(), case.1));
    check_in(&project(), &cases.collect::<Vec<_>>());
}

#[test]
fn variables_are_not_split_and_arrays_start_at_one() {
    check(&[
        ("f='a b'; rm $f", "delete a b"),
        ("f='a b'; rm $=f", "delete a; delete b"),
        ("f='a b'; setopt sh_word_split; rm $f", "delete a; delete b"),
        ("f='a b'; g() { emulate -L zsh; set -y; }; g; rm $f", "delete a b"),
        ("a=(src/app.py x); rm ${a[1]}", "delete src/app.py"),
        ("a=(src/app.py x); rm $a[1]", "delete src/app.py"),
        ("a=(x src/app.py); rm -f $a", "delete x; delete src/app.py"),
        ("a=(x); rm -r src/${a[0]}", "delete src"),
        ("f=src/app.py; rm -r $f:h", "delete src"),
        ("f=src/app.txt; rm $f:r.py", "delete src/app.py"),
        ("rm ${(f)\"$(printf 'a b\\nc')\"}", "delete a b; delete c"),
        ("d=/etc; rm ~d/a", "delete /etc/a"),
        ("rm exp{1..$n}", "delete exp…"),
    ]);
}

#[test]
fn patterns_reach_what_they_do_in_zsh() {
    check(&[
        ("rm **/er/*.py", "delete src/deep/er/n.py"),
        ("rm -r **/er/", "delete src/deep/er"),
        ("rm src/*.(o|a)(N) src/(b|c).py", "delete src/b.py"),
        ("rm -r src/*(/)", "delete src/deep"),
        ("setopt extendedglob; rm -r src/^(b.py|deep)", "delete src/app.py"),
        ("noglob rm src/*", "delete src/*"),
        ("cd src; cd none*(N); rm a", "delete /home/user/a"),
        // A pattern that matches nothing stops its command.
        ("f=a; read f none* <<< b; rm $f", "delete …; delete a"),
    ]);
    check_in(&project(), &[("rm -r **/er/", "delete **/er; delete src/deep/er")]);
}

#[test]
fn redirects_clobber_and_join_pipes() {
    for operator in [">!", ">|", ">&!", "&>!", "&>|", "2>!"] {
        check(&[(&format!("echo x {operator} a"), "write a")]);
    }
    for operator in [">>!", ">>|", ">>&", ">>&!", "&>>!"] {
        check(&[(&format!("echo x {operator} a"), "append a")]);
    }
    check(&[
        ("echo 'rm a' > b | sh", "write b; delete a"),
        ("echo 'rm a' | sh <<< 'rm b'", "delete a; delete b"),
        ("echo 'rm a' | > s; sh s", "write s; delete a"),
    ]);
}

#[test]
fn the_end_of_a_pipeline_and_zshs_own_commands_are_followed() {
    check(&[
        ("echo src/app.py | read f; rm $f", "delete src/app.py"),
        ("echo a | cd src; rm app.py", "delete src/app.py"),
        ("chdir src; rm app.py", "delete src/app.py"),
        ("cd src; cd src notes; rm a", "delete notes/a"),
        ("=rm a; zf_rm b; {rm c}; nocorrect v=1 rm d", "delete a; delete b; delete c; delete d"),
        ("v=a; echo b | while read v; do :; done; rm -r src/$v", "delete src"),
        ("f=a; f=b && f=c & rm $f", "delete b"),
        ("g() { break; }; for f in a b; do g; done; rm $f", "delete a"),
        ("print -l a b | xargs rm", "delete a; delete b"),
        ("echo ':\\nrm a' | sh", "delete a"),
        ("rm() { :; }; unfunction rm; rm a", "delete a"),
        ("f() { trap 'rm a' EXIT; }; f; cd src", "delete a; delete src/a"),
        ("zmv 'src/b.(py)' '${f:r}.txt'", "write src/b.txt; delete src/b.py"),
        ("for f (a b) rm $f; repeat 2 rm c", "delete a; delete b; delete c"),
    ]);
}

#[test]
fn short_forms_are_followed() {
    check(&[
        ("() { rm $1 } a", "delete a"),
        ("function { local f=a; rm $f }; f=b; () { local f=c }; rm $f", "delete a; delete b"),
        ("foreach f (a b)\nrm $f\nend", "delete a; delete b"),
        (
            "if [[ -t 0 ]] { rm a } elif [[ -t 1 ]] { rm b } else { rm c }",
            "delete a; delete b; delete c",
        ),
        ("if [[ -t 0 ]] rm a; rm b", "delete a; delete b"),
        ("for f in a; do; rm $f; ; done", "delete a"),
        ("n=7; rm x${(l:3::0:)n}", "delete x…"),
        ("v=a; rm x${(ps:\\n:)v}", "delete x…"),
    ]);
}

#[test]
fn harmless_forms_have_no_effect() {
    let commands = [
        "ls **/*.py(N)",
        "for f in src/*.py; echo $f",
        "wc -l =(ls) =(ls)",
        "sleep 0 &!",
        "set -euo pipefail; setopt no_nomatch",
        "[[ $v == (a|b)* ]] && echo {\"a\":1} ${#v} $+commands[git]",
        "autoload -U zmv; zmv -n '(*).md' '$1.txt'",
    ];
    check(&commands.map(|command| (command, "")));
}

#[test]
fn a_form_that_is_not_followed_asks() {
    let commands = [
        "ls *(e:'rm $REPLY':)",
        "ls *(+f)",
        "echo ${(e)v}",
        "echo ${v::=a}",
        "setopt ksh_arrays",
        "emulate sh",
        "alias -g A=b",
        "hash ls=/bin/rm",
        "functions[ls]='rm a'",
        "chpwd() { ls; }",
        "TRAPEXIT() { ls; }",
        "zmodload zsh/net/tcp",
        "zargs a -- rm",
        "1=a",
        "echo ${(l:n=1:)v}",
        "{ ls } always { rm a }",
        "for a b in 1 2; rm $b",
        "(echo a(b; rm a)",
    ];
    check(&commands.map(|command| (command, UNREADABLE)));
}

#[test]
fn a_script_is_read_by_the_shell_that_is_named_or_else_by_its_first_line() {
    let body = "f=a.txt; rm $f:r\n";
    let facts = project().file("z", &format!("#!/usr/bin/env zsh\n{body}")).file("plain", body);
    check_in(
        &facts,
        &[
            ("./z", "delete a"),
            ("zsh plain", "delete a"),
            ("zsh < plain", "read plain; delete a"),
            ("bash z", "delete a.txt:r"),
            ("zsh -c ./plain", "delete a.txt:r"),
        ],
    );
}
