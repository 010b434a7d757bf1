"""What the tests of downloads share. Import the `hub` fixture by name."""

import contextlib
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from common_tools import fails
from fake_hub import FakeHub, blob_name, read_folder
from gi.repository import GGML

NAME = "org/model"
WEIGHTS = random.Random(0).randbytes(600_000)
FILES = {"config.json": b'{"a": 1}', "model.safetensors": WEIGHTS}
TOKEN = "hf_madeUpForThisTest"
PRELUDE = "import gi; gi.require_version('GGML', '1.0'); from gi.repository import GGML, GLib\n"


@contextlib.contextmanager
def empty_hub(home, monkeypatch):
    """A FakeHub, with an environment that points at it and at the cache in `home`."""
    if not GGML.Download.is_supported():
        pytest.skip("built without libsoup")
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with FakeHub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HOME", str(home))
        yield server


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A hub that has FILES, and an empty cache."""
    with empty_hub(tmp_path / "home", monkeypatch) as server:
        server.commit = server.publish(NAME, FILES)
        server.cache = tmp_path / "home/hub"
        server.folder = server.cache / "models--org--model"
        server.blob = server.folder / "blobs" / blob_name("model.safetensors", WEIGHTS)
        server.partial = server.blob.with_suffix(".incomplete")
        yield server


def fetch(name=NAME, **options):
    return Path(GGML.Download(name, **options).fetch().get_path())


def assert_fetches(files=FILES, **options):
    assert read_folder(fetch(**options)) == files


def assert_fails(code, words, name=NAME, **options):
    with fails(code, re.escape(words)) as caught:
        fetch(name, **options)
    return caught.value.message


def start_python(code):
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def get_output(process):
    output, errors = process.communicate(timeout=300)
    assert (process.returncode, errors) == (0, "")
    return output.strip()


def try_in_new_process(setup=""):
    """Gives the path or the error's message."""
    attempt = f"try: print(GGML.Download('{NAME}').fetch().get_path())\n"
    return get_output(start_python(f"{setup}\n{attempt}except GLib.Error as e: print(e.message)"))
