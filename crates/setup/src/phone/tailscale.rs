//! An HTTPS address inside the user's tailnet, from `tailscale serve`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use vetogate_sys::child::{in_foreground, on_path};

use super::output_of;

/// The Mac app does not put its command on `PATH`.
const MAC_APP: &str = "/Applications/Tailscale.app/Contents/MacOS/Tailscale";
const PORTS: [u16; 3] = [443, 8443, 10000];

pub struct Tailscale {
    program: PathBuf,
    /// What it is to proxy to.
    target: String,
}

impl Tailscale {
    pub fn find(inbox: SocketAddr) -> Option<Self> {
        let program = on_path("tailscale").chain([MAC_APP.into()]).find(|it| it.is_file())?;
        Some(Self { program, target: format!("http://{inbox}") })
    }

    /// Serves the inbox on a port of its own: another page on its origin could ask for signatures.
    pub fn serve(&self) -> Result<String> {
        let (name, config) = (self.machine_name()?, self.json(&["serve", "status", "--json"])?);
        let port = match self.port_in(&config, &name) {
            Some(port) => port,
            None => {
                let free = PORTS.into_iter().find(|port| !is_taken(&config, *port));
                let port =
                    free.context("Tailscale already serves on 443, 8443 and 10000: free one")?;
                // It may print a link at which to allow HTTPS, and wait, so it gets the terminal.
                let mut serve = Command::new(&self.program);
                serve.args(["serve", "--bg", &format!("--https={port}"), &self.target]);
                ensure!(
                    in_foreground(&mut serve)?.success(),
                    "`tailscale serve` failed. If access was denied, run \
                     `sudo tailscale set --operator=$USER` once"
                );
                port
            }
        };
        Ok(format!("https://{name}:{port}"))
    }

    /// Ends what [`Tailscale::serve`] began, and nothing else.
    pub fn stop_serving(&self) -> Result<()> {
        let config = self.json(&["serve", "status", "--json"])?;
        if let Some(port) = self.port_in(&config, &self.machine_name()?) {
            output_of(&self.program, &["serve", &format!("--https={port}"), "off"])?;
        }
        Ok(())
    }

    fn machine_name(&self) -> Result<String> {
        let status = self.json(&["status", "--json"])?;
        let text = |pointer| status.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let (state, name) = (text("/BackendState"), text("/Self/DNSName").trim_end_matches('.'));
        ensure!(state == "Running", "Tailscale is not connected ({state}): run `tailscale up`");
        ensure!(!name.is_empty(), "this machine has no Tailscale name: turn MagicDNS on");
        Ok(name.to_owned())
    }

    fn port_in(&self, config: &Value, name: &str) -> Option<u16> {
        let ours = serde_json::json!({"/": {"Proxy": self.target}});
        let handlers = |port| config.pointer(&format!("/Web/{name}:{port}/Handlers"));
        PORTS.into_iter().find(|port| handlers(*port) == Some(&ours))
    }

    fn json(&self, arguments: &[&str]) -> Result<Value> {
        let output = output_of(&self.program, arguments)?;
        serde_json::from_str(&output).context("Tailscale's answer cannot be read: update Tailscale")
    }
}

/// A `tailscale serve` that runs in a terminal has a configuration of its own.
fn is_taken(config: &Value, port: u16) -> bool {
    let foreground = config.get("Foreground").and_then(Value::as_object);
    let mut all = foreground.into_iter().flat_map(|it| it.values()).chain([config]);
    all.any(|config| config.pointer(&format!("/TCP/{port}")).is_some())
}
