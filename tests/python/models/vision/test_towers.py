"""A picture's tokens, tiles and rows, against the processors and towers of transformers."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from gguf_edits import Contents
from gi.repository import GGML
from model_families import convert_all, torch
from safetensors.numpy import load_file, save_file
from tiny_models import VOCABULARY_SIZE
from vision_families import (
    GEMMA3,
    IDEFICS,
    QWEN3,
    SEEING,
    make_picture,
    write_family,
)

pytest_plugins = ["llama_tools", "vision_families"]

DRIVER = Path(shutil.which("ggml-gobject") or "/a/b/c").parents[2] / "tests/c/see-pictures"
pytestmark = pytest.mark.skipif(not DRIVER.exists(), reason="the C tests are not built")

ONE_OF_EACH = ["smolvlm", "qwen3-vl", "gemma3", "gemma4"]
SHAPES = [
    (50, 70, 3),
    (131, 47, 4),
    (40, 40, 1),
    (1, 1, 3),
    (3, 500, 3),
    (900, 5, 4),
    (700, 900, 3),
]


@dataclass
class Seen:
    tokens: list
    tiles: np.ndarray
    rows: np.ndarray


def see(model, pictures, scratch, limits=None):
    inputs = {f"{i}.pixels": picture for i, picture in enumerate(pictures)}
    for i, limit in enumerate(limits or [0] * len(pictures)):
        inputs[f"{i}.max_tokens"] = np.array([limit], "i4")
    save_file(inputs, scratch / "in")
    command = [DRIVER, model, scratch / "in", scratch / "out"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr)

    out, seen = load_file(scratch / "out"), []
    for i in range(len(pictures)):
        tiles = [f"{i}.{tile}" for tile in range(99) if f"{i}.{tile}.rows" in out]
        pixels = np.stack([out[f"{tile}.pixels"] for tile in tiles])
        rows = np.concatenate([out[f"{tile}.rows"] for tile in tiles])
        seen.append(Seen(out[f"{i}.tokens"].tolist(), pixels, rows))
    return seen


def expect_tokens(oracle, inputs):
    """Without those that a template or the text around a picture brings."""
    tokens = [-1 if t == VOCABULARY_SIZE else t for t in inputs["input_ids"][0].tolist()]
    around = 1 if oracle.kind is QWEN3 else 2 if oracle.kind is GEMMA3 else 0
    return tokens[around : len(tokens) - around]


def process_tiles(oracle, tiles):
    """The processor's pixel values for tiles that it need not resize."""
    images = oracle.processor.image_processor
    options = {"do_resize": False, "return_tensors": "pt", "input_data_format": "channels_last"}
    if oracle.kind is IDEFICS:
        return images([list(tiles)], do_image_splitting=False, **options)["pixel_values"]
    return images(list(tiles), **options)["pixel_values"]


@torch.no_grad()
def expect_rows(oracle, inputs):
    names = ("pixel_values", "image_grid_thw", "image_position_ids")
    result = oracle.model.model.get_image_features(*(inputs[n] for n in names if n in inputs))
    parts = [result.pooler_output, *(getattr(result, "deepstack_features", None) or [])]
    return np.concatenate([torch.cat(list(part)).flatten(0, -2) for part in parts], -1)


def check(oracle, seen, picture, tolerance=1e-3, **options):
    """torchvision resizes with integers, so now and then it rounds the other way."""
    inputs = oracle.prepare(oracle.kind.spelling, [picture], **options)
    assert seen.tokens == expect_tokens(oracle, inputs)

    ours = process_tiles(oracle, seen.tiles)
    black, white = (process_tiles(oracle, np.full_like(seen.tiles, n)) for n in (0, 255))
    levels = (ours - inputs["pixel_values"]).abs() / (white - black).abs().max() * 255
    assert levels.max() < 2.01
    assert levels.mean() < 0.05

    expected = expect_rows(oracle, dict(inputs) | {"pixel_values": ours})
    np.testing.assert_allclose(seen.rows, expected, atol=tolerance * expected.std(), rtol=0)


@pytest.mark.parametrize("family", SEEING)
def test_pictures_of_every_shape(family, seeing, tmp_path):
    oracle = seeing(family)
    pictures = [make_picture(*shape) for shape in SHAPES[: None if family in ONE_OF_EACH else 2]]
    for picture, seen in zip(pictures, see(oracle.folder, pictures, tmp_path), strict=True):
        check(oracle, seen, picture)


@pytest.mark.parametrize(
    ("family", "vision", "processor"),
    [
        ("smolvlm", {"hidden_act": "relu"}, {"do_image_splitting": False, "resample": 3}),
        ("smolvlm", {}, {"size": {"longest_edge": 60}, "do_normalize": False, "resample": 2}),
        ("gemma3", {}, {"do_rescale": False, "image_mean": 100.0, "image_std": 50.0}),
        ("gemma3", {}, {"rescale_factor": 0.01, "resample": 0}),
        (
            "qwen3-vl",
            {"spatial_merge_size": 3, "temporal_patch_size": 1, "deepstack_visual_indexes": [2, 1]}
            | {"rope_parameters": {"rope_type": "axial", "rope_theta": 30.0}},
            {"merge_size": 3, "temporal_patch_size": 1, "min_pixels": 9000, "max_pixels": 20000},
        ),
        (
            "gemma4",
            {"pooling_kernel_size": 2, "num_key_value_heads": 1, "head_dim": 8}
            | {"rms_norm_eps": 0.1, "rope_parameters": {"rope_type": "axial", "rope_theta": 9.0}},
            {"pooling_kernel_size": 2, "max_soft_tokens": 140, "do_normalize": True}
            | {"image_mean": [0.1, 0.2, 0.3], "image_std": [0.9, 0.8, 0.7]},
        ),
    ],
)
def test_settings_are_obeyed(family, vision, processor, tmp_path):
    oracle, picture = write_family(family, tmp_path, vision, processor), make_picture(51, 77)
    check(oracle, *see(oracle.folder, [picture], tmp_path), picture)


@pytest.mark.parametrize(
    ("family", "limit", "options"),
    [
        ("smolvlm", 43, {"size": {"longest_edge": 52}}),
        ("smolvlm", 7, {"size": {"longest_edge": 26}}),
        ("qwen3-vl", 20, {"size": {"shortest_edge": 1, "longest_edge": 20 * 64}}),
        ("gemma3", 18, {}),
    ],
)
def test_a_bound_acts_as_a_smaller_size(family, limit, options, seeing, tmp_path):
    oracle, picture = seeing(family), make_picture(90, 100)
    check(oracle, *see(oracle.folder, [picture], tmp_path, [limit]), picture, **options)


@pytest.mark.parametrize(("family", "least"), [("smolvlm", 7), ("qwen35", 1), ("gemma4", 3)])
def test_any_picture_keeps_to_any_bound(family, least, seeing, tmp_path):
    rng = np.random.default_rng(0)
    side = 2**19 if family == "smolvlm" else 2**13
    shapes = [(1, side), (side, 1), *np.exp(rng.uniform(0, 6, (30, 2))).astype(int)]
    limits = [30, 30, least, *rng.integers(least, 60, len(shapes) - 3)]
    pictures = [np.full((*shape, 1), 77, np.uint8) for shape in shapes]
    for seen, limit in zip(
        see(seeing(family).folder, pictures, tmp_path, limits), limits, strict=True
    ):
        assert 0 < len(seen.rows) == seen.tokens.count(-1) <= len(seen.tokens) <= limit
        assert (seen.tiles == 77).all()


@pytest.mark.parametrize(("family", "least"), [("smolvlm", 7), ("gemma3", 18), ("gemma4", 3)])
def test_too_small_a_bound(family, least, seeing, tmp_path):
    with pytest.raises(RuntimeError, match=f"needs at least {least} tokens"):
        see(seeing(family).folder, [make_picture(90, 100)], tmp_path, [least - 1])


def test_too_long_a_side(seeing, tmp_path):
    with pytest.raises(RuntimeError, match="from 1 to 524288 pixels"):
        see(seeing("gemma3").folder, [np.zeros((1, 2**19 + 1, 1), np.uint8)], tmp_path)


@pytest.mark.parametrize("family", SEEING)
def test_our_conversion(family, seeing, tmp_path):
    oracle, picture = seeing(family), make_picture(50, 70)
    GGML.ModelConverter(oracle.folder).save(tmp_path / "tiny.gguf")
    check(oracle, *see(tmp_path / "tiny.gguf", [picture], tmp_path), picture)


def spell_as_published(folder, copy):
    """Gemma 3 came out when its tower had one more module around it."""
    path = shutil.copytree(folder, copy) / "model.safetensors"
    old, new = "vision_tower.", "vision_tower.vision_model."
    save_file({name.replace(old, new): w for name, w in load_file(path).items()}, path)
    return copy


def compare_projectors(ours, theirs):
    """Theirs also has what is for sound."""
    for key, value in theirs.keys.items():
        if key.startswith("clip.vision") and not key.endswith("projector_type"):
            assert ours.keys[key] == pytest.approx(value), key
    tensors = {k: v for k, v in theirs.tensors.items() if not k.startswith(("a.", "mm.a."))}
    assert ours.tensors.keys() == tensors.keys()
    for name, tensor in tensors.items():
        np.testing.assert_allclose(ours.tensors[name], tensor, 1e-3, 1e-6, err_msg=name)


def test_the_conversion_of_llama_cpp(seeing, llama, tmp_path):
    """It drops the processor's sizes, so the bounds stand in for those."""
    folders, picture = [seeing(family).folder for family in SEEING], make_picture(64, 64)
    index = list(SEEING).index("gemma3")
    folders[index] = spell_as_published(folders[index], tmp_path / "published")
    check(seeing("gemma3"), *see(folders[index], [picture], tmp_path), picture)

    models, projectors = convert_all(llama, folders), convert_all(llama, folders, mmproj=True)
    for family, model, projector in zip(SEEING, models, projectors, strict=True):
        oracle, folder = seeing(family), tmp_path / family
        folder.mkdir()
        (folder / "tiny.gguf").symlink_to(model)
        (folder / "mmproj-F32.gguf").symlink_to(projector)
        limit = 64 if oracle.kind is QWEN3 else 66
        (seen,) = see(folder / "tiny.gguf", [picture], tmp_path, [limit])
        check(oracle, seen, picture, tolerance=5e-3)  # It has one of Gemma 3's matrices as F16.

        GGML.ModelConverter(oracle.folder).save(folder / "ours.gguf")
        compare_projectors(Contents(folder / "mmproj-ours.gguf"), Contents(projector))
