//! Plans as agents and people write and save them.

use vetogate_requests::Reply;

use super::{NEW, REASON};
use crate::support::approvals::ApprovalFixture;

#[test]
fn a_sheet_with_empty_parts_is_refused_with_every_fault_and_its_line() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let skeleton = world.vetogate(&["plan", "new"]).succeeded().stdout;
    let refused = world.vetogate(&["plan", "submit", skeleton.trim()]);
    assert_eq!(refused.code, 1);
    let faults = [
        ".md:5: `paths` is empty",
        "no title",
        "\"Need\" is empty",
        "\"Cost\" is empty",
        "\"Boundary\" is empty",
        "no question",
        "after \"Answer:\"",
        "after \"Most likely wrong:\"",
    ];
    faults
        .iter()
        .for_each(|fault| assert!(refused.stderr.contains(fault), "{fault}: {refused:#?}"));

    let file = world.write_plan(&["Refunds", "--path", NEW]);
    let sheet = world.read(&file);
    for (from, to, complaint) in [
        ("the lock on a large table.", "", "decision 2 has nothing"),
        ("## Cost", "## Price", "\"Cost\" is missing"),
        (NEW, "../other/**", "without `.` or `..`"),
        ("feat/refunds", "feat/*", "one branch"),
        ("paths:", "supersedes: nothing\npaths:", "no signed record"),
        ("paths:", "repositories: [nowhere]\npaths:", "no project named"),
        ("paths:", "path: x\npaths:", "`path` is not one of"),
        (&sheet, "", "no title"),
    ] {
        world.write(&file, &sheet.replace(from, to));
        let refused = world.vetogate(&["plan", "submit", &file]);
        assert!(refused.code == 1 && refused.stderr.contains(complaint), "{refused:#?}");
    }
    assert_eq!(world.vetogate(&["requests", "--json"]).json(), serde_json::json!([]));
}

#[test]
fn a_sheet_as_people_save_it_is_the_same_request() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    let sheet = world.read(&file);
    let number = world.file_request(&["plan", "submit", &file]);
    let headings = sheet.replace("## Need", "## NEED:").replace("## Decisions", "##   decisions");
    for saved in [
        sheet.replace('\n', "\r\n"),
        format!("\u{feff}{sheet}"),
        format!("\n\n{}", sheet.replace('\n', "\n\n")),
        sheet.replace('\n', " \n").trim_end().to_owned(),
        format!("\u{feff}{}", headings.replace("branch:", "Branch:").replace('\n', "\r\n")),
    ] {
        world.write(&file, &saved);
        assert_eq!(world.file_request(&["plan", "submit", &file]), number, "{saved:?}");
    }
    fixture.decide(number, Reply::APPROVE, Some(REASON));
    assert_eq!(world.decisions(&[]).as_array().unwrap().len(), 1);
    world.append_to(NEW).passes();
}

#[test]
fn a_sheet_that_changes_while_it_waits_is_kept_and_the_change_is_not_signed() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    let number = world.file_request(&["plan", "submit", &file]);
    let wider = world.read(&file).replace(NEW, "db/**");
    world.write(&file, &wider);
    fixture.decide(number, Reply::APPROVE, Some(REASON));
    assert_eq!(world.read(&file), wider);
    world.append_to(NEW).passes();
    world.append_to(super::OLD).denies("does not name this path");
}

#[test]
fn a_sheet_cannot_add_terms_through_its_headings() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.write(&file, &(world.read(&file) + "\n## Paths\n\n**\n\n## Risks\n\n<b>None</b>\n"));
    fixture.decide(world.file_request(&["plan", "submit", &file]), Reply::APPROVE, Some(REASON));
    world.append_to(super::OLD).denies("does not name this path");
    assert!(world.read(&file).contains("## Note: Risks\n\n```\n<b>None</b>\n```"));
}
