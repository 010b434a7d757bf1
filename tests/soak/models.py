"""Writes the soak's tiny random models and its recordings, with only the standard library."""

import json
import math
import random
import struct
import wave
from collections.abc import Sequence
from pathlib import Path
from typing import Any

LETTERS = "abcdefghijklmnopqrstuvwxyz"
SPACE, NEWLINE = "ĠĊ"
WIDTH, INNER_WIDTH, CONTEXT = 16, 32, 64
RATE = 8000
OPTIONAL_FILES = "chat_template.jinja generation_config.json modules.json special_tokens_map.json"

Shapes = dict[str, tuple[int, ...]]

LAYER_SIZES = {"hidden_size": WIDTH, "intermediate_size": INNER_WIDTH}
LAYER_SIZES |= {"num_hidden_layers": 1, "num_attention_heads": 2}
SIZES = LAYER_SIZES | {"max_position_embeddings": CONTEXT}
FEED_FORWARD: Shapes = {"fc1": (INNER_WIDTH, WIDTH), "fc2": (WIDTH, INNER_WIDTH)}


def noise(name: str, shape: tuple[int, ...]) -> bytes:
    rng = random.Random(name)
    count = math.prod(shape)
    return struct.pack(f"<{count}f", *(rng.gauss(len(shape) == 1, 0.3) for _ in range(count)))


def write_folder(folder: Path, shapes: Shapes, **documents: Any) -> None:
    header, data = {}, b""
    for name, shape in shapes.items():
        start, data = len(data), data + noise(name, shape)
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    folder.mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
    for name, document in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(document))


def describe_tokenizer(tokens: Sequence[str], special: Sequence[str] = ()) -> dict[str, Any]:
    vocabulary = {token: index for index, token in enumerate(tokens)}
    byte_level = {"type": "ByteLevel", "add_prefix_space": False}
    added = enumerate(special, len(tokens))
    return {
        "added_tokens": [{"id": i, "content": text, "special": True} for i, text in added],
        "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
    }


def write_checkpoint(folder: Path, shapes: Shapes, **config: Any) -> None:
    template = "{% for m in messages %}{{ m.role + m.content }}{% endfor %}"
    documents = {"config": SIZES | config, "tokenizer_config": {"chat_template": template}}
    write_folder(folder, shapes, tokenizer=describe_tokenizer(LETTERS), **documents)


def within(prefix: str, shapes: Shapes) -> Shapes:
    return {f"{prefix}.{name}": shape for name, shape in shapes.items()}


def with_biases(modules: Shapes) -> Shapes:
    shapes = {f"{name}.weight": shape for name, shape in modules.items()}
    return shapes | {f"{name}.bias": shape[:1] for name, shape in modules.items()}


def describe_llama(n_tokens: int) -> Shapes:
    layer: Shapes = {f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    layer |= {f"mlp.{name}_proj": (INNER_WIDTH, WIDTH) for name in ("gate", "up")}
    layer |= {"mlp.down_proj": (WIDTH, INNER_WIDTH)}
    layer |= {"input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,)}
    shapes = within("layers.0", layer) | {"embed_tokens": (n_tokens, WIDTH), "norm": (WIDTH,)}
    return {f"{name}.weight": shape for name, shape in shapes.items()}


def write_llama(folder: Path, **config: Any) -> None:
    shapes = within("model", describe_llama(len(LETTERS)))
    write_checkpoint(folder, shapes, model_type="llama", tie_word_embeddings=True, **config)


def write_bert(folder: Path, labels: str = "") -> None:
    """With `labels` it is a classifier."""
    layer: Shapes = {f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")}
    layer |= {"attention.output.dense": (WIDTH, WIDTH), "attention.output.LayerNorm": (WIDTH,)}
    layer |= {"intermediate.dense": (INNER_WIDTH, WIDTH), "output.dense": (WIDTH, INNER_WIDTH)}
    layer |= {"output.LayerNorm": (WIDTH,)}
    modules = within("encoder.layer.0", layer) | {"embeddings.LayerNorm": (WIDTH,)}
    config: dict[str, Any] = {"model_type": "bert"}
    if labels:
        modules |= {"pooler.dense": (WIDTH, WIDTH), "classifier": (len(labels), WIDTH)}
        config["architectures"] = ["BertForSequenceClassification"]
        config["id2label"] = dict(enumerate(labels))
    shapes = with_biases(modules)
    for name, length in (("word", len(LETTERS)), ("position", CONTEXT), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings.weight"] = (length, WIDTH)
    write_checkpoint(folder, shapes, **config)


def describe_attention(name: str) -> Shapes:
    return {f"{name}.{part}_proj": (WIDTH, WIDTH) for part in ("q", "k", "v", "out")}


def write_smolvlm(folder: Path) -> None:
    """It sees, and has the characters and the end token that JSON needs."""
    text = [*map(chr, range(ord("a"), 127)), *map(chr, range(33, ord("a"))), SPACE, NEWLINE]
    special = ["<end>", "<image>", "<fake_token_around_image>", "<global-img>"]
    special += [f"<row_{y}_col_{x}>" for y in (1, 2) for x in (1, 2)]
    n_tokens, tile, patch = len(text) + len(special), 8, 2

    layer = describe_attention("self_attn") | within("mlp", FEED_FORWARD)
    layer |= {"layer_norm1": (WIDTH,), "layer_norm2": (WIDTH,)}
    modules = within("encoder.layers.0", layer) | {"post_layernorm": (WIDTH,)}
    tower = with_biases(modules | {"embeddings.patch_embedding": (WIDTH, 3, patch, patch)})
    tower["embeddings.position_embedding.weight"] = ((tile // patch) ** 2, WIDTH)
    shapes = within("model.vision_model", tower) | {"lm_head.weight": (n_tokens, WIDTH)}
    shapes |= within("model.text_model", describe_llama(n_tokens))
    shapes["model.connector.modality_projection.proj.weight"] = (WIDTH, 4 * WIDTH)

    language = SIZES | {"model_type": "llama", "max_position_embeddings": 2 * CONTEXT}
    config = {"model_type": "smolvlm", "scale_factor": 2, "image_token_id": len(text) + 1}
    config["text_config"] = language | {"vocab_size": n_tokens, "eos_token_id": len(text)}
    config["vision_config"] = LAYER_SIZES | {"image_size": tile, "patch_size": patch}
    template = (
        "{% for m in messages %}{% if m.content is string %}{{ m.content }}{% else %}"
        "{% for part in m.content %}{{ '<image>' if part.type == 'image' else part.text }}"
        "{% endfor %}{% endif %}<end>{% endfor %}"
    )
    write_folder(
        folder,
        shapes,
        config=config,
        tokenizer=describe_tokenizer(text, special),
        tokenizer_config={"chat_template": template, "eos_token": "<end>"},
        preprocessor_config={
            "size": {"longest_edge": 2 * tile},
            "max_image_size": {"longest_edge": tile},
        },
    )


def write_whisper(folder: Path) -> None:
    """It believes whatever it hears."""
    names = "endoftext startoftranscript en de translate transcribe startofprev nospeech"
    text, special = LETTERS + SPACE, [f"<|{name}|>" for name in [*names.split(), "notimestamps"]]
    n_positions, n_mels, context = 1500, 4, 16
    n_tokens = len(text) + len(special) + n_positions + 1

    config = {"model_type": "whisper", "vocab_size": n_tokens, "d_model": WIDTH}
    config |= {"num_mel_bins": n_mels, "max_target_positions": context}
    modules: Shapes = {"encoder.conv1": (WIDTH, n_mels, 3), "encoder.conv2": (WIDTH, WIDTH, 3)}
    layer = FEED_FORWARD | {"final_layer_norm": (WIDTH,)}
    for half, attention in (("encoder", "self_attn"), ("decoder", "encoder_attn")):
        layer |= describe_attention(attention) | {f"{attention}_layer_norm": (WIDTH,)}
        modules |= within(f"{half}.layers.0", layer) | {f"{half}.layer_norm": (WIDTH,)}
        config |= {f"{half}_layers": 1, f"{half}_attention_heads": 1}
        config |= {f"{half}_ffn_dim": INNER_WIDTH}
    shapes = {name: shape for name, shape in with_biases(modules).items() if "k_proj.b" not in name}
    shapes["encoder.embed_positions.weight"] = (n_positions, WIDTH)
    shapes["decoder.embed_positions.weight"] = (context, WIDTH)
    shapes["decoder.embed_tokens.weight"] = (n_tokens, WIDTH)

    generation = {"no_speech_threshold": 1, "logprob_threshold": -100, "alignment_heads": [[0, 0]]}
    write_folder(
        folder,
        shapes,
        config=config,
        generation_config=generation | {"suppress_tokens": [len(text)]},
        tokenizer=describe_tokenizer(text, special),
        tokenizer_config={},
    )


def write_voice(path: Path, pitch: float) -> None:
    """A hum that rises, which passes for a voice, between two short silences."""
    phases = (2 * math.pi * pitch * (i / RATE) * (1 + 0.4 * i / RATE) for i in range(RATE))
    hum = [round(3000 * sum(math.sin(k * phase) / k for k in (1, 2, 3))) for phase in phases]
    silence = bytes(RATE // 5 * 2)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(silence + struct.pack(f"<{RATE}h", *hum) + silence)


def write_hub(folder: Path) -> None:
    """A cache of two models, in the form that it has where there are no symbolic links."""
    commit = "0" * 40
    for name, write in (("llama", write_llama), ("bert", write_bert)):
        repository = folder / f"models--soak--{name}"
        write(repository / "snapshots" / commit)
        (repository / "refs").mkdir()
        (repository / "refs/main").write_text(commit)
        (absent := repository / ".no_exist" / commit).mkdir(parents=True)
        for file in OPTIONAL_FILES.split():
            (absent / file).touch()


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
    write_llama(folder / "draft", rope_theta=10)
    write_bert(folder / "bert")
    write_bert(folder / "classifier", labels="ab")
    write_smolvlm(folder / "smolvlm")
    write_whisper(folder / "whisper")
    write_hub(folder / "hub")
    for variant in range(3):
        write_voice(folder / f"voice-{variant}.wav", 110 + 30 * variant)
    write_onnx(folder / "model.onnx")
