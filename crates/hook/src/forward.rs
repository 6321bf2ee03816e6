//! The hook inside a sandbox, which has the broker outside judge for it.

use std::path::Path;
use std::{env, io};

use vetogate_broker::{BrokerTask, OutputStream};
use vetogate_hosts::{Host, Reply};

/// What the hook outside replies to a payload.
pub fn hook(socket: &Path, host: Host, home: &Path, payload: &[u8]) -> io::Result<Reply> {
    let has_prompt = host.prompt_reaches_person(home, &env::current_dir()?);
    let (mut stdout, mut stderr) = (String::new(), String::new());
    let code = vetogate_broker::send(
        socket,
        BrokerTask::Hook { host, has_prompt },
        payload,
        |stream, text| {
            match stream {
                OutputStream::Stdout => stdout += text,
                OutputStream::Stderr => stderr += text,
            }
            Ok(())
        },
    )?;
    match code {
        0 | 2 => Ok(Reply { code, stdout, stderr }),
        // Some hosts would run the call after any other code.
        _ => Err(io::Error::other(format!("the hook ended with {code}: {stderr}"))),
    }
}
