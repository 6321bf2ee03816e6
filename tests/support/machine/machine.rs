//! A scratch home with a real git project in it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use tempfile::TempDir;
use vetogate_authority::{
    AcceptTarget, Acceptance, Authority, Log, LogEntry, LogStatus, ProjectPolicy, project_at,
};
use vetogate_sys::{Clock, System};

use crate::{ADA, Person, RED_FILE};

pub struct Machine {
    pub home: PathBuf,
    pub project: PathBuf,
    pub clock: Clock,
    pub(crate) last_request: AtomicU64,
    _folder: TempDir,
}

impl Machine {
    /// A project that Ada signs for, under a clock that stands still.
    pub fn new(policy: &str) -> Self {
        Self::signed_for_by(policy, &[&ADA])
    }

    pub fn signed_for_by(policy: &str, signers: &[&Person]) -> Self {
        let machine = Self::unguarded(Clock::manual(Clock::real().now()));
        machine.set_policy(policy, signers);
        machine
    }

    /// A project with one commit on `main`, which nothing guards yet.
    pub fn unguarded(clock: Clock) -> Self {
        // Not in the system's scratch folder, where the default policy lets anything be deleted.
        let all = std::env::current_exe().unwrap().with_file_name("machines");
        fs::create_dir_all(&all).unwrap();
        let folder = TempDir::new_in(all).unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let (project, last_request) = (home.join("project"), AtomicU64::default());
        let machine = Self { home, project, clock, last_request, _folder: folder };
        machine.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        machine.write(".gitignore", ".env\ndist/\n");
        machine.write(".env", "API_KEY=placeholder\n");
        machine.write("README.md", "# App\n");
        machine.write("src/app.py", "print('app')\n");
        machine.write(RED_FILE, "CREATE TABLE users (id int);\n");
        machine.git(&["init", "-q", "-b", "main"]);
        machine.commit();
        machine
    }

    /// Puts a policy in force on a person's word alone, whoever the signers were.
    pub fn set_policy(&self, policy: &str, signers: &[&Person]) {
        let listings: String = signers.iter().map(|signer| signer.listing()).collect();
        self.write("vetogate.toml", &format!("{policy}\n{listings}"));
        let acceptance = Acceptance::prepare(&self.system(), AcceptTarget::Project(&self.project));
        acceptance.unwrap().accept_on_trust("test", None).unwrap();
    }

    pub fn system(&self) -> System {
        let mut system = System::in_home(&self.home).unwrap();
        system.clock = self.clock.clone();
        system
    }

    pub fn advance(&self, time: Duration) {
        self.clock.set(self.clock.after(time));
    }

    pub fn accepted(&self) -> ProjectPolicy {
        project_at(&self.system(), &self.project).unwrap().unwrap()
    }

    /// Opened anew, as by another process.
    pub fn authority(&self) -> Authority {
        Authority::of(&self.system(), &self.accepted()).unwrap()
    }

    pub fn entries(&self) -> Vec<LogEntry> {
        Log::new(&self.system()).entries().unwrap().map(|it| it.unwrap().entry).collect()
    }

    /// The statuses that the log shows for a request, in order.
    pub fn history(&self, request: u64) -> Vec<LogStatus> {
        self.entries().iter().filter(|it| it.request == Some(request)).map(|it| it.to).collect()
    }

    /// Writes a file and its folders. Here and below, a relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(&self.project).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// A program to run in the project, with nothing of the test's environment but `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("LANG", "C.UTF-8");
        command.env("GIT_CEILING_DIRECTORIES", &self.home).current_dir(&self.project);
        command
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.command("git").args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {output:#?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Save"]);
    }
}
