"""A seeded corpus, and small tokenizers trained on it with the pipeline of each model family."""

import base64
import functools
import io
import json
import random

import pytest

tokenizers = pytest.importorskip("tokenizers")
from tokenizers import AddedToken, Regex, decoders, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as pre

SAMPLE = (
    "the quick brown fox jumps over lazy dogs Hello World tokenizer HTTPServer camelCase "
    "don't I'M we'll they'RE it's x'ſ 7 42 2024 1234567 3.14 ½ ٣٤٥ Ⅷ "
    "café naïve Ångström cafe\u0301 q\u0323\u0307 o\u0307\u0323 İstanbul ǅ ΟΔΟΣ straße ﬁn Привет "
    "中文 你好世界 日本語のテキスト ｶﾞ 한국어 \u1112\u1161\u11ab สวัสดี हिन्दी مرحبا "
    "😀 👩\u200d👩\u200d👧 🇩🇪 ❤\ufe0f \U00020000 \ufffd \u00ad \u200b \ue000 \x01 \x7f ▁ "
    "def(x): a+=b[i]; /* */ // -> != #include<stdio.h> ## $5 a.b/c?d=e … — «» . , ! ? ' \""
)
WORDS = SAMPLE.split(" ")
GAPS = [" "] * 12 + ["", "", "", "  ", "   ", "\n", "\n\n", "\r\n", "\t", " \n ", "\n    "]
GAPS += ["\u00a0", "\u3000", "\u2028", "\x85", "\x0b", "\x1c", "\u180e"]

LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
TEKKEN = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def corpus(count=300, extra=(), seed=1):
    """Texts of WORDS, of the `extra` words and of a few characters that no training saw."""
    rng = random.Random(seed)
    words = WORDS + list(extra) * (1 + 20 // (len(extra) + 1))
    if seed != 0:
        words += ["ꙮ", "🦀🦀", "z" * 120]
    texts = ["", " ", "  a  ", "\n"]
    while len(texts) < count:
        parts = [rng.choice(GAPS) + rng.choice(words) for _ in range(rng.randrange(1, 14))]
        texts.append("".join(parts) + rng.choice(["", *GAPS]))
    return texts


def edit(tokenizer, change):
    document = json.loads(tokenizer.to_str())
    change(document)
    return tokenizers.Tokenizer.from_str(json.dumps(document))


def add_template(tokenizer, template, pair=None):
    names = [name for name in template.split() if name != "$A"]
    special = [(name, tokenizer.token_to_id(name)) for name in names]
    tokenizer.post_processor = processors.TemplateProcessing(template, pair, special_tokens=special)


def byte_level(special, splits=(), normalizer=None, use_regex=False, llama=False):
    tokenizer = tokenizers.Tokenizer(models.BPE(ignore_merges=llama))
    tokenizer.normalizer = normalizer
    last = pre.ByteLevel(add_prefix_space=False, use_regex=use_regex)
    tokenizer.pre_tokenizer = pre.Sequence([*splits, last])
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=900, initial_alphabet=pre.ByteLevel.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator(corpus(seed=0), trainer)
    if llama:
        # Words that only ignore_merges reaches.
        tokenizer = edit(tokenizer, lambda d: d["model"].update(merges=d["model"]["merges"][:300]))
    tokenizer.add_special_tokens(special)
    tokenizer.add_tokens([AddedToken("<tool_call>", normalized=False)])
    if llama:
        add_template(tokenizer, f"{special[0]} $A")
    return tokenizer


def sentence_piece(normalizer, pre_tokenizer, strips=True):
    """As transformers converts one: each way to split a token is a merge, in the tokens' order."""
    draft = tokenizers.Tokenizer(models.BPE())
    draft.pre_tokenizer = pre.Metaspace()
    trainer = trainers.BpeTrainer(vocab_size=600, show_progress=False)
    draft.train_from_iterator([text.replace("\n", " ") for text in corpus(seed=0)], trainer)
    special = ["<unk>", "<s>", "</s>"]
    pieces = special + [f"<0x{byte:02X}>" for byte in range(256)]
    pieces += [*sorted(draft.get_vocab(), key=draft.token_to_id), "▁▁"]
    vocab = {piece: i for i, piece in enumerate(pieces)}
    splits = ((piece[:i], piece[i:]) for piece in pieces for i in range(1, len(piece)))
    merges = [(left, right) for left, right in splits if left in vocab and right in vocab]

    model = models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence(steps + [decoders.Strip(" ", 1, 0)] * strips)
    tokenizer.add_special_tokens(special)
    tokenizer.add_tokens([AddedToken(t, normalized=False) for t in ("<start_of_turn>", "<b>")])
    add_template(tokenizer, "<s> $A")
    return tokenizer


def word_piece(lowercase):
    tokenizer = tokenizers.Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    trainer = trainers.WordPieceTrainer(vocab_size=600, special_tokens=special, show_progress=False)
    # In GGUF, a WordPiece token cannot hold the character that marks the start of a word.
    tokenizer.train_from_iterator([text.replace("▁", "") for text in corpus(seed=0)], trainer)
    add_template(tokenizer, "[CLS] $A [SEP]")
    return tokenizer


def train_pieces(**options):
    """The bytes of a SentencePiece model, which by default is Unigram with a character map."""
    sentencepiece = pytest.importorskip("sentencepiece")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(corpus(seed=0)),
        model_writer=model,
        vocab_size=600,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    return model.getvalue()


def unigram():
    schema = pytest.importorskip("sentencepiece.sentencepiece_model_pb2")
    proto = schema.ModelProto.FromString(train_pieces())
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    vocab = [(token, 0.0) for token in special] + [(p.piece, p.score) for p in proto.pieces[3:]]
    tokenizer = tokenizers.Tokenizer(models.Unigram(vocab, 3))
    tokenizer.normalizer = normalizers.Precompiled(proto.normalizer_spec.precompiled_charsmap)
    tokenizer.pre_tokenizer = pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()])
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.add_special_tokens(special)
    add_template(tokenizer, "<s> $A </s>", "<s> $A </s> </s> $B </s>")
    return tokenizer


def split(pattern):
    return [pre.Split(Regex(pattern), "isolated")]


CHAT_ML = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
MARK_SPACES = normalizers.Replace(" ", "▁")

# The byte-level ones go by their names in GGUF.
FAMILIES = {
    "gpt-2": lambda: byte_level(["<|endoftext|>"], use_regex=True),
    "phi-2": lambda: edit(
        byte_level(["<|endoftext|>"], use_regex=True),
        lambda d: d["added_tokens"][-1].update(content="   ", normalized=True),
    ),
    "smollm": lambda: byte_level(CHAT_ML, [pre.Digits(individual_digits=True)], use_regex=True),
    "llama-bpe": lambda: byte_level(
        ["<|begin_of_text|>", "<|end_of_text|>", "<|eot_id|>"], split(LLAMA_3), llama=True
    ),
    "qwen2": lambda: byte_level(CHAT_ML, split(LLAMA_3.replace("{1,3}", "")), normalizers.NFC()),
    "tekken": lambda: byte_level(["<s>", "</s>", "[INST]"], split(TEKKEN), llama=True),
    "llama-2": lambda: sentence_piece(
        normalizers.Sequence([normalizers.Prepend("▁"), MARK_SPACES]), None
    ),
    "mistral": lambda: sentence_piece(None, pre.Metaspace(prepend_scheme="first", split=False)),
    "gemma": lambda: sentence_piece(MARK_SPACES, pre.Split(" ", "merged_with_previous"), False),
    "bert": lambda: word_piece(lowercase=True),
    "bert-cased": lambda: word_piece(lowercase=False),
    "xlm-roberta": unigram,
}


@functools.cache
def _train(family):
    return FAMILIES[family]().to_str()


def train(family):
    return tokenizers.Tokenizer.from_str(_train(family))


def write_gguf(family, path, **overrides):
    """Writes a family's tokenizer as llama.cpp's converter lays it out. None drops a key."""
    gguf = pytest.importorskip("gguf")
    tokenizer = train(family)
    document = json.loads(tokenizer.to_str())
    model = document["model"]
    tokens = [tokenizer.id_to_token(i) for i in range(tokenizer.get_vocab_size())]
    types = [gguf.TokenType.NORMAL] * len(tokens)
    for i, token in tokenizer.get_added_tokens_decoder().items():
        types[i] = gguf.TokenType.CONTROL if token.special else gguf.TokenType.USER_DEFINED

    keys = {"tokens": tokens, "token_type": [int(kind) for kind in types]}
    if model["type"] == "WordPiece":
        keys["tokens"] = [
            token if kind == gguf.TokenType.CONTROL else ("▁" + token).removeprefix("▁##")
            for token, kind in zip(tokens, types, strict=True)
        ]
        keys |= {"model": "bert", "normalizer.lowercase": family == "bert"}
    elif model["type"] == "Unigram":
        keys |= {"model": "t5", "scores": [score for _, score in model["vocab"]]}
        keys["precompiled_charsmap"] = base64.b64decode(
            document["normalizer"]["precompiled_charsmap"]
        )
        keys |= {"add_space_prefix": True, "remove_extra_whitespaces": True, "add_bos_token": True}
        keys |= {"bos_token_id": 0, "eos_token_id": 2, "unknown_token_id": 3}
    elif model["byte_fallback"]:
        scores = [-float(i) for i in range(len(tokens))]
        keys |= {"model": "llama", "scores": scores, "add_space_prefix": family != "gemma"}
    else:
        keys |= {"model": "gpt2", "pre": family, "merges": [" ".join(m) for m in model["merges"]]}
        keys["bos_token_id"] = types.index(gguf.TokenType.CONTROL)

    writer = gguf.GGUFWriter(path, "llama")
    for key, value in (keys | overrides).items():
        name = f"tokenizer.{key}" if key.startswith("chat_template") else f"tokenizer.ggml.{key}"
        if key.endswith("_id") and value is not None:
            writer.add_uint32(name, value)
        elif isinstance(value, bytes):
            writer.add_array(name, value)
        elif value is not None:
            writer.add_key_value(name, value, gguf.GGUFValueType.get_type(value))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path
