//! What to tell the agent and the person at the end of a turn.

pub struct TurnReport {
    /// It makes the agent go on.
    pub agent: Option<String>,
    pub person: String,
}

impl TurnReport {
    pub(crate) fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|first, second| Self {
            agent: first.agent.into_iter().chain(second.agent).reduce(|all, it| all + "\n\n" + &it),
            person: first.person + "\n" + &second.person,
        })
    }
}
