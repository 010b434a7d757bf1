"""Says what a photo shows. Usage: classify.py MODEL_FOLDER PHOTO (see docs/onnx.md)."""

import json
import sys
from pathlib import Path

import gi
import numpy as np

gi.require_versions({"GGML": "1.0", "GdkPixbuf": "2.0"})
from gi.repository import GGML, GdkPixbuf

folder = Path(sys.argv[1])
photo = GdkPixbuf.Pixbuf.new_from_file(sys.argv[2]).apply_embedded_orientation()
width, height = photo.get_width(), photo.get_height()
layout = "RGBA" if photo.get_has_alpha() else "RGB"
x = GGML.Tensor.new_from_pixels(
    photo.read_pixel_bytes(), width, height, photo.get_rowstride(), layout
)

# The middle square, with the mean and deviation of ImageNet taken out.
side = min(width, height)
top, left = (height - side) // 2, (width - side) // 2
x = x[:, top : top + side, left : left + side].resize([224, 224])
x = (x - np.reshape([0.485, 0.456, 0.406], (3, 1, 1))) / np.reshape(
    [0.229, 0.224, 0.225], (3, 1, 1)
)

(logits,) = GGML.OnnxModel.load(folder).compute({"pixel_values": x.expand_dims(0)})
labels = json.loads((folder / "config.json").read_bytes())["id2label"]
chances = logits.softmax(-1).numpy()[0]
for index in chances.argsort()[::-1][:3]:
    print(f"{chances[index]:.1%} {labels[str(index)]}")
