#!/usr/bin/env python3
"""Times a red-zone edit that a signed plan covers, against /bin/true: benches/plans.py FOLDER [RECORDS]

FOLDER holds the executables. Two plans are really signed. The other records are copies of the one for
another branch, under names of their own: they are read and verify just as it does.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TERMINAL = Path(__file__).resolve().parent.parent / "tests/rig/terminal.py"
PASSPHRASE = "a passphrase for the benchmark\n"
ROUNDS = 1000
COVERED, CLOSED, ORDINARY = "db/migrations/0002.sql", "db/migrations/0001.sql", "src/query.sql"
ANSWERS = """## Need
Finance asked for refunds.
## Cost
An hour a day goes into refunds by hand.
## Boundary
Whole refunds only.
## Decisions
### Which table holds a refund?
Answer: A new one.
Most likely wrong: reports that sum the payments.
"""


@dataclass(frozen=True)
class Project:
    vetogate: str
    root: Path

    @property
    def environment(self) -> dict[str, str]:
        home, root = str(self.root.parent), str(self.root)
        return {"HOME": home, "PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": root}

    def run(self, *command: str, code: int = 0) -> str:
        done = subprocess.run(command, cwd=self.root, env=self.environment, capture_output=True, text=True, check=False)
        if done.returncode != code:
            sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def at_terminal(self, prompts: list[str], *arguments: str) -> None:
        dialogue = [word for prompt in prompts for word in ("--when", prompt, PASSPHRASE)]
        self.run(sys.executable, str(TERMINAL), *dialogue, "--", self.vetogate, *arguments)

    def sign_plan(self, title: str, branch: str, path: str) -> Path:
        sheet = self.root / self.run(self.vetogate, "plan", "new", title, "--branch", branch, "--path", path).strip()
        sheet.write_text(sheet.read_text().split("## Need")[0] + ANSWERS)
        request = json.loads(self.run(self.vetogate, "plan", "submit", str(sheet), "--json", code=3))["request"]
        self.at_terminal(["Passphrase for"], "approve", str(request), "--reason", "It is needed.")
        return sheet

    def hook(self) -> list[str]:
        """The hook exactly as `init` registered it."""
        settings = json.loads((self.root.parent / ".claude/settings.json").read_text())
        entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
        return [entry["command"], *entry["args"]]

    def edit(self, command: list[str], path: str) -> tuple[float, bytes]:
        """The seconds that `command` takes over an edit, and its answer."""
        call = {"file_path": str(self.root / path), "old_string": "1", "new_string": "2"}
        payload = {"session_id": "bench", "cwd": str(self.root), "hook_event_name": "PreToolUse"}
        payload_out, payload_in = os.pipe()
        answer_out, answer_in = os.pipe()
        os.write(payload_in, json.dumps({**payload, "tool_name": "Edit", "tool_input": call}).encode())
        os.close(payload_in)
        streams = [(os.POSIX_SPAWN_DUP2, payload_out, 0), *((os.POSIX_SPAWN_DUP2, answer_in, it) for it in (1, 2))]
        environment = self.environment
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=streams), 0)
        seconds = time.perf_counter() - start
        os.close(payload_out)
        os.close(answer_in)
        with open(answer_out, "rb") as answer:
            return seconds, answer.read()


def prepare(project: Project, records: int) -> Path:
    """Returns the record that covers the edit."""
    for path in (COVERED, CLOSED, ORDINARY):
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        (project.root / path).write_text("SELECT 1;\n")
    project.run("git", "init", "--quiet", "--initial-branch=feat/refunds")
    project.run(project.vetogate, "init", "--yes", "--host", "claude")
    project.at_terminal(["New passphrase", "again"], "signer", "add", "--name", "signer")
    other = project.sign_plan("Earlier", "feat/earlier", "db/migrations")
    covering = project.sign_plan("Refunds", "feat/refunds", COVERED)
    for number in range(records - 2):
        for ending in (".md", ".sig.json"):
            shutil.copyfile(other.with_suffix(ending), other.with_name(f"{other.stem}-{number}{ending}"))
    # A folder that has only just changed is not cached.
    time.sleep(0.1)
    return covering


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    records = int(sys.argv[2]) if len(sys.argv) == 3 else 5000
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(str(Path(sys.argv[1]).resolve() / "vetogate"), Path(scratch).resolve() / "home/shop")
        covering = prepare(project, records)
        hook = project.hook()
        first, _ = project.edit(hook, COVERED)
        calls = {
            "/bin/true": ([shutil.which("true") or "/bin/true"], COVERED),
            "an ordinary edit": (hook, ORDINARY),
            "a covered edit": (hook, COVERED),
        }
        times: dict[str, list[float]] = {name: [] for name in calls}
        for _ in range(ROUNDS):
            for name, (command, path) in calls.items():
                seconds, answer = project.edit(command, path)
                if answer:
                    sys.exit(f"{name} was stopped: {answer.decode()}")
                times[name].append(seconds)
        refusal, answer = project.edit(hook, CLOSED)
        covering.write_text(covering.read_text() + "More.\n")
        if b"zone.red" not in answer or b"was edited" not in project.edit(hook, COVERED)[1]:
            sys.exit("the hook passed an edit that no plan covers")

    print(f"{records} records, the median of {ROUNDS} calls")
    floor = statistics.median(times["/bin/true"])
    for name, all_seconds in times.items():
        median = statistics.median(all_seconds)
        print(f"{name:<18}{median * 1000:7.2f} ms {median / floor:6.2f} times /bin/true")
    print(f"The first edit after the folder changes takes {first * 1000:.0f} ms, a refusal {refusal * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
