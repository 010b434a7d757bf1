"""What many asynchronous calls at once do to an application: sessions, plans or loads.

Each workload runs in a fresh process. One callback starts all the calls. Then a random call is
stopped every few milliseconds, and another takes its place. A gap is the time between two ticks of
a 1 ms timer, and a Stop lasts from cancel() to the callback. Memory is what is resident above the
start, at the peak and a second after everything was released.
"""

import argparse
import gc
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gi

gi.require_version("GGML", "1.0")
from gi.repository import GGML, Gio, GLib
from harness import Table, get_cpu_name
from interrupt import fetch

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STOP_INTERVAL_MS = 20


@dataclass
class Job:
    """One object's call, which can be made again and again."""

    start: Callable[[Gio.Cancellable, Callable[..., None]], object]
    finish: Callable[[Gio.AsyncResult], object]
    release: Callable[[], object] = lambda: None
    cancellable: Gio.Cancellable = field(default_factory=Gio.Cancellable)
    stopped_at: float | None = None


def prepare_sessions(path: Path) -> Callable[[], Job]:
    model = GGML.LanguageModel.load(path)
    model.generate("Once", max_tokens=2)

    def make() -> Job:
        session = GGML.Session(model)
        return Job(
            lambda *call: session.generate_async("Once upon a time", None, *call, max_tokens=256),
            session.generate_finish,
            session.release,
        )

    return make


def prepare_plans(path: Path) -> Callable[[], Job]:
    y = x = GGML.Tensor.new_input("x", GGML.DataType.F32, [256, 256])
    for _ in range(200):
        y = (y @ x).tanh()
    graph = GGML.ComputeGraph.new([y])
    value = GGML.Tensor.new_scalar(GGML.DataType.F32, 1).broadcast_to([256, 256]).evaluate()

    def make() -> Job:
        plan = GGML.ComputePlan(graph=graph)
        return Job(
            lambda *call: plan.compute_async({"x": value}, *call), plan.compute_finish, plan.release
        )

    return make


def prepare_loads(path: Path) -> Callable[[], Job]:
    # Releasing a model takes the application's thread longer than the gaps that are looked for.
    releaser = ThreadPoolExecutor(1)
    return lambda: Job(
        lambda *call: GGML.LanguageModel.load_async(path, *call),
        lambda result: releaser.submit(GGML.LanguageModel.load_finish(result).release),
    )


WORKLOADS = {"sessions": prepare_sessions, "plans": prepare_plans, "loads": prepare_loads}


def get_resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def count_threads() -> int:
    return len(os.listdir("/proc/self/task"))


class Application:
    """Keeps every job's call running until it has timed enough Stops."""

    def __init__(self, jobs: list[Job], n_stops: int) -> None:
        self.jobs, self.n_stops = jobs, n_stops
        self.n_running = 0
        self.ticks: list[float] = []
        self.stops: list[float] = []
        self.n_threads, self.resident_mb = 0, 0.0
        self.random = random.Random(0)

    def start(self, job: Job) -> None:
        job.cancellable, job.stopped_at = Gio.Cancellable(), None
        self.n_running += 1
        job.start(job.cancellable, lambda _, result: self.finish(job, result))

    def finish(self, job: Job, result: Gio.AsyncResult) -> None:
        self.n_running -= 1
        if job.stopped_at is not None:
            self.stops.append(time.perf_counter() - job.stopped_at)
        try:
            job.finish(result)
        except GLib.Error as error:
            if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED):
                sys.exit(error.message)
        if len(self.stops) < self.n_stops:
            self.start(job)

    def tick(self) -> bool:
        self.ticks.append(time.perf_counter())
        return GLib.SOURCE_CONTINUE

    def stop_one(self) -> bool:
        self.n_threads = max(self.n_threads, count_threads())
        self.resident_mb = max(self.resident_mb, get_resident_mb())
        job = self.random.choice(self.jobs)
        if job.stopped_at is None:
            job.stopped_at = time.perf_counter()
            job.cancellable.cancel()
        return GLib.SOURCE_CONTINUE

    def run(self) -> None:
        context = GLib.MainContext.default()
        ticker = GLib.timeout_add(1, self.tick)
        stopper = GLib.timeout_add(STOP_INTERVAL_MS, self.stop_one)

        self.tick()
        for job in self.jobs:
            self.start(job)
        while len(self.stops) < self.n_stops:
            context.iteration(True)
        GLib.source_remove(stopper)
        GLib.source_remove(ticker)

        for job in self.jobs:
            job.cancellable.cancel()
        while self.n_running > 0:
            context.iteration(True)


def measure(workload: str, path: Path, count: int, n_stops: int) -> dict[str, Any]:
    make = WORKLOADS[workload](path)
    resident_mb = get_resident_mb()
    application = Application([make() for _ in range(count)], n_stops)
    application.run()

    while application.jobs:
        application.jobs.pop().release()
    gc.collect()
    time.sleep(1)

    ticks = application.ticks
    return {
        "gap": max(b - a for a, b in itertools.pairwise(ticks)),
        "stop": statistics.quantiles(application.stops, n=100, method="inclusive")[98],
        "threads": application.n_threads,
        "threads_after": count_threads(),
        "peak": application.resident_mb - resident_mb,
        "after": get_resident_mb() - resident_mb,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a language model; SmolLM2-135M otherwise")
    parser.add_argument("--workload", choices=WORKLOADS, action="append")
    parser.add_argument("--count", type=int, default=200, help="calls at once")
    parser.add_argument("--stops", type=int, default=1000)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()

    if args.child:
        print(json.dumps(measure(args.workload[0], args.model, args.count, args.stops)))
        return

    args.model = args.model or fetch(MODEL)
    print(f"{get_cpu_name()}, {len(os.sched_getaffinity(0))} cores, {args.count} calls at once")
    table = Table(
        "Workload", "Longest gap", "Stop p99", "Threads", "afterwards", "Peak memory", "afterwards"
    )
    for workload in args.workload or WORKLOADS:
        options = [f"--{name}={getattr(args, name)}" for name in ("model", "count", "stops")]
        command = [sys.executable, __file__, "--child", f"--workload={workload}", *options]
        found = json.loads(subprocess.check_output(command))
        table.row(
            workload,
            *(f"{found[name] * 1000:.1f} ms" for name in ("gap", "stop")),
            found["threads"],
            found["threads_after"],
            *(f"{found[name]:.0f} MB" for name in ("peak", "after")),
        )


if __name__ == "__main__":
    main()
