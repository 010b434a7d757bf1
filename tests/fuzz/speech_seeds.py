"""Writes the seeds of the target “whisper”: whisper.cpp's files, and a folder."""

import math
import struct

from make_corpus import HERE, bundle, safetensors_header, write

WIDTH, MELS, CONTEXT = 2, 2, 16
TEXT = ["a", "b", "Ġ", "ab", "Ġa", "."]
SPECIAL = "endoftext startoftranscript en zh translate transcribe startofprev nospeech notimestamps"

# Each module by its names in a folder and in whisper.cpp.
ATTENTION = {"q_proj": "query", "k_proj": "key", "v_proj": "value", "out_proj": "out"}


def describe_layer(half):
    modules = {("fc1", "mlp.0"): [4 * WIDTH, WIDTH], ("fc2", "mlp.2"): [WIDTH, 4 * WIDTH]}
    norms = [("final_layer_norm", "mlp_ln")]
    for name, other in [("self_attn", "attn"), ("encoder_attn", "cross_attn")][
        : 1 + (half == "decoder")
    ]:
        modules |= {(f"{name}.{a}", f"{other}.{b}"): [WIDTH] * 2 for a, b in ATTENTION.items()}
        norms.append((f"{name}_layer_norm", f"{other}_ln"))
    for (name, other), shape in (modules | dict.fromkeys(norms, [WIDTH])).items():  # noqa: RUF024
        yield f"{half}.layers.0.{name}", f"{half}.blocks.0.{other}", shape


def describe_weights(n_tokens):
    modules = [*describe_layer("encoder"), *describe_layer("decoder")]
    modules += [("encoder.layer_norm", "encoder.ln_post", [WIDTH])]
    modules += [("decoder.layer_norm", "decoder.ln", [WIDTH])]
    modules += [(f"encoder.conv{i}", f"encoder.conv{i}", [WIDTH, MELS, 3]) for i in (1, 2)]
    for name, other, shape in modules:
        yield f"{name}.weight", f"{other}.weight", shape
        if len(shape) != 2:
            yield f"{name}.bias", f"{other}.bias", shape[:1]
    for half, length in (("encoder", 1500), ("decoder", CONTEXT)):
        yield f"{half}.embed_positions.weight", f"{half}.positional_embedding", [length, WIDTH]
    yield "decoder.embed_tokens.weight", "decoder.token_embedding.weight", [n_tokens, WIDTH]


def make_file(n_tokens):
    halves = [1500, WIDTH, 1, 1, CONTEXT, WIDTH, 1, 1]
    data = b"lmgg" + struct.pack("<13i", n_tokens, *halves, MELS, 1, MELS, 201)
    data += bytes(MELS * 201 * 4) + struct.pack("<i", len(TEXT))
    for token in (token.replace("Ġ", " ").encode() for token in TEXT):
        data += struct.pack("<i", len(token)) + token
    for _, name, shape in describe_weights(n_tokens):
        head = (len(shape), len(name), 1, *reversed(shape))
        data += struct.pack(f"<{len(head)}i", *head) + name.encode()
        data += struct.pack("<e", 0.5) * math.prod(shape) * (shape[0] != n_tokens)
    return data


def make_folder():
    special = {f"<|{name}|>": i for i, name in enumerate(SPECIAL.split(), len(TEXT))}
    n_tokens = len(TEXT) + len(special) + 1501
    config = {"model_type": "whisper", "vocab_size": n_tokens, "d_model": WIDTH}
    config |= {"num_mel_bins": MELS, "max_target_positions": CONTEXT, "median_filter_width": 3}
    for half in ("encoder", "decoder"):
        config |= {f"{half}_layers": 1, f"{half}_attention_heads": 1, f"{half}_ffn_dim": 4 * WIDTH}

    generation = {"alignment_heads": [[0, 0]], "suppress_tokens": [1], "max_length": 12}
    generation |= {"forced_decoder_ids": [[1, None], [2, special["<|transcribe|>"]]]}
    generation |= {"lang_to_id": {"<|zh|>": special["<|zh|>"]}, "condition_on_prev_tokens": True}
    generation |= {"is_multilingual": True, "logprob_threshold": -20, "language": None}
    vocabulary = {token: i for i, token in enumerate(TEXT)}
    tokenizer = {
        "added_tokens": [
            {"id": i, "content": text, "special": True} for text, i in special.items()
        ],
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
        "decoder": {"type": "ByteLevel"},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": ["a b", "Ġ a"]},
    }
    shapes = {name: shape for name, _, shape in describe_weights(n_tokens)}
    files = {"generation_config.json": generation, "tokenizer.json": tokenizer}
    files |= {"tokenizer_config.json": {}, "model.safetensors": safetensors_header(shapes)}
    return bundle(config, files)


def main():
    seeds = {"english": make_file(51864), "large-v3": make_file(51866), "folder": make_folder()}
    for name, contents in seeds.items():
        write(HERE / "corpus/whisper" / f"seed-{name}", contents)


if __name__ == "__main__":
    main()
