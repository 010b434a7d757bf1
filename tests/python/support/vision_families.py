"""A tiny random checkpoint of each family that sees, and its processor, written by transformers.

A test module says `pytest_plugins = ["vision_families"]` for the fixture `seeing`. It has imported
this by then, hence PYTEST_DONT_REWRITE.
"""

import copy
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from model_families import (
    COMMON,
    EXPERTS,
    FAMILIES,
    QWEN35,
    RMS,
    randomize,
    rope,
    torch,
    transformers,
)
from tiny_models import VOCABULARY_SIZE, edit_json, tokenizers, write_json, write_tokenizer

Image = pytest.importorskip("PIL.Image")
pytest.importorskip("torchvision")

SIZE = VOCABULARY_SIZE + 27
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ '<|im_start|>' + m.role + '\n' }}"
    "{% if m.content is string %}{{ m.content }}{% else %}{% for part in m.content %}"
    "{{ 'PICTURE' if part.type == 'image' else part.text }}{% endfor %}{% endif %}<|im_end|>"
    "{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)
COLORS = {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.3, 0.4, 0.5]}
SIGLIP = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "patch_size": 4}
SIGLIP |= {"num_attention_heads": 2, "layer_norm_eps": 0.01}
QWEN = {"depth": 3, "hidden_size": 32, "intermediate_size": 64, "num_heads": 2, "patch_size": 4}
QWEN |= {"out_hidden_size": 64, "num_position_embeddings": 25}
DEEP = QWEN | {"deepstack_visual_indexes": [0, 2]}
QWEN_VL = RMS | rope(700.0, mrope_section=[6, 5, 5]) | {"head_dim": 32, "rms_norm_eps": 1e-6}
QWEN35_ROPE = rope(700.0, partial_rotary_factor=0.25, mrope_section=[2, 1, 1])
GEMMA4 = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "patch_size": 4}
GEMMA4 |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}
GEMMA4 |= {"position_embedding_size": 256}
UNIFIED = {"patch_size": 4, "mm_embed_dim": 64, "output_proj_dims": 64, "mm_posemb_size": 80}


@dataclass(frozen=True)
class Kind:
    """What the families with one processor have in common. The first token is that of a row."""

    tokens: dict[str, str]
    spelling: str
    processor: str
    image_processor: str
    settings: dict[str, Any]


IDEFICS = Kind(
    {"image_token": "<image>", "fake": "<fake_token_around_image>", "whole": "<global-img>"}
    | {"end": "<end_of_utterance>"}
    | {f"at_{y}_{x}": f"<row_{y}_col_{x}>" for y in (1, 2, 3) for x in (1, 2, 3)},
    "<image>",
    "Idefics3Processor",
    "Idefics3ImageProcessor",
    COLORS | {"size": {"longest_edge": 78}, "max_image_size": {"longest_edge": 26}},
)
QWEN3 = Kind(
    {"image_token": "<|image_pad|>", "video_token": "<|video_pad|>"}
    | {"vision_start_token": "<|vision_start|>", "vision_end_token": "<|vision_end|>"},
    "<|vision_start|><|image_pad|><|vision_end|>",
    "Qwen3VLProcessor",
    "Qwen2VLImageProcessor",
    COLORS | {"size": {"shortest_edge": 256, "longest_edge": 4096}, "patch_size": 4},
)
GEMMA3 = Kind(
    {"image_token": "<image_soft_token>"}
    | {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>"},
    "<start_of_image>",
    "Gemma3Processor",
    "Gemma3ImageProcessor",
    COLORS | {"size": {"height": 32, "width": 32}, "image_seq_length": 16},
)
GEMMA = Kind(
    {"image_token": "<|image|>", "boi_token": "<|image>", "eoi_token": "<image|>"}
    | {"video_token": "<|video|>", "audio_token": "<|audio|>"}
    | {"boa_token": "<|audio>", "eoa_token": "<audio|>"},
    "<|image|>",
    "Gemma4Processor",
    "Gemma4ImageProcessor",
    {"patch_size": 4, "max_soft_tokens": 70},
)
GEMMA_UNIFIED = Kind(
    GEMMA.tokens,
    GEMMA.spelling,
    "Gemma4UnifiedProcessor",
    "Gemma4UnifiedImageProcessor",
    GEMMA.settings,
)

LLAMA = {"model_type": "llama", "architectures": ["LlamaForCausalLM"]}
SMOL = {"text_config": RMS | rope(700.0) | LLAMA, "scale_factor": 3}
SMOL |= {"vision_config": SIGLIP | {"image_size": 26}}
SMALL_GEMMA = FAMILIES["gemma4"][1] | {"vocab_size_per_layer_input": SIZE, "pad_token_id": 0}
LARGE_GEMMA = FAMILIES["gemma4-moe"][1] | {"use_bidirectional_attention": "vision"}

# The windows of Gemma are shorter than a picture.
SEEING = {
    "smolvlm": ("smolvlm", IDEFICS, SMOL),
    "idefics3": ("idefics3", IDEFICS, SMOL),
    "qwen3-vl": ("qwen3_vl", QWEN3, {"text_config": QWEN_VL, "vision_config": DEEP}),
    "qwen3-vl-moe": (
        "qwen3_vl_moe",
        QWEN3,
        {"text_config": QWEN_VL | EXPERTS | {"moe_intermediate_size": 96}, "vision_config": DEEP},
    ),
    "qwen35": (
        "qwen3_5",
        QWEN3,
        {"text_config": QWEN35 | QWEN35_ROPE, "vision_config": QWEN},
    ),
    "qwen35-moe": (
        "qwen3_5_moe",
        QWEN3,
        {"text_config": FAMILIES["qwen35-moe"][1] | QWEN35_ROPE, "vision_config": QWEN},
    ),
    "gemma3": (
        "gemma3",
        GEMMA3,
        {"text_config": FAMILIES["gemma3"][1], "vision_config": SIGLIP | {"image_size": 32}}
        | {"mm_tokens_per_image": 16},
    ),
    "gemma4": (
        "gemma4",
        GEMMA,
        {"text_config": SMALL_GEMMA, "vision_config": GEMMA4 | {"use_clipped_linears": True}},
    ),
    "gemma4-moe": (
        "gemma4",
        GEMMA,
        {"text_config": LARGE_GEMMA | {"pad_token_id": 0}}
        | {"vision_config": GEMMA4 | {"standardize": True}},
    ),
    "gemma4-unified": (
        "gemma4_unified",
        GEMMA_UNIFIED,
        {"text_config": FAMILIES["gemma4-unified"][1] | {"pad_token_id": 0}}
        | {"vision_config": UNIFIED, "audio_config": {"audio_embed_dim": 8}},
    ),
}


def make_picture(height, width, channels=3, seed=0):
    """Smooth shapes with sharp edges and some noise, so that each filter leaves its mark."""
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[:height, :width]
    waves = rng.uniform(2, 9, (channels, 2))
    planes = [np.sin(a * y / height + b * x / width) * 150 + 128 for a, b in waves]
    picture = np.stack(planes, -1) + rng.normal(0, 12, (height, width, channels))
    picture[height // 3 : height // 2, : width // 2] = 0
    return picture.clip(0, 255).astype(np.uint8)


def to_image(picture):
    return Image.fromarray(picture[..., 0] if picture.shape[-1] == 1 else picture)


@torch.no_grad()
def fill_buffers(model):
    generator = torch.Generator().manual_seed(1)
    for name, buffer in model.named_buffers():
        if name.endswith(("put_min", "put_max")):
            buffer.fill_((1 + torch.rand((), generator=generator)) * (-1 if "min" in name else 1))
        elif name.endswith(("std_bias", "std_scale")):
            buffer.copy_(1 + torch.randn(buffer.shape, generator=generator) / 4)
    return model


@dataclass
class Oracle:
    folder: Path
    kind: Kind
    model: Any
    processor: Any

    def prepare(self, text, pictures, **options):
        images = [to_image(picture) for picture in pictures] or None
        return self.processor(
            text=text,
            images=images,
            add_special_tokens=False,
            padding=False,
            return_tensors="pt",
            **options,
        )

    def prepare_chat(self, turns, **options):
        """`turns` are pairs of a text and its pictures, of the user and the assistant in turn."""
        messages = [
            {
                "role": ("user", "assistant")[i % 2],
                "content": [{"type": "image"}] * len(pictures) + [{"type": "text", "text": text}],
            }
            for i, (text, pictures) in enumerate(turns)
        ]
        text = self.processor.apply_chat_template(messages, add_generation_prompt=True)
        return self.prepare(text, [p for _, pictures in turns for p in pictures], **options)

    @torch.no_grad()
    def generate(self, inputs, count):
        """The greedy tokens, and the log probabilities of all tokens before each."""
        inputs = {k: v for k, v in inputs.items() if k != "num_soft_tokens_per_image"}
        if self.kind is GEMMA_UNIFIED:
            # Only so does it keep the layers without a window causal, as it says that it should.
            inputs |= {"cache_implementation": "static", "disable_compile": True}
        result = self.model.generate(
            **inputs,
            max_new_tokens=count,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = result.sequences[0, inputs["input_ids"].shape[1] :].tolist()
        return tokens, torch.cat(result.logits).log_softmax(-1).numpy()


def make_processor(kind, folder, **changes):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, extra_special_tokens=kind.tokens)
    images = getattr(transformers, kind.image_processor)(**copy.deepcopy(kind.settings | changes))
    parts = {"image_processor": images, "tokenizer": tokenizer}
    parts["chat_template"] = TEMPLATE.replace("PICTURE", kind.spelling)
    if kind is IDEFICS:
        parts["image_seq_len"] = 4
    elif kind is GEMMA3:
        parts["image_seq_length"] = 16
    else:
        name = kind.processor.removesuffix("Processor")
        parts["video_processor"] = getattr(transformers, f"{name}VideoProcessor")()
        if kind is not QWEN3:
            parts["feature_extractor"] = getattr(transformers, f"{name}AudioFeatureExtractor")()
    write_json(folder / "preprocessor_config.json", images.to_dict())
    return getattr(transformers, kind.processor)(**parts)


def write_family(family, folder, vision=(), processor=()):
    """Writes the checkpoint, with changes to the settings of its tower and its processor."""
    model_type, kind, settings = SEEING[family]
    settings = copy.deepcopy(settings)
    settings["text_config"] |= COMMON | {"vocab_size": SIZE}
    settings["vision_config"] |= dict(vision)
    for index, name in enumerate(kind.tokens, VOCABULARY_SIZE):
        if name.endswith("_token"):
            settings[f"{name}_index" if kind is GEMMA3 else f"{name}_id"] = index
    config = transformers.AutoConfig.for_model(model_type, pad_token_id=0, **settings)
    model = transformers.AutoModelForImageTextToText.from_config(
        config, attn_implementation="eager"
    )
    fill_buffers(randomize(model)).save_pretrained(folder)

    write_tokenizer(folder)
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_special_tokens(list(kind.tokens.values()))
    tokenizer.add_special_tokens(
        [f"<|spare_{i}|>" for i in range(tokenizer.get_vocab_size(), SIZE)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    template = TEMPLATE.replace("PICTURE", kind.spelling)
    edit_json(folder / "tokenizer_config.json", chat_template=template)
    return Oracle(folder, kind, model, make_processor(kind, folder, **dict(processor)))


def compare(session, oracle, turns, tolerance, count=6, **options):
    """Sends the last of the turns to a session that has had the others."""
    inputs = oracle.prepare_chat(turns, **options)
    tokens, expected = oracle.generate(inputs, count)
    text, pictures = turns[-1]
    reply = session.send(
        text,
        images=pictures,
        max_tokens=count,
        temperature=0,
        n_top_tokens=10,
        log_probabilities=True,
    )

    np.testing.assert_equal(reply.n_prompt_tokens, inputs["input_ids"].shape[1])
    np.testing.assert_equal(list(reply.tokens), tokens[: max(len(reply.tokens), 1)])
    for top, wanted in zip(reply.top_tokens, expected, strict=False):
        np.testing.assert_allclose(list(top.values()), wanted[list(top)], atol=tolerance, rtol=0)
    return reply


def make_pictures(oracle):
    """Of sizes that the processor keeps, so that only a tile of the whole is rounded."""
    sizes = [(84, 120), (60, 168), (120, 84)]
    if oracle.kind is IDEFICS:
        sizes = [(52, 78), (78, 26), (26, 78)]
    elif oracle.kind is QWEN3:
        sizes = [(48, 64), (72, 16), (16, 40)]
    elif oracle.kind is GEMMA3:
        sizes = [(32, 32)] * 3
    return [make_picture(*size, seed=i) for i, size in enumerate(sizes)]


@pytest.fixture(scope="session")
def seeing(tmp_path_factory):
    """seeing(family) gives its oracle, whose folder must stay as it is."""
    return functools.cache(lambda family: write_family(family, tmp_path_factory.mktemp(family)))
