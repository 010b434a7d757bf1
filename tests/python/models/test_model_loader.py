"""Loading: options, progress, cancelling, and files as people have them."""

import asyncio
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio, GLib
from tiny_models import edit_json, get_logits, safetensors_numpy, write_llama

Error = GGML.Error
TOKENS = list(b"Some tokens")
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 310000\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "modèle 1").mkdir()
    return write_llama(tmp_path / "modèle 1")


def logits_of(path, **options):
    return get_logits(GGML.ModelLoader(path, **options).load_language_model(), TOKENS)


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("config.json", None, "no config.json"),
        ("config.json", b'{"model_type": "llama",', "config.json"),
        ("config.json", b"[]", "model_type"),
        ("config.json", b"<!DOCTYPE html><html></html>", "HTML"),
        ("tokenizer.json", None, "tokenizer.json"),
        ("model.safetensors", None, "safetensors"),
        ("model.safetensors", LFS_POINTER, "LFS"),
        ("model.safetensors", 100_000, "truncated"),
    ],
)
def test_a_bad_file_is_named(folder, name, contents, words):
    if contents is None:
        (folder / name).unlink()
    elif isinstance(contents, int):
        os.truncate(folder / name, contents)
    else:
        (folder / name).write_bytes(contents)
    with pytest.raises(GLib.Error, match=words):
        GGML.LanguageModel.load(folder)


def test_weights_that_are_no_floats(folder):
    weights = safetensors_numpy.load_file(folder / "model.safetensors")
    weights["model.norm.weight"] = np.ones(64, np.int32)
    safetensors_numpy.save_file(weights, folder / "model.safetensors")
    with fails(Error.MALFORMED, "model.norm.weight.*floats"):
        GGML.LanguageModel.load(folder)


def test_the_wrong_kind_of_model_and_bad_options(folder):
    with fails(Error.UNSUPPORTED, "“llama” is not supported for embedding"):
        GGML.EmbeddingModel.load(folder)
    with fails(Error.INVALID_ARGUMENT, "no file"):
        GGML.ModelLoader().load_language_model()
    for options, words in (
        ({"context_length": 131073}, "131072"),
        ({"cache_type": GGML.DataType.Q4_0}, "cache type"),
        ({"cache_type": GGML.DataType.Q8_0}, "heads of 16 elements"),
        ({"weight_type": GGML.DataType.I8}, "weight type"),
    ):
        with fails(Error.INVALID_ARGUMENT, words):
            logits_of(folder, **options)


def test_a_model_without_a_template_still_completes(folder):
    edit_json(folder / "tokenizer_config.json", without=["chat_template"])
    session = GGML.Session(GGML.LanguageModel.load(folder))
    assert session.generate("Hi", max_tokens=2, temperature=0).props.n_generated_tokens == 2
    with fails(Error.NOT_FOUND, "template"):
        session.send("Hi")


def test_the_same_model_in_other_forms(folder):
    expected = logits_of(folder)
    np.testing.assert_array_equal(logits_of(folder / "model.safetensors"), expected)
    np.testing.assert_array_equal(logits_of(folder, unmapped=True, n_threads=1), expected)
    assert 0 < np.abs(logits_of(folder, cache_type=GGML.DataType.F16) - expected).max() < 0.02

    config = json.loads((folder / "config.json").read_text()) | {"hidden_size": 64.0}
    text = json.dumps(config | {"head_dim": None, "rope_scaling": None}, indent="\t")
    (folder / "config.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_array_equal(logits_of(folder), expected)


@pytest.mark.skipif(not shutil.which("localedef"), reason="localedef is not installed")
def test_a_locale_with_a_decimal_comma(folder, tmp_path):
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    (tmp_path / "source").write_text(source)
    characters = "".join(f"<U{i:04X}> \\x{i:02x}\n" for i in range(128))
    (tmp_path / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{characters}END CHARMAP\n")
    command = ["localedef", "-c", "-i", tmp_path / "source", "-f", tmp_path / "map"]
    subprocess.run([*command, tmp_path / "comma"], capture_output=True, check=False)

    program = f"""if True:
        import gi, locale, sys
        locale.setlocale(locale.LC_NUMERIC, "comma")
        assert locale.str(0.5) == "0,5"
        gi.require_version("GGML", "1.0")
        from gi.repository import GGML
        session = GGML.Session(GGML.LanguageModel.load(sys.argv[1]))
        print(session.evaluate({TOKENS}).numpy().tolist())
    """
    environment = os.environ | {"LOCPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program, folder], env=environment)
    assert json.loads(output) == logits_of(folder).tolist()


@pytest.mark.parametrize("weight_type", [GGML.DataType.INVALID, GGML.DataType.Q8_0])
def test_progress_and_cancelling_at_each_step(folder, weight_type):
    loader = GGML.ModelLoader(folder, weight_type=weight_type)
    fractions = []
    loader.connect("progress", lambda _, fraction: fractions.append(fraction))
    expected = get_logits(asyncio.run(loader.load_language_model_async()), TOKENS)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    for moment in [-1, *fractions]:
        loader, cancellable = GGML.ModelLoader(folder, weight_type=weight_type), Gio.Cancellable()
        loader.connect("progress", lambda _, f, m, c: f >= m and c.cancel(), moment, cancellable)
        if moment < 0:
            cancellable.cancel()
        with fails(Gio.IOErrorEnum.CANCELLED):
            loader.load_language_model(cancellable)
    np.testing.assert_array_equal(get_logits(loader.load_language_model(), TOKENS), expected)


def test_the_estimate_counts_weights_and_cache(folder):
    def estimate(length):
        return GGML.ModelLoader(folder, context_length=length).estimate_memory()

    assert estimate(1) > (folder / "model.safetensors").stat().st_size
    assert estimate(2000) - estimate(1000) == 1000 * 2 * 2 * 32 * 4


def test_the_estimate_counts_tied_embeddings_twice_unless_mapped(folder):
    table = GGML.WeightFile.load(folder)["model.embed_tokens.weight"]
    read, mapped = (GGML.ModelLoader(folder, mapped=m).estimate_memory() for m in (False, True))
    assert read - mapped == table.get_byte_size()
