"""Folders without a tokenizer.json, against transformers' AutoTokenizer."""

import base64
import functools
import itertools
import json
import shutil
import struct

import pytest
from common_tools import fails
from gi.repository import GGML, Gio
from random_texts import random_texts
from tokenizer_families import corpus, train, train_pieces

transformers = pytest.importorskip("transformers")
sentencepiece = pytest.importorskip("sentencepiece")

Error = GGML.Error
train_pieces = functools.cache(train_pieces)
LLAMA = {
    "model_type": "bpe",
    "byte_fallback": True,
    "normalization_rule_name": "identity",
    "remove_extra_whitespaces": False,
}


def write_settings(folder, model_type=None, **settings):
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    if model_type is not None:
        (folder / "config.json").write_text(json.dumps({"model_type": model_type}))


def compare(folder, count=100, extra=()):
    theirs, ours = transformers.AutoTokenizer.from_pretrained(folder), GGML.Tokenizer.load(folder)
    assert ours.props.vocabulary_size == len(theirs)
    texts = random_texts(count, [*theirs.all_special_tokens[:8], *extra])
    for first, second in itertools.pairwise(filter(None, texts)):
        expected = theirs(first, second, return_offsets_mapping=True, return_token_type_ids=True)
        got = ours.tokenize(first, second, parse_special=True, add_special=True)
        assert (got.ids, got.type_ids) == (expected.input_ids, expected.token_type_ids), first
        assert got.offsets == expected.offset_mapping, (first, second)
    ids = theirs.encode(" the quick, brown  fox")
    assert ours.decode(ids, skip_special=True) == theirs.decode(ids, skip_special_tokens=True)


@pytest.mark.parametrize(
    "name, files",
    [
        ("dslim/bert-base-NER", ["vocab.txt", "added_tokens.json", "special_tokens_map.json"]),
        ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
        ("google-t5/t5-small", ["spiece.model"]),
    ],
)
def test_real_files(name, files, hub_model, tmp_path):
    files = [*files, "config.json", "tokenizer_config.json"]
    source = hub_model(name, files)
    for file in files:
        shutil.copy(source / file, tmp_path)
    compare(tmp_path)


def write_lists(folder, family):
    tokenizer = train(family)
    tokenizer.model.save(str(folder))
    if (folder / "vocab.json").exists():
        (folder / "vocab.json").write_text(json.dumps(tokenizer.get_vocab()))


ROBERTA = {"cls_token": "<|im_start|>", "sep_token": "<|im_end|>"}
ROBERTA |= {f"{role}_token": "<|endoftext|>" for role in ("bos", "eos", "unk", "pad", "mask")}
MPNET = {"cls_token": "[CLS]", "sep_token": "[SEP]"}
MPNET |= {f"{role}_token": "[PAD]" for role in ("bos", "eos", "pad", "mask")}


@pytest.mark.parametrize(
    "family, model_type, settings",
    [
        ("bert", "distilbert", {"mask_token": "[PAD]"}),
        ("bert-cased", "bert", {"mask_token": "[PAD]", "do_lower_case": False}),
        ("bert", "mpnet", MPNET),
        ("gpt-2", "gpt2", {}),
        ("gpt-2", "opt", {"add_bos_token": True, "add_prefix_space": True}),
        ("gpt-2", "gpt_neox", {"add_eos_token": True, "pad_token": "<|endoftext|>"}),
        ("smollm", "roberta", ROBERTA | {"add_prefix_space": True}),
        ("qwen2", "qwen3", {"tokenizer_class": "Qwen2Tokenizer"}),
    ],
)
def test_lists(family, model_type, settings, tmp_path):
    write_lists(tmp_path, family)
    write_settings(tmp_path, model_type, **settings)
    compare(tmp_path)


@pytest.mark.parametrize(
    "name, options, model_type, settings",
    [
        ("sentencepiece.bpe.model", {}, "xlm-roberta", {}),
        ("sentencepiece.bpe.model", {}, "bert", {"tokenizer_class": "XLMRobertaTokenizerFast"}),
        ("sentencepiece.bpe.model", {}, "camembert", {}),
        ("spiece.model", {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}, "t5", {}),
        (
            "tokenizer.model",
            LLAMA,
            "llama",
            {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True},
        ),
        ("tokenizer.model", LLAMA | {"user_defined_symbols": "<b>"}, "mistral", {}),
        ("tokenizer.model", LLAMA, "mistral", {"legacy": False, "add_eos_token": True}),
        (
            "tokenizer.model",
            {"user_defined_symbols": "<b>"},
            None,
            {"tokenizer_class": "TokenizersBackend"},
        ),
    ],
)
def test_sentence_piece_folders(name, options, model_type, settings, tmp_path):
    (tmp_path / name).write_bytes(train_pieces(**options))
    write_settings(tmp_path, model_type, **settings)
    compare(tmp_path, extra=["<b>"])


@pytest.mark.parametrize("options", [{}, LLAMA, {"model_type": "bpe", "add_dummy_prefix": False}])
def test_a_model_on_its_own_gives_sentence_pieces_ids(options, tmp_path):
    (tmp_path / "mine.model").write_bytes(train_pieces(**options))
    theirs = sentencepiece.SentencePieceProcessor(model_proto=train_pieces(**options))
    ours = GGML.Tokenizer.load(tmp_path / "mine.model")
    # tokenizers composes no two marks, nor Hangul.
    for text in corpus(100):
        if not set(text) & set("\u0323\u1112\uff9e"):
            assert ours.encode(text) == theirs.encode(text), text


@pytest.mark.parametrize("family, name", [("bert", "vocab.txt"), ("gpt-2", "merges.txt")])
@pytest.mark.parametrize(
    "newline, encoding", [("\r\n", "utf-8-sig"), ("\r", "utf-8"), (" \r\n", "utf-16")]
)
def test_lists_as_an_editor_saves_them(family, name, newline, encoding, tmp_path):
    write_lists(tmp_path, family)
    lines = (tmp_path / name).read_bytes().decode().split("\n")
    (tmp_path / name).write_bytes(newline.join([*lines, "", ""]).encode(encoding))
    ours, theirs = GGML.Tokenizer.load(tmp_path), train(family)
    assert ours.props.vocabulary_size == theirs.get_vocab_size()
    for text in corpus(30):
        assert ours.encode(text, add_special=True) == theirs.encode(text).ids


def test_bad_lists(tmp_path):
    (tmp_path / "vocab.txt").write_bytes(b"[UNK]\ncaf\xe9\n")
    with fails(Error.MALFORMED, "vocab.txt: Line 2 is not UTF-8"):
        GGML.Tokenizer.load(tmp_path)
    (tmp_path / "vocab.txt").write_text("a" * 5000)
    with fails(Error.LIMIT, "vocab.txt: Line 1"):
        GGML.Tokenizer.load(tmp_path)
    (tmp_path / "vocab.json").write_text("{}")
    with fails(Gio.IOErrorEnum.NOT_FOUND, "merges.txt"):
        GGML.Tokenizer.load(tmp_path)


def test_bad_models(tmp_path):
    model = train_pieces()
    for size in (1, 14, 1000, len(model) - 1):
        (tmp_path / "spiece.model").write_bytes(model[:size])
        with fails(Error.MALFORMED, "spiece.model: .*not a SentencePiece model"):
            GGML.Tokenizer.load(tmp_path)
    for option in ({"model_type": "char"}, {"treat_whitespace_as_suffix": True}):
        (tmp_path / "spiece.model").write_bytes(train_pieces(**option))
        with fails(Error.UNSUPPORTED, next(iter(option))):
            GGML.Tokenizer.load(tmp_path)


def test_an_unknown_class_is_not_guessed(tmp_path):
    (tmp_path / "spiece.model").write_bytes(train_pieces())
    write_settings(tmp_path, "mbart")
    with fails(Error.UNSUPPORTED, "model_type” mbart"):
        GGML.Tokenizer.load(tmp_path)
    write_settings(tmp_path, "t5", tokenizer_class="AlbertTokenizer")
    with fails(Error.UNSUPPORTED, "tokenizer_class” AlbertTokenizer"):
        GGML.Tokenizer.load(tmp_path)


@pytest.mark.parametrize(
    "table",
    [
        b"abc",
        struct.pack("<II", 400, 0) + b"\0",
        struct.pack("<II", 4, 0) + b"a",
        struct.pack("<II", 4, 0) + b"\xff\0",
        struct.pack("<II", 4, 0x80000002) + b"a\0",
    ],
)
def test_a_damaged_character_map(table, tmp_path):
    document = json.loads(train("xlm-roberta").to_str())
    document["normalizer"]["precompiled_charsmap"] = base64.b64encode(table).decode()
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    with fails(Error.MALFORMED, "precompiled_charsmap"):
        GGML.Tokenizer.load(tmp_path)
