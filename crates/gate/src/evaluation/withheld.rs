//! The analysis quotes the scripts that it reads, and a private file can be run as one.

use std::path::Path;
use std::rc::Rc;

use vetogate_effects::{Call, Effect, EffectKind, Origin, Target, ToolInput};
use vetogate_policy::{Finding, Lift, Relief};

use super::{Evaluation, Purpose, evaluate};
use crate::CallFacts;

impl Evaluation {
    /// Takes out all that may quote a private file, where the caller may not read it. The verdict
    /// stays as it is.
    pub(super) fn withholding(mut self, facts: &CallFacts<'_>, purpose: Purpose<'_>) -> Self {
        // Whoever asks for an explanation can claim to be any agent.
        if !matches!(purpose, Purpose::Explain)
            && !self.judgement.findings.iter().any(is_private_read)
        {
            return self;
        }
        let Some(private) = self.consulted.iter().find(|path| self.is_private(path, facts)) else {
            return self;
        };
        let read = EffectKind::Read(Target::at(private));
        self.effects = Rc::new(vec![Effect { kind: read, origin: Rc::default() }]);
        for finding in &mut self.judgement.findings {
            let span = finding.origin.span.clone();
            finding.origin = Rc::new(Origin { span, ..Origin::default() });
            finding.relief =
                Relief { lift: Lift::not("it runs a private file"), ..Relief::default() };
            if !is_private_read(finding) {
                finding.what = "does what a private file says, which is not shown".to_owned();
                finding.way_out = "Go on without that file.".to_owned();
                (finding.target, finding.targets) = Default::default();
            }
        }
        self
    }

    fn is_private(&self, path: &Path, facts: &CallFacts<'_>) -> bool {
        let tool_input = ToolInput::Read { paths: vec![path.to_string_lossy().into_owned()] };
        let cwd = self.project.as_deref().unwrap_or(&facts.system.home).to_owned();
        let read = Call { tool: "Read".into(), cwd, tool_input };
        evaluate(&read, None, facts, Purpose::Explain).map_or(
            true,
            |Evaluation { judgement, .. }| {
                judgement.reads_private.is_some() || judgement.findings.iter().any(is_private_read)
            },
        )
    }
}

fn is_private_read(finding: &Finding) -> bool {
    finding.rule == "private.read"
}
