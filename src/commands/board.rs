use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_ship::release::{BoardRow, Shipping, Stage, board};
use vetogate_text::escape;

use crate::filing;
use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, WARN, paint, print_json};

/// Show where each draft and release stands
#[derive(clap::Args)]
pub struct Args {
    /// Only what is at or below this path
    path: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (root, mut items) = (filing.root()?, Shipping(&filing).items()?);
    if let Some(path) = &args.path {
        let top = vetogate_sys::files::resolved(&std::path::absolute(path)?);
        items.retain(|item| root.join(&item.name).starts_with(&top));
    }
    let decided = |item| Shipping(&filing).decisions(&item).map(|it| (item, it));
    let rows = board(root, &items.into_iter().map(decided).collect::<Result<Vec<_>, _>>()?);
    if args.json {
        print_json(&json!({"version": 1, "items": rows}))?;
    } else if rows.is_empty() {
        outln!(
            "Nothing has been submitted. An agent starts with `vetogate submit PATH --gate text`."
        )?;
    } else {
        rows.chunk_by(|one, next| one.stage == next.stage).try_for_each(print_column)?;
    }
    Ok(Exit::Done)
}

fn print_column(rows: &[BoardRow]) -> Result<()> {
    let Some(stage) = rows.first().map(|row| row.stage) else { return Ok(()) };
    let (style, hint) = match stage {
        Stage::Failed => (BAD, "`vetogate log` says why"),
        Stage::TextWaiting | Stage::FinalWaiting => (WARN, "decide with `vetogate inbox`"),
        Stage::Ready => (GOOD, "publish with `vetogate ship`"),
        Stage::TextApproved => (BOLD, "once it is finished, publish with `vetogate ship`"),
        _ => (BOLD, ""),
    };
    outln!("{}", format!("{}  {}", paint(style, stage.label()), paint(DIM, hint)).trim_end())?;
    for row in rows {
        let day = row.time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %b");
        let request = row.request.map(|number| format!("request {number}, ")).unwrap_or_default();
        outln!("  {}  {}", escape(&row.item), paint(DIM, format_args!("{request}{day}")))?;
        row.reason.iter().try_for_each(|reason| outln!("    “{}”", escape(reason)))?;
    }
    Ok(())
}
