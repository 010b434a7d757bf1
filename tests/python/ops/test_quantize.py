"""Decoding against PyPI's gguf, and encoding against ggml's quantizer."""

import numpy as np
import pytest
from gi.repository import GGML, GLib
from weight_files import raw

gguf = pytest.importorskip("gguf")

pytest_plugins = ["llama_tools"]
pytestmark = pytest.mark.kernels

ENCODED = ["Q4_0", "Q5_0", "Q5_1", "Q8_0", "Q4_K", "Q5_K", "Q6_K"]
# All that gguf can decode.
DECODED = [kind.name for kind in gguf.quants._type_traits if kind.name != "BF16"]
SHAPE = (128, 512)
DISTRIBUTIONS = {
    "gaussian": lambda rng: rng.normal(0, 0.02, SHAPE),
    "heavy tails": lambda rng: rng.standard_t(3, SHAPE) * 0.02,
    "uniform": lambda rng: rng.uniform(-1, 1, SHAPE),
    "positive": lambda rng: rng.normal(1, 0.1, SHAPE),
    "negative": lambda rng: rng.normal(-1, 0.1, SHAPE),
    "tiny": lambda rng: rng.normal(0, 1e-4, SHAPE),
    "sparse": lambda rng: rng.normal(0, 1, SHAPE) * (rng.random(SHAPE) < 0.2),
}


def quantize(values, name):
    tensor = GGML.Tensor.from_numpy(values).cast(getattr(GGML.DataType, name))
    return np.frombuffer(raw(tensor), np.uint8).reshape(len(values), -1)


def dequantize(blocks, name):
    with np.errstate(invalid="ignore", over="ignore"):
        return gguf.dequantize(blocks, gguf.GGMLQuantizationType[name])


def error_ratio(values, name, llama):
    ours, theirs = quantize(values, name), llama.quantize(values, name)
    return np.divide(*(np.linalg.norm(dequantize(q, name) - values) for q in (ours, theirs)))


@pytest.mark.parametrize("name", DECODED)
def test_decoding_is_bit_exact(name):
    shape = (1024, 512)  # enough to meet each entry of the largest codebook
    byte_shape = gguf.quant_shape_to_byte_shape(shape, gguf.GGMLQuantizationType[name])
    blocks = np.random.default_rng(0).integers(0, 256, byte_shape, np.uint8)
    data = GLib.Bytes.new(blocks.tobytes())
    actual = GGML.Tensor.new_from_bytes(getattr(GGML.DataType, name), shape, data).numpy()
    expected = dequantize(blocks, name)

    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(~np.isnan(actual), numbers)
    np.testing.assert_array_equal(actual[numbers].view("u4"), expected[numbers].view("u4"))


@pytest.mark.parametrize("name", ["Q1_0", "Q2_0"])
def test_types_that_only_ggml_decodes(llama, run, name):
    rng = np.random.default_rng(0)
    blocks = llama.quantize(rng.normal(size=(83, 1280)).astype("f4"), name)
    levels = blocks.reshape(-1, 18)[:, 2:]
    levels[:] = rng.integers(0, 256, levels.shape)  # The quantizer leaves Q2_0's highest out.
    expected = llama.peers.dequantize(blocks, name)
    data = GLib.Bytes.new(blocks.tobytes())
    weights = GGML.Tensor.new_from_bytes(getattr(GGML.DataType, name), expected.shape, data)
    np.testing.assert_array_equal(weights.numpy(), expected)

    # Whole numbers up to 127 are not rounded.
    x = rng.integers(-127, 128, (9, 1280)).astype("f4")
    x[:, ::32] = 127
    for rows in (x[:1], x):
        (actual,) = run([GGML.Tensor.from_numpy(rows) @ weights.T])
        np.testing.assert_allclose(actual, rows @ expected.T, atol=0.02)


def test_fp8_is_multiplied_as_floats(run):
    e4m3 = pytest.importorskip("ml_dtypes").float8_e4m3fn
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 256, (3 * 83 * 40, 32), np.uint8)
    bits[bits & 0x7F == 0x7F] = 0
    bits[41, 3], bits[85, 30] = 0x7F, 0xFF
    scales = rng.normal(size=(len(bits), 1)).astype("f4") / 256
    expected = (scales * bits.view(e4m3).astype("f4")).reshape(3, 83, 1280)
    data = GLib.Bytes.new(np.hstack([scales.view("u1"), bits]).tobytes())
    weights = GGML.Tensor.new_from_bytes(GGML.DataType.FP8, expected.shape, data)
    np.testing.assert_array_equal(weights.numpy(), expected)

    for n_rows in (1, 15):
        x = rng.normal(size=(n_rows, 1280)).astype("f4")
        chosen = np.arange(n_rows, dtype="i4") % 3
        rows, indices = GGML.Tensor.from_numpy(x), GGML.Tensor.from_numpy(chosen)
        plain, indexed = run([rows @ weights[0].T, rows.indexed_matmul(weights, indices)])
        assert np.isnan(plain[:, 1:3]).all()
        np.testing.assert_allclose(plain, x @ expected[0].T, atol=1e-4)
        np.testing.assert_allclose(indexed, np.einsum("mk,mnk->mn", x, expected[chosen]), atol=1e-4)


@pytest.mark.parametrize("name", DECODED)
def test_rows_are_taken_from_a_gguf_file(tmp_path, name):
    kind = gguf.GGMLQuantizationType[name]
    byte_shape = gguf.quant_shape_to_byte_shape((9, 512), kind)
    blocks = np.random.default_rng(1).integers(0, 256, byte_shape, np.uint8)
    writer = gguf.GGUFWriter(tmp_path / "table.gguf", "llama")
    writer.add_tensor("table", blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    table = GGML.WeightFile.load(tmp_path / "table.gguf")["table"]
    assert table.get_data_type() == getattr(GGML.DataType, name)
    rows = np.array([7, 0, 7, 3])
    actual = table.take(GGML.Tensor.from_numpy(rows), 0).numpy()
    np.testing.assert_array_equal(actual, dequantize(blocks, name)[rows])


@pytest.mark.parametrize("name", sorted(set(DECODED) - set(ENCODED)))
def test_a_type_without_an_encoder_is_refused_by_name(name):
    with pytest.raises(GLib.Error, match=name):
        quantize(np.ones((1, 256), "f4"), name)


@pytest.mark.parametrize("name", ENCODED)
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_error_on_random_values(llama, name, distribution):
    values = DISTRIBUTIONS[distribution](np.random.default_rng(0)).astype("f4")
    assert error_ratio(values, name, llama) <= 1.02


@pytest.mark.parametrize("name", ENCODED)
def test_error_on_real_weights(llama, hub_model, name):
    weights = GGML.WeightFile.load(hub_model("HuggingFaceTB/SmolLM2-135M-Instruct"))
    for tensor in ("embed_tokens", "layers.0.self_attn.q_proj", "layers.11.mlp.down_proj"):
        values = weights[f"model.{tensor}.weight"][:128].cast(GGML.DataType.F32).numpy()
        assert error_ratio(values.reshape(-1, 256), name, llama) <= 1.02


@pytest.mark.parametrize("name", ENCODED)
def test_nan_is_zero_and_infinity_saturates(name):
    values = np.random.default_rng(0).normal(size=(4, 256)).astype("f4")
    values[0] = 0
    values[1:, 5] = 0, np.inf, -np.inf
    with_nan = values.copy()
    with_nan[0], with_nan[1, 5] = np.nan, np.nan
    np.testing.assert_array_equal(quantize(with_nan, name), quantize(values, name))

    decoded = dequantize(quantize(values, name), name)
    assert np.isfinite(decoded).all()
    assert not decoded[0].any()
    reach = 6e4 if name == "Q5_1" else 65504  # Its lowest value is an F16.
    assert decoded[2, 5] > reach and decoded[3, 5] < -reach


@pytest.mark.parametrize("name", ["Q4_0", "Q5_0", "Q8_0"])
def test_values_that_a_type_holds_are_kept(name):
    values = np.random.default_rng(0).normal(size=SHAPE).astype("f4")
    held = dequantize(gguf.quantize(values, gguf.GGMLQuantizationType[name]), name)
    np.testing.assert_array_equal(dequantize(quantize(held, name), name), held)
