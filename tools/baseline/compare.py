"""Decides whether today's API keeps the promises of a baseline."""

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
