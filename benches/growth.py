#!/usr/bin/env python3
"""Shows how the hook's time and memory grow with its input: benches/growth.py FOLDER [WORD...]

FOLDER holds the executables. Each row runs at a quarter, a half and the whole of its size, so a
ratio of 1 from one size to the next is flat, 2 is linear and 4 is quadratic. With words, only the
rows whose names hold one of them run. The calls are data for the hook, and are never executed.
Ends with 1 if a row takes more than 100 MiB plus three times its payload, or gets no verdict.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Project

KIB, MIB = 1 << 10, 1 << 20
FILES = 100_000
EDITS = 200_000
# A child's peak memory starts at that of its parent, so a small process starts the hook.
STARTER = """
import os, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
payload, answer, *command = sys.argv[1:]
anew = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
files = [(0, payload, os.O_RDONLY), (1, answer, anew), (2, os.devnull, os.O_WRONLY)]
for number, path, flags in files:
    os.dup2(os.open(path, flags, 0o600), 100 + number)
streams = [(os.POSIX_SPAWN_DUP2, 100 + number, number) for number in range(3)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=streams), 0)
print(time.perf_counter() - start, usage.ru_maxrss, status)
"""

Call = tuple[str, object]


@dataclass(frozen=True)
class Result:
    seconds: float
    mebibytes: float
    verdict: str
    payload_bytes: int

    @property
    def is_bounded(self) -> bool:
        return self.verdict != "error" and self.mebibytes <= 100 + 3 * self.payload_bytes / MIB


class Hook:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.program = str(Path(project.vetogate).with_name("vetogate-hook"))
        self.calls = 0

    def payload(self, call: Call, event: str, session: str) -> str:
        tool, arguments = call
        fields = {"session_id": session, "cwd": str(self.project.root), "hook_event_name": event}
        return json.dumps({**fields, "tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{self.calls}"})

    def run(self, call: Call, event: str = "PreToolUse", session: str = "", command: str = "") -> Result:
        """A call in a session of its own, unless one is named. `command` stands in for the hook."""
        self.calls += event == "PreToolUse"
        payload, answer = self.project.home / "payload", self.project.home / "answer"
        size = payload.write_text(self.payload(call, event, session or f"session-{self.calls}"))
        host = "codex" if call[0] == "apply_patch" else "claude"
        words = [str(payload), str(answer), command or self.program, host]
        seconds, peak, status = self.project.run(sys.executable, "-SIc", STARTER, *words).split()
        said = json.loads(answer.read_text() or "{}").get("hookSpecificOutput", {})
        verdict = said.get("permissionDecision", "pass") if status == "0" else "error"
        return Result(float(seconds), int(peak) / (MIB if sys.platform == "darwin" else KIB), verdict, size)


def bash(command: str) -> Call:
    return "Bash", {"command": command}


def repeated(start: str, piece: str, end: str = "") -> Callable[[int], str]:
    """Text of about a given size. Each `#` in the piece becomes the piece's number."""

    def text(size: int) -> str:
        count = (size - len(start) - len(end)) // len(piece.replace("#", "0" * 6))
        middle = "".join(piece.replace("#", f"{n:06}") for n in range(count)) if "#" in piece else piece * count
        return start + middle + end

    return text


def with_value(use: str, piece: str = "x") -> Callable[[int], str]:
    """Sets `v` to half of the size, and fills the rest with uses of it."""
    return lambda size: repeated(f"v='{piece * (size // 2 // len(piece))}'; ", use)(size)


def in_folder(use: str) -> Callable[[int], str]:
    return repeated(f"cd {'a/' * 1900} && {{ ", use, "}")


COMMANDS: dict[str, Callable[[int], str]] = {
    "a long path": repeated("rm ", "a/", "b"),
    "a long path with ..": repeated("rm ", "a/../", "b"),
    "many long paths": repeated("rm ", "#/" + "a/" * 1900 + " "),
    "many deep folders": repeated("mkdir -p ", "#/" + "a/" * 1900 + " "),
    "long paths after a link": repeated("ln -s a b; rm -r c; touch ", "#/" + "a/" * 1900 + " "),
    "many short words": repeated("echo ", "a "),
    "many files to remove": repeated("rm ", "f# "),
    "many files to read": repeated("cat ", "f# "),
    "many files to copy": repeated("cp ", "f# ", "src"),
    "many files to stage": repeated("git add ", "f# "),
    "many patterns to stage": repeated("git add ", "'f#*' "),
    "many files to restore": repeated("git checkout -- ", "f# "),
    "many files to search": repeated("grep -l x ", "src/f# "),
    "many secrets": repeated("cat ", "#.env "),
    "many files outside": repeated("touch ", "/etc/# "),
    "many options": repeated("curl ", "-H a ", "example.com"),
    "many terms of find": repeated("find . ", "-name f# -print -o ", "-print"),
    "many redirects": repeated("echo a ", ">f# "),
    "many short commands": repeated("", "a;"),
    "many commands": repeated("", "touch f#; "),
    "many branches": repeated("", "x && touch f#; "),
    "many appends": repeated("", "echo line # >> log; "),
    "many stages": repeated("a", " | tee f#"),
    "many jobs": repeated("", "touch f# & "),
    "many pushes": repeated("", "git push o b#; "),
    "many commits": repeated("", "git add f#; git commit -m a; rm g#; "),
    "many searches": repeated("", "grep -r x# .; "),
    "many globs": repeated("", "touch f#; ls f*; "),
    "many variables": repeated("", "v#=1; "),
    "many functions": repeated("", "f#() { a; }; "),
    "many traps": repeated("set -e; ", "trap a# EXIT; x; "),
    "many arms": repeated("case $x in ", "a#) v=#;; ", "esac"),
    "many substitutions": repeated("echo ", "$(a)"),
    "many quotes": repeated("echo ", "'a'b"),
    "a deep cd": repeated("", "cd a; "),
    "a deep pushd": repeated("", "pushd .; "),
    "files in a deep folder": in_folder("touch f#; "),
    "braces that multiply": repeated("echo ", "{a,b}"),
    "braces after long text": repeated("echo ", "x", "{1..200}"),
    "open braces": repeated("echo }", "{a,"),
    "variables that double": repeated("v=x; ", "v=$v$v; "),
    "a large value, echoed": with_value("echo $v; "),
    "a large value, split": with_value("echo $v; ", "a "),
    "a large value, in one word": with_value("$v"),
    "a large value, written": with_value("echo $v > f#; "),
    "a large value, replaced": with_value("echo ${v//x/$v}; "),
    "a large value, measured": with_value("echo ${v:+a}; "),
    "a large value, to many files": lambda size: repeated(f"echo {'x' * (size // 2)} | tee ", "f# ")(size),
    "a large command for xargs": lambda size: f"echo {'x' * (size // 2)} | xargs -I% echo {'%' * (size // 2 - 99)}",
    "many commands of xargs": lambda size: f"echo {'a ' * (size // 4)}| xargs -n1 echo {'x' * (size // 2 - 99)}",
    "a heredoc": repeated("cat > f <<E\n", "a line $x\n", "E"),
    "a heredoc, read by a loop": repeated("while read f; do rm $f; done <<E\n", "f#\n", "E"),
    "SQL": repeated("psql <<E\n", "SELECT (1),2;", "\nE"),
    "awk": repeated("awk '", "{a(1)}", "'"),
    "sed": repeated("sed '", "s/a/b/;", "' f"),
    "a diff": repeated("git apply <<E\n", "--- a/f#\n+++ b/f#\n@@ -1 +1 @@\n-a\n+b\n", "E"),
    "inline Python": repeated("python3 -c 'import os\n", 'os.remove("f#")\n', "'"),
    "inline JavaScript": repeated("node -e '", 'require("fs").rmSync("f#");', "'"),
    "many Python scripts": repeated("", f"python3 -c 'import os;os.remove([{'1,' * 60_000}])';"),
    "Python that doubles": repeated("", 'python3 -c \'import os\nv="#"\n' + "v=v+v\n" * 999 + "os.remove(v)';"),
    "many JavaScript scripts": repeated("", f"node -e 'require(\"fs\").rmSync([{'a,' * 60_000}])';"),
}


def patch(piece: str, start: str = "") -> Callable[[int], Call]:
    return lambda size: (
        "apply_patch",
        {"command": repeated(f"*** Begin Patch\n{start}", piece, "*** End Patch")(size)},
    )


def edit(path: str, old: str, new: str) -> Call:
    return "Edit", {"file_path": path, "old_string": old, "new_string": new, "replace_all": True}


PAYLOADS: dict[str, Callable[[int], Call]] = {
    "a command past the limit": lambda size: bash("x" * size),
    "Write": lambda size: ("Write", {"file_path": "new.txt", "content": "a line\n" * (size // 8)}),
    "Write over work": lambda size: ("Write", {"file_path": "notes.txt", "content": "a line\n" * (size // 8)}),
    "Write to settings": lambda size: ("Write", {"file_path": ".mcp.json", "content": f"[{'1,' * (size // 2)}1]"}),
    "Write to a long path": lambda size: ("Write", {"file_path": "a/" * (size // 2), "content": ""}),
    "Edit": lambda size: edit("src/a.txt", "a", "x" * size),
    "Edit that multiplies": lambda size: edit(".claude/settings.json", " ", "x" * size),
    "Grep": lambda size: ("Grep", {"pattern": "a|" * (size // 2), "output_mode": "content"}),
    "a patch of one file": patch("+a line of text\n", "*** Add File: new.txt\n"),
    "a patch of many hunks": patch("@@\n-a\n+b\n", "*** Update File: src/a.txt\n"),
    "a patch of many files": patch("*** Add File: #\n+a\n"),
    "MCP with long text": lambda size: ("mcp__notes__create_page", {"text": "a " * (size // 2)}),
    "MCP with many values": lambda size: ("mcp__notes__get_rows", {"rows": [1] * (size // 3)}),
    "MCP with nested values": lambda size: ("mcp__notes__get_rows", {"rows": [[{"a": [1]}]] * (size // 400)}),
    "MCP with a file": lambda size: ("mcp__filesystem__write_file", {"path": "new.txt", "content": "x" * size}),
    "MCP with SQL": lambda size: ("mcp__postgres__query", {"sql": "SELECT 1;" * (size // 9)}),
}

TREES = [
    "grep -r TODO .",
    "sed -i s/a/b/ packages/*/src/*.ts",
    "cp -r packages copy",
    "mv packages pkgs",
    "rm -r packages",
    "chmod -R u+w packages",
    "find packages -name '*.ts' -delete",
    "git add -A && git commit -m a",
]


def new_project(scratch: Path, programs: str) -> Hook:
    project = Project(tempfile.mkdtemp(dir=scratch), programs)
    project.write("src/a.txt", "a\n")
    project.write(".claude/settings.json", "{" + " " * 1000 + "}\n")
    project.run("git", "init", "--quiet")
    project.run(project.vetogate, "init", "--yes", "--host", "claude")
    project.commit_all()
    project.write("notes.txt", "Uncommitted work\n")
    project.write(".env", "KEY=placeholder\n")
    return Hook(project)


def thirds(whole: int) -> list[int]:
    return [whole // 4, whole // 2, whole]


Row = tuple[str, list[Result]]


def input_rows(hook: Hook, wanted: Callable[[str], bool]) -> Iterator[Row]:
    for name in (name for name in COMMANDS if wanted(f"{name}, 1 MiB")):
        yield f"{name}, 1 MiB", [hook.run(bash(COMMANDS[name](size))) for size in thirds(MIB)]
    # The first is as long as most inputs may be, and the second as long as a payload with its escapes.
    for mebibytes in (12, 180):
        for name in (name for name in PAYLOADS if wanted(f"{name}, {mebibytes} MiB")):
            yield f"{name}, {mebibytes} MiB", [hook.run(PAYLOADS[name](size)) for size in thirds(mebibytes * MIB)]
    if wanted(name := "a glob over looping links, 40 levels"):
        (hook.project.root / "d").mkdir()
        for link in "ab":
            (hook.project.root / "d" / link).symlink_to(".")
        yield name, [hook.run(bash("cat d" + "/*" * levels)) for levels in thirds(40)]


def tree_rows(hook: Hook, wanted: Callable[[str], bool]) -> Iterator[Row]:
    rows: dict[str, list[Result]] = {command: [] for command in TREES if wanted(f"{command}, {FILES:,} files")}
    made = 0
    for count in thirds(FILES) if rows else []:
        for number in range(made, count):
            hook.project.write(f"packages/p{number // 100}/src/file{number}.ts", "export {};\n")
        made = count
        hook.project.run("git", "add", "packages")
        hook.project.run("git", "-c", "gc.auto=0", "commit", "--quiet", "--message=More")
        for command, results in rows.items():
            results.append(hook.run(bash(command)))
    yield from ((f"{command}, {FILES:,} files", results) for command, results in rows.items())


def add_edits(hook: Hook, session: str, path: Callable[[int], str], numbers: range) -> None:
    """Lets the hook note one edit, and copies its two lines for each of the others."""
    sessions = hook.project.home / ".local/state/vetogate/sessions"
    for event in ("PreToolUse", "PostToolUse"):
        hook.run(edit("src/a.txt", "a", "b"), event, session)
    journal = max(
        (it for it in sessions.iterdir() if "." not in it.name),
        key=lambda it: (it.stat().st_mtime, it.name != "pruned"),
    )
    with journal.open("rb+") as file:
        file.seek(max(0, journal.stat().st_size - 4 * KIB))
        lines = b"".join(file.readlines()[-2:]).decode()
        if "begin.1" not in lines:
            sys.exit(f"{journal} does not end with an edit")
        for number in numbers:
            copy = lines.replace(f"call-{hook.calls}", f"toolu_{number:024}").replace("src/a.txt", path(number))
            file.write(copy.encode())
    # The first event after such a jump reads it all, which a real session does as it goes.
    hook.run(bash("ls"), "PostToolUse", session)


def session_rows(hook: Hook, wanted: Callable[[str], bool]) -> Iterator[Row]:
    def median(results: list[Result]) -> Result:
        return sorted(results, key=lambda it: it.seconds)[len(results) // 2]

    paths: dict[str, Callable[[int], str]] = {
        "1,000 files": lambda number: f"src/f{number % 1000}.txt",
        "one file": lambda _: "notes.txt",
        "as many files": lambda number: f"src/f{number}.txt",
    }
    change, true = edit("src/a.txt", "a", "b"), shutil.which("true") or "/bin/true"
    for session, path in paths.items():
        if not wanted(title := f"{EDITS:,} edits of {session}"):
            continue
        rows: dict[str, list[Result]] = {}
        for start, end in zip([0, *thirds(EDITS)], thirds(EDITS), strict=False):
            add_edits(hook, session, path, range(start, end))
            runs: dict[str, list[Result]] = {}
            for _ in range(101):
                for name, result in {
                    "/bin/true": hook.run(change, "PostToolUse", session, true),
                    "before an edit": hook.run(change, "PreToolUse", session),
                    "after an edit": hook.run(change, "PostToolUse", session),
                    "after a read": hook.run(bash("ls"), "PostToolUse", session),
                }.items():
                    runs.setdefault(name, []).append(result)
            for command in ("rm notes.txt", "rm -r src"):
                runs[command] = [hook.run(bash(command), "PreToolUse", session) for _ in range(3)]
            for name, results in runs.items():
                rows.setdefault(f"{title}: {name}", []).append(median(results))
        yield from rows.items()


def show(name: str, results: list[Result]) -> None:
    def grown(values: list[float]) -> str:
        return " ".join(f"{after / before:4.1f}" for before, after in zip(values, values[1:], strict=False))

    times, peaks = [it.seconds * 1000 for it in results], [it.mebibytes for it in results]
    print(
        f"{name:<56}{' '.join(f'{it:7.2f}' for it in times)}  {grown(times)} ",
        f"{' '.join(f'{it:5.0f}' for it in peaks)}  {grown(peaks)} ",
        " ".join(it.verdict for it in results),
        "" if all(it.is_bounded for it in results) else "OVER",
        flush=True,
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)

    def wanted(name: str) -> bool:
        return len(sys.argv) == 2 or any(word in name for word in sys.argv[2:])

    print(f"{'':<56}{'milliseconds':>23}  {'growth':>9}  {'peak MiB':>17}  {'growth':>9}  verdicts")
    is_bounded = True
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (input_rows, tree_rows, session_rows):
            hook = new_project(Path(scratch), sys.argv[1])
            for name, results in rows(hook, wanted):
                show(name, results)
                is_bounded &= all(it.is_bounded for it in results)
            shutil.rmtree(hook.project.home)
    sys.exit(0 if is_bounded else 1)


if __name__ == "__main__":
    main()
