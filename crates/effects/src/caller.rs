//! Who makes a call, and what a call that starts a subagent asks for.

use serde::{Deserialize, Serialize};

/// The agent that makes a call. The default is an unnamed one that a person started.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CallingAgent {
    pub name: Option<String>,
    pub model: Option<String>,
    /// The agent name given to `vetogate run`. Its manifest applies to everything in the sandbox.
    pub confined_as: Option<String>,
    /// The chain of subagent starts from the session's first agent to this one.
    pub lineage: Vec<Start>,
    /// The private file that this agent has read, or whose contents were passed on to it.
    pub taint: Option<String>,
}

/// One agent started another. `None` is an agent without a name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Start {
    pub parent: Option<String>,
    pub child: Option<String>,
}

/// What a host's tool is asked to start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Launch {
    Subagent {
        name: Option<String>,
        model: Option<String>,
        /// The call returns while the subagent works on.
        background: bool,
    },
    /// A script that starts any number of subagents, with no call for each.
    Workflow(WorkflowScript),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WorkflowScript {
    Text(String),
    File(String),
    /// One that the host or the project keeps under this name.
    Named(String),
}

/// A subagent that the session started within the last hour.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subagent {
    pub is_running: bool,
    /// The models that it may be using.
    pub models: Vec<String>,
}
