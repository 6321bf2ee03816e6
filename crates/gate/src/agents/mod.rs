//! The agents of one session: who started whom, who is at work, and who knows private material.

mod member;
mod store;
mod taint;

use serde::{Deserialize, Serialize};
use vetogate_effects::{Call, CallingAgent, Launch, Start, Subagent, ToolInput};
use vetogate_sys::Version;

pub(crate) use self::member::MemberState;
use self::member::{Member, Taint};
pub(crate) use self::store::{holds_taint, mirror_taint};
use crate::Identity;

const HOUR: i64 = 60 * 60;
/// A host that announces its subagents does so well within this many seconds of the call.
const ANNOUNCED_WITHIN: i64 = 120;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Agents {
    version: Version,
    /// The name and the taint of the session's first agent.
    lead: Option<String>,
    #[serde(rename = "mark")]
    taint: Option<Taint>,
    /// The first private file that any agent read.
    first_read: Option<String>,
    members: Vec<Member>,
    /// Each stands for the agents that one workflow may yet start.
    workflows: Vec<Member>,
    /// How many more agents a person has let workflows start past the limits.
    allowance: usize,
    /// When the record was loaded, in Unix time.
    #[serde(skip)]
    now: i64,
}

/// What the call starts, if it starts any agent.
pub(crate) fn launch_of(call: &Call) -> Option<&Launch> {
    if let ToolInput::StartAgent(launch) = &call.tool_input { Some(launch) } else { None }
}

impl Agents {
    pub fn caller(mut self, identity: &Identity) -> CallingAgent {
        let (lineage, taint) = match self.enter(identity) {
            Some(member) => (member.lineage.clone(), member.taint.clone()),
            None => (Vec::new(), self.taint),
        };
        CallingAgent { lineage, taint: taint.map(|it| it.file), ..identity.caller() }
    }

    pub fn subagents(&self) -> Vec<Subagent> {
        let now = self.now;
        let counted = self.members.iter().filter(|it| {
            now - it.since < HOUR
                && matches!(
                    it.state,
                    MemberState::Expected | MemberState::Running | MemberState::Ended
                )
        });
        let is_running = |it: &Member| {
            it.state == MemberState::Running
                || (it.state == MemberState::Expected && now - it.since < ANNOUNCED_WITHIN)
        };
        counted
            .map(|it| Subagent { is_running: is_running(it), models: it.models.clone() })
            .collect()
    }

    pub fn set_lead(&mut self, name: &str) {
        self.lead = Some(name.to_owned());
    }

    /// Notes a call that starts a subagent.
    pub fn expect(
        &mut self,
        by: &Identity,
        call: String,
        name: Option<String>,
        models: Vec<String>,
        state: MemberState,
    ) {
        let member = Member { call: Some(call), models, state, ..self.child_of(by) }.named(name);
        self.members.retain(|it| it.id.is_some() || member.since - it.since < HOUR);
        self.members.push(member);
    }

    pub fn expect_workflow(
        &mut self,
        by: &Identity,
        call: String,
        models: Vec<String>,
        state: MemberState,
    ) {
        let workflow = Member { call: Some(call), models, state, ..self.child_of(by) };
        self.workflows.push(workflow);
    }

    /// A workflow that was asked about and then runs has a person's yes for its `size`.
    pub fn workflow_began(&mut self, call: &str, size: usize) {
        let workflow = self.workflows.iter_mut().rfind(|it| it.call.as_deref() == Some(call));
        if let Some(workflow) = workflow.filter(|it| it.state == MemberState::Asked) {
            workflow.state = MemberState::Running;
            self.allowance = self.allowance.saturating_add(size);
        }
    }

    /// The models of the subagent that is speaking, if it is held and no allowance lets it in.
    pub fn held_with(&mut self, identity: &Identity) -> Option<Vec<String>> {
        let models =
            self.enter(identity).filter(|it| it.state == MemberState::Held)?.models.clone();
        let Some(left) = self.allowance.checked_sub(1) else { return Some(models) };
        self.allowance = left;
        self.let_in(identity);
        None
    }

    pub fn let_in(&mut self, identity: &Identity) {
        if let Some(member) = self.enter(identity) {
            member.state = MemberState::Running;
        }
    }

    /// Its last start lacks the child's name until [`Member::named`] gives it.
    fn child_of(&mut self, by: &Identity) -> Member {
        let mut lineage = self.enter(by).map(|it| it.lineage.clone()).unwrap_or_default();
        lineage.push(Start { parent: by.name().map(str::to_owned), child: None });
        Member {
            parents: vec![by.speaker.id.clone()],
            lineage,
            since: self.now,
            taint: self.inherited(),
            ..Member::default()
        }
    }

    /// The subagent that is speaking. One that is new takes the place that a call made for it.
    pub fn enter(&mut self, identity: &Identity) -> Option<&mut Member> {
        let id = identity.speaker.id.as_ref()?;
        if self.member(id).is_none() {
            let mut member = self.place_for(&identity.speaker.name);
            member.id = Some(id.clone());
            if let Some(model) = &identity.speaker.model {
                member.models = vec![model.clone()];
            }
            self.members.push(member);
        }
        self.member(id)
    }

    fn member(&mut self, id: &str) -> Option<&mut Member> {
        self.members.iter_mut().find(|it| it.id.as_deref() == Some(id))
    }

    fn place_for(&mut self, name: &Option<String>) -> Member {
        let is_open = |it: &Member| {
            it.id.is_none() && matches!(it.state, MemberState::Asked | MemberState::Expected)
        };
        // A host may know an agent by another spelling than the call's.
        let by_name = !self.workflows.is_empty()
            || self.members.iter().any(|it| is_open(it) && it.name == *name);
        let fits = |it: &Member| is_open(it) && (!by_name || it.name == *name);
        let (mut open, rest): (Vec<_>, _) =
            std::mem::take(&mut self.members).into_iter().partition(fits);
        self.members = rest;
        let workflows: Vec<_> =
            self.workflows.iter().map(|it| it.clone().named(name.clone())).collect();
        let sources = if open.is_empty() { &workflows } else { &open };
        let shared = sources.iter().fold(Member::default(), Member::inheriting);
        open.sort_by_key(|it| it.state == MemberState::Expected);
        let Some(own) = open.pop() else {
            let models = workflows.into_iter().flat_map(|it| it.models).collect();
            let mut member = Member {
                name: name.clone(),
                models,
                since: self.now,
                taint: self.inherited(),
                ..shared
            };
            if member.parents.is_empty() {
                member.parents.push(None);
                member.lineage.extend(
                    self.lead.clone().map(|it| Start { parent: Some(it), child: name.clone() }),
                );
            }
            return member;
        };
        self.members.extend(open.into_iter().map(|it| it.inheriting(&shared)));
        Member {
            state: if own.state == MemberState::Asked { MemberState::Expected } else { own.state },
            ..own.inheriting(&shared)
        }
    }

    /// The host says that this subagent starts, or is at work again.
    pub fn announce(&mut self, identity: &Identity) {
        let now = self.now;
        let Some(member) = self.enter(identity) else { return };
        (member.is_announced, member.since) = (true, now);
        member.state = if matches!(member.state, MemberState::Held | MemberState::Refused) {
            MemberState::Held
        } else {
            MemberState::Running
        };
    }

    pub fn dismiss(&mut self, identity: &Identity) {
        if let Some(member) = self.enter(identity) {
            member.end();
            let member = member.clone();
            self.taint_parents(&member);
        }
    }

    /// The call that started a subagent has returned what that found, or has failed.
    pub fn returned(&mut self, call: &str, has_failed: bool) {
        let is_live =
            |it: &&mut Member| it.call.as_deref() == Some(call) && it.state != MemberState::Ended;
        let Some(member) = self.members.iter_mut().find(is_live) else { return };
        if has_failed || !member.is_announced {
            member.end();
        }
        let member = member.clone();
        self.taint_parents(&member);
    }
}
