"""Writes the soak's tiny random models, with nothing but the standard library."""

import json
import math
import random
import struct
from pathlib import Path
from typing import Any

LETTERS = "abcdefghijklmnopqrstuvwxyz"
WIDTH, INNER_WIDTH, CONTEXT = 16, 32, 64

Shapes = dict[str, tuple[int, ...]]


def noise(name: str, shape: tuple[int, ...]) -> bytes:
    rng = random.Random(name)
    count = math.prod(shape)
    return struct.pack(f"<{count}f", *(rng.gauss(len(shape) == 1, 0.3) for _ in range(count)))


def write_checkpoint(folder: Path, shapes: Shapes, **config: Any) -> None:
    header, data = {}, b""
    for name, shape in shapes.items():
        start, data = len(data), data + noise(name, shape)
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)

    config |= {"hidden_size": WIDTH, "intermediate_size": INNER_WIDTH, "num_hidden_layers": 1}
    config |= {"num_attention_heads": 2, "max_position_embeddings": CONTEXT}
    vocabulary = {letter: index for index, letter in enumerate(LETTERS)}
    byte_level = {"type": "ByteLevel", "add_prefix_space": False}
    documents = {
        "config.json": config,
        "tokenizer.json": {
            "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
            "pre_tokenizer": byte_level,
            "decoder": byte_level,
        },
        "tokenizer_config.json": {
            "chat_template": "{% for m in messages %}{{ m.role + m.content }}{% endfor %}"
        },
    }
    for name, document in documents.items():
        (folder / name).write_text(json.dumps(document))


def write_llama(folder: Path) -> None:
    layer: Shapes = {f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    layer |= {f"mlp.{name}_proj": (INNER_WIDTH, WIDTH) for name in ("gate", "up")}
    layer |= {"mlp.down_proj": (WIDTH, INNER_WIDTH)}
    layer |= {"input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,)}
    shapes: Shapes = {"embed_tokens": (len(LETTERS), WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}": shape for name, shape in layer.items()}
    shapes = {f"model.{name}.weight": shape for name, shape in shapes.items()}
    write_checkpoint(folder, shapes, model_type="llama", tie_word_embeddings=True)


def write_bert(folder: Path) -> None:
    layer: Shapes = {f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")}
    layer |= {"attention.output.dense": (WIDTH, WIDTH), "attention.output.LayerNorm": (WIDTH,)}
    layer |= {"intermediate.dense": (INNER_WIDTH, WIDTH), "output.dense": (WIDTH, INNER_WIDTH)}
    layer |= {"output.LayerNorm": (WIDTH,)}
    modules = {f"encoder.layer.0.{name}": shape for name, shape in layer.items()}
    modules["embeddings.LayerNorm"] = (WIDTH,)
    shapes = {f"{name}.weight": shape for name, shape in modules.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in modules.items()}
    for name, length in (("word", len(LETTERS)), ("position", CONTEXT), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings.weight"] = (length, WIDTH)
    write_checkpoint(folder, shapes, model_type="bert")


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, *parts: int | str | bytes) -> bytes:
    """One protobuf field: an integer, or strings and messages joined."""
    if isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0])
    body = b"".join(part if isinstance(part, bytes) else str(part).encode() for part in parts)
    return varint(number << 3 | 2) + varint(len(body)) + body


def write_onnx(path: Path) -> None:
    """y = softmax(tanh(x @ w) + x), for any number of rows. The numbers are onnx.proto's."""

    def node(operator: str, inputs: str, output: str) -> bytes:
        return field(1, *(field(1, name) for name in inputs), field(2, output), field(4, operator))

    shape = field(2, field(1, field(2, "rows")), field(1, field(1, WIDTH)))
    matrix = field(2, field(1, field(1, 1), shape))
    weight = field(1, WIDTH) * 2 + field(2, 1) + field(8, "w") + field(9, noise("w", (WIDTH,) * 2))
    graph = node("MatMul", "xw", "a") + node("Tanh", "a", "b") + node("Add", "bx", "c")
    graph += node("Softmax", "c", "y") + field(2, "soak") + field(5, weight)
    graph += field(11, field(1, "x"), matrix) + field(12, field(1, "y"), matrix)
    path.write_bytes(field(1, 8) + field(7, graph) + field(8, field(2, 17)))


def write_all(folder: Path) -> None:
    write_llama(folder / "llama")
    write_bert(folder / "bert")
    write_onnx(folder / "model.onnx")
