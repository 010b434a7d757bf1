"""Writes a tiny Llama whose output is known: it goes on with the alphabet.

Usage: write_model.py FOLDER
"""

import json
import string
import struct
import sys
from pathlib import Path

SIZE = 32


def diagonal(value, shift=0):
    return [
        value * ((row - column) % SIZE == shift) for row in range(SIZE) for column in range(SIZE)
    ]


# The layer adds nothing to a letter's one-hot embedding, and the head scores the next letter.
weights = {"model.embed_tokens": diagonal(1), "lm_head": diagonal(100, shift=1)}
for name in ("q", "k", "v", "o"):
    weights[f"model.layers.0.self_attn.{name}_proj"] = diagonal(0)
for name in ("gate", "up", "down"):
    weights[f"model.layers.0.mlp.{name}_proj"] = diagonal(0)
for name in ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"):
    weights[f"model.{name}"] = [1] * SIZE

header, data = {}, b""
for name, values in weights.items():
    start, data = len(data), data + struct.pack(f"<{len(values)}f", *values)
    shape = [SIZE] if len(values) == SIZE else [SIZE, SIZE]
    header[f"{name}.weight"] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}

config = {
    "model_type": "llama",
    "vocab_size": SIZE,
    "hidden_size": SIZE,
    "intermediate_size": SIZE,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
    "max_position_embeddings": 64,
    "tie_word_embeddings": False,
    "bos_token_id": None,
    "eos_token_id": SIZE - 1,
}
letters = (string.ascii_lowercase + string.digits)[:SIZE]
tokenizer = {
    "model": {"type": "BPE", "vocab": {c: i for i, c in enumerate(letters)}, "merges": []},
    "decoder": {"type": "Fuse"},
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True)
text = json.dumps(header).encode()
(folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
(folder / "config.json").write_text(json.dumps(config))
(folder / "chat_template.jinja").write_text("{{ messages[-1].content }}")
(folder / "tokenizer.json").write_text(json.dumps(tokenizer))
