//! A line of a Claude Code transcript. Each subagent has a file of its own, in the same form.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::transcripts::{Transcript, TranscriptFormat};

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    folders: &["projects"],
    marks: &[r#""tool_use""#, r#""parentUuid":null"#],
    record_start: r#"{"parentUuid":"#,
    call_ids: &["toolu_"],
    // Its lines begin in many ways, so it has those that no other host claims.
    recognises: |_| true,
    read,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TranscriptLine<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    cwd: Option<PathBuf>,
    timestamp: Option<Timestamp>,
    attribution_agent: Option<String>,
    #[serde(borrow)]
    message: Option<TranscriptMessage<'a>>,
}

#[derive(Deserialize)]
struct TranscriptMessage<'a> {
    /// Text, or a list of blocks.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ContentBlock<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: Option<String>,
    name: Option<String>,
    input: Option<Box<RawValue>>,
}

fn read(line: &[u8], session: &mut Transcript) -> serde_json::Result<()> {
    let line: TranscriptLine<'_> = serde_json::from_slice(line)?;
    let Some((cwd, time)) = line.cwd.zip(line.timestamp) else { return Ok(()) };
    session.enter(cwd, time);
    session.agent = line.attribution_agent;
    // Other kinds of line repeat the assistant's calls.
    let content = line.message.and_then(|it| it.content).filter(|_| line.kind == "assistant");
    let Some(blocks) = content.map(RawValue::get).filter(|it| it.starts_with('[')) else {
        return Ok(());
    };
    for block in serde_json::from_str::<Vec<ContentBlock<'_>>>(blocks)? {
        if let ContentBlock {
            kind: "tool_use",
            id: Some(id),
            name: Some(tool),
            input: Some(input),
        } = block
        {
            session.add(time, id, tool, input);
        }
    }
    Ok(())
}
