"""Writes the checksums, the installer and the Homebrew formula beside a release's archives."""

import argparse
import hashlib
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
SYSTEMS = {"darwin": "on_macos", "linux": "on_linux"}
CPUS = {"aarch64": "on_arm", "x86_64": "on_intel"}


def downloads(base: str, sums: dict[str, str]) -> str:
    text = ""
    for system, on_system in SYSTEMS.items():
        blocks = "".join(
            f'    {on_cpu} do\n      url "{base}/{name}"\n      sha256 "{sums[name]}"\n    end\n'
            for cpu, on_cpu in CPUS.items()
            if (name := f"vetogate-{system}-{cpu}.tar.gz") in sums
        )
        text += f"  {on_system} do\n{blocks}  end\n\n" if blocks else ""
    return text.removesuffix("\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the archives are")
    parser.add_argument("base", help="the address from which they will be served")
    parser.add_argument("homepage")
    given = parser.parse_args()
    archives = sorted(given.folder.glob("vetogate-*.tar.gz"))
    if not archives:
        parser.error(f"{given.folder} holds no archive")
    sums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in archives}
    manifest = tomllib.loads((HERE.parent / "Cargo.toml").read_text())
    values = {
        "@BASE@": given.base,
        "@HOMEPAGE@": given.homepage,
        "@VERSION@": manifest["workspace"]["package"]["version"],
        "@SUMS@": "\n".join(f"{digest}  {name}" for name, digest in sums.items()),
        "@DOWNLOADS@": downloads(given.base, sums),
    }
    (given.folder / "SHA256SUMS").write_text(values["@SUMS@"] + "\n")
    for name in ["install.sh", "vetogate.rb"]:
        text = (HERE / name).read_text()
        for mark, value in values.items():
            text = text.replace(mark, value)
        (given.folder / name).write_text(text)


if __name__ == "__main__":
    main()
