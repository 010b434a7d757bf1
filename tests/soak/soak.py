#!/usr/bin/env python3
"""Drives one soak worker, and judges it from outside: hangs, leaks and growth.

The worker gets the folder of the models as its last argument. For each line "SEED RUNS" on stdin
it makes that many calls, and answers with one line of JSON: how they ended, and the library's
allocated bytes. With 0 runs it drops all that it holds, and answers likewise. It checks each call
itself, and exits at the first fault.
"""

import argparse
import json
import os
import random
import resource
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import models

ROUND = 50
MIN_ROUNDS = 16
# A shorter soak ends before malloc's arenas have reached their size.
SETTLED_RUNS = 15000
# Arenas and threads' caches multiply with the cores, and their filling would pass for a leak.
SMALL_MALLOC = "glibc.malloc.arena_max=16:glibc.malloc.tcache_count=0"
# So would, for much longer, the blocks of megabytes that a speech model frees in each arena.
FIXED_THRESHOLD = "glibc.malloc.mmap_threshold=1048576"
TICK_SECONDS = 0.1
MID_RUN = ("preparing", "running", "ending")
MIN_SHARE = 0.1
SKIPPED = 77

Sample = dict[str, float]


class SoakError(Exception):
    pass


class Worker:
    def __init__(
        self, command: list[str], folder: Path, variables: dict[str, str], ticks: int
    ) -> None:
        self._ticks = ticks
        self._census = folder / "census"
        self._census.write_bytes(bytes(8))
        environment = os.environ | {"SOAK_CENSUS": str(self._census), "G_DEBUG": "fatal-warnings"}
        # The inline caches of SpiderMonkey's JIT would keep some dead closures alive.
        environment["GJS_DISABLE_JIT"] = "1"
        self.process = subprocess.Popen(
            [*command, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | variables,
            text=True,
        )

    def ask(self, seed: int, runs: int) -> dict[str, int]:
        assert self.process.stdin and self.process.stdout
        print(seed, runs, file=self.process.stdin, flush=True)

        # Ticks are counted and no clock is read, so a machine that was suspended loses only one.
        for _ in range(self._ticks):
            if select.select([self.process.stdout], [], [], TICK_SECONDS)[0]:
                if (line := self.process.stdout.readline()).endswith("\n"):
                    return dict(json.loads(line))
                if self.process.wait() == SKIPPED:
                    sys.exit(SKIPPED)
                raise SoakError(f"the worker ended with status {self.process.returncode}")
        raise SoakError("the worker hangs")

    def sample(self, answer: dict[str, int]) -> Sample:
        folder = Path("/proc", str(self.process.pid))
        pages = int((folder / "statm").read_text().split()[1])
        heap = {"heap MB": answer.pop("heap") / 1e6} if "heap" in answer else {}
        return heap | {
            "resident MB": pages * resource.getpagesize() / 1e6,
            "threads": len(os.listdir(folder / "task")),
            "descriptors": len(os.listdir(folder / "fd")),
            "objects": struct.unpack("q", self._census.read_bytes())[0],
            "tensor bytes": answer.pop("bytes"),
        }

    def check_release(self) -> None:
        """Threads that are just ending and garbage collectors may need a moment."""
        for _ in range(100):
            sample = self.sample(self.ask(0, 0))
            if sample["objects"] == sample["tensor bytes"] == 0:
                return
            time.sleep(TICK_SECONDS)
        raise SoakError(f"{sample['objects']} objects and {sample['tensor bytes']} bytes leaked")

    def check_exit(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        for _ in range(self._ticks):
            if (status := self.process.poll()) == 0:
                return
            if status is not None:
                raise SoakError(f"the worker ended with status {status}")
            time.sleep(TICK_SECONDS)
        raise SoakError("the worker hangs at exit")


def check_flat(samples: list[Sample], megabytes: float) -> None:
    """Compares the last quarter with the second. The first fills the caches and the pool."""
    quarter = len(samples) // 4
    slack = {"resident MB": megabytes, "heap MB": megabytes / 16, "threads": 0, "descriptors": 0}

    # A bounded cache may take a further plan at any time. Those bytes are judged by themselves.
    cached = [sample["tensor bytes"] / 1e6 for sample in samples]
    added = statistics.median(cached[-quarter:]) - statistics.median(cached[quarter : 2 * quarter])
    for name in ("resident MB", "heap MB"):
        slack[name] += max(added, 0)

    grown = []
    for name in samples[0]:
        early = [sample[name] for sample in samples[quarter : 2 * quarter]]
        late = [sample[name] for sample in samples[-quarter:]]
        before, after = statistics.median(early), statistics.median(late)
        print(f"  {name}: {round(before, 2):.10g}, then {round(after, 2):.10g}")
        if name in slack and min(late) > before + slack[name]:
            grown.append(name)
        # What the long-lived objects cache varies with their last call.
        if name not in slack and min(late) > 1.5 * max(early):
            grown.append(name)
    if grown:
        raise SoakError(f"these grew: {', '.join(grown)}")
    if not samples[-1]["objects"]:
        raise SoakError("the census counts no objects")


def check_shares(outcomes: Counter[str], runs: int) -> None:
    print("  " + ", ".join(f"{name} {count}" for name, count in outcomes.items()))
    if outcomes.total() != runs:
        raise SoakError(f"{runs} calls had {outcomes.total()} completions")
    if min(outcomes["finished"], sum(outcomes[name] for name in MID_RUN)) < MIN_SHARE * runs:
        raise SoakError("too few runs finished, or too few were cancelled under way")


def soak(worker: Worker, runs: int, seed: int, megabytes: float) -> None:
    rng = random.Random(seed)
    outcomes: Counter[str] = Counter()
    samples = []
    for done in range(0, runs, ROUND):
        try:
            answer = worker.ask(rng.getrandbits(31), min(ROUND, runs - done))
        except SoakError as error:
            raise SoakError(f"{error}, after {done} runs") from None
        samples.append(worker.sample(answer))
        outcomes.update(answer)

    check_shares(outcomes, runs)
    check_flat(samples, megabytes * (1 if runs >= SETTLED_RUNS else 4))
    worker.check_release()
    worker.check_exit()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"  nothing left at the end; {usage.ru_utime + usage.ru_stime:.0f} s of CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=ROUND * MIN_ROUNDS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--preload", help="the census library, for a worker that lacks it")
    parser.add_argument("--growth", type=float, default=4, help="the MB by which RSS may grow")
    parser.add_argument("--patience", type=float, default=120, help="the seconds for a round")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    if options.runs < ROUND * MIN_ROUNDS:
        parser.error(f"growth cannot be judged from fewer than {ROUND * MIN_ROUNDS} runs")

    variables = {"LD_PRELOAD": options.preload} if options.preload else {}
    tunables = [FIXED_THRESHOLD] + [SMALL_MALLOC] * (options.runs < SETTLED_RUNS)
    variables["GLIBC_TUNABLES"] = ":".join(tunables)

    with tempfile.TemporaryDirectory(prefix="ggo-soak-") as folder:
        models.write_all(Path(folder))
        ticks = round(options.patience / TICK_SECONDS)
        worker = Worker(options.command, Path(folder), variables, ticks)
        try:
            soak(worker, options.runs, options.seed, options.growth)
        except (SoakError, BrokenPipeError) as error:
            sys.exit(f"The soak with seed {options.seed} failed: {error}")
        finally:
            worker.process.kill()
            worker.process.wait()


if __name__ == "__main__":
    main()
