"""What may befall a process that uses the library: fork, exit, and trouble with its files."""

import asyncio
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from common_tools import plan_of, sigint_handler
from gi.repository import GGML, GLib
from onnx_tools import noise
from tiny_models import write_llama

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

FORK = multiprocessing.get_context("fork")
SECONDS_TO_HANG = 100


def in_child(function):
    """The exit code of a forked process that calls `function`."""
    child = FORK.Process(target=function)
    child.start()
    child.join(SECONDS_TO_HANG)
    child.kill()
    child.join()
    return child.exitcode


class Held(GGML.Sampler):
    """Greedy, and keeps a reply from ending until `go_on` is set.

    Between calls a thread makes and drops objects, and GLib's locks for that do not survive a fork.
    """

    def __init__(self, n_tokens):
        super().__init__()
        self.n_left = n_tokens
        self.begun, self.go_on = threading.Event(), threading.Event()

    def do_choose(self, logits, tokens, cancellable):
        self.begun.set()
        self.n_left -= 1
        if self.n_left == 0:
            self.go_on.wait()
        return True, int(logits.numpy().argmax())


def test_fork_after_use_and_in_mid_reply(tmp_path):
    session = GGML.Session(GGML.LanguageModel.load(write_llama(tmp_path)))
    options = {"max_tokens": 8, "temperature": 0}
    expected = asyncio.run(session.generate_async("Hello", **options)).get_tokens()
    assert len(expected) == 8

    def generate_both_ways():
        assert session.generate("Hello", **options).get_tokens() == expected
        assert asyncio.run(session.generate_async("Hello", **options)).get_tokens() == expected

    assert in_child(generate_both_ways) == 0
    with ThreadPoolExecutor(1) as pool:
        for _ in range(8):
            sampler = Held(8)
            reply = pool.submit(session.generate, "Hello", max_tokens=8, sampler=sampler)
            try:
                assert sampler.begun.wait(SECONDS_TO_HANG)
                assert in_child(generate_both_ways) == 0
            finally:
                sampler.go_on.set()
            assert reply.result().get_tokens() == expected


def test_ctrl_c_reaches_a_child_that_was_forked_during_a_call():
    x = GGML.Tensor.new_input("x", GGML.DataType.F32, [1])
    y = x.relu()
    y.props.name = "y"
    plan = plan_of(y)
    codes = []

    def press_ctrl_c():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    plan.observe("y")
    plan.connect("node-computed", lambda *_: codes.append(in_child(press_ctrl_c)))
    with sigint_handler(signal.default_int_handler):
        plan.compute({"x": np.ones(1, np.float32)})
    assert codes == [0]


PYTHON_EXIT = """
import asyncio, sys, threading, gi
gi.require_version("GGML", "1.0")
from gi.repository import GGML, GLib

class Endless(GGML.Sampler):
    def do_choose(self, logits, tokens, cancellable):
        begun.set()
        return True, 97

begun = threading.Event()
model = GGML.LanguageModel.load(sys.argv[1])
options = {"sampler": Endless(), "max_tokens": 100_000}

async def abandon():
    task = asyncio.create_task(model.generate_async("a", **options))
    while not begun.is_set():
        await asyncio.sleep(0.001)

if sys.argv[2] == "callback":
    model.generate_async("a", callback=print, **options)
    while not begun.is_set():
        GLib.MainContext.default().iteration(True)
elif sys.argv[2] == "daemon":
    threading.Thread(target=model.generate, args=["a"], kwargs=options, daemon=True).start()
    begun.wait()
else:
    asyncio.run(abandon())
"""

GJS_EXIT = """
const {GGML, Gio, GLib} = imports.gi;
const session = GGML.Session.new(GGML.LanguageModel.load(Gio.File.new_for_path(ARGV[0]), null));
let begun = false;
session.connect('progress', () => {
    begun = true;
    if (ARGV[1] === 'exit') imports.system.exit(0);
});
for (let i = 0; i < 20; i++) session.generate_async(`${i}`.repeat(3000), null, null, () => {});
while (!begun) GLib.MainContext.default().iteration(true);
"""


@pytest.mark.parametrize("way", ["callback", "daemon", "task", "gjs-end", "gjs-exit"])
def test_exit_in_mid_reply(tmp_path, way):
    command = ["gjs", "-c", GJS_EXIT] if "gjs" in way else [sys.executable, "-c", PYTHON_EXIT]
    if not shutil.which(command[0]):
        pytest.skip("GJS is not installed")
    command += [write_llama(tmp_path), way.removeprefix("gjs-")]
    done = subprocess.run(command, capture_output=True, timeout=SECONDS_TO_HANG)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def weight_writer(weight_format):
    writer = GGML.WeightWriter.new(weight_format)
    writer.add_tensor("w", noise(64, 64))
    return writer


def make_plan():
    y = GGML.Tensor.new_state(GGML.DataType.F32, [64, 64]).exp().named("y")
    return GGML.ComputePlan(graph=GGML.ComputeGraph.new([y]), profiling=True)


def make_tracer():
    tracer = GGML.Tracer(make_plan(), keep=["y"])
    tracer.props.plan.compute()
    return tracer


def make_profile():
    plan = make_plan()
    plan.compute()
    return GGML.Profile.collect(plan)


WRITERS = {
    "model.gguf": lambda: weight_writer(GGML.WeightFormat.GGUF),
    "model.safetensors": lambda: weight_writer(GGML.WeightFormat.SAFETENSORS),
    "trace.safetensors": make_tracer,
    "profile.json": make_profile,
}


def has_nameless_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_or_a_kill_leaves_the_old_file(tmp_path, name, killed):
    """A limit on the size of files stops the writer halfway: by an error, or else by a signal."""
    path, writer = tmp_path / name, WRITERS[name]()
    writer.save(path)
    half = path.stat().st_size // 2
    path.write_text("The old file")

    def save_half():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (half, half))
        with pytest.raises(GLib.Error, match=f"Could not write .*{name}"):
            writer.save(path)

    assert in_child(save_half) == (-signal.SIGXFSZ if killed else 0)
    assert path.read_text() == "The old file"
    if not killed or has_nameless_files(tmp_path):
        assert list(tmp_path.iterdir()) == [path]
