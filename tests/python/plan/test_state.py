"""State has versions: a write gives the next one, after all readers of the last."""

import asyncio

import numpy as np
import pytest
from common_tools import plan_of
from gi.repository import GGML, GLib

F32, I32 = GGML.DataType.F32, GGML.DataType.I32
Tensor = GGML.Tensor


@pytest.fixture
def state():
    return Tensor.new_state(F32, [4])


def test_state_starts_at_zero_and_is_never_folded(state):
    plan = plan_of(state.write(state + 1) * 10)
    assert [plan.compute()[0].tolist() for _ in range(3)] == [[10] * 4, [20] * 4, [30] * 4]


def test_equal_states_are_never_merged(state):
    twin = Tensor.new_state(F32, [4])
    plan_of(twin.write(twin + 5)).compute()
    results = plan_of(state + 1, twin + 1).compute()
    assert [result.tolist() for result in results] == [[1] * 4, [6] * 4]


@pytest.mark.parametrize("n_threads", [1, 2, 7])
def test_readers_see_their_version_whenever_they_were_made(n_threads):
    state = Tensor.new_state(F32, [1 << 16])
    x = Tensor.new_input("x", F32, [1 << 16])
    first = state.write(x)
    second = first.write(x * 2)
    plan = plan_of(second + 0, first + 0, state[::-1] + 0, state, n_threads=n_threads)
    for value in range(1, 6):
        results = plan.compute({"x": np.full(1 << 16, value, "float32")})
        before = 2 * (value - 1)
        assert [np.unique(r).item() for r in results] == [2 * value, value, before, before]


def test_a_write_may_read_the_region_that_it_overwrites(state):
    plan_of(state.write([1, 2, 3, 4])).compute()
    plan_of(state.write(state[:3], 1)).compute()
    assert state.tolist() == [1, 1, 2, 3]


def test_a_write_that_no_output_needs_does_not_run(state):
    unused = state.write([1, 2, 3, 4])
    plan_of(state + 1).compute()
    assert state.tolist() == [0] * 4
    plan_of(unused).compute()
    assert state.tolist() == [1, 2, 3, 4]


def test_two_writes_to_one_version_are_an_error(state):
    with pytest.raises(GLib.Error) as caught:
        plan_of(state.write([1], 0), state.write([2], 1)).compute()
    assert caught.value.code == GGML.Error.STATE
    assert state.tolist() == [0] * 4


def test_reads_and_results_are_copies(state):
    plan = plan_of(state.write(state + 1))
    (result,) = plan.compute()
    read = state.numpy()
    plan.compute()
    assert (result.tolist(), read.tolist()) == ([1] * 4, [1] * 4)
    result.numpy()[:] = 9
    assert state.tolist() == [2] * 4


def test_a_position_out_of_range_leaves_the_rest_alone(state):
    plan = plan_of(state.write([7, 8], Tensor.new_input("at", I32, [])))
    plan.compute({"at": 0})
    with pytest.raises(GLib.Error) as caught:
        plan.compute({"at": 3})
    assert caught.value.code == GGML.Error.OUT_OF_RANGE
    assert state.tolist()[:3] == [7, 8, 0]


def test_runs_that_share_state_are_served_in_order_across_plans(state):
    add, double = plan_of(state.write(state + 1)), plan_of(state.write(state * 2))

    async def main():
        await asyncio.gather(*(plan.compute_async() for plan in [add, double] * 10))

    asyncio.run(main())
    assert state.tolist() == [2**11 - 2] * 4
