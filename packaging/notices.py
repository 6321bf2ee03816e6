"""Prints the licences of the crates that this machine's build links."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, cwd=ROOT, check=True, text=True, stdout=subprocess.PIPE).stdout


def main() -> None:
    tree = cargo("tree", "--edges", "normal", "--prefix", "none", "--format", "{p}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple")
    users: dict[str, list[str]] = {}
    print("Vetogate includes these crates. The source of each is published under its name.\n")
    for crate in json.loads(metadata)["packages"]:
        if not crate["source"] or (crate["name"], f"v{crate['version']}") not in linked:
            continue
        print(crate["name"], crate["version"], crate["license"], crate["repository"] or "")
        for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                users.setdefault(file.read_text(errors="replace"), []).append(crate["name"])
    for text, names in users.items():
        print(f"\n==== {', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main()
