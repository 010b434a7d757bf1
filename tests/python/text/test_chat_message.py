"""Messages as plain data, and the control tokens that a reply keeps."""

import copy
import json
import pickle

import pytest
from chat_tools import CONVERSATIONS, say
from common_tools import fails
from gi.repository import GGML
from tokenizer_families import edit, train

TAG, START = "<tool_call>", "<|im_start|>"
# The model produced the first tag and a special token, and spelled the second tag letter by letter.
OUTPUT = [" é ", {"token": TAG}, "a", {"token": START, "hidden": True}, f"b{TAG} "]
REPLY = say("assistant", f" é {TAG}ab{TAG} ", model_output=OUTPUT)


def load(family, folder):
    train(family).save(str(folder / "tokenizer.json"))
    return GGML.Tokenizer.load(folder)


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return load("smollm", tmp_path_factory.mktemp("smollm"))


def encode(tokenizer, message, expression="t"):
    """The prompt's text, and the tags in it that are single tokens."""
    source = f"{{% set t = messages[0].content %}}{{{{ {expression} }}}}"
    ids = GGML.ChatTemplate.new(source, tokenizer).encode([message])
    tokens = [tokenizer.id_to_token(i) for i in ids]
    return tokenizer.decode(ids), [token for token in tokens if token in (TAG, START)]


@pytest.mark.parametrize(
    "message",
    [
        *(message for conversation in CONVERSATIONS for message in conversation),
        REPLY,
        say("assistant", None, numbers=[1, 1.0, -0.1, 1e300, True, {}, []]),
    ],
)
def test_round_trips(message):
    made = GGML.ChatMessage.from_dict(message)
    parsed = GGML.ChatMessage.new_from_json(json.dumps(message))
    for twin in (made, parsed, pickle.loads(pickle.dumps(made)), copy.deepcopy(made)):
        # As text, so that order counts and 1.0 differs from 1.
        assert json.dumps(twin.to_dict()) == json.dumps(message)
        assert twin.props.content == made.props.content


@pytest.mark.parametrize(
    "text, cause",
    [
        ("{", "JSON object: .*line 1"),
        ("[]", "JSON object"),
        ('{"content": "a"}', "role"),
        ('{"role": "user", "content": "a\\u0000b"}', "NUL"),
    ],
)
def test_bad_json(text, cause):
    with fails(GGML.Error.INVALID_ARGUMENT, cause):
        GGML.ChatMessage.new_from_json(text)


def test_bad_fields(tokenizer):
    with fails(GGML.Error.INVALID_ARGUMENT, "fields"):
        GGML.ChatMessage(fields="1").to_json()
    for output in ("a", [1], [{"hidden": True}]):
        with fails(GGML.Error.INVALID_ARGUMENT, "model_output"):
            encode(tokenizer, REPLY | {"model_output": output})


@pytest.mark.parametrize(
    "expression, text, tokens",
    [
        ("t", f" é {TAG}a{START}b{TAG} ", [TAG, START]),
        ("t | trim", f"é {TAG}a{START}b{TAG}", [TAG, START]),
        ("t.split('é')[1].lstrip()[:12]", f"{TAG}a", [TAG]),
        ("t.split('b')[1]", f"{TAG} ", []),
        ("t[:8] + t[-7:]", f" é {TAG} ", []),
        ("'<' + t[4:14]", TAG, []),
        ("messages[0] | list", "['role', 'content']", []),
    ],
)
def test_a_reply_keeps_its_tokens(tokenizer, expression, text, tokens):
    assert encode(tokenizer, REPLY, expression) == (text, tokens)


@pytest.mark.parametrize("change", [{"role": "user"}, {"role": "tool"}, {"content": f" é {TAG}"}])
def test_a_changed_reply_is_text(tokenizer, change):
    message = REPLY | change
    assert encode(tokenizer, message) == (message["content"], [])


def test_another_model_sees_only_the_tokens_that_it_has(tmp_path):
    assert encode(load("gpt-2", tmp_path), REPLY) == (REPLY["content"], [TAG])


@pytest.mark.parametrize("family", ["llama-2", "mistral", "gemma"])
def test_no_space_comes_or_goes_beside_a_produced_token(family, tmp_path):
    theirs = edit(train(family), lambda d: d["added_tokens"][3].update(lstrip=True, rstrip=True))
    theirs.save(str(tmp_path / "tokenizer.json"))
    tag = {"token": "<start_of_turn>"}
    output = [tag, tag, "a ", tag, " a"]
    reply = say("assistant", "".join(tag["token"] if p is tag else p for p in output))
    template = GGML.ChatTemplate.new("{{ messages[0].content }}", GGML.Tokenizer.load(tmp_path))
    ids = template.encode([reply | {"model_output": output}])
    tokens = [theirs.id_to_token(i) for i in ids]
    assert "".join(tokens) == "<s>" + reply["content"].replace(" ", "▁")
    assert tokens.count(tag["token"]) == 3
