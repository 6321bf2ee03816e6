#!/usr/bin/env python3
"""Times `vetogate verify` on a long branch: benches/verify.py FOLDER-OF-EXECUTABLES [COMMITS]

Every commit changes a file, one in four of them in a red zone that a signed plan opens. The base
has moved on since the branch began, so the merge is part of what is timed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

TERMINAL = Path(__file__).resolve().parent.parent / "tests/rig/terminal.py"
TYPED = "a passphrase for benchmarks\n"
FILES = 5000
RUNS = 9
SHEET = """---
branch: feat
expires: {expires}
paths: [db/migrations/**]
---
# Many migrations
## Need
A benchmark.
## Cost
No figure.
## Boundary
The migrations.
## Decisions
### How many?
Answer: Many.

Most likely wrong: Too few.
"""


class Project:
    def __init__(self, home: Path, programs: Path) -> None:
        self.root = home / "project"
        self.root.mkdir()
        self.vetogate = str(programs / "vetogate")
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "NO_COLOR": "1"}
        (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")

    def run(self, *command: str, stdin: str = "", code: int = 0) -> str:
        ran = subprocess.run(command, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True)
        if ran.returncode != code:
            sys.exit(f"{command} exited with {ran.returncode}\n{ran.stdout}{ran.stderr}")
        return ran.stdout

    def at_terminal(self, prompts: list[str], *arguments: str) -> None:
        typing = [word for prompt in prompts for word in ("--when", prompt, TYPED)]
        self.run(sys.executable, str(TERMINAL), *typing, "--", self.vetogate, *arguments)

    def add_commits(self, branch: str, commits: list[list[str]]) -> None:
        """Each commit rewrites the files that it lists."""
        lines = []
        for number, paths in enumerate(commits):
            lines.append(f"commit refs/heads/{branch}\ncommitter B <b@example.com> {number + 1} +0000\ndata 1\n.\n")
            lines += [f"from refs/heads/{branch}^0\n"] if number == 0 else []
            lines += [f"M 100644 inline {path}\ndata <<END\n{path} {branch} {number}\nEND\n" for path in paths]
        self.run("git", "fast-import", "--quiet", stdin="".join(lines))
        self.run("git", "reset", "--quiet", "--hard")

    def seconds(self, *command: str) -> float:
        times = []
        for _ in range(RUNS):
            start = time.perf_counter()
            self.run(*command)
            times.append(time.perf_counter() - start)
        return statistics.median(times)


def prepare(project: Project, commits: int) -> None:
    project.run("git", "init", "--quiet", "--initial-branch=main")
    (project.root / "vetogate.toml").write_text("")
    project.run(project.vetogate, "policy", "accept", "--yes")
    project.at_terminal(["New passphrase", "again"], "signer", "add", "--name", "lead")
    project.run("git", "add", "--all")
    project.run("git", "commit", "--quiet", "--message=Enrol")
    project.add_commits("main", [[f"src/{number % 50}/{number}.py" for number in range(FILES)]])

    project.run("git", "switch", "--quiet", "--create", "feat")
    plan = f"decisions/{date.today()}-migrations.md"
    (project.root / plan).write_text(SHEET.format(expires=date.today() + timedelta(days=2)))
    number = json.loads(project.run(project.vetogate, "plan", "submit", plan, "--json", code=3))["request"]
    project.at_terminal(["Passphrase for"], "approve", str(number), "--reason", "Agreed.")
    paths = (f"src/{n % 50}/{n}.py" if n % 4 else f"db/migrations/{n}.sql" for n in range(commits))
    project.add_commits("feat", [[path] for path in paths])
    project.add_commits("main", [["README.md"]])


def main() -> None:
    commits = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    with tempfile.TemporaryDirectory() as home:
        project = Project(Path(home).resolve(), Path(sys.argv[1]).resolve())
        prepare(project, commits)
        verify = (project.vetogate, "verify", "--base", "main")
        covered = len(json.loads(project.run(*verify, "--json"))["findings"])
        ours = project.seconds(*verify)
        listing = project.seconds("git", "log", "--name-only", "main..feat")
    print(f"verify, {commits} commits, {covered} covered files among {FILES}: {ours * 1000:.0f} ms (target: 1000)")
    print(f"git log --name-only over them: {listing * 1000:.0f} ms; verify takes {ours / listing:.2f} times that")


if __name__ == "__main__":
    main()
