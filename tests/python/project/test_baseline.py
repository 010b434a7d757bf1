"""The check of the API baselines tells a break from an addition."""

import runpy
from pathlib import Path

import pytest

TOOL = Path(__file__).parents[3] / "tools/baseline/compare.py"
COMPARE = runpy.run_path(str(TOOL))
CHANGELOG = """# Changelog

## 0.3

### Upgrading

- `GGML.T.f()`, `T:n-threads`, `open()` and `chat --seed` are gone.

### Added

- `T.new`

## 0.2

### Upgrading

- `T.old`
"""


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("T.f(a; b=1)", "T.f(a; b=1; c=2)", False),
        ("T.f(a; b=1)", "T.f(a; b=1; *c=2)", False),
        ("T.f(a; b)", "T.f(a; b=1)", False),
        ("T.f(a; b=1)", "T.g(a; b=1)", True),
        ("T.f(a; b=1)", "T.f(a)", True),
        ("T.f(a; b=1)", "T.f(a; b)", True),
        ("T.f(a; b=1)", "T.f(a; b=2)", True),
        ("T.f(a; b=1)", "T.f(a; c=1)", True),
        ("T.f(a; b=1)", "T.f(a; c=2; b=1)", True),
        ("T.f(a)", "T.f(a; b)", True),
        ("T.f(a)", "T.f(a; *b)", True),
        ("T.f(a; *b=1)", "T.f(a)", True),
        ("T.f(a; *)", "T.f(a; b=1; *)", True),
        ("method T.f (a: gint) -> none", "method T.f (a: gint, b: gint) -> none", True),
        ("member E.a value=1", "member E.a value=2", True),
        ("chat --seed=", "chat --seed", True),
    ],
)
def test_change(old, new, breaks):
    assert COMPARE["find_broken"]([old], [new, "Other.f()"]) == [old] * breaks


@pytest.mark.parametrize(
    ("line", "accepted"),
    [
        ("T.f(a; b=1)", True),
        ("method T.f (a: gint) -> none", True),
        ("default T.n-threads 0", True),
        ("function open (a: T) -> none", True),
        ("chat --seed=", True),
        ("generate --seed=", False),
        ("T.fg(a)", False),
        ("class T type=GgoT", False),
        ("method U.g (f: T.f) -> none", False),
        ("T.new()", False),
        ("T.old()", False),
    ],
)
def test_a_break_is_accepted_only_with_an_upgrade_step(line, accepted):
    assert COMPARE["is_announced"](line, COMPARE["list_announced"](CHANGELOG)) == accepted
