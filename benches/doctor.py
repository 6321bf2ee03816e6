#!/usr/bin/env python3
"""Times `vetogate doctor` and `vetogate health` on a long log: benches/doctor.py FOLDER [LINES]

FOLDER holds the executables. Both are compared with sha256sum reading the same log.
"""

import hashlib
import json
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from harness import Project, Run


def make_log(state: Path, root: Path, lines: int) -> None:
    """A sound chain of today's stops. Every tenth files a request that nobody decides."""
    now, previous = datetime.now(UTC).isoformat(), "0" * 64
    with (state / "log.jsonl").open("w") as log:
        for number in range(1, lines + 1):
            outcome = f'"waiting","request":{number}' if number % 10 == 0 else '"asked"'
            body = (
                f'{{"version":1,"number":{number},"time":"{now}","item":"Bash: git push origin feat/{number}",'
                f'"gate":"hook","from":"proposed","to":{outcome},"reason":"This pushes commits to origin.",'
                f'"actor":"claude","rule":"git.push","session":"{number // 100:08x}-session",'
                f'"project":{json.dumps(str(root))},"previous":"{previous}"'
            )
            previous = hashlib.sha256(body.encode()).hexdigest()
            log.write(f'{body},"hash":"{previous}"}}\n')
        head = {"version": 1, "number": lines, "hash": previous, "bytes": log.tell()}
    (state / "log.head").write_text(json.dumps(head))


def time_commands(programs: str, lines: int) -> dict[str, Run]:
    with tempfile.TemporaryDirectory(dir=programs) as scratch:
        project = Project(scratch, programs)
        project.run("git", "init", "--quiet")
        project.run(project.vetogate, "init", "--yes", "--host", "claude")
        state = project.home / ".local/state/vetogate"
        make_log(state, project.root, lines)
        # `health` goes first, since it records the head that later runs look for.
        runs = {name: project.best(3, project.vetogate, name) for name in ("health", "doctor")}
        hashing = project.best(3, "sha256sum", str(state / "log.jsonl"))
        for name, run in runs.items():
            if f"up to entry {lines}" not in run.output:
                sys.exit(f"{name} did not verify the log:\n{run.output}")
            speed = f"{run.seconds:5.2f} s, {run.seconds / hashing.seconds:4.1f} times sha256sum"
            print(f"{name}, {lines:>7} lines: {speed}, {run.mebibytes:5.1f} MiB")
        return runs


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    lines = int(sys.argv[2]) if len(sys.argv) == 3 else 1_000_000
    few, many = (time_commands(sys.argv[1], size) for size in (lines // 4, lines))
    for name, run in many.items():
        time, memory = run.seconds / few[name].seconds, run.mebibytes / few[name].mebibytes
        print(f"{name}: 4 times the lines take {time:.1f} times as long, and {memory:.2f} times the memory")


if __name__ == "__main__":
    main()
