"""Runs the ggml-gobject command, on pipes or on a terminal."""

import contextlib
import fcntl
import json
import os
import select
import shutil
import subprocess
import termios
import time

import numpy as np
import pytest
from tiny_models import VOCABULARY_SIZE, edit_json, safetensors_numpy, write_llama

TIMEOUT = 120


def write_parrot(folder, text):
    """A model that says the bytes of `text`, which all differ, over and over."""
    write_llama(folder)
    weights = safetensors_numpy.load_file(folder / "model.safetensors")
    weights = {name: np.full_like(value, value.ndim == 1) for name, value in weights.items()}
    states = weights["model.embed_tokens.weight"]
    head = weights["lm_head.weight"] = np.zeros((VOCABULARY_SIZE, 64), np.float32)
    states[:, 0] = 1
    for i, byte in enumerate(text):
        head[byte, i] = 10
        states[byte] = np.eye(64)[(i + 1) % len(text)]
    safetensors_numpy.save_file(weights, folder / "model.safetensors")
    edit_json(folder / "config.json", tie_word_embeddings=False)
    return folder


def command(*arguments):
    program = shutil.which("ggml-gobject")
    if program is None:
        pytest.skip("the ggml-gobject command is not on PATH")
    return [program, *(a if isinstance(a, bytes) else str(a) for a in arguments)]


def environment(**changes):
    return os.environ | {"G_DEBUG": "fatal-warnings", "LC_ALL": "C.UTF-8"} | changes


def run(*arguments, status=0, stdin=b"", env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": TIMEOUT} | options
    result = subprocess.run(
        command(*arguments), input=stdin, env=environment(**env or {}), check=False, **options
    )
    assert status in (None, result.returncode), result.stderr
    return result


def fail(status, *arguments, **options):
    """The message of a command that must fail, and print no result."""
    result = run(*arguments, status=status, **options)
    assert not result.stdout
    assert result.stderr.startswith(b"ggml-gobject: ")
    return result.stderr.decode()


def parse(line):
    """JSON as strictly as other languages read it."""
    return json.loads(line.decode("ascii"), parse_constant=pytest.fail)


def run_json_lines(name, *arguments, **options):
    return [parse(line) for line in run(name, "--json", *arguments, **options).stdout.splitlines()]


def run_json(*arguments, **options):
    (document,) = run_json_lines(*arguments, **options)
    return document


@contextlib.contextmanager
def start(*arguments, env=None, **options):
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    with subprocess.Popen(
        command(*arguments), env=environment(**env or {}), bufsize=0, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Terminal:
    """The user's side of a pseudo-terminal."""

    def __init__(self, fd, process):
        self.fd = fd
        self.process = process
        self.unread = b""

    def type(self, keys):
        os.write(self.fd, keys)

    def read(self):
        assert select.select([self.fd], [], [], TIMEOUT)[0], self.unread
        try:
            return os.read(self.fd, 65536)
        except OSError:
            return b""

    def expect(self, text):
        """What appears before `text`."""
        while text not in self.unread:
            more = self.read()
            assert more, self.unread
            self.unread += more
        before, self.unread = self.unread.split(text, 1)
        return before

    def finish(self, status=0):
        screen = self.unread + b"".join(iter(self.read, b""))
        assert self.process.wait(TIMEOUT) == status, screen
        return screen


@contextlib.contextmanager
def on_terminal(*arguments, echoes=False, **options):
    """Starts the command in the foreground of a new terminal. Only one that echoes gets editing."""
    outer, inner = os.openpty()
    settings = termios.tcgetattr(inner)
    settings[3] = settings[3] & ~(0 if echoes else termios.ECHO) | termios.NOFLSH
    termios.tcsetattr(inner, termios.TCSANOW, settings)
    options = dict.fromkeys(("stdin", "stdout", "stderr"), inner) | options

    def take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    with start(*arguments, start_new_session=True, preexec_fn=take_terminal, **options) as process:
        os.close(inner)
        try:
            yield Terminal(outer, process)
        finally:
            os.close(outer)
