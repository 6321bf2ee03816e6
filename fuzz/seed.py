"""Fills fuzz/corpus with the calls, scripts and files that the repository already holds."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The first letter that picks a reader in targets/languages.rs, by the test that holds its examples.
READERS = {
    "languages/python.rs": "0",
    "languages/javascript.rs": "1",
    "languages/scripts.rs": "234678",
    "languages/databases.rs": "59",
    "tasks/make.rs": ":",
    "tasks/npm.rs": "<",
    "tasks/others.rs": ";=>?",
}


def strings(source: Path) -> Iterator[str]:
    for raw, plain in re.findall(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', source.read_text(), re.DOTALL):
        yield raw or plain.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')


def keep(target: str, text: str) -> None:
    folder = ROOT / "fuzz/corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha256(text.encode()).hexdigest()).write_text(text)


def main() -> None:
    tests = ROOT / "crates/effects/tests"
    for cases in ROOT.glob("eval/*.jsonl"):
        for line in cases.read_text().splitlines():
            keep("shell", json.loads(line)["input"].get("command", ""))
    for source in tests.glob("shell/*.rs"):
        for text in strings(source):
            keep("shell", text)
    for name, letters in READERS.items():
        for text in strings(tests / name):
            for letter in letters:
                keep("languages", letter + text)
    for payload in ROOT.glob("crates/hosts/tests/payloads/*/*.json"):
        keep("files", payload.read_text())
    for page in ROOT.glob("docs/*.md"):
        for example in re.findall(r"```\w+\n(.*?)```", page.read_text(), re.DOTALL):
            keep("files", example)
            keep("texts", example)
    for page in [*ROOT.glob("examples/**/*.md"), *ROOT.glob("crates/server/templates/*.html")]:
        keep("texts", page.read_text())


if __name__ == "__main__":
    main()
