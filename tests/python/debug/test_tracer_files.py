"""Saving activations and comparing them, against safetensors and PyTorch."""

import asyncio

import numpy as np
import pytest
from common_tools import cancelled, fails, plan_of
from debug_tools import ODD_NAMES, new_input, oddly_named_chain
from gi.repository import GGML, Gio, GLib

X = np.random.default_rng(0).normal(size=(40, 256)).astype(np.float32)
EXPECTED = {"z": X * 2, "m": np.tanh(X * 2), "a": -np.tanh(X * 2)}


@pytest.fixture
def safetensors():
    return pytest.importorskip("safetensors.numpy")


def traced(*outputs, x=X, keep="*"):
    plan = plan_of(*outputs)
    tracer = GGML.Tracer(plan, keep=keep)
    plan.compute({"x": x})
    return tracer


@pytest.fixture
def tracer():
    y = (new_input(X.shape) * 2).named("z").tanh().named("m").negative().named("a")
    return traced(y.exp().named("unkept"), keep="?")


@pytest.fixture
def compare(safetensors, tmp_path):
    def with_arrays(tracer, arrays, **tolerances):
        safetensors.save_file(arrays, tmp_path / "expected.safetensors")
        return tracer.compare(tmp_path / "expected.safetensors", **tolerances)

    return with_arrays


def test_chosen_values_are_saved(tracer, safetensors, tmp_path):
    asyncio.run(tracer.save_async(tmp_path / "a"))
    saved = safetensors.load_file(tmp_path / "a")
    assert saved.keys() == EXPECTED.keys()
    for name, array in EXPECTED.items():
        np.testing.assert_allclose(saved[name], array, atol=1e-6)
    assert asyncio.run(tracer.compare_async(tmp_path / "a", rtol=0, atol=0)).difference == 0


def test_quantized_empty_and_namesake_values_are_saved(safetensors, tmp_path):
    gguf = pytest.importorskip("gguf")
    x, q8 = new_input(X.shape), gguf.GGMLQuantizationType.Q8_0
    blocks = gguf.quantize(X, q8)
    w = GGML.Tensor.new_from_bytes(GGML.DataType.Q8_0, list(X.shape), GLib.Bytes(blocks.tobytes()))
    outputs = [w[1:], x[:0], x.cast(GGML.DataType.I32)]
    traced(*(y.named("y") for y in outputs)).save(tmp_path / "a")
    saved = safetensors.load_file(tmp_path / "a")
    np.testing.assert_array_equal(saved["y"], gguf.dequantize(blocks, q8)[1:])
    assert saved["y#2"].shape == (0, 256)
    np.testing.assert_array_equal(saved["y#3"], X.astype(np.int32), strict=True)


def test_names_are_saved_as_they_are(safetensors, tmp_path):
    traced(oddly_named_chain(), x=[0, 1]).save(tmp_path / "a")
    assert set(safetensors.load_file(tmp_path / "a")) == set(ODD_NAMES)


def test_a_save_that_fails_leaves_the_old_file(tracer, tmp_path):
    (tmp_path / "a").write_text("old")
    with fails(Gio.IOErrorEnum.CANCELLED):
        tracer.save(tmp_path / "a", cancelled())
    with fails(GGML.Error.NOT_FOUND, "keep"):
        traced(new_input(X.shape).relu(), keep=None).save(tmp_path / "a")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]


def test_a_batch_axis_a_prefix_and_another_type_are_allowed(tracer, compare):
    arrays = {f"model.{name}": EXPECTED[name][None].astype(np.float16) for name in "za"}
    comparison = compare(tracer, arrays)
    assert comparison.first_divergent is None
    assert (comparison.compared, comparison.missing) == (["z", "a"], ["m"])
    assert compare(tracer, arrays, rtol=0, atol=1e-6).first_divergent.name == "z"


@pytest.mark.parametrize("error", [0.5, np.inf, np.nan])
def test_the_first_node_to_diverge_is_named(tracer, compare, error):
    arrays = {**EXPECTED, "m": EXPECTED["m"].copy(), "a": EXPECTED["a"] + 7}
    arrays["m"].flat[9000] += error
    comparison = compare(tracer, arrays)
    assert comparison.first_divergent.name == "m"
    np.testing.assert_allclose(comparison.difference, error, rtol=1e-5)
    assert "m: DIVERGES in 1 of 10240 elements, from element 9000" in str(comparison)
    assert str(comparison).endswith("first to diverge: m")


@pytest.mark.parametrize("shape", [(256, 40), (2, 20, 256), (0,)])
def test_another_shape_diverges(tracer, compare, shape):
    comparison = compare(tracer, {"z": np.resize(EXPECTED["z"], shape)})
    assert comparison.first_divergent.name == "z"
    assert "DIVERGES in shape" in str(comparison)


def test_one_row_goes_with_the_last(compare):
    tracer = traced(new_input(X.shape)[-1:].named("y"))
    assert compare(tracer, {"y": X[None]}).first_divergent is None
    assert compare(tracer, {"y": X[None, :-1]}).first_divergent.name == "y"


def test_integers_must_be_equal_and_nans_may_be(compare):
    ids = traced(new_input([1], GGML.DataType.I32).negative().named("y"), x=[-50000])
    assert compare(ids, {"y": np.array([50000])}).first_divergent is None
    assert compare(ids, {"y": np.array([50001])}).difference == 1
    assert compare(ids, {"y": np.array([50001])}).first_divergent.name == "y"

    odd = np.array([np.nan, np.inf], np.float32)
    tracer = traced(new_input([2]).negative().named("y"), x=odd)
    assert compare(tracer, {"y": -odd}).first_divergent is None


def test_comparisons_that_would_say_nothing_fail(tracer, compare, tmp_path):
    with fails(GGML.Error.NOT_FOUND, "none of the 3"):
        compare(tracer, {"one.z": X, "other.z": X})
    for tolerance in (-1, np.nan):
        with fails(GGML.Error.INVALID_ARGUMENT):
            compare(tracer, EXPECTED, atol=tolerance)
    with fails(Gio.IOErrorEnum.NOT_FOUND):
        tracer.compare(tmp_path / "absent")


def test_a_session_against_hooks_in_pytorch(hub_model, tmp_path):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    save_file = pytest.importorskip("safetensors.torch").save_file
    folder, ids = hub_model("distilbert/distilgpt2"), [464, 3290, 318, 257, 922, 2933, 13, 198]
    reference = transformers.GPT2LMHeadModel.from_pretrained(folder).eval()
    activations = {}

    for name, module in reference.named_modules():

        def keep(_module, _inputs, output, name=name):
            output = output[0] if isinstance(output, tuple) else output
            if isinstance(output, torch.Tensor):
                activations[name] = output.detach().contiguous().clone()

        module.register_forward_hook(keep)

    def compare_with_reference():
        reference(torch.tensor([ids]))
        save_file(activations, tmp_path / "torch.safetensors")
        return tracer.compare(tmp_path / "torch.safetensors")

    with GGML.LanguageModel.load(folder) as model, GGML.Session(model) as session:
        tracer = GGML.Tracer(session.prepare_plan(len(ids)), keep="*", stop_on_non_finite=True)
        session.evaluate(ids)

    comparison = compare_with_reference()
    assert comparison.first_divergent is None, str(comparison)
    assert {"wte", "h.0.ln_1", "h.3", "h.5.mlp.c_fc", "ln_f"} <= set(comparison.compared)

    reference.transformer.h[2].mlp.c_fc.bias.data[5] += 0.1
    assert compare_with_reference().first_divergent.name == "h.2.mlp.c_fc"
