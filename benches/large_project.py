#!/usr/bin/env python3
"""Times calls in a project of 100,000 files, beside `git status`: benches/large_project.py FOLDER

FOLDER holds the executables. The calls are data for the hook, and are never executed.
"""

import sys
import tempfile
from pathlib import Path

from growth import FILES, Call, Hook, bash, new_project

NARROW = [
    "git add src/a.txt && git commit -m a",
    "git add src",
    "git checkout -- src/a.txt",
    "git switch main",
    "rm src/a.txt",
    "rm -r packages/p1",
    "echo b > src/a.txt",
    "grep -r TODO src",
]
ASKING = ["rm notes.txt"]
WHOLE = [
    "git add -A",
    "grep -r TODO .",
    "rm -r packages",
    "sed -i s/a/b/ packages/*/src/*.ts",
    "mv packages pkgs",
    "cp -r packages copy",
]


def best(hook: Hook, call: Call) -> tuple[float, str]:
    results = [hook.run(call) for _ in range(3)]
    return min(result.seconds for result in results), results[-1].verdict


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        hook = new_project(Path(scratch), sys.argv[1])
        project = hook.project
        for number in range(FILES):
            project.write(f"packages/p{number // 100}/src/file{number}.ts", "export {};\n")
        project.run("git", "add", "packages")
        project.run("git", "-c", "gc.auto=0", "commit", "--quiet", "--message=More")
        project.run("git", "branch", "--move", "main")
        project.run("git", "switch", "--quiet", "--create", "topic")
        status = project.best(5, "git", "status", "--porcelain").seconds
        print(f"git status: {status * 1000:.0f} ms")
        for command in NARROW + ASKING + WHOLE:
            seconds, verdict = best(hook, bash(command))
            print(f"{seconds * 1000:7.1f} ms {seconds / status:6.2f}x  {verdict:5} {command}")


if __name__ == "__main__":
    main()
