"""oneDNN's products of BF16 and of bytes, and the steps that no library takes by default."""

from pathlib import Path

import numpy as np
import pytest
from backend_tools import plan_for, require, run_script, step_of
from gi.repository import GGML
from layouts import Inputs, normal, placeholder
from onnx_tools import Net

T = GGML.DataType


def require_instructions(flag):
    require("onednn")
    features = GGML.Backend.list()[0].get_features()
    if "VNNI" not in features or flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU or level has no {flag}")
    return features


@pytest.mark.parametrize(
    "shapes",
    [((1, 1), (1, 1)), ((33, 17), (17, 9)), ((530, 801), (801, 290)), ((3, 20, 40), (3, 40, 30))],
    ids=str,
)
@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_bf16_products_are_summed_in_f32(run, shapes, is_constant, is_transposed):
    """Sums of small whole numbers are exact in F32, so only the result is rounded."""
    if "AVX-512" not in require_instructions("avx512_bf16"):
        pytest.skip("this level has no AVX-512")
    rng, inputs = np.random.default_rng(0), Inputs()
    a, b = (rng.integers(-99, 99, shape).astype(np.float32) for shape in shapes)
    stored = b.swapaxes(-1, -2).copy() if is_transposed else b
    right = (GGML.Tensor.from_numpy if is_constant else inputs.dense)(stored).cast(T.BF16)
    y = inputs.dense(a).cast(T.BF16) @ (right.swapaxes(-1, -2) if is_transposed else right)

    with plan_for([y], "onednn") as plan:
        plan.prepare()
        step = step_of(plan, "matmul")
        assert step.get_backend() == "onednn", plan.explain()
        assert not is_constant or "BF16" in step.get_packing()

    bits = (a.astype(float) @ b).astype(np.float32).view(np.uint32)
    expected = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)
    np.testing.assert_array_equal(run([y.cast(T.F32)], inputs, backends=["onednn"])[0], expected)


def save_product(path, m, k, n, types):
    """A MatMulInteger whose first row and column have the largest sum, its input and result."""
    rng = np.random.default_rng(0)
    a, b, a_zero, b_zero = (
        rng.integers(0, 256, shape, np.uint8).view(dtype)
        for shape, dtype in zip([(m, k), (k, n), (), n], types * 2, strict=True)
    )
    a[0], b[:, 0] = np.iinfo(types[0]).max, np.iinfo(types[1]).max
    net = Net(x=(types[0], [m, k]))
    y = net.op("MatMulInteger", "x", *(net.constant(c, c.dtype) for c in (b, a_zero, b_zero)))
    expected = (a.astype(float) - a_zero) @ (b.astype(float) - b_zero)
    return net.save(path, y), a, expected.astype(np.int32)


@pytest.mark.parametrize("types", [(np.uint8, np.int8), (np.int8, np.uint8)])
@pytest.mark.parametrize("sizes", [(1, 1, 1), (1, 700, 33), (531, 801, 291), (9, 5001, 1)], ids=str)
def test_products_of_bytes_are_exact(tmp_path, sizes, types):
    require_instructions("avx2")
    path, x, expected = save_product(tmp_path / "m.onnx", *sizes, types)
    with GGML.OnnxModel.load(path) as model:
        model.props.backends = ["onednn"]
        np.testing.assert_array_equal(model.compute({"x": x})[0].numpy(), expected, strict=True)
        plan = model.prepare_plan({"x": x})
        assert step_of(plan, "integer_matmul").get_backend() == "onednn", plan.explain()


@pytest.mark.parametrize("cap", [{"ONEDNN_MAX_CPU_ISA": "AVX2"}, {"GGML_GOBJECT_CPU": "avx2"}])
def test_bytes_stay_on_the_cpu_without_vnni(tmp_path, cap):
    require("onednn")
    path, x, expected = save_product(tmp_path / "m.onnx", 20, 100, 40, (np.uint8, np.int8))
    np.savez(tmp_path / "case", x=x, expected=expected)
    script = f"""
    import numpy
    case, model = numpy.load({str(tmp_path / "case.npz")!r}), GGML.OnnxModel.load({str(path)!r})
    model.props.backends = ["onednn"]
    assert (model.compute({{"x": case["x"]}})[0].numpy() == case["expected"]).all()
    print(model.prepare_plan({{"x": case["x"]}}).explain())
    """
    assert "VNNI" in run_script(script, **cap).stdout


@pytest.mark.parametrize("n_rows", [1, 2, 16, 17, 512, 8192])
def test_the_layers_of_a_model_stay_on_the_cpu_for_any_batch(n_rows):
    rng, x = np.random.default_rng(0), placeholder([n_rows, 2048])
    outputs = [x.softmax(-1), x.layer_norm(None, None, 1e-5)]
    for n_columns in (1, 8, 64):
        weights = GGML.Tensor.from_numpy(normal(rng, (n_columns, 2048)))
        outputs += [x @ weights.cast(kind).evaluate().T for kind in (T.F32, T.BF16, T.Q8_0)]
    with plan_for(outputs, None) as plan:
        plan.prepare()
        assert {step.get_backend() for step in plan.list_steps()} == {"cpu"}
