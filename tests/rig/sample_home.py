"""A scratch home that every command sees at /home/user, and freezing what was stored in it."""

import fcntl
import json
import os
import pty
import shlex
import shutil
import signal
import sqlite3
import subprocess
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO

Step = Callable[[], None]

PASSPHRASE = "a passphrase for tests"
PROJECT = "/home/user/project"
MOUNT = f'mount --bind "$0" /home && cd {PROJECT} && exec "$@"'
ENVIRONMENT = {
    "HOME": "/home/user",
    "USER": "user",
    "PATH": "/home/user/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "CLAUDE_CODE_SESSION_ATTENDED": "0",
}
# Caches, locks and what git can do without.
LEFT_OUT = ("cache", "lock", "*.lock", "*-lock", "*-shm", "COMMIT_EDITMSG", "ORIG_HEAD", "info")


class Home:
    def __init__(self, scratch: Path, programs: Path, policy: str = "") -> None:
        self.scratch = scratch
        self.path = scratch / "user"
        self.state = self.path / ".local/state/vetogate"
        self.requests: dict[str, int] = {}
        (self.path / "project").mkdir(parents=True)
        (self.path / "bin").mkdir()
        for name in ("vetogate", "vetogate-hook"):
            shutil.copy(programs / name, self.path / "bin")
        self.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        self.write("README.md", "# App\n")
        self.run("git init -q -b main --template= && git remote add origin https://example.com/app.git")
        self.commit()
        if policy:
            self.write("vetogate.toml", "version = 1\n" + policy)
            self.at_terminal("vetogate policy accept --yes")

    def write(self, name: str, text: str) -> None:
        path = self.path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def read(self, name: str) -> str:
        return (self.path / "project" / name).read_text()

    def command(self, script: str) -> list[str]:
        return ["unshare", "--mount", "sh", "-c", MOUNT, str(self.scratch), "sh", "-c", script]

    def start(self, script: str) -> subprocess.Popen[str]:
        return subprocess.Popen(self.command(f"exec {script}"), env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)

    def run(self, script: str, given: str = "", codes: Sequence[int] = (0,)) -> str:
        ran = subprocess.run(self.command(script), env=ENVIRONMENT, input=given, capture_output=True, text=True)
        assert ran.returncode in codes, f"{script}: exit {ran.returncode}\n{ran.stdout}{ran.stderr}"
        return ran.stdout + (ran.stderr if ran.returncode == 2 else "")

    def commit(self) -> None:
        self.run("git add -A && git commit -qm Save")

    def at_terminal(
        self, script: str, code: int = 0, meanwhile: Step = lambda: None, killed_after: Step | None = None
    ) -> None:
        """Types the passphrase at each prompt for it, after calling `meanwhile`."""
        child, terminal = pty.fork()
        if child == 0:
            os.execvpe("unshare", self.command(script), {**ENVIRONMENT, "TERM": "xterm"})
        shown, answered = "", 0
        while True:
            try:
                shown += os.read(terminal, 65536).decode(errors="replace")
            except OSError:
                break
            if "assphrase" in shown[answered:].rsplit("\n", 1)[-1] and shown.endswith(": "):
                meanwhile()
                os.write(terminal, f"{PASSPHRASE}\n".encode())
                answered = len(shown)
                if killed_after:
                    killed_after()
                    os.killpg(child, signal.SIGKILL)
        os.close(terminal)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == code, f"{script}\n{shown}"

    def lock(self, name: str) -> IO[str]:
        file = (self.state / name).open("a")
        fcntl.flock(file, fcntl.LOCK_EX)
        return file

    def event(self, name: str, session: str, attended: bool = False, **fields: object) -> str:
        payload = {"hook_event_name": name, "session_id": session, "cwd": PROJECT, "permission_mode": "default"}
        hook = f"CLAUDE_CODE_SESSION_ATTENDED={int(attended)} vetogate-hook claude"
        return self.run(hook, json.dumps(payload | fields), (0, 2))

    def bash(self, command: str, session: str = "first", event: str = "PreToolUse", attended: bool = False) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call {command}"}
        return self.event(event, session, attended, **call)

    def work(self, command: str, session: str, effect: str = "") -> None:
        """Runs a call, or else `effect`, between its two events. A person at the client's prompt says yes, if asked."""
        self.bash(command, session, attended=True)
        self.run(effect or command)
        self.bash(command, session, "PostToolUse", attended=True)

    def ask(self, label: str, command: str, session: str = "first") -> None:
        answer = self.bash(command, session)
        assert "vetogate approve " in answer, answer
        self.requests[label] = int(answer.split("vetogate approve ")[1].split("`")[0])

    def file(self, label: str, arguments: str) -> None:
        self.requests[label] = json.loads(self.run(f"vetogate {arguments} --json", codes=(3,)))["request"]

    def decide(self, verb: str, *labels: str, reason: str = "As agreed.") -> None:
        numbers = " ".join(str(self.requests[label]) for label in labels)
        self.at_terminal(f"vetogate {verb} {numbers} --reason {shlex.quote(reason)}")

    def freeze(self, to: Path) -> None:
        """A leading dot becomes `dot-`, so that neither git nor an agent client heeds the copy."""
        self.run("git reflog expire --expire=now --all && git repack -qadn && git prune")
        shutil.rmtree(self.path / "project/.git/logs")
        shutil.rmtree(self.path / "bin")
        for queue in self.state.glob("queue.sqlite"):
            with closing(sqlite3.connect(queue)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        for socket in filter(Path.is_socket, self.state.glob("sandbox/*")):
            socket.unlink()
        shutil.copytree(self.path, to, symlinks=True, ignore=shutil.ignore_patterns(*LEFT_OUT))
        for path in sorted(to.rglob("*"), reverse=True):
            if path.is_dir() and not path.is_symlink() and not any(path.iterdir()):
                path.rmdir()
            elif path.name.startswith("."):
                path.rename(path.with_name("dot-" + path.name[1:]))
        if self.requests:
            (to / "requests.json").write_text(json.dumps(self.requests, indent=2) + "\n")
