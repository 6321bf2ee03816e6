use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::calls::{Mentions, each_call};
use super::journal::{Journal, MAX_OPEN_CALLS};
use super::lines::{Begin, End, Line, Moment, Plan, Stamp, Step};
use super::ownership::Ownership;
use super::past::{Held, Past};

struct NoSnapshots;

impl Past for NoSnapshots {
    fn before(&self, _: &Path, _: Moment) -> Held {
        Held::NoSnapshot
    }
}

fn journal(folder: &TempDir, name: &str) -> Journal {
    Journal(folder.path().join(name))
}

fn begin(journal: &Journal, call: &str, at: u64, steps: Vec<Step>) {
    let plan = Plan { may_make_files: false, steps };
    journal.append(&Line::Begin(Box::new(Begin {
        call: call.to_owned(),
        at,
        plan,
        asked: None,
        copy: None,
    })));
}

fn end(journal: &Journal, call: &str, at: u64) {
    journal.append(&Line::End(End { call: call.to_owned(), started: None, at, left: Vec::new() }));
}

fn made(path: impl Into<PathBuf>) -> Vec<Step> {
    vec![Step::Made(path.into())]
}

/// Over a mebibyte of calls that have ended, each about a file of its own.
fn fill(journal: &Journal) {
    for number in 0..1200 {
        let call = format!("filler-{number}");
        begin(journal, &call, 0, made(format!("/other/{}/{number}", "x".repeat(900))));
        end(journal, &call, 0);
    }
}

#[test]
fn a_call_ends_once_however_much_came_after_its_beginning() {
    let folder = TempDir::new().unwrap();
    let journal = journal(&folder, "session");
    begin(&journal, "slow \"one\"", 7, made("/a"));
    fill(&journal);
    assert!(journal.end("never begun", None).is_none());
    fill(&journal);
    assert_eq!(journal.end("slow \"one\"", None).unwrap().at, 7);
    assert!(journal.end("slow \"one\"", None).is_none());
}

#[test]
fn an_end_does_not_read_what_is_indexed() {
    let folder = TempDir::new().unwrap();
    let journal = journal(&folder, "session");
    begin(&journal, "slow", 7, made("/a"));
    fill(&journal);
    journal.end("never begun", None);
    // Whoever read the indexed part again would take this line for the end of the call.
    let text = fs::read_to_string(&journal.0).unwrap();
    fs::write(
        &journal.0,
        text.replacen(r#"{"end.1":{"call":"filler-0","#, r#"{"end.1":{"call":"slow"    ,"#, 1),
    )
    .unwrap();
    assert!(journal.end("slow", None).is_some());
}

#[test]
fn a_damaged_or_outdated_index_is_made_again() {
    let folder = TempDir::new().unwrap();
    for index in ["", "{", r#"{"version":1,"bytes":99999999,"open":[]}"#] {
        let journal = journal(&folder, &format!("session-{}", index.len()));
        begin(&journal, "slow", 7, made("/a"));
        fill(&journal);
        fs::write(journal.0.with_extension("open"), index).unwrap();
        assert!(journal.end("slow", None).is_some(), "{index}");
    }
}

#[test]
fn only_the_latest_calls_without_an_end_are_waited_for() {
    let folder = TempDir::new().unwrap();
    let journal = journal(&folder, "session");
    (0..=MAX_OPEN_CALLS).for_each(|number| begin(&journal, &number.to_string(), 0, made("/a")));
    assert!(journal.end("0", None).is_none() && journal.end("1", None).is_some());
}

#[test]
fn calls_come_in_order_of_time_each_with_its_own_end() {
    let folder = TempDir::new().unwrap();
    let [one, two] = ["one", "two"].map(|name| journal(&folder, name));
    begin(&one, "a", 1, made("/in/a"));
    begin(&one, "b", 3, made("/in/b"));
    end(&one, "b", 30);
    end(&one, "a", 10);
    // The end belongs to the second call of this name, which is about another folder.
    begin(&one, "c", 4, made("/in/c"));
    begin(&one, "c", 5, made("/out/c"));
    end(&one, "c", 50);
    begin(&two, "a", 2, made("/in/d"));
    end(&two, "a", 20);
    let (wanted, mut calls) = (Mentions::of(&["/in".into()]), Vec::new());
    each_call(&[one.0, two.0], &wanted, |(begin, end)| calls.push((begin.at, end.map(|it| it.at))))
        .unwrap();
    assert_eq!(calls, [(1, Some(10)), (2, Some(20)), (3, Some(30)), (4, None)]);
}

#[test]
#[ignore = "slow"]
fn a_long_journal_gives_the_same_answers_as_a_short_one() {
    let folder = TempDir::new().unwrap();
    let carried = |from: &str, to: &str| {
        vec![Step::Made(to.into()), Step::Carried { from: from.into(), to: to.into() }]
    };
    let found =
        |path: &str| vec![Step::Found { path: path.into(), stamp: Stamp::default(), blob: None }];
    let own = ["/p/new", "/p/copy", "/p/copy of copy"];
    let others = ["/p/ne", "/p/edited", "/p/taken", "/p/taken again", "/p/gone/a", "/p/unnamed"];
    for is_long in [false, true] {
        let journal = journal(&folder, &is_long.to_string());
        for steps in [
            made("/p/new"),
            made("/tmp/a"),
            carried("/tmp/a", "/p/copy"),
            carried("/p/copy", "/p/copy of copy"),
            found("/p/edited"),
            carried("/q/users", "/p/taken"),
            carried("/p/taken", "/p/taken again"),
            made("/p/gone/a"),
            vec![Step::Removed("/p/gone".into())],
        ] {
            begin(&journal, "call", 0, steps);
        }
        if is_long {
            fill(&journal);
        }
        let shared = Ownership::default();
        for name in others.iter().chain(&own) {
            let path = Path::new(name);
            let answers = [
                shared.created(&journal, path, &NoSnapshots),
                Ownership::default().created(&journal, path, &NoSnapshots),
                Ownership::created_by_any([journal.clone()].into_iter(), path, &NoSnapshots),
            ];
            assert_eq!(answers, [own.contains(name); 3], "{name} {is_long}");
        }
    }
}
