"""Writes the seeds of the targets in vocabularies.c. Needs what make_corpus.py does, and more:
sentencepiece."""

import base64
import struct

from make_corpus import HERE, TOKENS, bundle, gguf_header, stage, write
from sentencepiece import sentencepiece_model_pb2 as schema

TEXT = {"text": "\x01 abb Ab's é\u0301 12345ﬁ™\x1e。中<s> </s>. A\r\n\r\n한🙂 "}
TYPES = [2, 3, 3, *[1] * 7, 6, 4, 1]
SCORES = [-float(i) for i in range(len(TOKENS))]
REPLACEMENTS = {"\x01": "", "\x1e": "", "™": "TM", "ﬁ": "fi", "\r": " ", "é\u0301": "e"}


def make_character_map():
    """Far smaller than SentencePiece's own, whose trie has blocks of 256 units."""
    units, strings, bases = {}, b"", set()

    def place(index, keys):
        nonlocal strings
        labels = {key[0] if key else 0 for key in keys}
        base = next(
            base
            for base in range(1, 256)
            if base not in bases and all(base ^ label not in units for label in labels)
        )
        bases.add(base)
        units[index] |= (index ^ base) << 10 | (b"" in keys) << 8
        units.update({base ^ label: label for label in labels})
        if b"" in keys:
            units[base] = 1 << 31 | len(strings)
            strings += keys[b""].encode() + b"\0"
        for label in sorted(labels - {0}):
            place(base ^ label, {k[1:]: v for k, v in keys.items() if k[:1] == bytes([label])})

    units[0] = 0
    place(0, {key.encode(): value for key, value in REPLACEMENTS.items()})
    return struct.pack("<257I", 1024, *(units.get(i, 0) for i in range(256))) + strings


def make_sentencepiece_seeds():
    model = schema.ModelProto()
    for piece, score, kind in zip(TOKENS, SCORES, TYPES, strict=True):
        model.pieces.add(piece=piece, score=score, type=kind)
    model.trainer_spec.unk_id = 0
    model.normalizer_spec.precompiled_charsmap = make_character_map()
    yield "unigram", model.SerializeToString()
    for name in ("XLMRoberta", "Camembert", "T5"):
        config = {"tokenizer_class": f"{name}Tokenizer", "extra_ids": 2}
        yield name.lower(), bundle(model.SerializeToString(), {"tokenizer_config.json": config})

    model.trainer_spec.model_type, model.trainer_spec.byte_fallback = model.trainer_spec.BPE, True
    model.normalizer_spec.precompiled_charsmap = b""
    model.normalizer_spec.remove_extra_whitespaces = False
    yield "bpe", model.SerializeToString()
    config = {"added_tokens_decoder": {"12": {"content": "<x>"}}, "add_bos_token": True}
    yield "renamed", bundle(model.SerializeToString(), {"tokenizer_config.json": config})


def make_vocabulary_seeds():
    yield "words", bundle("\r\n".join([*TOKENS, "[UNK]", "[SEP]", ""]), TEXT)
    vocab = {token: i for i, token in enumerate(TOKENS)}
    files = {"merges.txt": "#version: 0.2\na b\nĠ a\n"}
    files |= {"tokenizer_config.json": {"tokenizer_class": "RobertaTokenizer"}}
    yield "merges", bundle(vocab, files | TEXT)

    table_bytes = make_character_map()
    table = stage("Precompiled", precompiled_charsmap=base64.b64encode(table_bytes).decode())
    first, second = {"Sequence": {"id": "A"}}, {"Sequence": {"id": "B", "type_id": 1}}
    end = {"SpecialToken": {"id": "e"}}
    layouts = {"single": [first, end], "pair": [first, end, second]}
    unigram = {
        "model": stage("Unigram", vocab=list(zip(TOKENS, SCORES, strict=True)), unk_id=0),
        "normalizer": stage("Sequence", normalizers=[table, stage("NFKC")]),
        "pre_tokenizer": stage("Metaspace"),
        "post_processor": stage(
            "TemplateProcessing", **layouts, special_tokens={"e": {"ids": [2]}}
        ),
    }
    yield "unigram", bundle(unigram, TEXT)

    common = {"tokens": TOKENS, "token_type": TYPES, "bos_token_id": 1}
    t5 = {"model": "t5", "scores": SCORES, "add_space_prefix": True}
    t5 |= {"remove_extra_whitespaces": True, "pair.ids": [-1, 2, -2], "pair.type_ids": [0, 0, 1]}
    variants = {"t5": t5 | {"precompiled_charsmap": "?" * (len(table_bytes) + 4)}}
    for pre in ("afmoe", "kimi-k2", "mmbert", "soprano"):
        variants[pre] = {"model": "gpt2", "pre": pre, "merges": ["a b"]}
    for name, keys in variants.items():
        metadata = {f"tokenizer.ggml.{key}": value for key, value in (common | keys).items()}
        # gguf_header() writes no array of bytes, so a string of the same size stands in for it.
        string = struct.pack("<IQ", 8, len(table_bytes) + 4) + b"?" * (len(table_bytes) + 4)
        array = struct.pack("<IIQ", 9, 0, len(table_bytes)) + table_bytes
        yield name, gguf_header(metadata, []).replace(string, array)


def main():
    for target, seeds in {
        "sentencepiece": make_sentencepiece_seeds(),
        "vocabulary": make_vocabulary_seeds(),
    }.items():
        for name, contents in seeds:
            write(HERE / "corpus" / target / f"seed-{name}", contents)


if __name__ == "__main__":
    main()
