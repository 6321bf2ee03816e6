#!/usr/bin/env python3
"""Times `vetogate replay` and `vetogate log`: benches/hardening.py FOLDER [CALLS [LINES]]

FOLDER holds the executables. Replay is compared with grep reading the same file, and the log with jq
applying the same filter.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import Project, Run

FILES = 500
# How often each is drawn. Every call differs from the others in a number or a file.
COMMANDS = {
    "git status --short && git diff src/m{file}.py": 8,
    "python -m pytest -q tests/test_m{file}.py -k case{number} 2>&1 | tail -20": 10,
    "grep -rn 'name{number}' src | head": 4,
    "sed -n '1,{number}p' src/m{file}.py": 10,
    "git add src/m{file}.py && git commit -m 'Change {number}'": 4,
    "npm run build -- --id {number}": 4,
    "rm -rf dist/{number}": 1,
    "git push origin HEAD:feat/{number}": 1,
}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"


def make_project(project: Project) -> None:
    for file in range(FILES):
        project.write(f"src/m{file}.py", "value = 1\n" * 50)
    project.write("package.json", '{"scripts": {"build": "tsc && vite build"}}')
    project.write("vetogate.toml", "")
    project.run("git", "init", "--quiet")
    project.commit_all()


def make_transcript(path: Path, root: Path, calls: int) -> None:
    """Half are commands, and half reads and edits. Each has 1 kB of output."""
    chance = random.Random(1)
    result = compact({"parentUuid": "a", "type": "user", "message": {"content": "some output " * 85}})
    with path.open("w") as transcript:
        for number in range(calls):
            file = chance.randrange(FILES)
            command = chance.choices(list(COMMANDS), list(COMMANDS.values()))[0].format(file=file, number=number)
            read = {"file_path": f"{root}/src/m{file}.py"}
            edit = {**read, "old_string": "value = 1", "new_string": f"value = {number}"}
            shell = ("Bash", {"command": command})
            tool, arguments = chance.choice([shell, shell, ("Read", read), ("Edit", edit)])
            call = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": arguments}
            line = {"parentUuid": "a", "message": {"content": [call]}, "type": "assistant", "cwd": str(root)}
            transcript.write(compact({**line, "timestamp": "2027-01-01T10:00:00Z"}) + result)


def make_log(path: Path, lines: int) -> None:
    path.parent.mkdir(parents=True)
    with path.open("w") as log:
        for number in range(1, lines + 1):
            rule, to = ("db.change", "denied") if number % 100 == 0 else ("git.push", "asked")
            day = 1 + 27 * number // lines
            log.write(
                f'{{"version":1,"number":{number},"time":"2027-01-{day:02}T10:00:00.123456789Z",'
                f'"item":"Bash: git push origin feat/{number}","gate":"hook","from":"proposed","to":"{to}",'
                f'"reason":"This pushes commits to origin.","actor":"claude","rule":"{rule}",'
                f'"session":"{number // 100:08x}-session","project":"/work/app",'
                f'"previous":"{number:064x}","hash":"{number + 1:064x}"}}\n'
            )


def time_replay(project: Project, calls: int) -> Run:
    transcript = project.home / "transcript.jsonl"
    make_transcript(transcript, project.root, calls)
    run = project.best(2, project.vetogate, "replay", str(transcript), "--json")
    grep = project.best(2, "grep", "-c", "tool_use", str(transcript))
    if json.loads(run.output)["calls"] != calls:
        sys.exit("replay did not judge every call")
    speed = f"{calls / run.seconds:7.0f} a second, {run.seconds / grep.seconds:5.1f} times grep"
    print(f"replay, {calls:>7} calls: {speed}, {run.mebibytes:5.1f} MiB")
    transcript.unlink()
    return run


def time_log(project: Project, lines: int) -> None:
    log = project.home / ".local/state/vetogate/log.jsonl"
    make_log(log, lines)
    for flags, condition, expected in (
        ("--rule db.*", '.rule | startswith("db.")', lines // 100),
        ("--to denied --since 2027-01-01", '.to == "denied" and .time >= "2027-01-01"', lines // 100),
        (f"--grep feat/{lines}", f'any(.item, .reason; contains("feat/{lines}"))', 1),
        ("--session 00000001", '.session | startswith("00000001")', 100),
        ("--until 2026-01-01", '.time < "2026-01-01"', 0),
        ("--actor claude -n 20", None, 20),
    ):
        run = project.best(2, project.vetogate, "log", "--json", *flags.split())
        if run.output.count("\n") != expected:
            sys.exit(f"log {flags} did not find {expected} entries")
        speed = f"{run.seconds * 1000:5.0f} ms"
        if condition:
            jq = project.best(2, "jq", "--compact-output", f"select({condition})", str(log))
            if jq.output.count("\n") != expected:
                sys.exit(f"jq did not find {expected} entries with {condition}")
            speed += f", {jq.seconds / run.seconds:4.1f} times as fast as jq"
        print(f"log, {lines} lines, {flags:<31}{speed}")


def main() -> None:
    if len(sys.argv) not in (2, 3, 4):
        sys.exit(__doc__)
    calls, lines = [*map(int, sys.argv[2:]), *(120_000, 1_000_000)[len(sys.argv) - 2 :]]
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as scratch:
        project = Project(scratch, sys.argv[1])
        make_project(project)
        few, many = (time_replay(project, size) for size in (calls // 4, calls))
        print(f"4 times the calls take {many.mebibytes / few.mebibytes:.2f} times the memory")
        time_log(project, lines)


if __name__ == "__main__":
    main()
