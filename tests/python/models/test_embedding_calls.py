"""The options of a call, long texts, and queries that overtake indexing."""

import asyncio
import itertools
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from common_tools import fails
from encoder_families import TEXTS, encode, write_embedder
from gi.repository import GGML, Gio, GLib
from tiny_models import write_bert

PROMPTS = {"query": "ask: ", "document": "title: none. text: "}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("bert")
    return write_embedder(path, "bert", prompts=PROMPTS, default_prompt_name="query")


@pytest.fixture
def model(folder):
    return GGML.EmbeddingModel.load(folder)


def assert_close(tensor, expected):
    np.testing.assert_allclose(tensor.numpy(), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "keywords", [{}, {"prompt_name": "document"}, {"prompt": "[MASK] own: "}, {"prompt": ""}]
)
def test_prompts(model, folder, keywords):
    expected = encode(folder, **keywords)
    assert_close(model.embed(TEXTS, **keywords), expected)
    options = GGML.TextOptions(**keywords)
    assert_close(asyncio.run(model.embed_async(TEXTS, options=options)), expected)


def test_prompts_that_make_no_sense(model):
    assert model.props.prompt_names == sorted(PROMPTS)
    with fails(GGML.Error.NOT_FOUND, "no prompt “qeury”. It has: document, query"):
        model.embed(TEXTS, prompt_name="qeury")
    with fails(GGML.Error.INVALID_ARGUMENT, "not both"):
        model.embed(TEXTS, prompt_name="query", prompt="a")
    with fails(GGML.Error.CONTEXT_FULL, "prompt has 400 tokens, which leaves no room"):
        model.embed(TEXTS, prompt="a " * 398, truncate=True)
    with pytest.raises(TypeError, match="promt"):
        model.embed(TEXTS, promt="a")


def test_shorter_vectors(model, folder, tmp_path):
    expected = encode(folder, truncate_dim=5, normalize_embeddings=True)
    assert_close(model.embed(TEXTS, embedding_length=5), expected)
    for length in (-1, 33):
        with fails(GGML.Error.INVALID_ARGUMENT, "between 1 and the model's 32"):
            model.embed(TEXTS, embedding_length=length)

    plain = GGML.EmbeddingModel.load(write_bert(tmp_path))
    assert_close(
        plain.embed(["a", "b"], embedding_length=3), plain.embed(["a", "b"]).numpy()[:, :3]
    )


def test_a_keyword_overrules_the_property(model, folder):
    long, special = ["word " * 200], ["a [SEP] b"]
    assert_close(model.embed(long, truncate=True), encode(folder, long))
    model.set_properties(truncate=True, parse_special=True)
    assert_close(model.embed(long + special), encode(folder, long + special))
    assert_close(model.embed(special, parse_special=False), encode(folder, ["a [ SEP ] b"]))
    with fails(GGML.Error.CONTEXT_FULL, "Text 0 has 806 tokens with the model's prompt"):
        model.embed(long, truncate=False)


def test_the_released_way_to_finish(model):
    results = []
    model.embed_async(TEXTS, None, lambda _, result: results.append(model.embed_finish(result)))
    while not results:
        GLib.MainContext.default().iteration(True)
    assert_close(results[0], model.embed(TEXTS).numpy())


def test_pieces_fit_with_their_prompt(folder):
    model = GGML.ModelLoader(folder, context_length=64).load_embedding_model()
    text = "".join(f"Cat {i} 😀 sits é. " + "\n\n" * (i % 7 == 0) for i in range(200))
    pieces = model.split(text, prompt_name="document")
    assert [text[piece.start : piece.end] for piece in pieces] == [piece.text for piece in pieces]
    assert (pieces[0].start, pieces[-1].end) == (0, len(text.rstrip()))
    assert all(piece.text.endswith(".") for piece in pieces)
    assert not any(text[a.end : b.start].strip() for a, b in itertools.pairwise(pieces))
    model.embed([piece.text for piece in pieces], prompt_name="document")
    with fails(GGML.Error.CONTEXT_FULL):
        model.embed([piece.text for piece in model.split(text, prompt="")], prompt_name="document")

    assert len(asyncio.run(model.split_async(text, 32, overlap=0))) > len(pieces)
    with fails(GGML.Error.INVALID_ARGUMENT, "which takes 64"):
        model.split(text, 65)


@pytest.mark.parametrize(
    ("indexing", "texts", "priority"),
    [(0, TEXTS[:1], 0), (GLib.PRIORITY_LOW, TEXTS[:1], 0), (0, TEXTS * 20, GLib.PRIORITY_HIGH)],
)
def test_a_query_overtakes_indexing(model, indexing, texts, priority):
    """The indexing is held up in its first report of progress, until the query has ended."""
    expected = model.embed(texts).numpy()
    started, answered, fractions, results = threading.Event(), threading.Event(), [], []

    def on_progress(_, fraction):
        fractions.append(fraction)
        started.set()
        answered.wait(60)

    model.connect("progress", on_progress)
    thread = threading.Thread(
        target=lambda: results.append(model.embed(TEXTS * 30, priority=indexing))
    )
    thread.start()
    started.wait()
    np.testing.assert_array_equal(model.embed(texts, priority=priority).numpy(), expected)
    assert len(fractions) == 1
    answered.set()
    thread.join()

    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert_close(results[0], np.tile(model.embed(TEXTS).numpy(), (30, 1)))


def test_calls_of_one_kind_keep_their_order(model):
    ended = []
    for texts in (TEXTS * 40, TEXTS * 20, TEXTS * 10):
        model.embed_async(texts, None, lambda *_, texts=texts: ended.append(len(texts)))
    while len(ended) < 3:
        GLib.MainContext.default().iteration(True)
    assert ended == sorted(ended, reverse=True)


def test_many_priorities_leave_few_plans(model):
    sizes = []
    for priority in range(40):
        model.embed(TEXTS, priority=priority)
        sizes.append(GGML.get_allocated_bytes())
    assert sizes[-1] <= sizes[5]


def test_cancelling_at_low_priority(model):
    cancellable = Gio.Cancellable()
    model.connect("progress", lambda *_: cancellable.cancel())
    with fails(Gio.IOErrorEnum.CANCELLED):
        model.embed(TEXTS * 40, cancellable, priority=GLib.PRIORITY_LOW)


NICE_VALUES = """
import os, gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

def count_time():
    '''The nanoseconds on a core so far, by whether the thread has stepped back.'''
    times, stepped_back = {False: 0, True: 0}, min(os.nice(0) + 10, 19)
    for thread in os.listdir("/proc/self/task"):
        with open(f"/proc/self/task/{thread}/schedstat") as file:
            nice = os.getpriority(os.PRIO_PROCESS, int(thread))
            times[nice == stepped_back] += int(file.read().split()[0])
    return times

x = GGML.Tensor.new_input("x", GGML.DataType.F32, [400, 400])
graph = GGML.ComputeGraph.new([x @ x @ x @ x @ x])
inputs = {"x": x.scalar_like(0).broadcast_to([400, 400]).evaluate()}
for priority in (GLib.PRIORITY_LOW, GLib.PRIORITY_DEFAULT):
    plan = GGML.ComputePlan(graph=graph, priority=priority, n_threads=2)
    plan.compute(inputs)
    before = count_time()
    plan.compute(inputs)
    spent = {key: value - before[key] for key, value in count_time().items()}
    print(spent[True] > spent[False])
"""


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="needs Linux's statistics")
def test_only_work_of_low_priority_steps_back():
    """In a process of its own, where no other threads come and go."""
    if os.getpriority(os.PRIO_PROCESS, 0) == 19:
        pytest.skip("the tests have stepped back themselves")
    command = [sys.executable, "-c", NICE_VALUES]
    assert subprocess.check_output(command, text=True).split() == ["True", "False"]
