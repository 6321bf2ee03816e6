//! An agent's machine and its server.

use std::fs;

use vetogate_queue::Location;
use vetogate_requests::Requests;

use super::agent::Got;
use super::calls::FRIDAY;
use super::{LATEST, SETS, Sample, push, replace_in};
use crate::support::files::files_below;
use crate::support::mock::Mock;
use crate::support::servers::Server;

const NEVER: &str = "Never publish this.";

struct Team {
    agent: Sample,
    server: Sample,
    /// Stands in for the notification services.
    services: Mock,
}

impl Team {
    /// Until [`Team::serve`], the agent's server answers nothing but an error.
    fn new(set: &str) -> (Self, Mock) {
        let [agent, server] = ["agent", "server"].map(|home| Sample::moved(set, home));
        let team = Self { agent, server, services: Mock::accepting() };
        let channels = team.server.system().state.notification_channels();
        replace_in(&channels, "http://127.0.0.1:8390", &team.services.url);
        let broken = Mock::start(|_| ("500 Internal Server Error", String::new()));
        team.redirect("http://127.0.0.1:8386", &broken.url);
        (team, broken)
    }

    fn serving(set: &str) -> (Self, Server) {
        let (team, broken) = Self::new(set);
        let queue = Location::Sqlite(team.server.system().state.queue());
        let server = Server::start(&team.server.world.home, &queue, 0);
        team.redirect(&broken.url, &server.url);
        (team, server)
    }

    fn redirect(&self, old: &str, new: &str) {
        files_below(&self.agent.system().state.remotes())
            .iter()
            .for_each(|it| replace_in(it, old, new));
    }

    fn retry(&self, label: &str) -> Got {
        self.agent.retry(&self.server.shown(label))
    }
}

#[test]
#[ignore = "slow"]
fn the_agent_hears_what_the_server_has_decided_since() {
    for set in SETS {
        let (team, _server) = Team::serving(set);
        assert_eq!(team.retry("revoked"), Got::Nothing);
        assert_eq!(team.retry("killed"), Got::Killed(FRIDAY.into()));
        assert_eq!(team.retry("unheard-kill"), Got::Killed(NEVER.into()));
        assert_eq!(["timed"; 2].map(|it| team.retry(it)), [Got::Permit, Got::Permit]);
        assert_eq!(["late"; 2].map(|it| team.retry(it)), [Got::Permit, Got::Nothing]);
        let sent_back = Got::SentBack("Add a test first.".into());
        assert_eq!(["sent-back"; 2].map(|it| team.retry(it)), [sent_back, Got::Nothing]);
        team.agent.check_killed_draft();
        for home in [&team.agent, &team.server] {
            home.vetogate("log verify").succeeded();
        }
    }
}

#[test]
fn a_no_reaches_an_agent_that_has_lost_its_notes() {
    for set in SETS {
        let (team, _server) = Team::serving(set);
        fs::remove_dir_all(team.agent.state().join("relayed")).unwrap();
        assert_eq!(team.retry("revoked"), Got::Nothing);
        assert_eq!(team.retry("unheard-kill"), Got::Killed(NEVER.into()));
        assert_eq!(team.retry("sent-back"), Got::SentBack("Add a test first.".into()));
        team.agent.check_killed_draft();
    }
}

#[test]
fn without_its_server_the_agent_keeps_its_kills_and_uses_no_approval() {
    for set in SETS {
        let (team, _broken) = Team::new(set);
        team.agent.bash(&push("killed")).answer().denies(FRIDAY);
        assert_eq!(team.retry("revoked"), Got::Unreachable);
        fs::remove_dir_all(team.agent.system().state.remotes()).unwrap();
        assert_eq!(team.retry("revoked"), Got::Unreachable);
    }
}

#[test]
fn an_approval_from_a_server_is_not_taken_for_a_local_one_when_the_token_is_lost_first() {
    for set in SETS {
        let (team, _broken) = Team::new(set);
        fs::remove_dir_all(team.agent.system().state.remotes()).unwrap();
        assert_ne!(team.retry("revoked"), Got::Permit);
    }
}

#[test]
fn a_later_form_of_what_was_heard_from_the_server_pauses_and_is_not_written_over() {
    for files in ["remote/*", "mirror/remote/*"] {
        let (team, _server) = Team::serving(LATEST);
        team.agent.make_later(files);
        team.agent.vetogate("board").is_refused_for("upgrade");
        team.agent.bash("touch new.md").answer().denies("paused");
    }
}

#[test]
fn what_the_server_only_carried_has_no_force_there() {
    for set in SETS {
        let (team, _broken) = Team::new(set);
        let _ = fs::remove_dir_all(team.server.state().join("grants"));
        assert_eq!(team.server.retry(&team.server.shown("killed")), Got::Nothing);
        assert!(Requests::new(&team.server.system()).grants().unwrap().is_empty());
    }
}

#[test]
fn the_server_keeps_its_tokens_projects_and_channels() {
    for set in SETS {
        let (team, _server) = Team::serving(set);
        team.agent.vetogate("remote status").succeeded();
        assert_eq!(team.server.each("token list", "name"), ["old", "elsewhere", "ci"]);
        let revoked = team.server.each("token list", "revoked");
        assert_eq!(Vec::from_iter(revoked.iter().map(|it| !it.is_null())), [true, false, false]);
        let requests = Requests::new(&team.server.system());
        assert_eq!(requests.title("elsewhere"), "Elsewhere");
        assert_eq!(requests.trust("elsewhere").unwrap().signers[0].name, "ada");

        // The second is `bot:fake-password`.
        for (channel, login) in
            [("ntfy", "Bearer fake-token"), ("webhook", "Basic Ym90OmZha2UtcGFzc3dvcmQ=")]
        {
            team.server.vetogate(&format!("notify test {channel}")).succeeded();
            assert!(team.services.next().head.contains(login));
        }
    }
}
