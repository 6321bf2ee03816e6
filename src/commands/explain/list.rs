//! What a bulk move or delete would do.

use anyhow::Result;
use vetogate_gate::{CallFacts, Evaluation};
use vetogate_replay::bulk_list;
use vetogate_text::escape;

use crate::terminal::{Exit, print_json};

pub fn write(ruling: &Evaluation, facts: &CallFacts<'_>, json: bool) -> Result<Exit> {
    let list = bulk_list::write(ruling, facts)?;
    if json {
        print_json(&list)?;
        return Ok(Exit::Done);
    }
    list.lines.iter().try_for_each(|line| outln!("{}", escape(line)))?;
    match list.file {
        Some(file) => outln!("\nNothing was run. The list is in {}.", file.display())?,
        None => outln!("This would move or delete no file in the project.")?,
    }
    Ok(Exit::Done)
}
