"""What the benchmarks share: a scratch project, a signer, and ways to time a command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TERMINAL = Path(__file__).resolve().parent.parent / "tests/rig/terminal.py"
PASSPHRASE = "a passphrase for the benchmark\n"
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


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    mebibytes: float
    code: int
    output: str


class Project:
    """An empty folder in a home of its own. `programs` is the folder of the executables."""

    def __init__(self, home: str | Path, programs: str) -> None:
        self.home = Path(home).resolve()
        self.root = self.home / "project"
        self.root.mkdir(parents=True)
        self.vetogate = str(Path(programs).resolve() / "vetogate")
        self.environment = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        (self.home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def run(self, *command: str, stdin: str = "", code: int = 0) -> str:
        """What the command prints. Any other exit code ends the benchmark."""
        done = subprocess.run(command, cwd=self.root, env=self.environment, input=stdin, capture_output=True, text=True)
        if done.returncode != code:
            sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def commit_all(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message=Start")

    def at_terminal(self, prompts: list[str], *arguments: str) -> None:
        dialogue = [word for prompt in prompts for word in ("--when", prompt, PASSPHRASE)]
        self.run(sys.executable, str(TERMINAL), *dialogue, "--", self.vetogate, *arguments)

    def enrol(self) -> None:
        self.at_terminal(["New passphrase", "again"], "signer", "add", "--name", "signer")

    def sign_plan(self, title: str, branch: str, path: str) -> Path:
        sheet = self.root / self.run(self.vetogate, "plan", "new", title, "--branch", branch, "--path", path).strip()
        sheet.write_text(sheet.read_text().split("## Need")[0] + ANSWERS)
        request = json.loads(self.run(self.vetogate, "plan", "submit", str(sheet), "--json", code=3))["request"]
        self.at_terminal(["Passphrase for"], "approve", str(request), "--reason", "It is needed.")
        return sheet

    def measure(self, *command: str) -> Run:
        with tempfile.TemporaryFile("w+") as output:
            start = time.perf_counter()
            child = subprocess.Popen(command, cwd=self.root, env=self.environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            unit = 1 << (20 if sys.platform == "darwin" else 10)
            return Run(seconds, usage.ru_maxrss / unit, child.returncode, output.read())

    def timed(self, *command: str) -> Run:
        """One run, which must succeed."""
        run = self.measure(*command)
        if run.code != 0:
            sys.exit(f"{' '.join(command)} ended with {run.code}:\n{run.output[:2000]}")
        return run

    def best(self, times: int, *command: str) -> Run:
        return min(self.timed(*command) for _ in range(times))
