"""Models as PyTorch and the hub export them, beside onnxruntime."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GGML
from onnx_tools import agree, noise

EXPORTER = Path(__file__).parents[3] / "examples/python/export_classifier.py"

large = pytest.mark.skipif("GGML_TEST_EXPORTS" not in os.environ, reason="set GGML_TEST_EXPORTS=1")

IDS = np.random.default_rng(0).integers(0, 99, (2, 7))
TEXT = {"input_ids": IDS, "attention_mask": np.int64([[1] * 7, [1] * 4 + [0] * 3])}
PICTURES = {"pixel_values": noise(2, 3, 32, 32)}
ONE_LAYER = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
FAMILIES = {
    "bert": (TEXT, {"vocab_size": 99, **ONE_LAYER}),
    "distilbert": (TEXT, {"vocab_size": 99, **ONE_LAYER}),
    "gpt2": (TEXT, {"vocab_size": 99, "use_cache": False, **ONE_LAYER}),
    "vit": (PICTURES, {"image_size": 32, "patch_size": 8, **ONE_LAYER}),
}


@large
@pytest.mark.parametrize("name", ["microsoft/resnet-50", "google/vit-base-patch16-224"])
def test_classifier(hub_model, tmp_path, name):
    pytest.importorskip("transformers")
    folder = hub_model(name, files=["config.json", "model.safetensors"])
    subprocess.run([sys.executable, EXPORTER, folder, tmp_path], check=True)
    agree(tmp_path / "model.onnx", {"pixel_values": noise(2, 3, 224, 224)}, tolerance=1e-3)


@large
def test_quantized_minilm(hub_model):
    folder = hub_model("Xenova/all-MiniLM-L6-v2", files=["onnx/model_quantized.onnx"])
    path = folder / "onnx/model_quantized.onnx"
    session = pytest.importorskip("onnxruntime").InferenceSession(str(path))
    model, errors = GGML.OnnxModel.load(path), []
    for first in range(2000, 2900, 100):
        inputs = TEXT | {"input_ids": IDS + first, "token_type_ids": np.zeros_like(IDS)}
        errors.append(np.abs(model.compute(inputs)[0].numpy() - session.run(None, inputs)[0]).max())

    # A last bit can tip the rounding of an activation, which later layers then spread. That also
    # sets onnxruntime's own levels of optimisation apart.
    assert np.median(errors) < 1e-4


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("attention", "opset"), [("eager", 14), ("sdpa", 17), ("sdpa", 20)])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_transformer_with_random_weights_is_fused(tmp_path, family, attention, opset):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    inputs, settings = FAMILIES[family]

    class Positional(torch.nn.Module):
        def __init__(self):
            super().__init__()
            config = transformers.AutoConfig.for_model(family, initializer_range=0.2, **settings)
            self.model = transformers.AutoModel.from_config(config, attn_implementation=attention)

        def forward(self, *values):
            return self.model(**dict(zip(inputs, values, strict=True)))[0]

    torch.manual_seed(0)
    torch.onnx.export(
        Positional().eval(),
        tuple(map(torch.from_numpy, inputs.values())),
        tmp_path / "m.onnx",
        input_names=list(inputs),
        dynamic_axes={name: {0: "batch"} for name in inputs},
        opset_version=opset,
        dynamo=False,
    )
    operations = agree(tmp_path / "m.onnx", inputs)
    assert [operations.count(name) for name in ("attention", "layer_norm")] == [1, 3]
    assert not {"softmax", "erf", "tanh"} & set(operations)
