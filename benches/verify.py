#!/usr/bin/env python3
"""Times `vetogate verify` on a long branch: benches/verify.py FOLDER-OF-EXECUTABLES [COMMITS]

Every commit changes a file, one in four of them in a red zone that a signed plan opens. The base
has moved on since the branch began, so the merge is part of what is timed.
"""

import json
import statistics
import sys
import tempfile

from harness import Project

FILES = 5000
RUNS = 9


def add_commits(project: Project, branch: str, commits: list[list[str]]) -> None:
    """Each commit rewrites the files that it lists."""
    lines = []
    for number, paths in enumerate(commits):
        lines.append(f"commit refs/heads/{branch}\ncommitter B <b@example.com> {number + 1} +0000\ndata 1\n.\n")
        lines += [f"from refs/heads/{branch}^0\n"] if number == 0 else []
        lines += [f"M 100644 inline {path}\ndata <<END\n{path} {branch} {number}\nEND\n" for path in paths]
    project.run("git", "fast-import", "--quiet", stdin="".join(lines))
    project.run("git", "reset", "--quiet", "--hard")


def seconds(project: Project, *command: str) -> float:
    return statistics.median(project.timed(*command).seconds for _ in range(RUNS))


def prepare(project: Project, commits: int) -> None:
    project.run("git", "init", "--quiet", "--initial-branch=main")
    project.write("vetogate.toml", "")
    project.run(project.vetogate, "policy", "accept", "--yes")
    project.enrol()
    project.commit_all()
    add_commits(project, "main", [[f"src/{number % 50}/{number}.py" for number in range(FILES)]])

    project.run("git", "switch", "--quiet", "--create", "feat")
    project.sign_plan("Many migrations", "feat", "db/migrations/")
    paths = (f"src/{n % 50}/{n}.py" if n % 4 else f"db/migrations/{n}.sql" for n in range(commits))
    add_commits(project, "feat", [[path] for path in paths])
    add_commits(project, "main", [["README.md"]])


def main() -> None:
    commits = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    with tempfile.TemporaryDirectory() as home:
        project = Project(home, sys.argv[1])
        prepare(project, commits)
        verify = (project.vetogate, "verify", "--base", "main")
        covered = len(json.loads(project.run(*verify, "--json"))["findings"])
        ours = seconds(project, *verify)
        listing = seconds(project, "git", "log", "--name-only", "main..feat")
    print(f"verify, {commits} commits, {covered} covered files among {FILES}: {ours * 1000:.0f} ms (target: 1000)")
    print(f"git log --name-only over them: {listing * 1000:.0f} ms; verify takes {ours / listing:.2f} times that")


if __name__ == "__main__":
    main()
