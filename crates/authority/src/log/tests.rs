use std::fs;
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use super::*;

fn log_of(count: usize) -> (TempDir, Log) {
    let home = TempDir::new().unwrap();
    let log = Log::new(&System::in_home(home.path()).unwrap());
    (0..count).for_each(|index| add(&log, &format!("call {index}")));
    (home, log)
}

fn add(log: &Log, item: &str) {
    log.append(&LogEntry::new(Checkpoint::Hook, item, LogStatus::Denied)).unwrap();
}

fn rearrange(log: &Log, change: impl FnOnce(&mut Vec<String>)) {
    let text = fs::read_to_string(&log.lines).unwrap();
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    change(&mut lines);
    fs::write(&log.lines, lines.concat()).unwrap();
}

fn fault_after(change: impl FnOnce(&mut Vec<String>)) -> Option<LogFault> {
    let (_home, log) = log_of(4);
    rearrange(&log, change);
    let fault = log.verify().unwrap().fault;
    add(&log, "later");
    assert!(log.verify().unwrap().fault.is_some(), "a later entry hid {fault:?}");
    fault
}

#[test]
fn an_untouched_log_verifies_and_is_private() {
    assert_eq!(log_of(0).1.verify().unwrap().fault, None);
    let (_home, log) = log_of(3);
    let audit = log.verify().unwrap();
    assert_eq!((audit.entries, audit.fault), (3, None));
    assert_eq!(fs::metadata(&log.lines).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn each_kind_of_tampering_is_found_and_stays_found() {
    let edit = |lines: &mut Vec<String>| lines[3] = lines[3].replace("denied", "approved");
    assert_eq!(fault_after(edit), Some(LogFault::Edited { line: 4 }));
    let skipped = Some(LogFault::OutOfOrder { line: 2, expected: 2, found: 3 });
    assert_eq!(fault_after(|lines| drop(lines.remove(1))), skipped);
    assert_eq!(fault_after(|lines| lines.swap(1, 2)), skipped);
    let junk = |lines: &mut Vec<String>| lines.insert(1, "junk\n".to_owned());
    assert_eq!(fault_after(junk), Some(LogFault::Unlinked { line: 3 }));
    let cut = |found| Some(LogFault::Truncated { expected: 4, found });
    assert_eq!(fault_after(|lines| lines.truncate(3)), cut(3));
    assert_eq!(fault_after(Vec::clear), cut(0));
}

#[test]
fn a_log_replaced_by_another_sound_one_is_found() {
    let ((_one, log), (_two, other)) = (log_of(2), log_of(2));
    fs::copy(&other.lines, &log.lines).unwrap();
    assert_eq!(log.verify().unwrap().fault, Some(LogFault::Rewritten { line: 2 }));
}

#[test]
fn a_missing_head_is_found_and_stays_found() {
    let (_home, log) = log_of(2);
    fs::remove_file(&log.head).unwrap();
    assert_eq!(log.verify().unwrap().fault, Some(LogFault::NoHead));
    add(&log, "later");
    assert!(log.verify().unwrap().fault.is_some());
}

#[test]
fn a_writer_killed_after_any_byte_leaves_a_log_that_verifies_and_grows() {
    let (_home, log) = log_of(1);
    let (head, before) = (fs::read(&log.head).unwrap(), fs::read(&log.lines).unwrap().len());
    add(&log, "interrupted");
    let whole = fs::read(&log.lines).unwrap();
    for length in before..=whole.len() {
        fs::write(&log.lines, &whole[..length]).unwrap();
        fs::write(&log.head, &head).unwrap();
        assert_eq!(log.verify().unwrap().fault, None, "cut at {length}");
        add(&log, "next");
        assert_eq!(log.verify().unwrap().fault, None, "cut at {length}");
        assert_eq!(log.entries().unwrap().last().unwrap().unwrap().entry.item, "next");
    }
}

#[test]
fn a_signed_statement_is_kept_whole_while_the_item_is_masked() {
    let (_home, log) = log_of(0);
    let mut entry = LogEntry::new(Checkpoint::Inbox, "TOKEN=hunter2 deploy", LogStatus::Approved);
    entry.statement = Some(serde_json::json!({"signature": "key_token=abc"}));
    log.append(&entry).unwrap();
    let kept = log.entries().unwrap().next().unwrap().unwrap().entry;
    assert_eq!((kept.item.as_str(), kept.statement), ("TOKEN=*** deploy", entry.statement));
}
