"""Exports a picture classifier from the Hugging Face hub to a folder, for classify.py.

Usage: export_classifier.py microsoft/resnet-18 FOLDER
"""

import importlib
import sys
import warnings
from pathlib import Path

torch, transformers = map(importlib.import_module, ("torch", "transformers"))

name, folder = sys.argv[1], Path(sys.argv[2])
model = transformers.AutoModelForImageClassification.from_pretrained(name).eval()
model.config.save_pretrained(folder)
warnings.simplefilter("ignore")
torch.onnx.export(
    model,
    (torch.zeros(1, 3, 224, 224),),
    folder / "model.onnx",
    input_names=["pixel_values"],
    dynamic_axes={"pixel_values": {0: "batch"}},
    dynamo=False,
)
