"""Checks that each link and picture of the built reference leads somewhere.

Usage: check-reference.py FOLDER
"""

import re
import sys
from pathlib import Path

GUIDES = Path(__file__).parents[2] / "docs"


def find_faults(folder):
    pages = {path.name: path.read_text("utf-8") for path in folder.glob("*.html")}
    for guide in GUIDES.glob("*.md"):
        html = pages.get(f"{guide.stem}.html", "")
        if not html or re.search(r"```|\|---", html):
            yield f"{guide.name} is missing, or a block or table of it was not converted"

    for name, html in pages.items():
        # The theme's navigation also names sections that are empty.
        text = "".join(re.findall(r'<div class="docblock">.*?</section>', html, re.S))
        for link in set(re.findall(r'(?:href|src)="([^":]+)"', text)):
            target, _, anchor = link.partition("#")
            target = target or name
            if not (folder / target).exists() or (anchor and f'id="{anchor}"' not in pages[target]):
                yield f"{name}: {link} leads nowhere"


if __name__ == "__main__":
    sys.exit("\n".join(sorted(find_faults(Path(sys.argv[1])))) or None)
