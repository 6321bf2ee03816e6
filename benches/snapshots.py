#!/usr/bin/env python3
"""Time snapshots beside `git add -A && git write-tree` into a separate repository, and weigh the store.

Usage: benches/snapshots.py PROGRAMS [REPOSITORY]
REPOSITORY is cloned for the 500 turns. Without it, Vetogate's own is.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Project

ROUNDS = 21
TURNS = 500
GIT = "git add -A && git write-tree"


class Session:
    """An agent's session in a project, as Claude Code reports it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        project.run(project.vetogate, "init", "--yes", "--host", "claude")
        project.commit_all()

    def event(self, name: str, **fields: object) -> float:
        """The seconds that the hook takes."""
        payload = {"hook_event_name": name, "session_id": "bench", "cwd": str(self.project.root), **fields}
        return seconds(lambda: self.project.run(self.project.vetogate + "-hook", "claude", stdin=json.dumps(payload)))

    def prompt(self) -> float:
        return self.event("UserPromptSubmit", prompt="Go on")

    def stop(self) -> float:
        return self.event("Stop", stop_hook_active=False)

    def stored_megabytes(self) -> float:
        store = self.project.home / ".local/state/vetogate/snapshots"
        return int(self.project.run("du", "-sk", str(store)).split()[0]) * 1024 / 1e6


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def scratch_project() -> Iterator[Project]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        yield Project(home, sys.argv[1])


def name_of(file: int) -> str:
    return f"src/{file // 1000}/{file // 25}/{file}.py"


def fill(project: Project, files: int) -> Session:
    project.run("git", "init", "--quiet")
    project.run("git", "config", "gc.auto", "0")
    for file in range(files):
        project.write(name_of(file), f"value = {file}\n" * 40)
    session = Session(project)
    # Git reads a file again for as long as it is as young as the index.
    time.sleep(2)
    return session


def append(path: Path) -> None:
    with path.open("a") as file:
        file.write(f"# {random.random()}\n")


def one_changed_file(files: int) -> None:
    with scratch_project() as project:
        session = fill(project, files)
        shadow = {"GIT_DIR": str(project.home / "shadow.git"), "GIT_WORK_TREE": str(project.root)}

        def git(*arguments: str) -> None:
            environment = project.environment | shadow
            subprocess.run(["git", *arguments], cwd=project.root, env=environment, check=True, capture_output=True)

        def checkpoint() -> float:
            return seconds(lambda: git("add", "-A")) + seconds(lambda: git("write-tree"))

        git("init", "--quiet")
        first, first_git = session.event("SessionStart", source="startup"), checkpoint()
        times: dict[str, list[float]] = {"prompt": [], "end": [], "git": []}
        for _ in range(ROUNDS):
            for name, take in (("prompt", session.prompt), ("end", session.stop)):
                append(project.root / name_of(random.randrange(files)))
                for which, work in random.sample([(name, take), ("git", checkpoint)], 2):
                    times[which].append(work())
        prompt, end, theirs = (statistics.median(it) for it in times.values())
        print(f"{files:,} files, one changed: `{GIT}` {theirs * 1000:.1f} ms")
        print(f"  at a prompt {prompt * 1000:.1f} ms ({prompt / theirs:.2f} of that)")
        print(f"  at a turn's end {end * 1000:.1f} ms ({end / theirs:.2f})")
        print(f"  the first one {first * 1000:.0f} ms ({first / first_git:.2f} of git's first)")
        print(f"  undo {project.timed(project.vetogate, 'undo', '--yes').seconds * 1000:.0f} ms")


def large_ignored_file() -> None:
    with scratch_project() as project:
        project.write(".gitignore", "*.bin\n")
        session = fill(project, 1000)

        def median() -> float:
            return statistics.median(session.prompt() + session.stop() for _ in range(ROUNDS)) * 1000

        without = median()
        with (project.root / "weights.bin").open("wb") as file:
            for _ in range(1000):
                file.write(random.randbytes(1_000_000))
        project.run("sync")
        print(f"A turn takes {without:.1f} ms, and with an ignored file of 1 GB {median():.1f} ms")
        project.write("vetogate.toml", (project.root / "vetogate.toml").read_text() + "[restore]\nmegabytes = 2000\n")
        project.at_terminal([], "policy", "accept", "--yes")
        once = session.prompt()
        print(f"  with room to keep it: {once:.1f} s once, then {median():.1f} ms; {session.stored_megabytes():.0f} MB")


def many_turns(repository: Path) -> None:
    with scratch_project() as project:
        project.run("git", "clone", "--quiet", "--no-local", str(repository), ".")
        names = project.run("git", "ls-files", "-z").split("\0")
        files = [it for name in names if (it := project.root / name).suffix in {".c", ".go", ".py", ".rs", ".ts"}]
        session = Session(project)
        for turn in range(1, TURNS + 1):
            session.prompt()
            for path in random.sample(files, 3):
                append(path)
            if turn % 10 == 0:
                project.commit_all()
            session.stop()
        print(f"{TURNS} turns of three edits, in {len(names):,} files: {session.stored_megabytes():.1f} MB")
        for command in ("restore", "report", "undo --dry-run"):
            print(f"  {command} {project.best(3, project.vetogate, *command.split()).seconds * 1000:.0f} ms")


if __name__ == "__main__":
    one_changed_file(1000)
    one_changed_file(100_000)
    large_ignored_file()
    many_turns(Path(sys.argv[2] if len(sys.argv) > 2 else Path(__file__).parent.parent).resolve())
