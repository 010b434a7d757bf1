"""A row has the same bits alone as in any batch, which shared and speculative decoding rely on."""

import numpy as np
import pytest
from common_tools import plan_of
from gi.repository import GGML, GLib
from layouts import Inputs, normal

pytestmark = pytest.mark.kernels

Type = GGML.DataType
FLOATS = ["F32", "F16", "BF16"]
QUANTIZED = [
    name for name in dir(Type) if name.startswith(("Q", "IQ", "TQ", "MXFP", "NVFP", "FP8"))
]
ROW_COUNTS = [*range(1, 18), 24, 31, 150]


def bits(array):
    assert np.isfinite(array).all()
    return array.view(np.uint32)


def check_rows(function, *arrays):
    """Each count of rows, taken from another place, against the batch of all rows."""
    inputs, total = Inputs(), len(arrays[0])
    parts = [slice((7 * n) % (total - n + 1), None) for n in ROW_COUNTS]
    parts = [slice(part.start, part.start + n) for part, n in zip(parts, ROW_COUNTS, strict=True)]
    outputs = [function(*(inputs.dense(array[part]) for array in arrays)) for part in parts]
    with plan_of(*outputs) as plan:
        *results, whole = (result.numpy() for result in plan.compute(inputs))
    for part, result in zip(parts, results, strict=False):
        np.testing.assert_array_equal(bits(result), bits(whole[part]), f"{len(result)} rows")


def random_weights(rng, name, shape):
    kind = getattr(Type, name)
    if name in FLOATS:
        return GGML.Tensor.from_numpy(normal(rng, shape)).cast(kind).evaluate()
    size = np.prod(shape) // Type.get_block_n_elements(kind) * Type.get_block_byte_size(kind)
    # With these bits of each byte clear, every scale is finite and not huge.
    blocks = rng.integers(0, 256, size, np.uint8) & 0xB7
    blocks &= 0x37 if name in ("MXFP4", "IQ1_M") else 0xFF
    return GGML.Tensor.new_from_bytes(kind, shape, GLib.Bytes.new(blocks.tobytes()))


@pytest.mark.parametrize("name", FLOATS + QUANTIZED)
def test_matmul(name):
    rng = np.random.default_rng(0)
    w, bias = random_weights(rng, name, [104, 1280]), normal(rng, 104)
    check_rows(lambda x: (x @ w.T + bias).silu(), normal(rng, (150, 1280)))


@pytest.mark.parametrize("name", [*FLOATS, "Q8_0"])
@pytest.mark.parametrize("shape", [[1056], [1, 1056], [8, 1056], [3, 4160]], ids=str)
def test_matmul_by_few_columns(name, shape):
    rng = np.random.default_rng(0)
    w = random_weights(rng, name, shape)
    check_rows(lambda x: x @ w.T, normal(rng, (150, shape[-1])))


@pytest.mark.parametrize("shape", [(8, 40), (8, 3), (700, 16), (1024, 1024)], ids=str)
def test_matmul_by_rows_of_floats(shape):
    rng = np.random.default_rng(0)
    w = GGML.Tensor.from_numpy(normal(rng, shape))
    check_rows(lambda x: x @ w, normal(rng, (150, shape[0])))


@pytest.mark.parametrize("name", ["F32", "F16", "Q4_0", "Q4_K"])
def test_experts(name):
    rng = np.random.default_rng(0)
    w = random_weights(rng, name, [6, 40, 768])

    def mix(x, scores):
        indices = scores.top_k_indices(3, -1, True)
        weights = scores.softmax(-1).take_along_axis(indices, -1)
        weights = weights / weights.sum(-1, keepdims=True)
        return (x[:, None].indexed_matmul(w, indices) * weights[..., None]).sum(-2)

    check_rows(mix, normal(rng, (150, 768)), np.round(normal(rng, (150, 6)), 1))


@pytest.mark.parametrize("width", [4, 15, 70, 2500])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.rms_norm(None, 1e-5).gelu(),
        lambda x: x.layer_norm(None, None, 1e-5).tanh(),
        lambda x: x.softmax(-1),
        lambda x: x.sum(-1),
        lambda x: (x * 30).sigmoid() * x.softplus(),
    ],
)
def test_functions_of_a_row(function, width):
    check_rows(function, normal(np.random.default_rng(0), (150, width)))


def test_rope():
    rng = np.random.default_rng(0)
    frequencies = GGML.Tensor.from_numpy(rng.random(22, np.float32))

    def rotate(x, positions):
        return x.swapaxes(0, 1).rope(positions, frequencies, GGML.RopePairing.HALVES).swapaxes(0, 1)

    check_rows(rotate, normal(rng, (150, 3, 48)), rng.integers(0, 9999, 150, np.int32))


@pytest.mark.parametrize("n_gates", [1, 2])
def test_linear_attention_however_it_is_cut(n_gates):
    rng, inputs = np.random.default_rng(0), Inputs()
    q, k, v = (inputs.dense(normal(rng, (2, 24, 40)) / 6) for _ in range(3))
    gates = [inputs.dense(sign * rng.random((2, 24), np.float32)) for sign in (-1, 1)[:n_gates]]
    first = inputs.dense(normal(rng, (2, 40, 40)))

    def scan(*ends):
        state, outputs = first, []
        for part in map(slice, (0, *ends), ends):
            rows = (x[:, part] for x in (k, v))
            out, state = q[:, part].linear_attention(*rows, state, *(x[:, part] for x in gates))
            outputs.append(out)
        return GGML.Tensor.concat([*outputs, state], 1)

    with plan_of(scan(24), scan(1, 2, 5, 21, 24)) as plan:
        whole, cut = (result.numpy() for result in plan.compute(inputs))
    np.testing.assert_array_equal(bits(cut), bits(whole))


@pytest.mark.parametrize("cache_type", [*FLOATS, "Q8_0"])
@pytest.mark.parametrize(("window", "ring"), [(0, False), (5, False), (300, False), (700, True)])
@pytest.mark.parametrize(("heads", "key_heads"), [(6, 2), (7, 1), (16, 16), (22, 2)])
def test_attention(cache_type, window, ring, heads, key_heads):
    rng, total = np.random.default_rng(heads), 1100 if heads == 16 else 2200
    size = 32 if cache_type == "Q8_0" else {6: 64, 7: 43, 16: 16, 22: 40}[heads]
    q = normal(rng, (heads, total, size)) * 2
    k, v = (random_rows(rng, cache_type, [key_heads, 750 if ring else total, size]) for _ in "kv")
    sinks = GGML.Tensor.from_numpy(normal(rng, heads)) if window != 300 else None

    def attend(n_tokens):
        query = GGML.Tensor.new_input("q", Type.F32, [heads, n_tokens, size])
        length = GGML.Tensor.new_input("length", Type.I32, [])
        options = {"causal": True, "window": window, "ring": ring, "sinks": sinks}
        plan = plan_of(query.attention(k, v, length=length, **options))
        return lambda end: plan.compute({"q": q[:, end - n_tokens : end], "length": end})[0].numpy()

    # Spans cross the ends of blocks, of parts and of the ring, and so do their windows.
    alone, together = attend(1), {n: attend(n) for n in (2, 3, 5, 9, 16)}
    for end in (16, 129, 135, 258, 430, 752, 830, 1030, total - 150):
        expected = np.concatenate([alone(end - i) for i in range(15, -1, -1)], 1)
        for n, compute in together.items():
            message = f"{n} tokens up to {end}"
            np.testing.assert_array_equal(bits(compute(end)), bits(expected[:, -n:]), message)


def random_rows(rng, name, shape):
    return GGML.Tensor.from_numpy(normal(rng, shape)).cast(getattr(Type, name)).evaluate()
