"""Runs tests on lavapipe under the validation layers.

If GGML_GOBJECT_VULKAN_DEVICE is set already, they run on that device, and without the layers.
"""

import os
import re
from pathlib import Path

import pytest
from gi.repository import GGML

DEVICE, SWITCHES = "GGML_GOBJECT_VULKAN_DEVICE", "GGML_GOBJECT_VULKAN_DEBUG"
IS_VALIDATED = DEVICE not in os.environ

# These count when the back end is first loaded, which any test may do by listing the back ends.
os.environ[SWITCHES] = ""
if IS_VALIDATED:
    os.environ["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
    os.environ["VK_LAYER_ENABLES"] = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
    os.environ["VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC"] = "1"


def assert_valid(printed):
    """Newer layers remark that they have another name for the setting above."""
    assert not re.search(r"Validation \w+(?!\w|: \[ VALIDATION-SETTINGS)", printed), printed[:2000]


@pytest.fixture
def gpu(monkeypatch, capfd):
    """The Vulkan back end. The test fails if the layers say anything."""

    if IS_VALIDATED:
        monkeypatch.setenv(DEVICE, "llvmpipe")
    backends = {backend.props.name: backend for backend in GGML.Backend.list()}
    if "vulkan" not in backends:
        pytest.skip("the vulkan back end is not built, or has no device")
    assert not IS_VALIDATED or "libVkLayer_khronos" in Path("/proc/self/maps").read_text()

    yield backends["vulkan"]
    assert_valid("".join(capfd.readouterr()))


@pytest.fixture
def switches(gpu, monkeypatch):
    """switches(text) sets the back end's switches for tests, which docs/gpu.md lists."""
    return lambda text: monkeypatch.setenv(SWITCHES, text)
