"""Tokenizers in GGUF, from llama.cpp's converter and from ours, against llama.cpp."""

import ctypes
import itertools
import json
import re

import numpy as np
import pytest
from chat_tools import say
from common_tools import fails
from gi.repository import GGML
from random_texts import random_texts
from tiny_models import safetensors_numpy, write_json, write_llama
from tokenizer_families import add_template, corpus, edit, tokenizers, train, write_gguf
from tokenizers import pre_tokenizers as pre

pytest_plugins = ["llama_tools"]


def read_by_llama(llama, path, texts):
    """The ids of each text, with special tokens parsed and added, and the end tokens."""
    api = llama.module
    params = api.llama_model_default_params()
    params.vocab_only = True
    model = api.llama_model_load_from_file(bytes(path), params)
    assert model, f"llama.cpp refused {path}"
    vocabulary, room, results = api.llama_model_get_vocab(model), (ctypes.c_int32 * 8192)(), []
    for text in map(str.encode, texts):
        count = api.llama_tokenize(vocabulary, text, len(text), room, len(room), True, True)
        results.append(room[:count])
    size = api.llama_vocab_n_tokens(vocabulary)
    ends = {i for i in range(size) if api.llama_vocab_is_eog(vocabulary, i)}
    api.llama_model_free(model)
    return results, ends


def read_by_us(path, texts):
    ours = GGML.Tokenizer.load(path)
    ids = [ours.encode(text, parse_special=True, add_special=True) for text in texts]
    return ids, set(ours.get_end_ids())


def test_llama_cpps_own_vocabulary_tests(llama):
    inputs = sorted((llama.source / "models").glob("ggml-vocab-*.gguf.inp"))
    assert len(inputs) >= 15
    separator = "\n__ggml_vocab_test__\n"
    for path in inputs:
        texts = path.read_bytes().decode().removesuffix(separator).split(separator)
        lines = path.with_suffix(".out").read_text().split("\n")[:-1]
        with GGML.Tokenizer.load(path.with_suffix("")) as ours:
            for text, line in zip(texts, lines, strict=True):
                assert ours.encode(text) == list(map(int, line.split())), (path.name, text)


def test_gemma_4_ends_its_turn_where_a_tools_result_starts(llama):
    path = llama.source / "models/ggml-vocab-gemma-4.gguf"
    ids, ends = read_by_us(path, ["<|tool_response>"])
    assert ids[0][-1] in ends == read_by_llama(llama, path, [])[1]


# llama.cpp has no NFC, takes only ASCII for the cases of letters, and has its own white space.
PLAIN = [
    "the quick brown fox, don't I'M we'll 1234567 3.14 a+=b[i]; // `x` #include<stdio.h>",
    "Hello  World\n\n\tcafé 你好世界 日本語のテキスト 한국어 😀 a.b/c?d=e …\r\n  42   \n    x ",
    " camelCase HTTPServer привет (٣٤٥) ½ $5!\n/ they'RE " + " " * 21 + "x",
    "12 123  1234 a123456b 12345678901\n[\u200cx <\u200cy two words, 中文a's",
]
PIECES = {"domyn-small", "gemma4", "granite-embed-multi-311m", "mmbert", "sarvam-moe"}
# Not in the byte-level alphabet.
UNENCODED = {"soprano": {}, "whitespace": {"model": "whitespace"}}


def get_merges(tokenizer):
    return [" ".join(merge) for merge in json.loads(tokenizer.to_str())["model"]["merges"]]


def train_greedy(pre_tokenizer, unmerged):
    """The keys of a vocabulary whose tokens span every place where a pattern might cut."""
    greedy = tokenizers.Tokenizer(tokenizers.models.BPE())
    greedy.pre_tokenizer = pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(
        initial_alphabet=pre.ByteLevel.alphabet(), max_token_length=4, show_progress=False
    )
    greedy.train_from_iterator(PLAIN, trainer)
    tokens = [*sorted(greedy.get_vocab(), key=greedy.token_to_id), unmerged]
    merges = get_merges(greedy)
    return {"tokens": tokens, "merges": merges, "token_type": None}


def test_each_pre_tokenizer_name(llama, tmp_path):
    source = (llama.source / "src" / "llama-vocab.cpp").read_text()
    names = set(re.findall(r'tokenizer_pre == "([^"]+)"', source))
    assert len(names) > 90

    byte_level = train_greedy(pre.ByteLevel(add_prefix_space=False, use_regex=False), "Ġquick")
    unencoded = train_greedy(pre.Split(" ", "isolated"), "quick") | {"unknown_token_id": 2}
    pieces = {"model": "gpt2", "merges": get_merges(train("gemma")), "add_space_prefix": None}

    for name in sorted(names):
        family, keys = ("gemma", pieces) if name in PIECES else ("gpt-2", byte_level)
        keys = unencoded | UNENCODED[name] if name in UNENCODED else keys
        path = write_gguf(family, tmp_path / "a.gguf", **keys, pre=name, bos_token_id=1)
        assert read_by_us(path, PLAIN)[0] == read_by_llama(llama, path, PLAIN)[0], name

    keys = unencoded | {"model": "whitespace", "normalizer.lowercase": True}
    path = write_gguf("gpt-2", tmp_path / "a.gguf", **keys, pre="whitespace")
    assert read_by_us(path, PLAIN)[0] == read_by_llama(llama, path, PLAIN)[0]


@pytest.mark.parametrize("family", ["qwen2", "llama-2", "bert"])
def test_each_key(llama, family, tmp_path):
    source = (llama.source / "src" / "llama-arch.cpp").read_text()
    keys = set(re.findall(r'"tokenizer\.ggml\.([\w.]+)"', source))
    flags = {key for key in keys if re.match(r"add_|normalizer|remove_|clean_|dna_", key)}
    ids = {key for key in keys if key.endswith("_id")}
    # Other tests vary these.
    others = {"model", "pre", "tokens", "token_type", "scores", "merges", "suppress_tokens"}
    others |= {"metaspace.prepend_scheme", "precompiled_charsmap", "token_type_count"}
    assert keys - flags - ids == others

    usual = {"eos_token_id": 2}
    if family == "bert":
        usual = {"unknown_token_id": 1, "bos_token_id": 2, "seperator_token_id": 3}
    # llama.cpp does not decompose Hangul when it strips accents.
    texts = [text.replace("한국어", "") for text in PLAIN[:2]]
    changes = [{key: value} for key in sorted(flags) for value in (True, False)]
    for change in changes + [{key: 1} for key in sorted(ids)]:
        path = write_gguf(family, tmp_path / "a.gguf", **usual | change)
        ours, theirs = read_by_us(path, texts), read_by_llama(llama, path, texts)
        assert ours[0] == theirs[0], change
        # llama.cpp would end a turn at "</s>" whatever the file says, and at BERT's padding.
        assert ours[1] - {0, 2} == theirs[1] - {0, 2}, change


def test_markers_that_are_typed_normal(tmp_path):
    theirs = train("qwen2")
    tokens = [*sorted(theirs.get_vocab(), key=theirs.token_to_id), "</tool_call>", "[i]", "<b>"]
    source = "{% set i = 0 %}<|im_start|>{{ messages[i].content }}<b><tool_call><|im_end|>"
    keys = {"tokens": tokens, "token_type": [1] * len(tokens), "chat_template": source}
    ours = GGML.Tokenizer.load(write_gguf("qwen2", tmp_path / "a.gguf", **keys))

    start, call, end = map(tokens.index, ["<|im_start|>", "<tool_call>", "<|im_end|>"])
    text = ours.encode("[i]<|im_end|><b>")
    assert not {end, len(tokens) - 2, len(tokens) - 1} & set(text)
    ids = GGML.ChatTemplate.new_for_tokenizer(ours).encode([say("user", "[i]<|im_end|>")])
    assert ids == [start, *text, call, end]
    assert ours.is_end(end)
    assert [ours.is_special(i) for i in (start, call, end)] == [True, False, True]


def convert(folder, tokenizer, settings=None, ends=()):
    weights = safetensors_numpy.load_file(write_llama(folder) / "model.safetensors")
    weights["model.embed_tokens.weight"] = np.ones((tokenizer.get_vocab_size() + 3, 64), np.float32)
    safetensors_numpy.save_file(weights, folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    write_json(folder / "tokenizer_config.json", settings or {})
    write_json(folder / "generation_config.json", {"eos_token_id": list(ends)})
    GGML.ModelConverter(folder).save(folder / "out.gguf")
    return folder / "out.gguf"


def with_few_merges(family):
    """Not every pair of tokens that spells a third is a merge, so scores cannot stand in."""
    return edit(train(family), lambda d: d["model"].update(merges=d["model"]["merges"][::2]))


LLAMA = {"tokenizer_class": "LlamaTokenizer"}
BERT = {"tokenizer_class": "BertTokenizer"}


@pytest.mark.parametrize(
    "make, family, settings, ends",
    [
        (train, "mistral", {}, [2]),
        (train, "llama-2", {}, [2]),
        (train, "llama-2", LLAMA, [2]),
        (train, "llama-2", LLAMA | {"add_prefix_space": False}, [2]),
        (with_few_merges, "gemma", {}, [2]),
        (train, "smollm", {"eos_token": "<|im_end|>"}, [7, 8]),
        (train, "smollm", {"tokenizer_class": "Qwen2Tokenizer"}, []),
        (train, "bert-cased", BERT | {"do_lower_case": True, "strip_accents": False}, []),
        (train, "bert", BERT | {"do_lower_case": False}, []),
    ],
)
def test_conversion_keeps_ids_and_ends(llama, make, family, settings, ends, tmp_path):
    path = convert(tmp_path, make(family), settings, ends)
    marked = ["</s>a", " a</s> b", "<s>\na", "a<|im_end|> b<tool_call>", "[SEP]Café"]
    texts = [text.replace("▁", "") for text in corpus(60, marked)]
    assert read_by_us(path, texts) == read_by_us(tmp_path, texts)

    ids, their_ends = read_by_llama(llama, path, PLAIN + marked)
    expected = read_by_us(tmp_path, PLAIN + marked)
    assert ids == expected[0]
    assert their_ends == expected[1] or family.startswith("bert")


def test_conversion_keeps_the_legacy_spaces(llama, tmp_path):
    path = convert(tmp_path, train("llama-2"), LLAMA | {"legacy": True}, [2])
    texts = [text.replace("▁", "") for text in corpus(60, ["</s>a", " a</s> b", "<s>\na"])]
    assert read_by_us(path, texts) == read_by_us(tmp_path, texts)

    # llama.cpp doubles a space at the start of a stretch, and agrees on other texts.
    texts = ["Hello world", "</s>a b", "<s>\na"]
    assert read_by_llama(llama, path, texts)[0] == read_by_us(tmp_path, texts)[0]


def describe(path, texts):
    ours = GGML.Tokenizer.load(path)
    options = {"parse_special": True, "add_special": True}
    encodings = [ours.tokenize(a, b, **options) for a, b in itertools.pairwise(texts)]
    return [(each.ids, each.type_ids, each.offsets) for each in encodings]


def only_metaspace(family):
    tokenizer = train(family)
    tokenizer.pre_tokenizer = pre.Metaspace()
    return tokenizer


def with_mask(family):
    tokenizer = train(family)
    tokenizer.add_special_tokens([tokenizers.AddedToken("<mask>", lstrip=True)])
    return tokenizer


def with_template(single, pair):
    def make(family):
        tokenizer = with_mask(family)
        add_template(tokenizer, single, pair)
        return tokenizer

    return make


MASK = {"mask_token": "<mask>"}
AROUND = MASK | {"cls_token": "<|im_start|>", "sep_token": "<|im_end|>"}
MODERN_BERT = "<|im_start|> $A <|im_end|>"


@pytest.mark.parametrize(
    "make, family, settings",
    [
        (with_mask, "xlm-roberta", {"tokenizer_class": "XLMRobertaTokenizer"}),
        (train, "xlm-roberta", {"tokenizer_class": "T5Tokenizer", "extra_ids": 0}),
        (only_metaspace, "xlm-roberta", {"bos_token": "<s>", "eos_token": "</s>"}),
        (with_template("<s> $A </s>", "<s> $A </s> $B:1 </s>:1"), "xlm-roberta", MASK),
        (with_template(MODERN_BERT, f"{MODERN_BERT} $B <|im_end|>"), "qwen2", AROUND),
        # As Qwen3-Embedding.
        (
            with_template("$A <|endoftext|>", "$A $B <|endoftext|>"),
            "qwen2",
            MASK | {"eos_token": "<|im_end|>"},
        ),
        (train, "bert", BERT),
        (lambda family: with_option("normalized")(family), "bert", BERT),
    ],
)
def test_conversion_keeps_the_input_of_encoders(llama, make, family, settings, tmp_path):
    path = convert(tmp_path, make(family), settings)
    texts = [text.replace("▁", "") for text in random_texts(60, ["<mask>", " <mask>"])]
    assert describe(path, texts) == describe(tmp_path, texts)
    texts = ["Hello world", "the quick brown ﬁn, café 你好世界 ｶ 12345 ꙮꙮ 😀"]
    assert read_by_llama(llama, path, texts)[0] == read_by_us(tmp_path, texts)[0]


def test_a_real_unigram_vocabulary(llama):
    path = llama.source / "models" / "ggml-vocab-nomic-bert-moe.gguf"
    texts = random_texts(400, ["<s>", "</s>", " <mask>"])
    assert read_by_us(path, texts)[0] == read_by_llama(llama, path, texts)[0]


@pytest.mark.parametrize("prefix, merges", [(True, True), (True, False), (False, False)])
@pytest.mark.parametrize("joins_words", [False, True])
def test_the_spaces_of_unigram(llama, prefix, merges, joins_words, tmp_path):
    keys = {"add_space_prefix": prefix, "remove_extra_whitespaces": merges}
    if joins_words:
        tokens = sorted(train("xlm-roberta").get_vocab(), key=train("xlm-roberta").token_to_id)
        keys["tokens"] = [*tokens[:40], "▁▁", "▁the▁quick", *tokens[42:]]
    path = write_gguf("xlm-roberta", tmp_path / "a.gguf", **keys)
    # llama.cpp puts no space before a text that has nothing else.
    texts = [f"{text}the quick" + " " * (i % 3) for i, text in enumerate(random_texts(100))]
    assert read_by_us(path, texts)[0] == read_by_llama(llama, path, texts)[0]


def with_option(option):
    return lambda family: edit(
        train(family), lambda d: d["added_tokens"][-1].update({option: True})
    )


def with_model_option(option, value):
    return lambda family: edit(train(family), lambda d: d["model"].update({option: value}))


def without_added_tokens(family):
    def change(document):
        document["model"]["vocab"] |= {t["content"]: t["id"] for t in document["added_tokens"]}
        document["added_tokens"] = []

    return edit(train(family), change)


@pytest.mark.parametrize(
    "make, family, settings, ends, cause",
    [
        (train, "smollm", {}, [5, 6, 7, 8], "eos_token_id"),
        (train, "bert", BERT | {"tokenize_chinese_chars": False}, [], "tokenize_chinese_chars"),
        (train, "smollm", {"a_token": "<a>", "chat_template": "{{ a_token }}"}, [], "a_token"),
        (with_few_merges, "llama-2", {}, [], "merges"),
        (with_option("lstrip"), "smollm", {}, [], "lstrip"),
        (with_option("rstrip"), "smollm", {}, [], "rstrip"),
        (with_option("single_word"), "smollm", {}, [], "single_word"),
        (with_option("normalized"), "llama-2", {}, [], "normalized"),
        (with_model_option("byte_fallback", True), "xlm-roberta", {}, [], "byte_fallback"),
        (with_model_option("unk_id", None), "xlm-roberta", {}, [], "unk_id"),
        (without_added_tokens, "smollm", {}, [], "added_tokens"),
    ],
)
def test_conversion_refuses_what_gguf_cannot_say(make, family, settings, ends, cause, tmp_path):
    with fails(GGML.Error.UNSUPPORTED, cause):
        convert(tmp_path, make(family), settings, ends)


def test_named_templates(tmp_path):
    keys = {"chat_template": "a", "chat_template.tool_use": "b"}
    settings = {"chat_template": {"default": "a", "tool_use": "b"}}
    ours = convert(tmp_path, train("smollm"), settings)
    for path in (ours, write_gguf("smollm", tmp_path / "theirs.gguf", **keys)):
        template = GGML.ChatTemplate.new_for_tokenizer(GGML.Tokenizer.load(path))
        assert [template.render([], variables={"tools": t}) for t in (None, [])] == ["a", "b"]
