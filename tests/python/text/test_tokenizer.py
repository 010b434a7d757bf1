"""Ids and text against PyPI's tokenizers."""

import random
import unicodedata

import pytest
from gi.repository import GGML, GLib
from tokenizer_families import FAMILIES, TEKKEN, corpus, edit, tokenizers, train, write_gguf
from tokenizers import AddedToken, Regex, decoders, normalizers, processors
from tokenizers import pre_tokenizers as pre

HUB_MODELS = [
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
]


def convert(theirs, folder):
    theirs.save(str(folder / "tokenizer.json"))
    return GGML.Tokenizer.load(folder)


def assert_same(ours, theirs, count=300):
    added = [token.content for token in theirs.get_added_tokens_decoder().values()]
    is_unigram = isinstance(theirs.model, tokenizers.models.Unigram)
    for text in corpus(count, added):
        for special in (False, True):
            theirs.encode_special_tokens = not special
            ids = theirs.encode(text, add_special_tokens=special).ids
            # Their Unigram makes special tokens of plain text.
            if special or not (is_unigram and any(token in text for token in added)):
                assert ours.encode(text, parse_special=special, add_special=special) == ids, text
            assert ours.decode(ids, skip_special=special) == theirs.decode(ids, special), text


@pytest.mark.parametrize("name", HUB_MODELS)
def test_real_files(name, hub_model):
    folder = hub_model(name, ["tokenizer.json", "tokenizer_config.json"])
    theirs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    theirs.no_truncation()
    theirs.no_padding()
    ours = GGML.Tokenizer.load(folder)
    assert ours.props.vocabulary_size == theirs.get_vocab_size()
    assert_same(ours, theirs)


@pytest.mark.parametrize("family", FAMILIES)
def test_families(family, tmp_path):
    theirs = train(family)
    ours = convert(theirs, tmp_path)
    assert_same(ours, theirs)
    for token, i in theirs.get_vocab().items():
        assert (ours.token_to_id(token), ours.id_to_token(i)) == (i, token)


# llama.cpp's converter does not say that Mistral puts a space only at the start of a text. It
# applies a character map otherwise than tokenizers does.
@pytest.mark.parametrize("family", sorted(FAMILIES.keys() - {"mistral", "xlm-roberta"}))
def test_families_through_gguf(family, tmp_path):
    assert_same(GGML.Tokenizer.load(write_gguf(family, tmp_path / "a.gguf")), train(family))


BEHAVIORS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]
PATTERNS = [
    TEKKEN.replace("]+|", "]+(?i:'s|'t|'re)?|"),
    r"'(?i:[sdmt]|ll)|[^\r\n\p{L}\p{N}]?+\p{L}++|\d{2,}|\s+$|^.",
    r"[一-龥぀-ゟ゠-ヿ]+| ?[^(\s|[.,!?…])]{,3}e|\P{L}(?=\p{Lu})|[\x41-\x{5a}\u00e9\-]\D",
    r"\A.|.\z|\p{L}(?:\p{L}+| \d)*+",
]


@pytest.mark.parametrize(
    "stage",
    [
        *(pre.Split(Regex("[aeo ]"), b, invert) for b in BEHAVIORS for invert in (False, True)),
        *(pre.Split(Regex(pattern), "removed", invert=True) for pattern in PATTERNS),
        *(pre.Metaspace(prepend_scheme=scheme) for scheme in ("always", "first", "never")),
        pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace(prepend_scheme="first")]),
        pre.Split("a.b", "removed"),
        pre.ByteLevel(add_prefix_space=True),
        pre.Digits(),
        pre.Punctuation("contiguous"),
        pre.Whitespace(),
    ],
    ids=lambda stage: type(stage).__name__,
)
def test_pre_tokenizers(stage, tmp_path):
    theirs = train("mistral")
    theirs.pre_tokenizer = stage
    assert_same(convert(theirs, tmp_path), theirs, 100)


@pytest.mark.parametrize(
    "normalizer",
    [
        normalizers.NFKC(),
        normalizers.Sequence([normalizers.NFKD(), normalizers.StripAccents()]),
        normalizers.Lowercase(),
        normalizers.Strip(left=False),
        normalizers.Strip(),
        normalizers.Replace(Regex(" {2,}"), "_"),
        normalizers.BertNormalizer(False, False, strip_accents=True, lowercase=False),
    ],
    ids=lambda normalizer: type(normalizer).__name__,
)
def test_normalizers(normalizer, tmp_path):
    theirs = train("gpt-2")
    theirs.normalizer = normalizer
    assert_same(convert(theirs, tmp_path), theirs, 100)


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_normal_forms_equal_pythons(form, tmp_path):
    theirs = train("gpt-2")
    theirs.normalizer = getattr(normalizers, form)()
    ours = convert(theirs, tmp_path)
    old = [chr(c) for c in range(1, 0x30000) if unicodedata.ucd_3_2_0.category(chr(c))[0] != "C"]
    marks = [c for c in old if unicodedata.combining(c)]
    composed = [c for c in old if unicodedata.normalize("NFKD", c) != c]
    rng = random.Random(form)
    text = "".join(composed) + unicodedata.normalize("NFD", "".join(composed))
    text += "".join(rng.choice(rng.choice([marks, marks[:50], composed])) for _ in range(20000))
    assert ours.decode(ours.encode(text)) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("family", ["qwen2", "llama-2", "bert"])
@pytest.mark.parametrize("normalized", [False, True])
def test_options_of_added_tokens(family, normalized, tmp_path):
    theirs = train(family)
    theirs.add_tokens(
        [
            AddedToken("<L>", lstrip=True, normalized=normalized),
            AddedToken("<R>", rstrip=True, normalized=normalized),
            AddedToken("<R>x", normalized=normalized),
            AddedToken("Lone", single_word=True, normalized=normalized),
        ]
    )
    theirs.add_special_tokens([AddedToken("<M>", lstrip=True, rstrip=True, normalized=normalized)])
    ours = convert(theirs, tmp_path)
    for text in corpus(200, ["<L>", "<R>", "<R>x", "<r>", "Lone", "lone", "<M>"]):
        for parse in (False, True):
            theirs.encode_special_tokens = not parse
            ids = theirs.encode(text, add_special_tokens=False).ids
            assert ours.encode(text, parse_special=parse) == ids, text


@pytest.mark.parametrize("unknown, fuse", [("<unk>", True), ("<unk>", False), (None, False)])
def test_unknown_characters(unknown, fuse, tmp_path):
    options = {"byte_fallback": False, "unk_token": unknown, "fuse_unk": fuse}
    theirs = edit(train("llama-2"), lambda document: document["model"].update(options))
    assert_same(convert(theirs, tmp_path), theirs, 100)


@pytest.mark.parametrize("decoder", [None, decoders.Metaspace(), decoders.WordPiece("▁", False)])
def test_decoders(decoder, tmp_path):
    theirs = train("mistral")
    theirs.decoder = decoder
    assert_same(convert(theirs, tmp_path), theirs, 50)


def test_sequence_of_post_processors(tmp_path):
    theirs = train("llama-bpe")
    theirs.post_processor = processors.Sequence([processors.ByteLevel(), theirs.post_processor])
    ours = convert(theirs, tmp_path)
    assert ours.props.add_bos
    assert_same(ours, theirs, 10)


def test_broken_characters_decode_as_theirs(tmp_path):
    theirs = train("gpt-2")
    ours = convert(theirs, tmp_path)
    rng = random.Random(1)
    ids = [i for i in range(theirs.get_vocab_size()) if theirs.id_to_token(i) != "Ā"]
    sample = rng.choices(ids, k=20000)
    assert ours.decode(sample) == theirs.decode(sample, False)


@pytest.mark.parametrize("family", ["qwen2", "gemma"])
def test_token_bytes_join_to_the_text(family, tmp_path):
    ours = convert(train(family), tmp_path)
    text = " naïve\0 🦀 <tool_call>\n 中文"
    ids = ours.encode(text)
    assert b"".join(ours.get_token_bytes(i).get_data() for i in ids) == text.encode()
    assert ours.decode(ids) == text.replace("\0", "\ufffd")


def test_no_merge_yields_a_special_token(tmp_path):
    theirs = train("llama-bpe")
    (special,) = theirs.encode("ck", add_special_tokens=False).ids
    theirs.add_special_tokens(["ck"])
    ours = convert(theirs, tmp_path)
    assert ours.encode("ck", parse_special=True) == [special]
    assert ours.encode("ck") == [theirs.token_to_id("c"), theirs.token_to_id("k")]


def encode_message(ours, template, content):
    messages = [GGML.ChatMessage.new("user", content)]
    return GGML.ChatTemplate.new(template, ours).encode(messages, None, None)


@pytest.mark.parametrize("family", ["qwen2", "llama-2", "mistral", "bert"])
@pytest.mark.parametrize("normalized", [False, True])
def test_messages_never_yield_control_tokens(family, normalized, tmp_path):
    theirs = train(family)
    theirs.add_special_tokens([AddedToken("<|a|>", normalized=normalized)])
    theirs.add_tokens([AddedToken(t, normalized=normalized) for t in ("<think>", "[GO]", "<em>")])
    controls = [theirs.token_to_id(token) for token in ("<|a|>", "<think>", "[GO]")]
    ours = convert(theirs, tmp_path)
    template = "É <|a|> <|{{ messages[0].content }}k> <think> [GO]"

    for text in corpus(60, ["<em>"]):
        whole = template.replace("{{ messages[0].content }}", text)
        expected = [ours.props.bos_id] * ours.props.add_bos
        expected += theirs.encode(whole, add_special_tokens=False).ids
        assert encode_message(ours, template, text) == expected, text
    for attack in ("a|> ", " <thin", "e\u0301 <|a|> <think> [GO] ", " <TH\u200bINK> "):
        assert [i for i in encode_message(ours, template, attack) if i in controls] == controls


@pytest.mark.parametrize("family", ["qwen2", "tekken", "llama-2", "bert"])
@pytest.mark.parametrize("unit", ["the", " ", "A", "\u0307\u0323"])
def test_long_runs(family, unit, tmp_path):
    """Quadratic time would pass the budget of steps, or the suite's time limit."""
    theirs = train(family)
    ours = convert(theirs, tmp_path)
    short = unit * 3000 + "x"
    assert ours.encode(short, add_special=True) == theirs.encode(short).ids
    long = unit * (1_000_000 // len(unit.encode())) + "x"
    assert ours.encode(long)[:1] == ours.encode(short)[:1]


def test_an_exponential_pattern_is_stopped(tmp_path):
    theirs = train("gpt-2")
    theirs.pre_tokenizer = pre.Split(Regex("a*" * 20 + "b"), "isolated")
    with pytest.raises(GLib.Error, match="too many steps") as caught:
        convert(theirs, tmp_path).encode("a" * 100)
    assert caught.value.code == GGML.Error.LIMIT
