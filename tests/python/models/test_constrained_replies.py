"""What the generation loop does under a grammar, and log probabilities."""

import json
import re

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML
from tiny_models import BOS, Script, get_each_logits, safetensors_numpy, write_json, write_llama
from tokenizer_families import train

jsonschema = pytest.importorskip("jsonschema")
Reason = GGML.FinishReason

PROPERTIES = {
    "the_first_name": {"type": "string", "maxLength": 5},
    "the_age": {"type": "integer", "minimum": 0, "maximum": 120},
}
SCHEMA = {"properties": PROPERTIES, "required": list(PROPERTIES)}
SCHEMA |= {"type": "object", "additionalProperties": False}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return GGML.LanguageModel.load(write_llama(tmp_path_factory.mktemp("llama")))


@pytest.fixture
def session(model):
    return GGML.Session(model)


class Person:
    model_json_schema = staticmethod(lambda: SCHEMA)


@pytest.mark.parametrize("schema", [SCHEMA, json.dumps(SCHEMA), Person])
def test_every_call_takes_a_schema(model, session, schema):
    options = {"json_schema": schema, "seed": 1}
    stream = session.stream("Hi", **options)
    values = [json.loads("".join(stream)), stream.reply.value, session.send("Hi", **options).value]
    for source in (model, session):
        values.append(source.generate("Hi", **options).value)
        values.append(source.generate_from_tokens([BOS, *b"Hi"], **options).value)
    for value in values:
        jsonschema.validate(value, SCHEMA)
    assert values[3:] == values[3:4] * 4


def test_the_other_kinds(model):
    for seed in range(5):
        assert re.fullmatch(r"é\d{2,4}", model.generate("x", regex="é[0-9]{2,4}", seed=seed).text)
        assert model.generate("x", choices=["", " a", "ab"], seed=seed).text in ("", " a", "ab")
    reply = model.generate("x", grammar=GGML.Grammar.new_from_gbnf('root ::= "12"'))
    assert (reply.text, reply.finish_reason) == ("12", Reason.END_TOKEN)
    with fails(GGML.Error.NOT_FOUND, "schema"):
        reply.get_json()


def test_the_space_that_sentencepiece_starts_with_is_no_part_of_an_answer(tmp_path):
    tokenizer = train("llama-2")
    tokenizer.save(str(write_llama(tmp_path) / "tokenizer.json"))
    template = "{% for m in messages %}{{ m.content }}</s>{% endfor %}"
    write_json(tmp_path / "tokenizer_config.json", {"chat_template": template, "eos_token": "</s>"})
    write_json(tmp_path / "generation_config.json", {})
    weights = safetensors_numpy.load_file(tmp_path / "model.safetensors")
    rows = np.random.default_rng(0).normal(0, 0.15, (tokenizer.get_vocab_size(), 64))
    weights["model.embed_tokens.weight"] = rows.astype(np.float32)
    safetensors_numpy.save_file(weights, tmp_path / "model.safetensors")

    session = GGML.Session(GGML.LanguageModel.load(tmp_path))
    for seed in range(6):
        choices = ["the a", " the", "a"]
        assert session.send("Hi", choices=choices, seed=seed).text in choices
    for prefix in ("the", " the"):
        assert session.send("Hi", prefix=prefix, regex=" ?the end").text == f"{prefix} end"


def test_bad_options(model, session):
    with pytest.raises(TypeError, match="only one"):
        model.generate("x", regex="a", json_schema={})
    both = GGML.GenerateOptions(json_schema="{}", grammar=GGML.Grammar.new_from_regex("a"))
    with fails(GGML.Error.INVALID_ARGUMENT, "not both"):
        model.generate("x", both)
    with fails(GGML.Error.UNSUPPORTED, "ref"):
        session.send("Hi", json_schema={"$ref": "https://a.invalid/b"})
    assert session.get_messages() == []
    with fails(GGML.Error.OUT_OF_RANGE, "999"):
        session.generate_from_tokens([999])
    with fails(GGML.Error.INVALID_ARGUMENT, "empty"):
        session.generate_from_tokens([])


def test_a_cut_reply_has_no_value(model):
    reply = model.generate("x", json_schema={"const": 12345678}, max_tokens=6)
    assert (reply.text, reply.finish_reason) == ("123456", Reason.MAX_TOKENS)
    with fails(GGML.Error.LIMIT, "max-tokens"):
        _ = reply.value
    assert model.generate("x", json_schema={"const": 12345678}, max_tokens=8).value == 12345678


def test_a_stop_string_ends_only_what_fits(model, tmp_path):
    reply = model.generate("x", regex="a,b(,c)*", stop=",", sampler=Script("a,b,c"))
    assert (reply.text, reply.finish_reason) == ("a,b", Reason.STOP_STRING)

    write_llama(tmp_path)
    write_json(tmp_path / "generation_config.json", {"stop_strings": [","], "min_new_tokens": 99})
    reply = GGML.LanguageModel.load(tmp_path).generate("x", json_schema={"const": [1, 2]})
    assert reply.value == [1, 2]


def test_only_the_models_own_repetition_ends_a_reply(model):
    assert model.generate("x", regex="(ab){400}").text == "ab" * 400
    reply = model.generate("x", json_schema={"type": "string"}, sampler=Script('"' + "ab" * 400))
    assert reply.finish_reason == Reason.REPETITION
    with fails(GGML.Error.LIMIT, "repetition"):
        _ = reply.value


def test_forced_text_is_read_as_a_batch_with_the_same_result(session):
    options = {"regex": "[a-c]{3} and then a long way [a-c]{3}", "greedy": True}
    runs = []
    session.prepare_plan(1).connect("progress", lambda _, fraction: runs.append(fraction == 1))
    stepped = session.generate("Hi", log_probabilities=True, **options)
    assert sum(runs) >= len(stepped.tokens) - 1
    runs.clear()
    assert session.generate("Hi", **options).tokens == stepped.tokens
    assert 0 < sum(runs) <= 6


def test_log_probabilities_are_the_models_own(model):
    reply = model.generate("Hi", regex="[a-z]{2}forced[a-z]", n_top_tokens=3, temperature=2, seed=0)
    logits = get_each_logits(model, [BOS, *b"Hi", *reply.tokens[:-1]], 2).astype(np.float64)
    expected = logits - np.log(np.exp(logits).sum(-1, keepdims=True))
    chosen = expected[np.arange(9), reply.tokens]
    np.testing.assert_allclose(reply.log_probabilities, chosen, atol=1e-3)
    for row, top in zip(expected, reply.top_tokens, strict=True):
        assert list(top) == list(np.argsort(-row)[:3])
        np.testing.assert_allclose(list(top.values()), row[list(top)], atol=1e-3)

    assert model.generate("Hi", max_tokens=2).log_probabilities == []
    with fails(GGML.Error.OUT_OF_RANGE):
        reply.get_top_tokens(9)
    with pytest.raises(ValueError, match="21"):
        model.generate("Hi", n_top_tokens=21)


def test_sampler_keywords(model):
    assert model.generate("x", logit_bias={ord("a"): 100}, max_tokens=3).text == "aaa"
    options = {"logit_bias": {ord("a"): 200, ord("b"): 150}, "presence_penalty": 100}
    assert model.generate("x", max_tokens=2, **options).text == "ab"
