"""Random logits generate under random schemas, and jsonschema judges the replies."""

import json
import random

import numpy as np
import pytest
import tiny_models
from gi.repository import GGML, GLib
from random_schemas import random_schema

jsonschema = pytest.importorskip("jsonschema")

# In the byte-level alphabet: tokens that span several symbols, and that split é and 🙂.
PIECES = ['{"', '":', '":"', '",', '"}', '"]', "}}", "]]", "],[", '",Ġ"', ",Ċ", "ĠĠ", "ab", 'a"']
PIECES += [
    "aaaa",
    "null",
    "true}",
    "12",
    "-0",
    ".5",
    "e+",
    "\\u00",
    '\\"',
    "Ã©",
    "aÃ",
    '©"',
    "ðŁ",
    "ĻĤ",
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    size = tiny_models.VOCABULARY_SIZE
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiny_models, "VOCABULARY_SIZE", size + len(PIECES))
        folder = tiny_models.write_llama(tmp_path_factory.mktemp("pieces"))
    document = json.loads((folder / "tokenizer.json").read_text())
    added = {token["content"]: token["id"] for token in document["added_tokens"]}
    document["model"]["vocab"] |= added | {piece: size + i for i, piece in enumerate(PIECES)}
    tiny_models.write_json(folder / "tokenizer.json", document)
    with GGML.LanguageModel.load(folder) as loaded:
        yield loaded


class Noise(GGML.Sampler):
    """Favours the pieces, and what closes a value, so that most replies end."""

    def __init__(self):
        super().__init__()
        self.rng = np.random.default_rng(0)

    def do_adjust(self, logits, tokens, cancellable):
        values = self.rng.normal(size=logits.shape[-1]).astype(np.float32)
        values[tiny_models.END :] += 2
        values[[*b'"]}', tiny_models.END]] += 3
        return GGML.Tensor.from_numpy(values)


def test_replies_fit_random_schemas(model):
    rng, n_ended = random.Random(0), 0
    sampler = GGML.SamplerChain.new([Noise(), GGML.StandardSampler(seed=0)])
    for _ in range(200):
        schema = random_schema(rng)
        if isinstance(schema, dict):
            schema.setdefault("type", rng.choice(["object", "array", "string", "number"]))
        try:
            grammar = GGML.Grammar.new_from_json_schema(schema)
        except GLib.Error:
            continue
        reply = model.generate("x", grammar=grammar, sampler=sampler, max_tokens=80)
        if reply.finish_reason != GGML.FinishReason.MAX_TOKENS:
            jsonschema.validate(json.loads(reply.text), schema, jsonschema.Draft202012Validator)
            assert grammar.matches(reply.text)
            n_ended += 1
    assert n_ended > 120


def test_a_pattern_holds_across_split_characters(model):
    grammar = GGML.Grammar.new_from_regex("(aé|🙂){3}")
    texts = {model.generate("x", grammar=grammar, seed=n, temperature=99).text for n in range(20)}
    assert len(texts) > 3
    assert {text.replace("aé", "🙂") for text in texts} == {"🙂🙂🙂"}


def test_the_tokenizer_counts_its_index(tmp_path):
    model = GGML.LanguageModel.load(tiny_models.write_llama(tmp_path))
    before = model.get_tokenizer().get_byte_size()
    model.generate("Hi", choices=["a"])
    assert model.get_tokenizer().get_byte_size() > before + 4 * tiny_models.VOCABULARY_SIZE
