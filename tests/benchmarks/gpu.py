"""The Vulkan back end on this machine's GPU: conformance, speed beside llama.cpp, and cancels.

The models have random weights, so nothing is downloaded but llama.cpp's source, once. llama.cpp
runs with flash attention on and off, and the better counts. A GPU has room for only one model, so
the runners take turns.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import llama_build
import numpy as np
import peers
from harness import Table, speedup, time_calls
from llama import DECODE_STEPS, decode_call, draw, prompt_call
from random_models import get_model
from runners import GGML, LlamaCpp, Ours

from gi.repository import Gio, GLib  # isort: skip (runners has chosen the versions)

CONFORMANCE = Path(__file__).parents[1] / "python/backends/test_gpu_conformance.py"
N_THREADS = min(4, os.cpu_count() or 1)


def find_device() -> GGML.Device:
    for backend in GGML.Backend.list():
        if backend.props.name == "vulkan":
            device = backend.list_devices()[0]
            print(f"{device.props.name}; Vulkan {backend.props.version}; {backend.props.features}")
            return device
    sys.exit("There is no GPU to use; see docs/gpu.md.")


def check_conformance() -> bool:
    # With the variable set, even to nothing, the tests do not choose lavapipe.
    environment = {"GGML_GOBJECT_VULKAN_DEVICE": "", **os.environ}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=line", "-rf", str(CONFORMANCE)]
    return subprocess.run(command, env=environment).returncode == 0


def time_cases(runner: Any, length: int, rounds: int) -> dict[str, list[float]]:
    """The seconds for a token. The first call of each case compiles shaders, and does not count."""
    times = {}
    for case, n_tokens in (("prompt", length), ("decode", DECODE_STEPS)):
        call = prompt_call(runner, length) if case == "prompt" else decode_call(runner, 32)
        times[case] = [time_calls(call, 0.3) / n_tokens for _ in range(1 + rounds)][1:]
    return times


def time_cancels(session: GGML.Session, length: int, seconds: float, count: int) -> list[float]:
    """From a cancel, at a random moment of a prompt that takes `seconds`, to the call's return."""
    delays = []
    for moment in np.random.default_rng(0).uniform(0, min(seconds, 0.25), count):
        cancellable, times = Gio.Cancellable(), []

        def cancel(cancellable: Gio.Cancellable = cancellable, times: list[float] = times) -> None:
            times.append(time.perf_counter())
            cancellable.cancel()

        timer = threading.Timer(moment, cancel)
        timer.start()
        try:
            session.evaluate(draw(length), cancellable=cancellable)
        except GLib.Error as error:
            if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED):
                raise
            delays.append(time.perf_counter() - times[0])
        timer.join()
    return delays


def describe_placement(session: GGML.Session) -> str:
    plan = session.prepare_plan(1)
    n_left = sum(step.props.backend != "vulkan" for step in plan.list_steps())
    counts = re.findall(r"dispatches: \d+, submissions: \d+", plan.explain())
    return ", ".join([f"steps on the CPU: {n_left}", *counts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="8b", choices=["8b", "large", "small", "tiny"])
    parser.add_argument("--types", nargs="+", default=["Q4_0", "Q4_K_M"])
    parser.add_argument("--length", type=int, default=512, help="of the prompt")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cancels", type=int, default=200)
    parser.add_argument("--no-peer", action="store_true", help="do without llama.cpp's back end")
    parser.add_argument("--no-conformance", action="store_true")
    args = parser.parse_args()

    if find_device().props.kind == GGML.DeviceKind.SOFTWARE:
        print("This is a software device, so the times say nothing about a GPU.")
    conforms = args.no_conformance or check_conformance()
    if not args.no_peer:
        peers.build = llama_build.FOR_GPU

    notes, context = [], args.length + 64
    table = Table("Model".ljust(13), "Case    ", "Ours      ", "llama.cpp ", "Ratio".ljust(18))
    for mix in args.types:
        path, model = get_model(args.size, mix), f"{args.size} {mix}"
        runner = Ours(path, N_THREADS, context, backends=["vulkan"])
        ours = time_cases(runner, args.length, args.rounds)
        seconds = min(ours["prompt"]) * args.length
        delays = time_cancels(runner.session, args.length, seconds, args.cancels) or [np.nan]
        median, p99 = np.percentile(delays, [50, 99]) * 1e3
        notes.append(f"{model}: cancel to return {median:.1f} ms, p99 {p99:.1f} ms")
        notes.append(f"{model}: to decode, {describe_placement(runner.session)}")
        runner.close()

        theirs = []
        for flash in () if args.no_peer else (False, True):
            peer = LlamaCpp(path, N_THREADS, context, flash)
            theirs.append(time_cases(peer, args.length, args.rounds))
            peer.close()

        for case, times in ours.items():
            best = min((each[case] for each in theirs), key=statistics.median, default=[])
            cells = [f"{1 / statistics.median(t):.1f} t/s" if t else "" for t in (times, best)]
            table.row(model, case, *cells, speedup(times, best) if best else "")

    print("", *notes, sep="\n")
    if not args.no_conformance:
        print("Conformance:", "passed" if conforms else "FAILED")
    sys.exit(not conforms)


if __name__ == "__main__":
    main()
