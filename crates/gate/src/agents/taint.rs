//! Who may know private material, and how that passes from one agent to another. No taint is ever
//! taken off.

use super::Agents;
use super::member::{AgentId, Member, Taint};
use crate::Identity;

impl Agents {
    /// The taint of an agent that is started now.
    pub(super) fn inherited(&self) -> Option<Taint> {
        self.first_read.as_deref().map(Taint::of)
    }

    fn taint_of(&mut self, identity: &Identity) -> Option<&mut Option<Taint>> {
        match identity.speaker.id {
            Some(_) => self.enter(identity).map(|member| &mut member.taint),
            None => Some(&mut self.taint),
        }
    }

    pub fn taint(&mut self, identity: &Identity, file: &str) {
        if let Some(taint) = self.taint_of(identity) {
            taint.get_or_insert(Taint::of(file));
        }
        self.first_read.get_or_insert(file.to_owned());
        if let Some(member) = self.enter(identity).filter(|it| it.returns_unseen()).cloned() {
            self.taint_parents(&member);
        }
    }

    /// A message, or a prompt that is scheduled, can reach any agent of the session.
    pub fn spread(&mut self, sender: &Identity) {
        if let Some(file) =
            self.taint_of(sender).and_then(|taint| Some(taint.as_ref()?.file.clone()))
        {
            self.taint_all(&file);
        }
    }

    pub(super) fn taint_all(&mut self, file: &str) {
        self.first_read.get_or_insert(file.to_owned());
        for taint in self.members.iter_mut().map(|it| &mut it.taint).chain([&mut self.taint]) {
            taint.get_or_insert(Taint::of(file));
        }
    }

    /// A call that names a tainted subagent, as one on its output or transcript does, learns from it.
    /// Returns whether that taints the listener for the first time.
    pub fn inherit_taint(&mut self, listener: &Identity, arguments: &str) -> bool {
        let mut named = self
            .members
            .iter()
            .filter(|it| it.id.as_ref().is_some_and(|id| arguments.contains(id)));
        let Some(taint) = named.find_map(|it| it.taint.clone()) else { return false };
        let is_new = self.taint_of(listener).is_some_and(|own| own.is_none());
        self.taint(listener, &taint.file);
        is_new
    }

    /// Gives a subagent's taint to whoever may have started it.
    pub(super) fn taint_parents(&mut self, child: &Member) {
        let Some(Taint { file, .. }) = &child.taint else { return };
        let mut left: Vec<AgentId> = child.parents.clone();
        while let Some(id) = left.pop() {
            match id.and_then(|id| self.member(&id)) {
                Some(parent) if parent.taint.is_none() => {
                    parent.taint = Some(Taint::of(file));
                    left.extend(parent.parents.iter().filter(|_| parent.returns_unseen()).cloned());
                }
                Some(_) => {}
                None => drop(self.taint.get_or_insert(Taint::of(file))),
            }
        }
    }

    /// What to tell an agent that has a taint and has not heard of it.
    pub fn news_for(&mut self, identity: &Identity) -> Option<String> {
        let taint = self.taint_of(identity)?.as_mut().filter(|taint| !taint.is_told)?;
        taint.is_told = true;
        Some(format!(
            "Vetogate: the private file {} has been read, by you or by an agent that you hear from. From now on you cannot write to a public zone or send anything out, nor can agents that are started later. That work takes a new session.",
            crate::message::safe_line(&taint.file)
        ))
    }
}
