"""Puts the machine into the state that a benchmark asks for."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def one_core_taken() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            os.sched_setaffinity(hog.pid, {max(os.sched_getaffinity(0))})
            yield
        finally:
            hog.kill()
