"""DOT, as Graphviz reads and draws it."""

import asyncio
import json
import shutil
import subprocess

import pytest
from common_tools import cancelled, fails
from debug_tools import ODD_NAMES, new_input, oddly_named_chain
from gi.repository import GGML, Gio


def draw(*outputs):
    """The lines of text in each node, and the edges."""
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    source = GGML.ComputeGraph.new(list(outputs)).to_dot()
    done = subprocess.run(["dot", "-Tjson"], input=source.encode(), capture_output=True, check=True)
    drawing = json.loads(done.stdout)
    nodes = [[op["text"] for op in n["_ldraw_"] if op["op"] == "T"] for n in drawing["objects"]]
    return nodes, sorted((e["tail"], e["head"], e.get("label", "")) for e in drawing["edges"])


def test_nodes_and_edges():
    x = new_input([2, 3])
    nodes, edges = draw((x.gelu() - x).named("y"))
    assert nodes == [
        ["x", "input", "F32 [2, 3]"],
        ["gelu", "F32 [2, 3]"],
        ["y", "subtract", "F32 [2, 3]"],
    ]
    assert edges == [(0, 1, ""), (0, 2, "1"), (1, 2, "0")]


def test_names_stay_text():
    nodes, edges = draw(oddly_named_chain())
    assert ["\n".join(lines[:-2]) for lines in nodes[1:]] == ODD_NAMES
    assert len(edges) == len(ODD_NAMES)


def test_long_names_and_control_characters():
    nodes, _ = draw(new_input([1], name="é" * 20_000).relu().named("a\x01\r"))
    assert [lines[0] for lines in nodes] == ["é" * 256 + "…", "a\\x01\\x0d"]


def test_the_same_code_gives_the_same_text_in_either_form():
    first, second = (GGML.ComputeGraph.new([oddly_named_chain()]) for _ in range(2))
    assert first.to_dot() == asyncio.run(second.to_dot_async())
    with fails(Gio.IOErrorEnum.CANCELLED):
        first.to_dot(cancelled())
    first.release()
    with fails(GGML.Error.INVALID_OBJECT):
        first.to_dot()
