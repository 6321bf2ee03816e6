//! What a client reports besides a call. None of these can fail or block: each returns what the
//! agent should be told, if anything.

mod after_tool;
mod plan_briefing;
mod start;
mod subagents;
mod tidy;
mod turn_end;
