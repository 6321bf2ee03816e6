//! Real Chromium with a virtual authenticator, driven over the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::World;

const TIMEOUT: Duration = Duration::from_secs(60);

/// The protocol is spoken on descriptors 3 and 4. As root, Chromium starts only without its
/// sandbox. No name but localhost resolves, so it reaches nothing else.
const LAUNCH: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --no-first-run --disable-background-networking --disable-component-update --no-proxy-server \
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1' \
    --remote-debugging-pipe --user-data-dir=\"$0\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    commands: ChildStdin,
    replies: BufReader<ChildStdout>,
    page: Option<String>,
    authenticator: Value,
    /// Uncaught errors, and what the content security policy blocked.
    pub complaints: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    /// A phone's screen, and a device that holds no passkey yet.
    pub fn new(world: &World) -> Self {
        let profile = TempDir::new().unwrap();
        let mut launch = world.command("sh");
        launch.args(["-c", LAUNCH]).arg(profile.path());
        let mut process = launch.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut browser = Self {
            commands: process.stdin.take().unwrap(),
            replies: BufReader::new(process.stdout.take().unwrap()),
            process,
            page: None,
            authenticator: Value::Null,
            complaints: Vec::new(),
            _profile: profile,
        };
        let target = browser.send("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let attached = browser.send("Target.attachToTarget", attach);
        browser.page = attached["sessionId"].as_str().map(str::to_owned);
        for domain in ["Log", "Runtime", "WebAuthn"] {
            browser.send(&format!("{domain}.enable"), json!({}));
        }
        let options = json!({"options": {
            "protocol": "ctap2", "transport": "internal",
            "hasResidentKey": true, "hasUserVerification": true, "isUserVerified": true,
        }});
        browser.authenticator = browser.send("WebAuthn.addVirtualAuthenticator", options);
        let phone = json!({"width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": true});
        browser.send("Emulation.setDeviceMetricsOverride", phone);
        browser
    }

    fn exchange(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": params});
        if let Some(page) = &self.page {
            command["sessionId"] = json!(page);
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended; is it installed?");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == 1 {
                return message;
            }
            if message["method"] == "Runtime.exceptionThrown"
                || message["params"]["entry"]["source"] == "security"
            {
                self.complaints.push(message["params"].to_string());
            }
        }
    }

    #[track_caller]
    pub fn send(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.exchange(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Sends a command that is about the virtual authenticator.
    pub fn device(&mut self, method: &str, mut params: Value) -> Value {
        params["authenticatorId"] = self.authenticator["authenticatorId"].clone();
        self.send(&format!("WebAuthn.{method}"), params)
    }

    pub fn open(&mut self, url: &str) {
        // By way of a blank page, so that nothing of the last one can be mistaken for the new.
        for url in ["about:blank", url] {
            self.send("Page.navigate", json!({"url": url}));
        }
    }

    fn attempt(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.exchange("Runtime.evaluate", params)["result"].take()
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let mut result = self.attempt(script);
        assert!(result["exceptionDetails"].is_null(), "{script}: {result}");
        result["result"]["value"].take()
    }

    /// Waits until the script gives something other than nothing or `false`.
    #[track_caller]
    pub fn until(&mut self, script: &str) -> Value {
        let start = Instant::now();
        loop {
            let mut result = self.attempt(script);
            let value = result["result"]["value"].take();
            if result["exceptionDetails"].is_null() && !value.is_null() && value != false {
                return value;
            }
            assert!(
                start.elapsed() < TIMEOUT,
                "{script}\n{}",
                self.eval("document.body.innerText")
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits until the element shows these words, and returns all that it shows.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, words: &str) -> String {
        let text = format!("document.querySelector({}).innerText", json!(selector));
        let shown = self.until(&format!("{text}.includes({}) && {text}", json!(words)));
        shown.as_str().unwrap().to_owned()
    }

    pub fn count(&mut self, selector: &str) -> u64 {
        self.eval(&format!("document.querySelectorAll({}).length", json!(selector)))
            .as_u64()
            .unwrap()
    }

    /// Clicks with the mouse, once the element is there and nothing covers it.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let point = self.until(&format!(
            "(it => {{
                it.scrollIntoView({{block: 'center'}});
                const box = it.getBoundingClientRect();
                const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
                const idle = !document.querySelector('[aria-busy]');
                return idle && it.contains(document.elementFromPoint(x, y)) && {{x, y}};
            }})(document.querySelector({}))",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let mut event = json!({"type": kind, "button": "left", "clickCount": 1});
            (event["x"], event["y"]) = (point["x"].clone(), point["y"].clone());
            self.send("Input.dispatchMouseEvent", event);
        }
    }

    /// Types over what the field holds.
    #[track_caller]
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.click(selector);
        self.eval("document.activeElement.select()");
        self.send("Input.insertText", json!({"text": text}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.commands.write_all(b"{\"id\": 1, \"method\": \"Browser.close\"}\0");
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
