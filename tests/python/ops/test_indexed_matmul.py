"""The matmul of experts, against NumPy and against its twin of one matmul for each matrix."""

import numpy as np
import pytest
from common_tools import fails, plan_of
from gi.repository import GGML
from layouts import Inputs, normal, placeholder

pytestmark = pytest.mark.kernels

I32 = GGML.DataType.I32


@pytest.mark.parametrize("seed", range(40))
def test_random_shapes_and_strides(run, seed):
    rng, inputs = np.random.default_rng(seed), Inputs()
    count, n, k, tokens, used = (
        int(rng.choice(choices))
        for choices in ([1, 3, 40], [1, 16, 75, 300], [0, 1, 33, 1700], [0, 1, 5, 130], [1, 4])
    )
    x, w = normal(rng, (tokens, rng.choice([1, used]), k)), normal(rng, (count, n, k))
    indices = rng.integers(0, rng.choice([1, count]), (tokens, used), rng.choice(["i4", "i8"]))
    weights = GGML.Tensor.from_numpy(w) if seed % 2 else inputs.strided(w, rng)
    y = inputs.strided(x, rng).indexed_matmul(weights, inputs.strided(indices, rng))
    (actual,) = run([(y + 1).relu()], inputs)

    expected = np.zeros((tokens, used, n))
    for index in range(count):
        expected += (indices == index)[..., None] * (x.astype(np.float64) @ w[index].T)
    np.testing.assert_allclose(actual, np.maximum(expected + 1, 0), atol=3e-4)


@pytest.mark.parametrize("tokens", [1, 3, 150])
@pytest.mark.parametrize("name", ["F32", "BF16", "Q4_0", "Q8_0", "Q4_K", "Q6_K"])
def test_it_has_the_bits_of_its_twin(run, name, tokens):
    rng, inputs = np.random.default_rng(tokens), Inputs()
    w = GGML.Tensor.from_numpy(normal(rng, (5, 50, 4352))).cast(getattr(GGML.DataType, name))
    w = w.evaluate()
    x, indices = inputs.dense(normal(rng, (tokens, 4352))), rng.integers(0, 5, (tokens, 2))
    y = x[:, None].indexed_matmul(w, inputs.dense(indices))
    actual, *each = run([y, *(x @ w[index].T for index in range(5))], inputs)
    np.testing.assert_array_equal(actual, np.stack(each)[indices, np.arange(tokens)[:, None]])


def test_transposed_weights_of_a_file_are_not_copied(tmp_path):
    rng, inputs = np.random.default_rng(0), Inputs()
    w, x, indices = normal(rng, (3, 700, 90)), normal(rng, (4, 700)), np.array([2, 0, 1, 2])
    pytest.importorskip("safetensors.numpy").save_file({"w": w}, tmp_path / "w.safetensors")
    weights = GGML.WeightFile.load(tmp_path / "w.safetensors")["w"].swapaxes(1, 2)
    with plan_of(inputs.dense(x).indexed_matmul(weights, inputs.dense(indices))) as plan:
        actual = plan.compute(inputs)[0].numpy()
        assert "copy" not in plan.explain()
    np.testing.assert_allclose(actual, np.einsum("mk,mkn->mn", x, w[indices]), atol=3e-4)


@pytest.mark.parametrize(("count", "index"), [(3, 3), (3, -1), (0, 0)])
def test_an_index_out_of_range_fails_the_run(count, index):
    y = GGML.Tensor.from_numpy(np.ones(4, "f4")).indexed_matmul(np.ones((count, 2, 4), "f4"), index)
    with fails(GGML.Error.OUT_OF_RANGE, f"index {index} is out of range for {count} matrices"):
        y.evaluate()


def test_mistakes_fail_at_the_call():
    x, indices = placeholder([2, 32]), placeholder([2], I32)
    with fails(GGML.Error.SHAPE, "need weights of"):
        x.indexed_matmul(placeholder([3, 4, 5]), indices)
    with fails(GGML.Error.SHAPE, "do not broadcast"):
        x.indexed_matmul(placeholder([3, 4, 32]), placeholder([3], I32))
    with fails(GGML.Error.TYPE, "I32 or I64"):
        x.indexed_matmul(placeholder([3, 4, 32]), placeholder([2]))
    with fails(GGML.Error.TYPE, "blocks do not run"):
        x.indexed_matmul(placeholder([3, 32, 32], GGML.DataType.Q8_0).swapaxes(1, 2), indices)
