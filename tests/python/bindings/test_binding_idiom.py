"""Reprs, keywords, and streams on each kind of event loop."""

import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GGML, GObject

F32 = GGML.DataType.F32
CLASSES = [
    cls
    for cls in (
        getattr(GGML, name) for name in dir(GGML) if name[0].isupper() and name[-4:] != "Func"
    )
    if isinstance(cls, type) and issubclass(cls, GObject.Object)
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model that goes on with the alphabet."""
    folder = tmp_path_factory.mktemp("alphabet") / "model"
    script = Path(__file__).parents[2] / "installs/write_model.py"
    subprocess.run([sys.executable, script, folder], check=True)
    return folder


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_a_bare_or_released_object_has_a_repr(cls):
    if GObject.type_test_flags(cls, GObject.TypeFlags.ABSTRACT):
        return
    instance = cls()
    assert repr(instance).startswith(f"<GGML.{cls.__name__}")
    getattr(instance, "release", lambda: None)()
    assert repr(instance).startswith(f"<GGML.{cls.__name__}")
    assert cls.__name__ in repr(cls.__new__(cls))


def test_reprs_name_what_matters(folder):
    x = GGML.Tensor.new_input("x", F32, [2, 3])
    plan = GGML.ComputePlan(graph=GGML.ComputeGraph.new([x.relu()]), n_threads=3)
    assert repr(x) in repr(plan)
    assert "n_threads=3 arena_size=0" in repr(plan)

    model = GGML.LanguageModel.load(folder)
    assert "architecture='llama' vocabulary_size=32" in repr(model)
    assert repr(model.generate("a", max_tokens=2)) == (
        "<GGML.Reply text='bc' finish_reason=MAX_TOKENS n_generated_tokens=2>"
    )
    assert len(repr(GGML.ChatMessage.new("user", "long " * 1000))) < 200
    assert "secret" not in repr(GGML.Download("a/b", token="secret"))


def test_keywords_and_defaults_reach_plain_c_functions():
    x = GGML.Tensor.new_from_doubles(values=[1, 2], shape=[1, 2], type=F32)
    assert x.swapaxes(axis2=0, axis1=1).broadcast_to(shape=[2, 2]).tolist() == [[1, 1], [2, 2]]
    assert GGML.Tensor.new_input("x", F32).shape == ()
    probabilities = GGML.StandardSampler(top_k=1).compute_probabilities(logits=x[0])
    assert probabilities.tolist() == [0, 1]


def test_keywords_stand_in_for_star_arguments():
    array = np.arange(6.0).reshape(2, 3)
    x = GGML.Tensor.from_numpy(array)
    assert x.tile(repeats=[2, 1]).tolist() == np.tile(array, [2, 1]).tolist()
    assert GGML.Tensor.einsum(equation="ij->j", operands=[x]).tolist() == array.sum(0).tolist()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_stack(axis):
    parts = [np.arange(6.0).reshape(2, 3) * n for n in (1, 2, 3, 4)]
    assert GGML.Tensor.stack(parts, axis=axis).tolist() == np.stack(parts, axis).tolist()


def test_pixels_come_from_any_buffer():
    for pixels in (b"\xff\0\xff", bytearray(b"\xff\0\xff"), np.array([255, 0, 255], "uint8")):
        picture = GGML.Tensor.new_from_pixels(pixels, width=1, height=1, row_stride=3, layout="RGB")
        assert (picture.numpy().ravel() > 0).tolist() == [True, False, True]


def test_help_shows_the_parameters_of_a_long_call():
    assert list(inspect.signature(GGML.WeightFile.load).parameters) == ["path", "cancellable"]


def test_a_weight_file_reads_as_a_dict(folder):
    with GGML.WeightFile.load(path=folder) as file:
        assert len(file) == len(file.values()) == 12
        assert dict(file.items())["model.norm.weight"].tolist() == [1] * 32


def test_a_reply_streams_and_stops_on_each_loop(folder, run_loop):
    async def chat():
        model = await GGML.LanguageModel.load_async(path=folder)
        with GGML.Session(model) as session:
            async for chunk in session.stream("a", max_tokens=20):
                assert chunk.startswith("b")
                break
            stream = session.stream("k", max_tokens=3)
            return "".join([chunk async for chunk in stream]), stream.reply.tokens

    assert run_loop(chat()) == ("lmn", [11, 12, 13])
