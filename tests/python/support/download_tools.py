"""What the tests of downloads share. conftest.py offers the `hub` fixture."""

import contextlib
import os
import random
import re
from pathlib import Path

import pytest
from common_tools import fails
from fake_hub import FakeHub, blob_name, read_folder
from gi.repository import GGML

NAME = "org/model"
WEIGHTS = random.Random(0).randbytes(600_000)
FILES = {"config.json": b'{"a": 1}', "model.safetensors": WEIGHTS}
TOKEN = "hf_madeUpForThisTest"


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
        # A stall then lasts until the test ends it.
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "9999")
        monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "9999")
        yield server


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub that has FILES, and an empty cache."""
    with empty_hub(tmp_path / "home", monkeypatch) as server:
        server.commit = server.publish(NAME, FILES)
        server.cache = tmp_path / "home/hub"
        server.folder = server.cache / "models--org--model"
        server.blob = server.folder / "blobs" / blob_name("model.safetensors", WEIGHTS)
        server.partial = server.blob.with_suffix(".incomplete")
        server.lock = server.cache / ".locks" / server.folder.name / f"{server.blob.name}.lock"
        yield server


def fetch(name=NAME, **options):
    return Path(GGML.Download(name, **options).fetch().get_path())


def assert_fetches(files=FILES, **options):
    assert read_folder(fetch(**options)) == files


def assert_fails(code, words, name=NAME, **options):
    with fails(code, re.escape(words)) as caught:
        fetch(name, **options)
    return caught.value.message
