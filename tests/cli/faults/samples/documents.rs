//! Plans, drafts, disclosures, proposals and the private mark.

use std::fs;

use vetogate_authority::{Authority, DecisionStatus};

use super::{RELEASED, SETS, Sample};
use crate::support::Ran;
use crate::support::files::files_below;

const PUBLISH: &str = "echo text > output/new.md";

impl Sample {
    fn require(&self, draft: &str) -> Ran {
        self.start(&["PUBLISH_ENABLED=1", "../bin/vetogate", "require", draft], "")
    }

    pub(super) fn check_killed_draft(&self) {
        self.vetogate("submit output/killed.md --gate final").is_refused_for("was killed");
        let text = self.world.read("output/killed.md");
        self.world.write("output/killed.md", "# Spelt\n\nAnother text.\n");
        self.vetogate("submit output/killed.md --gate text").is_refused_for("Never publish this.");
        self.world.write("output/killed.md", &text);
    }

    pub(super) fn released_texts(&self) -> Vec<String> {
        let filing = self.filing();
        let released =
            Authority::disclosures(&filing.system, &filing.project, &filing.requests).unwrap();
        released.iter().map(|it| it.text.clone()).collect()
    }
}

#[test]
fn a_killed_draft_stays_killed_with_or_without_the_queue() {
    for set in SETS {
        Sample::moved(set, "documents").check_killed_draft();
        let sample = Sample::moved(set, "documents");
        fs::remove_file(sample.state().join("queue.sqlite")).unwrap();
        sample.check_killed_draft();
        assert_eq!(sample.world.stage_of("output/killed.md"), "killed");
    }
}

#[test]
fn each_document_has_the_status_that_it_came_to() {
    use DecisionStatus::{InForce, NoLongerFits, Replaced, Revoked, Used};
    for set in SETS {
        let sample = Sample::moved(set, "documents");
        let requests = sample.filing().requests;
        for (status, labels) in [
            (InForce, &["successor-plan", "killed-text", "released-text", "released", "mill"][..]),
            (Used, &["shipped", "half-applied"]),
            (Revoked, &["revoked-plan", "bank"]),
            // The release noted only that a plan was closed, and not by what.
            (if set == RELEASED { Revoked } else { Replaced }, &["replaced-plan"]),
            (NoLongerFits, &["refused"]),
        ] {
            for label in labels {
                let request = requests.queue().unwrap().get(sample.number(label)).unwrap();
                let found = requests.statuses([&request]).remove(0).unwrap();
                assert_eq!(found.status, status, "{label}");
            }
        }
        sample.vetogate("log verify").succeeded();
    }
}

#[test]
fn a_released_text_stays_released_unless_that_was_revoked() {
    for set in SETS {
        let sample = Sample::moved(set, "documents");
        assert_eq!(sample.released_texts(), [sample.world.read("sanitized/mill.md")]);
        for (name, is_private) in [("mill", false), ("bank", true)] {
            sample.world.write("output/new.md", &sample.world.read(format!("private/{name}.md")));
            assert_eq!(
                sample.vetogate("review output/new.md").stdout.contains("private/"),
                is_private
            );
        }
    }
}

#[test]
fn a_half_applied_proposal_is_finished_once_and_a_refused_one_gets_no_record() {
    for set in SETS {
        let sample = Sample::moved(set, "documents");
        sample.filing().requests.queue().unwrap();
        // Its asker comes back to hear what became of it.
        let (number, shown) = (sample.number("refused"), sample.shown("refused"));
        assert!(sample.filing().wait(number, &shown, std::time::Duration::ZERO).is_err());
        assert_eq!(
            sample.world.read("brain/prices.md"),
            "Rye is sold out.\nSpelt costs $5. Or $9 for two.\n"
        );
        let kinds = sample.each("decisions", "kind");
        assert_eq!(kinds.iter().filter(|it| *it == "proposal").count(), 1);
    }
}

#[test]
fn the_marked_session_is_barred_from_public_ground_even_once_its_record_is_lost() {
    for set in SETS {
        let sample = Sample::moved(set, "documents");
        sample.bash(PUBLISH).answer().passes();
        sample.bash_in("marked", PUBLISH).answer().denies("private.leak");
        sample.bash_in("marked", "ls").answer().passes();
        fs::remove_dir_all(sample.state().join("sessions")).unwrap();
        sample.bash_in("marked", PUBLISH).answer().denies("private.leak");
    }
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn a_release_goes_out_once_and_a_shipped_one_not_again() {
    for set in SETS {
        let sample = Sample::as_made(set, "documents");
        sample.require("output/released.md").succeeded();
        assert_eq!(sample.require("output/released.md").code, 1);
        sample.vetogate("ship list output/shipped.md").is_refused_for("exactly this was shipped");
        // The commands that publish it are known from that release, so they are not news.
        let again = sample.vetogate("ship list output/shipped.md --again --json").waits();
        assert!(
            !sample.vetogate(&format!("show {again}")).succeeded().stdout.contains("first time")
        );
        assert!(!sample.world.has("../sent"));
    }
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn a_closed_plan_stays_closed_in_a_checkout_that_lacks_the_record_which_closed_it() {
    for set in SETS {
        let sample = Sample::as_made(set, "documents");
        let touch = |plan: &str| sample.bash(&format!("touch db/migrations/{plan}")).answer();
        touch("successor").passes();
        for record in files_below(&sample.world.project.join("decisions")) {
            if ["-successor", "-revoked-revoked"]
                .iter()
                .any(|it| record.to_str().unwrap().contains(it))
            {
                fs::remove_file(record).unwrap();
            }
        }
        for plan in ["revoked", "replaced"] {
            touch(plan).denies("zone.red");
        }
    }
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn a_proposal_that_is_made_again_is_the_same_request() {
    for set in SETS {
        let sample = Sample::as_made(set, "documents");
        let flags =
            "../bin/vetogate propose --json --why Costs. --source invoice --target brain/prices.md";
        let edit = ["--was", "Spelt costs $5.", "--becomes", "Spelt costs $5. Or $9 for two."];
        let filed = sample.start(&Vec::from_iter(flags.split(' ').chain(edit)), "").succeeded();
        assert_eq!(filed.json()["request"], sample.number("half-applied"));
        assert_eq!(sample.world.read("brain/prices.md").matches("for two").count(), 1);
    }
}
