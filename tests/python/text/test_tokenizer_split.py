"""Cutting long texts into pieces. PyPI's tokenizers counts their tokens."""

import asyncio
import itertools
import random

import pytest
from common_tools import fails
from gi.repository import GGML, Gio
from random_texts import random_texts
from tokenizer_families import train


@pytest.fixture
def load(tmp_path):
    def load(family):
        train(family).save(str(tmp_path / "tokenizer.json"))
        return GGML.Tokenizer.load(tmp_path)

    return load


def is_blank(text):
    # Python also takes four control characters for white space.
    return all(c.isspace() and not "\x1c" <= c <= "\x1f" for c in text)


def check(family, text, pieces, max_tokens):
    """The pieces fit, are where they say, move on, and leave out only white space."""
    theirs = train(family)
    start, end = -1, 0
    for piece in pieces:
        assert piece.text == text[piece.start : piece.end]
        assert not is_blank(piece.text[0])
        assert len(theirs.encode(piece.text)) <= max_tokens
        assert piece.start > start
        assert piece.end > end
        assert is_blank(text[end : piece.start])
        start, end = piece.start, piece.end
    assert is_blank(text[end:])


@pytest.mark.parametrize("family", ["qwen2", "llama-2", "bert", "xlm-roberta"])
@pytest.mark.parametrize("max_tokens, overlap", [(40, 0), (40, None), (48, 40), (200, 20)])
def test_random_texts(load, family, max_tokens, overlap):
    text = "".join(random_texts(120))
    pieces = load(family).split(text, max_tokens, overlap=overlap)
    check(family, text, pieces, max_tokens)
    if overlap == 0:
        assert all(a.end <= b.start for a, b in itertools.pairwise(pieces))


SCRIPTS = {
    "Latin": (
        ["The", "Fox"],
        ["quick", "3.14", "a.b/c?d=e", "Dr. Fox", "e.g. Fox"],
        " ",
        [". ", "?” ", "!\n"],
    ),
    "lower case": (["the"], ["quick", "fox,", "dogs"], " ", [". "]),
    "Chinese": (
        ["你好"],
        ["世界", "中文\uff0c", "日本語"],
        "",
        ["。", "\uff1f", "。」", "\uff01\uff01"],
    ),
    "Hindi": (["हिन्दी"], ["हिन्दी", "हि,"], " ", ["। ", "॥"]),
    "Arabic": (["مرحبا"], ["مرحبا", "مرحبا،"], " ", ["؟ ", ". "]),
}


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("overlap", [0, 30])
def test_pieces_end_with_sentences(load, script, overlap):
    rng = random.Random(0)
    firsts, words, space, stops = SCRIPTS[script]
    text, ends = "", set()
    for _ in range(200):
        text += space.join([rng.choice(firsts), *rng.choices(words, k=rng.randrange(4)), words[0]])
        text += rng.choice(stops)
        ends.add(len(text.rstrip()))

    pieces = load("qwen2").split(text, 80, overlap=overlap)
    check("qwen2", text, pieces, 80)
    assert {piece.end for piece in pieces} <= ends
    assert len(pieces) < len(train("qwen2").encode(text)) / (80 - overlap) * 2
    repeated = [text[b.start : a.end] for a, b in itertools.pairwise(pieces)]
    assert all(len(train("qwen2").encode(part)) <= overlap + 2 for part in repeated)
    assert sum(map(bool, repeated)) >= 0.9 * len(repeated) * bool(overlap)


def texts_of(tokenizer, text, max_tokens, overlap=0):
    return [piece.text for piece in tokenizer.split(text, max_tokens, overlap=overlap)]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\r\r", "\u2029"])
def test_a_paragraph_goes_before_a_sentence(load, gap):
    first, second = "A b c d! E f g h!", "I j! K l m n o p!"
    assert texts_of(load("bert"), f" {first}{gap}{second}\n", 16) == [first, second]


def test_the_order_of_boundaries(load):
    ours = load("bert")
    # Each letter and each sign is one token, and two more are added.
    assert texts_of(ours, "A\n\nB c d e! F g h i", 10) == ["A\n\nB c d e!", "F g h i"]
    assert texts_of(ours, "A b! C d e\r\nf g h i", 10) == ["A b!", "C d e\r\nf g h i"]
    assert texts_of(ours, "a b c d e\nf, g h i", 10) == ["a b c d e", "f, g h i"]
    assert texts_of(ours, "a b c d e, f g h i", 10) == ["a b c d e,", "f g h i"]
    assert texts_of(ours, "a b c d e f g h i j", 10) == ["a b c d e f g h", "i j"]


def test_the_overlap(load):
    ours = load("bert")
    assert texts_of(ours, "A b! C! D e! F g!", 10, 4) == ["A b! C! D e!", "D e! F g!"]
    assert texts_of(ours, "a b c d e f g h i j", 10, 3) == ["a b c d e f g h", "f g h i j"]
    # It gives way to a sentence that fits only on its own.
    assert texts_of(ours, "A b! C d! E f g h i j k!", 10, 4) == ["A b! C d!", "E f g h i j k!"]


def test_characters_stay_whole(load):
    for unit in ["👩\u200d👩\u200d👧", "🇩🇪", "q\u0323\u0307", "\u1112\u1161\u11ab", "न्दी"]:
        pieces = texts_of(load("gpt-2"), unit * 200, 41, 20)
        assert len(pieces) > 2
        assert not any(piece.replace(unit, "") for piece in pieces)


@pytest.mark.parametrize("family", ["qwen2", "bert", "xlm-roberta"])
@pytest.mark.parametrize("unit", ["a", "\u0301", "\x01", ".", "\n", "ꙮ"])
def test_long_runs(load, family, unit):
    text = f"the fox {unit * 30_000} the fox"
    check(family, text, load(family).split(text, 64), 64)


def test_characters_that_are_dropped_at_the_start(load):
    ours, text = load("xlm-roberta"), "The fox runs. " * 30
    first, *rest = texts_of(ours, text, 40, 10)
    assert texts_of(ours, "\x1b" * 5000 + text, 40, 10) == ["\x1b" * 5000 + first, *rest]


def test_short_and_blank_texts(load):
    assert texts_of(load("bert"), "", 10) == texts_of(load("bert"), " \n\u3000", 10) == []
    assert texts_of(load("bert"), " A b! C.\n\nD ", 10, 4) == ["A b! C.\n\nD"]


def test_units_and_async(load):
    ours, text = load("xlm-roberta"), "😀 Привет! " * 30
    for unit, encoding, size in [("BYTE", "utf-8", 1), ("UTF16", "utf-16-le", 2)]:
        pieces = asyncio.run(ours.split_async(text, 30, unit=getattr(GGML.TextUnit, unit)))
        data = text.encode(encoding)
        parts = [data[size * piece.start : size * piece.end].decode(encoding) for piece in pieces]
        assert parts == texts_of(ours, text, 30, None)


def test_bad_arguments_and_cancel(load):
    ours = load("llama-2")
    with fails(GGML.Error.INVALID_ARGUMENT, "no room for text beside the 1"):
        ours.split("a", 1)
    for overlap in (-2, 9):
        with fails(GGML.Error.INVALID_ARGUMENT, "overlap must be from 0 to 8"):
            ours.split("a", 10, overlap=overlap)
    with fails(GGML.Error.CONTEXT_FULL, "U.1F980 alone takes 6 tokens"):
        ours.split("a 🦀", 4)
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    with fails(Gio.IOErrorEnum.CANCELLED, None):
        ours.split("a", 10, cancellable)
