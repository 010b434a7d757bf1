"""Offsets, pairs and truncation against PyPI's tokenizers."""

import asyncio
import itertools
import re
import unicodedata

import pytest
from common_tools import fails
from gi.repository import GGML, Gio, GLib
from random_texts import random_texts
from tokenizer_families import FAMILIES, add_template, edit, tokenizers, train
from tokenizers import AddedToken, Regex, normalizers, processors
from tokenizers import pre_tokenizers as pre

Unit = GGML.TextUnit


def convert(theirs, folder):
    theirs.save(str(folder / "tokenizer.json"))
    return GGML.Tokenizer.load(folder)


def assert_same(ours, theirs, text, pair=None, add_special=True, **options):
    got = ours.tokenize(text, pair, parse_special=True, add_special=add_special, **options)
    expected = theirs.encode(text, pair, add_special_tokens=add_special)
    assert got.ids == expected.ids, (text, pair)
    assert got.offsets == expected.offsets, (text, pair)
    assert got.type_ids == expected.type_ids, (text, pair)
    assert got.word_ids == [-1 if i is None else i for i in expected.word_ids], (text, pair)
    if add_special:
        assert got.sequence_ids == [-1 if i is None else i for i in expected.sequence_ids]
    return got


def assert_same_on_random_texts(ours, theirs, count):
    added = [token.content for token in theirs.get_added_tokens_decoder().values()]
    for text in random_texts(count, added[:8]):
        ids = assert_same(ours, theirs, text).ids
        assert ours.encode(text, parse_special=True, add_special=True) == ids


@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "sentence-transformers/all-mpnet-base-v2",
        "FacebookAI/roberta-base",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ],
)
def test_real_files(name, hub_model):
    path = hub_model(name, ["tokenizer.json"]) / "tokenizer.json"
    theirs = tokenizers.Tokenizer.from_file(str(path))
    theirs.no_truncation()
    theirs.no_padding()
    assert_same_on_random_texts(GGML.Tokenizer.load(path), theirs, 1000)


@pytest.mark.parametrize("family", FAMILIES)
def test_families(family, tmp_path):
    theirs = train(family)
    assert_same_on_random_texts(convert(theirs, tmp_path), theirs, 400)


@pytest.mark.parametrize(
    "part, stage",
    [
        *(("normalizer", form()) for form in (normalizers.NFD, normalizers.NFKC, normalizers.NFKD)),
        ("normalizer", normalizers.Sequence([normalizers.Lowercase(), normalizers.Strip()])),
        ("normalizer", normalizers.Replace(Regex(r"\s+|e\p{M}"), "<_>")),
        ("pre_tokenizer", pre.ByteLevel(add_prefix_space=True)),
        ("pre_tokenizer", pre.Sequence([pre.Digits(), pre.Metaspace(), pre.ByteLevel()])),
        ("post_processor", processors.ByteLevel(trim_offsets=True, add_prefix_space=True)),
        ("post_processor", processors.ByteLevel(trim_offsets=True, add_prefix_space=False)),
    ],
    ids=lambda stage: type(stage).__name__,
)
def test_stages(part, stage, tmp_path):
    theirs = train("gpt-2")
    setattr(theirs, part, stage)
    theirs.add_tokens([AddedToken("Fox", lstrip=True, rstrip=True, normalized=True)])
    assert_same_on_random_texts(convert(theirs, tmp_path), theirs, 300)


def test_bert_with_each_mark_and_sign(tmp_path):
    theirs = train("bert")
    signs = [
        c for c in map(chr, range(1, 0x20000)) if re.match("M|P|Cf|So", unicodedata.category(c))
    ]
    assert_same(convert(theirs, tmp_path), theirs, " ".join(f"a{sign}b" for sign in signs))


@pytest.mark.parametrize("byte_fallback", [False, True])
def test_unigram_without_words(byte_fallback, tmp_path):
    def change(document):
        document["model"]["vocab"] += [[f"<0x{byte:02X}>", 0] for byte in range(0xF0)]
        document["model"]["byte_fallback"] = byte_fallback

    theirs = edit(train("xlm-roberta"), change)
    theirs.pre_tokenizer = pre.Metaspace(split=False)
    assert_same(convert(theirs, tmp_path), theirs, "".join(random_texts(200)))


def test_unigram_without_an_unknown_token(tmp_path):
    theirs = edit(train("xlm-roberta"), lambda d: d["model"].update(unk_id=None))
    ours = convert(theirs, tmp_path)
    assert_same(ours, theirs, "the fox")
    with fails(GGML.Error.INVALID_ARGUMENT, "U.A66E"):
        ours.encode("the ꙮ")


def test_unigram_makes_no_special_token_of_text(tmp_path):
    ours = convert(train("xlm-roberta"), tmp_path)
    assert not {0, 1, 2} & set(ours.encode("<s><pad></s>"))
    assert not {0, 1, 2} & set(ours.encode("\uff1cs\uff1e", parse_special=True))


def turn_around(tokenizer):
    add_template(tokenizer, "[CLS] $A [SEP]", "[CLS]:3 $B:0 [SEP] [SEP]:1 $A:4")
    return tokenizer.post_processor


@pytest.mark.parametrize(
    "make",
    [
        lambda _: None,
        lambda _: processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2)),
        lambda _: processors.RobertaProcessing(("[SEP]", 3), ("[CLS]", 2)),
        turn_around,
    ],
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_pairs_and_truncation(make, side, tmp_path):
    theirs = train("bert")
    theirs.post_processor = make(theirs)
    theirs.enable_truncation(100, direction=side)
    ours = convert(theirs, tmp_path)
    texts = [" ".join("abcdefghijkl"[:count]) for count in (0, 1, 3, 4, 9, 12)]
    for first, second in itertools.product(texts, [None, *texts]):
        for limit, special in itertools.product((6, 11, 12, 100), (False, True)):
            theirs.enable_truncation(limit, direction=side)
            got = assert_same(ours, theirs, first, second, special, max_tokens=limit)
            whole = ours.tokenize(first, second, add_special=special)
            assert got.n_truncated == len(whole.ids) - len(got.ids)


@pytest.fixture
def tokenizer(tmp_path):
    return convert(train("xlm-roberta"), tmp_path)


@pytest.mark.parametrize(
    "unit, encoding, size", [(Unit.BYTE, "utf-8", 1), (Unit.UTF16, "utf-16-le", 2)]
)
def test_units(tokenizer, unit, encoding, size):
    for texts in itertools.pairwise(random_texts(50)):
        plain = tokenizer.tokenize(*texts)
        expected = [
            tuple(len(texts[i][:offset].encode(encoding)) // size for offset in offsets)
            for i, offsets in zip(plain.sequence_ids, plain.offsets, strict=True)
        ]
        assert tokenizer.tokenize(*texts, unit=unit).offsets == expected


def test_bad_arguments(tokenizer):
    with fails(GGML.Error.CONTEXT_FULL, "adds 4 special tokens"):
        tokenizer.tokenize("a", "b", max_tokens=3, add_special=True)
    with pytest.raises(ValueError, match="max_tokens"):
        tokenizer.tokenize("a", max_tokens=0)
    tokenizer.release()
    with fails(GGML.Error.INVALID_OBJECT, "released"):
        asyncio.run(tokenizer.tokenize_async("a"))
    assert GGML.Tokenization().offsets == []


def test_async_and_cancel(tokenizer):
    encoding = asyncio.run(tokenizer.tokenize_async("the", "fox", add_special=True))
    assert encoding.ids == train("xlm-roberta").encode("the", "fox").ids
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    with fails(Gio.IOErrorEnum.CANCELLED, None):
        tokenizer.tokenize("the", None, cancellable)


@pytest.mark.parametrize("name, argument", [("encode", "the"), ("decode", [7]), ("tokenize", "a")])
def test_each_async_call_has_its_finish(tokenizer, name, argument):
    results = []
    getattr(tokenizer, f"{name}_async")(argument, callback=lambda _, result: results.append(result))
    while not results:
        GLib.MainContext.default().iteration(True)
    got, expected = (
        getattr(tokenizer, f"{name}_finish")(results[0]),
        getattr(tokenizer, name)(argument),
    )
    assert getattr(got, "ids", got) == getattr(expected, "ids", expected)
