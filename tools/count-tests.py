"""Sums up a folder of JUnit reports. A second argument counts failures that have no report."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


counts = Counter(
    outcome(case)
    for report in Path(sys.argv[1]).rglob("*.xml")
    for case in ElementTree.parse(report).iter("testcase")
)
failed = max([counts["failed"], *map(int, sys.argv[2:])])
skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
print(f"{counts['passed']} passed, {failed} failed{skipped}")
