"""A reply that repeats itself for ever ends, and honest repetition does not."""

import numpy as np
import pytest
from gi.repository import GGML
from tiny_models import Script, write_llama

Reason = GGML.FinishReason
REFRAIN = "Row, row. "


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = write_llama(tmp_path_factory.mktemp("llama"))
    return GGML.ModelLoader(folder, n_threads=1).load_language_model()


def noise(length):
    return bytes(np.random.default_rng(length).integers(65, 91, length).tolist()).decode()


@pytest.mark.parametrize(("period", "span"), [(1, 512), (17, 512), (100, 800), (300, 1200)])
def test_a_loop_ends(model, period, span):
    text = "Well: " + noise(period) * (1300 // period + 1)
    reply = model.generate("Hi", sampler=Script(text))
    assert (reply.text, reply.finish_reason) == (text[: 6 + span], Reason.REPETITION)


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("A table", "".join(f"| {row} | none | none | none |\n" for row in range(30))),
        ("A matrix of zeros", ("0 " * 12 + "\n") * 12),
        ("A song", "".join(f"Verse {noise(n)}\n{REFRAIN * 8}\n" for n in range(7))),
        (f"Write “{REFRAIN}” eighty times", REFRAIN * 80),
        ("A table of 110 empty rows", "|   |   |\n" * 110),
        ("Quote this: " + "ab" * 550, "ab" * 550),
    ],
    ids=["table", "matrix", "song", "refrain", "counted", "quoted"],
)
def test_honest_repetition_goes_on(model, message, text):
    reply = GGML.Session(model).send(message, sampler=Script(text))
    assert (reply.text, reply.finish_reason) == (text, Reason.END_TOKEN)


def test_a_requested_refrain_that_never_ends_is_stopped_too(model):
    session = GGML.Session(model)
    reply = session.send(f"Write “{REFRAIN}” 20 times", sampler=Script(REFRAIN * 300))
    assert reply.finish_reason == Reason.REPETITION
    assert session.get_messages()[-1].get_content() == reply.text


def test_repetition_can_be_allowed(model):
    assert model.generate("Hi", sampler=Script("x" * 600), allow_repetition=True).text == "x" * 600
