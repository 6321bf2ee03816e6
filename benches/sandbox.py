#!/usr/bin/env python3
"""What `vetogate run` adds to a command, in a small repository and in a large one.

Usage: sandbox.py FOLDER_OF_THE_EXECUTABLES [FILES]
"""

import os
import shutil
import statistics
import sys
import tempfile

from harness import Project

POLICY = '[zones]\nauthority = ["brain/**"]\nprivate = ["private/**"]\n'
FILES_PER_FOLDER = 10
ROUNDS = 50
BARE_BUBBLEWRAP = "--unshare-user --unshare-pid --ro-bind / / --dev /dev --proc /proc /bin/true".split()


def prepare(project: Project, files: int) -> None:
    """A guarded repository with a zone of each kind."""
    project.environment |= {"PATH": "/usr/local/bin:/usr/bin:/bin", "TMUX_TMPDIR": str(project.home)}
    for name in ("db/migrations/1.sql", "brain/voice.md", "private/diary.md", "../.ssh/config", "../.cache/x"):
        project.write(name, "")
    project.write(".gitignore", "private/\n")
    project.write("vetogate.toml", POLICY)
    for folder in range(files // FILES_PER_FOLDER):
        path = f"src/{folder // 100}/{folder}"
        project.write(f"{path}/0.py", "")
        # Links are much quicker to make than files, and a search cannot tell them apart.
        for file in range(1, FILES_PER_FOLDER):
            os.link(f"{project.root}/{path}/0.py", f"{project.root}/{path}/{file}.py")
    project.run("git", "init", "--quiet")
    project.run(project.vetogate, "init", "--yes", "--host", "claude")
    project.commit_all()


def measure(project: Project, files: int) -> None:
    def milliseconds(command: list[str]) -> float:
        return project.timed(*command).seconds * 1000

    confine = [project.vetogate, "run", "--"]
    confined = [*confine, "/bin/true"]
    first = milliseconds(confined)
    milliseconds(confined)
    commands = (["/bin/true"], [shutil.which("bwrap") or "bwrap", *BARE_BUBBLEWRAP], confined)
    rounds = [[milliseconds(command) for command in commands] for _ in range(ROUNDS)]
    plain, bare, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    project.write("src/0/0/migrations/1.sql", "")
    # The command fails unless the zone that has just appeared is read-only.
    fresh = milliseconds([*confine, "test", "!", "-w", "src/0/0/migrations"])
    print(
        f"{files:>7} files: adds {ours - plain:.1f} ms, {ours / bare:.1f} times bubblewrap alone ({bare:.1f} ms);"
        f" the first run takes {first:.0f} ms, and the one after a new zone {fresh:.1f} ms"
    )


def main() -> None:
    for files in (200, int(sys.argv[2]) if len(sys.argv) > 2 else 200_000):
        with tempfile.TemporaryDirectory(prefix="vetogate-bench-") as home:
            project = Project(home, sys.argv[1])
            prepare(project, files)
            measure(project, files)


if __name__ == "__main__":
    main()
