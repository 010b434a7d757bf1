"""Runs gi-docgen on the GIR, with the pages beside its configuration as the guides."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CODE_OR_LINK = re.compile(r"^```.*?^```$|`[^`]+`|(!?)\[([^\]]*)\]\(([^)\s]+)\)", re.M | re.S)


def convert_link(match: re.Match[str]) -> str:
    image, text, target = match.groups()
    if target is None:
        # Unlike GitHub, Python-Markdown keeps the backslash that a table needs before a bar.
        return match[0] if "\n" in match[0] else match[0].replace("\\|", "|")
    if "://" in target:
        return match[0]
    if target.startswith("../"):
        return text  # The source tree is not installed.
    return f"{image}[{text}]({re.sub(r'[.]md(?=#|$)', '.html', target)})"


def convert(page: str) -> str:
    title = page.partition("\n")[0].removeprefix("# ").replace("`", "")
    # Python-Markdown allows nothing after the language of a block.
    page = re.sub(r"^(```\w+) .*", r"\1", page, flags=re.M)
    return f"Title: {title}\n\n{CODE_OR_LINK.sub(convert_link, page)}"


def list_pages(docs: Path, readme: Path) -> list[Path]:
    """In the order of the README's table."""
    table = readme.read_text("utf-8").rpartition("\n## Manual")[2]
    order = re.findall(r"\(docs/([\w-]+\.md)", table)
    return sorted(
        docs.glob("*.md"),
        key=lambda page: (order.index(page.name) if page.name in order else len(order), page),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gi-docgen", required=True)
    parser.add_argument("--version", required=True)
    parser.add_argument("--depfile", type=Path, required=True)
    for name in ("config", "gir", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()

    docs = arguments.config.parent
    readme = docs.parent / "README.md"
    pages = list_pages(docs, readme)
    images = sorted([*docs.glob("*.png"), *docs.glob("*.svg")])

    # The folder itself changes when a page is added.
    inputs = [arguments.output, docs, readme, docs / "urlmap.js", *pages, *images]
    target, *sources = (re.sub(r"([ #])", r"\\\1", str(path)) for path in inputs)
    arguments.depfile.write_text(f"{target}: {' '.join(sources)}\n", "utf-8")

    config = arguments.config.read_text("utf-8").replace("@VERSION@", arguments.version)
    for key, paths in (("@PAGES@", pages), ("@IMAGES@", images)):
        config = config.replace(key, json.dumps([path.name for path in paths]))

    shutil.rmtree(arguments.output, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "reference.toml").write_text(config, "utf-8")
        for page in pages:
            Path(scratch, page.name).write_text(convert(page.read_text("utf-8")), "utf-8")
        return subprocess.call(
            [
                *(arguments.gi_docgen, "generate", "--quiet", "--fatal-warnings"),
                *("--config", Path(scratch, "reference.toml")),
                *("--content-dir", scratch, "--content-dir", docs),
                *("--no-namespace-dir", "--output-dir", arguments.output),
                arguments.gir,
            ]
        )


if __name__ == "__main__":
    sys.exit(main())
