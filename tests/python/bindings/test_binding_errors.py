"""Every mistake that Python can make ends in a GLib.Error that names it."""

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib, GObject

F32, I32 = GGML.DataType.F32, GGML.DataType.I32
Error, Tensor = GGML.Error, GGML.Tensor

X = Tensor.new_input("x", F32, [2, 3])
ONES = np.ones((2, 3), "float32")


def compute(output, inputs):
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([output])).compute(inputs)


MISTAKES = {
    "shape": (lambda: X @ X, Error.SHAPE, "[2, 3]"),
    "broadcast": (lambda: X + np.ones(4), Error.SHAPE, "[4]"),
    "type": (lambda: X + X.cast(I32), Error.TYPE, "I32"),
    "axis": (lambda: X.softmax(2), Error.INVALID_ARGUMENT, "axis"),
    "reshape": (lambda: X.reshape(4, 2), Error.SHAPE, "reshape"),
    "index": (lambda: compute(X[[5]], {"x": ONES}), Error.OUT_OF_RANGE, "5"),
    "missing input": (lambda: compute(X + 1, {}), Error.INPUT, "x"),
    "unknown input": (lambda: compute(X + 1, {"x": ONES, "extra": ONES}), Error.INPUT, "extra"),
    "input's shape": (lambda: compute(X + 1, {"x": ONES.T}), Error.SHAPE, "[3, 2]"),
    "input's type": (lambda: compute(X + 1, {"x": ONES.astype("int8")}), Error.TYPE, "I8"),
    "None as input": (lambda: compute(X + 1, {"x": None}), Error.INVALID_ARGUMENT, "x"),
    "None as output": (lambda: GGML.ComputeGraph.new([X, None]), Error.INVALID_ARGUMENT, "NULL"),
    "None as element": (lambda: Tensor.concat([X, None]), Error.INVALID_ARGUMENT, "NULL"),
    "overflow": (lambda: Tensor.new_input("x", F32, [2**40, 2**40]), Error.LIMIT, "1099511627776"),
    "allocation": (lambda: Tensor.new_state(F32, [2**48]), Error.NO_MEMORY, "memory"),
    "no data": (lambda: (X + 1).numpy(), Error.INPUT, "x"),
    "bare tensor": (lambda: Tensor().relu(), Error.INVALID_OBJECT, "constructor"),
    "bare values": (lambda: Tensor().numpy(), Error.INVALID_OBJECT, "constructor"),
    "bare plan": (lambda: GGML.ComputePlan().compute({"x": 1}), Error.INVALID_OBJECT, "graph"),
}


@pytest.mark.parametrize(("mistake", "code", "cause"), MISTAKES.values(), ids=MISTAKES)
def test_mistake(mistake, code, cause):
    with pytest.raises(GLib.Error) as caught:
        mistake()
    assert caught.value.matches(GGML.error_quark(), code), caught.value
    assert cause.lower() in caught.value.message.lower()


def public_classes():
    members = (getattr(GGML, name) for name in dir(GGML) if name[0].isupper())
    classes = (m for m in members if isinstance(m, type) and issubclass(m, GObject.Object))
    return [cls for cls in classes if not cls.__gtype__.is_abstract()]


@pytest.mark.parametrize("cls", public_classes())
def test_a_bare_object_has_readable_properties(cls):
    bare = cls()
    for spec in cls.list_properties():
        if spec.flags & GObject.ParamFlags.READABLE:
            bare.get_property(spec.name)
    assert cls.__name__ in repr(bare)


@pytest.mark.parametrize("cls", public_classes())
def test_no_method_shadows_one_of_gobjects(cls):
    own = {method.get_name() for method in cls.__info__.get_methods()}
    assert not own & {*dir(GObject.Object), "then", "set"}


def test_an_empty_list_is_rank_zero():
    assert Tensor.new_input("x", F32, []).shape == ()


def test_returned_objects_outlive_their_owner():
    outputs = GGML.ComputeGraph.new([X.relu().named("y")]).get_outputs()
    assert [output.get_name() for output in outputs] == ["y"]


@pytest.mark.parametrize("name", ["WeightFile", "Tokenizer"])
@pytest.mark.parametrize(
    "spell", [str, bytes, lambda p: p, lambda p: Gio.File.new_for_path(str(p))]
)
def test_a_missing_path_keeps_its_io_error(name, spell, tmp_path):
    with pytest.raises(GLib.Error, match="absent") as caught:
        getattr(GGML, name).load(spell(tmp_path / "absent"))
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.NOT_FOUND)


class Failing(GGML.Operator):
    def do_infer(self, operands):
        return operands[0]

    def do_compute(self, inputs, cancellable):
        raise KeyError("the cause")


def test_an_exception_in_an_operator_fails_the_run_with_its_text():
    with pytest.raises(GLib.Error, match="KeyError: 'the cause'") as caught:
        compute(Failing().apply([X]), {"x": ONES})
    assert caught.value.code == Error.OPERATOR
