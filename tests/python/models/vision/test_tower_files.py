"""Where a tower is found, what is refused, and what a conversion writes."""

import itertools
import json
import shutil

import numpy as np
import pytest
from common_tools import fails
from gguf_edits import Contents, read_types
from gi.repository import GGML, Gio
from safetensors.numpy import load_file, save_file
from tiny_models import edit_json, write_json
from vision_families import make_picture

pytest_plugins = ["vision_families"]

PICTURE = make_picture(40, 50)
UNSUPPORTED, MALFORMED = GGML.Error.UNSUPPORTED, GGML.Error.MALFORMED


def look(model, **properties):
    """The log probabilities of the first token of a reply to a picture."""
    if not isinstance(model, GGML.LanguageModel):
        model = GGML.ModelLoader(model, **properties).load_language_model()
    with GGML.Session(model) as session:
        options = {"max_tokens": 1, "temperature": 0, "n_top_tokens": 10, "log_probabilities": True}
        return session.send("What?", images=[PICTURE], **options).top_tokens[0]


def check_is_blind(path, code, pattern):
    """It still loads, and writes text."""
    model = GGML.LanguageModel.load(path)
    assert not model.props.has_vision
    assert not GGML.ModelLoader(path).detect_vision()
    assert model.generate("A", choices=["B"]).text == "B"
    with fails(code, pattern):
        look(model)


@pytest.fixture
def copy(seeing, tmp_path):
    return lambda family: shutil.copytree(seeing(family).folder, tmp_path / family)


@pytest.fixture
def convert(seeing, tmp_path):
    """convert(family) gives a GGUF file and its projector."""

    def save(family, name="tiny-2b-f32.gguf", **properties):
        (folder := tmp_path / family).mkdir(exist_ok=True)
        GGML.ModelConverter(seeing(family).folder, **properties).save(folder / name)
        return folder / name, folder / f"mmproj-{name}"

    return save


@pytest.mark.parametrize(
    ("family", "changes", "code"),
    [
        ("smolvlm", {"do_resize": False}, UNSUPPORTED),
        ("smolvlm", {"resample": 4}, UNSUPPORTED),
        ("smolvlm", {"max_image_size": {"longest_edge": 52}}, UNSUPPORTED),
        ("smolvlm", {"size": {"height": 26, "width": 26}}, MALFORMED),
        ("gemma3", {"do_pan_and_scan": True}, UNSUPPORTED),
        ("gemma3", {"size": {"height": 32, "width": 16}}, MALFORMED),
        ("gemma3", {"image_std": [1, 0, 1]}, MALFORMED),
        ("gemma3", {"image_mean": [1, 1]}, MALFORMED),
        ("qwen35", {"merge_size": 1}, UNSUPPORTED),
        ("gemma4", {"max_soft_tokens": 2000}, GGML.Error.LIMIT),
    ],
)
def test_refused_settings_of_the_processor(family, changes, code, copy):
    folder = copy(family)
    edit_json(folder / "preprocessor_config.json", **changes)
    check_is_blind(folder, code, f"“{next(iter(changes))}.*” in preprocessor_config.json")


@pytest.mark.parametrize(
    ("family", "changes", "code", "pattern"),
    [
        ("smolvlm", {"hidden_act": "quick_gelu"}, UNSUPPORTED, "vision_config.hidden_act"),
        ("smolvlm", {"num_channels": 1}, UNSUPPORTED, "num_channels"),
        ("smolvlm", {"num_attention_heads": 5}, MALFORMED, "num_attention_heads"),
        ("smolvlm", {"num_hidden_layers": 1}, UNSUPPORTED, "encoder.layers.1.* has no place"),
        ("smolvlm", {"num_hidden_layers": 3}, MALFORMED, "encoder.layers.2.* is missing"),
        ("gemma3", {"patch_size": 3}, UNSUPPORTED, "mm_tokens_per_image"),
        ("qwen3-vl", {"deepstack_visual_indexes": [0, 7]}, MALFORMED, "deepstack_visual_indexes"),
        ("gemma4", {"use_clipped_linears": False}, UNSUPPORTED, "put_m..” has no place"),
        ("gemma4", {"rope_parameters": {"rope_type": "yarn"}}, UNSUPPORTED, "rope_type"),
    ],
)
def test_refused_settings_of_the_tower(family, changes, code, pattern, copy):
    path = copy(family) / "config.json"
    edit_json(path, vision_config=json.loads(path.read_text())["vision_config"] | changes)
    check_is_blind(path.parent, code, pattern)


def test_the_settings_within_those_of_the_whole_processor_count(copy):
    folder = copy("gemma3")
    expected, path = look(folder), folder / "preprocessor_config.json"
    write_json(folder / "processor_config.json", {"image_processor": json.loads(path.read_text())})
    edit_json(path, image_mean=[0, 0, 0])
    assert look(folder) == expected

    write_json(folder / "processor_config.json", {"image_seq_length": 16})
    assert look(folder) != expected
    path.unlink()
    check_is_blind(folder, Gio.IOErrorEnum.NOT_FOUND, "no preprocessor_config.json")


def test_a_folder_without_the_weights_of_its_tower(copy, tmp_path):
    path = copy("qwen35") / "model.safetensors"
    save_file({name: w for name, w in load_file(path).items() if "visual" not in name}, path)
    check_is_blind(path.parent, UNSUPPORTED, "have no vision tower")

    GGML.ModelConverter(path.parent).save(tmp_path / "text.gguf")
    assert [file.name for file in tmp_path.glob("*.gguf")] == ["text.gguf"]


def test_the_tower_is_read_when_the_first_picture_comes(copy):
    folder = copy("gemma3")
    expected = look(folder)
    first, second = (GGML.LanguageModel.load(folder) for _ in range(2))
    assert look(first) == expected

    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:5000])
    assert look(first) == expected
    with fails(GGML.Error.FILE_CHANGED):
        look(second)


def test_a_folder_may_go_away_before_the_first_picture(copy):
    folder = copy("gemma3")
    expected, model = look(folder), GGML.LanguageModel.load(folder)
    shutil.rmtree(folder)
    assert look(model) == expected


@pytest.mark.parametrize(
    "name",
    ["mmproj-F16.gguf", "mmproj-model-f16.gguf", "Tiny-2B.mmproj-Q8_0.gguf", "MMPROJ_2b_bf16.GGUF"],
)
def test_names_of_a_projector(name, convert):
    model, projector = convert("gemma3")
    expected = look(model)
    projector.rename(projector.with_name(name))
    assert look(model) == expected


def test_the_projector_of_another_model_is_not_taken(convert):
    model, projector = convert("gemma3")
    expected, other = look(model), Contents(projector)
    other.tensors["v.post_ln.bias"] += 1
    foreign = other.write(projector.with_name("mmproj-tiny-9b-f32.gguf"))
    shutil.copy(convert("qwen35")[1], projector.with_name("mmproj-2b-tiny.gguf"))
    assert look(model) == expected

    projector.unlink()
    check_is_blind(model, UNSUPPORTED, "“qwen3vl_merger” is not supported for a “gemma3” model")
    projector.with_name("mmproj-2b-tiny.gguf").unlink()
    check_is_blind(model, GGML.Error.INVALID_ARGUMENT, "mmproj-tiny-9b.*for another model")
    assert look(model, projector_file=Gio.File.new_for_path(str(foreign))) != expected

    foreign.unlink()
    check_is_blind(model, Gio.IOErrorEnum.NOT_FOUND, "without its “mmproj” file")


def test_a_renamed_model_knows_its_projector_by_their_metadata(convert):
    model, projector = convert("gemma3")
    expected = look(model)
    for path in (model, projector):
        contents = Contents(path)
        contents.keys["general.name"] = "Tiny"
        contents.write(path)
    assert look(model.rename(model.with_name("mine.gguf"))) == expected


def test_a_projector_above_the_folder_of_a_type(convert, tmp_path):
    model, projector = convert("gemma3")
    expected, folder = look(model), tmp_path / "snapshots" / "0123" / "F32"
    folder.mkdir(parents=True)
    projector.rename(folder.parent / "mmproj-F32.gguf")
    assert look(model.rename(folder / model.name)) == expected


def test_projectors_that_do_not_fit(convert):
    model, projector = convert("qwen3-vl")
    contents = Contents(projector)
    shutil.copy(convert("qwen35")[1], projector)
    check_is_blind(model, MALFORMED, "names 0 layers of the tower, but the language model takes 2")

    contents.keys["clip.vision.projection_dim"] = 32
    contents.write(projector)
    check_is_blind(model, GGML.Error.INVALID_ARGUMENT, "for a model of width 32")
    shutil.copy(model, projector)
    check_is_blind(model, MALFORMED, "no “mmproj” file")
    projector.write_bytes(b"GGUF")
    with fails(MALFORMED, projector.name):
        look(model)


def test_an_early_projector_with_swapped_names(convert):
    model, projector = convert("smolvlm")
    expected, contents = look(model), Contents(projector)
    for old, new in (("ffn_up", "swapped"), ("ffn_down", "ffn_up"), ("swapped", "ffn_down")):
        contents.rename_tensors(old, new)
    contents.write(projector)
    assert look(model) == expected


@pytest.mark.parametrize("family", ["smolvlm", "qwen3-vl", "gemma3", "gemma4"])
def test_a_tower_is_never_quantized_below_8_bits(family, seeing, convert):
    model, projector = convert(family, weight_type=GGML.DataType.Q4_0)
    types = read_types(projector)
    assert types["v.blk.0.ffn_up.weight"] == "Q8_0"
    assert types["v.patch_embd.weight"] == types["v.position_embd.weight"] == "F32"

    converted, loaded = look(model), look(seeing(family).folder, weight_type=GGML.DataType.Q4_0)
    best = max(loaded, key=loaded.get)
    np.testing.assert_allclose(converted[best], loaded[best], atol=0.05)


def test_converting_a_gguf_file_takes_its_projector_along(convert, tmp_path):
    model, _ = convert("gemma3")
    GGML.ModelConverter(model, GGML.DataType.Q8_0).save(tmp_path / "small.gguf")
    assert read_types(tmp_path / "mmproj-small.gguf")["v.blk.0.attn_q.weight"] == "Q8_0"
    assert look(tmp_path / "small.gguf")


@pytest.mark.parametrize(
    ("changes", "code", "pattern"),
    [
        ({"do_image_splitting": False}, UNSUPPORTED, "cannot hold .* “do_image_splitting”"),
        ({"do_resize": False}, UNSUPPORTED, "“do_resize”"),
        (None, Gio.IOErrorEnum.NOT_FOUND, "no preprocessor_config.json"),
    ],
)
def test_a_conversion_loses_a_tower_only_if_asked(changes, code, pattern, copy, tmp_path):
    folder, target = copy("smolvlm"), tmp_path / "tiny.gguf"
    if changes:
        edit_json(folder / "preprocessor_config.json", **changes)
    else:
        (folder / "preprocessor_config.json").unlink()
    with fails(code, f"{pattern}.*“text-only”"):
        GGML.ModelConverter(folder).save(target)
    assert list(tmp_path.iterdir()) == [folder]

    GGML.ModelConverter(folder, text_only=True).save(target)
    check_is_blind(target, Gio.IOErrorEnum.NOT_FOUND, "without its “mmproj” file")


def test_each_conversion_in_a_folder_keeps_its_own_projector(convert):
    """By their words, these names are the same."""
    model, _ = convert("gemma3", "tuned-1-f32.gguf")
    expected = look(model)
    convert("gemma3", "tuned-0-q8_0.gguf", weight_type=GGML.DataType.Q8_0)
    assert look(model) == expected


def read_folder(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("old", [(), ("a.gguf",), ("mmproj-a.gguf",), ("a.gguf", "mmproj-a.gguf")])
def test_a_conversion_replaces_both_files_or_neither(old, seeing, tmp_path):
    for name in old:
        (tmp_path / name).write_bytes(b"old")
    converter, cancellable = GGML.ModelConverter(seeing("gemma3").folder), Gio.Cancellable()
    converter.connect("progress", lambda *_: cancellable.cancel())
    with fails(Gio.IOErrorEnum.CANCELLED):
        converter.save(tmp_path / "a.gguf", cancellable=cancellable)
    assert read_folder(tmp_path) == dict.fromkeys(old, b"old")

    converter.save(tmp_path / "a.gguf")
    assert read_folder(tmp_path).keys() == {"a.gguf", "mmproj-a.gguf"}
    assert not any(path.is_symlink() for path in tmp_path.iterdir())
    assert look(tmp_path / "a.gguf")


@pytest.mark.parametrize("names", list(itertools.permutations(["a.gguf", "mmproj-a.gguf"])))
def test_a_file_that_cannot_be_written_keeps_the_other(names, seeing, tmp_path):
    blocked, other = (tmp_path / name for name in names)
    blocked.mkdir()
    other.write_bytes(b"old")
    with fails(Gio.IOErrorEnum.IS_DIRECTORY, f"/{blocked.name}"):
        GGML.ModelConverter(seeing("gemma3").folder).save(tmp_path / "a.gguf")
    blocked.rmdir()
    assert read_folder(tmp_path) == {other.name: b"old"}
