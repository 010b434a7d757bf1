"""GGML.OnnxModel: ports, binding, the plan cache, patterns and cancellation."""

import asyncio
import gc
import re
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib
from onnx_tools import Net, agree, noise, onnx


@pytest.fixture
def dense(tmp_path):
    net = Net(x=["rows", 512], unused=(np.int64, [None]))
    weight = net.op("Mul", net.weight(512, 512), net.constant(0.5))
    y = net.op("MatMul", "x", net.op("Transpose", weight))
    return net.save(tmp_path / "model.onnx", net.op("Relu", y), y, "x")


def rows(count):
    return {"x": noise(count, 512), "unused": np.zeros(1, np.int64)}


def test_ports(dense):
    model = GGML.OnnxModel.load(dense.parent)
    assert model.get_input_names() == ["x", "unused"]
    assert model.get_output_names() == ["Relu3", "MatMul2", "x"]
    assert model.get_data_type("unused") == GGML.DataType.I64
    assert model.get_shape("x") == [-1, 512]
    assert model.get_axis_names("x") == ["rows", ""]
    with pytest.raises(GLib.Error, match="declares no shape"):
        model.get_shape("Relu3")
    with pytest.raises(GLib.Error, match="no input or output"):
        model.get_shape("y")


def test_open_dimensions_are_bound_at_each_call(dense):
    agree(dense, rows(3), rows(0), rows(70), rows(3))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": noise(2, 5)}, r"Expected \[rows, 512\], got \[2, 5\]"),
        ({"x": np.zeros((2, 512), np.int32)}, "Expected F32, got I32"),
        ({"y": noise(1)}, "no input “y”"),
        ({"x": None}, "Input “x”"),
    ],
)
def test_wrong_inputs(dense, change, message):
    with pytest.raises(GLib.Error, match=message):
        GGML.OnnxModel.load(dense).compute(rows(2) | change)


def test_missing_input(dense):
    with pytest.raises(GLib.Error, match="“unused” is missing"):
        GGML.OnnxModel.load(dense).compute({"x": noise(2, 512)})


def test_inputs_that_decide_a_shape(tmp_path):
    net = Net(x=[None], width=(np.int64, [1]))
    height = net.op("Div", net.op("Shape", "x"), "width")
    shape = net.op("Concat", height, "width", axis=0)
    path = net.save(tmp_path / "m.onnx", net.op("Reshape", "x", shape))
    assert "concat" not in agree(path, *({"x": noise(12), "width": np.array([n])} for n in (3, 4)))

    model = GGML.OnnxModel.load(path)
    with pytest.raises(GLib.Error, match="Reshape “Reshape3”"):
        model.compute({"x": noise(12), "width": [5]})
    assert tuple(model.compute({"x": noise(12), "width": [6]})[0].shape) == (2, 6)


def test_a_symbol_with_two_lengths_is_named_if_shapes_clash(tmp_path):
    net = Net(x=["n"], y=[1, "n"])
    inputs = {"x": noise(3), "y": noise(1, 4)}
    agree(net.save(tmp_path / "apart.onnx", net.op("Relu", "x"), net.op("Relu", "y")), inputs)
    model = GGML.OnnxModel.load(net.save(tmp_path / "joined.onnx", net.op("Add", "x", "y")))
    with pytest.raises(GLib.Error, match="“n” is 3 in input “x” and 4 in “y”: Add “Add2”"):
        model.compute(inputs)


def test_the_least_recent_plan_makes_room(dense):
    model = GGML.OnnxModel.load(dense)
    model.props.max_plans = 2
    first, second = model.prepare_plan(rows(1)), model.prepare_plan(rows(2))
    assert model.prepare_plan(rows(1)) is first
    model.compute(rows(3))
    assert model.prepare_plan(rows(1)) is first
    assert model.prepare_plan(rows(2)) is not second


def test_plans_share_folded_and_packed_weights(dense):
    model = GGML.OnnxModel.load(dense)
    model.props.backends = ["cpu"]
    model.compute(rows(32))
    before = GGML.get_allocated_bytes()
    model.compute(rows(33))
    assert GGML.get_allocated_bytes() - before < 512 * 512 * 4


@pytest.mark.parametrize("offset", range(2))
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("operator", ["Conv", "MatMul", "Gemm", "Gather"])
def test_weights_are_mapped_and_shared_at_any_offset(tmp_path, operator, dtype, offset):
    weight = noise(*([512, 512, 1] if operator == "Conv" else [512, 512])).astype(dtype)
    x = np.ones([32, *weight.shape[1:]], dtype) if operator != "Gather" else np.arange(32)
    net = Net(x=(x.dtype, None))
    name = net.constant(weight, dtype)
    y = net.op(operator, *([name, "x"] if operator == "Gather" else ["x", name]))
    (tmp_path / "data").write_bytes(bytes(offset) + weight.tobytes())
    onnx.external_data_helper.set_external_data(net.weights[0], "data", offset)
    net.weights[0].ClearField("raw_data")

    gc.collect()
    sizes = [GGML.get_allocated_bytes()]
    with GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y)) as model:
        model.props.backends = ["cpu"]
        sizes.append(GGML.get_allocated_bytes())
        for count in (31, 32):
            model.prepare_plan({"x": x[:count]})
            sizes.append(GGML.get_allocated_bytes())
        (result,) = model.compute({"x": x})

    loading, _, second_plan = np.diff(sizes)
    assert loading == 0
    assert second_plan < weight.nbytes
    wide = weight.astype(np.float64)
    expected = wide[:32] if operator == "Gather" else wide.sum(int(operator == "Conv"))
    np.testing.assert_allclose(result.numpy(), np.broadcast_to(expected, result.shape), 1e-3, 1e-3)


def test_an_output_keeps_its_name_behind_an_identity(tmp_path):
    net = Net(x=[3])
    y = net.op("Identity", net.op("Relu", "x"))
    model = GGML.OnnxModel.load(net.save(tmp_path / "m.onnx", y))
    plan, seen = model.prepare_plan({"x": noise(3)}), []
    plan.observe(y)
    plan.connect("node-computed", lambda _, tensor: seen.append(tensor.get_name()))
    model.compute({"x": noise(3)})
    assert seen == [y]


def test_observing_and_cancelling(dense):
    model = GGML.OnnxModel.load(dense)
    plan = model.prepare_plan(rows(4))
    cancellable = Gio.Cancellable()
    seen = []
    plan.observe("MatMul*")
    plan.connect("node-computed", lambda _, tensor: seen.append(tensor.numpy().copy()))
    results = asyncio.run(model.compute_async(rows(4)))
    np.testing.assert_array_equal(seen, [results[1].numpy()])

    plan.connect("node-computed", lambda *_: cancellable.cancel())
    for call in (
        lambda: model.compute(rows(4), cancellable),
        lambda: model.compute(rows(5), cancellable),
        lambda: GGML.OnnxModel.load(dense, cancellable),
    ):
        with pytest.raises(GLib.Error) as caught:
            call()
        assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    np.testing.assert_array_equal(model.compute(rows(4))[0].numpy(), results[0].numpy())


def test_a_call_in_flight_outlives_a_release(dense):
    model = asyncio.run(GGML.OnnxModel.load_async(dense))
    results = []
    model.compute_async(rows(2), None, lambda _, done: results.extend(model.compute_finish(done)))
    model.release()
    while not results:
        GLib.MainContext.default().iteration(True)
    np.testing.assert_array_equal(results[2].numpy(), rows(2)["x"])

    for unusable in (model, GGML.OnnxModel()):
        assert unusable.get_input_names() == []
        with pytest.raises(GLib.Error, match="released, or never loaded"):
            unusable.compute(rows(2))


def test_minilm(hub_model):
    folder = hub_model("Xenova/all-MiniLM-L6-v2", files=["onnx/model.onnx"])

    def batch(count, length):
        ids = np.random.default_rng(2).integers(1000, 30000, (count, length))
        mask = np.ones_like(ids)
        mask[-1, length // 2 :] = 0
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}

    operations = agree(folder / "onnx/model.onnx", batch(1, 9), batch(3, 20))
    assert [operations.count(name) for name in ("attention", "gelu", "layer_norm")] == [6, 6, 13]


def test_the_manual_lists_the_operators():
    manual = (Path(__file__).parents[3] / "docs/onnx.md").read_text()
    listed = re.findall("`([\\w.]+)`", manual[manual.index("## Operators") :].split("\n|", 1)[1])
    assert listed == GGML.OnnxModel.list_operators()
