//! From a proposal to a signed change in an authority file.

mod applying;
mod commands;
mod refusals;
mod saving;

use serde_json::Value;
use vetogate_requests::Reply;

use crate::support::approvals::ApprovalFixture;
use crate::support::{Ran, World};

pub const POLICY: &str = "[zones]\nauthority = [\"brain/**\"]\n";
pub const PRICES: &str = "brain/prices.md";
pub const BEFORE: &str = "# Prices\n\n- Basic costs $10.\n- Team costs $40.\n";
pub const AFTER: &str = "# Prices\n\n- Basic costs $12.\n- Team costs $40.\n";
pub const FILE: &str = "proposals/basic.md";
pub const PAGE: &str = "\
---
target: brain/prices.md
action: change
submitted-by: writer
date: 2027-01-02
---

## Was

- Basic costs $10.

## Becomes

- Basic costs $12.

## Why

The shop charges more now.

Source: the invoice of 1 January
";

fn fixture() -> ApprovalFixture {
    let fixture = ApprovalFixture::new(POLICY);
    fixture.world.write(PRICES, BEFORE);
    fixture.world.commit();
    fixture
}

impl World {
    pub fn propose(&self, page: &str) -> Ran {
        self.write(FILE, page);
        self.vetogate(&["propose", FILE, "--json"])
    }

    /// Proposes by flags, and returns the report on a request that waits.
    #[track_caller]
    fn propose_edit(&self, target: &str, edit: &[&str]) -> Value {
        let flags = ["propose", "--json", "--why", "Asked for.", "--source", "a call", "--target"];
        self.vetogate(&[&flags, &[target][..], edit].concat()).waiting()
    }
}

impl ApprovalFixture {
    fn sign(&self, report: &Value) {
        self.decide(report["request"].as_u64().unwrap(), Reply::APPROVE, None);
    }
}

impl Ran {
    #[track_caller]
    fn waiting(&self) -> Value {
        assert_eq!(self.code, 3, "{self:#?}");
        self.json()
    }

    #[track_caller]
    fn is_refusal(&self, text: &str) {
        assert!(self.code == 1 && self.stderr.contains(text), "lacks {text:?}: {self:#?}");
    }
}
