"""How soon the ggml-gobject command has exited after Ctrl-C, in each phase of its work.

A phase is recognised by its progress bar or its output. The signal comes at a random moment of the
next 50 ms, and is timed until the process is gone.
"""

import argparse
import os
import random
import select
import signal
import statistics
import subprocess
import tempfile
import time


def interrupt(arguments: list[str], sign: bytes, delay: float) -> float:
    outer, inner = os.openpty()
    with subprocess.Popen(["ggml-gobject", *arguments], stdout=inner, stderr=inner) as process:
        os.close(inner)
        screen = b""
        while sign not in screen:
            screen += os.read(outer, 65536)
        end = time.perf_counter() + delay
        while (left := end - time.perf_counter()) > 0:
            if select.select([outer], [], [], left)[0]:
                os.read(outer, 65536)

        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        status = process.wait()
        seconds = time.perf_counter() - started
    os.close(outer)
    if status != -signal.SIGINT:
        raise RuntimeError(f"{arguments[0]} ended with status {status}")
    return seconds


def fetch(name: str) -> str:
    return subprocess.check_output(["ggml-gobject", "download", name], text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = parser.parse_args().runs
    model = fetch("HuggingFaceTB/SmolLM2-135M-Instruct")
    encoder = fetch("sentence-transformers/all-MiniLM-L6-v2")
    delays = random.Random(0)

    with tempfile.TemporaryDirectory() as folder:
        phases = {
            "loading": (["generate", model, "a", "--weight-type", "Q4_K"], b"Loading ["),
            "reading": (["generate", model, "word " * 2000], b"Reading ["),
            "replying": (["generate", model, "1, 2, 3,", "--temperature", "0"], b" 4,"),
            "embedding": (["embed", encoder, *["word " * 200] * 200], b"Embedding ["),
            "converting": (["quantize", model, f"{folder}/a", "--type", "Q4_K"], b"Converting ["),
            "timing": (["bench", model], b"Timing ["),
        }
        for name, (arguments, sign) in phases.items():
            times = [interrupt(arguments, sign, delays.uniform(0, 0.05)) for _ in range(runs)]
            median, worst = 1e3 * statistics.median(times), 1e3 * max(times)
            print(f"{name:12} median {median:6.1f} ms, worst {worst:6.1f} ms", flush=True)


if __name__ == "__main__":
    main()
