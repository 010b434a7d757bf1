"""A run computes the chosen branch, and nothing that only another one needs."""

import numpy as np
import pytest
from common_tools import fails, plan_of
from gi.repository import GGML, GLib

F32, I32 = GGML.DataType.F32, GGML.DataType.I32
Tensor = GGML.Tensor

X, OTHER = (Tensor.new_input(name, F32, [4]) for name in ("x", "other"))
OUTER, INNER = (Tensor.new_input(name, I32, []) for name in ("outer", "inner"))
VALUES = np.array([-1, 0, 2, 3], "float32")


def observed(plan, inputs):
    names = []
    plan.observe("n.*")
    handler = plan.connect("node-computed", lambda _, node: names.append(node.get_name()))
    plan.compute(inputs)
    plan.disconnect(handler)
    return names


@pytest.mark.parametrize("index", range(4))
def test_any_kind_of_branch_as_last_node_or_not(run, index):
    chosen = Tensor.select(OUTER, [X, X[::-1], Tensor.from_numpy(VALUES + 5), X * X])
    expected = [VALUES, VALUES[::-1], VALUES + 5, VALUES**2][index]
    results = run([chosen, chosen + 1], {"outer": index, "x": VALUES})
    np.testing.assert_array_equal(results, [expected, expected + 1])


def test_only_the_chosen_branch_and_what_else_is_live_are_computed():
    shared, wanted = (X + 1).named("n.shared"), (X + 2).named("n.wanted")
    branches = [(shared * 2).named("n.a"), (shared * wanted).named("n.b"), (-X).named("n.c")]
    plan = plan_of(Tensor.select(OUTER, branches), wanted)
    assert [observed(plan, {"outer": index, "x": VALUES}) for index in (0, 1, 2, 0)] == [
        ["n.shared", "n.wanted", "n.a"],
        ["n.shared", "n.wanted", "n.b"],
        ["n.wanted", "n.c"],
        ["n.shared", "n.wanted", "n.a"],
    ]


def test_nested_selects_need_only_the_inputs_on_their_path():
    plan = plan_of(Tensor.select(OUTER, [X + 1, Tensor.select(INNER, [X * 2, OTHER * 3])]))
    for inputs, expected in [
        ({"outer": 0, "x": VALUES}, VALUES + 1),
        ({"outer": 1, "inner": 0, "x": VALUES}, VALUES * 2),
        ({"outer": 1, "inner": 1, "other": VALUES}, VALUES * 3),
        ({"outer": 0, "inner": 99, "x": VALUES}, VALUES + 1),
    ]:
        np.testing.assert_array_equal(plan.compute(inputs)[0], expected)
    with pytest.raises(GLib.Error, match="other") as caught:
        plan.compute({"outer": 1, "inner": 1, "x": VALUES})
    assert caught.value.code == GGML.Error.INPUT


def test_a_fault_in_an_unchosen_branch_is_never_met():
    plan = plan_of(Tensor.select(OUTER, [X + 1, X[[0, 1, 2, 99]]]))
    np.testing.assert_array_equal(plan.compute({"outer": 0, "x": VALUES})[0], VALUES + 1)


@pytest.mark.parametrize("index", [-1, 2, 2**31 - 1])
def test_an_index_out_of_range_fails_that_run_only(index):
    plan = plan_of(Tensor.select(OUTER, [X + 1, X + 2]))
    with pytest.raises(GLib.Error, match=str(index)) as caught:
        plan.compute({"outer": index, "x": VALUES})
    assert caught.value.code == GGML.Error.OUT_OF_RANGE
    np.testing.assert_array_equal(plan.compute({"outer": 1, "x": VALUES})[0], VALUES + 2)


@pytest.mark.parametrize(
    ("index", "branches"),
    [(OUTER, []), (OUTER, [X, X[:2]]), (OUTER, [X, X.cast(I32)]), (X, [X, X]), (OUTER, [X, None])],
)
def test_a_misfit_is_refused_at_the_call(index, branches):
    with pytest.raises(GLib.Error):
        Tensor.select(index, branches)


def test_switching_allocates_nothing():
    wide = X.broadcast_to([4096, 4]).exp().softmax(0).sum(0)
    plan = plan_of(Tensor.select(OUTER, [X + 1, wide]))
    plan.compute({"outer": 0, "x": VALUES})
    before = plan.props.arena_size, GGML.get_allocated_bytes()
    assert plan.props.arena_size >= 4096 * 4 * 4
    plan.compute({"outer": 1, "x": VALUES})
    assert plan.props.arena_size == before[0]
    assert GGML.get_allocated_bytes() <= before[1]


def test_exclusive_branches_may_write_one_version_and_only_the_chosen_does():
    state = Tensor.new_state(F32, [4])
    plan = plan_of(Tensor.select(OUTER, [X, state.write(X[:1], 0), state.write(X[2:], 2)]))
    for index, expected in [(0, [0, 0, 0, 0]), (2, [0, 0, 2, 3]), (1, [-1, 0, 2, 3])]:
        plan.compute({"outer": index, "x": VALUES})
        assert state.tolist() == expected


def test_writes_in_branches_of_unrelated_selects_are_not_exclusive():
    state = Tensor.new_state(F32, [4])
    outputs = [Tensor.select(index, [X, state.write(X)]) for index in (OUTER, INNER)]
    with pytest.raises(GLib.Error) as caught:
        plan_of(*outputs).compute({"outer": 1, "inner": 1, "x": VALUES})
    assert caught.value.code == GGML.Error.STATE


def test_random_trees_of_selects(run):
    rng = np.random.default_rng(0)
    for _ in range(30):
        choices = {"outer": int(rng.integers(2)), "inner": int(rng.integers(2))}
        nodes = [(X, VALUES)]
        for step in range(20):
            (a, a_value), (b, b_value) = (nodes[i] for i in rng.integers(len(nodes), size=2))
            if rng.random() < 0.4:
                index = [OUTER, INNER][rng.integers(2)]
                value = [a_value, b_value][choices[index.get_name()]]
                nodes.append((Tensor.select(index, [a, b]), value))
            else:
                nodes.append((a - b[::-1] + step, a_value - b_value[::-1] + step))
        tensors, expected = zip(*nodes[-3:], strict=True)
        results = run([*tensors, OUTER + INNER], {**choices, "x": VALUES})
        np.testing.assert_array_equal(results[:3], expected)


def test_a_write_in_each_of_a_thousand_branches():
    state = Tensor.new_state(F32, [4])
    writes = [state.write(state + i) for i in range(1000)]
    plan = plan_of(Tensor.select(OUTER, writes), Tensor.select(OUTER, [-w for w in writes]))
    for index, total in ((999, 999), (7, 1006)):
        results = plan.compute({"outer": index})
        assert [r.tolist() for r in results] == [[total] * 4, [-total] * 4]
    assert state.tolist() == [1006] * 4


def test_an_index_of_64_bits_is_not_cut():
    plan = plan_of(Tensor.select(Tensor.new_input("i", GGML.DataType.I64, []), [X * 2, X * 3]))
    (result,) = plan.compute({"i": np.int64(1), "x": VALUES})
    np.testing.assert_array_equal(result.numpy(), VALUES * 3)
    with fails(GGML.Error.OUT_OF_RANGE):
        plan.compute({"i": np.int64(2**32 + 1), "x": VALUES})
