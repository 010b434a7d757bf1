"""Reading ONNX files: what is lacking, damage, and external data."""

import asyncio
import contextlib

import numpy as np
import pytest
from gi.repository import GGML, GLib
from onnx_tools import Net, agree, noise, onnx

INPUTS = {"x": noise(2, 6)}


def small_net():
    net = Net(x=[2, 6])
    y = net.op("Gemm", "x", net.weight(4, 6), net.weight(4), transB=1, alpha=0.5)
    y = net.op("Transpose", net.op("Reshape", y, net.ints([0, 2, -1])), perm=[2, 0, 1])
    return net, net.op("Softmax", y, axis=1)


def refusal(path, code):
    with pytest.raises(GLib.Error) as caught:
        GGML.OnnxModel.load(path)
    assert caught.value.matches(GGML.error_quark(), code), caught.value.message
    return caught.value.message


def test_one_error_lists_all_that_is_lacking(tmp_path):
    net = Net(x=[2], wide=(np.float64, [2]))
    net.op("NonZero", net.op("NonZero", "x"))
    net.op("Relu", "x", domain="org.example", blob=b"\xff\0")
    net.op("Relu", "x", slope=2)
    y = net.op("Gelu", "x", approximate="roughly")
    assert refusal(net.save(tmp_path / "m.onnx", y), GGML.Error.UNSUPPORTED).endswith(
        ": Gelu with approximate=roughly, NonZero, Relu with slope, org.example.Relu, type DOUBLE"
    )


@pytest.mark.parametrize(
    ("operator", "inputs", "attributes", "message"),
    [
        ("Relu", ["nothing"], {}, "“nothing” is used before"),
        ("Relu", ["Relu0"], {}, "“Relu0” is used before"),
        ("Add", ["x", ""], {}, "Add lacks input 1"),
        ("Cast", ["x"], {}, "Cast lacks attribute “to”"),
        ("Softmax", ["x"], {"axis": 1.0}, "wrong type"),
    ],
)
def test_senseless_nodes(tmp_path, operator, inputs, attributes, message):
    net = Net(x=[2])
    path = net.save(tmp_path / "m.onnx", net.op(operator, *inputs, **attributes))
    assert message in refusal(path, GGML.Error.MALFORMED)


@pytest.mark.parametrize("dims", [[5], [3], [-4], [2**62, 2**62], [2**40]])
@pytest.mark.parametrize("raw", [False, True])
def test_data_must_fit_its_shape(tmp_path, dims, raw):
    net = Net()
    data = {"raw_data": bytes(16)} if raw else {"float_data": [0] * 4}
    net.weights.append(onnx.TensorProto(name="w", data_type=1, dims=dims, **data))
    assert "tensor “w”" in refusal(net.save(tmp_path / "m.onnx", "w"), GGML.Error.MALFORMED)


def test_every_truncation_is_refused(tmp_path):
    net, y = small_net()
    whole = net.save(tmp_path / "whole.onnx", y).read_bytes()
    for length in range(1, len(whole)):
        (tmp_path / "cut.onnx").write_bytes(whole[:length])
        assert "truncated" in refusal(tmp_path / "cut.onnx", GGML.Error.MALFORMED)


def test_a_changed_byte_gives_a_result_or_an_error(tmp_path):
    net, y = small_net()
    whole = net.save(tmp_path / "whole.onnx", y).read_bytes()
    random = np.random.default_rng(3)
    n_run = 0
    for place in range(len(whole)):
        changed = bytearray(whole)
        changed[place] ^= 1 << random.integers(8)
        path = tmp_path / f"{place}.onnx"
        path.write_bytes(changed)
        with contextlib.suppress(GLib.Error), GGML.OnnxModel.load(path) as model:
            n_run += len(model.compute(INPUTS))
    assert 0 < n_run < len(whole)


def save_external(folder):
    folder.mkdir(parents=True)
    net, y = small_net()
    options = {"save_as_external_data": True, "location": "data", "size_threshold": 60}
    return net.save(folder / "model.onnx", y, **options)


def test_external_data(tmp_path):
    path = save_external(tmp_path / "model")
    agree(path, INPUTS)
    data = path.with_name("data")
    data.write_bytes(data.read_bytes()[:-1])
    assert "truncated" in refusal(path, GGML.Error.MALFORMED)
    data.unlink()
    with pytest.raises(GLib.Error, match="model/data"):
        GGML.OnnxModel.load(path)


def test_an_unmapped_model_outlives_its_files(tmp_path):
    path = save_external(tmp_path / "model")
    expected = GGML.OnnxModel.load(path).compute(INPUTS)[0].numpy().copy()
    loader, fractions = GGML.ModelLoader(path, unmapped=True, n_threads=1, backends=["cpu"]), []
    loader.connect("progress", lambda _, fraction: fractions.append(fraction))
    model = asyncio.run(loader.load_onnx_model_async())
    for file in path.parent.iterdir():
        file.write_bytes(b"")
    np.testing.assert_allclose(model.compute(INPUTS)[0].numpy(), expected, 1e-6)
    assert (model.props.n_threads, model.props.backends, fractions) == (1, ["cpu"], [1])

    with pytest.raises(GLib.Error, match="takes no context length, weight type"):
        GGML.ModelLoader(path, weight_type=GGML.DataType.Q8_0).load_onnx_model()


@pytest.mark.parametrize("location", ["../other", "{}/other", "link"])
def test_external_data_stays_in_the_folder(tmp_path, location):
    path = save_external(tmp_path / "model")
    path.with_name("data").rename(tmp_path / "other")
    path.with_name("link").symlink_to("../other")
    model = onnx.load(path, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location.format(tmp_path)
    path.write_bytes(model.SerializeToString())
    assert "outside the model’s folder" in refusal(path, GGML.Error.MALFORMED)


@pytest.mark.parametrize("is_shared", [False, True])
def test_external_data_in_a_hub_cache(tmp_path, is_shared):
    path = save_external(tmp_path / "models--a--b/snapshots/1/onnx")
    (expected,) = GGML.OnnxModel.load(path).compute(INPUTS)
    (tmp_path / "models--a--b/blobs").mkdir()
    for file in (path, path.with_name("data")):
        file.rename(tmp_path / "models--a--b/blobs" / file.name)
        file.symlink_to(f"../../../blobs/{file.name}")
    if is_shared:
        (tmp_path / "blobs/ab").mkdir(parents=True)
        (tmp_path / "models--a--b/blobs/data").rename(tmp_path / "blobs/ab/abcd")
        (tmp_path / "models--a--b/blobs/data").symlink_to("../../blobs/ab/abcd")
    (result,) = GGML.OnnxModel.load(path.parents[1]).compute(INPUTS)
    np.testing.assert_array_equal(result.numpy(), expected.numpy())
