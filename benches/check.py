#!/usr/bin/env python3
"""Times `vetogate check` against lychee on a generated site: benches/check.py FOLDER [PAGES]

FOLDER holds the executables. lychee comes from the path, or else from conda-forge.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Project, Run

LYCHEE = "lychee=0.23.0"
URL = "https://bakery.example"
WORDS = (
    "the a of and to in with for our we bread rye wheat oven crust crumb starter flour water salt morning "
    "market slowly warm proof knead bake loaf café seeds harvest mill stone Sunday Friday it’s customers"
).split()
POLICY = f"""
[zones]
private = ["private/**"]
[ledger]
path = "ledger.md"
[ship.site]
artifact = "site"
url = "{URL}"
"""
LEDGER = "## Blocked\n" + "".join(f"### claim {n}\nReason: Untrue.\n- winner of {n} awards\n" for n in range(20))


def page(number: int, pages: int, chance: random.Random, sentences: list[str]) -> str:
    """About 19 kB, with a menu, six sections, a code sample, images and some 60 addresses."""

    def link(fragment: str = "") -> str:
        return f'<a href="/posts/{chance.randrange(pages)}/index.html{fragment}">{chance.choice(WORDS)}</a>'

    def section(part: int) -> str:
        paragraphs = (" ".join(chance.choices(sentences, k=6)) for _ in range(3))
        body = "".join(f"<p>{text} <em>See</em> {link(f'#part-{chance.randrange(6)}')}.</p>\n" for text in paragraphs)
        return f'<h2 id="part-{part}">Part {part} <a class="permalink" href="#part-{part}">#</a></h2>\n{body}'

    menu = "".join(
        f'  <li class="menu-item"><a class="menu-link" href="/posts/{it}/index.html">Post {it}</a></li>\n'
        for it in range(min(pages, 30))
    )
    image = f"/images/{number % 50}.png"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Post {number} &middot; Bakery</title>
<meta name="description" content="{chance.choice(sentences)}">
<link rel="canonical" href="{URL}/posts/{number}/"><meta property="og:image" content="{URL}{image}">
<link rel="stylesheet" href="/site.css"><script src="/site.js" defer></script></head>
<body><nav><ul>{menu}</ul></nav><main><article><h1>Post {number}</h1>
<img src="{image}" srcset="{image} 1x, /images/0.png 2x" alt="A loaf" width="800" height="600">
{"".join(section(part) for part in range(6))}
<pre><code>{'<span class="k">bake</span> <span class="n">--hot</span> ' * 12}</code></pre>
</article></main><footer>{link()} {link()} <a href="https://mill.example/{number}">Our mill</a></footer></body></html>
"""


def build(project: Project, pages: int) -> None:
    """A correct site, in a project with a ledger and private notes, so that every check has work."""
    write = project.write
    chance = random.Random(1)
    sentences = [" ".join(chance.choices(WORDS, k=16)).capitalize() + "." for _ in range(2000)]
    write("vetogate.toml", POLICY)
    write("ledger.md", LEDGER)
    write("private/notes.md", " ".join(f"note{chance.randrange(1000)}" for _ in range(5000)))
    for number in range(pages):
        write(f"site/posts/{number}/index.html", page(number, pages, chance, sentences))
    for number in range(50):
        write(f"site/images/{number}.png", "\0" * 20_000)
    write("site/index.html", page(0, pages, chance, sentences))
    write("site/site.css", "body { background: url(images/0.png) }\n" * 200)
    write("site/site.js", "document.body.classList.add('ready');\n" * 500)
    entries = "".join(f"<url><loc>{URL}/posts/{number}/</loc></url>\n" for number in range(pages))
    write("site/sitemap.xml", f"<urlset>{entries}</urlset>")
    items = "".join(f"<item><link>{URL}/posts/{number}/</link></item>\n" for number in range(pages))
    write("site/feed.xml", f"<rss><channel>{items}</channel></rss>")


def find_lychee() -> str:
    cache = Path(os.environ.get("VETOGATE_TEST_CACHE", Path.home() / ".cache/vetogate-test")) / "lychee"
    found = shutil.which("lychee") or shutil.which(cache / "bin/lychee")
    if not found:
        install = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(cache)]
        subprocess.run([*install, "--override-channels", "--channel", "conda-forge", LYCHEE], check=True)
    return str(found or cache / "bin/lychee")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    most = int(sys.argv[2]) if len(sys.argv) == 3 else 10_000
    lychee = [find_lychee(), "--offline", "--include-fragments", "--no-progress"]
    with tempfile.TemporaryDirectory() as scratch:
        runs: dict[int, Run] = {}
        for pages in sorted({min(100, most), max(most // 4, 1), most}):
            project = Project(Path(scratch) / str(pages), sys.argv[1])
            build(project, pages)
            check = [project.vetogate, "check", "site", "--json"]
            run = runs[pages] = project.best(3, *check)
            print(f"vetogate, {pages:>6} pages: {run.seconds * 1000:7.0f} ms {run.mebibytes:6.1f} MiB")
        peer = project.timed(*lychee, "--root-dir", str(project.root / "site"), "site/**/*.html")
        print(f"lychee,   {most:>6} pages: {peer.seconds * 1000:7.0f} ms {peer.mebibytes:6.1f} MiB")
        print(f"{peer.seconds / run.seconds:.1f} times as fast, with {len(json.loads(run.output)['checks'])} checks")
        print(f"4 times the pages take {run.seconds / runs[max(most // 4, 1)].seconds:.1f} times as long")

        (project.root / f"site/posts/{most - 1}/index.html").unlink()
        if project.measure(*check).code != 1:
            sys.exit("vetogate passed a site with a page missing")


if __name__ == "__main__":
    main()
