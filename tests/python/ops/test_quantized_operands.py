"""Views and operators on quantized tensors, against the values that the gguf package decodes."""

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, GLib
from tensor_cases import Cases, data_type

pytestmark = pytest.mark.kernels

F32 = GGML.DataType.F32


def decoded(blocks, name):
    gguf = pytest.importorskip("gguf")
    return gguf.dequantize(blocks, gguf.GGMLQuantizationType[name])


def assert_q8_0_of(actual, exact):
    """Each value is within one step of its block."""
    steps = np.abs(exact).reshape(-1, 32).max(1, keepdims=True) / 127
    assert actual.shape == exact.shape
    assert np.all(np.abs(actual - exact).reshape(-1, 32) <= steps)


def weights(cases, name, rows=70, columns=768):
    """Random blocks. With the second bit of each byte clear, every scale is finite."""
    kind = data_type(name)
    row_size = (
        columns
        // GGML.DataType.get_block_n_elements(kind)
        * GGML.DataType.get_block_byte_size(kind)
    )
    blocks = cases.rng.integers(0, 256, (rows, row_size), np.uint8) & 0xBF
    tensor = GGML.Tensor.new_from_bytes(kind, [rows, columns], GLib.Bytes.new(blocks.tobytes()))
    return tensor, decoded(blocks, name)


@pytest.mark.parametrize("name", ["Q4_0", "Q8_0", "Q6_K"])
def test_views_keep_their_blocks(run, name):
    cases = Cases("views", name)
    w, a = weights(cases, name)
    for view in [
        lambda t: t.T,
        lambda t: t[::-3, 256:],
        lambda t: t.T[512:, 5:9],
        lambda t: t.T[:, 3],
        lambda t: t.T[None, :, None],
        lambda t: t[:, :512].reshape([7, 10, 2, 256]).T,
        lambda t: t[::2].reshape([-1]),
        lambda t: t[:0],
    ]:
        assert view(w).get_data_type() == data_type(name)
        cases.expect(view(w).cast(F32), view(a))
    cases.expect(w[::-1, 256:], a[::-1, 256:])
    cases.expect(w.T.broadcast_to([2, 768, 70]).cast(F32), np.broadcast_to(a.T, (2, 768, 70)))
    cases.check(run, folding=False)


@pytest.mark.parametrize("name", ["Q4_0", "Q6_K"])
def test_operators_read_quantized_values(run, name):
    cases = Cases("operators", name)
    w, a = weights(cases, name)
    x, b = cases.operand("F32", a.shape)
    cases.expect(w * x, a * b)
    cases.expect(x.T - w.T, b.T - a.T)
    cases.expect((w > x).where(w, x), np.maximum(a, b))
    cases.expect(w.take([[69, 0], [-2, 7]], 0), a[[[69, 0], [-2, 7]]])
    cases.expect(w.take([767, 33], 1), a[:, [767, 33]])
    cases.expect(w.T.take([5, 300], 0), a.T[[5, 300]])
    cases.expect(GGML.Tensor.concat([w.T, x.T], 1), np.concatenate([a.T, b.T], 1))
    for axis in (0, 1):
        joined = GGML.Tensor.concat([w, w[::-1]], axis)
        assert joined.get_data_type() == data_type(name)
        cases.expect(joined, np.concatenate([a, a[::-1]], axis))
    cases.check(run, folding=False)


def test_cast_encodes_any_view(run):
    cases = Cases("encode")
    a = cases.values("F32", (96, 1120))
    x = cases.input(a, "F32")
    w, b = weights(cases, "Q4_0", rows=64)
    pairs = [
        (x, a),
        (x.T, a.T),
        (x[::-1, ::-1], a[::-1, ::-1]),
        (x[:, :3].T, a[:, :3].T),
        (w.T, b.T),
    ]
    results = run([tensor.cast(GGML.DataType.Q8_0) for tensor, _ in pairs], cases.inputs)
    for actual, (_, exact) in zip(results, pairs, strict=True):
        assert_q8_0_of(actual, exact)


def test_write_encodes_into_quantized_state():
    value = Cases("state").values("F32", (2, 3, 64))
    state = GGML.Tensor.new_state(GGML.DataType.Q8_0, [2, 9, 64])
    GGML.ComputePlan(graph=GGML.ComputeGraph.new([state.write(value, 4, 1)])).compute({})
    expected = np.zeros((2, 9, 64), np.float32)
    expected[:, 4:7] = value
    assert_q8_0_of(state.numpy(), expected)
    with fails(GGML.Error.INVALID_ARGUMENT, "last axis"):
        state.write(expected, 0, 2)


@pytest.mark.parametrize(
    "view",
    [
        lambda w: w[:, 1:33],
        lambda w: w[:, :40],
        lambda w: w[:, ::-1],
        lambda w: w.T[::2],
        lambda w: w.reshape([-1, 16]),
        lambda w: w.T.reshape([-1]),
    ],
)
def test_cutting_a_block_is_refused_with_advice(view):
    with fails(GGML.Error.SHAPE, "break up the blocks of 32 .* cast to F32"):
        view(GGML.Tensor.new_input("w", GGML.DataType.Q4_0, [32, 64]))


def test_transposed_blocks_cannot_be_stored():
    with fails(GGML.Error.TYPE, "cast to F32"):
        GGML.Tensor.new_input("w", GGML.DataType.Q4_0, [32, 64]).T.contiguous()
