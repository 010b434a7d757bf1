"""What exporters spell out in small steps becomes one operation, and only if it means the same."""

import numpy as np
import pytest
from gi.repository import GGML
from onnx_tools import Net, agree, noise

LOWEST = np.finfo(np.float32).min


@pytest.mark.parametrize(("root", "matched"), [(2**0.5, True), (1.5, False)])
def test_spelled_out_gelu(tmp_path, root, matched):
    net = Net(x=[4, 8])
    gate = net.op("Add", net.op("Erf", net.op("Div", "x", net.constant(root))), net.constant(1))
    y = net.op("Mul", net.op("Mul", "x", gate), net.constant(0.5))
    assert ("gelu" in agree(net.save(tmp_path / "m.onnx", y), {"x": noise(4, 8)})) == matched


@pytest.mark.parametrize(
    ("axis", "weight_shape", "matched"), [(-1, [8], True), (-1, [8, 1], True), (0, [8], False)]
)
def test_spelled_out_layer_norm(tmp_path, axis, weight_shape, matched):
    net = Net(x=[8, 8])
    centered = net.op("Sub", "x", net.op("ReduceMean", "x", axes=[axis]))
    variance = net.op("ReduceMean", net.op("Pow", centered, net.constant(2)), axes=[axis])
    y = net.op("Div", centered, net.op("Sqrt", net.op("Add", variance, net.constant(0.1))))
    y = net.op("Add", net.op("Mul", y, net.weight(*weight_shape)), net.weight(8))
    assert ("layer_norm" in agree(net.save(tmp_path / "m.onnx", y), {"x": noise(8, 8)})) == matched


@pytest.mark.parametrize(("axis", "matched"), [(-1, True), (2, False)])
def test_spelled_out_attention(tmp_path, axis, matched):
    net = Net(x=[2, 3, 5, 8])
    scores = net.op("Div", net.op("MatMul", "x", net.weight(2, 3, 8, 7)), net.constant(3))
    weights = net.op("Softmax", net.op("Add", scores, net.weight(2, 1, 5, 7)), axis=axis)
    path = net.save(tmp_path / "m.onnx", net.op("MatMul", weights, net.weight(2, 3, 7, 4)))
    assert ("attention" in agree(path, {"x": noise(2, 3, 5, 8)})) == matched


@pytest.mark.parametrize(("factor", "matched"), [(0.044715, True), (0.05, False)])
def test_spelled_out_gelu_with_tanh(tmp_path, factor, matched):
    net = Net(x=[4, 8])
    cube = net.op("Mul", net.op("Pow", "x", net.constant(3)), net.constant(factor))
    inner = net.op("Mul", net.op("Add", "x", cube), net.constant((2 / np.pi) ** 0.5))
    gate = net.op("Add", net.op("Tanh", inner), net.constant(1))
    y = net.op("Mul", net.op("Mul", "x", net.constant(0.5)), gate)
    assert ("gelu_tanh" in agree(net.save(tmp_path / "m.onnx", y), {"x": noise(4, 8)})) == matched


def seen_keys():
    """One query sees none."""
    seen = noise(2, 1, 5, 7) > -0.5
    seen[0, 0, 1] = False
    return seen


def test_attention_as_pytorch_exports_it(tmp_path):
    net = Net(x=[2, 3, 5, "size"], seen=(bool, [2, 1, 5, 7]))
    size = net.op("Cast", net.op("Shape", "x", start=-1), to=1)
    root = net.op("Sqrt", net.op("Div", net.constant(1), net.op("Sqrt", size)))
    scores = net.op("MatMul", net.op("Mul", "x", root), net.op("Mul", net.weight(2, 3, 8, 7), root))
    mask = net.op("Where", "seen", net.constant(0), net.constant(-np.inf))
    weights = net.op("Softmax", net.op("Add", scores, mask), axis=-1)
    weights = net.op("Where", net.op("IsNaN", weights), net.constant(0), weights)
    y = net.op("MatMul", net.op("Cast", weights, to=1), net.weight(2, 3, 7, 4))
    operations = agree(
        net.save(tmp_path / "m.onnx", y), {"x": noise(2, 3, 5, 8), "seen": seen_keys()}
    )
    assert "attention" in operations
    assert not {"multiply", "matmul"} & set(operations)


@pytest.mark.parametrize("steps", ["w", "f", "sw", "swa", "saf", "sa", "as", "ws", "so"])
def test_attention_with_masks_and_scales(tmp_path, steps):
    net = Net(x=[2, 3, 5, 8], seen=(bool, [2, 1, 5, 7]))
    build = {
        "s": lambda x: net.op("Mul", net.constant(0.3), x),
        "a": lambda x: net.op("Add", net.weight(3, 5, 7), x),
        "w": lambda x: net.op("Where", "seen", x, net.constant(LOWEST)),
        "f": lambda x: net.op("Where", net.op("Not", "seen"), net.constant(LOWEST), x),
        "o": lambda x: net.op("Where", "seen", x, net.constant(-1)),
    }
    scores = net.op("MatMul", "x", net.weight(2, 3, 8, 7))
    for step in steps:
        scores = build[step](scores)
    y = net.op("MatMul", net.op("Softmax", scores), net.weight(2, 3, 7, 4))
    operations = agree(
        net.save(tmp_path / "m.onnx", y), {"x": noise(2, 3, 5, 8), "seen": seen_keys()}
    )
    assert ("attention" in operations) == (steps not in ("as", "ws", "so"))


@pytest.mark.parametrize("n_queries", [3, 40])
@pytest.mark.parametrize("mask_rows", [1, None], ids=["shared", "by query"])
@pytest.mark.parametrize("flaw", [np.nan, np.inf])
@pytest.mark.parametrize("masking", ["Where", "Add"])
def test_a_finite_mask_hides_a_key_that_is_not_finite_only_by_where(
    tmp_path, masking, flaw, mask_rows, n_queries
):
    seen = noise(2, 1, mask_rows or n_queries, 37) > -0.5
    seen[..., [4, 36]] = False
    seen[0, 0, 0] = False
    keys = noise(2, 3, 8, 37)
    keys[:, :2, 0, [4, 36]] = flaw
    net = Net(x=[2, 3, n_queries, 8], keys=list(keys.shape), seen=(bool, seen.shape))
    scores = net.op("MatMul", "x", "keys")
    if masking == "Where":
        scores = net.op("Where", "seen", scores, net.constant(LOWEST))
    else:
        mask = net.op("Where", "seen", net.constant(0), net.constant(LOWEST))
        scores = net.op("Add", scores, mask)
    y = net.op("MatMul", net.op("Softmax", scores), net.weight(2, 3, 37, 4))
    path = net.save(tmp_path / "m.onnx", y)
    inputs = {"x": noise(2, 3, n_queries, 8), "keys": keys, "seen": seen}
    assert "attention" in agree(path, inputs)
    (result,) = GGML.OnnxModel.load(path).compute(inputs)
    assert np.isfinite(result.numpy()).all() == (masking == "Where")


@pytest.mark.parametrize(
    ("query", "keys", "values"),
    [
        ([6, 5, 8], [6, 8, 7], [6, 7, 4]),
        ([5, 8], [8, 7], [7, 4]),
        ([2, 4, 5, 8], [1, 8, 7], [1, 7, 4]),
        ([2, 1, 5, 8], [2, 3, 8, 7], [2, 3, 7, 4]),
        ([2, 3, 5, 8], [2, 3, 8, 7], [7]),
        ([3, 5, 8], [8], [5, 4]),
    ],
    ids=str,
)
def test_attention_of_other_ranks(tmp_path, query, keys, values):
    net = Net(x=query)
    weights = net.op("Softmax", net.op("MatMul", "x", net.weight(*keys)))
    path = net.save(tmp_path / "m.onnx", net.op("MatMul", weights, net.weight(*values)))
    operations = agree(path, {"x": noise(*query)})
    assert "attention" in operations or query != [6, 5, 8]


def test_the_attention_operator_is_fused(tmp_path):
    net = Net(23, x=[2, 5, 32])
    key, value = net.weight(2, 5, 16), net.weight(2, 5, 6)
    y = net.op("Attention", "x", key, value, q_num_heads=4, kv_num_heads=2, is_causal=1)
    operations = agree(net.save(tmp_path / "m.onnx", y), {"x": noise(2, 5, 32)})
    assert "attention" in operations
    assert "where" not in operations
