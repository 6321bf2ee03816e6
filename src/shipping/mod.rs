//! What the commands about content print and ask.

mod operator;
pub mod site_report;

pub use operator::TerminalOperator;
