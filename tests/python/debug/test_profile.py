"""Profiles and their timelines. No test depends on how long anything takes."""

import asyncio
import collections
import itertools
import json
import locale
import shutil
import subprocess

import numpy as np
import pytest
from common_tools import cancelled, fails, plan_of
from debug_tools import ODD_NAMES, new_input, oddly_named_chain
from gi.repository import GGML, Gio

X = np.ones((384, 384), np.float32)


def profile_of(y, inputs, **properties):
    plan = plan_of(y, profiling=True, **properties)
    plan.compute(inputs)
    return GGML.Profile.collect(plan)


def events_in(path, phase="X"):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == phase]


@pytest.fixture
def profile():
    x = new_input(X.shape)
    y = (x @ x).named("first").softmax(-1).named("weights")
    return profile_of((y @ x).named("second"), {"x": X}, n_threads=2, fusion=False)


def test_time_for_each_node_and_operation(profile):
    nodes = {entry.name: entry for entry in profile.nodes}
    operations = {entry.name: entry.nanoseconds for entry in profile.operations}
    assert operations["matmul"] == nodes["first"].nanoseconds + nodes["second"].nanoseconds
    assert operations["softmax"] == nodes["weights"].nanoseconds > 0
    assert sum(operations.values()) <= 2 * profile.nanoseconds
    for entries in (profile.nodes, profile.operations):
        assert all(a.nanoseconds >= b.nanoseconds for a, b in itertools.pairwise(entries))
    assert all(f"  {name}\n" in profile.to_string() for name in [*nodes, *operations])


def test_the_timeline_has_each_tile_on_a_named_thread(profile, tmp_path):
    asyncio.run(profile.save_async(tmp_path / "t.json"))
    events = events_in(tmp_path / "t.json")
    for entry in profile.nodes:
        tiles = [event for event in events if event["name"] == entry.name]
        assert len(tiles) == entry.n_tiles
        assert sum(round(tile["dur"] * 1000) for tile in tiles) == entry.nanoseconds

    ends = collections.defaultdict(int)
    for event in events:
        assert round(event["ts"] * 1000) >= ends[event["tid"]]
        ends[event["tid"]] = round((event["ts"] + event["dur"]) * 1000)
    assert max(ends.values()) == profile.nanoseconds
    assert ends.keys() <= {event.get("tid") for event in events_in(tmp_path / "t.json", "M")}


def test_fused_nodes_share_an_entry_and_unchosen_ones_have_none():
    x, index = new_input([64]), new_input([], GGML.DataType.I32, "index")
    branches = [x.exp().named("a").tanh().named("b"), x.softmax(0).named("unchosen")]
    profile = profile_of(GGML.Tensor.select(index, branches), {"x": X[0, :64], "index": 0})
    entries = {entry.name: entry.operation for entry in profile.nodes}
    assert entries["a + b"] == "exp + tanh"
    assert not any("unchosen" in name for name in entries)


def test_names_stay_text(tmp_path):
    profile_of(oddly_named_chain(), {"x": [0, 1]}, fusion=False).save(tmp_path / "t.json")
    assert [event["name"] for event in events_in(tmp_path / "t.json")][:5] == ODD_NAMES


def test_only_a_profiled_run_has_a_profile(profile, tmp_path):
    plan = plan_of(new_input([1]).relu())
    plan.compute({"x": [1]})
    with fails(GGML.Error.NOT_FOUND, "profiling"):
        GGML.Profile.collect(plan)
    plan.props.profiling = True
    plan.compute({"x": [1]})
    assert "relu" in str(asyncio.run(GGML.Profile.collect_async(plan)))

    plan.release()
    with fails(GGML.Error.INVALID_OBJECT):
        GGML.Profile.collect(plan)
    with fails(GGML.Error.INVALID_OBJECT):
        GGML.Profile().save(tmp_path / "t.json")
    with fails(Gio.IOErrorEnum.CANCELLED):
        profile.save(tmp_path / "t.json", cancelled())
    assert (GGML.Profile().nodes, list(tmp_path.iterdir())) == ([], [])


@pytest.fixture
def decimal_comma(tmp_path, monkeypatch):
    if not shutil.which("localedef"):
        pytest.skip("localedef is not installed")
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    # It complains of the other categories, and writes this one all the same.
    command = ["localedef", "-c", "-i", tmp_path / "source", tmp_path / "comma"]
    subprocess.run(command, capture_output=True, check=False)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "comma")
    except locale.Error:
        pytest.skip("localedef could not make a locale")
    assert locale.localeconv()["decimal_point"] == ","
    yield
    locale.setlocale(locale.LC_NUMERIC, before)


def test_the_locale_has_no_say(decimal_comma, tmp_path):
    plan = plan_of(new_input([2]).relu(), profiling=True)
    tracer = GGML.Tracer(plan)
    plan.compute({"x": [1234.5, 0.25]})
    assert "[1234.5, 0.25]\n  sum 1234.75, min 0.25" in str(tracer)

    profile = GGML.Profile.collect(plan)
    profile.save(tmp_path / "t.json")
    assert events_in(tmp_path / "t.json")
    assert "," not in str(profile).replace(", ", "")
