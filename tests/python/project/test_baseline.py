"""The check of the API baselines tells a break from an addition."""

import runpy
from pathlib import Path

import pytest

TOOL = Path(__file__).parents[3] / "tools/baseline/compare.py"
find_broken = runpy.run_path(str(TOOL))["find_broken"]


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
    assert find_broken([old], [new, "Other.f()"]) == [old] * breaks
