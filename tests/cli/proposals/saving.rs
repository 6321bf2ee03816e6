//! Proposals and their targets, as people and their editors save them.

use super::{AFTER, BEFORE, PAGE, PRICES, fixture};

fn from_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
#[ignore = "slow"]
fn a_proposal_is_the_same_request_however_it_is_saved() {
    let fixture = fixture();
    let fenced = |line: &str| format!("```markdown\n{line}\n```");
    let (was, becomes) = ("- Basic costs $10.", "- Basic costs $12.");
    for saved in [
        PAGE.to_owned(),
        PAGE.replace('\n', "\r\n"),
        PAGE.replace('\n', "\r"),
        format!("\u{feff}{PAGE}"),
        from_windows(PAGE),
        PAGE.replace("## Was", "# WAS").replace("## Becomes", "### becomes:"),
        PAGE.replace("## Why", "Why?\n----"),
        format!("\n\n{}\n\n", PAGE.replace("\n\n", "\n\n\n \n").replace("action", "\naction")),
        PAGE.replace("\n\n#", "\n#").replace("\n\n-", "\n-").trim_end().to_owned(),
        PAGE.replace('\n', " \n"),
        PAGE.replace("target: brain/prices.md", "Target: \"./brain/prices.md\""),
        PAGE.replace("change", "Change").replace("submitted-by", "submitted_by"),
        PAGE.replace(was, &fenced(was)).replace(becomes, &fenced(becomes)),
        PAGE.replace("## Was", "# Raise the price\n\n## Was"),
    ] {
        assert_eq!(fixture.world.propose(&saved).waiting()["request"], 1, "{saved:?}");
    }
    fixture.sign(&fixture.world.propose(&from_windows(PAGE)).waiting());
    assert_eq!(fixture.world.read(PRICES), AFTER);
}

#[test]
fn a_target_keeps_its_line_ends_and_its_byte_order_mark() {
    let fixture = fixture();
    fixture.world.write(PRICES, &from_windows(BEFORE));
    fixture.sign(&fixture.world.propose(&PAGE.replace("$12.", "$12.\n- Tax is extra.")).waiting());
    let after = AFTER.replace("$12.", "$12.\n- Tax is extra.");
    assert_eq!(fixture.world.read(PRICES), from_windows(&after));
}
