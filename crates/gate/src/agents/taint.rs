//! Who may know private material, and how that passes from one agent to another. No mark is ever
//! taken off.

use super::Agents;
use super::member::{AgentId, Member, Taint};
use crate::Identity;

impl Agents {
    /// The mark of an agent that is started now.
    pub(super) fn inherited(&self) -> Option<Taint> {
        self.first_read.as_deref().map(Taint::of)
    }

    fn mark_of(&mut self, identity: &Identity) -> Option<&mut Option<Taint>> {
        match identity.speaker.id {
            Some(_) => self.enter(identity).map(|member| &mut member.mark),
            None => Some(&mut self.mark),
        }
    }

    pub fn mark(&mut self, identity: &Identity, file: &str) {
        if let Some(mark) = self.mark_of(identity) {
            mark.get_or_insert(Taint::of(file));
        }
        self.first_read.get_or_insert(file.to_owned());
        if let Some(member) = self.enter(identity).filter(|it| it.returns_unseen()).cloned() {
            self.hand_up(&member);
        }
    }

    /// A message, or a prompt that is scheduled, can reach any agent of the session.
    pub fn spread(&mut self, sender: &Identity) {
        if let Some(file) = self.mark_of(sender).and_then(|mark| Some(mark.as_ref()?.file.clone()))
        {
            self.taint_all(&file);
        }
    }

    pub(super) fn taint_all(&mut self, file: &str) {
        self.first_read.get_or_insert(file.to_owned());
        for mark in self.members.iter_mut().map(|it| &mut it.mark).chain([&mut self.mark]) {
            mark.get_or_insert(Taint::of(file));
        }
    }

    /// A call that names a marked subagent, as one on its output or transcript does, learns from it.
    /// Returns whether that marks the listener for the first time.
    pub fn inherit_taint(&mut self, listener: &Identity, arguments: &str) -> bool {
        let mut named = self
            .members
            .iter()
            .filter(|it| it.id.as_ref().is_some_and(|id| arguments.contains(id)));
        let Some(mark) = named.find_map(|it| it.mark.clone()) else { return false };
        let is_new = self.mark_of(listener).is_some_and(|own| own.is_none());
        self.mark(listener, &mark.file);
        is_new
    }

    /// Gives a subagent's mark to whoever may have started it.
    pub(super) fn hand_up(&mut self, child: &Member) {
        let Some(Taint { file, .. }) = &child.mark else { return };
        let mut left: Vec<AgentId> = child.parents.clone();
        while let Some(id) = left.pop() {
            match id.and_then(|id| self.member(&id)) {
                Some(parent) if parent.mark.is_none() => {
                    parent.mark = Some(Taint::of(file));
                    left.extend(parent.parents.iter().filter(|_| parent.returns_unseen()).cloned());
                }
                Some(_) => {}
                None => drop(self.mark.get_or_insert(Taint::of(file))),
            }
        }
    }

    /// What to tell an agent that has a mark and has not heard of it.
    pub fn news_for(&mut self, identity: &Identity) -> Option<String> {
        let mark = self.mark_of(identity)?.as_mut().filter(|mark| !mark.is_told)?;
        mark.is_told = true;
        Some(format!(
            "Vetogate: the private file {} has been read, by you or by an agent that you hear from. From now on you cannot write to a public zone or send anything out, nor can agents that are started later. That work takes a new session.",
            crate::message::safe_line(&mark.file)
        ))
    }
}
