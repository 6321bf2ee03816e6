#!/usr/bin/env python3
"""What `vetogate run` adds to a command, in a small repository and in a large one.

Usage: sandbox.py FOLDER_OF_THE_EXECUTABLES [FILES]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

POLICY = '[zones]\nauthority = ["brain/**"]\nprivate = ["private/**"]\n'
FILES_PER_FOLDER = 10
ROUNDS = 50
BARE_BUBBLEWRAP = "--unshare-user --unshare-pid --ro-bind / / --dev /dev --proc /proc /bin/true".split()


class Project:
    """A guarded repository with a zone of each kind, in a home of its own."""

    def __init__(self, home: Path, vetogate: Path, files: int) -> None:
        self.root = home / "project"
        self.confine = [str(vetogate), "run", "--"]
        self.env = {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "TMUX_TMPDIR": str(home)}
        for name in ("db/migrations/1.sql", "brain/voice.md", "private/diary.md", "../.ssh/config", "../.cache/x"):
            self.write(name, "")
        self.write(".gitignore", "private/\n")
        self.write("vetogate.toml", POLICY)
        for folder in range(files // FILES_PER_FOLDER):
            path = self.root / "src" / str(folder // 100) / str(folder)
            path.mkdir(parents=True)
            (path / "0.py").touch()
            # Links are much quicker to make than files, and a search cannot tell them apart.
            for file in range(1, FILES_PER_FOLDER):
                os.link(f"{path}/0.py", f"{path}/{file}.py")
        self.run(["git", "init", "-q"])
        self.run([str(vetogate), "init", "--yes", "--host", "claude"])
        self.run(["git", "add", "-A"])
        self.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start"])

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def run(self, command: list[str]) -> float:
        """Milliseconds."""
        start = time.perf_counter()
        subprocess.run(command, cwd=self.root, env=self.env, check=True, stdout=subprocess.DEVNULL)
        return (time.perf_counter() - start) * 1000


def measure(home: Path, vetogate: Path, files: int) -> None:
    project = Project(home, vetogate, files)
    confined = [*project.confine, "/bin/true"]
    first = project.run(confined)
    project.run(confined)
    commands = (["/bin/true"], [shutil.which("bwrap") or "bwrap", *BARE_BUBBLEWRAP], confined)
    rounds = [[project.run(command) for command in commands] for _ in range(ROUNDS)]
    plain, bare, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    project.write("src/0/0/migrations/1.sql", "")
    # The command fails unless the zone that has just appeared is read-only.
    fresh = project.run([*project.confine, "test", "!", "-w", "src/0/0/migrations"])
    print(
        f"{files:>7} files: adds {ours - plain:.1f} ms, {ours / bare:.1f} times bubblewrap alone ({bare:.1f} ms);"
        f" the first run takes {first:.0f} ms, and the one after a new zone {fresh:.1f} ms"
    )


def main() -> None:
    vetogate = Path(sys.argv[1]).resolve() / "vetogate"
    for files in (200, int(sys.argv[2]) if len(sys.argv) > 2 else 200_000):
        with tempfile.TemporaryDirectory(prefix="vetogate-bench-") as home:
            measure(Path(home).resolve(), vetogate, files)


if __name__ == "__main__":
    main()
