"""NumPy in and out, and who may write to what."""

import asyncio
import gc
import sys
import weakref

import numpy as np
import pytest
from common_tools import plan_of
from gi.repository import GGML, GLib

F32, I32 = GGML.DataType.F32, GGML.DataType.I32
DTYPES = ["float32", "float16", "bool", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]


@pytest.fixture
def doubling():
    return plan_of(GGML.Tensor.new_input("x", F32, [4]) * 2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (2, 3), (1,) * 8])
def test_round_trip(dtype, shape):
    array = np.random.default_rng(0).integers(0, 100, shape).astype(dtype)
    tensor = GGML.Tensor.from_numpy(array)
    assert tensor.shape == shape
    np.testing.assert_array_equal(tensor.numpy(), array, strict=True)


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize(
    "disguise",
    [
        lambda a: a.astype("float64"),
        lambda a: a.astype(">f4"),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: np.frombuffer(b"\0" + a.tobytes(), "float32", offset=1).reshape(a.shape),
        lambda a: a.tolist(),
    ],
    ids=["float64", "big-endian", "fortran", "strided", "unaligned", "list"],
)
def test_any_layout_becomes_f32(disguise, copy):
    array = np.arange(48, dtype="float32").reshape(3, 16)
    tensor = GGML.Tensor.from_numpy(disguise(array), copy=copy)
    np.testing.assert_array_equal(np.asarray(tensor + 1), array + 1, strict=True)


def test_bfloat16_goes_in_as_it_is_and_comes_out_as_float32():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    tensor = GGML.Tensor.from_numpy(np.array([1.5, -3e30], ml_dtypes.bfloat16))
    assert tensor.get_data_type() == GGML.DataType.BF16
    expected = np.array([1.5, -3e30], ml_dtypes.bfloat16).astype("float32")
    np.testing.assert_array_equal(tensor.numpy(), expected, strict=True)


def test_numpy_dequantizes():
    block = np.float16(0.5).tobytes() + np.arange(-16, 16, dtype="int8").tobytes()
    tensor = GGML.Tensor.new_from_bytes(GGML.DataType.Q8_0, [32], block)
    assert tensor.tolist() == [i / 2 for i in range(-16, 16)]


@pytest.mark.parametrize("array", [np.array([1j]), np.array(["a"]), np.array([None])])
def test_other_dtypes_are_refused(array):
    with pytest.raises(TypeError, match="No tensor type"):
        GGML.Tensor.from_numpy(array)


def test_rank_nine_is_an_error():
    with pytest.raises(GLib.Error, match="at most 8"):
        GGML.Tensor.from_numpy(np.zeros((1,) * 9))


def test_a_constant_is_a_copy_that_nobody_can_write_to():
    array = np.ones(4, "float32")
    constant = GGML.Tensor.from_numpy(array)
    array[:] = 0
    view = constant.numpy()
    assert view.tolist() == [1] * 4
    assert not view.flags.writeable
    with pytest.raises(ValueError):
        view.flags.writeable = True


def test_a_borrowed_array_lives_as_long_as_its_tensor():
    array = np.ones(4, "float32")
    alive = weakref.ref(array)
    tensor = GGML.Tensor.from_numpy(array, copy=False)
    assert np.shares_memory(tensor.numpy(), array)
    del array
    assert alive() is not None
    del tensor
    assert alive() is None


@pytest.mark.parametrize("awaited", [False, True])
def test_an_input_is_borrowed_only_for_the_run(doubling, awaited):
    array = np.ones(4, "float32")
    alive = weakref.ref(array)
    if awaited:
        asyncio.run(doubling.compute_async({"x": array}))
    else:
        doubling.compute({"x": array})
    del array
    assert alive() is None


def test_runs_leave_no_python_objects_behind(doubling):
    def blocks_after(n_runs):
        for _ in range(n_runs):
            doubling.compute({"x": np.ones(4)})[0].numpy()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(100)
    assert blocks_after(2000) - before < 200


def test_a_result_is_shared_with_numpy_and_outlives_everything(doubling):
    (result,) = doubling.compute({"x": np.ones(4)})
    view = result.numpy()
    assert view.flags.writeable
    assert np.shares_memory(view, np.asarray(result))
    assert not np.shares_memory(view, np.array(result))

    result.release()
    doubling.compute({"x": np.zeros(4)})
    doubling.release()
    del result
    gc.collect()
    assert view.tolist() == [2] * 4


def test_a_result_that_became_an_operand_no_longer_follows_its_view(doubling):
    (result,) = doubling.compute({"x": np.ones(4)})
    view = result.numpy()
    total = result + 1
    view[:] = 100
    assert total.tolist() == [3] * 4


def test_a_result_serves_as_an_input(doubling):
    (result,) = doubling.compute({"x": [1, 2, 3, 4]})
    assert doubling.compute({"x": result})[0].tolist() == [4, 8, 12, 16]


def test_an_output_never_aliases_an_input():
    array = np.ones(4, "float32")
    (result,) = plan_of(GGML.Tensor.new_input("x", F32, [4])).compute({"x": array})
    assert not np.shares_memory(result.numpy(), array)


def test_numbers_and_lists_take_the_inputs_type():
    plan = plan_of(GGML.Tensor.new_input("i", I32, []) + 1)
    assert plan.compute({"i": 41})[0].item() == 42
    for misfit in (0.5, 2**31, 2**70, float("nan"), np.int64(1)):
        with pytest.raises(GLib.Error) as caught:
            plan.compute({"i": misfit})
        assert caught.value.code == GGML.Error.TYPE


def test_new_from_bytes_takes_buffers_and_checks_their_length():
    array = np.array([1.5, 2], "float32")
    for data in (array, array.tobytes(), GLib.Bytes.new(array.tobytes())):
        assert GGML.Tensor.new_from_bytes(F32, [2], data).tolist() == [1.5, 2]
    with pytest.raises(GLib.Error, match="8"):
        GGML.Tensor.new_from_bytes(F32, [2], GLib.Bytes.new([1, 2]))


def test_results_are_freed_without_a_collection():
    plan = plan_of(GGML.Tensor.new_input("x", F32, [1 << 18]) + 1)
    array = np.zeros(1 << 18, "float32")
    plan.compute({"x": array})
    before = GGML.get_allocated_bytes()
    for _ in range(20):
        plan.compute({"x": array})[0].numpy()
    assert GGML.get_allocated_bytes() <= before + array.nbytes


def test_conversions():
    tensor = GGML.Tensor.from_numpy([[2.5]]).named("answer")
    assert (float(tensor), int(tensor), bool(tensor < 0), len(tensor)) == (2.5, 2, False, 1)
    assert np.asarray(tensor, "int32").tolist() == [[2]]
    assert np.exp(tensor) == pytest.approx(np.exp(2.5))
    assert all(part in repr(tensor) for part in ("GGML.Tensor", "answer", "F32", "[1, 1]"))


def test_with_releases(doubling):
    with doubling as plan, plan.compute({"x": np.ones(4)})[0] as result:
        assert result.tolist() == [2] * 4
    for use in (result.numpy, lambda: plan.compute({"x": np.ones(4)})):
        with pytest.raises(GLib.Error) as caught:
            use()
        assert caught.value.code == GGML.Error.INVALID_OBJECT
