"""DLPack in both directions, with NumPy and PyTorch on the other side."""

import gc
import weakref

import numpy as np
import pytest
from gi.repository import GGML, GLib

from_dlpack = GGML.Tensor.from_dlpack
F32, BF16 = GGML.DataType.F32, GGML.DataType.BF16
DTYPES = ["float32", "float16", "bool", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="needs NumPy's full DLPack 1"
)


def result_of(values):
    x = GGML.Tensor.new_input("x", F32, list(np.shape(values)))
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([x * 1])).compute({"x": values})[0]


class FirstProtocol:
    def __init__(self, source):
        self.__dlpack_device__ = source.__dlpack_device__
        self._source = source

    def __dlpack__(self, stream=None):
        return self._source.__dlpack__()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3), (1,) * 8])
@pytest.mark.parametrize("wrap", [lambda source: source, FirstProtocol])
def test_round_trip(dtype, shape, wrap):
    array = np.asarray(np.random.default_rng(0).integers(0, 100, shape).astype(dtype))
    np.testing.assert_array_equal(from_dlpack(wrap(array)).numpy(), array, strict=True)
    exported = np.from_dlpack(wrap(GGML.Tensor.from_numpy(array)))
    np.testing.assert_array_equal(exported, array, strict=True)


def test_the_capsule_has_the_version_that_was_asked_for():
    tensor = result_of([1.0])
    assert tensor.__dlpack_device__() == np.zeros(1).__dlpack_device__()
    assert '"dltensor"' in repr(tensor.__dlpack__())
    assert '"dltensor_versioned"' in repr(tensor.__dlpack__(max_version=(1, 0)))


def test_a_result_is_shared_and_outlives_its_tensor():
    result = result_of([1.0, 2.0])
    array = np.from_dlpack(result, copy=False)
    assert np.shares_memory(array, result.numpy())
    assert not np.shares_memory(array, np.from_dlpack(result, copy=True))
    result.release()
    array += 1
    assert array.tolist() == [2, 3]
    with pytest.raises(GLib.Error, match="released"):
        np.from_dlpack(result)


def test_writing_to_an_exported_result_leaves_a_graph_on_it_alone():
    result = result_of([1.0, 2.0])
    array = np.from_dlpack(result)
    doubled = result * 2
    array[:] = 0
    assert doubled.tolist() == [2, 4]


@pytest.mark.parametrize(
    "make",
    [
        lambda: GGML.Tensor.from_numpy(np.zeros(32)),
        lambda: GGML.Tensor.from_numpy(np.zeros(32)).cast(GGML.DataType.Q8_0).evaluate(),
        lambda: GGML.Tensor.from_numpy(np.ones(32)) - 1,
        lambda: GGML.Tensor.new_state(F32, [32]),
    ],
    ids=["constant", "quantized", "expression", "state"],
)
def test_all_but_a_result_is_copied(make):
    tensor = make()
    np.from_dlpack(tensor)[:] = 7
    assert tensor.tolist() == [0] * 32
    with pytest.raises(BufferError, match="Only a result"):
        np.from_dlpack(tensor, copy=False)


def test_an_import_copies_unless_told_otherwise():
    array = np.arange(6, dtype="float32")
    array.flags.writeable = False
    assert not np.shares_memory(from_dlpack(array).numpy(), array)
    shared = from_dlpack(array, copy=False).numpy()
    assert np.shares_memory(shared, array)
    assert not shared.flags.writeable
    assert from_dlpack(array[::-2], copy=False).tolist() == [5, 3, 1]
    assert from_dlpack(array.astype("float64")).data_type == F32


def test_a_borrowed_array_lives_as_long_as_its_tensor():
    array = np.ones(4, "float32")
    reference, tensor = weakref.ref(array), from_dlpack(array, copy=False)
    del array
    assert reference() is not None
    tensor.release()
    gc.collect()
    assert reference() is None


def test_what_cannot_be_exchanged_is_refused():
    with pytest.raises(TypeError, match="__dlpack__, not list"):
        from_dlpack([1])
    with pytest.raises(TypeError, match="complex64"):
        from_dlpack(np.zeros(1, "complex64"))
    with pytest.raises(BufferError, match="CPU only"):
        result_of([1.0]).__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="no streams"):
        result_of([1.0]).__dlpack__(stream=1)
    with pytest.raises(GLib.Error):
        np.from_dlpack(GGML.Tensor.new_input("x", F32, [1]))


def test_torch_shares_results_and_never_constants():
    torch = pytest.importorskip("torch")
    result, constant = result_of([1.0, 2.0]), GGML.Tensor.from_numpy([1.0, 2.0])
    for tensor in (result, constant):
        torch.from_dlpack(tensor).add_(1)
    assert (result.tolist(), constant.tolist()) == ([2, 3], [1, 2])

    source = torch.arange(6.0)
    assert from_dlpack(source, copy=False).numpy().ctypes.data == source.data_ptr()


def test_bfloat16_keeps_its_type_with_torch():
    torch = pytest.importorskip("torch")
    source = torch.linspace(-3, 3, 12).reshape(3, 4).bfloat16()
    for view in (source, source.T, source[1, 2]):
        tensor = from_dlpack(view)
        assert (tensor.data_type, tensor.tolist()) == (BF16, view.tolist())
        torch.testing.assert_close(torch.from_dlpack(tensor), view, rtol=0, atol=0)
    rounded = GGML.Tensor.from_numpy([1 / 3]).cast(BF16)
    torch.testing.assert_close(torch.from_dlpack(rounded), torch.tensor([1 / 3]).bfloat16())
