"""Decides whether today's API keeps the promises of a baseline."""

import re
from collections import defaultdict
from collections.abc import Iterable


def _split(call: str) -> tuple[list[str], set[str]]:
    parameters = [p for p in call.partition("(")[2].removesuffix(")").split("; ") if p]
    return [p for p in parameters if p[0] != "*"], {p for p in parameters if p[0] == "*"}


def _accepts(new: str, old: str) -> bool:
    """Whether each call that fitted `old` means the same to `new`."""
    (new_places, new_keys), (old_places, old_keys) = _split(new), _split(old)
    added = [*new_places[len(old_places) :], *(new_keys - old_keys - {"*", "**"})]
    return (
        len(new_places) >= len(old_places)
        and all(b in (a, a.partition("=")[0]) for a, b in zip(new_places, old_places, strict=False))
        and old_keys <= new_keys
        and all("=" in parameter for parameter in added)
        and ("*" not in old_keys or len(new_places) == len(old_places))
    )


def _is_call(line: str) -> bool:
    return "(" in line and " " not in line.partition("(")[0]


def find_broken(baseline: Iterable[str], current: Iterable[str]) -> list[str]:
    """The lines of the baseline that no longer hold. A call may gain optional parameters."""
    lines = set(current)
    calls = defaultdict(list)
    for line in filter(_is_call, lines):
        calls[line.partition("(")[0]].append(line)
    return [
        old
        for old in baseline
        if old not in lines
        and not (_is_call(old) and any(_accepts(new, old) for new in calls[old.partition("(")[0]]))
    ]


def list_announced(changelog: str) -> set[str]:
    """The names in backticks under the newest version's heading "Upgrading"."""
    newest = [*changelog.split("\n## "), ""][1]
    steps = newest.partition("\n### Upgrading\n")[2].partition("\n### ")[0]
    return {_normalize(name) for name in re.findall(r"`([^`]+)`", steps)}


def _normalize(name: str) -> str:
    return re.sub(r"^GGML\.|\(.*|=$", "", name).replace(":", ".").replace("-", "_")


def is_announced(line: str, announced: set[str]) -> bool:
    """Whether the subject of a baseline's line is among the names, in any language's spelling."""
    member = re.match(r"(?:[a-z-]+ )?([A-Z][\w.-]*)|(?:[a-z-]+ )?(\w+) ?\(", line)
    return _normalize(member[1] or member[2] if member else line) in announced
