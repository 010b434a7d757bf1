"""Errors lead back to the user's code, and name nothing of ours."""

import asyncio
import inspect
import re
import traceback

import pytest
from gi.repository import GGML, GLib, GObject

X = GGML.Tensor([1.0, 2.0])


def explode(message="bang"):
    raise KeyError(message)


class Computing(GGML.Operator):
    def do_compute(self, inputs, cancellable):
        explode(self.get_name())


class Inferring(GGML.Operator):
    def do_infer(self, operands):
        explode()


class Choosing(GGML.Sampler):
    def do_choose(self, logits, tokens, cancellable):
        explode()


class Adjusting(GGML.Sampler):
    def do_adjust(self, logits, tokens, cancellable):
        explode()


def failing(name="bang"):
    return Computing(name=name).apply([X])


def with_callback(plan):
    results = []
    plan.compute_async({}, None, lambda _, result: results.append(result))
    while not results:
        GLib.MainContext.default().iteration(True)
    plan.compute_finish(results[0])


def check_cause(error, message="bang"):
    assert error.matches(GGML.error_quark(), GGML.Error.OPERATOR)
    assert f"KeyError: '{message[:50]}" in error.message
    assert error.__cause__.args == (message,)
    assert traceback.extract_tb(error.__cause__.__traceback__)[-1].name == "explode"


CALLS = {
    "infer": lambda: Inferring().apply([X]),
    "compute": lambda: GGML.ComputePlan(failing()).compute(),
    "callback": lambda: with_callback(GGML.ComputePlan(failing())),
    "await": lambda: asyncio.run(failing().evaluate_async()),
    "numpy": lambda: failing().numpy(),
    "doubles": lambda: failing().to_doubles(),
    "function": lambda: GGML.Function(failing)(),
    "choose": lambda: Choosing().sample(X),
    "adjust": lambda: GGML.SamplerChain.new([Adjusting(), GGML.StandardSampler()]).sample(X),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_exception_is_the_cause(call, capfd):
    with pytest.raises(GLib.Error) as caught:
        call()
    check_cause(caught.value)
    assert capfd.readouterr().err == ""


def test_each_of_several_calls_has_its_own_cause(run_loop):
    names = ["a", "b", "c"]

    async def main():
        calls = (failing(name).evaluate_async() for name in names)
        return await asyncio.gather(*calls, return_exceptions=True)

    for name, error in zip(names, run_loop(main()), strict=True):
        check_cause(error, name)


def test_a_message_that_c_cannot_hold_whole():
    class Wordy(GGML.Operator):
        def do_compute(self, inputs, cancellable):
            raise ValueError("\0\udc80" + "é" * 2000)

    with pytest.raises(GLib.Error) as caught:
        Wordy().apply([X]).numpy()
    assert isinstance(caught.value.__cause__, ValueError)


MEMBERS = (getattr(GGML, name) for name in dir(GGML) if name[0].isupper())
CLASSES = [m for m in MEMBERS if isinstance(m, type) and issubclass(m, GObject.Object)]


@pytest.mark.parametrize("cls", CLASSES)
def test_no_message_about_arguments_names_an_internal(cls):
    for name, member in vars(cls).items():
        function = getattr(member, "__func__", getattr(member, "__wrapped__", member))
        if not inspect.isfunction(function) or re.fullmatch("__(?!init__).*", name):
            continue
        assert function.__qualname__.endswith(f".{name}")
        first = [] if isinstance(member, staticmethod) else [cls()]
        with pytest.raises((TypeError, ValueError, GLib.Error)) as caught:
            result = function(*first, no_such_keyword=1)
            asyncio.run(result)
        assert not re.search(r"\b_[A-Za-z]\w*[.(]|<locals>", str(caught.value)), name
        if called := re.match(r"([\w.]+)\(\) ", str(caught.value)):
            assert called[1].endswith(f".{name}")


@pytest.mark.parametrize("cls", CLASSES)
def test_each_async_has_its_finish(cls):
    in_c = {method.get_name() for method in cls.__info__.get_methods()}
    for names in (in_c, set(dir(cls))):
        stems = {name.removesuffix("_async") for name in names if name.endswith("_async")}
        assert {f"{stem}_finish" for stem in stems} - names == set()
