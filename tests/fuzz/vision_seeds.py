"""Writes a folder's seed and a GGUF one for each family that sees.

transformers names the weights, and our converter the rest, so this needs `./dev run`.
"""

import json
import sys
import tempfile
from pathlib import Path

from family_seeds import FAMILIES, FULL, GGML, SIZES, SLIDING, stack
from make_corpus import (
    HERE,
    TOKENS,
    WIDTH,
    bundle,
    gguf_header,
    gguf_metadata,
    safetensors_header,
    write,
)

sys.path.append(str(HERE.parent / "python" / "support"))

from tiny_models import tokenizers
from vision_families import SEEING, SIZE, write_family

TEXT = SIZES | {"max_position_embeddings": 64, "pad_token_id": 0}
TOWER = {"hidden_size": 8, "intermediate_size": 4, "patch_size": 2}
SIGLIP = TOWER | {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 4}
QWEN = TOWER | {"depth": 1, "num_heads": 2, "out_hidden_size": WIDTH}
QWEN |= {"num_position_embeddings": 4, "deepstack_visual_indexes": [0]}
GEMMA = {"patch_size": 2, "pooling_kernel_size": 2}
COLORS = {"image_mean": [0.5, 0.4, 0.3], "image_std": [0.5, 0.5, 0.5], "do_normalize": True}

# The settings of the model, and those of its processor.
SEEDS = {
    "smolvlm": (
        {"text_config": TEXT, "vision_config": SIGLIP, "scale_factor": 2},
        {"size": {"longest_edge": 8}, "max_image_size": {"longest_edge": 4}, "resample": 1},
    ),
    "qwen3-vl": (
        {"text_config": TEXT, "vision_config": QWEN},
        {"size": {"shortest_edge": 16, "longest_edge": 64}, "patch_size": 2},
    ),
    "gemma3": (
        {"text_config": TEXT | stack(SLIDING, FULL) | {"query_pre_attn_scalar": 4}}
        | {"vision_config": SIGLIP, "mm_tokens_per_image": 4},
        {"size": {"height": 4, "width": 4}, "rescale_factor": 0.004},
    ),
    "gemma4": (
        {
            "text_config": TEXT
            | stack(SLIDING, FULL)
            | {"global_head_dim": 8, "hidden_size_per_layer_input": 0}
        }
        | {
            "vision_config": TOWER
            | GEMMA
            | {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1}
            | {"head_dim": 4, "position_embedding_size": 8, "standardize": True}
            | {"use_clipped_linears": True}
        },
        GEMMA | {"max_soft_tokens": 4},
    ),
    "gemma4-unified": (
        {"text_config": TEXT | FAMILIES["gemma4_unified_text"]}
        | {
            "vision_config": GEMMA | {"mm_embed_dim": 8, "output_proj_dims": 8, "mm_posemb_size": 4}
        },
        GEMMA | {"max_soft_tokens": 4},
    ),
}


def list_shapes(path, n_tokens):
    weights = GGML.WeightFile.load(path)
    return {
        name: [n_tokens if n == SIZE else n for n in weights.get_tensor(name).shape]
        for name in weights.get_tensor_names()
    }


def make_template(kind):
    return (
        "{% for m in messages %}{% for part in m.content %}{{ '"
        + kind.spelling
        + "' if part.type == 'image' else part.text }}{% endfor %}{% endfor %}"
    )


def make_config_seed(family, folder, tokens):
    model_type, kind, _ = SEEING[family]
    settings, processor = SEEDS[family]
    vocabulary = {token: i for i, token in enumerate(TOKENS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    tokenizer.add_special_tokens(tokens[len(TOKENS) :])
    others = {
        "preprocessor_config.json": COLORS | processor,
        "chat_template.jinja": make_template(kind),
        "tokenizer.json": json.loads(tokenizer.to_str()),
        "model.safetensors": safetensors_header(list_shapes(folder, len(tokens))),
    }
    return bundle({"model_type": model_type} | settings, others)


def make_header(path, metadata, n_tokens):
    """Takes the settings from the file."""
    weights = GGML.WeightFile.load(path)
    name = weights.get_metadata("general.architecture").unpack()
    metadata = {k: v for k, v in metadata.items() if not k.startswith("gpt2")}
    for key in weights.get_metadata_keys():
        if key.startswith((name, "general.architecture")):
            metadata[key] = weights.get_metadata(key).unpack()
    shapes = list_shapes(path, n_tokens)
    shapes.pop("rope_freqs.weight", None)  # The filler has zeros, which are no divisors.
    return gguf_header(metadata, [(None, *item) for item in shapes.items()])


def make_gguf_seed(family, folder, tokens):
    GGML.ModelConverter(folder).save(folder / "model.gguf")
    metadata = gguf_metadata("gpt2", "gpt2")
    metadata["tokenizer.ggml.tokens"] = tokens
    metadata["tokenizer.ggml.token_type"] += [3] * (len(tokens) - len(TOKENS))
    metadata["tokenizer.chat_template"] = make_template(SEEING[family][1])
    projector = make_header(folder / "mmproj-model.gguf", {}, len(tokens))
    return bundle(
        make_header(folder / "model.gguf", metadata, len(tokens)), {"mmproj.gguf": projector}
    )


def main():
    for family, (settings, processor) in SEEDS.items():
        model_type, kind, _ = SEEING[family]
        SEEING[family] = (model_type, kind, settings)
        tokens = [*TOKENS, *kind.tokens.values()]
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_family(family, Path(scratch)).folder
            (folder / "preprocessor_config.json").write_text(json.dumps(COLORS | processor))
            name = f"seed-seeing-{model_type}"
            write(HERE / "corpus/config" / name, make_config_seed(family, folder, tokens))
            write(HERE / "corpus/gguf" / name, make_gguf_seed(family, folder, tokens))


if __name__ == "__main__":
    main()
