"""Real classifiers, exported from their hub weights, beside onnxruntime."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from onnx_tools import agree, noise

EXPORTER = Path(__file__).parents[2] / "examples/python/export_classifier.py"


@pytest.mark.skipif("GGML_TEST_EXPORTS" not in os.environ, reason="slow; set GGML_TEST_EXPORTS=1")
@pytest.mark.parametrize("name", ["microsoft/resnet-18", "google/vit-base-patch16-224"])
def test_export(hub_model, tmp_path, name):
    pytest.importorskip("transformers")
    folder = hub_model(name, files=["config.json", "model.safetensors"])
    subprocess.run([sys.executable, EXPORTER, folder, tmp_path], check=True)
    agree(tmp_path / "model.onnx", {"pixel_values": noise(2, 3, 224, 224)}, tolerance=1e-3)
