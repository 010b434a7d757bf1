import asyncio
import importlib
import os
import re
from pathlib import Path

import gi
import numpy as np
import pytest

gi.require_version("GGML", "1.0")
from download_tools import hub  # noqa: F401 (a fixture)
from gi.repository import GGML, GLib

GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_CRITICAL | GLib.LogLevelFlags.LEVEL_ERROR)

THREAD_COUNTS = (1, 2, 7)

MODEL_FILES = [
    "1_Pooling/config.json",
    "chat_template.jinja",
    "config.json",
    "config_sentence_transformers.json",
    "generation_config.json",
    "model.safetensors",
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]


def pytest_addoption(parser):
    parser.addoption(
        "--require-packages",
        action="store_true",
        help="fail, rather than skip, where a test needs a package that is missing",
    )
    parser.addoption("--large-models", action="store_true", help="run the tests marked as large")


def pytest_runtest_setup(item):
    if item.get_closest_marker("large") and not item.config.getoption("--large-models"):
        pytest.skip("needs --large-models")


def pytest_configure(config):
    if config.getoption("--require-packages"):
        patch = pytest.MonkeyPatch()
        patch.setattr(pytest, "importorskip", lambda name, *_, **__: importlib.import_module(name))
        config.add_cleanup(patch.undo)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """./dev builds every module, so a test that finds one missing has found a fault."""
    report = yield
    is_strict = item.config.getoption("--require-packages")
    if is_strict and report.skipped and re.search("not built|built without", str(report.longrepr)):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.fixture(scope="session")
def run():
    """run(outputs, inputs=None, **plan_properties) gives the outputs as a list of arrays.

    It runs a plan on each of THREAD_COUNTS, and checks that all give the same bits.
    """

    def run_on_each_thread_count(outputs, inputs=None, **plan_properties):
        graph = GGML.ComputeGraph.new(list(outputs))
        first = None
        for n_threads in THREAD_COUNTS:
            with GGML.ComputePlan(graph=graph, n_threads=n_threads, **plan_properties) as plan:
                arrays = [result.numpy() for result in plan.compute(inputs)]
            first = first or arrays
            for expected, actual in zip(first, arrays, strict=True):
                np.testing.assert_array_equal(
                    np.frombuffer(actual.tobytes(), np.uint8),
                    np.frombuffer(expected.tobytes(), np.uint8),
                    f"{n_threads} threads gave other bytes than {THREAD_COUNTS[0]}",
                )
        return first

    return run_on_each_thread_count


@pytest.fixture(scope="session")
def hub_model():
    """hub_model(name, files=MODEL_FILES) gives the folder of a Hugging Face model.

    `files` are glob patterns. Only those that the model has are downloaded. A failed download
    skips the test, but fails it in CI, where the checks on real models must not vanish unseen.
    """
    folders = {}

    def fetch(name, files=MODEL_FILES):
        client = pytest.importorskip("huggingface_hub")
        key = (name, tuple(files))
        if key not in folders:
            try:
                folders[key] = Path(client.snapshot_download(name, allow_patterns=list(files)))
            except OSError as error:
                folders[key] = error
        if isinstance(folders[key], OSError):
            end = pytest.fail if os.environ.get("CI") else pytest.skip
            end(f"{name} cannot be downloaded: {folders[key]}")
        return folders[key]

    return fetch


# PyGObject has an asyncio loop of its own from 3.50 on.
@pytest.fixture(params=["asyncio", "glib"] if gi.version_info >= (3, 50) else ["asyncio"])
def run_loop(request):
    if request.param == "asyncio":
        return asyncio.run
    from gi.events import GLibEventLoop

    def run_on_glib(coroutine):
        with asyncio.Runner(
            loop_factory=lambda: GLibEventLoop(GLib.MainContext.default())
        ) as runner:
            return runner.run(coroutine)

    return run_on_glib
