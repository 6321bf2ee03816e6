#!/usr/bin/env python3
"""Times a red-zone edit that a signed plan covers, against /bin/true: benches/plans.py FOLDER [RECORDS]

FOLDER holds the executables. Two plans are really signed. The other records are copies of the one for
another branch, under names of their own: they are read and verify just as it does.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import Project

ROUNDS = 1000
COVERED, CLOSED, ORDINARY = "db/migrations/0002.sql", "db/migrations/0001.sql", "src/query.sql"


def registered_hook(project: Project) -> list[str]:
    """The hook exactly as `init` registered it."""
    settings = json.loads((project.home / ".claude/settings.json").read_text())
    entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    return [entry["command"], *entry["args"]]


def edit(project: Project, command: list[str], path: str) -> tuple[float, bytes]:
    """The seconds that `command` takes over an edit, and its answer."""
    call = {"file_path": str(project.root / path), "old_string": "1", "new_string": "2"}
    payload = {"session_id": "bench", "cwd": str(project.root), "hook_event_name": "PreToolUse"}
    payload_out, payload_in = os.pipe()
    answer_out, answer_in = os.pipe()
    os.write(payload_in, json.dumps({**payload, "tool_name": "Edit", "tool_input": call}).encode())
    os.close(payload_in)
    streams = [(os.POSIX_SPAWN_DUP2, payload_out, 0), *((os.POSIX_SPAWN_DUP2, answer_in, it) for it in (1, 2))]
    environment = {**project.environment, "CLAUDE_PROJECT_DIR": str(project.root)}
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
        project.write(path, "SELECT 1;\n")
    project.run("git", "init", "--quiet", "--initial-branch=feat/refunds")
    project.run(project.vetogate, "init", "--yes", "--host", "claude")
    project.enrol()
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
        project = Project(scratch, sys.argv[1])
        covering = prepare(project, records)
        hook = registered_hook(project)
        first, _ = edit(project, hook, COVERED)
        calls = {
            "/bin/true": ([shutil.which("true") or "/bin/true"], COVERED),
            "an ordinary edit": (hook, ORDINARY),
            "a covered edit": (hook, COVERED),
        }
        times: dict[str, list[float]] = {name: [] for name in calls}
        for _ in range(ROUNDS):
            for name, (command, path) in calls.items():
                seconds, answer = edit(project, command, path)
                if answer:
                    sys.exit(f"{name} was stopped: {answer.decode()}")
                times[name].append(seconds)
        (covering.parent / "draft.md").write_text("# Draft\n")
        changed, _ = edit(project, hook, COVERED)
        refusal, answer = edit(project, hook, CLOSED)
        covering.write_text(covering.read_text() + "More.\n")
        if b"zone.red" not in answer or b"was edited" not in edit(project, hook, COVERED)[1]:
            sys.exit("the hook passed an edit that no plan covers")

    print(f"{records} records, the median of {ROUNDS} calls")
    floor = statistics.median(times["/bin/true"])
    for name, all_seconds in times.items():
        median = statistics.median(all_seconds)
        print(f"{name:<18}{median * 1000:7.2f} ms {median / floor:6.2f} times /bin/true")
    print(f"The first edit in a fresh clone takes {first * 1000:.0f} ms.")
    print(f"The first edit after the folder changes takes {changed * 1000:.0f} ms, a refusal {refusal * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
