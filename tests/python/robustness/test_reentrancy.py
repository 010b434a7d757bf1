"""Does the worst from inside each handler and virtual function, and from Unix signal handlers."""

import asyncio
import contextlib
import gc
import signal
import sys
import threading
import types

import numpy as np
import pytest
from gi.repository import GGML, Gio, GLib
from tiny_models import Script, write_bert, write_llama

X = np.arange(4, dtype="f4")


class Hooked(GGML.Operator):
    def do_compute(self, inputs, cancellable):
        self.hook()
        return inputs[0]


class HookedScript(Script):
    def do_choose(self, logits, tokens, cancellable):
        self.hook()
        return True, ord("a")


def make_plan(operator=None):
    x = GGML.Tensor.new_input("x", GGML.DataType.F32, [4])
    y = ((operator.apply([x]) if operator else x) * 2).named("y")
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]))


def site(owner, method, arguments, is_right, **keywords):
    """A call that reaches the hook. `owner` has no other reference."""
    return types.SimpleNamespace(**locals(), stop=Gio.Cancellable(), later=None)


def plan_site(plan):
    return site(plan, "compute", [{"x": X}], lambda out: out[0].tolist() == [0, 2, 4, 6])


def connected(owner, name, hook):
    owner.connect(name, lambda *_: hook())
    return owner


def in_node_computed(hook, files):
    plan = make_plan()
    plan.observe("y")
    return plan_site(connected(plan, "node-computed", hook))


def in_plan_progress(hook, files):
    return plan_site(connected(make_plan(), "progress", hook))


def in_operator(hook, files):
    operator = Hooked()
    operator.hook = hook
    return plan_site(make_plan(operator))


def session_site(hook, files, signal_name=None):
    session, sampler = GGML.Session(GGML.LanguageModel.load(files / "llama")), HookedScript("")
    sampler.hook = (lambda: None) if signal_name else hook
    if signal_name:
        connected(session, signal_name, hook)
    return site(session, "send", ["Hi"], lambda r: r.text == "aaa", sampler=sampler, max_tokens=3)


def in_sampler(hook, files):
    return session_site(hook, files)


def in_chunk(hook, files):
    return session_site(hook, files, "chunk")


def in_session_progress(hook, files):
    return session_site(hook, files, "progress")


def in_session_notify(hook, files):
    return session_site(hook, files, "notify")


def in_embedding_progress(hook, files):
    model = connected(GGML.EmbeddingModel.load(files / "bert"), "progress", hook)
    return site(model, "embed", [["a", "bc"]], lambda out: out.shape == (2, 16))


def in_loader_progress(hook, files):
    loader = connected(GGML.ModelLoader(files / "llama"), "progress", hook)
    return site(loader, "load_language_model", [], lambda m: m.get_architecture() == "llama")


def in_writer_progress(hook, files):
    writer, path = GGML.WeightWriter.new(GGML.WeightFormat.GGUF), files / "saved.gguf"
    writer.add_tensor("x", X)
    connected(writer, "progress", hook)
    return site(writer, "save", [path], lambda _: GGML.WeightFile.load(path)["x"].shape == (4,))


def run_blocking(site):
    return getattr(site.owner, site.method)(*site.arguments, cancellable=site.stop, **site.keywords)


def start(site):
    """Gives a function that waits for the outcome, and keeps no reference to the owner."""
    outcomes = []

    def finish(owner, result):
        try:
            outcomes.append(getattr(owner, site.method + "_finish")(result))
        except GLib.Error as error:
            outcomes.append(error)

    def wait():
        while not outcomes:
            GLib.MainContext.ref_thread_default().iteration(True)
        if isinstance(outcomes[0], GLib.Error):
            raise outcomes[0]
        return outcomes[0]

    method = getattr(site.owner, site.method + "_async")
    method(*site.arguments, cancellable=site.stop, callback=finish, **site.keywords)
    return wait


def run_async(site):
    return start(site)()


def release(site):
    getattr(site.owner, "release", site.owner.run_dispose)()


def run_again(site):
    try:
        assert site.is_right(run_blocking(site))
    except GLib.Error as error:
        assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.PENDING)


def start_again(site):
    site.later = start(site)


def drop(site):
    site.owner = None
    gc.collect(1)


def stop(site):
    getattr(site.owner, "stop", site.stop.cancel)()


def iterate(site):
    site.later = start(site)
    for _ in range(20):
        GLib.MainContext.ref_thread_default().iteration(False)


def run_another(site):
    other = plan_site(make_plan())
    assert other.is_right(run_async(other))


ACTIONS = [release, run_again, start_again, drop, stop, iterate, run_another]
SITES = [function for name, function in list(globals().items()) if name.startswith("in_")]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, write in (("llama", write_llama), ("bert", write_bert)):
        (folder / name).mkdir()
        write(folder / name)
    return folder


def act_inside(make_site, action, run, files):
    threads, done = [], []

    def hook():
        threads.append(threading.current_thread())
        if len(threads) == 1:
            action(site)
            done.append(True)

    site = make_site(hook, files)
    try:
        assert site.is_right(run(site))
    except GLib.Error as error:
        cancelled = error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
        assert action is stop
        assert cancelled or error.matches(GGML.error_quark(), GGML.Error.STOPPED)

    assert done
    if site.later:
        assert site.is_right(site.later())
    if action not in (release, drop):
        site.stop = None
        assert site.is_right(run(site))
    assert set(threads) == {threading.current_thread()}


@pytest.mark.parametrize("run", [run_blocking, run_async])
@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("make_site", SITES)
def test_from_inside(make_site, action, run, files):
    act_inside(make_site, action, run, files)


def test_on_a_second_context_while_the_first_is_busy(files):
    passed = []

    def work():
        context = GLib.MainContext.new()
        context.push_thread_default()
        for make_site in SITES:
            for action in (iterate, release):
                act_inside(make_site, action, run_async, files)
        context.pop_thread_default()
        passed.append(True)

    thread = threading.Thread(target=work)
    thread.start()
    while thread.is_alive():
        act_inside(in_node_computed, start_again, run_async, files)
    assert passed


@contextlib.contextmanager
def often(handler):
    """Calls `handler` from a Unix signal handler every millisecond."""
    busy = threading.Lock()

    def on_alarm(*_):
        if busy.acquire(blocking=False):
            handler()
            busy.release()

    previous = signal.signal(signal.SIGALRM, on_alarm)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def run_awaited(site):
    method = getattr(site.owner, site.method + "_async")
    return asyncio.run(method(*site.arguments, **site.keywords))


@pytest.mark.parametrize("run", [run_blocking, run_async, run_awaited])
@pytest.mark.parametrize("make_site", [in_node_computed, in_operator, in_sampler])
def test_from_a_unix_signal_handler(make_site, run, files, monkeypatch):
    """Python runs such a handler between any two bytecodes, the override's own included."""
    site, calls, lost = make_site(lambda: None, files), [], []
    monkeypatch.setattr(sys, "excepthook", lambda *exception: lost.append(exception))
    with often(lambda: calls.append(run_again(site))):
        while len(calls) < 30 and not lost:
            assert site.is_right(run(site))
    assert not lost
